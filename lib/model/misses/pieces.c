/* Most images are boxes. Those of references that differ by a constant are evaluated once and
 * moved, and neighbours are merged, so that a stencil's many references make a few pieces. */
#include "model/misses/pieces.h"

enum { NEIGHBOURS = 4 }; /* the latest pieces, with which a new one may merge */

/* Grow "box" to its union with "other", if that is a box. */
static bool absorb(fp_piece *box, const fp_piece *other, unsigned rank)
{
  bool is_within = true;
  bool is_around = true;
  bool has_gap = false;
  unsigned differences = 0;
  for (unsigned d = 0; d < rank; d++) {
    is_within &= other->low[d] >= box->low[d] && other->high[d] <= box->high[d];
    is_around &= other->low[d] <= box->low[d] && other->high[d] >= box->high[d];
    has_gap |= other->low[d] > box->high[d] + 1 || other->high[d] + 1 < box->low[d];
    differences += other->low[d] != box->low[d] || other->high[d] != box->high[d];
  }
  if (!is_within && !is_around && (has_gap || differences > 1))
    return false;
  for (unsigned d = 0; d < rank; d++) {
    box->low[d] = other->low[d] < box->low[d] ? other->low[d] : box->low[d];
    box->high[d] = other->high[d] > box->high[d] ? other->high[d] : box->high[d];
  }
  return true;
}

/* Merge the last piece, a box, into an earlier one, for as long as the result is the last. */
static void merge_last(fp_piece_list *pieces, unsigned rank)
{
  for (size_t back = 1; back <= NEIGHBOURS && back < pieces->count; back++) {
    const fp_piece *last = pieces->items[pieces->count - 1];
    fp_piece *earlier = pieces->items[pieces->count - 1 - back];
    if (!earlier->shape->is_box || earlier->side != last->side || !absorb(earlier, last, rank))
      continue;
    pieces->count--;
    if (back > 1)
      return;
    back = 0;
  }
}

/* A box, less its reference's offsets. */
typedef struct {
  const fp_polyhedron *leader;
  bool is_empty;
  int64_t low[FP_MAX_RANK], high[FP_MAX_RANK];
} evaluated_box;

static void evaluate(evaluated_box *box, const fp_polyhedron *leader, int64_t *values,
                     unsigned rank)
{
  box->leader = leader;
  box->is_empty = !fp_level_admits(&leader->given, values);
  for (unsigned d = 0; d < rank && !box->is_empty; d++) {
    box->low[d] = INT64_MIN;
    box->high[d] = INT64_MAX;
    box->is_empty = !fp_level_narrow(&leader->levels[d], values, &box->low[d], &box->high[d]);
  }
}

static bool adds_lines(const fp_compiled_nest *nest, const fp_slice *slice,
                       const fp_nest_reference *reference, bool writes_only)
{
  bool is_covered = reference->cover >= (int)slice->begin;
  if (!writes_only)
    return !is_covered;
  return reference->source->kind == FP_WRITE &&
         !(is_covered && nest->references[reference->cover].source->kind == FP_WRITE);
}

/* For the references from "first" to "last" in a row. */
static void open_box(fp_piece *piece, const evaluated_box *box, const fp_nest_reference *first,
                     const fp_nest_reference *last, unsigned rank, fp_piece_list *pieces)
{
  for (unsigned d = 0; d < rank; d++) {
    piece->low[d] = box->low[d] + first->offsets[d];
    piece->high[d] = box->high[d] + last->offsets[d];
  }
  pieces->items[pieces->count++] = piece;
  merge_last(pieces, rank);
}

/* The last of the references from "r" on that make one box with it. */
static unsigned end_of_row(const fp_compiled_nest *nest, const fp_slice *slice, unsigned r,
                           bool writes_only)
{
  unsigned last = nest->references[r].last_in_row;
  return !writes_only && last < slice->end ? last : r;
}

