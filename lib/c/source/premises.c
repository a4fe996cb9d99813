/* Premises about declarations. One means the same in another build if the same branches of #if hold
 * its text, its macros expand alike, and the same goes for the declarations that it names. */
#include "c/source/premises.h"

#include "c/source/fragments.h"

#include <string.h>

#define TEXT(s, ...) fp_arena_printf(&(s)->file->arena, __VA_ARGS__)

void fp_cannot_check(fp_premise_search *s, const char *name)
{
  if (!s->obstacle)
    s->obstacle =
        TEXT(s, "another build may change '%s' in a way that new loops could not check", name);
}

void fp_require_directive(fp_premise_search *s, const char *condition)
{
  for (size_t i = 0; i < s->nest->premises.count; i++)
    if (strcmp(s->nest->premises.items[i].text, condition) == 0)
      return;
  FP_PUSH(&s->file->arena, s->nest->premises, (fp_premise){FP_IF_HOLDS, condition, NULL, NULL});
}

/* Text. */

static void require_text(fp_premise_search *s, const fp_inclusion *in, const fp_token *token,
                         const fp_token *end, const char *name)
{
  const fp_branch *known = NULL;
  for (; token < end; token++) {
    fp_context context = fp_context_of(in, token);
    if (token->is_in_directive)
      continue;
    if (context.branch != known)
      fp_require_branch(s, known = context.branch, name);
    if (!fp_is_taken(context.branch) || token->kind == CXToken_Punctuation)
      continue;
    const fp_token *after = fp_skip_hint(s, token);
    if (after > token)
      token = after - 1;
    else
      fp_require_expansion(s, token->text, context.moment);
  }
}

bool fp_is_punctuator_in(const fp_token *token, const char *set)
{
  return !token->is_in_directive && token->kind == CXToken_Punctuation && token->text[0] &&
         !token->text[1] && strchr(set, token->text[0]);
}

/* A declaration's extent leaves out what expands to nothing, and skipped text, on either side. */
static const fp_token *widened_start(const fp_inclusion *in, const fp_token *token)
{
  for (int depth = 0; token > in->tokens.items; token--) {
    if (fp_is_punctuator_in(token - 1, depth ? ";{}" : ";{}(,"))
      break;
    depth += fp_is_punctuator_in(token - 1, ")") - fp_is_punctuator_in(token - 1, "(");
  }
  return token;
}

static const fp_token *widened_end(const fp_token *token)
{
  for (int depth = 0; *token->text && !fp_is_punctuator_in(token, depth ? ";" : ";,={})"); token++)
    depth += fp_is_punctuator_in(token, "([") - fp_is_punctuator_in(token, ")]");
  return token;
}

/* The fields in use are checked by themselves. Of the others only braces matter, as of a union. */
static void require_braces(fp_premise_search *s, const fp_inclusion *in, const fp_token *token,
                           const fp_token *end, const char *name)
{
  for (; token < end; token++)
    if (fp_is_punctuator_in(token, "{}"))
      fp_require_branch(s, fp_context_of(in, token).branch, name);
}

/* Require a declarator with its specifiers, or with "is_whole" also the body in braces. */
static void require_declaration_text(fp_premise_search *s, CXCursor cursor, bool is_whole,
                                     const char *name)
{
  CXSourceRange extent = clang_getCursorExtent(cursor);
  const fp_inclusion *in = NULL, *in_first = NULL, *in_last = NULL;
  const fp_token *own = fp_expansion_token(s->all, clang_getCursorLocation(cursor), &in);
  const fp_token *first = fp_expansion_token(s->all, clang_getRangeStart(extent), &in_first);
  const fp_token *last = fp_expansion_token(s->all, clang_getRangeEnd(extent), &in_last);
  if (!own)
    return;
  /* In "(*a)[N]" the name stands within parentheses. */
  const fp_token *end = widened_end(own);
  int depth = 0;
  for (const fp_token *token = in_first == in ? first : own; token < own; token++)
    depth += fp_is_punctuator_in(token, "(") - fp_is_punctuator_in(token, ")");
  for (; depth > 0 && fp_token_is(end, ")"); depth--)
    end = widened_end(end + 1);
  if (is_whole && in_last == in && last > end)
    end = cursor.kind == CXCursor_FunctionDecl ? last : widened_end(last);
  first = widened_start(in, in_first == in ? first : own);
  /* As in "typedef struct { ... } name". */
  const fp_token *open = is_whole ? own : first, *close = own;
  while (open < own && !fp_is_punctuator_in(open, "{"))
    open++;
  while (close > open && !fp_is_punctuator_in(close, "}"))
    close--;
  /* Its place does not tell which reading of a header made it. */
  for (size_t i = 0; i < s->all->inclusions.count; i++) {
    const fp_inclusion *reading = s->all->inclusions.items[i];
    if (reading->tokens.items != in->tokens.items)
      continue;
    require_text(s, reading, first, open < own ? open : end, name);
    if (open < own)
      require_text(s, reading, close, end, name);
    if (cursor.kind == CXCursor_StructDecl && in_last == in)
      require_braces(s, reading, own, last, name);
  }
}

