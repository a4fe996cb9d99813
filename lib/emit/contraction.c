/* Keeping the bits under contraction across statements, which is GCC's default.
 *
 * GCC fuses a multiplication into the additions that use it if they are its only uses and share its
 * basic block. That depends on the code around it, which new loops change:
 *
 * - A product that the original rounded may now reach an addition in a register. So zero is added
 *   to it, in a variable that no compiler can see through. That addition takes the fusing, and
 *   fma(a, b, -0.0) is the rounded product. Unlike __builtin_assoc_barrier, this survives GCC's
 *   vectoriser. Other builds save the addition, and take the test below.
 * - A product that the original fused may now go through a buffer, be hoisted out of a loop, or be
 *   shared with another statement; or the reverse. And whether a running sum is fused depends on
 *   the vectoriser and the tuning. No spelling restores those, so the block tests whether its
 *   compiler fuses across statements, and runs the original loops if so. */
#include "emit/printer.h"

#include <math.h>
#include <string.h>

/* Where adding zero is free, and contraction across statements is the default. */
#define GCC_WITH_FMA "defined __FP_FAST_FMAF && !defined __clang__"

enum { LONGEST_CHAIN = 3, HASH_RADIX = 31 };

/* What is done with a value. */
typedef enum { OTHER_USE, ADDED, COPIED, STORED } use_kind;

typedef struct {
  const fp_syntax *node;
  size_t hash; /* equal for products that may be common subexpressions */
  bool is_added;
} product;

/* A write of a product that an addition may read. */
typedef struct {
  size_t index;                          /* among its statement's references */
  bool is_fusible;                       /* in the original */
  bool is_copied;                        /* so that any statement may add it */
  FP_LIST(const fp_statement *) readers; /* those that may add it */
} product_write;

struct fp_products {
  FP_LIST(product) products;
  FP_LIST(product_write) writes;
};

/* Expressions. */

static const fp_syntax *parent_of(const fp_syntax *root, const fp_syntax *node)
{
  for (size_t i = 0; i < root->children.count; i++) {
    const fp_syntax *child = root->children.items[i];
    const fp_syntax *parent = child == node ? root : parent_of(child, node);
    if (parent)
      return parent;
  }
  return NULL;
}

/* Return the value of a floating constant, or 0. */
static double constant_of(const fp_syntax *node)
{
  CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
  if (!result)
    return 0;
  CXEvalResultKind kind = clang_EvalResult_getKind(result);
  double value = kind == CXEval_Float ? clang_EvalResult_getAsDouble(result)
                 : kind == CXEval_Int ? (double)clang_EvalResult_getAsLongLong(result)
                                      : 0;
  clang_EvalResult_dispose(result);
  return value;
}

static bool is_real(const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_FLOATING &&
         clang_getCanonicalType(clang_getCursorType(node->cursor)).kind != CXType_Complex;
}

static bool multiplies(const fp_syntax *node);

static bool holds_product(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (holds_product(node->children.items[i]))
      return true;
  return node->kind != CXCursor_CallExpr && multiplies(node);
}

/* Compilers make products of divisions by powers of two, of squares, and of what they inline. */
static bool multiplies(const fp_syntax *node)
{
  int exponent = 0;
  if (!is_real(node))
    return false;
  if (node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_DivAssign)
    return fabs(frexp(constant_of(node->children.items[1]), &exponent)) == 0.5;
  if (node->kind == CXCursor_CallExpr && node->symbol)
    return node->symbol->definition ? holds_product(node->symbol->definition)
                                    : strstr(node->symbol->name, "pow") != NULL;
  return node->binary == CXBinaryOperator_Mul || node->binary == CXBinaryOperator_MulAssign;
}

/* Is the value of "child" also that of "node", but for its sign and width? */
static bool passes_on(const fp_syntax *node, const fp_syntax *child)
{
  if (node->kind == CXCursor_ConditionalOperator || node->binary == CXBinaryOperator_Comma)
    return child != node->children.items[0];
  return (node->kind == CXCursor_CStyleCastExpr && is_real(node)) ||
         node->unary == CXUnaryOperator_Minus || node->unary == CXUnaryOperator_Plus;
}

