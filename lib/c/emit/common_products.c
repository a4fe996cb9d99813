/* Whether GCC could compute a product once for several uses. It then fuses that product with none
 * of them, or with others than before.
 *
 * Hoisting, unrolling, jamming and predictive commoning all find such products, in loops that GCC
 * may first have interchanged. So the test does not ask which loop is innermost: an added product
 * must have other operands in every instance of its statement, and than every other product.
 * Operands are followed by value, through locals and through stores in the same loop body. */
#include "c/emit/products.h"

#include "c/source/flow.h"
#include "region/relations.h"

#include <math.h>

enum { MOST_COPIES = 6, MOST_READS = 256, ARRAY_BITS = 64 };

/* What a value is computed from. Arrays that share a bit only make more products alike. */
typedef struct {
  const fp_printer *printer;
  const fp_statement *statement;
  FP_LIST(const fp_reference *) elements;
  uint64_t iterators;     /* by depth */
  uint64_t sure, perhaps; /* arrays, by index */
  unsigned reads;
  bool is_unknown; /* a branch or an earlier iteration may choose it */
} operands;

/* Return the write whose value "read" may get in a register, or NULL. For an array that is the last
 * in its loop body; a scalar may also have its only one in a loop further out. */
static const fp_reference *earlier_write(const fp_region *region, const fp_reference *read)
{
  fp_reference_list all = fp_references_like(region, read);
  const fp_reference *last = NULL;
  size_t writes = 0;
  for (size_t r = 0; r < all.count; r++)
    if (all.items[r]->kind == FP_WRITE && all.items[r]->array == read->array) {
      writes++;
      last = r < read->index ? all.items[r] : last;
    }
  if (!last || last->statement->parent == read->statement->parent)
    return last;
  return !read->array->rank && writes == 1 &&
                 fp_loop_contains(last->statement->parent, read->statement)
             ? last
             : NULL;
}

static void add_value(fp_arena *arena, operands *all, const fp_statement *statement,
                      const fp_syntax *node, unsigned copies);

static void add_read(fp_arena *arena, operands *all, const fp_reference *read, unsigned copies)
{
  const fp_reference *write = earlier_write(all->printer->region, read);
  uint64_t bit = read->array->rank ? UINT64_C(1) << (read->array->index % ARRAY_BITS) : 0;
  all->perhaps |= bit;
  if (!write && read->array->rank) {
    all->sure |= bit;
    FP_PUSH(arena, all->elements, read);
    return;
  }
  const fp_syntax *value = write ? fp_written_value(write) : NULL;
  if (!value || write->is_conditional || !copies || ++all->reads > MOST_READS) {
    all->is_unknown = true;
    return;
  }
  add_value(arena, all, write->statement,
            value->binary == CXBinaryOperator_Assign ? value->children.items[1] : value,
            copies - 1);
}

static void add_value(fp_arena *arena, operands *all, const fp_statement *statement,
                      const fp_syntax *node, unsigned copies)
{
  bool is_read = false;
  for (size_t i = 0; i < fp_reference_count(statement); i++) {
    const fp_reference *each = fp_reference_at(statement, i);
    if (each->origin == node && each->kind == FP_READ) {
      add_read(arena, all, each, copies);
      is_read = true;
    }
  }
  const fp_symbol *variable = fp_named_variable(node);
  for (unsigned d = 0; variable && d < statement->depth; d++)
    if (fp_statement_loop(statement, d)->origin == variable)
      all->iterators |= UINT64_C(1) << d;
  if (variable && fp_has_symbol(&all->printer->nest->origin->temporaries, variable))
    add_value(arena, all, statement, variable->definition, copies);
  all->is_unknown |= fp_may_branch(node) || (node->kind == CXCursor_CallExpr && node->symbol &&
                                             fp_any_node(node, fp_may_branch));
  for (size_t i = 0; !is_read && i < node->children.count; i++)
    add_value(arena, all, statement, node->children.items[i], copies);
}

static operands operands_of(fp_printer *p, const fp_statement *statement, const fp_syntax *node)
{
  operands all = {.printer = p, .statement = statement};
  add_value(&p->arena, &all, statement, node, MOST_COPIES);
  return all;
}

/* Instances of one product. */

/* Does the loop only repeat the statement, on operands that it has written anew? */
static bool renews(const operands *all, unsigned depth)
{
  const fp_statement *statement = all->statement;
  for (size_t r = 0; r < statement->references.count; r++) {
    const fp_reference *own = statement->references.items[r];
    if (own->kind == FP_WRITE &&
        isl_map_involves_dims(own->access, isl_dim_in, depth, 1) != isl_bool_false)
      return false;
  }
  const fp_reference_list *references = &all->printer->region->references;
  for (size_t r = 0; depth + 1 < statement->depth && r < references->count; r++)
    for (size_t i = 0; i < all->elements.count; i++)
      if (references->items[r]->kind == FP_WRITE &&
          references->items[r]->array == all->elements.items[i]->array &&
          fp_loop_contains(fp_statement_loop(statement, depth), references->items[r]->statement))
        return true;
  return false;
}

