/* What the model needs of the sizes: that no value wraps, and that subscripts stay in their rows.
 */
#include "c/source/induction_variables.h"
#include "c/source/reasons.h"

#include <isl/ilp.h>

enum { WIDE_BITS = 32, MODEST_SIZE = 1 << 12 };

bool fp_is_narrow(fp_type type)
{
  return type.bits < WIDE_BITS;
}

static isl_pw_aff *constant_like(isl_pw_aff *keep, isl_val *take)
{
  return isl_pw_aff_val_on_domain(isl_set_universe(isl_pw_aff_get_domain_space(keep)), take);
}

/* Would "take" happen with sizes that are known or modest? Every sum overflows with huge ones, and
 * saying so for a wide type would bury the conditions that matter. Rewritten loops must be right
 * for all the sizes that they admit. */
static bool is_within_reach(fp_builder *b, isl_set *take)
{
  isl_set *set = isl_set_intersect(take, isl_set_copy(b->domain));
  bool is_rewriting = b->file->reading_for == FP_FOR_REWRITING;
  int most = is_rewriting ? FP_MAX_SIZE : MODEST_SIZE;
  for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++) {
    fp_symbol *size = fp_parameter_named(b, isl_set_get_dim_name(set, isl_dim_param, i));
    if (size && (is_rewriting || fp_symbol_value(b->file, size).origin == FP_VALUE_UNKNOWN))
      set = isl_set_lower_bound_si(isl_set_upper_bound_si(set, isl_dim_param, i, most),
                                   isl_dim_param, i, -most);
  }
  if (!is_rewriting)
    set = fp_at_known_sizes(b, set);
  bool possible = !fp_is_empty(set);
  isl_set_free(set);
  return possible;
}

static void record(isl_set **wraps, isl_set *take)
{
  *wraps = *wraps ? isl_set_union(*wraps, take) : take;
}

void fp_watch_range(fp_builder *b, isl_pw_aff *value, fp_type type, const fp_syntax *node)
{
  isl_val *end = isl_val_2exp(isl_val_int_from_ui(b->isl, type.bits - !type.is_unsigned));
  isl_val *least = type.is_unsigned ? isl_val_zero(b->isl) : isl_val_neg(isl_val_copy(end));
  isl_set *sides[] = {isl_pw_aff_lt_set(isl_pw_aff_copy(value), constant_like(value, least)),
                      isl_pw_aff_ge_set(isl_pw_aff_copy(value), constant_like(value, end))};
  for (size_t i = 0; i < FP_LENGTH(sides); i++) {
    bool matters = fp_is_narrow(type) || (i == 0 && type.is_unsigned) ||
                   is_within_reach(b, isl_set_copy(sides[i]));
    if (fp_is_empty(sides[i])) {
      isl_set_free(sides[i]);
      continue;
    }
    if (b->file->reading_for == FP_FOR_REWRITING)
      record(&b->all_wraps, isl_set_copy(sides[i]));
    if (!matters) {
      isl_set_free(sides[i]);
      continue;
    }
    /* Blame arithmetic before a plain name. */
    if (!b->wrap || !fp_without_casts(b->wrap)->children.count)
      b->wrap = node;
    record(&b->wraps, sides[i]);
  }
}

/* No affine condition keeps a product in range, so rewritten code computes its extremes. */
void fp_watch_index(fp_builder *b, const fp_index *value, fp_type type, const fp_syntax *node)
{
  if (value && !value->count)
    fp_watch_range(b, value->affine, type, node);
  else if (value && type.bits <= WIDE_BITS && b->file->reading_for == FP_FOR_REWRITING)
    FP_PUSH(&b->arena, b->products, (fp_watched){value, type});
}

void fp_forget_wraps(fp_builder *b)
{
  b->products.count = 0;
  b->wraps = isl_set_free(b->wraps);
  b->all_wraps = isl_set_free(b->all_wraps);
  b->wrap = NULL;
}

static bool admits_known_sizes(fp_builder *b, isl_set *keep)
{
  isl_set *known = fp_at_known_sizes(b, isl_set_copy(keep));
  bool admits = isl_set_is_empty(known) == isl_bool_false;
  isl_set_free(known);
  return admits;
}

