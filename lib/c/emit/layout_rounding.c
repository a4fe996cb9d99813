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

static const char other_constants[] =
    "how a product of constants is rounded, unless -ffp-contract is off";

static bool reads_memory(const fp_syntax *node)
{
  return fp_is_indirection(node) || (node->kind == CXCursor_CallExpr &&
                                     node->type.kind == FP_TYPE_INTEGER && !fp_callee_body(node));
}

static bool may_be_known(const scanner *s, const fp_syntax *node, unsigned copies, bool *counts);

/* Does an assignment under "node" give the variable such a value? */
static bool gets_known_value(const scanner *s, const fp_syntax *node, const fp_symbol *variable,
                             unsigned copies, bool *counts)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (gets_known_value(s, node->children.items[i], variable, copies, counts))
      return true;
  if (!fp_is_store(node) || fp_named_variable(node->children.items[0]) != variable)
    return false;
  *counts |= node->binary != CXBinaryOperator_Assign;
  return fp_is_increment(node) || may_be_known(s, node->children.items[1], copies, counts);
}

/* Is it computed from constants and counters alone? Set "counts" if from a counter. */
static bool may_be_known(const scanner *s, const fp_syntax *node, unsigned copies, bool *counts)
{
  const fp_symbol *variable = fp_named_variable(node);
  bool is_written = variable && fp_is_written(variable, s->body->first, s->body->last);
  if (node->type.is_volatile || reads_memory(node))
    return false;
  if (is_written && variable->type.kind != FP_TYPE_INTEGER)
    return copies && gets_known_value(s, s->body, variable, copies - 1, counts);
  *counts |= is_written;
  if (variable && !variable->writes.count && variable->definition && !variable->is_static)
    return !copies || may_be_known(s, variable->definition, copies - 1, counts);
  for (size_t i = 0; i < node->children.count; i++)
    if (!may_be_known(s, node->children.items[i], copies, counts))
      return false;
  return true;
}

static bool may_count(const scanner *s, const fp_syntax *node)
{
  enum { MOST_COPIES = 3 };
  bool counts = false;
  return may_be_known(s, node, MOST_COPIES, &counts) && counts;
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
  fp_syntax *const *factors = product->children.items;
  return product->binary == CXBinaryOperator_Mul && fp_is_multiplication(product) &&
         !is_exact(factors[0], factors[1]) && !is_exact(factors[1], factors[0]) &&
         may_count(s, product);
}

static bool converts_integer(const fp_syntax *node)
{
  for (size_t i = 0; !reads_memory(node) && i < node->children.count; i++)
    if (node->children.items[i]->type.kind == FP_TYPE_INTEGER &&
        !node->children.items[i]->is_constant && node->type.kind != FP_TYPE_INTEGER &&
        (node->type.kind == FP_TYPE_FLOATING ? node->kind != CXCursor_CallExpr
                                             : node->kind == CXCursor_ReturnStmt))
      return true;
  return false;
}

/* Could a counter reach an added product in the called function? */
static bool may_fold_in_callee(const scanner *s, const fp_syntax *call)
{
  const fp_syntax *body = fp_callee_body(call);
  for (size_t i = 0; body && i < call->children.count; i++)
    if (may_count(s, call->children.items[i]) &&
        (call->children.items[i]->type.kind == FP_TYPE_FLOATING ||
         fp_any_node(body, converts_integer)))
      return fp_any_node(body, fp_is_multiplication) && fp_any_node(body, fp_is_floating_sum);
  return false;
}

static void note_sum(scanner *s, const fp_syntax *sum)
{
  for (size_t i = 0; i < 2; i++) {
    const fp_syntax *term = sum->children.items[i];
    const fp_symbol *other = fp_named_variable(sum->children.items[1 - i]);
    if (may_fold(s, term))
      s->hazard = other_constants;
    bool is_running = other ? fp_is_written(other, s->body->first, s->body->last)
                            : sum->kind == CXCursor_CompoundAssignOperator;
    if (is_running && fp_is_multiplication(term) && fp_orders_sums(s->f->listing.file))
      s->hazard = "how a sum of products is rounded on this target, unless -ffp-contract is off";
  }
}

static void note_call(scanner *s, const fp_syntax *call, const char *hazard)
{
  s->hazard = call->symbol && fp_calls_too_much(call)
                  ? fp_arena_printf(s->f->arena, "the rounding in %s, which is too large to check",
                                    call->symbol->name)
                  : hazard;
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
  bool is_loop = fp_is_loop(s->body), is_call = node->kind == CXCursor_CallExpr;
  s->narrows |= fp_narrows_in_register(node) && (is_loop || fp_any_node(node, reads_memory));
  s->widens |= fp_widens(node);
  if (is_call && (is_loop || !fp_callee_body(node)) && fp_orders_zeros(file, node))
    note_call(s, node, "the sign of a zero from fmax or fmin, unless -fno-signed-zeros is given");
  if (!is_loop || !fp_may_contract(file))
    return;
  if (fp_is_floating_sum(node))
    note_sum(s, node);
  if (is_call && may_fold_in_callee(s, node))
    note_call(s, node, other_constants);
}

/* A loop counts with the loops in it, which may be unrolled, and with what it calls. A caller may
 * multiply or add what a function computes outside its loops. */
static void scan_body(fp_storage_file *f, const fp_syntax *body, bool may_be_inlined)
{
  scanner s = {.f = f, .body = body};
  scan(&s, body);
  if (s.narrows && s.widens)
    s.hazard = "whether GCC 12 or 13 drops a rounding to float";
  bool may_fuse = fp_is_loop(body) ? s.arrays.count && fp_any_node(body, fp_is_floating_scaling) &&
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
    multiplies = fp_any_node(file->functions.items[i]->definition, fp_is_floating_scaling);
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
