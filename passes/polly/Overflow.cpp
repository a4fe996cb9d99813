#include "passes/polly/Overflow.h"

#include "passes/polly/Assumptions.h"
#include "passes/polly/PollyPhases.h"
#include "passes/support/Core.h"
#include "passes/support/Expose.h"

#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/mat.h>
#include <isl/val.h>
#include <llvm/IR/DataLayout.h>

#include <cmath>

using namespace llvm;

namespace footprint
{

/// Polly replaces a check by "false" if a constant in it needs more bits, with its sign.
static constexpr unsigned CheckBits = 63;

static double magnitudeOf(isl_val *Take)
{
  return std::fabs(fp_val_to_double(isl::manage(Take).get()));
}

/// Return the most by which a new subscript multiplies an iterator.
static double largestStride(const polly::Scop &S)
{
  double Largest = 1;
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement)
      if (Access->hasNewAccessRelation())
        Access->getLatestAccessRelation().foreach_basic_map([&](const isl::basic_map &Piece) {
          isl_mat *Rows = isl_basic_map_equalities_matrix(Piece.get(), isl_dim_in, isl_dim_param,
                                                          isl_dim_out, isl_dim_div, isl_dim_cst);
          for (int Row = 0; Row < isl_mat_rows(Rows); Row++)
            for (int D = 0; D < isl_basic_map_dim(Piece.get(), isl_dim_in); D++)
              Largest = std::max(Largest, magnitudeOf(isl_mat_get_element_val(Rows, Row, D)));
          isl_mat_free(Rows);
          return isl::stat::ok();
        });
  return Largest;
}

static int magnitudeBits(const polly::Scop &S, const SCEV *Parameter)
{
  return int(S.getSE()->getTypeSizeInBits(Parameter->getType())) - 1;
}

namespace
{

/// Bounds on absolute values, if no parameter is beyond 2^Bits.
class Magnitudes
{
public:
  Magnitudes(const polly::Scop &S, int Bits, double Stride) : Stride(Stride)
  {
    for (const SCEV *Each : S.parameters())
      Variables[S.getIdForParam(Each).get()] =
          std::ldexp(1, std::min(Bits, magnitudeBits(S, Each)));
  }

  bool fit(const isl::ast_node &Root);

private:
  double ofOperation(isl_ast_expr *Keep);
  double of(isl_ast_expr *Take);
  void visit(isl_ast_node *Keep);

  double Stride;
  DenseMap<isl_id *, double> Variables;
  double Largest = 0; ///< of all that is computed
};

} // namespace

double Magnitudes::ofOperation(isl_ast_expr *Keep)
{
  SmallVector<double> Operands;
  for (isl_size I = 0; I < isl_ast_expr_op_get_n_arg(Keep); I++)
    Operands.push_back(of(isl_ast_expr_op_get_arg(Keep, I)));
  auto Computed = [&](double Result) {
    Largest = std::max(Largest, Result);
    return Result;
  };
  switch (isl_ast_expr_op_get_type(Keep)) {
  case isl_ast_expr_op_minus:
    return Computed(Operands[0]);
  case isl_ast_expr_op_add:
  case isl_ast_expr_op_sub:
    return Computed(Operands[0] + Operands[1]);
  case isl_ast_expr_op_mul:
    return Computed(Operands[0] * Operands[1]);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q:
    // Divisors are constants.
    return Computed(Operands[0] + Operands[1]) / Operands[1];
  default:
    return Operands.empty() ? 0 : *max_element(Operands);
  }
}

double Magnitudes::of(isl_ast_expr *Take)
{
  isl::ast_expr Owner = isl::manage(Take);
  switch (isl_ast_expr_get_type(Take)) {
  case isl_ast_expr_int:
    return magnitudeOf(isl_ast_expr_int_get_val(Take));
  case isl_ast_expr_id:
    return Variables.lookup(isl::manage(isl_ast_expr_id_get_id(Take)).get());
  case isl_ast_expr_op:
    return ofOperation(Take);
  default:
    return Largest = INFINITY;
  }
}

