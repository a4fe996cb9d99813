#include "profile/file/check.h"

#include "support/number.h"

#include <stdio.h>

typedef struct {
  const fp_profile *profile;
  char place[64]; /* such as "cells[3]" */
  fp_error *error;
} checker;

static void enter(checker *c, const char *list, size_t index)
{
  snprintf(c->place, sizeof c->place, "%s[%zu]", list, index);
}

static void require(const checker *c, bool holds, const char *problem)
{
  if (!holds)
    fp_fail(c->error, FP_BAD_INPUT, "%s%s%s", c->place, *c->place ? ": " : "", problem);
}

/* Return the sum. */
static fp_wide check_bins(const checker *c, const char *prefix, const char *key,
                          const fp_histogram *histogram)
{
  fp_wide sum = 0;
  for (size_t i = 0; i < histogram->count; i++) {
    const fp_bin *bin = &histogram->items[i];
    sum += bin->count;
    bool is_ordered = bin->low > (i ? bin[-1].high : 0) && bin->high >= bin->low;
    if (!is_ordered || sum > FP_MAX_PROFILE_COUNT)
      fp_fail(c->error, FP_BAD_INPUT, "%s%s%s[%zu]: %s", c->place, prefix, key, i,
              is_ordered ? "the counts are too large" : "bins must ascend from 1, and not overlap");
  }
  return sum;
}

/* Return the accesses that they account for. */
static fp_wide check_reuses(const checker *c, const char *prefix, const fp_reuses *reuses)
{
  check_bins(c, prefix, "write_distances", &reuses->write_distances);
  return reuses->first_touches + check_bins(c, prefix, "distances", &reuses->distances) +
         check_bins(c, prefix, "truly_shared", &reuses->truly_shared) +
         check_bins(c, prefix, "falsely_shared", &reuses->falsely_shared);
}

/* Return the largest of its counts. */
static fp_wide check_cell(const checker *c, const fp_cell *cell)
{
  bool is_estimate = c->profile->mode == FP_MEASURE_SAMPLED;
  fp_wide shared = check_reuses(c, ".shared.", &cell->shared);
  fp_wide own = check_reuses(c, ".own.", &cell->own);
  require(c, is_estimate || (shared == cell->accesses && (!own || own == cell->accesses)),
          "first touches and reuses do not add up to the accesses");
  fp_wide largest = shared > own ? shared : own;
  for (unsigned i = 0; i < c->profile->level_count; i++) {
    const fp_level_counts *level = &cell->levels[i];
    require(c,
            is_estimate ||
                (level->misses <= cell->accesses && level->full_misses <= cell->accesses &&
                 level->write_backs <= cell->accesses),
            "a level has more misses or write-backs than there are accesses");
    require(c, is_estimate || level->truly_shared + level->falsely_shared <= level->misses,
            "a level has more invalidations than misses");
    largest = level->misses > largest ? level->misses : largest;
  }
  return cell->accesses > largest ? cell->accesses : largest;
}

static void check_object(const checker *c, unsigned object)
{
  require(c, object < c->profile->objects.count, "there is no such object");
}

static void check_cells(checker *c)
{
  const fp_profile *p = c->profile;
  fp_wide accesses = 0;
  fp_wide largest = 0;
  for (size_t i = 0; i < p->cells.count; i++) {
    const fp_cell *cell = &p->cells.items[i];
    enter(c, "cells", i);
    require(c, cell->site < p->sites.count, "there is no such site");
    check_object(c, cell->object);
    largest += check_cell(c, cell);
    require(c, largest <= FP_MAX_PROFILE_COUNT, "the counts are too large");
    accesses += cell->accesses;
  }
  snprintf(c->place, sizeof c->place, "total");
  check_cell(c, &p->total);
  require(c, p->mode == FP_MEASURE_SAMPLED || accesses == p->total.accesses,
          "the cells' accesses do not add up to it");
}

static void check_levels(checker *c)
{
  const fp_profile *p = c->profile;
  for (unsigned i = 0; i < p->level_count; i++) {
    const fp_cache *level = &p->levels[i];
    enter(c, "levels", i);
    require(c, level->line == p->line, "its line is not the profile's");
    require(c,
            level->line > 0 && level->ways > 0 && level->bytes > 0 &&
                level->bytes <= FP_MAX_CACHE_BYTES && level->bytes % level->line == 0 &&
                fp_cache_lines(level) % level->ways == 0,
            "its bytes are not a whole number of sets");
  }
}

static void check_samples(checker *c)
{
  const fp_profile *p = c->profile;
  for (size_t i = 0; i < p->footprints.count; i++) {
    const fp_window_footprint *point = &p->footprints.items[i];
    enter(c, "footprints", i);
    require(c, point->window > (i ? point[-1].window : 0), "windows must ascend from 1");
  }
  for (size_t i = 0; i < p->windows.count; i++) {
    const fp_reuse_window *window = &p->windows.items[i];
    enter(c, "windows", i);
    check_object(c, window->object);
    for (size_t k = 0; k < window->shares.count; k++)
      check_object(c, window->shares.items[k].object);
  }
  for (size_t i = 0; i < p->affinities.count; i++) {
    const fp_affinity *affinity = &p->affinities.items[i];
    enter(c, "affinities", i);
    check_object(c, affinity->object);
    check_object(c, affinity->other);
    require(c, affinity->together <= affinity->probes,
            "more accesses are together than were probed");
  }
}

bool fp_profile_check(const fp_profile *profile, fp_error *error)
{
  fp_error problem = {0};
  checker c = {.profile = profile, .error = &problem};
  int64_t line = profile->line;
  require(&c, line > 0 && line <= FP_MAX_LINE && !(line & (line - 1)),
          "line_bytes: expected a power of two");
  require(&c, profile->relative_error < 1, "relative_error: expected a number below 1");
  require(&c, profile->mode != FP_MEASURE_SAMPLED || profile->sampling_rate > 0,
          "sampling_rate: a sampled profile needs one");
  check_bins(&c, "", "times", &profile->times);
  for (size_t i = 0; i < profile->depths.count; i++) {
    check_bins(&c, "depths.", "ages", &profile->depths.items[i].ages);
    check_bins(&c, "depths.", "reuse_times", &profile->depths.items[i].reuse_times);
  }
  check_levels(&c);
  check_cells(&c);
  check_samples(&c);
  return problem.status == FP_OK || fp_fail(error, FP_BAD_INPUT, "%s", problem.message);
}
