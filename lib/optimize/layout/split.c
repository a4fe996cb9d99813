/* Advice to split an array of structs. The candidates are the fields of one loop against the rest,
 * and each field by itself. */
#include "optimize/layout/trial.h"

#include <string.h>

typedef FP_LIST(unsigned *) partition_list;

static fp_trial try_parts(fp_layout_planner *p, fp_member_list alone, const unsigned *parts)
{
  const fp_surveyed_array *array = alone.items[0].array;
  size_t count = array->fields.count;
  fp_placing *fields = FP_NEW_ARRAY(p->arena, fp_placing, count);
  for (unsigned part = 0; fields && part < count; part++) {
    int64_t bytes = 0;
    int64_t align = 1;
    for (size_t f = 0; f < count; f++) {
      const fp_field *field = &array->fields.items[f];
      if (parts[f] != part)
        continue;
      fields[f] = (fp_placing){.block = p->survey->arrays.count + part,
                               .offset = fp_round_up(bytes, field->align),
                               .align = FP_USUAL_ALIGN};
      bytes = fields[f].offset + field->bytes;
      align = field->align > align ? field->align : align;
    }
    for (size_t f = 0; f < count; f++)
      if (parts[f] == part) {
        fields[f].column_bytes = fp_round_up(bytes, align);
        fields[f].row_bytes = fields[f].column_bytes * array->columns;
      }
  }
  p->tried[array->index].fields = fields;
  return fp_try_layout(p, alone);
}

/* Add "used fields, then the others" unless it is known or splits nothing. */
static void add_partition(fp_layout_planner *p, const fp_surveyed_array *array,
                          const fp_surveyed_loop *loop, partition_list *all)
{
  size_t count = array->fields.count;
  unsigned *parts = NULL;
  size_t used = 0;
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    if (each->array != array)
      continue;
    if (!parts && (parts = FP_NEW_ARRAY(p->arena, unsigned, count)))
      for (size_t f = 0; f < count; f++)
        parts[f] = 1;
    if (!parts)
      return;
    used += parts[each->field - array->fields.items];
    parts[each->field - array->fields.items] = 0;
  }
  if (!parts || used == count)
    return;
  for (size_t i = 0; i < all->count; i++)
    if (memcmp(all->items[i], parts, count * sizeof *parts) == 0)
      return;
  FP_PUSH(p->arena, *all, parts);
}

static void add_partitions(fp_layout_planner *p, const fp_surveyed_array *array,
                           const fp_surveyed_loop *loop, partition_list *all)
{
  add_partition(p, array, loop, all);
  for (size_t c = 0; c < loop->children.count; c++)
    add_partitions(p, array, loop->children.items[c], all);
}

static void advise(fp_layout_planner *p, fp_surveyed_array *array)
{
  partition_list all = {0};
  for (size_t n = 0; n < p->users[array->index].count; n++)
    add_partitions(p, array, p->users[array->index].items[n]->loop, &all);
  unsigned *apart = all.count ? FP_NEW_ARRAY(p->arena, unsigned, array->fields.count) : NULL;
  fp_layout_change change = {.kind = FP_SPLIT, .verdict = FP_LAYOUT_ADVISED};
  if (!apart || !FP_PUSH(p->arena, all, apart) ||
      !FP_PUSH(p->arena, change.members, (fp_member){.array = array}))
    return;
  for (size_t f = 0; f < array->fields.count; f++)
    apart[f] = f;
  fp_trial best = {0};
  for (size_t i = 0; i < all.count && !fp_is_out_of_work(p); i++) {
    fp_trial trial = try_parts(p, change.members, all.items[i]);
    /* More parts are more work for the user. */
    double margin = all.items[i] == apart ? 1.1 : 1;
    if (fp_trial_pays(&trial) && trial.saved > trial.lost &&
        fp_trial_gain(&trial) > margin * fp_trial_gain(&best)) {
      best = trial;
      change.parts = all.items[i];
    }
  }
  if (change.parts)
    fp_record_change(p, change, &best);
}

void fp_plan_splitting(fp_layout_planner *p)
{
  for (size_t a = 0; a < p->survey->arrays.count && !fp_is_out_of_work(p); a++) {
    fp_surveyed_array *array = p->survey->arrays.items[a];
    if (!p->is_changed[a] && array->fields.count > 1)
      advise(p, array);
  }
}
