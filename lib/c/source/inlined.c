/* The body of a function, written in place of a call. An argument that is a plain variable or
 * number takes its parameter's place; any other initialises a copy of the parameter. The function's
 * own variables keep their names unless the caller uses those. */
#include "c/source/flow.h"
#include "c/source/referents.h"
#include "c/source/respelling.h"
#include "support/text.h"

#include <string.h>

#define TEXT(self, ...) fp_arena_printf(&(self)->file->arena, __VA_ARGS__)

typedef struct {
  const fp_token *begin, *end;
} tokens;

/* A variable of the callee. */
typedef struct {
  const char *name, *new_name;
  unsigned declared_at;
} local;

typedef struct {
  fp_respeller *respeller;
  fp_file *file;
  const fp_syntax *call;
  CXCursor definition;
  const fp_inclusion *inclusion;
  tokens whole;       /* of the definition */
  const char **texts; /* what each of those becomes */
  fp_referent_list referents;
  const char *path; /* of the definition, as referents give it */
  FP_LIST(local) locals;
  FP_LIST(tokens) arguments;
} inliner;

static tokens tokens_of(const inliner *self, CXCursor cursor)
{
  const fp_inclusion *first = NULL, *last = NULL;
  CXSourceRange extent = clang_getCursorExtent(cursor);
  tokens own = {fp_expansion_token(self->respeller->all, clang_getRangeStart(extent), &first),
                fp_expansion_token(self->respeller->all, clang_getRangeEnd(extent), &last)};
  return first == self->inclusion && last == first && own.begin < own.end ? own : (tokens){0};
}

static const fp_token *token_at(const inliner *self, unsigned offset)
{
  return fp_token_at(&(fp_listing){.tokens = self->inclusion->tokens}, offset);
}

static const char **text_of(const inliner *self, const fp_token *token)
{
  return &self->texts[token - self->whole.begin];
}

static const char *joined(const inliner *self, tokens all)
{
  fp_text text = {0};
  for (const fp_token *token = all.begin; token < all.end; token++)
    fp_text_printf(&text, "%s%s",
                   token > all.begin && token->span.begin > token[-1].span.end ? " " : "",
                   *text_of(self, token));
  const char *line = fp_arena_adopt(&self->file->arena, fp_text_finish(&text));
  self->file->arena.failed |= !line;
  return line ? line : "";
}

/* Names. */

static bool is_own(const inliner *self, const fp_referent *referent)
{
  bool is_same_file = referent->file && self->path ? strcmp(referent->file, self->path) == 0
                                                   : referent->file == self->path;
  return is_same_file && referent->declared_at >= self->whole.begin->span.begin &&
         referent->declared_at < self->whole.end[-1].span.end;
}

static bool is_name(const fp_referent *referent)
{
  return referent->kind != FP_REFERS_TO_NUMBER && referent->kind != FP_REFERS_TO_MACRO;
}

/* Could a directive give the caller's threads their own copies of a variable? */
static bool has_directives(const fp_respeller *caller)
{
  fp_text_range body = fp_text_range_of(caller->listing, caller->function->definition);
  for (const fp_token *token = fp_token_at(caller->listing, body.begin);
       *token->text && token->span.begin < body.end; token++)
    if ((fp_token_is(token, "pragma") && fp_is_one_of(token + 1, "omp acc")) ||
        fp_token_is(token, "_Pragma") || fp_may_expand_to(caller->all, token->text, "_Pragma"))
      return true;
  return false;
}

/* What the callee takes from outside must be declared by the call, and not be hidden there. */
static bool sees_the_same(const inliner *self)
{
  for (size_t i = 0; i < self->referents.count; i++) {
    const fp_referent *own = &self->referents.items[i];
    if (is_name(own) && own->kind != FP_REFERS_TO_FIELD && !is_own(self, own) &&
        (FP_HAS_STRING(self->respeller->declared, own->name) ||
         (own->kind == FP_REFERS_TO_VARIABLE && has_directives(self->respeller)) ||
         (!own->file && own->declared_at > fp_offset_of(self->call))))
      return false;
  }
  return true;
}

