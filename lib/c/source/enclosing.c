/* Pragmas that reach a nest from a block, a function or the file around it. Those under any branch
 * of #if count, since any may be built. */
#include "c/source/written.h"

#include "c/source/directives.h"
#include "c/source/offload.h"

#include <string.h>

#define TEXT(listing, ...) fp_arena_printf(&(listing)->file->arena, __VA_ARGS__)

/* Does the pragma start with these words? */
static bool starts(const fp_token *hash, const char *first, const char *second, const char *third)
{
  return fp_is_one_of(hash + 2, first) && (!second || fp_is_one_of(hash + 3, second)) &&
         (!third || fp_is_one_of(hash + 4, third));
}

/* Pragmas above a statement. */

static bool moves_only_data(const fp_token *hash)
{
  return starts(hash, "omp", "target", "data enter exit update") ||
         starts(hash, "acc", "data host_data enter exit update wait init shutdown set declare",
                NULL);
}

static bool offloads(const fp_token *hash)
{
  return !moves_only_data(hash) &&
         (starts(hash, "omp", "target", NULL) || starts(hash, "offload", NULL, NULL) ||
          starts(hash, "acc", "kernels parallel serial loop", NULL));
}

static bool has_no_bearing(const fp_token *hash)
{
  return moves_only_data(hash) ||
         starts(hash, "footprint scop endscop message region endregion mark STDC", NULL, NULL) ||
         starts(hash, "push_macro pop_macro float_control fenv_access", NULL, NULL) ||
         starts(hash, "GCC clang", "diagnostic warning fp", NULL) ||
         starts(hash, "omp", "barrier flush taskwait taskyield threadprivate", NULL);
}

static bool shares_among_threads(const fp_token *hash)
{
  return starts(hash, "omp",
                "parallel for single master masked critical section sections task taskgroup scope",
                NULL);
}

/* Return the pragma before "token" among those above a statement, or NULL. */
static const fp_token *pragma_before(const fp_listing *listing, const fp_token *token)
{
  for (; token > listing->tokens.items && token[-1].is_in_directive; token--)
    if (token[-1].starts_directive && fp_token_is(token, "pragma"))
      return token - 1;
  return NULL;
}

/* Return the _Pragma, or the macro for one, that stands before "token"; or NULL. */
static const fp_token *operator_before(const fp_listing *listing, const fp_token *token)
{
  const fp_token *first = listing->tokens.items;
  while (token > first && token[-1].is_in_directive)
    token--;
  if (token == first)
    return NULL;
  token--;
  for (int depth = 0; token > first && (depth > 0 || fp_token_is(token, ")")); token--)
    depth += fp_token_is(token, ")") - fp_token_is(token, "(");
  bool is_operator = fp_token_is(token, "_Pragma") ||
                     fp_may_expand_to(listing->file->preprocessed, token->text, "_Pragma");
  return is_operator &&
                 !fp_has_only_own_operators(listing->file, token->span.begin, token->span.end)
             ? token
             : NULL;
}

static const fp_syntax *child_holding(const fp_syntax *node, const fp_syntax *inner)
{
  for (size_t i = 0; node != inner && i < node->children.count; i++)
    if (fp_syntax_contains(node->children.items[i], inner))
      return node->children.items[i];
  return NULL;
}

/* The new loops may name a size that the nest does not, such as the length of an array's rows. */
static const char *check_sharing(const fp_written_nest *nest, const fp_token *hash)
{
  const fp_listing *listing = nest->listing;
  const fp_token *clause = fp_find_in_directive(hash + 2, "default");
  if (clause && !(fp_token_is(clause + 1, "(") && fp_token_is(clause + 2, "shared")))
    return "an OpenMP 'default' clause limits the variables that new loops could use";
  bool is_unset = false;
  for (const fp_token *token = hash + 3; fp_continues_directive(token); token++) {
    if (fp_token_is(token + 1, "("))
      is_unset = fp_is_one_of(token, "private lastprivate reduction in_reduction linear");
    const fp_symbol_list *sizes = &nest->origin->parameters;
    for (size_t i = 0; is_unset && i < sizes->count; i++)
      if (fp_token_is(token, sizes->items[i]->name) &&
          !fp_has_symbol(&nest->variables, sizes->items[i]))
        return TEXT(listing, "OpenMP gives each thread its own '%s', which new loops would read",
                    token->text);
  }
  return NULL;
}

