/* Checking the caller's arguments, and reading tuples wherever they lie. */
#ifndef FP_RUNTIME_REORDER_CHECKS_H
#define FP_RUNTIME_REORDER_CHECKS_H

#include "footprint/reorder.h"

#include <stdint.h>
#include <string.h>

/* Record the failure unless "error" has one already or is NULL. */
__attribute__((format(printf, 3, 4))) void fp_reorder_record(fp_error *error, fp_status status,
                                                             const char *format, ...);
#define FP_REFUSE(...) (fp_reorder_record(__VA_ARGS__), false)

/* Return uninitialised room for "count" items, or NULL with "error" set. */
void *fp_reorder_allocate(size_t count, size_t size, fp_error *error);

/* Tuples of "width" fields of "size" bytes. */
typedef struct {
  size_t count, size, stride;
  unsigned width;
  bool is_split; /* each field has its own start */
  const char *starts[FP_MAX_MEMBER_ARRAYS];
} fp_tuples;

bool fp_tuples_of_points(const fp_points *points, fp_tuples *tuples, fp_error *error);

/* Also checks that every index is below "elements". */
bool fp_tuples_of_list(const fp_interactions *list, size_t elements, fp_tuples *tuples,
                       fp_error *error);

/* An array of no items may be NULL. */
bool fp_reorder_is_given(const void *array, size_t count, const char *name, fp_error *error);

static inline const char *fp_tuple_field(const fp_tuples *tuples, size_t row, unsigned field)
{
  const char *start =
      tuples->is_split ? tuples->starts[field] : tuples->starts[0] + field * tuples->size;
  return start + row * tuples->stride;
}

/* Packed structures leave fields unaligned, hence memcpy. */
typedef union {
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float single;
  double twice;
} fp_field_value;

static inline uint64_t fp_tuple_index(const fp_tuples *tuples, size_t row, unsigned field)
{
  const char *from = fp_tuple_field(tuples, row, field);
  fp_field_value value;
  switch (tuples->size) {
  case 1:
    return *(const uint8_t *)from;
  case 2:
    memcpy(&value, from, 2);
    return value.u16;
  case 4:
    memcpy(&value, from, 4);
    return value.u32;
  default:
    memcpy(&value, from, 8);
    return value.u64;
  }
}

#endif