isl_set *fp_sizes_avoiding(fp_builder *b, isl_set *where, isl_set *bad)
{
  isl_set *failing =
      fp_within_types(b, isl_set_params(isl_set_intersect(bad, isl_set_copy(where))));
  if (isl_set_is_empty(failing) != isl_bool_false) {
    isl_space *space = isl_set_get_space(failing);
    isl_set_free(failing);
    return isl_set_universe(space);
  }
  isl_set *running = fp_within_types(b, isl_set_params(isl_set_copy(where)));
  isl_set *good = isl_set_subtract(isl_set_copy(running), isl_set_copy(failing));
  /* Leave out "or the loops are empty", unless the known sizes depend on it. */
  isl_set *simple = fp_is_empty(good) ? good : isl_set_gist(fp_tidy(good), isl_set_copy(running));
  isl_set_free(running);
  if (fp_is_empty(simple) || admits_known_sizes(b, simple)) {
    isl_set_free(failing);
    return simple;
  }
  isl_set *exact = isl_set_complement(failing);
  bool needed = admits_known_sizes(b, exact);
  isl_set_free(needed ? simple : exact);
  return needed ? exact : simple;
}

bool fp_assume(fp_builder *b, isl_set *sizes, const char *note)
{
  if (isl_set_plain_is_universe(sizes) == isl_bool_true) {
    isl_set_free(sizes);
    return true;
  }
  isl_set *context = isl_set_coalesce(isl_set_intersect(isl_set_copy(b->region->context), sizes));
  /* Sizes from the options are the user's to mend: binding them reports the condition. */
  if (isl_set_is_empty(context) != isl_bool_false ||
      (!b->file->options->sizes.count && !admits_known_sizes(b, context))) {
    isl_set_free(context);
    return false;
  }
  isl_set_free(b->region->context);
  b->region->context = context;
  if (note)
    fp_note(b, note);
  return true;
}

/* Keep the values that the parameter at "position" can have as the program runs. */
static isl_set *possible_values(fp_builder *b, isl_set *take, int position)
{
  fp_symbol *size = fp_parameter_named(b, isl_set_get_dim_name(take, isl_dim_param, position));
  if (!size)
    return take;
  if (fp_symbol_value(b->file, size).origin == FP_VALUE_CONSTANT)
    return isl_set_fix_val(take, isl_dim_param, position,
                           isl_val_int_from_si(b->isl, fp_symbol_value(b->file, size).value));
  fp_type type = size->type;
  isl_val *end = isl_val_2exp(isl_val_int_from_ui(b->isl, type.bits - !type.is_unsigned));
  isl_val *least = type.is_unsigned ? isl_val_zero(b->isl) : isl_val_neg(isl_val_copy(end));
  take = isl_set_lower_bound_val(take, isl_dim_param, position, least);
  return isl_set_upper_bound_val(take, isl_dim_param, position, isl_val_sub_ui(end, 1));
}

void fp_note_inexact(fp_builder *b, isl_set *take)
{
  if (b->file->reading_for == FP_FOR_REWRITING && !b->origin->may_be_inexact) {
    for (int i = 0; i < isl_set_dim(take, isl_dim_param); i++)
      take = possible_values(b, take, i);
    b->origin->may_be_inexact = isl_set_is_empty(take) != isl_bool_true;
  }
  isl_set_free(take);
}

bool fp_assume_no_wrap(fp_builder *b, isl_set *where)
{
  const fp_syntax *node = b->wrap;
  b->origin->may_be_inexact |= b->products.count > 0;
  if (b->all_wraps)
    fp_note_inexact(b, isl_set_intersect(isl_set_copy(b->all_wraps), isl_set_copy(where)));
  for (size_t i = 0; i < b->products.count; i++)
    if (!fp_bind_range(b, b->products.items[i], where))
      return false;
  isl_set *wraps = isl_set_copy(b->wraps);
  fp_forget_wraps(b);
  return !wraps ||
         fp_assume(b, fp_sizes_avoiding(b, where, wraps),
                   "Unsigned and narrow integers are assumed not to wrap around.") ||
         fp_refuse_wrap(b, node);
}

