// Any way of splitting an offset into subscripts is right as long as each subscript stays in its
// row, and the caller checks that at run time. So the strides and splits here need only be likely.
#include "passes/polly/Shapes.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Support/MathExtras.h>

#include <set>

using namespace llvm;

namespace footprint
{

/// In elements, largest first, without the final 1.
using Strides = std::set<int64_t, std::greater<>>;

/// Below this, a[s*i + j] is more likely a window that slides by s than a row of s elements.
static constexpr int64_t MinGuessedStride = 16;

isl::multi_aff asAffineFunction(const isl::map &Map)
{
  isl::pw_multi_aff Function = isl::manage(isl_pw_multi_aff_from_map(Map.copy())).coalesce();
  isl::multi_aff Result;
  if (isl_pw_multi_aff_n_piece(Function.get()) == 1)
    Function.foreach_piece([&](const isl::set &, const isl::multi_aff &Piece) {
      Result = Piece;
      return isl::stat::ok();
    });
  return Result;
}

static Type *declaredType(const Value *Base)
{
  if (const auto *Global = dyn_cast<GlobalVariable>(Base))
    return Global->getValueType();
  const auto *Local = dyn_cast<AllocaInst>(Base);
  return Local && !Local->isArrayAllocation() ? Local->getAllocatedType() : nullptr;
}

static Strides stridesFromTypes(const polly::ScopArrayInfo &Array, ArrayRef<Access *> Accesses,
                                const DataLayout &Layout)
{
  Strides Found;
  auto AddRows = [&](Type *Row) {
    for (; isa<ArrayType>(Row); Row = Row->getArrayElementType())
      Found.insert(int64_t(Layout.getTypeAllocSize(Row)) / Array.getElemSizeInBytes());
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

static int64_t coefficient(const isl::aff &Offset, isl_dim_type Kind, int Position)
{
  return isl::manage(isl_aff_get_coefficient_val(Offset.get(), Kind, Position)).get_num_si();
}

/// In a[1000*i + j], every coefficient but the smallest is the length of a row.
static Strides stridesFromOffsets(ArrayRef<isl::aff> Offsets)
{
  Strides Found;
  for (const isl::aff &Offset : Offsets) {
    Strides Own;
    for (isl_size D = 0; D < isl_aff_dim(Offset.get(), isl_dim_in); D++)
      Own.insert(std::abs(coefficient(Offset, isl_dim_in, D)));
    Own.erase(0);
    for (int64_t Stride : Own)
      if (Stride != *Own.rbegin() && Stride >= MinGuessedStride)
        Found.insert(Stride);
  }
  return Found;
}

/// Keep the strides that nest: each a multiple of the next smaller one.
static Strides nestedStrides(const Strides &Candidates)
{
  Strides Kept;
  for (int64_t Stride : reverse(Candidates))
    if (Stride > 1 && (Kept.empty() || Stride % *Kept.begin() == 0))
      Kept.insert(Stride);
  return Kept;
}

/// The parameter values for which "Column" is outside [0, Length) somewhere in "Domain".
static isl::set overflows(const isl::aff &Column, int64_t Length, const isl::set &Domain)
{
  isl::aff Zero = Column.sub(Column);
  return Column.lt_set(Zero)
      .unite(Column.ge_set(Zero.add_constant(Length)))
      .intersect(Domain)
      .params();
}

/// Return whether some sizes, none negative, run the statement and are not in "Overflows".
static bool isPlausible(const isl::set &Overflows, const isl::set &Domain)
{
  isl::set Good = Domain.params().subtract(Overflows);
  for (isl_size P = 0; P < isl_set_dim(Good.get(), isl_dim_param); P++)
    Good = Good.lower_bound_si(isl::dim::param, P, 0);
  return Good.is_empty().is_false();
}

static int64_t nearestQuotient(int64_t Value, int64_t Divisor)
{
  return divideFloorSigned(Value + ((Divisor - 1) / 2), Divisor);
}

/// Return the row of "Offset" in rows of "Length" elements, or null if none is plausible.
static isl::aff findRow(const isl::aff &Offset, int64_t Length, const isl::set &Domain)
{
  isl::aff Row = isl::manage(isl_aff_zero_on_domain(isl_aff_get_domain_local_space(Offset.get())));
  for (isl_dim_type Kind : {isl_dim_param, isl_dim_in, isl_dim_div})
    for (isl_size D = 0; D < isl_aff_dim(Offset.get(), Kind); D++)
      Row = isl::manage(isl_aff_set_coefficient_val(
          Row.release(), Kind, D,
          isl_val_int_from_si(Offset.ctx().get(),
                              nearestQuotient(coefficient(Offset, Kind, D), Length))));
  // A[i][999 - j] and A[i + 1][-1 - j] are the same offset: only one of them stays in its row.
  int64_t Nearest = nearestQuotient(Offset.constant_val().get_num_si(), Length);
  for (int64_t Shift : {Nearest, Nearest - 1, Nearest + 1}) {
    isl::aff Candidate = Row.add_constant(Shift);
    if (isPlausible(overflows(Offset.sub(Candidate.scale(Length)), Length, Domain), Domain))
      return Candidate;
  }
  return {};
}

/// Return { S[i] -> [subscripts] } and add to "Overflows", or return null.
static isl::map split(isl::aff Offset, const Strides &Rows, const isl::set &Domain,
                      isl::set &Overflows)
{
  isl::map Subscripts = isl::map::from_domain(isl::set::universe(Domain.get_space()));
  for (int64_t Length : Rows) {
    isl::aff Row = findRow(Offset, Length, Domain);
    if (Row.is_null())
      return {};
    Offset = Offset.sub(Row.scale(Length));
    Overflows = Overflows.unite(overflows(Offset, Length, Domain)).coalesce();
    Subscripts = Subscripts.flat_range_product(isl::map::from_aff(Row));
  }
  return Subscripts.flat_range_product(isl::map::from_aff(Offset));
}

/// Split all the accesses into "Rows" and add to "Overflows", or change nothing and return false.
static bool splitAll(ArrayRef<Access *> Accesses, ArrayRef<isl::aff> Offsets, const Strides &Rows,
                     isl::set &Overflows)
{
  SmallVector<isl::map> Results;
  isl::set Added = Overflows;
  for (auto [A, Offset] : zip(Accesses, Offsets)) {
    isl::set Instances = A->Elements.domain();
    Results.push_back(split(Offset, Rows, Instances.intersect(A->Domain), Added));
    if (Results.back().is_null())
      return false;
    Results.back() = Results.back().intersect_domain(Instances);
  }
  for (auto [A, Result] : zip(Accesses, Results))
    A->Elements = Result;
  Overflows = Added;
  return true;
}

static Strides recoverRows(const polly::Scop &S, const polly::ScopArrayInfo &Array,
                           ArrayRef<Access *> Accesses, isl::set &Overflows)
{
  SmallVector<isl::aff> Offsets;
  for (const Access *A : Accesses) {
    isl::multi_aff Function = asAffineFunction(A->Elements);
    if (Function.is_null() || !Function.at(0).get_denominator_val().is_one().is_true())
      return {};
    Offsets.push_back(Function.at(0));
  }
  for (const Strides &Candidates :
       {stridesFromTypes(Array, Accesses, S.getFunction().getDataLayout()),
        stridesFromOffsets(Offsets)}) {
    Strides Rows = nestedStrides(Candidates);
    if (!Rows.empty() && splitAll(Accesses, Offsets, Rows, Overflows))
      return Rows;
  }
  return {};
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
  Type *Declared = declaredType(Array.getBasePtr());
  int64_t Outer = 0;
  if (Declared && Declared->isSized())
    Outer = int64_t(S.getFunction().getDataLayout().getTypeAllocSize(Declared)) /
            Array.getElemSizeInBytes();
  Strides Rows = recoverRows(S, Array, Accesses, Result.Overflows);
  Rows.insert(1);
  for (int64_t Stride : Rows) {
    isl::val Extent(S.getIslCtx(), divideCeilSigned(Outer, Stride));
    Result.Extents.push_back(Outer ? isl::pw_aff(Everywhere, Extent) : isl::pw_aff());
    Outer = Stride;
  }
  return Result;
}

} // namespace footprint
