/* A statement keeps its own text. Declarations before it give its iterators their values. */
#include "c/emit/printer.h"

#include <stdlib.h>
#include <string.h>

static bool always_happens(const fp_reference *reference)
{
  isl_set *where = isl_map_domain(isl_map_copy(reference->access));
  bool always = isl_set_is_subset(reference->statement->domain, where) == isl_bool_true;
  isl_set_free(where);
  return always && !reference->is_conditional;
}

bool fp_always_reaches_array(const fp_printer *p, const fp_reference *reference)
{
  return !fp_redirection_of(p->plan, reference) && always_happens(reference);
}

/* The name of a pointer type cannot be put after "const", or before a list of variables. */
bool fp_fits_variable(const fp_printer *p, const fp_reference *reference)
{
  return fp_replaceable_span(p->nest, reference).end &&
         !strchr(fp_type_text(p->nest->listing, reference->array->origin), '*') &&
         always_happens(reference);
}

bool fp_is_replaceable(const fp_printer *p, const fp_reference *reference)
{
  return !fp_redirection_of(p->plan, reference) && fp_fits_variable(p, reference);
}

bool fp_is_movable(const fp_printer *p, const fp_reference *reference)
{
  return reference->kind == FP_READ && fp_is_replaceable(p, reference);
}

static isl_bool is_no_choice(isl_ast_expr *expression)
{
  if (isl_ast_expr_get_type(expression) != isl_ast_expr_op)
    return isl_bool_ok(expression != NULL);
  enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(expression);
  isl_bool is_plain = isl_bool_ok(type != isl_ast_expr_op_select && type != isl_ast_expr_op_cond);
  for (int i = 0; is_plain == isl_bool_true && i < isl_ast_expr_op_get_n_arg(expression); i++) {
    isl_ast_expr *operand = isl_ast_expr_op_get_arg(expression, i);
    is_plain = is_no_choice(operand);
    isl_ast_expr_free(operand);
  }
  return is_plain;
}

/* A compiler may not see that a loop stays within one case of a subscript, as in "(i + 1) % n". */
static const char *in_one_case(fp_printer *p, fp_instance *instance, const fp_reference *reference)
{
  if (isl_map_n_basic_map(reference->access) < 2 || !fp_is_replaceable(p, reference))
    return NULL;
  isl_ast_expr *element = fp_element_of(instance, reference->access);
  if (is_no_choice(element) == isl_bool_true)
    return fp_element_text(p, reference->array, NULL, element);
  isl_ast_expr_free(element);
  return NULL;
}

/* Return what stands for the reference, or NULL if it stays as it is. */
static const char *replacement(fp_printer *p, fp_instance *instance, size_t index)
{
  const fp_reference *reference = fp_reference_at(instance->statement, index);
  const fp_redirection *redirection = fp_redirection_of(p->plan, reference);
  if (instance->loaded[index])
    return instance->loaded[index];
  if (redirection)
    return fp_element_text(p, NULL, redirection->buffer,
                           fp_element_of(instance, redirection->access));
  const fp_array *array = reference->array;
  const fp_symbol *variable = array->origin;
  const char *plain = array->rank ? in_one_case(p, instance, reference) : NULL;
  if (plain)
    return plain;
  return !array->rank && strcmp(p->scalars[array->index], variable->name) != 0
             ? p->scalars[array->index]
             : NULL;
}

static int compare_edits(const void *a, const void *b)
{
  size_t left = ((const fp_edit *)a)->begin + ((const fp_edit *)a)->end;
  size_t right = ((const fp_edit *)b)->begin + ((const fp_edit *)b)->end;
  return (left > right) - (left < right);
}

/* In another order, a signed sum could overflow on its way to the same result. */
static void let_sums_wrap(fp_printer *p, const fp_statement *statement, fp_edit_list *edits)
{
  for (size_t i = 0; p->plan->reorders_reductions && i < fp_reference_count(statement); i++) {
    fp_text_range span = fp_addend_span(p->nest, fp_reference_at(statement, i));
    if (!span.end)
      continue;
    FP_PUSH(&p->arena, *edits, (fp_edit){span.begin, span.begin, "(__UINT64_TYPE__)("});
    FP_PUSH(&p->arena, *edits, (fp_edit){span.end, span.end, ")"});
  }
}

