#include "model/regimes/survey.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_LOOKS = 4, MOST_LOOKS = 20, MARGIN = 2 };

/* Return the pattern number "index" of those that lie inside the loops. The first is their centre.
 */
static fp_pattern inner_pattern(unsigned index)
{
  /* Each level's fractions are a Kronecker sequence of their own, in sixteenths. */
  static const double strides[] = {0.6180, 0.4142, 0.7321, 0.3028, 0.1623, 0.6458};
  fp_pattern pattern = {.place_in_line = index == 1 ? 1 : index == 2 ? 0 : 0.5, .piece = index};
  for (unsigned level = 0; level < FP_LEVELS; level++) {
    double place = fmod(0.5 + (index * strides[level % FP_LENGTH(strides)]), 1);
    pattern.fractions[level] = index == 0            ? 0.5
                               : index == 1          ? 0.75
                               : index < FIRST_LOOKS ? ((index + level) % 2 ? 0.75 : 0.25)
                                                     : (1 + floor(15 * place)) / 16;
  }
  return pattern;
}

fp_pattern fp_search_pattern(unsigned index, unsigned level)
{
  fp_pattern pattern = inner_pattern(index < FIRST_LOOKS ? index : 0);
  if (index == FP_SEARCH_PATTERNS - 1)
    pattern.fractions[level] = 1;
  else if (index >= FIRST_LOOKS)
    for (unsigned inner = level + 1; inner < FP_LEVELS; inner++)
      pattern.fractions[inner] = index - FIRST_LOOKS;
  return pattern;
}

bool fp_always_fits(const fp_distance_model *m, fp_terms lines)
{
  for (unsigned p = 0; p < m->size_count; p++)
    if (m->scales.of[p] != FP_SCALE_SMALL && fp_terms_use(lines, p))
      return false;
  return fp_terms_at(lines, &m->scales.typical) <= FP_LINES_THAT_ALWAYS_FIT;
}

typedef struct {
  fp_witness where;
  fp_reuse_measure measure;
  double lines, weight;
  bool is_scattered; /* its span depends on where it is */
} look;

typedef struct {
  fp_distance_model *model;
  fp_reuse_test *is_of_kind;
  const void *user;
} surveyor;

static bool take_look(const surveyor *s, const fp_witness *where, look *result)
{
  fp_reuse reuse;
  if (!fp_find_reuse(s->model, &where->query, &where->pattern, &reuse) ||
      !s->is_of_kind(s->model, &reuse, s->user) ||
      !fp_measure_reuse(s->model, &reuse, &result->measure))
    return false;
  result->where = *where;
  result->lines = fmax(1, fp_terms_at(result->measure.window.lines, &s->model->scales.typical));
  result->is_scattered = fp_linear_uses(&reuse.span, s->model->size_count);
  result->weight = reuse.weight;
  return true;
}

/* A reuse that was found only at the end of a loop is looked for there again. */
static fp_witness varied(fp_witness witness, unsigned index)
{
  fp_pattern inner = inner_pattern(index);
  witness.pattern.piece += index;
  for (unsigned level = 0; level < FP_LEVELS; level++)
    if (witness.pattern.fractions[level] > 0 && witness.pattern.fractions[level] < 1)
      witness.pattern.fractions[level] = inner.fractions[level];
  return witness;
}

/* Move to an end of one loop after another, if the distance is longer there. */
static look climb(const surveyor *s, look best)
{
  unsigned depth = s->model->nest.references[best.where.query.reference].level;
  for (unsigned level = 1; level <= depth; level++) {
    fp_witness start = best.where;
    double least = 1.01 * best.lines;
    for (int end = 0; end <= 1; end++) {
      fp_witness where = start;
      where.pattern.fractions[level] = end;
      /* The first and last trips often lack a part of the work. */
      for (int margin = 0; margin <= MARGIN; margin += MARGIN) {
        look next;
        where.pattern.margins[level] = margin;
        if (take_look(s, &where, &next) && next.lines > least) {
          least = next.lines;
          best = next;
          break;
        }
      }
    }
  }
  return best;
}

static int compare_looks(const void *first, const void *second)
{
  const look *a = first;
  const look *b = second;
  return (a->lines > b->lines) - (a->lines < b->lines);
}

static double short_end(const look *sorted, unsigned count)
{
  double left = 0;
  for (unsigned i = 0; i < count; i++)
    left += sorted[i].weight / 16;
  unsigned i = 0;
  while (i + 1 < count && (left -= sorted[i].weight) > 0)
    i++;
  return sorted[i].lines;
}

bool fp_survey_distance(fp_distance_model *m, const fp_witness *witnesses, unsigned count,
                        fp_reuse_test *is_of_kind, const void *user, fp_distance_range *distance)
{
  surveyor s = {m, is_of_kind, user};
  look looks[MOST_LOOKS];
  if (!take_look(&s, witnesses, looks))
    return false;
  look central = looks[0];
  *distance = (fp_distance_range){central.measure, central.measure, central.lines, false};
  unsigned found = 1;
  bool wants_short_end = witnesses->query.kind != FP_REUSE_OF_ELEMENT;
  bool is_trivial = !central.is_scattered && fp_always_fits(m, central.measure.window.lines);
  for (unsigned index = 1; index < MOST_LOOKS && !is_trivial; index++) {
    if (index >= FIRST_LOOKS && found > 1 && !(distance->varies && wants_short_end) &&
        !central.is_scattered)
      break;
    fp_witness where = varied(witnesses[index % count], index);
    if (take_look(&s, &where, &looks[found]))
      distance->varies |= fabs(log(looks[found++].lines / central.lines)) > log(FP_ALIKE);
  }
  if (distance->varies || central.is_scattered) {
    qsort(looks, found, sizeof *looks, compare_looks);
    look longest = climb(&s, central);
    if (longest.lines < looks[found - 1].lines)
      longest = climb(&s, looks[found - 1]);
    distance->longest = longest.measure;
    if (fabs(log(looks[found / 2].lines / central.lines)) > log(FP_ALIKE))
      distance->central = looks[found / 2].measure;
    distance->short_lines = short_end(looks, found);
    /* So few were found that they tell nothing of the short ones. */
    if (central.is_scattered && found < MOST_LOOKS / 4)
      distance->short_lines /= 4;
    distance->varies = longest.lines > FP_ALIKE * distance->short_lines;
  }
  return !m->scratch.failed;
}
