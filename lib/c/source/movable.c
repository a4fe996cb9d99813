/* Whether the text of a declaration keeps its meaning in a group's. It is judged by its words: the
 * names in it, and those that its macros bring in under any branch of #if or from a flag. */
#include "c/source/storage.h"

#include <string.h>

enum { MAX_WORDS = 1024 };

bool fp_declaration_uses(const fp_storage *s, const char *word)
{
  for (size_t i = 0; i < s->words.count; i++)
    if (fp_token_is(s->words.items[i], word))
      return true;
  return false;
}

static void add_words(fp_storage *s, fp_macro_text text, bool may_paste)
{
  for (const fp_token *token = text.body; token < text.end && s->words.count < MAX_WORDS; token++)
    if ((token->kind == CXToken_Identifier || token->kind == CXToken_Keyword ||
         (!may_paste && fp_is_one_of(token, "## %:%:"))) &&
        token != s->name && !fp_is_macro_parameter(text, token) &&
        !fp_declaration_uses(s, token->text))
      FP_PUSH(s->file->arena, s->words, token);
}

/* Add the words of the macro "name". Return whether another build could define it otherwise. */
static bool add_definitions(fp_storage *s, const char *name)
{
  const fp_storage_file *f = s->file;
  bool varies = false;
  fp_event_list events = fp_events_of(f->preprocessed, name);
  for (size_t i = 0; i < events.count; i++) {
    if (events.items[i].kind != FP_DEFINES)
      continue;
    add_words(s, fp_macro_text_at(events.items[i].token), false);
    for (const fp_branch *branch = events.items[i].context.branch; branch; branch = branch->parent)
      varies |= !branch->is_guard;
  }
  size_t count = 0;
  const fp_definition *macros = fp_definitions_of(&f->listing, name, &count);
  for (size_t i = 0; i < count; i++) {
    CXSourceLocation location = clang_getCursorLocation(macros[i].cursor);
    bool is_system = clang_Location_isInSystemHeader(location);
    CXFile place = NULL;
    clang_getFileLocation(location, &place, NULL, NULL, NULL);
    varies |= !place && !is_system;
    fp_token_list tokens = fp_tokens_in(f->listing.file, clang_getCursorExtent(macros[i].cursor));
    if (tokens.count)
      add_words(s, fp_macro_text_at(tokens.items), is_system);
  }
  return varies;
}

/* Return the first new macro among them that another build could define otherwise, or NULL. */
static const char *read_words(fp_storage *s, fp_tokens tokens)
{
  const char *varying = NULL;
  size_t next = s->words.count;
  if (tokens.begin)
    add_words(s, (fp_macro_text){tokens.begin, tokens.begin, tokens.end}, false);
  for (; next < s->words.count; next++)
    if (add_definitions(s, s->words.items[next]->text) && !varying)
      varying = s->words.items[next]->text;
  return varying;
}

/* Pragmas that change how a struct is laid out, where an object goes, or what a macro means. */

static const char *const layout_pragmas[] = {
    "pack",      "align",     "options",   "ms_struct",           "section", "data_seg", "bss_seg",
    "const_seg", "attribute", "pop_macro", "scalar_storage_order"};

static bool names_layout_pragma(const char *text)
{
  for (size_t i = 0; i < FP_LENGTH(layout_pragmas); i++) {
    const char *at = strstr(text, layout_pragmas[i]);
    if (at && (at == text || strchr("\" ", at[-1])) &&
        strchr("\" (", at[strlen(layout_pragmas[i])]))
      return true;
  }
  return false;
}

/* A macro hides where its pragma applies, and one that quotes its argument hides which it is. */
bool fp_has_layout_operator(const fp_storage_file *f)
{
  bool is_quoted = false, is_named = false;
  for (size_t i = 0; i < f->preprocessed->inclusions.count; i++) {
    const fp_token_list *tokens = &f->preprocessed->inclusions.items[i]->tokens;
    for (size_t t = 0; t + 2 < tokens->count; t++) {
      const fp_token *token = &tokens->items[t];
      if (!fp_token_is(token + 1, "("))
        continue;
      bool is_operator = fp_is_one_of(token, "_Pragma __pragma");
      const fp_token *word = token + 2 + fp_is_one_of(token + 2, "clang GCC");
      bool names = token->kind == CXToken_Identifier && names_layout_pragma(word->text);
      if (is_operator && names)
        return true;
      is_quoted |= is_operator && word->kind != CXToken_Literal;
      is_named |= names;
    }
  }
  return is_quoted && is_named;
}

/* Are both taken in the same builds, as far as their directives show? */
static bool are_alike(const fp_branch *a, const fp_branch *b)
{
  if (a == b || !a || !b || !a->hash || !b->hash)
    return a == b;
  const fp_token *x = a->hash + 1, *y = b->hash + 1;
  for (; fp_continues_directive(x) && fp_continues_directive(y); x++, y++)
    if (!fp_token_is(x, y->text))
      return false;
  return !fp_continues_directive(x) && !fp_continues_directive(y) &&
         are_alike(a->parent, b->parent) && are_alike(a->previous, b->previous);
}

