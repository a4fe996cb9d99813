/* The tree of new loops as C. */
#include "c/emit/printer.h"

#include <isl/id.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { UNMARKED, VECTOR, SCALAR } loop_mark;

/* The iterations whose strided reads are collected at a time. A short run stays in registers. */
enum { SHORT_RUN = 8, LONG_RUN = 64 };
enum { SHORTEST_VECTOR_LOOP = 4 };

static void print_node(fp_printer *p, isl_ast_node *take, loop_mark mark, bool is_alone);

/* Loops. */

static isl_bool is_linear(isl_set *where, isl_aff *piece, void *user)
{
  (void)where, (void)user;
  return isl_bool_not(isl_aff_involves_locals(piece));
}

/* The model divides a field's offset by the widest field's size, which may hide a stride. */
static bool is_narrow_field(const fp_reference *reference, int subscript)
{
  const fp_array *array = reference->array;
  return fp_holds_structures(array->origin) && subscript + 1 == (int)array->rank &&
         ((const fp_syntax *)reference->origin)->type.bytes < array->element_bytes;
}

/* Does a subscript divide, or take a remainder of, what the loop at "level" steps? */
static bool divides_counter(const fp_instance *instance, int level)
{
  const fp_statement *statement = instance->statement;
  for (size_t r = 0; r < statement->references.count; r++) {
    isl_pw_multi_aff *element =
        isl_pw_multi_aff_from_map(isl_map_copy(statement->references.items[r]->access));
    bool divides = false;
    for (isl_size s = 0; s < isl_pw_multi_aff_dim(element, isl_dim_out); s++) {
      isl_pw_aff *subscript = isl_pw_multi_aff_get_at(element, s);
      bool has_division = isl_pw_aff_every_piece(subscript, is_linear, NULL) != isl_bool_true ||
                          is_narrow_field(statement->references.items[r], s);
      for (unsigned d = 0; has_division && d < statement->depth; d++)
        divides |= isl_pw_aff_involves_dims(subscript, isl_dim_in, d, 1) != isl_bool_false &&
                   fp_gives_counter(instance, d, level, false);
      isl_pw_aff_free(subscript);
    }
    isl_pw_multi_aff_free(element);
    if (divides)
      return true;
  }
  return false;
}

/* Clang warns when it cannot do as it is told. It cannot follow a counter through a narrow type or
 * a division, and it may bet that the rows which an access crosses are one element long, and then
 * give up. Nor can it carry out a value that only one iteration sets. */
static bool is_surely_vectorised(fp_printer *p, const fp_instance *instance, int level,
                                 bool is_flat)
{
  for (unsigned d = 0; d < instance->statement->depth; d++)
    if (fp_iterator_of(instance, d)->type.bytes < sizeof(int) &&
        fp_gives_counter(instance, d, level, false))
      return false;
  return p->nest->statements[instance->statement->index].is_plain &&
         !divides_counter(instance, level) && !fp_writes_fixed_place(p, instance, level) &&
         !fp_has_conditional_stride(p, instance, level, !is_flat);
}

/* Nor can it always count the iterations if the step is not 1. */
static bool can_force_vectors(fp_printer *p, fp_instance_list instances, int level, int64_t step,
                              bool is_flat)
{
  for (size_t i = 0; i < instances.count; i++)
    if (instances.items[i]->statement &&
        !is_surely_vectorised(p, instances.items[i], level, is_flat))
      return false;
  return step == 1;
}

static void print_lines(fp_printer *p, fp_names lines)
{
  for (size_t i = 0; i < lines.count; i++)
    fp_line(p, "%s", lines.items[i]);
}

typedef struct {
  const char *name, *relation;
  fp_expression start, bound, step;
} header;

/* isl writes the condition as "counter <= bound" or "counter < bound". */
static header read_header(fp_printer *p, isl_ast_node *loop)
{
  header h = {.start = fp_print_expression(p, isl_ast_node_for_get_init(loop)),
              .step = fp_print_expression(p, isl_ast_node_for_get_inc(loop))};
  isl_ast_expr *condition = isl_ast_node_for_get_cond(loop);
  enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(condition);
  isl_ast_expr *left = isl_ast_expr_op_get_arg(condition, 0);
  if ((type != isl_ast_expr_op_lt && type != isl_ast_expr_op_le) ||
      fp_counter_level(left) != fp_level_of(loop))
    fp_give_up(p, "a new loop has no upper bound");
  h.relation = type == isl_ast_expr_op_lt ? "<" : "<=";
  h.bound = fp_print_expression(p, isl_ast_expr_op_get_arg(condition, 1));
  isl_ast_expr_free(left);
  isl_ast_expr_free(condition);
  h.name = fp_loop_name(p, loop, h.step.offset == 1);
  fp_expression counter = {h.name, FP_ATOM, fmax(h.start.slope, h.bound.slope),
                           fmax(h.start.offset, h.bound.offset + h.step.offset)};
  fp_require_fit(p, counter);
  p->loops[fp_level_of(loop)] = counter;
  return h;
}

