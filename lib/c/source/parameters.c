/* The sizes of a region: naming them, pinning them to their values, and declaring those in use. */
#include "c/source/reasons.h"

#include <inttypes.h>
#include <isl/id.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

fp_symbol *fp_parameter_named(const fp_builder *b, const char *name)
{
  for (size_t i = 0; name && i < b->parameters.count; i++)
    if (strcmp(b->parameters.items[i]->use.parameter, name) == 0)
      return b->parameters.items[i];
  return NULL;
}

isl_pw_aff *fp_size(fp_builder *b, fp_symbol *symbol)
{
  if (symbol->pinned == b->file->extractions) {
    int64_t value = fp_pinned_value(b->file, symbol);
    fp_add_symbol(&b->region->arena, &b->origin->pinned, symbol);
    if (value)
      fp_note(b, fp_arena_printf(&b->arena,
                                 "The formulas are for %s = %" PRId64
                                 ": by name it would not be affine here.",
                                 symbol->name, value));
    return fp_number(b, value);
  }
  fp_use *use = fp_use_of(b, symbol);
  if (!use->parameter) {
    if (b->parameters.count == FP_MAX_PARAMETERS) {
      fp_refuse_past_limit(b, "sizes", FP_MAX_PARAMETERS);
      return NULL;
    }
    use->parameter = fp_unique_name(b, fp_identifier(symbol));
    FP_PUSH(&b->arena, b->parameters, symbol);
  }
  isl_pw_aff *zero = fp_number(b, 0);
  return isl_pw_aff_param_on_domain_id(isl_pw_aff_domain(zero),
                                       isl_id_alloc(b->isl, use->parameter, NULL));
}

static bool can_pin(fp_builder *b, fp_symbol *symbol, bool variables)
{
  return symbol && (variables || fp_is_constant(symbol)) &&
         fp_symbol_value(b->file, symbol).origin != FP_VALUE_UNKNOWN;
}

static void pin_names(fp_builder *b, const fp_syntax *node);

static void pin(fp_builder *b, fp_symbol *symbol)
{
  if (symbol->pinned == b->file->extractions || !can_pin(b, symbol, true))
    return;
  symbol->pinned = b->file->extractions;
  b->pinned_more = true;
  /* With M = 2 * N fixed, a formula in N would be right for one N only. */
  if (fp_is_constant(symbol) && symbol->value.origin != FP_VALUE_GIVEN)
    pin_names(b, symbol->definition);
}

static void pin_names(fp_builder *b, const fp_syntax *node)
{
  if (node->kind == CXCursor_DeclRefExpr) {
    pin(b, node->symbol);
    fp_add_symbol(&b->region->arena, &b->origin->pinned, node->symbol);
  }
  for (size_t i = 0; i < node->children.count; i++)
    pin_names(b, node->children.items[i]);
}

static fp_symbol *parameter_at(const fp_builder *b, isl_pw_aff *function, int position)
{
  isl_id *id = isl_pw_aff_get_dim_id(function, isl_dim_param, position);
  fp_symbol *symbol = fp_parameter_named(b, isl_id_get_name(id));
  isl_id_free(id);
  return symbol;
}

bool fp_pin(fp_builder *b, isl_pw_aff *keep, bool variables)
{
  isl_pw_aff *used = isl_pw_aff_drop_unused_params(isl_pw_aff_copy(keep));
  isl_size count = isl_pw_aff_dim(used, isl_dim_param);
  bool possible = count > 0 && !fp_involves_iterators(used);
  for (int i = 0; possible && i < count; i++)
    possible = can_pin(b, parameter_at(b, used, i), variables);
  for (int i = 0; possible && i < count; i++)
    pin(b, parameter_at(b, used, i));
  isl_pw_aff_free(used);
  return possible;
}

/* Return the variable that is all of "term" but for an iterator, or NULL. */
static fp_symbol *stride_of(const fp_builder *b, const fp_product *term)
{
  isl_pw_aff *used = isl_pw_aff_drop_unused_params(isl_pw_aff_copy(term->factors[0]));
  fp_symbol *size = term->count == 1 && isl_pw_aff_dim(used, isl_dim_param) == 1
                        ? parameter_at(b, used, 0)
                        : NULL;
  isl_pw_aff_free(used);
  return size && size->kind == FP_VARIABLE && !size->owner && !size->is_derived &&
                 !size->is_iterator && (size->function || size->definition)
             ? size
             : NULL;
}

