/* Innermost loops that touch several rows at once.
 *
 * Clang fetches a vector that crosses rows with a gather instruction, and stores it with a scatter.
 * On many processors both are slower than scalar code, and C cannot turn them off for a block. But
 * FP_LOAD keeps a load single, and FP_SCALAR_LOOP a whole loop. */
#include "c/emit/printer.h"

#include <isl/ilp.h>
#include <isl/val.h>

/* Compilers gather no fewer lanes, and take rows no longer than this apart with shuffles. */
enum { LEAST_GATHER = 4, LONGEST_SHUFFLED_ROW = 8 };
/* With less arithmetic for each strided element, filling vectors costs more than they save.
 * A scatter costs more whatever the arithmetic. */
enum { FLOPS_A_STRIDED_ELEMENT = 3 };

static bool has_short_rows(const fp_array *array)
{
  isl_set *lengths = isl_set_from_pw_aff(isl_pw_aff_copy(array->extents[array->rank - 1]));
  isl_val *longest = isl_set_dim_max_val(lengths, 0);
  bool is_short = isl_val_is_int(longest) == isl_bool_true &&
                  isl_val_cmp_si(longest, LONGEST_SHUFFLED_ROW) <= 0;
  isl_val_free(longest);
  return is_short;
}

bool fp_crosses_rows(const fp_array *array, isl_ast_expr *keep, int level)
{
  int rank = isl_ast_expr_op_get_n_arg(keep) - 1;
  bool crosses = false;
  for (int d = 1; !crosses && d < rank; d++) {
    isl_ast_expr *subscript = isl_ast_expr_op_get_arg(keep, d);
    crosses =
        fp_uses_counter(subscript, level) && (d + 1 < rank || !array || !has_short_rows(array));
    isl_ast_expr_free(subscript);
  }
  return crosses;
}

const char *fp_single_load(fp_printer *p, const char *element)
{
  return FP_TEXT(p, "%s(%s)", fp_helper_name(p, FP_LOAD), element);
}

/* The loop's own walk across rows. */

typedef struct {
  fp_printer *printer;
  int level;
  FP_LIST(isl_ast_expr *) elements; /* the distinct strided ones */
  int64_t bytes;
} census;

/* Return whether the element is strided. */
static bool count_element(census *c, const fp_array *array, isl_ast_expr *take)
{
  bool crosses = fp_crosses_rows(array, take, c->level), is_new = crosses;
  for (size_t i = 0; is_new && i < c->elements.count; i++)
    is_new = isl_ast_expr_is_equal(c->elements.items[i], take) == isl_bool_false;
  c->bytes += is_new && array ? array->element_bytes : 0;
  if (!is_new || !FP_PUSH(&c->printer->arena, c->elements, take))
    isl_ast_expr_free(take);
  return crosses;
}

fp_stride_kind fp_classify_strides(fp_printer *p, fp_instance_list body, int level, int64_t *bytes)
{
  census c = {.printer = p, .level = level};
  size_t flops = 0;
  bool only_reads = true, scatters = false;
  for (size_t i = 0; i < body.count; i++) {
    fp_instance *instance = body.items[i];
    if (instance->copy) {
      only_reads = false;
      count_element(&c, instance->copy->array, fp_element_of(instance, instance->copy->from));
      count_element(&c, NULL, fp_element_of(instance, instance->copy->to));
      continue;
    }
    flops += instance->statement->flops;
    for (size_t r = 0; r < instance->statement->references.count; r++) {
      const fp_reference *reference = instance->statement->references.items[r];
      if (reference->array->rank > 1 && fp_always_reaches_array(p, reference) &&
          count_element(&c, reference->array, fp_element_of(instance, reference->access))) {
        scatters |= reference->kind == FP_WRITE;
        only_reads &= fp_is_movable(p, reference) && !fp_may_write(body, reference->array);
      }
    }
  }
  for (size_t i = 0; i < c.elements.count; i++)
    isl_ast_expr_free(c.elements.items[i]);
  *bytes = c.bytes;
  if (!scatters && flops >= FLOPS_A_STRIDED_ELEMENT * c.elements.count)
    return FP_FEW_STRIDES;
  return only_reads ? FP_STRIDED_READS : FP_STRIDED_ACCESSES;
}

