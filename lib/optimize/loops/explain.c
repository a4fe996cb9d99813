#include "optimize/loops/explain.h"

#include "formula/print.h"
#include "model/reuse/tile.h"
#include "optimize/loops/block.h"
#include "optimize/loops/estimate.h"
#include "optimize/loops/fusion.h"
#include "optimize/loops/restate.h"
#include "optimize/loops/tile_sizes.h"

#include <inttypes.h>
#include <isl/ast_build.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* "i, k by 4, 2" for the loops whose size is at least "least". */
static void list_loops(fp_text *text, const fp_band *band, const fp_variant *variant,
                       const int64_t *sizes, int64_t least)
{
  for (int pass = 0; pass < 2; pass++) {
    const char *separator = pass ? " by " : "";
    for (unsigned place = band->first; place < band->depth; place++) {
      unsigned loop = variant->order[place];
      if (sizes[loop] < least)
        continue;
      if (pass)
        fp_text_printf(text, "%s%" PRId64, separator, sizes[loop]);
      else
        fp_text_printf(text, "%s%s", separator, fp_band_loop(band, loop)->name);
      separator = ", ";
    }
  }
}

/* The tiles of a block are clipped to it, which the formula does not know. */
static void explain_tiles(fp_text *text, const fp_band *band, const fp_variant *variant)
{
  const int64_t *sizes = variant->tiles + band->first;
  isl_qpolynomial *working_set =
      band->nest->blocking
          ? NULL
          : fp_tile_working_set(band->statements.items, band->statements.count, band->first, sizes);
  char *formula = working_set ? fp_polynomial_text(working_set) : NULL;
  double bytes = formula ? fp_tile_bytes(working_set, sizes) : NAN;
  fp_text_printf(text, "tiled ");
  list_loops(text, band, variant, variant->tiles, 1);
  if (isnan(bytes)) {
    bytes = fp_estimate_variant(band, variant).tile_bytes;
    fp_text_printf(text, ": one tile touches about %.0f", bytes);
  } else {
    fp_text_printf(text, ": one tile touches %s = %.0f", formula, bytes);
  }
  free(formula);
  isl_qpolynomial_free(working_set);
  fp_explain_fit(text, band->nest->machine, bytes);
  fp_text_printf(text, "; ");
}

static void explain_order(fp_text *text, const fp_band *band, const fp_variant *variant)
{
  bool is_reordered = false;
  for (unsigned place = band->first; place < band->depth; place++)
    is_reordered |= variant->order[place] != place;
  if (!is_reordered)
    return;
  for (unsigned place = band->first; place < band->depth; place++)
    fp_text_printf(text, "%s%s", place == band->first ? "reordered to " : ", ",
                   fp_band_loop(band, variant->order[place])->name);
  fp_text_printf(text, "; ");
}

static void explain_innermost(fp_text *text, const fp_band *band, const fp_variant *variant)
{
  unsigned inner = fp_variant_inner(band, variant);
  bool is_dense = true;
  for (size_t i = 0; i < band->body->streams.count; i++) {
    const fp_stream *stream = &band->body->streams.items[i];
    is_dense &=
        fp_is_packed(stream, variant->packed) ||
        fabs(stream->shape->strides[inner]) <= stream->shape->reference->array->element_bytes;
  }
  fp_text_printf(text, "%s is innermost", fp_band_loop(band, inner)->name);
  if (fp_variant_vectorizes(band, variant))
    fp_text_printf(text, " and vectorised because it carries no dependence%s",
                   is_dense ? " and has unit stride" : "");
  else if (fp_variant_is_parallel(band, variant))
    fp_text_printf(text, ", and too short or strided to gain from vectors");
  else
    fp_text_printf(text, ", and not vectorised because it carries a dependence");
  fp_text_printf(text, "; ");
}

static void explain_jams(fp_text *text, const fp_band *band, const fp_variant *variant,
                         const char *end)
{
  if (!fp_variant_is_jammed(band, variant))
    return;
  fp_text_printf(text, "unrolled and jammed ");
  list_loops(text, band, variant, variant->jams, 2);
  fp_text_printf(text, "%s", end);
}

static void explain_band(fp_text *text, const fp_band *band, const fp_variant *variant)
{
  if (variant->is_tiled)
    explain_tiles(text, band, variant);
  else
    explain_order(text, band, variant);
  for (size_t i = 0; i < band->body->streams.count; i++)
    if (fp_is_packed(&band->body->streams.items[i], variant->packed))
      fp_text_printf(text, "copied each tile of %s into a dense buffer; ",
                     band->body->streams.items[i].shape->reference->text);
  explain_jams(text, band, variant, "; ");
  explain_innermost(text, band, variant);
  if (!variant->thin)
    return;
  fp_text_printf(text, "where %s has under %.0f iterations, ",
                 fp_band_loop(band, fp_variant_inner(band, variant))->name, variant->least_trips);
  explain_jams(text, band, variant->thin, " and ");
  fp_text_printf(text, "%s is innermost; ",
                 fp_band_loop(band, fp_variant_inner(band, variant->thin))->name);
}

