/* Whether two arrays can be one. Their group is declared where the first of them is, allocated
 * where the first is allocated, and freed where the last is freed. */
#include "c/source/storage.h"

#include <string.h>

static bool uses_word(fp_tokens tokens, const char *word)
{
  for (const fp_token *token = tokens.begin; token < tokens.end; token++)
    if (fp_token_is(token, word))
      return true;
  return false;
}

void fp_find_barriers(fp_storage_file *f)
{
  for (const fp_token *token = f->listing.tokens.items; *token->text; token++)
    if (token->starts_directive ||
        (*fp_marks_of(f, token) & (FP_DECLARES_TYPE | FP_DECLARES_VALUE)) ||
        fp_is_one_of(token, "typedef enum case default"))
      FP_PUSH(f->arena, f->barriers, token);
}

static bool stops(const fp_token *barrier, const fp_storage *first, const fp_storage *moved)
{
  /* Pasting can make any name. */
  bool pastes = fp_declaration_uses(moved, "##") || fp_declaration_uses(moved, "%:%:");
  if (barrier->starts_directive)
    return !fp_token_is(barrier + 1, "define") || pastes ||
           fp_token_is(barrier + 2, moved->name->text) ||
           fp_declaration_uses(moved, barrier[2].text);
  if ((*fp_marks_of(moved->file, barrier) & (FP_DECLARES_TYPE | FP_DECLARES_VALUE)) ==
      FP_DECLARES_VALUE)
    return moved->function && (pastes || fp_declaration_uses(moved, barrier->text));
  if (barrier < first->declared.tokens.end)
    return false;
  return moved->function || !fp_is_one_of(barrier, "case default");
}

/* Would the declaration of "later" mean the same in place of the first's? */
static bool can_move_up(const fp_storage *first, const fp_storage *later)
{
  const fp_token **barriers = first->file->barriers.items;
  size_t count = first->file->barriers.count;
  size_t next = 0;
  for (size_t end = count; next < end;) {
    size_t middle = next + ((end - next) / 2);
    if (barriers[middle] < first->declared.tokens.begin)
      next = middle + 1;
    else
      end = middle;
  }
  for (; next < count && barriers[next] < later->name; next++)
    if (stops(barriers[next], first, later))
      return false;
  return true;
}

static bool has_values(const fp_storage *s)
{
  return !s->is_heap && !fp_is_zero_initialiser(s->initialiser);
}

static bool is_failure_test(const fp_syntax *test)
{
  test = fp_without_casts(test);
  if (test->binary == CXBinaryOperator_LOr)
    return is_failure_test(test->children.items[0]) && is_failure_test(test->children.items[1]);
  if (test->binary != CXBinaryOperator_EQ && test->unary != CXUnaryOperator_LNot)
    return false;
  size_t pointers = 0;
  for (size_t i = 0; i < test->children.count; i++) {
    const fp_syntax *operand = fp_without_casts(test->children.items[i]);
    if (fp_named_variable(operand) && operand->type.kind == FP_TYPE_POINTER)
      pointers++;
    else if (operand->kind != CXCursor_IntegerLiteral || operand->value)
      return false;
  }
  return pointers == 1;
}

static bool allocates(const fp_syntax *node)
{
  node = fp_without_casts(node);
  return fp_calls_library(node, "malloc") || fp_calls_library(node, "calloc");
}

/* It changes nothing but the pointers that it allocates. */
static bool is_quiet(const fp_syntax *node)
{
  if (node->binary == CXBinaryOperator_Assign && fp_named_variable(node->children.items[0]) &&
      allocates(node->children.items[1]))
    return is_quiet(node->children.items[1]);
  if (fp_is_store(node) || node->type.is_volatile || node->hides_effects ||
      (node->kind == CXCursor_CallExpr && !allocates(node)) ||
      (clang_isStatement(node->kind) && node->kind != CXCursor_DeclStmt))
    return false;
  for (size_t i = 0; i < node->children.count; i++)
    if (!is_quiet(node->children.items[i]))
      return false;
  return true;
}

/* "if (!p)" for a pointer that the statements from "from" on have just allocated. */
static bool tests_new_blocks(const fp_syntax *test, size_t from)
{
  const fp_symbol *pointer = fp_named_variable(test);
  for (size_t i = 0; i < test->children.count; i++)
    if (!tests_new_blocks(test->children.items[i], from))
      return false;
  return !pointer || fp_is_written(pointer, from, test->first);
}

