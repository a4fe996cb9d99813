/* The values that a nest's model has folded in, and that another build or call may change: pinned
 * sizes, sizeof, and macros such as "#define M N" that the parser does not see by name. */
#include "c/source/written.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_MACRO_DEPTH = 16 };

static fp_arena *arena_of(const fp_written_nest *nest)
{
  return &nest->listing->file->arena;
}

static void fold(fp_written_nest *nest, const char *text, const char *value, bool is_constant)
{
  for (size_t i = 0; i < nest->premises.count; i++)
    if (strcmp(nest->premises.items[i].text, text) == 0)
      return;
  FP_PUSH(arena_of(nest), nest->premises,
          (fp_premise){is_constant ? FP_HAS_VALUE : FP_HAS_VALUE_NOW, text, value, NULL});
}

bool fp_uses_word(const fp_written_nest *nest, const char *word)
{
  return FP_HAS_STRING(nest->words, word);
}

/* Its name comes first. */
static fp_token_list tokens_of(const fp_written_nest *nest, const fp_definition *macro)
{
  return fp_tokens_in(nest->listing->file, clang_getCursorExtent(macro->cursor));
}

static void add_word(fp_written_nest *nest, const fp_token *token)
{
  if ((token->kind != CXToken_Identifier && token->kind != CXToken_Keyword) ||
      fp_uses_word(nest, token->text))
    return;
  FP_PUSH(arena_of(nest), nest->words, token->text);
}

static void find_words(fp_written_nest *nest)
{
  for (const fp_token *token = fp_token_at(nest->listing, nest->span.begin);
       *token->text && token->span.begin < nest->span.end; token++)
    if (!token->is_in_directive)
      add_word(nest, token);
  for (size_t w = 0; w < nest->words.count; w++) {
    size_t count = 0;
    const fp_definition *macros = fp_definitions_of(nest->listing, nest->words.items[w], &count);
    for (size_t m = 0; m < count; m++) {
      fp_token_list tokens = tokens_of(nest, &macros[m]);
      for (size_t t = 1; t < tokens.count; t++)
        add_word(nest, &tokens.items[t]);
    }
  }
}

/* Macros. */

static bool has_name(const fp_symbol_list *symbols, const char *name)
{
  for (size_t i = 0; i < symbols->count; i++)
    if (strcmp(symbols->items[i]->name, name) == 0)
      return true;
  return false;
}

static bool is_size(const fp_written_nest *nest, const char *name)
{
  return has_name(&nest->origin->parameters, name) || has_name(&nest->origin->pinned, name);
}

static bool is_integer_literal(const char *text)
{
  return strpbrk(text, ".\"") == NULL && !strpbrk(text, strpbrk(text, "xX") ? "pP" : "eE");
}

/* Does it stand for arithmetic on integers and sizes? "is_constant" is cleared by a variable. */
static bool is_arithmetic(const fp_written_nest *nest, const fp_definition *macro, unsigned depth,
                          bool *is_constant)
{
  fp_token_list tokens = tokens_of(nest, macro);
  if (depth > MAX_MACRO_DEPTH || tokens.count < 2 ||
      clang_Cursor_isMacroFunctionLike(macro->cursor))
    return false;
  bool wants_operand = true;
  for (const fp_token *token = tokens.items + 1; *token->text; token++) {
    size_t count = 0;
    const fp_definition *inner = fp_definitions_of(nest->listing, token->text, &count);
    bool fits = false;
    if (token->kind == CXToken_Literal)
      fits = is_integer_literal(token->text);
    else if (token->kind == CXToken_Punctuation)
      fits = strlen(token->text) == 1 ? strchr("()+-*/%", *token->text) != NULL
                                      : fp_token_is(token, "<<") || fp_token_is(token, ">>");
    else if (inner)
      fits = is_size(nest, token->text) || is_arithmetic(nest, inner, depth + 1, is_constant);
    else
      fits = is_size(nest, token->text);
    *is_constant &= inner || !has_name(&nest->variables, token->text);
    wants_operand = token->kind == CXToken_Punctuation && !fp_token_is(token, ")");
    if (!fits)
      return false;
  }
  return !wants_operand;
}

