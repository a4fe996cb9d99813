/* Keeping the bits under contraction across statements, which is GCC's default.
 *
 * GCC fuses a multiplication into the additions that use it if they are its only uses and share its
 * basic block. That depends on the code around it, which new loops change:
 *
 * - A value that the original stored may now reach an addition in a register. So it passes a
 *   barrier: a zero that no compiler can see through is added to its bits, as integers. Like the
 *   store, that is a use which cannot be fused, and it hides what the value is. An asm or
 *   __builtin_assoc_barrier would not survive GCC's vectoriser, and two XORs would cancel. Other
 *   builds take the test below.
 * - A product that the original fused may now go through a buffer, be hoisted out of a loop, or be
 *   shared with another statement; or the reverse. Whether a running sum is fused, and which of two
 *   products is, depends on the vectoriser and the tuning. No spelling restores those, so a
 *   compiler that fuses across statements gets the original loops. GCC must not even see the new
 *   ones, as they sway its choices in the others. Builds that no macro tells apart are tested as
 *   they run. */
#include "c/emit/products.h"

#include "c/source/directives.h"
#include "region/relations.h"

#include <string.h>

/* Where contraction across statements is the default. */
#define GCC_WITH_FMA "defined __FP_FAST_FMAF && !defined __clang__"

/* Where the vectoriser unfuses sums. */
#define CLANG_SUMS_IN_ORDER "defined __clang__ && (defined __aarch64__ || defined __riscv)"

static size_t readers_in(fp_instance_list instances, const fp_product_write *own)
{
  size_t count = 0;
  for (size_t i = 0; i < own->readers.count; i++)
    count += fp_holds_statement(instances, own->readers.items[i]);
  return count;
}

static bool stays_fusible(const fp_printer *p, const fp_reference *write,
                          const fp_product_write *own)
{
  const fp_redirection *redirection = fp_redirection_of(p->plan, write);
  if (redirection && redirection->buffer->rank && !write->array->rank)
    return false;
  return !p->innermost.leaves.count || readers_in(p->innermost.leaves, own) == own->readers.count;
}

/* Whether a value changes with the statement's innermost loop, old and new. */
typedef struct {
  bool before, after;
} variance;

static void add_iterators(const fp_printer *p, const fp_instance *instance, const fp_syntax *node,
                          variance *v)
{
  const fp_statement *statement = instance->statement;
  for (size_t i = 0; i < node->children.count; i++)
    add_iterators(p, instance, node->children.items[i], v);
  const fp_symbol *variable = fp_named_variable(node);
  if (!variable)
    return;
  if (fp_is_induction_variable(p, variable))
    v->before = v->after = true;
  if (fp_has_symbol(&p->nest->origin->temporaries, variable))
    add_iterators(p, instance, variable->definition, v);
  for (unsigned d = 0; d < statement->depth; d++)
    if (fp_iterator_of(instance, d) == variable) {
      v->before |= d + 1 == statement->depth;
      v->after |= fp_gives_counter(instance, d, p->innermost.level, false);
    }
}

/* Does an operand now come straight from a statement of another loop? Even through a barrier, the
 * compiler then sees if it is invariant, or what another product has too. */
static bool has_forwarded_operand(const fp_printer *p, const fp_statement *statement,
                                  const fp_syntax *node)
{
  const fp_reference_list *all = &p->region->references;
  for (size_t i = 0; i < statement->references.count; i++) {
    const fp_reference *read = statement->references.items[i];
    for (size_t r = 0; fp_syntax_contains(node, read->origin) && r < all->count; r++) {
      const fp_reference *write = all->items[r];
      if (write->kind == FP_WRITE && write->array == read->array &&
          write->statement->parent != statement->parent &&
          fp_holds_statement(p->innermost.leaves, write->statement))
        return true;
    }
  }
  return false;
}

static bool adds_a_product(const fp_printer *p)
{
  for (size_t s = 0; s < p->region->statements.count; s++)
    for (size_t i = 0; i < p->products[s].products.count; i++)
      if (p->products[s].products.items[i].is_added)
        return true;
  return false;
}

