/* Finding what in a called function keeps a loop from being modelled, to name it in the reason. */
#include "c/source/reasons.h"
#include "c/source/tokens.h"

#include <string.h>

#define TEXT(b, ...) fp_arena_printf(&(b)->arena, __VA_ARGS__)

const char *fp_place_in_helper(fp_builder *b, const fp_symbol *function, const fp_syntax *node)
{
  CXFile place = NULL;
  unsigned line = 0;
  clang_getExpansionLocation(clang_getRangeStart(clang_getCursorExtent(node->cursor)), &place,
                             &line, NULL, NULL);
  if (!place || clang_File_isEqual(place, b->file->main))
    return TEXT(b, "in '%s' at line %u", function->name, line);
  return TEXT(b, "in '%s' at %s:%u", function->name,
              fp_file_string(b->file, clang_getFileName(place)), line);
}

/* libclang has no kind for the atomic builtins that are not calls. */
static bool is_atomic_operation(fp_file *file, const fp_syntax *node)
{
  if (node->kind == CXCursor_CallExpr)
    return node->symbol && (strncmp(node->symbol->name, "__sync_", strlen("__sync_")) == 0 ||
                            strstr(node->symbol->name, "_atomic_") == node->symbol->name + 1);
  if (node->kind != CXCursor_UnexposedExpr)
    return false;
  CXSourceLocation start = clang_getCursorLocation(node->cursor);
  fp_token_list tokens = fp_tokens_in(file, clang_getRange(start, start));
  return tokens.count && strstr(tokens.items[0].text, "_atomic_");
}

static const char *obstacle_at(fp_builder *b, const fp_syntax *node)
{
  if (is_atomic_operation(b->file, node) ||
      clang_getCanonicalType(clang_getCursorType(node->cursor)).kind == CXType_Atomic)
    return "an atomic operation";
  if (node->type.is_volatile)
    return TEXT(b, "a volatile access to '%s'", fp_text_of(b, node));
  if (fp_is_loop(node))
    return "a loop";
  if (node->kind == CXCursor_GCCAsmStmt || node->kind == CXCursor_SwitchStmt)
    return node->kind == CXCursor_SwitchStmt ? "a switch" : "inline assembly";
  if (node->kind == CXCursor_GotoStmt || node->kind == CXCursor_IndirectGotoStmt)
    return "a goto";
  const fp_syntax *target = fp_is_store(node) ? node->children.items[0] : NULL;
  const fp_symbol *variable = target ? fp_named_variable(target) : NULL;
  if (target && !target->type.is_volatile &&
      (variable ? variable->is_static : !fp_is_stored_element(target)))
    return TEXT(b, "a store to '%s'", fp_text_of(b, target));
  return NULL;
}

static const char *search(fp_builder *b, const fp_symbol *function, const fp_syntax *node,
                          fp_symbol_list *seen);

static const char *search_call(fp_builder *b, const fp_symbol *function, const fp_syntax *call,
                               fp_symbol_list *seen)
{
  unsigned flops = 0;
  fp_symbol *callee = call->symbol;
  if (fp_is_pure_call(b->file, call, &flops) || (callee != function && fp_has_symbol(seen, callee)))
    return NULL;
  const fp_syntax *body = callee && callee != function ? fp_called_body(b->file, callee) : NULL;
  if (body) {
    fp_add_symbol(&b->arena, seen, callee);
    return search(b, callee, body, seen);
  }
  return TEXT(b, "a call %s %s", callee ? TEXT(b, "to '%s'", callee->name) : "through a pointer",
              fp_place_in_helper(b, function, call));
}

static const char *search(fp_builder *b, const fp_symbol *function, const fp_syntax *node,
                          fp_symbol_list *seen)
{
  const char *found = node == function->definition && function->hides_effects
                          ? "an attribute or a type with a side effect"
                          : obstacle_at(b, node);
  if (found)
    return TEXT(b, "%s %s", found, fp_place_in_helper(b, function, node));
  if (b->nesting >= FP_MAX_NESTING)
    return NULL;
  b->nesting++;
  for (size_t i = 0; !found && i < node->children.count; i++)
    found = search(b, function, node->children.items[i], seen);
  if (!found && node->kind == CXCursor_CallExpr)
    found = search_call(b, function, node, seen);
  b->nesting--;
  return found;
}

const char *fp_obstacle_in_helper(fp_builder *b, const fp_syntax *call)
{
  const fp_syntax *body = call->symbol ? fp_called_body(b->file, call->symbol) : NULL;
  fp_symbol_list seen = {0};
  fp_add_symbol(&b->arena, &seen, call->symbol);
  const char *found = body ? search(b, call->symbol, body, &seen) : NULL;
  if (found || !body || body->children.count < 2 || call->symbol->purity == FP_PURE)
    return found;
  return TEXT(b, "a second statement %s",
              fp_place_in_helper(b, call->symbol, body->children.items[1]));
}
