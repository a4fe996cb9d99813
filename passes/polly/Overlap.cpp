// The planner takes arrays with different base pointers to be disjoint. Polly's own groups of
// arrays to compare do not ensure that. They ask whether two accesses meet in one iteration, so
// a[i] and b[i - 1] pass for distinct where b is another name for a; and they leave out pairs in
// different arms of an "if". So we replace them, and ask about whole objects.
#include "passes/polly/Overlap.h"

#include "passes/support/Core.h"
#include "passes/support/Expose.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace footprint
{

static constexpr unsigned long OverlapOperations = 2'000'000;
/// Each pair is code that LLVM must compile, and that runs before the nest.
static constexpr size_t MostPairs = 400;

namespace
{
struct Touched {
  isl::set Elements;
  bool IsWritten = false;
  bool IsOnlyHoisted = true;           ///< sizes and pointers that are loaded once
  SmallSetVector<AAMDNodes, 2> Tags{}; ///< the types and scopes of the accesses
  polly::Scop::MinMaxAccessTy Bounds{};
};
} // namespace

static MapVector<const polly::ScopArrayInfo *, Touched> touchedElements(polly::Scop &S)
{
  MapVector<const polly::ScopArrayInfo *, Touched> All;
  auto Add = [&](const polly::MemoryAccess &Access, const isl::map &Relation, bool IsHoisted) {
    auto [Entry, IsNew] = All.insert({Access.getOriginalScopArrayInfo(), {Relation.range()}});
    if (!IsNew)
      Entry->second.Elements = Entry->second.Elements.unite(Relation.range());
    Entry->second.IsWritten |= Access.isWrite();
    Entry->second.IsOnlyHoisted &= IsHoisted;
    Entry->second.Tags.insert(Access.getAccessInstruction()->getAAMetadata());
  };
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement)
      if (Access->isOriginalArrayKind())
        Add(*Access, Access->getLatestAccessRelation().intersect_domain(Statement.getDomain()),
            /*IsHoisted=*/false);
  for (const polly::InvariantEquivClassTy &Hoisted : S.invariantEquivClasses())
    for (const polly::MemoryAccess *Access : Hoisted.InvariantAccesses)
      Add(*Access, Access->getLatestAccessRelation().intersect_params(Hoisted.ExecutionContext),
          /*IsHoisted=*/true);
  return All;
}

/// Whether another file, the linker or assembly text may bind one of "Objects" to another.
static bool mayBeRebound(ArrayRef<const Value *> Objects)
{
  return any_of(Objects, [](const Value *Each) {
    const auto *Global = dyn_cast<GlobalValue>(Each);
    return Global && (!Global->isStrongDefinitionForLinker() || Global->isInterposable());
  });
}

/// LLVM takes any two globals for distinct, though one may be declared here and an alias elsewhere.
static bool mayNameOneSymbol(const Value *Left, const Value *Right)
{
  SmallVector<const Value *> Lefts;
  SmallVector<const Value *> Rights;
  getUnderlyingObjects(Left, Lefts);
  getUnderlyingObjects(Right, Rights);
  return any_of(Lefts, IsaPred<GlobalValue>) && any_of(Rights, IsaPred<GlobalValue>) &&
         (mayBeRebound(Lefts) || mayBeRebound(Rights));
}

using ArrayUse = std::pair<const polly::ScopArrayInfo *, Touched>;

static bool areDistinct(const ArrayUse &Left, const ArrayUse &Right, AAResults &Aliases)
{
  const Value *LeftBase = Left.first->getBasePtr();
  const Value *RightBase = Right.first->getBasePtr();
  // Allocated memory may hold floats in one loop and integers in the next, so types part no arrays.
  auto Trusted = [&](const AAMDNodes &Tags) {
    return Right.second.IsOnlyHoisted
               ? Tags
               : AAMDNodes(nullptr, nullptr, Tags.Scope, Tags.NoAlias, nullptr);
  };
  return !mayNameOneSymbol(LeftBase, RightBase) &&
         all_of(Left.second.Tags, [&](const AAMDNodes &LeftTags) {
           return all_of(Right.second.Tags, [&](const AAMDNodes &RightTags) {
             return Aliases.isNoAlias(
                 MemoryLocation::getBeforeOrAfter(LeftBase, Trusted(LeftTags)),
                 MemoryLocation::getBeforeOrAfter(RightBase, Trusted(RightTags)));
           });
         });
}

static const polly::Scop::MinMaxAccessTy &boundsOf(Touched &Array)
{
  if (Array.Bounds.first.is_null()) {
    fp_element_range Range = fp_range_of_elements(Array.Elements.get());
    Array.Bounds = {isl::manage(Range.first), isl::manage(Range.end)};
  }
  return Array.Bounds;
}

/// One group for each written array, with all that it must be compared with.
static void addGroups(polly::Scop &S, MutableArrayRef<ArrayUse> Arrays,
                      FunctionAnalysisManager &FAM)
{
  Function &F = S.getFunction();
  for (ArrayUse &Own : Arrays) {
    if (!Own.second.IsWritten)
      continue;
    polly::Scop::MinMaxVectorTy Others;
    for (ArrayUse &Other : Arrays) {
      if ((Other.second.IsWritten && &Other <= &Own) ||
          areDistinct(Own, Other, FAM.getResult<AAManager>(F)) ||
          Own.second.Elements.params().is_disjoint(Other.second.Elements.params()).is_true())
        continue;
      Others.push_back(boundsOf(Other.second));
    }
    if (Others.empty())
      continue;
    polly::Scop::MinMaxVectorTy Written = {boundsOf(Own.second)};
    S.addAliasGroup(Written, Others);
  }
}

static bool hasAllBounds(const polly::Scop::MinMaxVectorPairTy &Group)
{
  return all_of(concat<const polly::Scop::MinMaxAccessTy>(Group.first, Group.second),
                [](const auto &Each) { return !Each.first.is_null() && !Each.second.is_null(); });
}

std::optional<Rejection> addOverlapCheck(polly::Scop &S, FunctionAnalysisManager &FAM)
{
  const_cast<polly::Scop::MinMaxVectorPairVectorTy &>(S.getAliasGroups()).clear();
  fp_budget Budget = fp_budget_begin(S.getIslCtx().get(), OverlapOperations);
  auto Arrays = touchedElements(S).takeVector();
  addGroups(S, Arrays, FAM);
  if (!fp_budget_end(Budget) || !all_of(S.getAliasGroups(), hasAllBounds))
    return Rejection{"the check that its arrays do not overlap is too complex", ""};
  size_t Pairs = 0;
  for (const polly::Scop::MinMaxVectorPairTy &Group : S.getAliasGroups())
    Pairs += Group.second.size();
  if (Pairs > MostPairs)
    return Rejection{"more than " + std::to_string(MostPairs) + " pairs of its arrays may overlap",
                     "declare the pointers restrict"};
  return std::nullopt;
}

using OriginField = const polly::ScopArrayInfo *polly::ScopArrayInfo::*;
OriginField memberOf(OriginField); // NOLINT(misc-use-internal-linkage)
template struct Expose<OriginField, &polly::ScopArrayInfo::BasePtrOriginSAI>;

void checkSiblingPointers(polly::Scop &S)
{
  for (polly::ScopArrayInfo *Array : S.arrays())
    Array->*memberOf(OriginField()) = nullptr;
}

} // namespace footprint
