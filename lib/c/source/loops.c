/* Loops. The iterator takes start, start + step, ... until the condition first fails. A loop with
 * no iterator gets one that counts from 0, and its condition is read through its walkers. */
#include "c/source/header.h"
#include "c/source/induction_variables.h"
#include "c/source/pragmas.h"
#include "c/source/reasons.h"

/* Add the parts of a header's list that are not about the iterator. */
static bool add_others(fp_builder *b, const fp_header *h, const fp_syntax *node)
{
  if (node && (node->binary == CXBinaryOperator_Comma || node->kind == CXCursor_DeclStmt)) {
    for (size_t i = 0; i < node->children.count; i++)
      if (!add_others(b, h, node->children.items[i]))
        return false;
    return true;
  }
  if (!node || h->is_counted)
    return !node || fp_add_statement(b, node);
  const fp_symbol *iterator = h->name->symbol;
  bool is_step = h->parts.step && fp_syntax_contains(h->parts.step, node);
  if (node == h->name || (node->children.count && node->children.items[0] == h->name) ||
      (is_step && fp_writes(node, iterator)))
    return true;
  /* The model has one value of the iterator for all of an iteration. */
  bool sees_next = !is_step || fp_is_written(iterator, h->parts.step->first, node->last);
  return sees_next && fp_names_variable(node, iterator) ? fp_refuse_header(b, h->node)
                                                        : fp_add_statement(b, node);
}

static bool check_walker(fp_builder *b, const fp_header *h)
{
  fp_symbol *walker = h->name->symbol;
  if (!fp_may_walk(b, walker))
    return fp_refuse_shared_counter(b, h->name);
  if (!fp_is_address(h->name))
    fp_mark_walker(b, walker);
  return !b->pinned_more;
}

static bool check_iterator(fp_builder *b, const fp_header *h)
{
  fp_symbol *iterator = h->name->symbol;
  if (b->loop && b->loop->depth + 1 == FP_MAX_DEPTH)
    return fp_refuse_past_limit(b, "nested loops", FP_MAX_DEPTH);
  if (iterator->type.is_volatile)
    return fp_refuse_volatile(b, h->name);
  if (iterator->type.kind != FP_TYPE_INTEGER && !fp_is_address(h->name))
    return fp_refuse_iterator_type(b, h->name);
  if (iterator->is_address_taken)
    return fp_refuse_iterator_address(b, h->name);
  if (h->is_counted)
    return check_walker(b, h);
  if (fp_use_of(b, iterator)->was_read ||
      (b->file->reading_for == FP_FOR_REWRITING && fp_is_walker(b, iterator)))
    return fp_refuse_iterator_outside(b, h->name);
  return true;
}

/* Say why the condition cannot be read, if its walker is to blame. */
static bool check_stride(fp_builder *b, const fp_header *h)
{
  fp_symbol *walker = h->name->symbol;
  const fp_index *stride = fp_stride_of(b, walker, h->node);
  fp_forget_wraps(b);
  int64_t step = 0;
  if (b->pinned_more)
    return false;
  if (stride && !fp_is_address(h->name) && (stride->count || !fp_is_number(stride->affine, &step)))
    return !fp_pin(b, stride->affine, true) && fp_refuse_stride(b, h->name);
  if (stride)
    return true;
  if (!fp_writes(h->parts.step, walker))
    return fp_refuse_uneven(b, h->parts.test, walker);
  return fp_writes(h->parts.body, walker) ? fp_refuse_iterator_write(b, h->name)
                                          : fp_refuse_step(b, h->parts.step);
}

static bool set_symbolic_step(fp_builder *b, const fp_header *h, fp_loop *loop, isl_pw_aff *amount)
{
  if (fp_involves_iterators(amount))
    return fp_refuse_step(b, h->parts.step);
  /* No plan can move such a loop, and refusing it leaves those inside it free. */
  if (b->file->reading_for == FP_FOR_REWRITING)
    return !fp_pin(b, amount, true) && fp_refuse_symbolic_step(b, h->parts.step);
  loop->symbolic_step = isl_pw_aff_project_domain_on_params(isl_pw_aff_copy(amount));
  isl_set *positive = isl_pw_aff_pos_set(isl_pw_aff_copy(loop->symbolic_step));
  if (fp_is_empty(fp_keep_set(b, fp_at_known_sizes(b, isl_set_copy(positive))))) {
    isl_set_free(positive);
    return !fp_pin(b, amount, true) && fp_refuse_step(b, h->parts.step);
  }
  return fp_assume(
             b, positive,
             "A tile whose size is symbolic is taken to be whole, unless its loops clip it.") ||
         fp_refuse_step(b, h->parts.step);
}