/* The references of "a[i] += 1", or of a macro's argument, share their text. */
static fp_edit_list replacements(fp_printer *p, fp_instance *instance)
{
  fp_edit_list edits = {0};
  for (size_t i = 0; i < fp_reference_count(instance->statement); i++) {
    const char *text = replacement(p, instance, i);
    if (!text)
      continue;
    const fp_reference *reference = fp_reference_at(instance->statement, i);
    fp_text_range span = fp_replaceable_span(p->nest, reference);
    bool is_new = span.end;
    if (!span.end)
      fp_give_up(p, FP_TEXT(p, "'%s' cannot be replaced where it is written", reference->text));
    for (size_t e = 0; is_new && e < edits.count; e++) {
      fp_edit other = edits.items[e];
      is_new = other.end <= span.begin || span.end <= other.begin;
      if (!is_new && (other.begin != span.begin || strcmp(other.text, text) != 0))
        fp_give_up(p, FP_TEXT(p, "a macro uses '%s' in two ways", reference->text));
    }
    if (is_new)
      FP_PUSH(&p->arena, edits, (fp_edit){span.begin, span.end, text});
  }
  let_sums_wrap(p, instance->statement, &edits);
  if (edits.count)
    qsort(edits.items, edits.count, sizeof(fp_edit), compare_edits);
  return edits;
}

static const char *edited_text(fp_printer *p, fp_text_range span, fp_edit_list edits)
{
  const char *source = p->nest->listing->text;
  const char *text = "";
  unsigned at = span.begin;
  for (size_t i = 0; i < edits.count; i++) {
    fp_text_range replaced = {edits.items[i].begin, edits.items[i].end};
    text = FP_TEXT(p, "%s%s%s%s", text, fp_quoted(p, (fp_text_range){at, replaced.begin}),
                   edits.items[i].text, fp_line_breaks_in(p, replaced));
    at = replaced.end;
  }
  bool is_ended = source[span.end - 1] == ';' || source[span.end - 1] == '}';
  return FP_TEXT(p, "%s%s%s", text, fp_quoted(p, (fp_text_range){at, span.end}),
                 is_ended ? "" : ";");
}

const char *fp_written_element(fp_printer *p, fp_instance *instance, size_t index)
{
  const fp_reference *write = fp_reference_at(instance->statement, index);
  const fp_syntax *node = write->origin;
  /* A variable that the statement declares has gone by its end. */
  if (!always_happens(write) ||
      (node->kind == CXCursor_VarDecl && node != write->statement->origin))
    return NULL;
  const char *text = replacement(p, instance, index);
  if (text || !write->array->rank)
    return text ? text : p->scalars[write->array->index];
  if (!fp_holds_structures(write->array->origin))
    return fp_element_text(p, write->array, NULL, fp_element_of(instance, write->access));
  fp_text_range span = fp_reference_span(p->nest->listing, write->statement->origin, node);
  return span.end && !p->nest->origin->walkers.count ? fp_span_text(p->nest->listing, span) : NULL;
}

static void add_mentions(fp_printer *p, fp_symbol_list *used, fp_name_use_list mentions,
                         fp_edit_list edits)
{
  for (size_t m = 0; m < mentions.count; m++) {
    bool is_kept = true;
    for (size_t e = 0; e < edits.count; e++)
      is_kept &= mentions.items[m].offset < edits.items[e].begin ||
                 mentions.items[m].offset >= edits.items[e].end;
    if (is_kept)
      FP_PUSH(&p->arena, *used, (fp_symbol *)mentions.items[m].variable);
  }
}

/* From its name on, the declaration is the user's text. */
const char *fp_temporary_text(fp_printer *p, const fp_temporary *temporary)
{
  const fp_listing *listing = p->nest->listing;
  fp_syntax node = {.kind = CXCursor_VarDecl, .cursor = temporary->variable->cursor};
  fp_text_range span = {fp_reference_span(listing, &node, &node).begin,
                        fp_text_range_of(listing, &node).end};
  int before = (int)strlen(temporary->declaration) - (int)(span.end - span.begin);
  const char *number = fp_reads_line_number(p->line_numbers, span.begin, span.end)
                           ? FP_TEXT(p, "%s#line %u%s", p->newline,
                                     fp_presumed_line(listing->file, span.begin), p->newline)
                           : "";
  return FP_TEXT(p, "%.*s%s%s", before, temporary->declaration, number, fp_quoted(p, span));
}

