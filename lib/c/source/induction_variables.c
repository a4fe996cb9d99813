/* Variables that loops advance, as in "*p++" or "out[k++]". The value at a use is found from the
 * text before it: the last assignment, the steps since, and for each loop around the use the steps
 * of one iteration times the iterations so far. No state is kept, so a use can be read at any time
 * within its loops. */
#include "c/source/induction_variables.h"

/* Steps and bounds may name other walkers, or each other. */
enum { MAX_OPEN_WALKS = 8, MAX_PERIOD = 4 };

typedef struct {
  fp_builder *b;
  fp_symbol *variable;
  bool is_relative; /* only the distance moved is wanted */
} tracer;

/* A walk without "moved" has lost track of the value. */
static const fp_induction lost = {0};

static fp_induction at_rest(fp_builder *b, const fp_syntax *start)
{
  return (fp_induction){.start = start, .moved = fp_index_from(b, fp_number(b, 0))};
}

static bool names(const tracer *t, const fp_syntax *node)
{
  return fp_named_variable(node) == t->variable;
}

static fp_induction step(const tracer *t, fp_induction walk, const fp_syntax *amount,
                         bool subtracts)
{
  fp_builder *b = t->b;
  if (!walk.moved)
    return walk;
  const fp_index *length = amount ? fp_read_value(b, amount) : fp_index_from(b, fp_number(b, 1));
  walk.is_modular |=
      amount && (amount->type.is_unsigned || amount->type.bits > t->variable->type.bits);
  walk.moved = fp_index_add(b, walk.moved, subtracts ? fp_index_negate(b, length) : length);
  return walk;
}

static fp_induction after_update(const tracer *t, fp_induction walk, const fp_syntax *node)
{
  if (node->unary)
    return step(t, walk, NULL,
                node->unary == CXUnaryOperator_PostDec || node->unary == CXUnaryOperator_PreDec);
  const fp_syntax *value = node->children.items[1];
  if (node->binary == CXBinaryOperator_AddAssign || node->binary == CXBinaryOperator_SubAssign)
    return step(t, walk, value, node->binary == CXBinaryOperator_SubAssign);
  if (node->binary != CXBinaryOperator_Assign)
    return lost;
  bool subtracts = value->binary == CXBinaryOperator_Sub;
  if ((subtracts || value->binary == CXBinaryOperator_Add) && names(t, value->children.items[0]) &&
      !fp_names_variable(value->children.items[1], t->variable))
    return step(t, walk, value->children.items[1], subtracts);
  return at_rest(t->b, value);
}

static fp_induction after(const tracer *t, fp_induction walk, const fp_syntax *node);

/* Return the walk of one iteration, which is lost unless all of them move the variable equally. */
static fp_induction stride(const tracer *t, const fp_syntax *node, fp_loop_parts loop)
{
  fp_builder *b = t->b;
  if (!loop.body || (fp_writes(loop.body, t->variable) && fp_continues(loop.body)))
    return (fp_induction){.loss = FP_MOVES_SOMETIMES};
  tracer relative = {b, t->variable, true};
  fp_induction once = after(&relative, at_rest(b, NULL), loop.test);
  once = after(&relative, after(&relative, once, loop.body), loop.step);
  if (once.start)
    return (fp_induction){.loss = FP_IS_CARRIED};
  return !once.moved || fp_index_is_fixed_from(once.moved, fp_depth_of(b, node))
             ? once
             : (fp_induction){.loss = FP_MOVES_UNEVENLY};
}

/* Add "count" iterations of the loop. */
static fp_induction after_iterations(const tracer *t, fp_induction walk, const fp_syntax *node,
                                     fp_loop_parts loop,
                                     const fp_index *(*count)(fp_builder *, const fp_syntax *))
{
  fp_builder *b = t->b;
  walk = loop.body ? after(t, walk, loop.start) : lost;
  if (!walk.moved || !fp_iteration_writes(loop, t->variable))
    return walk;
  fp_induction once = stride(t, node, loop);
  if (!once.moved)
    return once;
  walk.is_modular |= once.is_modular;
  walk.moved = fp_index_add(b, walk.moved, fp_index_multiply(b, count(b, node), once.moved));
  return walk;
}

static isl_pw_aff *value_within(const tracer *t, fp_induction walk, isl_set *take)
{
  const fp_index *value = walk.start ? fp_walk_value(t->b, t->variable, walk) : NULL;
  return isl_pw_aff_intersect_domain(value && !value->count ? isl_pw_aff_copy(value->affine) : NULL,
                                     take);
}