static bool set_step(fp_builder *b, const fp_header *h, fp_loop *loop)
{
  loop->step = h->subtracts ? -1 : 1;
  if (!h->amount)
    return true;
  /* The sum is taken modulo the iterator's range, so a conversion to its type changes nothing. */
  const fp_syntax *step = h->amount;
  if (step->kind == CXCursor_CStyleCastExpr && step->type.bits >= h->name->type.bits &&
      step->type.kind == FP_TYPE_INTEGER)
    step = step->children.items[0];
  isl_pw_aff *amount = fp_keep(b, fp_read_affine(b, step));
  int64_t number = 0;
  if (!amount || !fp_assume_no_wrap(b, b->domain))
    return false;
  if (!fp_is_number(amount, &number))
    return set_symbolic_step(b, h, loop, amount);
  loop->step *= number;
  return number != 0 || fp_refuse_step(b, h->parts.step);
}

/* Return the points one "step" (taken) on from those of "keep". */
static isl_set *advance(fp_builder *b, isl_set *keep, isl_pw_aff *step)
{
  unsigned depth = b->loop->depth;
  return fp_preimage(isl_set_copy(keep), depth, isl_pw_aff_sub(fp_iterator(b, depth), step));
}

/* Return the points at or beyond those of "take", in the loop's direction. */
static isl_set *onwards(const fp_loop *loop, isl_set *take)
{
  isl_map *later = isl_map_universe(isl_space_map_from_set(isl_set_get_space(take)));
  for (int d = 0; d < (int)loop->depth; d++)
    later = isl_map_equate(later, isl_dim_in, d, isl_dim_out, d);
  int own = (int)loop->depth;
  later = loop->step > 0 ? isl_map_order_le(later, isl_dim_in, own, isl_dim_out, own)
                         : isl_map_order_ge(later, isl_dim_in, own, isl_dim_out, own);
  return isl_set_apply(take, later);
}

/* Once false, is the condition false for all later values? */
static bool is_bound(fp_builder *b, isl_set *holds)
{
  isl_set *before = advance(b, holds, fp_number(b, b->loop->step > 0 ? -1 : 1));
  bool monotone = isl_set_is_subset(before, holds) == isl_bool_true;
  isl_set_free(before);
  return monotone;
}

static isl_set *on_stride(fp_builder *b, isl_set *keep, isl_pw_aff *start)
{
  int64_t step = b->loop->step < 0 ? -b->loop->step : b->loop->step;
  if (step == 1)
    return isl_set_copy(keep);
  isl_pw_aff *offset = isl_pw_aff_sub(fp_iterator(b, b->loop->depth), isl_pw_aff_copy(start));
  isl_pw_aff *phase = isl_pw_aff_mod_val(offset, isl_val_int_from_si(b->isl, step));
  return isl_set_intersect(isl_set_copy(keep), isl_pw_aff_zero_set(phase));
}

static bool may_wrap(fp_type type)
{
  return type.kind == FP_TYPE_INTEGER && (type.is_unsigned || fp_is_narrow(type));
}

