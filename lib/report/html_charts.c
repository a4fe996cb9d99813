/* Charts in SVG, with two logarithmic axes. */
#include "report/markup.h"
#include "support/number.h"

#include <math.h>

enum { WIDTH = 540, HEIGHT = 310, LEFT = 62, RIGHT = 520, TOP = 26, BOTTOM = 264 };
enum { MAX_TICKS = 7, COLOURS = 4 };

typedef const char *tick_text(double value, fp_arena *arena);

typedef struct {
  double base; /* ticks are at its powers */
  tick_text *text;
  const char *title;
  double low, high; /* 0 until something is included */
} axis;

typedef struct {
  fp_page *page;
  axis x, y;
} chart;

static void include(axis *a, double value)
{
  if (value <= 0)
    return;
  a->low = a->low > 0 ? fmin(a->low, value) : value;
  a->high = fmax(a->high, value);
}

static double fraction(const axis *a, double value)
{
  return log(fmin(fmax(value, a->low), a->high) / a->low) / log(a->high / a->low);
}

static double x_of(const chart *c, double value)
{
  return LEFT + ((RIGHT - LEFT) * fraction(&c->x, value));
}

static double y_of(const chart *c, double value)
{
  return BOTTOM - ((BOTTOM - TOP) * fraction(&c->y, value));
}

static const char *percent_text(double ratio, fp_arena *arena)
{
  return fp_arena_printf(arena, "%.3g%%", 100 * ratio);
}

static const char *size_text(double size, fp_arena *arena)
{
  return size < 1e5 ? fp_arena_printf(arena, "%.0f", size) : fp_rough_text(size, arena);
}

static const char *bytes_text(double bytes, fp_arena *arena)
{
  return fp_bytes_text(arena, bytes);
}

static void draw_ticks(const chart *c, const axis *a)
{
  int first = (int)ceil((log(a->low) / log(a->base)) - 1e-6);
  int last = (int)floor((log(a->high) / log(a->base)) + 1e-6);
  for (int power = first; power <= last; power += 1 + ((last - first) / MAX_TICKS)) {
    double value = pow(a->base, power);
    const char *text = a->text(value, &c->page->arena);
    if (a == &c->x)
      fp_html(c->page,
              "<path class=\"grid\" d=\"M%.0f %dV%d\"/>"
              "<text x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
              x_of(c, value), TOP, BOTTOM, x_of(c, value), BOTTOM + 17, text);
    else
      fp_html(c->page,
              "<path class=\"grid\" d=\"M%d %.0fH%d\"/>"
              "<text x=\"%d\" y=\"%.0f\" text-anchor=\"end\">%s</text>\n",
              LEFT, y_of(c, value), RIGHT, LEFT - 6, y_of(c, value) + 4, text);
  }
}

/* Return false if there is nothing to draw. */
static bool begin_chart(chart *c, const char *heading)
{
  if (c->x.high <= c->x.low || c->y.low <= 0)
    return false;
  c->y.low = pow(10, floor(log10(c->y.low) - 0.02));
  /* A value just above a power of ten does not get a whole decade. */
  c->y.high = fmax(c->y.high, pow(10, ceil(log10(c->y.high) - 0.1)));
  c->y.high = fmax(c->y.high, 10 * c->y.low);
  fp_html(c->page,
          "<figure><h3>%s</h3>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">"
          "<g class=\"axis\">\n",
          heading, WIDTH, HEIGHT, heading);
  draw_ticks(c, &c->x);
  draw_ticks(c, &c->y);
  fp_html(
      c->page,
      "<path d=\"M%d %dV%dH%d\"/><text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text></g>\n",
      LEFT, TOP, BOTTOM, RIGHT, (LEFT + RIGHT) / 2, HEIGHT - 8, c->x.title);
  return true;
}

static void draw_marker(const chart *c, double value, const char *class, const char *label)
{
  fp_html(c->page,
          "<g class=\"%s\"><path class=\"marker\" d=\"M%.0f %dV%d\"/>"
          "<text x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">%s</text></g>\n",
          class, x_of(c, value), TOP - 4, BOTTOM, x_of(c, value), TOP - 9, label);
}

