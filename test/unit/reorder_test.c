/* Properties of the reordering library, on seeded random inputs. */
#include "footprint/reorder.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MOST = 4096 };

static size_t below(uint64_t *seed, size_t limit)
{
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (*seed >> 33) % limit;
}

static void shuffle(uint64_t *seed, size_t *order, size_t count)
{
  for (size_t i = 0; i < count; i++) {
    size_t j = below(seed, i + 1);
    order[i] = i;
    order[i] = order[j];
    order[j] = i;
  }
}

static void assert_permutation(const size_t *order, size_t count)
{
  bool is_seen[MOST + 8] = {0};
  for (size_t i = 0; i < count; i++) {
    assert_true(order[i] < count && !is_seen[order[i]]);
    is_seen[order[i]] = true;
  }
}

/* A shuffled grid of MOST points, in the first "dimensions" of four axes. */
static void make_grid(double grid[][4], unsigned dimensions, uint64_t seed)
{
  size_t cells[MOST];
  shuffle(&seed, cells, MOST);
  unsigned bits = 12 / dimensions;
  for (size_t i = 0; i < MOST; i++)
    for (unsigned axis = 0; axis < 4; axis++)
      grid[i][axis] = (double)(cells[i] >> axis * bits & ((1U << bits) - 1));
}

static void assert_unit_steps(double grid[][4], const size_t *order)
{
  for (size_t i = 1; i < MOST; i++) {
    double length = 0;
    for (unsigned axis = 0; axis < 4; axis++)
      length += fabs(grid[order[i]][axis] - grid[order[i - 1]][axis]);
    assert_true(length == 1);
  }
}

static void curve_steps_to_neighbours_and_fills_cubes(void **state)
{
  (void)state;
  static double grid[MOST][4];
  size_t order[MOST], other[MOST];
  for (unsigned dimensions = 1; dimensions <= 4; dimensions++) {
    make_grid(grid, dimensions, dimensions);
    fp_points points = {MOST, dimensions, sizeof(double), {grid}, sizeof grid[0]};
    assert_true(fp_order_by_hilbert(&points, order, NULL));
    assert_permutation(order, MOST);
    assert_unit_steps(grid, order);
    /* A snake also steps to neighbours, but does not finish one cube before the next. */
    for (unsigned level = 1; level * dimensions < 12; level++)
      for (size_t i = 0; i < MOST; i++) {
        size_t first = i >> level * dimensions << level * dimensions;
        for (unsigned axis = 0; axis < dimensions; axis++)
          assert_int_equal((int)grid[order[i]][axis] >> level,
                           (int)grid[order[first]][axis] >> level);
      }

    /* Flat axes, floats, separate arrays and another origin change nothing. */
    static float axes[4][MOST];
    for (size_t i = 0; i < MOST; i++)
      for (unsigned axis = 0; axis < 4; axis++)
        axes[axis][i] = (float)(grid[i][axis] / 4 - 100);
    points = (fp_points){MOST, 4, sizeof(float), {axes[0], axes[1], axes[2], axes[3]}, 0};
    assert_true(fp_order_by_hilbert(&points, other, NULL));
    assert_memory_equal(order, other, sizeof order);
  }
}

static void outliers_do_not_blur_the_rest(void **state)
{
  (void)state;
  static double grid[MOST + 5][4];
  size_t order[MOST + 5];
  make_grid(grid, 3, 9);
  const double odd[] = {NAN, -DBL_MAX, INFINITY, DBL_MAX, -INFINITY};
  for (unsigned i = 0; i < 5; i++)
    grid[MOST + i][1] = odd[i];
  fp_points points = {MOST + 5, 3, sizeof(double), {grid}, sizeof grid[0]};
  assert_true(fp_order_by_hilbert(&points, order, NULL));
  assert_permutation(order, MOST + 5);
  size_t first = 0;
  while (order[first] >= MOST)
    first++;
  assert_unit_steps(grid, order + first);
  assert_memory_equal(order + MOST + 2, ((size_t[]){MOST, MOST + 2, MOST + 4}), 3 * sizeof *order);
}

static void a_line_is_sorted_stably_at_any_scale(void **state)
{
  (void)state;
  for (uint64_t run = 0; run < 200; run++) {
    uint64_t seed = run;
    double x[MOST];
    size_t order[MOST], count = below(&seed, run % 2 ? MOST : 5);
    size_t values = 1 + below(&seed, 50), scales = run % 3 ? 1 : 2000;
    for (size_t i = 0; i < count; i++)
      x[i] = ldexp((double)below(&seed, values) - 9, (int)below(&seed, scales) - 1000);
    assert_true(fp_order_by_hilbert(&(fp_points){count, 1, sizeof *x, {x}, 0}, order, NULL));
    assert_permutation(order, count);
    for (size_t i = 1; i < count; i++)
      assert_true(x[order[i - 1]] < x[order[i]] ||
                  (x[order[i - 1]] == x[order[i]] && order[i - 1] < order[i]));
  }
}

