/* libclang lists the files that were entered and the ranges that were skipped. Reading the tokens
 * of those files in the same order recovers the rest. */
#include "c/source/preprocessor.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_MACROS_SEARCHED = 256 };

/* A file that the preprocessor entered. */
typedef struct {
  CXFile file, includer;
  unsigned offset, depth; /* of its #include */
} entry;

typedef struct {
  fp_file *file;
  fp_preprocessed *all;
  FP_LIST(entry) entries;
  size_t next, moment;
} reader;

/* One reading of one file. */
typedef struct {
  reader *reader;
  fp_inclusion *inclusion;
  CXSourceRangeList *skipped;
  const fp_branch *outer, *branch;
  bool is_repeated;
  int depth, skipped_depth; /* of brackets, in the text that is read and in a skipped branch */
  unsigned passed;          /* of the skipped ranges */
} scanner;

static void note_entry(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
  reader *r = data;
  entry own = {.file = file, .depth = depth};
  if (!depth)
    return;
  clang_getExpansionLocation(stack[0], &own.includer, NULL, NULL, &own.offset);
  FP_PUSH(&r->file->arena, r->entries, own);
}

bool fp_is_taken(const fp_branch *branch)
{
  return !branch || branch->is_taken;
}

bool fp_lies_in(const fp_branch *inner, const fp_branch *outer)
{
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

static const fp_token *end_of_directive(const fp_token *hash)
{
  for (hash++; fp_continues_directive(hash);)
    hash++;
  return hash;
}

/* The ranges come in order, and so do the tokens that are asked about. */
static bool is_skipped(scanner *s, const fp_token *token)
{
  for (; s->passed < s->skipped->count; s->passed++) {
    CXSourceRange range = s->skipped->ranges[s->passed];
    unsigned begin = 0, end = 0;
    clang_getFileLocation(clang_getRangeStart(range), NULL, NULL, NULL, &begin);
    clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);
    if (token->span.begin < end)
      return begin < token->span.begin;
  }
  return false;
}

/* Return the X of "#ifndef X" or "#if !defined(X)", or NULL. */
static const char *tested_for_absence(const fp_token *hash)
{
  ptrdiff_t length = hash ? end_of_directive(hash) - hash : 0;
  if (length == 3 && fp_token_is(hash + 1, "ifndef"))
    return hash[2].text;
  bool negates = length >= 5 && fp_token_is(hash + 2, "!") && fp_token_is(hash + 3, "defined");
  if (negates && length == 7 && fp_token_is(hash + 4, "("))
    return hash[5].text;
  return negates && length == 5 ? hash[4].text : NULL;
}

static void open_branch(scanner *s, const fp_token *hash, const fp_branch *previous)
{
  fp_arena *arena = &s->reader->file->arena;
  fp_branch *branch = FP_NEW(arena, fp_branch);
  if (!branch)
    return;
  const fp_branch *parent = previous ? previous->parent : s->branch;
  *branch = (fp_branch){.parent = parent,
                        .previous = previous,
                        .hash = hash,
                        .file = s->inclusion->file,
                        .moment = s->reader->moment,
                        .absent = tested_for_absence(hash),
                        .is_taken = fp_is_taken(parent) && !is_skipped(s, end_of_directive(hash)),
                        .is_ambiguous = s->is_repeated};
  FP_PUSH(arena, s->reader->all->branches, branch);
  s->branch = branch;
  if (fp_is_taken(parent))
    s->skipped_depth = s->depth;
}

static const fp_token *after_includes(const fp_token *token)
{
  while (token->starts_directive &&
         (fp_token_is(token + 1, "include") || fp_token_is(token + 1, "pragma")))
    token = end_of_directive(token);
  return token;
}

/* Does the open branch itself define the macro whose absence it tests, as nothing or as 1? */
static bool defines_own_macro(const scanner *s, const fp_token *endif)
{
  for (const fp_token *token = s->branch->hash; token < endif; token++)
    if (token->starts_directive && fp_context_of(s->inclusion, token).branch == s->branch &&
        fp_token_is(token + 1, "define") && fp_token_is(token + 2, s->branch->absent))
      return !fp_continues_directive(token + 3) || fp_token_is(token + 3, "1");
  return false;
}