/* Does the statement add to what an earlier iteration of its innermost loop left, old or new? */
static bool is_running_sum(const fp_printer *p, fp_instance *instance)
{
  const fp_statement *statement = instance->statement;
  for (size_t w = 0; statement->depth && w < fp_reference_count(statement); w++) {
    const fp_reference *write = fp_reference_at(statement, w);
    for (size_t r = 0; write->kind == FP_WRITE && r < w; r++) {
      const fp_reference *read = fp_reference_at(statement, r);
      if (read->array != write->array || fp_value_use_of(statement, read->origin) != FP_ADDED)
        continue;
      variance v = {0};
      add_iterators(p, instance, write->origin, &v);
      if (!v.before || !v.after || !fp_is_same_access(read, write))
        return true;
    }
  }
  return false;
}

/* Might "read" take up what a later write of its loop body left in an earlier iteration? That is so
 * if an innermost loop, old or new, does not move it, or if a local fetches it for the writer. */
static bool is_carried_read(const fp_printer *p, fp_instance *instance, const fp_reference *read)
{
  fp_reference_list all = fp_references_like(p->region, read);
  /* The subscripts are the model's, as a helper may hold them. */
  variance v = {0};
  for (unsigned d = 0; d < read->statement->depth; d++)
    if (isl_map_involves_dims(read->access, isl_dim_in, d, 1) == isl_bool_true) {
      v.before |= d + 1 == read->statement->depth;
      v.after |= fp_gives_counter(instance, d, p->innermost.level, false);
    }
  for (size_t r = read->index + 1; read->kind == FP_READ && r < all.count; r++) {
    const fp_reference *write = all.items[r];
    if (write->kind != FP_WRITE || write->array != read->array ||
        write->statement->parent != read->statement->parent)
      continue;
    if (!read->array->rank || fp_is_same_access(read, write)
            ? !v.before || !v.after
            : write->statement != read->statement && read->statement->scalars.count)
      return true;
  }
  return false;
}

/* Does its loop body carry a floating-point value? Locals may lead that through any statement. */
static bool is_in_reduction(const fp_printer *p, fp_instance *instance)
{
  for (size_t s = 0; s < p->region->statements.count; s++) {
    const fp_statement *each = p->region->statements.items[s];
    bool is_linked = each == instance->statement || (each->parent == instance->statement->parent &&
                                                     instance->statement->scalars.count);
    for (size_t i = 0; is_linked && i < fp_reference_count(each); i++)
      if (fp_reference_at(each, i)->array->is_floating &&
          is_carried_read(p, instance, fp_reference_at(each, i)))
        return true;
  }
  return false;
}

static bool accumulates(const fp_printer *p, fp_instance *instance)
{
  return is_running_sum(p, instance) || is_in_reduction(p, instance);
}

static bool adds_to_running_sum(const fp_printer *p, const fp_product_write *own)
{
  for (size_t r = 0; r < own->readers.count; r++)
    for (size_t i = 0; i < p->innermost.leaves.count; i++)
      if (p->innermost.leaves.items[i]->statement == own->readers.items[r] &&
          accumulates(p, p->innermost.leaves.items[i]))
        return true;
  return false;
}

/* Vectorising straight-line code reorders it. That takes copies, or a loop that is unrolled:
 * a short one, or what vectors leave of a known length. */
static bool may_be_packed(const fp_printer *p, const fp_statement *statement)
{
  size_t copies = 0;
  for (size_t i = 0; i < p->innermost.leaves.count; i++)
    copies += p->innermost.leaves.items[i]->statement == statement;
  for (unsigned d = 0; d < statement->depth; d++)
    if (fp_may_know_trips(p->region, statement, d))
      return true;
  return copies > 1 || p->innermost.may_be_short;
}

/* Are the two in one loop body, old or new? The first is being printed. */
static bool share_body(const fp_printer *p, const fp_statement *own, const fp_statement *other)
{
  return own->parent == other->parent || fp_holds_statement(p->innermost.leaves, other);
}

