/* Loops that a pragma declares free of dependences, ours or the user's. There compilers may move a
 * strided access past an earlier store of the same iteration (see optimize/loops/lanes.h). A group
 * makes its members strided, so an array that such a loop writes and then uses again must stay
 * alone. */
#include "c/source/storage.h"

#include <string.h>

/* Clang also vouches for an OpenMP loop with any schedule but the plain static one. */
static bool says_independent(fp_arena *arena, const fp_token *begin, const fp_token *end)
{
  static const char *const words[] = {"simd",       "ivdep",    "assume_safety",
                                      "concurrent", "omp loop", "parallel loop"};
  const char *text = fp_spaced_text(arena, begin, end);
  for (size_t i = 0; i < FP_LENGTH(words); i++)
    if (strstr(text, words[i]))
      return true;
  return strstr(text, "schedule") && !strstr(text, "schedule(static)");
}

static bool defines_independent(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition;
  const fp_storage_file *f = data;
  return says_independent(f->arena, macro.body, macro.end);
}

/* Look at all that lies between the loop and the statement before it, under any branch of #if. */
static bool is_vouched_for(const fp_storage_file *f, const fp_syntax *loop)
{
  const fp_token *start = fp_token_at(&f->listing, fp_offset_of(loop)), *first = start;
  while (first > f->listing.tokens.items &&
         (first[-1].is_in_directive || !fp_is_one_of(first - 1, "; { }")))
    first--;
  const fp_token *end = fp_starts_in_macro(loop) ? fp_after_arguments(start) : start;
  for (const fp_token *token = first; token < end; token++)
    if (token->kind == CXToken_Identifier &&
        fp_any_definition(f->preprocessed, token->text, defines_independent, f))
      return true;
  return says_independent(f->arena, first, end);
}

typedef struct {
  fp_storage_file *f;
  fp_symbol_list written; /* so far in an iteration */
  fp_symbol_list called;  /* from any such loop */
} scanner;

static void keep_alone(const scanner *s, fp_symbol *variable)
{
  fp_storage *own = fp_storage_of(s->f, variable, false);
  if (own && !own->why_alone)
    own->why_alone = fp_arena_printf(s->f->survey.arena,
                                     "a loop marked for vectors writes %s and uses it again, which "
                                     "compilers could reorder in a group",
                                     own->array->name);
}

static fp_symbol *array_under(const fp_syntax *target)
{
  while (target->children.count && !fp_named_variable(target))
    target = target->children.items[0];
  return fp_named_variable(target);
}

/* "repeats": an iteration may run the node more than once, as after unrolling or inlining. */
static void scan(scanner *s, const fp_syntax *node, bool repeats)
{
  for (size_t i = 0; i < node->children.count; i++)
    scan(s, node->children.items[i], repeats || fp_is_loop(node));
  fp_symbol *named = fp_named_variable(node);
  if (named && fp_has_symbol(&s->written, named))
    keep_alone(s, named);
  fp_symbol *target = fp_is_store(node) ? array_under(node->children.items[0]) : NULL;
  if (target && repeats)
    keep_alone(s, target);
  else if (target)
    fp_add_symbol(s->f->arena, &s->written, target);
  if (node->kind != CXCursor_CallExpr || !node->symbol || !node->symbol->definition)
    return;
  /* The function may use what has been written. */
  for (size_t i = 0; i < s->written.count; i++)
    if (s->written.items[i]->is_static)
      keep_alone(s, s->written.items[i]);
  if (fp_has_symbol(&s->called, node->symbol))
    return;
  fp_add_symbol(s->f->arena, &s->called, node->symbol);
  scan(s, node->symbol->definition, true);
}

static void find_loops(scanner *s, const fp_syntax *node)
{
  bool is_vouched = fp_is_loop(node) && is_vouched_for(s->f, node);
  s->written.count = 0;
  for (size_t i = 0; i < node->children.count; i++)
    if (is_vouched)
      scan(s, node->children.items[i], false);
    else
      find_loops(s, node->children.items[i]);
}

void fp_check_vouched_loops(fp_storage_file *f)
{
  scanner s = {.f = f};
  const fp_file *file = f->listing.file;
  for (size_t i = 0; i < file->functions.count; i++)
    find_loops(&s, file->functions.items[i]->definition);
}