/* Return the definition that holds in the nest, if it is plain which. */
static const fp_definition *definition_in_force(const fp_written_nest *nest, const char *name)
{
  size_t count = 0;
  const fp_definition *macros = fp_definitions_of(nest->listing, name, &count);
  const fp_definition *best = NULL;
  unsigned latest = 0;
  for (size_t i = 0; i < count; i++) {
    unsigned offset = 0;
    if (fp_is_in_main_file(nest->listing->file, macros[i].cursor))
      clang_getFileLocation(clang_getCursorLocation(macros[i].cursor), NULL, NULL, NULL, &offset);
    if (offset < nest->span.begin && (!best || offset > latest)) {
      best = &macros[i];
      latest = offset;
    }
  }
  return best;
}

/* The parser names such a constant wherever it is used, so one that is no size was not used. */
static bool is_seen_by_name(const fp_file *file, const fp_definition *macro)
{
  for (size_t i = 0; i < file->macros.count; i++)
    if (clang_equalCursors(file->macros.items[i].cursor, macro->cursor))
      return true;
  return false;
}

static void fold_macro(fp_written_nest *nest, const char *name, unsigned depth)
{
  const fp_definition *macro = definition_in_force(nest, name);
  if (!macro || depth > MAX_MACRO_DEPTH || is_size(nest, name) || has_name(&nest->variables, name))
    return;
  fp_token_list tokens = tokens_of(nest, macro);
  const char *value = "";
  bool is_constant = true;
  bool is_value = is_arithmetic(nest, macro, 0, &is_constant);
  if (is_value && is_constant && tokens.items[1].text[0] != '\'' &&
      is_seen_by_name(nest->listing->file, macro))
    return;
  for (size_t i = 1; i < tokens.count; i++) {
    value =
        fp_arena_printf(arena_of(nest), "%s%s%s", value, i > 1 ? " " : "", tokens.items[i].text);
    if (!fp_token_is(&tokens.items[i], name))
      fold_macro(nest, tokens.items[i].text, depth + 1);
  }
  if (is_value)
    fold(nest, name, value, is_constant);
}

/* Sizes of types, and the sign of "char". */

typedef struct {
  const fp_written_nest *nest;
  bool is_in_helper;
} operand_search;

static enum CXChildVisitResult find_local(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  const operand_search *s = data;
  const fp_symbol *named =
      cursor.kind == CXCursor_DeclRefExpr
          ? fp_symbol_of(s->nest->listing->file, clang_getCursorReferenced(cursor))
          : NULL;
  bool is_local = named && named->kind == FP_VARIABLE && !named->is_static &&
                  (s->is_in_helper || fp_is_declared_in(named, s->nest->origin->first));
  return is_local ? CXChildVisit_Break : CXChildVisit_Recurse;
}

/* Return NULL if a macro's body holds it. */
static const char *sizeof_text(const fp_written_nest *nest, const fp_syntax *node)
{
  fp_file *file = nest->listing->file;
  if (fp_is_in_main_file(file, node->cursor))
    return fp_starts_in_macro(node)
               ? NULL
               : fp_span_text(nest->listing, fp_text_range_of(nest->listing, node));
  fp_token_list tokens = fp_tokens_in(file, clang_getCursorExtent(node->cursor));
  const fp_token *end = tokens.items + tokens.count;
  bool is_written = tokens.count && tokens.items[0].span.begin == fp_offset_of(node) &&
                    fp_after_arguments(tokens.items) == end;
  return is_written ? fp_spaced_text(&file->arena, tokens.items, end) : NULL;
}

