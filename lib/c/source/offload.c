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

static bool has_hidden_sign(const fp_token_list *tokens)
{
  for (size_t t = 1; t < tokens->count; t++)
    if (tokens->items[t].kind != CXToken_Punctuation && hides_device_code(&tokens->items[t]))
      return true;
  return false;
}

/* A header's macros count only if the main file uses them. */
static void search_main_file(const fp_preprocessed *all, fp_offloading *found)
{
  bool has_macro = false;
  for (size_t i = 0; i < all->inclusions.count && !has_macro; i++)
    has_macro = has_hidden_sign(&all->inclusions.items[i]->tokens);
  const fp_token_list *own = &all->main->tokens;
  for (const fp_token *token = own->items; token < own->items + own->count; token++) {
    if (token->kind == CXToken_Punctuation || found->is_hidden)
      continue;
    found->is_hidden = (token > own->items && hides_device_code(token)) ||
                       wraps_directive(all, token) ||
                       (has_macro && token->kind == CXToken_Identifier &&
                        fp_any_definition(all, token->text, defines_device_code, NULL));
    if (!found->sign && (found->is_hidden || offloads(token)))
      found->sign = token;
  }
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
  search_main_file(all, found);
  found->is_present = found->sign != NULL;
  for (size_t i = 0; i < all->pragmas.count; i++) {
    const fp_token *hash = all->pragmas.items[i].hash;
    found->is_present |= offloads(hash + 1) || offloads(hash + 2);
  }
  return file->offloading = found;
}
