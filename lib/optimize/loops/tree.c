#include "optimize/loops/tree.h"

#include "support/budget.h"

#include <isl/ast.h>
#include <isl/ast_build.h>

enum { TREE_BUDGET = 20000000 };

char *fp_plan_loop_tree(const fp_region *region, const fp_plan *plan)
{
  if (!plan->schedule)
    return NULL;
  fp_budget budget = fp_budget_begin(region->isl, TREE_BUDGET);
  isl_ast_build *build = isl_ast_build_from_context(isl_set_copy(region->context));
  isl_ast_node *tree = isl_ast_build_node_from_schedule(build, isl_schedule_copy(plan->schedule));
  char *text = tree ? isl_ast_node_to_C_str(tree) : NULL;
  isl_ast_node_free(tree);
  isl_ast_build_free(build);
  fp_budget_end(budget);
  return text;
}