static const char *variable_of(const fp_array *array)
{
  return array->variable ? array->variable : "intermediate values";
}

static void explain_expansions(fp_text *text, const fp_blocking *blocking)
{
  for (size_t i = 0; i < blocking->expansions.count; i++) {
    const char *name = variable_of(blocking->expansions.items[i].source);
    size_t first = 0;
    while (strcmp(variable_of(blocking->expansions.items[first].source), name) != 0)
      first++;
    if (first == i)
      fp_text_printf(text, "%s%s", i ? ", " : "gave each iteration of a block its own ", name);
  }
  if (blocking->expansions.count)
    fp_text_printf(text, "; ");
}

static void explain_blocking(fp_text *text, const fp_blocking *blocking)
{
  for (unsigned b = 0; b < blocking->count; b++)
    fp_text_printf(text, "%s%s", b ? ", " : "cut ", blocking->loops[b]->name);
  fp_text_printf(text, " into blocks of %" PRId64 "; ", blocking->size);
  explain_expansions(text, blocking);
  if (blocking->split)
    fp_text_printf(text, "split %s where the block %s; ", blocking->split->name,
                   blocking->splits_at_end ? "ends" : "starts");
}

void fp_explain_step(fp_text *text, const fp_step *step)
{
  if (step->kind == FP_STEP_BLOCKED)
    explain_blocking(text, step->blocking);
  if (step->kind == FP_STEP_RESTATED)
    fp_text_printf(text, "%s; ", step->restatement->text);
  if (step->kind == FP_STEP_FUSED)
    fp_explain_fusion(text, step->fusion);
  if (step->kind == FP_STEP_DISTRIBUTED)
    fp_text_printf(text, "distributed %s into %zu loops; ", step->loop->name, step->children.count);
  if (step->kind == FP_STEP_SKEWED)
    fp_explain_skewing(text, &step->skewing);
  if (step->kind == FP_STEP_BAND)
    explain_band(text, step->band, step->variant);
}

void fp_explain_gain(fp_text *text, const fp_step *source, const fp_step *root)
{
  double cycles = fp_estimate_step(root, 0).cost.cycles;
  /* A forced fusion may not run at all at the sizes that were assumed. */
  fp_text_printf(text, "predicted %.1f times as fast",
                 cycles > 0 ? fp_estimate_step(source, 0).cost.cycles / cycles : 1);
  const fp_planned_nest *nest = root->nest;
  isl_set *domain = fp_step_main(source)->statement->domain;
  const char *separator = " at ";
  for (size_t i = 0; i < nest->region->parameters.count; i++)
    if (nest->region->parameters.items[i].origin == FP_VALUE_UNKNOWN &&
        !nest->region->parameters.items[i].is_switch &&
        isl_set_involves_dims(domain, isl_dim_param, i, 1) == isl_bool_true) {
      fp_text_printf(text, "%s%s = %.0f", separator, nest->region->parameters.items[i].name,
                     nest->sizes[i]);
      separator = ", ";
    }
}

void fp_explain_guard(fp_text *text, const fp_region *region, isl_set *guard)
{
  if (isl_set_is_subset(region->context, guard) != isl_bool_false)
    return;
  isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(guard)));
  isl_ast_expr *test = isl_ast_build_expr_from_set(build, isl_set_copy(guard));
  char *condition = test ? isl_ast_expr_to_C_str(test) : NULL;
  if (condition)
    fp_text_printf(text, "; runs if %s", condition);
  free(condition);
  isl_ast_expr_free(test);
  isl_ast_build_free(build);
}

void fp_explain_no_gain(fp_text *text, const fp_arrangement *arrangement)
{
  if (arrangement->baseline.cycles < arrangement->source.cycles) {
    fp_text_printf(text, "no order is predicted to be clearly faster where its test skips a loop");
    return;
  }
  if (arrangement->is_small) {
    fp_text_printf(text, "it does too little work to gain");
    return;
  }
  if (arrangement->obstacle)
    fp_text_printf(text, "a dependence through %s keeps loop %s in place, and ",
                   variable_of(arrangement->obstacle->array), arrangement->blocked->name);
  fp_text_printf(text, "no legal order is predicted to be clearly faster");
}
