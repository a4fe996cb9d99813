#include "c/source/builder.h"

#include "support/text.h"

#include <string.h>

fp_use *fp_use_of(const fp_builder *b, fp_symbol *symbol)
{
  if (symbol->use.attempt != b->file->attempts)
    symbol->use = (fp_use){.attempt = b->file->attempts};
  return &symbol->use;
}

isl_pw_aff *fp_keep(fp_builder *b, isl_pw_aff *take)
{
  return take && FP_PUSH(&b->arena, b->functions, take) ? take : isl_pw_aff_free(take);
}

isl_set *fp_keep_set(fp_builder *b, isl_set *take)
{
  return take && FP_PUSH(&b->arena, b->sets, take) ? take : isl_set_free(take);
}

static isl_local_space *current_space(const fp_builder *b)
{
  isl_size depth = isl_set_dim(b->domain, isl_dim_set);
  return depth < 0 ? NULL : isl_local_space_from_space(isl_space_set_alloc(b->isl, 0, depth));
}

isl_pw_aff *fp_number(const fp_builder *b, int64_t value)
{
  return isl_pw_aff_from_aff(
      isl_aff_val_on_domain(current_space(b), isl_val_int_from_si(b->isl, value)));
}

isl_pw_aff *fp_iterator(const fp_builder *b, unsigned depth)
{
  return isl_pw_aff_var_on_domain(current_space(b), isl_dim_set, depth);
}

bool fp_is_number(isl_pw_aff *keep, int64_t *value)
{
  if (isl_pw_aff_isa_aff(keep) != isl_bool_true || isl_pw_aff_is_cst(keep) != isl_bool_true)
    return false;
  isl_aff *aff = isl_pw_aff_as_aff(isl_pw_aff_copy(keep));
  isl_val *constant = isl_aff_get_constant_val(aff);
  bool fits = isl_val_is_int(constant) == isl_bool_true &&
              isl_val_cmp_si(constant, INT64_MAX) <= 0 && isl_val_cmp_si(constant, -INT64_MAX) >= 0;
  if (fits)
    *value = isl_val_get_num_si(constant);
  isl_val_free(constant);
  isl_aff_free(aff);
  return fits;
}

bool fp_involves_iterators(isl_pw_aff *keep)
{
  return isl_pw_aff_involves_dims(keep, isl_dim_in, 0, isl_pw_aff_dim(keep, isl_dim_in)) !=
         isl_bool_false;
}

bool fp_is_empty(isl_set *keep)
{
  return isl_set_is_empty(keep) == isl_bool_true;
}

isl_set *fp_tidy(isl_set *take)
{
  isl_set *set = isl_set_coalesce(take);
  if (isl_set_n_basic_set(set) <= 1)
    return set;
  isl_set *hull = isl_set_from_basic_set(isl_set_unshifted_simple_hull(isl_set_copy(set)));
  bool is_convex = isl_set_is_subset(hull, set) == isl_bool_true;
  isl_set_free(is_convex ? set : hull);
  return is_convex ? hull : set;
}

isl_set *fp_preimage(isl_set *take, unsigned depth, isl_pw_aff *value)
{
  isl_pw_multi_aff *change =
      isl_pw_multi_aff_identity_on_domain_space(isl_pw_aff_get_domain_space(value));
  return isl_set_preimage_pw_multi_aff(take, isl_pw_multi_aff_set_pw_aff(change, depth, value));
}

static bool names_any_loop(const fp_builder *b, const char *name)
{
  for (size_t i = 0; i < b->region->loops.count; i++)
    if (strcmp(b->region->loops.items[i]->name, name) == 0)
      return true;
  return false;
}

static bool names_enclosing_loop(const fp_builder *b, const char *name)
{
  for (const fp_loop *loop = b->loop; loop; loop = loop->parent)
    if (strcmp(loop->name, name) == 0)
      return true;
  return false;
}

const char *fp_unique_name(fp_builder *b, const char *name)
{
  const char *unique = name;
  for (unsigned n = 2;
       !b->arena.failed && (FP_HAS_STRING(b->names, unique) || names_any_loop(b, unique)); n++)
    unique = fp_arena_printf(&b->arena, "%s_%u", name, n);
  FP_PUSH(&b->arena, b->names, unique);
  return unique;
}

const char *fp_iterator_name(fp_builder *b, const char *name)
{
  const char *unique = name;
  for (unsigned n = 2;
       !b->arena.failed && (fp_parameter_named(b, unique) || names_enclosing_loop(b, unique)); n++)
    unique = fp_arena_printf(&b->arena, "%s_%u", name, n);
  return unique;
}

const char *fp_text_of(fp_builder *b, const fp_syntax *node)
{
  return fp_spelling(b->file, &b->arena, node);
}

void fp_note(fp_builder *b, const char *note)
{
  fp_region *region = b->region;
  if (!FP_HAS_STRING(region->notes, note))
    FP_PUSH(&region->arena, region->notes, fp_arena_printf(&region->arena, "%s", note));
}
