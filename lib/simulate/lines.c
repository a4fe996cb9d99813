#include "simulate/lines.h"

#include "region/layout.h"
#include "simulate/trace.h"
#include "simulate/walk.h"

typedef struct {
  const fp_line_trace *trace;
  const fp_placement *places;
  int line_bits;
} tracer;

static void visit_access(const fp_access *access, void *user)
{
  const tracer *t = user;
  const fp_array *array = access->reference->array;
  const fp_placement *place = &t->places[array->index];
  int64_t address = place->base;
  for (unsigned d = 0; d < array->rank; d++)
    address += place->strides[d] * access->subscripts[d];
  t->trace->visit((uint32_t)(address >> t->line_bits), array->index, t->trace->user);
}

static bool check_size(const tracer *t, const fp_region *region, const fp_instruction *program,
                       fp_error *error)
{
  int64_t span = region->arrays.count ? t->places[region->arrays.count - 1].end : 0;
  return (fp_walk_estimate(program) <= t->trace->max_accesses &&
          span >> t->line_bits < UINT32_MAX) ||
         fp_fail(error, FP_BAD_INPUT,
                 "%s:%u:%u: '%s' is too large for --simulate (%.3g accesses, 2^32 lines): give "
                 "smaller sizes with --param",
                 region->file, region->position.line, region->position.column, region->function,
                 t->trace->max_accesses);
}

bool fp_trace_lines(const fp_region *region, const fp_line_trace *trace, fp_error *error)
{
  fp_arena arena = {0};
  tracer t = {trace, fp_region_layout(region, trace->align, &arena, error),
              __builtin_ctzll(trace->cache->line)};
  const fp_instruction *program = t.places ? fp_program_compile(region, &arena, error) : NULL;
  bool done = program && check_size(&t, region, program, error) &&
              fp_trace(region, visit_access, &t, error);
  fp_arena_clear(&arena);
  return done;
}
