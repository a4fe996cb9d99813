// The C library, for C++.
#ifndef FP_PASSES_SUPPORT_CORE_H
#define FP_PASSES_SUPPORT_CORE_H

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/schedule.h>
#include <isl/set.h>

#include <memory>

extern "C" {
#include "driver/analysis.h"
#include "machine/describe.h"
#include "model/cost/core.h"
#include "optimize/codegen/checks.h"
#include "optimize/codegen/spellings.h"
#include "optimize/codegen/translate.h"
#include "optimize/loops/planner.h"
#include "optimize/loops/tree.h"
#include "region/difficulty.h"
#include "region/parameters.h"
#include "region/pragma.h"
#include "region/relations.h"
#include "region/subscripts.h"
#include "region/unit.h"
#include "support/budget.h"
#include "support/number.h"
#include "support/options.h"
}

namespace footprint
{

struct CoreDeleter {
  void operator()(fp_region *Region) const
  {
    fp_region_free(Region);
  }
  void operator()(fp_plan *Plan) const
  {
    fp_plan_free(Plan);
  }
};

template <typename T> using Owned = std::unique_ptr<T, CoreDeleter>;

} // namespace footprint

#endif