static const char *check_pragma(const fp_written_nest *nest, const fp_token *hash)
{
  if (shares_among_threads(hash))
    return check_sharing(nest, hash);
  return has_no_bearing(hash) ? NULL : "another tool's pragma applies to a block around it";
}

static const char *check_blocks(const fp_written_nest *nest)
{
  const fp_listing *listing = nest->listing;
  const fp_syntax *own = fp_parts_of(nest->origin).items[0];
  for (const fp_syntax *node = child_holding(nest->origin->function->definition, own);
       node && node != own; node = child_holding(node, own)) {
    const fp_token *start = fp_token_at(listing, fp_offset_of(node));
    for (const fp_token *hash = pragma_before(listing, start); hash;
         hash = pragma_before(listing, hash)) {
      const char *reason = check_pragma(nest, hash);
      if (reason)
        return fp_at_line(nest, reason, hash->span.begin);
    }
    const fp_token *made = operator_before(listing, start);
    if (made)
      return fp_at_line(nest, "a _Pragma applies to a block around it", made->span.begin);
  }
  return NULL;
}

/* Device code. */

static bool is_offloaded(const fp_listing *listing, const fp_symbol *function,
                         const fp_syntax *inner)
{
  for (const fp_syntax *node = function->definition; node; node = child_holding(node, inner))
    for (const fp_token *hash = pragma_before(listing, fp_token_at(listing, fp_offset_of(node)));
         hash; hash = pragma_before(listing, hash))
      if (offloads(hash))
        return true;
  return false;
}

/* Without a list, "declare target" covers the declarations up to its end, and "routine" one. */
static bool declares_for_device(const fp_token *hash, const char *name)
{
  bool is_routine = starts(hash, "acc", "routine", NULL);
  bool has_begin = starts(hash, "omp", "begin", "declare") && fp_token_is(hash + 5, "target");
  if (!is_routine && !has_begin && !starts(hash, "omp", "declare", "target"))
    return false;
  if (is_routine ? fp_token_is(hash + 4, "(") : !has_begin && fp_continues_directive(hash + 5))
    return fp_find_in_directive(hash + 2, name) != NULL;
  int depth = 0, open = 1;
  for (const fp_token *token = hash + 1; open && *token->text; token++) {
    if (token->starts_directive && fp_token_is(token + 1, "pragma") && !is_routine)
      open += (starts(token, "omp", "declare", "target") && !fp_continues_directive(token + 5)) +
              starts(token, "omp", "begin", "declare") - starts(token, "omp", "end", "declare");
    if (token->is_in_directive)
      continue;
    if (!depth && fp_token_is(token, name))
      return true;
    depth += fp_token_is(token, "{") - fp_token_is(token, "}");
    open -= is_routine && fp_is_one_of(token, "; {");
  }
  return false;
}

static const fp_symbol *caller_at(const fp_file *file, const fp_syntax *call)
{
  for (size_t i = 0; i < file->functions.count; i++)
    if (fp_syntax_contains(file->functions.items[i]->definition, call))
      return file->functions.items[i];
  return NULL;
}

/* Is it named other than in a call that a tree shows: in a header's function, a skipped branch, a
 * pragma or an address? Any of those may be for the device. */
static bool has_unseen_use(const fp_preprocessed *all, const fp_symbol *function)
{
  size_t uses = 0;
  for (size_t i = 0; i < all->inclusions.count; i++) {
    const fp_token_list *tokens = &all->inclusions.items[i]->tokens;
    int depth = 0;
    for (const fp_token *token = tokens->items; token < tokens->items + tokens->count; token++) {
      depth += fp_token_is(token, "{") - fp_token_is(token, "}");
      if (!fp_token_is(token, function->name) || (depth <= 0 && !token->is_in_directive))
        continue;
      if (all->inclusions.items[i] != all->main || token->is_in_directive)
        return true;
      uses++;
    }
  }
  return uses > function->calls.count;
}

