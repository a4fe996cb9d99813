/* Addresses of static variables that only another build takes. The syntax tree shows neither
 * skipped text nor what a macro's other definitions do. Where such text may hold the operator "&",
 * every variable that it could name is taken to escape. */
#include "c/source/escapes.h"

#include "support/text.h"

#include <string.h>

typedef struct {
  const char *text; /* NULL where a directive parts an operand, which may then be any */
  size_t moment;
} word;

typedef struct {
  fp_file *file;
  const fp_preprocessed *all;
  FP_LIST(const char *) functions; /* that this build declares */
  FP_LIST(word) words;             /* that may stand in the operand of an unseen "&" */
} search;

/* After a closing parenthesis it may be either, as that may end a cast. */
static bool may_take_address(const fp_token *token, const fp_token *first)
{
  return fp_token_is(token, "&") &&
         (token == first || token[-1].is_in_directive != token->is_in_directive ||
          !(token[-1].kind == CXToken_Identifier || token[-1].kind == CXToken_Literal ||
            fp_token_is(token - 1, "]")));
}

static bool has_address(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition, (void)data;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (may_take_address(token, macro.body))
      return true;
  return false;
}

static const fp_token *end_of_operand(const fp_token *token)
{
  token += fp_token_is(token, "__extension__");
  return *token->text ? fp_after_arguments(token - fp_token_is(token, "(")) : token;
}

/* What this build does not know may be a macro of a header that it skips. */
static bool is_known(const search *s, const char *name)
{
  fp_event_list events = fp_events_of(s->all, name);
  for (size_t i = 0; i < events.count; i++)
    if (events.items[i].kind == FP_DEFINES)
      return true;
  return FP_HAS_STRING(s->functions, name);
}

static bool ends_in_address(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition, (void)data;
  return macro.body < macro.end && fp_token_is(macro.end - 1, "&");
}

/* Return the end of "&" with its operand, or of a macro's use that may hold one; or else "token".
 */
static const fp_token *end_of_address(const search *s, const fp_token *token, const fp_token *first,
                                      bool is_skipped)
{
  if (may_take_address(token, first))
    return end_of_operand(token + 1);
  if (token->kind != CXToken_Identifier)
    return token;
  if (is_skipped && fp_token_is(token + 1, "(") && !is_known(s, token->text))
    return fp_after_arguments(token);
  const fp_token *end = fp_events_of(s->all, token->text).count ? fp_after_arguments(token) : token;
  if (fp_any_definition(s->all, token->text, ends_in_address, NULL))
    return end_of_operand(end);
  for (const fp_token *own = token; own < end; own++)
    if (may_take_address(own, token) || fp_any_definition(s->all, own->text, has_address, NULL))
      return end;
  return token;
}

static void add_words(search *s, const fp_inclusion *in, const fp_token *token)
{
  fp_context context = fp_context_of(in, token);
  bool is_unseen = !fp_is_taken(context.branch);
  const fp_token *end = end_of_address(s, token, in->tokens.items, is_unseen);
  for (const fp_token *own = token; own < end; own++)
    is_unseen = is_unseen || own->is_in_directive || fp_has_skipped_definition(s->all, own->text);
  for (; is_unseen && token < end; token++)
    if (token->kind == CXToken_Identifier || token->starts_directive)
      FP_PUSH(&s->file->arena, s->words,
              (word){token->starts_directive ? NULL : token->text, context.moment});
}

static void add_file(search *s, const fp_inclusion *in)
{
  for (const fp_token *token = in->tokens.items; token && *token->text; token++)
    if (!token->is_in_directive)
      add_words(s, in, token);
}

static bool may_spell(const fp_preprocessed *all, const char *text, const char *name)
{
  return !text || strcmp(text, name) == 0 || fp_may_expand_to(all, text, name) ||
         fp_may_paste(all, text);
}

static bool may_escape(const search *s, const fp_symbol *variable)
{
  const fp_preprocessed *all = s->all;
  const fp_inclusion *in = NULL;
  const fp_token *name = fp_expansion_token(all, clang_getCursorLocation(variable->cursor), &in);
  /* An attribute may put it in a section that other code walks through. */
  if (!name || clang_Cursor_hasAttrs(fp_symbol_declaration(variable)))
    return true;
  size_t declared = fp_context_of(in, name).moment;
  for (size_t i = 0; i < all->skipped_includes.count; i++)
    if (all->skipped_includes.items[i].moment > declared)
      return true;
  for (size_t i = 0; i < s->words.count; i++)
    if (s->words.items[i].moment >= declared &&
        may_spell(all, s->words.items[i].text, variable->name))
      return true;
  return false;
}

void fp_mark_escapes(fp_file *file)
{
  search s = {.file = file, .all = fp_preprocessed_read(file)};
  if (!s.all)
    return;
  fp_cursor_list top = fp_cursor_children(file, clang_getTranslationUnitCursor(file->unit));
  for (size_t i = 0; i < top.count; i++)
    if (top.items[i].kind == CXCursor_FunctionDecl)
      FP_PUSH(&file->arena, s.functions,
              fp_file_string(file, clang_getCursorSpelling(top.items[i])));
  for (size_t i = 0; i < s.all->inclusions.count; i++)
    add_file(&s, s.all->inclusions.items[i]);
  bool is_unread = false;
  for (size_t i = 0; i < file->functions.count; i++)
    is_unread |= file->functions.items[i]->is_too_deep;
  for (size_t i = 0; i < FP_SYMBOL_BUCKETS; i++)
    for (fp_symbol *symbol = file->buckets[i]; symbol; symbol = symbol->next)
      if (symbol->kind == FP_VARIABLE && symbol->is_static && symbol->type.kind != FP_TYPE_ARRAY &&
          !clang_isConstQualifiedType(fp_declared_type(symbol)))
        symbol->may_escape = symbol->is_shared || is_unread || may_escape(&s, symbol);
}