/* A guard encloses all of its header, and defines its macro. The includer may test that too. */
static void find_guard(const scanner *s, const fp_token *endif)
{
  fp_branch *branch = (fp_branch *)s->branch;
  branch->is_once_only =
      branch->absent && !branch->previous && branch->is_taken && defines_own_macro(s, endif);
  if (!branch->is_once_only || s->inclusion == s->reader->all->main ||
      after_includes(s->inclusion->tokens.items) != branch->hash ||
      *after_includes(end_of_directive(endif))->text)
    return;
  branch->is_guard = s->inclusion->has_guard = true;
  if (s->outer && s->outer->absent && strcmp(s->outer->absent, branch->absent) == 0)
    ((fp_branch *)s->outer)->is_guard = true;
}

static void add_event(const scanner *s, fp_event_kind kind, const char *name, const fp_token *token)
{
  reader *r = s->reader;
  FP_PUSH(&r->file->arena, r->all->events, (fp_event){name, kind, token, {s->branch, r->moment}});
}

static void read_pragma(const scanner *s, const fp_token *hash)
{
  reader *r = s->reader;
  FP_PUSH(&r->file->arena, r->all->pragmas, (fp_pragma_line){hash, s->inclusion});
  if (fp_is_taken(s->branch) || !fp_is_renaming_word(hash + 2))
    return;
  for (const fp_token *token = hash + 3; fp_continues_directive(token); token++)
    add_event(s, FP_DECLARES, token->text, token);
}

static void read_entry(reader *r, const fp_branch *outer);

/* A file that a macro names stands under a branch of its own. */
static void read_include(scanner *s, const fp_token *hash)
{
  reader *r = s->reader;
  const entry *next = r->next < r->entries.count ? &r->entries.items[r->next] : NULL;
  if (next && next->includer == s->inclusion->file && next->offset > hash->span.begin &&
      next->offset < end_of_directive(hash)[-1].span.end) {
    const fp_branch *own = s->branch;
    if (hash[2].kind == CXToken_Identifier)
      open_branch(s, hash, NULL);
    read_entry(r, s->branch);
    s->branch = own;
  } else if (!fp_is_taken(s->branch) && !fp_token_is(hash + 2, "<")) {
    FP_PUSH(&r->file->arena, r->all->skipped_includes, (fp_context){s->branch, r->moment});
  }
}

static void read_directive(scanner *s, const fp_token *hash)
{
  if (!fp_continues_directive(hash + 1))
    return;
  const char *word = hash[1].text;
  bool is_open = s->branch != s->outer, has_operand = fp_continues_directive(hash + 2);
  s->reader->moment++;
  if (strncmp(word, "if", strlen("if")) == 0) {
    open_branch(s, hash, NULL);
  } else if (is_open && strncmp(word, "el", strlen("el")) == 0) {
    open_branch(s, hash, s->branch);
  } else if (is_open && strcmp(word, "endif") == 0) {
    find_guard(s, hash);
    s->branch = s->branch->parent;
  } else if (has_operand && strcmp(word, "define") == 0) {
    add_event(s, FP_DEFINES, hash[2].text, hash + 2);
  } else if (has_operand && strcmp(word, "undef") == 0) {
    add_event(s, FP_UNDEFINES, hash[2].text, hash + 2);
  } else if (has_operand && strcmp(word, "pragma") == 0) {
    read_pragma(s, hash);
  } else if (has_operand && (strstr(word, "include") || strcmp(word, "import") == 0)) {
    read_include(s, hash);
  }
  s->reader->moment++;
}

