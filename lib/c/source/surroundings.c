/* Premises about the rest of the function, where another build may hide a variable, set it, or take
 * its address: in a branch of #if, or through a macro. */
#include "c/source/premises.h"

#include "c/source/flow.h"

#include <string.h>

#define SETTERS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

static bool is_declared_name(const fp_premise_search *s, const fp_token *token)
{
  for (size_t i = 0; token->kind == CXToken_Identifier && i < s->declared.count; i++)
    if (fp_token_is(token, s->declared.items[i]))
      return !fp_token_is(token - 1, ".") && !fp_token_is(token - 1, "->");
  return false;
}

static bool is_variable(const fp_premise_search *s, const fp_token *token)
{
  for (size_t i = 0; token->kind == CXToken_Identifier && i < s->declared.count; i++) {
    enum CXCursorKind kind = s->declarations.items[i].kind;
    if ((kind == CXCursor_VarDecl || kind == CXCursor_ParmDecl) &&
        fp_token_is(token, s->declared.items[i]))
      return !fp_is_one_of(token - 1, ". ->");
  }
  return false;
}

static bool has_variable(const fp_event *definition, fp_macro_text macro, const void *search)
{
  (void)definition;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (!fp_is_macro_parameter(macro, token) && is_variable(search, token))
      return true;
  return false;
}

/* Could the macro expand to one of the variables that the model depends on? */
static bool may_name_variable(const fp_premise_search *s, const fp_token *macro)
{
  return macro->kind == CXToken_Identifier &&
         (fp_any_definition(s->all, macro->text, has_variable, s) ||
          fp_may_paste(s->all, macro->text));
}

/* Branches. */

/* For a name within brackets. A read matters only to final values, which allow for it. */
static bool is_only_read(const fp_token *name)
{
  const fp_token *before = name - 1, *after = name + 1;
  if (before->kind != CXToken_Punctuation || fp_token_is(before, "*"))
    return false;
  for (; fp_is_one_of(before, "( __extension__"); before--)
    after += fp_token_is(before, "(") && fp_token_is(after, ")");
  return !fp_is_one_of(before, "& ++ --") && !fp_is_one_of(after, SETTERS);
}

/* The model names an integer's value on entry, unless nothing unseen could have set it. */
static bool sets_integer(const fp_premise_search *s, const fp_token *name)
{
  const fp_symbol_list *variables = &s->nest->variables;
  for (size_t i = 0; i < variables->count; i++)
    if (fp_token_is(name, variables->items[i]->name))
      return variables->items[i]->type.kind == FP_TYPE_INTEGER &&
             (name[-1].is_in_directive || fp_is_punctuator_in(name - 1, ";{})")) &&
             !fp_is_taken(fp_context_of(s->all->main, name).branch);
  return false;
}

static void require_local_branch(fp_premise_search *s, const fp_branch *branch)
{
  const fp_inclusion *in = s->all->main;
  bool has_macro = false; /* which could do anything with its arguments */
  int depth = 0;
  for (const fp_token *token = branch->hash + 1;
       *token->text && fp_context_of(in, token).branch != branch->parent; token++) {
    if (token->is_in_directive || !fp_is_conditional(s, fp_context_of(in, token).branch))
      continue;
    depth += fp_is_punctuator_in(token, "([") - fp_is_punctuator_in(token, ")]");
    fp_event_list events = fp_events_of(s->all, token->text);
    for (size_t i = 0; fp_token_is(token + 1, "(") && i < events.count; i++)
      has_macro |= events.items[i].kind == FP_DEFINES;
    if (may_name_variable(s, token) ||
        (is_declared_name(s, token) &&
         (has_macro || !(depth > 0 ? is_only_read(token) : sets_integer(s, token)))))
      fp_require_branch(s, fp_context_of(in, token).branch, token->text);
  }
}

static void require_local_branches(fp_premise_search *s, fp_text_range function)
{
  for (size_t i = 0; i < s->all->branches.count; i++) {
    const fp_branch *branch = s->all->branches.items[i];
    if (branch->file == s->file->main && !branch->previous &&
        branch->hash->span.begin >= function.begin && branch->hash->span.begin < function.end)
      require_local_branch(s, branch);
  }
}

