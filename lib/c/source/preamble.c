#include "c/source/preamble.h"

/* -fopenmp-simd lets a compiler reorder the sums of a "reduction" without defining _OPENMP, and new
 * loops that keep their order could lose to that. */
static bool is_switched_off(const fp_listing *listing, const fp_token *hash)
{
  return !listing->file->has_openmp && fp_token_is(hash + 2, "omp") &&
         fp_is_one_of(hash + 3, "parallel for simd") &&
         fp_find_in_directive(hash + 2, "for simd") &&
         !(fp_find_in_directive(hash + 2, "simd") && fp_find_in_directive(hash + 2, "reduction"));
}

/* What they promise is not relied on. */
static bool is_hint(const fp_token *hash)
{
  return fp_is_one_of(hash + 2, "ivdep vector loop_count") ||
         (fp_is_one_of(hash + 2, "GCC _CRI") && fp_token_is(hash + 3, "ivdep"));
}

static bool starts_line(const fp_listing *listing, const fp_token *token)
{
  unsigned at = token->span.begin;
  while (at > 0 && (listing->text[at - 1] == ' ' || listing->text[at - 1] == '\t'))
    at--;
  return at > 0 && listing->text[at - 1] == '\n';
}

fp_preamble fp_preamble_of(const fp_listing *listing, const fp_token *statement)
{
  fp_preamble preamble = {.first = statement};
  bool has_openmp = false;
  int depth = 0;
  for (const fp_token *token = statement;
       token > listing->tokens.items && token[-1].is_in_directive; token--) {
    const fp_token *hash = token - 1;
    if (!hash->starts_directive)
      continue;
    if (fp_token_is(token, "pragma")) {
      bool is_openmp = is_switched_off(listing, hash);
      if (!is_openmp && !is_hint(hash) && (depth || !fp_token_is(token + 1, "footprint")))
        break;
      has_openmp |= is_openmp;
    } else if (fp_token_is(token, "endif")) {
      depth++;
    } else if (depth && fp_is_one_of(token, "if ifdef ifndef else elif")) {
      depth -= fp_is_one_of(token, "if ifdef ifndef");
    } else {
      break;
    }
    if (!depth && starts_line(listing, hash))
      preamble = (fp_preamble){hash, has_openmp};
  }
  return preamble;
}
