/* A nest of the survey becomes a tree of loops, with each reference in a row and a column of its
 * block. What is known of its bodies gives only their accesses and their arithmetic. */
#include "optimize/layout/traffic.h"

#include "model/cost/core.h"
#include "support/number.h"

#include <math.h>

typedef struct {
  fp_traffic_model *model;
  const fp_placing *placings;
  fp_loop_tree tree;
  unsigned depth; /* of the nest */
} builder;

/* A reference under the layout. */
typedef struct {
  const fp_surveyed_reference *reference;
  const fp_placing *placing;
  double offset, bytes; /* in its row */
} placed;

void fp_traffic_add(fp_layout_traffic *sum, const fp_layout_traffic *term, double factor)
{
  for (unsigned c = 0; c < FP_MAX_CACHES; c++) {
    sum->fetched[c] += factor * term->fetched[c];
    sum->written_back[c] += factor * term->written_back[c];
  }
  sum->cycles += factor * term->cycles;
  sum->fetch_cycles += factor * term->fetch_cycles;
  sum->write_cycles += factor * term->write_cycles;
  sum->core_cycles += factor * term->core_cycles;
}

static placed place(const builder *b, const fp_surveyed_reference *reference)
{
  const fp_surveyed_array *array = reference->array;
  const fp_field *field = reference->field;
  placed own = {reference, &b->placings[array->index], 0,
                (double)(field ? field->bytes : array->element_bytes)};
  if (field && own.placing->fields)
    own.placing = &own.placing->fields[field - array->fields.items];
  else if (field)
    own.offset = (double)field->offset;
  own.offset += (double)own.placing->offset +
                ((double)reference->column.constant * (double)own.placing->column_bytes);
  return own;
}

static bool is_affine(const fp_surveyed_loop *loop)
{
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    if ((each->row.scatters | each->column.scatters) >> loop->depth)
      return false;
  }
  return !loop->has_call;
}

static bool is_planned(const fp_traffic_model *model, const fp_surveyed_loop *loop)
{
  return loop->is_planned || (model->expects_planning && loop->children.count && is_affine(loop));
}

/* A planned loop is taken to be tiled perfectly, unless it only repeats its body. */
static bool is_tiled(const fp_traffic_model *model, const fp_surveyed_loop *loop)
{
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    if (each->row.steps[loop->depth] || each->column.steps[loop->depth])
      return is_planned(model, loop);
  }
  return false;
}

/* Compilers unroll short loops whole, and then vectorise the loop around them. */
static bool ends_up_innermost(const fp_surveyed_loop *loop)
{
  enum { WHOLE_UNROLL = 32 };
  for (size_t c = 0; c < loop->children.count; c++) {
    const fp_surveyed_loop *child = loop->children.items[c];
    if (child->is_guessed || child->trips > WHOLE_UNROLL || !ends_up_innermost(child))
      return false;
  }
  return !loop->has_call;
}

bool fp_is_gathered(const fp_surveyed_reference *reference, const fp_surveyed_loop *loop)
{
  return reference->row.scatters >> loop->depth & 1 && ends_up_innermost(loop);
}

/* The planner may move any loop innermost. */
static bool is_contiguous(const placed *own, const fp_surveyed_loop *loop, bool in_any_loop)
{
  const fp_surveyed_reference *reference = own->reference;
  for (; loop; loop = in_any_loop ? loop->parent : NULL) {
    double stride =
        ((double)reference->row.steps[loop->depth] * (double)own->placing->row_bytes) +
        ((double)reference->column.steps[loop->depth] * (double)own->placing->column_bytes);
    if (fabs(stride) == own->bytes)
      return true;
  }
  return false;
}

/* A check of the column costs a branch an access, and the loop its vectors. */
static bool is_checked(const placed *own)
{
  const fp_surveyed_reference *each = own->reference;
  return each->is_checked && fp_subscript_moves(&each->column, each->loop->depth) &&
         own->placing->row_bytes != own->placing->column_bytes * each->array->columns;
}

/* A loop that gathers from a group is kept scalar, and so are the short loops in it. */
static bool is_kept_scalar(const builder *b, const fp_surveyed_loop *loop)
{
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    if (b->placings[each->array->index].is_grouped && fp_is_gathered(each, loop))
      return true;
  }
  return false;
}

/* Cycles a trip, without inner loops. */
static double body_cycles(const builder *b, const fp_surveyed_loop *loop, bool is_in_plan,
                          bool is_scalar)
{
  fp_iteration work = {.operations = loop->flops / 2};
  double widest = 1;
  for (size_t r = 0; r < loop->references.count; r++) {
    placed own = place(b, loop->references.items[r]);
    if (own.reference->loop != loop)
      continue;
    bool is_fixed = !fp_subscript_moves(&own.reference->row, loop->depth) &&
                    !fp_subscript_moves(&own.reference->column, loop->depth);
    bool is_dense = is_fixed || is_contiguous(&own, loop, is_in_plan);
    if (own.reference->is_written)
      *(is_dense ? &work.stores : &work.strided_stores) += 1;
    else
      *(is_dense ? &work.loads : &work.strided_loads) += 1;
    work.operations += 2 * is_checked(&own);
    is_scalar |= is_checked(&own);
    widest = fmax(widest, own.bytes);
  }
  const fp_speeds *speeds = &b->model->costs.speeds;
  work.lanes = 1;
  double cycles = fp_iteration_load(speeds, &work).cycles;
  work.lanes = floor(b->model->machine->vector_bytes / widest);
  if (is_scalar || work.lanes < 2 || !ends_up_innermost(loop))
    return cycles;
  return fmin(cycles, fp_iteration_load(speeds, &work).cycles / work.lanes);
}

