#include "passes/support/Rejections.h"

#include "passes/support/Names.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;
using polly::RejectReasonKind;

namespace footprint
{

/// Say where the obstacle is, if that is in a function that was inlined into "L".
static Rejection located(Rejection Why, const DebugLoc &Where, const Loop &L)
{
  DebugLoc Start = L.getStartLoc();
  const DILocation *Place = Where.get();
  // What a system header defines is of less use than the line that calls it.
  while (Place && Place->getInlinedAt() &&
         Place->getScope()->getSubprogram()->getName().starts_with("__"))
    Place = Place->getInlinedAt();
  if (Place && Place->getLine() && Place->getInlinedAt() && Start &&
      Place->getInlinedAt() != Start.getInlinedAt())
    Why.Reason += (" (in " + Place->getScope()->getSubprogram()->getName() + ", at " +
                   sys::path::filename(Place->getFilename()) + ":" + Twine(Place->getLine()) + ")")
                      .str();
  return Why;
}

static std::string atLine(const Instruction &I)
{
  unsigned Line = I.getDebugLoc() ? I.getDebugLoc().getLine() : 0;
  return Line ? " (line " + std::to_string(Line) + ")" : "";
}

static const CallBase *findImpureCall(const Loop &L)
{
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (const auto *Call = dyn_cast<CallBase>(&I);
          isa_and_nonnull<AnyMemIntrinsic>(Call) || isa_and_nonnull<ConstrainedFPIntrinsic>(Call) ||
          (Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm() &&
           !Call->doesNotAccessMemory()))
        return Call;
  return nullptr;
}

static bool isMathsFunction(const Function &Callee)
{
  TargetLibraryInfoImpl Library(Callee.getParent()->getTargetTriple());
  LibFunc Known;
  return Library.getLibFunc(Callee, Known) && Callee.getReturnType()->isFloatingPointTy() &&
         all_of(Callee.args(), [](const Argument &A) { return !A.getType()->isPointerTy(); });
}

static Rejection unlessVersioned(Rejection Why)
{
  Why.MayVersion = true;
  return Why;
}

static Rejection describeCall(const CallBase *Call)
{
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (Call && Call->isIndirectCall())
    return {"it calls a function through a pointer" + atLine(*Call) +
                ", which may touch any memory",
            "move the call out of the loop"};
  if (!Callee)
    return {"it makes a call that may touch any memory", "move the call out of the loop"};
  if (isa<AnyMemIntrinsic>(Call))
    return unlessVersioned(
        {"it sets or copies a block of bytes, with memset, memcpy or a struct assignment",
         "assign the elements one by one"});
  if (isa<ConstrainedFPIntrinsic>(Call))
    return {"its arithmetic may trap or depend on the rounding mode, so its order is fixed",
            "compile it without FENV_ACCESS, -frounding-math and -ffp-model=strict"};
  std::string Name = demangle(Callee->getName());
  if (StringRef Own = Name; Own.size() == 8 && Own.ends_with("c3") &&
                            (Own.starts_with("__mul") || Own.starts_with("__div")))
    return {"it multiplies or divides complex numbers, which calls " + Name,
            "compile with -fcx-fortran-rules, if no value is infinite"};
  if (Name.find("__ubsan_") == 0)
    return {"a sanitizer checks its operations", ""};
  if (Callee->doesNotReturn())
    return {"it may stop early by calling " + Name,
            "check before the nest, in place of assert or at() inside it"};
  if (isMathsFunction(*Callee))
    return {"it calls " + Name + ", which may set errno", "compile with -fno-math-errno"};
  return {"it calls " + Name + ", which may touch any memory",
          "move the call out of the loop, or let the function be inlined"};
}

static Rejection explainCall(const CallBase *Call, const Loop &L)
{
  return located(describeCall(Call), Call ? Call->getDebugLoc() : DebugLoc(), L);
}

static std::string describeOrdered(const Instruction &I)
{
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return "an atomic " + (Update->getOperation() == AtomicRMWInst::Xchg
                               ? "exchange"
                               : AtomicRMWInst::getOperationName(Update->getOperation()).str());
  if (isa<AtomicCmpXchgInst>(I))
    return "an atomic compare-and-exchange";
  if (isa<FenceInst>(I))
    return "a memory fence";
  return std::string(I.isAtomic() ? "an atomic " : "a volatile ") +
         (isa<LoadInst>(I) ? "load" : "store");
}

static Rejection explainMovingBase()
{
  return {"an array's address changes inside the loop, as with row pointers",
          "use one block, as in double a[n][m] or a[i*m + j]"};
}

static Rejection explainEarlyExit()
{
  return {"control enters or leaves it other than through its test",
          "avoid break, goto and return in the nest"};
}

/// Whether "Test" uses a value that is loaded from another address in each iteration of "L".
static bool testsData(const Value *Test, const Loop &L, unsigned Depth = 0)
{
  constexpr unsigned MaxDepth = 6;
  const auto *I = dyn_cast<Instruction>(Test);
  if (!I || !L.contains(I) || isa<PHINode>(I) || Depth == MaxDepth)
    return false;
  if (const auto *Load = dyn_cast<LoadInst>(I))
    return !L.isLoopInvariant(Load->getPointerOperand()->stripInBoundsConstantOffsets());
  return any_of(I->operands(), [&](const Value *Each) { return testsData(Each, L, Depth + 1); });
}

static const Instruction *findExitOnData(const Loop &L)
{
  for (const BasicBlock *Block : L.blocks())
    if (L.isLoopExiting(Block) && testsData(Block->getTerminator()->getOperand(0), L))
      return Block->getTerminator();
  return nullptr;
}

static const Instruction *findLoopUnderData(const Loop &L)
{
  auto Loops = L.getLoopsInPreorder();
  for (const Loop *Inner : drop_begin(Loops))
    for (const BasicBlock *Block = Inner->getLoopPredecessor(); Block && L.contains(Block);
         Block = Block->getSinglePredecessor())
      if (const auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
          Branch && Branch->isConditional() && !L.isLoopExiting(Block) &&
          (isa<FCmpInst>(Branch->getCondition()) || testsData(Branch->getCondition(), L)))
        return Branch;
  return nullptr;
}

static bool reloadsBound(const Loop &L)
{
  const ICmpInst *Test = L.getLatchCmpInst();
  return Test && any_of(Test->operands(), [&](const Value *Side) {
           const auto *Widened = dyn_cast<CastInst>(Side);
           const auto *Load = dyn_cast<LoadInst>(Widened ? Widened->getOperand(0) : Side);
           return Load && L.contains(Load);
         });
}

static const CallBase *findFatalCall(const Loop &L)
{
  SmallVector<BasicBlock *> Exits;
  L.getExitBlocks(Exits);
  for (const BasicBlock *Exit : Exits)
    for (const Instruction &I : *Exit)
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->doesNotReturn() && L.getExitingBlock() == nullptr)
        return Call;
  return nullptr;
}

