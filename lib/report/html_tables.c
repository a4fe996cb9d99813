/* A region's misses, regimes and reuses, as tables. */
#include "report/markup.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

/* Counts above 2^53 are strings, which keep every digit. */
static const char *count_text(fp_page *page, const json_t *object, const char *key, bool is_exact)
{
  double count = fp_number_field(object, key);
  if (!is_exact && count != 0)
    return fp_arena_printf(&page->arena, "~%s%s", count < 0 ? "-" : "",
                           fp_rough_text(fabs(count), &page->arena));
  const char *digits = fp_string_field(object, key);
  return *digits ? digits : fp_count_text(&page->arena, (fp_wide)count);
}

/* A sampled figure whose error spans every access says nothing. */
static bool is_unknown(const json_t *cache, const char *error, bool has_threads)
{
  return has_threads &&
         fp_number_field(cache, error) >= fmax(1, fp_number_field(cache, "accesses"));
}

static void print_cache(fp_page *page, const json_t *cache, bool has_threads)
{
  bool is_exact = json_is_true(json_object_get(cache, "exact"));
  bool is_split = is_exact && !json_object_get(cache, "kinds_error");
  double misses = fp_number_field(cache, "misses");
  double error = ceil(1000 * fp_number_field(cache, "error") / fmax(1, misses)) / 10;
  fp_html(
      page,
      "<tr><td>%s</td><td class=\"n\">%s</td><td class=\"note\">%s</td><td class=\"n\">%.3g%%</td>"
      "<td class=\"n\">%s</td><td class=\"n\">%s</td><td class=\"n\">%s</td>",
      fp_string_field(cache, "name"), count_text(page, cache, "misses", is_exact),
      is_exact ? "exact" : fp_arena_printf(&page->arena, "\u00b1%.1f%%", error),
      100 * misses / fmax(1, fp_number_field(cache, "accesses")),
      count_text(page, cache, "compulsory",
                 json_is_true(json_object_get(cache, "compulsory_exact"))),
      count_text(page, cache, "capacity", is_split), count_text(page, cache, "conflict", is_split));
  if (has_threads)
    fp_html(page, "<td class=\"n\">%s</td>",
            is_unknown(cache, "kinds_error", has_threads)
                ? "?"
                : count_text(page, cache, "invalidation", is_split));
  fp_html(
      page, "<td class=\"n\">%s</td></tr>\n",
      is_unknown(cache, "write_backs_error", has_threads)
          ? "?"
          : count_text(page, cache, "write_backs", !json_object_get(cache, "write_backs_error")));
}

static void print_padding(fp_page *page, const json_t *cache)
{
  const json_t *padding = json_object_get(cache, "padding");
  for (size_t i = 0; i < fp_length_field(padding, "arrays"); i++) {
    const json_t *array = fp_item(padding, "arrays", i);
    fp_html(
        page,
        "<p>The rows of <code>%s</code> reach only %.0f of %s's sets: pad them from %.0f to %.0f "
        "elements.</p>\n",
        fp_string_field(array, "name"), fp_number_field(array, "sets_reached"),
        fp_string_field(cache, "name"), fp_number_field(array, "row_elements"),
        fp_number_field(array, "padded_row_elements"));
  }
}

void fp_html_misses(fp_page *page, const json_t *region)
{
  size_t count = fp_length_field(region, "caches");
  if (!count) {
    fp_html(page, "<p>No miss counts: %s</p>\n", fp_string_field(region, "no_prediction"));
    return;
  }
  fp_html(page,
          "<h3>Misses in %s accesses</h3>\n<table class=\"misses\"><tr><th>cache</th>"
          "<th class=\"n\">misses</th><th></th><th class=\"n\">ratio</th><th "
          "class=\"n\">compulsory</th>"
          "<th class=\"n\">capacity</th><th class=\"n\">conflict</th>",
          count_text(page, region, "accesses", true));
  bool has_threads = fp_number_field(region, "threads") > 1;
  if (has_threads)
    fp_html(page, "<th class=\"n\">invalidation</th>");
  fp_html(page, "<th class=\"n\">write-backs</th></tr>\n");
  for (size_t i = 0; i < count; i++)
    print_cache(page, fp_item(region, "caches", i), has_threads);
  fp_html(page, "</table>\n");
  for (size_t i = 0; i < count; i++)
    print_padding(page, fp_item(region, "caches", i));
}

static const char *joined(fp_page *page, const json_t *object, const char *key, const char *between)
{
  const char *text = "";
  for (size_t i = 0; i < fp_length_field(object, key); i++)
    text = fp_arena_printf(&page->arena, "%s%s%s", text, i ? between : "",
                           json_string_value(fp_item(object, key, i)));
  return text;
}

