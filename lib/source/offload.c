/* A layout that suits the host's caches does not suit a device, and the clauses that copy an array
 * there assume the old one. Device code reaches arrays through any function that it calls, so one
 * sign of offloading counts for the whole file. Inactive branches count too. */
#include "source/storage.h"

#include <fnmatch.h>

static bool offloads(const fp_token *token)
{
  if (token->kind == CXToken_Literal)
    return fnmatch("\"*( )@(omp+( )?(begin+( ))?(declare+( ))target|acc )*", token->text,
                   FNM_EXTMATCH) == 0;
  if (fp_token_is(token, "acc"))
    return fp_is_one_of(token + 1,
                        "parallel kernels serial data declare routine loop enter update");
  if (!fp_token_is(token, "omp"))
    return fp_is_one_of(token, "__global__ __device__ __shared__ __constant__ __managed__");
  while (fp_is_one_of(token + 1, "begin declare"))
    token++;
  return fp_token_is(token + 1, "target");
}

/* Is it a macro of the user's that offloads? */
static bool is_offloading_macro(const fp_storage_file *f, const fp_definition *macro)
{
  if (clang_Location_isInSystemHeader(clang_getCursorLocation(macro->cursor)))
    return false;
  fp_token_list body = fp_tokens_in(f->listing.file, clang_getCursorExtent(macro->cursor));
  for (size_t t = 1; t < body.count; t++)
    if (offloads(&body.items[t]))
      return true;
  return false;
}

static const fp_token *find_offloading(const fp_storage_file *f)
{
  const fp_listing *listing = &f->listing;
  bool *is_checked = FP_NEW_ARRAY(f->arena, bool, listing->macros.count + 1);
  for (const fp_token *token = listing->tokens.items; is_checked && *token->text; token++) {
    if (token->kind == CXToken_Punctuation)
      continue;
    if (offloads(token))
      return token;
    size_t count = 0;
    const fp_definition *macro = fp_definitions_of(listing, token->text, &count);
    for (; count > 0 && !is_checked[macro - listing->macros.items]; count--, macro++) {
      is_checked[macro - listing->macros.items] = true;
      if (is_offloading_macro(f, macro))
        return token;
    }
  }
  return NULL;
}

void fp_check_offloading(fp_storage_file *f)
{
  const fp_token *sign = find_offloading(f);
  for (size_t i = 0; sign && i < f->all.count; i++)
    fp_block(f->all.items[i], sign, "the file has code for a device");
}