/// Polly names the first obstacle that it meets, which is often only a consequence of one of these.
static std::optional<Rejection> findPlainObstacle(const Loop &L)
{
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      if (I.isVolatile() || I.isAtomic())
        return located({"it has " + describeOrdered(I), "work on plain variables inside the nest"},
                       I.getDebugLoc(), L);
      const auto *Call = dyn_cast<CallBase>(&I);
      if (Call && Call->isInlineAsm() && Call->getMetadata("srcloc"))
        return located({"it has inline assembly", ""}, I.getDebugLoc(), L);
    }
  if (const CallBase *Call = findFatalCall(L))
    return explainCall(Call, L);
  for (const Loop *Each : L.getLoopsInPreorder())
    if (const Instruction *Exit = findExitOnData(*Each))
      return located({"the data decide when a loop ends, as with an early exit",
                      "avoid break, goto and return in the nest"},
                     Exit->getDebugLoc(), L);
  return std::nullopt;
}

static bool usesRowPointers(const Loop &L)
{
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (const Value *Address = getLoadStorePointerOperand(&I))
        if (const Value *Base = getUnderlyingObject(Address);
            isa<LoadInst>(Base) && testsData(Base, L))
          return true;
  return false;
}

static bool declaresAliasScope(const Loop &L)
{
  return any_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, IsaPred<NoAliasScopeDeclInst>);
  });
}

/// Whether "V" is computed within "L" by an instruction for which "Predicate" holds.
static bool isMadeWith(const Value *V, const Loop &L,
                       function_ref<bool(const Instruction &)> Predicate, unsigned Depth = 0)
{
  constexpr unsigned MaxDepth = 8;
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I) || Depth == MaxDepth)
    return false;
  return Predicate(*I) ||
         (!isa<LoadInst, PHINode>(I) && any_of(I->operands(), [&](const Value *Each) {
           return isMadeWith(Each, L, Predicate, Depth + 1);
         }));
}

