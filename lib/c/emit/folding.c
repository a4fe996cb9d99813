/* Keeping the bits where an operand may become a constant.
 *
 * Compilers round a product of constants by itself where they would have fused it, and work out
 * calls to the maths library more exactly than it does. Unrolling, peeling and fusion make such
 * constants: ours in the new loops, and the compiler's in both.
 *
 * - An iterator with many values is no constant in the original, if nothing invites the compiler to
 *   peel its loop. So where a product of it would be folded, the new loops add a zero to it that no
 *   compiler can see through.
 * - With few values, or where a branch may choose a constant, the original's own bits depend
 *   on what the compiler unrolls, peels and unswitches. No new loops can match them, and the nest
 *   is left alone. GCC may work out a call for the first iteration of any loop. */
#include "c/emit/products.h"

#include "region/relations.h"

#include <isl/ilp.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The most iterations that compilers unroll whole. They vectorise an innermost loop first. */
enum { UNROLLED_OUTER_TRIPS = 32, UNROLLED_INNER_TRIPS = 256 };

/* An operation is of the latest kind among its operands. */
typedef enum {
  INVARIANT,  /* if it is a constant, it is one in all iterations */
  SHORT_LOOP, /* it may be one in some iterations of the original */
  LONG_LOOP,  /* it may be one only in the new loops */
  DATA,
} constancy;

typedef struct {
  const fp_array *array;
  constancy answer;
  bool is_known;
} contents;

typedef struct {
  fp_printer *printer;
  fp_symbol_list iterators; /* those that made an answer LONG_LOOP */
  FP_LIST(contents) followed;
  size_t open_array;        /* the place there of the last array that is still being followed */
  bool is_argument;         /* of a call, which compilers rewrite at any constant */
  const fp_syntax *operand; /* the factor or argument that is asked about */
} query;

static constancy constancy_of(query *q, const fp_statement *statement, const fp_syntax *node);

static constancy earlier(constancy a, constancy b)
{
  return a < b ? a : b;
}

static constancy later(constancy a, constancy b)
{
  return a > b ? a : b;
}

bool fp_is_exact_factor(const fp_syntax *node)
{
  return fp_constant_value(node) == 0 || fp_is_power_of_two(node);
}

/* Where the iterators stand. */

static constancy on_entry(const fp_symbol *variable, bool is_array);

/* Return the greatest distance between two values of the iterator in one pass of its loop. Sizes
 * that the compiler may know get their values, and "stand_in" if that is not 0 and we do not. */
static isl_val *longest_pass(const fp_region *region, const fp_statement *statement, unsigned depth,
                             int64_t stand_in)
{
  const fp_region_origin *origin = region->origin;
  isl_set *domain = isl_set_copy(statement->domain);
  for (size_t i = 0; i < region->parameters.count; i++) {
    fp_parameter size = region->parameters.items[i];
    int position = isl_set_find_dim_by_name(domain, isl_dim_param, size.name);
    bool is_known = size.origin != FP_VALUE_UNKNOWN && size.origin != FP_VALUE_EXTENT;
    if (position >= 0 &&
        (is_known || (stand_in && on_entry(origin->parameters.items[i], false) != DATA)))
      domain = isl_set_fix_val(domain, isl_dim_param, position,
                               isl_val_int_from_si(region->isl, is_known ? size.value : stand_in));
  }
  /* { S[i] -> S[i'] } within one pass of the loop */
  isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(domain), domain);
  for (int d = 0; d < (int)depth; d++)
    pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
  return isl_set_dim_max_val(isl_map_deltas(pairs), (int)depth);
}

bool fp_has_few_trips(const fp_region *region, const fp_statement *statement, unsigned depth)
{
  isl_val *most = longest_pass(region, statement, depth, 0);
  long trips = depth + 1 == statement->depth ? UNROLLED_INNER_TRIPS : UNROLLED_OUTER_TRIPS;
  bool is_few = isl_val_is_int(most) == isl_bool_true &&
                isl_val_cmp_si(most, trips * labs(fp_statement_loop(statement, depth)->step)) < 0;
  isl_val_free(most);
  return is_few;
}

bool fp_may_know_trips(const fp_region *region, const fp_statement *statement, unsigned depth)
{
  isl_val *most = longest_pass(region, statement, depth, UNROLLED_INNER_TRIPS);
  bool is_open = isl_val_is_infty(most) == isl_bool_true;
  isl_val_free(most);
  return !is_open;
}