/* The first of each cache's cliffs stands for the others. */
static void print_cliffs(fp_page *page, const json_t *region, size_t regime)
{
  const char *last = NULL;
  for (size_t i = 0; i < fp_length_field(region, "cliffs"); i++) {
    const json_t *cliff = fp_item(region, "cliffs", i);
    const char *cache = fp_string_field(cliff, "cache");
    if ((size_t)fp_number_field(cliff, "regime") != regime || (last && strcmp(last, cache) == 0))
      continue;
    fp_html(page, "%s%s above %s = %.0f", last ? ", " : "", cache,
            joined(page, cliff, "parameters", " = "), fp_number_field(cliff, "value"));
    last = cache;
  }
}

void fp_html_regimes(fp_page *page, const json_t *region)
{
  size_t count = fp_length_field(region, "regimes");
  if (count == 1)
    fp_html(page, "<h3>Misses as formulas</h3><p>About <code>%s</code> in any cache.</p>\n",
            fp_string_field(fp_item(region, "regimes", 0), "misses"));
  if (count <= 1)
    return;
  fp_html(page,
          "<h3>Misses as formulas</h3>\n<table class=\"regimes\"><tr><th>about</th><th>once these "
          "bytes exceed the cache</th><th>fetched again</th><th>cliffs, other sizes as "
          "now</th><th>now</th></tr>\n");
  for (size_t i = 0; i < count; i++) {
    const json_t *regime = fp_item(region, "regimes", i);
    fp_html(page, "<tr><td><code>%s</code></td>", fp_string_field(regime, "misses"));
    if (i)
      fp_html(page, "<td><code>%s</code></td>", fp_string_field(regime, "working_set_bytes"));
    else
      fp_html(page, "<td>while every reuse hits</td>");
    fp_html(page, "<td><code>%s</code></td><td>", joined(page, regime, "arrays", ", "));
    print_cliffs(page, region, i);
    fp_html(page, "%s</td><td>%s%s</td></tr>\n",
            json_is_true(json_object_get(regime, "gradual")) ? " (a gradual rise)" : "",
            joined(page, regime, "caches", ", "),
            fp_length_field(regime, "rising")
                ? fp_arena_printf(&page->arena, " (still rising in %s)",
                                  joined(page, regime, "rising", ", "))
                : "");
  }
  fp_html(page, "</table>\n");
}

/* A piecewise formula shows its usual case. */
static void print_formula(fp_page *page, const json_t *object, const char *key)
{
  const json_t *usual = fp_item(object, key, 0);
  const char *plain = fp_string_field(object, key);
  if (usual)
    fp_html(page, "<code>%s</code> <abbr class=\"note\" title=\"if %s\">usually</abbr>",
            fp_string_field(usual, "value"), fp_string_field(usual, "when"));
  else
    fp_html(page, "<code>%s</code>", *plain ? plain : "?");
}

/* "125 KiB, fits L2" for the lines in the field "key", or "" if the sizes are not known. */
static const char *fit_text(fp_page *page, const json_t *object, const char *key)
{
  if (!json_object_get(object, key))
    return "";
  double bytes = fp_number_field(object, key) * (double)page->machine->caches[0].line;
  const char *cache = fp_string_field(object, "fits");
  return fp_arena_printf(&page->arena, "%s%s, fits %s",
                         json_is_true(json_object_get(object, "reuse_distance_varies")) ? "up to "
                                                                                        : "",
                         fp_bytes_text(&page->arena, bytes), *cache ? cache : "no cache");
}

