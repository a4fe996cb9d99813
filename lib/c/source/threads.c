#include "c/source/threads.h"

#include "c/source/preamble.h"

#include <stdlib.h>

/* These say nothing about the loop's body. "default(none)" would forbid naming another size. */
static bool is_harmless(const fp_token *clause)
{
  static const char *const words[] = {
      "parallel",    "for",         "private",   "firstprivate", "shared", "reduction", "schedule",
      "num_threads", "lastprivate", "proc_bind", "nowait",       "if",     ","};
  for (size_t i = 0; i < FP_LENGTH(words); i++)
    if (fp_token_is(clause, words[i]))
      return true;
  return fp_token_is(clause, "default") && fp_token_is(clause + 1, "(") &&
         fp_token_is(clause + 2, "shared");
}

/* Return how many loops "#pragma omp ..." shares out, or 0 if it may do anything else. */
static long loops_shared(const fp_token *hash)
{
  if (!fp_token_is(hash + 2, "omp"))
    return 0;
  long count = 1;
  bool is_for = false;
  int depth = 0;
  for (const fp_token *token = hash + 3; fp_continues_directive(token); token++) {
    depth += fp_token_is(token, "(") - fp_token_is(token, ")");
    if (depth || fp_token_is(token, ")"))
      continue;
    is_for |= fp_token_is(token, "for");
    if (fp_token_is(token, "collapse") && fp_token_is(token + 1, "(") && *token[2].text &&
        fp_token_is(token + 3, ")"))
      count = strtol(token[2].text, NULL, 0);
    else if (!is_harmless(token))
      return 0;
  }
  return is_for ? count : 0;
}

/* The directives above a loop may be alternatives under #if, so all of them count. */
static long loops_shared_from(const fp_listing *listing, const fp_token *below)
{
  long most = 0;
  for (const fp_token *token = below; token > listing->tokens.items && token[-1].is_in_directive;
       token--) {
    if (!token[-1].starts_directive || !fp_token_is(token, "pragma") ||
        fp_token_is(token + 1, "footprint") || fp_token_is(token + 1, "scop"))
      continue;
    long count = loops_shared(token - 1);
    if (!count)
      return 0;
    most = count > most ? count : most;
  }
  return most;
}

/* "collapsed" is the number of further loops that a directive above covers. */
static void mark(const fp_listing *listing, fp_symbol *function, fp_syntax *node, long collapsed,
                 bool is_switched_off)
{
  if (node->kind == CXCursor_ForStmt) {
    node->is_collapsed = collapsed > 0;
    if (!collapsed) {
      const fp_token *start = fp_token_at(listing, fp_offset_of(node));
      collapsed = loops_shared_from(listing, start);
      is_switched_off = !loops_shared_from(listing, fp_preamble_of(listing, start).first);
    }
    node->is_threaded = collapsed > 0;
    node->is_switched_off = node->is_threaded && is_switched_off;
    function->has_threads |= node->is_threaded;
    collapsed -= node->is_threaded;
  }
  for (size_t i = 0; node->has_loop && i < node->children.count; i++)
    mark(listing, function, node->children.items[i], collapsed, is_switched_off);
}

void fp_mark_threaded_loops(const fp_listing *listing, fp_symbol *function)
{
  mark(listing, function, function->definition, 0, false);
  fp_text_range body = fp_text_range_of(listing, function->definition);
  for (const fp_token *token = fp_token_at(listing, body.begin);
       *token->text && token->span.begin < body.end; token++)
    function->has_threads |= token->starts_directive && fp_token_is(token + 1, "pragma") &&
                             fp_token_is(token + 2, "omp") && !fp_token_is(token + 3, "simd");
}
