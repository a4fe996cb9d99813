#include "profile/extrapolate/runs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Measured sizes closer than this differ by alignment, and say nothing about growth. */
static const double least_step = 1.02;

double fp_data_bytes(const fp_profile *profile)
{
  return (double)profile->total.shared.first_touches * (double)profile->line;
}

/* The last setting of a name counts. */
static const fp_size_option *find_size(const fp_size_option *sizes, size_t count, const char *name)
{
  while (count--)
    if (strcmp(sizes[count].name, name) == 0)
      return &sizes[count];
  return NULL;
}

/* Read a size of every run. */
static bool read_values(const fp_runs *runs, const char *name, int64_t *values, fp_error *error)
{
  for (unsigned k = 0; k < runs->count; k++) {
    const fp_profile *profile = runs->items[k].profile;
    const fp_size_option *size = find_size(profile->sizes.items, profile->sizes.count, name);
    if (!size)
      return fp_fail(error, FP_BAD_INPUT,
                     "%s has no size '%s': record it with 'footprint profile --param %s=...', or "
                     "predict with --scale or --data-size",
                     runs->items[k].path, name, name);
    values[k] = size->value;
  }
  return true;
}

static bool varies(const fp_runs *runs, const int64_t *values)
{
  for (unsigned k = 1; k < runs->count; k++)
    if (values[k] != values[0])
      return true;
  return false;
}

/* The first size that is asked for and varies becomes the runs' size. */
static bool choose_named_size(fp_runs *runs, const fp_options *options, fp_error *error)
{
  for (size_t i = 0; i < options->sizes.count; i++) {
    const fp_size_option *asked =
        find_size(options->sizes.items, options->sizes.count, options->sizes.items[i].name);
    int64_t values[FP_MAX_RUNS] = {0};
    if (!read_values(runs, asked->name, values, error))
      return false;
    if (!varies(runs, values) && asked->value != values[0])
      return fp_fail(error, FP_BAD_INPUT,
                     "every profile has %s = %" PRId64 ": growth shows only at different sizes",
                     asked->name, values[0]);
    if (runs->name || !varies(runs, values))
      continue;
    if (asked->value < 1)
      return fp_fail(error, FP_BAD_USAGE, "the size '%s' must be positive", asked->name);
    runs->name = asked->name;
    runs->target = (double)asked->value;
    for (unsigned k = 0; k < runs->count; k++) {
      runs->items[k].size = (double)values[k];
      if (values[k] < 1)
        return fp_fail(error, FP_BAD_INPUT, "%s has %s = %" PRId64 ", but sizes must be positive",
                       runs->items[k].path, asked->name, values[k]);
    }
  }
  return runs->name ||
         fp_fail(error, FP_BAD_INPUT, "no size that --param names differs between the profiles");
}

/* Runs along one curve cannot tell two sizes' effects apart. So each other size must be a power of
 * the chosen one, in the runs and at the target. */
static bool check_follower(const fp_runs *runs, const char *name, const fp_options *options,
                           fp_error *error)
{
  int64_t values[FP_MAX_RUNS] = {0};
  if (!read_values(runs, name, values, &(fp_error){0}) || !varies(runs, values))
    return true;
  const fp_size_option *asked = find_size(options->sizes.items, options->sizes.count, name);
  unsigned last = fp_last_run(runs->count);
  double largest = runs->items[last].size;
  double power = log((double)values[0] / (double)values[last]) / log(runs->items[0].size / largest);
  for (unsigned k = 0; k < runs->count + (asked != NULL); k++) {
    double size = k <= last ? runs->items[k].size : runs->target;
    double value = (double)(k <= last ? values[k] : asked->value);
    double expected = (double)values[last] * pow(size / largest, power);
    if (!(fabs(value - expected) <= 0.5 + 0.05 * expected))
      return fp_fail(error, FP_BAD_INPUT,
                     "the sizes '%s' and '%s' do not grow together in %s: vary one size, or keep "
                     "the others in step with it",
                     runs->name, name, k <= last ? runs->items[k].path : "the target");
  }
  return true;
}

static int compare_sizes(const void *left, const void *right)
{
  const fp_run *a = left, *b = right;
  return a->size != b->size ? (a->size > b->size) - (a->size < b->size) : strcmp(a->path, b->path);
}

