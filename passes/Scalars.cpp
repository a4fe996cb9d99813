#include "Scalars.h"

#include "Assumptions.h"
#include "Import.h"
#include "PollyPhases.h"
#include "Scops.h"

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

/// Finding what each element holds at each time compares every store with every other. Without
/// a store, there is no element to map to.
static bool hasFewStores(const polly::Scop &S)
{
  constexpr unsigned Most = 4;
  unsigned Stores = 0;
  for (const polly::ScopStmt &Statement : S)
    Stores += count_if(Statement, [](const polly::MemoryAccess *Access) {
      return Access->isWrite() && Access->isLatestArrayKind();
    });
  return Stores > 0 && Stores <= Most;
}

bool mapScalarsToElements(polly::Scop &S, const Function &F)
{
  constexpr double Share = 0.4;
  if (!writesInLoop(S, &polly::MemoryAccess::isLatestScalarKind) || !hasFewStores(S))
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