static bool share_a_row(const json_t *a, const json_t *b)
{
  static const char *const keys[] = {"loop",
                                     "loop_id",
                                     "working_set_bytes",
                                     "references_per_iteration",
                                     "iterations",
                                     "reuse_distance_bytes",
                                     "reuse_distance_lines"};
  for (size_t i = 0; i < FP_LENGTH(keys); i++)
    if (json_object_get(a, keys[i]) != json_object_get(b, keys[i]) &&
        !json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
      return false;
  return b != NULL;
}

/* Print the pairs from "first" on that share its row, and return where they end. */
static size_t print_pairs(fp_page *page, const json_t *reuses, size_t first)
{
  enum { SHOWN_PAIRS = 2 };
  size_t end = first;
  for (; share_a_row(json_array_get(reuses, first), json_array_get(reuses, end)); end++) {
    const json_t *pair = json_array_get(reuses, end);
    if (end - first == SHOWN_PAIRS)
      fp_html(page, "<details><summary>more</summary>");
    fp_html(page, "<div><code>%s &rarr; %s</code></div>", fp_string_field(pair, "from"),
            fp_string_field(pair, "to"));
  }
  if (end - first > SHOWN_PAIRS)
    fp_html(page, "</details>");
  return end > first ? end : first + 1;
}

static void print_distance(fp_page *page, const json_t *row)
{
  static const char *const keys[] = {"iterations", "reuse_distance_bytes", "reuse_distance_lines"};
  for (size_t i = 0; i < FP_LENGTH(keys); i++) {
    const char *formula = fp_string_field(row, keys[i]);
    if (*formula)
      fp_html(page, "<td><code>%s</code></td>", formula);
    else
      fp_html(page, "<td><abbr title=\"not at these sizes, or too much work\">-</abbr></td>");
  }
  fp_html(page, "<td>%s</td>", fit_text(page, row, "reuse_distance_lines_value"));
}

static void print_reuse_table(fp_page *page, const json_t *reuses, bool is_tiled)
{
  bool has_sizes = false;
  for (size_t i = 0; i < json_array_size(reuses); i++)
    has_sizes |= json_object_get(json_array_get(reuses, i), "fits") != NULL;
  fp_html(page, "<table class=\"reuses\"><tr><th>loop</th><th>reuse</th>"
                "<th>working set (bytes)</th><th>references</th>");
  if (!is_tiled)
    fp_html(page, "<th>span</th><th>distance (bytes)</th><th>distance (lines)</th><th>%s</th>",
            has_sizes ? "at these sizes" : "");
  fp_html(page, "</tr>\n");
  for (size_t i = 0; i < json_array_size(reuses);) {
    const json_t *row = json_array_get(reuses, i);
    const char *loop = fp_string_field(row, "loop");
    fp_html(page, "<tr><td><code>%s</code></td><td>", *loop ? loop : "none");
    i = print_pairs(page, reuses, i);
    fp_html(page, "</td><td>");
    print_formula(page, row, "working_set_bytes");
    fp_html(page, "</td><td>");
    print_formula(page, row, "references_per_iteration");
    fp_html(page, "</td>");
    if (!is_tiled)
      print_distance(page, row);
    fp_html(page, "</tr>\n");
  }
  fp_html(page, "</table>\n");
}

static void print_caveats(fp_page *page, const json_t *region)
{
  if (*fp_string_field(region, "assumes") &&
      strcmp(fp_string_field(region, "assumes"), "true") != 0)
    fp_html(page, "<p class=\"note\">Formulas assume %s.</p>\n",
            fp_string_field(region, "assumes"));
  if (json_object_get(region, "reuses_omit_edges"))
    fp_html(page, "<p class=\"note\">Reuses at the edges of loops are left out.</p>\n");
  bool has_conflicts = false;
  for (unsigned level = 0; level < page->machine->cache_count; level++) {
    const json_t *cache = fp_item(region, "caches", level);
    has_conflicts |= 10 * fp_number_field(cache, "conflict") > fp_number_field(cache, "misses");
  }
  if (has_conflicts)
    fp_html(page, "<p class=\"note\">&ldquo;Fits&rdquo; holds for a fully associative cache: here "
                  "set conflicts evict data that fits.</p>\n");
}

void fp_html_reuses(fp_page *page, const json_t *region)
{
  const json_t *reuses = json_object_get(region, "reuses");
  const char *fit = fit_text(page, region, "footprint_lines_value");
  fp_html(page, "<h3>Reuses, with one iteration of the carrying loop and their distances</h3>\n");
  if (json_array_size(reuses))
    print_reuse_table(page, reuses, false);
  else
    fp_html(page, "<p>%s</p>\n",
            json_is_null(reuses) ? "Unknown: finding them took too much work."
                                 : "No loop reuses an element.");
  fp_html(page, "<p>The whole region touches ");
  print_formula(page, region, "footprint_bytes");
  fp_html(page, " bytes%s%s.</p>\n", *fit ? "; in lines " : "", fit);
  print_caveats(page, region);
  for (size_t i = 0; i < fp_length_field(region, "tiled"); i++) {
    const json_t *tiled = fp_item(region, "tiled", i);
    fp_html(page, "<details><summary>If it were tiled, for a full tile of ");
    for (size_t k = 0; k < fp_length_field(tiled, "tile_loops"); k++)
      fp_html(page, "%s%s", k ? " \u00d7 " : "",
              fp_string_field(fp_item(tiled, "tile_loops", k), "size"));
    fp_html(page, "</summary>\n");
    print_reuse_table(page, json_object_get(tiled, "reuses"), true);
    fp_html(page, "</details>\n");
  }
}
