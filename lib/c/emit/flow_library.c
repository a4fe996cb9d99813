#include "c/emit/flow_library.h"

#include <math.h>
#include <string.h>

static bool returns_floating(const fp_symbol *function)
{
  return fp_type_of(clang_getCursorResultType(function->cursor)).kind == FP_TYPE_FLOATING;
}

/* Compilers know more of the maths library than a nest may call. */
static bool may_be_evaluated(const fp_symbol *function)
{
  CXType type = clang_getCursorType(function->cursor);
  bool takes_numbers = clang_getNumArgTypes(type) > 0;
  for (int i = 0; i < clang_getNumArgTypes(type); i++)
    takes_numbers &= fp_type_of(clang_getArgType(type, i)).kind != FP_TYPE_POINTER;
  return fp_has_library_name(function) ||
         (takes_numbers && returns_floating(function) &&
          (strstr(function->name, "__builtin_") ||
           clang_Location_isInSystemHeader(clang_getCursorLocation(function->cursor))));
}

bool fp_may_be_evaluated_otherwise(const fp_symbol *function)
{
  return returns_floating(function) && may_be_evaluated(function) &&
         !(fp_has_library_name(function) && fp_rounds_correctly(function));
}

/* Compilers rewrite pow at one constant operand, and work out the other functions at all. */
static fp_flow_value evaluate(fp_constant_flow *flow, const fp_syntax *call,
                              const fp_flow_value *arguments)
{
  bool is_inexact = fp_may_be_evaluated_otherwise(call->symbol);
  fp_flow_value all = fp_flow_literal(flow, NAN);
  for (size_t i = 0; i < call->children.count; i++) {
    if (is_inexact && strstr(call->symbol->name, "pow"))
      fp_flow_use_value(flow, FP_FLOW_FOLDED, arguments[i], 0, call);
    if (strstr(call->symbol->name, "fmax") || strstr(call->symbol->name, "fmin"))
      fp_flow_use_value(flow, FP_FLOW_COMPARED, arguments[i], 0, call);
    all = fp_flow_operation(flow, FP_FLOW_OTHER, all, arguments[i]);
  }
  if (is_inexact)
    fp_flow_use_value(flow, FP_FLOW_FOLDED, all, 0, call);
  return all;
}

static fp_flow_value bytes_at(fp_constant_flow *flow, fp_flow_value address)
{
  return fp_flow_load(flow, (fp_flow_place){address, FP_FLOW_INTEGER, FP_FLOW_NO_FIELD});
}

fp_flow_value fp_flow_library_call(fp_constant_flow *flow, const fp_syntax *call,
                                   const fp_flow_value *arguments)
{
  const char *name = call->symbol->name;
  if (may_be_evaluated(call->symbol))
    return evaluate(flow, call, arguments);
  if (strcmp(name, "__builtin_constant_p") == 0)
    fp_flow_use_value(flow, FP_FLOW_FOLDED,
                      fp_flow_operation(flow, FP_FLOW_OTHER, arguments[0], arguments[0]), 0, call);
  bool copies = strstr(name, "cpy") || strstr(name, "memmove");
  bool fills = strstr(name, "memset");
  if (copies)
    fp_flow_copy(flow, arguments[0], arguments[1]);
  for (uintptr_t field = FP_FLOW_NO_FIELD; fills && field <= FP_FLOW_ANY_FIELD; field++)
    fp_flow_store(flow, (fp_flow_place){arguments[0], FP_FLOW_NUMBER, field}, arguments[1]);
  if ((copies || fills || strstr(name, "assume_aligned")) && fp_is_address(call))
    return arguments[0];
  for (size_t i = 0; i < call->children.count; i++)
    fp_flow_escape(flow, arguments[i]);
  bool gives_number = call->type.kind == FP_TYPE_INTEGER || call->type.kind == FP_TYPE_FLOATING;
  if (!gives_number)
    return fp_flow_add_object(flow, FP_FLOW_ALLOCATED);
  /* Compilers work out strlen, strcmp, atoi and their kin on literals. */
  fp_flow_value text = arguments[0].object ? bytes_at(flow, arguments[0]) : fp_flow_unknown(flow);
  return fp_flow_operation(flow, FP_FLOW_OTHER, text, fp_flow_literal(flow, INFINITY));
}
