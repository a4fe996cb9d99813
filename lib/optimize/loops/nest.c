#include "optimize/loops/nest.h"

#include "region/switches.h"

#include <math.h>
#include <string.h>

const fp_shape *fp_shape_of(const fp_planned_nest *nest, const fp_statement *statement)
{
  return &nest->shapes[fp_group_find(nest->statements, statement)];
}

const fp_shape *fp_heaviest(const fp_planned_nest *nest, fp_group group)
{
  const fp_shape *most = fp_shape_of(nest, group.items[0]);
  for (size_t i = 1; i < group.count; i++) {
    const fp_shape *own = fp_shape_of(nest, group.items[i]);
    most = own->instances > most->instances ? own : most;
  }
  return most;
}

void fp_nest_resize(const fp_planned_nest *nest, const double *sizes)
{
  for (size_t i = 0; i < nest->statements.count; i++)
    fp_shape_resize(&nest->shapes[i], sizes);
}

const fp_loop_body *fp_nest_body(fp_planned_nest *nest, fp_group statements, bool is_innermost)
{
  size_t bytes = statements.count * sizeof(void *);
  for (size_t i = 0; i < nest->bodies.count; i++) {
    const fp_loop_body *known = nest->bodies.items[i];
    if (known->statements.count == statements.count && known->is_innermost == is_innermost &&
        memcmp((const void *)known->statements.items, (const void *)statements.items, bytes) == 0)
      return known;
  }
  fp_loop_body *body = FP_NEW(&nest->arena, fp_loop_body);
  const fp_shape **shapes = FP_NEW_ARRAY(&nest->arena, const fp_shape *, statements.count);
  fp_group own = {0};
  for (size_t i = 0; shapes && i < statements.count; i++) {
    shapes[i] = fp_shape_of(nest, statements.items[i]);
    FP_PUSH(&nest->arena, own, statements.items[i]);
  }
  if (nest->arena.failed)
    return NULL;
  *body =
      fp_loop_body_new(own, shapes, fp_dependences_within(nest->dependences, own, 0, &nest->arena),
                       &nest->model->speeds, &nest->arena);
  body->is_innermost = is_innermost;
  return FP_PUSH(&nest->arena, nest->bodies, body) ? body : NULL;
}

bool fp_next_node(fp_group group, unsigned depth, fp_group *part)
{
  const fp_statement **first = part->items ? part->items + part->count : group.items;
  const fp_statement **end = first + 1;
  if (first == group.items + group.count)
    return false;
  /* The parts of a split statement have one place, and are nodes of their own. */
  while (end < group.items + group.count && (*first)->depth > depth &&
         fp_statement_place(*end, depth) == fp_statement_place(*first, depth))
    end++;
  *part = (fp_group){first, (size_t)(end - first), 0};
  return true;
}

isl_set *fp_loop_covers(const fp_region *region, const fp_statement *statement, unsigned depth,
                        double distance)
{
  isl_set *values = isl_set_project_out(isl_set_copy(statement->domain), isl_dim_set, depth + 1,
                                        statement->depth - depth - 1);
  values = isl_set_remove_divs(isl_set_project_out(values, isl_dim_set, 0, depth));
  isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(values), values);
  isl_set *far =
      isl_set_lower_bound_si(isl_map_deltas(pairs), isl_dim_set, 0, (int)fmin(distance, 0x1p30));
  return fp_without_switches(region, isl_set_remove_divs(isl_set_params(far)));
}
