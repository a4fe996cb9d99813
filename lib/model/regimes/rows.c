#include "model/regimes/rows.h"

#include "model/regimes/survey.h"
#include "model/regimes/trim.h"

#include <math.h>

enum { MOST_PIECES = 4, FEW_ROWS = 100 };

static bool is_of_row(const fp_distance_model *m, const fp_reuse *reuse, const void *user)
{
  const fp_table_row *row = user;
  return reuse->from.reference == row->from->index && reuse->to.reference == row->to->index &&
         (fp_chamber_value(&m->chamber, &reuse->span) > 0) == (row->loop != NULL);
}

static bool survey_among(fp_distance_model *m, const fp_table_row *row,
                         const fp_polyhedra *instances, unsigned piece, unsigned patterns,
                         fp_distance_range *distance)
{
  const fp_loop *loop =
      row->loop ? row->loop : fp_common_loop(row->from->statement, row->to->statement);
  unsigned level = loop ? loop->depth + 1 : 0;
  for (unsigned index = 0; instances && index < patterns; index++) {
    fp_witness witness = {{instances, row->to->index, level, FP_REUSE_OF_ELEMENT},
                          fp_search_pattern(index, level)};
    witness.pattern.piece = piece;
    if (fp_survey_distance(m, &witness, 1, is_of_row, row, distance))
      return true;
  }
  return false;
}

static const fp_pair *pair_of(const fp_pairs *pairs, const fp_table_row *row)
{
  const fp_pair *pair = pairs->list.items;
  while (pair->from != row->from || pair->to != row->to || pair->loop != row->loop)
    pair++;
  return pair;
}

static double longest_lines(const fp_distance_model *m, const fp_distance_range *distance)
{
  return fp_terms_at(distance->longest.window.lines, &m->scales.typical);
}

/* Most rows show at the centre of their loops. The others need their pairs to say where they are,
 * and so do those whose longest reuse has to be found. The pairs of a region with symbolic steps
 * hold for made-up steps, so there the search goes on without them. */
static bool survey_row(fp_distance_model *m, const fp_reuse_analysis *analysis,
                       const fp_table_row *row, bool is_thorough, fp_distance_range *distance)
{
  const fp_statement *statement = row->to->statement;
  bool is_found = survey_among(m, row, fp_all_instances(m, statement), 0,
                               analysis->stepped ? FP_SEARCH_PATTERNS : 1, distance);
  if ((is_found && !is_thorough) || analysis->stepped || m->scratch.failed)
    return is_found;
  isl_map *pairs = pair_of(&analysis->pairs, row)->instances;
  isl_map *here = isl_map_intersect_params(isl_map_copy(pairs), isl_set_copy(m->point));
  bool exists = is_found || isl_map_is_empty(here) == isl_bool_false;
  isl_map_free(here);
  const fp_polyhedra *seconds =
      exists ? fp_compile_instances(m, statement, isl_map_range(isl_map_copy(pairs))) : NULL;
  for (unsigned piece = 0;
       seconds && piece < seconds->count && piece < MOST_PIECES && (is_thorough || !is_found);
       piece++) {
    fp_distance_range own;
    if (!survey_among(m, row, seconds, piece, FP_SEARCH_PATTERNS, &own))
      continue;
    double shortest = is_found ? fmin(own.short_lines, distance->short_lines) : own.short_lines;
    if (!is_found || longest_lines(m, &own) > longest_lines(m, distance))
      *distance = own;
    distance->short_lines = shortest;
    distance->varies = longest_lines(m, distance) > FP_ALIKE * shortest;
    is_found = true;
  }
  return is_found;
}

/* Do the rows differ only by a shift of both references? Their windows are then much the same. */
static bool are_alike(const fp_compiled_nest *nest, const fp_table_row *a, const fp_table_row *b)
{
  const fp_nest_reference *from[] = {&nest->references[a->from->index],
                                     &nest->references[b->from->index]};
  const fp_nest_reference *to[] = {&nest->references[a->to->index],
                                   &nest->references[b->to->index]};
  bool is_in_one_body = to[0]->source->statement->parent ==
                        (a->loop ? a->loop : fp_common_loop(a->from->statement, a->to->statement));
  bool alike = a->loop == b->loop && from[0]->leader == from[1]->leader &&
               to[0]->leader == to[1]->leader &&
               (!is_in_one_body || to[0] - from[0] == to[1] - from[1]);
  for (unsigned d = 0; alike && d < a->to->array->rank; d++)
    alike = to[0]->offsets[d] - from[0]->offsets[d] == to[1]->offsets[d] - from[1]->offsets[d];
  return alike;
}

static const fp_row_distance *known_alike(const fp_reuse_distances *distances,
                                          const fp_compiled_nest *nest, const fp_table *table,
                                          size_t row)
{
  for (size_t i = row; table->rows.count > FEW_ROWS && i-- > 0 &&
                       table->rows.items[i].loop == table->rows.items[row].loop;)
    if (distances->rows[i].is_known &&
        are_alike(nest, &table->rows.items[i], &table->rows.items[row]))
      return &distances->rows[i];
  return NULL;
}

static fp_row_distance row_distance(fp_reuse_distances *distances, const fp_distance_model *m,
                                    const fp_distance_range *found)
{
  fp_footprint_terms window = found->longest.window;
  fp_size_range range = fp_sizes_beyond(distances, window.lines, (double)distances->line);
  return (fp_row_distance){true, fp_trimmed_distance(distances, window.bytes, &range),
                           fp_trimmed_distance(distances, window.lines, &range),
                           fp_trimmed_distance(distances, found->longest.iterations, &range),
                           found->varies ? found->short_lines / longest_lines(m, found) : 1};
}

/* Every row gets a distance before any work goes into finding the very longest reuses. */
void fp_find_row_distances(fp_reuse_distances *distances, fp_distance_model *m,
                           const fp_reuse_analysis *analysis)
{
  const fp_table *table = &analysis->table;
  fp_row_distance *rows = distances->rows =
      FP_NEW_ARRAY(&distances->arena, fp_row_distance, table->rows.count);
  for (int is_thorough = 0; rows && is_thorough <= (table->rows.count <= FEW_ROWS); is_thorough++)
    for (size_t i = 0; i < table->rows.count && !m->scratch.failed; i++) {
      const fp_row_distance *alike = known_alike(distances, &m->nest, table, i);
      fp_distance_range found;
      if (alike)
        rows[i] = *alike;
      else if ((!is_thorough || (rows[i].is_known && rows[i].short_share < 1)) &&
               survey_row(m, analysis, &table->rows.items[i], is_thorough, &found))
        rows[i] = row_distance(distances, m, &found);
    }
}