/* Return the iterations, given that the current domain holds all values from the start on. */
static isl_set *iterations(fp_builder *b, const fp_header *h, isl_set *outer, isl_pw_aff *start,
                           isl_set *holds)
{
  bool bounded = is_bound(b, holds);
  if (!bounded && b->loop->symbolic_step) {
    if (!fp_pin(b, b->loop->symbolic_step, true))
      fp_refuse_endless(b, h->parts.test);
    return NULL;
  }
  isl_set *values = fp_keep_set(b, on_stride(b, b->domain, start));
  isl_set *stops = fp_keep_set(
      b, isl_set_subtract(isl_set_copy(bounded ? b->domain : values), isl_set_copy(holds)));
  isl_set *ending = isl_set_project_out(isl_set_copy(stops), isl_dim_set, b->loop->depth, 1);
  ending = fp_keep_set(b, ending);
  isl_set *endless = isl_set_subtract(isl_set_copy(outer), isl_set_copy(ending));
  bool always_ends = fp_is_empty(endless);
  if (!always_ends && may_wrap(h->name->type))
    fp_note_inexact(b, isl_set_copy(endless));
  if (!fp_assume(b, fp_sizes_avoiding(b, outer, endless),
                 "Every loop is assumed to reach its end.")) {
    fp_refuse_endless(b, h->parts.test);
    return NULL;
  }
  isl_set *run =
      bounded ? isl_set_intersect(isl_set_copy(values), isl_set_copy(holds))
              : isl_set_subtract(isl_set_copy(values), onwards(b->loop, isl_set_copy(stops)));
  if (!always_ends)
    run = isl_set_intersect(run, isl_set_add_dims(isl_set_copy(ending), isl_dim_set, 1));
  return fp_keep_set(b, fp_tidy(run));
}

/* The condition is tested at the start, and one step after each iteration. */
static isl_set *tested_values(fp_builder *b, isl_pw_aff *start, isl_set *run)
{
  const fp_loop *loop = b->loop;
  isl_pw_aff *iterator = fp_keep(b, fp_iterator(b, loop->depth));
  isl_pw_aff *step = fp_number(b, loop->step);
  if (loop->symbolic_step)
    step = isl_pw_aff_mul(step, fp_lift(loop->symbolic_step, iterator));
  isl_set *first = isl_pw_aff_eq_set(isl_pw_aff_copy(iterator), isl_pw_aff_copy(start));
  first = isl_set_intersect(first, isl_set_copy(b->domain));
  return isl_set_coalesce(isl_set_union(first, advance(b, run, step)));
}

static bool check_wraps(fp_builder *b, const fp_header *h, isl_pw_aff *start, isl_set *run)
{
  bool iterator_may_wrap = !h->is_counted && may_wrap(h->name->type);
  if (h->steps_in_condition ||
      (!b->wraps && !b->all_wraps && !b->products.count && !iterator_may_wrap))
    return true;
  isl_pw_aff *iterator = fp_keep(b, fp_iterator(b, b->loop->depth));
  b->domain = h->parts.tests_last ? run : fp_keep_set(b, tested_values(b, start, run));
  if (!fp_assume_no_wrap(b, b->domain))
    return false;
  if (iterator_may_wrap)
    fp_watch_range(b, iterator, h->name->type, h->name);
  return fp_assume_no_wrap(b, b->domain);
}

/* Return where the condition lets an iteration start. */
static isl_set *read_test(fp_builder *b, const fp_header *h)
{
  unsigned depth = b->loop->depth;
  if (h->steps_in_condition)
    return isl_pw_aff_nonneg_set(fp_iterator(b, depth));
  isl_set *holds = fp_read_condition(b, h->parts.test);
  if (!holds || !h->parts.tests_last)
    return holds;
  isl_set *first = isl_pw_aff_le_set(fp_iterator(b, depth), fp_number(b, 0));
  return fp_tidy(isl_set_union(first, advance(b, fp_keep_set(b, holds), fp_number(b, 1))));
}

