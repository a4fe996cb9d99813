/* Finding the text of a nest and of its statements, and whatever forbids moving it. */
#include "c/source/written.h"

#include "c/source/builder.h"
#include "c/source/directives.h"
#include "c/source/preamble.h"
#include "c/source/preprocessor.h"

#include <string.h>

#define TEXT(nest, ...) fp_arena_printf(&(nest)->listing->file->arena, __VA_ARGS__)

enum { WIDEST_LANE = 8, LARGEST_LOCAL_ARRAY = 1024 };

const char *fp_at_line(const fp_written_nest *nest, const char *reason, unsigned offset)
{
  return TEXT(nest, "%s (line %u)", reason, fp_position_at(nest->listing->file, offset).line);
}

/* Directives. */

static bool is_foreign_pragma(const fp_token *hash)
{
  return fp_token_is(hash + 1, "pragma") && !fp_token_is(hash + 2, "scop") &&
         !fp_token_is(hash + 2, "endscop") && !fp_token_is(hash + 2, "footprint");
}

/* Does a statement follow "token" with nothing, such as a macro for a pragma, in between? */
static bool leads_to_statement(const fp_token *token, const fp_token *first)
{
  if (!fp_token_is(token, ")"))
    return token->kind != CXToken_Identifier && !fp_token_is(token, "]");
  for (int depth = 1; depth > 0 && token > first;) {
    token--;
    depth += fp_token_is(token, ")") - fp_token_is(token, "(");
  }
  return token > first && token[-1].kind == CXToken_Keyword;
}

/* Return the start of the _Pragma of ours, or its macro, that ends at "last"; or NULL. */
static const fp_token *own_operator_ending(const fp_listing *listing, const fp_token *last)
{
  const fp_token *token = last;
  for (int depth = 0; token > listing->tokens.items && (depth > 0 || fp_token_is(token, ")"));
       token--)
    depth += fp_token_is(token, ")") - fp_token_is(token, "(");
  bool is_own = fp_has_only_own_operators(listing->file, token->span.begin, token->span.end);
  return is_own ? token : NULL;
}

/* Only the preamble of one of the nest's own loops can move with it. */
static const char *check_above(const fp_written_nest *nest, const fp_syntax *loop, bool is_own)
{
  const fp_token *first = nest->listing->tokens.items;
  const fp_token *token = fp_token_at(nest->listing, fp_offset_of(loop));
  if (is_own)
    token = fp_preamble_of(nest->listing, token).first;
  while (token > first) {
    const fp_token *previous =
        token[-1].is_in_directive ? token - 1 : own_operator_ending(nest->listing, token - 1);
    if (!previous)
      break;
    token = previous;
    if (token->starts_directive && is_foreign_pragma(token) && (is_own || !loop->is_threaded))
      return fp_at_line(nest, "another tool's pragma applies to it", token->span.begin);
  }
  if (token > first && !leads_to_statement(token - 1, first))
    return fp_at_line(nest, "a macro or an attribute may apply to it", token[-1].span.begin);
  return NULL;
}

/* A pragma above an enclosing loop may cover this one too, as "collapse(2)" does. */
static const char *check_around(const fp_written_nest *nest, const fp_syntax *node)
{
  const fp_syntax *own = fp_parts_of(nest->origin).items[0];
  const char *reason = fp_is_loop(node) ? check_above(nest, node, node == own) : NULL;
  for (size_t i = 0; !reason && node != own && i < node->children.count; i++)
    if (fp_syntax_contains(node->children.items[i], own))
      reason = check_around(nest, node->children.items[i]);
  return reason;
}

static const char *read_directives(fp_written_nest *nest)
{
  const fp_listing *listing = nest->listing;
  const fp_token *first = fp_token_at(listing, nest->span.begin);
  const fp_token *stray = NULL;
  for (const fp_token *token = fp_token_at(listing, nest->span.end); token > first;) {
    if (fp_token_is(--token, "for") && !token->is_in_directive && token > first) {
      fp_preamble preamble = fp_preamble_of(listing, token);
      nest->has_openmp |= preamble.has_openmp;
      token = preamble.first;
    } else if (token->starts_directive &&
               !(fp_token_is(token + 1, "pragma") && fp_token_is(token + 2, "footprint"))) {
      stray = token;
    }
  }
  fp_preamble above = fp_preamble_of(listing, first);
  nest->has_openmp |= above.has_openmp;
  nest->pragmas = (fp_text_range){above.first->span.begin, nest->span.begin};
  while (above.first != first && listing->text[nest->pragmas.begin - 1] != '\n')
    nest->pragmas.begin--;
  return stray ? fp_at_line(nest, "it holds a preprocessor directive", stray->span.begin)
               : check_around(nest, nest->origin->function->definition);
}