bool fp_pin_unit_stride(fp_builder *b, const fp_index *x)
{
  fp_symbol *last = NULL;
  for (unsigned i = 0; b->file->reading_for == FP_FOR_REWRITING && i < x->count; i++) {
    fp_symbol *own = stride_of(b, &x->terms[i]);
    if (!own)
      return false;
    last = !last || own->declared > last->declared ? own : last;
  }
  if (x->count < 2 || !last || fp_involves_iterators(x->affine))
    return false;
  last->pinned = b->file->extractions;
  return b->pinned_more = true;
}

static bool names_only_sizes(fp_builder *b, const fp_syntax *node)
{
  if (node->kind == CXCursor_DeclRefExpr)
    return fp_is_constant(node->symbol) ||
           (!b->trying && !b->frame && !fp_is_written(node->symbol, b->first, b->last));
  for (size_t i = 0; i < node->children.count; i++)
    if (!names_only_sizes(b, node->children.items[i]))
      return false;
  return true;
}

static bool depends_on_target(const fp_syntax *node)
{
  if (node->kind == CXCursor_IntegerLiteral)
    return node->cursor.kind == CXCursor_UnaryExpr ||
           (node->cursor.kind == CXCursor_CharacterLiteral &&
            (node->value < 0 || node->value > SCHAR_MAX));
  if (node->type.bytes != 1 ||
      (node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_CStyleCastExpr))
    return false;
  enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(node->cursor)).kind;
  return kind == CXType_Char_S || kind == CXType_Char_U;
}

void fp_note_value(fp_builder *b, const fp_syntax *node)
{
  if (b->file->reading_for == FP_FOR_REWRITING && depends_on_target(node))
    FP_PUSH(&b->region->arena, b->origin->target_dependent, (fp_syntax *)node);
}

static void note_values(fp_builder *b, const fp_syntax *node)
{
  fp_note_value(b, node);
  for (size_t i = 0; i < node->children.count; i++)
    note_values(b, node->children.items[i]);
}

bool fp_pin_expression(fp_builder *b, const fp_syntax *node)
{
  if (!names_only_sizes(b, node) || fp_evaluate(b->file, node).origin == FP_VALUE_UNKNOWN)
    return false;
  pin_names(b, node);
  note_values(b, node);
  return true;
}

static fp_symbol *set_parameter(const fp_builder *b, isl_set *set, int position)
{
  return fp_parameter_named(b, isl_set_get_dim_name(set, isl_dim_param, position));
}

isl_set *fp_at_known_sizes(fp_builder *b, isl_set *take)
{
  for (int i = 0; i < isl_set_dim(take, isl_dim_param); i++) {
    fp_symbol *symbol = set_parameter(b, take, i);
    if (can_pin(b, symbol, true))
      take =
          isl_set_fix_val(take, isl_dim_param, i, isl_val_int_from_si(b->isl, symbol->value.value));
  }
  return take;
}

isl_set *fp_within_types(fp_builder *b, isl_set *take)
{
  for (int i = 0; i < isl_set_dim(take, isl_dim_param); i++) {
    const fp_symbol *symbol = set_parameter(b, take, i);
    if (symbol && symbol->type.is_unsigned)
      take = isl_set_lower_bound_si(take, isl_dim_param, i, 0);
  }
  return take;
}

/* Dropping unused parameters, and marking the others. */

static void mark_used(fp_builder *b, isl_space *take)
{
  for (int i = 0; i < isl_space_dim(take, isl_dim_param); i++) {
    fp_symbol *symbol = fp_parameter_named(b, isl_space_get_dim_name(take, isl_dim_param, i));
    if (symbol)
      symbol->use.is_needed = true;
  }
  isl_space_free(take);
}

static void trim_set(fp_builder *b, isl_set **set)
{
  *set = isl_set_drop_unused_params(*set);
  mark_used(b, isl_set_get_space(*set));
}

static void trim_function(fp_builder *b, isl_pw_aff **function)
{
  *function = isl_pw_aff_drop_unused_params(*function);
  mark_used(b, isl_pw_aff_get_space(*function));
}

