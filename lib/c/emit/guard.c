/* The sizes for which the new loops run, and the values that they leave behind. */
#include "c/emit/ranges.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>

/* Below this, the new loops would be refused sizes that programs use. */
enum { LEAST_SIZE_LIMIT = 1 << 14 };

static int least_of(fp_type type)
{
  if (type.is_unsigned)
    return 0;
  return type.bits < 31 ? -(1 << (type.bits - 1)) : -FP_MAX_SIZE;
}

static int most_of(fp_type type)
{
  return type.bits < 31 ? (1 << (type.bits - !type.is_unsigned)) - 1 : FP_MAX_SIZE;
}

static isl_set *within_types(const fp_printer *p)
{
  isl_set *box = isl_set_universe(fp_region_parameter_space(p->region));
  for (size_t i = 0; i < p->region->parameters.count; i++) {
    fp_type type = p->nest->origin->parameters.items[i]->type;
    box = isl_set_lower_bound_si(box, isl_dim_param, i, least_of(type));
    box = isl_set_upper_bound_si(box, isl_dim_param, i, most_of(type));
  }
  return box;
}

isl_set *fp_suitable_sizes(const fp_printer *p, bool is_exact)
{
  isl_set *runs = isl_set_empty(fp_region_parameter_space(p->region));
  for (size_t i = 0; i < p->region->statements.count; i++)
    runs =
        isl_set_union(runs, isl_set_params(isl_set_copy(p->region->statements.items[i]->domain)));
  runs = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(runs)));
  isl_set *sizes = isl_set_intersect(runs, isl_set_copy(p->region->context));
  isl_set *guard = isl_set_copy(p->plan->guard);
  if (guard)
    sizes = isl_set_intersect(sizes, is_exact ? guard
                                              : isl_set_from_basic_set(isl_set_simple_hull(guard)));
  sizes = isl_set_coalesce(isl_set_gist(sizes, within_types(p)));
  return isl_set_align_params(sizes, fp_region_parameter_space(p->region));
}

/* Return the least or the greatest value of a size in "keep". */
static int extreme(isl_set *keep, unsigned position, bool is_greatest)
{
  isl_aff *size = isl_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(keep)),
                                        isl_dim_param, position);
  isl_val *value = is_greatest ? isl_set_max_val(keep, size) : isl_set_min_val(keep, size);
  int number = isl_val_is_int(value) == isl_bool_true ? (int)isl_val_get_num_si(value) : 0;
  isl_val_free(value);
  isl_aff_free(size);
  return number;
}

static void add_conjuncts(fp_printer *p, fp_names *list, isl_ast_expr *take)
{
  enum isl_ast_expr_type type = take ? isl_ast_expr_get_type(take) : isl_ast_expr_error;
  if (type == isl_ast_expr_op && isl_ast_expr_op_get_type(take) == isl_ast_expr_op_and) {
    add_conjuncts(p, list, isl_ast_expr_op_get_arg(take, 0));
    add_conjuncts(p, list, isl_ast_expr_op_get_arg(take, 1));
    isl_ast_expr_free(take);
  } else {
    FP_PUSH(&p->arena, *list, fp_operand_text(p, take, FP_COMPARISON));
  }
}

/* Return what "sizes" asks beyond "box". Takes both. */
static fp_names relations(fp_printer *p, isl_set *sizes, isl_set *box)
{
  fp_names list = {0};
  isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(box)));
  sizes = isl_set_coalesce(isl_set_gist(sizes, box));
  if (isl_set_plain_is_universe(sizes) != isl_bool_true)
    add_conjuncts(p, &list, isl_ast_build_expr_from_set(build, isl_set_copy(sizes)));
  isl_set_free(sizes);
  isl_ast_build_free(build);
  return list;
}

/* Each size is compared in its own type, before anything is computed from it. */
static void add_range(fp_printer *p, fp_names *list, const fp_symbol *size, int least, int most)
{
  int limit = 1 << (int)fmin(log2(fmax(p->size_limit, 1)), log2(FP_MAX_SIZE));
  if (limit < LEAST_SIZE_LIMIT && (least < -limit || most > limit))
    fp_give_up(p, "its new loop bounds could overflow an int");
  least = least < -limit ? -limit : least;
  most = most > limit ? limit : most;
  bool is_wide = size->type.bits >= 31;
  const char *name = size->is_derived && size->definition ? fp_entry_name(p, size) : size->name;
  if (least > least_of(size->type) || (is_wide && !size->type.is_unsigned))
    FP_PUSH(&p->arena, *list, FP_TEXT(p, "%s >= %d", name, least));
  if (most < most_of(size->type) || is_wide)
    FP_PUSH(&p->arena, *list, FP_TEXT(p, "%s <= %d", name, most));
}

/* The order of the tests. A member is read only once the sizes tested so far show that the original
 * loops follow the pointers to it. */
typedef struct {
  fp_printer *printer;
  const int *ranges;
  isl_set *known; /* the ranges that have been tested */
  fp_symbol_list tested, followed;
  fp_names list;
} tester;