/* Is it an operation on integers whose result compilers may know in some iterations? */
static bool takes_few_values(const fp_syntax *node)
{
  switch (node->binary) {
  case CXBinaryOperator_And:
  case CXBinaryOperator_Or:
  case CXBinaryOperator_Shr:
  case CXBinaryOperator_Rem:
  case CXBinaryOperator_Div:
    return node->type.kind == FP_TYPE_INTEGER;
  default:
    return fp_may_branch(node) ||
           (node->type.kind == FP_TYPE_INTEGER &&
            (node->kind == CXCursor_CallExpr
                 ? !fp_callee_body(node)
                 : node->kind == CXCursor_CStyleCastExpr && node->type.bytes < sizeof(int)));
  }
}

static bool nest_branches(const fp_printer *p)
{
  fp_syntax_list parts = fp_parts_of(p->nest->origin);
  for (size_t i = 0; i < parts.count; i++)
    if (fp_any_node(parts.items[i], fp_is_branch))
      return true;
  return false;
}

/* A test may show what an iterator is. Clang also peels an innermost loop to settle a value that
 * the first iteration gets from outside, and unrolls what its vectors leave of a known length. */
static bool may_be_peeled(const fp_printer *p, const fp_statement *statement, unsigned depth)
{
  if (p->branches)
    return true;
  for (unsigned d = depth + 1; d < statement->depth; d++)
    if (!fp_has_few_trips(p->region, statement, d))
      return false;
  for (size_t s = 0; s < p->region->statements.count; s++) {
    const fp_statement *each = p->region->statements.items[s];
    if (!fp_loop_contains(fp_statement_loop(statement, depth), each))
      continue;
    if (fp_any_node(each->origin, takes_few_values))
      return true;
    for (size_t i = 0; i < fp_reference_count(each); i++) {
      const fp_reference *write = fp_reference_at(each, i);
      const fp_syntax *value = write->kind == FP_WRITE ? fp_written_value(write) : NULL;
      if (value && value->kind != CXCursor_CompoundAssignOperator &&
          (write->array->rank
               ? isl_map_involves_dims(write->access, isl_dim_in, depth, 1) != isl_bool_true
               : fp_is_carried(p->region, write)))
        return true;
    }
  }
  return fp_may_know_trips(p->region, statement, depth);
}

/* Variables and arrays. */

/* Does the operation round nothing if its operand is this constant? */
static bool is_harmless(const query *q, const fp_syntax *value)
{
  return q->is_argument ? fp_constant_value(value) == 0 : fp_is_exact_factor(value);
}

/* A value from before the nest is a constant only if this file can give it one. */
static constancy on_entry(const fp_symbol *variable, bool is_array)
{
  if (variable->owner)
    return variable->is_indirect ? DATA : on_entry(variable->owner, is_array);
  if (is_array) {
    CXCursor values = clang_Cursor_getVarDeclInitializer(fp_symbol_declaration(variable));
    bool is_table =
        !clang_Cursor_isNull(values) && !variable->is_shared && !fp_is_pointer(variable);
    return is_table ? INVARIANT : DATA;
  }
  if (variable->function)
    return variable->function->calls.count || variable->writes.count ? INVARIANT : DATA;
  return variable->is_shared ? DATA : INVARIANT;
}

/* After its loop, an iterator has one value. */
static constancy of_written_value(query *q, const fp_reference *write, const fp_syntax *value)
{
  constancy own = later(SHORT_LOOP, constancy_of(q, write->statement, value));
  return own == LONG_LOOP && fp_leaves_last_value(q->printer->region, write) ? SHORT_LOOP : own;
}

/* Zero and its like are harmless by themselves, but a scalar's recurrence may start from them, and
 * a branch may choose them for more arithmetic. */
