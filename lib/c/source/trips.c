/* How often a loop runs, from its header. The steps of an outer loop's walkers are needed before
 * the loops inside it are modelled, so the model cannot answer.
 *
 * After "end = p + m", the bound of "while (p < end)" depends on the very number that is sought.
 * Such numbers become parameters of their own, and the answer stands if they cancel. */
#include "c/source/header.h"
#include "c/source/induction_variables.h"

#include <isl/id.h>

typedef struct fp_counting {
  const fp_syntax *loop;
  const struct fp_counting *outer;
} counting;

static const fp_index *unknown(fp_builder *b, const char *kind, const fp_syntax *loop)
{
  isl_id *id = isl_id_alloc(b->isl, fp_arena_printf(&b->arena, "#%s%zu", kind, loop->first), NULL);
  return fp_index_from(b, isl_pw_aff_param_on_domain_id(isl_pw_aff_domain(fp_number(b, 0)), id));
}

/* Return the function if no unknown is left in it, or else NULL. */
static isl_pw_aff *without_unknowns(fp_builder *b, const fp_index *x)
{
  if (!x || x->count)
    return NULL;
  isl_pw_aff *plain = fp_keep(b, isl_pw_aff_drop_unused_params(isl_pw_aff_copy(x->affine)));
  for (int i = 0; i < isl_pw_aff_dim(plain, isl_dim_param); i++)
    if (!fp_parameter_named(b, isl_pw_aff_get_dim_name(plain, isl_dim_param, i)))
      return NULL;
  return plain;
}

static bool is_being_counted(const fp_builder *b, const fp_syntax *loop)
{
  const counting *c = b->counting;
  while (c && c->loop != loop)
    c = c->outer;
  return c != NULL;
}

static const fp_loop *open_loop(const fp_builder *b, const fp_syntax *node)
{
  const fp_loop *loop = b->loop;
  while (loop && b->open_loops[loop->depth] != node)
    loop = loop->parent;
  return loop;
}

unsigned fp_depth_of(const fp_builder *b, const fp_syntax *loop)
{
  const fp_loop *own = open_loop(b, loop);
  if (own)
    return own->depth;
  return b->loop ? b->loop->depth + 1 : 0;
}

static const fp_index *in_steps(fp_builder *b, const fp_index *distance, int64_t step)
{
  if (!distance || !step || (step != 1 && step != -1 && distance->count))
    return NULL;
  distance = step < 0 ? fp_index_negate(b, distance) : distance;
  if (!distance || step == 1 || step == -1)
    return distance;
  isl_val *length = isl_val_abs(isl_val_int_from_si(b->isl, step));
  return fp_index_from(
      b, isl_pw_aff_ceil(isl_pw_aff_scale_down_val(isl_pw_aff_copy(distance->affine), length)));
}

const fp_index *fp_past_iterations(fp_builder *b, const fp_syntax *node)
{
  if (b->counting && b->counting->loop == node)
    return fp_index_number(b, 0);
  const fp_loop *loop = open_loop(b, node);
  if (!loop)
    return b->counting ? unknown(b, "past", node) : NULL;
  fp_header h = {.node = node};
  if (loop->symbolic_step || !fp_match_header(b, &h))
    return NULL;
  const fp_index *now = fp_index_from(b, fp_iterator(b, loop->depth));
  if (h.is_counted)
    return now;
  const fp_index *start =
      fp_index_add(b, fp_read_value(b, h.start), fp_index_number(b, -h.steps_in_condition));
  return in_steps(b, fp_index_add(b, now, fp_index_negate(b, start)), loop->step);
}

static bool iteration_changes(const fp_header *h, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (iteration_changes(h, node->children.items[i]))
      return true;
  return fp_named_variable(node) && fp_iteration_writes(h->parts, node->symbol);
}

