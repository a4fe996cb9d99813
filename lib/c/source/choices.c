/* Data choose between two affine subscripts: "if (flow < 0) up = j + 1; else up = j - 1;", or the
 * same with "?:". The rest of the loop's body is repeated under each outcome, with constants of its
 * own for what was chosen, so that the model sees both accesses. */
#include "c/source/flow.h"
#include "c/source/respelling.h"

#include <string.h>

#define TEXT(self, ...) fp_arena_printf(&(self)->file->arena, __VA_ARGS__)

typedef struct {
  const fp_symbol *variable;
  const fp_syntax *value;
  const char *name; /* of the constant */
} binding;

typedef FP_LIST(binding) binding_list;

typedef struct {
  fp_respeller *respeller;
  const fp_syntax *body, *test;
  binding_list arms[2];
  fp_syntax_list tests; /* of each "?:", all with one text */
  size_t first, rest;   /* the statements that choose, and the next */
} choice;

static const binding *binding_of(binding_list all, const char *name)
{
  for (size_t i = 0; i < all.count; i++)
    if (strcmp(all.items[i].variable->name, name) == 0)
      return &all.items[i];
  return NULL;
}

/* Add what "node" assigns. False unless that is all it does, to integers and once each. */
static bool read_arm(fp_arena *arena, const fp_syntax *node, binding_list *arm)
{
  if (node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_DeclStmt ||
      node->binary == CXBinaryOperator_Comma) {
    bool done = true;
    for (size_t i = 0; done && i < node->children.count; i++)
      done = read_arm(arena, node->children.items[i], arm);
    return done;
  }
  binding own = {0};
  if (node->kind == CXCursor_VarDecl)
    own = (binding){node->symbol, .value = node->symbol->definition};
  else if (node->binary == CXBinaryOperator_Assign)
    own = (binding){fp_named_variable(node->children.items[0]), .value = node->children.items[1]};
  return own.variable && own.value && own.variable->type.kind == FP_TYPE_INTEGER &&
         fp_is_private(own.variable) && !fp_has_effects(own.value) &&
         !binding_of(*arm, own.variable->name) && FP_PUSH(arena, *arm, own);
}

static bool read_if(choice *self, const fp_syntax *node)
{
  fp_arena *arena = &self->respeller->file->arena;
  self->test = node->children.items[0];
  self->rest++;
  if (node->children.count != 3 || !read_arm(arena, node->children.items[1], &self->arms[0]) ||
      !read_arm(arena, node->children.items[2], &self->arms[1]))
    return false;
  bool are_alike = self->arms[0].count == self->arms[1].count;
  for (size_t i = 0; are_alike && i < self->arms[0].count; i++) {
    const fp_symbol *variable = self->arms[0].items[i].variable;
    const binding *other = binding_of(self->arms[1], variable->name);
    are_alike = other && other->variable == variable;
  }
  return are_alike;
}

/* Take a statement whose every value is a "?:" with the choice's test, which it leaves as it is. */
static bool add_conditionals(choice *self, const fp_syntax *node)
{
  fp_respeller *respeller = self->respeller;
  fp_arena *arena = &respeller->file->arena;
  binding_list own = {0};
  if (node->kind == CXCursor_CompoundStmt || !read_arm(arena, node, &own) || !own.count)
    return false;
  for (const binding *each = own.items; each < own.items + own.count; each++) {
    if (each->value->kind != CXCursor_ConditionalOperator ||
        binding_of(self->arms[0], each->variable->name))
      return false;
    const fp_syntax *test = each->value->children.items[0];
    self->test = self->test ? self->test : test;
    FP_PUSH(arena, self->tests, (fp_syntax *)test);
    if (strcmp(fp_expression_text(respeller, test), fp_expression_text(respeller, self->test)) !=
            0 ||
        fp_names_variable(test, each->variable))
      return false;
    /* The other arm's type would convert the value. */
    for (int arm = 1; arm <= 2; arm++)
      if (each->value->children.items[arm]->type.kind != FP_TYPE_INTEGER ||
          each->value->children.items[arm]->kind == CXCursor_CStyleCastExpr)
        return false;
  }
  for (const binding *each = own.items; each < own.items + own.count; each++)
    for (int arm = 0; arm < 2; arm++)
      FP_PUSH(arena, self->arms[arm],
              (binding){each->variable, .value = each->value->children.items[1 + arm]});
  self->rest++;
  return true;
}

static bool is_in_subscript(const fp_syntax *node, const fp_symbol *variable)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (is_in_subscript(node->children.items[i], variable))
      return true;
  return fp_is_indirection(node) && fp_names_variable(node, variable);
}

static bool declares(const fp_syntax *node, const char *name)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (declares(node->children.items[i], name))
      return true;
  return node->kind == CXCursor_VarDecl && strcmp(node->symbol->name, name) == 0;
}