static constancy of_writes(query *q, const fp_array *array, bool is_operand)
{
  const fp_region *region = q->printer->region;
  fp_reference_list all = array->rank ? region->references : region->scalar_references;
  constancy answer = DATA;
  bool is_written = false, is_filled = true, is_only_updated = true;
  for (size_t r = 0; r < all.count; r++) {
    const fp_reference *write = all.items[r];
    if (write->array != array || write->kind != FP_WRITE)
      continue;
    is_written = true;
    const fp_syntax *value = fp_written_value(write);
    is_only_updated &= value && value->kind == CXCursor_CompoundAssignOperator;
    if (value && fp_is_assignment(value))
      value = value->children.items[1];
    is_filled &= value && fp_is_exact_factor(value);
    if (value &&
        !(q->printer->branches ? is_operand && is_harmless(q, value) : fp_is_exact_factor(value)))
      answer = earlier(answer, of_written_value(q, write, value));
  }
  if (is_written && is_only_updated && array->rank)
    return later(answer, on_entry(array->origin, true));
  if (is_written && is_filled && q->is_argument && array->rank)
    return SHORT_LOOP;
  return is_written ? answer : on_entry(array->origin, array->rank > 0);
}

static constancy of_contents(query *q, const fp_array *array, bool is_operand)
{
  /* A recurrence of scalars may be constant throughout. One that passes through an array is not. */
  for (size_t i = 0; i < q->followed.count; i++)
    if (q->followed.items[i].array == array)
      return q->followed.items[i].is_known || i >= q->open_array ? q->followed.items[i].answer
                                                                 : DATA;
  size_t own = q->followed.count, outer = q->open_array;
  if (!FP_PUSH(&q->printer->arena, q->followed,
               (contents){array, array->rank ? DATA : INVARIANT, false}))
    return DATA;
  q->open_array = array->rank ? own : outer;
  constancy answer = of_writes(q, array, is_operand);
  q->open_array = outer;
  q->followed.items[own] = (contents){array, answer, true};
  return answer;
}

static constancy of_name(query *q, const fp_statement *statement, const fp_symbol *variable)
{
  fp_printer *p = q->printer;
  if (fp_is_induction_variable(p, variable))
    return SHORT_LOOP;
  for (unsigned d = 0; d < statement->depth; d++) {
    fp_symbol *iterator = fp_statement_loop(statement, d)->origin;
    if (iterator != variable)
      continue;
    if (fp_has_few_trips(p->region, statement, d) || may_be_peeled(p, statement, d))
      return SHORT_LOOP;
    fp_add_symbol(&p->arena, &q->iterators, iterator);
    return LONG_LOOP;
  }
  return fp_has_symbol(&p->nest->origin->temporaries, variable)
             ? constancy_of(q, statement, variable->definition)
             : on_entry(variable, false);
}

/* Expressions. */

static constancy of_operands(query *q, const fp_statement *statement, const fp_syntax *node)
{
  constancy first = DATA, last = INVARIANT;
  for (size_t i = 0; i < node->children.count && last != DATA; i++) {
    constancy own = constancy_of(q, statement, node->children.items[i]);
    first = own == INVARIANT ? first : earlier(first, own);
    last = later(last, own);
  }
  /* "k - i" in a window around i. */
  bool may_cancel = node->binary == CXBinaryOperator_Sub && node->type.kind == FP_TYPE_INTEGER;
  return may_cancel && last == LONG_LOOP ? first : last;
}

/* Unswitching and threading give each outcome a copy of the code that follows. */
static constancy of_choice(query *q, const fp_statement *statement, const fp_syntax *choice)
{
  for (size_t i = 1; i < choice->children.count; i++) {
    const fp_syntax *outcome = choice->children.items[i];
    if (!(choice == q->operand && is_harmless(q, outcome)) &&
        constancy_of(q, statement, outcome) != DATA)
      return SHORT_LOOP;
  }
  return DATA;
}

static bool may_be_constant(const fp_syntax *node)
{
  const fp_symbol *variable = fp_named_variable(node);
  return (node->type.kind == FP_TYPE_FLOATING && !isnan(fp_constant_value(node))) ||
         node->kind == CXCursor_IntegerLiteral || (variable && !variable->function);
}

static bool helper_chooses_constant(query *q, const fp_statement *statement, const fp_syntax *call)
{
  const fp_syntax *body = call->symbol->definition;
  if (!fp_any_node(body, fp_may_branch))
    return false;
  for (size_t i = 0; i < call->children.count; i++)
    if (constancy_of(q, statement, call->children.items[i]) != DATA)
      return true;
  return fp_any_node(body, may_be_constant);
}

