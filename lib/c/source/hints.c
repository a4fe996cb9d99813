/* Words that portable code spells differently for each compiler or target, and that need no
 * premise: hints about inlining, alignment and use. */
#include "c/source/premises.h"

#define KEYWORDS "inline __inline __inline__ __forceinline"
#define ATTRIBUTES                                                                                 \
  "always_inline __always_inline__ noinline __noinline__ flatten __flatten__ nodebug __nodebug__ " \
  "artificial __artificial__ hot __hot__ cold __cold__ unused __unused__ used __used__ ( ) ,"
#define ALIGNMENTS "aligned __aligned__ align"
#define RESTRICTS "restrict __restrict __restrict__"

enum { MAX_HINT_DEPTH = 4 };

static const fp_token *skip_hint(const fp_premise_search *s, const fp_token *token, unsigned depth);

/* An alignment moves the fields of a structure, so there it is no mere hint. */
static const fp_token *skip_attribute(const fp_premise_search *s, const fp_token *keyword)
{
  const fp_token *end = fp_after_arguments(keyword);
  for (const fp_token *token = keyword + 1; token < end;)
    if (fp_is_one_of(token, ATTRIBUTES))
      token++;
    else if (fp_is_one_of(token, ALIGNMENTS) && !s->is_exact)
      token = fp_after_arguments(token);
    else
      return keyword;
  return end;
}

static bool has_only_hints(const fp_premise_search *s, const fp_token *token, const fp_token *end,
                           unsigned depth)
{
  for (const fp_token *next = NULL; token < end; token = next)
    if ((next = skip_hint(s, token, depth)) == token)
      return false;
  return token == end;
}

/* Its definitions must agree on "static" and on having parameters. One that is always empty may be
 * there for a flag to replace. */
static const fp_token *skip_macro(const fp_premise_search *s, const fp_token *name, unsigned depth)
{
  fp_event_list events = fp_events_of(s->all, name->text);
  size_t count = 0, statics = 0, with_parameters = 0;
  bool is_defined = false, has_hint = false;
  for (size_t i = 0; i < events.count; i++) {
    const fp_event *event = &events.items[i];
    if (event->kind != FP_DEFINES)
      continue;
    fp_macro_text macro = fp_macro_text_at(event->token);
    const fp_token *rest =
        macro.body + (macro.body < macro.end && fp_token_is(macro.body, "static"));
    if (!has_only_hints(s, rest, macro.end, depth + 1))
      return name;
    count++;
    statics += rest > macro.body;
    with_parameters += macro.body > macro.name + 1;
    has_hint |= rest < macro.end;
    is_defined |= fp_is_taken(event->context.branch);
  }
  /* Within another macro, "static" would go uncounted. */
  if (!is_defined || !has_hint || (statics && (depth || statics < count)) ||
      (with_parameters && with_parameters < count))
    return name;
  return with_parameters ? fp_after_arguments(name) : name + 1;
}

static const fp_token *skip_hint(const fp_premise_search *s, const fp_token *token, unsigned depth)
{
  if (fp_is_one_of(token, KEYWORDS))
    return token + 1;
  if (fp_is_one_of(token, "__attribute__ __attribute __declspec"))
    return skip_attribute(s, token);
  if (fp_is_one_of(token, "_Alignas alignas"))
    return s->is_exact ? token : fp_after_arguments(token);
  return depth < MAX_HINT_DEPTH ? skip_macro(s, token, depth) : token;
}

const fp_token *fp_skip_hint(const fp_premise_search *s, const fp_token *token)
{
  const fp_token *end = skip_hint(s, token, 0);
  for (const fp_token *own = token + 1; own < end; own++)
    if (own->starts_directive)
      return token;
  return end;
}

bool fp_stands_for_restrict(const fp_premise_search *s, const char *name)
{
  fp_event_list events = fp_events_of(s->all, name);
  bool has_restrict = false;
  for (size_t i = 0; i < events.count; i++) {
    if (events.items[i].kind != FP_DEFINES)
      continue;
    fp_macro_text macro = fp_macro_text_at(events.items[i].token);
    bool is_restrict = macro.end == macro.name + 2 && fp_is_one_of(macro.body, RESTRICTS);
    if (!is_restrict && macro.end != macro.name + 1)
      return false;
    has_restrict |= is_restrict;
  }
  return has_restrict;
}