/* "if (end > n) end = n;" gives an integer its value in two pieces. */
static fp_induction after_if(const tracer *t, fp_induction walk, const fp_syntax *node)
{
  fp_builder *b = t->b;
  fp_syntax *const *parts = node->children.items;
  if (t->is_relative || t->variable->type.kind != FP_TYPE_INTEGER)
    return (fp_induction){.loss = FP_MOVES_SOMETIMES};
  walk = after(t, walk, parts[0]);
  isl_set *holds = fp_keep_set(b, fp_read_condition(b, parts[0]));
  isl_pw_aff *yes = holds ? value_within(t, after(t, walk, parts[1]), isl_set_copy(holds)) : NULL;
  if (!yes)
    return lost;
  isl_pw_aff *no = value_within(t, after(t, walk, node->children.count > 2 ? parts[2] : NULL),
                                isl_set_complement(isl_set_copy(holds)));
  return (fp_induction){.start = node,
                        .moved =
                            fp_index_from(b, isl_pw_aff_coalesce(isl_pw_aff_union_add(yes, no))),
                        .is_absolute = true};
}

/* Return the walk once all of "node", which may be NULL, has run. */
static fp_induction after(const tracer *t, fp_induction walk, const fp_syntax *node)
{
  if (!fp_writes(node, t->variable))
    return walk;
  if (node->kind == CXCursor_VarDecl && node->symbol == t->variable)
    return t->variable->definition ? at_rest(t->b, t->variable->definition) : lost;
  if (fp_is_loop(node)) {
    fp_loop_parts loop = fp_parts_of_loop(t->b->file, node);
    walk = after_iterations(t, walk, node, loop, fp_all_iterations);
    return loop.tests_last ? walk : after(t, walk, loop.test);
  }
  if (node->kind == CXCursor_SwitchStmt)
    return lost;
  for (size_t i = 1; fp_is_branch(node) && i < node->children.count; i++)
    if (fp_writes(node->children.items[i], t->variable))
      return node->kind == CXCursor_IfStmt ? after_if(t, walk, node) : lost;
  for (size_t i = 0; i < node->children.count; i++)
    walk = after(t, walk, node->children.items[i]);
  bool is_update = fp_is_store(node);
  return is_update && names(t, node->children.items[0]) ? after_update(t, walk, node) : walk;
}

static fp_induction before(const tracer *t, fp_induction walk, const fp_syntax *node,
                           const fp_syntax *use);

/* Swapped pointers. */

/* Return the pointer whose value at the start of "body" this one has at its end, or NULL. */
static fp_symbol *predecessor(fp_builder *b, fp_symbol *pointer, const fp_syntax *body)
{
  fp_induction walk = after(&(tracer){b, pointer, true}, at_rest(b, NULL), body);
  int64_t moved = 0;
  while (walk.moved && !walk.moved->count && fp_is_number(walk.moved->affine, &moved) && !moved) {
    if (!walk.start)
      return pointer;
    fp_symbol *source = fp_named_variable(walk.start);
    if (!source || !fp_may_walk(b, source) || !fp_variables_point_alike(b, pointer, source))
      break;
    pointer = source;
    walk = before(&(tracer){b, pointer, true}, at_rest(b, NULL), body, walk.start);
  }
  return NULL;
}

/* Return the walk at the start of an iteration in the builder's phase, if the loop swaps it. */
static fp_induction in_rotation(const tracer *t, const fp_syntax *node, fp_loop_parts loop)
{
  fp_builder *b = t->b;
  fp_symbol *cycle[MAX_PERIOD + 1] = {t->variable};
  unsigned period = 0;
  do {
    fp_symbol *own = cycle[period];
    if (period == MAX_PERIOD || !own || fp_writes(loop.start, own) || fp_writes(loop.test, own) ||
        fp_writes(loop.step, own))
      return (fp_induction){.loss = FP_IS_CARRIED};
    cycle[++period] = predecessor(b, own, loop.body);
  } while (cycle[period] != t->variable);
  if (b->rotation.period && (b->rotation.loop != node || b->rotation.period != period))
    return (fp_induction){.loss = FP_IS_CARRIED};
  b->rotation.loop = node;
  b->rotation.period = period;
  fp_symbol *source = cycle[b->rotation.phase % period];
  fp_induction walk = fp_walk_before(b, source, node);
  walk.source = walk.source ? walk.source : source;
  return walk;
}

/* Return the walk when "part" of a loop is about to run. */
static fp_induction before_part(const tracer *t, fp_induction walk, const fp_syntax *node,
                                const fp_syntax *part)
{
  fp_loop_parts loop = fp_parts_of_loop(t->b->file, node);
  if (part == loop.start)
    return walk;
  walk = after_iterations(t, walk, node, loop, fp_past_iterations);
  if (walk.loss == FP_IS_CARRIED && !t->is_relative && t->variable->type.kind != FP_TYPE_INTEGER &&
      !fp_continues(loop.body))
    walk = in_rotation(t, node, loop);
  if (!loop.tests_last && part != loop.test)
    walk = after(t, walk, loop.test);
  bool follows_body = part == (loop.tests_last ? loop.test : loop.step);
  if (follows_body && fp_writes(loop.body, t->variable))
    return fp_continues(loop.body) ? lost : after(t, walk, loop.body);
  return walk;
}