static bool has_exposed_size(const fp_printer *p, const char *text)
{
  const fp_symbol_list *sizes = &p->nest->origin->parameters;
  for (size_t i = 0; i < sizes->count; i++)
    if (fp_is_exposed(sizes->items[i]) && strstr(text, sizes->items[i]->name))
      return true;
  return false;
}

/* Open the loop, and return the text of its bound. Some bounds are computed once: GCC drops the
 * pragma of a loop that tests a choice, and no compiler can count the iterations if a store may
 * change the bound. */
static const char *open_loop(fp_printer *p, header h)
{
  const char *bound = h.bound.text;
  const char *also = "";
  if (strstr(bound, "FP_") || strchr(bound, '?') || has_exposed_size(p, bound)) {
    bound = fp_new_name(p, FP_TEXT(p, "%s_%s", h.name, h.relation[1] ? "last" : "end"));
    also = FP_TEXT(p, ", %s = %s", bound, h.bound.text);
  }
  fp_open(p, FP_TEXT(p, "for (int %s = %s%s; %s %s %s; %s%s)", h.name, h.start.text, also, h.name,
                     h.relation, bound, h.name,
                     h.step.offset == 1 ? "++" : FP_TEXT(p, " += %s", h.step.text)));
  return bound;
}

/* Return 32 for "j = tile; j <= tile + 31" or "j = 0; j < 32", and 0 if the length varies. */
static long constant_length(fp_printer *p, header h)
{
  const char *prefix = strcmp(h.start.text, "0") == 0 ? "" : FP_TEXT(p, "%s + ", h.start.text);
  if (h.start.binding < FP_SUM || strncmp(h.bound.text, prefix, strlen(prefix)) != 0)
    return 0;
  const char *rest = h.bound.text + strlen(prefix);
  if (*rest == '0' || rest[strspn(rest, "0123456789")])
    return 0;
  return strtol(rest, NULL, 10) + (h.relation[1] != 0);
}

/* Clang refuses to vectorise a loop that it knows to fill no vector. */
static bool is_too_short(fp_printer *p, header h)
{
  char *after_start = NULL, *after_bound = NULL;
  long start = strtol(h.start.text, &after_start, 10),
       bound = strtol(h.bound.text, &after_bound, 10);
  long length =
      *after_start || *after_bound ? constant_length(p, h) : bound - start + (h.relation[1] != 0);
  return length > 0 && length < SHORTEST_VECTOR_LOOP * (long)h.step.offset;
}

static bool has_whole_runs(fp_printer *p, header h, int run_length)
{
  long length = constant_length(p, h);
  return length && length % run_length == 0;
}

/* Return the length of the loop's runs, or 0 if it is better not cut into any. */
static int choose_runs(fp_printer *p, header h, fp_stride_kind strides, int64_t bytes)
{
  if (h.step.offset != 1)
    return 0;
  int length = strides == FP_FEW_STRIDES ? LONG_RUN : SHORT_RUN;
  while (length > SHORT_RUN && length * bytes > p->stack_room)
    length /= 2;
  if (length * bytes > p->stack_room)
    return 0;
  return strides == FP_FEW_STRIDES || (strides == FP_STRIDED_READS && has_whole_runs(p, h, length))
             ? length
             : 0;
}

/* Open a loop over runs of the loop "h", collect a run's values, and return the run's header. */
static header open_run(fp_printer *p, header h, const fp_preloads *preloads)
{
  int length = preloads->run_length;
  header runs = h;
  runs.name = preloads->run;
  runs.step = (fp_expression){FP_TEXT(p, "%d", length), FP_ATOM, 0, length};
  fp_require_fit(p, (fp_expression){.slope = fmax(h.start.slope, h.bound.slope),
                                    .offset = fmax(h.start.offset, h.bound.offset) + length});
  const char *bound = open_loop(p, runs);
  h.start.text = runs.name;
  h.bound.text = FP_TEXT(p, "%s + %d", runs.name, h.relation[1] ? length - 1 : length);
  if (!has_whole_runs(p, runs, length)) {
    const char *stop = fp_new_name(p, FP_TEXT(p, "%s_stop", h.name));
    fp_line(p, "const int %s = %s(%s, %s);", stop, fp_helper_name(p, FP_MIN), bound, h.bound.text);
    h.bound.text = stop;
  }
  fp_print_declarations(p, "", preloads->arrays);
  open_loop(p, h);
  print_lines(p, preloads->collected);
  fp_close(p);
  return h;
}