/* Return how far the tested value is from "end", or from 0, at the first test. */
static const fp_index *distance_to(fp_builder *b, const fp_header *h, const fp_syntax *tested,
                                   const fp_syntax *end)
{
  if (fp_is_address(tested))
    return end ? fp_read_distance(b, end, tested) : NULL;
  const fp_index *first = fp_read_value(b, h->is_counted ? tested : h->start);
  return fp_index_add(b, end ? fp_read_value(b, end) : fp_index_number(b, 0),
                      fp_index_negate(b, first));
}

static const fp_index *count_from_header(fp_builder *b, const fp_header *h, const fp_syntax *test)
{
  bool compares = fp_is_comparison(test);
  enum CXBinaryOperatorKind relation = compares ? test->binary : CXBinaryOperator_NE;
  const fp_syntax *tested = compares ? test->children.items[0] : test;
  const fp_syntax *end = compares ? test->children.items[1] : NULL;
  const fp_syntax *name = fp_without_casts(tested);
  name = fp_is_increment(name) || fp_is_assignment(name) ? name->children.items[0] : name;
  if (fp_named_variable(name) != h->name->symbol || (end && iteration_changes(h, end)))
    return NULL;
  const fp_index *stride = fp_stride_of(b, name->symbol, h->node);
  int64_t step = 0;
  if (!stride || stride->count || !fp_is_number(stride->affine, &step))
    return NULL;
  bool is_inclusive = relation == (step > 0 ? CXBinaryOperator_LE : CXBinaryOperator_GE);
  if (!is_inclusive && relation != CXBinaryOperator_NE &&
      relation != (step > 0 ? CXBinaryOperator_LT : CXBinaryOperator_GT))
    return NULL;
  const fp_index *distance = distance_to(b, h, tested, end);
  if (is_inclusive)
    distance = fp_index_add(b, distance, fp_index_number(b, step > 0 ? 1 : -1));
  return in_steps(b, distance, step);
}

/* Return the iterations of the open loops around "node", on the current space. */
static isl_set *iterations_around(const fp_builder *b, const fp_syntax *node)
{
  const fp_loop *loop = b->loop;
  while (loop && (b->open_loops[loop->depth] == node ||
                  !fp_syntax_contains(b->open_loops[loop->depth], node)))
    loop = loop->parent;
  if (!loop)
    return isl_set_universe(isl_set_get_space(b->domain));
  return isl_set_add_dims(isl_set_copy(b->open_domains[loop->depth]), isl_dim_set,
                          b->loop->depth - loop->depth);
}

static bool assume_forwards(fp_builder *b, const fp_syntax *node, isl_pw_aff *count)
{
  isl_set *backwards = isl_pw_aff_pos_set(isl_pw_aff_neg(isl_pw_aff_copy(count)));
  isl_set *sizes = fp_involves_iterators(count)
                       ? fp_sizes_avoiding(b, fp_keep_set(b, iterations_around(b, node)), backwards)
                       : isl_set_complement(isl_set_params(backwards));
  fp_note_inexact(b, isl_set_complement(isl_set_copy(sizes)));
  return fp_assume(
      b, sizes,
      "A loop that advances a pointer or a counter is assumed not to start past its end.");
}

const fp_index *fp_all_iterations(fp_builder *b, const fp_syntax *node)
{
  if (is_being_counted(b, node))
    return unknown(b, "all", node);
  fp_header h = {.node = node};
  if (!fp_match_header(b, &h))
    return NULL;
  /* What wraps in the header is found when the loop is modelled. */
  isl_set *wraps = b->wraps;
  const fp_syntax *wrap = b->wrap;
  counting own = {node, b->counting};
  b->wraps = NULL;
  b->counting = &own;
  isl_pw_aff *count = without_unknowns(b, count_from_header(b, &h, h.parts.test));
  b->counting = own.outer;
  fp_forget_wraps(b);
  b->wraps = wraps;
  b->wrap = wrap;
  if (!count || !assume_forwards(b, node, count))
    return NULL;
  return fp_index_from(b, isl_pw_aff_add(isl_pw_aff_copy(count), fp_number(b, h.parts.tests_last)));
}