static bool is_check(const fp_storage *s, const fp_syntax *node, size_t from)
{
  const fp_token *first = fp_token_at(&s->file->listing, fp_offset_of(node));
  if (fp_token_is(first, "assert") && fp_token_is(first + 1, "(")) {
    for (const fp_token *token = first + 2; !fp_token_is(token, ")"); token++)
      if (token->kind != CXToken_Identifier && !fp_is_one_of(token, "!= && 0"))
        return false;
    return true;
  }
  return node->kind == CXCursor_IfStmt && node->children.count == 2 &&
         is_failure_test(node->children.items[0]) &&
         tests_new_blocks(node->children.items[0], from);
}

static bool is_steady(const fp_syntax *node, size_t first, size_t last)
{
  const fp_symbol *variable = fp_named_variable(node);
  for (size_t i = 0; i < node->children.count; i++)
    if (!is_steady(node->children.items[i], first, last))
      return false;
  return !variable || (!fp_is_written(variable, first, last) &&
                       (variable->declared < first || variable->declared > last));
}

/* Does nothing happen from one statement to the other but allocating, and checking that? */
static bool is_quiet_between(const fp_storage *s, fp_site from, fp_site to, const fp_syntax *size)
{
  fp_syntax *const *statements = from.block->children.items;
  size_t first = statements[from.place]->first;
  for (size_t i = from.place; i <= to.place; i++)
    if (!is_quiet(statements[i]) && !is_check(s, statements[i], first))
      return false;
  return is_steady(size, first, statements[to.place]->last) &&
         !fp_may_gain_effects(s->file, (fp_tokens){from.tokens.begin, to.tokens.end}, false);
}

static bool is_mentioned(const fp_storage *s, const fp_token *from, const fp_token *to)
{
  for (size_t m = 0; m < s->mentions.count; m++)
    if (s->mentions.items[m].name >= from && s->mentions.items[m].name < to)
      return true;
  return false;
}

static bool has_jump(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (has_jump(node->children.items[i]))
      return true;
  return node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt ||
         node->kind == CXCursor_GotoStmt || node->kind == CXCursor_IndirectGotoStmt;
}

/* Could control leave "rest" by a way that the syntax tree does not show: in another build, or back
 * to a setjmp in the function? */
static bool may_hide_jump(const fp_storage *s, fp_tokens rest)
{
  static const char setters[] = "setjmp _setjmp sigsetjmp __builtin_setjmp getcontext";
  const fp_storage_file *f = s->file;
  for (const fp_token *token = rest.begin; token < rest.end; token++)
    if (token->is_in_directive ||
        fp_may_expand_to(f->preprocessed, token->text, "goto break continue"))
      return true;
  for (const fp_token *token = s->name; token < rest.end; token++)
    if (fp_is_one_of(token, setters) || fp_may_expand_to(f->preprocessed, token->text, setters))
      return true;
  return false;
}

/* Does the function end after "site" without using "s" again? */
static bool is_dead_after(const fp_storage *s, fp_site site)
{
  const fp_syntax *last = site.block->children.items[site.block->children.count - 1];
  fp_tokens rest = {site.tokens.end, fp_find_token(site.tokens.end, "}")};
  if (s->symbol->is_static || has_jump(site.block) || is_mentioned(s, rest.begin, rest.end) ||
      may_hide_jump(s, rest))
    return false;
  for (size_t i = 0; i < s->releases.count; i++)
    if (fp_syntax_contains(site.block, s->releases.items[i].block) &&
        s->releases.items[i].tokens.begin > site.tokens.begin)
      return false;
  /* A macro that leaves in this build may go on in another. */
  return site.block == s->function->definition ||
         (!fp_starts_in_macro(last) &&
          (last->kind == CXCursor_ReturnStmt || fp_calls_library(last, "exit") ||
           fp_calls_library(last, "abort")));
}

static bool are_freed_together(fp_site a, fp_site b)
{
  if (a.block != b.block)
    return false;
  if (a.place > b.place)
    return are_freed_together(b, a);
  for (size_t i = a.place; i < b.place; i++)
    if (!fp_calls_library(a.block->children.items[i], "free"))
      return false;
  for (const fp_token *token = a.tokens.end; token < b.tokens.begin; token++)
    if (token->is_in_directive)
      return false;
  return true;
}

