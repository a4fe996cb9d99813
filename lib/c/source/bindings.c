/* The values of walkers, for rewriting. Each statement gets copies of the walkers that it names,
 * set from the iterators, and after the new loops the variables get what the original leaves. */
#include "c/source/induction_variables.h"
#include "c/source/reasons.h"

static bool is_rewriting(const fp_builder *b)
{
  return b->file->reading_for == FP_FOR_REWRITING;
}

static bool is_move(const fp_builder *b, const fp_syntax *node)
{
  fp_symbol *target = fp_is_store(node) ? fp_named_variable(node->children.items[0]) : NULL;
  return target && fp_is_walker(b, target);
}

static bool has_other_effects(const fp_builder *b, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (has_other_effects(b, node->children.items[i]))
      return true;
  bool is_load = fp_is_indirection(node);
  return (fp_is_store(node) && !is_move(b, node)) || node->kind == CXCursor_CallExpr ||
         node->type.is_volatile || !clang_isExpression(node->kind) || is_load;
}

bool fp_only_moves(const fp_builder *b, const fp_syntax *node)
{
  if (node->binary == CXBinaryOperator_Comma)
    return fp_only_moves(b, node->children.items[0]) && fp_only_moves(b, node->children.items[1]);
  if (node->kind == CXCursor_VarDecl)
    return fp_is_walker(b, node->symbol) && !has_other_effects(b, node->symbol->definition);
  /* An address is checked to be an affine place, which has no effects. */
  return is_move(b, node) && ((fp_is_address(node) && node->binary == CXBinaryOperator_Assign) ||
                              !has_other_effects(b, node));
}

/* Values as maps. */

static isl_map *append(isl_map *take, isl_pw_aff *piece)
{
  return isl_map_flat_range_product(take, isl_map_from_pw_aff(piece));
}

static isl_map *append_index(fp_builder *b, isl_map *take, fp_sum_shape *shape, const fp_index *x)
{
  for (unsigned t = 0; t < x->count; t++) {
    const fp_product *term = &x->terms[t];
    take = append(take, isl_pw_aff_copy(term->coefficient));
    for (unsigned f = 0; f < term->count; f++)
      take = append(take, fp_lift(term->factors[f], x->affine));
    FP_PUSH(&b->region->arena, *shape, term->count);
  }
  FP_PUSH(&b->region->arena, *shape, 0);
  return append(take, isl_pw_aff_copy(x->affine));
}

/* Where a variable's value is read. */
typedef struct {
  fp_induction (*walk)(fp_builder *, fp_symbol *, const fp_syntax *);
  const fp_syntax *node;
} moment;

static bool read_value(fp_builder *b, fp_symbol *variable, moment when, fp_lvalue *place)
{
  fp_induction walk = when.walk(b, variable, when.node);
  *place = (fp_lvalue){.count = variable->type.kind == FP_TYPE_INTEGER};
  b->trying++;
  if (place->count)
    place->subscripts[0] = fp_walk_value(b, variable, walk);
  else if (!fp_read_walk(b, variable, &walk, place) || place->offset)
    place->subscripts[0] = NULL;
  bool is_known = place->subscripts[0] && fp_assume_no_wrap(b, b->domain);
  fp_forget_wraps(b);
  b->trying--;
  return is_known;
}

static bool is_same_place(fp_builder *b, const fp_lvalue *one, const fp_lvalue *other)
{
  bool is_same =
      one->count == other->count && fp_variables_point_alike(b, one->variable, other->variable);
  for (unsigned d = 0; is_same && d < one->count; d++) {
    const fp_index *gap =
        fp_index_add(b, one->subscripts[d], fp_index_negate(b, other->subscripts[d]));
    int64_t number = 0;
    is_same = gap && !gap->count && fp_is_number(gap->affine, &number) && number == 0;
  }
  return is_same;
}

/* Return whether the swapping loop is in an odd iteration, or NULL. Two pointers must take turns
 * at the same place in two arrays. */
static isl_pw_aff *read_odd_turn(fp_builder *b, fp_walker_value *value, moment when,
                                 const fp_lvalue *even)
{
  const fp_index *turn = b->rotation.period == 2 ? fp_past_iterations(b, b->rotation.loop) : NULL;
  fp_lvalue odd;
  b->rotation.phase = 1;
  if (!turn || turn->count || !read_value(b, value->variable, when, &odd) || !even->variable ||
      !odd.variable || !is_same_place(b, even, &odd))
    return NULL;
  value->odd_base = odd.variable;
  return isl_pw_aff_mod_val(isl_pw_aff_copy(turn->affine), isl_val_int_from_ui(b->isl, 2));
}

/* Return { [iterators] -> [pieces] } over the current domain, or NULL. */
static isl_map *read_binding(fp_builder *b, fp_walker_value *value, moment when)
{
  fp_lvalue place;
  b->rotation = (fp_rotation){0};
  isl_map *map = read_value(b, value->variable, when, &place)
                     ? isl_map_from_domain(isl_set_copy(b->domain))
                     : NULL;
  if (map && b->rotation.period) {
    isl_pw_aff *is_odd = read_odd_turn(b, value, when, &place);
    map = is_odd ? append(map, is_odd) : isl_map_free(map);
  }
  b->rotation = (fp_rotation){0};
  value->base = place.variable;
  for (unsigned d = 0; map && d < place.count; d++)
    map = append_index(b, map, &value->shape, place.subscripts[d]);
  return map;
}

