/* Premises about macros. A macro is variable if a flag or the compiler defines it, or a directive
 * under #if could. The block then compares its expansion with that of the modelled definition.
 * Both are expanded by the later build, so the macros within are checked by themselves, and sizes
 * among them stay free. */
#include "c/source/premises.h"

#include <string.h>

/* What a word stands for at one moment. */
typedef struct {
  const char *name;
  size_t moment;
  fp_event_list events;   /* those that could decide it */
  const fp_event *latest; /* of them, in this build */
  fp_macro_text text;     /* all NULL unless it is a macro, and not a system header's */
  bool is_variable, is_predefined, is_system;
} meaning;

static bool is_directive(const fp_event *event)
{
  return event->kind == FP_DEFINES || event->kind == FP_UNDEFINES;
}

/* A header's guard does not make its other macros variable, but the guard's own may be a size. */
static bool is_conditional_event(const fp_premise_search *s, const fp_event *event)
{
  const fp_branch *branch = event->context.branch;
  return fp_is_conditional(s, branch) ||
         (branch && branch->is_guard && strcmp(event->name, branch->absent) == 0);
}

static void find_outer_definition(const fp_premise_search *s, meaning *m)
{
  size_t count = 0;
  const fp_definition *macros = fp_definitions_of(s->nest->listing, m->name, &count);
  const fp_definition *flag = NULL;
  unsigned latest = 0;
  for (size_t i = 0; i < count; i++) {
    CXSourceLocation location = clang_getCursorLocation(macros[i].cursor);
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    m->is_system |= file && clang_Location_isInSystemHeader(location);
    if (!file && offset >= latest) {
      flag = &macros[i];
      latest = offset;
    }
  }
  fp_token_list tokens = {0};
  if (flag && !m->is_system)
    tokens = fp_tokens_in(s->file, clang_getCursorExtent(flag->cursor));
  if (tokens.count) {
    m->text = fp_macro_text_at(tokens.items);
    m->is_variable = m->is_predefined = true;
  }
}

static meaning meaning_of(const fp_premise_search *s, const char *name, size_t moment)
{
  meaning m = {.name = name, .moment = moment};
  fp_event_list events = fp_events_of(s->all, name);
  while (events.count && events.items[events.count - 1].context.moment >= moment)
    events.count--;
  for (size_t i = events.count; i-- > 0;) {
    const fp_event *event = &events.items[i];
    m.events = (fp_event_list){events.items + i, events.count - i, 0};
    if (!is_directive(event))
      continue;
    bool is_conditional = is_conditional_event(s, event);
    m.is_variable |= is_conditional;
    if (!fp_is_taken(event->context.branch))
      continue;
    m.latest = m.latest ? m.latest : event;
    if (!is_conditional)
      break;
  }
  if (!m.latest)
    find_outer_definition(s, &m);
  else if (m.latest->kind == FP_DEFINES)
    m.text = fp_macro_text_at(m.latest->token);
  return m;
}

static void require_branches(fp_premise_search *s, const meaning *m)
{
  if (m->is_predefined)
    fp_cannot_check(s, m->name);
  for (size_t i = 0; i < m->events.count; i++) {
    const fp_event *event = &m->events.items[i];
    /* A fallback for what a system header lacks means the same. */
    if (m->is_system ? event->kind == FP_UNDEFINES : is_directive(event))
      fp_require_branch(s, event->context.branch, m->name);
  }
}

static void add_premise(fp_premise_search *s, fp_premise premise)
{
  for (size_t i = 0; i < s->nest->premises.count; i++) {
    const fp_premise *known = &s->nest->premises.items[i];
    if (known->kind == premise.kind && strcmp(known->text, premise.text) == 0)
      return;
  }
  FP_PUSH(&s->file->arena, s->nest->premises, premise);
}

/* Numbers. */

void fp_require_size(fp_premise_search *s, const fp_symbol *size)
{
  const char *type = size->type.is_unsigned && size->type.bytes == sizeof(int) ? "unsigned" : "int";
  if (size->type.bytes > sizeof(int))
    type = fp_file_string(s->file, clang_getTypeSpelling(clang_getCanonicalType(
                                       clang_getCursorType(size->definition->cursor))));
  add_premise(s, (fp_premise){.kind = FP_IS_SIZE, .text = size->name, .modelled = type});
}

static const fp_symbol *named(const fp_symbol_list *symbols, const char *name)
{
  for (size_t i = 0; i < symbols->count; i++)
    if (symbols->items[i]->kind == FP_CONSTANT && strcmp(symbols->items[i]->name, name) == 0)
      return symbols->items[i];
  return NULL;
}

