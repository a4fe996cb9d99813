/* A pattern search. One side grows or shrinks, or one grows as another shrinks, which follows the
 * edge of a cache. The first steps are long enough to cross from one level to the next. */
#include "optimize/loops/tile_sizes.h"

#include "support/number.h"

#include <math.h>
#include <string.h>

static const double FACTORS[] = {4, 2, 1.4, 1.2};
enum { COARSE_FACTORS = 2, MOST_ROUNDS = 12, MOST_TRADED = 4 };
static const double WORTH_A_MOVE = 1.002;
/* What a tile beyond the second cache will find there depends on the other cores. */
static const double DOUBT_A_DOUBLING = 0.03;

typedef struct {
  const fp_tile_side *sides;
  unsigned count;
  fp_tile_price *price;
  void *data;
  int64_t best[FP_MAX_DEPTH];
  double least;
} search;

static int64_t nearest_size(const fp_tile_side *side, double wanted)
{
  double unit = (double)side->unit;
  double size = side->is_power_of_two ? exp2(round(log2(fmax(unit, wanted))))
                                      : unit * fmax(1, round(wanted / unit));
  return (int64_t)fmin(size, (double)side->most);
}

/* Either of the two sides may be "count", for none. */
static bool try_move(search *self, unsigned grown, unsigned shrunk, double factor)
{
  int64_t sizes[FP_MAX_DEPTH];
  for (unsigned i = 0; i < self->count; i++) {
    sizes[i] = self->best[i];
    if (i != grown && i != shrunk)
      continue;
    sizes[i] = nearest_size(&self->sides[i], (double)sizes[i] * (i == grown ? factor : 1 / factor));
    if (sizes[i] == self->best[i])
      return false;
  }
  double price = self->price(sizes, self->data);
  if (!(price * WORTH_A_MOVE < self->least))
    return false;
  self->least = price;
  memcpy(self->best, sizes, self->count * sizeof *sizes);
  return true;
}

static bool try_moves(search *self, double factor, bool may_trade)
{
  bool has_moved = false;
  for (unsigned i = self->count; i-- > 0;)
    has_moved |= try_move(self, i, self->count, factor) || try_move(self, self->count, i, factor);
  for (unsigned i = 0; may_trade && !has_moved && i < self->count; i++)
    for (unsigned j = 0; j < self->count; j++)
      has_moved |= i != j && try_move(self, i, j, factor);
  return has_moved;
}

double fp_fit_tile(fp_tile_side *sides, unsigned count, bool is_fine, fp_tile_price *price,
                   void *data)
{
  search self = {.sides = sides, .count = count, .price = price, .data = data};
  for (unsigned i = 0; i < count; i++)
    self.best[i] = nearest_size(&sides[i], (double)sides[i].size);
  self.least = price(self.best, data);
  for (size_t f = 0; f < (is_fine ? FP_LENGTH(FACTORS) : COARSE_FACTORS); f++)
    for (int round = 0; round < MOST_ROUNDS; round++)
      if (!try_moves(&self, FACTORS[f], is_fine || (f && count <= MOST_TRADED)))
        break;
  for (unsigned i = 0; i < count; i++)
    sides[i].size = self.best[i];
  return price(self.best, data);
}

double fp_cycles_if_held(const fp_machine *machine, const fp_estimate *estimate)
{
  double excess = estimate->tile_bytes / (double)machine->caches[machine->cache_count - 1].bytes;
  if (excess > 1)
    return FP_TOO_LARGE * excess;
  double beyond = estimate->tile_bytes / (double)machine->caches[machine->cache_count > 1].bytes;
  return estimate->cost.cycles * (1 + (beyond > 1 ? DOUBT_A_DOUBLING * (0.5 + log2(beyond)) : 0));
}

void fp_explain_fit(fp_text *text, const fp_machine *machine, double bytes)
{
  const fp_cache *cache = machine->caches;
  while (cache + 1 < machine->caches + machine->cache_count && bytes > (double)cache->bytes)
    cache++;
  fp_arena arena = {0};
  fp_text_printf(text, " bytes, which %s %s (%s)",
                 bytes > (double)cache->bytes ? "exceeds" : "fits", cache->name,
                 fp_bytes_text(&arena, (double)cache->bytes));
  fp_arena_clear(&arena);
}
