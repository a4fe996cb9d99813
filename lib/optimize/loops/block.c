#include "optimize/loops/block.h"

#include "optimize/loops/block_parts.h"
#include "optimize/loops/expand.h"
#include "optimize/loops/privatise.h"
#include "support/budget.h"

#include <isl/union_map.h>
#include <math.h>
#include <stdlib.h>

enum { BLOCKING_BUDGET = 2000000 };

/* A stand-in, and the part of the source's statement that it runs. */
typedef struct {
  fp_statement stand_in;
  const fp_statement *source;
  fp_block_part part;
} piece;

static void add_references(fp_blocking *blocking, fp_statement *stand_in, fp_reference_list list)
{
  fp_arena *arena = &blocking->nest.arena;
  for (size_t i = 0; i < list.count; i++) {
    fp_reference *own = FP_NEW(arena, fp_reference);
    if (!own)
      return;
    *own = *list.items[i];
    own->origin = list.items[i];
    own->statement = stand_in;
    fp_array *expanded = fp_expanded_array(blocking, own->array);
    own->array = expanded ? expanded : own->array;
    own->is_pinned |= expanded != NULL; /* which keeps a buffer from being copied again */
    fp_reference_list *into = own->array->rank ? &stand_in->references : &stand_in->scalars;
    if (FP_PUSH(arena, *into, own))
      own->access = expanded ? fp_expanded_access(blocking, list.items[i], expanded->name, false)
                             : isl_map_copy(own->access);
  }
}

static void add_stand_in(fp_blocking *blocking, const fp_statement *source, fp_block_part part)
{
  fp_arena *arena = &blocking->nest.arena;
  piece *made = FP_NEW(arena, piece);
  if (!made || !FP_PUSH(arena, blocking->stand_ins, &made->stand_in))
    return;
  *made = (piece){*source, source, part};
  fp_statement *own = &made->stand_in;
  own->index = (unsigned)blocking->stand_ins.count - 1;
  own->domain = isl_set_copy(source->domain);
  own->references = own->scalars = (fp_reference_list){0};
  add_references(blocking, own, source->references);
  add_references(blocking, own, source->scalars);
  FP_PUSH(arena, blocking->nest.statements, own);
}

static fp_block_part part_in(const fp_statement *stand_in)
{
  return ((const piece *)stand_in)->part;
}

static bool is_whole(const fp_statement *stand_in)
{
  return !(part_in(stand_in).near | part_in(stand_in).far);
}

static const fp_statement *source_of(const fp_statement *stand_in)
{
  return ((const piece *)stand_in)->source;
}

isl_set *fp_stand_in_outline(const fp_blocking *blocking, const fp_statement *stand_in)
{
  return part_in(stand_in).is_at_end
             ? fp_part_outline(blocking, source_of(stand_in), part_in(stand_in))
             : isl_set_copy(stand_in->domain);
}

/* Whether no dependence goes back along the second loop, so that its blocks can move outwards. */
static bool can_interleave(fp_blocking *blocking)
{
  if (blocking->count == 1)
    return true;
  isl_union_pw_aff *position =
      isl_union_pw_aff_empty(fp_region_parameter_space(blocking->whole->region));
  for (size_t i = 0; i < blocking->statements.count; i++) {
    isl_space *space = isl_set_get_space(blocking->statements.items[i]->domain);
    position = isl_union_pw_aff_add_pw_aff(
        position, isl_pw_aff_from_aff(fp_block_position(blocking, 1, space)));
  }
  fp_group once = {0};
  for (size_t i = 0; i < blocking->stand_ins.count; i++)
    if (!part_in(blocking->stand_ins.items[i]).near)
      FP_PUSH(&blocking->nest.arena, once, blocking->stand_ins.items[i]);
  isl_union_map *backward = isl_union_map_lex_gt_at_multi_union_pw_aff(
      fp_dependent_pairs(blocking->whole->region, once, blocking->first, &blocking->nest.arena),
      isl_multi_union_pw_aff_from_union_pw_aff(position));
  bool is_legal = isl_union_map_is_empty(backward) == isl_bool_true;
  isl_union_map_free(backward);
  return is_legal;
}

