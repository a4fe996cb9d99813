#include "c/source/run.h"

#include "c/source/extract.h"
#include "c/source/fragments.h"
#include "c/source/preamble.h"
#include "c/source/storage.h"

#include <string.h>

static fp_syntax_list siblings(const fp_syntax *node, const fp_syntax *first, const fp_syntax *last)
{
  fp_syntax **children = node->children.items;
  for (size_t i = 0; i < node->children.count; i++) {
    if (children[i] != first && fp_syntax_contains(children[i], first))
      return siblings(children[i], first, last);
    for (size_t end = i; children[i] == first && end < node->children.count; end++)
      if (children[end] == last && node->kind == CXCursor_CompoundStmt)
        return (fp_syntax_list){children + i, end + 1 - i, 0};
  }
  return (fp_syntax_list){0};
}

fp_syntax_list fp_run_statements(const fp_region *first, const fp_region *last)
{
  const fp_region_origin *from = first->origin, *to = last->origin;
  return siblings(from->function->definition, from->first, to->first);
}

static bool may_stand_between(const fp_syntax *node)
{
  return fp_is_store(node) || node->kind == CXCursor_NullStmt;
}

static bool is_literal(const fp_syntax *node)
{
  node = fp_without_casts(node);
  if (node->unary == CXUnaryOperator_Minus)
    return is_literal(node->children.items[0]);
  return node->kind == CXCursor_FloatingLiteral || node->kind == CXCursor_IntegerLiteral;
}

/* Whether it means the same at the start of a run, as "double sum = 0;" does. */
static bool can_go_first(const fp_syntax *node)
{
  for (size_t i = 0; node->kind == CXCursor_DeclStmt && i < node->children.count; i++) {
    const fp_syntax *own = node->children.items[i];
    const fp_symbol *variable = own->kind == CXCursor_VarDecl ? own->symbol : NULL;
    if (!variable || variable->is_static || variable->is_address_taken ||
        (variable->type.kind != FP_TYPE_INTEGER && variable->type.kind != FP_TYPE_FLOATING) ||
        (variable->definition && !is_literal(variable->definition)))
      return false;
  }
  return node->kind == CXCursor_DeclStmt;
}

bool fp_are_neighbours(const fp_listing *listing, const fp_region *a, const fp_region *b)
{
  fp_syntax_list run = fp_run_statements(a, b);
  for (size_t i = 1; i + 1 < run.count; i++)
    if (!may_stand_between(run.items[i]) && !can_go_first(run.items[i]))
      return false;
  /* A header that governs the first nest alone would govern the whole block. */
  if (!run.count || fp_may_follow_fragment(listing, fp_offset_of(run.items[0])))
    return false;
  const fp_token *first = fp_token_at(listing, fp_text_range_of(listing, run.items[0]).end);
  const fp_token *token = fp_token_at(listing, fp_offset_of(run.items[run.count - 1]));
  for (const fp_token *preamble = fp_preamble_of(listing, token).first; token-- > first;)
    if (token->starts_directive && (token < preamble || fp_token_is(token + 2, "footprint")))
      return false;
  return true;
}

static bool share_an_array(const fp_region *a, const fp_region *b)
{
  for (size_t i = 0; i < a->arrays.count; i++)
    for (size_t j = 0; j < b->arrays.count; j++)
      if (a->arrays.items[i]->origin == b->arrays.items[j]->origin)
        return true;
  return false;
}

bool fp_is_parted_by_declaration(const fp_region *a, const fp_region *b)
{
  fp_syntax_list run = fp_run_statements(a, b);
  bool declares = false;
  for (size_t i = 1; i + 1 < run.count; i++) {
    if (run.items[i]->kind == CXCursor_DeclStmt)
      declares |= !can_go_first(run.items[i]);
    else if (!may_stand_between(run.items[i]))
      return false;
  }
  return declares && share_an_array(a, b);
}

fp_region *fp_read_run(const fp_listing *listing, const fp_region *like, fp_syntax_list statements)
{
  const fp_region_origin *origin = like->origin;
  fp_syntax_list kept = {0}, raised = {0};
  for (size_t i = 0; i < statements.count; i++) {
    fp_syntax_list *list = statements.items[i]->kind == CXCursor_DeclStmt ? &raised : &kept;
    if (!FP_PUSH(&listing->file->arena, *list, statements.items[i]))
      return NULL;
  }
  fp_refusal refusal;
  fp_region *region = fp_extract(like->isl, listing->file, (fp_symbol *)origin->function,
                                 kept.items, kept.count, &refusal);
  if (region)
    ((fp_region_origin *)region->origin)->raised = raised;
  return region;
}

static bool is_read(const fp_mention *mention)
{
  const fp_token *next = mention->name + 1;
  for (unsigned d = 0; d < mention->subscripts; d++)
    next = fp_skip_token(next);
  return mention->kind == FP_MENTION_ELEMENT && !fp_token_is(next, "=");
}

static bool is_read_only_in(const fp_storage *storage, fp_text_range span)
{
  for (size_t i = 0; i < storage->mentions.count; i++) {
    const fp_mention *mention = &storage->mentions.items[i];
    unsigned offset = mention->name->span.begin;
    if (is_read(mention) && (offset < span.begin || offset >= span.end))
      return false;
  }
  return !storage->array->obstacle.reason;
}

void fp_mark_non_escaping(const fp_listing *listing, fp_storage_file **survey,
                          const fp_region *region)
{
  const fp_syntax *own = ((const fp_region_origin *)region->origin)->first;
  const fp_syntax *first = own, *last = own;
  if (own->kind == CXCursor_CompoundStmt) {
    first = own->children.items[0];
    last = own->children.items[own->children.count - 1];
  }
  fp_text_range span = {fp_text_range_of(listing, first).begin,
                        fp_text_range_of(listing, last).end};
  for (size_t i = 0; i < region->arrays.count; i++) {
    fp_symbol *variable = region->arrays.items[i]->origin;
    if (variable->function || variable->is_aliased)
      continue;
    if (!*survey)
      *survey = fp_survey_file(listing->file, &listing->file->arena);
    const fp_storage *storage = *survey ? fp_storage_of(*survey, variable, false) : NULL;
    region->arrays.items[i]->is_non_escaping = storage && is_read_only_in(storage, span);
  }
}

/* Could a loop or a longjmp in "node" lead to "inner" again? */
static bool may_repeat(const fp_syntax *node, const fp_syntax *inner)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (may_repeat(node->children.items[i], inner))
      return true;
  if (node->kind == CXCursor_DeclRefExpr && node->symbol)
    return strstr(node->symbol->name, "setjmp") || strcmp(node->symbol->name, "getcontext") == 0;
  return (node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
          node->kind == CXCursor_DoStmt) &&
         node->first < inner->first && fp_syntax_contains(node, inner);
}

bool fp_may_read_earlier_run(const fp_region *region)
{
  const fp_region_origin *origin = region->origin;
  if (!origin->may_be_inexact)
    return false;
  const fp_syntax *body = origin->function->definition;
  bool repeats = may_repeat(body, origin->first) || fp_has_entry_point(body) ||
                 fp_has_unparsed_flow(origin->function);
  for (size_t i = 0; i < region->arrays.count; i++) {
    const fp_symbol *variable = region->arrays.items[i]->origin;
    if (region->arrays.items[i]->is_non_escaping && (repeats || variable->is_static))
      return true;
  }
  return false;
}
