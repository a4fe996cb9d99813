/* What touches many numbers at once: a copy of a structure, and memcpy, memmove and memset. */
#include "c/source/reasons.h"

#include <limits.h>
#include <string.h>

/* Structures. */

enum { MAX_COPIED_FIELDS = 32 };

typedef struct {
  fp_type type;
  int64_t offset;
} leaf;

typedef struct {
  leaf items[MAX_COPIED_FIELDS];
  unsigned count;
  int64_t start; /* of the structure whose fields are being visited */
  bool is_plain;
} leaves;

static void add_leaves(leaves *all, CXType type, int64_t offset);

static enum CXVisitorResult add_field(CXCursor field, CXClientData data)
{
  leaves *all = data;
  int64_t start = all->start;
  all->is_plain &= !clang_Cursor_isBitField(field);
  add_leaves(all, clang_getCursorType(field),
             start + (clang_Cursor_getOffsetOfField(field) / CHAR_BIT));
  all->start = start;
  return all->is_plain ? CXVisit_Continue : CXVisit_Break;
}

static void add_leaves(leaves *all, CXType type, int64_t offset)
{
  type = clang_getCanonicalType(type);
  fp_type own = fp_type_of(type);
  if (own.kind == FP_TYPE_POINTER)
    own.bytes = (unsigned)clang_Type_getSizeOf(type);
  if (type.kind == CXType_ConstantArray && clang_getArraySize(type) <= MAX_COPIED_FIELDS) {
    CXType element = clang_getElementType(type);
    for (int64_t i = 0; all->is_plain && i < clang_getArraySize(type); i++)
      add_leaves(all, element, offset + (i * clang_Type_getSizeOf(element)));
  } else if (clang_getTypeDeclaration(type).kind == CXCursor_StructDecl && !own.is_volatile) {
    all->start = offset;
    clang_Type_visitFields(type, add_field, all);
  } else if (own.bytes && !own.is_volatile && all->count < MAX_COPIED_FIELDS) {
    all->items[all->count++] = (leaf){own, offset};
  } else {
    all->is_plain = false;
  }
}

bool fp_add_structure(fp_builder *b, const fp_syntax *node, const fp_lvalue *whole,
                      fp_access_kind kind)
{
  CXType type = clang_getCanonicalType(clang_getCursorType(node->cursor));
  leaves all = {.is_plain = true};
  add_leaves(&all, type, 0);
  if (!all.is_plain || !all.count)
    return fp_refuse_structure(b, node, MAX_COPIED_FIELDS);
  for (unsigned i = 0; i < all.count; i++) {
    fp_lvalue field = *whole;
    field.offset = fp_index_from(b, fp_number(b, all.items[i].offset));
    if (whole->offset)
      field.offset = fp_index_add(b, whole->offset, field.offset);
    else
      field.record = fp_unqualified(type);
    if (!field.offset || !fp_add_place(b, node, &field, all.items[i].type, kind))
      return false;
  }
  return true;
}

typedef struct {
  fp_file *file;
  bool is_found;
} part_search;

static enum CXVisitorResult find_reachable(CXCursor field, CXClientData data)
{
  part_search *search = data;
  const fp_symbol *symbol = fp_symbol_of(search->file, field);
  search->is_found = !symbol || symbol->is_address_taken || symbol->type.kind == FP_TYPE_ARRAY ||
                     fp_has_reachable_part(search->file, clang_getCursorType(field));
  return search->is_found ? CXVisit_Break : CXVisit_Continue;
}

bool fp_has_reachable_part(fp_file *file, CXType type)
{
  part_search search = {file, false};
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Record && !clang_isConstQualifiedType(type))
    clang_Type_visitFields(type, find_reachable, &search);
  return search.is_found;
}

/* The library's copies. */

static bool calls(const fp_syntax *node, const char *name)
{
  return strcmp(fp_library_name(node->symbol), name) == 0;
}

