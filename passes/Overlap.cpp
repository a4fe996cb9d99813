#include "Overlap.h"

#include "Core.h"

using namespace llvm;

namespace footprint
{

static constexpr unsigned long OverlapOperations = 2'000'000;

static bool hasExclusiveParts(polly::Scop &S)
{
  SmallVector<isl::set> Parts;
  auto Excludes = [&](const isl::set &When) {
    if (When.is_null() ||
        any_of(Parts, [&](const isl::set &Known) { return Known.is_equal(When).is_true(); }))
      return false;
    Parts.push_back(When);
    return !When.is_empty().is_true() && any_of(Parts, [&](const isl::set &Known) {
      return !Known.is_empty().is_true() && !Known.is_disjoint(When).is_false();
    });
  };
  return any_of(S,
                [&](const polly::ScopStmt &Each) { return Excludes(Each.getDomain().params()); }) ||
         any_of(S.invariantEquivClasses(), [&](const polly::InvariantEquivClassTy &Each) {
           return Excludes(Each.ExecutionContext);
         });
}

namespace
{
struct Touched {
  isl::set Elements;
  bool IsWritten = false;
};
} // namespace

static MapVector<const polly::ScopArrayInfo *, Touched> touchedElements(polly::Scop &S)
{
  MapVector<const polly::ScopArrayInfo *, Touched> All;
  auto Add = [&](const polly::MemoryAccess &Access, const isl::map &Relation) {
    auto [Entry, IsNew] = All.insert({Access.getOriginalScopArrayInfo(), {Relation.range()}});
    if (!IsNew)
      Entry->second.Elements = Entry->second.Elements.unite(Relation.range());
    Entry->second.IsWritten |= Access.isWrite();
  };
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement)
      if (Access->isOriginalArrayKind())
        Add(*Access, Access->getLatestAccessRelation().intersect_domain(Statement.getDomain()));
  for (const polly::InvariantEquivClassTy &Hoisted : S.invariantEquivClasses())
    for (const polly::MemoryAccess *Access : Hoisted.InvariantAccesses)
      Add(*Access, Access->getLatestAccessRelation().intersect_params(Hoisted.ExecutionContext));
  return All;
}

/// The first element, and the one after the last.
static polly::Scop::MinMaxAccessTy boundsOf(const isl::set &Elements)
{
  isl::set Simple = Elements.remove_divs().coalesce();
  isl::pw_multi_aff Last = Simple.lexmax_pw_multi_aff().coalesce();
  isl_size Rank = isl_pw_multi_aff_dim(Last.get(), isl_dim_out);
  if (Rank < 1)
    return {};
  isl::pw_aff End = Last.at(Rank - 1).add_constant(1);
  return {Simple.lexmin_pw_multi_aff().coalesce(),
          isl::manage(isl_pw_multi_aff_set_pw_aff(Last.release(), Rank - 1, End.release()))};
}

bool completeOverlapCheck(polly::Scop &S)
{
  polly::Scop::MinMaxVectorTy Written;
  polly::Scop::MinMaxVectorTy ReadOnly;
  bool IsBounded = true;
  fp_budget Budget = fp_budget_begin(S.getIslCtx().get(), OverlapOperations);
  if (hasExclusiveParts(S))
    for (const auto &[Array, Own] : touchedElements(S)) {
      if (Own.Elements.is_empty().is_true())
        continue;
      const auto &[First, End] =
          (Own.IsWritten ? Written : ReadOnly).emplace_back(boundsOf(Own.Elements));
      IsBounded &= !First.is_null() && !End.is_null();
    }
  if (!fp_budget_end(Budget) || !IsBounded)
    return false;
  if (!Written.empty())
    S.addAliasGroup(Written, ReadOnly);
  return true;
}

namespace
{
using OriginField = const polly::ScopArrayInfo *polly::ScopArrayInfo::*;
OriginField originField();

/// Polly has no setter for the field, but an explicit instantiation may name a private member.
template <OriginField Field> struct Expose {
  friend OriginField originField()
  {
    return Field;
  }
};
template struct Expose<&polly::ScopArrayInfo::BasePtrOriginSAI>;
} // namespace

void checkSiblingPointers(polly::Scop &S)
{
  for (polly::ScopArrayInfo *Array : S.arrays())
    Array->*originField() = nullptr;
}

} // namespace footprint