/* Declaring only what is named keeps compilers from warning. */
static fp_names declarations(fp_printer *p, fp_instance *instance, fp_edit_list edits)
{
  const fp_written_nest *nest = p->nest;
  fp_symbol_list used = {0};
  add_mentions(p, &used, nest->statements[instance->statement->index].mentions, edits);
  for (size_t i = nest->temporaries.count; i-- > 0;)
    if (fp_has_symbol(&used, nest->temporaries.items[i].variable))
      add_mentions(p, &used, nest->temporaries.items[i].mentions, (fp_edit_list){0});

  fp_names lines = {0};
  const char *last_type = "";
  for (unsigned d = 0; d < instance->statement->depth; d++) {
    const fp_symbol *iterator = fp_statement_loop(instance->statement, d)->origin;
    if (!fp_has_symbol(&used, iterator) || fp_is_in_scope(p, iterator->name) ||
        fp_is_induction_variable(p, iterator))
      continue;
    const char *type = fp_type_here(p, iterator);
    isl_ast_expr *given = isl_ast_expr_op_get_arg(instance->call, (int)d + 1);
    const char *value =
        fp_has_symbol(&p->opaque_iterators, iterator)
            ? FP_TEXT(p, "%s + %s", fp_operand_text(p, given, FP_SUM), p->opaque_zero)
            : fp_print_expression(p, given).text;
    const char *start = lines.count && strcmp(type, last_type) == 0
                            ? FP_TEXT(p, "%s,", lines.items[--lines.count])
                            : FP_TEXT(p, "const %s", type);
    FP_PUSH(&p->arena, lines, FP_TEXT(p, "%s %s = %s", start, iterator->name, value));
    last_type = type;
  }
  for (size_t i = 0; i < nest->temporaries.count; i++)
    if (fp_has_symbol(&used, nest->temporaries.items[i].variable))
      FP_PUSH(&p->arena, lines, fp_temporary_text(p, &nest->temporaries.items[i]));
  for (size_t i = 0; i < nest->origin->values.count; i++) {
    const fp_walker_value *value = &nest->origin->values.items[i];
    if (value->statement == instance->statement && fp_has_symbol(&used, value->variable))
      FP_PUSH(&p->arena, lines, fp_walker_declaration(p, instance, value));
  }
  return lines;
}

void fp_print_instance(fp_printer *p, fp_instance *instance, bool is_alone)
{
  const fp_copy *copy = instance->copy;
  if (copy) {
    const char *slot = fp_element_text(p, NULL, copy->buffer, fp_element_of(instance, copy->to));
    const char *element =
        fp_element_text(p, copy->array, NULL, fp_element_of(instance, copy->from));
    bool goes_back = copy->buffer->is_expansion;
    fp_line(p, "%s = %s;", goes_back ? element : slot, goes_back ? slot : element);
    return;
  }
  fp_text_range span = p->nest->statements[instance->statement->index].span;
  fp_edit_list edits = replacements(p, instance);
  if (p->obstacle)
    return;
  fp_names lines = declarations(p, instance, edits);
  const char *text = edited_text(p, span, edits);
  fp_names after = fp_keep_contraction(p, instance);
  bool needs_block = lines.count && !is_alone;
  bool is_numbered = fp_reads_line_number(p->line_numbers, span.begin, span.end);
  /* The statements of a register tile are easiest to compare at one a line. */
  if (needs_block && lines.count == 1 && !strchr(text, '\n') && !after.count && !is_numbered) {
    fp_line(p, "{ %s; %s }", lines.items[0], text);
    return;
  }
  if (needs_block)
    fp_open(p, "");
  for (size_t i = 0; i < lines.count; i++)
    fp_line(p, "%s;", lines.items[i]);
  if (is_numbered)
    fp_number_line(p, span.begin);
  fp_line(p, "%s", fp_reindented(p, text, span.begin));
  for (size_t i = 0; i < after.count; i++)
    fp_line(p, "%s", after.items[i]);
  if (needs_block)
    fp_close(p);
}
