/* A union is measured by a sweep along each subscript in turn: between two ends of boxes, every
 * row holds the same boxes. Lines are the mean over the places in a line where a row can start. */
#include "model/cost/footprint.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* fmin and fmax are calls, because of NaN, and this is the search's innermost work. */
static double least(double a, double b)
{
  return a < b ? a : b;
}

static double most(double a, double b)
{
  return a > b ? a : b;
}

/* The widest gap in a side that saves nothing. */
static double slack(const fp_geometry *geometry, unsigned dimension)
{
  return dimension + 1 == geometry->rank ? geometry->line - geometry->grain : 0;
}

static void repeat_side(fp_box_side *side, double step, double trips, double gap)
{
  double length = fabs(step) * (trips - 1);
  *(step < 0 ? &side->low : &side->high) += step * (trips - 1);
  if (fabs(step) <= side->width + gap)
    side->width += length;
  else
    side->count *= trips;
  if (side->count * (side->width + gap) >= side->high - side->low + gap)
    *side = (fp_box_side){side->low, side->high, side->high - side->low, 1};
}

void fp_box_repeat(fp_box *box, const fp_geometry *geometry, const double *steps, double trips)
{
  bool is_apart = false;
  for (unsigned r = 0; r < geometry->rank; r++) {
    fp_box_side *side = &box->sides[r];
    /* On a diagonal, each trip has rows of its own, and they get no longer. */
    if (steps[r] == 0 || (is_apart && side->width <= 1 + slack(geometry, r)))
      continue;
    is_apart |= fabs(steps[r]) >= side->width;
    repeat_side(side, steps[r], trips, slack(geometry, r));
  }
}

static fp_box_side hull_of(fp_box_side a, fp_box_side b)
{
  fp_box_side hull = {least(a.low, b.low), most(a.high, b.high), 0, least(a.count, b.count)};
  const fp_box_side *dense = a.count <= b.count ? &a : &b;
  hull.width = dense->width + ((hull.high - hull.low) - (dense->high - dense->low));
  return hull;
}

/* Whether the hull of two boxes holds hardly more than they do. */
static bool make_one_box(const fp_box *a, const fp_box *b, const fp_geometry *geometry)
{
  unsigned differences = 0;
  for (unsigned r = 0; r < geometry->rank; r++) {
    const fp_box_side *x = &a->sides[r], *y = &b->sides[r];
    double gap = slack(geometry, r);
    if (x->count == y->count && fabs(x->low - y->low) <= gap && fabs(x->high - y->high) <= gap)
      continue;
    if (differences++ || x->count > 1 || y->count > 1 ||
        most(x->low, y->low) > least(x->high, y->high) + gap)
      return false;
  }
  return true;
}

void fp_box_union_add(fp_box_union *all, const fp_geometry *geometry, const fp_box *box)
{
  size_t bytes = geometry->rank * sizeof *box->sides;
  fp_box own;
  memcpy(&own, box, bytes);
  for (unsigned i = all->count; i-- > 0;) {
    if (all->count < FP_MOST_BOXES && !make_one_box(&all->boxes[i], &own, geometry))
      continue;
    for (unsigned r = 0; r < geometry->rank; r++)
      own.sides[r] = hull_of(own.sides[r], all->boxes[i].sides[r]);
    memmove(&all->boxes[i], &all->boxes[--all->count], bytes);
    i = all->count;
  }
  memcpy(&all->boxes[all->count++], &own, bytes);
}

/* A footprint, and the bytes that it lies between. */
typedef struct {
  fp_footprint size;
  double begin, end;
} part;

static double units_in(double bytes, double unit, const fp_geometry *geometry)
{
  return (most(0, bytes - geometry->grain) / unit) + 1;
}

/* Pieces that lie close share their lines and pages. */
static void limit_to_hull(part *whole, const fp_geometry *geometry)
{
  double lines = units_in(whole->end - whole->begin, geometry->line, geometry);
  whole->size.pages =
      least(whole->size.pages, units_in(whole->end - whole->begin, geometry->page, geometry));
  if (whole->size.lines >= lines) {
    whole->size.lines = lines;
    whole->size.runs = whole->size.set_share = 1;
  }
}

/* If "period" copies come back nearly to the same set, all lie in so many clusters. The periods
 * that come closest are the denominators of the continued fraction of spacing / way. */
static double share_of_sets(const part *one, double spacing, double copies,
                            const fp_geometry *geometry)
{
  if (copies <= 2 || spacing > 0x1p60)
    return one->size.set_share;
  double own =
      one->size.runs > 1 ? one->size.set_share : one->size.lines * geometry->line / geometry->way;
  double share = 1;
  int64_t wider = (int64_t)geometry->way, drift = (int64_t)spacing % wider;
  for (int64_t shorter = 0, period = 1; (double)period * own < 1 && (double)period < copies;) {
    double slide = (copies - (double)period) * (double)drift / geometry->way;
    share = least(share, ((double)period * own) + slide);
    if (!drift)
      break;
    int64_t next = shorter + (wider / drift * period), rest = wider % drift;
    shorter = period;
    period = next;
    wider = drift;
    drift = rest;
  }
  return share;
}