static bool record(fp_builder *b, fp_walker_value value, isl_set *take)
{
  fp_region *region = b->region;
  value.pieces = region->origin_sets.count;
  if (take && FP_PUSH(&region->arena, region->origin_sets, take))
    return FP_PUSH(&region->arena, b->origin->values, value);
  isl_set_free(take);
  return false;
}

bool fp_bind_range(fp_builder *b, fp_watched watched, isl_set *where)
{
  fp_region *region = b->region;
  fp_ranged_value value = {.type = watched.type, .pieces = region->origin_sets.count};
  isl_set *pieces = isl_map_range(
      append_index(b, isl_map_from_domain(isl_set_copy(where)), &value.shape, watched.value));
  if (pieces && FP_PUSH(&region->arena, region->origin_sets, pieces))
    return FP_PUSH(&region->arena, b->origin->ranged, value);
  isl_set_free(pieces);
  return false;
}

static void find_walkers(fp_builder *b, const fp_syntax *node, fp_symbol_list *list)
{
  fp_symbol *variable = node->kind == CXCursor_VarDecl ? node->symbol : fp_named_variable(node);
  if (variable && fp_is_walker(b, variable))
    fp_add_symbol(&b->arena, list, variable);
  for (size_t i = 0; i < node->children.count; i++)
    find_walkers(b, node->children.items[i], list);
}

bool fp_bind_statement(fp_builder *b, const fp_syntax *node)
{
  fp_symbol_list walkers = {0};
  if (is_rewriting(b))
    find_walkers(b, node, &walkers);
  for (size_t i = 0; i < walkers.count; i++) {
    fp_walker_value value = {.variable = walkers.items[i], .statement = b->statement};
    if (node->kind == CXCursor_VarDecl && node->symbol == value.variable)
      return fp_refuse_unbound(b, node, value.variable);
    if (fp_is_declared_in(value.variable, node))
      continue;
    isl_map *map = read_binding(b, &value, (moment){fp_walk_before, node});
    if (!map)
      return fp_refuse_unbound(b, node, value.variable);
    if (!record(b, value, isl_map_wrap(map)))
      return false;
  }
  return true;
}

/* Final values. */

static isl_set *last_instance(const fp_builder *b)
{
  isl_multi_aff *time = isl_multi_aff_identity_on_domain_space(isl_set_get_space(b->domain));
  for (const fp_loop *loop = b->loop; loop; loop = loop->parent) {
    int d = (int)loop->depth;
    if (loop->step < 0)
      time = isl_multi_aff_set_at(time, d, isl_aff_neg(isl_multi_aff_get_at(time, d)));
  }
  isl_set *times = isl_set_preimage_multi_aff(isl_set_copy(b->domain), isl_multi_aff_copy(time));
  return isl_set_preimage_multi_aff(isl_set_lexmax(times), time);
}

/* Try the value after "node", at the last point of "where". */
static bool bind_last(fp_builder *b, fp_symbol *variable, const fp_syntax *node, isl_set *where)
{
  isl_set *domain = b->domain;
  fp_walker_value value = {.variable = variable};
  b->domain = where;
  isl_map *map = read_binding(b, &value, (moment){fp_walk_after, node});
  bool done = map && record(b, value, isl_set_apply(last_instance(b), map));
  b->domain = domain;
  fp_use_of(b, variable)->has_final_value = done;
  return done;
}

bool fp_outlives_region(const fp_builder *b, const fp_symbol *variable)
{
  const fp_syntax *last = b->origin->first;
  if (fp_is_declared_in(variable, last))
    return false;
  if (last->kind == CXCursor_CompoundStmt)
    last = last->children.items[last->children.count - 1];
  return fp_is_live_after(b->function, variable, last);
}

static bool needs_final_value(const fp_builder *b, fp_symbol *variable)
{
  return !fp_use_of(b, variable)->has_final_value && fp_outlives_region(b, variable);
}

/* A loop that holds all the writes decides the value: where it last ends, or, if its body sets the
 * variable afresh, in its last iteration. */
void fp_bind_exits(fp_builder *b, const fp_syntax *node, isl_set *exits)
{
  fp_symbol_list walkers = {0};
  fp_loop_parts loop = fp_parts_of_loop(b->file, node);
  find_walkers(b, node, &walkers);
  for (size_t i = 0; i < walkers.count; i++) {
    fp_symbol *variable = walkers.items[i];
    if (fp_is_written(variable, b->first, node->first - 1) ||
        fp_is_written(variable, node->last + 1, b->last) || !needs_final_value(b, variable) ||
        bind_last(b, variable, loop.test, exits))
      continue;
    if (!fp_writes(loop.start, variable) && !fp_writes(loop.test, variable) &&
        !fp_continues(loop.body))
      bind_last(b, variable, loop.step ? loop.step : loop.body, b->domain);
  }
}

bool fp_finish_bindings(fp_builder *b)
{
  fp_symbol_list walkers = {0};
  const fp_syntax *nest = b->origin->first;
  if (is_rewriting(b))
    find_walkers(b, nest, &walkers);
  for (size_t i = 0; i < walkers.count; i++) {
    fp_symbol *variable = walkers.items[i];
    fp_add_symbol(&b->region->arena, &b->origin->walkers, variable);
    if (needs_final_value(b, variable) && !bind_last(b, variable, nest, b->domain))
      return fp_refuse_final_value(b, variable);
  }
  return true;
}