/* Do the first "count" subscripts follow the loop, apart from the conditions on the reference? */
static bool follows_loop(const fp_instance *instance, const fp_reference *reference, unsigned count,
                         int level)
{
  if (!count)
    return false;
  isl_map *leading = isl_map_project_out(isl_map_copy(reference->access), isl_dim_out, count,
                                         reference->array->rank - count);
  leading = isl_map_gist_domain(leading, isl_map_domain(isl_map_copy(reference->access)));
  bool follows = false;
  for (unsigned d = 0; !follows && d < instance->statement->depth; d++)
    follows = fp_gives_counter(instance, d, level, false) &&
              isl_map_involves_dims(leading, isl_dim_in, d, 1) != isl_bool_false;
  isl_map_free(leading);
  return follows;
}

bool fp_writes_fixed_place(const fp_printer *p, const fp_instance *instance, int level)
{
  for (size_t r = 0; r < fp_reference_count(instance->statement); r++) {
    const fp_reference *write = fp_reference_at(instance->statement, r);
    if (write->kind == FP_WRITE && !fp_redirection_of(p->plan, write) &&
        !write->array->is_private && !follows_loop(instance, write, write->array->rank, level))
      return true;
  }
  return false;
}

bool fp_has_conditional_stride(const fp_printer *p, const fp_instance *instance, int level,
                               bool is_guarded)
{
  const fp_reference_list *references = &instance->statement->references;
  for (size_t r = 0; r < references->count; r++)
    if (!fp_redirection_of(p->plan, references->items[r]) &&
        (is_guarded || !fp_always_reaches_array(p, references->items[r])) &&
        follows_loop(instance, references->items[r], references->items[r]->array->rank - 1, level))
      return true;
  return false;
}

/* Copies of a statement, each on a row of its own. */

static bool is_in_same_row(const fp_array *array, isl_ast_expr *a, isl_ast_expr *b)
{
  bool is_same = true;
  for (unsigned d = 1; is_same && d < array->rank; d++) {
    isl_ast_expr *left = isl_ast_expr_op_get_arg(a, (int)d);
    isl_ast_expr *right = isl_ast_expr_op_get_arg(b, (int)d);
    is_same = isl_ast_expr_is_equal(left, right) == isl_bool_true;
    isl_ast_expr_free(left);
    isl_ast_expr_free(right);
  }
  return is_same;
}

/* Does the read move with the loop, beside enough others on different rows for a gather? */
static bool has_own_row(fp_instance_list body, fp_instance *instance, const fp_reference *read,
                        int level)
{
  isl_ast_expr *own = fp_element_of(instance, read->access);
  size_t rows = fp_uses_counter(own, level);
  for (size_t i = 0; rows && rows < LEAST_GATHER && i < body.count; i++) {
    if (body.items[i]->statement != instance->statement)
      continue;
    isl_ast_expr *other = fp_element_of(body.items[i], read->access);
    rows += !is_in_same_row(read->array, own, other);
    isl_ast_expr_free(other);
  }
  isl_ast_expr_free(own);
  return rows >= LEAST_GATHER;
}

void fp_prevent_gathers(fp_printer *p, fp_instance_list body, int level)
{
  for (size_t i = 0; body.count >= LEAST_GATHER && i < body.count; i++) {
    fp_instance *instance = body.items[i];
    for (size_t r = 0; instance->statement && r < instance->statement->references.count; r++) {
      const fp_reference *read = instance->statement->references.items[r];
      if (!fp_may_write(body, read->array) && fp_is_movable(p, read) &&
          has_own_row(body, instance, read, level))
        instance->loaded[r] = fp_single_load(
            p, fp_element_text(p, read->array, NULL, fp_element_of(instance, read->access)));
    }
  }
}