static const char *check_words(const fp_written_nest *nest)
{
  static const char *const unmovable[] = {"_Pragma", "__COUNTER__", "__attribute__", "typedef",
                                          "static",  "extern",      "enum",          "union"};
  bool skips_pragma =
      fp_has_only_own_operators(nest->listing->file, nest->span.begin, nest->span.end);
  for (size_t i = skips_pragma; i < FP_LENGTH(unmovable); i++)
    if (fp_uses_word(nest, unmovable[i]))
      return TEXT(nest, "it uses '%s'", unmovable[i]);
  /* Another build expands the copy too, even if it runs the original. */
  const fp_preprocessed *all = fp_preprocessed_read(nest->listing->file);
  for (size_t i = 0; all && i < nest->words.count; i++)
    if (fp_has_skipped_definition(all, nest->words.items[i]) &&
        fp_may_expand_to(all, nest->words.items[i], "__COUNTER__"))
      return TEXT(nest, "'%s' may use '__COUNTER__'", nest->words.items[i]);
  return nest->declares_structure ? "it declares a structure" : NULL;
}

static const char *check_address_spaces(const fp_written_nest *nest, const fp_symbol_list *all)
{
  for (size_t i = 0; i < all->count; i++)
    if (fp_has_address_space(all->items[i]))
      return TEXT(nest, "'%s' is in another address space, so overlaps with it cannot be checked",
                  all->items[i]->name);
  return NULL;
}

/* The checks take the addresses of members, which GCC forbids in a structure of the other byte
 * order. Clang drops the attribute and the pragma, so only the text shows them. */
static const char *check_byte_order(const fp_written_nest *nest)
{
  const fp_preprocessed *all =
      nest->origin->members.count ? fp_preprocessed_read(nest->listing->file) : NULL;
  for (size_t i = 0; all && i < all->inclusions.count; i++) {
    const fp_token_list *tokens = &all->inclusions.items[i]->tokens;
    for (size_t t = 0; t < tokens->count; t++)
      if (strstr(tokens->items[t].text, "scalar_storage_order"))
        return TEXT(nest,
                    "scalar_storage_order may apply to '%s', so overlaps with it cannot be "
                    "checked; copy it to a local variable",
                    nest->origin->members.items[0]->name);
  }
  return NULL;
}

/* Statements. */

typedef struct {
  fp_written_nest *nest;
  fp_name_use_list mentions;
} collector;

/* The syntax tree leaves out the operands of sizeof and the types of casts. */
static enum CXChildVisitResult collect_mention(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  collector *c = data;
  fp_file *file = c->nest->listing->file;
  c->nest->declares_structure |= cursor.kind == CXCursor_StructDecl;
  CXCursor named = clang_getCursorReferenced(cursor);
  bool is_name = cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_VarDecl;
  fp_symbol *variable = is_name ? fp_symbol_of(file, named) : NULL;
  if (variable && variable->kind == FP_VARIABLE) {
    fp_name_use mention = {variable, 0};
    clang_getFileLocation(clang_getCursorLocation(cursor), NULL, NULL, NULL, &mention.offset);
    FP_PUSH(&file->arena, c->mentions, mention);
    fp_add_symbol(&file->arena, &c->nest->variables, variable);
  }
  return CXChildVisit_Recurse;
}

static fp_name_use_list mentions_in(fp_written_nest *nest, const fp_syntax *node)
{
  collector c = {.nest = nest};
  collect_mention(node->cursor, node->cursor, &c);
  fp_visit_children(node->cursor, collect_mention, &c);
  return c.mentions;
}

static bool is_plain(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!is_plain(node->children.items[i]))
      return false;
  bool copies_structure = fp_is_assignment(node) && node->type.kind == FP_TYPE_OTHER;
  return !copies_structure && node->kind != CXCursor_CallExpr && node->type.bytes <= WIDEST_LANE &&
         clang_getCanonicalType(clang_getCursorType(node->cursor)).kind != CXType_Complex;
}

