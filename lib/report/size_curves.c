/* The regimes' formulas as points. The large sizes grow together, in their known proportions. */
#include "report/json.h"
#include "report/page_data.h"

#include <isl/val.h>
#include <math.h>

enum { LEAST_SIZE = 16, POINTS = 40 };
static const double greatest_size = 0x1p32;

typedef struct {
  const fp_reuse_distances *distances;
  const fp_reuse_analysis *analysis;
  int leader; /* the size on the axis: an unknown one, one that makes cliffs, or the largest */
  fp_json_writer w;
} sweep;

static bool makes_cliffs(const sweep *s, int size)
{
  for (size_t i = 1; i < s->distances->regimes.count; i++)
    if (fp_terms_use(s->distances->regimes.items[i].distance, size))
      return true;
  return false;
}

static bool leads(const sweep *s, int size, int other)
{
  const double *known = s->distances->scales.known.at;
  if (!isnan(known[size]) != !isnan(known[other]))
    return isnan(known[size]);
  if (makes_cliffs(s, size) != makes_cliffs(s, other))
    return makes_cliffs(s, size);
  return known[size] > known[other];
}

static void choose_leader(sweep *s)
{
  s->leader = -1;
  for (int p = 0; p < (int)s->distances->region->parameters.count; p++)
    if (s->distances->scales.of[p] == FP_SCALE_LARGE && (s->leader < 0 || leads(s, p, s->leader)))
      s->leader = p;
}

static fp_values sizes_at(const sweep *s, double size)
{
  const fp_scales *scales = &s->distances->scales;
  double current = scales->known.at[s->leader];
  fp_values values = scales->known;
  for (size_t p = 0; p < s->distances->region->parameters.count; p++)
    if (isnan(values.at[p]))
      values.at[p] = scales->of[p] == FP_SCALE_LARGE ? size : scales->usual.at[p];
    else if (scales->of[p] == FP_SCALE_LARGE && current >= 1)
      values.at[p] = ceil(values.at[p] * size / current);
  return values;
}

static const char *label(sweep *s)
{
  const fp_scales *scales = &s->distances->scales;
  fp_arena *arena = &s->w.arena;
  bool is_known = !isnan(scales->known.at[s->leader]);
  const char *text = scales->names[s->leader];
  const char *others = "";
  for (int p = 0; p < (int)s->distances->region->parameters.count; p++) {
    bool is_large = scales->of[p] == FP_SCALE_LARGE;
    if (p == s->leader)
      continue;
    if (is_large && (is_known ? scales->known.at[p] == scales->known.at[s->leader]
                              : isnan(scales->known.at[p])))
      text = fp_arena_printf(arena, "%s = %s", text, scales->names[p]);
    else if (is_large && is_known)
      others = fp_arena_printf(arena, "%s, %s in proportion", others, scales->names[p]);
    else
      others = fp_arena_printf(arena, "%s, %s = %.0f", others, scales->names[p],
                               sizes_at(s, LEAST_SIZE).at[p]);
  }
  return fp_arena_printf(arena, "%s%s", text, others);
}

static int regime_at(const sweep *s, double size, const fp_cache *cache)
{
  fp_values sizes = sizes_at(s, size);
  int index = fp_regime_at(s->distances, &sizes, cache->bytes);
  return index > 0 ? index : 0;
}

static double accesses_at(const sweep *s, const fp_values *sizes)
{
  const fp_region *region = s->distances->region;
  isl_set *point = isl_set_universe(fp_region_parameter_space(region));
  for (size_t p = 0; p < region->parameters.count; p++)
    point = isl_set_fix_val(
        point, isl_dim_param, p,
        fp_wide_to_val(region->isl, (fp_wide)fp_parameter_value(&s->distances->scales, sizes, p)));
  fp_wide accesses = 0;
  bool is_known = fp_formula_evaluate(&s->analysis->totals.accesses, point, &accesses);
  isl_set_free(point);
  return is_known ? (double)accesses : 0;
}

static void add_point(sweep *s, json_t *points, double size, const fp_cache *cache)
{
  fp_values sizes = sizes_at(s, size);
  double misses = fp_regime_misses(s->distances, &sizes, cache->bytes);
  if (isfinite(misses) && misses > 0)
    fp_json_append(&s->w, points, json_pack("[fff]", size, misses, accesses_at(s, &sizes)));
}

/* Return the last size before "high" that is in the regime of "low". */
static double last_alike(const sweep *s, double low, double high, const fp_cache *cache)
{
  int regime = regime_at(s, low, cache);
  while (high - low > 1) {
    double middle = floor((low + high) / 2);
    if (regime_at(s, middle, cache) == regime)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static json_t *curve_json(sweep *s, double end, const fp_cache *cache)
{
  json_t *points = json_array();
  json_t *cliffs = json_array();
  double size = LEAST_SIZE;
  for (int i = 0; i <= POINTS; i++) {
    double next = round(LEAST_SIZE * pow(end / LEAST_SIZE, (double)i / POINTS));
    while (regime_at(s, size, cache) != regime_at(s, next, cache)) {
      size = last_alike(s, size, next, cache) + 1;
      add_point(s, points, size - 1, cache);
      add_point(s, points, size, cache);
      const fp_regime *begun = &s->distances->regimes.items[regime_at(s, size, cache)];
      fp_json_append(
          &s->w, cliffs,
          json_pack("{sf so}", "size", size - 1, "array",
                    fp_json_text(begun->arrays.count ? begun->arrays.items[0]->name : "the data")));
    }
    size = next;
    add_point(s, points, size, cache);
  }
  return json_pack("{so so so}", "name", fp_json_text(cache->name), "points", points, "cliffs",
                   cliffs);
}

/* Far enough to show the present size, and the last cache's first cliff. */
static double axis_end(const sweep *s, const fp_cache *last)
{
  double end = 1024;
  while (end < greatest_size && regime_at(s, end / 2, last) == 0)
    end *= 2;
  end = end < greatest_size ? end : 65536;
  return fmin(fmax(end, 4 * s->distances->scales.known.at[s->leader]), 0x1p50);
}

bool fp_json_add_size_curves(json_t *object, const fp_reuse_analysis *analysis,
                             const fp_reuse_distances *distances, const fp_machine *machine)
{
  sweep s = {.distances = distances, .analysis = analysis, .leader = -1};
  if (distances->regimes.count)
    choose_leader(&s);
  if (s.leader >= 0) {
    double end = axis_end(&s, &machine->caches[machine->cache_count - 1]);
    double current = distances->scales.known.at[s.leader];
    json_t *caches = json_array();
    for (unsigned c = 0; c < machine->cache_count; c++)
      if (machine->caches[c].line == distances->line)
        fp_json_append(&s.w, caches, curve_json(&s, end, &machine->caches[c]));
    fp_json_put(&s.w, object, "size_curves",
                json_pack("{so sf so}", "label", fp_json_text(label(&s)), "current",
                          isnan(current) ? 0 : current, "caches", caches));
  }
  return fp_json_finish(&s.w);
}