/* Write the loads that come before the loop, and return its header. Blocks may be left open. */
static header print_preloads(fp_printer *p, header h, const fp_preloads *preloads)
{
  if (preloads->before.count)
    fp_open(p, constant_length(p, h) ? ""
                                     : FP_TEXT(p, "if (%s %s %s)", fp_enclosed(p, h.start, FP_SUM),
                                               h.relation, fp_enclosed(p, h.bound, FP_SUM)));
  fp_print_declarations(p, preloads->stores.count ? "" : "const ", preloads->before);
  return preloads->run ? open_run(p, h, preloads) : h;
}

static bool may_be_short(isl_ast_node *loop, header h, int level)
{
  isl_ast_expr *condition = isl_ast_node_for_get_cond(loop);
  bool is_bounded = h.bound.slope == 0;
  for (int outer = 0; outer < level; outer++)
    is_bounded |= fp_uses_counter(condition, outer);
  isl_ast_expr_free(condition);
  return is_bounded;
}

static void print_body(fp_printer *p, isl_ast_node *take, fp_enclosing_loop loop)
{
  fp_enclosing_loop outer = p->innermost;
  if (!outer.leaves.count)
    p->outermost = loop.leaves;
  p->innermost = loop;
  print_node(p, take, UNMARKED, true);
  p->innermost = outer;
  if (!outer.leaves.count)
    p->outermost = outer.leaves;
}

/* Where such a test implies another trip, Clang jumps from an inner loop straight to this one's
 * head, which then inherits the inner one's pragma and draws a warning. */
static bool branches_on_counter(isl_ast_node *body, int level)
{
  if (isl_ast_node_get_type(body) == isl_ast_node_mark) {
    isl_ast_node *marked = isl_ast_node_mark_get_node(body);
    bool branches = branches_on_counter(marked, level);
    isl_ast_node_free(marked);
    return branches;
  }
  if (isl_ast_node_get_type(body) != isl_ast_node_if)
    return false;
  isl_ast_expr *condition = isl_ast_node_if_get_cond(body);
  bool branches = fp_uses_counter(condition, level);
  isl_ast_expr_free(condition);
  return branches;
}

static void print_loop(fp_printer *p, isl_ast_node *loop, loop_mark mark)
{
  size_t names = p->names.count;
  unsigned depth = p->depth;
  int level = fp_level_of(loop);
  if (level < 0) {
    fp_give_up(p, "its new loops are nested too deeply");
    return;
  }
  header h = read_header(p, loop);
  isl_ast_node *body = isl_ast_node_for_get_body(loop);
  bool is_flat = false;
  fp_instance_list leaves = fp_instances_in(p, body, &is_flat);
  fp_instance_list flat = is_flat ? leaves : (fp_instance_list){0};
  int64_t strided_bytes = 0;
  fp_stride_kind strides = fp_classify_strides(p, flat, level, &strided_bytes);

  int run_length = choose_runs(p, h, strides, strided_bytes);
  fp_preloads preloads = mark == VECTOR ? fp_find_preloads(p, flat, level, run_length)
                                        : fp_find_accumulators(p, flat, level);
  if (mark != VECTOR)
    fp_prevent_gathers(p, flat, level);
  fp_enclosing_loop own = {leaves, level, preloads.run || may_be_short(loop, h, level),
                           p->innermost.depth + 1};
  if (is_flat)
    fp_note_innermost_loop(p, own);
  h = print_preloads(p, h, &preloads);
  bool would_gather = strides != FP_FEW_STRIDES || SHORT_RUN * strided_bytes > p->stack_room;
  if (mark == SCALAR || (would_gather && !preloads.run) ||
      fp_may_misplace_load(p, body, mark == VECTOR))
    fp_line(p, "%s", fp_helper_name(p, FP_SCALAR_LOOP));
  else if (mark == VECTOR && !is_too_short(p, h) &&
           can_force_vectors(p, leaves, level, (int64_t)h.step.offset, is_flat))
    fp_line(p, "%s", fp_helper_name(p, FP_VECTOR_LOOP));
  open_loop(p, h);
  fp_print_declarations(p, "const ", preloads.inside);
  bool branches = !is_flat && branches_on_counter(body, level);
  size_t body_start = p->out.length;
  print_body(p, body, own);
  const char *hint = p->helpers[FP_VECTOR_LOOP];
  if (branches && hint && p->out.data && strstr(p->out.data + body_start, hint))
    fp_line(p, "%s", fp_helper_name(p, FP_NEXT_TRIP));
  fp_close(p);
  print_lines(p, preloads.stores);
  while (p->depth > depth)
    fp_close(p);
  p->loops[level].text = NULL;
  p->names.count = names;
}

