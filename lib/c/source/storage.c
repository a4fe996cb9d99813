/* The shapes of a file's arrays, and the steps of its survey. */
#include "c/source/storage.h"

#include "c/source/offload.h"
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fp_position token_position(const fp_storage_file *f, const fp_token *token)
{
  return token ? fp_position_at(f->listing.file, token->span.begin) : (fp_position){0};
}

void fp_block_storage(fp_storage *s, const fp_token *where, const char *format, ...)
{
  if (s->array->obstacle.reason)
    return;
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  bool is_made = vasprintf(&text, format, arguments) >= 0;
  va_end(arguments);
  fp_obstruct(&s->array->obstacle, token_position(s->file, where),
              is_made ? fp_arena_adopt(s->file->survey.arena, text) : "memory ran out");
}

void fp_block_rows(fp_storage *s, const fp_token *where, const char *reason)
{
  fp_obstruct(&s->array->row_obstacle, token_position(s->file, where),
              fp_arena_printf(s->file->survey.arena,
                              "a subscript of %s may run on into the next row, and %s",
                              s->array->name, reason));
}

const fp_token *fp_written_token(const fp_storage_file *f, CXSourceLocation location)
{
  CXFile place = NULL;
  unsigned offset = 0;
  clang_getFileLocation(location, &place, NULL, NULL, &offset);
  if (!place || !clang_File_isEqual(place, f->listing.file->main))
    return NULL;
  const fp_token *token = fp_token_at(&f->listing, offset);
  return *token->text && token->span.begin == offset ? token : NULL;
}

unsigned char *fp_marks_of(const fp_storage_file *f, const fp_token *token)
{
  return &f->marks[token - f->listing.tokens.items];
}

const fp_token *fp_skip_token(const fp_token *token)
{
  int depth = 0;
  while (*token->text) {
    depth += fp_is_one_of(token, "( [ { <: <%") - fp_is_one_of(token, ") ] } :> %>");
    token++;
    if (depth <= 0)
      break;
  }
  return token;
}

const fp_token *fp_find_token(const fp_token *token, const char *words)
{
  while (*token->text && !fp_is_one_of(token, words) && !fp_is_one_of(token, ") ] } :> %>"))
    token = fp_skip_token(token);
  return token;
}

const char *fp_tokens_text(fp_arena *arena, fp_tokens tokens)
{
  fp_text text = {0};
  for (const fp_token *t = tokens.begin; t < tokens.end; t++)
    fp_text_printf(&text, "%s%s", t > tokens.begin && t[-1].span.end < t->span.begin ? " " : "",
                   t->text);
  const char *result = fp_arena_adopt(arena, fp_text_finish(&text));
  arena->failed |= !result;
  return result ? result : "";
}

bool fp_same_tokens(fp_tokens a, fp_tokens b)
{
  if (a.end - a.begin != b.end - b.begin)
    return false;
  for (; a.begin < a.end; a.begin++, b.begin++)
    if (!fp_token_is(a.begin, b.begin->text))
      return false;
  return true;
}

/* Shapes. */

static const char *kept(fp_storage_file *f, CXString take)
{
  return fp_arena_printf(f->survey.arena, "%s", fp_file_string(f->listing.file, take));
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data)
{
  fp_storage *s = data;
  CXType type = clang_getCursorType(cursor);
  fp_field field = {kept(s->file, clang_getCursorSpelling(cursor)),
                    clang_Cursor_getOffsetOfField(cursor) / 8, clang_Type_getSizeOf(type),
                    clang_Type_getAlignOf(type)};
  if (field.offset >= 0 && field.bytes > 0 && field.align > 0 && !clang_Cursor_isBitField(cursor) &&
      !clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type)) &&
      FP_PUSH(s->file->survey.arena, s->array->fields, field))
    return CXVisit_Continue;
  s->array->fields.count = 0;
  return CXVisit_Break;
}

/* The sizes as they are written follow --param, and have names. */
static void name_extents(fp_storage *s)
{
  fp_file *file = s->file->listing.file;
  fp_surveyed_array *array = s->array;
  fp_syntax_list sizes = fp_declared_sizes(file, s->symbol);
  for (size_t i = 0; sizes.count <= array->rank && i < sizes.count; i++) {
    unsigned d = array->rank - 1 - i;
    fp_value value = fp_evaluate(file, sizes.items[i]);
    if (value.origin != FP_VALUE_UNKNOWN)
      array->extents[d] = value.value;
    array->extent_texts[d] = fp_spelling(file, s->file->survey.arena, sizes.items[i]);
  }
}

static bool is_array(CXType type)
{
  return fp_type_of(type).kind == FP_TYPE_ARRAY;
}

