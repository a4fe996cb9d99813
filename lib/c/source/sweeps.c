/* Every loop of a file, and how its subscripts move. Unlike a region this may be approximate, so it
 * refuses nothing. */
#include "c/source/pragmas.h"
#include "c/source/storage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Variables are followed to their values this many times for one subscript. */
enum { MAX_LOOKUPS = 32 };

typedef struct level {
  const struct level *outer;
  const fp_syntax *node;
  fp_surveyed_loop *loop;
  const fp_symbol *iterator;
  fp_subscript value; /* of the iterator */
} level;

typedef struct {
  fp_storage_file *f;
  fp_file *file;
  fp_surveyed_function *functions, *function; /* as in file->functions */
  const level *inner;
  fp_subscript_context context;
  fp_tokens new_loops; /* of the rewritten nest whose original is being walked */
  unsigned lookups;
} walker;

static fp_subscript subscript_of(walker *w, const fp_syntax *node);

static unsigned moving_loops(const fp_subscript *s)
{
  unsigned loops = 0;
  for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
    loops |= (unsigned)fp_subscript_moves(s, d) << d;
  return loops;
}

static uint64_t name_key(const char *name)
{
  uint64_t key = 0;
  for (; *name; name++)
    key = fp_mix(key, (unsigned char)*name);
  return key;
}

static fp_subscript opaque(walker *w, const fp_syntax *node)
{
  fp_subscript result = {.key = fp_mix(fp_mix(node->kind, node->binary), node->unary)};
  if (node->kind == CXCursor_MemberRefExpr)
    result.key = name_key(fp_file_string(w->file, clang_getCursorSpelling(node->cursor)));
  for (size_t i = 0; i < node->children.count; i++) {
    fp_subscript part = subscript_of(w, node->children.items[i]);
    result.key = fp_mix(fp_mix(result.key, part.key), part.constant);
    for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
      result.key = fp_mix(result.key, part.steps[d]);
    result.scatters |= moving_loops(&part);
  }
  /* Such as rand(). */
  if (node->kind == CXCursor_CallExpr && !result.scatters && w->inner)
    result = (fp_subscript){.key = fp_mix(0, node->first),
                            .scatters = (2U << w->inner->loop->depth) - 1};
  return result;
}

static const fp_syntax *find_write(const fp_syntax *node, const fp_symbol *variable)
{
  if (fp_is_store(node) && fp_named_variable(node->children.items[0]) == variable)
    return node;
  for (size_t i = 0; i < node->children.count; i++) {
    const fp_syntax *child = node->children.items[i];
    const fp_syntax *found =
        fp_is_written(variable, child->first, child->last) ? find_write(child, variable) : NULL;
    if (found)
      return found;
  }
  return NULL;
}

static int64_t typical_value(const fp_subscript *s)
{
  return s->key ? FP_TYPICAL_SIZE : s->constant;
}

/* Return what "write" adds to its variable, or 0. */
static int64_t step_of(walker *w, const fp_syntax *write)
{
  if (fp_is_increment(write))
    return write->unary == CXUnaryOperator_PostInc || write->unary == CXUnaryOperator_PreInc ? 1
                                                                                             : -1;
  if (!fp_is_assignment(write))
    return 0;
  const fp_syntax *sum = write;
  if (write->binary == CXBinaryOperator_Assign)
    sum = fp_without_casts(write->children.items[1]);
  int sign = (sum->binary == CXBinaryOperator_Add || sum->binary == CXBinaryOperator_AddAssign) -
             (sum->binary == CXBinaryOperator_Sub || sum->binary == CXBinaryOperator_SubAssign);
  if (!sign || fp_named_variable(fp_without_casts(sum->children.items[0])) !=
                   fp_named_variable(write->children.items[0]))
    return 0;
  fp_subscript added = subscript_of(w, sum->children.items[1]);
  return sign * (moving_loops(&added) ? 1 : typical_value(&added));
}

static fp_subscript variable_subscript(walker *w, const fp_symbol *variable)
{
  fp_subscript result = {.key = fp_mix(name_key(variable->name), variable->declared)};
  const level *writer = w->inner;
  while (writer && writer->iterator != variable &&
         !fp_is_written(variable, writer->node->first, writer->node->last))
    writer = writer->outer;
  if (!writer)
    return result;
  if (writer->iterator == variable)
    return writer->value;
  if (++w->lookups <= MAX_LOOKUPS) {
    const fp_syntax *write = find_write(writer->node, variable);
    if (!write && variable->definition)
      return subscript_of(w, variable->definition);
    if (write && (result.steps[writer->loop->depth] = step_of(w, write)))
      return result;
    if (write && write->binary == CXBinaryOperator_Assign)
      return subscript_of(w, write->children.items[1]);
  }
  result.scatters = (2U << writer->loop->depth) - 1;
  return result;
}

