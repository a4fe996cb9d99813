/* Every place where the syntax tree names a surveyed array, and what is done with it there. This
 * reads libclang's own cursors, because fp_syntax leaves out types, sizeof and most initialisers.
 */
#include "c/source/storage.h"

#include <string.h>

typedef struct step {
  CXCursor cursor;
  const struct step *parent;
  unsigned place, depth;
  unsigned children; /* so far */
  fp_storage_file *f;
} step;

static bool is_array(const step *s)
{
  return fp_type_of(clang_getCursorType(s->cursor)).kind == FP_TYPE_ARRAY;
}

static enum CXUnaryOperatorKind unary_of(const step *s)
{
  return s->cursor.kind == CXCursor_UnaryOperator ? clang_getCursorUnaryOperatorKind(s->cursor)
                                                  : CXUnaryOperator_Invalid;
}

static bool is_conversion(const step *s, const step *operand)
{
  return s->cursor.kind == CXCursor_UnexposedExpr &&
         clang_equalRanges(clang_getCursorExtent(s->cursor),
                           clang_getCursorExtent(operand->cursor));
}

/* Return the outermost of "s" and the conversions, and perhaps parentheses, around it. */
static const step *wrapped(const step *s, bool with_parentheses)
{
  while (is_conversion(s->parent, s) ||
         (with_parentheses && s->parent->cursor.kind == CXCursor_ParenExpr))
    s = s->parent;
  return s;
}

/* Return the subscript expression whose base "s" is, or NULL. */
static const step *subscripted(const step *s, bool with_parentheses)
{
  s = wrapped(s, with_parentheses);
  return s->parent->cursor.kind == CXCursor_ArraySubscriptExpr && s->place == 0 ? s->parent : NULL;
}

/* Follow an element to its members. Is the address of any part of it taken? */
static bool leaks_address(const step *s)
{
  for (;;) {
    if (is_array(s)) {
      if (!(s = subscripted(s, true)))
        return true;
      continue;
    }
    s = s->parent;
    enum CXUnaryOperatorKind unary = unary_of(s);
    if (unary == CXUnaryOperator_AddrOf || s->cursor.kind == CXCursor_GCCAsmStmt)
      return true;
    if (unary != CXUnaryOperator_Real && unary != CXUnaryOperator_Imag &&
        unary != CXUnaryOperator_Extension && s->cursor.kind != CXCursor_ParenExpr &&
        s->cursor.kind != CXCursor_UnexposedExpr && s->cursor.kind != CXCursor_MemberRefExpr &&
        s->cursor.kind != CXCursor_GenericSelectionExpr)
      return false;
  }
}

/* A later build may pack a group's struct, as with -fpack-struct, and only _Alignof can tell. */
static bool shows_alignment(const step *s)
{
  for (s = s->parent; s && clang_isExpression(s->cursor.kind); s = s->parent)
    if (s->cursor.kind == CXCursor_UnaryExpr) {
      CXSourceLocation start = clang_getCursorLocation(s->cursor);
      fp_token_list tokens = fp_tokens_in(s->f->listing.file, clang_getRange(start, start));
      return !tokens.count || !fp_token_is(tokens.items, "sizeof");
    }
  return false;
}

static bool is_null(fp_file *file, CXCursor cursor)
{
  const fp_syntax *node = fp_syntax_read(file, cursor);
  node = node ? fp_without_casts(node) : NULL;
  return node && (node->kind == CXCursor_CXXNullPtrLiteralExpr ||
                  (node->kind == CXCursor_IntegerLiteral && node->value == 0));
}

static bool is_null_test(const step *s)
{
  s = wrapped(s, true);
  const step *user = s->parent;
  if (user->cursor.kind == CXCursor_IfStmt || user->cursor.kind == CXCursor_ConditionalOperator)
    return s->place == 0;
  if (user->cursor.kind != CXCursor_BinaryOperator)
    return unary_of(user) == CXUnaryOperator_LNot;
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(user->cursor);
  if (kind != CXBinaryOperator_EQ && kind != CXBinaryOperator_NE)
    return kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr;
  fp_file *file = s->f->listing.file;
  fp_cursor_list operands = fp_cursor_children(file, user->cursor);
  return operands.count == 2 && is_null(file, operands.items[!s->place]);
}

static unsigned end_offset(const step *s)
{
  unsigned offset = 0;
  clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(s->cursor)), NULL, NULL, NULL,
                        &offset);
  return offset;
}

/* Return the tokens of the sizeof whose whole operand is "operand", or none. */
static fp_tokens size_around(const step *s, fp_tokens operand)
{
  if (wrapped(s, true)->parent->cursor.kind != CXCursor_UnaryExpr)
    return (fp_tokens){0};
  for (; fp_token_is(operand.begin - 1, "(") && fp_token_is(operand.end, ")"); operand.end++)
    operand.begin--;
  operand.begin--;
  return fp_token_is(operand.begin, "sizeof") && !operand.begin->is_in_directive ? operand
                                                                                 : (fp_tokens){0};
}

