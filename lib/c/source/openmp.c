#include "c/source/openmp.h"

#include "c/source/directives.h"

#include <stdlib.h>
#include <string.h>

/* Return the positive number, or macro for one, that stands alone before a ")". Otherwise 0. */
static int64_t number_at(const fp_listing *listing, const fp_token *token, int64_t most)
{
  if (!fp_continues_directive(token) || !fp_token_is(token + 1, ")"))
    return 0;
  const char *body = token->kind == CXToken_Identifier
                         ? fp_macro_body(listing->file, token->text, token->span.begin)
                         : token->text;
  char *end = NULL;
  int64_t number = body ? strtoll(body, &end, 0) : 0;
  return number > 0 && number <= most && !end[strspn(end, "uUlL ")] ? number : 0;
}

/* "token" follows "schedule(". */
static void read_schedule(const fp_listing *listing, const fp_token *token, fp_threading *threading)
{
  while (fp_continues_directive(token) && !fp_token_is(token, ")") &&
         !fp_token_is(token, "static") && !fp_token_is(token, "auto"))
    token++;
  bool is_static = fp_continues_directive(token) && !fp_token_is(token, ")");
  if (is_static && fp_token_is(token + 1, ",")) {
    threading->chunk = number_at(listing, token + 2, INT32_MAX);
    is_static = threading->chunk > 0;
  }
  threading->schedule = is_static ? FP_SCHEDULE_STATIC : FP_SCHEDULE_OTHER;
}

static fp_threading read_clauses(const fp_listing *listing, const fp_token *token)
{
  fp_threading threading = {0};
  for (int depth = 0; fp_continues_directive(token); token++) {
    depth += fp_token_is(token, "(") - fp_token_is(token, ")");
    if (depth)
      continue;
    threading.may_reorder |= fp_token_is(token, "simd");
    threading.is_nowait |= fp_token_is(token, "nowait");
    if (fp_token_is(token, "for"))
      threading.schedule = FP_SCHEDULE_STATIC; /* the default of GCC's and LLVM's run-times */
    if (!fp_token_is(token + 1, "("))
      continue;
    if (fp_token_is(token, "schedule") && threading.schedule)
      read_schedule(listing, token + 2, &threading);
    else if (fp_token_is(token, "num_threads"))
      threading.threads = number_at(listing, token + 2, FP_MAX_THREADS);
    else if (fp_token_is(token, "collapse"))
      threading.collapsed = number_at(listing, token + 2, FP_MAX_DEPTH);
  }
  threading.collapsed -= threading.collapsed > 0;
  return threading;
}

/* The nearest directive counts. */
static const fp_threading *threading_of(const fp_listing *listing, const fp_syntax *loop)
{
  for (const fp_token *token = fp_token_at(listing, fp_offset_of(loop));
       token > listing->tokens.items && token[-1].is_in_directive; token--) {
    if (!token[-1].starts_directive || !fp_token_is(token, "pragma") ||
        !fp_token_is(token + 1, "omp"))
      continue;
    fp_threading *threading = FP_NEW(&listing->file->arena, fp_threading);
    if (threading)
      *threading = read_clauses(listing, token + 2);
    return threading;
  }
  return NULL;
}

void fp_read_threading(const fp_listing *listing, fp_syntax *node)
{
  if (node->kind == CXCursor_ForStmt)
    node->threading = threading_of(listing, node);
  for (size_t i = 0; node->has_loop && i < node->children.count; i++)
    fp_read_threading(listing, node->children.items[i]);
}

bool fp_flags_reorder_sums(const char *const *flags, int count)
{
  static const struct {
    const char *flag;
    bool allows;
  } known[] = {{"-ffast-math", true},
               {"-Ofast", true},
               {"-ffp-model=fast", true},
               {"-fassociative-math", true},
               {"-funsafe-math-optimizations", true},
               {"-fno-fast-math", false},
               {"-fno-associative-math", false},
               {"-fno-unsafe-math-optimizations", false}};
  bool allowed = false;
  for (int i = 0; i < count; i++)
    for (size_t k = 0; k < FP_LENGTH(known); k++)
      allowed = strcmp(flags[i], known[k].flag) == 0 ? known[k].allows : allowed;
  return allowed;
}