/* Return the bytes that an index picks from: the block, or one row. */
static double reach_of(const builder *b, const placed *own)
{
  const fp_surveyed_reference *reference = own->reference;
  double rows = reference->row.scatters >> b->depth ? (double)reference->array->rows : 1;
  return rows * (double)own->placing->row_bytes;
}

static void add_reference(builder *b, const fp_surveyed_reference *reference)
{
  placed own = place(b, reference);
  /* The steps, and then the pitch. The tree has one loop around the nest. */
  double *numbers = FP_NEW_ARRAY(b->tree.arena, double, (2 * (size_t)b->tree.depth) + 1);
  if (!numbers)
    return;
  unsigned scatters = reference->row.scatters | reference->column.scatters;
  int64_t grain =
      fp_gcd(fp_gcd(b->model->machine->caches[0].line, own.placing->align), own.placing->row_bytes);
  uint64_t key = fp_mix(reference->row.key, reference->column.key);
  for (unsigned d = 0; d <= reference->loop->depth; d++) {
    if (fp_subscript_moves(&reference->column, d))
      grain = fp_gcd(grain, own.placing->column_bytes);
    if (d < b->depth) {
      key = fp_mix(fp_mix(key, (uint64_t)reference->row.steps[d]),
                   (uint64_t)reference->column.steps[d]);
    } else if (!(scatters >> d & 1)) {
      double *steps = &numbers[2 * (size_t)(d - b->depth + 1)];
      steps[0] = (double)reference->row.steps[d];
      steps[1] = (double)reference->column.steps[d] * (double)own.placing->column_bytes;
    }
  }
  double *pitch = &numbers[2 * (size_t)b->tree.depth], row = (double)reference->row.constant;
  *pitch = (double)own.placing->row_bytes;
  fp_tree_add_access(
      &b->tree, &(fp_tree_access){
                    own.placing->block,
                    2,
                    pitch,
                    (double)grain,
                    reference->is_written,
                    numbers,
                    {{{row, row + 1, 1, 1}, {own.offset, own.offset + own.bytes, own.bytes, 1}}},
                    key,
                    (uint64_t)(scatters >> b->depth) << 1,
                    reach_of(b, &own)});
  b->model->work += b->tree.depth;
}

static void add_loop(builder *b, const fp_surveyed_loop *loop, bool is_in_plan, bool is_scalar)
{
  is_in_plan |= is_planned(b->model, loop);
  is_scalar |= is_kept_scalar(b, loop);
  fp_tree_open_loop(&b->tree, loop->trips);
  b->tree.loops[b->tree.depth - 1].is_tiled = is_tiled(b->model, loop);
  double instances = fp_tree_instances(&b->tree);
  fp_tree_add_body(&b->tree, instances, instances * body_cycles(b, loop, is_in_plan, is_scalar), 0);
  for (size_t r = 0; r < loop->references.count; r++)
    if (loop->references.items[r]->loop == loop)
      add_reference(b, loop->references.items[r]);
  for (size_t c = 0; c < loop->children.count; c++)
    add_loop(b, loop->children.items[c], is_in_plan, is_scalar);
  fp_tree_close_loop(&b->tree);
}

/* Of the first run, and of each later one. */
typedef struct {
  fp_cost first, later;
} run_costs;

static run_costs cost_of_runs(fp_traffic_model *model, const fp_surveyed_loop *nest,
                              const fp_placing *placings)
{
  fp_arena arena = {0};
  builder b = {model, placings, {.model = &model->costs, .arena = &arena}, nest->depth};
  fp_tree_open_loop(&b.tree, 1);
  add_loop(&b, nest, false, false);
  double bytes = fp_tree_close_loop(&b.tree);
  run_costs costs = {fp_tree_cost(&b.tree, INFINITY),
                     fp_tree_cost(&b.tree, fmax(0, model->bytes - bytes))};
  model->failed |= arena.failed;
  fp_arena_clear(&arena);
  return costs;
}

static void add_runs(fp_layout_traffic *sum, const fp_machine *machine, const fp_cost *cost,
                     double runs)
{
  fp_layout_traffic own = {.cycles = cost->cycles,
                           .fetch_cycles = cost->transfer_cycles - cost->write_cycles,
                           .write_cycles = cost->write_cycles,
                           .core_cycles = cost->core_cycles};
  for (unsigned level = 0; level < machine->cache_count; level++) {
    own.fetched[level] = cost->traffic.misses[level] * (double)machine->caches[0].line;
    own.written_back[level] = cost->traffic.write_backs[level] * (double)machine->caches[0].line;
  }
  fp_traffic_add(sum, &own, runs);
}

fp_layout_traffic fp_nest_traffic(fp_traffic_model *model, const fp_surveyed_loop *nest,
                                  const fp_placing *placings)
{
  double runs = nest->function->runs;
  for (const fp_surveyed_loop *outer = nest->parent; outer; outer = outer->parent)
    runs *= outer->trips;
  run_costs costs = cost_of_runs(model, nest, placings);
  fp_layout_traffic traffic = {0};
  add_runs(&traffic, model->machine, &costs.first, fmin(1, runs));
  add_runs(&traffic, model->machine, &costs.later, fmax(0, runs - 1));
  return traffic;
}

double fp_nest_occupancy(fp_traffic_model *model, const fp_surveyed_loop *nest,
                         const fp_placing *placings, unsigned level)
{
  fp_cost cost = cost_of_runs(model, nest, placings).first;
  double fetched = cost.traffic.misses[level] * (double)model->machine->caches[0].line;
  return fetched > 2 * cost.bytes ? INFINITY
                                  : cost.bytes / (double)model->machine->caches[level].bytes;
}