static fp_subscript operation_subscript(walker *w, const fp_syntax *node)
{
  fp_subscript left = subscript_of(w, node->children.items[0]);
  fp_subscript right = subscript_of(w, node->children.items[1]);
  fp_subscript result = {0};
  bool is_right_fixed = !moving_loops(&right);
  if (node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub) {
    fp_subscript_add(&left, &right, node->binary == CXBinaryOperator_Add ? 1 : -1);
    return left;
  }
  if (node->binary == CXBinaryOperator_Mul && (is_right_fixed || !moving_loops(&left))) {
    bool scales_left = is_right_fixed && (moving_loops(&left) || !right.key);
    fp_subscript_add(&result, scales_left ? &left : &right,
                     typical_value(scales_left ? &right : &left));
    return result;
  }
  if (node->binary == CXBinaryOperator_Shl && is_right_fixed && !right.key) {
    fp_subscript_add(&result, &left, INT64_C(1) << (right.constant & 31));
    return result;
  }
  /* Halving and wrapping around keep neighbours together. */
  if (is_right_fixed && moving_loops(&left) && node->binary != CXBinaryOperator_Xor)
    return left;
  result.key = fp_mix(fp_mix(node->binary, node->first), left.key);
  result.scatters = moving_loops(&left) | moving_loops(&right);
  return result;
}

static fp_subscript subscript_of(walker *w, const fp_syntax *node)
{
  node = fp_without_casts(node);
  fp_value value = fp_evaluate(w->file, node);
  fp_subscript result = {0};
  if (value.origin != FP_VALUE_UNKNOWN) {
    fp_subscript_add(&result, &(fp_subscript){.constant = value.value}, 1);
    return result;
  }
  if (fp_named_variable(node))
    return variable_subscript(w, node->symbol);
  if (node->kind == CXCursor_BinaryOperator)
    return operation_subscript(w, node);
  if (fp_is_increment(node))
    return subscript_of(w, node->children.items[0]);
  if (node->unary == CXUnaryOperator_Minus) {
    fp_subscript operand = subscript_of(w, node->children.items[0]);
    fp_subscript_add(&result, &operand, -1);
    return result;
  }
  if (node->kind != CXCursor_ConditionalOperator)
    return opaque(w, node);
  /* A clamp is mostly its moving side. */
  result = subscript_of(w, node->children.items[1]);
  return moving_loops(&result) ? result : subscript_of(w, node->children.items[2]);
}

static fp_subscript read_subscript(walker *w, const fp_syntax *node)
{
  w->lookups = 0;
  return subscript_of(w, node);
}

/* Loops. */

static const fp_syntax *start_of(const fp_syntax *start, const fp_symbol *iterator)
{
  const fp_syntax *write = find_write(start, iterator);
  if (write)
    return write->binary == CXBinaryOperator_Assign ? write->children.items[1] : NULL;
  return fp_is_declared_in(iterator, start) ? iterator->definition : NULL;
}

/* Return 0 if unknown. Outer loops are halfway through. */
static double trips_of(walker *w, const level *own, const fp_syntax *test, int64_t step)
{
  while (test->binary == CXBinaryOperator_LAnd)
    test = test->children.items[0];
  if (test->binary < CXBinaryOperator_LT || test->binary > CXBinaryOperator_NE)
    return 0;
  bool is_left = fp_named_variable(fp_without_casts(test->children.items[0])) == own->iterator;
  fp_subscript span = read_subscript(w, test->children.items[is_left]);
  fp_subscript_add(&span, &own->value, -1);
  double distance = (double)span.constant;
  for (const level *outer = own->outer; outer; outer = outer->outer) {
    if (span.steps[outer->loop->depth] && outer->loop->trips <= 0)
      return 0;
    distance += (double)span.steps[outer->loop->depth] * outer->loop->trips / 2;
  }
  bool includes_end = test->binary == CXBinaryOperator_LE || test->binary == CXBinaryOperator_GE;
  return span.key ? 0 : fmax(1, ceil(fabs(distance / (double)step)) + includes_end);
}

