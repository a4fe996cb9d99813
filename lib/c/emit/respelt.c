/* Nests that can be modelled only once they are respelt. The file is respelt and parsed again, for
 * a few rounds of calls, as a function's body may bring more, and then once for tests. Those nests
 * are then rewritten in the last parse, and what was made and said of each is kept for its place in
 * the real file. The scalars of nests that have a model are respelt in a parse of their own, since
 * that text would be wrong in a caller that passes one array twice. */
#include "c/emit/rewriter.h"
#include "support/budget.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 6 };

typedef struct {
  fp_rewriter *real;
  fp_outcome_list *outcomes;
  isl_ctx *isl;
  const char *text;
  fp_line_numbers real_lines;
  fp_respelt_list statements;
  fp_respelling_list tests; /* with their spans in "text", and no text of their own */
  unsigned round;
  bool is_finished;
} respelt_file;

/* Return where a place outside respelt statements is in the real file. */
static unsigned real_offset(fp_respelt_list all, unsigned offset)
{
  unsigned real = offset;
  for (size_t i = 0; i < all.count && all.items[i].span.end <= offset; i++)
    real = offset - all.items[i].span.end + all.items[i].real_span.end;
  return real;
}

/* Go from the last, so that the places of those before stay true. */
static void record(fp_arena *arena, fp_respelt_list *all, const char *real_text, fp_edit edit,
                   fp_respelling_kind kind)
{
  unsigned growth = (unsigned)(strlen(edit.text) - (edit.end - edit.begin)); /* modulo its width */
  fp_respelt_list updated = {0};
  fp_respelt own = {{edit.begin, edit.end + growth},
                    {real_offset(*all, edit.begin), real_offset(*all, edit.end)},
                    .keeps_arithmetic = kind == FP_LOAD_FORWARDED};
  size_t i = 0;
  for (; i < all->count && all->items[i].span.end <= edit.begin; i++)
    FP_PUSH(arena, updated, all->items[i]);
  for (; i < all->count && all->items[i].span.begin < edit.end; i++)
    if (all->items[i].span.begin <= edit.begin && all->items[i].span.end >= edit.end) {
      own = all->items[i];
      own.span.end += growth;
    }
  own.real_text = fp_arena_printf(arena, "%.*s", (int)(own.real_span.end - own.real_span.begin),
                                  real_text + own.real_span.begin);
  FP_PUSH(arena, updated, own);
  for (; i < all->count; i++) {
    fp_respelt later = all->items[i];
    later.span = (fp_text_range){later.span.begin + growth, later.span.end + growth};
    FP_PUSH(arena, updated, later);
  }
  *all = updated;
}

static void apply(respelt_file *self, fp_respelling_list found)
{
  fp_arena *arena = &self->real->listing.file->arena;
  fp_edit_list edits = {0};
  unsigned growth = 0; /* modulo its width */
  for (size_t i = 0; i < found.count; i++) {
    fp_text_range span = found.items[i].span;
    /* The line breaks go before its last character, which ends no word. */
    int last = (int)strlen(found.items[i].text) - 1;
    const char *text = fp_arena_printf(arena, "%.*s", last, found.items[i].text);
    for (unsigned n = fp_count_line_breaks(self->text + span.begin, span.end - span.begin); n; n--)
      text = fp_arena_printf(arena, "%s%s", text, fp_line_ending_at(self->text, span.begin));
    text = fp_arena_printf(arena, "%s%s", text, found.items[i].text + last);
    FP_PUSH(arena, edits, (fp_edit){span.begin, span.end, text});
    fp_text_range new_span = {span.begin + growth, span.begin + growth + (unsigned)strlen(text)};
    growth = new_span.end - span.end;
    if (found.items[i].kind >= FP_TEST_SUNK)
      FP_PUSH(arena, self->tests, (fp_respelling){found.items[i].kind, new_span, NULL});
  }
  for (size_t i = edits.count; i-- > 0;)
    record(arena, &self->statements, self->real->listing.text, edits.items[i], found.items[i].kind);
  self->text = fp_arena_adopt(
      arena, fp_apply_edits(self->text, 0, strlen(self->text), edits.items, edits.count));
  arena->failed |= !self->text;
}