/* Declarations. */

static const fp_branch *branch_of(const fp_premise_search *s, CXCursor cursor, size_t *moment)
{
  const fp_inclusion *in = NULL;
  const fp_token *token = fp_expansion_token(s->all, clang_getCursorLocation(cursor), &in);
  fp_context context = token ? fp_context_of(in, token) : (fp_context){0};
  *moment = context.moment;
  return context.branch;
}

/* The compiler can say whether a typedef still names the same number. */
static bool require_same_type(fp_premise_search *s, CXCursor typedef_name, const char *name)
{
  CXType type = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(typedef_name));
  size_t moment = 0;
  if (!fp_is_conditional(s, branch_of(s, typedef_name, &moment)) || moment > s->site.moment ||
      type.kind < CXType_Bool || type.kind > CXType_LongDouble ||
      clang_getCursorSemanticParent(typedef_name).kind != CXCursor_TranslationUnit)
    return false;
  FP_PUSH(&s->file->arena, s->nest->premises,
          (fp_premise){.kind = FP_IS_TYPE,
                       .text = name,
                       .modelled = fp_file_string(s->file, clang_getTypeSpelling(type))});
  return true;
}

/* Skipped text could declare it again, as weak or under a second name. */
static void require_no_redeclaration(fp_premise_search *s, const char *name)
{
  fp_event_list events = fp_events_of(s->all, name);
  for (size_t i = 0; i < events.count; i++)
    if (events.items[i].kind == FP_DECLARES)
      fp_require_branch(s, events.items[i].context.branch, name);
}

static void require_declaration(fp_premise_search *s, CXCursor cursor);

static enum CXChildVisitResult visit_part(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  fp_premise_search *s = data;
  if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr ||
      cursor.kind == CXCursor_TypeRef)
    require_declaration(s, clang_getCursorReferenced(cursor));
  return CXChildVisit_Recurse;
}

/* A variable's value is a size or data, whatever its initialiser is. */
static enum CXChildVisitResult visit_type_part(CXCursor cursor, CXCursor parent, CXClientData data)
{
  fp_premise_search *s = data;
  CXCursor initialiser = clang_Cursor_getVarDeclInitializer(parent);
  if (cursor.kind == CXCursor_FieldDecl && !s->is_in_union)
    return CXChildVisit_Continue;
  if (!clang_Cursor_isNull(initialiser) &&
      clang_equalRanges(clang_getCursorExtent(initialiser), clang_getCursorExtent(cursor)))
    return CXChildVisit_Continue;
  return visit_part(cursor, parent, data);
}

/* The fields of a structure are apart wherever they lie, so only those in use matter. In a union
 * the whole layout does. */
static void require_parts(fp_premise_search *s, CXCursor cursor, const char *name)
{
  bool was_exact = s->is_exact, was_in_union = s->is_in_union;
  bool is_function = cursor.kind == CXCursor_FunctionDecl;
  s->is_in_union |= cursor.kind == CXCursor_UnionDecl;
  s->is_exact |= cursor.kind == CXCursor_FieldDecl || s->is_in_union;
  require_declaration_text(s, cursor,
                           is_function || s->is_in_union || cursor.kind == CXCursor_EnumDecl, name);
  fp_visit_children(cursor, is_function ? visit_part : visit_type_part, s);
  s->is_exact = was_exact;
  s->is_in_union = was_in_union;
  if (cursor.kind == CXCursor_FieldDecl)
    require_declaration(s, clang_getCursorSemanticParent(cursor));
}