static const char *fold_target_dependent(fp_written_nest *nest, const fp_syntax *node)
{
  if (node->cursor.kind != CXCursor_UnaryExpr) {
    size_t is_unsigned = 0;
    fp_definitions_of(nest->listing, "__CHAR_UNSIGNED__", &is_unsigned);
    fold(nest, "(int)(char)-1", is_unsigned ? "255" : "-1", true);
    return NULL;
  }
  operand_search search = {nest, !fp_syntax_contains(nest->origin->function->definition, node)};
  const char *text = sizeof_text(nest, node);
  if (!text || fp_visit_children(node->cursor, find_local, &search))
    return "a bound or a subscript uses a sizeof that cannot be checked";
  fold(nest, text, fp_arena_printf(arena_of(nest), "%" PRId64, node->value), true);
  return NULL;
}

/* Walking the parts that decide which elements are touched. */

/* The bodies of the functions that it calls are read too. */
static void fold_calls(fp_written_nest *nest, const fp_syntax *node, fp_symbol_list *seen)
{
  fp_symbol *callee = node->kind == CXCursor_CallExpr ? node->symbol : NULL;
  if (callee && callee->definition && !fp_has_symbol(seen, callee)) {
    fp_add_symbol(arena_of(nest), seen, callee);
    fp_token_list tokens =
        fp_tokens_in(nest->listing->file, clang_getCursorExtent(callee->definition->cursor));
    for (size_t i = 0; i < tokens.count; i++)
      fold_macro(nest, tokens.items[i].text, 0);
    fold_calls(nest, callee->definition, seen);
  }
  for (size_t i = 0; i < node->children.count; i++)
    fold_calls(nest, node->children.items[i], seen);
}

static void fold_control(fp_written_nest *nest, const fp_syntax *node)
{
  fp_text_range span = fp_text_range_of(nest->listing, node);
  for (const fp_token *token = fp_token_at(nest->listing, span.begin);
       *token->text && token->span.begin < span.end; token++)
    fold_macro(nest, token->text, 0);
  fold_calls(nest, node, &(fp_symbol_list){0});
}

static bool is_control(const fp_written_nest *nest, const fp_syntax *node, size_t child)
{
  switch (node->kind) {
  case CXCursor_ForStmt:
    return child + 1 < node->children.count;
  case CXCursor_DoStmt:
    return child == 1;
  case CXCursor_WhileStmt:
  case CXCursor_IfStmt:
  case CXCursor_ConditionalOperator:
    return child == 0;
  case CXCursor_VarDecl:
    return fp_has_symbol(&nest->origin->temporaries, node->symbol) ||
           fp_has_symbol(&nest->origin->walkers, node->symbol);
  default:
    if (fp_is_assignment(node) &&
        fp_has_symbol(&nest->origin->walkers, fp_named_variable(node->children.items[0])))
      return true;
    return fp_is_indirection(node) || (child == 0 && (node->binary == CXBinaryOperator_LAnd ||
                                                      node->binary == CXBinaryOperator_LOr));
  }
}

static void fold_within(fp_written_nest *nest, const fp_syntax *node)
{
  /* An accessor's arguments and body hold subscripts. */
  if (node->kind == CXCursor_CallExpr && node->symbol && node->symbol->purity == FP_IMPURE) {
    fold_control(nest, node);
    return;
  }
  for (size_t i = 0; i < node->children.count; i++)
    (is_control(nest, node, i) ? fold_control : fold_within)(nest, node->children.items[i]);
}

const char *fp_find_folded(fp_written_nest *nest)
{
  find_words(nest);
  for (size_t i = 0; i < nest->origin->pinned.count; i++) {
    fp_symbol *size = nest->origin->pinned.items[i];
    fp_value value = fp_symbol_value(nest->listing->file, size);
    /* A value from the options need not be this build's. */
    fold(nest, size->name,
         fp_arena_printf(arena_of(nest), "%" PRId64, fp_pinned_value(nest->listing->file, size)),
         size->kind == FP_CONSTANT && value.origin != FP_VALUE_GIVEN);
  }
  fold_within(nest, nest->origin->first);
  for (size_t i = 0; i < nest->origin->entry_values.count; i++)
    fold_control(nest, nest->origin->entry_values.items[i]);
  const char *reason = NULL;
  for (size_t i = 0; !reason && i < nest->origin->target_dependent.count; i++)
    reason = fold_target_dependent(nest, nest->origin->target_dependent.items[i]);
  return reason;
}