static bool differs_in_each_instance(fp_printer *p, const fp_statement *statement,
                                     const fp_syntax *node)
{
  operands all = operands_of(p, statement, node);
  if (all.is_unknown)
    return false;
  isl_set *domain = isl_set_reset_tuple_id(isl_set_copy(statement->domain));
  domain = isl_set_intersect_params(domain, isl_set_copy(p->region->context));
  /* { [i] -> [i'] }: the instances with the same operands */
  isl_map *same = isl_map_from_domain_and_range(isl_set_copy(domain), domain);
  for (size_t i = 0; i < all.elements.count; i++) {
    const fp_reference *read = all.elements.items[i];
    isl_map *access = isl_map_reset_tuple_id(isl_map_copy(read->access), isl_dim_in);
    access = isl_map_add_dims(access, isl_dim_in, statement->depth - read->statement->depth);
    isl_map *back = isl_map_reverse(isl_map_copy(access));
    same = isl_map_intersect(same, isl_map_apply_range(access, back));
  }
  for (unsigned d = 0; d < statement->depth; d++)
    if (((all.iterators >> d) & 1U) || renews(&all, d))
      same = isl_map_equate(same, isl_dim_in, (int)d, isl_dim_out, (int)d);
  bool differs = isl_map_is_identity(same) == isl_bool_true;
  isl_map_free(same);
  return differs;
}

static bool names_global(const fp_syntax *node)
{
  return fp_named_variable(node) && !fp_named_variable(node)->function;
}

static bool is_helper_call(const fp_syntax *node)
{
  return node->kind == CXCursor_CallExpr && node->symbol && node->symbol->definition;
}

/* A helper may multiply any of its arguments. */
static bool may_repeat(fp_printer *p, const fp_statement *statement, const fp_syntax *node)
{
  for (size_t i = 0; is_helper_call(node) && i < node->children.count; i++)
    if (isnan(fp_constant_value(node->children.items[i])) &&
        !differs_in_each_instance(p, statement, node->children.items[i]))
      return true;
  return (is_helper_call(node) && fp_any_node(node->symbol->definition, names_global)) ||
         !differs_in_each_instance(p, statement, node);
}

/* Two products. */

typedef struct {
  const fp_statement *statement;
  fp_float_product own;
  uint64_t sure, perhaps;
  double coefficient; /* the magnitude of a constant factor, or NaN */
} product;

static product describe(fp_printer *p, const fp_statement *statement, fp_float_product own)
{
  operands all = operands_of(p, statement, own.node);
  product made = {statement, own, is_helper_call(own.node) ? 0 : all.sure,
                  all.is_unknown ? UINT64_MAX : all.perhaps, NAN};
  if (own.node->binary == CXBinaryOperator_Mul || own.node->binary == CXBinaryOperator_MulAssign)
    made.coefficient = fmax(fabs(fp_constant_value(own.node->children.items[0])),
                            fabs(fp_constant_value(own.node->children.items[1])));
  return made;
}

/* Subscripts do not count, as new loops may shift them. */
static bool may_be_equal(const product *a, const product *b)
{
  if (a->statement == b->statement && (fp_syntax_contains(a->own.node, b->own.node) ||
                                       fp_syntax_contains(b->own.node, a->own.node)))
    return false;
  return !(a->sure & ~b->perhaps) && !(b->sure & ~a->perhaps) &&
         ((a->perhaps & b->perhaps) || !(a->perhaps | b->perhaps)) &&
         !islessgreater((float)a->coefficient, (float)b->coefficient);
}

bool fp_may_share_product(fp_printer *p)
{
  FP_LIST(product) all = {0};
  for (size_t s = 0; s < p->region->statements.count; s++)
    for (size_t i = 0; i < p->products[s].products.count; i++)
      FP_PUSH(&p->arena, all,
              describe(p, p->region->statements.items[s], p->products[s].products.items[i]));
  for (const product *a = all.items; a && a < all.items + all.count; a++) {
    if (!a->statement->depth || !a->own.may_fuse)
      continue;
    for (const product *b = all.items; b < all.items + all.count; b++)
      if (may_be_equal(a, b))
        return true;
    if (may_repeat(p, a->statement, a->own.node))
      return true;
  }
  return false;
}
