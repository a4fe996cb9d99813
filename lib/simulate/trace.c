#include "simulate/trace.h"

#include "simulate/walk.h"

typedef struct {
  fp_access_visitor *visit;
  void *user;
} tracer;

static void trace_instance(fp_interpreter *walk, const fp_instruction *step)
{
  const tracer *t = walk->user;
  for (size_t i = 0; i < step->touches->count; i++) {
    const fp_touch *touch = &step->touches->items[i];
    if (touch->guard && !fp_expression_value(touch->guard, walk->variables))
      continue;
    int64_t subscripts[FP_MAX_RANK];
    for (unsigned d = 0; d < touch->reference->array->rank; d++)
      subscripts[d] = fp_expression_value(touch->subscripts[d], walk->variables);
    fp_access access = {touch->reference, walk->variables + FP_FIRST_ITERATOR, subscripts};
    t->visit(&access, t->user);
  }
}

bool fp_trace(const fp_region *region, fp_access_visitor *visit, void *user, fp_error *error)
{
  fp_arena arena = {0};
  tracer t = {visit, user};
  fp_interpreter walk = {.instance = trace_instance, .user = &t};
  const fp_instruction *program = fp_program_compile(region, &arena, error);
  if (program)
    fp_walk_run(&walk, program);
  fp_arena_clear(&arena);
  return program != NULL;
}
