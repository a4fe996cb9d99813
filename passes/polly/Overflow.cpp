#include "passes/polly/Overflow.h"

#include "passes/polly/PollyPhases.h"
#include "passes/support/Core.h"
#include "passes/support/Expose.h"

#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/val.h>
#include <llvm/IR/DataLayout.h>

using namespace llvm;

namespace footprint
{

/// Polly replaces a check by "false" if a constant in it needs more bits, with its sign.
static constexpr unsigned CheckBits = 63;

/// Return the most by which a new subscript multiplies an iterator.
static double largestStride(const polly::Scop &S)
{
  double Largest = 1;
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement)
      if (Access->hasNewAccessRelation())
        Largest = std::max(Largest, fp_largest_stride(Access->getLatestAccessRelation().get()));
  return Largest;
}

using CheckField = isl::ast_expr polly::IslAst::*;
CheckField memberOf(CheckField); // NOLINT(misc-use-internal-linkage)
template struct Expose<CheckField, &polly::IslAst::RunCondition>;

/// Return a test that the addresses from "Bounds.first" to "Bounds.second" do not wrap.
static isl_ast_expr *isUnbroken(const polly::Scop &S, const polly::ScopArrayInfo &Array,
                                const polly::Scop::MinMaxAccessTy &Bounds)
{
  isl::ast_build Build = isl::ast_build::from_context(S.getContext());
  auto Number = [&](long N) {
    return isl_ast_expr_from_val(isl_val_int_from_si(S.getIslCtx().get(), N));
  };
  isl::pw_aff Rows = Bounds.second.at(0).sub(Bounds.first.at(0)).add_constant(1);
  isl_ast_expr *Bytes =
      isl_ast_expr_mul(Build.expr_from(Rows).release(), Number(Array.getElemSizeInBytes()));
  for (unsigned D = 1; D < Array.getNumberOfDimensions(); D++)
    Bytes = isl_ast_expr_mul(Bytes, Build.expr_from(Array.getDimensionSizePw(D)).release());
  unsigned Bits = std::min(S.getFunction().getDataLayout().getIndexSizeInBits(0), CheckBits);
  return isl_ast_expr_and(
      isl_ast_expr_le(Bytes, Number(maxIntN(Bits))),
      isl_ast_expr_le(isl_ast_expr_address_of(Build.access_from(Bounds.first).release()),
                      isl_ast_expr_address_of(Build.access_from(Bounds.second).release())));
}

/// The overlap check spans all that a test of the data might allow. That may reach far outside the
/// array, and past an end of memory.
static void limitSpans(const polly::Scop &S, isl::ast_expr &Check)
{
  SmallPtrSet<const polly::ScopArrayInfo *, 8> Unsure;
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement)
      if (Statement.isRegionStmt())
        Unsure.insert(Access->getOriginalScopArrayInfo());
  for (const polly::Scop::MinMaxVectorPairTy &Group : S.getAliasGroups())
    for (const auto &Bounds : concat<const polly::Scop::MinMaxAccessTy>(Group.first, Group.second))
      if (const auto *Array =
              polly::ScopArrayInfo::getFromId(Bounds.first.get_tuple_id(isl::dim::out));
          Unsure.erase(Array) && Bounds.first.domain().is_empty().is_false())
        Check = isl::manage(isl_ast_expr_and(Check.release(), isUnbroken(S, *Array, Bounds)));
}

/// Return a check that is right if no parameter is beyond 2^Bits. Most tests against the ends of
/// 64-bit types drop out of it.
static isl::ast_expr checkWithin(polly::Scop &S, int Bits)
{
  isl::ast_expr Check;
  bool IsDone = runPollyPhase(S.getIslCtx().get(), [&] {
    isl::set Within = isl::manage(fp_sizes_within(S.getParamSpace().release(), Bits));
    Check = polly::IslAst::buildRunCondition(S, isl::ast_build::from_context(Within));
    limitSpans(S, Check);
  });
  return IsDone ? Check : isl::ast_expr();
}

/// A store that stands for a scalar may run only under a condition, which can hold the end of a
/// 64-bit type. Polly would take such a constant for a negative one. Within 2^Bits the test is not
/// needed.
static bool dropWideConditions(polly::Scop &S, int Bits)
{
  constexpr double Wide = uint64_t(1) << (CheckBits - 1);
  isl::set Within = isl::manage(fp_sizes_within(S.getParamSpace().release(), Bits));
  for (polly::ScopStmt &Statement : S)
    for (polly::MemoryAccess *Access : Statement) {
      isl::map Elements = Access->getLatestAccessRelation();
      if (!Access->hasNewAccessRelation() || fp_largest_constant(Elements.get()) < Wide)
        continue;
      Elements = Elements.gist_params(Within);
      if (fp_largest_constant(Elements.get()) >= Wide)
        return false;
      Access->setNewAccessRelation(Elements);
    }
  return true;
}

std::optional<Rejection> guardAgainstOverflow(polly::Scop &S, polly::IslAstInfo &Ast)
{
  isl::ast_expr &Check = Ast.getIslAst().*memberOf(CheckField());
  limitSpans(S, Check);
  double Stride = largestStride(S);
  SmallVector<fp_typed_size> Sizes;
  for (const SCEV *Each : S.parameters())
    Sizes.push_back(
        {S.getIdForParam(Each).get(), int(S.getSE()->getTypeSizeInBits(Each->getType())) - 1});
  // Addresses take 48 bits, and at 31 an int needs no test.
  for (int Bits : {48, 40, 31, 24, 16}) {
    if (!fp_loops_fit(Ast.getAst().get(), Stride, Sizes.data(), Sizes.size(), Bits))
      continue;
    if (fp_has_wide_constant(Check.get(), CheckBits))
      Check = checkWithin(S, Bits);
    if (fp_has_wide_constant(Check.get(), CheckBits))
      continue;
    if (!dropWideConditions(S, Bits))
      break;
    Check = isl::manage(fp_limit_sizes(Check.release(), Sizes.data(), Sizes.size(), Bits));
    if (Check.is_null())
      return Rejection{"the check that its arrays do not overlap is too complex", ""};
    return std::nullopt;
  }
  return Rejection{"its constants are so large that the bounds of new loops could overflow", ""};
}

} // namespace footprint
