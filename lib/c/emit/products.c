/* A product is followed through signs, casts, choices and copies to the additions that use it. */
#include "c/emit/products.h"

#include "c/source/flow.h"
#include "region/relations.h"

#include <math.h>
#include <string.h>

enum { LONGEST_CHAIN = 3, HASH_RADIX = 31, MOST_CALLEES = 32 };

/* Expressions. */

const fp_syntax *fp_parent_of(const fp_syntax *root, const fp_syntax *node)
{
  for (size_t i = 0; i < root->children.count; i++) {
    const fp_syntax *child = root->children.items[i];
    const fp_syntax *parent = child == node ? root : fp_parent_of(child, node);
    if (parent)
      return parent;
  }
  return NULL;
}

static bool is_real(const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_FLOATING &&
         clang_getCanonicalType(clang_getCursorType(node->cursor)).kind != CXType_Complex;
}

const fp_syntax *fp_callee_body(const fp_syntax *node)
{
  return node->kind == CXCursor_CallExpr && node->symbol ? node->symbol->definition : NULL;
}

typedef struct {
  bool (*matches)(const fp_syntax *);
  const fp_syntax *entered[MOST_CALLEES]; /* the called functions so far */
  size_t entered_count;
  long nodes_left; /* in called functions */
} searcher;

static bool search(searcher *s, const fp_syntax *node, bool is_called)
{
  if (is_called && --s->nodes_left < 0)
    return true;
  for (size_t i = 0; i < node->children.count; i++)
    if (search(s, node->children.items[i], is_called))
      return true;
  if (s->matches && s->matches(node))
    return true;
  const fp_syntax *body = fp_callee_body(node);
  for (size_t i = 0; body && i < s->entered_count; i++)
    if (s->entered[i] == body)
      return false;
  if (!body || s->entered_count == MOST_CALLEES)
    return body;
  s->entered[s->entered_count++] = body;
  return search(s, body, true);
}

bool fp_any_node(const fp_syntax *node, bool (*matches)(const fp_syntax *))
{
  return search(&(searcher){.matches = matches, .nodes_left = FP_MAX_EXPANDED_SIZE}, node, false);
}

bool fp_calls_too_much(const fp_syntax *node)
{
  return fp_any_node(node, NULL);
}

static bool names_iterator(const fp_syntax *node)
{
  return fp_named_variable(node) && fp_named_variable(node)->is_iterator;
}

bool fp_is_moving_element(const fp_syntax *node)
{
  return node->kind == CXCursor_ArraySubscriptExpr && fp_any_node(node, names_iterator);
}

static bool may_be_power_of_two(const fp_syntax *node)
{
  return isnan(fp_constant_value(node)) ? !fp_any_node(node, fp_is_moving_element)
                                        : fp_is_power_of_two(node);
}

bool fp_is_division(const fp_syntax *node)
{
  return node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_DivAssign;
}

bool fp_is_scaling(const fp_syntax *node)
{
  return node->binary == CXBinaryOperator_Mul || node->binary == CXBinaryOperator_MulAssign ||
         fp_is_division(node);
}

bool fp_is_floating_scaling(const fp_syntax *node)
{
  return fp_is_scaling(node) && node->type.kind == FP_TYPE_FLOATING;
}

/* Compilers make products of divisions by powers of two, and of squares. */
bool fp_is_multiplication(const fp_syntax *node)
{
  if (!is_real(node))
    return false;
  if (fp_is_division(node))
    return may_be_power_of_two(node->children.items[1]);
  if (node->kind == CXCursor_CallExpr && node->symbol)
    return !node->symbol->definition && strstr(node->symbol->name, "pow");
  return fp_is_scaling(node);
}

/* They also inline calls. */
static bool multiplies(const fp_syntax *node)
{
  const fp_syntax *body = fp_callee_body(node);
  return body ? is_real(node) && fp_any_node(body, fp_is_multiplication)
              : fp_is_multiplication(node);
}

