/* Checking that a branch of #if is treated as it was, by testing its condition again at the nest.
 * That gives the same answer only if no directive on the way changes a macro in the condition. */
#include "c/source/premises.h"

#include <string.h>

#define TEXT(s, ...) fp_arena_printf(&(s)->file->arena, __VA_ARGS__)

enum { MAX_MACRO_DEPTH = 8 };

static bool encloses_nest(const fp_premise_search *s, const fp_branch *branch)
{
  return fp_lies_in(s->site.branch, branch);
}

/* "#else" and "#if 0" have no condition that could change. */
static bool has_condition(const fp_branch *branch)
{
  if (!branch->hash || branch->is_ambiguous)
    return true;
  for (const fp_token *token = branch->hash + 2; fp_continues_directive(token); token++)
    if (token->kind == CXToken_Identifier || token->kind == CXToken_Keyword)
      return !branch->is_guard && !fp_token_is(branch->hash + 1, "else");
  return false;
}

/* Return the branch whose condition decides for this one: that of an earlier one, if it holds. */
static const fp_branch *deciding(const fp_branch *branch)
{
  for (const fp_branch *earlier = branch->previous; earlier; earlier = earlier->previous)
    if (earlier->is_taken)
      return earlier;
  return branch;
}

/* Call "visit" on the branches whose conditions settle this one, outermost first, until it returns
 * true. */
static bool any_condition(fp_premise_search *s, const fp_branch *branch, const char *name,
                          bool (*visit)(fp_premise_search *, const fp_branch *, const char *))
{
  if (encloses_nest(s, branch))
    return false;
  if (any_condition(s, branch->parent, name, visit))
    return true;
  const fp_branch *own = deciding(branch);
  if (!fp_is_taken(branch->parent) || encloses_nest(s, own))
    return false;
  for (const fp_branch *earlier = own->previous; branch->is_taken && earlier;
       earlier = earlier->previous)
    if (has_condition(earlier) && visit(s, earlier, name))
      return true;
  return has_condition(own) && visit(s, own, name);
}

static bool stop(fp_premise_search *s, const fp_branch *branch, const char *name)
{
  (void)s, (void)branch, (void)name;
  return true;
}

bool fp_is_conditional(const fp_premise_search *s, const fp_branch *branch)
{
  return any_condition((fp_premise_search *)s, branch, NULL, stop);
}

bool fp_changes_on_the_way(const fp_premise_search *s, const char *name, size_t moment)
{
  fp_event_list events = fp_events_of(s->all, name);
  for (size_t i = 0; i < events.count; i++) {
    fp_context own = events.items[i].context;
    if (events.items[i].kind <= FP_UNDEFINES &&
        (own.moment < moment) != (own.moment < s->site.moment) &&
        (fp_is_taken(own.branch) || fp_is_conditional(s, own.branch)))
      return true;
  }
  return false;
}

/* A condition also depends on the macros that its own expand to. */
static bool is_stable(const fp_premise_search *s, const char *name, size_t moment, unsigned depth)
{
  if (fp_changes_on_the_way(s, name, moment) || depth == MAX_MACRO_DEPTH)
    return false;
  fp_event_list events = fp_events_of(s->all, name);
  for (size_t i = 0; i < events.count; i++) {
    if (events.items[i].kind != FP_DEFINES)
      continue;
    fp_macro_text macro = fp_macro_text_at(events.items[i].token);
    for (const fp_token *token = macro.body; token < macro.end; token++)
      if (token->kind == CXToken_Identifier && !fp_token_is(token, name) &&
          !fp_is_macro_parameter(macro, token) && !is_stable(s, token->text, moment, depth + 1))
        return false;
  }
  return true;
}

static const char *condition_text(const fp_premise_search *s, const fp_branch *branch)
{
  const char *word = branch->hash[1].text;
  const fp_token *first = branch->hash + 2, *end = first;
  if (strstr(word, "def"))
    return TEXT(s, "%sdefined %s", (strstr(word, "ndef") != NULL) == branch->is_taken ? "!" : "",
                first->text);
  while (fp_continues_directive(end))
    end++;
  return TEXT(s, "%s(%s)", branch->is_taken ? "" : "!",
              fp_spaced_text(&s->file->arena, first, end));
}

/* Return the first token of a branch that only declares types and defines its guard, or NULL. */
static const fp_token *guarded_types(const fp_branch *branch)
{
  bool is_start = true;
  int depth = 0;
  const fp_token *first = NULL;
  for (const fp_token *token = branch->hash + 1; *token->text; token++) {
    if (token->starts_directive && fp_token_is(token + 1, "endif"))
      return first;
    if (token->starts_directive && !fp_token_is(token + 2, branch->absent))
      break;
    if (token->is_in_directive)
      continue;
    bool is_tag = fp_is_one_of(token, "struct union enum") && fp_token_is(token + 2, "{");
    if (is_start && !is_tag && !fp_token_is(token, "typedef"))
      break;
    first = first ? first : token;
    depth += fp_token_is(token, "{") - fp_token_is(token, "}");
    is_start = !depth && fp_token_is(token, ";");
  }
  return NULL;
}

/* A build that skips a guard around types must get them from text that this one skips. */
static bool require_sole_source(fp_premise_search *s, const fp_branch *branch, const char *name)
{
  const fp_token *first =
      branch->is_once_only && !branch->is_ambiguous ? guarded_types(branch) : NULL;
  for (const fp_token *token = first;
       token && !(token->starts_directive && fp_token_is(token + 1, "endif")); token++) {
    fp_event_list events = fp_events_of(s->all, token->text);
    for (size_t i = 0; i < events.count; i++) {
      const fp_branch *other = events.items[i].context.branch;
      if (!fp_is_taken(other) && !(other->absent && strcmp(other->absent, branch->absent) == 0 &&
                                   other->moment > branch->moment))
        fp_require_branch(s, other, name);
    }
  }
  return first;
}

static bool require_condition(fp_premise_search *s, const fp_branch *branch, const char *name)
{
  /* Of a file that a flag includes, only the macros are checked. */
  if (!branch->hash)
    return false;
  if (strstr(branch->hash[1].text, "include")) {
    for (const fp_token *token = branch->hash + 2; fp_continues_directive(token); token++)
      fp_require_expansion(s, token->text, branch->moment);
    return false;
  }
  bool can_test = !branch->is_ambiguous;
  for (const fp_token *token = branch->hash + 2; fp_continues_directive(token); token++)
    can_test = can_test && is_stable(s, token->text, branch->moment, 0);
  if (can_test)
    fp_require_directive(s, condition_text(s, branch));
  else if (!require_sole_source(s, branch, name))
    fp_cannot_check(s, name);
  return s->obstacle;
}

void fp_require_branch(fp_premise_search *s, const fp_branch *branch, const char *name)
{
  any_condition(s, branch, name, require_condition);
}