static const char *colour(fp_page *page, size_t level)
{
  return fp_arena_printf(&page->arena, "c%zu", level % COLOURS);
}

void fp_html_miss_ratio_chart(fp_page *page, const json_t *region)
{
  const json_t *locality = json_object_get(region, "locality");
  const json_t *curve = json_object_get(locality, "miss_ratio_curve");
  const fp_machine *machine = page->machine;
  chart c = {page,
             {.base = 4, .text = bytes_text, .title = "cache size"},
             {.base = 10, .text = percent_text}};
  for (size_t i = 0; i < json_array_size(curve); i++) {
    include(&c.x, fp_number_field(json_array_get(curve, i), "bytes"));
    include(&c.y, fp_number_field(json_array_get(curve, i), "miss_ratio"));
  }
  for (unsigned level = 0; level < machine->cache_count; level++)
    include(&c.x, 4 * (double)machine->caches[level].bytes);
  if (!begin_chart(&c, "Miss ratio against cache size"))
    return;
  for (unsigned level = 0; level < machine->cache_count; level++)
    draw_marker(&c, (double)machine->caches[level].bytes, colour(page, level),
                machine->caches[level].name);
  fp_html(page, "<path class=\"curve\" d=\"");
  for (size_t i = 0; i < json_array_size(curve); i++)
    fp_html(page, "%s%.0f %.0f", i ? "L" : "M",
            x_of(&c, fp_number_field(json_array_get(curve, i), "bytes")),
            y_of(&c, fp_number_field(json_array_get(curve, i), "miss_ratio")));
  fp_html(page, "H%d\"/>\n", RIGHT);
  for (unsigned level = 0; level < machine->cache_count; level++) {
    const json_t *cache = fp_item(region, "caches", level);
    double ratio = fp_number_field(cache, "misses") / fmax(1, fp_number_field(cache, "accesses"));
    fp_html(page,
            "<circle class=\"%s\" cx=\"%.0f\" cy=\"%.0f\" r=\"4\"><title>%s: %s</title></circle>\n",
            colour(page, level), x_of(&c, (double)machine->caches[level].bytes), y_of(&c, ratio),
            machine->caches[level].name, percent_text(ratio, &page->arena));
  }
  fp_html(
      page,
      "</svg><figcaption class=\"note\">The curve is %s for a fully associative cache. Dots are "
      "this machine's caches: one above the curve has conflict misses%s.</figcaption></figure>\n",
      json_is_true(json_object_get(locality, "exact")) ? "exact" : "an estimate",
      fp_number_field(region, "threads") > 1 ? " or invalidations" : "");
}

static axis axis_for(double bytes, const char *title)
{
  return bytes ? (axis){.base = 4, .text = bytes_text, .title = title}
               : (axis){.base = 10, .text = fp_rough_text, .title = title};
}

static double scaled(const json_t *item, const char *key, double bytes)
{
  return fp_number_field(item, key) * fmax(1, bytes);
}

/* A bar of the values 3 and 4 starts at 2, so that bars meet. */
static double left_edge(const json_t *item, const fp_plot *plot)
{
  return fmax(0.7, fp_number_field(item, plot->from) - 1) * fmax(1, plot->x_bytes);
}

void fp_html_plot(fp_page *page, const json_t *object, const fp_plot *plot)
{
  size_t count = fp_length_field(object, plot->list);
  chart c = {page, axis_for(plot->x_bytes, plot->x_title), axis_for(plot->y_bytes, NULL)};
  for (size_t i = 0; i < count; i++) {
    const json_t *item = fp_item(object, plot->list, i);
    include(&c.x, plot->from ? left_edge(item, plot) : 0);
    include(&c.x, scaled(item, plot->x, plot->x_bytes));
    include(&c.y, scaled(item, plot->y, plot->y_bytes));
  }
  if (!begin_chart(&c, plot->heading))
    return;
  fp_html(page, "<path class=\"c0 %s\" d=\"", plot->from ? "columns" : "curve");
  const char *move = "M";
  for (size_t i = 0; i < count; i++) {
    const json_t *item = fp_item(object, plot->list, i);
    double x = x_of(&c, scaled(item, plot->x, plot->x_bytes));
    double y = y_of(&c, scaled(item, plot->y, plot->y_bytes));
    if (fp_number_field(item, plot->y) <= 0)
      continue;
    if (plot->from)
      fp_html(page, "M%.0f %dV%.0fH%.0fV%d", x_of(&c, left_edge(item, plot)), BOTTOM, y, x, BOTTOM);
    else
      fp_html(page, "%s%.0f %.0f", move, x, y);
    move = "L";
  }
  fp_html(page, "\"/></svg></figure>\n");
}

