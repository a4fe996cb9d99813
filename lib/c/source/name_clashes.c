/* Variables of a nest that share a name, which new loops could not tell apart. */
#include "c/source/written.h"

#include <string.h>

static bool is_iterator(const fp_region *region, const fp_symbol *variable)
{
  for (size_t i = 0; i < region->loops.count; i++)
    if (region->loops.items[i]->origin == variable)
      return true;
  return false;
}

/* Is "inner" declared within the block that declares "outer"? */
static bool hides(const fp_syntax *node, const fp_symbol *inner, const fp_symbol *outer)
{
  for (size_t i = 0; i < node->children.count; i++) {
    const fp_syntax *child = node->children.items[i];
    if (fp_is_declared_in(outer, child))
      return child->kind == CXCursor_DeclStmt ? fp_is_declared_in(inner, node)
                                              : hides(child, inner, outer);
  }
  return false;
}

/* Such as the third pointer of a swap. */
static bool is_left_out(const fp_written_nest *nest, const fp_symbol *variable)
{
  const fp_region_origin *origin = nest->origin;
  for (size_t i = 0; i < origin->values.count; i++)
    if (origin->values.items[i].variable == variable)
      return false;
  return fp_has_symbol(&origin->walkers, variable) && fp_is_declared_in(variable, origin->first) &&
         !is_iterator(nest->region, variable);
}

/* Iterators and temporaries are declared again around each statement, so loops side by side may
 * share their names. So may local scalars, which are renamed. */
static bool may_share_name(const fp_written_nest *nest, const fp_symbol *a, const fp_symbol *b)
{
  const fp_region *region = nest->region;
  if (is_iterator(region, a) || is_iterator(region, b))
    return is_iterator(region, a) && is_iterator(region, b);
  const fp_syntax *own = nest->origin->first;
  const fp_symbol_list *temporaries = &nest->origin->temporaries;
  return a->type.kind != FP_TYPE_ARRAY && b->type.kind != FP_TYPE_ARRAY &&
         fp_is_declared_in(a, own) && fp_is_declared_in(b, own) &&
         fp_has_symbol(temporaries, a) == fp_has_symbol(temporaries, b) && !fp_is_constant(a) &&
         !fp_is_constant(b) && !hides(own, a, b) && !hides(own, b, a);
}

static const char *check_iterators(const fp_written_nest *nest)
{
  const fp_region *region = nest->region;
  for (size_t i = 0; i < region->loops.count; i++) {
    const fp_symbol *iterator = region->loops.items[i]->origin;
    for (const fp_loop *outer = region->loops.items[i]->parent; outer; outer = outer->parent)
      if (strcmp(((const fp_symbol *)outer->origin)->name, iterator->name) == 0)
        return fp_arena_printf(&nest->listing->file->arena,
                               "two nested loops call their iterators '%s'", iterator->name);
    for (size_t s = 0; s < region->scalars.count; s++)
      if (region->scalars.items[s]->origin == iterator)
        return fp_arena_printf(&nest->listing->file->arena, "a statement sets the iterator '%s'",
                               iterator->name);
  }
  return NULL;
}

const char *fp_check_names(const fp_written_nest *nest)
{
  const fp_symbol_list *all = &nest->variables;
  for (size_t i = 0; i < all->count; i++)
    for (size_t j = 0; j < i; j++)
      if (strcmp(all->items[i]->name, all->items[j]->name) == 0 &&
          !is_left_out(nest, all->items[i]) && !is_left_out(nest, all->items[j]) &&
          !may_share_name(nest, all->items[i], all->items[j]))
        return fp_arena_printf(&nest->listing->file->arena, "two of its variables are called '%s'",
                               all->items[i]->name);
  return check_iterators(nest);
}
