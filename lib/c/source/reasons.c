#include "c/source/reasons.h"

#include <stdarg.h>
#include <stdio.h>

/* Longer expressions are cut, so that the rest of the sentence survives. */
enum { MAX_QUOTED = 120 };

__attribute__((format(printf, 4, 5))) static bool refuse(fp_builder *b, const fp_syntax *node,
                                                         const char *hint, const char *format, ...)
{
  if (b->trying || b->refusal->hint)
    return false;
  char what[sizeof b->refusal->reason - 32];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  const fp_symbol *helper = node && b->frame ? b->frame->call->symbol : NULL;
  const char *within = helper && helper->definition && fp_syntax_contains(helper->definition, node)
                           ? fp_arena_printf(&b->arena, ", %s", fp_place_in_helper(b, helper, node))
                           : "";
  for (const fp_frame *frame = b->frame; node && frame; frame = frame->caller)
    node = frame->call;
  const char *place =
      node ? fp_arena_printf(&b->arena, " (line %u)", fp_position_of(b->file, node).line) : "";
  (void)snprintf(b->refusal->reason, sizeof b->refusal->reason, "%s%s%s", what, within, place);
  b->refusal->hint = hint;
  return false;
}

static const char *quote(fp_builder *b, const fp_syntax *node)
{
  const char *text = b->trying ? "" : fp_text_of(b, node);
  int length = 0;
  while (text[length] && (length < MAX_QUOTED || (text[length] & 0xC0) == 0x80))
    length++;
  return text[length] ? fp_arena_printf(&b->arena, "%.*s...", length, text) : text;
}

static const char *callee(fp_builder *b, const fp_syntax *call)
{
  return call->symbol ? call->symbol->name : quote(b, call->children.items[0]);
}

static const char *jump_name(const fp_syntax *node)
{
  switch (node->kind) {
  case CXCursor_BreakStmt:
    return "break";
  case CXCursor_ContinueStmt:
    return "continue";
  case CXCursor_ReturnStmt:
    return "return";
  default:
    return "goto";
  }
}

static const char *construct_name(fp_builder *b, const fp_syntax *node)
{
  switch (node->kind) {
  case CXCursor_SwitchStmt:
  case CXCursor_CaseStmt:
  case CXCursor_DefaultStmt:
    return "a switch";
  case CXCursor_GCCAsmStmt:
    return "inline assembly";
  case CXCursor_StmtExpr:
    return "a statement expression";
  case CXCursor_InitListExpr:
  case CXCursor_CompoundLiteralExpr:
    return "an initialiser in braces";
  case CXCursor_StringLiteral:
    return "a string";
  default:
    return clang_isExpression(node->kind)
               ? fp_arena_printf(&b->arena, "the expression '%s'", quote(b, node))
               : "this kind of statement";
  }
}

bool fp_refuse_untested(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "put the test that ends it in its header", "the loop has no condition");
}

bool fp_refuse_uncounted(fp_builder *b, const fp_syntax *test)
{
  return refuse(b, test, "count the iterations in a local variable, and test that",
                "the condition '%s' tests no local variable that the loop changes", quote(b, test));
}

bool fp_refuse_uneven(fp_builder *b, const fp_syntax *test, const fp_symbol *variable)
{
  return refuse(b, test, "add or subtract the same amount in every iteration",
                "the condition '%s' tests '%s', which does not move by a fixed amount",
                quote(b, test), variable->name);
}

bool fp_refuse_shared_counter(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "count in a local integer",
                "the loop counts in '%s', which is static or a _Bool", quote(b, node));
}

bool fp_refuse_unbound(fp_builder *b, const fp_syntax *node, const fp_symbol *variable)
{
  return refuse(b, node, "compute it from the iterators, or use another variable there",
                "the value of '%s' cannot be computed from the iterators", variable->name);
}

bool fp_refuse_final_value(fp_builder *b, const fp_symbol *variable)
{
  return refuse(b, NULL, "declare the variable inside the loop",
                "the value that it leaves in '%s' may be read, and is not known", variable->name);
}

bool fp_refuse_continue_on_data(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "guard the rest of the body with 'if'",
                "'continue' cuts an iteration short, depending on data");
}

bool fp_refuse_loop_under_data(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "move the test into the innermost loop",
                "whether a loop runs depends on data");
}

bool fp_refuse_threaded(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "the plugin can also tile each thread's share",
                "OpenMP shares a loop among threads, so only the loops inside that one can change");
}

bool fp_refuse_header(fp_builder *b, const fp_syntax *node)
{
  return refuse(
      b, node,
      "write it as 'for (i = start; i < end; i += step)', and set other variables in the body",
      "a 'for' header does not start, test and step one iterator");
}

bool fp_refuse_step(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "add or subtract a constant, or a size that the loop does not change",
                "the step '%s' does not move the iterator by a fixed amount", quote(b, node));
}

bool fp_refuse_symbolic_step(fp_builder *b, const fp_syntax *node)
{
  return refuse(
      b, node, "give its value with --param NAME=VALUE",
      "the step '%s' is a size with no value (see --param), so only the loops inside can change",
      quote(b, node));
}

