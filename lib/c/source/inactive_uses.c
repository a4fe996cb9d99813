/* Uses that the syntax tree does not show, but that another build may compile: in inactive
 * branches, pragmas, macros and headers. Each token in an array's scope that spells its name must
 * be known for what it is. */
#include "c/source/occurrences.h"
#include "support/text.h"

#include <limits.h>
#include <string.h>

typedef FP_LIST(const char *) word_list;

static fp_token_list tokens_of(const fp_storage_file *f, const fp_definition *macro)
{
  return fp_tokens_in(f->listing.file, clang_getCursorExtent(macro->cursor));
}

static bool quotes(const fp_storage_file *f, const char *name, word_list *seen)
{
  size_t count = 0;
  const fp_definition *macros = fp_definitions_of(&f->listing, name, &count);
  if (count && FP_HAS_STRING(*seen, name))
    return false;
  if (count && !FP_PUSH(f->arena, *seen, name))
    return true;
  for (size_t m = 0; m < count; m++) {
    /* Only the message of a failed assertion changes. */
    if (strcmp(name, "assert") == 0 &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(macros[m].cursor)))
      continue;
    fp_token_list body = tokens_of(f, &macros[m]);
    for (size_t t = 1; t < body.count; t++)
      if (fp_is_one_of(&body.items[t], "# ## %: %:%:") || quotes(f, body.items[t].text, seen))
        return true;
  }
  return false;
}

bool fp_may_be_quoted(const fp_storage_file *f, const fp_token *outermost, const fp_token *token)
{
  const fp_token *end = outermost;
  while (end <= token)
    end = fp_skip_token(end);
  word_list seen = {0};
  for (const fp_token *each = outermost; each < end; each++)
    if (quotes(f, each->text, &seen))
      return true;
  return false;
}

/* The syntax tree shows only what this build's macros do with their arguments. */
static bool may_expose_arguments(const fp_storage_file *f, const fp_token *macro)
{
  return macro->kind == CXToken_Identifier &&
         fp_has_skipped_definition(f->preprocessed, macro->text) &&
         fp_may_expand_to(f->preprocessed, macro->text, "& # ## %: %:%: asm __asm __asm__");
}

static bool is_any_definition(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition, (void)macro, (void)data;
  return true;
}

static bool calls_function(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition;
  for (const fp_token *token = macro.body; token + 1 < macro.end; token++)
    if (token->kind == CXToken_Identifier && fp_token_is(token + 1, "(") &&
        !fp_any_definition(data, token->text, is_any_definition, NULL))
      return true;
  return false;
}

static bool names_variable(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (token->kind == CXToken_Identifier &&
        (fp_is_macro_parameter(macro, token) ||
         !fp_any_definition(data, token->text, is_any_definition, NULL)))
      return true;
  return false;
}

/* A default under "#ifndef" that is no constant. A flag may replace it with any expression. */
static bool is_open_default(const fp_event *definition, fp_macro_text macro, const void *data)
{
  for (const fp_branch *outer = definition->context.branch; outer; outer = outer->parent)
    for (const fp_branch *own = outer; own && own->hash; own = own->previous)
      for (const fp_token *token = own->hash + 1; fp_continues_directive(token); token++)
        if (fp_token_is(token, definition->name))
          return names_variable(definition, macro, data);
  return false;
}

static bool has_open_default(const fp_preprocessed *all, fp_tokens tokens)
{
  for (const fp_token *token = tokens.begin; token < tokens.end; token++)
    if (token->kind == CXToken_Identifier &&
        fp_any_definition(all, token->text, is_open_default, all))
      return true;
  return false;
}

bool fp_may_gain_effects(const fp_storage_file *f, fp_tokens tokens, bool or_call)
{
  const fp_preprocessed *all = f->preprocessed;
  for (const fp_token *token = tokens.begin; token < tokens.end; token++)
    if (token->kind == CXToken_Identifier && fp_has_skipped_definition(all, token->text) &&
        (fp_may_expand_to(all, token->text, "= ++ -- += -= *= /= %= <<= >>= &= |= ^=") ||
         (or_call && fp_any_definition(all, token->text, calls_function, all))))
      return true;
  return or_call && has_open_default(all, tokens);
}

bool fp_may_change_form(const fp_storage_file *f, fp_tokens tokens)
{
  const fp_preprocessed *all = f->preprocessed;
  for (const fp_token *token = tokens.begin; token < tokens.end; token++)
    if (token->kind == CXToken_Identifier && fp_has_skipped_definition(all, token->text) &&
        fp_any_definition(all, token->text, names_variable, all))
      return true;
  return has_open_default(all, tokens);
}

/* Is the array or a row of it a whole argument, which another macro could use in any way? */
static bool is_bare_argument(const fp_storage *s, const fp_token *name)
{
  const fp_token *after = name + 1;
  unsigned subscripts = 0;
  for (; fp_token_is(after, "["); after = fp_skip_token(after))
    subscripts++;
  return subscripts < s->array->rank && fp_is_one_of(name - 1, "( ,") &&
         fp_is_one_of(after, ") ,") && !fp_token_is(name - 2, "sizeof");
}

