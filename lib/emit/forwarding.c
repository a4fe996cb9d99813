/* What a compiler learns when it forwards a store to a load. Fusing, distributing, interchanging
 * and unrolling all change which stores it forwards, and some of what it learns changes bits. */
#include "emit/products.h"

#include <limits.h>
#include <math.h>

typedef bool write_test(const fp_reference *write, const fp_statement *user);

bool fp_holds_statement(fp_instance_list instances, const fp_statement *statement)
{
  for (size_t i = 0; i < instances.count; i++)
    if (instances.items[i]->statement == statement)
      return true;
  return false;
}

/* Is "user" fed, perhaps through other statements, by another loop, old or new, and by a write that
 * passes the test? */
static bool changes_forwarding(fp_printer *p, const fp_statement *user, write_test *test)
{
  bool *feeds = FP_NEW_ARRAY(&p->arena, bool, p->region->statements.count);
  if (!feeds)
    return false;
  bool changes = false, matters = false;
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
        matters = matters || test(write, user);
      }
    }
  }
  return changes && matters;
}

/* Return the constant that is written, or NaN. */
static double written_constant(const fp_reference *write)
{
  const fp_syntax *value = fp_written_value(write);
  if (value && value->binary == CXBinaryOperator_Assign)
    value = value->children.items[1];
  return value ? fp_constant_value(value) : NAN;
}

static bool negates(const fp_syntax *node)
{
  return node->unary == CXUnaryOperator_Minus ||
         (node->kind == CXCursor_IntegerLiteral && node->value < 0);
}

/* Contraction. */

static unsigned narrowest_real(const fp_syntax *node)
{
  unsigned bytes = node->type.kind == FP_TYPE_FLOATING ? node->type.bytes : UINT_MAX;
  for (size_t i = 0; i < node->children.count; i++) {
    unsigned own = narrowest_real(node->children.items[i]);
    bytes = own < bytes ? own : bytes;
  }
  return bytes;
}

/* Knowing that a double holds a float, GCC computes in float, where a product may meet a sum. */
static bool widens(const fp_reference *write, const fp_statement *user)
{
  fp_type type = ((const fp_syntax *)write->origin)->type;
  return type.kind == FP_TYPE_FLOATING && narrowest_real(user->origin) < type.bytes &&
         (narrowest_real(write->statement->origin) < type.bytes || !isnan(written_constant(write)));
}

static bool subtracts(const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_FLOATING &&
         (negates(node) || node->binary == CXBinaryOperator_Sub ||
          node->binary == CXBinaryOperator_SubAssign);
}

/* GCC drops "- 0.0" and "+ -0.0", so a product goes on to the next sum. */
static bool is_neutral_zero(const fp_reference *write, const fp_statement *user)
{
  double value = written_constant(write);
  return value == 0 && (signbit(value) || fp_any_node(user->origin, subtracts));
}

bool fp_forwarding_may_fuse(fp_printer *p, const fp_statement *statement)
{
  bool has_product = false, adds_product = false;
  for (size_t s = 0; s < p->region->statements.count; s++) {
    const struct fp_products *own = &p->products[s];
    has_product |= own->writes.count > 0;
    for (size_t i = 0; i < own->products.count; i++) {
      has_product |= own->products.items[i].is_added;
      adds_product |= own->products.items[i].is_added && s == statement->index;
    }
    for (size_t w = 0; w < own->writes.count; w++)
      for (size_t r = 0; own->writes.items[w].is_fusible && r < own->writes.items[w].readers.count;
           r++)
        adds_product |= own->writes.items[w].readers.items[r] == statement;
  }
  return !p->changes_contraction &&
         ((has_product && changes_forwarding(p, statement, widens)) ||
          (adds_product && changes_forwarding(p, statement, is_neutral_zero)));
}

/* fmax and fmin. */

static bool is_any_write(const fp_reference *write, const fp_statement *user)
{
  (void)write;
  (void)user;
  return true;
}

/* Compilers fold a call on two constants, and merge two calls, by another rule than the library's.
 */
static bool may_be_folded(const fp_reference *write, const fp_statement *user)
{
  (void)user;
  return !isnan(written_constant(write)) || fp_clamps_at_zero(write->statement->origin);
}

bool fp_forwarding_may_flip_zero(fp_printer *p, const fp_statement *statement)
{
  if (fp_orders_zeros(p, statement))
    return changes_forwarding(p, statement, is_any_write);
  if (!fp_clamps_at_zero(statement->origin) || fp_waives_signed_zeros(p))
    return false;
  /* Without a negation, no constant is -0. */
  for (size_t s = 0; s <= statement->index; s++)
    if (fp_any_node(p->region->statements.items[s]->origin, negates))
      return changes_forwarding(p, statement, may_be_folded);
  return false;
}