static void trim_references(fp_builder *b, const fp_reference_list *references)
{
  for (size_t i = 0; i < references->count; i++) {
    fp_reference *reference = references->items[i];
    reference->access = isl_map_drop_unused_params(reference->access);
    mark_used(b, isl_map_get_space(reference->access));
  }
}

static void trim_region(fp_builder *b)
{
  fp_region *region = b->region;
  trim_set(b, &region->context);
  for (size_t i = 0; i < region->origin_sets.count; i++)
    trim_set(b, &region->origin_sets.items[i]);
  for (size_t i = 0; i < region->statements.count; i++)
    trim_set(b, &region->statements.items[i]->domain);
  trim_references(b, &region->references);
  trim_references(b, &region->scalar_references);
  for (size_t i = 0; i < region->arrays.count; i++) {
    fp_array *array = region->arrays.items[i];
    for (unsigned d = array->extents[0] ? 0 : 1; d < array->rank; d++)
      trim_function(b, &array->extents[d]);
  }
  for (size_t i = 0; i < region->loops.count; i++) {
    fp_loop *loop = region->loops.items[i];
    if (loop->symbolic_step) {
      trim_function(b, &loop->symbolic_step);
      trim_function(b, &loop->start);
    }
    if (loop->range)
      trim_set(b, &loop->range);
    if (loop->exits)
      trim_set(b, &loop->exits);
  }
}

/* Variables as they are declared, then constants by name. */
static int compare_parameters(const void *a, const void *b)
{
  const fp_symbol *left = *(fp_symbol *const *)a;
  const fp_symbol *right = *(fp_symbol *const *)b;
  if (left->kind != right->kind)
    return left->kind == FP_VARIABLE ? -1 : 1;
  if (left->declared != right->declared)
    return left->declared < right->declared ? -1 : 1;
  return strcmp(left->use.parameter, right->use.parameter);
}

static bool writes_integers_through_pointer(const fp_builder *b)
{
  for (size_t i = 0; i < b->arrays.count; i++) {
    const fp_source_array *array = b->arrays.items[i];
    bool is_pointer = array->symbol->function || array->pointer_rows ||
                      array->symbol->type.kind == FP_TYPE_POINTER;
    if (is_pointer && !array->array->is_floating && fp_is_stored_to(array))
      return true;
  }
  return false;
}

static bool declare_fixed(fp_builder *b)
{
  fp_arena *arena = &b->region->arena;
  for (size_t i = 0; i < b->origin->pinned.count; i++) {
    fp_symbol *symbol = b->origin->pinned.items[i];
    fp_value value = fp_symbol_value(b->file, symbol);
    if (value.origin == FP_VALUE_GIVEN)
      FP_PUSH(arena, b->region->fixed,
              (fp_parameter){.name = fp_arena_printf(arena, "%s", fp_identifier(symbol)),
                             .origin = value.origin,
                             .value = value.value});
  }
  return !arena->failed;
}

bool fp_declare_parameters(fp_builder *b)
{
  trim_region(b);
  if (b->parameters.count)
    qsort((void *)b->parameters.items, b->parameters.count, sizeof(fp_symbol *),
          compare_parameters);
  for (size_t i = 0; i < b->parameters.count; i++) {
    fp_symbol *symbol = b->parameters.items[i];
    if (!symbol->use.is_needed)
      continue;
    fp_parameter *parameter = fp_region_add_parameter(b->region, symbol->use.parameter);
    if (!parameter || !FP_PUSH(&b->region->arena, b->origin->parameters, symbol))
      return false;
    fp_value value = fp_symbol_value(b->file, symbol);
    parameter->origin = value.origin;
    parameter->value = value.value;
    if (symbol->identifier)
      fp_note(b, fp_arena_printf(&b->arena, "%s stands for %s.", parameter->name, symbol->name));
    if ((symbol->is_address_taken || symbol->is_shared ||
         (symbol->is_derived && symbol->definition)) &&
        writes_integers_through_pointer(b))
      fp_note(b, fp_arena_printf(&b->arena, "No store through a pointer is assumed to change %s.",
                                 symbol->name));
  }
  return declare_fixed(b);
}
