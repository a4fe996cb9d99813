/* Members of structures as variables. "m->cols" and "s->grid.u" each get a symbol, whose owner is
 * the symbol of what comes before the last operator. So does "extent[0]" as a size. */
#include "c/source/reasons.h"

#include <string.h>

static bool is_plain_field(const fp_symbol *field, CXType record, bool allows_unions)
{
  CXCursor parent = clang_getCursorSemanticParent(field->cursor);
  return (allows_unions || parent.kind == CXCursor_StructDecl) &&
         !clang_Cursor_isBitField(field->cursor) &&
         clang_equalTypes(clang_getCanonicalType(clang_getCursorType(parent)),
                          fp_unqualified(clang_getCanonicalType(record)));
}

bool fp_selects_plain_fields(const fp_syntax *node, bool allows_unions)
{
  for (; node->field; node = node->children.items[0]) {
    const fp_syntax *base = node->children.items[0];
    if (!is_plain_field(node->field,
                        fp_is_address(base) ? fp_pointee(base->cursor)
                                            : clang_getCursorType(base->cursor),
                        allows_unions))
      return false;
  }
  return true;
}

static fp_symbol *member_of(fp_file *file, fp_symbol *owner, fp_symbol *field)
{
  for (size_t i = 0; i < owner->members.count; i++)
    if (owner->members.items[i]->field == field)
      return owner->members.items[i];
  bool is_arrow = owner->type.kind != FP_TYPE_OTHER;
  CXType record = is_arrow ? fp_pointee(owner->cursor) : clang_getCursorType(owner->cursor);
  fp_symbol *member = is_plain_field(field, record, false) ? FP_NEW(&file->arena, fp_symbol) : NULL;
  if (!member)
    return NULL;
  *member = (fp_symbol){
      .name =
          fp_arena_printf(&file->arena, "%s%s%s", owner->name, is_arrow ? "->" : ".", field->name),
      .identifier = fp_arena_printf(&file->arena, "%s_%s", fp_identifier(owner), field->name),
      .cursor = field->cursor,
      .type = field->type,
      .declared = owner->declared,
      .is_static = is_arrow || owner->is_static,
      .is_shared = true,
      .is_address_taken = true,
      .is_indirect = is_arrow || owner->is_indirect,
      .owner = owner,
      .field = field};
  member->type.is_volatile |= owner->type.is_volatile;
  return FP_PUSH(&file->arena, owner->members, member) ? member : NULL;
}

static fp_symbol *structure_at(fp_builder *b, const fp_frame *frame, const fp_syntax *address);

static fp_symbol *path_of(fp_builder *b, const fp_frame *frame, const fp_syntax *node)
{
  fp_symbol *variable = fp_named_variable(node);
  if (variable && frame && variable->function == frame->call->symbol)
    return path_of(b, frame->caller, frame->call->children.items[variable->place]);
  if (variable)
    return fp_use_of(b, variable)->is_temporary ? NULL : variable;
  if (node->unary == CXUnaryOperator_Deref && node->type.kind == FP_TYPE_OTHER)
    return structure_at(b, frame, node->children.items[0]);
  if (!node->field)
    return NULL;
  const fp_syntax *base = node->children.items[0];
  fp_symbol *owner =
      base->type.kind == FP_TYPE_OTHER ? path_of(b, frame, base) : structure_at(b, frame, base);
  return owner ? member_of(b->file, owner, node->field) : NULL;
}

/* Return the structure whose address it is, or a pointer that stands for that structure. */
static fp_symbol *structure_at(fp_builder *b, const fp_frame *frame, const fp_syntax *address)
{
  fp_symbol *variable = fp_named_variable(address);
  if (variable && frame && variable->function == frame->call->symbol)
    return structure_at(b, frame->caller, frame->call->children.items[variable->place]);
  if (variable && fp_use_of(b, variable)->is_temporary)
    return structure_at(b, frame, variable->definition);
  /* It walks an array of structures. */
  if (variable && fp_is_written(variable, b->first, b->last))
    return NULL;
  if (address->unary == CXUnaryOperator_AddrOf)
    return address->children.items[0]->type.kind == FP_TYPE_OTHER
               ? path_of(b, frame, address->children.items[0])
               : NULL;
  return address->unary ? NULL : path_of(b, frame, address);
}

fp_symbol *fp_member_named(fp_builder *b, const fp_syntax *node)
{
  fp_symbol *member = node->field ? path_of(b, b->frame, node) : NULL;
  for (fp_symbol *part = member; part && part->owner; part = part->owner)
    fp_add_symbol(&b->region->arena, &b->origin->members, part);
  return member;
}

