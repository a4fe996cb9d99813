/* A word may stand for __LINE__ if any definition of it names such a word. Definitions are read
 * from the text of every included file, so those that this build skips count too. */
#include "c/source/line_numbers.h"

#include "c/source/tokens.h"
#include "support/text.h"

#include <string.h>

typedef struct {
  const char *name, *body;
  size_t name_length, length;
  bool is_listed;
} definition;

typedef struct {
  fp_file *file;
  FP_LIST(definition) definitions;
} scanner;

typedef FP_LIST(const char *) word_list;

/* Return the start of the line after the directive that "text" is in. */
static const char *past_directive(const char *text)
{
  for (; *text && *text != '\n'; text++) {
    const char *comment_end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
    size_t blanks = *text == '\\' ? strspn(text + 1, " \t\r") : 0;
    if (comment_end)
      text = comment_end + 1;
    else if (*text == '\\' && text[blanks + 1] == '\n')
      text += blanks + 1;
  }
  return text + (*text == '\n');
}

static void scan_file(CXFile included, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
  (void)stack, (void)depth;
  scanner *s = data;
  const char *text = clang_getFileContents(s->file->unit, included, NULL);
  while (text && (text = strchr(text, '#'))) {
    text += 1 + strspn(text + 1, " \t");
    if (strncmp(text, "define", strlen("define")) != 0)
      continue;
    const char *name = text + strlen("define");
    name += strspn(name, " \t\r\n\\");
    for (text = name; fp_is_word_byte(*text);)
      text++;
    FP_PUSH(&s->file->arena, s->definitions,
            (definition){name, text, text - name, past_directive(text) - text, false});
  }
}

static void scan_command_line(scanner *s, const fp_listing *listing)
{
  for (size_t i = 0; i < listing->macros.count; i++) {
    const fp_definition *macro = &listing->macros.items[i];
    CXFile place = NULL;
    clang_getFileLocation(clang_getCursorLocation(macro->cursor), &place, NULL, NULL, NULL);
    fp_token_list tokens =
        place ? (fp_token_list){0} : fp_tokens_in(s->file, clang_getCursorExtent(macro->cursor));
    for (size_t t = 1; t < tokens.count; t++)
      FP_PUSH(&s->file->arena, s->definitions,
              (definition){macro->name, tokens.items[t].text, strlen(macro->name),
                           strlen(tokens.items[t].text), false});
  }
}

static bool names(const definition *macro, const char *word)
{
  size_t length = strlen(word);
  const char *end = macro->body + macro->length;
  for (const char *at = macro->body; (at = memmem(at, end - at, word, length)); at++)
    if ((at == macro->body || !fp_is_word_byte(at[-1])) && !fp_is_word_byte(at[length]))
      return true;
  return false;
}

static word_list line_words(const fp_listing *listing)
{
  /* Another build may include the header of assert. */
  static const char *const seeds[] = {"__LINE__", "__builtin_LINE", "assert"};
  scanner s = {.file = listing->file};
  fp_arena *arena = &s.file->arena;
  clang_getInclusions(s.file->unit, scan_file, &s);
  scan_command_line(&s, listing);
  word_list words = {0};
  for (size_t i = 0; i < FP_LENGTH(seeds); i++)
    FP_PUSH(arena, words, seeds[i]);
  for (size_t w = 0; w < words.count; w++)
    for (size_t i = 0; i < s.definitions.count; i++) {
      definition *macro = &s.definitions.items[i];
      if (macro->is_listed || !macro->name_length || !names(macro, words.items[w]))
        continue;
      macro->is_listed = true;
      FP_PUSH(arena, words, fp_arena_printf(arena, "%.*s", (int)macro->name_length, macro->name));
    }
  return words;
}

static void find_uses(const fp_listing *listing, fp_line_numbers *numbers, fp_arena *arena)
{
  word_list words = line_words(listing);
  bool is_in_definition = false;
  for (const fp_token *token = listing->tokens.items; token && *token->text; token++) {
    if (token->starts_directive || !token->is_in_directive)
      is_in_definition = token->starts_directive && fp_token_is(token + 1, "define");
    bool is_use = false;
    for (size_t w = 0; !is_in_definition && !is_use && w < words.count; w++)
      is_use = fp_token_is(token, words.items[w]);
    /* As in <assert.h>. */
    if (is_use && !fp_token_is(token + 1, "."))
      FP_PUSH(arena, numbers->uses, token->span.begin);
  }
}

static void find_anchors(const fp_listing *listing, fp_line_numbers *numbers, fp_arena *arena)
{
  FP_LIST(unsigned) groups = {0};
  for (const fp_token *token = listing->tokens.items; *token->text; token++) {
    if (!token->starts_directive || !token[1].is_in_directive || token[1].starts_directive)
      continue;
    const fp_token *word = token + 1, *last = word;
    if (strncmp(word->text, "if", 2) == 0)
      FP_PUSH(arena, groups, token->span.begin);
    bool is_endif = fp_token_is(word, "endif");
    bool ends_group = groups.count && (is_endif || strncmp(word->text, "el", 2) == 0);
    if (!ends_group && !fp_token_is(word, "line") && word->kind != CXToken_Literal)
      continue;
    while (last[1].is_in_directive && !last[1].starts_directive)
      last++;
    unsigned next = past_directive(listing->text + last->span.end) - listing->text;
    FP_PUSH(arena, numbers->anchors,
            (fp_line_anchor){next, fp_presumed_line(listing->file, next), ends_group,
                             ends_group ? groups.items[groups.count - 1] : 0});
    groups.count -= ends_group && is_endif;
  }
}

fp_line_numbers fp_line_numbers_read(fp_file *file, fp_arena *arena)
{
  fp_listing listing = fp_listing_read(file);
  fp_line_numbers numbers = {0};
  find_uses(&listing, &numbers, arena);
  if (numbers.uses.count)
    find_anchors(&listing, &numbers, arena);
  return numbers;
}

bool fp_reads_line_number(const fp_line_numbers *numbers, size_t begin, size_t end)
{
  for (size_t i = numbers->uses.count; i-- > 0 && numbers->uses.items[i] >= begin;)
    if (numbers->uses.items[i] < end)
      return true;
  return false;
}

unsigned fp_presumed_line(const fp_file *file, unsigned offset)
{
  unsigned line = 0;
  clang_getPresumedLocation(clang_getLocationForOffset(file->unit, file->main, offset), NULL, &line,
                            NULL);
  return line;
}