bool fp_is_block_call(const fp_builder *b, const fp_syntax *node)
{
  return node->kind == CXCursor_CallExpr && node->symbol && node->children.count == 3 && b->loop &&
         b->file->reading_for != FP_FOR_REWRITING &&
         (calls(node, "memcpy") || calls(node, "memmove") || calls(node, "memset"));
}

static fp_type element_at(const fp_syntax *address)
{
  return fp_is_address(address) ? fp_type_of(fp_pointee(address->cursor)) : (fp_type){0};
}

static bool add_block(fp_builder *b, const fp_syntax *address, fp_access_kind kind)
{
  fp_lvalue p = {0};
  b->rotation = (fp_rotation){0};
  if (!fp_read_place(b, address, &p) || !p.name)
    return false;
  if (p.offset || b->rotation.period)
    return fp_refuse_base(b, address);
  const fp_index **last = &p.subscripts[p.count - 1];
  *last = fp_index_add(b, *last, fp_index_from(b, fp_iterator(b, b->loop->depth)));
  return *last && fp_add_place(b, address, &p, element_at(address), kind);
}

/* Return the elements that the call covers, if they are whole ones. */
static isl_pw_aff *read_length(fp_builder *b, const fp_syntax *call, unsigned element_bytes)
{
  b->role = fp_arena_printf(&b->arena, "the length in '%s'", call->symbol->name);
  isl_pw_aff *bytes = fp_keep(b, fp_read_affine(b, call->children.items[2]));
  if (!bytes || !fp_assume_no_wrap(b, b->domain))
    return NULL;
  if (fp_content(bytes) % element_bytes) {
    fp_refuse_block_call(b, call);
    return NULL;
  }
  return isl_pw_aff_scale_down_val(isl_pw_aff_copy(bytes),
                                   isl_val_int_from_ui(b->isl, element_bytes));
}

bool fp_add_block_call(fp_builder *b, const fp_syntax *call)
{
  const fp_syntax *to = fp_without_casts(call->children.items[0]);
  const fp_syntax *from = calls(call, "memset") ? NULL : fp_without_casts(call->children.items[1]);
  fp_type element = element_at(to);
  if (!element.bytes || element.is_volatile || (from && element_at(from).bytes != element.bytes))
    return fp_refuse_block_call(b, call);
  if (b->loop->depth + 1 == FP_MAX_DEPTH)
    return fp_refuse_past_limit(b, "nested loops", FP_MAX_DEPTH);
  if (!from && !call->children.items[1]->is_constant &&
      !(fp_begin_statement(b, call) && fp_add_effects(b, call->children.items[1])))
    return false;
  isl_pw_aff *length = fp_keep(b, read_length(b, call, element.bytes));
  fp_loop *loop = length ? fp_region_add_loop(b->region, b->loop,
                                              fp_iterator_name(b, fp_library_name(call->symbol)), 1)
                         : NULL;
  if (!loop)
    return false;
  loop->position = fp_position_of(b->file, call);
  loop->origin = call->symbol;
  isl_set *outer = b->domain;
  b->domain = fp_keep_set(b, isl_set_add_dims(isl_set_copy(outer), isl_dim_set, 1));
  isl_set *range = isl_set_intersect(
      isl_pw_aff_nonneg_set(fp_iterator(b, loop->depth)),
      isl_pw_aff_lt_set(fp_iterator(b, loop->depth),
                        isl_pw_aff_add_dims(isl_pw_aff_copy(length), isl_dim_in, 1)));
  b->domain = fp_keep_set(b, fp_tidy(isl_set_intersect(isl_set_copy(b->domain), range)));
  b->loop = loop;
  b->open_loops[loop->depth] = call;
  b->open_domains[loop->depth] = b->domain;
  fp_note(b, "memcpy, memmove and memset are counted as loops that go up an element at a time.");
  bool done = b->domain && fp_begin_statement(b, call) && (!from || add_block(b, from, FP_READ)) &&
              add_block(b, to, FP_WRITE);
  b->loop = loop->parent;
  b->domain = outer;
  return done;
}