/* GCC packs the statements that store to neighbouring elements or fields, however they differ. */
static bool stores_neighbours(const fp_printer *p, const fp_statement *statement)
{
  const fp_reference_list *all = &p->region->references;
  for (size_t a = 0; a < all->count; a++) {
    const fp_reference *first = all->items[a];
    if (first->kind != FP_WRITE || !share_body(p, statement, first->statement))
      continue;
    for (size_t b = a + 1; b < all->count; b++) {
      const fp_reference *second = all->items[b];
      if (second->kind == FP_WRITE && second->array == first->array &&
          share_body(p, statement, second->statement) && strcmp(first->text, second->text) != 0)
        return true;
    }
  }
  return false;
}

static bool is_complex(const fp_syntax *node)
{
  return clang_getCanonicalType(clang_getCursorType(node->cursor)).kind == CXType_Complex;
}

static bool scales(const fp_syntax *node)
{
  return fp_is_multiplication(node) || (fp_is_scaling(node) && is_complex(node));
}

bool fp_has_complex_product(const fp_region *region)
{
  bool has_complex = false, has_product = false;
  for (size_t i = 0; i < region->statements.count; i++) {
    has_complex |= fp_any_node(region->statements.items[i]->origin, is_complex);
    has_product |= fp_any_node(region->statements.items[i]->origin, scales);
  }
  return has_complex && has_product;
}

/* Branches part a product from its sum, and compilers split, merge and remove them as suits a loop.
 */
static bool crosses_branch(const fp_statement *from, const fp_statement *to,
                           const fp_region *region)
{
  for (size_t s = from->index; s <= to->index; s++) {
    const fp_statement *between = region->statements.items[s];
    isl_set *first = isl_set_reset_tuple_id(isl_set_copy(from->domain));
    isl_set *own = isl_set_reset_tuple_id(isl_set_copy(between->domain));
    bool is_guarded =
        between->depth != from->depth || isl_set_is_equal(first, own) != isl_bool_true;
    isl_set_free(first);
    isl_set_free(own);
    if (is_guarded || fp_any_node(between->origin, fp_may_branch))
      return true;
  }
  return false;
}

/* Does it update an element that only loops which a compiler may unroll whole move? */
static bool sums_once_unrolled(const fp_printer *p, const fp_statement *statement)
{
  for (size_t r = 0; r < statement->references.count; r++) {
    const fp_reference *write = statement->references.items[r];
    for (unsigned d = statement->depth;
         write->kind == FP_WRITE && d > 1 && fp_has_few_trips(p->region, statement, d - 1); d--)
      if (isl_map_involves_dims(write->access, isl_dim_in, d - 2, 1) == isl_bool_false)
        return true;
  }
  return false;
}

/* Its products are not followed. */
static bool multiplies_in_void_helper(const fp_syntax *node)
{
  return fp_callee_body(node) && node->type.kind != FP_TYPE_FLOATING &&
         fp_any_node(node, fp_is_multiplication);
}

static void check_products(fp_printer *p, fp_instance *instance)
{
  const fp_statement *statement = instance->statement;
  const struct fp_products *own = &p->products[statement->index];
  if (fp_any_node(statement->origin, multiplies_in_void_helper))
    p->changes_contraction = p->sums_products = true;
  p->changes_contraction |= own->adds_two && may_be_packed(p, statement);
  if (!statement->depth || !p->innermost.leaves.count || !own->products.count)
    return;
  bool is_sum = accumulates(p, instance);
  for (size_t i = 0; i < own->products.count; i++) {
    const fp_float_product *each = &own->products.items[i];
    /* A helper may add its product too. */
    bool may_be_added = each->is_added || each->node->kind == CXCursor_CallExpr;
    bool is_summed = may_be_added && is_sum;
    p->sums_products |=
        may_be_added && !fp_is_division(each->node) && (is_sum || sums_once_unrolled(p, statement));
    p->changes_contraction |=
        is_summed || (may_be_added && fp_any_node(statement->origin, fp_may_branch));
    p->changes_contraction =
        p->changes_contraction || (each->may_fuse && stores_neighbours(p, statement));
    p->changes_contraction |= has_forwarded_operand(p, statement, each->node) && adds_a_product(p);
  }
}

