/* References to scalars and to array elements. */
#include "c/source/induction_variables.h"
#include "c/source/reasons.h"

#include <limits.h>

static bool read_element(fp_builder *b, const fp_syntax *node, fp_lvalue *p);

static bool is_element(const fp_syntax *node)
{
  return fp_is_indirection(node) || node->field;
}

static bool open_dimension(fp_builder *b, fp_lvalue *p)
{
  if (p->offset)
    return true;
  if (p->count == FP_MAX_RANK)
    return fp_refuse_past_limit(b, "dimensions in an array", FP_MAX_RANK);
  p->subscripts[p->count] = fp_index_number(b, 0);
  return p->subscripts[p->count++] != NULL;
}

/* Move on by "steps" of what "pointer" points to. */
static bool move(fp_builder *b, fp_lvalue *p, CXCursor pointer, const fp_index *steps)
{
  if (p->offset)
    steps =
        fp_index_multiply(b, steps, fp_index_number(b, clang_Type_getSizeOf(fp_pointee(pointer))));
  const fp_index **last = p->offset ? &p->offset : &p->subscripts[p->count - 1];
  *last = fp_index_add(b, *last, steps);
  return *last != NULL;
}

/* Read "a[i]", "a + i" or "a - i", in either order. */
static bool read_offset(fp_builder *b, const fp_syntax *node, fp_lvalue *p)
{
  size_t base = fp_is_address(node->children.items[0]) ? 0 : 1;
  if (!fp_read_place(b, node->children.items[base], p) || !p->name)
    return false;
  const fp_syntax *index = node->children.items[1 - base];
  b->role = fp_arena_printf(&b->arena, "a subscript of '%s'", p->variable->name);
  const fp_index *offset = fp_read_value(b, index);
  if (!offset)
    return false;
  if (node->binary == CXBinaryOperator_Sub)
    offset = fp_index_negate(b, offset);
  return move(b, p, node->children.items[base]->cursor, offset) || fp_refuse_product(b, index);
}

/* Read "p[i].x" or "q->x". */
static bool read_field(fp_builder *b, const fp_syntax *node, fp_lvalue *p)
{
  const fp_syntax *base = node->children.items[0];
  bool is_arrow = fp_is_address(base);
  CXType record = is_arrow ? fp_pointee(base->cursor) : clang_getCursorType(base->cursor);
  if (!fp_selects_plain_fields(node, true) || (!is_arrow && !is_element(base)))
    return fp_refuse_member(b, node);
  if (!(is_arrow ? fp_read_place(b, base, p) : read_element(b, base, p)))
    return false;
  if (!p->offset)
    p->record = fp_unqualified(clang_getCanonicalType(record));
  const fp_index *start =
      fp_index_number(b, clang_Cursor_getOffsetOfField(node->field->cursor) / CHAR_BIT);
  p->offset = p->offset ? fp_index_add(b, p->offset, start) : start;
  return p->offset != NULL;
}

static bool read_element(fp_builder *b, const fp_syntax *node, fp_lvalue *p)
{
  if (node->field)
    return read_field(b, node, p);
  return node->unary ? fp_read_place(b, node->children.items[0], p) : read_offset(b, node, p);
}

static bool read_in_frame(fp_builder *b, const fp_frame *frame, const fp_syntax *node, fp_lvalue *p)
{
  const fp_frame *own = b->frame;
  b->frame = frame;
  bool done = fp_read_place(b, node, p);
  b->frame = own;
  return done;
}

bool fp_variables_point_alike(const fp_builder *b, fp_symbol *one, fp_symbol *other)
{
  return fp_point_alike(one->cursor, other->cursor) ||
         fp_lead_to_same_rows(b->file, one, other, NULL);
}

bool fp_read_walk(fp_builder *b, fp_symbol *pointer, const fp_induction *walk, fp_lvalue *p)
{
  fp_symbol *named = walk->start ? fp_named_variable(walk->start) : NULL;
  if (!walk->moved ||
      (named ? !fp_variables_point_alike(b, pointer, named)
             : walk->start && !fp_point_alike(pointer->cursor, walk->start->cursor)))
    return false;
  if (!walk->start)
    p->variable = walk->source ? walk->source : pointer;
  return (walk->start ? fp_read_place(b, walk->start, p) : open_dimension(b, p)) &&
         move(b, p, pointer->cursor, walk->moved);
}

/* Read a pointer that the region moves. */
static bool read_walker(fp_builder *b, const fp_syntax *name, fp_lvalue *p)
{
  fp_induction walk = name->field ? (fp_induction){0} : fp_walk_before(b, name->symbol, name);
  p->name = name;
  return fp_read_walk(b, name->symbol, &walk, p) || fp_refuse_lost_pointer(b, name, walk.loss);
}