static bool is_spelt_in(tokens all, const char *word)
{
  for (const fp_token *token = all.begin; token < all.end; token++)
    if (fp_token_is(token, word))
      return true;
  return false;
}

static bool is_taken(const inliner *self, const char *word)
{
  for (size_t i = 0; i < self->referents.count; i++)
    if (strcmp(self->referents.items[i].name, word) == 0)
      return true;
  for (size_t i = 0; i < self->locals.count; i++)
    if (strcmp(self->locals.items[i].new_name, word) == 0)
      return true;
  return is_spelt_in(self->whole, word);
}

static const char *new_name(const inliner *self, const char *name)
{
  const char *word = TEXT(self, "%s_%s", self->call->symbol->name, name);
  word = fp_unused_word(self->respeller, word);
  while (is_taken(self, word) && !self->file->arena.failed)
    word = fp_unused_word(self->respeller, TEXT(self, "%s_", word));
  return word;
}

static const local *local_at(const inliner *self, unsigned declared_at)
{
  for (size_t i = 0; i < self->locals.count; i++)
    if (self->locals.items[i].declared_at == declared_at)
      return &self->locals.items[i];
  return NULL;
}

static void add_local(inliner *self, const fp_referent *own, const char *replacement)
{
  for (size_t i = 0; !replacement && i < self->locals.count; i++)
    if (i >= self->arguments.count && strcmp(self->locals.items[i].name, own->name) == 0)
      replacement = self->locals.items[i].new_name;
  if (!replacement)
    replacement =
        FP_HAS_STRING(self->respeller->used, own->name) ? new_name(self, own->name) : own->name;
  FP_PUSH(&self->file->arena, self->locals, (local){own->name, replacement, own->declared_at});
}

/* A token that a macro also uses in another sense, or that this build drops, cannot change. */
static bool has_one_sense(const inliner *self, const fp_token *token)
{
  const local *meant = NULL;
  for (size_t i = 0; i < self->referents.count; i++) {
    const fp_referent *own = &self->referents.items[i];
    if (own->offset != token->span.begin || !is_name(own))
      continue;
    const local *found = is_own(self, own) ? local_at(self, own->declared_at) : NULL;
    if (!found || (meant && meant != found))
      return false;
    meant = found;
  }
  return meant != NULL;
}

static bool rename_local(const inliner *self, const local *own)
{
  const fp_token *declared = token_at(self, own->declared_at);
  if (fp_token_is(declared, own->name))
    *text_of(self, declared) = own->new_name;
  for (size_t i = 0; i < self->referents.count; i++) {
    const fp_referent *use = &self->referents.items[i];
    if (use->kind != FP_REFERS_TO_VARIABLE || !is_own(self, use) ||
        use->declared_at != own->declared_at || strcmp(use->name, own->name) != 0)
      continue;
    const fp_token *token = token_at(self, use->offset);
    if (token < self->whole.begin || token >= self->whole.end || !fp_token_is(token, own->name) ||
        !has_one_sense(self, token))
      return false;
    *text_of(self, token) = own->new_name;
  }
  return true;
}

static bool rename_locals(inliner *self, tokens body)
{
  for (size_t i = 0; i < self->referents.count; i++) {
    const fp_referent *own = &self->referents.items[i];
    if (!is_name(own) || !is_own(self, own))
      continue;
    const local *known = local_at(self, own->declared_at);
    if (own->kind != FP_REFERS_TO_VARIABLE || (known && strcmp(known->name, own->name) != 0))
      return false;
    if (!known)
      add_local(self, own, NULL);
  }
  const local *end = self->locals.items + self->locals.count;
  for (const local *own = self->locals.items; own < end; own++)
    if (strcmp(own->name, own->new_name) != 0 && !rename_local(self, own))
      return false;
  for (const local *own = self->locals.items; own < end; own++)
    for (const fp_token *token = body.begin; token < body.end; token++)
      if (strcmp(own->name, own->new_name) != 0 && fp_token_is(token, own->name) &&
          !fp_is_one_of(token - 1, ". ->") && !has_one_sense(self, token))
        return false;
  return true;
}

/* Parameters. */

