/* A new layout changes how compilers vectorise every loop that uses the array, and they round by
 * what they vectorise.
 *
 * Contraction across statements changes in too many ways to list. So where an array is used beside
 * a product and a sum, GCC with FMA keeps the old layout (see old_layout.c), and a build that no
 * macro tells apart keeps it for all. Other compilers round otherwise only in a few loops, whose
 * arrays join no group:
 *
 * - one that adds a product of its counters, which is a constant in what the vectors leave over
 *   (see folding.c);
 * - a running sum of products, where the vectoriser unfuses one (see contraction.c);
 * - one that narrows a value and widens it (see narrowing.c);
 * - one whose fmax or fmin may get both zeros (see signed_zeros.c). */
#include "c/emit/products.h"

#include "c/source/directives.h"
#include "c/source/storage.h"

#include <math.h>
#include <string.h>

typedef struct {
  fp_storage_file *f;
  const fp_syntax *body; /* a loop or a function, without the loops in it */
  FP_LIST(fp_storage *) arrays;
  bool multiplies, adds, narrows, widens;
  const char *hazard;
} scanner;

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
  for (size_t i = 0; i < 2; i++) {
    const fp_syntax *term = sum->children.items[i];
    const fp_symbol *other = fp_named_variable(sum->children.items[1 - i]);
    if (may_fold(s, term))
      s->hazard = "how a product of constants is rounded, unless -ffp-contract is off";
    bool is_running = other ? fp_is_written(other, s->body->first, s->body->last)
                            : sum->kind == CXCursor_CompoundAssignOperator;
    if (is_running && fp_is_multiplication(term) && fp_orders_sums(s->f->listing.file))
      s->hazard = "how a sum of products is rounded on this target, unless -ffp-contract is off";
  }
}

static void scan_body(fp_storage_file *f, const fp_syntax *body, bool may_be_inlined);

static void scan(scanner *s, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (fp_is_loop(node->children.items[i]))
      scan_body(s->f, node->children.items[i], false);
    else
      scan(s, node->children.items[i]);
  fp_file *file = s->f->listing.file;
  fp_storage *own =
      fp_named_variable(node) ? fp_storage_of(s->f, fp_named_variable(node), false) : NULL;
  if (own)
    FP_PUSH(s->f->arena, s->arrays, own);
  s->multiplies |= fp_is_multiplication(node);
  s->adds |= fp_is_floating_sum(node);
  if (!fp_is_loop(s->body))
    return;
  s->narrows |= fp_narrows_in_register(node);
  s->widens |= fp_widens(node);
  if (node->kind == CXCursor_CallExpr && fp_orders_zeros(file, node))
    s->hazard = "the sign of a zero from fmax or fmin, unless -fno-signed-zeros is given";
  if (fp_is_floating_sum(node) && fp_may_contract(file))
    note_sum(s, node);
}

static bool is_floating_scaling(const fp_syntax *node)
{
  return fp_is_scaling(node) && node->type.kind == FP_TYPE_FLOATING;
}

/* A loop counts with the loops in it, which may be unrolled, and with what it calls. A caller may
 * multiply or add what a function computes outside its loops. */
static void scan_body(fp_storage_file *f, const fp_syntax *body, bool may_be_inlined)
{
  scanner s = {.f = f, .body = body};
  scan(&s, body);
  if (s.narrows && s.widens)
    s.hazard = "whether GCC 12 or 13 drops a rounding to float";
  bool may_fuse = fp_is_loop(body) ? s.arrays.count && fp_any_node(body, is_floating_scaling) &&
                                         fp_any_node(body, fp_is_floating_sum)
                                   : may_be_inlined || (s.multiplies && s.adds);
  for (size_t i = 0; i < s.arrays.count; i++) {
    fp_storage *own = s.arrays.items[i];
    own->is_near_contraction |= may_fuse && fp_may_contract(f->listing.file);
    if (s.hazard && !own->why_alone)
      own->why_alone = fp_arena_printf(f->survey.arena, "a group with %s could change %s",
                                       own->array->name, s.hazard);
  }
}

/* Does a flag, an attribute or a pragma ask for contraction across statements, or for FMA? */
static bool contracts_unseen(const fp_storage_file *f)
{
  const fp_source *source = f->listing.file->source;
  for (int i = 0; i < source->flag_count; i++)
    if (strstr(source->flags[i], "-ffp-contract=fast"))
      return true;
  for (const fp_token *token = f->listing.tokens.items; *token->text; token++)
    if (fp_is_one_of(token, "target __target__ target_clones __target_clones__") &&
        fp_token_is(token + 1, "(") && token[2].text[0] == '"')
      return true;
  return false;
}

void fp_check_layout_rounding(fp_storage_file *f)
{
  fp_file *file = f->listing.file;
  if (!f->all.count || fp_macro_body(file, "__FAST_MATH__", 0))
    return;
  bool multiplies = false;
  for (size_t i = 0; !multiplies && i < file->functions.count; i++)
    multiplies = fp_any_node(file->functions.items[i]->definition, is_floating_scaling);
  for (size_t i = 0; i < file->functions.count; i++)
    scan_body(f, file->functions.items[i]->definition,
              multiplies && file->functions.items[i]->calls.count);
  if (!contracts_unseen(f))
    return;
  for (size_t i = 0; i < f->all.count; i++)
    if (f->all.items[i]->is_near_contraction)
      fp_block_storage(f->all.items[i], f->all.items[i]->name,
                       "a new layout could change which products are fused with sums, unless "
                       "-ffp-contract is off");
}