static fp_symbol *element_of(fp_file *file, fp_symbol *array, const fp_syntax *node)
{
  long long index = node->children.items[1]->value;
  const char *name = fp_arena_printf(&file->arena, "%s[%lld]", array->name, index);
  for (size_t i = 0; i < array->members.count; i++)
    if (strcmp(array->members.items[i]->name, name) == 0)
      return array->members.items[i];
  fp_symbol *element = FP_NEW(&file->arena, fp_symbol);
  if (!element)
    return NULL;
  *element = (fp_symbol){.name = name,
                         .identifier = fp_arena_printf(&file->arena, "%s_%lld", array->name, index),
                         .cursor = array->cursor,
                         .type = node->type,
                         .declared = array->declared,
                         .is_static = true,
                         .is_shared = true,
                         .is_address_taken = true,
                         .owner = array};
  return FP_PUSH(&file->arena, array->members, element) ? element : NULL;
}

fp_symbol *fp_element_named(fp_builder *b, const fp_syntax *node)
{
  if (node->kind != CXCursor_ArraySubscriptExpr || b->frame)
    return NULL;
  fp_symbol *array = fp_named_variable(node->children.items[0]);
  const fp_syntax *index = node->children.items[1];
  /* Such an element can be read whether or not the original would. */
  if (!array || array->type.kind != FP_TYPE_ARRAY || !array->is_static || array->is_aliased ||
      index->kind != CXCursor_IntegerLiteral || index->value < 0 ||
      index->value >= clang_getArraySize(fp_declared_type(array)))
    return NULL;
  fp_symbol *element = element_of(b->file, array, node);
  if (element)
    fp_add_symbol(&b->region->arena, &b->origin->members, element);
  return element;
}

/* The checks before rewritten loops read members, so they may follow only the pointers that the
 * original follows. */

static const fp_followed *find_followed(const fp_region_origin *origin, const fp_symbol *pointer)
{
  for (size_t i = 0; i < origin->followed.count; i++)
    if (origin->followed.items[i].pointer == pointer)
      return &origin->followed.items[i];
  return NULL;
}

static void record_followed(fp_builder *b, const fp_symbol *pointer)
{
  fp_region *region = b->region;
  fp_followed followed = {pointer, region->origin_sets.count};
  isl_set *sizes = isl_set_coalesce(isl_set_params(isl_set_copy(b->domain)));
  if (fp_is_empty(sizes) || !FP_PUSH(&region->arena, region->origin_sets, sizes))
    isl_set_free(sizes);
  else
    FP_PUSH(&region->arena, b->origin->followed, followed);
}

static const fp_syntax *accessor_of(fp_builder *b, const fp_syntax *call)
{
  b->trying++;
  const fp_syntax *body = ++b->terms_read < FP_MAX_TERMS_READ ? fp_accessor_body(b, call) : NULL;
  b->trying--;
  return body;
}

/* Naming an array member, or taking an address, loads nothing. */
static void find_loads(fp_builder *b, const fp_syntax *node, bool is_loaded)
{
  const fp_symbol *part = node->field && is_loaded ? path_of(b, b->frame, node) : NULL;
  for (; part && part->owner; part = part->owner)
    if (part->owner->type.kind != FP_TYPE_OTHER && !find_followed(b->origin, part->owner))
      record_followed(b, part->owner);
  bool is_choice = node->kind == CXCursor_ConditionalOperator ||
                   node->binary == CXBinaryOperator_LAnd || node->binary == CXBinaryOperator_LOr;
  bool is_element = node->kind == CXCursor_ArraySubscriptExpr || node->field ||
                    node->unary == CXUnaryOperator_Deref;
  const fp_syntax *body = node->kind == CXCursor_CallExpr ? accessor_of(b, node) : NULL;
  if (body) {
    fp_frame frame = {node, b->frame};
    b->frame = &frame;
    find_loads(b, body, body->type.kind != FP_TYPE_ARRAY);
    b->frame = frame.caller;
  }
  for (size_t i = 0; i < (is_choice ? 1 : node->children.count); i++) {
    const fp_syntax *child = node->children.items[i];
    bool is_storage = child->type.kind == FP_TYPE_ARRAY || child->type.kind == FP_TYPE_OTHER;
    find_loads(b, child,
               is_storage ? is_element && is_loaded : node->unary != CXUnaryOperator_AddrOf);
  }
}

void fp_note_evaluated(fp_builder *b, const fp_syntax *node)
{
  if (b->file->reading_for != FP_FOR_REWRITING || b->is_conditional)
    return;
  find_loads(b, node, node->type.kind != FP_TYPE_ARRAY);
}

bool fp_check_members(fp_builder *b)
{
  for (size_t i = 0; b->file->reading_for == FP_FOR_REWRITING && i < b->origin->members.count;
       i++) {
    const fp_symbol *member = b->origin->members.items[i];
    const fp_source_array *whole = member->field ? NULL : fp_use_of(b, member->owner)->array;
    if (fp_is_written(member, b->first, b->last) || (whole && fp_is_stored_to(whole)))
      return fp_refuse_member_write(b, member);
    if (member->field && member->owner->type.kind != FP_TYPE_OTHER &&
        !find_followed(b->origin, member->owner))
      return fp_refuse_unfollowed(b, member);
  }
  return true;
}
