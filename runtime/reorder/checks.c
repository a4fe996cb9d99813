#include "checks.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fp_reorder_record(fp_error *error, fp_status status, const char *format, ...)
{
  if (!error || error->status != FP_OK)
    return;
  error->status = status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void *fp_reorder_allocate(size_t count, size_t size, fp_error *error)
{
  void *room = NULL;
  if (count <= PTRDIFF_MAX / size)
    room = malloc(count ? count * size : size);
  if (!room)
    fp_reorder_record(error, FP_BAD_INPUT, "out of memory for %zu items of %zu bytes", count, size);
  return room;
}

bool fp_reorder_is_given(const void *array, size_t count, const char *name, fp_error *error)
{
  return array || !count || FP_REFUSE(error, FP_BAD_USAGE, "%s is NULL", name);
}

/* Check the starts, which the caller knows as "name", and fill in the stride. */
static bool locate_fields(fp_tuples *tuples, const char *name, fp_error *error)
{
  tuples->is_split = tuples->width > 1 && tuples->starts[1];
  unsigned starts = tuples->is_split ? tuples->width : 1;
  if (starts > FP_MAX_MEMBER_ARRAYS)
    return FP_REFUSE(error, FP_BAD_USAGE, "more than %d %s must be side by side",
                     FP_MAX_MEMBER_ARRAYS, name);
  for (unsigned i = 0; i < starts && tuples->count; i++) {
    if (!tuples->starts[i])
      return FP_REFUSE(error, FP_BAD_USAGE, "%s[%u] is NULL", name, i);
    for (unsigned j = 0; j < i; j++)
      if (tuples->starts[j] == tuples->starts[i])
        return FP_REFUSE(error, FP_BAD_USAGE, "%s[%u] and %s[%u] are the same", name, j, name, i);
  }
  size_t packed = tuples->is_split ? tuples->size : tuples->size * tuples->width;
  if (!tuples->stride)
    tuples->stride = packed;
  if (tuples->stride < packed)
    return FP_REFUSE(error, FP_BAD_USAGE, "stride is %zu, but must be at least %zu bytes",
                     tuples->stride, packed);
  if (tuples->count > PTRDIFF_MAX / tuples->stride)
    return FP_REFUSE(error, FP_BAD_USAGE, "count is %zu, more than memory holds", tuples->count);
  return true;
}

bool fp_tuples_of_points(const fp_points *points, fp_tuples *tuples, fp_error *error)
{
  if (!points)
    return FP_REFUSE(error, FP_BAD_USAGE, "points is NULL");
  if (points->dimensions < 1 || points->dimensions > FP_MAX_DIMENSIONS)
    return FP_REFUSE(error, FP_BAD_USAGE, "dimensions is %u, but must be 1 to %d",
                     points->dimensions, FP_MAX_DIMENSIONS);
  if (points->coordinate_size != sizeof(float) && points->coordinate_size != sizeof(double))
    return FP_REFUSE(error, FP_BAD_USAGE,
                     "coordinate_size is %zu, but must be that of float or double",
                     points->coordinate_size);
  *tuples = (fp_tuples){.count = points->count,
                        .size = points->coordinate_size,
                        .stride = points->stride,
                        .width = points->dimensions};
  for (unsigned i = 0; i < points->dimensions; i++)
    tuples->starts[i] = points->axes[i];
  return locate_fields(tuples, "axes", error);
}

static bool indices_are_below(const fp_tuples *tuples, size_t elements, fp_error *error)
{
  for (size_t row = 0; row < tuples->count; row++)
    for (unsigned member = 0; member < tuples->width; member++) {
      uint64_t index = fp_tuple_index(tuples, row, member);
      if (index < elements)
        continue;
      bool has_sign_bit = index >> (8 * tuples->size - 1);
      return FP_REFUSE(
          error, FP_BAD_INPUT, "member %u of interaction %zu is %llu%s, but there are %zu elements",
          member, row, (unsigned long long)index, has_sign_bit ? " or negative" : "", elements);
    }
  return true;
}

bool fp_tuples_of_list(const fp_interactions *list, size_t elements, fp_tuples *tuples,
                       fp_error *error)
{
  if (!list)
    return FP_REFUSE(error, FP_BAD_USAGE, "list is NULL");
  if (!list->arity)
    return FP_REFUSE(error, FP_BAD_USAGE, "arity is 0");
  size_t size = list->index_size;
  if (size != 1 && size != 2 && size != 4 && size != 8)
    return FP_REFUSE(error, FP_BAD_USAGE, "index_size is %zu, but must be 1, 2, 4 or 8", size);
  if (size < 8 && elements > UINT64_C(1) << 8 * size)
    return FP_REFUSE(error, FP_BAD_USAGE, "index_size is %zu, too small to number %zu elements",
                     size, elements);
  *tuples =
      (fp_tuples){.count = list->count, .size = size, .stride = list->stride, .width = list->arity};
  for (unsigned i = 0; i < list->arity && i < FP_MAX_MEMBER_ARRAYS; i++)
    tuples->starts[i] = list->members[i];
  return locate_fields(tuples, "members", error) && indices_are_below(tuples, elements, error);
}