/* Conditions. */

typedef struct {
  fp_expression condition; /* has no text for the last "else" */
  const char *body;
  unsigned excess_depth;
} branch;

typedef FP_LIST(branch) branch_list;

static branch print_branch(fp_printer *p, fp_expression condition, isl_ast_node *take,
                           loop_mark mark)
{
  fp_text outer = p->out;
  size_t first = p->excess_depths.count;
  p->out = (fp_text){0};
  p->depth++;
  print_node(p, take, mark, true);
  p->depth--;
  branch own = {condition, fp_take_output(p), fp_take_excess_depth(p, first)};
  p->out = outer;
  return own;
}

/* Compilers warn of "&&" within "||". */
static const char *alternative(fp_printer *p, fp_expression condition)
{
  return condition.binding == FP_OR ? condition.text : fp_enclosed(p, condition, FP_COMPARISON);
}

/* isl writes the same loops once for each way in which a tile can be partial. */
static void add_branch(fp_printer *p, branch_list *branches, branch next)
{
  branch *last = branches->count ? &branches->items[branches->count - 1] : NULL;
  if (!last || !next.condition.text || strcmp(last->body, next.body) != 0) {
    FP_PUSH(&p->arena, *branches, next);
    return;
  }
  last->condition.text =
      FP_TEXT(p, "%s || %s", alternative(p, last->condition), alternative(p, next.condition));
  last->condition.binding = FP_OR;
}

static void find_branches(fp_printer *p, isl_ast_node *node, loop_mark mark, branch_list *branches)
{
  fp_expression condition = fp_print_expression(p, isl_ast_node_if_get_cond(node));
  add_branch(p, branches, print_branch(p, condition, isl_ast_node_if_get_then_node(node), mark));
  if (isl_ast_node_if_has_else_node(node) != isl_bool_true)
    return;
  isl_ast_node *other = isl_ast_node_if_get_else_node(node);
  if (isl_ast_node_get_type(other) == isl_ast_node_if)
    find_branches(p, other, mark, branches);
  else
    add_branch(p, branches, print_branch(p, (fp_expression){0}, isl_ast_node_copy(other), mark));
  isl_ast_node_free(other);
}

static void print_if(fp_printer *p, isl_ast_node *node, loop_mark mark)
{
  branch_list branches = {0};
  find_branches(p, node, mark, &branches);
  for (size_t i = 0; i < branches.count; i++) {
    const char *condition = branches.items[i].condition.text;
    condition = condition ? fp_rarely(p, condition, branches.items[i].excess_depth) : NULL;
    fp_line(p, "%s%s{", i ? "} else " : "", condition ? FP_TEXT(p, "if (%s) ", condition) : "");
    fp_text_printf(&p->out, "%s", branches.items[i].body);
  }
  fp_line(p, "}");
}

/* The tree. */

static void print_block(fp_printer *p, isl_ast_node *node, loop_mark mark)
{
  isl_ast_node_list *children = isl_ast_node_block_get_children(node);
  for (int i = 0; i < isl_ast_node_list_size(children); i++)
    print_node(p, isl_ast_node_list_get_at(children, i), mark, false);
  isl_ast_node_list_free(children);
}

static loop_mark mark_of(isl_ast_node *node)
{
  isl_id *id = isl_ast_node_mark_get_id(node);
  const char *name = id ? isl_id_get_name(id) : "";
  loop_mark mark = strcmp(name, FP_MARK_VECTORIZE) == 0 ? VECTOR
                   : strcmp(name, FP_MARK_SCALAR) == 0  ? SCALAR
                                                        : UNMARKED;
  isl_id_free(id);
  return mark;
}

/* "is_alone": nothing follows it within its braces. */
static void print_node(fp_printer *p, isl_ast_node *take, loop_mark mark, bool is_alone)
{
  switch (p->obstacle || !take ? isl_ast_node_error : isl_ast_node_get_type(take)) {
  case isl_ast_node_for:
    print_loop(p, take, mark);
    break;
  case isl_ast_node_if:
    print_if(p, take, mark);
    break;
  case isl_ast_node_block:
    print_block(p, take, mark);
    break;
  case isl_ast_node_mark:
    print_node(p, isl_ast_node_mark_get_node(take), mark_of(take), is_alone);
    break;
  case isl_ast_node_user:
    fp_print_instance(p, fp_instance_at(take), is_alone);
    break;
  default:
    fp_give_up(p, "its new loops could not be generated within the budget");
  }
  isl_ast_node_free(take);
}

void fp_print_tree(fp_printer *p, isl_ast_node *keep)
{
  print_node(p, isl_ast_node_copy(keep), UNMARKED, false);
}
