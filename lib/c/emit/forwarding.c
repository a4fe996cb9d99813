/* What a compiler learns when it forwards a store to a load. Fusing, distributing, interchanging
 * and unrolling all change which stores it forwards, and some of what it learns changes bits: that
 * the value is a product, a constant or a widened float, say. The rules for barriers do not ask
 * what the value is. One that the original passed from loop to loop in memory gets a barrier, so
 * the compiler learns nothing. One that it passed in a register must still pass in one. */
#include "c/emit/products.h"

#include "region/relations.h"

#include <math.h>

typedef bool write_test(const fp_reference *write);

bool fp_holds_statement(fp_instance_list instances, const fp_statement *statement)
{
  for (size_t i = 0; i < instances.count; i++)
    if (instances.items[i]->statement == statement)
      return true;
  return false;
}

/* Barriers. */

/* Is the operand's value only added, up to the assignment? */
static bool is_term(const fp_syntax *assignment, const fp_syntax *operand)
{
  const fp_syntax *user = fp_parent_of(assignment, operand);
  if (user == assignment && user->binary == CXBinaryOperator_Assign)
    return operand->kind == CXCursor_BinaryOperator;
  return user && fp_is_sum(user) && (user == assignment || is_term(assignment, user));
}

/* Does it add to what the place held? It then tells no more than that value did. */
static bool accumulates(const fp_reference *write)
{
  const fp_statement *statement = write->statement;
  const fp_syntax *value = fp_written_value(write);
  size_t reads = 0;
  bool is_added = false;
  for (size_t i = 0; value && i < fp_reference_count(statement); i++) {
    const fp_reference *read = fp_reference_at(statement, i);
    if (read->kind == FP_READ && read->array == write->array &&
        (!read->array->rank || fp_is_same_access(read, write))) {
      reads++;
      is_added = fp_is_increment(value) || is_term(value, read->origin);
    }
  }
  return reads == 1 && is_added;
}

/* Is it a sum that starts from a value from outside its loop body? */
static bool continues_sum(const fp_region *region, const fp_reference *write)
{
  fp_reference_list all = fp_references_like(region, write);
  for (size_t r = 0; r <= write->index; r++) {
    const fp_reference *other = all.items[r];
    if (other->kind == FP_WRITE && other->array == write->array &&
        other->statement->parent == write->statement->parent && !accumulates(other))
      return false;
  }
  return true;
}

/* Is it a copy of an element of its own type, which the nest does not write? */
static bool copies_input(const fp_region *region, const fp_reference *write)
{
  const fp_syntax *target = write->origin, *value = fp_written_value(write);
  if (value && value->binary == CXBinaryOperator_Assign)
    value = value->children.items[1];
  const fp_array *source = NULL;
  for (size_t i = 0; i < write->statement->references.count; i++)
    if (write->statement->references.items[i]->origin == value)
      source = write->statement->references.items[i]->array;
  for (size_t r = 0; r < region->references.count; r++)
    if (region->references.items[r]->kind == FP_WRITE &&
        region->references.items[r]->array == source)
      return false;
  return source && value && value->type.kind == target->type.kind &&
         value->type.bytes == target->type.bytes;
}

/* Could the original have passed the value in a register? A read in an inner loop that also
 * accumulates sees only the running sum. */
static bool may_have_been_forwarded(const fp_region *region, const fp_reference *write,
                                    const fp_reference *read)
{
  const fp_statement *writer = write->statement;
  if (read->index < write->index ||
      (read->array->rank &&
       (!fp_loop_contains(writer->parent, read->statement) ||
        (writer->parent == read->statement->parent && !fp_is_same_access(write, read)))))
    return false;
  fp_reference_list all = fp_references_like(region, write);
  for (size_t r = write->index + 1; r < all.count; r++) {
    const fp_reference *other = all.items[r];
    if (other->kind == FP_WRITE && other->array == write->array &&
        other->statement->parent != writer->parent &&
        (r < read->index || fp_loop_contains(other->statement->parent, read->statement)))
      return false;
  }
  return true;
}

static bool is_still_forwarded(const fp_printer *p, const fp_reference *write,
                               const fp_reference *read)
{
  const fp_redirection *redirection = fp_redirection_of(p->plan, write);
  if (!write->array->rank && (!redirection || !redirection->buffer->rank))
    return true;
  return fp_holds_statement(p->innermost.leaves, read->statement);
}

/* A sum shows only that it may be an FMA, into which GCC folds a negation at the cost of a zero's
 * sign. That takes a read in one loop body with it, old or new, that does more than add to it. */