static void read_text(scanner *s, const fp_token *token)
{
  bool is_read = fp_is_taken(s->branch);
  int *depth = is_read ? &s->depth : &s->skipped_depth;
  *depth += fp_token_is(token, "{") + fp_token_is(token, "(") - fp_token_is(token, "}") -
            fp_token_is(token, ")");
  if (is_read)
    return;
  if (token->kind == CXToken_Identifier && *depth <= 0)
    add_event(s, FP_DECLARES, token->text, token);
  /* As in 'alias("name")'. */
  if (token->text[0] == '"' && fp_token_is(token - 1, "(") && fp_token_is(token + 1, ")"))
    add_event(s, FP_DECLARES,
              fp_arena_printf(&s->reader->file->arena, "%.*s", (int)strlen(token->text) - 2,
                              token->text + 1),
              token);
}

static const fp_inclusion *first_reading(const fp_preprocessed *all, CXFile file)
{
  for (size_t i = 0; file && i < all->inclusions.count; i++)
    if (clang_File_isEqual(all->inclusions.items[i]->file, file))
      return all->inclusions.items[i];
  return NULL;
}

static void read_file(reader *r, CXFile file, const fp_branch *outer)
{
  fp_arena *arena = &r->file->arena;
  const fp_inclusion *earlier = first_reading(r->all, file);
  fp_inclusion *own = earlier && earlier->has_guard ? NULL : FP_NEW(arena, fp_inclusion);
  if (!own)
    return;
  own->file = file;
  own->tokens = earlier ? earlier->tokens : fp_tokens_of_file(r->file, file);
  own->contexts = FP_NEW_ARRAY(arena, fp_context, own->tokens.count + 1);
  if (arena->failed || !FP_PUSH(arena, r->all->inclusions, own))
    return;
  if (file == r->file->main && !earlier)
    r->all->main = own;
  scanner s = {r, own, clang_getSkippedRanges(r->file->unit, file), outer, outer, earlier, 0, 0, 0};
  for (size_t i = 0; i <= own->tokens.count; i++) {
    const fp_token *token = &own->tokens.items[i];
    own->contexts[i] = (fp_context){s.branch, r->moment};
    if (token->starts_directive)
      read_directive(&s, token);
    else if (!token->is_in_directive)
      read_text(&s, token);
  }
  clang_disposeSourceRangeList(s.skipped);
}

static void read_entry(reader *r, const fp_branch *outer)
{
  entry own = r->entries.items[r->next++];
  if (!clang_Location_isInSystemHeader(clang_getLocationForOffset(r->file->unit, own.file, 0)))
    read_file(r, own.file, outer);
  while (r->next < r->entries.count && r->entries.items[r->next].depth > own.depth)
    r->next++;
}

static int compare_events(const void *a, const void *b)
{
  const fp_event *left = a, *right = b;
  int order = strcmp(left->name, right->name);
  if (order || left->context.moment == right->context.moment)
    return order ? order : (int)left->kind - (int)right->kind;
  return left->context.moment < right->context.moment ? -1 : 1;
}

const fp_preprocessed *fp_preprocessed_read(fp_file *file)
{
  static const fp_branch by_flag = {.is_taken = true};
  reader r = {.file = file,
              .all = file->preprocessed ? NULL : FP_NEW(&file->arena, fp_preprocessed)};
  if (r.all) {
    clang_getInclusions(file->unit, note_entry, &r);
    while (r.next < r.entries.count && !r.entries.items[r.next].includer)
      read_entry(&r, &by_flag);
    read_file(&r, file->main, NULL);
    if (r.all->events.count)
      qsort(r.all->events.items, r.all->events.count, sizeof(fp_event), compare_events);
    file->preprocessed = r.all;
  }
  return file->arena.failed ? NULL : file->preprocessed;
}

