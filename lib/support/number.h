/* Integers wider than the counts of any run, and numbers as people read them. */
#ifndef FP_SUPPORT_NUMBER_H
#define FP_SUPPORT_NUMBER_H

#include "support/arena.h"

#include <isl/val.h>
#include <stdint.h>

typedef __int128 fp_wide;

enum { FP_WIDE_DIGITS = 41 };

/* Write "value" in decimal somewhere in "digits", and return where. */
const char *fp_wide_text(fp_wide value, char digits[FP_WIDE_DIGITS]);

__isl_give isl_val *fp_wide_to_val(isl_ctx *isl, fp_wide value);

/* Read the numerator of "value". False if it does not fit. */
bool fp_wide_from_val(__isl_keep isl_val *value, fp_wide *numerator);

/* Use this for a rational "value": isl_val_get_d misreads those from 2^32 on, in LLVM's
 * build. */
double fp_val_to_double(__isl_keep isl_val *value);

/* Is it an integer strictly between -limit and limit? Otherwise "*number" becomes 0. */
bool fp_take_integer(__isl_take isl_val *value, int64_t limit, int64_t *number);

int64_t fp_gcd(int64_t a, int64_t b);

static inline int64_t fp_floor_divide(int64_t a, int64_t positive)
{
  return (a / positive) - (a % positive < 0);
}

/* "1,234,567" */
const char *fp_count_text(fp_arena *arena, fp_wide count);

/* "24 B", "32 KiB", "8.24 MiB" */
const char *fp_bytes_text(fp_arena *arena, double bytes);

#endif