/* Of two calls that fail, the later one sets errno, and a caller in any file may read it. Which
 * errors a function reports varies a little between libraries, so any is too many in a file that
 * uses errno itself. */
static const char *check_errno(const fp_written_nest *nest)
{
  size_t waivers = 0;
  fp_definitions_of(nest->listing, "__NO_MATH_ERRNO__", &waivers);
  unsigned errors = waivers ? 0 : fp_possible_errors(nest->origin->first);
  if (!errors)
    return NULL;
  for (const fp_token *token = nest->listing->tokens.items; *token->text; token++)
    if (fp_token_is(token, "errno") && !fp_token_is(token + 1, "."))
      return fp_at_line(nest, "its calls may set errno, which the file uses", token->span.begin);
  return errors == (FP_DOMAIN_ERROR | FP_RANGE_ERROR)
             ? "the order of its calls decides whether errno is EDOM or ERANGE; if nothing reads "
               "it, add '-- -fno-math-errno'"
             : NULL;
}

static fp_text_range with_semicolon(const fp_listing *listing, fp_text_range span)
{
  const fp_token *next = fp_token_at(listing, span.end);
  if (span.end && listing->text[span.end - 1] != '}' && fp_token_is(next, ";"))
    span.end = next->span.end;
  return span;
}

/* Return "name = value", or none if a macro writes the name. */
static fp_text_range initialisation(const fp_written_nest *nest, const fp_syntax *declaration)
{
  fp_text_range name = fp_reference_span(nest->listing, declaration, declaration);
  const fp_token *token = fp_token_at(nest->listing, name.begin);
  const fp_token *end =
      fp_token_at(nest->listing, fp_text_range_of(nest->listing, declaration).end);
  bool is_written = fp_token_is(token, declaration->symbol->name) && fp_token_is(token + 1, "=") &&
                    (fp_token_is(end, ";") || fp_token_is(end, ","));
  return is_written ? (fp_text_range){name.begin, end[-1].span.end} : (fp_text_range){0};
}

/* The model knows the walkers that the syntax tree shows, and "sizeof *p" is not in it. */
static const char *check_walkers(const fp_written_nest *nest, const fp_syntax *node,
                                 const fp_statement *statement, fp_name_use_list mentions)
{
  for (size_t i = 0; i < mentions.count; i++) {
    const fp_symbol *variable = mentions.items[i].variable;
    if (fp_has_symbol(&nest->origin->walkers, variable) &&
        fp_is_declared_in(variable, nest->origin->first) && !fp_is_declared_in(variable, node) &&
        !(statement && fp_walker_value_at(nest->origin, variable, statement)))
      return fp_at_line(nest, TEXT(nest, "a type or a sizeof names '%s'", variable->name),
                        fp_offset_of(node));
  }
  return NULL;
}

static const char *read_statement(fp_written_nest *nest, const fp_statement *statement)
{
  const fp_syntax *node = statement->origin;
  fp_text_range span =
      node->kind == CXCursor_VarDecl
          ? initialisation(nest, node)
          : with_semicolon(nest->listing, fp_own_span(nest->listing, nest->origin->first, node));
  nest->statements[statement->index] =
      (fp_written_statement){span, mentions_in(nest, node), is_plain(node)};
  return span.end
             ? check_walkers(nest, node, statement, nest->statements[statement->index].mentions)
             : fp_at_line(nest, "a macro writes a statement together with other code",
                          fp_offset_of(node));
}

/* In "int a = 1, b = 2;", b is declared by "int" and "b = 2". */
static const char *declaration_text(const fp_written_nest *nest, const fp_syntax *list, size_t n)
{
  const fp_listing *listing = nest->listing;
  const fp_syntax *first = list->children.items[0];
  fp_text_range own = fp_text_range_of(listing, list->children.items[n]);
  if (n == 0)
    return fp_span_text(listing, own);
  const fp_token *start = fp_token_at(listing, fp_offset_of(list));
  const fp_token *declarator = start;
  while (*declarator->text && !fp_token_is(declarator, "*") &&
         !fp_token_is(declarator, first->symbol->name))
    if (fp_token_is(declarator++, "("))
      return NULL;
  const fp_token *comma =
      fp_token_at(listing, fp_text_range_of(listing, list->children.items[n - 1]).end);
  if (!fp_token_is(comma, ",") || declarator == start)
    return NULL;
  return TEXT(nest, "%s %s",
              fp_span_text(listing, (fp_text_range){start->span.begin, declarator[-1].span.end}),
              fp_span_text(listing, (fp_text_range){comma[1].span.begin, own.end}));
}