/* Return the value of "const __UINTPTR_TYPE__ x_begin = ..." in a rewritten nest, or none. */
static fp_tokens bound_around(const step *s)
{
  const step *variable = s;
  while (variable && variable->cursor.kind != CXCursor_VarDecl)
    variable = variable->parent;
  const fp_token *name =
      variable ? fp_written_token(s->f, clang_getCursorLocation(variable->cursor)) : NULL;
  if (!name || name == s->f->listing.tokens.items || !fp_token_is(name - 1, "__UINTPTR_TYPE__") ||
      !fp_token_is(name + 1, "="))
    return (fp_tokens){0};
  for (const step *outer = variable; outer; outer = outer->parent)
    if (fp_is_rewritten(s->f->listing.file,
                        &(fp_syntax){.kind = outer->cursor.kind, .cursor = outer->cursor}))
      return (fp_tokens){name + 2, fp_find_token(name, ";")};
  return (fp_tokens){0};
}

static void block_other_use(fp_storage *array, const step *s, const fp_token *name)
{
  const step *user = wrapped(s, true)->parent;
  while (user->cursor.kind == CXCursor_CStyleCastExpr)
    user = wrapped(user, true)->parent;
  const char *own = array->array->name;
  const char *callee = fp_file_string(s->f->listing.file, clang_getCursorSpelling(user->cursor));
  if (user->cursor.kind == CXCursor_CallExpr)
    fp_block_storage(array, name, "%s is passed to %s", own, *callee ? callee : "a function");
  else if (unary_of(user) == CXUnaryOperator_AddrOf)
    fp_block_storage(array, name, "the address of %s is taken", own);
  else
    fp_block_storage(array, name, "%s is used as a pointer, not with all its subscripts", own);
}

/* A subscript that may leave its row becomes an argument of a macro, which repeats it. */
static bool can_map_column(fp_storage *array, fp_tokens element)
{
  if (*fp_marks_of(array->file, element.begin) & FP_HAS_EFFECTS ||
      fp_may_gain_effects(array->file, element, true)) {
    fp_block_rows(array, element.begin, "has a call or a side effect");
    return false;
  }
  bool is_argument = true;
  int depth = 0;
  for (const fp_token *token = element.begin; token < element.end; token++) {
    depth += fp_token_is(token, "(") - fp_token_is(token, ")");
    is_argument &= !token->is_in_directive && !(depth == 0 && fp_token_is(token, ","));
  }
  if (!is_argument)
    fp_block_rows(array, element.begin, "holds a comma or a directive");
  return is_argument;
}

static bool may_leave_row(const fp_storage *array, const step *element, const fp_token *name,
                          fp_tokens column)
{
  unsigned marks = *fp_marks_of(array->file, name) & (FP_STAYS_IN_ROW | FP_MAY_LEAVE_ROW);
  bool is_measured = !marks && wrapped(element, true)->parent->cursor.kind == CXCursor_UnaryExpr;
  return array->array->rank > 1 && !is_measured &&
         (marks != FP_STAYS_IN_ROW || fp_may_change_form(array->file, column));
}

static void classify(fp_storage *array, const step *s, const fp_token *name)
{
  fp_mention mention = {.name = name};
  const fp_token *next = name + 1, *column = next;
  for (const step *outer = NULL;
       mention.subscripts < array->array->rank && (outer = subscripted(s, false)); s = outer) {
    const fp_token *after = fp_skip_token(next);
    if (!fp_token_is(next, "[") || after[-1].span.end != end_offset(outer)) {
      fp_block_storage(array, name, "a macro writes a subscript of %s", name->text);
      return;
    }
    column = next;
    next = after;
    mention.subscripts++;
  }
  if ((mention.whole = bound_around(s)).begin) {
    mention.kind = FP_MENTION_OVERLAP;
  } else if (mention.subscripts == array->array->rank) {
    mention.kind = FP_MENTION_ELEMENT;
    mention.may_leave_row = may_leave_row(array, s, name, (fp_tokens){column, next}) &&
                            can_map_column(array, (fp_tokens){name, next});
    if (leaks_address(s))
      fp_block_storage(array, name, "the address of an element of %s is taken", name->text);
    else if (shows_alignment(s))
      fp_block_storage(array, name, "the alignment of an element of %s is used", name->text);
  } else if ((mention.subscripts || !array->is_heap) &&
             (mention.whole = size_around(s, (fp_tokens){name, next})).begin) {
    mention.kind = FP_MENTION_SIZE;
  } else if (array->is_heap && !mention.subscripts && is_null_test(s)) {
    mention.kind = FP_MENTION_NULL_TEST;
  } else {
    block_other_use(array, s, name);
  }
  FP_PUSH(s->f->arena, array->mentions, mention);
}

