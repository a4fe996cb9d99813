/* "w = b[k];" before inner loops ties them to the loop that sets w. If the nest never writes b,
 * each use can load the element itself, as the plugin's do. The check before the new loops then
 * finds that nothing else writes it. */
#include "c/source/flow.h"
#include "c/source/referents.h"
#include "c/source/respelling.h"

#include <string.h>

typedef struct {
  const fp_syntax *statement; /* a declaration or an assignment */
  const fp_symbol *variable;
  const fp_syntax *element;
  const fp_syntax *body; /* of the loop that holds the statement directly */
} scalar_load;

static bool is_only_read(const fp_region *region, const fp_array *array)
{
  for (size_t i = 0; i < region->references.count; i++)
    if (region->references.items[i]->array == array &&
        region->references.items[i]->kind == FP_WRITE)
      return false;
  return true;
}

static CXType plain_type(const fp_syntax *node)
{
  return fp_unqualified(clang_getCanonicalType(clang_getCursorType(node->cursor)));
}

static bool holds_directly(const fp_syntax *block, const fp_syntax *statement)
{
  for (size_t i = 0; block->kind == CXCursor_CompoundStmt && i < block->children.count; i++) {
    const fp_syntax *each = block->children.items[i];
    if (each == statement ||
        (each->kind == CXCursor_DeclStmt && fp_syntax_contains(each, statement)))
      return true;
  }
  return false;
}

/* Its variable is NULL unless the statement only copies such an element to a scalar of its type. */
static scalar_load read_load(const fp_respeller *self, const fp_region *region,
                             const fp_statement *statement)
{
  const fp_syntax *node = statement->origin;
  if (!node || !statement->depth || statement->references.count != 1 ||
      statement->scalars.count != 1 || !is_only_read(region, statement->references.items[0]->array))
    return (scalar_load){0};
  const fp_syntax *loop = fp_loop_around(region, statement, statement->depth - 1);
  scalar_load load = {node, statement->scalars.items[0]->array->origin,
                      statement->references.items[0]->origin,
                      loop ? fp_parts_of_loop(self->file, loop).body : NULL};
  bool copies = node->kind == CXCursor_VarDecl ? node->symbol->definition == load.element
                                               : node->binary == CXBinaryOperator_Assign &&
                                                     node->children.items[1] == load.element;
  return copies && load.element->kind != CXCursor_CallExpr && load.body &&
                 holds_directly(load.body, node) &&
                 clang_equalTypes(plain_type(load.element), plain_type(node))
             ? load
             : (scalar_load){0};
}

static bool declares_any(const fp_syntax *node, size_t after, fp_referent_list names)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (declares_any(node->children.items[i], after, names))
      return true;
  for (size_t i = 0; node->kind == CXCursor_VarDecl && node->first > after && i < names.count; i++)
    if (strcmp(names.items[i].name, node->symbol->name) == 0)
      return true;
  return false;
}

/* Does the element's text give the variable's value from the statement to the end of the body, and
 * is that all that reads it? */
static bool can_forward(const fp_respeller *self, scalar_load load)
{
  fp_referent_list names = {0};
  fp_add_referents(self->file, load.element->cursor, &names);
  return fp_is_private(load.variable) &&
         !fp_is_written(load.variable, load.statement->last + 1, load.body->last) &&
         !declares_any(load.body, load.statement->last, names) &&
         fp_dies_with(self, load.variable, load.body);
}

typedef struct {
  fp_respeller *respeller;
  scalar_load load;
  const char *value;
  bool is_in_macro, is_in_inner_loop;
} use_search;

static void replace_uses(use_search *self, const fp_syntax *node, bool is_inner)
{
  for (size_t i = 0; i < node->children.count; i++)
    replace_uses(self, node->children.items[i], is_inner || fp_is_loop(node));
  if (fp_named_variable(node) != self->load.variable || node->first <= self->load.statement->last)
    return;
  const fp_token *name = fp_token_at(self->respeller->listing, fp_offset_of(node));
  self->is_in_macro |= fp_starts_in_macro(node) || !fp_token_is(name, self->load.variable->name);
  self->is_in_inner_loop |= is_inner;
  FP_PUSH(&self->respeller->file->arena, self->respeller->found,
          (fp_respelling){FP_LOAD_FORWARDED, name->span, self->value});
}

/* Return how many tokens from "first" to the end of the body could name the variable, in any build.
 */
static size_t count_mentions(const fp_respeller *self, scalar_load load, const fp_token *first)
{
  const fp_token *end = fp_token_at(self->listing, fp_text_range_of(self->listing, load.body).end);
  size_t count = 0;
  for (const fp_token *token = first; token < end; token++)
    count += token->kind == CXToken_Identifier &&
             (fp_token_is(token, load.variable->name) || fp_may_paste(self->all, token->text) ||
              fp_may_expand_to(self->all, token->text, load.variable->name));
  return count;
}

/* A declaration stays, without its value. A variable from outside is named in a cast. Either way,
 * the nest goes on depending on its type. */
static void forward(fp_respeller *self, const fp_syntax *nest, scalar_load load)
{
  fp_arena *arena = &self->file->arena;
  fp_spelt_statement value = fp_spell_expression(self, load.element);
  bool declares = load.statement->kind == CXCursor_VarDecl;
  if (!value.node || !fp_token_is(value.begin - 1, "=") ||
      !fp_token_is(value.begin - 2, load.variable->name) || !fp_is_one_of(value.end, "; ,") ||
      clang_getCursorType(load.variable->cursor).kind == CXType_Auto)
    return;
  const char *text = fp_spaced_text(arena, value.begin, value.end);
  if (!fp_is_declared_in(load.variable, nest))
    text = fp_arena_printf(arena, "((__typeof__(%s))%s)", load.variable->name, text);
  else if (load.element->unary)
    text = fp_arena_printf(arena, "(%s)", text);
  size_t before = self->found.count;
  fp_text_range removed = {value.begin[declares ? -1 : -2].span.begin, value.end[-1].span.end};
  FP_PUSH(arena, self->found, (fp_respelling){FP_LOAD_FORWARDED, removed, " "});
  use_search uses = {self, load, .value = text};
  replace_uses(&uses, load.body, false);
  if (uses.is_in_macro || !uses.is_in_inner_loop ||
      count_mentions(self, load, value.end) != self->found.count - before - 1)
    self->found.count = before;
}

void fp_forward_loads(fp_respeller *self, const fp_region *region)
{
  const fp_region_origin *origin = region->origin;
  for (size_t i = 0; !origin->walkers.count && i < region->statements.count; i++) {
    scalar_load load = read_load(self, region, region->statements.items[i]);
    if (load.variable && can_forward(self, load))
      forward(self, origin->first, load);
  }
}
