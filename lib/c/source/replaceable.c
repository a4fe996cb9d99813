/* Which references have text that a buffer's element or a variable can stand for. */
#include "c/source/builder.h"
#include "c/source/written.h"

static bool names_outside(const fp_syntax *node, const fp_syntax *part, const fp_symbol *variable)
{
  for (size_t i = 0; node != part && i < node->children.count; i++)
    if (names_outside(node->children.items[i], part, variable))
      return true;
  return fp_named_variable(node) == variable;
}

/* Does the reference, like "*p++", move a walker that the rest of its statement names? */
static bool moves_for_others(const fp_written_nest *nest, const fp_reference *reference)
{
  const fp_symbol_list *walkers = &nest->origin->walkers;
  const fp_syntax *node = reference->origin;
  for (size_t i = 0; node->children.count && i < walkers->count; i++)
    if (fp_is_written(walkers->items[i], node->first, node->last) &&
        names_outside(reference->statement->origin, node, walkers->items[i]))
      return true;
  return false;
}

fp_text_range fp_replaceable_span(const fp_written_nest *nest, const fp_reference *reference)
{
  /* A field has not its array's type, and a call may do more than load. */
  const fp_syntax *node = reference->origin;
  if (node->kind == CXCursor_CallExpr || fp_holds_structures(reference->array->origin) ||
      moves_for_others(nest, reference))
    return (fp_text_range){0};
  fp_text_range whole = nest->statements[reference->statement->index].span;
  fp_text_range span =
      fp_reference_span(nest->listing, reference->statement->origin, reference->origin);
  return span.begin >= whole.begin && span.end <= whole.end ? span : (fp_text_range){0};
}

fp_text_range fp_addend_span(const fp_written_nest *nest, const fp_reference *write)
{
  const fp_syntax *addend = fp_signed_addend(write);
  return addend ? fp_own_span(nest->listing, write->statement->origin, addend) : (fp_text_range){0};
}

/* A write that keeps its order holds the reads too. */
static void keep_unwritable_sums(const fp_written_nest *nest, fp_reference_list all)
{
  for (size_t i = 0; i < all.count; i++)
    if (fp_signed_addend(all.items[i]) && !fp_addend_span(nest, all.items[i]).end)
      all.items[i]->reduction = FP_NO_REDUCTION;
}

void fp_pin_references(const fp_written_nest *nest)
{
  const fp_reference_list all = nest->region->references;
  for (size_t i = 0; i < all.count; i++)
    all.items[i]->is_pinned = !fp_replaceable_span(nest, all.items[i]).end;
  keep_unwritable_sums(nest, all);
  keep_unwritable_sums(nest, nest->region->scalar_references);
}