static bool check_steps(const fp_runs *runs, fp_error *error)
{
  for (unsigned k = 1; k < runs->count; k++) {
    const fp_run *a = &runs->items[k - 1], *b = &runs->items[k];
    if (runs->name && a->size == b->size)
      return fp_fail(error, FP_BAD_INPUT,
                     "%s and %s both have %s = %.0f: the sizes must be different", a->path, b->path,
                     runs->name, a->size);
    if (!runs->name && b->size < least_step * a->size)
      return fp_fail(error, FP_BAD_INPUT,
                     "%s and %s touch about the same data, %.0f and %.0f bytes: the sizes must be "
                     "different, or be named with --param",
                     a->path, b->path, a->size, b->size);
  }
  return true;
}

static bool check_profiles(const fp_runs *runs, fp_error *error)
{
  const fp_run *first = runs->items;
  for (const fp_run *run = first; run < first + runs->count; run++) {
    if (run->profile->line != first->profile->line)
      return fp_fail(error, FP_BAD_INPUT,
                     "%s was measured in lines of %" PRId64 " bytes, but %s in lines of %" PRId64,
                     first->path, first->profile->line, run->path, run->profile->line);
    if (!run->profile->total.shared.first_touches)
      return fp_fail(error, FP_BAD_INPUT, "%s has no accesses", run->path);
  }
  return true;
}

bool fp_runs_arrange(fp_runs *runs, const fp_options *options, fp_error *error)
{
  if ((options->sizes.count > 0) + (options->scale > 0) + (options->data_size > 0) != 1)
    return fp_fail(error, FP_BAD_USAGE,
                   "give the size to predict with one of --param NAME=N, --scale FACTOR and "
                   "--data-size BYTES");
  if (!check_profiles(runs, error))
    return false;
  for (unsigned k = 0; k < runs->count; k++)
    runs->items[k].size = fp_data_bytes(runs->items[k].profile);
  if (options->sizes.count && !choose_named_size(runs, options, error))
    return false;
  qsort(runs->items, runs->count, sizeof(fp_run), compare_sizes);
  if (!check_steps(runs, error))
    return false;

  const fp_run *largest = &runs->items[fp_last_run(runs->count)];
  if (!runs->name)
    runs->target = options->data_size ? (double)options->data_size : options->scale * largest->size;
  for (size_t i = 0; runs->name && i < largest->profile->sizes.count; i++)
    if (!check_follower(runs, largest->profile->sizes.items[i].name, options, error))
      return false;
  return true;
}

static fp_size_axis axis_on(fp_data_growth scale, const fp_runs *runs, unsigned count,
                            double target)
{
  fp_size_axis axis = {.count = count};
  for (unsigned k = 0; k < count; k++)
    axis.sizes[k] =
        scale.rate * (scale.is_exponential ? runs->items[k].size : log(runs->items[k].size));
  axis.target = scale.rate * (scale.is_exponential ? target : log(target));
  return axis;
}

fp_data_growth fp_runs_scale(const fp_runs *runs, unsigned count)
{
  fp_data_growth plain = {.rate = 1};
  if (!runs->name)
    return plain;
  double bytes[FP_MAX_RUNS] = {0};
  for (unsigned k = 0; k < count; k++)
    bytes[k] = fp_data_bytes(runs->items[k].profile);
  double least = runs->items[0].size, most = runs->items[fp_last_run(count)].size;
  double growth = log(bytes[fp_last_run(count)] / bytes[0]);
  /* Steeper than any array's rank: the size is a depth, or a logarithm. */
  if (growth > 4.5 * log(most / least)) {
    double base = exp(growth / (most - least));
    return (fp_data_growth){
        log(fabs(base / round(base) - 1) < 0.05 && base > 1.5 ? round(base) : base), true};
  }
  fp_size_axis axis = axis_on(plain, runs, count, most);
  double power = fp_growth_fit(&axis, bytes, FP_GROWING_COUNT).law.power;
  return power > 0.3 ? (fp_data_growth){.rate = power} : plain;
}

fp_size_axis fp_runs_axis(const fp_runs *runs, unsigned count, double target)
{
  return axis_on(fp_runs_scale(runs, count), runs, count, target);
}