/* Return the constant that the syntax tree shows in place of the macro's expansion, or NULL. */
static const fp_symbol *constant_called(const fp_file *file, const char *name)
{
  for (size_t i = 0; i < file->macros.count; i++)
    if (file->macros.items[i].symbol && strcmp(file->macros.items[i].symbol->name, name) == 0)
      return file->macros.items[i].symbol;
  return NULL;
}

/* Does any definition name a variable that the nest declares? The block's tests could not. */
static bool may_name_local(const fp_premise_search *s, const char *name)
{
  const fp_symbol_list *variables = &s->nest->variables;
  for (size_t i = 0; i < variables->count; i++)
    if (fp_is_declared_in(variables->items[i], s->nest->origin->first) &&
        fp_may_expand_to(s->all, name, variables->items[i]->name))
      return true;
  return false;
}

static bool is_floating_literal(fp_macro_text text)
{
  return text.body == text.name + 1 && text.end == text.body + 1 &&
         text.body->kind == CXToken_Literal && !strpbrk(text.body->text, "\"'") &&
         strchr(text.body->text, '.');
}

static bool is_always_arithmetic(const meaning *m)
{
  for (size_t i = 0; i < m->events.count; i++) {
    if (m->events.items[i].kind != FP_DEFINES)
      continue;
    fp_macro_text text = fp_macro_text_at(m->events.items[i].token);
    for (const fp_token *token = text.body; token < text.end; token++)
      if (token->kind == CXToken_Keyword || strchr("\"[;{=,", token->text[0]))
        return false;
    if (text.body == text.end)
      return false;
  }
  return true;
}

/* The model does not depend on the value of a number that it knows by name. */
static bool require_number(fp_premise_search *s, const meaning *m)
{
  const fp_symbol *size = named(&s->nest->origin->parameters, m->name);
  size = size ? size : named(&s->nest->origin->pinned, m->name);
  const fp_symbol *constant = size ? size : constant_called(s->file, m->name);
  if (s->is_exact || (!constant && !is_floating_literal(m->text)) ||
      (!size && !is_always_arithmetic(m)))
    return false;
  if (may_name_local(s, m->name)) {
    if (size)
      fp_cannot_check(s, m->name);
    return false;
  }
  if (constant)
    fp_require_size(s, constant);
  else
    add_premise(s, (fp_premise){.kind = FP_IS_CONSTANT, .text = m->name});
  return true;
}

/* Other macros. */

/* Would a copy under another name, as an argument of "#", expand to the same text? */
static bool can_compare(const fp_premise_search *s, const meaning *m)
{
  int depth = 0;
  for (const fp_token *token = m->text.body; depth >= 0 && token < m->text.end; token++)
    depth += fp_token_is(token, "(") - fp_token_is(token, ")");
  bool has_parameters = m->text.body != m->text.name + 1;
  return !depth && !fp_may_expand_to(s->all, m->name, "_Pragma") &&
         !(has_parameters && fp_may_expand_to(s->all, m->name, m->name));
}

static void require_same_text(fp_premise_search *s, const meaning *m)
{
  fp_arena *arena = &s->file->arena;
  fp_premise premise = {.kind = FP_EXPANDS_TO,
                        .text = m->name,
                        .parameters = fp_spaced_text(arena, m->text.name + 1, m->text.body),
                        .modelled = fp_spaced_text(arena, m->text.body, m->text.end)};
  add_premise(s, premise);
}

static bool is_variadic(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition, (void)data;
  return macro.body > macro.name + 1 && fp_token_is(macro.body - 2, "...");
}

/* The comparison makes up arguments, which may be too few for another build's definition, or unfit
 * to paste. Then the branches are tested instead, if they can be. */
static bool prefer_branches(fp_premise_search *s, const meaning *m)
{
  if (s->obstacle || m->text.body == m->text.name + 1 ||
      !(fp_may_expand_to(s->all, m->name, "##") ||
        fp_any_definition(s->all, m->name, is_variadic, NULL)))
    return false;
  size_t count = s->nest->premises.count;
  require_branches(s, m);
  if (!s->obstacle)
    return true;
  s->obstacle = NULL;
  s->nest->premises.count = count;
  return false;
}

static void require_qualifier(fp_premise_search *s, const char *name)
{
  add_premise(s, (fp_premise){.kind = FP_IS_TYPE,
                              .text = fp_arena_printf(&s->file->arena, "int *%s", name),
                              .modelled = "int *__restrict"});
}