static fp_symbol *parameter(const inliner *self, size_t index)
{
  return fp_symbol_of(self->file, clang_Cursor_getArgument(self->definition, (unsigned)index));
}

static bool has_same_type(CXType one, CXType other)
{
  return clang_equalTypes(fp_unqualified(clang_getCanonicalType(one)),
                          fp_unqualified(clang_getCanonicalType(other)));
}

static bool asks_for_types(const inliner *self)
{
  static const char words[] = "sizeof typeof __typeof__ __typeof typeof_unqual __typeof_unqual__ "
                              "_Generic __auto_type auto _Alignof alignof __alignof __alignof__";
  for (const fp_token *token = self->whole.begin; token < self->whole.end; token++)
    if (fp_is_one_of(token, words) || fp_may_expand_to(self->respeller->all, token->text, words))
      return true;
  return false;
}

/* Can the argument's name stand for the parameter throughout the call? */
static bool can_substitute(const inliner *self, size_t index)
{
  const fp_syntax *given = self->call->children.items[index];
  const fp_token *word = self->arguments.items[index].begin;
  fp_symbol *own = parameter(self, index), *named = given->symbol;
  bool is_number = given->kind == CXCursor_IntegerLiteral && word->kind == CXToken_Literal;
  bool is_fixed_name =
      given->kind == CXCursor_DeclRefExpr && named && fp_token_is(word, named->name) &&
      !named->type.is_volatile &&
      (named->type.kind == FP_TYPE_ARRAY || fp_is_private(named) || fp_is_constant(named));
  if (self->arguments.items[index].end != word + 1 || !fp_is_fixed(own) ||
      (!is_number && !is_fixed_name))
    return false;
  if (!fp_is_address(given))
    return own->type.bytes &&
           has_same_type(clang_getCursorType(own->cursor), clang_getCursorType(given->cursor));
  return !asks_for_types(self) && fp_lead_to_same_rows(self->file, own, named, self->call);
}

/* Return "double *x" for "double *restrict x" or "double x[n]"; or NULL. */
static const char *copy_declaration(const inliner *self, size_t index)
{
  const local *own = &self->locals.items[index];
  tokens all = tokens_of(self, parameter(self, index)->cursor);
  const fp_token *name = token_at(self, own->declared_at);
  if (!all.begin || name <= all.begin || name >= all.end || !fp_token_is(name, own->name))
    return NULL;
  bool is_array = fp_token_is(name + 1, "[");
  if (name + 1 != all.end && !(is_array && fp_declared_rank(parameter(self, index)) == 1))
    return NULL;
  if (!is_array &&
      clang_getCanonicalType(clang_getCursorType(parameter(self, index)->cursor)).kind >=
          CXType_FunctionNoProto)
    return NULL;
  for (const fp_token *token = all.begin; token < name; token++)
    if (fp_is_one_of(token, "restrict __restrict __restrict__ register"))
      *text_of(self, token) = "";
  return TEXT(self, "%s %s%s", joined(self, (tokens){all.begin, name}), is_array ? "*" : "",
              own->new_name);
}

static const char *copies_text(const inliner *self)
{
  const char *text = "";
  for (size_t i = 0; i < self->arguments.count; i++) {
    if (can_substitute(self, i))
      continue;
    const char *declaration = copy_declaration(self, i);
    if (!declaration)
      return NULL;
    text = TEXT(self, "%s%s = %s; ", text, declaration,
                fp_spaced_text(&self->file->arena, self->arguments.items[i].begin,
                               self->arguments.items[i].end));
  }
  return text;
}