static double coordinate(const json_t *cache, size_t point, size_t index)
{
  return fp_number_of(json_array_get(fp_item(cache, "points", point), index));
}

/* Misses grow so fast with the size that only their ratio to the accesses shows a cliff well. */
static double height_of(const json_t *cache, size_t point, bool as_ratio)
{
  double misses = coordinate(cache, point, 1);
  return as_ratio ? fmin(1, misses / coordinate(cache, point, 2)) : misses;
}

static bool knows_accesses(const json_t *curves)
{
  bool answer = true;
  for (size_t level = 0; level < fp_length_field(curves, "caches"); level++)
    for (size_t i = 0; i < fp_length_field(fp_item(curves, "caches", level), "points"); i++)
      answer &= coordinate(fp_item(curves, "caches", level), i, 2) > 0;
  return answer;
}

static void draw_cache(const chart *c, const json_t *cache, size_t level, bool as_ratio)
{
  /* Caches in one regime share a curve, so each is drawn a little below the one before. */
  double offset = 2 * (double)level;
  size_t count = fp_length_field(cache, "points");
  fp_html(c->page, "<g class=\"%s\"><path class=\"curve\" d=\"", colour(c->page, level));
  for (size_t i = 0; i < count; i++)
    fp_html(c->page, "%s%.0f %.0f", i ? "L" : "M", x_of(c, coordinate(cache, i, 0)),
            y_of(c, height_of(cache, i, as_ratio)) + offset);
  fp_html(c->page, "\"/>\n");
  for (size_t k = 0; k < fp_length_field(cache, "cliffs"); k++) {
    const json_t *cliff = fp_item(cache, "cliffs", k);
    double size = fp_number_field(cliff, "size");
    size_t after = 0;
    while (after + 1 < count && coordinate(cache, after, 0) <= size)
      after++;
    double x = x_of(c, size);
    double y = y_of(c, height_of(cache, after, as_ratio)) + offset;
    fp_html(
        c->page,
        "<circle class=\"cliff\" cx=\"%.0f\" cy=\"%.0f\" r=\"4\"><title>%s stops fitting %s above "
        "%.0f</title></circle><text x=\"%.0f\" y=\"%.0f\" text-anchor=\"end\">%.0f</text>\n",
        x, y, fp_string_field(cliff, "array"), fp_string_field(cache, "name"), size, x - 5,
        y + (y < TOP + 12 ? 16 : -6 - offset), size);
  }
  fp_html(c->page, "</g>\n");
}

void fp_html_size_chart(fp_page *page, const json_t *region)
{
  const json_t *curves = json_object_get(region, "size_curves");
  bool as_ratio = knows_accesses(curves);
  chart c = {page,
             {.base = 4, .text = size_text, .title = fp_string_field(curves, "label")},
             {.base = 10, .text = as_ratio ? percent_text : fp_rough_text}};
  for (size_t level = 0; level < fp_length_field(curves, "caches"); level++) {
    const json_t *cache = fp_item(curves, "caches", level);
    for (size_t i = 0; i < fp_length_field(cache, "points"); i++) {
      include(&c.x, coordinate(cache, i, 0));
      include(&c.y, height_of(cache, i, as_ratio));
    }
  }
  if (!begin_chart(&c, as_ratio ? "Misses per access against problem size"
                                : "Misses against problem size"))
    return;
  double current = fp_number_field(curves, "current");
  if (current >= c.x.low && current <= c.x.high)
    draw_marker(&c, current, "axis", fp_arena_printf(&page->arena, "now: %.0f", current));
  double largest_run = fp_number_field(curves, "largest_run");
  if (largest_run > 0)
    draw_marker(&c, largest_run, "axis", "largest run");
  for (size_t level = 0; level < fp_length_field(curves, "caches"); level++)
    draw_cache(&c, fp_item(curves, "caches", level), level, as_ratio);
  fp_html(page, "</svg><figcaption class=\"note\">");
  for (size_t level = 0; level < fp_length_field(curves, "caches"); level++)
    fp_html(page, "<b class=\"%s\">&#9473; %s</b> ", colour(page, level),
            fp_string_field(fp_item(curves, "caches", level), "name"));
  fp_html(page, "&ensp;%s</figcaption></figure>\n",
          largest_run > 0 ? "Estimated from the runs."
                          : "Approximate, from the formulas below. Dots are cliffs: the last size "
                            "at which reused data fits.");
}