static void permutations_round_trip(void **state)
{
  (void)state;
  for (uint64_t run = 0; run < 200; run++) {
    uint64_t seed = run;
    size_t size = 1 + run % 40, count = below(&seed, 100), order[100], inverse[100];
    unsigned char before[MOST], array[MOST];
    for (size_t i = 0; i < MOST; i++)
      before[i] = array[i] = below(&seed, 256);
    shuffle(&seed, order, count);
    assert_true(fp_permute(array, count, size, order, NULL));
    for (size_t i = 0; i < count; i++)
      assert_memory_equal(array + i * size, before + order[i] * size, size);
    assert_true(fp_unpermute(array, count, size, order, NULL));
    assert_memory_equal(array, before, MOST);

    memcpy(inverse, order, count * sizeof *order);
    assert_true(fp_invert_order(inverse, count, inverse, NULL));
    for (size_t i = 0; i < count; i++)
      assert_int_equal(inverse[order[i]], i);
  }
}

/* Tuples are unaligned and have a gap after each; indices are below 256, and little-endian. */
static void first_touch_numbers_elements_as_they_appear(void **state)
{
  (void)state;
  for (uint64_t run = 0; run < 200; run++) {
    uint64_t seed = run;
    size_t elements = 1 + below(&seed, 256), order[256], size = (size_t)1 << run % 4;
    unsigned arity = 1 + below(&seed, 10);
    unsigned char before[MOST] = {0}, bytes[MOST];
    fp_interactions list = {below(&seed, 50), arity, size, {bytes}, arity * size + 1};
    for (unsigned member = 1; run % 3 == 0 && arity <= 8 && member < arity; member++)
      list.members[member] = bytes + member * size;
    for (size_t i = 0; i < list.count * arity; i++)
      before[i / arity + i * size] = below(&seed, elements);
    memcpy(bytes, before, MOST);

    assert_true(fp_order_by_first_touch(&list, elements, order, NULL));
    assert_permutation(order, elements);
    assert_true(fp_renumber(&list, elements, order, NULL));
    size_t seen = 0;
    for (size_t i = 0; i < list.count * arity; i++) {
      size_t at = i / arity + i * size;
      assert_int_equal(order[bytes[at]], before[at]);
      assert_true(bytes[at] <= seen);
      seen += bytes[at] == seen;
    }
    for (size_t i = seen + 1; i < elements; i++)
      assert_true(order[i - 1] < order[i]);
    assert_true(fp_invert_order(order, elements, order, NULL));
    assert_true(fp_renumber(&list, elements, order, NULL));
    assert_memory_equal(bytes, before, MOST);
  }
}

static void interactions_follow_the_curve_or_keep_to_blocks(void **state)
{
  (void)state;
  size_t cells[MOST], order[MOST];
  int low[MOST], high[MOST];
  shuffle(&(uint64_t){5}, cells, MOST);
  for (size_t i = 0; i < MOST; i++) {
    low[i] = (int)(cells[i] % 64);
    high[i] = (int)(cells[i] / 64) + 64;
  }
  fp_interactions list = {MOST, 2, sizeof(int), {high, low}, 0};
  assert_true(fp_order_interactions_by_hilbert(&list, 128, order, NULL));
  assert_permutation(order, MOST);
  for (size_t i = 1; i < MOST; i++)
    assert_int_equal(
        abs(low[order[i]] - low[order[i - 1]]) + abs(high[order[i]] - high[order[i - 1]]), 1);

  for (int block = 1; block < 200; block += 6) {
    assert_true(fp_order_interactions_by_blocks(&list, 128, block, order, NULL));
    assert_permutation(order, MOST);
    size_t latest[128][128] = {0};
    for (size_t i = 0; i < MOST; i++) {
      size_t *after = &latest[low[order[i]] / block][high[order[i]] / block];
      assert_true(!*after || (*after == i && order[i - 1] < order[i]));
      *after = i + 1;
    }
  }

  uint64_t wide[] = {UINT64_MAX - 1, 7, 0, 1, UINT64_MAX - 1, 7};
  list = (fp_interactions){3, 2, sizeof *wide, {wide}, 0};
  assert_true(fp_order_interactions_by_hilbert(&list, SIZE_MAX, order, NULL));
  assert_memory_equal(order, ((size_t[]){1, 0, 2}), 3 * sizeof *order);
}

