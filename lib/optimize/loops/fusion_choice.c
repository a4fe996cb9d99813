/* Whether a fusion pays, and in what turns and tiles. It saves fetches if the rows between the
 * first sweep and the last stay in a cache. Where they would not, the columns are cut into tiles.
 */
#include "optimize/loops/fusion.h"
#include "support/number.h"

#include <math.h>
#include <stdlib.h>

/* The shares of the traffic, and of the time, that must go. */
static const double TRAFFIC_SAVED = 0.15, TIME_SAVED = 0.08;
static const double WORTH_TILES = 1.2;
/* Shorter turns spend their time entering loops. */
enum { TURN_BYTES = 4096, NARROWEST_TILE = 16 };

/* The largest cache that is fast enough to run sweeps from. */
static const fp_cache *near_cache(const fp_fusion *self)
{
  return &self->machine->caches[self->machine->cache_count > 1];
}

static fp_shared_array *entry_for(fp_fusion *self, const fp_access_shape *access,
                                  const fp_array_alignment *walk)
{
  fp_shared_array own = {
      .array = access->reference->array, .least_lag = INT64_MAX, .most_lag = INT64_MIN};
  for (unsigned r = 0; walk && r < walk->dimension; r++)
    own.part += access->offsets[r] * access->row_bytes[r];
  for (size_t i = 0; i < self->arrays.count; i++)
    if (self->arrays.items[i].array == own.array && self->arrays.items[i].part == own.part)
      return &self->arrays.items[i];
  return FP_PUSH(self->arena, self->arrays, own) ? &self->arrays.items[self->arrays.count - 1]
                                                 : NULL;
}

static void add_reference(fp_fusion *self, const fp_sweep *sweep, const fp_access_shape *access)
{
  const fp_array_alignment *walk = fp_alignment_of(self->walks[0], access->reference->array);
  fp_shared_array *shared = entry_for(self, access, walk);
  if (!shared)
    return;
  int64_t lag = 0;
  if (!fp_sweep_follows(sweep, access->reference, self->depth, walk, &lag)) {
    shared->has_stray = true;
    return;
  }
  shared->least_lag = lag < shared->least_lag ? lag : shared->least_lag;
  shared->most_lag = lag > shared->most_lag ? lag : shared->most_lag;
  shared->has_stray |= sweep->peeled != NULL;
}

static void add_sweep(fp_fusion *self, const fp_sweep *sweep)
{
  for (size_t i = 0; i < sweep->statements.count; i++) {
    const fp_statement *statement = sweep->statements.items[i];
    for (size_t r = 0; r < statement->references.count; r++)
      add_reference(self, sweep, &fp_sweep_shape(sweep, statement)->accesses[r]);
  }
}

static fp_estimate estimate_apart(const fp_sweep *sweeps, size_t count, unsigned depth)
{
  fp_step each[FP_MAX_SWEEPS];
  for (size_t i = 0; i < count; i++)
    each[i] = *sweeps[i].step;
  return fp_estimate_step(
      &(fp_step){FP_STEP_DISTRIBUTED, sweeps->nest, .children = {each, count, 0}}, depth);
}

static double bytes_moved(const fp_fusion *self, const fp_estimate *estimate, unsigned level)
{
  const fp_traffic *traffic = &estimate->cost.traffic;
  return (traffic->misses[level] + traffic->write_backs[level]) *
         (double)self->machine->caches[0].line / estimate->runs;
}

/* The last cache that is clearly too small for the data, or else the first. */
static unsigned overflowed_level(const fp_fusion *self)
{
  unsigned level = self->machine->cache_count - 1;
  while (level && self->apart.run_bytes <= 1.5 * (double)self->machine->caches[level].bytes)
    level--;
  return level;
}

static void estimate_fused(fp_fusion *self)
{
  const fp_step step = fp_fused_step(self);
  self->fused = fp_estimate_step(&step, self->depth);
  self->before = fmax(1, bytes_moved(self, &self->apart, overflowed_level(self)));
  self->after = bytes_moved(self, &self->fused, overflowed_level(self));
}

static void choose_strip(fp_fusion *self)
{
  self->strip = 1;
  for (size_t i = 0; i < self->count; i++) {
    int64_t jam = fp_sweep_jam(&self->sweeps[i]);
    self->strip *= jam / fp_gcd(jam, self->strip);
  }
  double row_bytes =
      fmax(1, self->apart.run_bytes / fp_sweep_places_count(fp_fusion_lead(self), 0));
  for (self->turn = self->strip; (double)self->turn * row_bytes < TURN_BYTES;)
    self->turn *= 2;
  self->strip = fp_fusion_is_one_nest(self) ? self->strip : self->turn;
}

static bool has_columns(const fp_fusion *self)
{
  for (size_t i = 0; i < self->count; i++)
    if (self->sweeps[i].turn == FP_RUNS_WITHIN && !self->sweeps[i].places[1].is_known)
      return false;
  return true;
}

/* Whether every large sweep has a loop inside that of its columns, and keeps its order. */
static bool has_depth(const fp_fusion *self)
{
  for (size_t i = 0; i < self->count; i++) {
    const fp_sweep *sweep = &self->sweeps[i];
    if (!sweep->is_light && (sweep->own || fp_sweep_main(sweep)->depth < self->depth + 3 ||
                             sweep->places[0].loop->depth != self->depth ||
                             sweep->places[1].loop->depth != self->depth + 1))
      return false;
  }
  return true;
}

