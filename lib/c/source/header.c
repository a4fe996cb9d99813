/* Finding what a loop steps and tests. */
#include "c/source/header.h"

#include "c/source/reasons.h"

/* Leave out the conversions that keep a value modulo the iterator's range. */
static const fp_syntax *modulo_iterator(const fp_header *h, const fp_syntax *node)
{
  while (node->kind == CXCursor_CStyleCastExpr && node->type.kind == FP_TYPE_INTEGER &&
         node->type.bits >= h->name->type.bits)
    node = node->children.items[0];
  return node;
}

/* Leave out those that keep every value. */
static const fp_syntax *without_widening(const fp_syntax *node)
{
  for (; node->kind == CXCursor_CStyleCastExpr; node = node->children.items[0]) {
    fp_type to = node->type, from = node->children.items[0]->type;
    if (to.kind != FP_TYPE_INTEGER || to.bits < from.bits + (to.is_unsigned != from.is_unsigned) ||
        (to.is_unsigned && !from.is_unsigned))
      break;
  }
  return node;
}

static bool names_iterator(const fp_header *h, const fp_syntax *node)
{
  return fp_named_variable(modulo_iterator(h, node)) == h->name->symbol;
}

static bool match_start(fp_header *h, const fp_syntax *node)
{
  if (node->kind == CXCursor_DeclStmt && node->children.count == 1) {
    h->name = node->children.items[0];
    h->start = h->name->symbol ? h->name->symbol->definition : NULL;
  } else if (node->binary == CXBinaryOperator_Assign &&
             fp_named_variable(node->children.items[0])) {
    h->name = node->children.items[0];
    h->start = node->children.items[1];
  }
  return h->start != NULL;
}

static bool match_sum(fp_header *h, const fp_syntax *sum)
{
  h->subtracts = sum->binary == CXBinaryOperator_Sub;
  if (!h->subtracts && sum->binary != CXBinaryOperator_Add)
    return false;
  if (names_iterator(h, sum->children.items[0]))
    h->amount = sum->children.items[1];
  else if (!h->subtracts && names_iterator(h, sum->children.items[1]))
    h->amount = sum->children.items[0];
  return h->amount != NULL;
}

static bool match_step(fp_header *h, const fp_syntax *node)
{
  if ((!fp_is_increment(node) && !fp_is_assignment(node)) ||
      !names_iterator(h, node->children.items[0]))
    return false;
  if (node->binary == CXBinaryOperator_Assign)
    return match_sum(h, modulo_iterator(h, node->children.items[1]));
  h->subtracts = node->unary == CXUnaryOperator_PostDec || node->unary == CXUnaryOperator_PreDec ||
                 node->binary == CXBinaryOperator_SubAssign;
  h->amount = node->binary ? node->children.items[1] : NULL;
  return !node->binary || h->subtracts || node->binary == CXBinaryOperator_AddAssign;
}

/* "i-- > 0", the usual way to count an unsigned iterator down. */
static bool match_countdown(fp_header *h)
{
  const fp_syntax *test = h->parts.test;
  if (test->binary != CXBinaryOperator_GT)
    return false;
  const fp_syntax *step = without_widening(test->children.items[0]);
  const fp_syntax *end = fp_without_casts(test->children.items[1]);
  h->steps_in_condition = true;
  return step->unary == CXUnaryOperator_PostDec && match_step(h, step) &&
         end->kind == CXCursor_IntegerLiteral && end->value == 0;
}

/* Match the first part of a list that the condition tests. */
static bool match_any_start(fp_header *h, const fp_syntax *node)
{
  if (node->binary == CXBinaryOperator_Comma || node->kind == CXCursor_DeclStmt) {
    for (size_t i = 0; i < node->children.count; i++)
      if (match_any_start(h, node->children.items[i]))
        return true;
    return false;
  }
  if (node->kind == CXCursor_VarDecl) {
    h->name = node;
    h->start = node->symbol->definition;
  } else {
    h->start = NULL;
    match_start(h, node);
  }
  return h->start && h->parts.test->binary && names_iterator(h, h->parts.test->children.items[0]);
}

/* Count the parts of a list that change the iterator, and match the last. */
static unsigned match_any_step(fp_header *h, const fp_syntax *node, bool *is_matched)
{
  if (node->binary == CXBinaryOperator_Comma)
    return match_any_step(h, node->children.items[0], is_matched) +
           match_any_step(h, node->children.items[1], is_matched);
  if (!fp_is_written(h->name->symbol, node->first, node->last))
    return 0;
  *is_matched = match_step(h, node);
  return 1;
}

/* Does the header start and step one variable? */
static bool match_iterator(fp_header *h)
{
  fp_loop_parts parts = h->parts;
  if (!parts.start || (!match_start(h, parts.start) && !match_any_start(h, parts.start)))
    return false;
  if (!parts.step)
    return match_countdown(h);
  bool is_matched = false;
  return match_any_step(h, parts.step, &is_matched) == 1 && is_matched;
}

/* Return the first name in "node" that the loop's iterations change, or NULL. */
static const fp_syntax *changing_name(const fp_header *h, const fp_syntax *node)
{
  if (fp_named_variable(node))
    return node->type.kind != FP_TYPE_OTHER && fp_iteration_writes(h->parts, node->symbol) ? node
                                                                                           : NULL;
  const fp_syntax *name = NULL;
  for (size_t i = 0; !name && i < node->children.count; i++)
    name = changing_name(h, node->children.items[i]);
  return name;
}

bool fp_match_header(fp_builder *b, fp_header *h)
{
  h->parts = fp_parts_of_loop(b->file, h->node);
  if (!h->parts.body || !h->parts.test) {
    (h->parts.body ? fp_refuse_untested : fp_refuse_header)(b, h->node);
    return false;
  }
  if (match_iterator(h) && !fp_is_address(h->name) && !fp_writes(h->parts.body, h->name->symbol) &&
      (h->steps_in_condition || !fp_writes(h->parts.test, h->name->symbol)))
    return true;
  *h = (fp_header){h->node, h->parts, changing_name(h, h->parts.test), .is_counted = true};
  if (!h->name)
    fp_refuse_uncounted(b, h->parts.test);
  return h->name != NULL;
}