#define ASSERT_REFUSED(call, reason)                                                               \
  do {                                                                                             \
    error = (fp_error){0};                                                                         \
    assert_false(call);                                                                            \
    assert_int_not_equal(error.status, FP_OK);                                                     \
    assert_non_null(strstr(error.message, reason));                                                \
  } while (0)

static void failures_say_why_and_write_nothing(void **state)
{
  (void)state;
  fp_error error;
  int pairs[] = {0, 1, 2, -1};
  size_t order[] = {2, 0, 1}, twice[] = {1, 0, 1}, beyond[] = {1, 0, 3};
  fp_interactions list = {2, 2, sizeof(int), {pairs}, 0};
  ASSERT_REFUSED(fp_renumber(&list, 3, order, &error), "member 1 of interaction 1 is");
  ASSERT_REFUSED(fp_order_by_first_touch(&list, 3, order, &error), "or negative");
  ASSERT_REFUSED(fp_order_interactions_by_hilbert(&list, 2, order, &error), "are 2 elements");
  list.count = 1;
  ASSERT_REFUSED(fp_order_interactions_by_blocks(&list, 3, 0, order, &error), "block is 0");
  ASSERT_REFUSED(fp_order_by_first_touch(&list, 3, NULL, &error), "order is NULL");
  ASSERT_REFUSED(fp_renumber(&list, 3, twice, &error), "order[0] and order[2] are both 1");
  ASSERT_REFUSED(fp_permute(pairs, 3, sizeof(int), beyond, &error), "order[2] is 3");
  ASSERT_REFUSED(fp_unpermute(pairs, 3, sizeof(int), twice, &error), "both 1");
  ASSERT_REFUSED(fp_invert_order(twice, 3, order, &error), "both 1");
  ASSERT_REFUSED(fp_permute(pairs, 3, 0, order, &error), "size is 0");
  ASSERT_REFUSED(fp_permute(pairs, 3, SIZE_MAX / 2, order, &error), "out of memory");
  list.stride = 4;
  ASSERT_REFUSED(fp_renumber(&list, 3, order, &error), "stride is 4");
  list.members[1] = pairs;
  ASSERT_REFUSED(fp_renumber(&list, 3, order, &error), "are the same");
  list.index_size = 1;
  ASSERT_REFUSED(fp_order_by_first_touch(&list, 257, order, &error), "too small to number 257");
  list.index_size = 3;
  ASSERT_REFUSED(fp_renumber(&list, 3, order, &error), "index_size is 3");

  double x[3] = {0}, y[3] = {0};
  fp_points points = {3, 3, sizeof(double), {x, y}, 0};
  ASSERT_REFUSED(fp_order_by_hilbert(&points, order, &error), "axes[2] is NULL");
  points.coordinate_size = 0;
  ASSERT_REFUSED(fp_order_by_hilbert(&points, order, &error), "coordinate_size is 0");
  points.dimensions = 5;
  ASSERT_REFUSED(fp_order_by_hilbert(&points, order, &error), "dimensions is 5");
  assert_false(fp_order_by_hilbert(NULL, order, NULL));

  assert_memory_equal(pairs, ((int[]){0, 1, 2, -1}), sizeof pairs);
  assert_memory_equal(order, ((size_t[]){2, 0, 1}), sizeof order);
}

static void empty_arrays_may_be_null(void **state)
{
  (void)state;
  fp_interactions list = {.arity = 2, .index_size = 4};
  fp_points points = {.dimensions = 2, .coordinate_size = sizeof(float)};
  assert_true(fp_order_by_hilbert(&points, NULL, NULL));
  assert_true(fp_order_by_first_touch(&list, 0, NULL, NULL));
  assert_true(fp_order_interactions_by_hilbert(&list, 0, NULL, NULL));
  assert_true(fp_renumber(&list, 0, NULL, NULL));
  assert_true(fp_permute(NULL, 0, 8, NULL, NULL));
  assert_true(fp_invert_order(NULL, 0, NULL, NULL));
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(curve_steps_to_neighbours_and_fills_cubes),
      cmocka_unit_test(outliers_do_not_blur_the_rest),
      cmocka_unit_test(a_line_is_sorted_stably_at_any_scale),
      cmocka_unit_test(permutations_round_trip),
      cmocka_unit_test(first_touch_numbers_elements_as_they_appear),
      cmocka_unit_test(interactions_follow_the_curve_or_keep_to_blocks),
      cmocka_unit_test(failures_say_why_and_write_nothing),
      cmocka_unit_test(empty_arrays_may_be_null),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