fp_event_list fp_events_of(const fp_preprocessed *all, const char *name)
{
  size_t low = 0, high = all->events.count;
  while (low < high) {
    size_t middle = low + ((high - low) / 2);
    if (strcmp(all->events.items[middle].name, name) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  while (high < all->events.count && strcmp(all->events.items[high].name, name) == 0)
    high++;
  return high > low ? (fp_event_list){all->events.items + low, high - low, 0} : (fp_event_list){0};
}

const fp_token *fp_expansion_token(const fp_preprocessed *all, CXSourceLocation location,
                                   const fp_inclusion **inclusion)
{
  CXFile file = NULL;
  unsigned offset = 0;
  clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
  *inclusion = first_reading(all, file);
  return *inclusion ? fp_token_at(&(fp_listing){.tokens = (*inclusion)->tokens}, offset) : NULL;
}

const fp_token *fp_main_token(const fp_preprocessed *all, unsigned offset)
{
  return fp_token_at(&(fp_listing){.tokens = all->main->tokens}, offset);
}

fp_context fp_context_of(const fp_inclusion *inclusion, const fp_token *token)
{
  return inclusion->contexts[token - inclusion->tokens.items];
}

/* Macros. */

fp_macro_text fp_macro_text_at(const fp_token *name)
{
  fp_macro_text macro = {name, name + 1, name + 1};
  while (name->is_in_directive ? fp_continues_directive(macro.end) : *macro.end->text != '\0')
    macro.end++;
  if (macro.body < macro.end && fp_token_is(macro.body, "(") &&
      macro.body->span.begin == name->span.end)
    while (macro.body < macro.end && !fp_token_is(macro.body - 1, ")"))
      macro.body++;
  return macro;
}

bool fp_is_macro_parameter(fp_macro_text macro, const fp_token *token)
{
  for (const fp_token *own = macro.name + 1; own < macro.body; own++)
    if (own->kind != CXToken_Punctuation && fp_token_is(own, token->text))
      return true;
  return false;
}

static bool is_among(const char *const *names, size_t count, const char *name)
{
  for (size_t i = 0; i < count; i++)
    if (strcmp(names[i], name) == 0)
      return true;
  return false;
}

bool fp_any_definition(const fp_preprocessed *all, const char *name, fp_definition_test *test,
                       const void *data)
{
  const char *names[MAX_MACROS_SEARCHED];
  size_t count = 0;
  names[count++] = name;
  for (size_t n = 0; n < count; n++) {
    fp_event_list events = fp_events_of(all, names[n]);
    for (size_t i = 0; i < events.count; i++) {
      if (events.items[i].kind != FP_DEFINES)
        continue;
      fp_macro_text macro = fp_macro_text_at(events.items[i].token);
      if (test(&events.items[i], macro, data))
        return true;
      for (const fp_token *token = macro.body; token < macro.end; token++) {
        if (token->kind == CXToken_Punctuation || fp_is_macro_parameter(macro, token) ||
            !fp_events_of(all, token->text).count || is_among(names, count, token->text))
          continue;
        if (count == MAX_MACROS_SEARCHED)
          return true;
        names[count++] = token->text;
      }
    }
  }
  return false;
}

static bool has_word(const fp_event *definition, fp_macro_text macro, const void *words)
{
  (void)definition;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (fp_is_one_of(token, words) && !fp_is_macro_parameter(macro, token))
      return true;
  return false;
}

bool fp_may_expand_to(const fp_preprocessed *all, const char *name, const char *words)
{
  return fp_any_definition(all, name, has_word, words);
}

static bool is_skipped_definition(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)macro, (void)data;
  return !fp_is_taken(definition->context.branch);
}

bool fp_has_skipped_definition(const fp_preprocessed *all, const char *name)
{
  return fp_any_definition(all, name, is_skipped_definition, NULL);
}

/* ", ## __VA_ARGS__" makes no name. */
static bool pastes(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition, (void)data;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (fp_is_one_of(token, "## %:%:") && !fp_token_is(token - 1, ","))
      return true;
  return false;
}

bool fp_may_paste(const fp_preprocessed *all, const char *name)
{
  return fp_any_definition(all, name, pastes, NULL);
}

const fp_token *fp_after_arguments(const fp_token *name)
{
  const fp_token *token = name + 1;
  for (int depth = 0; *token->text && (depth || (token == name + 1 && fp_token_is(token, "(")));
       token++)
    depth += fp_token_is(token, "(") - fp_token_is(token, ")");
  return token;
}
