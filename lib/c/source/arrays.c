/* Arrays: their shapes as declared, and the maps of their references once all are known. */
#include "c/source/flow.h"
#include "c/source/reasons.h"

#include <stdlib.h>
#include <string.h>

enum { REPEAT_REACH = 256 }; /* earlier accesses, among which a subscript is looked for */

fp_array *fp_new_array(fp_builder *b, fp_symbol *variable, fp_type element, unsigned rank)
{
  const char *name = fp_identifier(variable);
  /* Statements are called S0, S1 and so on, and isl tells tuples apart by name alone. */
  if (name[0] == 'S' && name[1] && !name[1 + strspn(name + 1, "0123456789")])
    name = fp_arena_printf(&b->arena, "%s_", name);
  fp_array *array = fp_region_add_array(b->region, fp_unique_name(b, name), element.bytes, rank);
  if (array) {
    array->variable = fp_arena_printf(&b->region->arena, "%s", fp_identifier(variable));
    array->is_floating = element.kind == FP_TYPE_FLOATING;
    array->origin = variable;
  }
  return array;
}

/* The types of an array and of its rows, outermost first. */
typedef struct {
  unsigned rank;
  CXType levels[FP_MAX_RANK + 1];
  unsigned pointer_rows;
} shape;

static shape shape_of(const fp_symbol *variable)
{
  shape s = {0};
  CXType type = clang_getCanonicalType(clang_getCursorType(fp_symbol_declaration(variable)));
  do {
    s.pointer_rows |= (unsigned)(s.rank && type.kind == CXType_Pointer) << s.rank;
    s.levels[s.rank++] = type;
    type = clang_getCanonicalType(type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                                              : clang_getElementType(type));
  } while (s.rank < FP_MAX_RANK &&
           (fp_type_of(type).kind == FP_TYPE_ARRAY || type.kind == CXType_Pointer));
  s.levels[s.rank] = type;
  return s;
}

/* A variable-length array keeps the size it was declared with, whatever happens to its names. */
static bool is_unchanged(const fp_builder *b, const fp_syntax *size, const fp_symbol *array)
{
  /* Any store or call since then may have changed a member. */
  if ((size->field || size->kind == CXCursor_CallExpr) && b->file->reading_for == FP_FOR_REWRITING)
    return false;
  const fp_symbol *variable = size->field ? size->field : fp_named_variable(size);
  size_t since = array->function ? array->declared : array->declared + 1;
  /* A typedef took its sizes at some earlier point. */
  if (!array->function && fp_offset_of(size) < fp_offset_of(&(fp_syntax){.cursor = array->cursor}))
    since = b->function->definition->first;
  if (variable && (fp_is_written(variable, since, b->function->definition->last) ||
                   (variable->is_iterator && fp_is_written(variable, b->first, b->last))))
    return false;
  for (size_t i = 0; i < size->children.count; i++)
    if (!is_unchanged(b, size->children.items[i], array))
      return false;
  return true;
}

/* In "N + PADDING", a padding of 0 is no size, and its name would only clutter the formulas. */
static void pin_zeros(fp_builder *b, const fp_syntax *size)
{
  if (size->kind == CXCursor_DeclRefExpr && size->is_constant &&
      fp_evaluate(b->file, size).value == 0)
    fp_pin_expression(b, size);
  for (size_t i = 0; i < size->children.count; i++)
    pin_zeros(b, size->children.items[i]);
}

static const fp_index *read_extent(fp_builder *b, const fp_symbol *variable, CXType level,
                                   const fp_syntax *size)
{
  const fp_index *extent = NULL;
  if (size && is_unchanged(b, size, variable)) {
    /* Subscripts stay in their rows in any build, so an extent needs no check. */
    size_t noted = b->origin->target_dependent.count;
    pin_zeros(b, size);
    const fp_frame *frame = b->frame;
    b->frame = NULL;
    b->trying++;
    extent = fp_read_index(b, size);
    b->frame = frame;
    b->trying--;
    b->origin->target_dependent.count = noted;
    fp_forget_wraps(b);
  }
  if (extent && fp_involves_iterators(extent->affine))
    extent = NULL;
  if (!extent && level.kind == CXType_ConstantArray)
    return fp_index_from(b, fp_number(b, clang_getArraySize(level)));
  return extent;
}

