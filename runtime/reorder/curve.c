/* The curve visits a cube's corners in Gray code order, reflected and rotated so that it enters at
 * a given corner and leaves along a given axis. That corner and axis are the machine's state. */
#include "curve.h"

static unsigned rotate_left(unsigned value, unsigned by, unsigned width)
{
  by %= width;
  return (value << by | value >> (width - by)) & ((1U << width) - 1);
}

static unsigned gray(unsigned value)
{
  return value ^ value >> 1;
}

/* In the untransformed curve, where the subcube numbered "digit" is entered, */
static unsigned entry_corner(unsigned digit)
{
  return digit ? gray((digit - 1) & ~1U) : 0;
}

/* and along which axis its exit lies from there. */
static unsigned exit_axis(unsigned digit)
{
  unsigned axis = 0;
  for (unsigned ones = digit ? (digit - 1) | 1 : 0; ones & 1; ones >>= 1)
    axis++;
  return axis;
}

void fp_curve_init(fp_curve *curve, unsigned dimensions)
{
  unsigned corners = 1U << dimensions;
  for (unsigned state = 0; state < dimensions * corners; state++) {
    unsigned axis = state / corners, entry = state % corners;
    for (unsigned digit = 0; digit < corners; digit++) {
      unsigned corner = entry ^ rotate_left(gray(digit), axis + 1, dimensions);
      unsigned next_entry = entry ^ rotate_left(entry_corner(digit), axis + 1, dimensions);
      unsigned next_axis = (axis + exit_axis(digit) + 1) % dimensions;
      curve->steps[state * corners + corner] = (next_axis * corners + next_entry) * corners + digit;
    }
  }
}
