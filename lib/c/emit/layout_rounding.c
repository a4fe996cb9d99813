/* A new layout changes how compilers vectorise every loop that uses the array, and they round by
 * what they vectorise.
 *
 * Under GCC with FMA, an array that a loop uses beside an added product keeps its rows unpadded.
 * GCC also packs adjacent stores, and may pack their sums but not their products, so there a gap
 * follows each member of a group that one body stores a sum in beside another. Other arrays join no
 * group, as no build can go back from one:
 *
 * - those of a loop that adds equal products, or several in what its vectors leave over;
 * - those of a loop in which a product passes a store or a branch on its way to a sum;
 * - those of a loop that adds a product of its counters, which is a constant in what the vectors
 *   leave over (see folding.c);
 * - those of a running sum of products, where the vectoriser unfuses one (see contraction.c);
 * - those of a loop that narrows a value and widens it (see narrowing.c);
 * - those of a loop whose fmax or fmin may get both zeros (see signed_zeros.c). */
#include "c/emit/products.h"

#include "c/source/directives.h"
#include "c/source/storage.h"

#include <math.h>

typedef struct {
  fp_storage_file *f;
  const fp_syntax *body;            /* a loop or a function, without the loops in it */
  FP_LIST(const fp_syntax *) sums;  /* assignments to elements */
  FP_LIST(const fp_syntax *) terms; /* the products that are added */
  fp_symbol_list arrays, products;  /* named there, and the variables that get a product */
  bool narrows, widens;
  const char *hazard;
} scanner;

static const char other_fusions[] =
    "which products GCC fuses with sums, unless -ffp-contract is off";

static fp_symbol *array_of(const fp_syntax *element)
{
  while (element->children.count && !fp_named_variable(element))
    element = element->children.items[0];
  return fp_named_variable(element);
}

/* Products. */

static bool is_product(const scanner *s, const fp_syntax *node)
{
  return fp_is_multiplication(node) ||
         (fp_named_variable(node) && fp_has_symbol(&s->products, fp_named_variable(node)));
}

static bool holds_product(const scanner *s, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (holds_product(s, node->children.items[i]))
      return true;
  return is_product(s, node) ||
         (node->kind == CXCursor_CallExpr && fp_any_node(node, fp_is_multiplication));
}

/* GCC unrolls what its vectors leave of a known length, and packs that anew. */
static bool leaves_known_remainder(const scanner *s)
{
  enum { LANES = 8 };
  if (!fp_is_loop(s->body))
    return false;
  fp_counted_loop loop = fp_read_counted_loop(s->f, s->body, NULL);
  if (!loop.iterator)
    return false;
  double trips =
      fabs(fp_constant_value(loop.limit) - fp_constant_value(loop.first)) + !loop.excludes_limit;
  return fmod(trips, LANES) > 0;
}

/* Subscripts do not count, as another iteration may have the other's. */
static bool may_be_equal(const fp_syntax *a, const fp_syntax *b)
{
  if (!isnan(fp_constant_value(a)))
    return fabs(fp_constant_value(a)) == fabs(fp_constant_value(b));
  if (a->kind != b->kind || a->binary != b->binary || a->symbol != b->symbol ||
      a->field != b->field || a->children.count != b->children.count)
    return false;
  fp_syntax *const *own = a->children.items, *const *other = b->children.items;
  if (a->binary == CXBinaryOperator_Mul && may_be_equal(own[0], other[1]) &&
      may_be_equal(own[1], other[0]))
    return true;
  size_t count = a->kind == CXCursor_ArraySubscriptExpr ? 1 : a->children.count;
  for (size_t i = 0; i < count; i++)
    if (!may_be_equal(own[i], other[i]))
      return false;
  return true;
}

static bool is_element(const fp_syntax *node)
{
  return node->kind == CXCursor_ArraySubscriptExpr;
}

/* GCC passes a product of elements on to a later iteration, unless it vectorises the loop. */
static bool may_share_term(const scanner *s)
{
  enum { MOST_TERMS = 64 };
  for (size_t i = 0; i < s->terms.count; i++)
    for (size_t o = 0; o < i; o++)
      if (i == MOST_TERMS || (fp_any_node(s->terms.items[i], is_element) &&
                              may_be_equal(s->terms.items[i], s->terms.items[o])))
        return true;
  return false;
}

static void check_products(scanner *s)
{
  bool has_two_arrays = false, has_product = false;
  for (size_t i = 0; i < s->sums.count; i++) {
    has_two_arrays |= array_of(s->sums.items[i]) != array_of(s->sums.items[0]);
    has_product |= holds_product(s, s->sums.items[i]);
  }
  bool may_pack = has_two_arrays && has_product;
  if (may_share_term(s) || ((may_pack || s->terms.count > 1) && leaves_known_remainder(s)))
    s->hazard = other_fusions;
  for (size_t i = 0; may_pack && i < s->sums.count; i++)
    fp_storage_of(s->f, array_of(s->sums.items[i]), false)->needs_gap = true;
}

/* Loops. */

static bool reads_memory(const fp_syntax *node)
{
  return node->kind == CXCursor_ArraySubscriptExpr || node->unary == CXUnaryOperator_Deref ||
         (node->kind == CXCursor_CallExpr && node->type.kind == FP_TYPE_INTEGER);
}

