#include "passes/polly/Scalars.h"

#include "passes/polly/Assumptions.h"
#include "passes/polly/Import.h"
#include "passes/polly/PollyPhases.h"
#include "passes/polly/Scops.h"

#include <polly/DeLICM.h>
#include <polly/ForwardOpTree.h>
#include <polly/Simplify.h>

using namespace llvm;

namespace footprint
{

static bool writesInLoop(const polly::Scop &S, bool (polly::MemoryAccess::*IsOfKind)() const)
{
  return any_of(S, [&](const polly::ScopStmt &Statement) {
    return Statement.getNumIterators() && any_of(Statement, [&](const polly::MemoryAccess *Access) {
             return Access->isWrite() && (Access->*IsOfKind)();
           });
  });
}

bool forwardScalars(polly::Scop &S)
{
  bool Wanted = exchangeSwitch("polly-optree-analyze-known", false);
  bool IsDone = runPollyPhase(S.getIslCtx().get(), [&] {
    polly::runSimplify(S, 0);
    polly::runForwardOpTree(S);
    polly::runSimplify(S, 1);
  });
  exchangeSwitch("polly-optree-analyze-known", Wanted);
  return IsDone;
}

/// Polly sees an array of fixed size as one row. With three iterators in that subscript, isl needs
/// integer divisions to tell which instance wrote an element.
static bool isFlattened(const polly::MemoryAccess &Store)
{
  isl::map Element = Store.getLatestAccessRelation();
  auto IsUsed = [&](unsigned Depth) {
    return isl_map_involves_dims(Element.get(), isl_dim_in, Depth, 1) == isl_bool_true;
  };
  return Store.getLatestScopArrayInfo()->getNumberOfDimensions() == 1 &&
         count_if(seq(Store.getStatement()->getNumIterators()), IsUsed) > 2;
}

/// Finding what each element holds at each time compares every store with every other, and with
/// each statement that loads. Operations get slower with the number of those statements, and with
/// the flattened stores. Return 0 if it is not worth trying.
static double shareOfBudget(const polly::Scop &S)
{
  constexpr unsigned MostStores = 4;
  constexpr double UsualReaders = 7;
  constexpr double Share = 0.4;
  unsigned Stores = 0;
  unsigned Flattened = 0;
  unsigned Readers = 0;
  for (const polly::ScopStmt &Statement : S) {
    Readers += any_of(Statement, [](const polly::MemoryAccess *Access) {
      return Access->isRead() && Access->isLatestArrayKind();
    });
    for (const polly::MemoryAccess *Access : Statement)
      if (Access->isWrite() && Access->isLatestArrayKind()) {
        Stores++;
        Flattened += isFlattened(*Access);
      }
  }
  double Slowness = std::max({1.0, double(Flattened), Readers / UsualReaders});
  return Stores && Stores <= MostStores ? Share / (Slowness * Slowness) : 0;
}

bool mapScalarsToElements(polly::Scop &S, const Function &F)
{
  double Share = shareOfBudget(S);
  if (!writesInLoop(S, &polly::MemoryAccess::isLatestScalarKind) || Share == 0)
    return true;
  // Polly can reason about an element of a fixed-size array only once it knows rows to be distinct.
  ImportedScop Trial = importScop(S, F, Purpose::Rewrite);
  fp_budget Budget = fp_budget_begin_share(S.getIslCtx().get(), Share);
  bool IsDone = runPollyPhase(Budget.isl, [&] {
    if (Trial.Region)
      assumeInDomains(S, Trial.Assumed);
    if (writesInLoop(S, &polly::MemoryAccess::isLatestValueKind))
      polly::runForwardOpTree(S);
    polly::runDeLICM(S);
    polly::runSimplify(S, 1);
  });
  fp_budget_end(Budget);
  return IsDone;
}

} // namespace footprint