/* Wherever "a" is freed, so is "b", once in that block; or it is not needed again. */
static bool goes_with(const fp_storage *a, const fp_storage *b)
{
  for (size_t i = 0; i < a->releases.count; i++) {
    fp_site site = a->releases.items[i];
    bool has_partner = false;
    for (size_t j = 0; j < b->releases.count; j++) {
      bool is_partner = are_freed_together(site, b->releases.items[j]);
      if (!is_partner && b->releases.items[j].block == site.block)
        return false;
      has_partner |= is_partner;
    }
    if (!has_partner && !is_dead_after(b, site))
      return false;
  }
  return true;
}

static const char *heap_obstacle(const fp_storage *a, const fp_storage *b)
{
  if (strcmp(a->length, b->length) != 0)
    return "their lengths are not written alike";
  if (a->call.begin > b->call.begin)
    return heap_obstacle(b, a);
  bool is_initialised = a->call.begin == a->initialiser.begin;
  if (a->allocated.block != b->allocated.block ||
      is_initialised != (b->call.begin == b->initialiser.begin) ||
      !is_quiet_between(a, a->allocated, b->allocated, b->allocation) ||
      is_mentioned(b, a->allocated.tokens.begin, b->call.begin))
    return "they are not allocated one right after the other";
  for (const fp_token *token = a->call.end; token < b->call.begin; token++)
    if (token->is_in_directive)
      return "a directive lies between their allocations";
  return goes_with(a, b) && goes_with(b, a) ? NULL : "they are not freed one right after the other";
}

/* Return why the sizes of "s" cannot be worked out where "first" is declared. */
static const char *why_sizes_stay(const fp_storage *first, const fp_storage *s, unsigned depth)
{
  fp_syntax_list sizes = fp_declared_sizes(s->file->listing.file, s->symbol);
  for (size_t i = 0; i < sizes.count; i++) {
    CXType type = clang_getCanonicalType(clang_getCursorType(fp_symbol_declaration(s->symbol)));
    if (sizes.items[i]->is_constant || type.kind == CXType_ConstantArray)
      continue;
    if (i < s->array->rank - depth)
      return "a struct cannot hold a row of variable length";
    if (!first->declared.block ||
        !is_quiet_between(s, first->declared, s->declared, sizes.items[i]))
      return "their variable sizes may differ";
  }
  return NULL;
}

const char *fp_regroup_obstacle(const fp_surveyed_array *a, const fp_surveyed_array *b,
                                unsigned depth)
{
  const fp_storage *first = a->origin;
  const fp_storage *later = b->origin;
  if (a->obstacle.reason || b->obstacle.reason)
    return a->obstacle.reason ? a->obstacle.reason : b->obstacle.reason;
  if (first->name > later->name)
    return fp_regroup_obstacle(b, a, depth);
  if (first->declared.block != later->declared.block || first->is_heap != later->is_heap ||
      first->symbol->is_static != later->symbol->is_static)
    return "they differ in scope or in lifetime";
  for (unsigned d = first->is_heap; d < depth; d++)
    if (!fp_same_tokens(first->extents[d], later->extents[d]))
      return "their sizes are not written alike, and may differ in another build";
  if (first->file->standard < FP_C99 && (has_values(first) || has_values(later)))
    return "their first values would need designators, which C89 lacks";
  /* A jump could run one initialiser without the other. */
  if (first->function && first->function->has_goto && !first->symbol->is_static &&
      (first->initialiser.begin || later->initialiser.begin) &&
      uses_word((fp_tokens){first->name, later->name}, ":"))
    return "a label lies between their declarations";
  const char *reason = why_sizes_stay(first, first, depth);
  reason = reason ? reason : why_sizes_stay(first, later, depth);
  if (reason)
    return reason;
  if (!can_move_up(first, later) || !can_move_up(first, first))
    return "a directive or a type lies between their declarations, or a name that they use";
  if (first->why_alone || later->why_alone)
    return first->why_alone ? first->why_alone : later->why_alone;
  return first->is_heap ? heap_obstacle(first, later) : NULL;
}