void fp_check_macros_around(fp_storage *s, const fp_token *outermost, const fp_token *name)
{
  int depth = 0;
  for (const fp_token *token = name - 1; token > s->file->listing.tokens.items; token--) {
    if (token < outermost && fp_is_one_of(token, "; { }"))
      break;
    depth += fp_token_is(token, ")") - fp_token_is(token, "(");
    if (depth < 0 && may_expose_arguments(s->file, token - 1))
      fp_block_storage(s, name, "in another build %s may quote %s or take an address in it",
                       token[-1].text, name->text);
    else if (depth < 0 && is_bare_argument(s, name) &&
             fp_may_change_form(s->file, (fp_tokens){token - 1, token}))
      fp_block_storage(s, name, "in another build %s may use %s as a pointer", token[-1].text,
                       name->text);
    depth = depth < 0 ? 0 : depth;
  }
}

static void check_name(fp_storage *s, const fp_token *token)
{
  unsigned marks = *fp_marks_of(s->file, token) & (FP_NAMES_OTHER | FP_NAMES_STORAGE);
  if (marks == (FP_NAMES_OTHER | FP_NAMES_STORAGE))
    fp_block_storage(s, token, "a macro uses the name %s for two things", token->text);
  if (marks || token == s->name || s->array->obstacle.reason ||
      (token > s->file->listing.tokens.items && fp_is_one_of(token - 1, ". ->")))
    return;
  fp_block_storage(s, token,
                   fp_is_compiled(s->file->listing.file, token->span.begin)
                       ? "%s is named where this build does not use it"
                       : "%s is used in an inactive #if branch",
                   token->text);
}

static const fp_branch *branch_of(const fp_storage_file *f, const fp_token *token)
{
  return f->preprocessed->main->contexts[token - f->listing.tokens.items].branch;
}

/* Is "token" outside all the blocks that its branch opens? */
static bool outlasts_branch(const fp_storage_file *f, const fp_token *token,
                            const fp_branch *branch)
{
  int depth = 0;
  for (; depth <= 0 && token > f->listing.tokens.items &&
         token->span.begin > branch->hash->span.begin;
       token--)
    depth += fp_token_is(token, "{") - fp_token_is(token, "}");
  return depth <= 0;
}

/* Where a declaration's branch is not taken, the uses after it name another object. That matters
 * for the array's own declaration, and for one that hides it. */
static void check_branch(fp_storage *s, const fp_occurrence *declared, const fp_occurrence *end)
{
  const fp_storage_file *f = s->file;
  const fp_branch *branch = branch_of(f, declared->token);
  if (!branch || !branch->hash ||
      (declared->token != s->name && !(*fp_marks_of(f, declared->token) & FP_DECLARES_VALUE)) ||
      !outlasts_branch(f, declared->token, branch))
    return;
  const fp_occurrence *use = declared;
  while (use < end && fp_lies_in(branch_of(f, use->token), branch))
    use++;
  if (use < end && !(*fp_marks_of(f, use->token) & FP_DECLARES_VALUE))
    fp_block_storage(s, use->token, "what %s names depends on an #if", s->array->name);
}

static void check_array(fp_storage *s, const fp_occurrences *index, fp_text_range scope)
{
  const char *name = s->array->name;
  const fp_occurrence *end = NULL;
  const fp_occurrence *use = fp_find_occurrences(index, name, FP_IN_CODE, scope, &end);
  for (; use < end && !s->array->obstacle.reason; use++) {
    check_name(s, use->token);
    check_branch(s, use, end);
  }
  use = fp_find_occurrences(index, name, FP_IN_MACRO, (fp_text_range){0, scope.end}, &end);
  if (use < end)
    fp_block_storage(s, use->token, "the macro %s names %s", use->owner, name);
  use = fp_find_occurrences(index, name, FP_IN_PRAGMA, scope, &end);
  if (use < end)
    fp_block_storage(s, use->token, "a pragma names %s", name);
  use = fp_find_occurrences(
      index, name, FP_IN_SYMBOL,
      s->symbol->is_static ? (fp_text_range){0, UINT_MAX} : (fp_text_range){0}, &end);
  if (use < end)
    fp_block_storage(s, use->token, "a string of %s names %s", use->owner, name);
  use = fp_find_occurrences(index, "", FP_IN_INCLUDE, (fp_text_range){s->name->span.end, scope.end},
                            &end);
  if (use < end)
    fp_block_storage(s, use->token, "a file that is included later could use %s", name);
}

void fp_find_inactive_uses(fp_storage_file *f)
{
  fp_occurrences index = {0};
  const fp_symbol *function = NULL;
  unsigned function_end = 0;
  for (size_t i = 0; i < f->all.count; i++) {
    fp_storage *s = f->all.items[i];
    if (s->array->obstacle.reason)
      continue;
    if (!index.count)
      index = fp_index_occurrences(&f->listing, f->arena);
    /* In another build the block may end elsewhere, but not beyond its function. */
    if (s->function && s->function != function) {
      function = s->function;
      function_end = fp_text_range_of(&f->listing, function->definition).end;
    }
    fp_text_range scope = {s->declared.block ? fp_offset_of(s->declared.block) : 0,
                           s->function ? function_end : UINT_MAX};
    if (!scope.end)
      fp_block_storage(s, s->name, "a macro writes the block that declares %s", s->array->name);
    else if (index.count)
      check_array(s, &index, scope);
  }
}