static use_kind use_of(const fp_statement *statement, const fp_syntax *node)
{
  const fp_syntax *user = parent_of(statement->origin, node);
  if (!user)
    return OTHER_USE;
  if (passes_on(user, node))
    return use_of(statement, user);
  if (user->kind == CXCursor_VarDecl || user->binary == CXBinaryOperator_Assign)
    return user->symbol || fp_named_variable(user->children.items[0]) ? COPIED : STORED;
  bool adds = user->binary == CXBinaryOperator_Add || user->binary == CXBinaryOperator_Sub ||
              user->binary == CXBinaryOperator_AddAssign ||
              user->binary == CXBinaryOperator_SubAssign || fp_is_increment(user) ||
              (user->kind == CXCursor_CallExpr && user->symbol && user->symbol->definition);
  return adds ? ADDED : OTHER_USE;
}

/* Subscripts do not count, as new loops may shift them. */
static size_t hash_of(const fp_syntax *node)
{
  if (node->kind == CXCursor_ArraySubscriptExpr)
    return hash_of(node->children.items[0]);
  size_t operands = node->kind == CXCursor_FloatingLiteral
                        ? (size_t)fmod(ldexp(constant_of(node), HASH_RADIX), (double)INT64_MAX)
                        : (size_t)node->value;
  for (size_t i = 0; i < node->children.count; i++)
    operands += hash_of(node->children.items[i]);
  const fp_symbol *symbol = node->field ? node->field : node->symbol;
  for (const char *c = symbol && !symbol->is_iterator ? symbol->name : ""; *c; c++)
    operands = (operands * HASH_RADIX) + (unsigned char)*c;
  return (operands * (operands | 1) * HASH_RADIX) + node->binary;
}

static void find_products(fp_printer *p, const fp_statement *statement, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    find_products(p, statement, node->children.items[i]);
  if (!multiplies(node) || fp_is_assignment(node))
    return;
  FP_PUSH(&p->arena, p->products[statement->index].products,
          (product){node, hash_of(node), use_of(statement, node) == ADDED});
}

/* Writes of products in the original. */

static bool writes_product(const fp_region *region, const fp_reference *write, unsigned chain);

/* "chain" is how many copies between scalars to follow. */
static bool may_be_product(const fp_region *region, const fp_syntax *node, unsigned chain)
{
  for (size_t i = 0; i < node->children.count; i++)
    if ((passes_on(node, node->children.items[i]) ||
         (i && node->binary == CXBinaryOperator_Assign)) &&
        may_be_product(region, node->children.items[i], chain))
      return true;
  const fp_symbol *variable = chain ? fp_named_variable(node) : NULL;
  for (size_t r = 0; variable && r < region->scalar_references.count; r++) {
    const fp_reference *other = region->scalar_references.items[r];
    if (other->array->origin == variable && writes_product(region, other, chain - 1))
      return true;
  }
  return multiplies(node);
}

static bool writes_product(const fp_region *region, const fp_reference *write, unsigned chain)
{
  const fp_syntax *target = write->origin;
  if (write->kind != FP_WRITE || !is_real(target))
    return false;
  const fp_syntax *value = target->kind == CXCursor_VarDecl
                               ? target->symbol->definition
                               : parent_of(write->statement->origin, target);
  return value && may_be_product(region, value, chain);
}

static bool is_same_element(const fp_reference *a, const fp_reference *b)
{
  isl_map *first = isl_map_reset_tuple_id(isl_map_copy(a->access), isl_dim_in);
  isl_map *second = isl_map_reset_tuple_id(isl_map_copy(b->access), isl_dim_in);
  bool is_same = isl_map_is_equal(first, second) == isl_bool_true;
  isl_map_free(first);
  isl_map_free(second);
  return is_same;
}

static fp_reference_list references_like(const fp_region *region, const fp_reference *reference)
{
  return reference->array->rank ? region->references : region->scalar_references;
}