static void read_header(walker *w, level *own)
{
  if (own->node->kind != CXCursor_ForStmt || own->node->children.count != 4)
    return;
  fp_syntax *const *parts = own->node->children.items;
  const fp_syntax *advance = parts[2];
  while (advance->binary == CXBinaryOperator_Comma)
    advance = advance->children.items[0];
  w->lookups = 0;
  int64_t step = step_of(w, advance);
  own->iterator = step ? fp_named_variable(advance->children.items[0]) : NULL;
  if (!own->iterator)
    return;
  const fp_syntax *start = start_of(parts[0], own->iterator);
  own->value = start ? read_subscript(w, start) : (fp_subscript){.key = fp_mix(0, advance->first)};
  own->loop->trips = trips_of(w, own, parts[1], step);
  own->value.steps[own->loop->depth] = step;
}

/* References. */

static const fp_field *field_of(walker *w, const fp_surveyed_array *array, const fp_syntax *member)
{
  const char *name = member ? fp_file_string(w->file, clang_getCursorSpelling(member->cursor)) : "";
  for (size_t i = 0; i < array->fields.count; i++)
    if (strcmp(array->fields.items[i].name, name) == 0)
      return &array->fields.items[i];
  return NULL;
}

/* The guard of a rewritten nest keeps affine subscripts in their rows. It cannot do that for those
 * that come from data. Return whether the new loops, if any, are safe. */
static bool mark_new_loops(walker *w, const fp_symbol *array, const fp_syntax *column)
{
  bool is_affine = !read_subscript(w, column).scatters;
  for (const fp_token *token = w->new_loops.begin; !is_affine && token < w->new_loops.end; token++)
    if (fp_token_is(token, array->name))
      *fp_marks_of(w->f, token) |= FP_MAY_LEAVE_ROW;
  return is_affine && w->new_loops.begin;
}

/* Record what is known of "column" on the array's name. Return whether a check would cost time:
 * compilers remove one that this build's constants decide. */
static bool check_column(walker *w, const fp_syntax *name, const fp_syntax *column)
{
  const fp_token *token = fp_written_token(w->f, clang_getCursorLocation(name->cursor));
  fp_row_proof proof = fp_prove_row(w->context, name->symbol, column);
  if (token)
    *fp_marks_of(w->f, token) |= (proof == FP_ROW_KEPT ? FP_STAYS_IN_ROW : FP_MAY_LEAVE_ROW) |
                                 (fp_has_effects(column) ? FP_HAS_EFFECTS : 0);
  return proof != FP_ROW_KEPT && !mark_new_loops(w, name->symbol, column) &&
         proof == FP_ROW_UNKNOWN;
}

static void add_reference(walker *w, const fp_syntax *node, const fp_syntax *member,
                          bool is_written)
{
  const fp_syntax *subscripts[FP_MAX_RANK];
  const fp_syntax *base = node;
  unsigned rank = 0;
  for (; base->kind == CXCursor_ArraySubscriptExpr && rank < FP_MAX_RANK;
       base = base->children.items[0])
    subscripts[rank++] = base->children.items[1];
  bool is_checked = rank > 1 && fp_named_variable(base) && !fp_is_address(node) &&
                    check_column(w, base, subscripts[0]);
  fp_storage *s = fp_storage_of(w->f, fp_named_variable(base), w->inner != NULL);
  if (!s || !rank || s->array->rank != rank)
    return;
  fp_surveyed_reference reference = {.array = s->array,
                                     .field = field_of(w, s->array, member),
                                     .loop = w->inner ? w->inner->loop : NULL,
                                     .is_written = is_written,
                                     .is_checked = is_checked};
  for (unsigned d = 0; d < rank - (rank > 1); d++) {
    fp_subscript row = read_subscript(w, subscripts[rank - 1 - d]);
    fp_subscript_add(&row, &reference.row,
                     s->array->extents[d] > 0 ? s->array->extents[d] : FP_TYPICAL_SIZE);
    reference.row = row;
  }
  if (rank > 1)
    reference.column = read_subscript(w, subscripts[0]);
  if (w->inner && fp_request_of(w->file, w->inner->node).is_off)
    fp_block_storage(s, fp_token_at(&w->f->listing, fp_offset_of(w->inner->node)),
                     "a pragma turns off a loop that uses %s", s->array->name);
  fp_survey_add_reference(&w->f->survey, reference);
}

/* The file's functions are in this order. */
static int compare_bodies(const void *left, const void *right)
{
  size_t a = (*(fp_symbol *const *)left)->definition->first;
  size_t b = (*(fp_symbol *const *)right)->definition->first;
  return (a > b) - (a < b);
}

