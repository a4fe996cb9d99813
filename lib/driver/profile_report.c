#include "driver/profile.h"

#include "model/time/predict.h"
#include "profile/file/losses.h"

#include <stdlib.h>

static const char *interleaving_note(fp_profile_report *r)
{
  const fp_profile *profile = r->profile;
  bool is_doubtful = false;
  for (unsigned level = 0; level < r->machine.cache_count; level++)
    is_doubtful |= fp_has_sampled_invalidations(profile, &r->machine.caches[level]);
  if (!is_doubtful)
    return NULL;
  if (!profile->has_invalidation_bounds)
    return "this sampled profile has no bound on invalidations, so in private caches they and the "
           "write-backs are unknown, and any access may be a miss. Profile the program again";
  return fp_arena_printf(
      &r->arena,
      "sampling changes how threads interleave: a private cache has from 0 to %s invalidations, "
      "and up to as many write-backs because of them. The errors include that. '--mode exact' "
      "counts them",
      fp_figure_text(&r->arena, fp_most_invalidations(profile, &profile->total), false));
}

static void find_notes(fp_profile_report *r, bool has_tlbs)
{
  fp_arena *arena = &r->arena;
  const fp_profile *profile = r->profile;
  const char *notes[] = {fp_skipped_lines_note(profile, arena), fp_loss_note(profile, arena),
                         interleaving_note(r)};
  for (size_t i = 0; i < FP_LENGTH(notes); i++)
    if (notes[i])
      FP_PUSH(arena, r->notes, notes[i]);
  const char *modelled = "";
  for (unsigned level = 0; level < r->machine.cache_count; level++)
    if (r->is_modelled[level])
      modelled = fp_arena_printf(arena, "%s%s%s", modelled, *modelled ? ", " : "",
                                 r->machine.caches[level].name);
  if (*modelled)
    FP_PUSH(arena, r->notes,
            fp_arena_printf(
                arena,
                "the run did not simulate the sets of %s: lines are taken to fall into them at "
                "random, and the error allows for strides that crowd them. 'footprint profile' "
                "with the same --cache or --machine counts them exactly%s",
                modelled, profile->mode == FP_MEASURE_SAMPLED ? ", unless it samples" : ""));
  if (has_tlbs)
    FP_PUSH(arena, r->notes, "TLBs are left out: a profile counts lines, not pages");
}

static char *render(fp_profile_report *r)
{
  if (r->options->format == FP_FORMAT_TEXT)
    return fp_profile_as_text(r);
  json_t *document = fp_profile_as_json(r);
  if (!document || r->options->format == FP_FORMAT_JSON)
    return fp_json_dump(document);
  char *page = fp_profile_as_html(r, document);
  json_decref(document);
  return page;
}

char *fp_render_profile(const fp_profile *profile, const char *path, const fp_options *options,
                        fp_error *error)
{
  fp_profile_report r = {.profile = profile, .path = path, .options = options};
  bool has_tlbs = false;
  if (!fp_profile_machine(&r.machine, &has_tlbs, profile, options, error))
    return NULL;
  if (!fp_check_time_options(&r.machine, options, error))
    return NULL;
  r.misses = (fp_miss_report){.region = &r.names,
                              .machine = &r.machine,
                              .prediction = &r.counts,
                              .has_threads = profile->threads > 1,
                              .is_sampled = profile->mode == FP_MEASURE_SAMPLED};
  fp_name_cells(&r);
  if (!r.arena.failed)
    fp_count_cells(&r);
  if (!r.arena.failed)
    fp_find_next_steps(&r);
  find_notes(&r, has_tlbs);
  if (!r.arena.failed)
    fp_time_transfers(&r);
  char *text = r.arena.failed ? NULL : render(&r);
  if (!text || r.arena.failed) {
    free(text);
    text = NULL;
    fp_fail_memory(error);
  }
  fp_arena_clear(&r.arena);
  return text;
}