bool fp_refuse_endless(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "bound the iterator with '<' or '>', in the direction of its step",
                "the condition '%s' may never become false", quote(b, node));
}

bool fp_refuse_iterator_type(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "count with an integer, and compute the pointer or number from it",
                "the iterator '%s' is not an integer", quote(b, node));
}

bool fp_refuse_iterator_address(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "declare an iterator of its own in the loop's header",
                "the address of the iterator '%s' is taken", quote(b, node));
}

bool fp_refuse_iterator_write(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "change the iterator only in the loop's header",
                "the iterator '%s' is changed in the loop's body", quote(b, node));
}

bool fp_refuse_iterator_outside(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "use the loop's bound there instead, or another variable",
                "the iterator '%s' is read outside its loop", quote(b, node));
}

bool fp_refuse_jump(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node,
                "put the condition in the loop's bounds, or guard the rest of the body with 'if'",
                "'%s' cuts an iteration short", jump_name(node));
}

bool fp_refuse_label(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "replace the goto by 'if' or by a loop",
                "a goto may enter the loop at a label");
}

bool fp_refuse_construct(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "use assignments, 'if' and 'for', or move it out of the loop",
                "%s is not modelled", construct_name(b, node));
}

/* Give the reason that lies in the called function, if there is one. */
static void refuse_callee(fp_builder *b, const fp_syntax *call)
{
  const fp_symbol *function = call->symbol;
  if (b->trying || b->refusal->hint || !function)
    return;
  const char *obstacle = fp_obstacle_in_helper(b, call);
  if (obstacle)
    refuse(b, call, "move that out of the loop, or write the function's body in place",
           "the call to '%s' leads to %s", function->name, obstacle);
  else if (function->expanded_size > FP_MAX_EXPANDED_SIZE)
    refuse(b, call, "move the call out of the loop",
           "with its calls written out, '%s' has more than %d parts", function->name,
           FP_MAX_EXPANDED_SIZE);
  else if (fp_is_replaceable_function(b->file, function))
    refuse(b, call, "call a static function there",
           "linking may give '%s' another definition than this file shows", function->name);
  else if (fp_has_library_name(function) && !function->definition && function->purity != FP_PURE)
    refuse(b, call, "include its header, and compile without -fno-builtin and -ffreestanding",
           "'%s' may not be the C library's function", function->name);
}

bool fp_refuse_call(fp_builder *b, const fp_syntax *node)
{
  refuse_callee(b, node);
  return refuse(b, node, "move the call out of the loop, or write its body in place",
                "the call to '%s' may touch memory that the model cannot see", callee(b, node));
}

bool fp_refuse_hidden_effect(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "move it out of the loop",
                "an attribute or a type in it may have a side effect");
}

bool fp_refuse_volatile(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "work on a plain copy in the loop", "'%s' is volatile or atomic",
                quote(b, node));
}

bool fp_refuse_member(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "copy the member to a local variable or pointer before the loop",
                "'%s' is a bit-field, or a member of a union or of an unnamed structure",
                quote(b, node));
}

bool fp_refuse_member_write(fp_builder *b, const fp_symbol *member)
{
  return refuse(b, NULL, "work on a local copy in the loop, and store it afterwards",
                "it may change '%s', which another pointer may also reach", member->name);
}

bool fp_refuse_unfollowed(fp_builder *b, const fp_symbol *member)
{
  return refuse(
      b, NULL, "copy the member to a local variable or pointer before the loop",
      "'%s' is read only under a condition, so checking it first could follow a bad pointer",
      member->name);
}

bool fp_refuse_accessor_global(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "pass the variable as an argument",
                "'%s' uses a global variable, which rewritten loops cannot check", callee(b, node));
}

bool fp_refuse_packed(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "use one array a field, or fields of one size",
                "'%s' is not aligned to its size in every element", quote(b, node));
}

bool fp_refuse_shared_rows(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "use one block: 'double (*a)[m]', or a[i*m + j]",
                "'%s' is a row pointer that cannot be checked before the loops", quote(b, node));
}

bool fp_refuse_aggregate(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "declare it before the loop, and assign numbers one at a time",
                "'%s' is initialised or copied as a whole", quote(b, node));
}

bool fp_refuse_address(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "subscript the array where its elements are used",
                "the address '%s' is used as a value", quote(b, node));
}

bool fp_refuse_pointer_write(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "keep the pointer fixed and subscript it, as in p[i]",
                "the pointer '%s' is set or moved inside the loop", quote(b, node));
}

bool fp_refuse_stride(fp_builder *b, const fp_syntax *node)
{
  return refuse(
      b, node,
      "give the step with --param NAME=VALUE, or write 'for (i = start; i < end; i += step)'",
      "the counter '%s' moves by a size that has no value", quote(b, node));
}

bool fp_refuse_pointer_store(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "set the pointers in a loop of their own, or work on a local copy",
                "it changes '%s', a pointer in an array or a structure", quote(b, node));
}

bool fp_refuse_structure(fp_builder *b, const fp_syntax *node, unsigned limit)
{
  return refuse(b, node, "assign its numbers one at a time",
                "'%s' is copied whole, and is not a structure of up to %u plain fields",
                quote(b, node), limit);
}