/* The compiler might not have inlined it, and then would not know what the text now shows. */
static bool may_inline(fp_file *file, const fp_symbol *function)
{
  return !fp_risks_in(file, function).folded;
}

static void respell(respelt_file *self, const fp_listing *listing)
{
  fp_respelling_list found =
      self->round++ < MOST_ROUNDS ? fp_respell_calls(listing, may_inline) : (fp_respelling_list){0};
  self->is_finished = !found.count;
  found = found.count ? found : fp_respell_tests(listing);
  if (found.count)
    apply(self, found);
}

/* The last round. */

static bool lies_in(const fp_file *file, fp_position at, fp_text_range span)
{
  unsigned offset = 0;
  clang_getFileLocation(clang_getLocation(file->unit, file->main, at.line, at.column), NULL, NULL,
                        NULL, &offset);
  return offset >= span.begin && offset < span.end;
}

static void mark_loops(const respelt_file *self, const fp_file *file, const fp_region *region,
                       fp_text_range span)
{
  for (size_t t = 0; t < self->tests.count; t++) {
    fp_respelling test = self->tests.items[t];
    if (test.kind != FP_TEST_SUNK)
      region->loops.items[0]->lacks_test |=
          test.span.begin > span.begin && test.span.begin < span.end;
    for (size_t i = 0; test.kind == FP_TEST_SUNK && i < region->loops.count; i++)
      region->loops.items[i]->may_be_skipped |=
          lies_in(file, region->loops.items[i]->position, test.span);
  }
}

/* Does "span" hold respelt statements, none of which reads its line, and not lie in one? */
static bool holds_respelt(const respelt_file *self, fp_text_range span)
{
  bool holds = false;
  for (size_t i = 0; i < self->statements.count; i++) {
    fp_text_range own = self->statements.items[i].span;
    if (own.begin <= span.begin && span.begin < own.end)
      return false;
    if (own.begin < span.begin || own.begin >= span.end)
      continue;
    fp_text_range real = self->statements.items[i].real_span;
    if (fp_reads_line_number(&self->real_lines, real.begin, real.end))
      return false;
    holds = true;
  }
  return holds;
}

/* Return where the real file has a place that is not respelt. */
static fp_position real_position(const respelt_file *self, unsigned offset)
{
  return fp_position_at(self->real->listing.file, real_offset(self->statements, offset));
}

/* Calls that are written out no longer count in the flow of constants. */
static fp_rounding_risks real_risks(const respelt_file *self, const char *function)
{
  fp_file *real = self->real->listing.file;
  for (size_t i = 0; i < real->functions.count; i++)
    if (strcmp(real->functions.items[i]->name, function) == 0)
      return fp_risks_in(real, real->functions.items[i]);
  return (fp_rounding_risks){0};
}

static void rewrite_nest(const respelt_file *self, fp_rewriter *rewriter, const fp_region *region)
{
  fp_edit_job *job = rewriter->job;
  const fp_region_origin *origin = region->origin;
  fp_text_range span = fp_text_range_of(&rewriter->listing, origin->first);
  if (!holds_respelt(self, span))
    return;
  job->real_risks = real_risks(self, origin->function->name);
  if (job->real_risks.folded)
    return;
  mark_loops(self, rewriter->listing.file, region, span);
  size_t claims = rewriter->claims.count;
  fp_rewrite_nest(rewriter, region);
  fp_outcome own = {real_position(self, span.begin), real_position(self, span.end),
                    fp_arena_adopt(&job->arena, fp_text_finish(&job->summary)), job->findings,
                    .claim = claims};
  job->findings = (fp_finding_list){0};
  job->arena.failed |= !own.summary;
  if (rewriter->claims.count > claims) {
    own.edit = rewriter->claims.items[claims].edit;
    own.edit.begin = real_offset(self->statements, own.edit.begin);
    own.edit.end = real_offset(self->statements, own.edit.end);
    own.said = rewriter->announcements.items[claims];
  }
  FP_PUSH(&job->arena, *self->outcomes, own);
}