/* An enumerator is a size, or is checked by its value, unless a layout uses it. */
static void require_enumerator(fp_premise_search *s, CXCursor cursor)
{
  const fp_symbol *size = fp_symbol_of(s->file, cursor);
  size_t moment = 0;
  if (s->is_exact)
    require_declaration(s, clang_getCursorSemanticParent(cursor));
  else if (fp_has_symbol(&s->nest->origin->parameters, size) &&
           fp_is_conditional(s, branch_of(s, cursor, &moment)))
    fp_require_size(s, size);
}

static void require_declaration(fp_premise_search *s, CXCursor cursor)
{
  if (!clang_isDeclaration(cursor.kind) || (cursor.kind == CXCursor_EnumDecl && !s->is_exact))
    return;
  if (cursor.kind == CXCursor_EnumConstantDecl)
    require_enumerator(s, cursor);
  for (size_t i = 0; i < s->declarations.count; i++)
    if (clang_equalCursors(s->declarations.items[i], cursor))
      return;
  const char *name = fp_file_string(s->file, clang_getCursorSpelling(cursor));
  if (!FP_PUSH(&s->file->arena, s->declarations, cursor) ||
      !FP_PUSH(&s->file->arena, s->declared, name) || cursor.kind == CXCursor_EnumConstantDecl ||
      (cursor.kind == CXCursor_TypedefDecl && require_same_type(s, cursor, name)))
    return;
  if (clang_getCursorLinkage(cursor) > CXLinkage_NoLinkage &&
      (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_FunctionDecl))
    require_no_redeclaration(s, name);
  /* -D renames a function of the file with its body, but one of the library to another function. */
  if (cursor.kind == CXCursor_FunctionDecl && name[0] != '_' &&
      clang_Cursor_isNull(clang_getCursorDefinition(cursor)))
    fp_require_no_macro(s, name);
  if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
    return;
  require_parts(s, cursor, name);
  require_declaration(s, clang_getCanonicalCursor(cursor));
  require_declaration(s, clang_getCursorDefinition(cursor));
}

static void require_code(fp_premise_search *s, const fp_syntax *node, fp_text_range span,
                         const char *name)
{
  require_text(s, s->all->main, fp_main_token(s->all, span.begin), fp_main_token(s->all, span.end),
               name);
  visit_part(node->cursor, node->cursor, s);
  fp_visit_children(node->cursor, visit_part, s);
}

const char *fp_find_premises(fp_written_nest *nest)
{
  const fp_region_origin *origin = nest->origin;
  fp_premise_search s = {
      .nest = nest, .file = nest->listing->file, .all = fp_preprocessed_read(nest->listing->file)};
  if (!s.all)
    return "memory ran out";
  if (fp_may_gain_else(s.all, origin->first, nest->span))
    return "another build may add an 'else' to its last 'if'";
  s.site = fp_context_of(s.all->main, fp_main_token(s.all, nest->span.begin));
  fp_syntax_list parts = fp_parts_of(origin);
  for (size_t i = 0; i < parts.count; i++)
    require_code(&s, parts.items[i], i ? (fp_text_range){0} : nest->span, origin->function->name);
  for (size_t i = 0; i < origin->entry_values.count; i++)
    require_code(&s, origin->entry_values.items[i],
                 fp_text_range_of(nest->listing, origin->entry_values.items[i]),
                 origin->function->name);
  fp_text_range function = fp_text_range_of(nest->listing, origin->function->definition);
  fp_require_surroundings(&s, function);
  fp_require_pasted(&s);
  /* A header that this build skips could define anything, or within the function do anything. */
  size_t end = fp_context_of(s.all->main, fp_main_token(s.all, function.end)).moment;
  for (size_t i = 0; i < s.all->skipped_includes.count; i++)
    if (s.all->skipped_includes.items[i].moment < end)
      fp_require_branch(&s, s.all->skipped_includes.items[i].branch, "#include");
  return s.obstacle;
}