/// Whether it takes its value from one of the two arms of a test on data.
static bool isMergedOnData(const Instruction &I, const Loop &L)
{
  const auto *Merged = dyn_cast<PHINode>(&I);
  return Merged && any_of(Merged->blocks(), [&](const BasicBlock *Arm) {
           const BasicBlock *Test = Arm->getSinglePredecessor();
           return Test && Arm->getSingleSuccessor() &&
                  Test->getTerminator()->getNumSuccessors() == 2 &&
                  testsData(Test->getTerminator()->getOperand(0), L);
         });
}

/// Whether it is one of two copies of a load, between which data choose.
static bool isOneOfTwo(const Instruction &Load, const Loop &L)
{
  const auto *Merged = Load.hasOneUse() ? dyn_cast<PHINode>(Load.user_back()) : nullptr;
  return Merged && Load.getDebugLoc() && isMergedOnData(*Merged, L) &&
         all_of(Merged->incoming_values(), [&](const Value *Each) {
           return isa<LoadInst>(Each) && cast<LoadInst>(Each)->getDebugLoc() == Load.getDebugLoc();
         });
}

static Rejection explainSubscript(const Loop &L, const DebugLoc &Where)
{
  auto IsData = [&](const Instruction &I) {
    return isa<LoadInst>(I) ? testsData(&I, L) : isMergedOnData(I, L);
  };
  auto MayWrap = [](const Instruction &I) {
    return isa<ZExtInst>(I) && !I.hasNonNeg() && isa<BinaryOperator>(I.getOperand(0));
  };
  // One subscript on data keeps all flat ones from being split, so Polly may blame any of them.
  const Instruction *OnData = nullptr;
  const Instruction *Blamed = nullptr;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      const Value *Address = getLoadStorePointerOperand(&I);
      bool IsBlamed = Address && Where && I.getDebugLoc() == Where;
      if (Address && (!OnData || IsBlamed) && (isMadeWith(Address, L, IsData) || isOneOfTwo(I, L)))
        OnData = &I;
      if (!Blamed && IsBlamed)
        Blamed = &I;
    }
  const Instruction *Access = OnData ? OnData : Blamed;
  if (!Access)
    return {"a subscript is not affine in the iterators", "use sums of iterators and sizes"};
  const Value *Address = getLoadStorePointerOperand(Access);
  std::string Name = variableName(const_cast<Value *>(getUnderlyingObject(Address)));
  std::string Subject = "a subscript" + (Name.empty() ? "" : " of " + Name);
  // The place in an inlined function is added later.
  const DebugLoc &Own = Access->getDebugLoc();
  std::string Line =
      Where && Own && L.getStartLoc() && Own.getInlinedAt() == L.getStartLoc().getInlinedAt()
          ? atLine(*Access)
          : "";
  if (OnData)
    return {Subject + " depends on data" + Line, ""};
  return {Subject + " is not affine in the iterators" + Line,
          isMadeWith(Address, L, MayWrap) ? "compute it in a signed type or size_t"
                                          : "use sums of iterators and sizes"};
}

