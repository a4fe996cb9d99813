#include "Confined.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <polly/ScopInfo.h>

using namespace llvm;

namespace footprint
{

static bool isCallTo(const Value &V, ArrayRef<StringRef> Names)
{
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && !Call->isNoBuiltin() &&
         is_contained(Names, Callee->getName());
}

/// Whether assembly text or an assembler label names the same symbol, which the IR does not show.
static bool hasOtherName(const GlobalVariable &Global)
{
  const Module &M = *Global.getParent();
  StringRef Name = Global.getName();
  std::string Prefix(M.getDataLayout().getGlobalPrefix() ? 1 : 0,
                     M.getDataLayout().getGlobalPrefix());
  // A label starts with the byte 1, and has the target's prefix spelled out.
  const Value *Twin = nullptr;
  if (!Name.consume_front("\1"))
    Twin = M.getNamedValue("\1" + Prefix + Name.str());
  else if (Name.consume_front(Prefix))
    Twin = M.getNamedValue(Name);
  return Twin || StringRef(M.getModuleInlineAsm()).contains(Name);
}

static bool isOwnObject(const Value &Base)
{
  if (const auto *Global = dyn_cast<GlobalVariable>(&Base))
    return Global->hasLocalLinkage() && !Global->hasSection() &&
           !Global->isExternallyInitialized() && !hasOtherName(*Global);
  return isa<AllocaInst>(Base) || isCallTo(Base, {"malloc", "calloc", "aligned_alloc"});
}

static bool isReadOnlyBy(const Value &Pointer, const SmallPtrSetImpl<const User *> &Readers,
                         const Function &Original)
{
  return all_of(Pointer.uses(), [&](const Use &Each) {
    const User *By = Each.getUser();
    const auto *I = dyn_cast<Instruction>(By);
    if (Readers.contains(By) || (I && I->getFunction() == &Original))
      return true;
    if (isa<GEPOperator>(By))
      return isReadOnlyBy(*By, Readers, Original);
    if (const auto *Store = dyn_cast<StoreInst>(By))
      return Store->isSimple() && Each.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<ICmpInst, LifetimeIntrinsic, MemSetInst>(By) || isCallTo(*By, {"free"});
  });
}

void markConfinedArrays(fp_region &Region, const Function &Original)
{
  SmallVector<SmallPtrSet<const User *, 4>> Readers(Region.arrays.count);
  for (const fp_reference *Each : ArrayRef(Region.references.items, Region.references.count))
    if (const auto *Load = dyn_cast_or_null<LoadInst>(
            static_cast<const polly::MemoryAccess *>(Each->origin)->getAccessInstruction()))
      Readers[Each->array->index].insert(Load);
  for (fp_array *Array : ArrayRef(Region.arrays.items, Region.arrays.count)) {
    const Value *Base = static_cast<const polly::ScopArrayInfo *>(Array->origin)->getBasePtr();
    Array->is_confined =
        Base && isOwnObject(*Base) && isReadOnlyBy(*Base, Readers[Array->index], Original);
  }
}

} // namespace footprint
