/* Whether GCC could compute a product once for several uses. It then fuses that product with none
 * of them, or with others than before.
 *
 * Hoisting, unrolling, jamming and predictive commoning all find such products, in loops that GCC
 * may first have interchanged. So the test does not ask which loop is innermost: an added product
 * must have other operands in every instance of its statement, and than every other product.
 * Operands are followed by value, through locals and through stores in the same loop body. Only
 * elements count as varying, since GCC simplifies integers in too many ways. */
#include "c/emit/products.h"

#include "c/source/flow.h"
#include "region/relations.h"

#include <math.h>
#include <string.h>

enum { MOST_COPIES = 6, MOST_READS = 256, ARRAY_BITS = 64 };

/* What a value is computed from. Arrays that share a bit only make more products alike. */
typedef struct {
  const fp_printer *printer;
  const fp_statement *statement;
  FP_LIST(const fp_reference *) elements;
  uint64_t sure, perhaps; /* arrays, by index */
  unsigned reads, scalings;
  bool has_integers;
  bool is_unknown; /* it is more than plain arithmetic, or an earlier iteration may give it */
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

/* Does its value depend on all its operands, whatever constants GCC finds among them? */
static bool keeps_operands(const fp_syntax *node)
{
  if (!node->children.count || !isnan(fp_constant_value(node)))
    return true;
  if (node->type.kind == FP_TYPE_INTEGER && fp_is_sum(node))
    return !isnan(fp_constant_value(node->children.items[1]));
  return fp_is_sum(node) || fp_is_floating_scaling(node) || node->kind == CXCursor_CStyleCastExpr ||
         node->kind == CXCursor_MemberRefExpr || node->unary == CXUnaryOperator_Minus;
}

static void add_value(fp_arena *arena, operands *all, const fp_statement *statement,
                      const fp_syntax *node, unsigned copies);

static void add_read(fp_arena *arena, operands *all, const fp_reference *read, unsigned copies)
{
  const fp_reference *write = earlier_write(all->printer->region, read);
  uint64_t bit = read->array->rank ? UINT64_C(1) << (read->array->index % ARRAY_BITS) : 0;
  all->perhaps |= bit;
  all->has_integers |= read->array->rank && !read->array->is_floating;
  if (!write && read->array->rank) {
    all->sure |= bit;
    FP_PUSH(arena, all->elements, read);
    return;
  }
  const fp_syntax *value = write ? fp_written_value(write) : NULL;
  if (!value || write->is_conditional || !copies || ++all->reads > MOST_READS ||
      (read->array->rank &&
       (!fp_is_same_access(write, read) || strcmp(write->text, read->text) != 0))) {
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
  if (variable && fp_has_symbol(&all->printer->nest->origin->temporaries, variable))
    add_value(arena, all, statement, variable->definition, copies);
  all->scalings += fp_is_scaling(node);
  /* GCC knows that an integer times 0.0 is zero. */
  all->is_unknown |=
      (!is_read && !keeps_operands(node)) || (all->has_integers && all->scalings > 1);
  for (size_t i = 0; !is_read && i < node->children.count; i++)
    add_value(arena, all, statement, node->children.items[i], copies);
}

static operands operands_of(fp_printer *p, const fp_statement *statement, const fp_syntax *node)
{
  operands all = {.printer = p, .statement = statement};
  add_value(&p->arena, &all, statement, node, MOST_COPIES);
  return all;
}

/* Return { [i] -> A[e] } in the loops of the statement. */
static isl_map *access_of(const operands *all, size_t index)
{
  const fp_reference *read = all->elements.items[index];
  isl_map *access = isl_map_reset_tuple_id(isl_map_copy(read->access), isl_dim_in);
  return isl_map_add_dims(access, isl_dim_in, all->statement->depth - read->statement->depth);
}

static bool may_read_element(const operands *all, isl_map *take)
{
  bool reads = false;
  for (size_t i = 0; !reads && i < all->elements.count; i++) {
    isl_map *own = access_of(all, i);
    reads = isl_map_has_equal_space(own, take) != isl_bool_false &&
            isl_map_is_disjoint(own, take) != isl_bool_true;
    isl_map_free(own);
  }
  isl_map_free(take);
  return reads;
}

bool fp_may_be_same_value(fp_printer *p, const fp_statement *statement, const fp_syntax *a,
                          const fp_syntax *b)
{
  operands first = operands_of(p, statement, a), second = operands_of(p, statement, b);
  bool is_same =
      first.is_unknown == second.is_unknown && first.elements.count == second.elements.count;
  for (size_t i = 0; is_same && i < first.elements.count; i++)
    is_same = may_read_element(&second, access_of(&first, i));
  return is_same;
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
    isl_map *access = access_of(&all, i);
    isl_map *back = isl_map_reverse(isl_map_copy(access));
    same = isl_map_intersect(same, isl_map_apply_range(access, back));
  }
  for (unsigned d = 0; d < statement->depth; d++)
    if (renews(&all, d))
      same = isl_map_equate(same, isl_dim_in, (int)d, isl_dim_out, (int)d);
  bool differs = isl_map_is_identity(same) == isl_bool_true;
  isl_map_free(same);
  return differs;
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
  product made = {statement, own, all.sure, all.is_unknown ? UINT64_MAX : all.perhaps, NAN};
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
    if (!differs_in_each_instance(p, a->statement, a->own.node))
      return true;
  }
  return false;
}
