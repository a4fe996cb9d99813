/* Heap arrays: a pointer that one statement sets to a block from malloc or calloc, and that plain
 * statements free. The size must be a product that shows the number of rows. */
#include "c/source/storage.h"

#include <string.h>

typedef FP_LIST(fp_tokens) factor_list;

bool fp_calls_library(const fp_syntax *node, const char *name)
{
  return node->kind == CXCursor_CallExpr && node->symbol && strcmp(node->symbol->name, name) == 0 &&
         clang_Cursor_isNull(clang_getCursorDefinition(node->symbol->cursor));
}

static void explain(const fp_storage *s, fp_tokens tokens)
{
  for (const fp_token *token = tokens.begin; token < tokens.end; token++)
    if (fp_token_is(token, s->array->name))
      *fp_marks_of(s->file, token) |= FP_IS_EXPLAINED;
}

/* Split at each "*". Any other operator must be in parentheses. */
static bool add_factors(const fp_storage *s, fp_tokens product, factor_list *factors)
{
  for (const fp_token *token = product.begin; token < product.end; token++) {
    fp_tokens factor = {token, token};
    if (fp_token_is(token, "sizeof") && fp_token_is(token + 1, "*"))
      token += 2;
    for (; token < product.end && !fp_token_is(token, "*"); token = fp_skip_token(token))
      if (token->kind == CXToken_Punctuation && !fp_is_one_of(token, "( [ . ->"))
        return false;
    factor.end = token;
    if (factor.begin == factor.end || !FP_PUSH(s->file->arena, *factors, factor))
      return false;
  }
  return true;
}

/* Is it "*x" or "x[0]"? */
static bool is_own_row(const fp_storage *s, fp_tokens operand)
{
  const fp_token *t = operand.begin;
  if (operand.end - t == 2)
    return fp_token_is(t, "*") && fp_token_is(t + 1, s->array->name);
  return operand.end - t == 4 && fp_token_is(t, s->array->name) && fp_token_is(t + 1, "[") &&
         fp_token_is(t + 2, "0");
}

/* Remove the last factor that reads as "wanted". */
static bool remove_factor(factor_list *factors, fp_tokens wanted)
{
  for (size_t i = factors->count; i-- > 0;) {
    fp_tokens factor = factors->items[i];
    if (fp_token_is(factor.begin, "(") && !fp_same_tokens(factor, wanted))
      factor = fp_skip_token(factor.begin) == factor.end
                   ? (fp_tokens){factor.begin + 1, factor.end - 1}
                   : (fp_tokens){fp_skip_token(factor.begin), factor.end};
    if (fp_same_tokens(factor, wanted)) {
      factors->count--;
      memmove(factors->items + i, factors->items + i + 1, (factors->count - i) * sizeof factor);
      return true;
    }
  }
  return false;
}

static bool is_fixed_size(const fp_file *file, const fp_syntax *size)
{
  const fp_symbol *variable = fp_named_variable(size);
  if (size->is_constant || variable)
    return size->is_constant || fp_is_surely_fixed(file, variable);
  for (size_t i = 0; i < size->children.count; i++)
    if (!is_fixed_size(file, size->children.items[i]))
      return false;
  return size->kind == CXCursor_BinaryOperator || size->kind == CXCursor_CStyleCastExpr;
}

/* A row keeps the length that it was declared with, whatever its variables hold later. */
static bool are_extents_current(const fp_storage *s)
{
  fp_syntax_list sizes = fp_declared_sizes(s->file->listing.file, s->symbol);
  for (size_t i = 0; s->call.begin != s->initialiser.begin && i < sizes.count; i++)
    if (!is_fixed_size(s->file->listing.file, sizes.items[i]))
      return false;
  return true;
}