/* Return NaN unless it is constant. To C, an extent such as a "const int" is not. */
static double constant_bytes(fp_file *file, fp_symbol *array)
{
  CXType type = fp_declared_type(array);
  if (type.kind != CXType_VariableArray)
    return (double)clang_Type_getSizeOf(type);
  fp_syntax_list sizes = fp_declared_sizes(file, array);
  double elements = 1;
  for (size_t i = 0; i < sizes.count; i++) {
    elements *= fp_constant_value(sizes.items[i]);
    type = clang_getArrayElementType(type);
  }
  return elements * (double)clang_Type_getSizeOf(type);
}

/* One small array can serve all iterations, as none reads what another left in it. */
static bool add_local_array(fp_written_nest *nest, const fp_syntax *list, size_t n)
{
  const fp_syntax *node = list->children.items[n];
  fp_temporary array = {node->symbol, declaration_text(nest, list, n), mentions_in(nest, node)};
  double bytes = constant_bytes(nest->listing->file, node->symbol);
  const fp_token *name =
      fp_token_at(nest->listing, fp_reference_span(nest->listing, node, node).begin);
  bool can_move = array.declaration && !array.variable->definition && bytes > 0 &&
                  bytes <= LARGEST_LOCAL_ARRAY && fp_token_is(name, array.variable->name) &&
                  fp_token_is(name + 1, "[") &&
                  fp_own_span(nest->listing, nest->origin->first, list).end;
  for (size_t i = 0; i < array.mentions.count; i++)
    can_move &= array.mentions.items[i].variable == array.variable ||
                !fp_is_declared_in(array.mentions.items[i].variable, nest->origin->first);
  return can_move && FP_PUSH(&nest->listing->file->arena, nest->arrays, array);
}

static const char *read_declarations(fp_written_nest *nest, const fp_syntax *list, bool is_moved)
{
  for (size_t i = 0; i < list->children.count; i++) {
    const fp_syntax *node = list->children.items[i];
    const fp_symbol *variable = node->kind == CXCursor_VarDecl ? node->symbol : NULL;
    if (!variable)
      return fp_at_line(nest, "it declares a type or a function", fp_offset_of(node));
    if (variable->type.kind == FP_TYPE_ARRAY) {
      if (is_moved || !add_local_array(nest, list, i))
        return fp_at_line(
            nest, TEXT(nest, "the array '%s' cannot be declared before its loops", variable->name),
            fp_offset_of(node));
      continue;
    }
    if (is_moved ||
        (!fp_has_symbol(&nest->origin->temporaries, variable) && !fp_is_constant(variable)))
      continue;
    fp_temporary temporary = {variable, declaration_text(nest, list, i), mentions_in(nest, node)};
    if (!temporary.declaration || !fp_own_span(nest->listing, nest->origin->first, list).end ||
        !initialisation(nest, node).end)
      return fp_at_line(nest,
                        TEXT(nest, "the declaration of '%s' cannot be repeated", variable->name),
                        fp_offset_of(node));
    FP_PUSH(&nest->listing->file->arena, nest->temporaries, temporary);
    const char *reason = check_walkers(nest, node, NULL, temporary.mentions);
    if (reason)
      return reason;
  }
  return NULL;
}

static bool is_moved_whole(const fp_written_nest *nest, const fp_syntax *node)
{
  for (size_t i = 0; i < nest->region->statements.count; i++)
    if (nest->region->statements.items[i]->origin == node)
      return true;
  return false;
}