static bool read_extents(fp_builder *b, const fp_syntax *name, fp_source_array *array,
                         const shape *s)
{
  fp_syntax_list sizes = fp_declared_sizes(b->file, array->symbol);
  bool has_length =
      s->levels[0].kind == CXType_ConstantArray || s->levels[0].kind == CXType_VariableArray;
  bool all_written = sizes.count == s->rank || sizes.count + 1 == s->rank;
  all_written &= (has_length || sizes.count < s->rank) && !s->pointer_rows;
  for (unsigned d = has_length && !s->pointer_rows ? 0 : 1; d < s->rank; d++) {
    if (s->pointer_rows >> d & 1)
      continue;
    size_t place = s->rank - 1 - d;
    const fp_syntax *size = all_written && place < sizes.count ? sizes.items[place] : NULL;
    const fp_index *extent = read_extent(b, array->symbol, s->levels[d], size);
    if (d == 0) {
      array->length = extent;
      continue;
    }
    if (!extent || (extent->count && !fp_index_pin(b, extent, true)))
      return fp_refuse_extent(b, name);
    array->array->extents[d] = isl_pw_aff_project_domain_on_params(isl_pw_aff_copy(extent->affine));
  }
  return !b->pinned_more;
}

/* Return the variable that an address is plainly computed from, or NULL. */
static const fp_symbol *source_of(const fp_syntax *node)
{
  while (!fp_named_variable(node)) {
    bool descends = node->kind == CXCursor_CStyleCastExpr ||
                    node->unary == CXUnaryOperator_AddrOf || node->binary == CXBinaryOperator_Add ||
                    node->binary == CXBinaryOperator_Sub ||
                    ((node->kind == CXCursor_ArraySubscriptExpr || node->unary) &&
                     node->type.kind != FP_TYPE_POINTER);
    if (!descends)
      return NULL;
    node = node->children.items[node->binary && node->children.items[0]->type.bytes ? 1 : 0];
  }
  return node->symbol;
}

const fp_symbol *fp_storage_behind(const fp_symbol *variable)
{
  while (variable->type.kind == FP_TYPE_POINTER && variable->definition && fp_is_fixed(variable)) {
    const fp_symbol *source = source_of(variable->definition);
    if (!source || source->declared >= variable->declared)
      break;
    variable = source;
  }
  return variable;
}

/* Also follow the pointers that move, from where they stand before the region. Rewritten code
 * checks those when it runs. */
static const fp_symbol *storage_at_entry(const fp_builder *b, const fp_symbol *variable)
{
  size_t later = b->first;
  while (b->file->reading_for != FP_FOR_REWRITING) {
    const fp_syntax *value = fp_entry_value(b->file, b->function, variable, b->first);
    const fp_symbol *source = value && value->first < later ? source_of(value) : NULL;
    if (!source)
      break;
    later = value->first;
    variable = source;
  }
  return fp_storage_behind(variable);
}

static bool check_distinct(fp_builder *b, const fp_syntax *name, const fp_symbol *variable)
{
  const fp_symbol *storage = storage_at_entry(b, variable);
  for (size_t i = 0; i < b->arrays.count; i++)
    if (storage_at_entry(b, b->arrays.items[i]->symbol) == storage)
      return fp_refuse_alias(b, name, b->arrays.items[i]->symbol);
  return true;
}

fp_source_array *fp_array_of(fp_builder *b, const fp_syntax *name, fp_symbol *variable)
{
  fp_use *use = fp_use_of(b, variable);
  if (use->array)
    return use->array;
  shape s = shape_of(variable);
  fp_type element = fp_type_of(s.levels[s.rank]);
  if (!element.bytes && s.levels[s.rank].kind != CXType_Record) {
    fp_refuse_element(b, name);
    return NULL;
  }
  fp_source_array *array = FP_NEW(&b->arena, fp_source_array);
  if (!array || !check_distinct(b, name, variable))
    return NULL;
  *array = (fp_source_array){.symbol = variable,
                             .element = fp_unqualified(s.levels[s.rank]),
                             .pointer_rows = s.pointer_rows,
                             .array = fp_new_array(b, variable, element, s.rank)};
  if (!array->array || !FP_PUSH(&b->arena, b->arrays, array) || !read_extents(b, name, array, &s))
    return NULL;
  use->array = array;
  return array;
}

bool fp_is_stored_to(const fp_source_array *array)
{
  for (size_t i = 0; i < array->accesses.count; i++)
    if (array->accesses.items[i].reference->kind == FP_WRITE)
      return true;
  return false;
}

static bool check_holds_no_size(fp_builder *b, const fp_source_array *array)
{
  const fp_symbol *storage = fp_storage_behind(array->symbol);
  for (size_t i = 0; i < b->parameters.count; i++)
    if (b->parameters.items[i] == storage)
      return fp_refuse_alias(b, array->accesses.items[0].node, storage);
  return fp_check_derived(b, array);
}

