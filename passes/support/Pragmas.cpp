#include "passes/support/Pragmas.h"

#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace footprint
{

static constexpr StringLiteral Property = "footprint.pragma";
static constexpr StringLiteral Interval = "llvm.loop.pipeline.initiationinterval";

namespace
{
/// The clauses on one loop.
struct Clauses {
  explicit Clauses(const Loop &L)
  {
    const MDNode *Node = findOptionMDForLoop(&L, Property);
    if (!Node)
      return;
    const auto *Text =
        Node->getNumOperands() == 2 ? dyn_cast<MDString>(Node->getOperand(1)) : nullptr;
    if (!fp_pragma_parse(&Parsed, Text ? Text->getString().str().c_str() : "", nullptr, &Arena,
                         &Error))
      Parsed = {};
  }
  Clauses(const Clauses &) = delete;
  Clauses &operator=(const Clauses &) = delete;
  ~Clauses()
  {
    fp_arena_clear(&Arena);
  }

  fp_arena Arena{};
  fp_pragma Parsed{};
  fp_error Error{};
};
} // namespace

/// Name the variable, and the value that it starts with: that is all that is left of an argument.
static void nameVariable(Value &Variable, StringRef Name)
{
  Variable.getContext().setDiscardValueNames(false);
  Variable.setName(Name + ".variable");
  for (Instruction &I : instructions(cast<Instruction>(Variable).getFunction()))
    if (auto *Store = dyn_cast<StoreInst>(&I); Store && Store->getPointerOperand() == &Variable) {
      Value *Initial = Store->getValueOperand();
      if (isa<Argument, Instruction>(Initial) && !Initial->hasName())
        Initial->setName(Name + ".value");
      return;
    }
}

static void receiveNames(Function &F)
{
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    StringRef Name;
    if (!Call || Call->getIntrinsicID() != Intrinsic::var_annotation ||
        !getConstantStringInfo(Call->getArgOperand(1), Name) || !Name.consume_front(NameAnnotation))
      continue;
    if (isa<AllocaInst>(Call->getArgOperand(0)))
      nameVariable(*Call->getArgOperand(0), Name);
    SmallVector<Value *, 2> Strings{Call->getArgOperand(1), Call->getArgOperand(2)};
    Call->eraseFromParent();
    for (Value *String : Strings)
      if (auto *Global = dyn_cast<GlobalVariable>(String); Global && Global->use_empty())
        Global->eraseFromParent();
  }
}

PreservedAnalyses ReceivePragmasPass::run(Module &M, ModuleAnalysisManager &MAM) const
{
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    receiveNames(F);
    for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
      size_t Index = int64_t(getIntLoopAttribute(L, Interval)) - FirstPragmaTag;
      if (Index >= Texts.size())
        continue;
      setProperty(*L, Property, MDString::get(M.getContext(), Texts[Index]));
      removeProperty(*L, Interval);
      // Unrolling may remove the loop itself before the late pass sees those in it.
      for (const Loop *Inner : L->getLoopsInPreorder())
        if (Clauses(*L).Parsed.request.is_off && !findOptionMDForLoop(Inner, Property))
          setProperty(*Inner, Property, MDString::get(M.getContext(), "off"));
    }
  }
  return PreservedAnalyses::none();
}

bool isTurnedOff(const Loop &L)
{
  return Clauses(L).Parsed.request.is_off || (L.getParentLoop() && isTurnedOff(*L.getParentLoop()));
}

bool hasOpenPragma(const Loop &L)
{
  return findOptionMDForLoop(&L, Property) && !Clauses(L).Parsed.request.is_off;
}

bool asksForTiles(const Loop &L)
{
  return Clauses(L).Parsed.request.tile_count;
}

void closePragma(const Loop &L)
{
  if (hasOpenPragma(L))
    removeProperty(L, Property);
}

std::string notAppliedText(const Loop &L, const std::string &Cause)
{
  Clauses Own(L);
  if (Own.Error.status != FP_OK)
    return std::string("#pragma footprint: ") + Own.Error.message;
  return fp_not_applied(&Own.Arena, Own.Parsed.request.tile_count ? "tile" : "assume",
                        Cause.c_str());
}

PragmaWarnings applyPragmas(fp_region &Region)
{
  PragmaWarnings Warnings;
  // A loop around several regions may assume a size that only some of them have.
  const auto *First = static_cast<const Loop *>(Region.loops.items[0]->origin);
  for (const Loop *L = First->getParentLoop(); L; L = L->getParentLoop()) {
    Clauses Outer(*L);
    for (fp_size_option Size : ArrayRef(Outer.Parsed.assumed.items, Outer.Parsed.assumed.count))
      fp_region_assume(&Region, Size);
  }
  for (fp_loop *Each : ArrayRef(Region.loops.items, Region.loops.count)) {
    const auto *L = static_cast<const Loop *>(Each->origin);
    Clauses Own(*L);
    Each->request = Own.Parsed.request;
    if (Own.Error.status != FP_OK)
      Warnings.emplace_back(L, notAppliedText(*L, ""));
    for (fp_size_option Size : ArrayRef(Own.Parsed.assumed.items, Own.Parsed.assumed.count))
      if (const char *Refusal = fp_region_assume(&Region, Size))
        Warnings.emplace_back(L, fp_not_applied(&Own.Arena, "assume", Refusal));
  }
  return Warnings;
}

void warnAt(const Function &F, const Loop &L, StringRef Text)
{
  F.getContext().diagnose(DiagnosticInfoOptimizationFailure("footprint", "PragmaNotApplied",
                                                            L.getStartLoc(), &F.front())
                          << Text);
}

} // namespace footprint