static Rejection explain(const Loop &L, const polly::RejectReason &Cause)
{
  switch (Cause.getKind()) {
  case RejectReasonKind::FuncCall:
    if (declaresAliasScope(L))
      return unlessVersioned(
          {"it calls an inlined function whose restrict parameters hold for one call only",
           "move restrict to the function that has the whole nest"});
    return describeCall(nullptr);
  case RejectReasonKind::NonAffineAccess:
    return unlessVersioned(explainSubscript(L, Cause.getDebugLoc()));
  case RejectReasonKind::NoBasePtr:
  case RejectReasonKind::UndefBasePtr:
  case RejectReasonKind::VariantBasePtr:
  case RejectReasonKind::IntToPtr:
    if (usesRowPointers(L))
      return explainMovingBase();
    return unlessVersioned(
        {"a pointer changes inside the loop in a way that the iterators do not give",
         "index from pointers that stay the same"});
  case RejectReasonKind::LoopBound:
  case RejectReasonKind::NonAffBranch:
  case RejectReasonKind::InvalidCond:
    if (const Instruction *Test = findLoopUnderData(L))
      return unlessVersioned({"whether one of its loops runs depends on data" + atLine(*Test),
                              "move the test into that loop"});
    if (any_of(L.getLoopsInPreorder(), [](const Loop *Each) { return reloadsBound(*Each); }))
      return unlessVersioned(
          {"it loads a bound again in each iteration, because a store may change it",
           "copy the sizes into local variables before the nest"});
    return {"a bound, a step or a condition is not affine",
            "use a constant step, and bounds that are sums of sizes and outer iterators"};
  case RejectReasonKind::LoopHasNoExit:
  case RejectReasonKind::LoopHasMultipleExits:
  case RejectReasonKind::LoopOnlySomeLatches:
  case RejectReasonKind::UnreachableInExit:
  case RejectReasonKind::InvalidTerminator:
  case RejectReasonKind::IrreducibleRegion:
  case RejectReasonKind::IndirectPredecessor:
    return explainEarlyExit();
  case RejectReasonKind::Alias:
    if (usesRowPointers(L))
      return explainMovingBase();
    return {"its arrays may overlap, and that cannot be checked before it starts",
            "declare the pointers restrict"};
  case RejectReasonKind::Alloca:
    return {"it declares a variable-length array", "declare the array before the nest"};
  default:
    return {"Polly cannot model it: " + Cause.getMessage(), ""};
  }
}

Rejection explainRejection(const Loop &L, const polly::ScopDetection &Detection)
{
  if (any_of(L.getLoopsInPreorder(), [](const Loop *Inner) {
        return getBooleanLoopAttribute(Inner, "llvm.loop.isvectorized");
      }))
    return {"it has already been vectorised", "start from IR made with -O1 or less"};
  if (std::optional<Rejection> Plain = findPlainObstacle(L))
    return *Plain;
  // The smallest region around the loop has the reason that is most surely the loop's own.
  for (const Region *R = Detection.getRI()->getRegionFor(L.getHeader());
       R && !R->isTopLevelRegion(); R = R->getParent()) {
    const polly::RejectLog *Log = R->contains(&L) ? Detection.lookupRejectionLog(R) : nullptr;
    if (!Log || !Log->hasErrors())
      continue;
    const polly::RejectReason &Cause = **Log->begin();
    // Such a call also makes sizes and pointers vary, and would remain if they did not.
    if (findImpureCall(L))
      break;
    return located(explain(L, Cause), Cause.getDebugLoc(), L);
  }
  if (findImpureCall(L))
    return explainCall(findImpureCall(L), L);
  return {"it does not have a single way in and a single way out",
          "avoid break, goto and return in the nest"};
}

Rejection explainDismissal(const polly::ScopDetection::DetectionContext &Context,
                           ScalarEvolution &SE, const LoopInfo &Loops)
{
  // Detection takes every load that a bound or an address needs to be invariant.
  for (LoadInst *Load : Context.RequiredILS) {
    const Loop *Outermost =
        Context.CurRegion.outermostLoopInRegion(Loops.getLoopFor(Load->getParent()));
    bool Moves =
        Outermost && SCEVExprContains(SE.getSCEV(Load->getPointerOperand()), [&](const SCEV *Part) {
          const auto *Step = dyn_cast<SCEVAddRecExpr>(Part);
          return Step && Outermost->contains(Step->getLoop());
        });
    if (Moves && Load->getType()->isPointerTy())
      return explainMovingBase();
    if (Moves)
      return {"a bound or a subscript depends on data", "use sums of iterators and sizes"};
  }
  for (const auto &[Access, Subscripts] : Context.InsnToMemAcc)
    if (ArrayRef<const SCEV *> Sizes = Subscripts.Shape->DelinearizedSizes;
        Sizes.size() > 1 && Sizes.back() != SE.getElementSize(const_cast<Instruction *>(Access)))
      return {"it uses fields or elements of different sizes in rows of a variable length",
              "keep each type in an array of its own"};
  if (!Context.RequiredILS.empty())
    return {"it loads sizes or pointers from memory, and they cannot be shown to stay the same",
            "copy them into local variables before the nest"};
  return {
      "it has no effect, or its subscripts stay in their rows and types only under conditions that "
      "are too complex or never hold",
      "write a flat subscript as row * length + column"};
}

} // namespace footprint