void Magnitudes::visit(isl_ast_node *Keep)
{
  isl_ast_node_type Kind = isl_ast_node_get_type(Keep);
  if (Kind == isl_ast_node_if)
    of(isl_ast_node_if_get_cond(Keep));
  if (Kind == isl_ast_node_user)
    of(isl_ast_node_user_get_expr(Keep));
  if (Kind != isl_ast_node_for)
    return;
  isl::ast_expr Iterator = isl::manage(isl_ast_node_for_get_iterator(Keep));
  double &Own = Variables[isl::manage(isl_ast_expr_id_get_id(Iterator.get())).get()];
  Own = of(isl_ast_node_for_get_init(Keep));
  // A comparison counts as the larger of its sides.
  Own = of(isl_ast_node_for_get_cond(Keep)) + of(isl_ast_node_for_get_inc(Keep));
  Largest = std::max(Largest, Own * Stride);
}

bool Magnitudes::fit(const isl::ast_node &Root)
{
  // This leaves room for the sum of a subscript's terms.
  constexpr double Most = 0x1p59;
  auto Visit = [](isl_ast_node *Node, void *Self) {
    static_cast<Magnitudes *>(Self)->visit(Node);
    return isl_bool_true;
  };
  return isl_ast_node_foreach_descendant_top_down(Root.get(), Visit, this) == isl_stat_ok &&
         Largest <= Most;
}

using CheckField = isl::ast_expr polly::IslAst::*;
CheckField memberOf(CheckField); // NOLINT(misc-use-internal-linkage)
template struct Expose<CheckField, &polly::IslAst::RunCondition>;

static void limitParameters(const polly::Scop &S, isl::ast_expr &Check, int Bits)
{
  auto Number = [&](long N) {
    return isl_ast_expr_from_val(isl_val_int_from_si(S.getIslCtx().get(), N));
  };
  for (const SCEV *Each : S.parameters()) {
    if (magnitudeBits(S, Each) <= Bits)
      continue;
    isl::ast_expr Size = isl::manage(isl_ast_expr_from_id(S.getIdForParam(Each).release()));
    Check = isl::manage(isl_ast_expr_and(
        Check.release(), isl_ast_expr_and(isl_ast_expr_ge(Size.copy(), Number(-(1L << Bits))),
                                          isl_ast_expr_le(Size.copy(), Number(1L << Bits)))));
  }
}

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

static bool hasWideConstant(const isl::ast_expr &Expression)
{
  isl_ast_expr *Keep = Expression.get();
  if (isl_ast_expr_get_type(Keep) == isl_ast_expr_int) {
    isl::val Number = isl::manage(isl_ast_expr_int_get_val(Keep));
    return !Number.ge(minIntN(CheckBits)).is_true() || !Number.le(maxIntN(CheckBits)).is_true();
  }
  return isl_ast_expr_get_type(Keep) == isl_ast_expr_op &&
         any_of(seq(isl_ast_expr_op_get_n_arg(Keep)), [&](int I) {
           return hasWideConstant(isl::manage(isl_ast_expr_op_get_arg(Keep, I)));
         });
}

/// Return a check that is right if no parameter is beyond 2^Bits. Most tests against the ends of
/// 64-bit types drop out of it.
static isl::ast_expr checkWithin(polly::Scop &S, int Bits)
{
  isl::ast_expr Check;
  bool IsDone = runPollyPhase(S.getIslCtx().get(), [&] {
    Check = polly::IslAst::buildRunCondition(
        S, isl::ast_build::from_context(parametersWithin(S, Bits)));
    limitSpans(S, Check);
  });
  return IsDone ? Check : isl::ast_expr();
}

std::optional<Rejection> guardAgainstOverflow(polly::Scop &S, polly::IslAstInfo &Ast)
{
  isl::ast_expr &Check = Ast.getIslAst().*memberOf(CheckField());
  limitSpans(S, Check);
  double Stride = largestStride(S);
  // Addresses take 48 bits, and at 31 an int needs no test.
  for (int Bits : {48, 40, 31, 24, 16}) {
    if (!Magnitudes(S, Bits, Stride).fit(Ast.getAst()))
      continue;
    if (hasWideConstant(Check))
      Check = checkWithin(S, Bits);
    if (hasWideConstant(Check))
      continue;
    limitParameters(S, Check, Bits);
    if (Check.is_null())
      return Rejection{"the check that its arrays do not overlap is too complex", ""};
    return std::nullopt;
  }
  return Rejection{"its constants are so large that the bounds of new loops could overflow", ""};
}

} // namespace footprint
