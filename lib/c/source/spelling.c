/* Where a node is, and how it is written. */
#include "c/source/syntax.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

fp_position fp_position_at(const fp_file *file, unsigned offset)
{
  fp_position at = {0};
  clang_getFileLocation(clang_getLocationForOffset(file->unit, file->main, offset), NULL, &at.line,
                        &at.column, NULL);
  return at;
}

fp_position fp_position_of(const fp_file *file, const fp_syntax *node)
{
  fp_position position = {0};
  CXFile place = NULL;
  clang_getFileLocation(clang_getRangeStart(clang_getCursorExtent(node->cursor)), &place,
                        &position.line, &position.column, NULL);
  const char *text = position.line == 1 ? clang_getFileContents(file->unit, place, NULL) : NULL;
  position.column -= text ? fp_byte_order_mark(text) : 0;
  return position;
}

typedef struct {
  const char *begin, *end;
} span;

/* Return the text that "node" covers, or none if it starts in a macro's body. */
static span written_span(const fp_file *file, const fp_syntax *node)
{
  CXSourceRange range = clang_getCursorExtent(node->cursor);
  CXFile places[3] = {0};
  unsigned begin = 0;
  unsigned spelled = 0;
  unsigned end = 0;
  clang_getFileLocation(clang_getRangeStart(range), &places[0], NULL, NULL, &begin);
  clang_getSpellingLocation(clang_getRangeStart(range), &places[1], NULL, NULL, &spelled);
  clang_getFileLocation(clang_getRangeEnd(range), &places[2], NULL, NULL, &end);
  if (!places[0] || places[0] != places[1] || places[0] != places[2] || begin != spelled ||
      end <= begin)
    return (span){0};
  const char *text = clang_getFileContents(file->unit, places[0], NULL);
  return text ? (span){text + begin, text + end} : (span){0};
}

/* False for text that runs across a macro's arguments, or holds comments or directives. */
static bool is_plain_expression(span text)
{
  int depth = 0;
  for (const char *c = text.begin; c < text.end; c++) {
    depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
    if (depth < 0 || (*c == ',' && depth == 0) || *c == '\\' || *c == '#' ||
        (*c == '/' && (c[1] == '*' || c[1] == '/')))
      return false;
  }
  return text.begin && depth == 0;
}

static void print_normalised(fp_text *out, span text)
{
  char previous = '[';
  bool spaced = false;
  for (const char *c = text.begin; c < text.end; c++) {
    if (isspace((unsigned char)*c)) {
      spaced = true;
      continue;
    }
    spaced = spaced && !strchr("[(", previous) && !strchr("[])", *c);
    fp_text_printf(out, "%s%c", spaced ? " " : "", *c);
    previous = *c;
    spaced = false;
  }
}

enum { LOOSEST, COMPARISON, SUM, PRODUCT, PREFIX, POSTFIX };

static int precedence(const fp_syntax *node)
{
  if (node->binary >= CXBinaryOperator_Mul && node->binary <= CXBinaryOperator_Rem)
    return PRODUCT;
  if (node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub)
    return SUM;
  if (node->binary || node->kind == CXCursor_ConditionalOperator)
    return node->binary ? COMPARISON : LOOSEST;
  return node->unary ? PREFIX : POSTFIX;
}

static void print_string(fp_text *out, const char *around, CXString take)
{
  fp_text_printf(out, "%s%s%s", around, clang_getCString(take), around);
  clang_disposeString(take);
}

static void print_tree(fp_text *out, const fp_syntax *node, int least);

static void print_operation(fp_text *out, const fp_syntax *node)
{
  fp_syntax *const *operands = node->children.items;
  int own = precedence(node);
  if (node->binary) {
    print_tree(out, operands[0], own < SUM ? SUM : own);
    print_string(out, own == PRODUCT ? "" : " ", clang_getBinaryOperatorKindSpelling(node->binary));
    print_tree(out, operands[1], own + 1);
  } else if (node->unary == CXUnaryOperator_PostInc || node->unary == CXUnaryOperator_PostDec) {
    print_tree(out, operands[0], POSTFIX);
    print_string(out, "", clang_getUnaryOperatorKindSpelling(node->unary));
  } else if (node->unary) {
    print_string(out, "", clang_getUnaryOperatorKindSpelling(node->unary));
    print_tree(out, operands[0], POSTFIX);
  } else {
    for (size_t i = 0; i < node->children.count; i++) {
      static const char *const before[] = {"", " ? ", " : "};
      fp_text_printf(out, "%s", before[i % FP_LENGTH(before)]);
      print_tree(out, operands[i], COMPARISON);
    }
  }
}

static void print_operand(fp_text *out, const fp_syntax *node)
{
  if (node->kind == CXCursor_ArraySubscriptExpr) {
    print_tree(out, node->children.items[0], POSTFIX);
    fp_text_printf(out, "[");
    print_tree(out, node->children.items[1], LOOSEST);
    fp_text_printf(out, "]");
  } else if (node->kind == CXCursor_MemberRefExpr && node->children.count) {
    print_tree(out, node->children.items[0], POSTFIX);
    fp_text_printf(out, "%s", node->children.items[0]->type.kind == FP_TYPE_OTHER ? "." : "->");
    print_string(out, "", clang_getCursorSpelling(node->cursor));
  } else if (node->kind == CXCursor_IntegerLiteral) {
    fp_text_printf(out, "%" PRId64, node->value);
  } else {
    fp_text_printf(out, "%s", node->symbol ? node->symbol->name : "...");
  }
  if (node->kind != CXCursor_CallExpr || !node->symbol)
    return;
  fp_text_printf(out, "(");
  for (size_t i = 0; i < node->children.count; i++) {
    fp_text_printf(out, "%s", i ? ", " : "");
    print_tree(out, node->children.items[i], LOOSEST);
  }
  fp_text_printf(out, ")");
}

static void print_tree(fp_text *out, const fp_syntax *node, int least)
{
  node = fp_without_casts(node);
  bool enclose = precedence(node) < least;
  fp_text_printf(out, "%s", enclose ? "(" : "");
  if (precedence(node) == POSTFIX)
    print_operand(out, node);
  else
    print_operation(out, node);
  fp_text_printf(out, "%s", enclose ? ")" : "");
}

const char *fp_spelling(const fp_file *file, fp_arena *arena, const fp_syntax *node)
{
  fp_text out = {0};
  span text = written_span(file, node);
  if (is_plain_expression(text) && node->kind != CXCursor_VarDecl)
    print_normalised(&out, text);
  else
    print_tree(&out, node, LOOSEST);
  const char *spelling = fp_arena_adopt(arena, fp_text_finish(&out));
  return spelling ? spelling : "";
}
