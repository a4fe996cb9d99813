#include "region/bind.h"

#include "support/text.h"

#include <inttypes.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const fp_region *from;
  const fp_parameter *values;
  fp_region *to;
  fp_error *error;
  unsigned runs;
} binder;

const fp_parameter *fp_region_unknown_parameter(const fp_region *region)
{
  for (size_t i = 0; i < region->parameters.count; i++)
    if (region->parameters.items[i].origin == FP_VALUE_UNKNOWN)
      return &region->parameters.items[i];
  return NULL;
}

static isl_map *bind_map(const binder *b, isl_map *map)
{
  for (size_t i = b->from->parameters.count; i-- > 0;) {
    if (b->values[i].origin == FP_VALUE_UNKNOWN)
      continue;
    map = isl_map_fix_val(map, isl_dim_param, i,
                          isl_val_int_from_si(b->from->isl, b->values[i].value));
    map = isl_map_project_out(map, isl_dim_param, i, 1);
  }
  return isl_map_coalesce(map);
}

static isl_set *bind_set(const binder *b, isl_set *keep)
{
  if (isl_set_is_params(keep) == isl_bool_true)
    return isl_map_params(bind_map(b, isl_map_from_range(isl_set_from_params(isl_set_copy(keep)))));
  return isl_map_range(bind_map(b, isl_map_from_range(isl_set_copy(keep))));
}

static isl_pw_aff *first_output(isl_pw_multi_aff *take)
{
  isl_pw_aff *first = isl_pw_multi_aff_get_pw_aff(take, 0);
  isl_pw_multi_aff_free(take);
  return first;
}

static isl_pw_aff *bind_size(const binder *b, isl_pw_aff *keep)
{
  if (!keep)
    return NULL;
  isl_set *graph = isl_set_from_pw_aff(isl_pw_aff_copy(keep));
  isl_pw_aff *size = first_output(isl_pw_multi_aff_from_set(bind_set(b, graph)));
  isl_set_free(graph);
  return size;
}

static isl_pw_aff *bind_start(const binder *b, const fp_loop *loop)
{
  isl_map *graph = bind_map(b, isl_map_from_pw_aff(isl_pw_aff_copy(loop->start)));
  return first_output(isl_pw_multi_aff_from_map(graph));
}

/* Keep the instances whose iterator of "loop" lies a whole number of steps from its start. */
static isl_set *restore_stride(const binder *b, isl_set *domain, const fp_loop *loop, int64_t step)
{
  unsigned inner = isl_set_dim(domain, isl_dim_set) - loop->depth;
  isl_pw_aff *start = isl_pw_aff_add_dims(bind_start(b, loop), isl_dim_in, inner);
  isl_pw_aff *iterator = isl_pw_aff_var_on_domain(
      isl_local_space_from_space(isl_pw_aff_get_domain_space(start)), isl_dim_set, loop->depth);
  isl_pw_aff *phase = isl_pw_aff_mod_val(isl_pw_aff_sub(iterator, start),
                                         isl_val_int_from_si(b->from->isl, llabs(step)));
  return isl_set_intersect(domain, isl_pw_aff_zero_set(phase));
}

static fp_array *copy_array(const binder *b, const fp_array *array)
{
  fp_array *copy = fp_region_add_array(b->to, array->name, array->element_bytes, array->rank);
  if (!copy)
    return NULL;
  copy->variable = array->variable ? fp_arena_printf(&b->to->arena, "%s", array->variable) : NULL;
  copy->is_floating = array->is_floating;
  copy->origin = array->origin;
  for (unsigned d = 0; d < array->rank; d++)
    copy->extents[d] = bind_size(b, array->extents[d]);
  return copy;
}

static bool copy_references(const binder *b, const fp_reference_list *list, fp_statement *statement)
{
  for (size_t i = 0; i < list->count; i++)
    if (!fp_region_copy_reference(b->to, statement, list->items[i],
                                  bind_map(b, isl_map_copy(list->items[i]->access))))
      return false;
  return true;
}

static bool copy_statement(const binder *b, const fp_statement *statement, fp_loop *parent)
{
  isl_set *domain = isl_set_reset_tuple_id(bind_set(b, statement->domain));
  for (const fp_loop *loop = parent; loop; loop = loop->parent) {
    const fp_loop *original = fp_statement_loop(statement, loop->depth);
    if (original->symbolic_step && !loop->symbolic_step)
      domain = restore_stride(b, domain, original, loop->step);
  }
  fp_statement *copy = fp_region_copy_statement(b->to, parent, statement, domain);
  return copy && copy_references(b, &statement->references, copy) &&
         copy_references(b, &statement->scalars, copy);
}

static bool copy_symbolic_step(const binder *b, const fp_loop *loop, fp_loop *copy)
{
  isl_pw_aff *step = bind_size(b, loop->symbolic_step);
  if (isl_pw_aff_is_cst(step) != isl_bool_true) {
    copy->symbolic_step = step;
    copy->start = bind_start(b, loop);
    return step != NULL;
  }
  isl_val *value = isl_pw_aff_max_val(step);
  bool positive = isl_val_is_int(value) == isl_bool_true && isl_val_is_pos(value) == isl_bool_true;
  if (positive)
    copy->step *= isl_val_get_num_si(value);
  isl_val_free(value);
  return positive ||
         fp_fail(b->error, FP_BAD_INPUT, "%s:%u:%u: the step of loop %s must be positive",
                 b->from->file, loop->position.line, loop->position.column, loop->name);
}