/* Macros. */

typedef struct {
  fp_premise_search *search;
  size_t moment;
  bool may_set; /* a variable, in some build */
} macro_use;

/* Sizes among the macros that a use expands stay free. */
static bool require_inner_macro(const fp_event *definition, fp_macro_text macro, const void *data)
{
  const macro_use *use = data;
  fp_premise_search *s = use->search;
  if (may_name_variable(s, macro.name) ||
      (use->may_set &&
       (macro.body > macro.name + 1 || fp_may_expand_to(s->all, definition->name, SETTERS " &"))))
    fp_require_definition(s, definition->name, use->moment);
  return false;
}

static void require_macro_use(fp_premise_search *s, const fp_token *name, size_t moment)
{
  bool has_variables = may_name_variable(s, name);
  bool has_setter = fp_may_expand_to(s->all, name->text, SETTERS " &");
  for (const fp_token *token = name + 1, *end = fp_after_arguments(name); token < end; token++) {
    has_variables = has_variables || is_variable(s, token) || may_name_variable(s, token);
    has_setter = has_setter || fp_is_one_of(token, SETTERS) ||
                 fp_may_expand_to(s->all, token->text, SETTERS);
  }
  if (has_variables && fp_any_definition(s->all, name->text, require_inner_macro,
                                         &(macro_use){s, moment, has_setter}))
    fp_require_expansion(s, name->text, moment);
}

static void require_local_macros(fp_premise_search *s, fp_text_range function)
{
  for (const fp_token *token = fp_main_token(s->all, function.begin);
       *token->text && token->span.begin < function.end; token++) {
    fp_context context = fp_context_of(s->all->main, token);
    if (token->kind == CXToken_Identifier && !token->is_in_directive &&
        fp_is_taken(context.branch) && fp_events_of(s->all, token->text).count)
      require_macro_use(s, token, context.moment);
  }
}

/* A macro that drops its argument in this build may assign to it in another. */
static void require_dropping_macros(fp_premise_search *s, const fp_symbol *variable)
{
  const fp_inclusion *in = s->all->main;
  for (size_t i = 0; i < variable->unparsed_uses.count; i++) {
    const fp_token *token = fp_main_token(s->all, variable->unparsed_uses.items[i]);
    for (int depth = 0; token > in->tokens.items + 1 && !token[-1].is_in_directive &&
                        !fp_is_punctuator_in(token - 1, ";{}");
         token--) {
      depth += fp_token_is(token - 1, ")") - fp_token_is(token - 1, "(");
      if (depth >= 0)
        continue;
      depth = 0;
      fp_context context = fp_context_of(in, token - 2);
      if (fp_is_taken(context.branch) && fp_events_of(s->all, token[-2].text).count)
        fp_require_expansion(s, token[-2].text, context.moment);
    }
  }
}

/* Unseen flow could bypass the assignment of an entry value, or repeat the nest. */
static void require_entry_value(fp_premise_search *s, const fp_symbol *variable)
{
  const fp_region_origin *origin = s->nest->origin;
  const fp_syntax *value =
      fp_entry_value(s->file, origin->function, variable, origin->first->first);
  for (size_t i = 0; i < origin->entry_values.count; i++)
    if (origin->entry_values.items[i] == value) {
      const char *number =
          fp_arena_printf(&s->file->arena, "%lld", (long long)fp_without_casts(value)->value);
      FP_PUSH(&s->file->arena, s->nest->premises,
              (fp_premise){.kind = FP_HAS_VALUE_NOW, .text = variable->name, .modelled = number});
      return;
    }
}

void fp_require_surroundings(fp_premise_search *s, fp_text_range function)
{
  require_local_branches(s, function);
  require_local_macros(s, function);
  for (size_t i = 0; i < s->nest->variables.count; i++) {
    require_dropping_macros(s, s->nest->variables.items[i]);
    if (fp_has_unparsed_flow(s->nest->origin->function))
      require_entry_value(s, s->nest->variables.items[i]);
  }
}