/* Any spelling will do, and a model that had no "restrict" needs none. */
static bool require_restrict(fp_premise_search *s, const meaning *m)
{
  if (m->is_predefined || fp_events_of(s->all, "__restrict").count ||
      !fp_stands_for_restrict(s, m->name))
    return false;
  if (m->text.body != m->text.end)
    require_qualifier(s, m->name);
  return true;
}

static bool is_in_repeated_file(const meaning *m)
{
  for (size_t i = 0; i < m->events.count; i++)
    for (const fp_branch *own = m->events.items[i].context.branch; own; own = own->parent)
      if (own->is_ambiguous && is_directive(&m->events.items[i]))
        return true;
  return false;
}

static void require_meaning(fp_premise_search *s, const meaning *m)
{
  if (m->is_system || is_in_repeated_file(m) || fp_changes_on_the_way(s, m->name, m->moment) ||
      (m->text.name && !can_compare(s, m)))
    require_branches(s, m);
  else if (!m->text.name)
    fp_require_directive(s, fp_arena_printf(&s->file->arena, "!defined %s", m->name));
  else if (!require_restrict(s, m) && !require_number(s, m) && !prefer_branches(s, m))
    require_same_text(s, m);
}

void fp_require_definition(fp_premise_search *s, const char *name, size_t moment)
{
  meaning m = meaning_of(s, name, moment);
  if (m.is_variable)
    require_meaning(s, &m);
}

void fp_require_no_macro(fp_premise_search *s, const char *name)
{
  meaning m = meaning_of(s, name, s->site.moment);
  if (!m.is_system && !m.text.name)
    fp_require_directive(s, fp_arena_printf(&s->file->arena, "!defined %s", name));
}

static bool is_searched(const fp_premise_search *s, fp_searched_word word)
{
  for (size_t i = 0; i < s->words.count; i++) {
    const fp_searched_word *own = &s->words.items[i];
    if (own->latest == word.latest && own->is_exact >= word.is_exact &&
        strcmp(own->name, word.name) == 0)
      return true;
  }
  return false;
}

void fp_require_expansion(fp_premise_search *s, const char *name, size_t moment)
{
  fp_event_list events = fp_events_of(s->all, name);
  fp_searched_word word = {name, NULL, s->is_exact};
  for (size_t i = 0; i < events.count && events.items[i].context.moment < moment; i++)
    word.latest = &events.items[i];
  s->has_pasting |= strcmp(name, "##") == 0;
  if (is_searched(s, word) || !FP_PUSH(&s->file->arena, s->words, word))
    return;
  meaning m = meaning_of(s, name, moment);
  /* The standards fix what the system's other macros mean. */
  if (m.is_system && strcmp(name, "assert") == 0)
    fp_require_directive(s, "defined NDEBUG");
  if (m.is_variable)
    require_meaning(s, &m);
  else if (!m.text.name && strcmp(name, "restrict") == 0)
    require_qualifier(s, name); /* Autoconf may define the keyword as nothing. */
  for (const fp_token *token = m.text.body; token != m.text.end; token++) {
    const fp_token *after =
        fp_is_macro_parameter(m.text, token) ? token + 1 : fp_skip_hint(s, token);
    if (after > token && after <= m.text.end)
      token = after - 1;
    else
      fp_require_expansion(s, token->text, moment);
  }
}

/* Does it start with one of the first "count" words, and end with another? */
static bool may_be_pasted(const fp_premise_search *s, const char *name, size_t count)
{
  size_t length = strlen(name), head = length, tail = length;
  for (size_t i = 0; i < count; i++) {
    const char *word = s->words.items[i].name;
    size_t own = strlen(word);
    if (own < head && strncmp(name, word, own) == 0)
      head = own;
    if (own < tail && strcmp(name + length - own, word) == 0)
      tail = own;
  }
  return head + tail <= length;
}

void fp_require_pasted(fp_premise_search *s)
{
  for (size_t count = 0; s->has_pasting && count < s->words.count;) {
    count = s->words.count;
    const fp_listing *listing = s->nest->listing;
    for (size_t i = 0; i < listing->macros.count; i++)
      if (may_be_pasted(s, listing->macros.items[i].name, count))
        fp_require_expansion(s, listing->macros.items[i].name, s->site.moment);
    for (size_t i = 0; i < s->all->events.count; i++) {
      const fp_event *event = &s->all->events.items[i];
      if (event->kind == FP_DEFINES && may_be_pasted(s, event->name, count))
        fp_require_expansion(s, event->name, s->site.moment);
    }
  }
}