static void open_plain_box(fp_piece *piece, const fp_plain_range *first, const fp_plain_range *last,
                           const int64_t *values, unsigned rank, fp_piece_list *pieces)
{
  bool is_empty = false;
  for (unsigned d = 0; d < rank; d++) {
    piece->low[d] = fp_plain_value(&first[d].low, values);
    int64_t high = fp_plain_value(&first[d].high, values);
    piece->high[d] = high + last[d].high.constant - first[d].high.constant;
    is_empty |= piece->low[d] > high;
  }
  if (is_empty)
    return;
  pieces->items[pieces->count++] = piece;
  merge_last(pieces, rank);
}

typedef struct {
  fp_memory *memory;
  const fp_slice *slice;
  int side;
  unsigned rank;
  bool writes_only;
  int64_t values[FP_SHAPE_VALUES];
  evaluated_box box;
} opener;

/* Return the last reference whose images were opened with those of "r". */
static unsigned open_images(opener *o, unsigned r, fp_piece_list *pieces)
{
  const fp_compiled_nest *nest = o->memory->nest;
  const fp_nest_reference *reference = &nest->references[r];
  const fp_polyhedra *images = &reference->images[o->slice->loop->level];
  const fp_polyhedron *leader =
      nest->references[reference->leader].images[o->slice->loop->level].items;
  for (size_t i = 0; i < images->count; i++, leader++) {
    fp_piece *piece = &o->memory->pieces[pieces->count];
    o->memory->work++;
    piece->side = o->side;
    piece->shape = leader->is_box ? leader : &images->items[i];
    if (!leader->is_box) {
      fp_slice_inputs(o->slice, piece->values);
      if (fp_level_admits(&piece->shape->given, piece->values))
        pieces->items[pieces->count++] = piece;
      continue;
    }
    if (o->box.leader != leader)
      evaluate(&o->box, leader, o->values, o->rank);
    if (images->count == 1)
      r = end_of_row(nest, o->slice, r, o->writes_only);
    if (!o->box.is_empty)
      open_box(piece, &o->box, reference, &nest->references[r], o->rank, pieces);
  }
  return r;
}

void fp_open_pieces(fp_memory *memory, const fp_slice *slice, const fp_array *array, int side,
                    bool writes_only, fp_piece_list *pieces)
{
  const fp_compiled_nest *nest = memory->nest;
  unsigned level = slice->loop->level;
  opener o; /* too large to clear */
  o.memory = memory;
  o.slice = slice;
  o.side = side;
  o.rank = array->rank;
  o.writes_only = writes_only;
  o.box.leader = NULL;
  o.box.is_empty = true;
  fp_slice_inputs(slice, o.values);
  for (unsigned r = fp_first_of_array(nest, slice, array->index); r < slice->end;
       r = nest->references[r].next_of_array) {
    const fp_nest_reference *reference = &nest->references[r];
    if (!adds_lines(nest, slice, reference, writes_only))
      continue;
    if (!reference->boxes[level]) {
      r = open_images(&o, r, pieces);
      continue;
    }
    fp_piece *piece = &memory->pieces[pieces->count];
    memory->work++;
    piece->side = side;
    piece->shape = reference->images[level].items;
    r = end_of_row(nest, slice, r, writes_only);
    open_plain_box(piece, reference->boxes[level], nest->references[r].boxes[level], o.values,
                   o.rank, pieces);
  }
}

/* Of other shapes than boxes, only the first coordinate is bounded. */
fp_line_run fp_span_of_pieces(const fp_memory *memory, const fp_array *array, fp_piece_list pieces)
{
  const fp_placement *place = &memory->places[array->index];
  int64_t first = place->end - place->base;
  int64_t last = place->begin - place->base;
  for (size_t i = 0; i < pieces.count; i++) {
    const fp_piece *piece = pieces.items[i];
    int64_t low = 0;
    int64_t high = piece->shape->is_box ? 0 : place->strides[0] - 1;
    if (piece->low[0] > piece->high[0])
      continue;
    for (unsigned d = 0; d < (piece->shape->is_box ? array->rank : 1); d++) {
      low += piece->low[d] * place->strides[d];
      high += piece->high[d] * place->strides[d];
    }
    first = low < first ? low : first;
    last = high > last ? high : last;
  }
  first = first + place->base > place->begin ? first + place->base : place->begin;
  last = last + place->base < place->end ? last + place->base : place->end;
  return (fp_line_run){first >> memory->line_bits, last >> memory->line_bits, 0};
}