static const char *plain_text(double value, fp_arena *arena)
{
  return fp_arena_printf(arena, "%g", value);
}

/* A level's roof, and the region's dot under it. Speeds are in Gflop/s. */
static void draw_roof(const chart *c, const json_t *level, size_t index, double peak, double speed)
{
  double bandwidth = 1e-9 * fp_number_field(level, "bytes_per_second");
  double start = fmax(c->x.low, c->y.low / bandwidth);
  double balance = fp_number_field(level, "program_bytes_per_flop");
  fp_html(c->page, "<g class=\"%s\"><path class=\"curve\" d=\"M%.0f %.0fL%.0f %.0f\"/>\n",
          colour(c->page, index), x_of(c, start), y_of(c, start * bandwidth),
          x_of(c, peak / bandwidth), y_of(c, peak));
  /* Levels with the same traffic share a place, so outer ones are drawn smaller. */
  if (balance > 0)
    fp_html(c->page,
            "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"%.1f\"><title>%s: %.3g flops a byte, about %.3g "
            "Gflop/s</title></circle>\n",
            x_of(c, 1 / balance), y_of(c, speed), fmax(2, 8 - (1.7 * (double)index)),
            fp_string_field(level, "level"), 1 / balance, speed);
  fp_html(c->page, "</g>\n");
}

void fp_html_roofline(fp_page *page, const json_t *time)
{
  size_t levels = fp_length_field(time, "balance");
  double peak = 1e-9 * fp_number_field(time, "peak_flops_per_second"), first_ridge = INFINITY;
  double speed = 1e-9 * fp_number_field(time, "flops") / fp_number_field(time, "seconds");
  chart c = {page,
             {.base = 10, .text = plain_text, .title = "flops for each byte of a level's traffic"},
             {.base = 10, .text = plain_text}};
  include(&c.y, 1.3 * peak);
  include(&c.y, speed);
  for (size_t i = 0; i < levels; i++) {
    double ridge = 1 / fp_number_field(fp_item(time, "balance", i), "machine_bytes_per_flop");
    double balance = fp_number_field(fp_item(time, "balance", i), "program_bytes_per_flop");
    first_ridge = fmin(first_ridge, ridge);
    include(&c.x, ridge);
    include(&c.x, balance > 0 ? 1 / balance : 0);
  }
  c.x.low /= 4;
  c.x.high *= 4;
  if (!begin_chart(&c, "Roofline of one thread, in Gflop/s"))
    return;
  fp_html(page,
          "<path class=\"curve\" d=\"M%.0f %.0fH%d\"/><text x=\"%d\" y=\"%.0f\" "
          "text-anchor=\"end\">peak: %.3g</text>\n",
          x_of(&c, first_ridge), y_of(&c, peak), RIGHT, RIGHT, y_of(&c, peak) - 6, peak);
  for (size_t i = 0; i < levels; i++)
    draw_roof(&c, fp_item(time, "balance", i), i, peak, speed);
  fp_html(page, "</svg><figcaption class=\"note\">");
  for (size_t i = 0; i < levels; i++)
    fp_html(page, "<b class=\"%s\">&#9473; %s</b> ", colour(page, i),
            fp_string_field(fp_item(time, "balance", i), "level"));
  fp_html(
      page,
      "&ensp;Lines are measured. Dots are the estimate for a warm run, each under the line of its "
      "colour.</figcaption></figure>\n");
}