static bool rewrite_all(fp_file *file, const fp_unit *unit, void *data, fp_error *error)
{
  const respelt_file *self = data;
  fp_edit_job *job = self->real->job;
  fp_outcome_list *outcomes = self->outcomes;
  fp_rewriter rewriter = {.job = job, .listing = fp_listing_read(file)};
  rewriter.words = fp_vocabulary_of(&rewriter.listing);
  job->parsed = self->text;
  job->respelt = self->statements;
  job->tests = self->tests;
  job->line_numbers = fp_line_numbers_read(file, &job->arena);
  for (size_t r = 0; r < unit->regions.count; r++)
    rewrite_nest(self, &rewriter, unit->regions.items[r]);
  for (size_t s = 0; s < unit->skipped.count; s++)
    FP_PUSH(
        &job->arena, self->real->later_obstacles,
        (fp_finding){unit->skipped.items[s].position,
                     .text = fp_arena_printf(&job->arena, "%s", unit->skipped.items[s].reason)});
  fp_check_claims(job, file, rewriter.claims);
  size_t kept = 0;
  for (size_t i = 0; i < outcomes->count; i++) {
    fp_outcome each = outcomes->items[i];
    bool is_claimed = each.edit.text && each.claim < rewriter.claims.count;
    if (!is_claimed || !rewriter.claims.items[each.claim].flaw)
      outcomes->items[kept++] = each;
  }
  outcomes->count = kept;
  job->arena.failed |= file->arena.failed;
  return !job->arena.failed || fp_fail_memory(error);
}

static bool respell_more(fp_file *file, const fp_unit *unit, void *data, fp_error *error)
{
  (void)unit, (void)error;
  fp_listing listing = fp_listing_read(file);
  respell(data, &listing);
  return true;
}

static bool parse(respelt_file *self, bool is_last)
{
  const fp_file *real = self->real->listing.file;
  fp_source source = *real->source;
  source.contents = self->text;
  source.skips_regions = !is_last;
  source.use = is_last ? rewrite_all : respell_more;
  source.data = self;
  fp_unit unit = {0};
  fp_error ignored = {0};
  bool done = !real->arena.failed &&
              fp_source_read(self->isl, &source, real->options, &unit, NULL, &ignored);
  fp_unit_clear(&unit);
  return done;
}

static void rewrite_file(respelt_file *file)
{
  fp_rewriter *self = file->real;
  fp_edit_job *job = self->job, real = *job;
  if (!file->statements.count || strpbrk(self->listing.text, "\1\2"))
    return;
  file->isl = fp_isl_context_new();
  bool done = file->isl != NULL;
  while (done && !file->is_finished)
    done = parse(file, false);
  job->summary = (fp_text){0};
  job->findings = (fp_finding_list){0};
  if (!done || !parse(file, true))
    file->outcomes->count = self->later_obstacles.count = 0;
  isl_ctx_free(file->isl);
  free(fp_text_finish(&job->summary));
  real.arena = job->arena;
  *job = real;
}

void fp_rewrite_respelt(fp_rewriter *self, const fp_unit *unit)
{
  respelt_file file = {self, &self->of_skipped, .text = self->listing.text,
                       .real_lines = self->job->line_numbers};
  respelt_file scalars = file;
  scalars.outcomes = &self->of_modelled;
  scalars.is_finished = true;
  fp_respelling_list found = fp_respell_scalars(&self->listing, unit);
  if (found.count)
    apply(&scalars, found);
  rewrite_file(&scalars);
  self->later_obstacles.count = 0;
  respell(&file, &self->listing);
  rewrite_file(&file);
}
