/* Applying, undoing and inverting orders. */
#include "checks.h"

#include <stdlib.h>

/* Return the inverse of "order", to free, or NULL if it is not a permutation. */
static size_t *inverse_of(const size_t *order, size_t count, fp_error *error)
{
  if (!fp_reorder_is_given(order, count, "order", error))
    return NULL;
  size_t *inverse = fp_reorder_allocate(count, sizeof *inverse, error);
  if (!inverse)
    return NULL;
  memset(inverse, 0xff, count * sizeof *inverse);
  size_t i = 0;
  for (; i < count && order[i] < count && inverse[order[i]] == SIZE_MAX; i++)
    inverse[order[i]] = i;
  if (i == count)
    return inverse;
  if (order[i] >= count)
    fp_reorder_record(error, FP_BAD_INPUT, "order[%zu] is %zu, but there are %zu positions", i,
                      order[i], count);
  else
    fp_reorder_record(error, FP_BAD_INPUT, "order[%zu] and order[%zu] are both %zu",
                      inverse[order[i]], i, order[i]);
  free(inverse);
  return NULL;
}

static inline void gather(char *to, const char *from, size_t count, size_t size,
                          const size_t *order)
{
  for (size_t i = 0; i < count; i++)
    memcpy(to + i * size, from + order[i] * size, size);
}

static bool move_items(void *array, size_t count, size_t size, const size_t *order, bool is_undoing,
                       fp_error *error)
{
  if (!size)
    return FP_REFUSE(error, FP_BAD_USAGE, "size is 0");
  if (!count)
    return true;
  if (!fp_reorder_is_given(array, count, "array", error))
    return false;
  char *moved = fp_reorder_allocate(count, size, error);
  size_t *inverse = moved ? inverse_of(order, count, error) : NULL;
  if (!inverse) {
    free(moved);
    return false;
  }
  const size_t *sources = is_undoing ? inverse : order;
  /* A constant size turns the call of memcpy into a move. */
  if (size == 4)
    gather(moved, array, count, 4, sources);
  else if (size == 8)
    gather(moved, array, count, 8, sources);
  else
    gather(moved, array, count, size, sources);
  memcpy(array, moved, count * size);
  free(inverse);
  free(moved);
  return true;
}

bool fp_permute(void *array, size_t count, size_t size, const size_t *order, fp_error *error)
{
  return move_items(array, count, size, order, false, error);
}

bool fp_unpermute(void *array, size_t count, size_t size, const size_t *order, fp_error *error)
{
  return move_items(array, count, size, order, true, error);
}

static void set_index(const fp_tuples *tuples, size_t row, unsigned member, uint64_t index)
{
  char *to = (char *)fp_tuple_field(tuples, row, member);
  switch (tuples->size) {
  case 1:
    *(uint8_t *)to = index;
    break;
  case 2:
    memcpy(to, &(uint16_t){index}, 2);
    break;
  case 4:
    memcpy(to, &(uint32_t){index}, 4);
    break;
  default:
    memcpy(to, &index, 8);
  }
}

bool fp_renumber(const fp_interactions *list, size_t elements, const size_t *order, fp_error *error)
{
  fp_tuples tuples;
  if (!fp_tuples_of_list(list, elements, &tuples, error))
    return false;
  size_t *inverse = inverse_of(order, elements, error);
  if (!inverse)
    return false;
  for (size_t row = 0; row < tuples.count; row++)
    for (unsigned member = 0; member < tuples.width; member++)
      set_index(&tuples, row, member, inverse[fp_tuple_index(&tuples, row, member)]);
  free(inverse);
  return true;
}

bool fp_invert_order(const size_t *order, size_t count, size_t *inverse, fp_error *error)
{
  if (!count)
    return true;
  if (!fp_reorder_is_given(inverse, count, "inverse", error))
    return false;
  size_t *found = inverse_of(order, count, error);
  if (!found)
    return false;
  memcpy(inverse, found, count * sizeof *inverse);
  free(found);
  return true;
}