static bool copy_body(const binder *b, const fp_body *body, fp_loop *parent)
{
  for (size_t i = 0; i < body->count; i++) {
    const fp_loop *loop = body->items[i].loop;
    if (!loop) {
      if (!copy_statement(b, body->items[i].statement, parent))
        return false;
      continue;
    }
    fp_loop *copy = fp_region_add_loop(b->to, parent, loop->name, loop->step);
    if (!copy)
      return false;
    copy->position = loop->position;
    copy->may_be_skipped = loop->may_be_skipped;
    copy->lacks_test = loop->lacks_test;
    copy->request = loop->request;
    copy->threading = loop->threading;
    copy->origin = loop->origin;
    if (loop->symbolic_step && !copy_symbolic_step(b, loop, copy))
      return false;
    if (loop->range && (copy->symbolic_step || copy->threading.schedule))
      copy->range = bind_set(b, loop->range);
    if (!copy_body(b, &loop->body, copy))
      return false;
  }
  return true;
}

static bool is_chosen(fp_parameter size)
{
  return size.origin == FP_VALUE_GIVEN || size.origin == FP_VALUE_ASSUMED;
}

/* A size that was given may have outgrown one that was not, such as the extent of an array. */
static char *advice_on_sizes(const binder *b)
{
  fp_text advice = {0};
  bool has_given = false;
  for (size_t i = 0; i < b->from->parameters.count; i++)
    has_given |= is_chosen(b->values[i]);
  for (size_t i = 0; has_given && i < b->from->parameters.count; i++)
    if (!is_chosen(b->values[i]) && b->values[i].origin != FP_VALUE_UNKNOWN &&
        isl_set_involves_dims(b->from->context, isl_dim_param, i, 1) == isl_bool_true)
      fp_text_printf(&advice, "%s --param %s=VALUE",
                     advice.length ? "" : "; other sizes keep their values unless you add",
                     b->from->parameters.items[i].name);
  return fp_text_finish(&advice);
}

/* Return what the context needs of these sizes, or NULL when out of memory. */
static const char *unmet_context(const binder *b, fp_arena *arena)
{
  const char *sizes = "";
  for (size_t i = 0; i < b->from->parameters.count; i++)
    if (b->values[i].origin != FP_VALUE_UNKNOWN)
      sizes = fp_arena_printf(arena, "%s%s%s = %" PRId64, sizes, *sizes ? ", " : "",
                              b->from->parameters.items[i].name, b->values[i].value);
  const char *context = fp_arena_adopt(arena, isl_set_to_str(b->from->context));
  const char *condition = context ? strchr(context, ':') : NULL;
  const char *advice = fp_arena_adopt(arena, advice_on_sizes(b));
  if (!condition || !advice)
    return NULL;
  return fp_arena_printf(arena, "with %s the model of '%s' does not hold: it needs%.*s%s", sizes,
                         b->from->function, (int)strlen(condition) - 3, condition + 1, advice);
}

const char *fp_region_unmet_assumption(const fp_region *region, fp_arena *arena)
{
  binder b = {.from = region, .values = region->parameters.items};
  isl_set *context = bind_set(&b, region->context);
  bool is_unmet = isl_set_is_empty(context) == isl_bool_true;
  isl_set_free(context);
  return is_unmet ? unmet_context(&b, arena) : NULL;
}

static bool fail_outside_context(const binder *b)
{
  const char *why = unmet_context(b, &b->to->arena);
  return why && fp_fail(b->error, FP_BAD_INPUT, "%s:%u:%u: %s", b->from->file,
                        b->from->position.line, b->from->position.column, why);
}

static bool copy_region(const binder *b)
{
  const fp_region *from = b->from;
  fp_region *to = b->to;
  isl_set_free(to->context);
  to->context = bind_set(b, from->context);
  if (isl_set_is_empty(to->context) == isl_bool_true)
    return fail_outside_context(b);
  for (size_t i = 0; i < from->parameters.count; i++) {
    if (b->values[i].origin != FP_VALUE_UNKNOWN)
      continue;
    fp_parameter parameter = from->parameters.items[i];
    parameter.name = fp_arena_printf(&to->arena, "%s", parameter.name);
    FP_PUSH(&to->arena, to->parameters, parameter);
  }
  for (size_t i = 0; i < from->arrays.count; i++)
    if (!copy_array(b, from->arrays.items[i]))
      return false;
  for (size_t i = 0; i < from->scalars.count; i++)
    if (!copy_array(b, from->scalars.items[i]))
      return false;
  for (unsigned run = 0; run < b->runs; run++)
    if (!copy_body(b, &from->body, NULL))
      return false;
  return fp_region_finish(to);
}

static fp_region *bind_runs(const fp_region *region, const fp_parameter *values, unsigned runs,
                            fp_error *error)
{
  binder b = {region, values,
              fp_region_new(region->isl, region->function, region->file, region->position), error,
              runs};
  if (b.to && copy_region(&b))
    return b.to;
  fp_region_free(b.to);
  fp_fail(error, FP_BAD_INPUT, "%s:%u:%u: cannot give '%s' these sizes", region->file,
          region->position.line, region->position.column, region->function);
  return NULL;
}

fp_region *fp_region_bind(const fp_region *region, const fp_parameter *values, fp_error *error)
{
  return bind_runs(region, values, 1, error);
}

fp_region *fp_region_repeat(const fp_region *region, unsigned runs, fp_error *error)
{
  return bind_runs(region, region->parameters.items, runs, error);
}