/* Does the next iteration read the scalar before it sets it? */
static bool is_carried(const fp_region *region, const fp_reference *write)
{
  for (size_t r = 0; r < region->scalar_references.count; r++) {
    const fp_reference *other = region->scalar_references.items[r];
    if (other->array == write->array &&
        fp_loop_contains(write->statement->parent, other->statement))
      return other->kind == FP_READ;
  }
  return false;
}

static size_t reads_of(fp_reference_list all, const fp_array *array)
{
  size_t count = 0;
  for (size_t r = 0; r < all.count; r++)
    count += all.items[r]->array == array && all.items[r]->kind == FP_READ;
  return count;
}

/* Is the value only added, and only in its own loop body? An element's store must be dead too. */
static bool find_fusing_readers(fp_printer *p, const fp_reference *write, product_write *own)
{
  fp_reference_list all = references_like(p->region, write);
  const fp_statement *last = write->statement;
  bool is_near = true;
  for (size_t r = write->index + 1; r < all.count; r++) {
    const fp_reference *next = all.items[r];
    for (; last != next->statement; last = p->region->statements.items[last->index + 1])
      is_near &= p->region->statements.items[last->index + 1]->parent == write->statement->parent;
    if (next->array != write->array)
      continue;
    bool is_same = !write->array->rank || (is_near && is_same_element(write, next));
    if (next->kind == FP_WRITE && is_same && !next->is_conditional)
      return own->readers.count;
    if (next->kind == FP_WRITE)
      continue;
    use_kind use = use_of(next->statement, next->origin);
    if (!is_near || !is_same || (use != ADDED && use != COPIED))
      return false;
    FP_PUSH(&p->arena, own->readers, next->statement);
  }
  return own->readers.count &&
         (write->array->rank
              ? write->array->is_confined && own->readers.count == reads_of(all, write->array)
              : !is_carried(p->region, write));
}

static void find_adding_readers(fp_printer *p, const fp_reference *write, product_write *own)
{
  fp_reference_list all = references_like(p->region, write);
  own->readers.count = 0;
  for (size_t r = 0; r < all.count; r++) {
    const fp_reference *read = all.items[r];
    use_kind use = read->array == write->array && read->kind == FP_READ
                       ? use_of(read->statement, read->origin)
                       : OTHER_USE;
    own->is_copied |= use == COPIED || use == STORED;
    if (use != OTHER_USE)
      FP_PUSH(&p->arena, own->readers, read->statement);
  }
}

void fp_find_products(fp_printer *p)
{
  const fp_region *region = p->region;
  p->products = FP_NEW_ARRAY(&p->arena, struct fp_products, region->statements.count + 1);
  for (size_t s = 0; p->products && s < region->statements.count; s++) {
    const fp_statement *statement = region->statements.items[s];
    find_products(p, statement, statement->origin);
    for (size_t i = 0; i < fp_reference_count(statement); i++) {
      const fp_reference *write = fp_reference_at(statement, i);
      if (!writes_product(region, write, write->array->rank ? 0 : LONGEST_CHAIN))
        continue;
      product_write own = {.index = i};
      own.is_fusible = find_fusing_readers(p, write, &own);
      if (!own.is_fusible)
        find_adding_readers(p, write, &own);
      if (own.readers.count)
        FP_PUSH(&p->arena, p->products[s].writes, own);
    }
  }
}

/* The new loops. */

static bool holds(fp_instance_list instances, const fp_statement *statement)
{
  for (size_t i = 0; i < instances.count; i++)
    if (instances.items[i]->statement == statement)
      return true;
  return false;
}

static size_t readers_in(fp_instance_list instances, const product_write *own)
{
  size_t count = 0;
  for (size_t i = 0; i < own->readers.count; i++)
    count += holds(instances, own->readers.items[i]);
  return count;
}