static part copies_of(part one, double spacing, double copies, const fp_geometry *geometry)
{
  part all = {{one.size.lines * copies, one.size.pages * copies, one.size.runs * copies,
               share_of_sets(&one, spacing, copies, geometry)},
              one.begin,
              one.end + (spacing * most(0, copies - 1))};
  limit_to_hull(&all, geometry);
  return all;
}

static double period_of(const fp_box_side *side)
{
  return side->count > 1 ? (side->high - side->low - side->width) / (side->count - 1) : 1;
}

static part row_part(const fp_box_side *side, const fp_geometry *geometry)
{
  double grain = geometry->grain;
  double begin = floor(side->low / grain) * grain;
  double bytes = (ceil((side->low + side->width) / grain) * grain) - begin;
  part one = {
      {units_in(bytes, geometry->line, geometry), units_in(bytes, geometry->page, geometry), 1, 1},
      begin,
      begin + bytes};
  return side->count > 1 ? copies_of(one, round(period_of(side)), side->count, geometry) : one;
}

static void add_part(part *sum, part term, double offset)
{
  bool is_first = sum->size.lines == 0;
  sum->begin = is_first ? term.begin + offset : least(sum->begin, term.begin + offset);
  sum->end = is_first ? term.end + offset : most(sum->end, term.end + offset);
  if (term.size.lines > sum->size.lines)
    sum->size.set_share = term.size.set_share;
  sum->size.lines += term.size.lines;
  sum->size.pages += term.size.pages;
  sum->size.runs += term.size.runs;
}

fp_footprint fp_box_footprint(const fp_box *box, const fp_geometry *geometry)
{
  part whole = row_part(&box->sides[geometry->rank - 1], geometry);
  for (unsigned r = geometry->rank - 1; r-- > 0;) {
    const fp_box_side *side = &box->sides[r];
    if (side->width > 1)
      whole = copies_of(whole, geometry->pitches[r], side->width, geometry);
    if (side->count > 1)
      whole =
          copies_of(whole, geometry->pitches[r] * round(period_of(side)), side->count, geometry);
  }
  return whole.size;
}

/* One row of the boxes in "present", a bit each. */
static part union_of_row(const fp_box_union *all, unsigned present, const fp_geometry *geometry)
{
  unsigned last = geometry->rank - 1;
  part sum = {0};
  while (present) {
    fp_box_side side = all->boxes[__builtin_ctz(present)].sides[last];
    present &= present - 1;
    for (unsigned left = present; left; left &= left - 1) {
      const fp_box_side *other = &all->boxes[__builtin_ctz(left)].sides[last];
      if (side.count > 1 || other->count > 1 ||
          most(side.low, other->low) > least(side.high, other->high) + slack(geometry, last))
        continue;
      side = hull_of(side, *other);
      present &= ~(left & -left);
    }
    add_part(&sum, row_part(&side, geometry), 0);
  }
  limit_to_hull(&sum, geometry);
  return sum;
}

/* The boxes that hold the rows from one end of a box up to the next. */
typedef struct {
  unsigned present;
  double end;
  double fill; /* the share of those rows that they touch */
} slab;

static slab slab_from(const fp_box_union *all, unsigned present, unsigned dimension, double begin)
{
  slab found = {.end = INFINITY};
  double phase = 0;
  for (; present; present &= present - 1) {
    const fp_box_side *side = &all->boxes[__builtin_ctz(present)].sides[dimension];
    if (side->high <= begin)
      continue;
    found.end = least(found.end, side->low > begin ? side->low : side->high);
    if (side->low > begin)
      continue;
    double fill = side->count > 1 ? side->width / period_of(side) : 1;
    /* Even and odd rows, say, fill each other's gaps. */
    bool is_between = found.present && fill < 1 && fmod(side->low - phase, period_of(side)) != 0;
    found.fill = least(1, is_between ? found.fill + fill : most(found.fill, fill));
    phase = found.present ? phase : side->low;
    found.present |= present & -present;
  }
  return found;
}

static part union_from(const fp_box_union *all, unsigned present, unsigned dimension,
                       const fp_geometry *geometry)
{
  if (dimension + 1 == geometry->rank)
    return union_of_row(all, present, geometry);
  part sum = {0};
  double pitch = geometry->pitches[dimension];
  for (double begin = -INFINITY; begin < INFINITY;) {
    slab own = slab_from(all, present, dimension, begin);
    if (own.present) {
      part row = union_from(all, own.present, dimension + 1, geometry);
      add_part(&sum,
               copies_of(row, pitch * round(1 / own.fill), (own.end - begin) * own.fill, geometry),
               begin * pitch);
    }
    begin = own.end;
  }
  limit_to_hull(&sum, geometry);
  return sum;
}

fp_footprint fp_box_union_footprint(const fp_box_union *all, const fp_geometry *geometry)
{
  if (all->count == 1)
    return fp_box_footprint(all->boxes, geometry);
  return all->count ? union_from(all, (1U << all->count) - 1, 0, geometry).size : (fp_footprint){0};
}
