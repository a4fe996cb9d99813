#include "optimize/loops/step.h"

#include "optimize/loops/block.h"
#include "optimize/loops/restate.h"

fp_step fp_source_step(fp_planned_nest *nest, fp_group group, unsigned depth)
{
  if (group.items[0]->depth == depth)
    return (fp_step){FP_STEP_STATEMENT, nest, .statement = group.items[0]};
  fp_step step = {FP_STEP_LOOP, nest, .loop = fp_statement_loop(group.items[0], depth)};
  for (fp_group part = {0}; fp_next_node(group, depth + 1, &part);) {
    fp_step child = fp_source_step(nest, part, depth + 1);
    FP_PUSH(&nest->arena, step.children, child);
  }
  return step;
}

const fp_shape *fp_step_main(const fp_step *step)
{
  const fp_skewing *skewing = &step->skewing;
  switch (step->kind) {
  case FP_STEP_STATEMENT:
    return fp_shape_of(step->nest, step->statement);
  case FP_STEP_BAND:
    return step->band->body->main;
  case FP_STEP_BLOCKED:
    return fp_heaviest(step->nest, step->blocking->statements);
  case FP_STEP_RESTATED:
    return fp_heaviest(step->nest, step->nest->statements);
  case FP_STEP_SKEWED:
    return skewing->wavefront ? skewing->wavefront->band->body->main
                              : fp_step_main(skewing->tiling->source);
  case FP_STEP_FUSED:
    return fp_step_main(step->lead);
  default:
    break;
  }
  const fp_shape *most = fp_step_main(step->children.items);
  for (size_t i = 1; i < step->children.count; i++) {
    const fp_shape *own = fp_step_main(&step->children.items[i]);
    most = own->instances > most->instances ? own : most;
  }
  return most;
}

bool fp_any_step(const fp_step *step, bool (*holds)(const fp_step *))
{
  for (size_t i = 0; i < step->children.count; i++)
    if (fp_any_step(&step->children.items[i], holds))
      return true;
  return holds(step);
}

bool fp_step_rearranges(const fp_step *step)
{
  return step->kind != FP_STEP_LOOP && step->kind != FP_STEP_STATEMENT;
}

void fp_resize_blocks(const fp_step *step)
{
  if (step->kind == FP_STEP_BLOCKED)
    fp_blocking_resize(step->blocking, step->nest->sizes);
  if (step->kind == FP_STEP_RESTATED)
    fp_nest_resize(&step->restatement->nest, step->nest->sizes);
  for (size_t i = 0; i < step->children.count; i++)
    fp_resize_blocks(&step->children.items[i]);
}