static bool read_base(fp_builder *b, const fp_syntax *name, fp_symbol *variable, fp_lvalue *p)
{
  if (b->frame && variable->function == b->frame->call->symbol)
    return read_in_frame(b, b->frame->caller, b->frame->call->children.items[variable->place], p);
  if (fp_use_of(b, variable)->is_temporary)
    return fp_read_place(b, variable->definition, p);
  if ((variable->type.kind == FP_TYPE_POINTER || variable->owner) &&
      (variable->type.is_volatile || name->type.is_volatile))
    return fp_refuse_volatile(b, name);
  bool may_move =
      variable->type.kind == FP_TYPE_POINTER || variable->function || variable->is_indirect;
  if (may_move && fp_is_written(variable, b->first, b->last))
    return read_walker(b, name, p);
  p->name = name;
  p->variable = variable;
  return open_dimension(b, p);
}

/* The check before rewritten loops loads the row pointers, so the original must be sure to. */
static bool can_check_rows(const fp_builder *b, const fp_syntax *row, const fp_lvalue *p)
{
  return !b->is_conditional && p->count == 1 && !p->subscripts[0]->count &&
         fp_type_of(fp_pointee(row->cursor)).bytes;
}

/* Read "a[i]" where that is itself an array, or a pointer to a row. */
static bool read_row(fp_builder *b, const fp_syntax *node, fp_lvalue *p)
{
  bool is_loaded = node->type.kind != FP_TYPE_ARRAY;
  if (is_loaded && node->type.is_volatile)
    return fp_refuse_volatile(b, node);
  if (!read_element(b, node, p))
    return false;
  if (is_loaded && (p->offset || fp_pointee(node->cursor).kind == CXType_Record))
    return fp_refuse_row_pointer(b, node);
  if (is_loaded && b->file->reading_for == FP_FOR_REWRITING && !can_check_rows(b, node, p))
    return fp_refuse_shared_rows(b, node);
  return open_dimension(b, p);
}

/* Read "at(m, i, j)", a call that returns an address. */
static bool read_returned(fp_builder *b, const fp_syntax *call, fp_lvalue *p)
{
  const fp_syntax *body = fp_accessor_body(b, call);
  if (!body)
    return fp_refuse_call(b, call);
  if (!fp_is_address(body) || !fp_point_alike(call->cursor, body->cursor))
    return fp_refuse_base(b, call);
  for (size_t i = 0; i < call->children.count; i++)
    if (!fp_is_plain_argument(b, call->children.items[i]) &&
        !fp_read_index(b, call->children.items[i]))
      return false;
  return read_in_frame(b, &(fp_frame){call, b->frame}, body, p);
}

/* Read "p++" or "--p". */
static bool read_stepped(fp_builder *b, const fp_syntax *node, fp_lvalue *p)
{
  const fp_syntax *name = node->children.items[0];
  if (!fp_named_variable(name) || !fp_may_walk(b, name->symbol))
    return fp_refuse_pointer_write(b, name);
  int ahead = (node->unary == CXUnaryOperator_PreInc) - (node->unary == CXUnaryOperator_PreDec);
  return fp_read_place(b, name, p) && p->name &&
         move(b, p, name->cursor, fp_index_number(b, ahead));
}

static bool read_pointer_node(fp_builder *b, const fp_syntax *node, fp_lvalue *p)
{
  fp_symbol *variable = node->field ? fp_member_named(b, node) : fp_named_variable(node);
  if (variable && fp_is_address(node))
    return read_base(b, node, variable, p);
  if (is_element(node))
    return read_row(b, node, p);
  if (node->kind == CXCursor_CallExpr)
    return read_returned(b, node, p);
  if (node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub)
    return read_offset(b, node, p);
  if (node->unary == CXUnaryOperator_AddrOf && is_element(node->children.items[0]) &&
      !fp_member_named(b, node->children.items[0]))
    return read_element(b, node->children.items[0], p);
  if (node->kind == CXCursor_CStyleCastExpr && b->file->reading_for != FP_FOR_REWRITING &&
      fp_is_address(node->children.items[0]) &&
      fp_point_alike(node->cursor, node->children.items[0]->cursor))
    return fp_read_place(b, node->children.items[0], p);
  if (fp_is_increment(node))
    return read_stepped(b, node, p);
  if (fp_is_assignment(node))
    return fp_refuse_pointer_write(b, node->children.items[0]);
  return fp_refuse_base(b, node);
}

bool fp_read_place(fp_builder *b, const fp_syntax *node, fp_lvalue *p)
{
  bool done = ++b->nesting <= FP_MAX_NESTING
                  ? read_pointer_node(b, node, p)
                  : fp_refuse_past_limit(b, "levels in an expression", FP_MAX_NESTING);
  b->nesting--;
  return done;
}

