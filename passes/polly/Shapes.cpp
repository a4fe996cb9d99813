#include "passes/polly/Shapes.h"

#include "passes/support/Core.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Support/MathExtras.h>

using namespace llvm;

namespace footprint
{

static Type *declaredType(const Value *Base)
{
  if (const auto *Global = dyn_cast<GlobalVariable>(Base))
    return Global->getValueType();
  const auto *Local = dyn_cast<AllocaInst>(Base);
  return Local && !Local->isArrayAllocation() ? Local->getAllocatedType() : nullptr;
}

static SmallVector<int64_t> stridesFromTypes(const polly::ScopArrayInfo &Array,
                                             ArrayRef<Access *> Accesses, const DataLayout &Layout)
{
  SmallVector<int64_t> Found;
  auto AddRows = [&](Type *Row) {
    for (; isa<ArrayType>(Row); Row = Row->getArrayElementType())
      Found.push_back(int64_t(Layout.getTypeAllocSize(Row)) / Array.getElemSizeInBytes());
  };
  if (auto *Whole = dyn_cast_or_null<ArrayType>(declaredType(Array.getBasePtr()))) {
    AddRows(Whole->getElementType());
    return Found;
  }
  for (const Access *A : Accesses) {
    Instruction *I = A->Origin->getAccessInstruction();
    const auto *Address =
        I ? dyn_cast_or_null<GEPOperator>(getLoadStorePointerOperand(I)) : nullptr;
    for (; Address; Address = dyn_cast<GEPOperator>(Address->getPointerOperand()))
      for (auto Step = gep_type_begin(Address); Step != gep_type_end(Address); ++Step)
        if (!isa<Constant>(Step.getOperand()))
          AddRows(Step.getIndexedType());
  }
  return Found;
}

/// Return the strides of the array's dimensions in elements, innermost first.
static SmallVector<int64_t> recoverRows(ArrayRef<Access *> Accesses, SmallVector<int64_t> Declared,
                                        isl::set &Overflows)
{
  SmallVector<fp_flat_access> Flat;
  for (Access *A : Accesses)
    Flat.push_back({A->Domain.get(), A->Elements.release()});
  fp_arena Arena{};
  isl_set *Sizes = Overflows.release();
  fp_strides Rows =
      fp_recover_rows(Flat.data(), Flat.size(), {Declared.data(), Declared.size(), Declared.size()},
                      &Sizes, &Arena);
  Overflows = isl::manage(Sizes);
  for (auto [A, Split] : zip(Accesses, Flat))
    A->Elements = isl::manage(Split.elements);
  SmallVector<int64_t> Strides = {1};
  append_range(Strides, ArrayRef(Rows.items, Rows.count));
  fp_arena_clear(&Arena);
  return Strides;
}

Shape recoverShape(const polly::Scop &S, const polly::ScopArrayInfo &Array,
                   ArrayRef<Access *> Accesses)
{
  isl::set Everywhere = isl::set::universe(S.getParamSpace());
  Shape Result{{}, isl::set::empty(S.getParamSpace())};
  if (Array.getNumberOfDimensions() != 1) {
    for (unsigned D = 0; D < Array.getNumberOfDimensions(); D++)
      Result.Extents.push_back(D ? isl::manage(isl_pw_aff_project_domain_on_params(
                                       Array.getDimensionSizePw(D).release()))
                                 : isl::pw_aff());
    return Result;
  }
  const DataLayout &Layout = S.getFunction().getDataLayout();
  Type *Declared = declaredType(Array.getBasePtr());
  int64_t Outer = 0;
  if (Declared && Declared->isSized())
    Outer = int64_t(Layout.getTypeAllocSize(Declared)) / Array.getElemSizeInBytes();
  SmallVector<int64_t> Strides =
      recoverRows(Accesses, stridesFromTypes(Array, Accesses, Layout), Result.Overflows);
  for (int64_t Stride : reverse(Strides)) {
    isl::val Extent(S.getIslCtx(), divideCeilSigned(Outer, Stride));
    Result.Extents.push_back(Outer ? isl::pw_aff(Everywhere, Extent) : isl::pw_aff());
    Outer = Stride;
  }
  return Result;
}

} // namespace footprint