static bool can_read(const tester *t, const fp_symbol *variable)
{
  for (; variable->field; variable = variable->owner)
    if (variable->owner->type.kind != FP_TYPE_OTHER &&
        !fp_has_symbol(&t->followed, variable->owner))
      return false;
  return true;
}

static void test_readable_sizes(tester *t)
{
  fp_printer *p = t->printer;
  for (size_t i = 0; i < p->region->parameters.count; i++) {
    fp_symbol *size = p->nest->origin->parameters.items[i];
    if (fp_has_symbol(&t->tested, size) || !can_read(t, size))
      continue;
    add_range(p, &t->list, size, t->ranges[2 * i], t->ranges[(2 * i) + 1]);
    t->known = isl_set_lower_bound_si(t->known, isl_dim_param, i, t->ranges[2 * i]);
    t->known = isl_set_upper_bound_si(t->known, isl_dim_param, i, t->ranges[(2 * i) + 1]);
    fp_add_symbol(&p->arena, &t->tested, size);
  }
}

static void test_followed(tester *t, const fp_followed *followed)
{
  fp_printer *p = t->printer;
  isl_set *sizes = isl_set_align_params(isl_set_copy(p->region->origin_sets.items[followed->sizes]),
                                        fp_region_parameter_space(p->region));
  bool is_testable = isl_set_is_disjoint(sizes, p->admitted) == isl_bool_false;
  for (size_t i = 0; i < p->region->parameters.count; i++)
    is_testable &= fp_has_symbol(&t->tested, p->nest->origin->parameters.items[i]) ||
                   isl_set_involves_dims(sizes, isl_dim_param, i, 1) == isl_bool_false;
  if (!is_testable)
    fp_give_up(p, FP_TEXT(p, "checking its sizes first could follow '%s' when it is not valid",
                          followed->pointer->name));
  fp_names tests = relations(p, sizes, isl_set_copy(t->known));
  for (size_t i = 0; i < tests.count; i++)
    FP_PUSH(&p->arena, t->list, tests.items[i]);
  fp_add_symbol(&p->arena, &t->followed, (fp_symbol *)followed->pointer);
}

static fp_names range_tests(fp_printer *p, const int *ranges)
{
  tester t = {.printer = p, .ranges = ranges, .known = within_types(p)};
  test_readable_sizes(&t);
  for (size_t i = 0; i < p->nest->origin->followed.count; i++) {
    test_followed(&t, &p->nest->origin->followed.items[i]);
    test_readable_sizes(&t);
  }
  isl_set_free(t.known);
  return t.list;
}

fp_names fp_size_conditions(fp_printer *p)
{
  size_t count = p->region->parameters.count;
  int *ranges = FP_NEW_ARRAY(&p->arena, int, (2 * count) + 1);
  isl_set *box = within_types(p);
  isl_set *sizes = isl_set_intersect(isl_set_copy(p->admitted), isl_set_copy(box));
  if (isl_set_is_empty(sizes) == isl_bool_true)
    fp_give_up(p, "no sizes that fit an int would suit its new loops");
  for (size_t i = 0; ranges && i < count; i++) {
    ranges[2 * i] = extreme(sizes, i, false);
    ranges[(2 * i) + 1] = extreme(sizes, i, true);
    box = isl_set_lower_bound_si(box, isl_dim_param, i, ranges[2 * i]);
    box = isl_set_upper_bound_si(box, isl_dim_param, i, ranges[(2 * i) + 1]);
  }
  isl_set_free(sizes);
  fp_names rest = relations(p, isl_set_copy(p->admitted), box);
  fp_add_wrap_tests(p, &rest);
  if (p->size_limit < 1)
    fp_give_up(p, "its new loop bounds could overflow an int");

  /* Printing a test may lower the limit on the sizes, which the ranges must include. */
  if (ranges && p->nest->origin->followed.count)
    range_tests(p, ranges);
  fp_names list = ranges ? range_tests(p, ranges) : (fp_names){0};
  for (size_t i = 0; i < p->nest->premises.count; i++) {
    const fp_premise *premise = &p->nest->premises.items[i];
    if (premise->kind == FP_HAS_VALUE_NOW)
      FP_PUSH(&p->arena, list, FP_TEXT(p, "(%s) == (%s)", premise->text, premise->modelled));
  }
  for (size_t i = 0; i < rest.count; i++)
    FP_PUSH(&p->arena, list, rest.items[i]);
  return list;
}

/* Final values. */

/* { [place, time, place, ..., value] }: each value that the loop leaves, and when. */
static isl_set *timed_exits(const fp_loop *loop, unsigned depth)
{
  isl_space *space = isl_set_get_space(loop->exits);
  isl_local_space *domain = isl_local_space_from_space(isl_space_copy(space));
  isl_multi_aff *time = isl_multi_aff_zero(isl_space_add_unnamed_tuple_ui(space, (2 * depth) + 2));
  for (const fp_loop *at = loop; at; at = at->parent) {
    isl_aff *place = isl_aff_zero_on_domain(isl_local_space_copy(domain));
    time = isl_multi_aff_set_at(time, 2 * (int)at->depth,
                                isl_aff_add_constant_si(place, (int)at->place));
    isl_aff *own = isl_aff_var_on_domain(isl_local_space_copy(domain), isl_dim_set, at->depth);
    time = isl_multi_aff_set_at(time, (2 * (int)(at == loop ? depth : at->depth)) + 1,
                                at != loop && at->step < 0 ? isl_aff_neg(own) : own);
  }
  isl_local_space_free(domain);
  return isl_set_apply(isl_set_copy(loop->exits), isl_map_from_multi_aff(time));
}