bool fp_is_place(fp_builder *b, const fp_syntax *address)
{
  return fp_read_place(b, address, &(fp_lvalue){0});
}

/* Outside loops, a pointer that is set makes a better name for an array than its source does,
 * unless it goes on to walk. */
bool fp_add_pointer_move(fp_builder *b, const fp_syntax *pointer, const fp_syntax *value)
{
  const fp_symbol *variable = pointer->field ? NULL : pointer->symbol;
  bool is_name = pointer->kind == CXCursor_DeclRefExpr || pointer->kind == CXCursor_VarDecl;
  if (!is_name)
    return fp_refuse_pointer_store(b, pointer);
  if (!variable || !fp_may_walk(b, variable) ||
      (!b->loop && value && !fp_is_written(variable, value->last + 1, b->last)))
    return fp_refuse_pointer_write(b, pointer);
  return !value || fp_is_place(b, value);
}

bool fp_point_alike(CXCursor one, CXCursor other)
{
  CXType a = fp_pointee(one), b = fp_pointee(other);
  if (fp_type_of(a).bytes)
    return fp_type_of(a).bytes == fp_type_of(b).bytes;
  return a.kind != CXType_Void && a.kind != CXType_Invalid &&
         clang_equalTypes(fp_unqualified(a), fp_unqualified(b));
}

bool fp_is_affine_pointer(fp_builder *b, const fp_symbol *pointer)
{
  /* An implicit conversion may have changed what it points to. */
  fp_type_kind target = fp_type_of(fp_pointee(pointer->cursor)).kind;
  return target != FP_TYPE_ARRAY && target != FP_TYPE_POINTER &&
         fp_point_alike(pointer->cursor, pointer->definition->cursor) &&
         fp_is_place(b, pointer->definition);
}

/* What an accessor touches is shown as the call in the region's own text. */
static const fp_syntax *as_written(const fp_builder *b, const fp_syntax *node)
{
  for (const fp_frame *frame = b->frame; frame; frame = frame->caller)
    node = frame->call;
  return node;
}

static fp_reference *add_reference(fp_builder *b, const fp_syntax *node, fp_array *array,
                                   fp_access_kind kind, isl_map *access)
{
  if (b->region->references.count + b->region->scalar_references.count >= FP_MAX_REFERENCES) {
    isl_map_free(access);
    fp_refuse_past_limit(b, "references", FP_MAX_REFERENCES);
    return NULL;
  }
  node = as_written(b, node);
  fp_reference *reference =
      fp_region_add_reference(b->region, b->statement, array, kind, fp_text_of(b, node), access);
  if (!reference)
    return NULL;
  reference->position = fp_position_of(b->file, node);
  reference->origin = (void *)node;
  reference->is_conditional = b->is_conditional;
  reference->is_alternative = b->rotation.phase > 0;
  if (b->is_conditional && array->rank)
    fp_note(b,
            "Accesses under a condition that depends on data are counted as if they always ran.");
  return reference;
}

/* { S[i] -> [] }, for the instances in which the current node runs. */
static isl_map *current_instances(const fp_builder *b)
{
  if (b->domain == b->instances)
    return isl_map_from_domain(isl_set_universe(isl_set_get_space(b->domain)));
  if (fp_is_empty(b->domain))
    return isl_map_from_domain(isl_set_copy(b->domain));
  return isl_map_from_domain(isl_set_gist(isl_set_copy(b->domain), isl_set_copy(b->instances)));
}

/* A pointer may have been converted, as from "char *" to "unsigned char *". That changes no miss,
 * but rewritten code holds elements in variables of the array's own type. */
static bool has_element_type(const fp_builder *b, const fp_syntax *node, unsigned bytes,
                             const fp_source_array *array)
{
  if (b->file->reading_for != FP_FOR_REWRITING)
    return bytes == fp_type_of(array->element).bytes;
  CXType type = clang_getCanonicalType(clang_getCursorType(node->cursor));
  return clang_equalTypes(fp_unqualified(type), array->element);
}

bool fp_add_place(fp_builder *b, const fp_syntax *node, const fp_lvalue *p, fp_type type,
                  fp_access_kind kind)
{
  fp_pending access = {.node = node, .type = type, .where = b->domain, .leading = p->subscripts[0]};
  for (unsigned d = 1; d < p->count; d++) {
    access.subscripts[d] = fp_keep(b, fp_require_affine(b, p->subscripts[d], node));
    if (!access.subscripts[d])
      return false;
  }
  access.offset = fp_keep(b, fp_require_affine(b, p->offset, node));
  if (p->offset && !access.offset)
    return false;
  fp_source_array *array =
      fp_assume_no_wrap(b, b->domain) ? fp_array_of(b, p->name, p->variable) : NULL;
  if (!array)
    return false;
  bool is_as_declared = p->offset ? clang_equalTypes(p->record, array->element)
                                  : has_element_type(b, node, type.bytes, array);
  if (p->count != array->array->rank || !is_as_declared)
    return fp_refuse_base(b, node);
  access.reference = add_reference(b, node, array->array, kind, current_instances(b));
  return access.reference && FP_PUSH(&b->arena, array->accesses, access);
}