/* Is the value of "child" also that of "node", but for its sign and width? */
static bool passes_on(const fp_syntax *node, const fp_syntax *child)
{
  if (node->kind == CXCursor_ConditionalOperator || node->binary == CXBinaryOperator_Comma)
    return child != node->children.items[0];
  switch (node->kind) {
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator:
  case CXCursor_CallExpr:
  case CXCursor_VarDecl:
    return false;
  default:
    return is_real(node) && is_real(child) && !fp_is_increment(node);
  }
}

bool fp_may_branch(const fp_syntax *node)
{
  return fp_is_branch(node) || fp_is_comparison(node) || node->unary == CXUnaryOperator_LNot;
}

bool fp_is_sum(const fp_syntax *node)
{
  return node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub ||
         node->binary == CXBinaryOperator_AddAssign || node->binary == CXBinaryOperator_SubAssign;
}

bool fp_is_floating_sum(const fp_syntax *node)
{
  return fp_is_sum(node) && node->type.kind == FP_TYPE_FLOATING;
}

fp_value_use fp_value_use_of(const fp_statement *statement, const fp_syntax *node)
{
  const fp_syntax *user = fp_parent_of(statement->origin, node);
  if (!user)
    return FP_OTHER_USE;
  if (passes_on(user, node))
    return fp_value_use_of(statement, user);
  if (user->kind == CXCursor_VarDecl || user->binary == CXBinaryOperator_Assign)
    return user->symbol || fp_named_variable(user->children.items[0]) ? FP_COPIED : FP_STORED;
  bool adds = fp_is_sum(user) || fp_is_increment(user) || fp_callee_body(user);
  return adds ? FP_ADDED : FP_OTHER_USE;
}

/* Subscripts do not count, as new loops may shift them. */
static size_t hash_of(const fp_syntax *node)
{
  if (node->kind == CXCursor_ArraySubscriptExpr)
    return hash_of(node->children.items[0]);
  double constant = node->kind == CXCursor_FloatingLiteral ? fp_constant_value(node) : 0;
  uint64_t bits = 0;
  memcpy(&bits, &constant, sizeof bits);
  size_t operands = (size_t)node->value + (size_t)(bits % UINT32_MAX);
  for (size_t i = 0; i < node->children.count; i++)
    operands += hash_of(node->children.items[i]);
  const fp_symbol *symbol = node->field ? node->field : node->symbol;
  for (const char *c = symbol && !symbol->is_iterator ? symbol->name : ""; *c; c++)
    operands = (operands * HASH_RADIX) + (unsigned char)*c;
  return (operands * (operands | 1) * HASH_RADIX) + node->binary;
}

static bool may_become_product(const fp_syntax *node)
{
  fp_syntax *const *operands = node->children.items;
  return is_real(node) &&
         (fp_is_multiplication(node) || fp_is_division(node) || node->kind == CXCursor_CallExpr ||
          (fp_is_sum(node) && hash_of(operands[0]) == hash_of(operands[1])));
}

bool fp_is_inexact_call(const fp_syntax *node)
{
  return node->kind == CXCursor_CallExpr && node->type.kind == FP_TYPE_FLOATING && node->symbol &&
         !node->symbol->definition && !fp_rounds_correctly(node->symbol);
}