/* Divide the product by the size of a row. */
static bool divide_by_row(const fp_storage *s, factor_list *factors)
{
  for (size_t i = 0; i < factors->count; i++) {
    fp_tokens size = factors->items[i];
    fp_tokens operand = {size.begin + 1, size.end};
    if (!fp_token_is(size.begin, "sizeof") || operand.begin == operand.end)
      continue;
    if (fp_token_is(operand.begin, "(") && fp_skip_token(operand.begin) == operand.end)
      operand = (fp_tokens){operand.begin + 1, operand.end - 1};
    if (is_own_row(s, operand)) {
      explain(s, operand);
      return remove_factor(factors, size);
    }
    const fp_token *bracket = fp_find_token(operand.begin, "[");
    fp_tokens type = {operand.begin, bracket < operand.end ? bracket : operand.end};
    if (strcmp(fp_tokens_text(s->file->arena, type), s->array->type) != 0)
      continue;
    remove_factor(factors, size);
    for (; bracket < operand.end; bracket = fp_skip_token(bracket))
      FP_PUSH(s->file->arena, *factors, (fp_tokens){bracket + 1, fp_skip_token(bracket) - 1});
    for (unsigned d = s->array->rank; d-- > 1;)
      if (!remove_factor(factors, s->extents[d]))
        return false;
    return are_extents_current(s);
  }
  return false;
}

static const char *product_text(const fp_storage *s, factor_list factors)
{
  fp_arena *arena = s->file->survey.arena;
  const char *text = factors.count ? "" : "1";
  for (size_t i = 0; i < factors.count; i++) {
    fp_tokens factor = factors.items[i];
    bool is_cast = fp_token_is(factor.begin, "(") && fp_token_is(factor.begin + 1, "size_t");
    bool is_operand = factors.count == 1 || is_cast || fp_skip_token(factor.begin) == factor.end;
    const char *before = factors.count > 1 && !is_cast ? "(size_t)" : "";
    text = fp_arena_printf(arena, is_operand ? "%s%s%s" : "%s%s(%s)", text, i ? " * " : before,
                           fp_tokens_text(arena, factor));
  }
  return text;
}

/* The tokens show a product, but a macro without parentheses could bring in another operator. The
 * factors must be integers, because the new product is worked out in size_t. */
static bool is_product(const fp_syntax *node, fp_tokens first_factor)
{
  unsigned end = 0;
  clang_getExpansionLocation(clang_getRangeEnd(clang_getCursorExtent(node->cursor)), NULL, NULL,
                             NULL, &end);
  return end <= first_factor.end[-1].span.end ||
         (node->binary == CXBinaryOperator_Mul && node->type.kind == FP_TYPE_INTEGER &&
          is_product(node->children.items[0], first_factor));
}

static bool read_call(fp_storage *s, const fp_syntax *call)
{
  const fp_token *token = s->call.begin;
  if (fp_token_is(token, "("))
    token = fp_skip_token(token);
  if (!fp_token_is(token, call->symbol->name) || !fp_token_is(token + 1, "(") ||
      fp_skip_token(token + 1) != s->call.end)
    return false;
  factor_list factors = {0};
  token++;
  for (size_t i = 0; i < call->children.count; i++) {
    fp_tokens argument = {token + 1, fp_find_token(token + 1, ",")};
    size_t before = factors.count;
    token = argument.end;
    /* An argument of calloc that is no product is one factor. */
    if (!add_factors(s, argument, &factors) || factors.count == before ||
        !is_product(call->children.items[i], factors.items[before])) {
      factors.count = before;
      FP_PUSH(s->file->arena, factors, argument);
    }
    if (fp_has_effects(call->children.items[i]) ||
        (i + 1 < call->children.count) != fp_token_is(token, ","))
      return false;
  }
  if (!divide_by_row(s, &factors))
    return false;
  s->array->extent_texts[0] = s->length = product_text(s, factors);
  return true;
}

static void find_length(fp_storage *s, const fp_syntax *call)
{
  fp_surveyed_array *array = s->array;
  double rows = 1 / (double)array->element_bytes;
  for (size_t i = 0; i < call->children.count; i++) {
    fp_value value = fp_evaluate(s->file->listing.file, call->children.items[i]);
    rows *= value.origin == FP_VALUE_UNKNOWN ? 0 : (double)value.value;
  }
  for (unsigned d = 1; d < array->rank; d++)
    rows = array->extents[d] > 0 ? rows / (double)array->extents[d] : 0;
  array->extents[0] = rows > 0 && rows < 0x1p62 ? (int64_t)(rows + 0.5) : 0;
}

/* A user's own malloc, in any build, may not be a plain source of bytes, and the new size needs
 * size_t. */