static bool may_fold_into_sum(const fp_printer *p, const fp_reference *write,
                              const fp_reference *read)
{
  const fp_statement *reader = read->statement;
  for (size_t i = 0; i < fp_reference_count(reader); i++) {
    const fp_reference *next = fp_reference_at(reader, i);
    if (next->kind == FP_WRITE && next->array == read->array && accumulates(next))
      return false;
  }
  return read->index > write->index && (reader->parent == write->statement->parent) !=
                                           fp_holds_statement(p->innermost.leaves, reader);
}

bool fp_needs_barrier(fp_printer *p, const fp_reference *write)
{
  const fp_syntax *target = write->origin;
  if (!p->multiplies || write->kind != FP_WRITE ||
      (target->type.kind != FP_TYPE_FLOATING && target->type.kind != FP_TYPE_INTEGER))
    return false;
  bool is_sum = continues_sum(p->region, write);
  bool was_known = false, is_lost = false, may_be_learnt = false;
  fp_reference_list all = fp_references_like(p->region, write);
  for (size_t r = 0; r < all.count; r++) {
    const fp_reference *read = all.items[r];
    if (read->kind != FP_READ || read->array != write->array ||
        read->statement == write->statement || (is_sum && !may_fold_into_sum(p, write, read)))
      continue;
    if (may_have_been_forwarded(p->region, write, read)) {
      was_known = true;
      is_lost |= !is_still_forwarded(p, write, read);
    } else if (write->array->rank) {
      /* Compilers unroll short inner loops, but forward nothing between outermost ones. */
      may_be_learnt |= !p->outermost.count || fp_holds_statement(p->outermost, read->statement);
    }
  }
  if (was_known && (is_lost || may_be_learnt) && !copies_input(p->region, write))
    p->changes_contraction = true;
  return may_be_learnt;
}

/* fmax and fmin. */

/* Return the constant that is written, or NaN. */
static double written_constant(const fp_reference *write)
{
  const fp_syntax *value = fp_written_value(write);
  if (value && value->binary == CXBinaryOperator_Assign)
    value = value->children.items[1];
  return value ? fp_constant_value(value) : NAN;
}

/* Is "user" fed, perhaps through other statements, by a write that passes the test, and by another
 * loop, old or new? */
static bool changes_forwarding(fp_printer *p, const fp_statement *user, write_test *test)
{
  bool *feeds = FP_NEW_ARRAY(&p->arena, bool, p->region->statements.count);
  if (!feeds)
    return false;
  bool matters = false, changes = false;
  feeds[user->index] = true;
  for (size_t s = user->index + 1; s-- > 0;) {
    const fp_statement *reader = p->region->statements.items[s];
    for (size_t i = 0; feeds[s] && i < fp_reference_count(reader); i++) {
      const fp_reference *read = fp_reference_at(reader, i);
      fp_reference_list all = fp_references_like(p->region, read);
      for (size_t r = 0; read->kind == FP_READ && r < all.count; r++) {
        const fp_reference *write = all.items[r];
        const fp_statement *writer = write->statement;
        if (write->kind != FP_WRITE || write->array != read->array || writer == reader)
          continue;
        feeds[writer->index] = true;
        changes |=
            writer->parent != reader->parent || !fp_holds_statement(p->innermost.leaves, writer);
        matters = matters || test(write);
      }
    }
  }
  return matters && changes;
}

static bool negates(const fp_syntax *node)
{
  return node->unary == CXUnaryOperator_Minus ||
         (node->kind == CXCursor_IntegerLiteral && node->value < 0);
}

static bool is_any_write(const fp_reference *write)
{
  (void)write;
  return true;
}

/* Compilers fold a call on two constants, and merge two calls, by another rule than the library's.
 */
static bool may_be_folded(const fp_reference *write)
{
  return !isnan(written_constant(write)) || fp_clamps_at_zero(write->statement->origin);
}

bool fp_forwarding_may_flip_zero(fp_printer *p, const fp_statement *statement)
{
  if (fp_orders_zeros(p->nest->listing->file, statement->origin))
    return changes_forwarding(p, statement, is_any_write);
  if (!fp_clamps_at_zero(statement->origin) || fp_waives_signed_zeros(p->nest->listing->file))
    return false;
  /* Without a negation, no constant is -0. */
  for (size_t s = 0; s <= statement->index; s++)
    if (fp_any_node(p->region->statements.items[s]->origin, negates))
      return changes_forwarding(p, statement, may_be_folded);
  return false;
}