static void shorten(fp_loop_shape *loop, double most)
{
  loop->trips = fmin(loop->trips, most);
  loop->span = fmin(loop->span, most);
}

/* Return the depth after the last loop around the stand-in that is cut. */
static unsigned end_of_cuts(const fp_blocking *blocking, const fp_statement *stand_in)
{
  bool is_pivot = fp_group_find(blocking->pivots, source_of(stand_in)) < blocking->pivots.count;
  return blocking->first + blocking->count - is_pivot;
}

static void fit_to_block(const fp_blocking *blocking, fp_shape *shape)
{
  double size = (double)blocking->size;
  for (unsigned d = blocking->first; d < end_of_cuts(blocking, shape->statement); d++) {
    shape->loops[d].extent = (double)fp_block_trips(blocking, d - blocking->first);
    shorten(&shape->loops[d], shape->loops[d].extent);
  }
  fp_block_part part = part_in(shape->statement);
  for (unsigned d = 0; d < shape->statement->depth; d++) {
    double near_share = fmin(1, size / 2 / shape->loops[d].trips);
    shape->instances *= part.near >> d & 1 ? near_share : part.far >> d & 1 ? 1 - near_share : 1;
    if (part.near >> d & 1)
      shorten(&shape->loops[d], size / 2);
  }
}

void fp_blocking_resize(const fp_blocking *blocking, const double *sizes)
{
  fp_nest_resize(&blocking->nest, sizes);
  for (size_t i = 0; i < blocking->nest.statements.count; i++)
    fit_to_block(blocking, &blocking->nest.shapes[i]);
}

static void classify_in_block(const fp_blocking *blocking, fp_shape *shape)
{
  fp_shape_classify(shape, blocking->whole->region, blocking->whole->sizes);
  for (unsigned d = blocking->first; d < end_of_cuts(blocking, shape->statement); d++) {
    shape->loops[d].is_constant = true;
    shape->loops[d].origin = 0;
    shape->loops[d].block = fp_block_trips(blocking, d - blocking->first);
  }
  fp_block_part part = part_in(shape->statement);
  for (unsigned d = 0; part.is_at_end && d < shape->statement->depth; d++) {
    shape->loops[d].is_cut = (part.near | part.far) >> d & 1;
    shape->loops[d].origin = shape->loops[d].is_cut ? 0 : shape->loops[d].origin;
  }
  for (size_t r = 0; r < shape->statement->references.count; r++) {
    const fp_reference *own = shape->accesses[r].reference;
    shape->accesses[r].is_in_buffer = own->array != ((const fp_reference *)own->origin)->array;
  }
  if (!is_whole(shape->statement))
    fp_measure_couplings(shape->statement->domain, shape->loops);
  fit_to_block(blocking, shape);
}

/* Find the shapes and dependences within one block, then give the parts their true domains. */
static void analyse_block(fp_blocking *blocking)
{
  fp_planned_nest *nest = &blocking->nest;
  nest->shapes = fp_compile_shapes(nest->region, nest->statements, &nest->arena);
  for (size_t i = 0; nest->shapes && i < blocking->stand_ins.count; i++) {
    fp_statement *own = blocking->stand_ins.items[i];
    if (blocking->split) {
      isl_set_free(own->domain);
      own->domain = fp_part_in_some_block(blocking, source_of(own), part_in(own));
    }
    classify_in_block(blocking, &nest->shapes[i]);
  }
  nest->dependences = fp_find_dependences(nest->statements, &nest->arena);
  for (size_t i = 0; blocking->split && i < blocking->stand_ins.count; i++) {
    fp_statement *own = blocking->stand_ins.items[i];
    isl_set_free(own->domain);
    own->domain = fp_part_instances(blocking, source_of(own), part_in(own));
  }
}

/* Whether each iteration of an innermost loop waits for the last, which may hold up the rest of it.
 */
