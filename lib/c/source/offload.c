/* A search of the main file, the macros that it uses and the user's headers' pragmas for any sign
 * of offloading. Inactive branches count too. */
#include "c/source/offload.h"

#include "c/source/preprocessor.h"

#include <fnmatch.h>

enum { MOST_WORDS = 32 }; /* that are read of one directive */

static bool offloads(const fp_token *token)
{
  if (token->kind == CXToken_Literal)
    return fnmatch("\"*( )@(omp+( )?(begin+( ))?(declare+( ))target|"
                   "acc+( )@(parallel|kernels|serial|data|declare|routine|loop|enter|update))*",
                   token->text, FNM_EXTMATCH) == 0;
  if (fp_token_is(token, "acc"))
    return fp_is_one_of(token + 1,
                        "parallel kernels serial data declare routine loop enter update");
  if (fp_token_is(token, "pragma"))
    return fp_is_one_of(token + 1, "offload offload_attribute");
  if (!fp_token_is(token, "omp"))
    return fp_is_one_of(token, "__global__ __device__ __shared__ __constant__ __managed__");
  while (fp_is_one_of(token + 1, "begin declare"))
    token++;
  return fp_token_is(token + 1, "target");
}

/* Is it a sign of device code that no plain directive places? */
static bool hides_device_code(const fp_token *token)
{
  if (fp_token_is(token, "pragma") || (fp_token_is(token - 1, "pragma") && offloads(token)))
    return fp_token_is(token + 1, "offload_attribute");
  if (!fp_token_is(token, "omp"))
    return offloads(token);
  bool is_variant = fp_token_is(token + 1, "begin") && fp_token_is(token + 2, "declare") &&
                    fp_token_is(token + 3, "variant");
  if (!is_variant && !fp_is_one_of(token + 1, ":: : metadirective"))
    return offloads(token);
  for (const fp_token *word = token;
       *word->text && word < token + MOST_WORDS && !fp_is_one_of(word, "; ]") &&
       word->is_in_directive == token->is_in_directive && !word->starts_directive;
       word++)
    if (fp_is_one_of(word, "target gpu nohost"))
      return true;
  return false;
}

static bool defines_device_code(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition, (void)data;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (hides_device_code(token))
      return true;
  return false;
}

static bool has_hidden_sign(const fp_token_list *tokens)
{
  for (size_t t = 1; t < tokens->count; t++)
    if (tokens->items[t].kind != CXToken_Punctuation && hides_device_code(&tokens->items[t]))
      return true;
  return false;
}

/* As in OMP(target) or ACC(routine seq). */
static bool wraps_directive(const fp_preprocessed *all, const fp_token *name)
{
  if (name->kind != CXToken_Identifier || !fp_token_is(name + 1, "("))
    return false;
  const fp_token *word = name + 2;
  while (fp_is_one_of(word, "begin declare"))
    word++;
  return (fp_token_is(word, "target") && fp_may_expand_to(all, name->text, "omp")) ||
         (fp_is_one_of(name + 2, "parallel kernels serial routine loop") &&
          fp_may_expand_to(all, name->text, "acc"));
}

/* A header's macros count only if the main file uses them. */
static bool is_hidden(const fp_preprocessed *all)
{
  bool is_in_header = false;
  for (size_t i = 0; i < all->inclusions.count && !is_in_header; i++)
    is_in_header = has_hidden_sign(&all->inclusions.items[i]->tokens);
  const fp_token_list *own = &all->main->tokens;
  for (const fp_token *token = own->items; token < own->items + own->count; token++)
    if (wraps_directive(all, token) ||
        (is_in_header && token->kind == CXToken_Identifier &&
         fp_any_definition(all, token->text, defines_device_code, NULL)))
      return true;
  return has_hidden_sign(own);
}

/* Is it a macro of the user's that offloads? */
static bool is_offloading_macro(fp_file *file, const fp_definition *macro)
{
  if (clang_Location_isInSystemHeader(clang_getCursorLocation(macro->cursor)))
    return false;
  fp_token_list body = fp_tokens_in(file, clang_getCursorExtent(macro->cursor));
  for (size_t t = 1; t < body.count; t++)
    if (offloads(&body.items[t]))
      return true;
  return false;
}

static const fp_token *first_sign(const fp_listing *listing)
{
  bool *is_checked = FP_NEW_ARRAY(&listing->file->arena, bool, listing->macros.count + 1);
  for (const fp_token *token = listing->tokens.items; is_checked && *token->text; token++) {
    if (token->kind == CXToken_Punctuation)
      continue;
    if (offloads(token))
      return token;
    size_t count = 0;
    const fp_definition *macro = fp_definitions_of(listing, token->text, &count);
    for (; count > 0 && !is_checked[macro - listing->macros.items]; count--, macro++) {
      is_checked[macro - listing->macros.items] = true;
      if (is_offloading_macro(listing->file, macro))
        return token;
    }
  }
  return NULL;
}

const fp_offloading *fp_find_offloading(const fp_listing *listing)
{
  static const fp_offloading unknown = {.is_present = true};
  fp_file *file = listing->file;
  if (file->offloading)
    return file->offloading;
  const fp_preprocessed *all = fp_preprocessed_read(file);
  fp_offloading *found = FP_NEW(&file->arena, fp_offloading);
  if (!all || !found)
    return &unknown;
  found->sign = first_sign(listing);
  found->is_hidden = is_hidden(all);
  found->is_present = found->sign || found->is_hidden;
  for (size_t i = 0; i < all->pragmas.count; i++) {
    const fp_token *hash = all->pragmas.items[i].hash;
    found->is_present |= offloads(hash + 1) || offloads(hash + 2);
  }
  return file->offloading = found;
}
