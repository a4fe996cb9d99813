#include "c/source/respelling.h"

#include "c/source/flow.h"
#include "c/source/referents.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* In any build. */
static bool is_macro(const fp_respeller *self, const char *word)
{
  size_t macros = 0;
  fp_definitions_of(self->listing, word, &macros);
  return macros || fp_events_of(self->all, word).count;
}

const char *fp_unused_word(const fp_respeller *self, const char *wish)
{
  const char *word = wish;
  for (unsigned n = 2; !self->file->arena.failed; n++) {
    if (!is_macro(self, word) && !fp_is_identifier(self->words, word) &&
        !FP_HAS_STRING(self->used, word))
      break;
    word = fp_arena_printf(&self->file->arena, "%s%u", wish, n);
  }
  return word;
}

fp_spelt_statement fp_spell_expression(const fp_respeller *self, const fp_syntax *node)
{
  fp_text_range span = fp_own_span(self->listing, self->function->definition, node);
  if (!span.end)
    return (fp_spelt_statement){0};
  const fp_token *begin = fp_token_at(self->listing, span.begin);
  const fp_token *end = fp_token_at(self->listing, span.end);
  for (const fp_token *token = begin; token < end; token++)
    if (token->is_in_directive)
      return (fp_spelt_statement){0};
  return (fp_spelt_statement){node, begin, end};
}

fp_spelt_statement fp_spell_statement(const fp_respeller *self, const fp_syntax *node)
{
  fp_spelt_statement own = fp_spell_expression(self, node);
  if (!own.node)
    return own;
  own.end += !fp_is_one_of(own.end - 1, "; }") && fp_token_is(own.end, ";");
  return fp_is_one_of(own.end - 1, "; }") ? own : (fp_spelt_statement){0};
}

const char *fp_expression_text(const fp_respeller *self, const fp_syntax *node)
{
  fp_spelt_statement own = fp_spell_expression(self, node);
  return own.node ? fp_spaced_text(&self->file->arena, own.begin, own.end) : "";
}

bool fp_dies_with(const fp_respeller *self, const fp_symbol *variable, const fp_syntax *statement)
{
  return fp_is_declared_in(variable, statement) ||
         !fp_is_live_after(self->function, variable, statement);
}

bool fp_would_lose_macro(const fp_respeller *self, fp_spelt_statement text, fp_syntax_list kept)
{
  for (const fp_token *token = text.begin; token < text.end; token++) {
    bool is_lost = token->is_in_directive || is_macro(self, token->text);
    for (size_t i = 0; is_lost && i < kept.count; i++) {
      fp_spelt_statement own = fp_spell_expression(self, kept.items[i]);
      is_lost = !own.node || token < own.begin || token >= own.end;
    }
    if (is_lost)
      return true;
  }
  return false;
}

const fp_syntax *fp_loop_around(const fp_region *region, const fp_statement *statement,
                                unsigned depth)
{
  const fp_syntax *node = ((const fp_region_origin *)region->origin)->first;
  while (node && (!fp_is_loop(node) || depth-- > 0))
    node = fp_child_towards(node, statement->origin);
  return node;
}

static enum CXChildVisitResult add_declared(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  fp_respeller *self = data;
  if (clang_isDeclaration(cursor.kind))
    FP_PUSH(&self->file->arena, self->declared,
            fp_file_string(self->file, clang_getCursorSpelling(cursor)));
  return CXChildVisit_Recurse;
}

void fp_list_names(fp_respeller *self)
{
  if (self->used.count)
    return;
  fp_arena *arena = &self->file->arena;
  CXCursor definition = fp_symbol_declaration(self->function);
  fp_referent_list referents = {0};
  fp_add_referents(self->file, definition, &referents);
  fp_visit_children(definition, add_declared, self);
  for (size_t i = 0; i < referents.count; i++)
    FP_PUSH(arena, self->used, referents.items[i].name);
  for (size_t i = 0; i < self->declared.count; i++)
    FP_PUSH(arena, self->used, self->declared.items[i]);
}