/* Make the iterations the current domain. For rewriting, find the points of the tests that fail. */
static bool enter(fp_builder *b, const fp_header *h, isl_pw_aff *first, isl_set **exits)
{
  fp_loop *loop = b->loop;
  isl_set *outer = b->domain;
  b->domain = fp_keep_set(b, isl_set_add_dims(isl_set_copy(outer), isl_dim_set, 1));
  isl_pw_aff *start = fp_keep(b, isl_pw_aff_add_dims(isl_pw_aff_copy(first), isl_dim_in, 1));
  if (h->steps_in_condition)
    start = fp_keep(b, isl_pw_aff_sub(isl_pw_aff_copy(start), fp_number(b, 1)));
  isl_pw_aff *iterator = fp_iterator(b, loop->depth);
  isl_set *ahead = loop->step > 0 ? isl_pw_aff_ge_set(iterator, isl_pw_aff_copy(start))
                                  : isl_pw_aff_le_set(iterator, isl_pw_aff_copy(start));
  b->domain = fp_keep_set(b, isl_set_intersect(isl_set_copy(b->domain), fp_tidy(ahead)));
  b->open_domains[loop->depth] = b->domain;
  isl_set *holds = !h->is_counted || check_stride(b, h) ? fp_keep_set(b, read_test(b, h)) : NULL;
  isl_set *run = holds ? iterations(b, h, outer, start, holds) : NULL;
  if (!run)
    return false;
  if (b->file->reading_for == FP_FOR_REWRITING) {
    *exits = h->parts.tests_last
                 ? run
                 : fp_keep_set(b, isl_set_coalesce(isl_set_subtract(tested_values(b, start, run),
                                                                    isl_set_copy(run))));
    if (!h->is_counted && fp_may_be_read_after(h->name->symbol, b->origin->first, b->function))
      loop->exits = isl_set_copy(*exits);
  }
  if (!check_wraps(b, h, start, run))
    return false;
  if (loop->symbolic_step)
    loop->start = isl_pw_aff_copy(first);
  /* OpenMP shares out all iterations, even those that reach no statement. */
  if (loop->symbolic_step || loop->threading.schedule)
    loop->range = isl_set_copy(run);
  b->domain = b->open_domains[loop->depth] = run;
  return true;
}

static fp_loop *new_loop(fp_builder *b, const fp_header *h)
{
  fp_symbol *iterator = h->name->symbol;
  /* A counter's own name may be needed for its first value. */
  const char *name = h->is_counted && !fp_is_address(h->name)
                         ? fp_arena_printf(&b->arena, "%s_trip", iterator->name)
                         : iterator->name;
  fp_loop *loop = fp_region_add_loop(b->region, b->loop, fp_iterator_name(b, name), 1);
  if (loop) {
    loop->position = fp_position_of(b->file, h->node);
    loop->request = fp_request_of(b->file, h->node);
    loop->threading = h->node->threading ? *h->node->threading : (fp_threading){0};
    loop->threading.may_reorder |= b->file->reorders_sums;
    loop->origin = iterator;
  }
  return loop;
}

bool fp_add_loop(fp_builder *b, const fp_syntax *node)
{
  if (node->is_threaded && (!node->is_switched_off || (node->is_collapsed && !b->loop)))
    return fp_refuse_threaded(b, node);
  fp_header h = {.node = node};
  if (!fp_match_header(b, &h) || !check_iterator(b, &h) || !add_others(b, &h, h.parts.start))
    return false;
  if (h.start)
    fp_note_evaluated(b, h.start);
  fp_note_evaluated(b, h.parts.test);
  fp_loop *loop = new_loop(b, &h);
  if (!loop)
    return false;
  b->role = h.is_counted
                ? "the loop's condition"
                : fp_arena_printf(&b->arena, "the header of loop '%s'", h.name->symbol->name);
  isl_pw_aff *start = fp_keep(b, h.is_counted ? fp_number(b, 0) : fp_read_affine(b, h.start));
  if (!start || !fp_assume_no_wrap(b, b->domain) || !set_step(b, &h, loop))
    return false;
  isl_set *outer = b->domain;
  isl_set *exits = NULL;
  fp_use *use = fp_use_of(b, h.name->symbol);
  b->loop = loop;
  b->open_loops[loop->depth] = node;
  use->loop = h.is_counted ? NULL : loop;
  use->was_iterator |= !h.is_counted;
  bool done = enter(b, &h, start, &exits) && fp_add_body(b, h.parts.body) &&
              add_others(b, &h, h.parts.step);
  if (done && exits)
    fp_bind_exits(b, node, exits);
  if (b->rotation.loop == node)
    b->rotation = (fp_rotation){0};
  use->loop = NULL;
  b->loop = loop->parent;
  b->domain = outer;
  return done;
}