/* Return the tokens of the call, if they are written out, and list its arguments. */
static tokens read_call(inliner *self, const fp_syntax *statement)
{
  const fp_listing *listing = self->respeller->listing;
  const fp_token *name = fp_token_at(listing, fp_offset_of(self->call));
  if (!fp_token_is(name, self->call->symbol->name) || !fp_token_is(name + 1, "(") ||
      !fp_syntax_contains(statement, self->call))
    return (tokens){0};
  const fp_token *end = fp_after_arguments(name), *start = name + 2;
  int depth = 0;
  for (const fp_token *token = start; token < end; token++) {
    if (depth == 0 && token > start && fp_is_one_of(token, ", )")) {
      FP_PUSH(&self->file->arena, self->arguments, (tokens){start, token});
      start = token + 1;
    }
    depth += fp_is_one_of(token, "( [ {") - fp_is_one_of(token, ") ] }");
  }
  bool is_whole = self->arguments.count == self->call->children.count;
  for (size_t i = 0; is_whole && i < self->arguments.count; i++) {
    unsigned offset = fp_offset_of(self->call->children.items[i]);
    is_whole = offset >= self->arguments.items[i].begin->span.begin &&
               offset < self->arguments.items[i].end->span.begin;
  }
  return is_whole ? (tokens){name, end} : (tokens){0};
}

/* Returns. */

static size_t count_returns(const fp_syntax *node)
{
  size_t count = node->kind == CXCursor_ReturnStmt;
  for (size_t i = 0; i < node->children.count; i++)
    count += count_returns(node->children.items[i]);
  return count;
}

/* Return the "return" of "if (test) return;", or NULL. */
static const fp_token *early_return(const inliner *self, const fp_syntax *node)
{
  if (node->kind != CXCursor_IfStmt || node->children.count != 2)
    return NULL;
  const fp_syntax *arm = node->children.items[1];
  if (arm->kind == CXCursor_CompoundStmt && arm->children.count == 1)
    arm = arm->children.items[0];
  const fp_token *token =
      arm->kind == CXCursor_ReturnStmt ? tokens_of(self, arm->cursor).begin : NULL;
  return token && fp_token_is(token, "return") && fp_token_is(token + 1, ";") ? token : NULL;
}

/* Put the rest of the body under an "else". Return how many blocks that opens. */
static size_t remove_early_returns(const inliner *self, const fp_syntax *body)
{
  size_t opened = 0;
  for (size_t i = 0; i < body->children.count; i++) {
    const fp_token *token = early_return(self, body->children.items[i]);
    if (!token)
      continue;
    bool is_braced = fp_token_is(token - 1, "{");
    *text_of(self, token) = "";
    *text_of(self, token + 1 + is_braced) = is_braced ? "} else {" : "{} else {";
    opened++;
  }
  return opened;
}

/* Return the type of the result, as the definition spells it; or NULL. */
static const char *result_type(const inliner *self)
{
  static const char keywords[] = "char short int long signed unsigned float double _Bool";
  const fp_inclusion *in = NULL;
  const fp_token *name =
      fp_expansion_token(self->respeller->all, clang_getCursorLocation(self->definition), &in);
  const fp_token *first = name;
  while (first > self->whole.begin && fp_is_one_of(first - 1, keywords))
    first--;
  bool is_named = first > self->whole.begin && first[-1].kind == CXToken_Identifier;
  if (!self->call->type.bytes || !fp_token_is(name, self->call->symbol->name) ||
      is_named == (first < name))
    return NULL;
  first -= is_named;
  for (const fp_token *token = self->whole.begin; token < first; token++)
    if (fp_is_one_of(token, keywords) || fp_is_one_of(token, "_Complex __int128") ||
        fp_may_expand_to(self->respeller->all, token->text, keywords))
      return NULL;
  return first == self->whole.begin || fp_is_one_of(first - 1, "static inline __inline extern )")
             ? joined(self, (tokens){first, name})
             : NULL;
}

/* Return the name that holds the result, and add what that needs to "text". */
static const char *result_name(inliner *self, const fp_syntax *value, tokens spelt,
                               const char **text)
{
  const fp_symbol *variable = fp_named_variable(value);
  if (variable && fp_is_private(variable) && spelt.end == spelt.begin + 1 &&
      has_same_type(clang_getCursorType(variable->cursor), clang_getCursorType(self->call->cursor)))
    return joined(self, spelt);
  const char *type = result_type(self), *name = new_name(self, "result");
  if (!type)
    return NULL;
  FP_PUSH(&self->file->arena, self->locals, (local){name, name, 0});
  *text = TEXT(self, "%s %s %s = %s;", *text, type, name, joined(self, spelt));
  return name;
}