static const char *read_structure(fp_written_nest *nest, const fp_syntax *node, bool is_moved)
{
  if (node->kind == CXCursor_LabelStmt)
    return fp_at_line(nest, "it holds a label", fp_offset_of(node));
  if (node->kind == CXCursor_UnexposedStmt)
    return fp_at_line(nest, "a statement in it has an attribute or a pragma", fp_offset_of(node));
  if (node->kind == CXCursor_DeclStmt)
    return read_declarations(nest, node, is_moved);
  if (!clang_isStatement(node->kind))
    return NULL;
  is_moved = is_moved || is_moved_whole(nest, node);
  const char *reason = NULL;
  for (size_t i = 0; !reason && i < node->children.count; i++)
    reason = read_structure(nest, node->children.items[i], is_moved);
  return reason;
}

fp_syntax_list fp_parts_of(const fp_region_origin *origin)
{
  return origin->first->kind == CXCursor_CompoundStmt
             ? origin->first->children
             : (fp_syntax_list){(fp_syntax **)&origin->first, 1, 0};
}

static fp_text_range whole_span(const fp_listing *listing, const fp_region_origin *origin)
{
  fp_syntax_list parts = fp_parts_of(origin);
  fp_text_range whole = {0};
  for (size_t i = 0; i < parts.count; i++) {
    fp_text_range own = fp_own_span(listing, origin->function->definition, parts.items[i]);
    if (!own.end)
      return own;
    whole = (fp_text_range){i ? whole.begin : own.begin, own.end};
  }
  return with_semicolon(listing, whole);
}

static bool spells(const fp_listing *listing, fp_text_range span, const char *word)
{
  for (const fp_token *token = fp_token_at(listing, span.begin);
       *token->text && token->span.begin < span.end; token++)
    if (fp_token_is(token, word))
      return true;
  return false;
}

/* A declaration moves only if it is plain text, and hides nothing on its way. */
static const char *read_raised(fp_written_nest *nest, const fp_syntax *list)
{
  const fp_listing *listing = nest->listing;
  fp_text_range span =
      with_semicolon(listing, fp_own_span(listing, nest->origin->function->definition, list));
  bool can_move = span.end;
  for (size_t i = 0; can_move && i < list->children.count; i++) {
    fp_symbol *variable = list->children.items[i]->symbol;
    can_move = !spells(listing, (fp_text_range){nest->span.begin, span.begin}, variable->name);
    fp_add_symbol(&listing->file->arena, &nest->variables, variable);
  }
  FP_PUSH(&listing->file->arena, nest->raised, span);
  return can_move
             ? NULL
             : fp_at_line(nest, "a declaration between its loops cannot move", fp_offset_of(list));
}

const char *fp_written_nest_read(fp_written_nest *nest, const fp_listing *listing,
                                 const fp_region *region)
{
  const fp_region_origin *origin = region->origin;
  *nest = (fp_written_nest){.listing = listing,
                            .region = region,
                            .origin = origin,
                            .span = whole_span(listing, origin),
                            .statements = FP_NEW_ARRAY(&listing->file->arena, fp_written_statement,
                                                       region->statements.count)};
  if (!nest->statements)
    return "memory ran out";
  if (!nest->span.end)
    return "a macro or an included file writes it together with other code";
  fp_syntax_list parts = fp_parts_of(origin);
  for (size_t i = 0; i < parts.count; i++)
    mentions_in(nest, parts.items[i]);
  const char *reason = read_directives(nest);
  for (size_t i = 1; !reason && i < parts.count; i++)
    reason = check_above(nest, parts.items[i], true);
  reason = reason ? reason : fp_check_enclosing(nest);
  reason = reason ? reason : check_address_spaces(nest, &nest->variables);
  reason = reason ? reason : check_address_spaces(nest, &origin->members);
  for (size_t i = 0; !reason && i < origin->raised.count; i++)
    reason = read_raised(nest, origin->raised.items[i]);
  for (size_t i = 0; !reason && i < region->statements.count; i++)
    reason = read_statement(nest, region->statements.items[i]);
  reason = reason ? reason : read_structure(nest, origin->first, false);
  reason = reason ? reason : fp_find_folded(nest);
  reason = reason ? reason : check_words(nest);
  reason = reason ? reason : check_byte_order(nest);
  reason = reason ? reason : check_errno(nest);
  reason = reason ? reason : fp_check_initialised(nest);
  reason = reason ? reason : fp_find_premises(nest);
  reason = reason ? reason : fp_check_names(nest);
  if (!reason)
    fp_pin_references(nest);
  return reason;
}
