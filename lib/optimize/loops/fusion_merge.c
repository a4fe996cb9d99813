/* Neighbours that run the same iterations at the same time can share their innermost loop too.
 * Values then pass in registers, but one loop must hold the streams and dependences of both. */
#include "optimize/loops/distance.h"
#include "optimize/loops/fusion.h"

#include <isl/union_map.h>

/* About the general registers that are left for addresses. */
enum { MOST_STREAMS = 12 };
/* Scalar work of this many operations hides behind the latency of one sum. */
enum { HIDDEN_OPERATIONS = 8 };

static bool has_same_iterations(const fp_statement *a, const fp_statement *b)
{
  if (a->depth != b->depth)
    return false;
  for (unsigned d = 0; d < a->depth; d++)
    if (fp_statement_loop(a, d)->step != fp_statement_loop(b, d)->step)
      return false;
  isl_set *first = isl_set_reset_tuple_id(isl_set_copy(a->domain));
  isl_set *second = isl_set_reset_tuple_id(isl_set_copy(b->domain));
  bool is_same = isl_set_is_equal(first, second) == isl_bool_true;
  isl_set_free(first);
  isl_set_free(second);
  return is_same;
}

static bool has_same_place(const fp_sweep *a, const fp_sweep *b, unsigned level)
{
  if (level && !(a->places[level].is_known && b->places[level].is_known))
    return true;
  isl_aff *first = fp_sweep_place(a, a->statements.items[0], level);
  isl_aff *second = fp_sweep_place(b, a->statements.items[0], level);
  bool is_same = isl_aff_plain_is_equal(first, second) == isl_bool_true;
  isl_aff_free(first);
  isl_aff_free(second);
  return is_same && a->shifts[level] == b->shifts[level];
}

static bool is_plain(const fp_sweep *sweep)
{
  for (size_t i = 1; i < sweep->statements.count; i++)
    if (sweep->statements.items[i]->parent != sweep->statements.items[0]->parent)
      return false;
  return !sweep->is_light && !sweep->own && !sweep->peeled;
}

static bool runs_in_step(const fp_sweep *a, const fp_sweep *b)
{
  if (!is_plain(a) || !is_plain(b))
    return false;
  for (size_t i = 0; i < a->statements.count + b->statements.count; i++)
    if (!has_same_iterations(a->statements.items[0],
                             i < a->statements.count
                                 ? a->statements.items[i]
                                 : b->statements.items[i - a->statements.count]))
      return false;
  return has_same_place(a, b, 0) && has_same_place(a, b, 1);
}

/* The dependences that would be carried by one loop, or that would run backwards. */
static bool crosses_iterations(const fp_fusion *fusion, const fp_sweep *source,
                               const fp_sweep *sink)
{
  unsigned inner = source->statements.items[0]->depth - 1;
  isl_union_map *pairs = fp_sweep_dependences(fusion, source, sink, NULL);
  isl_map_list *maps = isl_union_map_get_map_list(pairs);
  bool crosses = !maps;
  for (int i = 0; !crosses && i < isl_map_list_size(maps); i++) {
    isl_map *open = isl_map_list_get_at(maps, i);
    for (unsigned d = fusion->depth; d <= inner; d++) {
      bool rises = fp_statement_loop(source->statements.items[0], d)->step > 0;
      for (int is_forward = 0; is_forward <= (d == inner); is_forward++) {
        isl_map *bad = (rises == is_forward ? isl_map_order_lt : isl_map_order_gt)(
            isl_map_copy(open), isl_dim_in, (int)d, isl_dim_out, (int)d);
        crosses |= isl_map_is_empty(bad) != isl_bool_true;
        isl_map_free(bad);
      }
      open = isl_map_equate(open, isl_dim_in, (int)d, isl_dim_out, (int)d);
    }
    isl_map_free(open);
  }
  isl_map_list_free(maps);
  isl_union_map_free(pairs);
  return crosses;
}

