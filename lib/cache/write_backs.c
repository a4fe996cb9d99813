/* The line leaves if any wait between two of its touches is too long, and there may be millions.
 * The longest are tried first. A set conflict can strike in any of the others, so their time is
 * halved until each part is too short to evict the line, or is a single wait. */
#include "cache/write_backs.h"

#include "cache/touch.h"

/* The most parts that are looked into. */
enum { PARTS = 256, PARTS_WITHOUT_SETS = 4 };

/* The longest waits on the way to "write" are those that leave the largest part of the nest that
 * holds only "touch", and those that enter the one that holds only "write". Move "touch" to where
 * one starts, and return whether it moved. */
static bool skip_towards(fp_judge *judge, int64_t line, fp_moment *touch, const fp_moment *write,
                         bool is_leaving)
{
  const fp_nest *nest = judge->memory->nest;
  unsigned level = fp_parting_level(nest, touch, write);
  bool same_trip = touch->at[level] == write->at[level];
  fp_window window;
  fp_window_between(&window, nest, touch, write);
  for (unsigned i = window.count; i-- > 0;) {
    const fp_stretch *stretch = &window.items[i];
    const fp_moment *owner = stretch->at == write->at ? write : touch;
    bool is_between =
        stretch->loop->level == level && (same_trip || stretch->first != owner->at[level]);
    fp_moment later;
    if ((is_between ? !is_leaving : owner == touch) &&
        fp_find_touch(judge->memory, stretch, (fp_touch_query){line, true, false}, &later)) {
      *touch = later;
      return true;
    }
  }
  return false;
}

/* Follow the longest waits, or all if the judge is exact. "has_skipped" says if any was left out.
 */
static unsigned survives_longest(fp_judge *judge, int64_t line, fp_moment touch,
                                 const fp_moment *write, unsigned resident, bool *has_skipped)
{
  for (int step = 0; resident & ~judge->never_evict; step++) {
    if (!judge->is_exact && step > 0)
      *has_skipped |= skip_towards(judge, line, &touch, write, step % 2);
    fp_moment next;
    bool has_more =
        fp_find_touch_between(judge->memory, &touch, write, (fp_touch_query){.line = line}, &next);
    resident &= ~fp_can_evict(judge, line, &touch, has_more ? &next : write, resident);
    if (!has_more)
      break;
    touch = next;
  }
  return resident;
}

/* Find a touch near the middle of the stretch. */
static bool find_middle_of(fp_memory *memory, const fp_stretch *stretch, int64_t line,
                           fp_moment *middle)
{
  fp_stretch early = *stretch;
  fp_stretch late = *stretch;
  early.last = early.first + ((early.last - early.first) / 2);
  late.first = early.last + 1;
  return fp_find_touch(memory, &early, (fp_touch_query){line, true, false}, middle) ||
         (late.first <= late.last &&
          fp_find_touch(memory, &late, (fp_touch_query){.line = line}, middle));
}

/* Find a touch between the two, in the outermost loop that has one. */
static bool find_middle(fp_memory *memory, int64_t line, const fp_moment *from, const fp_moment *to,
                        fp_moment *middle)
{
  fp_window window;
  fp_window_between(&window, memory->nest, from, to);
  for (unsigned rank = 0; rank < 2 * FP_LEVELS; rank++)
    for (const fp_stretch *stretch = window.items; stretch < window.items + window.count; stretch++)
      if ((2 * stretch->loop->level) + (stretch->first == stretch->last) == rank &&
          find_middle_of(memory, stretch, line, middle))
        return true;
  return false;
}

/* Return those of the caches "asked" that are seen to evict the line between the two touches. Each
 * part that is looked into costs one of "parts". */
static unsigned find_evictions(fp_judge *judge, int64_t line, const fp_moment *from,
                               const fp_moment *to, unsigned asked, int *parts)
{
  --*parts;
  asked = fp_can_evict(judge, line, from, to, asked);
  fp_moment middle;
  if (!asked || !find_middle(judge->memory, line, from, to, &middle))
    return asked;
  if (*parts < 2) {
    bool has_skipped = false;
    return asked & ~survives_longest(judge, line, *from, to, asked, &has_skipped);
  }
  int later = *parts / 2;
  *parts -= later;
  unsigned evicted = find_evictions(judge, line, from, &middle, asked, parts);
  *parts += later;
  if (asked & ~evicted)
    evicted |= find_evictions(judge, line, &middle, to, asked & ~evicted, parts);
  return evicted;
}

unsigned fp_stays_until(fp_judge *judge, int64_t line, const fp_moment *touch,
                        const fp_moment *write, unsigned resident)
{
  bool has_skipped = false;
  resident = survives_longest(judge, line, *touch, write, resident, &has_skipped);
  unsigned asked = resident & ~judge->never_evict;
  int parts = PARTS_WITHOUT_SETS;
  for (unsigned c = 0; c < judge->count; c++)
    if (asked >> c & 1 && fp_cache_sets(judge->caches[c]) > 1)
      parts = PARTS;
  if (has_skipped && asked)
    resident &= ~find_evictions(judge, line, touch, write, asked, &parts);
  return resident;
}