static bool add_at(fp_builder *b, const fp_syntax *node, const fp_lvalue *p, fp_access_kind kind)
{
  if (fp_is_address(node))
    return fp_refuse_address(b, node);
  return node->type.bytes ? fp_add_place(b, node, p, node->type, kind)
                          : fp_add_structure(b, node, p, kind);
}

/* Through swapped pointers, one reference is one for each array, in the iterations of its turn. */
static bool add_in_turns(fp_builder *b, const fp_syntax *node, fp_access_kind kind)
{
  fp_rotation rotation = b->rotation;
  isl_set *domain = b->domain;
  const fp_index *turn = fp_past_iterations(b, rotation.loop);
  if (!turn || turn->count)
    return fp_refuse_base(b, node);
  bool done = true;
  for (; done && rotation.phase < rotation.period; rotation.phase++) {
    isl_pw_aff *phase = isl_pw_aff_mod_val(isl_pw_aff_copy(turn->affine),
                                           isl_val_int_from_ui(b->isl, rotation.period));
    b->domain =
        fp_keep_set(b, isl_set_intersect(isl_set_copy(domain),
                                         isl_pw_aff_eq_set(phase, fp_number(b, rotation.phase))));
    b->rotation = rotation;
    fp_lvalue p = {0};
    done = b->domain && read_element(b, node, &p) && p.name && add_at(b, node, &p, kind);
    b->domain = domain;
  }
  b->rotation = (fp_rotation){0};
  return done;
}

bool fp_add_element(fp_builder *b, const fp_syntax *node, fp_access_kind kind)
{
  fp_lvalue p = {0};
  b->rotation = (fp_rotation){0};
  if (!read_element(b, node, &p) || !p.name)
    return false;
  return b->rotation.period ? add_in_turns(b, node, kind) : add_at(b, node, &p, kind);
}

/* To the analysis, a structure that an iteration declares is in registers. */
static bool is_local_structure(const fp_builder *b, const fp_symbol *variable)
{
  return b->file->reading_for != FP_FOR_REWRITING && b->loop && !variable->owner &&
         variable->type.kind == FP_TYPE_OTHER && fp_is_declared_in(variable, b->open_loops[0]);
}

static fp_array *new_scalar(fp_builder *b, fp_symbol *variable)
{
  fp_array *scalar = fp_new_array(b, variable, variable->type, 0);
  if (!scalar || b->file->reading_for != FP_FOR_REWRITING || !fp_is_private(variable))
    return scalar;
  scalar->is_temporary = !fp_outlives_region(b, variable);
  const fp_syntax *body =
      b->loop ? fp_parts_of_loop(b->file, b->open_loops[b->loop->depth]).body : NULL;
  scalar->scope = body && fp_is_declared_in(variable, body) ? b->loop : NULL;
  return scalar;
}

bool fp_add_scalar(fp_builder *b, const fp_syntax *name, fp_access_kind kind)
{
  fp_symbol *variable = name->field ? fp_member_named(b, name) : name->symbol;
  fp_use *use = fp_use_of(b, variable);
  if (name->type.is_volatile || (variable->owner && variable->type.is_volatile))
    return fp_refuse_volatile(b, name);
  if (is_local_structure(b, variable))
    return true;
  /* The check before rewritten loops covers only the members that they name. */
  bool is_unchecked = b->file->reading_for == FP_FOR_REWRITING &&
                      (!fp_is_private(variable) ||
                       fp_has_reachable_part(b->file, clang_getCursorType(variable->cursor)));
  if (variable->type.kind == FP_TYPE_OTHER && (kind == FP_WRITE || is_unchecked))
    return fp_refuse_aggregate(b, name);
  if (variable->kind != FP_VARIABLE || use->loop || use->is_temporary || fp_is_constant(variable) ||
      variable->type.kind == FP_TYPE_ARRAY || !fp_is_written(variable, b->first, b->last))
    return true;
  if ((b->whole && fp_is_declared_in(variable, b->whole)) || fp_is_walker(b, variable))
    return true;
  if (!variable->type.bytes)
    return fp_is_address(name) ? fp_refuse_address(b, name) : fp_refuse_aggregate(b, name);
  use->was_read |= kind == FP_READ;
  if (use->was_read && use->was_iterator)
    return fp_refuse_iterator_outside(b, name);
  if (!use->scalar)
    use->scalar = new_scalar(b, variable);
  return use->scalar && add_reference(b, name, use->scalar, kind, current_instances(b));
}
