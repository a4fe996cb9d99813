#include "profile/extrapolate/matching.h"

#include <stdlib.h>
#include <string.h>

/* An object with less of a site's accesses is too noisy to fit by itself. */
static const double least_share = 0.03;

typedef struct {
  const fp_access_site *site;
  const fp_cell *cell;
  unsigned run;
  size_t position; /* makes the sort stable */
} sighting;

/* The file is left out: each size may have been built from its own copy. */
static int compare_sites(const fp_access_site *a, const fp_access_site *b)
{
  if (a->place.line != b->place.line)
    return a->place.line < b->place.line ? -1 : 1;
  if (a->place.column != b->place.column)
    return a->place.column < b->place.column ? -1 : 1;
  if (a->is_write != b->is_write)
    return a->is_write - b->is_write;
  return strcmp(a->place.function, b->place.function);
}

static int compare_sightings(const void *left, const void *right)
{
  const sighting *a = left, *b = right;
  int order = compare_sites(a->site, b->site);
  return order ? order : (a->position > b->position) - (a->position < b->position);
}

static const char *base_name(const char *path)
{
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* Of two sites in the same place, whether they are the same code. Sizes may be written into it. */
static bool is_same_code(const fp_code_place *a, const fp_code_place *b)
{
  if (!*a->text || !*b->text)
    return strcmp(base_name(a->file), base_name(b->file)) == 0;
  static const char digits[] = "0123456789";
  for (const char *left = a->text, *right = b->text;; left++, right++) {
    left += strspn(left, digits);
    right += strspn(right, digits);
    if (*left != *right || !*left)
      return *left == *right;
  }
}

double fp_cells_accesses(const fp_cell_list *cells)
{
  double accesses = 0;
  for (size_t i = 0; i < cells->count; i++)
    accesses += (double)cells->items[i]->accesses;
  return accesses;
}

static void group(fp_matches *matches, const fp_runs *runs, fp_arena *arena)
{
  FP_LIST(sighting) all = {0};
  for (unsigned run = runs->count; run--;) {
    const fp_profile *profile = runs->items[run].profile;
    for (size_t i = 0; i < profile->cells.count; i++) {
      const fp_cell *cell = &profile->cells.items[i];
      sighting seen = {&profile->sites.items[cell->site], cell, run, all.count};
      FP_PUSH(arena, all, seen);
    }
  }
  if (all.count)
    qsort(all.items, all.count, sizeof(sighting), compare_sightings);
  for (size_t i = 0, first = 0; i < all.count; i++) {
    const sighting *seen = &all.items[i];
    if (i && compare_sites(all.items[i - 1].site, seen->site) != 0)
      first = matches->count;
    size_t m = first;
    while (m < matches->count && !is_same_code(&matches->items[m].site->place, &seen->site->place))
      m++;
    if (m < matches->count || FP_PUSH(arena, *matches, (fp_match){.site = seen->site}))
      FP_PUSH(arena, matches->items[m].cells[seen->run], seen->cell);
  }
}

/* The share of the accesses of "run" whose sites "other" has too. */
static double shared_part(const fp_matches *matches, const fp_runs *runs, unsigned run,
                          unsigned other)
{
  double shared = 0;
  for (size_t i = 0; i < matches->count; i++)
    if (matches->items[i].cells[other].count)
      shared += fp_cells_accesses(&matches->items[i].cells[run]);
  return shared / (double)runs->items[run].profile->total.accesses;
}

static bool match_totals(fp_matches *matches, const fp_runs *runs, fp_arena *arena)
{
  static const fp_access_site whole = {.place = {.file = "", .function = "", .text = ""}};
  fp_match match = {.site = &whole};
  for (unsigned run = 0; run < runs->count; run++) {
    if (!runs->items[run].profile->is_trace)
      return false;
    FP_PUSH(arena, match.cells[run], &runs->items[run].profile->total);
  }
  matches->count = 0;
  FP_PUSH(arena, *matches, match);
  return true;
}

static const fp_object *object_of(const fp_runs *runs, unsigned run, const fp_cell *cell)
{
  return &runs->items[run].profile->objects.items[cell->object];
}

static bool is_same_object(const fp_object *a, const fp_object *b)
{
  if (a->kind != b->kind || a->path.count != b->path.count || strcmp(a->name, b->name) != 0)
    return false;
  for (size_t i = 0; i < a->path.count; i++)
    if (a->path.items[i].line != b->path.items[i].line ||
        a->path.items[i].column != b->path.items[i].column)
      return false;
  return true;
}

/* Move the cells of "object" from "rest" to a new match, if both parts then matter in every run. */
static void split_off(fp_matches *matches, size_t rest, const fp_object *object,
                      const fp_runs *runs, fp_arena *arena)
{
  fp_match *from = &matches->items[rest];
  fp_match parts[2] = {{.site = from->site}, {.site = from->site, .object = object}};
  for (unsigned run = 0; run < runs->count; run++) {
    for (size_t i = 0; i < from->cells[run].count; i++) {
      const fp_cell *cell = from->cells[run].items[i];
      fp_cell_list *cells = &parts[is_same_object(object_of(runs, run, cell), object)].cells[run];
      FP_PUSH(arena, *cells, cell);
    }
    double least = least_share * fp_cells_accesses(&from->cells[run]);
    if (fp_cells_accesses(&parts[0].cells[run]) <= least ||
        fp_cells_accesses(&parts[1].cells[run]) <= least)
      return;
  }
  *from = parts[0];
  FP_PUSH(arena, *matches, parts[1]);
}

/* Objects grow in their own ways, and one's alignment may change with the size. */
static void split_by_object(fp_matches *matches, const fp_runs *runs, fp_arena *arena)
{
  unsigned last = fp_last_run(runs->count);
  for (size_t m = 0, sites = matches->count; m < sites; m++) {
    fp_cell_list cells = matches->items[m].cells[last];
    double least = least_share * fp_cells_accesses(&cells);
    for (size_t i = 0; i < cells.count; i++)
      if (cells.count > 1 && (double)cells.items[i]->accesses > least)
        split_off(matches, m, object_of(runs, last, cells.items[i]), runs, arena);
    fp_match *rest = &matches->items[m];
    if (rest->cells[last].count == 1)
      rest->object = object_of(runs, last, rest->cells[last].items[0]);
  }
}

bool fp_match_sites(fp_matches *matches, const fp_runs *runs, fp_arena *arena, fp_error *error)
{
  group(matches, runs, arena);
  unsigned last = fp_last_run(runs->count);
  for (unsigned run = 0; run < last && !arena->failed; run++) {
    double theirs = shared_part(matches, runs, run, last);
    double ours = shared_part(matches, runs, last, run);
    if (theirs >= 0.5 && ours >= 0.5)
      continue;
    if (match_totals(matches, runs, arena))
      return !arena->failed || fp_fail_memory(error);
    return fp_fail(error, FP_BAD_INPUT,
                   "%s and %s are not of the same program, or it takes another path: only %.0f%% "
                   "of the accesses are at places that both have",
                   runs->items[run].path, runs->items[last].path,
                   100 * (theirs < ours ? theirs : ours));
  }
  split_by_object(matches, runs, arena);
  return !arena->failed || fp_fail_memory(error);
}