static bool is_in_tile(const fp_pending *access)
{
  for (const fp_loop *loop = access->reference->statement->parent; loop; loop = loop->parent)
    if (loop->symbolic_step)
      return true;
  return false;
}

/* Tiles are judged by their loops too, which equal domains need not share. */
static bool has_same_domain(const fp_pending *a, const fp_pending *b)
{
  return a->where == b->where || (!is_in_tile(a) && !is_in_tile(b) &&
                                  isl_set_plain_is_equal(a->where, b->where) == isl_bool_true);
}

bool fp_repeats_subscript(const fp_source_array *array, size_t index, unsigned d)
{
  const fp_pending *access = &array->accesses.items[index];
  const isl_set *different = NULL;
  for (size_t i = index; i-- > 0 && index - i <= REPEAT_REACH;) {
    const fp_pending *earlier = &array->accesses.items[i];
    if (earlier->where == different ||
        isl_pw_aff_plain_is_equal(earlier->subscripts[d], access->subscripts[d]) != isl_bool_true)
      continue;
    if (has_same_domain(earlier, access))
      return true;
    different = earlier->where;
  }
  return false;
}

static bool assume_in_rows(fp_builder *b, const fp_source_array *array)
{
  for (size_t i = 0; i < array->accesses.count; i++) {
    const fp_pending *access = &array->accesses.items[i];
    for (unsigned d = 1; d < array->array->rank; d++)
      if (!fp_repeats_subscript(array, i, d) &&
          !fp_assume(b, fp_sizes_in_row(b, access, access->subscripts[d], array->array->extents[d]),
                     NULL))
        return fp_refuse_row_overrun(b, access->node);
  }
  return true;
}

/* Simplified pieces may overlap outside "where", and a reference must have one element. */
static isl_map *subscript_map(isl_pw_aff *subscript, isl_set *where)
{
  if (isl_pw_aff_n_piece(subscript) > 1) {
    isl_map *simple =
        isl_map_from_pw_aff(isl_pw_aff_gist(isl_pw_aff_copy(subscript), isl_set_copy(where)));
    if (isl_map_is_single_valued(simple) == isl_bool_true)
      return simple;
    isl_map_free(simple);
    return isl_map_intersect_domain(isl_map_from_pw_aff(isl_pw_aff_copy(subscript)),
                                    isl_set_copy(where));
  }
  return isl_map_from_pw_aff(isl_pw_aff_copy(subscript));
}

static bool set_maps(const fp_source_array *array)
{
  for (size_t i = 0; i < array->accesses.count; i++) {
    const fp_pending *access = &array->accesses.items[i];
    fp_reference *reference = access->reference;
    isl_map *map = isl_map_reset_tuple_id(reference->access, isl_dim_in);
    for (unsigned d = 0; d < array->array->rank; d++)
      map = isl_map_flat_range_product(map, subscript_map(access->subscripts[d], access->where));
    map = isl_map_set_tuple_id(map, isl_dim_in, isl_set_get_tuple_id(reference->statement->domain));
    reference->access = isl_map_set_tuple_name(map, isl_dim_out, array->array->name);
    if (!reference->access)
      return false;
  }
  return true;
}

static bool set_length(fp_builder *b, const fp_source_array *array)
{
  const fp_index *length = array->length;
  if (length && length->count)
    return !fp_index_pin(b, length, false);
  if (length)
    array->array->extents[0] = isl_pw_aff_project_domain_on_params(isl_pw_aff_copy(length->affine));
  return true;
}

static int compare_declarations(const void *a, const void *b)
{
  size_t left = (*(fp_source_array *const *)a)->symbol->declared;
  size_t right = (*(fp_source_array *const *)b)->symbol->declared;
  /* The members of one variable stay in the order they were met. */
  if (left == right) {
    left = (*(fp_source_array *const *)a)->array->index;
    right = (*(fp_source_array *const *)b)->array->index;
  }
  return (left > right) - (left < right);
}

bool fp_finish_arrays(fp_builder *b)
{
  if (b->arrays.count)
    qsort((void *)b->arrays.items, b->arrays.count, sizeof(fp_source_array *),
          compare_declarations);
  for (size_t i = 0; i < b->arrays.count; i++) {
    b->region->arrays.items[i] = b->arrays.items[i]->array;
    b->region->arrays.items[i]->index = i;
  }
  for (size_t i = 0; i < b->arrays.count; i++) {
    fp_source_array *array = b->arrays.items[i];
    if (!check_holds_no_size(b, array) || !fp_measure_rows(b, array) || !assume_in_rows(b, array) ||
        !fp_delinearise(b, array) || !fp_add_field_dimension(b, array) || !set_length(b, array) ||
        !set_maps(array))
      return false;
  }
  return true;
}
