#include "c/emit/hoisting.h"

enum { MOST_COPIES = 6 };

/* In which innermost loops a value surely changes. */
typedef struct {
  bool before, after;
  bool is_indirect; /* its own text does not tell */
} motion;

typedef struct {
  const fp_printer *printer;
  fp_instance *instance;
  motion found;
} query;

static void add_loop(query *q, const fp_statement *statement, unsigned depth)
{
  const fp_statement *own = q->instance->statement;
  if (depth >= own->depth || fp_statement_loop(statement, depth) != fp_statement_loop(own, depth))
    return;
  q->found.before |= depth + 1 == own->depth;
  q->found.after |= fp_gives_counter(q->instance, depth, q->printer->innermost.level, false);
}

/* Return the last write before "read" in its loop body that may give it its value, or NULL. */
static const fp_reference *earlier_write(const fp_region *region, const fp_reference *read)
{
  fp_reference_list all = fp_references_like(region, read);
  for (size_t r = read->index; r-- > 0;)
    if (all.items[r]->kind == FP_WRITE && all.items[r]->array == read->array &&
        all.items[r]->statement->parent == read->statement->parent)
      return all.items[r];
  return NULL;
}

static void add_value(query *q, const fp_statement *statement, const fp_syntax *node,
                      unsigned copies);

static void add_read(query *q, const fp_reference *read, unsigned copies)
{
  const fp_reference *write = earlier_write(q->printer->region, read);
  q->found.is_indirect |= write || !read->array->rank;
  if (write && copies && fp_written_value(write)) {
    const fp_syntax *value = fp_written_value(write);
    add_value(q, write->statement,
              value->binary == CXBinaryOperator_Assign ? value->children.items[1] : value,
              copies - 1);
  }
  for (unsigned d = 0; !write && d < read->statement->depth; d++)
    if (isl_map_involves_dims(read->access, isl_dim_in, d, 1) == isl_bool_true)
      add_loop(q, read->statement, d);
}

static void add_value(query *q, const fp_statement *statement, const fp_syntax *node,
                      unsigned copies)
{
  const fp_symbol *variable = fp_named_variable(node);
  bool is_read = false;
  for (size_t i = 0; i < fp_reference_count(statement); i++) {
    const fp_reference *each = fp_reference_at(statement, i);
    if (each->origin == node && each->kind == FP_READ && !(q->found.before && q->found.after)) {
      add_read(q, each, copies);
      is_read = true;
    }
  }
  for (unsigned d = 0; variable && d < statement->depth; d++)
    if (fp_statement_loop(statement, d)->origin == variable)
      add_loop(q, statement, d);
  if (variable && fp_has_symbol(&q->printer->nest->origin->temporaries, variable))
    add_value(q, statement, variable->definition, copies);
  for (size_t i = 0; !is_read && i < node->children.count; i++)
    add_value(q, statement, node->children.items[i], copies);
}

static bool names_counter(const fp_printer *p, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (names_counter(p, node->children.items[i]))
      return true;
  return fp_named_variable(node) && fp_is_induction_variable(p, fp_named_variable(node));
}

static bool may_be_invariant(const fp_printer *p, fp_instance *instance, const fp_syntax *node,
                             bool is_indirect)
{
  query q = {p, instance, {.is_indirect = is_indirect || names_counter(p, node)}};
  add_value(&q, instance->statement, node, MOST_COPIES);
  return q.found.is_indirect && q.found.before != q.found.after;
}

/* A helper may multiply any of its arguments. */
bool fp_may_hide_invariant(const fp_printer *p, fp_instance *instance, const fp_syntax *node)
{
  for (size_t i = 0; node->kind == CXCursor_CallExpr && i < node->children.count; i++)
    if (may_be_invariant(p, instance, node->children.items[i], true))
      return true;
  return may_be_invariant(p, instance, node, false);
}

static bool body_reads(const fp_region *region, const fp_loop *loop, const fp_array *array)
{
  for (size_t r = 0; r < region->references.count; r++) {
    const fp_reference *each = region->references.items[r];
    if (each->statement->parent == loop && each->array == array && each->kind == FP_READ)
      return true;
  }
  return false;
}

typedef struct {
  const fp_statement *statement;
  const fp_syntax *node;
} product;

static bool reads(product own, fp_reference_list all, const fp_array *array)
{
  for (size_t r = 0; r < all.count; r++)
    if ((!array || all.items[r]->array == array) &&
        fp_syntax_contains(own.node, all.items[r]->origin))
      return true;
  return false;
}

/* A local may hold whatever its loop body reads. */
static bool may_read(const fp_region *region, product own, const fp_array *array)
{
  return reads(own, own.statement->references, array) ||
         (reads(own, own.statement->scalars, NULL) &&
          body_reads(region, own.statement->parent, array));
}

/* A helper need not multiply all its arguments. */
static bool needs(product own, const fp_array *array)
{
  return own.node->kind != CXCursor_CallExpr && reads(own, own.statement->references, array);
}

static bool may_be_twins(const fp_region *region, product a, product b)
{
  bool shares = false;
  for (size_t i = 0; i < region->arrays.count; i++) {
    const fp_array *array = region->arrays.items[i];
    bool is_common = may_read(region, a, array) && may_read(region, b, array);
    if (!is_common && (needs(a, array) || needs(b, array)))
      return false;
    shares |= is_common;
  }
  return shares;
}

bool fp_may_meet_twin(const fp_printer *p, const fp_statement *statement, const fp_syntax *node)
{
  for (size_t i = 0; i < p->innermost.leaves.count; i++) {
    const fp_statement *other = p->innermost.leaves.items[i]->statement;
    for (size_t j = 0; other && other->parent != statement->parent &&
                       j < p->products[other->index].products.count;
         j++)
      if (may_be_twins(p->region, (product){statement, node},
                       (product){other, p->products[other->index].products.items[j].node}))
        return true;
  }
  return false;
}