bool fp_refuse_block_call(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "write it as a loop over the elements",
                "the call to '%s' may not cover whole numbers of one size", callee(b, node));
}

bool fp_refuse_stored_size(fp_builder *b, const fp_syntax *node, const fp_symbol *array)
{
  return refuse(b, node, "load it into a variable before the loop",
                "a bound or a subscript uses '%s', and the loop stores to '%s'", quote(b, node),
                array->name);
}

bool fp_refuse_lost_pointer(fp_builder *b, const fp_syntax *node, fp_loss loss)
{
  static const char *const ways[] = {
      [FP_MOVES_UNMODELLED] = "is set or moved in a way that iterators and sizes do not give",
      [FP_MOVES_SOMETIMES] = "is set or moved under a condition",
      [FP_MOVES_UNEVENLY] =
          "moves by a different amount in each iteration, as in a packed triangle",
      [FP_IS_CARRIED] = "keeps a value that an earlier iteration or loop assigned"};
  return refuse(b, node, "set it from the iterators, or keep it fixed and subscript it",
                "the pointer '%s' %s", quote(b, node), ways[loss]);
}

bool fp_refuse_row_pointer(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "use one block: 'double (*a)[m]', or a[i*m + j]",
                "'%s' is a pointer loaded from an array, and could lead anywhere", quote(b, node));
}

bool fp_refuse_base(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "assign the address to a pointer of the right type before the loop",
                "'%s' is not a named array of the type that is accessed", quote(b, node));
}

bool fp_refuse_element(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "use arrays of integers or floating-point numbers",
                "the elements of '%s' are not plain numbers", quote(b, node));
}

bool fp_refuse_extent(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "declare it with sizes that are affine and do not change afterwards",
                "the extents of '%s' are not fixed affine sizes", quote(b, node));
}

bool fp_refuse_row_overrun(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "check the loop's bounds against the array's extents",
                "'%s' runs outside its row", quote(b, node));
}

bool fp_refuse_flat_index(fp_builder *b, const fp_syntax *node)
{
  return refuse(
      b, node,
      "keep each part of the index within its row, or give the row length with --param NAME=VALUE",
      "the index of '%s' cannot be split into rows and columns", quote(b, node));
}

bool fp_refuse_wrap(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "use a signed type that holds every value, such as long",
                "'%s' wraps around the range of its type", quote(b, node));
}

bool fp_refuse_data(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node,
                "only iterators and fixed sizes can be modelled there; if the value is fixed, load "
                "it into a variable before the loop",
                "%s depends on the data in '%s'", b->role, quote(b, node));
}

bool fp_refuse_changing_size(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node,
                "compute it from the iterators where it is declared, or set it before the loop",
                "%s uses '%s', which changes inside the loop", b->role, quote(b, node));
}

bool fp_refuse_not_integer(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "compute it in integers", "%s uses '%s', which is not an integer", b->role,
                quote(b, node));
}

bool fp_refuse_product(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "multiply an iterator only by constants or by a row length",
                "%s is not affine: '%s' multiplies iterators", b->role, quote(b, node));
}

bool fp_refuse_size_product(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node,
                "give the sizes with --param NAME=VALUE, or keep the product in a variable set "
                "before the loop",
                "%s is not affine: '%s' multiplies by a size that has no value", b->role,
                quote(b, node));
}

bool fp_refuse_divisor(fp_builder *b, const fp_syntax *node)
{
  return refuse(
      b, node, "make the right operand a constant, or give its value with --param NAME=VALUE",
      "%s is not affine: the right operand of '%s' is not a constant", b->role, quote(b, node));
}

bool fp_refuse_operation(fp_builder *b, const fp_syntax *node)
{
  return refuse(b, node, "use +, -, and *, / or % by constants", "%s is not affine: it uses '%s'",
                b->role, quote(b, node));
}

bool fp_refuse_call_result(fp_builder *b, const fp_syntax *node)
{
  refuse_callee(b, node);
  return refuse(b, node, "store the result in a variable before the loop",
                "%s uses the result of '%s'", b->role, quote(b, node));
}

bool fp_refuse_unrelated(fp_builder *b, const fp_syntax *one, const fp_syntax *other)
{
  return refuse(b, one, "pass a length, and compute the end from it",
                "the distance between '%s' and '%s' is not known", quote(b, one), quote(b, other));
}

bool fp_refuse_alias(fp_builder *b, const fp_syntax *node, const fp_symbol *other)
{
  return refuse(b, node, "reach it through one name", "'%s' and '%s' are the same memory",
                other->name, quote(b, node));
}

bool fp_refuse_past_limit(fp_builder *b, const char *things, unsigned limit)
{
  b->refusal->is_past_limit = true;
  return refuse(b, NULL, "split the code into smaller loops or functions", "it has more than %u %s",
                limit, things);
}

bool fp_refuse_complexity(fp_builder *b)
{
  b->refusal->is_past_limit |= !b->refusal->hint;
  return refuse(b, NULL, "simplify its conditions, bounds and divisions",
                "modelling it takes more work than the budget allows");
}
