#include "c/source/extract.h"

#include "c/source/induction_variables.h"
#include "c/source/pragmas.h"
#include "c/source/reasons.h"
#include "region/difficulty.h"
#include "region/unit.h"

#include <stdio.h>

/* isl operations for one attempt: some to start with, and more for each node of syntax. */
enum { BASE_BUDGET = 1000000, BUDGET_PER_NODE = 100, MAX_BUDGET = 3000000 };

/* Most nodes are names and subscripts, which take no instruction of their own. */
enum { NODES_AN_INSTRUCTION = 4 };

static void release(fp_builder *b)
{
  for (size_t i = 0; i < b->functions.count; i++)
    isl_pw_aff_free(b->functions.items[i]);
  for (size_t i = 0; i < b->sets.count; i++)
    isl_set_free(b->sets.items[i]);
  fp_forget_wraps(b);
  fp_arena_clear(&b->arena);
}

/* A read under a condition is as safe to make early as one of the same element that always runs. */
static void find_repeated_reads(const fp_statement *statement)
{
  fp_reference *const *all = statement->references.items;
  for (size_t i = 0; i < statement->references.count; i++)
    for (size_t earlier = 0; all[i]->kind == FP_READ && earlier < i; earlier++)
      if (all[i]->is_conditional && !all[earlier]->is_conditional &&
          all[earlier]->kind == FP_READ && all[earlier]->array == all[i]->array &&
          isl_map_is_equal(all[earlier]->access, all[i]->access) == isl_bool_true)
        all[i]->is_conditional = false;
}

static bool finish(fp_builder *b)
{
  fp_region *region = b->region;
  if (!fp_finish_bindings(b) || !fp_check_members(b) || !fp_finish_arrays(b) || b->pinned_more ||
      !fp_declare_parameters(b) || !fp_region_finish(region))
    return false;
  region->context = fp_tidy(fp_within_types(b, region->context));
  fp_region_apply_sizes(region, b->file->options);
  fp_apply_pragmas(b->file, region, b->first, b->last);
  fp_sizes_from_extents(b);
  for (size_t i = 0; b->file->reading_for == FP_FOR_REWRITING && i < region->statements.count;
       i++) {
    fp_mark_reductions(region->statements.items[i]);
    find_repeated_reads(region->statements.items[i]);
  }
  for (size_t i = 0; i < region->statements.count; i++) {
    const fp_syntax *text = region->statements.items[i]->origin;
    region->statements.items[i]->instructions =
        text ? (unsigned)(text->last - text->first) / NODES_AN_INSTRUCTION : 0;
  }
  if (region->body.count) {
    fp_node first = region->body.items[0];
    region->position = first.loop ? first.loop->position : first.statement->position;
  }
  return region->context != NULL;
}

static const fp_syntax *as_one(fp_builder *b, fp_syntax *const *statements, size_t count)
{
  fp_syntax *block = count > 1 ? FP_NEW(&b->region->arena, fp_syntax) : NULL;
  if (block)
    *block = (fp_syntax){.kind = CXCursor_CompoundStmt,
                         .cursor = b->function->definition->cursor,
                         .children = {(fp_syntax **)statements, count, 0},
                         .first = b->first,
                         .last = b->last,
                         .has_loop = true};
  return count > 1 ? block : statements[0];
}

static bool build(fp_builder *b, fp_syntax *const *statements, size_t count)
{
  if (b->function->is_too_deep)
    return fp_refuse_past_limit(b, "levels of nested syntax in its function", FP_MAX_NESTING);
  b->region->origin = b->origin = FP_NEW(&b->region->arena, fp_region_origin);
  if (!b->origin)
    return false;
  *b->origin = (fp_region_origin){.function = b->function, .first = as_one(b, statements, count)};
  if (!b->origin->first)
    return false;
  b->domain = fp_keep_set(b, isl_set_universe(isl_space_set_alloc(b->isl, 0, 0)));
  for (size_t i = 0; i < count; i++)
    if (!fp_add_statement(b, statements[i]))
      return false;
  return finish(b);
}

/* Return the divisions that an integer expression may bring into the model, and raise "most". */
static unsigned count_divisions(const fp_syntax *node, unsigned *most)
{
  unsigned count = 0;
  for (size_t i = 0; i < node->children.count; i++)
    count += count_divisions(node->children.items[i], most);
  if (node->type.kind != FP_TYPE_INTEGER || node->is_constant ||
      node->kind == CXCursor_ArraySubscriptExpr)
    return 0;
  count += node->kind == CXCursor_BinaryOperator &&
           (node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_Rem);
  *most = count > *most ? count : *most;
  return count;
}

static unsigned long operations_for(const fp_builder *b, fp_syntax *const *statements, size_t count)
{
  unsigned divisions = 0;
  for (size_t i = 0; i < count && !b->function->is_too_deep; i++)
    count_divisions(statements[i], &divisions);
  size_t operations = BASE_BUDGET + (BUDGET_PER_NODE * (b->last - b->first));
  /* The budget has room for one. */
  double difficulty = fp_difficulty((fp_intricacy){.divisions = divisions ? divisions - 1 : 0});
  return (unsigned long)((double)(operations < MAX_BUDGET ? operations : MAX_BUDGET) / difficulty);
}

static bool attempt(fp_builder *b, fp_syntax *const *statements, size_t count)
{
  fp_stage stage = fp_stage_begin(b->isl, b->file->options, 1);
  fp_budget budget = fp_budget_begin(b->isl, operations_for(b, statements, count));
  bool done = b->region && build(b, statements, count) && !b->arena.failed;
  bool clean = fp_budget_end(budget);
  fp_overrun overrun = fp_stage_end(stage);
  if (overrun.reason) {
    *b->refusal =
        (fp_refusal){.hint = FP_STAGE_HINT, .is_past_limit = true, .warning = overrun.warning};
    snprintf(b->refusal->reason, sizeof b->refusal->reason, "%s", overrun.reason);
    b->pinned_more = false;
    return false;
  }
  /* Once isl has failed, any other reason may be an effect of that. */
  if (!clean)
    b->refusal->hint = NULL;
  return (done && clean) || fp_refuse_complexity(b);
}

fp_region *fp_extract(isl_ctx *isl, fp_file *file, fp_symbol *function,
                      fp_syntax *const *statements, size_t count, fp_refusal *refusal)
{
  file->extractions++;
  for (;;) {
    file->attempts++;
    *refusal = (fp_refusal){0};
    fp_builder b = {.isl = isl,
                    .file = file,
                    .function = function,
                    .region = fp_region_new(isl, function->name, file->path, (fp_position){0}),
                    .refusal = refusal,
                    .role = "an expression",
                    .first = statements[0]->first,
                    .last = statements[count - 1]->last};
    bool done = attempt(&b, statements, count);
    release(&b);
    if (done)
      return b.region;
    fp_region_free(b.region);
    if (!b.pinned_more)
      return NULL;
  }
}
