#include "optimize/loops/wrap.h"

#include "optimize/loops/distance.h"

#include <isl/id.h>
#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/union_set.h>
#include <isl/val.h>

isl_union_pw_aff *fp_no_order(fp_group group)
{
  return isl_union_pw_aff_empty(isl_space_params(isl_set_get_space(group.items[0]->domain)));
}

isl_union_pw_aff *fp_add_order(isl_union_pw_aff *order, isl_aff *own)
{
  return isl_union_pw_aff_add_pw_aff(order, isl_pw_aff_from_aff(own));
}

isl_union_pw_aff *fp_loop_order(fp_group group, unsigned depth)
{
  isl_union_pw_aff *order = fp_no_order(group);
  for (size_t i = 0; i < group.count; i++)
    order = fp_add_order(order, fp_progress(group.items[i], depth));
  return order;
}

isl_schedule *fp_wrap_loop(isl_schedule *body, isl_union_pw_aff *order, enum isl_ast_loop_type type,
                           const char *mark)
{
  isl_union_set *domain = isl_schedule_get_domain(body);
  bool is_empty = isl_union_set_is_empty(domain) == isl_bool_true;
  isl_union_set_free(domain);
  if (is_empty) {
    isl_union_pw_aff_free(order);
    return body;
  }
  isl_schedule_node *node = isl_schedule_node_child(isl_schedule_get_root(body), 0);
  isl_schedule_free(body);
  node = isl_schedule_node_insert_partial_schedule(node,
                                                   isl_multi_union_pw_aff_from_union_pw_aff(order));
  node = isl_schedule_node_band_member_set_ast_loop_type(node, 0, type);
  if (node && mark)
    node = isl_schedule_node_insert_mark(node,
                                         isl_id_alloc(isl_schedule_node_get_ctx(node), mark, NULL));
  isl_schedule *wrapped = isl_schedule_node_get_schedule(node);
  isl_schedule_node_free(node);
  return wrapped;
}

isl_schedule *fp_schedule_leaf(isl_set *domain)
{
  return isl_schedule_from_domain(isl_union_set_from_set(domain));
}

const char *fp_vector_mark(fp_planned_nest *nest, fp_group group, unsigned depth)
{
  for (size_t i = 0; i < group.count; i++)
    if (group.items[i]->depth != depth + 1)
      return NULL;
  const fp_band *band = fp_band_new(nest, group, depth);
  if (!band)
    return NULL;
  fp_variant source = fp_variant_original(band);
  return fp_variant_vectorizes(band, &source) ? FP_MARK_VECTORIZE : NULL;
}

isl_schedule *fp_source_loop(fp_planned_nest *nest, fp_group group, unsigned depth)
{
  isl_schedule *body = NULL;
  for (size_t start = 0, end = 0; start < group.count; start = end) {
    const fp_statement *first = group.items[start];
    while (end < group.count &&
           fp_statement_place(group.items[end], depth + 1) == fp_statement_place(first, depth + 1))
      end++;
    isl_schedule *next =
        first->depth == depth + 1
            ? fp_schedule_leaf(isl_set_copy(first->domain))
            : fp_source_loop(nest, (fp_group){group.items + start, end - start, 0}, depth + 1);
    body = start ? fp_schedule_then(body, next) : next;
  }
  const char *mark = fp_vector_mark(nest, group, depth);
  return fp_wrap_loop(body, fp_loop_order(group, depth),
                      mark ? isl_ast_loop_default : isl_ast_loop_atomic, mark);
}

isl_aff *fp_aff_times(isl_aff *value, int64_t factor)
{
  return value ? isl_aff_scale_val(value, isl_val_int_from_si(isl_aff_get_ctx(value), factor))
               : NULL;
}

isl_aff *fp_tile_start(isl_aff *place, int64_t size)
{
  return fp_aff_times(isl_aff_floor(isl_aff_scale_down_ui(place, (unsigned)size)), size);
}

isl_schedule *fp_schedule_then(isl_schedule *first, isl_schedule *second)
{
  isl_schedule *both[] = {first, second};
  for (int i = 0; first && second && i < 2; i++) {
    isl_union_set *domain = isl_schedule_get_domain(both[i]);
    bool is_empty = isl_union_set_is_empty(domain) == isl_bool_true;
    isl_union_set_free(domain);
    if (is_empty) {
      isl_schedule_free(both[i]);
      return both[1 - i];
    }
  }
  return isl_schedule_sequence(first, second);
}