/* Return the walk when "use", within "node", is about to run. */
static fp_induction before(const tracer *t, fp_induction walk, const fp_syntax *node,
                           const fp_syntax *use)
{
  size_t own = 0;
  while (own < node->children.count && !fp_syntax_contains(node->children.items[own], use))
    own++;
  if (own == node->children.count || !fp_writes(node, t->variable))
    return walk;
  fp_syntax *const *parts = node->children.items;
  if (fp_is_loop(node))
    walk = before_part(t, walk, node, parts[own]);
  else
    for (size_t i = 0; i < (fp_is_branch(node) && own ? 1 : own); i++)
      walk = after(t, walk, parts[i]);
  return before(t, walk, parts[own], use);
}

bool fp_may_walk(const fp_builder *b, const fp_symbol *variable)
{
  return !b->frame && fp_is_private(variable) && variable->type.bits != 1;
}

static fp_induction trace(fp_builder *b, fp_symbol *variable, const fp_syntax *node, bool is_past)
{
  if (!fp_may_walk(b, variable) || b->open_walks == MAX_OPEN_WALKS)
    return lost;
  tracer t = {b, variable, false};
  fp_induction walk = at_rest(b, NULL);
  b->trying++;
  b->open_walks++;
  if (node != b->origin->first)
    walk = before(&t, walk, b->origin->first, node);
  if (is_past)
    walk = after(&t, walk, node);
  b->open_walks--;
  b->trying--;
  return walk;
}

fp_induction fp_walk_before(fp_builder *b, fp_symbol *variable, const fp_syntax *node)
{
  return trace(b, variable, node, false);
}

fp_induction fp_walk_after(fp_builder *b, fp_symbol *variable, const fp_syntax *node)
{
  return trace(b, variable, node, true);
}

const fp_index *fp_stride_of(fp_builder *b, fp_symbol *variable, const fp_syntax *loop)
{
  b->trying++;
  b->open_walks++;
  const fp_index *once =
      stride(&(tracer){b, variable, true}, loop, fp_parts_of_loop(b->file, loop)).moved;
  b->open_walks--;
  b->trying--;
  return once;
}

/* Counters. */

bool fp_is_walker(const fp_builder *b, fp_symbol *variable)
{
  if (variable->type.kind == FP_TYPE_INTEGER)
    return variable->walks == b->file->extractions;
  bool is_pointer = variable->type.kind == FP_TYPE_POINTER ||
                    (variable->type.kind == FP_TYPE_ARRAY && variable->function);
  return is_pointer && fp_is_private(variable) && fp_is_written(variable, b->first, b->last) &&
         !fp_use_of(b, variable)->is_temporary;
}

void fp_mark_walker(fp_builder *b, fp_symbol *counter)
{
  b->pinned_more |= counter->walks != b->file->extractions;
  counter->walks = b->file->extractions;
}

const fp_syntax *fp_use_entry_value(fp_builder *b, const fp_symbol *variable)
{
  const fp_syntax *value = fp_entry_value(b->file, b->function, variable, b->first);
  fp_syntax_list *used = &b->origin->entry_values;
  if (value && !(used->count && used->items[used->count - 1] == value))
    FP_PUSH(&b->region->arena, *used, (fp_syntax *)value);
  return value;
}

static const fp_index *initial_value(fp_builder *b, fp_symbol *counter)
{
  fp_mark_walker(b, counter);
  const fp_syntax *known = fp_use_entry_value(b, counter);
  const fp_index *value = known ? fp_read_value(b, known) : NULL;
  return value && !value->count ? value : fp_index_from(b, fp_size(b, counter));
}

const fp_index *fp_walk_value(fp_builder *b, fp_symbol *counter, fp_induction walk)
{
  if (!walk.moved || walk.is_absolute)
    return walk.moved;
  b->trying++;
  const fp_index *start = walk.start ? fp_read_value(b, walk.start) : initial_value(b, counter);
  b->trying--;
  return start ? fp_index_add(b, start, walk.moved) : NULL;
}

/* Outside loops, a change to a plain variable ends the region instead. */
static bool is_loop_counter(const fp_builder *b, fp_induction walk)
{
  return b->loop && walk.moved &&
         (!fp_index_is_fixed_from(walk.moved, 0) ||
          (walk.start && fp_syntax_contains(b->open_loops[0], walk.start)));
}

const fp_index *fp_read_counter(fp_builder *b, const fp_syntax *name)
{
  fp_symbol *counter = name->symbol;
  bool is_known = fp_is_walker(b, counter) || name->first < b->first;
  /* A condition alone makes no counter: as one on data it costs less. */
  if (!is_known && (b->is_choosing || (fp_use_of(b, counter)->was_iterator && !b->counting)))
    return NULL;
  fp_induction walk = fp_walk_before(b, counter, name);
  const fp_index *value =
      is_known || b->counting || is_loop_counter(b, walk) ? fp_walk_value(b, counter, walk) : NULL;
  if (!value || (value->count && fp_is_narrow(name->type)))
    return NULL;
  if (!b->counting)
    fp_mark_walker(b, counter);
  if (name->type.is_unsigned || fp_is_narrow(name->type) || walk.is_modular)
    fp_watch_index(b, value, name->type, name);
  return value;
}