static bool has_chain(fp_blocking *blocking, fp_planned_nest *whole)
{
  const fp_loop_body *body = fp_nest_body(whole, blocking->statements, true);
  const fp_chains *chains = body ? &body->chains[blocking->first] : &(fp_chains){0};
  return chains->recurrence > 0 || (chains->sum > 0 && !chains->may_reorder);
}

/* Whether one of the first "count" blocked loops takes steps of more than one. */
static bool skips_values(const fp_blocking *blocking, unsigned count)
{
  for (unsigned b = 0; b < count; b++)
    if (llabs(blocking->loops[b]->step) > 1)
      return true;
  return false;
}

/* The blocked loops must take the same short steps for all statements, around another loop or a
 * chain. One that steps over a tile made by hand must hold them all. */
static bool find_loops(fp_blocking *blocking, fp_planned_nest *whole)
{
  const fp_statement *deepest = blocking->statements.items[0];
  for (size_t i = 0; i < blocking->statements.count; i++)
    if (blocking->statements.items[i]->depth > deepest->depth)
      deepest = blocking->statements.items[i];
  if (deepest->depth <= blocking->first + blocking->count &&
      (blocking->count > 1 || !has_chain(blocking, whole)))
    return false;
  for (unsigned b = 0; b < blocking->count; b++) {
    const fp_loop *loop = blocking->loops[b] = fp_statement_loop(deepest, blocking->first + b);
    for (size_t i = 0; i < blocking->statements.count; i++) {
      const fp_statement *other = blocking->statements.items[i];
      if (llabs(loop->step) > FP_NARROW_BLOCK ||
          (skips_values(blocking, b + 1) && other->depth <= loop->depth) ||
          (other->depth > loop->depth && fp_statement_loop(other, loop->depth)->step != loop->step))
        return false;
    }
  }
  return true;
}

/* Splitting pays only where the blocked loops carry a dependence through an array. */
static bool is_recurrent(const fp_blocking *blocking)
{
  const fp_dependences all = blocking->whole->dependences;
  fp_group group = blocking->statements;
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].array->rank && all.items[i].level >= blocking->first &&
        all.items[i].level < blocking->first + blocking->count &&
        all.items[i].source->index > all.items[i].sink->index &&
        fp_group_find(group, all.items[i].source) < group.count &&
        fp_group_find(group, all.items[i].sink) < group.count)
      return true;
  return false;
}

static void fit_to_buffers(fp_blocking *blocking, int64_t size)
{
  blocking->size = size;
  while (blocking->size > FP_SMALLEST_BLOCK &&
         fp_expansion_bytes(blocking) > fp_expansion_limit(blocking))
    blocking->size /= 2;
  fp_lengthen_private_arrays(blocking);
}

/* Distributed within a block, loops that follow each other still share their rows. */
static bool has_inner_siblings(const fp_blocking *blocking)
{
  unsigned inner = blocking->first + blocking->count + 1;
  const fp_loop *seen = NULL;
  bool has_two = false;
  for (size_t i = 0; i < blocking->statements.count; i++) {
    const fp_statement *statement = blocking->statements.items[i];
    if (statement->depth > inner)
      return false;
    if (statement->depth < inner)
      continue;
    if (statement->parent->parent != blocking->loops[blocking->count - 1])
      return false;
    has_two |= seen && statement->parent != seen;
    seen = statement->parent;
  }
  return has_two;
}

/* Whether each iteration of the first loop goes over the columns after its own, as in a QR
 * factorisation. A block of them then stays in the cache from one iteration to the next. */
static bool sweeps_later_columns(const fp_blocking *blocking)
{
  const fp_shape *main = fp_heaviest(blocking->whole, blocking->statements);
  return blocking->count == 2 && main->statement->depth > blocking->first + 2 &&
         main->loops[blocking->first + 1].coupled >> blocking->first & 1 && is_recurrent(blocking);
}

