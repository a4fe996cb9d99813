/* The orders that follow from an interaction list. */
#include "checks.h"
#include "curve.h"
#include "sort.h"

#include <stdlib.h>

bool fp_order_by_first_touch(const fp_interactions *list, size_t elements, size_t *order,
                             fp_error *error)
{
  fp_tuples tuples;
  if (!fp_tuples_of_list(list, elements, &tuples, error) ||
      !fp_reorder_is_given(order, elements, "order", error))
    return false;
  bool *is_placed = fp_reorder_allocate(elements, sizeof *is_placed, error);
  if (!is_placed)
    return false;
  memset(is_placed, 0, elements * sizeof *is_placed);

  size_t placed = 0;
  for (size_t row = 0; row < tuples.count; row++)
    for (unsigned member = 0; member < tuples.width; member++) {
      size_t element = fp_tuple_index(&tuples, row, member);
      if (!is_placed[element])
        order[placed++] = element;
      is_placed[element] = true;
    }
  for (size_t element = 0; element < elements; element++)
    if (!is_placed[element])
      order[placed++] = element;
  free(is_placed);
  return true;
}

/* The blocks of a tuple's lowest and highest members. */
static void find_cell(const fp_tuples *tuples, size_t row, size_t block, uint32_t cell[2])
{
  uint64_t low = UINT64_MAX, high = 0;
  for (unsigned member = 0; member < tuples->width; member++) {
    uint64_t index = fp_tuple_index(tuples, row, member);
    low = index < low ? index : low;
    high = index > high ? index : high;
  }
  cell[0] = low / block;
  cell[1] = high / block;
}

/* Pairs of blocks are visited along the curve too, which blocks for every larger cache at once. */
bool fp_order_interactions_by_blocks(const fp_interactions *list, size_t elements, size_t block,
                                     size_t *order, fp_error *error)
{
  if (!block)
    return FP_REFUSE(error, FP_BAD_USAGE, "block is 0");
  fp_tuples tuples;
  if (!fp_tuples_of_list(list, elements, &tuples, error) ||
      !fp_reorder_is_given(order, tuples.count, "order", error))
    return false;
  fp_keyed *items = fp_reorder_allocate(tuples.count, 2 * sizeof *items, error);
  if (!items)
    return false;

  uint64_t last = elements ? elements - 1 : 0;
  while (last / block > UINT32_MAX)
    block *= 2;
  unsigned bits = 0;
  while (last / block >> bits)
    bits++;
  fp_curve curve;
  fp_curve_init(&curve, 2);
  for (size_t row = 0; row < tuples.count; row++) {
    uint32_t cell[2];
    find_cell(&tuples, row, block, cell);
    items[row] = (fp_keyed){fp_curve_position(&curve, cell, 2, bits), row};
  }
  fp_sort_keyed(items, items + tuples.count, tuples.count);
  for (size_t row = 0; row < tuples.count; row++)
    order[row] = items[row].position;
  free(items);
  return true;
}

bool fp_order_interactions_by_hilbert(const fp_interactions *list, size_t elements, size_t *order,
                                      fp_error *error)
{
  return fp_order_interactions_by_blocks(list, elements, 1, order, error);
}