static bool is_from_stdlib(const fp_storage_file *f, const fp_syntax *call)
{
  static const char *const names[] = {"malloc", "calloc", "free"};
  for (size_t n = 0; n < FP_LENGTH(names); n++) {
    fp_event_list events = fp_events_of(f->preprocessed, names[n]);
    for (size_t i = 0; i < events.count; i++)
      if (events.items[i].kind == FP_DEFINES)
        return false;
  }
  size_t macros = 0;
  fp_definitions_of(&f->listing, call->symbol->name, &macros);
  return !macros && clang_Location_isInSystemHeader(
                        clang_getCursorLocation(clang_getCursorReferenced(call->cursor)));
}

static void add_allocation(fp_storage *s, fp_site site, const fp_syntax *value, fp_tokens text)
{
  const fp_syntax *call = fp_without_casts(value);
  const char *name = s->array->name;
  if (!(fp_calls_library(call, "malloc") || fp_calls_library(call, "calloc")) ||
      !is_from_stdlib(s->file, call)) {
    fp_block_storage(s, site.tokens.begin, "%s does not come straight from malloc or calloc", name);
    return;
  }
  if (!fp_is_from_library(s->file->listing.file, call->symbol))
    fp_block_storage(s, site.tokens.begin, "the flags say that %s may not be the C library's",
                     call->symbol->name);
  s->allocated = site;
  s->allocation = call;
  s->call = text;
  find_length(s, call);
  if (!s->array->obstacle.reason && !read_call(s, call))
    fp_block_storage(s, site.tokens.begin, "the size of %s is not a plain count times a sizeof",
                     name);
}

static void read_statement(fp_storage_file *f, const fp_syntax *block, size_t place)
{
  const fp_syntax *node = block->children.items[place];
  bool frees = fp_calls_library(node, "free") && node->children.count == 1;
  if (!frees && node->binary != CXBinaryOperator_Assign)
    return;
  fp_storage *s = fp_storage_of(f, fp_named_variable(node->children.items[0]), false);
  if (!s || !s->is_heap || fp_starts_in_macro(node))
    return;
  const fp_token *first = fp_token_at(&f->listing, fp_offset_of(node));
  fp_site site = {block, place, {first, fp_find_token(first, ";") + 1}};
  const fp_token *name = first + (frees ? 2 : 0);
  if (!fp_token_is(site.tokens.end - 1, ";") || name + 1 >= site.tokens.end ||
      !fp_token_is(name, s->array->name) || !fp_token_is(name + 1, frees ? ")" : "="))
    return;
  for (const fp_token *token = first; token < site.tokens.end; token++)
    if (token->is_in_directive)
      return;
  explain(s, (fp_tokens){name, name + 1});
  if (frees)
    FP_PUSH(f->arena, s->releases, site);
  else if (s->allocation)
    fp_block_storage(s, first, "%s is set more than once", s->array->name);
  else
    add_allocation(s, site, node->children.items[1], (fp_tokens){name + 2, site.tokens.end - 1});
}

static void read_blocks(fp_storage_file *f, const fp_syntax *node)
{
  /* The last statement of ({ ... }) is a value. */
  if (node->kind == CXCursor_StmtExpr)
    return;
  for (size_t i = 0; i < node->children.count; i++) {
    if (node->kind == CXCursor_CompoundStmt)
      read_statement(f, node, i);
    read_blocks(f, node->children.items[i]);
  }
}

static bool starts_null(const fp_storage *s)
{
  return !s->initialiser.begin || (s->initialiser.end == s->initialiser.begin + 1 &&
                                   fp_is_one_of(s->initialiser.begin, "0 NULL nullptr"));
}

void fp_read_allocations(fp_storage_file *f)
{
  for (size_t i = 0; i < f->all.count; i++) {
    fp_storage *s = f->all.items[i];
    if (!s->is_heap || s->array->obstacle.reason || starts_null(s))
      continue;
    if (s->symbol->definition && s->declared.block)
      add_allocation(s, s->declared, s->symbol->definition, s->initialiser);
    else
      fp_block_storage(s, s->name, "%s does not come straight from malloc or calloc",
                       s->array->name);
  }
  const fp_file *file = f->listing.file;
  for (size_t i = 0; i < file->functions.count; i++)
    read_blocks(f, file->functions.items[i]->definition);
  for (size_t i = 0; i < f->all.count; i++) {
    fp_storage *s = f->all.items[i];
    if (s->is_heap && !s->allocation)
      fp_block_storage(s, s->name, "no plain statement sets %s to a block from malloc or calloc",
                       s->array->name);
  }
}