static void respell(fp_respeller *self, const fp_syntax *node, const fp_syntax *body)
{
  fp_list_names(self);
  fp_spelt_statement statement = fp_spell_statement(self, node);
  if (!statement.node)
    return;
  fp_respelling own = self->may_inline ? (fp_respelling){.text = fp_inlined_text(self, statement)}
                                       : fp_respell_test(self, statement, body);
  own.span = (fp_text_range){statement.begin->span.begin, statement.end[-1].span.end};
  if (own.text)
    FP_PUSH(&self->file->arena, self->found, own);
}

static bool holds_loop(const fp_file *file, const fp_syntax *loop)
{
  const fp_syntax *body = fp_parts_of_loop(file, loop).body;
  return body && body->has_loop;
}

/* "loop" is the innermost one around the node, or NULL if a call in it rules it out. */
static void search(fp_respeller *self, const fp_syntax *node, const fp_syntax *loop)
{
  if (!node || (node->has_loop && fp_is_rewritten(self->file, node)))
    return;
  const fp_syntax *body = loop ? fp_parts_of_loop(self->file, loop).body : NULL;
  bool is_simple = node->kind == CXCursor_DeclStmt || clang_isExpression(node->kind);
  if (loop && (self->may_inline ? is_simple && fp_call_to_inline(self, node)
                                : fp_tests_data_for_loop(self->file, node, loop))) {
    respell(self, node, body);
  } else if (loop && !self->may_inline && fp_is_loop(node) && !holds_loop(self->file, node)) {
    fp_split_choice(self, node);
  } else if (fp_is_loop(node)) {
    search(self, fp_parts_of_loop(self->file, node).body,
           fp_calls_visible_code(self->file, node) ? node : NULL);
  } else if (node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_IfStmt) {
    for (size_t i = node->kind == CXCursor_IfStmt; i < node->children.count; i++)
      search(self, node->children.items[i], loop);
  }
}

static fp_respelling_list search_file(fp_respeller self)
{
  fp_file *file = self.file = self.listing->file;
  const char *wanted = file->options->function;
  self.all = fp_preprocessed_read(file);
  self.words = fp_vocabulary_of(self.listing);
  for (size_t i = 0; self.all && i < file->functions.count; i++) {
    self.function = file->functions.items[i];
    self.used.count = self.declared.count = 0;
    if (self.function->definition->has_loop &&
        (!wanted || strcmp(wanted, self.function->name) == 0))
      search(&self, self.function->definition, NULL);
  }
  return self.found;
}

fp_respelling_list fp_respell_calls(const fp_listing *listing,
                                    bool (*may_inline)(fp_file *, const fp_symbol *))
{
  fp_respelling_list found = search_file((fp_respeller){listing, .may_inline = may_inline});
  return found.count && !fp_has_local_options(fp_preprocessed_read(listing->file))
             ? found
             : (fp_respelling_list){0};
}

fp_respelling_list fp_respell_tests(const fp_listing *listing)
{
  return search_file((fp_respeller){.listing = listing});
}

static int compare_places(const void *left, const void *right)
{
  unsigned a = ((const fp_respelling *)left)->span.begin;
  unsigned b = ((const fp_respelling *)right)->span.begin;
  return (a > b) - (a < b);
}

fp_respelling_list fp_respell_scalars(const fp_listing *listing, const fp_unit *unit)
{
  fp_respeller self = {listing, listing->file, fp_preprocessed_read(listing->file),
                       .words = fp_vocabulary_of(listing)};
  for (size_t i = 0; self.all && i < unit->regions.count; i++) {
    const fp_region *region = unit->regions.items[i];
    const fp_symbol *function = ((const fp_region_origin *)region->origin)->function;
    if (function != self.function) {
      self.function = function;
      self.used.count = self.declared.count = 0;
    }
    if (!fp_split_extremes(&self, region))
      fp_forward_loads(&self, region);
  }
  if (self.found.count)
    qsort(self.found.items, self.found.count, sizeof(fp_respelling), compare_places);
  return self.found;
}