/* A product that the original rounded needs one even within its loop body. */
static bool needs_barrier(fp_printer *p, fp_instance *instance, size_t index)
{
  const struct fp_products *all = &p->products[instance->statement->index];
  const fp_reference *write = fp_reference_at(instance->statement, index);
  for (size_t i = 0; i < all->writes.count; i++) {
    const fp_product_write *own = &all->writes.items[i];
    if (own->index != index)
      continue;
    if (own->is_fusible) {
      p->changes_contraction |=
          !stays_fusible(p, write, own) || adds_to_running_sum(p, own) ||
          crosses_branch(instance->statement, own->readers.items[own->readers.count - 1],
                         p->region);
      return false;
    }
    if (!p->outermost.count || own->is_copied || readers_in(p->outermost, own))
      return true;
  }
  return fp_needs_barrier(p, write);
}

static bool is_half(const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_FLOATING && node->type.bytes < sizeof(float);
}

/* Could Clang give a zero from fmax or fmin in the statement another sign? */
static bool may_reorder_zeros(fp_printer *p, fp_instance *instance)
{
  const fp_statement *statement = instance->statement;
  if (!fp_orders_zeros(p->nest->listing->file, statement->origin))
    return false;
  size_t maxima = 0, minima = 0;
  for (size_t s = 0; s < p->region->statements.count; s++) {
    const fp_statement *each = p->region->statements.items[s];
    if (share_body(p, statement, each)) {
      maxima += fp_parallel_extremes(each->origin, "fmax");
      minima += fp_parallel_extremes(each->origin, "fmin");
    }
  }
  return maxima > 1 || minima > 1 || p->branches || fp_any_node(statement->origin, is_half) ||
         is_in_reduction(p, instance);
}

fp_names fp_keep_contraction(fp_printer *p, fp_instance *instance)
{
  fp_names lines = {0};
  check_products(p, instance);
  p->reorders_zeros |=
      may_reorder_zeros(p, instance) || fp_forwarding_may_flip_zero(p, instance->statement);
  for (size_t i = 0; i < fp_reference_count(instance->statement); i++) {
    if (!needs_barrier(p, instance, i))
      continue;
    const char *target = fp_written_element(p, instance, i);
    if (target)
      FP_PUSH(&p->arena, lines, FP_TEXT(p, "%s(%s);", fp_helper_name(p, FP_ROUND), target));
    else
      p->changes_contraction = true;
  }
  return lines;
}

void fp_define_rounding(fp_printer *p)
{
  if (!p->helpers[FP_ROUND])
    return;
  const char *source = fp_new_name(p, "no_bits_in_memory"), *zero = fp_new_name(p, "no_bits");
  const char *both = fp_new_name(p, "fp_pun"), *value = fp_new_name(p, "fp_value");
  const char *bits = fp_new_name(p, "fp_bits");
  /* Every build would work out a call on a constant that it learnt. */
  if (!p->calls_inexact)
    fp_line(p, "#if " GCC_WITH_FMA);
  fp_line(p, "/* Like a store, this keeps a product rounded and hides what a value is. */");
  fp_line(p, "volatile __UINT64_TYPE__ %s = 0;", source);
  fp_line(p, "const __UINT64_TYPE__ %s = %s;", zero, source);
  fp_line(p, "#define %s(a) __extension__({ \\", p->helpers[FP_ROUND]);
  fp_line(p, "%sunion { __typeof__(a) %s; __typeof__( \\", p->step, value);
  fp_line(p, "%s__builtin_choose_expr(sizeof(a) > 4, %s + 0, \\", p->step, zero);
  fp_line(p, "%s__builtin_choose_expr(sizeof(a) > 2, 0u, \\", p->step);
  fp_line(
      p,
      "%s__builtin_choose_expr(sizeof(a) > 1, (unsigned short)0, (unsigned char)0)))) %s; } %s; \\",
      p->step, bits, both);
  fp_line(p, "%s%s.%s = (a); %s.%s += (__typeof__(%s.%s))%s; (a) = %s.%s; })", p->step, both, value,
          both, bits, both, bits, zero, both, value);
  if (p->calls_inexact)
    return;
  fp_line(p, "#else");
  fp_line(p, "#define %s(a) ((a) = (a))", p->helpers[FP_ROUND]);
  fp_line(p, "#endif");
}

bool fp_may_contract(const fp_file *file)
{
  const fp_source *source = file->source;
  static const char option[] = "-ffp-contract=";
  for (int i = source->flag_count; i-- > 0;)
    if (strncmp(source->flags[i], option, strlen(option)) == 0)
      return strcmp(source->flags[i] + strlen(option), "off") != 0;
  return true;
}