/* Is it computed from constants and counters alone? Set "counts" if from a counter. */
static bool may_be_known(const scanner *s, const fp_syntax *node, unsigned copies, bool *counts)
{
  const fp_symbol *variable = fp_named_variable(node);
  bool is_written = variable && fp_is_written(variable, s->body->first, s->body->last);
  if (node->type.is_volatile || (is_written && variable->type.kind != FP_TYPE_INTEGER))
    return false;
  *counts |= is_written;
  if (variable && !variable->writes.count && variable->definition && !variable->is_static)
    return !copies || may_be_known(s, variable->definition, copies - 1, counts);
  for (size_t i = 0; i < node->children.count; i++)
    if (reads_memory(node) || !may_be_known(s, node->children.items[i], copies, counts))
      return false;
  return true;
}

/* An int times a number of a few bits fits a double. */
static bool is_exact(const fp_syntax *factor, const fp_syntax *other)
{
  enum { FEW_BITS = 16 };
  int exponent = 0;
  double scaled = ldexp(frexp(fp_constant_value(factor), &exponent), FEW_BITS);
  return fp_is_exact_factor(factor) ||
         (factor->type.bytes == sizeof(double) && scaled == floor(scaled) &&
          fp_without_casts(other)->type.kind == FP_TYPE_INTEGER);
}

static bool may_fold(const scanner *s, const fp_syntax *product)
{
  enum { MOST_COPIES = 4 };
  fp_syntax *const *factors = product->children.items;
  bool counts = false;
  return product->binary == CXBinaryOperator_Mul && fp_is_multiplication(product) &&
         !is_exact(factors[0], factors[1]) && !is_exact(factors[1], factors[0]) &&
         may_be_known(s, product, MOST_COPIES, &counts) && counts;
}

static void note_sum(scanner *s, const fp_syntax *sum)
{
  fp_file *file = s->f->listing.file;
  for (size_t i = 0; i < 2; i++) {
    const fp_syntax *term = sum->children.items[i];
    const fp_symbol *other = fp_named_variable(sum->children.items[1 - i]);
    /* A product's store may be packed or dropped, and vectors remove a branch before its sum. */
    const fp_syntax *value = fp_without_casts(term);
    bool is_kept = fp_named_variable(value) && is_product(s, value);
    if ((is_element(value) && fp_has_symbol(&s->products, array_of(value))) ||
        (is_kept && fp_any_node(s->body, fp_is_branch)) ||
        (fp_is_multiplication(value) && fp_any_node(sum->children.items[1 - i], fp_is_branch)))
      s->hazard = other_fusions;
    if (is_product(s, value) || (value->kind == CXCursor_CallExpr && holds_product(s, value)))
      FP_PUSH(s->f->arena, s->terms, value);
    if (may_fold(s, term))
      s->hazard = "how a product of constants is rounded, unless -ffp-contract is off";
    bool is_running = other ? fp_is_written(other, s->body->first, s->body->last)
                            : sum->kind == CXCursor_CompoundAssignOperator;
    if (is_running && fp_is_multiplication(term) && fp_orders_sums(file))
      s->hazard = "how a sum of products is rounded on this target, unless -ffp-contract is off";
  }
}

static void scan_body(fp_storage_file *f, const fp_syntax *body);

static void scan(scanner *s, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (fp_is_loop(node->children.items[i]))
      scan_body(s->f, node->children.items[i]);
    else
      scan(s, node->children.items[i]);
  fp_file *file = s->f->listing.file;
  bool is_loop = fp_is_loop(s->body), is_floating = node->type.kind == FP_TYPE_FLOATING;
  if (is_element(node) && array_of(node))
    fp_add_symbol(s->f->arena, &s->arrays, array_of(node));
  if (is_loop && node->kind == CXCursor_CallExpr && fp_orders_zeros(file, node))
    s->hazard = "the sign of a zero from fmax or fmin, unless -fno-signed-zeros is given";
  s->narrows |= fp_narrows_in_register(node);
  s->widens |= fp_widens(node);
  if (!is_floating || !fp_may_contract(file))
    return;
  if (is_loop && fp_is_sum(node))
    note_sum(s, node);
  if (node->kind == CXCursor_VarDecl && node->symbol && node->symbol->definition &&
      is_product(s, node->symbol->definition))
    fp_add_symbol(s->f->arena, &s->products, node->symbol);
  if (!fp_is_assignment(node))
    return;
  fp_symbol *target = array_of(node);
  if (target && (fp_is_multiplication(node) || is_product(s, node->children.items[1])))
    fp_add_symbol(s->f->arena, &s->products, target);
  if (target && fp_storage_of(s->f, target, false) && fp_any_node(node, fp_is_floating_sum))
    FP_PUSH(s->f->arena, s->sums, node);
}

static void scan_body(fp_storage_file *f, const fp_syntax *body)
{
  scanner s = {.f = f, .body = body};
  scan(&s, body);
  check_products(&s);
  if (fp_is_loop(body) && s.narrows && s.widens)
    s.hazard = "whether GCC 12 or 13 drops a rounding to float";
  bool adds_product = fp_may_contract(f->listing.file) && fp_is_loop(body) &&
                      fp_any_node(body, fp_is_multiplication) &&
                      fp_any_node(body, fp_is_floating_sum);
  for (size_t i = 0; i < s.arrays.count; i++) {
    fp_storage *own = fp_storage_of(f, s.arrays.items[i], false);
    if (own)
      own->is_near_contraction |= adds_product;
    if (own && s.hazard && !own->why_alone)
      own->why_alone = fp_arena_printf(f->survey.arena, "a group with %s could change %s",
                                       own->array->name, s.hazard);
  }
}

void fp_check_layout_rounding(fp_storage_file *f)
{
  fp_file *file = f->listing.file;
  if (!f->all.count || fp_macro_body(file, "__FAST_MATH__", 0))
    return;
  for (size_t i = 0; i < file->functions.count; i++)
    scan_body(f, file->functions.items[i]->definition);
}
