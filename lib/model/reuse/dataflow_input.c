/* Reads the references that are plain: one convex domain with unit steps, and affine subscripts. */
#include "model/reuse/dataflow_input.h"

#include "formula/convert.h"

#include <isl/constraint.h>
#include <stdlib.h>

/* Work is counted in systems built or tested. */
enum { MAX_WORK = 150000 };

static void read_domain(const fp_dataflow *flow, const fp_statement *statement, fp_system *domain)
{
  domain->failed = isl_set_n_basic_set(statement->domain) != 1;
  for (const fp_loop *loop = statement->parent; loop; loop = loop->parent)
    domain->failed |= llabs(loop->step) != 1;
  if (domain->failed)
    return;
  isl_basic_set_list *parts = isl_set_get_basic_set_list(statement->domain);
  isl_basic_set *only = isl_basic_set_list_get_at(parts, 0);
  domain->failed = isl_basic_set_dim(only, isl_dim_div) != 0;
  fp_system_read(domain, only, flow->first);
  isl_basic_set_free(only);
  isl_basic_set_list_free(parts);
}

/* Solve each equality for the one subscript in it. */
static bool solve_subscripts(const fp_dataflow *flow, const fp_reference *reference,
                             isl_mat *equalities, fp_row *subscripts)
{
  int rank = (int)reference->array->rank;
  int first_subscript = flow->first + (int)reference->statement->depth;
  uint32_t solved = 0;
  for (int r = 0; r < rank; r++) {
    fp_row row;
    if (!fp_row_read(&row, equalities, r, flow->first, flow->first))
      return false;
    int d = 0;
    while (d < rank && !row.at[first_subscript + d])
      d++;
    if (d == rank || llabs(row.at[first_subscript + d]) != 1 ||
        fp_row_gcd(&row, first_subscript + d + 1))
      return false;
    subscripts[d] = row.at[first_subscript + d] > 0 ? fp_row_negated(&row) : row;
    subscripts[d].at[first_subscript + d] = 0;
    solved |= 1U << d;
  }
  return solved == (1U << rank) - 1;
}

static void read_access(fp_dataflow *flow, const fp_reference *reference, fp_affine_access *access)
{
  int rank = (int)reference->array->rank;
  if (isl_map_n_basic_map(reference->access) != 1)
    return;
  isl_basic_map_list *parts = isl_map_get_basic_map_list(reference->access);
  isl_basic_map *only = isl_basic_map_list_get_at(parts, 0);
  isl_mat *equalities = isl_basic_map_equalities_matrix(only, isl_dim_cst, isl_dim_param,
                                                        isl_dim_in, isl_dim_out, isl_dim_div);
  fp_row *subscripts = FP_NEW_ARRAY(&flow->arena, fp_row, rank);
  if (subscripts && isl_basic_map_dim(only, isl_dim_div) == 0 && isl_mat_rows(equalities) == rank &&
      isl_basic_map_n_constraint(only) == rank &&
      solve_subscripts(flow, reference, equalities, subscripts)) {
    const fp_system *domain = &flow->domains[reference->statement->index];
    *access = (fp_affine_access){domain->failed ? NULL : domain, subscripts, 0};
    for (int d = 0; d < rank; d++)
      access->fixed |= (uint32_t)(fp_row_gcd(&subscripts[d], flow->first) == 0) << d;
  }
  isl_mat_free(equalities);
  isl_basic_map_free(only);
  isl_basic_map_list_free(parts);
}

fp_dataflow *fp_dataflow_new(const fp_region *region, bool innermost_only)
{
  fp_dataflow *flow = malloc(sizeof *flow);
  if (!flow)
    return NULL;
  *flow = (fp_dataflow){.region = region,
                        .innermost_only = innermost_only,
                        .first = 1 + (int)region->parameters.count,
                        .work_left = MAX_WORK};
  flow->domains = FP_NEW_ARRAY(&flow->arena, fp_system, region->statements.count);
  flow->accesses = FP_NEW_ARRAY(&flow->arena, fp_affine_access, region->references.count);
  if (flow->arena.failed) {
    fp_dataflow_free(flow);
    return NULL;
  }
  isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(isl_set_copy(region->context)));
  fp_system_read(&flow->context, hull, flow->first);
  isl_set *relaxed = isl_set_from_basic_set(hull);
  flow->is_relaxed = isl_set_is_subset(relaxed, region->context) != isl_bool_true;
  isl_set_free(relaxed);
  for (size_t i = 0; i < region->statements.count; i++)
    read_domain(flow, region->statements.items[i], &flow->domains[i]);
  for (size_t i = 0; i < region->references.count; i++)
    read_access(flow, region->references.items[i], &flow->accesses[i]);
  return flow;
}

void fp_dataflow_free(fp_dataflow *flow)
{
  if (!flow)
    return;
  for (size_t i = 0; flow->domains && i < flow->region->statements.count; i++)
    fp_system_clear(&flow->domains[i]);
  fp_system_clear(&flow->context);
  fp_arena_clear(&flow->arena);
  free(flow);
}

bool fp_dataflow_may_meet(const fp_dataflow *flow, const fp_reference *a, const fp_reference *b)
{
  if (a->array != b->array)
    return false;
  const fp_affine_access *x = &flow->accesses[a->index];
  const fp_affine_access *y = &flow->accesses[b->index];
  for (unsigned d = 0; d < a->array->rank; d++)
    if ((x->fixed & y->fixed) >> d & 1 && x->subscripts[d].at[0] != y->subscripts[d].at[0] &&
        fp_row_is_parallel(&x->subscripts[d], &y->subscripts[d]))
      return false;
  return true;
}
