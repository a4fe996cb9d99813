#include "c/source/linked_names.h"

#include "c/source/occurrences.h"
#include "c/source/preprocessor.h"
#include "support/text.h"

#include <limits.h>
#include <string.h>

/* Read 'weak b = a' in a _Pragma, wherever that is expanded. */
static void read_operator(fp_file *file, const char *literal)
{
  static const char separators[] = "\" =";
  literal += strspn(literal, separators);
  if (strncmp(literal, "weak ", strlen("weak ")) != 0 &&
      strncmp(literal, "redefine_extname ", strlen("redefine_extname ")) != 0)
    return;
  for (literal += strcspn(literal, separators); *literal; literal += strcspn(literal, separators)) {
    literal += strspn(literal, separators);
    fp_add_linked_name(file, literal, strcspn(literal, separators));
  }
}

/* A macro may also make the pragma from its argument, as in 'PRAGMA(weak b = a)'. */
static void read_pragmas(fp_file *file, const fp_inclusion *in)
{
  for (const fp_token *token = in->tokens.items; *token->text; token++) {
    if (!fp_is_taken(fp_context_of(in, token).branch))
      continue;
    if (fp_token_is(token, "_Pragma") && fp_token_is(token + 1, "("))
      read_operator(file, token[2].text);
    bool opens =
        fp_token_is(token, "(") || (token->is_in_directive && fp_token_is(token, "pragma"));
    if (!opens || !fp_is_renaming_word(token + 1) || token[2].kind != CXToken_Identifier ||
        !*token[2].text)
      continue;
    fp_add_linked_name(file, token[2].text, strlen(token[2].text));
    const fp_token *other = token + 3 + fp_token_is(token + 3, "=");
    if (other->is_in_directive == token->is_in_directive)
      fp_add_linked_name(file, other->text, strlen(other->text));
  }
}

static bool is_in_symbol_string(const fp_occurrences *index, const char *name)
{
  const fp_occurrence *end = NULL;
  return index->count &&
         fp_find_occurrences(index, name, FP_IN_SYMBOL, (fp_text_range){0, UINT_MAX}, &end) < end;
}

void fp_mark_aliases(const fp_listing *listing)
{
  fp_file *file = listing->file;
  fp_occurrences index = fp_index_occurrences(listing, &file->arena);
  const fp_preprocessed *all = fp_preprocessed_read(file);
  for (size_t i = 0; all && i < all->inclusions.count; i++)
    read_pragmas(file, all->inclusions.items[i]);
  for (size_t i = 0; i < FP_SYMBOL_BUCKETS; i++)
    for (fp_symbol *symbol = file->buckets[i]; symbol; symbol = symbol->next) {
      if (symbol->kind != FP_VARIABLE || !symbol->is_static)
        continue;
      symbol->is_foreign = fp_may_be_defined_elsewhere(file, symbol);
      symbol->is_aliased = FP_HAS_STRING(file->linked_names, symbol->name) ||
                           is_in_symbol_string(&index, symbol->name);
      symbol->is_shared |= symbol->is_aliased;
    }
}