static void find_products(fp_printer *p, const fp_statement *statement, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    find_products(p, statement, node->children.items[i]);
  if (!multiplies(node))
    return;
  struct fp_products *own = &p->products[statement->index];
  fp_value_use use = fp_value_use_of(statement, node);
  bool may_fuse = use == FP_ADDED;
  for (size_t i = 0; i < own->writes.count; i++)
    may_fuse |= own->writes.items[i].is_fusible && (use != FP_OTHER_USE || fp_is_assignment(node));
  FP_PUSH(&p->arena, own->products, (fp_float_product){node, use == FP_ADDED, may_fuse});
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

const fp_syntax *fp_written_value(const fp_reference *write)
{
  const fp_syntax *target = write->origin;
  return target->kind == CXCursor_VarDecl ? target->symbol->definition
                                          : fp_parent_of(write->statement->origin, target);
}

static bool writes_product(const fp_region *region, const fp_reference *write, unsigned chain)
{
  const fp_syntax *value =
      write->kind == FP_WRITE && is_real(write->origin) ? fp_written_value(write) : NULL;
  return value && may_be_product(region, value, chain);
}

static bool adds_two_products(const fp_region *region, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (adds_two_products(region, node->children.items[i]))
      return true;
  const fp_syntax *body = fp_callee_body(node);
  if (body)
    return adds_two_products(region, body);
  return fp_is_sum(node) && may_be_product(region, node->children.items[0], 1) &&
         may_be_product(region, node->children.items[1], 1);
}

fp_reference_list fp_references_like(const fp_region *region, const fp_reference *reference)
{
  return reference->array->rank ? region->references : region->scalar_references;
}

bool fp_is_carried(const fp_region *region, const fp_reference *write)
{
  fp_reference_list all = fp_references_like(region, write);
  for (size_t r = 0; r < all.count; r++)
    if (all.items[r]->array == write->array &&
        fp_loop_contains(write->statement->parent, all.items[r]->statement) &&
        (!write->array->rank || fp_is_same_access(all.items[r], write)))
      return all.items[r]->kind == FP_READ;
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
static bool find_fusing_readers(fp_printer *p, const fp_reference *write, fp_product_write *own)
{
  fp_reference_list all = fp_references_like(p->region, write);
  const fp_statement *last = write->statement;
  bool is_near = true, is_crossed = false;
  for (size_t r = write->index + 1; r < all.count; r++) {
    const fp_reference *next = all.items[r];
    for (; last != next->statement; last = p->region->statements.items[last->index + 1])
      is_near &= p->region->statements.items[last->index + 1]->parent == write->statement->parent;
    is_crossed |= next->array != write->array && write->array->rank;
    if (next->array != write->array)
      continue;
    bool is_same = !write->array->rank || (is_near && fp_is_same_access(write, next));
    if (next->kind == FP_WRITE && is_same && !next->is_conditional) {
      /* Whether the first store is dead then turns on what the compiler knows of the arrays. */
      p->changes_contraction |= own->readers.count && is_crossed && p->may_alias;
      return own->readers.count;
    }
    if (next->kind == FP_WRITE)
      continue;
    fp_value_use use = fp_value_use_of(next->statement, next->origin);
    if (!is_near || !is_same || use != FP_ADDED)
      return false;
    FP_PUSH(&p->arena, own->readers, next->statement);
  }
  return own->readers.count &&
         (write->array->rank
              ? write->array->is_non_escaping && own->readers.count == reads_of(all, write->array)
              : !fp_is_carried(p->region, write));
}

/* Would unrolling short loops whole bring the two into the body of a loop that holds both? */
static bool meet_once_unrolled(const fp_region *region, const fp_statement *a,
                               const fp_statement *b)
{
  unsigned shared = 0;
  while (shared < a->depth && fp_loop_contains(fp_statement_loop(a, shared), b))
    shared++;
  bool meet = shared && a->parent != b->parent;
  for (unsigned d = shared; meet && (d < a->depth || d < b->depth); d++)
    meet = (d >= a->depth || fp_has_few_trips(region, a, d)) &&
           (d >= b->depth || fp_has_few_trips(region, b, d));
  return meet;
}

static void find_adding_readers(fp_printer *p, const fp_reference *write, fp_product_write *own)
{
  fp_reference_list all = fp_references_like(p->region, write);
  own->readers.count = 0;
  for (size_t r = 0; r < all.count; r++) {
    const fp_reference *read = all.items[r];
    fp_value_use use = read->array == write->array && read->kind == FP_READ
                           ? fp_value_use_of(read->statement, read->origin)
                           : FP_OTHER_USE;
    own->is_copied |= use == FP_COPIED || use == FP_STORED;
    if (use == FP_OTHER_USE)
      continue;
    FP_PUSH(&p->arena, own->readers, read->statement);
    /* Whether GCC fuses it there depends on which of its other uses are dead. */
    p->changes_contraction |=
        use != FP_STORED && read->statement->parent == write->statement->parent;
    if (!p->changes_contraction)
      p->changes_contraction = meet_once_unrolled(p->region, write->statement, read->statement);
  }
}

bool fp_leaves_last_value(const fp_region *region, const fp_reference *write)
{
  const fp_statement *statement = write->statement;
  if (!statement->depth ||
      (write->array->rank &&
       isl_map_involves_dims(write->access, isl_dim_in, statement->depth - 1, 1) == isl_bool_true))
    return false;
  fp_reference_list all = fp_references_like(region, write);
  for (size_t r = write->index + 1; r < all.count; r++)
    if (all.items[r]->array == write->array &&
        !fp_loop_contains(statement->parent, all.items[r]->statement))
      return all.items[r]->kind == FP_READ;
  return false;
}

/* GCC moves a last value out of the original loops, to where later code may add it. It cannot once
 * there are two versions of them, or a barrier. */
static bool may_sink(const fp_printer *p, const fp_reference *write)
{
  const fp_symbol *variable = write->array->origin;
  if (write->kind != FP_WRITE || !write->statement->depth || !is_real(write->origin) ||
      fp_is_carried(p->region, write) ||
      !(writes_product(p->region, write, LONGEST_CHAIN) ||
        fp_any_node(write->statement->origin, may_become_product)))
    return false;
  if (fp_leaves_last_value(p->region, write))
    return true;
  if (write->array->rank || !fp_is_private(variable))
    return false;
  fp_syntax_list parts = fp_parts_of(p->nest->origin);
  for (size_t i = 0; i < parts.count; i++)
    if (fp_is_declared_in(variable, parts.items[i]))
      return false;
  return fp_is_live_after(p->nest->origin->function, variable, parts.items[parts.count - 1]);
}

/* GCC makes a copy of a known size one call of memcpy or memset, in the old loops or the new. A
 * product before the nest then shares a block with a sum after it. */
static bool may_join_blocks(const fp_printer *p)
{
  for (size_t s = 0; s < p->region->statements.count; s++) {
    const fp_statement *statement = p->region->statements.items[s];
    for (unsigned d = 0; d < statement->depth; d++)
      if (statement->flops || !fp_may_know_trips(p->region, statement, d))
        return false;
  }
  return fp_any_node(p->nest->origin->function->definition, fp_is_multiplication);
}

void fp_find_products(fp_printer *p)
{
  const fp_region *region = p->region;
  p->products = FP_NEW_ARRAY(&p->arena, struct fp_products, region->statements.count + 1);
  for (size_t s = 0; p->products && s < region->statements.count; s++) {
    const fp_statement *statement = region->statements.items[s];
    p->multiplies |= fp_any_node(statement->origin, may_become_product);
    p->calls_inexact |= statement->depth && fp_any_node(statement->origin, fp_is_inexact_call);
    p->products[s].adds_two = adds_two_products(region, statement->origin);
    for (size_t i = 0; i < fp_reference_count(statement); i++) {
      const fp_reference *write = fp_reference_at(statement, i);
      p->changes_contraction |= may_sink(p, write);
      if (!writes_product(region, write, write->array->rank ? 0 : LONGEST_CHAIN))
        continue;
      fp_product_write own = {.index = i};
      own.is_fusible = find_fusing_readers(p, write, &own);
      /* The overlap check takes the array's address, which keeps a dead store alive. */
      p->changes_contraction |= own.is_fusible && write->array->rank && p->may_overlap;
      if (!own.is_fusible)
        find_adding_readers(p, write, &own);
      if (own.readers.count)
        FP_PUSH(&p->arena, p->products[s].writes, own);
    }
    find_products(p, statement, statement->origin);
  }
  if (p->products && !p->changes_contraction)
    p->changes_contraction =
        may_join_blocks(p) || fp_has_unclear_body(p) || fp_may_share_product(p);
}