/* Return the last point of "take", a function of the sizes for which there is one. */
static isl_pw_multi_aff *last_point(const fp_printer *p, isl_set *take)
{
  return isl_set_lexmax_pw_multi_aff(isl_set_intersect_params(take, isl_set_copy(p->sizes)));
}

/* Open a test for the sizes in "where" (taken). Return a build for them, or NULL for none. */
static isl_ast_build *open_case(fp_printer *p, isl_set *where, bool *is_tested)
{
  where = isl_set_coalesce(where);
  if (isl_set_is_empty(where) != isl_bool_false) {
    isl_set_free(where);
    return NULL;
  }
  *is_tested = isl_set_is_subset(p->sizes, where) != isl_bool_true;
  if (*is_tested) {
    isl_set *test = isl_set_gist(isl_set_copy(where), isl_set_copy(p->sizes));
    fp_open(p, FP_TEXT(p, "if (%s)",
                       fp_print_expression(p, isl_ast_build_expr_from_set(p->outside, test)).text));
  }
  return isl_ast_build_from_context(where);
}

static void print_iterator(fp_printer *p, const fp_symbol *iterator)
{
  unsigned depth = 0;
  for (size_t i = 0; i < p->region->loops.count; i++)
    if (p->region->loops.items[i]->origin == iterator && p->region->loops.items[i]->depth > depth)
      depth = p->region->loops.items[i]->depth;
  isl_set *exits = isl_set_empty(
      isl_space_add_unnamed_tuple_ui(fp_region_parameter_space(p->region), (2 * depth) + 2));
  for (size_t i = 0; i < p->region->loops.count; i++)
    if (p->region->loops.items[i]->origin == iterator)
      exits = isl_set_union(exits, timed_exits(p->region->loops.items[i], depth));
  isl_pw_multi_aff *last = last_point(p, exits);
  isl_pw_aff *value = isl_pw_aff_coalesce(isl_pw_multi_aff_get_at(last, (2 * (int)depth) + 1));
  bool is_tested = false;
  isl_ast_build *build = open_case(p, isl_pw_multi_aff_domain(last), &is_tested);
  if (build) {
    isl_ast_expr *expression = isl_ast_build_expr_from_pw_aff(build, isl_pw_aff_copy(value));
    fp_line(p, "%s = %s;", iterator->name, fp_print_expression(p, expression).text);
  }
  if (is_tested)
    fp_close(p);
  isl_ast_build_free(build);
  isl_pw_aff_free(value);
}

/* Set a scalar from the last element of its buffer, or else a walker from its pieces. */
static void print_last(fp_printer *p, isl_set *take, const fp_final_value *final,
                       const fp_walker_value *walker)
{
  isl_pw_multi_aff *last = last_point(p, take);
  bool is_tested = false;
  isl_ast_build *build =
      open_case(p, isl_pw_multi_aff_domain(isl_pw_multi_aff_copy(last)), &is_tested);
  isl_ast_expr *element =
      build ? isl_ast_build_access_from_pw_multi_aff(build, isl_pw_multi_aff_copy(last)) : NULL;
  if (build && final)
    fp_line(p, "%s = %s;", p->scalars[final->scalar->index],
            fp_element_text(p, NULL, final->buffer, element));
  else if (build)
    fp_line(p, "%s = %s;", walker->variable->name, fp_walker_text(p, walker, element));
  if (is_tested)
    fp_close(p);
  isl_ast_build_free(build);
  isl_pw_multi_aff_free(last);
}

void fp_print_final_values(fp_printer *p)
{
  fp_symbol_list iterators = {0};
  for (size_t i = 0; i < p->region->loops.count; i++)
    if (p->region->loops.items[i]->exits)
      fp_add_symbol(&p->arena, &iterators, p->region->loops.items[i]->origin);
  for (size_t i = 0; i < iterators.count; i++)
    print_iterator(p, iterators.items[i]);
  const fp_region_origin *origin = p->nest->origin;
  for (size_t i = 0; i < p->plan->final_values.count; i++) {
    const fp_final_value *final = &p->plan->final_values.items[i];
    if (!fp_is_declared_in(final->scalar->origin, origin->first))
      print_last(p, isl_set_copy(final->element), final, NULL);
  }
  for (size_t i = 0; i < origin->values.count; i++) {
    const fp_walker_value *value = &origin->values.items[i];
    isl_set *pieces = p->region->origin_sets.items[value->pieces];
    if (!value->statement)
      print_last(p, isl_set_set_tuple_name(isl_set_copy(pieces), "pieces"), NULL, value);
  }
}
