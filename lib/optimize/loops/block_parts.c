#include "optimize/loops/block_parts.h"

#include "region/relations.h"

#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

typedef isl_aff *start_function(const fp_blocking *, unsigned, isl_space *);

static isl_aff *some_start(const fp_blocking *blocking, unsigned which, isl_space *space)
{
  isl_ctx *isl = blocking->whole->region->isl;
  isl_id *number = isl_id_alloc(isl, which ? "second block" : "first block", NULL);
  space = isl_space_add_param_id(space, isl_id_copy(number));
  return isl_aff_scale_val(isl_aff_param_on_domain_space_id(space, number),
                           isl_val_int_from_si(isl, blocking->size));
}

static isl_set *below(isl_aff *low, isl_aff *high, int64_t margin)
{
  return isl_pw_aff_lt_set(isl_pw_aff_from_aff(low),
                           isl_pw_aff_from_aff(isl_aff_add_constant_si(high, (int)margin)));
}

/* Whether the loop at "depth" goes the way of a blocked one, and stays on one side of it. */
static bool is_bounded_by(const fp_blocking *blocking, const fp_statement *statement,
                          unsigned depth, unsigned which, bool starts_there)
{
  int64_t step = fp_statement_loop(statement, depth)->step;
  if (!fp_shape_of(blocking->whole, statement)->loops[depth].coupled ||
      step != blocking->loops[which]->step)
    return false;
  isl_aff *own = fp_rising_iterator(isl_set_get_space(statement->domain), depth, step);
  isl_aff *bound = fp_block_position(blocking, which, isl_set_get_space(statement->domain));
  isl_set *side = starts_there ? below(bound, own, 1) : below(own, bound, 1);
  bool is_bounded = isl_set_is_subset(statement->domain, side) == isl_bool_true;
  isl_set_free(side);
  return is_bounded;
}

static unsigned split_at_start(const fp_blocking *blocking, const fp_statement *statement,
                               fp_block_part *parts)
{
  unsigned inner = blocking->first + blocking->count;
  for (unsigned b = blocking->count; statement->depth == inner + 1 && b-- > 0;)
    if (fp_shape_of(blocking->whole, statement)->loops[inner].coupled >> (blocking->first + b) &
            1 &&
        is_bounded_by(blocking, statement, inner, b, false)) {
      parts[0] = (fp_block_part){.far = 1U << inner, .which = b};
      parts[1] = (fp_block_part){.near = 1U << inner, .which = b};
      return 2;
    }
  return 0;
}

static bool is_possible(const fp_blocking *blocking, const fp_statement *statement,
                        fp_block_part part)
{
  isl_set *instances = fp_part_in_some_block(blocking, statement, part);
  bool is_empty = isl_set_is_empty(instances) == isl_bool_true;
  isl_set_free(instances);
  return !is_empty;
}

/* Whether each iteration of the blocked loop updates the same elements, from others of the array.
 */
static bool is_elimination(const fp_blocking *blocking, const fp_statement *statement)
{
  const fp_shape *shape = fp_shape_of(blocking->whole, statement);
  const fp_reference *write = fp_first_write(statement);
  bool has_pivot = false;
  for (size_t r = 0; write && r < statement->references.count; r++) {
    const fp_access_shape *own = &shape->accesses[r];
    if (!(own->loops >> blocking->first & 1))
      continue;
    if (own->reference->kind == FP_WRITE)
      return false;
    has_pivot |= own->reference->array == write->array;
  }
  return has_pivot && shape->loops[blocking->first].trips > (double)blocking->size;
}

/* The panel of columns, that of rows, and the rest. */
static unsigned split_at_end(const fp_blocking *blocking, const fp_statement *statement,
                             fp_block_part *parts)
{
  unsigned count = 0, far = 0;
  for (unsigned d = statement->depth; d-- > blocking->first + 1;) {
    if (statement->depth > blocking->first + FP_MAX_BLOCK_PARTS ||
        !is_bounded_by(blocking, statement, d, 0, true))
      continue;
    parts[count] = (fp_block_part){.near = 1U << d, .far = far, .is_at_end = true};
    count += is_possible(blocking, statement, parts[count]);
    far |= 1U << d;
  }
  parts[count] = (fp_block_part){.far = far, .is_at_end = true};
  return count ? count + 1 : 0;
}

unsigned fp_split_at_block(const fp_blocking *blocking, const fp_statement *statement,
                           fp_block_part *parts)
{
  unsigned count = split_at_start(blocking, statement, parts);
  if (!count && blocking->count == 1 && is_elimination(blocking, statement))
    count = split_at_end(blocking, statement, parts);
  if (!count)
    parts[count++] = (fp_block_part){0};
  return count;
}

/* Takes "domain". */
static isl_set *cut_out(const fp_blocking *blocking, const fp_statement *statement, isl_set *domain,
                        fp_block_part part, start_function *start)
{
  for (const fp_loop *loop = statement->parent; loop; loop = loop->parent) {
    if (!((part.near | part.far) >> loop->depth & 1))
      continue;
    isl_aff *own = fp_rising_iterator(isl_set_get_space(domain), loop->depth, loop->step);
    isl_aff *cut = isl_aff_add_constant_si(start(blocking, part.which, isl_set_get_space(domain)),
                                           part.is_at_end ? (int)blocking->size : 0);
    bool is_before = (part.near >> loop->depth & 1) == part.is_at_end;
    domain = isl_set_intersect(domain, is_before ? below(own, cut, 0) : below(cut, own, 1));
  }
  return domain;
}

isl_set *fp_part_instances(const fp_blocking *blocking, const fp_statement *statement,
                           fp_block_part part)
{
  return cut_out(blocking, statement, isl_set_copy(statement->domain), part, fp_block_start);
}

static isl_set *in_some_block(const fp_blocking *blocking, const fp_statement *statement,
                              isl_set *instances, fp_block_part part)
{
  instances = cut_out(blocking, statement, instances, part, some_start);
  for (unsigned b = 0; b < blocking->count; b++) {
    isl_aff *position = fp_block_position(blocking, b, isl_set_get_space(instances));
    isl_aff *start = some_start(blocking, b, isl_set_get_space(instances));
    instances = isl_set_intersect(instances, below(isl_aff_copy(start), isl_aff_copy(position), 1));
    instances = isl_set_intersect(instances, below(position, start, blocking->size));
  }
  return isl_set_remove_redundancies(instances);
}

isl_set *fp_part_in_some_block(const fp_blocking *blocking, const fp_statement *statement,
                               fp_block_part part)
{
  return in_some_block(blocking, statement, isl_set_copy(statement->domain), part);
}

isl_set *fp_part_outline(const fp_blocking *blocking, const fp_statement *statement,
                         fp_block_part part)
{
  isl_space *space = isl_set_get_space(statement->domain);
  isl_set *cuts = in_some_block(blocking, statement, isl_set_universe(space), part);
  return isl_set_drop_unused_params(isl_set_gist(isl_set_copy(statement->domain), cuts));
}
