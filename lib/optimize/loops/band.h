/* A band: statements with one parent, and the loops around them that may be rearranged.
 * Loops are named by their depth, and sets of them by bits. */
#ifndef FP_OPTIMIZE_LOOPS_BAND_H
#define FP_OPTIMIZE_LOOPS_BAND_H

#include "optimize/loops/nest.h"

/* Instructions in all the copies of a loop's body. Compilers take time in the square of a block's
 * length, and a processor's cache of decoded instructions holds little more. */
enum { FP_LARGEST_BODY = 1024 };

typedef struct {
  fp_planned_nest *nest;
  const fp_loop_body *body;
  fp_group statements;
  unsigned first, depth; /* loops outside "first" stay as they are */
  bool has_one_domain;   /* all the statements plainly run in the same iterations */
  const fp_loop_shape *loops;
  fp_dependences dependences; /* those that no loop outside "first" carries */
  /* The loops along which some dependence with a backward step moves, as a sum over two loops
   * does. They keep their order, and only the last may be cut into blocks. */
  unsigned locked;
} fp_band;

/* One way to run a band: tile loops, then loops over register tiles, then one register tile. */
typedef struct fp_variant {
  unsigned order[FP_MAX_DEPTH]; /* the loop at each place within a tile */
  bool is_tiled;
  int64_t tiles[FP_MAX_DEPTH];
  int64_t jams[FP_MAX_DEPTH]; /* iterations unrolled into the innermost loop */
  unsigned packed;            /* streams that use exactly these loops are copied a tile at a time */
  double cycles;              /* predicted, for all instances */
  /* If set, it runs in place of this one where the innermost loop has fewer trips. A reference goes
   * to its buffer in both, so it has the copies and their tile loops, and no others. */
  const struct fp_variant *thin;
  double least_trips;
} fp_variant;

/* Return NULL when out of memory. It lives in the nest's arena. */
fp_band *fp_band_new(fp_planned_nest *nest, fp_group statements, unsigned first);
const fp_loop *fp_band_loop(const fp_band *band, unsigned loop);
/* { S[i] -> how far "loop" has gone from its origin }, on "space". */
__isl_give isl_aff *fp_band_position(const fp_band *band, unsigned loop,
                                     __isl_take isl_space *space);
/* Return a dependence that locks loops, or NULL. */
const fp_dependence *fp_band_obstacle(const fp_band *band);
bool fp_band_can_block(const fp_band *band, unsigned loop);

fp_variant fp_variant_original(const fp_band *band);
/* A locked loop can be cut into blocks after all if the later ones are unrolled whole. */
bool fp_variant_can_block(const fp_band *band, const fp_variant *variant, unsigned loop);
unsigned fp_variant_inner(const fp_band *band, const fp_variant *variant);
/* Return the variant, or its thin one, that runs at the band's present sizes. */
const fp_variant *fp_variant_in_use(const fp_band *band, const fp_variant *variant);
/* Return the parameters at which it is not the thin one. */
__isl_give isl_set *fp_variant_wide_sizes(const fp_band *band, const fp_variant *variant);
/* Whether the locked loops are still in their order. */
bool fp_variant_keeps_order(const fp_band *band, const fp_variant *variant);
/* How the body runs, for the cost model. */
fp_loop_code fp_variant_code(const fp_band *band, const fp_variant *variant);
bool fp_variant_is_jammed(const fp_band *band, const fp_variant *variant);
/* Whether the innermost loop carries none of the band's dependences. */
bool fp_variant_is_parallel(const fp_band *band, const fp_variant *variant);
/* Whether it is also worth running on vectors. */
bool fp_variant_vectorizes(const fp_band *band, const fp_variant *variant);
/* Fill in the loop at each place among the tile loops. Return the place of the copies. */
unsigned fp_variant_tile_order(const fp_band *band, const fp_variant *variant, unsigned *order);
/* Return the shape of the buffer for a packed stream, and fill in the loop of each dimension. */
fp_buffer fp_variant_buffer(const fp_band *band, const fp_variant *variant, const fp_stream *stream,
                            unsigned *loops);
int64_t fp_variant_buffer_bytes(const fp_band *band, const fp_variant *variant);

#endif
