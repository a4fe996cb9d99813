/* Sizes that no variable holds: the distance between two pointers, and expressions such as "w * h"
 * or "bands[k]" that are not affine but that the region does not change. */
#include "c/source/flow.h"
#include "c/source/reasons.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static fp_symbol *new_size(fp_file *file, fp_symbol like)
{
  fp_symbol *size = FP_NEW(&file->arena, fp_symbol);
  if (!size)
    return NULL;
  *size = like;
  size->cursor = clang_getNullCursor();
  size->is_derived = true;
  return FP_PUSH(&file->arena, file->derived, size) ? size : NULL;
}

fp_symbol *fp_distance_size(fp_file *file, const fp_symbol *end, const fp_symbol *begin)
{
  for (size_t i = 0; i < file->derived.count; i++)
    if (file->derived.items[i]->end == end && file->derived.items[i]->begin == begin)
      return file->derived.items[i];
  return new_size(
      file, (fp_symbol){.name = fp_arena_printf(&file->arena, "(%s - %s)", end->name, begin->name),
                        .identifier = fp_arena_printf(&file->arena, "%s_minus_%s",
                                                      fp_identifier(end), fp_identifier(begin)),
                        .type = {.kind = FP_TYPE_INTEGER, .bytes = sizeof(int64_t), .bits = 64},
                        .end = end,
                        .begin = begin});
}

static bool is_word_character(char c)
{
  return isalnum((unsigned char)c) || c == '_' || (unsigned char)c > SCHAR_MAX;
}

/* Return the word for the operator that "text" starts with, or "". */
static const char *operator_word(const char *text)
{
  static const char *const words[][2] = {
      {"->", ""},    {"<<", "shl"},  {">>", "shr"}, {"*", "times"}, {"/", "over"}, {"%", "mod"},
      {"+", "plus"}, {"-", "minus"}, {"&", "and"},  {"|", "or"},    {"^", "xor"}};
  for (size_t i = 0; i < FP_LENGTH(words); i++)
    if (strncmp(text, words[i][0], strlen(words[i][0])) == 0)
      return words[i][1];
  return "";
}

/* "w * h" becomes w_times_h, "bands[k + 1]" bands_k_plus_1, and "*n" value_n. */
static const char *identifier_for(fp_arena *arena, const char *text)
{
  text += strspn(text, "( ");
  const char *name = is_word_character(*text) && !isdigit((unsigned char)*text) ? "" : "value";
  text += *text == '*';
  while (*text) {
    int length = 0;
    while (is_word_character(text[length]))
      length++;
    const char *word = length ? fp_arena_printf(arena, "%.*s", length, text) : operator_word(text);
    name = fp_arena_printf(arena, "%s%s%s", name, *name && *word ? "_" : "", word);
    text += length ? length : 1;
  }
  return name;
}

/* Stores to the arrays that it loads from are looked for once all are known. */
static bool is_invariant(const fp_builder *b, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!is_invariant(b, node->children.items[i]))
      return false;
  if (node->type.is_volatile || node->type.kind == FP_TYPE_FLOATING)
    return false;
  if (node->field)
    return fp_selects_plain_fields(node, false) && !fp_is_written(node->field, b->first, b->last);
  if (node->kind == CXCursor_DeclRefExpr)
    return fp_is_constant(node->symbol) || !fp_is_written(node->symbol, b->first, b->last);
  return fp_is_indirection(node) || node->kind == CXCursor_IntegerLiteral ||
         node->kind == CXCursor_CStyleCastExpr || node->kind == CXCursor_ConditionalOperator ||
         ((node->binary || node->unary) && !fp_is_assignment(node) && !fp_is_increment(node));
}

/* Can rewritten code compute it before the nest? It must be a product of locals, in one type. */
static bool is_plain_product(const fp_syntax *node, fp_type type)
{
  if (node->binary == CXBinaryOperator_Mul)
    return node->type.bits == type.bits && node->type.is_unsigned == type.is_unsigned &&
           is_plain_product(node->children.items[0], type) &&
           is_plain_product(node->children.items[1], type);
  if (node->kind == CXCursor_CStyleCastExpr && node->type.bits == type.bits)
    node = node->children.items[0];
  const fp_symbol *variable = fp_named_variable(node);
  return variable && variable->type.kind == FP_TYPE_INTEGER && fp_is_private(variable) &&
         !fp_is_constant(variable) && (variable->function || variable->definition);
}

const fp_index *fp_read_derived(fp_builder *b, const fp_syntax *node)
{
  if (b->file->reading_for == FP_FOR_REWRITING && !is_plain_product(node, node->type))
    return NULL;
  /* Conditions and temporaries are better as they are. */
  if (b->frame || b->is_choosing || b->pinned_more || (b->trying && !b->open_walks) ||
      !is_invariant(b, node))
    return NULL;
  fp_file *file = b->file;
  fp_symbol *size = NULL;
  for (size_t i = 0; !size && i < file->derived.count; i++)
    if (file->derived.items[i]->definition &&
        fp_is_same_expression(file->derived.items[i]->definition, node))
      size = file->derived.items[i];
  const char *text = size ? NULL : fp_spelling(file, &file->arena, node);
  if (!size)
    size = new_size(file, (fp_symbol){.name = text,
                                      .identifier = identifier_for(&file->arena, text),
                                      .type = node->type,
                                      .definition = (fp_syntax *)node});
  return size ? fp_index_from(b, fp_size(b, size)) : NULL;
}

static bool may_load_from(const fp_syntax *node, const fp_symbol *array)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (may_load_from(node->children.items[i], array))
      return true;
  const fp_symbol *variable = fp_named_variable(node);
  return array->field ? node->field == array->field
                      : variable && fp_storage_behind(variable) == fp_storage_behind(array);
}

bool fp_check_derived(fp_builder *b, const fp_source_array *array)
{
  for (size_t i = 0; fp_is_stored_to(array) && i < b->parameters.count; i++) {
    const fp_symbol *size = b->parameters.items[i];
    if (size->is_derived && size->definition && may_load_from(size->definition, array->symbol))
      return fp_refuse_stored_size(b, size->definition, array->symbol);
  }
  return true;
}
