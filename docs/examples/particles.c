/* Soft particles at random places, which push their neighbours away. See docs/reorder.md.
 *
 *     particles [none|first-touch|blocks|hilbert] [PARTICLES] [STEPS]
 *
 * The result goes to standard output, and the times to standard error. */
#include <footprint/reorder.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
  double position[3], force[3];
} particle;

typedef struct {
  int first, second;
} pair;

typedef struct {
  particle *particles;
  pair *pairs;
  size_t count, pair_count;
  int side; /* of the box; particles interact up to a distance of 1 */
} cloud;

static void *checked(void *block)
{
  if (!block) {
    perror("particles");
    exit(1);
  }
  return block;
}

static void *allocate(size_t count, size_t size)
{
  return checked(calloc(count ? count : 1, size));
}

static void step(const cloud *c)
{
  particle *p = c->particles;
  for (size_t k = 0; k < c->pair_count; k++) {
    int i = c->pairs[k].first, j = c->pairs[k].second;
    double apart[3], overlap = 1;
    for (int axis = 0; axis < 3; axis++) {
      apart[axis] = p[i].position[axis] - p[j].position[axis];
      overlap -= apart[axis] * apart[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
      p[i].force[axis] += overlap * apart[axis];
      p[j].force[axis] -= overlap * apart[axis];
    }
  }
  for (size_t i = 0; i < c->count; i++)
    for (int axis = 0; axis < 3; axis++) {
      p[i].position[axis] += 0.001 * p[i].force[axis];
      p[i].force[axis] = 0;
    }
}

/* Reorder the particles and then the pairs. "order" is kept, to undo the first. */
static bool reorder(const cloud *c, const char *method, size_t *order, fp_error *error)
{
  fp_points points = {.count = c->count,
                      .dimensions = 3,
                      .coordinate_size = sizeof(double),
                      .axes = {c->particles->position},
                      .stride = sizeof(particle)};
  fp_interactions list = {
      .count = c->pair_count, .arity = 2, .index_size = sizeof(int), .members = {c->pairs}};
  size_t *pair_order = allocate(c->pair_count, sizeof *pair_order);
  bool is_done =
      (strcmp(method, "first-touch") == 0 ? fp_order_by_first_touch(&list, c->count, order, error)
                                          : fp_order_by_hilbert(&points, order, error)) &&
      fp_permute(c->particles, c->count, sizeof(particle), order, error) &&
      fp_renumber(&list, c->count, order, error) &&
      (strcmp(method, "blocks") == 0
           ? fp_order_interactions_by_blocks(&list, c->count, 128, pair_order, error)
           : fp_order_interactions_by_hilbert(&list, c->count, pair_order, error)) &&
      fp_permute(c->pairs, c->pair_count, sizeof(pair), pair_order, error);
  free(pair_order);
  return is_done;
}

static void scatter(cloud *c)
{
  while ((size_t)3 * c->side * c->side * c->side < c->count)
    c->side++;
  c->particles = allocate(c->count, sizeof(particle));
  uint64_t state = 1;
  for (size_t i = 0; i < c->count; i++)
    for (int axis = 0; axis < 3; axis++) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      c->particles[i].position[axis] = (double)(state >> 32) * 0x1p-32 * c->side;
    }
}

static bool are_near(const particle *a, const particle *b)
{
  double square = 0;
  for (int axis = 0; axis < 3; axis++)
    square += (a->position[axis] - b->position[axis]) * (a->position[axis] - b->position[axis]);
  return square < 1;
}

/* In a grid of unit cells with an empty border. */
static long cell_of(const particle *p, long width)
{
  long cell = 0;
  for (int axis = 0; axis < 3; axis++)
    cell = cell * width + (long)p->position[axis] + 1;
  return cell;
}

/* List each particle's later neighbours. A cell's particles are chained from the last one down. */
static void find_pairs(cloud *c)
{
  long width = c->side + 2, cells = width * width * width;
  int *last = allocate(cells, sizeof *last), *earlier = allocate(c->count, sizeof *earlier);
  memset(last, -1, cells * sizeof *last);
  for (int i = 0; (size_t)i < c->count; i++) {
    long cell = cell_of(&c->particles[i], width);
    earlier[i] = last[cell];
    last[cell] = i;
  }
  size_t room = 0;
  for (int i = 0; (size_t)i < c->count; i++) {
    long cell = cell_of(&c->particles[i], width);
    for (long k = 0; k < 27; k++) {
      long near = cell + ((k / 9 - 1) * width + k / 3 % 3 - 1) * width + k % 3 - 1;
      /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the border has room. */
      for (int j = last[near]; j > i; j = earlier[j]) {
        if (c->pair_count == room)
          c->pairs = checked(realloc(c->pairs, (room += room + 1024) * sizeof(pair)));
        if (are_near(&c->particles[i], &c->particles[j]))
          c->pairs[c->pair_count++] = (pair){i, j};
      }
    }
  }
  free(last);
  free(earlier);
}

/* Depends on the particles' order, so it shows that the order was undone. */
static double checksum(const cloud *c)
{
  double sum = 0;
  for (size_t i = 0; i < c->count; i++)
    sum += (double)(i % 7) * c->particles[i].position[i % 3];
  return sum;
}

static double seconds(void)
{
  return (double)clock() / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
  const char *method = argc > 1 ? argv[1] : "hilbert";
  long count = argc > 2 ? strtol(argv[2], NULL, 10) : 1000000;
  long steps = argc > 3 ? strtol(argv[3], NULL, 10) : 100;
  bool reorders = strcmp(method, "first-touch") == 0 || strcmp(method, "blocks") == 0 ||
                  strcmp(method, "hilbert") == 0;
  if ((!reorders && strcmp(method, "none") != 0) || count < 1 || count > INT32_MAX) {
    fputs("usage: particles [none|first-touch|blocks|hilbert] [PARTICLES] [STEPS]\n", stderr);
    return 2;
  }
  cloud c = {.count = count};
  scatter(&c);
  find_pairs(&c);
  size_t *order = allocate(c.count, sizeof *order);
  fp_error error = {0};

  double start = seconds();
  bool is_fine = !reorders || reorder(&c, method, order, &error);
  double reordered = seconds();
  for (long t = 0; is_fine && t < steps; t++)
    step(&c);
  double stepped = seconds();
  if (is_fine && reorders)
    is_fine = fp_unpermute(c.particles, c.count, sizeof(particle), order, &error);
  double end = seconds();

  if (is_fine) {
    printf("%zu pairs, checksum %.10g\n", c.pair_count, checksum(&c));
    fprintf(stderr, "reordering and undoing %.3f s, steps %.3f s, together %.3f s\n",
            reordered - start + end - stepped, stepped - reordered, end - start);
  } else {
    fprintf(stderr, "particles: %s\n", error.message);
  }
  free(order);
  free(c.pairs);
  free(c.particles);
  return error.status;
}