static constancy constancy_of(query *q, const fp_statement *statement, const fp_syntax *node)
{
  for (size_t i = 0; i < fp_reference_count(statement); i++) {
    const fp_reference *reference = fp_reference_at(statement, i);
    if (reference->origin != node)
      continue;
    /* An element may be loaded by the new counters, so no zero can hide a table's. */
    constancy held = of_contents(q, reference->array, node == q->operand);
    return reference->array->rank ? later(SHORT_LOOP, held) : held;
  }
  if (fp_named_variable(node))
    return of_name(q, statement, fp_named_variable(node));
  if (!isnan(fp_constant_value(node)))
    return INVARIANT;
  if (node->kind == CXCursor_ConditionalOperator)
    return of_choice(q, statement, node);
  constancy answer = of_operands(q, statement, node);
  const fp_syntax *body = fp_callee_body(node);
  if (body ? helper_chooses_constant(q, statement, node)
           : fp_may_branch(node) && node != q->operand)
    return SHORT_LOOP;
  return answer == LONG_LOOP &&
                 (body ? fp_any_node(body, takes_few_values) : takes_few_values(node))
             ? SHORT_LOOP
             : answer;
}

static constancy of_operand(query *q, const fp_statement *statement, const fp_syntax *node)
{
  q->operand = fp_without_casts(node);
  q->followed.count = 0;
  return constancy_of(q, statement, node);
}

/* Hide the iterators that could make an operation constant. Return false if that is not enough. */
static bool keep_variable(query *q, constancy answer)
{
  fp_printer *p = q->printer;
  for (size_t i = 0; answer == LONG_LOOP && i < q->iterators.count; i++)
    fp_add_symbol(&p->arena, &p->opaque_iterators, q->iterators.items[i]);
  return answer != SHORT_LOOP;
}

static bool has_vector_library(const fp_printer *p)
{
  const fp_source *source = p->nest->listing->file->source;
  for (int i = 0; i < source->flag_count; i++)
    if (strstr(source->flags[i], "veclib") && !strstr(source->flags[i], "=none"))
      return true;
  return false;
}

static bool keeps_arguments_variable(fp_printer *p, const fp_statement *statement,
                                     const fp_syntax *call)
{
  const fp_syntax *body = call->symbol->definition;
  bool is_inexact = !body || fp_any_node(body, fp_is_inexact_call);
  bool may_fuse = body && fp_may_contract(p->nest->listing->file) &&
                  fp_any_node(body, fp_is_multiplication) && fp_any_node(body, fp_is_sum);
  if (!is_inexact && !may_fuse)
    return true;
  if (body && helper_chooses_constant(&(query){.printer = p, .is_argument = true}, statement, call))
    return false;
  bool may_know_iterator = is_inexact || fp_any_node(body, takes_few_values);
  for (size_t i = 0; i < call->children.count; i++) {
    query q = {.printer = p, .is_argument = true};
    const fp_syntax *argument = call->children.items[i];
    constancy answer =
        body ? constancy_of(&q, statement, argument) : of_operand(&q, statement, argument);
    if ((answer == LONG_LOOP && may_know_iterator) || !keep_variable(&q, answer))
      return false;
  }
  return true;
}

static void check_call(fp_printer *p, const fp_statement *statement, const fp_syntax *call)
{
  const fp_symbol *callee = call->symbol;
  bool is_exact = callee->definition ? !callee->flops : fp_rounds_correctly(callee);
  if (!is_exact && !keeps_arguments_variable(p, statement, call))
    fp_give_up(p, FP_TEXT(p,
                          "how '%s' rounds a constant depends on which loops the compiler unrolls "
                          "or peels",
                          callee->name));
}

/* Clang rounds a product of two constants by itself, but fuses it if the addend is one as well. */
static bool keeps_product_variable(fp_printer *p, const fp_statement *statement,
                                   const fp_syntax *product)
{
  query q = {.printer = p};
  constancy first = of_operand(&q, statement, product->children.items[0]);
  constancy answer = later(first, of_operand(&q, statement, product->children.items[1]));
  if (answer == INVARIANT && isnan(fp_constant_value(product)) &&
      fp_value_use_of(statement, product) == FP_ADDED)
    answer = of_operand(&q, statement, fp_parent_of(statement->origin, product));
  return keep_variable(&q, answer);
}

