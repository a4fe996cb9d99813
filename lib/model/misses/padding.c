#include "model/misses/padding.h"

/* Over a long walk. A stride that is not whole lines drifts through more sets. */
static int64_t sets_reached(const fp_cache *cache, int64_t stride)
{
  int64_t way = cache->bytes / cache->ways;
  int64_t common = fp_gcd(way, stride);
  return way / (common > cache->line ? common : cache->line);
}

bool fp_is_conflicting_stride(const fp_cache *cache, int64_t stride)
{
  return 4 * sets_reached(cache, stride) <= fp_cache_sets(cache);
}

/* Return the stride of "place" that reaches the fewest sets, with rows of "row" elements. */
static int64_t worst_stride(const fp_cache *cache, const fp_array *array, const fp_placement *place,
                            int64_t row)
{
  int64_t declared = place->strides[array->rank - 2] / array->element_bytes;
  int64_t worst = row * array->element_bytes;
  for (unsigned d = 0; d + 2 < array->rank; d++) {
    int64_t stride = place->strides[d] / declared * row;
    worst = sets_reached(cache, stride) < sets_reached(cache, worst) ? stride : worst;
  }
  return worst;
}

/* Whole lines keep the rows aligned. */
static bool find_padding(const fp_cache *cache, const fp_array *array, const fp_placement *place,
                         fp_padding *padding)
{
  if (array->rank < 2 || place->strides[0] == 0)
    return false;
  int64_t row = place->strides[array->rank - 2] / array->element_bytes;
  int64_t stride = worst_stride(cache, array, place, row);
  int64_t per_line = cache->line > array->element_bytes ? cache->line / array->element_bytes : 1;
  *padding = (fp_padding){array->index, stride, sets_reached(cache, stride), row,
                          row + (row > 4 * per_line ? per_line : 1)};
  return fp_is_conflicting_stride(cache, stride) &&
         sets_reached(cache, worst_stride(cache, array, place, padding->padded_row)) >
             padding->sets_reached;
}

static int64_t padded_offset(int64_t offset, const fp_array *array, const fp_padding *padding)
{
  int64_t rows = fp_floor_divide(offset, padding->row * array->element_bytes);
  return offset + (rows * (padding->padded_row - padding->row) * array->element_bytes);
}

static fp_placement padded_place(fp_placement place, const fp_array *array,
                                 const fp_padding *padding)
{
  for (unsigned d = 0; d + 1 < array->rank; d++)
    place.strides[d] = place.strides[d] / padding->row * padding->padded_row;
  place.begin = place.base + padded_offset(place.begin - place.base, array, padding);
  place.end = place.base + padded_offset(place.end - place.base, array, padding);
  return place;
}

bool fp_advise_padding(const fp_miss_query *query, unsigned c, int64_t align, fp_arena *arena)
{
  const fp_region *region = query->nest->region;
  fp_cache_prediction *result = query->results[c];
  fp_placement *places = FP_NEW_ARRAY(arena, fp_placement, region->arrays.count);
  int64_t next = 0;
  for (size_t a = 0; places && a < region->arrays.count; a++) {
    fp_padding padding;
    places[a] = query->places[a];
    if (20 * result->arrays[a].conflict > result->total.misses &&
        find_padding(query->caches[c], region->arrays.items[a], &places[a], &padding)) {
      FP_PUSH(arena, result->paddings, padding);
      places[a] = padded_place(places[a], region->arrays.items[a], &padding);
    }
    next = fp_place_after(&places[a], next, align);
  }
  if (!result->paddings.count)
    return !arena->failed;
  fp_cache_prediction padded = {0};
  fp_miss_query trial = {query->nest,     places, query->accesses, {query->caches[c]}, {&padded}, 1,
                         query->work / 8, NULL,   query->error};
  if (!fp_find_misses(&trial, arena))
    return false;
  result->padded_misses = padded.total.misses;
  result->padded_error = padded.total.miss_error;
  if (4 * (result->total.misses - padded.total.misses) < result->total.conflict)
    result->paddings.count = 0;
  return true;
}