typedef struct {
  const fp_token *kind;
  const fp_branch *branch;
  bool is_pushed;
} setting;

/* Return the name of one that may be in force at the declaration, in any build; or NULL. */
static const char *pragma_in_force(const fp_storage *s)
{
  const fp_preprocessed *all = s->file->preprocessed;
  size_t moment = all->main->contexts[s->name - s->file->listing.tokens.items].moment;
  FP_LIST(setting) open = {0};
  for (size_t i = 0; i < all->pragmas.count; i++) {
    const fp_token *hash = all->pragmas.items[i].hash;
    fp_context context = fp_context_of(all->pragmas.items[i].inclusion, hash);
    const fp_token *kind = hash + 2 + fp_is_one_of(hash + 2, "clang GCC");
    if (context.moment >= moment || !names_layout_pragma(kind->text) ||
        fp_token_is(kind, "pop_macro"))
      continue;
    /* "pack(pop, 2)" also sets a value. */
    bool pops = fp_find_in_directive(kind, "pop") && !fp_find_in_directive(kind, "1 2 4 8 16");
    bool resets = fp_find_in_directive(kind, "default off reset") ||
                  (fp_token_is(kind + 1, "(") && fp_token_is(kind + 2, ")"));
    if (!pops && !resets)
      FP_PUSH(s->file->arena, open,
              (setting){kind, context.branch, fp_find_in_directive(kind, "push")});
    for (bool goes_on = pops || resets; goes_on && open.count; open.count -= 1) {
      setting last = open.items[open.count - 1];
      if (!fp_token_is(last.kind, kind->text) || !are_alike(last.branch, context.branch) ||
          (last.is_pushed && !pops))
        break;
      goes_on = !last.is_pushed;
    }
  }
  return open.count ? open.items[0].kind->text : NULL;
}

static const char *layout_flag(const fp_source *source)
{
  for (int i = 0; i < source->flag_count; i++)
    if (strstr(source->flags[i], "-fpack-struct") == source->flags[i] ||
        strstr(source->flags[i], "-fsso-struct") == source->flags[i])
      return source->flags[i];
  return NULL;
}

static const char *why_struct_differs(const fp_storage *s)
{
  fp_arena *arena = s->file->survey.arena;
  const char *flag = layout_flag(s->file->listing.file->source), *pragma = pragma_in_force(s);
  if (flag)
    return fp_arena_printf(arena, "%s would apply to their struct", flag);
  if (pragma)
    return fp_arena_printf(arena, "the pragma '%s' may apply to their struct", pragma);
  return s->file->has_layout_operator ? "a _Pragma may apply to their struct" : NULL;
}

/* The size of a block is read by its words, which must mean what they did in the declaration. */
static void check_same_meaning(fp_storage *s)
{
  for (const fp_token *token = s->declarator.end; token < s->call.begin; token++)
    if (token->kind == CXToken_Identifier &&
        (*fp_marks_of(s->file, token) & (FP_DECLARES_TYPE | FP_DECLARES_VALUE) ||
         (token->is_in_directive && fp_is_one_of(token - 1, "define undef"))) &&
        fp_declaration_uses(s, token->text))
      fp_block_storage(s, token, "%s may mean something else where %s is allocated", token->text,
                       s->array->name);
}

void fp_check_movable(fp_storage *s)
{
  const char *name = s->array->name;
  const char *varying = s->is_heap ? NULL : read_words(s, s->initialiser);
  read_words(s, s->specifiers);
  read_words(s, s->declarator);
  if (s->call.begin)
    check_same_meaning(s);
  read_words(s, s->call);
  if (fp_may_gain_effects(s->file, s->declarator, true) ||
      fp_may_gain_effects(s->file, s->call, true))
    fp_block_storage(s, s->name, "in another build the size of %s may have a call or a side effect",
                     name);
  if (s->words.count == MAX_WORDS)
    fp_block_storage(s, s->name, "the declaration of %s uses too many names", name);
  for (size_t i = 0; i < s->words.count; i++)
    if (fp_is_one_of(s->words.items[i],
                     "__LINE__ __COUNTER__ __builtin_LINE __builtin_COLUMN _Pragma"))
      fp_block_storage(s, s->name, "the size or the first value of %s depends on where %s stands",
                       name, s->words.items[i]->text);
  /* Each item gets a designator, so a macro must not become two of them. */
  s->why_alone = varying ? fp_arena_printf(s->file->survey.arena,
                                           "in another build %s may be several first values of %s",
                                           varying, name)
                         : why_struct_differs(s);
}
