/* A layout decision in words. */
#include "optimize/layout/change.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_JOINED_NAME = 20 };

const char *fp_layout_place(const char *file, fp_position position, fp_arena *arena)
{
  return position.line ? fp_arena_printf(arena, "%s:%u:%u: ", file, position.line, position.column)
                       : fp_arena_printf(arena, "%s: ", file);
}

/* "x, y and z" */
static const char *member_names(const fp_layout_change *change, fp_arena *arena)
{
  const char *names = change->members.items[0].array->name;
  for (size_t m = 1; m < change->members.count; m++)
    names = fp_arena_printf(arena, "%s%s%s", names, m + 1 < change->members.count ? ", " : " and ",
                            change->members.items[m].array->name);
  return names;
}

const char *fp_group_name(const fp_layout_change *change, fp_arena *arena)
{
  if (change->name)
    return change->name;
  const char *first = change->members.items[0].array->name;
  const char *name = first;
  for (size_t m = 1; m < change->members.count; m++)
    name = fp_arena_printf(arena, "%s_%s", name, change->members.items[m].array->name);
  return strlen(name) <= MAX_JOINED_NAME ? name : fp_arena_printf(arena, "%s_group", first);
}

static const char *extents(const fp_surveyed_array *array, unsigned from, unsigned to,
                           fp_arena *arena)
{
  const char *text = "";
  for (unsigned d = from; d < to; d++)
    text = fp_arena_printf(arena, "%s[%s]", text,
                           array->extent_texts[d] ? array->extent_texts[d] : "");
  return text;
}

static const char *group_declaration(const fp_layout_change *change, fp_arena *arena)
{
  const char *text = "struct {";
  for (size_t m = 0; m < change->members.count; m++) {
    const fp_surveyed_array *array = change->members.items[m].array;
    bool continues = m && strcmp(change->members.items[m - 1].array->type, array->type) == 0 &&
                     !strchr(array->type, '*');
    text = fp_arena_printf(arena, "%s%s%s%s %s%s", text,
                           !m          ? ""
                           : continues ? ","
                                       : ";",
                           continues ? "" : " ", continues ? "" : array->type, array->name,
                           extents(array, change->depth, array->rank, arena));
  }
  return fp_arena_printf(arena, "%s; } %s%s", text, fp_group_name(change, arena),
                         extents(change->members.items[0].array, 0, change->depth, arena));
}

static const char *split_declaration(const fp_layout_change *change, fp_arena *arena)
{
  const fp_surveyed_array *array = change->members.items[0].array;
  const char *text = "";
  for (unsigned part = 0; part < array->fields.count; part++) {
    const char *fields = "";
    size_t count = 0;
    for (size_t f = 0; f < array->fields.count; f++)
      if (change->parts[f] == part)
        fields = fp_arena_printf(arena, "%s%s%s", fields, count++ ? ", " : "",
                                 array->fields.items[f].name);
    if (count)
      text = fp_arena_printf(arena, "%s%s{%s}%s", text, part ? ", " : "", fields,
                             extents(array, 0, array->rank, arena));
  }
  return text;
}

const char *fp_layout_declaration(const fp_layout_change *change, fp_arena *arena)
{
  const fp_surveyed_array *array = change->members.items[0].array;
  if (change->kind == FP_SPLIT)
    return split_declaration(change, arena);
  if (change->kind != FP_PADDED)
    return group_declaration(change, arena);
  const char *row = array->extent_texts[array->rank - 1];
  bool is_operand = row && !strpbrk(row, "<>&|^?=");
  return fp_arena_printf(
      arena, is_operand ? "%s %s%s[%s + %" PRId64 "]" : "%s %s%s[(%s) + %" PRId64 "]", array->type,
      array->name, extents(array, 0, array->rank - 1, arena), row ? row : "row", change->padding);
}

static double bytes_below(const fp_layout_traffic *traffic, unsigned level)
{
  return traffic->fetched[level] + traffic->written_back[level];
}

static double traffic_ratio(const fp_layout_change *change, unsigned level)
{
  double before = bytes_below(&change->before, level);
  return before > 0 ? bytes_below(&change->after, level) / before : 1;
}

static const char *ratio_text(double ratio, fp_arena *arena)
{
  double percent = round(100 * (ratio - 1));
  if (percent == 0)
    return "about the same";
  return fp_arena_printf(arena, "%.0f%% %s", fabs(fmax(percent, -99)),
                         percent < 0 ? "less" : "more");
}

/* Tell of the outermost cache that the data outgrows and at which the change shows. The survey is
 * good for comparing layouts; amounts of traffic are for the miss model to give. */
static const char *prediction(const fp_layout_change *change, const fp_machine *machine,
                              fp_arena *arena)
{
  unsigned level = change->home ? change->home - 1 : 0;
  for (unsigned c = change->home; c-- > 0;)
    if (fabs(log(traffic_ratio(change, c))) > log(1.2)) {
      level = c;
      break;
    }
  return fp_arena_printf(
      arena, "estimated traffic between %s and %s%s: %s", machine->caches[level].name,
      level + 1 < machine->cache_count ? machine->caches[level + 1].name : "memory",
      change->guesses_sizes ? ", at guessed sizes" : "",
      ratio_text(traffic_ratio(change, level), arena));
}

const char *fp_explain_layout(const fp_layout_change *change, const fp_machine *machine,
                              bool is_done, fp_arena *arena)
{
  static const struct {
    const char *plain, *past, *manner;
  } words[] = {[FP_BY_ELEMENT] = {"regroup", "regrouped", " by element"},
               [FP_BY_ROW] = {"regroup", "regrouped", " by row"},
               [FP_PADDED] = {"pad", "padded", ""},
               [FP_SPLIT] = {"split", "split", ""}};
  const char *what =
      fp_arena_printf(arena, "%s%s", member_names(change, arena), words[change->kind].manner);
  const char *why = change->why_not.reason;
  if (why && change->why_not.position.line)
    why = fp_arena_printf(arena, "%s (line %u)", why, change->why_not.position.line);
  const char *numbers = prediction(change, machine, arena);
  if (change->verdict == FP_LAYOUT_DECLINED)
    return fp_arena_printf(arena, "%s %s %s: %s; %s", is_done ? "did not" : "do not",
                           words[change->kind].plain, what, why, numbers);
  const char *layout = fp_layout_declaration(change, arena);
  if (change->verdict == FP_LAYOUT_CHOSEN && is_done)
    return fp_arena_printf(arena, "%s %s%s, as %s; %s", words[change->kind].past, what,
                           change->is_forced ? " (forced)" : "", layout, numbers);
  const char *advice = fp_arena_printf(arena, "advice: %s %s, as %s; %s", words[change->kind].plain,
                                       what, layout, numbers);
  if (change->verdict == FP_LAYOUT_CHOSEN)
    return fp_arena_printf(arena, "%s; every use is visible", advice);
  return why ? fp_arena_printf(arena, "%s; left to you because %s", advice, why) : advice;
}