static void add_call(walker *w, const fp_syntax *call)
{
  if (w->inner)
    w->inner->loop->has_call = true;
  fp_symbol **functions = w->file->functions.items;
  fp_symbol **callee =
      call->symbol && call->symbol->definition
          ? (fp_symbol **)bsearch((const void *)&call->symbol, (const void *)functions,
                                  w->file->functions.count, sizeof(fp_symbol *), compare_bodies)
          : NULL;
  if (callee)
    fp_survey_add_call(&w->f->survey, &w->functions[callee - functions],
                       (fp_call_site){w->function, w->inner ? w->inner->loop : NULL});
}

static unsigned flops_of(enum CXBinaryOperatorKind kind)
{
  if (kind == CXBinaryOperator_Div || kind == CXBinaryOperator_DivAssign)
    return FP_FLOPS_A_DIVISION;
  return kind != CXBinaryOperator_Invalid && kind != CXBinaryOperator_Assign;
}

static void walk(walker *w, const fp_syntax *node, const fp_syntax *member, bool is_written);

static void walk_children(walker *w, const fp_syntax *node, bool is_written)
{
  bool is_member = node->kind == CXCursor_MemberRefExpr;
  bool writes =
      fp_is_store(node) || (is_written && (is_member || node->kind == CXCursor_ArraySubscriptExpr));
  for (size_t i = 0; i < node->children.count; i++)
    walk(w, node->children.items[i], is_member ? node : NULL,
         i == 0 && writes &&
             (!is_written || node->children.items[0]->type.kind != FP_TYPE_POINTER));
}

static void walk_loop(walker *w, const fp_syntax *node)
{
  level own = {
      .outer = w->inner,
      .node = node,
      .loop = fp_survey_add_loop(&w->f->survey, w->function, w->inner ? w->inner->loop : NULL)};
  if (own.loop) {
    own.loop->position = fp_position_of(w->file, node);
    own.loop->is_planned = w->new_loops.begin != NULL;
    own.loop->origin = (void *)node;
    read_header(w, &own);
    w->inner = &own;
  }
  fp_counted_loop counted = fp_read_counted_loop(w->f, node, w->context.loops);
  w->context.loops = &counted;
  walk_children(w, node, false);
  w->context.loops = counted.outer;
  w->inner = own.outer;
}

/* The original loops come last, and stand for the new ones. */
static void walk_rewritten(walker *w, const fp_syntax *block)
{
  const fp_syntax *original = block->children.items[block->children.count - 1];
  if (original->kind == CXCursor_IfStmt)
    original = original->children.items[original->children.count - 1];
  w->new_loops = (fp_tokens){fp_token_at(&w->f->listing, fp_offset_of(block)),
                             fp_token_at(&w->f->listing, fp_offset_of(original))};
  for (const fp_token *token = w->new_loops.begin; token < w->new_loops.end; token++)
    *fp_marks_of(w->f, token) |= FP_STAYS_IN_ROW;
  walk(w, original, NULL, false);
  w->new_loops = (fp_tokens){0};
}

static void walk(walker *w, const fp_syntax *node, const fp_syntax *member, bool is_written)
{
  if (fp_is_loop(node)) {
    walk_loop(w, node);
  } else if (!w->new_loops.begin && fp_is_rewritten(w->file, node) && node->children.count) {
    walk_rewritten(w, node);
  } else {
    if (node->kind == CXCursor_ArraySubscriptExpr)
      add_reference(w, node, member, is_written);
    else if (node->kind == CXCursor_CallExpr)
      add_call(w, node);
    else if (w->inner && node->type.kind == FP_TYPE_FLOATING)
      w->inner->loop->flops += flops_of(node->binary);
    walk_children(w, node, is_written);
  }
}

void fp_survey_loops(fp_storage_file *f)
{
  fp_file *file = f->listing.file;
  walker w = {.f = f,
              .file = file,
              .functions =
                  FP_NEW_ARRAY(f->survey.arena, fp_surveyed_function, file->functions.count)};
  for (size_t i = 0; w.functions && i < file->functions.count; i++) {
    const fp_syntax *body = file->functions.items[i]->definition;
    w.function = &w.functions[i];
    const char *wanted = file->options->function;
    w.function->is_left_out = wanted && strcmp(wanted, file->functions.items[i]->name) != 0;
    w.context = (fp_subscript_context){f, NULL, fp_has_conditional(f, body)};
    walk(&w, body, NULL, false);
  }
}
