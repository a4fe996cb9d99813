/* Accessors: functions of one expression that reaches memory, read as if written at the call. */
#include "c/source/reasons.h"

enum { MAX_CALL_DEPTH = 8 };

/* A write to a variable or a member would go unseen, since it lies outside the region's nodes. */
bool fp_is_stored_element(const fp_syntax *target)
{
  while (target->field)
    target = target->children.items[0];
  return target->kind == CXCursor_ArraySubscriptExpr ||
         (target->unary == CXUnaryOperator_Deref && target->type.bytes);
}

static bool writes_only_elements(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!writes_only_elements(node->children.items[i]))
      return false;
  return (!fp_is_assignment(node) && !fp_is_increment(node)) ||
         fp_is_stored_element(node->children.items[0]);
}

/* Rewritten code could neither name such a variable safely nor check what overlaps it. */
static bool names_global(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (names_global(node->children.items[i]))
      return true;
  const fp_symbol *variable = fp_named_variable(node);
  return variable && variable->is_static && (!fp_is_constant(variable) || variable->may_escape);
}

static bool takes_arguments(fp_file *file, const fp_syntax *call)
{
  CXCursor definition = fp_symbol_declaration(call->symbol);
  if ((int)call->children.count != clang_Cursor_getNumArguments(definition) ||
      clang_getCanonicalType(clang_getCursorType(definition)).kind != CXType_FunctionProto)
    return false;
  for (size_t i = 0; i < call->children.count; i++) {
    const fp_symbol *argument = fp_symbol_of(file, clang_Cursor_getArgument(definition, i));
    const fp_syntax *given = call->children.items[i];
    if (!argument || !fp_is_fixed(argument) ||
        (fp_is_address(given) && !fp_point_alike(argument->cursor, given->cursor)))
      return false;
  }
  return true;
}

const fp_syntax *fp_accessor_body(fp_builder *b, const fp_syntax *call)
{
  unsigned depth = 0;
  for (const fp_frame *frame = b->frame; frame; frame = frame->caller)
    if (frame->call->symbol == call->symbol || ++depth == MAX_CALL_DEPTH)
      return NULL;
  const fp_syntax *body = call->symbol ? fp_called_body(b->file, call->symbol) : NULL;
  while (body && (body->kind == CXCursor_CompoundStmt || body->kind == CXCursor_ReturnStmt) &&
         body->children.count == 1)
    body = body->children.items[0];
  if (!body || call->symbol->hides_effects || call->symbol->expanded_size > FP_MAX_EXPANDED_SIZE ||
      !clang_isExpression(body->kind) || !writes_only_elements(body) ||
      !takes_arguments(b->file, call))
    return NULL;
  if (b->file->reading_for == FP_FOR_REWRITING && names_global(body)) {
    fp_refuse_accessor_global(b, call);
    return NULL;
  }
  return body;
}

bool fp_is_plain_argument(fp_builder *b, const fp_syntax *given)
{
  const fp_syntax *named =
      given->unary == CXUnaryOperator_AddrOf ? given->children.items[0] : given;
  if (named->type.kind == FP_TYPE_OTHER && (fp_named_variable(named) || fp_member_named(b, named)))
    return !named->type.is_volatile;
  return fp_is_address(given) && fp_is_place(b, given);
}

bool fp_add_accessor(fp_builder *b, const fp_syntax *call)
{
  if (++b->terms_read > FP_MAX_TERMS_READ)
    return fp_refuse_complexity(b);
  const fp_syntax *body = fp_accessor_body(b, call);
  if (!body)
    return fp_refuse_call(b, call);
  for (size_t i = 0; i < call->children.count; i++) {
    const fp_syntax *given = call->children.items[i];
    if (!fp_is_plain_argument(b, given) && (fp_is_address(given) || !fp_add_effects(b, given)))
      return fp_refuse_call(b, call);
  }
  fp_frame frame = {call, b->frame};
  b->frame = &frame;
  bool done = fp_add_effects(b, body);
  b->frame = frame.caller;
  return done;
}