/* GCC fuses nothing in the ISO dialects unless it is asked to, and then disowns IEEE 754. */
const char fp_unfused_condition[] = "(!(" GCC_WITH_FMA ") || defined __FAST_MATH__ ||\n"
                                    "(defined __STRICT_ANSI__ && __GCC_IEC_559))";

const char *fp_contraction_condition(const fp_printer *p)
{
  /* GCC's vectoriser fuses complex products whatever it is told. */
  if (fp_has_complex_product(p->region))
    return "(!(" GCC_WITH_FMA ") || defined __FAST_MATH__)";
  return p->changes_contraction && fp_may_contract(p->nest->listing->file) ? fp_unfused_condition
                                                                           : NULL;
}

bool fp_orders_sums(fp_file *file)
{
  CXTargetInfo target = clang_getTranslationUnitTargetInfo(file->unit);
  const char *triple = fp_file_string(file, clang_TargetInfo_getTriple(target));
  clang_TargetInfo_dispose(target);
  return strstr(triple, "aarch64") || strstr(triple, "arm64") || strstr(triple, "riscv");
}

void fp_refuse_unseen_loops(fp_printer *p)
{
  if (fp_macro_body(p->nest->listing->file, "__FAST_MATH__", 0))
    return;
  if (fp_ordered_sum_condition(p) && fp_orders_sums(p->nest->listing->file))
    fp_give_up(p, "how a sum of products is rounded on this target depends on whether the compiler "
                  "vectorises it; give -ffp-contract=off both here and to the compiler");
  p->reorders_zeros |= fp_signed_zero_condition(p) && fp_has_flag(p, "-ffinite-math-only");
}

/* With new loops, a function may no longer be inlined, and its original loops vectorised otherwise.
 */
const char *fp_ordered_sum_condition(const fp_printer *p)
{
  return p->sums_products && fp_may_contract(p->nest->listing->file) ? "(!(" CLANG_SUMS_IN_ORDER
                                                                       ") || defined __FAST_MATH__)"
                                                                     : NULL;
}

void fp_exclude_other_rounding(fp_printer *p, const char *flag)
{
  unsigned flops = 0;
  for (size_t i = 0; i < p->region->statements.count; i++)
    flops += p->region->statements.items[i]->flops;
  if (!flops)
    return;
  fp_line(p, "#if __FLT_EVAL_METHOD__ == 2 /* x87 rounds wherever it runs out of registers */");
  fp_line(p, "%s = 0;", flag);
  bool is_tested = p->changes_contraction || p->helpers[FP_ROUND];
  const char *factor = is_tested || p->sums_products ? fp_new_name(p, "fusion_test") : NULL;
  const char *square = factor ? fp_new_name(p, "fusion_square") : NULL;
  if (p->sums_products) {
    fp_line(p, "#elif " CLANG_SUMS_IN_ORDER " && !defined __FAST_MATH__");
    fp_comment(p, "Without -ffp-contract=off, a sum of products is fused unless it is vectorised.");
    fp_open(p, FP_TEXT(p, "if (%s)", flag));
    fp_line(p, "volatile float %s = 4097;", factor);
    fp_line(p, "float %s = %s;", square, factor);
    fp_line(p, "%s = !(%s * %s - 16785408.0f > 0);", flag, square, square);
    fp_close(p);
  }
  if (is_tested) {
    fp_line(p, "#elif !defined __FAST_MATH__%s",
            p->changes_contraction ? "" : " && !(" GCC_WITH_FMA ")");
    fp_comment(p, "Fusing across statements, as GCC does without -ffp-contract=off, would round "
                  "the new loops otherwise. It keeps the last bit of this square.");
    fp_open(p, FP_TEXT(p, "if (%s)", flag));
    fp_line(p, "volatile float %s = 4097;", factor);
    fp_line(p, "float %s = %s;", square, factor);
    fp_line(p, "%s *= %s;", square, square);
    fp_line(p, "%s = !(%s - 16785408.0f > 0);", flag, square);
    fp_close(p);
  }
  fp_line(p, "#endif");
}