/* A tile needs the edges of all the rows of the tile before, so rows cannot shrink as well. */
static void choose_tile(fp_fusion *self)
{
  fp_fusion tiled = *self;
  tiled.arrays.items = FP_NEW_ARRAY(self->arena, fp_shared_array, self->arrays.count);
  for (size_t i = 0; tiled.arrays.items && i < self->arrays.count; i++) {
    fp_shared_array *shared = &tiled.arrays.items[i];
    *shared = self->arrays.items[i];
    if (shared->rows && self->options->shrink == FP_CHOICE_FORCE)
      return;
    shared->why_whole = shared->rows ? "each tile needs all the rows" : shared->why_whole;
    shared->rows = 0;
  }
  double columns = fmin(0x1p30, fp_sweep_places_count(fp_fusion_lead(self), 1));
  double least = self->fused.cost.cycles / WORTH_TILES;
  for (tiled.tile = NARROWEST_TILE; tiled.arrays.items && 2 * (double)tiled.tile <= columns;
       tiled.tile *= 2) {
    estimate_fused(&tiled);
    if (tiled.fused.cost.cycles < least) {
      least = tiled.fused.cost.cycles;
      *self = tiled;
    }
  }
}

/* Unknown sizes count as large, unless the outer loops give each turn other data or other bounds.
 */
static bool has_unknown_size(const fp_sweep *lead, unsigned depth)
{
  const fp_statement *main = fp_sweep_main(lead);
  const fp_shape *shape = fp_sweep_shape(lead, main);
  unsigned outer = (1U << depth) - 1;
  for (size_t r = 0; r < main->references.count; r++)
    if (shape->accesses[r].loops & outer && shape->accesses[r].loops & ~outer)
      return false;
  bool is_unknown = false;
  for (unsigned d = depth; d < main->depth; d++) {
    if (shape->loops[d].coupled & outer)
      return false;
    is_unknown |= !shape->loops[d].is_constant;
  }
  return is_unknown;
}

void fp_fusion_measure(fp_fusion *fusion)
{
  fusion->is_assumed = has_unknown_size(fp_fusion_lead(fusion), fusion->depth);
  for (size_t i = 0; i < fusion->count; i++)
    add_sweep(fusion, &fusion->sweeps[i]);
  fusion->apart = estimate_apart(fusion->sweeps, fusion->count, fusion->depth);
  fp_fusion_merge(fusion);
  choose_strip(fusion);
  fp_fusion_shrink(fusion);
  bool may_tile = has_columns(fusion) && fusion->arrays.count;
  fusion->shares_columns = may_tile && fusion->strip == 1 && has_depth(fusion);
  estimate_fused(fusion);
  if (may_tile)
    choose_tile(fusion);
}

static const char *fit_text(const fp_fusion *self, const char *what, double bytes,
                            const fp_cache *cache)
{
  return fp_arena_printf(self->arena, "%s (%s) %s %s", what, fp_bytes_text(self->arena, bytes),
                         bytes <= (double)cache->bytes ? "fit" : "would not fit", cache->name);
}

const char *fp_fusion_drawback(const fp_fusion *fusion)
{
  const fp_cache *cache = &fusion->machine->caches[overflowed_level(fusion)];
  if (fusion->apart.run_bytes <= (double)near_cache(fusion)->bytes)
    return fit_text(fusion, "their data already", fusion->apart.run_bytes, near_cache(fusion));
  if (fusion->fused.tile_bytes > (double)cache->bytes)
    return fit_text(fusion, "the rows in use at one time", fusion->fused.tile_bytes, cache);
  if (fusion->after > (1 - TRAFFIC_SAVED) * fusion->before)
    return fp_arena_printf(fusion->arena, "that would save only %.0f%% of the memory traffic",
                           100 * fmax(0, 1 - (fusion->after / fusion->before)));
  return fusion->fused.cost.cycles > (1 - TIME_SAVED) * fusion->apart.cost.cycles
             ? "arithmetic bounds them, and not memory"
             : NULL;
}

const char *fp_fusion_too_small(const fp_fusion *setting, const fp_sweep *sweeps, size_t count)
{
  size_t usable = 0;
  while (usable < count && !sweeps[usable].obstacle)
    usable++;
  if (usable < 2 || setting->options->fuse == FP_CHOICE_FORCE)
    return NULL;
  double bytes = estimate_apart(sweeps, usable, setting->depth).run_bytes;
  return bytes > (double)near_cache(setting)->bytes
             ? NULL
             : fit_text(setting, "their data already", bytes, near_cache(setting));
}

bool fp_fusion_keep_arrays(fp_fusion *fusion)
{
  bool shrank = false;
  for (fp_shared_array *shared = fusion->arrays.items;
       shared < fusion->arrays.items + fusion->arrays.count; shared++)
    if (shared->rows || shared->is_scalar) {
      shrank = true;
      shared->rows = shared->is_scalar = 0;
      shared->why_whole = "shrinking could not be proved safe";
    }
  if (shrank)
    estimate_fused(fusion);
  return shrank;
}