/* Whether compilers can vectorise its innermost loop. */
static bool is_parallel(const fp_sweep *sweep)
{
  unsigned inner = sweep->statements.items[0]->depth - 1;
  fp_dependences own = fp_dependences_within(sweep->nest->dependences, sweep->statements, inner,
                                             &sweep->nest->arena);
  for (size_t i = 0; i < own.count; i++)
    if (own.items[i].level == inner &&
        (own.items[i].array->rank || !fp_sweep_sets_first(sweep, own.items[i].array, inner)))
      return false;
  return true;
}

/* Rows, that is: a[i][j - 1] and a[i][j + 1] are one. */
static size_t stream_count(const fp_fusion *fusion, size_t first, size_t last)
{
  FP_LIST(const fp_access_shape *) seen = {0};
  for (const fp_sweep *sweep = &fusion->sweeps[first]; sweep <= &fusion->sweeps[last]; sweep++)
    for (size_t i = 0; i < sweep->statements.count; i++) {
      const fp_statement *statement = sweep->statements.items[i];
      for (size_t r = 0; r < statement->references.count; r++) {
        const fp_access_shape *access = &fp_sweep_shape(sweep, statement)->accesses[r];
        bool is_new = access->loops >> (statement->depth - 1) & 1;
        for (size_t s = 0; is_new && s < seen.count; s++) {
          is_new = seen.items[s]->reference->array != access->reference->array;
          for (unsigned d = 0; d + 1 < access->reference->array->rank; d++)
            is_new |= seen.items[s]->offsets[d] != access->offsets[d];
        }
        if (is_new)
          FP_PUSH(fusion->arena, seen, access);
      }
    }
  return seen.count;
}

/* Whether the parallel sweeps from "first" to "last" are little work even without vectors. */
static bool hides_behind_a_chain(const fp_fusion *fusion, size_t first, size_t last)
{
  size_t operations = 0;
  for (const fp_sweep *sweep = &fusion->sweeps[first]; sweep <= &fusion->sweeps[last]; sweep++)
    for (size_t i = 0; is_parallel(sweep) && i < sweep->statements.count; i++)
      operations +=
          sweep->statements.items[i]->flops + sweep->statements.items[i]->references.count;
  return operations <= HIDDEN_OPERATIONS;
}

/* Return what sharing one loop from "first" to "last" would cost, or NULL. */
static const char *cost_of_merging(const fp_fusion *fusion, size_t first, size_t last)
{
  bool is_mixed = false;
  for (size_t i = first; i < last; i++) {
    if (crosses_iterations(fusion, &fusion->sweeps[i], &fusion->sweeps[last]))
      return "vectorisation";
    is_mixed |= is_parallel(&fusion->sweeps[i]) != is_parallel(&fusion->sweeps[last]);
  }
  if (is_mixed && !hides_behind_a_chain(fusion, first, last))
    return "vectorisation";
  size_t streams = stream_count(fusion, first, last);
  if (streams > MOST_STREAMS)
    return "registers";
  /* Large arrays often start at one offset in a page, and so in one set. */
  return (int64_t)streams > fusion->machine->caches[0].ways ? "conflict misses" : NULL;
}

void fp_fusion_merge(fp_fusion *fusion)
{
  for (size_t first = 0, last = 1; last < fusion->count; last++) {
    fp_sweep *sweep = &fusion->sweeps[last];
    if (runs_in_step(sweep - 1, sweep)) {
      const char *cost = cost_of_merging(fusion, first, last);
      sweep->is_merged = !cost;
      if (cost)
        FP_PUSH(fusion->arena, fusion->notes,
                fp_arena_printf(fusion->arena,
                                "%s keeps its innermost loop, as sharing one would cost %s",
                                fp_sweep_name(sweep, fusion->arena), cost));
    }
    first = sweep->is_merged ? first : last;
  }
}

bool fp_fusion_is_one_nest(const fp_fusion *fusion)
{
  size_t count = 0;
  for (size_t i = 0; i < fusion->count; i++)
    count += fusion->sweeps[i].turn == FP_RUNS_WITHIN && !fusion->sweeps[i].is_merged;
  return count == 1;
}
