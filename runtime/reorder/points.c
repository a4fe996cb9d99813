/* Ordering points along a Hilbert curve through the cube around them. Points that fall in one cell
 * get a curve through their own cube, so that a far outlier does not blur all the others. */
#include "checks.h"
#include "curve.h"
#include "sort.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  fp_tuples points;
  fp_curve curves[FP_MAX_DIMENSIONS]; /* by dimensions, less one */
  fp_keyed *spare;
} ordering;

/* Has only the axes on which the points differ: a plane in space gets a plane's curve. */
typedef struct {
  unsigned dimensions, axes[FP_MAX_DIMENSIONS];
  double low[FP_MAX_DIMENSIONS], side;
} cube;

static double coordinate(const fp_tuples *points, size_t point, unsigned axis)
{
  fp_field_value value;
  if (points->size == sizeof(float)) {
    memcpy(&value, fp_tuple_field(points, point, axis), sizeof(float));
    return value.single;
  }
  memcpy(&value, fp_tuple_field(points, point, axis), sizeof(double));
  return value.twice;
}

/* Halved, so that no difference overflows. */
static double half_coordinate(const fp_tuples *points, size_t point, unsigned axis)
{
  return coordinate(points, point, axis) / 2;
}

static bool is_finite(const fp_tuples *points, size_t point)
{
  for (unsigned axis = 0; axis < points->width; axis++)
    if (!isfinite(coordinate(points, point, axis)))
      return false;
  return true;
}

static cube cube_around(const fp_tuples *points, const fp_keyed *items, size_t count)
{
  cube around = {0};
  for (unsigned axis = 0; axis < points->width; axis++) {
    double low = DBL_MAX, high = -DBL_MAX;
    for (size_t i = 0; i < count; i++) {
      double value = half_coordinate(points, items[i].position, axis);
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
    if (high - low > around.side)
      around.side = high - low;
    if (high - low > 0) {
      around.low[around.dimensions] = low;
      around.axes[around.dimensions++] = axis;
    }
  }
  return around;
}

static uint64_t key_of(const ordering *o, const cube *around, size_t point)
{
  unsigned bits = around->dimensions > 2 ? 64 / around->dimensions : 32;
  double cells = (double)(UINT64_C(1) << bits);
  uint32_t cell[FP_MAX_DIMENSIONS];
  for (unsigned i = 0; i < around->dimensions; i++) {
    double offset = half_coordinate(&o->points, point, around->axes[i]) - around->low[i];
    double scaled = offset / around->side * cells;
    cell[i] = (uint32_t)(scaled < cells ? scaled : cells - 1);
  }
  return fp_curve_position(&o->curves[around->dimensions - 1], cell, around->dimensions, bits);
}

/* Each level shrinks the cube 2^16 times or more, which bounds the depth. */
static void sort_along_curve(const ordering *o, fp_keyed *items, size_t count)
{
  cube around = cube_around(&o->points, items, count);
  if (!around.dimensions)
    return;
  for (size_t i = 0; i < count; i++)
    items[i].key = key_of(o, &around, items[i].position);
  fp_sort_keyed(items, o->spare, count);
  for (size_t start = 0, end = 0; start < count; start = end) {
    while (end < count && items[end].key == items[start].key)
      end++;
    if (end - start > 1)
      sort_along_curve(o, items + start, end - start);
  }
}

bool fp_order_by_hilbert(const fp_points *points, size_t *order, fp_error *error)
{
  ordering o;
  if (!fp_tuples_of_points(points, &o.points, error) ||
      !fp_reorder_is_given(order, points->count, "order", error))
    return false;
  size_t count = points->count;
  fp_keyed *items = fp_reorder_allocate(count, 2 * sizeof *items, error);
  if (!items)
    return false;
  o.spare = items + count;
  for (unsigned i = 0; i < points->dimensions; i++)
    fp_curve_init(&o.curves[i], i + 1);

  size_t finite = 0;
  for (size_t point = 0; point < count; point++)
    if (is_finite(&o.points, point))
      items[finite++].position = point;
  if (finite)
    sort_along_curve(&o, items, finite);
  for (size_t i = 0; i < finite; i++)
    order[i] = items[i].position;
  for (size_t point = 0, placed = finite; placed < count; point++)
    if (!is_finite(&o.points, point))
      order[placed++] = point;
  free(items);
  return true;
}