static bool stays_fusible(const fp_printer *p, const fp_reference *write, const product_write *own)
{
  const fp_redirection *redirection = fp_redirection_of(p->plan, write);
  if (redirection && redirection->buffer->rank && !write->array->rank)
    return false;
  return !p->innermost.count || readers_in(p->innermost, own) == own->readers.count;
}

/* Whether a value changes with the statement's innermost loop, old and new. */
typedef struct {
  bool before, after, is_loaded;
} variance;

static void add_written(const fp_printer *p, fp_instance *instance, const fp_reference *read,
                        variance *v)
{
  fp_reference_list all = references_like(p->region, read);
  v->is_loaded |= read->array->rank > 0;
  for (size_t r = 0; r < all.count; r++)
    if (all.items[r]->array == read->array && all.items[r]->kind == FP_WRITE) {
      v->before |= fp_loop_contains(read->statement->parent, all.items[r]->statement);
      v->after |= holds(p->innermost, all.items[r]->statement);
    }
  const fp_redirection *redirection = fp_redirection_of(p->plan, read);
  if (v->after || !redirection || read->array->rank)
    return;
  isl_ast_expr *element = fp_element_of(instance, redirection->access);
  v->after = fp_uses_counter(element, p->level);
  isl_ast_expr_free(element);
}

static void add_iterators(const fp_printer *p, const fp_instance *instance, const fp_syntax *node,
                          variance *v)
{
  const fp_statement *statement = instance->statement;
  for (size_t i = 0; i < node->children.count; i++)
    add_iterators(p, instance, node->children.items[i], v);
  const fp_symbol *variable = fp_named_variable(node);
  if (!variable)
    return;
  if (fp_walks(p, variable))
    v->before = v->after = true;
  if (fp_has_symbol(&p->nest->origin->temporaries, variable))
    add_iterators(p, instance, variable->definition, v);
  for (unsigned d = 0; d < statement->depth; d++)
    if (fp_iterator_of(instance, d) == variable) {
      v->before |= d + 1 == statement->depth;
      v->after |= fp_gives_counter(instance, d, p->level, false);
    }
}

/* An invariant product leaves the loop, unless a store could change what it loads. */
static bool is_hoisted_alike(const fp_printer *p, fp_instance *instance, const product *own)
{
  variance v = {0};
  add_iterators(p, instance, own->node, &v);
  for (size_t i = 0; i < fp_reference_count(instance->statement); i++) {
    const fp_reference *read = fp_reference_at(instance->statement, i);
    if (fp_syntax_contains(own->node, read->origin))
      add_written(p, instance, read, &v);
  }
  return v.before == v.after && (v.before || !v.is_loaded || !p->may_alias);
}

/* A twin that is not added keeps the product from being fused, if they share a body. */
static bool is_shared_alike(const fp_printer *p, const fp_statement *statement, const product *own)
{
  for (size_t s = 0; s < p->region->statements.count; s++) {
    const fp_statement *other = p->region->statements.items[s];
    const struct fp_products *twins = &p->products[s];
    bool was_beside = other->parent == statement->parent;
    for (size_t i = 0; other != statement && i < twins->products.count; i++)
      if (twins->products.items[i].hash == own->hash && !twins->products.items[i].is_added &&
          (was_beside != holds(p->innermost, other) || (was_beside && twins->writes.count)))
        return false;
  }
  return true;
}

/* Does the statement add to what an earlier iteration of its innermost loop left, old or new? */
static bool is_running_sum(const fp_printer *p, fp_instance *instance)
{
  const fp_statement *statement = instance->statement;
  for (size_t w = 0; statement->depth && w < fp_reference_count(statement); w++) {
    const fp_reference *write = fp_reference_at(statement, w);
    for (size_t r = 0; write->kind == FP_WRITE && r < w; r++) {
      const fp_reference *read = fp_reference_at(statement, r);
      if (read->array != write->array || use_of(statement, read->origin) != ADDED)
        continue;
      variance v = {0};
      add_iterators(p, instance, write->origin, &v);
      if (!v.before || !v.after || !is_same_element(read, write))
        return true;
    }
  }
  return false;
}

