#include "support/number.h"

#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *fp_wide_text(fp_wide value, char digits[FP_WIDE_DIGITS])
{
  char *first = &digits[FP_WIDE_DIGITS - 1];
  *first = '\0';
  fp_wide rest = value;
  do
    *--first = (char)('0' + abs((int)(rest % 10)));
  while (rest /= 10);
  if (value < 0)
    *--first = '-';
  return first;
}

isl_val *fp_wide_to_val(isl_ctx *isl, fp_wide value)
{
  if (value == (long)value)
    return isl_val_int_from_si(isl, (long)value);
  fp_wide size = value < 0 ? -value : value;
  uint64_t chunks[] = {(uint64_t)size, (uint64_t)(size >> 64)};
  isl_val *result = isl_val_int_from_chunks(isl, 2, sizeof *chunks, chunks);
  return value < 0 ? isl_val_neg(result) : result;
}

bool fp_wide_from_val(isl_val *value, fp_wide *numerator)
{
  uint64_t chunks[2] = {0};
  isl_size count = isl_val_n_abs_num_chunks(value, sizeof *chunks);
  if (count < 0 || count > 2 || isl_val_get_abs_num_chunks(value, sizeof *chunks, chunks) < 0 ||
      chunks[1] >> 63)
    return false;
  *numerator = ((fp_wide)chunks[1] << 64) | chunks[0];
  if (isl_val_is_neg(value) == isl_bool_true)
    *numerator = -*numerator;
  return true;
}

double fp_val_to_double(isl_val *value)
{
  isl_val *denominator = isl_val_get_den_val(value);
  fp_wide parts[2];
  bool fits = fp_wide_from_val(value, &parts[0]) && fp_wide_from_val(denominator, &parts[1]);
  isl_val_free(denominator);
  return fits ? (double)parts[0] / (double)parts[1] : copysign(INFINITY, isl_val_sgn(value));
}

bool fp_take_integer(isl_val *value, int64_t limit, int64_t *number)
{
  bool fits = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, limit) < 0 &&
              isl_val_cmp_si(value, -limit) > 0;
  *number = fits ? isl_val_get_num_si(value) : 0;
  isl_val_free(value);
  return fits;
}

int64_t fp_gcd(int64_t a, int64_t b)
{
  while (b) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return llabs(a);
}

const char *fp_count_text(fp_arena *arena, fp_wide count)
{
  char buffer[FP_WIDE_DIGITS];
  const char *digits = fp_wide_text(count, buffer);
  fp_text text = {0};
  for (size_t left = buffer + FP_WIDE_DIGITS - 1 - digits; left > 0; left--, digits++)
    fp_text_printf(&text, left % 3 == 1 && left > 1 && *digits != '-' ? "%c," : "%c", *digits);
  arena->failed |= text.failed;
  const char *grouped = fp_arena_adopt(arena, fp_text_finish(&text));
  return grouped ? grouped : "";
}

const char *fp_bytes_text(fp_arena *arena, double bytes)
{
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < FP_LENGTH(units); unit++)
    bytes /= 1024;
  return fp_arena_printf(arena, bytes < 999.5 ? "%.3g %s" : "%.0f %s", bytes, units[unit]);
}