/* Return "take", a function of a loop's iterators, on the space of "where". */
static isl_pw_aff *extend(isl_pw_aff *take, isl_set *where)
{
  isl_size own = isl_pw_aff_dim(take, isl_dim_in);
  return isl_pw_aff_add_dims(take, isl_dim_in, isl_set_dim(where, isl_dim_set) - own);
}

/* Keep the origins of "loop" whose tile ends within the loop's range. */
static isl_set *with_full_tiles(fp_builder *b, isl_set *take, const fp_loop *loop)
{
  isl_pw_aff *origin = isl_pw_aff_var_on_domain(
      isl_local_space_from_space(isl_set_get_space(loop->range)), isl_dim_set, loop->depth);
  isl_pw_aff *length =
      isl_pw_aff_add_constant_val(fp_lift(loop->symbolic_step, origin), isl_val_negone(b->isl));
  isl_pw_aff *end =
      loop->step > 0 ? isl_pw_aff_add(origin, length) : isl_pw_aff_sub(origin, length);
  isl_set *full = fp_preimage(isl_set_copy(loop->range), loop->depth, end);
  return isl_set_intersect(
      take, isl_set_add_dims(full, isl_dim_set, isl_set_dim(take, isl_dim_set) - loop->depth - 1));
}

/* Keep the origins that "loop" really visits; NULL if its step has no value. */
static isl_set *with_real_origins(fp_builder *b, isl_set *take, const fp_loop *loop)
{
  isl_set *steps = fp_at_known_sizes(b, isl_set_from_pw_aff(isl_pw_aff_copy(loop->symbolic_step)));
  isl_val *step = isl_set_dim_max_val(steps, 0);
  if (!take || isl_val_is_int(step) != isl_bool_true || isl_val_is_pos(step) != isl_bool_true) {
    isl_val_free(step);
    return isl_set_free(take);
  }
  isl_pw_aff *origin = isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(take)),
                                                isl_dim_set, loop->depth);
  isl_pw_aff *offset = isl_pw_aff_sub(origin, extend(isl_pw_aff_copy(loop->start), take));
  return isl_set_intersect(take, isl_pw_aff_zero_set(isl_pw_aff_mod_val(offset, step)));
}

/* A symbolic step lets a tile start anywhere, so one that is not clipped seems to overrun. Judge it
 * by its full tiles. Where the sizes are known and it does overrun, no sizes will do. */
static isl_set *sizes_for_tiles(fp_builder *b, const fp_pending *access, isl_set *outside)
{
  isl_set *full = isl_set_copy(access->where);
  isl_set *real = isl_set_intersect(isl_set_copy(access->where), isl_set_copy(outside));
  const fp_loop *innermost = access->reference->statement->parent;
  for (const fp_loop *loop = innermost; loop; loop = loop->parent) {
    if (loop->symbolic_step) {
      full = with_full_tiles(b, full, loop);
      real = with_real_origins(b, real, loop);
    }
  }
  isl_set *sizes = fp_sizes_avoiding(b, fp_keep_set(b, full), isl_set_copy(outside));
  isl_set *overruns = fp_keep_set(b, fp_at_known_sizes(b, isl_set_params(real)));
  isl_set *known =
      fp_keep_set(b, fp_at_known_sizes(b, isl_set_universe(isl_set_get_space(overruns))));
  if (overruns && isl_set_is_subset(known, overruns) == isl_bool_true) {
    isl_space *space = isl_set_get_space(sizes);
    isl_set_free(sizes);
    return isl_set_empty(space);
  }
  return sizes;
}

isl_set *fp_sizes_in_row(fp_builder *b, const fp_pending *access, isl_pw_aff *subscript,
                         isl_pw_aff *extent)
{
  isl_set *outside = fp_keep_set(
      b, isl_set_union(isl_pw_aff_pos_set(isl_pw_aff_neg(isl_pw_aff_copy(subscript))),
                       isl_pw_aff_ge_set(isl_pw_aff_copy(subscript), fp_lift(extent, subscript))));
  for (const fp_loop *loop = access->reference->statement->parent; loop; loop = loop->parent)
    if (loop->symbolic_step)
      return sizes_for_tiles(b, access, outside);
  return fp_sizes_avoiding(b, access->where, isl_set_copy(outside));
}