static void check_product(fp_printer *p, const fp_statement *statement, const fp_syntax *product)
{
  fp_syntax *const *factors = product->children.items;
  fp_value_use use = fp_value_use_of(statement, product);
  /* GCC drops a factor of 1, and may then fuse another product. */
  bool has_rival = p->products[statement->index].products.count > 1;
  for (size_t i = 0; use != FP_OTHER_USE && has_rival && i < 2; i++) {
    constancy factor = constancy_of(&(query){.printer = p}, statement, factors[i]);
    p->changes_contraction |= factor == SHORT_LOOP || factor == LONG_LOOP;
  }
  /* An exact product matters too if Clang, seeing a constant, would fuse its rival. */
  bool is_exact = fp_is_exact_factor(factors[0]) || fp_is_exact_factor(factors[1]);
  if (product->binary != CXBinaryOperator_Mul || use == FP_OTHER_USE || use == FP_STORED ||
      (is_exact && !has_rival) || keeps_product_variable(p, statement, product))
    return;
  if (use == FP_ADDED)
    fp_give_up(p,
               "how a product of constants and a sum are rounded depends on which loops the "
               "compiler unrolls or peels; give -ffp-contract=off both here and to the compiler");
  p->changes_contraction = true;
}

static void check_operations(fp_printer *p, const fp_statement *statement, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    check_operations(p, statement, node->children.items[i]);
  if (node->kind == CXCursor_CallExpr && node->symbol)
    check_call(p, statement, node);
  else if ((node->binary == CXBinaryOperator_Mul || node->binary == CXBinaryOperator_Div) &&
           node->type.kind == FP_TYPE_FLOATING && fp_may_contract(p->nest->listing->file))
    check_product(p, statement, node);
}

/* Tables. */

static bool is_element_of(const fp_syntax *node, const fp_symbol *array)
{
  while (node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_CStyleCastExpr)
    node = node->children.items[0];
  return node->symbol == array && node->kind == CXCursor_DeclRefExpr;
}

/* Is the table used for more than to scale data? */
static bool may_be_folded(const fp_syntax *node, const fp_symbol *table)
{
  fp_syntax *const *parts = node->children.items;
  for (size_t i = 0; fp_is_scaling(node) && i < 2; i++)
    if (is_element_of(parts[i], table) && fp_any_node(parts[1 - i], fp_is_moving_element))
      return may_be_folded(parts[1 - i], table);
  for (size_t i = 0; i < node->children.count; i++)
    if (may_be_folded(parts[i], table))
      return true;
  return fp_named_variable(node) == table;
}

/* Compilers take a static table that nothing writes for constant, until the overlap check takes its
 * address. */
static void check_table(fp_printer *p, const fp_array *array)
{
  const fp_symbol *table = array->origin;
  const fp_file *file = p->nest->listing->file;
  if (!array->is_floating || !table->is_static || on_entry(table, true) == DATA ||
      clang_isConstQualifiedType(fp_declared_type(table)))
    return;
  for (size_t r = 0; r < p->region->references.count; r++)
    if (p->region->references.items[r]->array == array &&
        p->region->references.items[r]->kind == FP_WRITE)
      return;
  for (size_t i = 0; i < file->functions.count; i++)
    if (may_be_folded(file->functions.items[i]->definition, table))
      fp_give_up(p, FP_TEXT(p,
                            "a check for overlap would hide the values of '%s', which compilers "
                            "round in their own way; make it const, or the pointers restrict",
                            table->name));
}

void fp_check_folding(fp_printer *p)
{
  const fp_region *region = p->region;
  p->branches = nest_branches(p);
  for (size_t s = 0; p->products && s < region->statements.count; s++)
    check_operations(p, region->statements.items[s], region->statements.items[s]->origin);
  for (size_t a = 0; p->may_overlap && a < region->arrays.count; a++)
    check_table(p, region->arrays.items[a]);
  bool has_library = has_vector_library(p);
  for (size_t s = 0; has_library && s < region->statements.count; s++)
    if (fp_any_node(region->statements.items[s]->origin, fp_is_inexact_call))
      fp_give_up(p, "the vector maths library rounds differently, and new loops would give it "
                    "other elements");
  if (p->opaque_iterators.count)
    p->opaque_zero = fp_new_name(p, "opaque_zero");
}

void fp_declare_opaque_zero(fp_printer *p)
{
  if (!p->opaque_zero)
    return;
  const char *source = fp_new_name(p, "zero_in_memory");
  fp_line(p,
          "/* Added to an iterator, it keeps the compiler from rounding a constant otherwise. */");
  fp_line(p, "volatile int %s = 0;", source);
  fp_line(p, "__attribute__((__unused__)) const int %s = %s;", p->opaque_zero, source);
}
