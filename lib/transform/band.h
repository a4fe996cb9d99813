/* A band: statements with one parent, and the loops around them that may be rearranged.
 * Loops are named by their depth, and sets of them by bits. */
#ifndef FP_TRANSFORM_BAND_H
#define FP_TRANSFORM_BAND_H

#include "transform/plan.h"
#include "transform/shape.h"

/* Instructions in all the copies of a loop's body. Compilers take time in the square of a block's
 * length, and a processor's cache of decoded instructions holds little more. */
enum { FP_LARGEST_BODY = 1024 };

/* What the planner knows about one nest. */
typedef struct {
  fp_arena arena;
  const fp_region *region;
  const fp_machine *machine;
  const fp_back_end *back_end;
  int64_t buffer_bytes; /* left for this nest */
  fp_group statements;
  const fp_shape *shapes; /* one a statement */
  fp_dependences dependences;
  FP_LIST(struct fp_blocking *) blockings; /* all that were tried */
} fp_nest;

/* A band's references to one address. */
typedef struct {
  const fp_access_shape *shape;
  bool is_read, is_written;
  bool is_packable; /* it always runs, and the band never writes its array */
  /* Neighbours such as a[i-1] and a[i+1] share lines. The first stands for all in the traffic. */
  bool is_leader;
  double low[FP_MAX_RANK], high[FP_MAX_RANK]; /* a leader's: the offsets of all of them */
} fp_stream;

typedef struct {
  const fp_region *region;
  const fp_machine *machine;
  fp_group statements;
  unsigned first, depth; /* loops outside "first" stay as they are */
  bool is_innermost;     /* no loop stands beside the statements */
  bool has_one_domain;   /* all the statements plainly run in the same iterations */
  bool is_filter;        /* a loop from "first" inwards slides */
  const fp_loop_shape *loops;
  double instances, operations, instructions;
  unsigned element_bytes; /* the widest */
  FP_LIST(fp_stream) streams;
  fp_dependences dependences; /* those that no loop outside "first" carries */
  /* The same without those through scalars that each iteration sets before it reads them. These
   * bind the order, but in registers they delay nothing. */
  fp_dependences delays;
  /* The loops along which some dependence with a backward step moves, as a sum over two loops
   * does. They keep their order, and only the last may be cut into blocks. */
  unsigned locked;
} fp_band;

/* One way to run a band: tile loops, then loops over register tiles, then one register tile. */
typedef struct {
  unsigned order[FP_MAX_DEPTH]; /* the loop at each place within a tile */
  bool is_tiled;
  unsigned cache; /* the level that a tile fits */
  int64_t tiles[FP_MAX_DEPTH];
  int64_t jams[FP_MAX_DEPTH]; /* iterations unrolled into the innermost loop */
  unsigned packed;            /* streams that use exactly these loops are copied a tile at a time */
  double cycles;              /* predicted, for all instances */
} fp_variant;

fp_band fp_band_new(fp_nest *nest, fp_group statements, unsigned first);
const fp_loop *fp_band_loop(const fp_band *band, unsigned loop);
/* { S[i] -> how far "loop" has gone from its origin }, on "space" (taken). */
isl_aff *fp_band_position(const fp_band *band, unsigned loop, isl_space *space);
/* Return a dependence that locks loops, or NULL. */
const fp_dependence *fp_band_obstacle(const fp_band *band);
bool fp_band_can_block(const fp_band *band, unsigned loop);
/* Whether "loop" goes over a window of unknown width. What its last register tile holds is then
 * much of the work, so each length of it gets unrolled code. */
bool fp_band_is_open_window(const fp_band *band, unsigned loop);

fp_variant fp_variant_original(const fp_band *band);
/* A locked loop can be cut into blocks after all if the later ones are unrolled whole. */
bool fp_variant_can_block(const fp_band *band, const fp_variant *variant, unsigned loop);
unsigned fp_variant_inner(const fp_band *band, const fp_variant *variant);
/* Whether the locked loops are still in their order. */
bool fp_variant_keeps_order(const fp_band *band, const fp_variant *variant);
/* Whether the innermost loop carries one of "dependences". */
bool fp_variant_carries(const fp_band *band, const fp_variant *variant, fp_dependences dependences);
/* Whether it carries none of the band's. */
bool fp_variant_is_parallel(const fp_band *band, const fp_variant *variant);
bool fp_variant_packs(const fp_variant *variant, const fp_stream *stream);
/* Fill in the loop at each place among the tile loops. Return the place of the copies. */
unsigned fp_variant_tile_order(const fp_band *band, const fp_variant *variant, unsigned *order);
/* Return the shape of the buffer for a packed stream, and fill in the loop of each dimension. */
fp_buffer fp_variant_buffer(const fp_band *band, const fp_variant *variant, const fp_stream *stream,
                            unsigned *loops);
int64_t fp_variant_buffer_bytes(const fp_band *band, const fp_variant *variant);

#endif
