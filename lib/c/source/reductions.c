/* Statements that fold a value into an integer, in a way that gives one result in any order. */
#include "c/source/builder.h"

enum { INT_BITS = 32, WRAPPED_BITS = 64 };

typedef struct {
  fp_reduction kind;
  const fp_syntax *target;
  const fp_syntax *reads[2]; /* of the target, apart from that of a compound assignment */
} update;

static bool is_target(const update *self, const fp_syntax *node)
{
  return fp_is_same_expression(self->target, node);
}

static bool fits_target(const update *self, const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_INTEGER && node->type.bits <= self->target->type.bits;
}

static fp_reduction kind_of(enum CXBinaryOperatorKind operation)
{
  switch (operation) {
  case CXBinaryOperator_Add:
  case CXBinaryOperator_Sub:
  case CXBinaryOperator_AddAssign:
  case CXBinaryOperator_SubAssign:
    return FP_REDUCES_SUM;
  case CXBinaryOperator_And:
  case CXBinaryOperator_AndAssign:
    return FP_REDUCES_AND;
  case CXBinaryOperator_Or:
  case CXBinaryOperator_OrAssign:
    return FP_REDUCES_OR;
  case CXBinaryOperator_Xor:
  case CXBinaryOperator_XorAssign:
    return FP_REDUCES_XOR;
  default:
    return FP_NO_REDUCTION;
  }
}

/* Return the target in "t + a - b" or "a + t", where every operation is of the update's kind. */
static const fp_syntax *operand_in(const update *self, const fp_syntax *node)
{
  if (is_target(self, node))
    return node;
  if (node->kind != CXCursor_BinaryOperator || kind_of(node->binary) != self->kind ||
      !fits_target(self, node))
    return NULL;
  const fp_syntax *left = operand_in(self, node->children.items[0]);
  return left || node->binary == CXBinaryOperator_Sub ? left
                                                      : operand_in(self, node->children.items[1]);
}

/* The syntax tree does not have the values of other literals, so two may only look the same. */
static bool has_only_integer_literals(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!has_only_integer_literals(node->children.items[i]))
      return false;
  return node->children.count || node->symbol || node->kind == CXCursor_IntegerLiteral;
}

/* The target takes "value" if "test" is "outcome", and otherwise stays. */
static void read_extreme(update *self, const fp_syntax *test, const fp_syntax *value, bool outcome)
{
  bool is_less = test->binary == CXBinaryOperator_LT || test->binary == CXBinaryOperator_LE;
  if (!is_less && test->binary != CXBinaryOperator_GT && test->binary != CXBinaryOperator_GE)
    return;
  fp_syntax *const *sides = test->children.items;
  bool is_first = is_target(self, sides[1]);
  if (!is_target(self, sides[is_first]) || !fp_is_same_expression(sides[!is_first], value) ||
      !fits_target(self, value) || !has_only_integer_literals(value))
    return;
  self->reads[0] = sides[is_first];
  bool is_unsigned = self->target->type.is_unsigned;
  if ((is_less == is_first) == outcome)
    self->kind = is_unsigned ? FP_REDUCES_UNSIGNED_MIN : FP_REDUCES_MIN;
  else
    self->kind = is_unsigned ? FP_REDUCES_UNSIGNED_MAX : FP_REDUCES_MAX;
}

static void read_value(update *self, const fp_syntax *value)
{
  fp_syntax *const *parts = value->children.items;
  if (value->kind == CXCursor_ConditionalOperator) {
    bool takes_first = is_target(self, parts[2]);
    self->reads[1] = parts[1 + takes_first];
    if (is_target(self, self->reads[1]))
      read_extreme(self, parts[0], parts[2 - takes_first], takes_first);
    return;
  }
  self->kind = value->kind == CXCursor_BinaryOperator ? kind_of(value->binary) : FP_NO_REDUCTION;
  self->reads[0] = self->kind ? operand_in(self, value) : NULL;
  self->kind = self->reads[0] ? self->kind : FP_NO_REDUCTION;
}

static bool has_store(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (has_store(node->children.items[i]))
      return true;
  return fp_is_store(node);
}

/* "test" is that of an "if" around nothing else, or NULL. */
static update read_update(const fp_syntax *node, const fp_syntax *test)
{
  update self = {.target = node->children.items[0]};
  const fp_syntax *value = node->binary ? node->children.items[1] : NULL;
  if (self.target->type.kind != FP_TYPE_INTEGER || has_store(self.target) ||
      (value && has_store(value)) || (test && has_store(test)) ||
      clang_getCanonicalType(clang_getCursorType(self.target->cursor)).kind == CXType_Bool)
    return self;
  if (!value) {
    bool rises = node->unary == CXUnaryOperator_PreInc || node->unary == CXUnaryOperator_PostInc;
    self.kind = rises ? FP_REDUCES_COUNT : FP_NO_REDUCTION;
  } else if (node->binary != CXBinaryOperator_Assign) {
    self.kind = fits_target(&self, value) ? kind_of(node->binary) : FP_NO_REDUCTION;
  } else {
    read_value(&self, value);
    if (!self.kind && test) {
      self = (update){.target = self.target};
      read_extreme(&self, test, value, true);
    }
  }
  /* A narrow sum is made in an int, which may overflow. New loops make a sum wrap in 64 bits. */
  if (self.kind == FP_REDUCES_SUM &&
      (self.target->type.bits < INT_BITS || self.target->type.bits > WRAPPED_BITS))
    self.kind = FP_NO_REDUCTION;
  return self;
}

static void mark(fp_reference_list references, const update *self)
{
  for (size_t i = 0; i < references.count; i++) {
    const fp_syntax *node = references.items[i]->origin;
    /* Fields may overlap in a union. */
    if (node->field && references.items[i]->array->rank)
      continue;
    if (node == self->target || node == self->reads[0] || node == self->reads[1])
      references.items[i]->reduction = self->kind;
  }
}

static void find_in(const fp_statement *statement, const fp_syntax *node, const fp_syntax *test)
{
  fp_syntax *const *parts = node->children.items;
  if (fp_is_store(node)) {
    update self = read_update(node, test);
    if (self.kind) {
      mark(statement->references, &self);
      mark(statement->scalars, &self);
    }
  }
  for (size_t i = 0; node->kind == CXCursor_CompoundStmt && i < node->children.count; i++)
    find_in(statement, parts[i], node->children.count == 1 ? test : NULL);
  for (size_t i = 1; node->kind == CXCursor_IfStmt && i < node->children.count; i++)
    find_in(statement, parts[i], node->children.count == 2 ? parts[0] : NULL);
}

void fp_mark_reductions(const fp_statement *statement)
{
  if (statement->origin)
    find_in(statement, statement->origin, NULL);
}

static const fp_syntax *addend_in(const fp_syntax *node, const fp_syntax *target)
{
  if (fp_is_assignment(node) && node->children.items[0] == target)
    return node->binary == CXBinaryOperator_Assign ? read_update(node, NULL).reads[0]
                                                   : node->children.items[1];
  const fp_syntax *found = NULL;
  for (size_t i = 0; !found && i < node->children.count; i++)
    found = addend_in(node->children.items[i], target);
  return found;
}

const fp_syntax *fp_signed_addend(const fp_reference *write)
{
  const fp_syntax *target = write->origin;
  return write->kind == FP_WRITE && write->reduction == FP_REDUCES_SUM && !target->type.is_unsigned
             ? addend_in(write->statement->origin, target)
             : NULL;
}