/* What device code calls is compiled for the device too. */
static bool is_device_function(const fp_listing *listing, const fp_symbol *function,
                               fp_symbol_list *seen)
{
  const fp_preprocessed *all = listing->file->preprocessed;
  fp_add_symbol(&listing->file->arena, seen, (fp_symbol *)function);
  if (has_unseen_use(all, function))
    return true;
  for (size_t i = 0; i < all->pragmas.count; i++)
    if (declares_for_device(all->pragmas.items[i].hash, function->name))
      return true;
  for (size_t i = 0; i < function->calls.count && !listing->file->arena.failed; i++) {
    const fp_symbol *caller = caller_at(listing->file, function->calls.items[i]);
    if (caller && (is_offloaded(listing, caller, function->calls.items[i]) ||
                   (!fp_has_symbol(seen, caller) && is_device_function(listing, caller, seen))))
      return true;
  }
  return false;
}

static bool is_device_code(const fp_written_nest *nest)
{
  const fp_symbol *function = nest->origin->function;
  return fp_find_offloading(nest->listing)->is_present &&
         (is_offloaded(nest->listing, function, fp_parts_of(nest->origin).items[0]) ||
          is_device_function(nest->listing, function, &(fp_symbol_list){0}));
}

/* The floating-point environment. */

/* Return the word that switches access to it on or off, or NULL. */
static const fp_token *environment_switch(const fp_token *hash)
{
  bool is_switch =
      starts(hash, "STDC", "FENV_ACCESS", NULL) || starts(hash, "fenv_access", NULL, NULL) ||
      starts(hash, "float_control", "(", "except") ||
      (starts(hash, "clang", "fp", NULL) && fp_find_in_directive(hash + 2, "exceptions"));
  return is_switch ? fp_find_in_directive(hash + 2, "ON on strict maytrap OFF off DEFAULT ignore")
                   : NULL;
}

/* It lasts to the end of its block, or of the translation unit. */
static bool reaches(fp_pragma_line pragma, const fp_inclusion *main, unsigned offset)
{
  int depth = 0;
  for (const fp_token *token = pragma.hash;
       depth >= 0 && *token->text && (pragma.inclusion != main || token->span.begin < offset);
       token++)
    if (!token->is_in_directive && fp_is_taken(fp_context_of(pragma.inclusion, token).branch))
      depth += fp_token_is(token, "{") - fp_token_is(token, "}");
  return depth >= 0;
}

static bool has_floating_point(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (has_floating_point(node->children.items[i]))
      return true;
  return node->type.kind == FP_TYPE_FLOATING;
}

static bool may_trap_in_order(const fp_written_nest *nest)
{
  const fp_preprocessed *all = nest->listing->file->preprocessed;
  const fp_token *start = fp_token_at(&(fp_listing){.tokens = all->main->tokens}, nest->span.begin);
  size_t moment = fp_context_of(all->main, start).moment;
  bool is_on = false;
  for (size_t i = 0; i < all->pragmas.count; i++) {
    fp_pragma_line pragma = all->pragmas.items[i];
    fp_context context = fp_context_of(pragma.inclusion, pragma.hash);
    const fp_token *word = context.moment < moment ? environment_switch(pragma.hash) : NULL;
    if (word && reaches(pragma, all->main, nest->span.begin))
      is_on = fp_is_one_of(word, "ON on strict maytrap") || (is_on && !fp_is_taken(context.branch));
  }
  return is_on && has_floating_point(nest->origin->first);
}

const char *fp_check_enclosing(const fp_written_nest *nest)
{
  if (!fp_preprocessed_read(nest->listing->file))
    return "memory ran out";
  if (is_device_code(nest))
    return "it is compiled for an accelerator, which tiles for a CPU's caches do not suit";
  if (fp_find_offloading(nest->listing)->is_hidden)
    return "it may be compiled for an accelerator: a macro, an attribute or a variant marks some "
           "of the file for one";
  if (may_trap_in_order(nest))
    return "a pragma lets the program observe the order of its floating-point exceptions";
  return check_blocks(nest);
}