static bool adds_to_running_sum(const fp_printer *p, const product_write *own)
{
  for (size_t r = 0; r < own->readers.count; r++)
    for (size_t i = 0; i < p->innermost.count; i++)
      if (p->innermost.items[i]->statement == own->readers.items[r] &&
          is_running_sum(p, p->innermost.items[i]))
        return true;
  return false;
}

static void check_products(fp_printer *p, fp_instance *instance)
{
  const fp_statement *statement = instance->statement;
  const struct fp_products *own = &p->products[statement->index];
  for (size_t i = 0; statement->depth && p->innermost.count && i < own->products.count; i++) {
    const product *each = &own->products.items[i];
    if (each->is_added && !p->changes_contraction)
      p->changes_contraction = is_running_sum(p, instance) ||
                               !is_hoisted_alike(p, instance, each) ||
                               !is_shared_alike(p, statement, each);
  }
}

fp_names fp_keep_contraction(fp_printer *p, fp_instance *instance)
{
  fp_names lines = {0};
  const struct fp_products *all = &p->products[instance->statement->index];
  check_products(p, instance);
  for (size_t i = 0; i < all->writes.count; i++) {
    const product_write *own = &all->writes.items[i];
    const fp_reference *write = fp_reference_at(instance->statement, own->index);
    if (own->is_fusible) {
      p->changes_contraction |= !stays_fusible(p, write, own) || adds_to_running_sum(p, own);
      continue;
    }
    /* Compilers unroll short inner loops, but forward nothing between outermost ones. */
    if (p->outermost.count && !own->is_copied && !readers_in(p->outermost, own))
      continue;
    const char *target = fp_written_element(p, instance, own->index);
    if (target)
      FP_PUSH(&p->arena, lines, FP_TEXT(p, "%s(%s);", fp_helper_name(p, FP_ROUND), target));
    else
      p->changes_contraction = true;
  }
  return lines;
}

void fp_define_rounding(fp_printer *p)
{
  if (!p->helpers[FP_ROUND])
    return;
  const char *one = fp_new_name(p, "opaque_one"), *zero = fp_new_name(p, "minus_zero");
  fp_line(p, "#if " GCC_WITH_FMA);
  fp_line(p, "/* Adding this zero keeps a product rounded, in any rounding mode. */");
  fp_line(p, "volatile float %s = 1;", one);
  fp_line(p, "const float %s = -(%s - 1);", zero, one);
  fp_line(p, "#define %s(a) ((a) += (__typeof__(a))%s)", p->helpers[FP_ROUND], zero);
  fp_line(p, "#else");
  fp_line(p, "#define %s(a) ((a) = (a))", p->helpers[FP_ROUND]);
  fp_line(p, "#endif");
}

void fp_exclude_other_rounding(fp_printer *p, const char *flag)
{
  unsigned flops = 0;
  for (size_t i = 0; i < p->region->statements.count; i++)
    flops += p->region->statements.items[i]->flops;
  if (!flops)
    return;
  fp_line(p, "#if __FLT_EVAL_METHOD__ == 2 /* x87 rounds wherever it runs out of registers */");
  fp_line(p, "%s = 0;", flag);
  if (p->changes_contraction || p->helpers[FP_ROUND]) {
    const char *factor = fp_new_name(p, "factor"), *square = fp_new_name(p, "square");
    fp_line(p, "#elif !defined __FAST_MATH__%s",
            p->changes_contraction ? "" : " && !(" GCC_WITH_FMA ")");
    fp_comment(p, "Fusing across statements, as GCC does without -ffp-contract=off, would round "
                  "the new loops otherwise. It keeps the last bit of this square.");
    fp_open(p, FP_TEXT(p, "if (%s)", flag));
    fp_line(p, "volatile float %s = 4097;", factor);
    fp_line(p, "float %s = %s;", square, factor);
    fp_line(p, "%s *= %s;", square, square);
    fp_line(p, "%s = !(%s - 16785408.0f > 0);", flag, square);
    fp_close(p);
  }
  fp_line(p, "#endif");
}