static bool build(fp_blocking *blocking, int64_t size)
{
  fp_group group = blocking->statements;
  bool is_narrow = blocking->count == 1 && size <= FP_NARROW_BLOCK;
  bool keeps_columns = sweeps_later_columns(blocking) && has_inner_siblings(blocking);
  bool may_split =
      !keeps_columns && !skips_values(blocking, blocking->count) && is_recurrent(blocking);
  fp_block_part parts[FP_MAX_BLOCK_PARTS];
  blocking->size = size;
  for (size_t i = 0; keeps_columns && i < group.count; i++)
    if (group.items[i]->depth > blocking->first + 1 &&
        !fp_loop_contains(blocking->loops[1], group.items[i]))
      FP_PUSH(&blocking->nest.arena, blocking->pivots, group.items[i]);
  for (size_t i = 0; may_split && i < group.count; i++)
    if (fp_split_at_block(blocking, group.items[i], parts) > 1) {
      blocking->split =
          fp_statement_loop(group.items[i], __builtin_ctz(parts[0].near | parts[0].far));
      blocking->splits_at_end = parts[0].is_at_end;
    }
  fp_find_expansions(blocking);
  fp_find_private_arrays(blocking);
  fit_to_buffers(blocking, size);
  int64_t room = blocking->whole->buffer_bytes - fp_expansion_bytes(blocking);
  if (room < 0 || (!blocking->split && !blocking->expansions.count && !keeps_columns &&
                   !(is_narrow && has_inner_siblings(blocking))))
    return false;
  /* A reference goes to a copy in all its instances or none, so a part cannot use one. */
  blocking->nest.buffer_bytes = blocking->split ? 0 : room;
  fp_shape_expansions(blocking);
  for (size_t i = 0; i < group.count; i++) {
    parts[0] = (fp_block_part){0};
    unsigned count = may_split ? fp_split_at_block(blocking, group.items[i], parts) : 1;
    for (unsigned p = 0; p < count; p++)
      add_stand_in(blocking, group.items[i], parts[p]);
  }
  if (blocking->nest.arena.failed || !can_interleave(blocking))
    return false;
  analyse_block(blocking);
  return blocking->nest.shapes && !blocking->nest.arena.failed;
}

fp_blocking *fp_try_blocking(fp_planned_nest *nest, fp_group statements, unsigned first,
                             unsigned count, int64_t size)
{
  fp_blocking *blocking = FP_NEW(&nest->arena, fp_blocking);
  if (!blocking || !FP_PUSH(&nest->arena, nest->blockings, blocking))
    return NULL;
  *blocking = (fp_blocking){.whole = nest,
                            .statements = statements,
                            .first = first,
                            .count = count,
                            .nest = {.region = nest->region,
                                     .machine = nest->machine,
                                     .model = nest->model,
                                     .back_end = nest->back_end,
                                     .blocking = blocking}};
  if (!find_loops(blocking, nest))
    return NULL;
  fp_budget budget = fp_budget_begin(nest->region->isl, BLOCKING_BUDGET);
  bool is_built = build(blocking, size);
  return fp_budget_end(budget) && is_built ? blocking : NULL;
}

static void free_accesses(fp_reference_list references)
{
  for (size_t i = 0; i < references.count; i++)
    isl_map_free(references.items[i]->access);
}

void fp_free_blockings(fp_planned_nest *nest)
{
  for (size_t b = 0; b < nest->blockings.count; b++) {
    fp_blocking *blocking = nest->blockings.items[b];
    for (size_t i = 0; i < blocking->stand_ins.count; i++) {
      isl_set_free(blocking->stand_ins.items[i]->domain);
      free_accesses(blocking->stand_ins.items[i]->references);
      free_accesses(blocking->stand_ins.items[i]->scalars);
    }
    for (size_t i = 0; i < blocking->expansions.count; i++) {
      const fp_array *expanded = blocking->expansions.items[i].expanded;
      for (unsigned r = 0; expanded && r < expanded->rank; r++)
        isl_pw_aff_free(expanded->extents[r]);
    }
    nest->arena.failed |= blocking->nest.arena.failed;
    fp_arena_clear(&blocking->nest.arena);
  }
  nest->blockings.count = 0;
}