static bool is_in_chosen_function(const step *s)
{
  const char *wanted = s->f->listing.file->options->function;
  while (s->depth > 1)
    s = s->parent;
  return !wanted || s->cursor.kind != CXCursor_FunctionDecl ||
         strcmp(fp_file_string(s->f->listing.file, clang_getCursorSpelling(s->cursor)), wanted) ==
             0;
}

static void add_mention(fp_storage *array, const step *s)
{
  fp_storage_file *f = s->f;
  const char *own = array->array->name;
  CXSourceLocation location = clang_getCursorLocation(s->cursor);
  const fp_token *name = fp_written_token(f, location);
  CXFile place = NULL;
  unsigned line = 0;
  unsigned spelled = 0;
  unsigned expanded = 0;
  clang_getSpellingLocation(location, NULL, NULL, NULL, &spelled);
  clang_getExpansionLocation(location, &place, &line, NULL, &expanded);
  if (name)
    *fp_marks_of(f, name) |= FP_NAMES_STORAGE;
  if (array->array->obstacle.reason)
    return;
  if (!name)
    fp_block_storage(array, NULL, "%s is used at %s:%u", own,
                     fp_file_string(f->listing.file, clang_getFileName(place)), line);
  else if (name->span.begin != spelled || !fp_token_is(name, own))
    fp_block_storage(array, name, "%s is used in the body of a macro", own);
  else if (expanded != spelled && fp_may_be_quoted(f, fp_token_at(&f->listing, expanded), name))
    fp_block_storage(array, name, "a macro may quote or paste the name %s", own);
  else if (!is_in_chosen_function(s))
    fp_block_storage(array, name, "%s is used outside the chosen function", own);
  else if (!(*fp_marks_of(f, name) & FP_IS_EXPLAINED))
    classify(array, s, name);
  if (!array->array->obstacle.reason)
    fp_check_macros_around(array, fp_token_at(&f->listing, expanded), name);
}

static unsigned declaration_marks(enum CXCursorKind kind)
{
  if (kind == CXCursor_VarDecl || kind == CXCursor_EnumConstantDecl)
    return FP_DECLARES_VALUE;
  return kind == CXCursor_TypedefDecl || kind == CXCursor_EnumDecl || kind == CXCursor_StructDecl ||
                 kind == CXCursor_UnionDecl
             ? FP_DECLARES_TYPE
             : 0;
}

static void note_name(const step *s)
{
  enum CXCursorKind kind = s->cursor.kind;
  fp_storage *array = NULL;
  if (kind == CXCursor_DeclRefExpr || kind == CXCursor_VarDecl) {
    CXCursor named = kind == CXCursor_VarDecl ? s->cursor : clang_getCursorReferenced(s->cursor);
    if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl)
      array = fp_storage_of(s->f, fp_symbol_of(s->f->listing.file, named), false);
  } else if (!clang_isDeclaration(kind) && !clang_isReference(kind) &&
             kind != CXCursor_MemberRefExpr && kind != CXCursor_LabelStmt) {
    return;
  }
  if (array && kind == CXCursor_DeclRefExpr) {
    add_mention(array, s);
    return;
  }
  const fp_token *token = fp_written_token(s->f, clang_getCursorLocation(s->cursor));
  if (array && token != array->name)
    fp_block_storage(array, token, "%s is declared twice", array->array->name);
  else if (!array && token)
    *fp_marks_of(s->f, token) |= FP_NAMES_OTHER | declaration_marks(kind);
}

/* What lies too deep stays unmarked, and so counts as hidden. */
static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  step *outer = data;
  step own = {cursor, outer, outer->children++, outer->depth + 1, 0, outer->f};
  if (own.depth > FP_MAX_NESTING || clang_isPreprocessing(cursor.kind))
    return CXChildVisit_Continue;
  if (own.depth == 1 && cursor.kind != CXCursor_VarDecl && !clang_isCursorDefinition(cursor) &&
      clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
    return CXChildVisit_Continue;
  note_name(&own);
  clang_visitChildren(cursor, visit, &own);
  return CXChildVisit_Continue;
}

void fp_read_mentions(fp_storage_file *f)
{
  bool is_needed = false;
  for (size_t i = 0; i < f->all.count; i++)
    is_needed |= !f->all.items[i]->array->obstacle.reason;
  step root = {.cursor = clang_getTranslationUnitCursor(f->listing.file->unit), .f = f};
  if (is_needed)
    clang_visitChildren(root.cursor, visit, &root);
}