/* Are the variables only read, and only by the rest of the body, and is one in a subscript? */
static bool chooses_subscripts(const choice *self)
{
  const fp_syntax *body = self->body;
  bool is_subscript = false;
  for (size_t b = 0; b < self->arms[0].count; b++) {
    const fp_symbol *variable = self->arms[0].items[b].variable;
    if (!fp_dies_with(self->respeller, variable, body))
      return false;
    for (size_t i = self->rest; i < body->children.count; i++) {
      const fp_syntax *later = body->children.items[i];
      if (fp_writes(later, variable) || declares(later, variable->name))
        return false;
      is_subscript |= is_in_subscript(later, variable);
    }
  }
  return is_subscript;
}

/* Return the tokens with the first "count" variables renamed, or NULL if any of "all" is named in
 * another way. */
static const char *renamed(const fp_respeller *self, fp_spelt_statement text, binding_list all,
                           size_t count)
{
  const char *result = "";
  for (const fp_token *token = text.begin; token < text.end; token++) {
    const binding *own = fp_is_one_of(token - 1, ". ->") ? NULL : binding_of(all, token->text);
    if (token->is_in_directive || (own && own >= all.items + count) ||
        (token->kind == CXToken_Identifier && fp_may_paste(self->all, token->text)))
      return NULL;
    for (size_t i = 0; token->kind == CXToken_Identifier && i < all.count; i++)
      if (!own && fp_may_expand_to(self->all, token->text, all.items[i].variable->name))
        return NULL;
    result = TEXT(self, "%s%s%s", result, token->span.begin > token[-1].span.end ? " " : "",
                  own ? own->name : token->text);
  }
  return text.node ? result : NULL;
}

/* A variable from outside is still named, so that the nest goes on depending on its type. */
static const char *arm_text(const choice *self, binding_list arm, fp_spelt_statement rest)
{
  fp_respeller *respeller = self->respeller;
  const char *text = "";
  for (size_t i = 0; i < arm.count; i++) {
    binding *own = &arm.items[i];
    const char *value = renamed(respeller, fp_spell_expression(respeller, own->value), arm, i);
    if (!value)
      return NULL;
    own->name = fp_unused_word(respeller, own->variable->name);
    FP_PUSH(&respeller->file->arena, respeller->used, own->name);
    text = TEXT(respeller, "%s const %s %s = (%s);", text,
                fp_is_declared_in(own->variable, self->body)
                    ? fp_type_text(respeller->listing, own->variable)
                    : TEXT(respeller, "__typeof__(%s)", own->variable->name),
                own->name, value);
  }
  const char *later = renamed(respeller, rest, arm, arm.count);
  return later ? TEXT(respeller, "{%s%s }", text, later) : NULL;
}

static bool respell_choice(const choice *self)
{
  fp_respeller *respeller = self->respeller;
  fp_syntax *const *all = self->body->children.items;
  fp_list_names(respeller);
  fp_spelt_statement first = fp_spell_statement(respeller, all[self->first]);
  fp_spelt_statement before = fp_spell_statement(respeller, all[self->rest - 1]);
  fp_spelt_statement last = fp_spell_statement(respeller, all[self->body->children.count - 1]);
  const char *test = fp_expression_text(respeller, self->test);
  fp_syntax_list kept = self->tests;
  FP_PUSH(&respeller->file->arena, kept, (fp_syntax *)self->test);
  for (int arm = 0; arm < 2; arm++)
    for (size_t i = 0; i < self->arms[arm].count; i++)
      FP_PUSH(&respeller->file->arena, kept, (fp_syntax *)self->arms[arm].items[i].value);
  if (!first.node || !before.node || !last.node || !*test)
    return false;
  first.end = before.end;
  if (fp_would_lose_macro(respeller, first, kept))
    return false;
  last.begin = before.end;
  const char *yes = arm_text(self, self->arms[0], last), *no = arm_text(self, self->arms[1], last);
  return yes && no &&
         FP_PUSH(&respeller->file->arena, respeller->found,
                 (fp_respelling){FP_CHOICE_SPLIT,
                                 {first.begin->span.begin, last.end[-1].span.end},
                                 TEXT(respeller, "if (%s) %s else %s", test, yes, no)});
}

void fp_split_choice(fp_respeller *respeller, const fp_syntax *loop)
{
  const fp_syntax *body = fp_parts_of_loop(respeller->file, loop).body;
  for (size_t i = 0; body && body->kind == CXCursor_CompoundStmt && i < body->children.count; i++) {
    choice self = {respeller, body, .first = i, .rest = i};
    const fp_syntax *node = body->children.items[i];
    if (node->kind == CXCursor_IfStmt && !read_if(&self, node))
      continue;
    while (node->kind != CXCursor_IfStmt && self.rest < body->children.count &&
           add_conditionals(&self, body->children.items[self.rest]))
      continue;
    if (self.rest > i && !fp_has_effects(self.test) &&
        fp_depends_on_data(respeller->file, self.test, loop) && chooses_subscripts(&self) &&
        respell_choice(&self))
      return;
  }
}