/* Return the statements, and the name of the result if the caller "uses" it. */
static const char *body_text(inliner *self, tokens body, bool is_used, const char **result)
{
  const fp_syntax *node = self->call->symbol->definition;
  const fp_syntax *last = node->children.items[node->children.count - 1];
  size_t opened = is_used ? 0 : remove_early_returns(self, node);
  bool returns = last->kind == CXCursor_ReturnStmt;
  const fp_token *end = returns ? tokens_of(self, last->cursor).begin : body.end - 1;
  if (count_returns(node) != opened + returns || !end ||
      (returns && (!fp_token_is(end, "return") || !fp_token_is(body.end - 2, ";"))))
    return NULL;
  const char *text = joined(self, (tokens){body.begin + 1, end});
  for (; opened > 0; opened--)
    text = TEXT(self, "%s }", text);
  const fp_syntax *value = returns && last->children.count ? last->children.items[0] : NULL;
  if (!is_used)
    return value && fp_has_effects(value) ? NULL : text;
  *result = value ? result_name(self, value, (tokens){end + 1, body.end - 2}, &text) : NULL;
  return *result ? text : NULL;
}

/* The whole. */

static bool read_definition(inliner *self, const fp_token *site)
{
  fp_respeller *respeller = self->respeller;
  const fp_symbol *callee = self->call->symbol;
  fp_expansion_token(respeller->all, clang_getCursorLocation(self->definition), &self->inclusion);
  self->whole = self->inclusion ? tokens_of(self, self->definition) : (tokens){0};
  if (!self->whole.begin || !fp_means_the_same_at(respeller, callee, self->inclusion,
                                                  self->whole.begin, self->whole.end, site))
    return false;
  self->texts =
      FP_NEW_ARRAY(&self->file->arena, const char *, (size_t)(self->whole.end - self->whole.begin));
  for (const fp_token *token = self->whole.begin; self->texts && token < self->whole.end; token++)
    *text_of(self, token) = token->text;
  if (self->inclusion != respeller->all->main)
    self->path = fp_file_string(self->file, clang_getFileName(self->inclusion->file));
  fp_add_referents(self->file, self->definition, &self->referents);
  return self->texts && sees_the_same(self);
}

static bool add_parameters(inliner *self)
{
  for (size_t i = 0; i < self->arguments.count; i++) {
    if (!parameter(self, i))
      return false;
    fp_referent own = fp_referent_of(self->file, parameter(self, i));
    add_local(self, &own, can_substitute(self, i) ? self->arguments.items[i].begin->text : NULL);
  }
  return !self->file->arena.failed;
}

const char *fp_inlined_text(fp_respeller *respeller, fp_spelt_statement statement)
{
  inliner self = {respeller, respeller->file, .call = fp_call_to_inline(respeller, statement.node)};
  fp_arena *arena = &self.file->arena;
  self.definition = fp_symbol_declaration(self.call->symbol);
  tokens call = read_call(&self, statement.node);
  if (!call.begin || !read_definition(&self, call.begin))
    return NULL;
  tokens body = tokens_of(&self, self.call->symbol->definition->cursor);
  if (!body.begin || !fp_token_is(body.begin, "{") || !fp_token_is(body.end - 1, "}") ||
      !add_parameters(&self) || !rename_locals(&self, body))
    return NULL;
  bool is_used = statement.node != self.call;
  const char *result = NULL, *copies = copies_text(&self);
  const char *text = copies ? body_text(&self, body, is_used, &result) : NULL;
  if (!text)
    return NULL;
  text = TEXT(&self, "%s%s", copies, text);
  if (is_used)
    text = TEXT(&self, "%s %s %s %s", text, fp_spaced_text(arena, statement.begin, call.begin),
                result, fp_spaced_text(arena, call.end, statement.end));
  if (statement.node->kind != CXCursor_DeclStmt)
    return TEXT(&self, "{ %s }", text);
  for (size_t i = 0; i < self.locals.count; i++) {
    FP_PUSH(arena, respeller->used, self.locals.items[i].new_name);
    FP_PUSH(arena, respeller->declared, self.locals.items[i].new_name);
  }
  return text;
}