static bool describe(fp_storage *s)
{
  fp_storage_file *f = s->file;
  CXCursor declaration = fp_symbol_declaration(s->symbol);
  CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
  fp_surveyed_array shape = {0};
  bool is_volatile = false;
  s->is_heap = type.kind == CXType_Pointer;
  for (; shape.rank < FP_MAX_RANK && (is_array(type) || (s->is_heap && !shape.rank));
       shape.rank++) {
    is_volatile |= fp_type_of(type).is_volatile;
    shape.extents[shape.rank] = type.kind == CXType_ConstantArray ? clang_getArraySize(type) : 0;
    type = clang_getCanonicalType(is_array(type) ? clang_getArrayElementType(type)
                                                 : clang_getPointeeType(type));
  }
  if (!shape.rank || is_array(type) || clang_Type_getSizeOf(type) <= 0 ||
      clang_Type_getAlignOf(type) <= 0 ||
      !(s->array = fp_survey_add_array(&f->survey, s->symbol->name)))
    return false;
  fp_surveyed_array *array = s->array;
  array->origin = s;
  array->rank = shape.rank;
  array->is_on_stack = !s->is_heap && !s->symbol->is_static;
  array->is_on_heap = s->is_heap;
  memcpy(array->extents, shape.extents, sizeof shape.extents);
  array->type = kept(f, clang_getTypeSpelling(fp_unqualified(type)));
  array->element_bytes = clang_Type_getSizeOf(type);
  array->element_align = clang_Type_getAlignOf(type);
  s->name = fp_written_token(f, clang_getCursorLocation(declaration));
  array->position = token_position(f, s->name);
  name_extents(s);
  if (clang_getTypeDeclaration(type).kind == CXCursor_StructDecl)
    clang_Type_visitFields(type, add_field, s);

  if (declaration.kind == CXCursor_ParmDecl)
    fp_block_storage(s, s->name, "%s is an argument", array->name);
  else if (clang_getCursorLinkage(declaration) == CXLinkage_External)
    fp_block_storage(s, s->name, "%s has external linkage", array->name);
  else if (!s->name)
    fp_block_storage(s, NULL, "%s is declared in a header", array->name);
  else if (is_volatile || fp_type_of(type).is_volatile)
    fp_block_storage(s, s->name, "%s is volatile or atomic", array->name);
  else if (type.kind == CXType_Pointer)
    fp_block_storage(s, s->name, "%s holds pointers", array->name);
  return true;
}

fp_storage *fp_storage_of(fp_storage_file *f, fp_symbol *variable, bool adds)
{
  if (!variable || variable->kind != FP_VARIABLE)
    return NULL;
  if (variable->storage || !adds)
    return variable->storage;
  fp_storage *s = FP_NEW(f->arena, fp_storage);
  if (!s)
    return NULL;
  *s = (fp_storage){.file = f, .symbol = variable};
  if (describe(s) && FP_PUSH(f->arena, f->all, s))
    variable->storage = s;
  return variable->storage;
}

static int compare_declarations(const void *left, const void *right)
{
  const fp_storage *a = *(fp_storage *const *)left;
  const fp_storage *b = *(fp_storage *const *)right;
  if (a->symbol->declared != b->symbol->declared)
    return a->symbol->declared < b->symbol->declared ? -1 : 1;
  return (a->array->index > b->array->index) - (a->array->index < b->array->index);
}

/* Arrays are met in loops, but a struct lists them as they were declared. */
static void number_by_declaration(fp_storage_file *f)
{
  qsort((void *)f->all.items, f->all.count, sizeof(fp_storage *), compare_declarations);
  for (size_t i = 0; i < f->all.count; i++) {
    f->survey.arrays.items[i] = f->all.items[i]->array;
    f->survey.arrays.items[i]->index = i;
  }
}

/* A layout that suits the host's caches does not suit a device, and the clauses that copy an array
 * there assume the old one. Device code reaches arrays through any function that it calls. */
static void check_offloading(fp_storage_file *f)
{
  const fp_offloading *found = fp_find_offloading(&f->listing);
  for (size_t i = 0; found->is_present && i < f->all.count; i++)
    fp_block_storage(f->all.items[i], found->sign, "the file has code for a device");
}

fp_storage_file *fp_survey_file(fp_file *file, fp_arena *arena)
{
  fp_storage_file *f = FP_NEW(&file->arena, fp_storage_file);
  if (!f)
    return NULL;
  *f = (fp_storage_file){.listing = fp_listing_read(file),
                         .arena = &file->arena,
                         .survey = {.arena = arena,
                                    .file = fp_arena_printf(arena, "%s", file->path),
                                    .plans_loops_later = true,
                                    .regroup_obstacle = fp_regroup_obstacle}};
  f->preprocessed = fp_preprocessed_read(file);
  f->marks = FP_NEW_ARRAY(f->arena, unsigned char, f->listing.tokens.count + 1);
  static void (*const steps[])(fp_storage_file *) = {
      number_by_declaration, check_offloading,      fp_read_declarations, fp_read_allocations,
      fp_read_mentions,      fp_find_inactive_uses, fp_find_barriers};
  if (!f->preprocessed)
    return NULL;
  if (!f->arena->failed)
    fp_survey_loops(f);
  for (size_t i = 0; i < FP_LENGTH(steps) && f->all.count && !f->arena->failed; i++)
    steps[i](f);
  for (size_t i = 0; i < f->all.count && !f->arena->failed; i++)
    fp_check_declaration(f->all.items[i]);
  if (f->all.count && !f->arena->failed)
    fp_check_vouched_loops(f);
  return f->arena->failed || arena->failed ? NULL : f;
}
