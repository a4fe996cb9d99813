/* The block that replaces a nest: a comment, the checks, the new loops, and the original loops for
 * when a check fails. All that is new needs GCC's dialect, so other compilers get the original. */
#include "c/emit/premises.h"
#include "c/emit/products.h"
#include "optimize/loops/buffer_pool.h"

#include "region/difficulty.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Scalars. */

static bool is_local(const fp_printer *p, const fp_array *scalar)
{
  return fp_is_declared_in(scalar->origin, p->nest->origin->first);
}

/* A local is declared around all the new loops, and so before its place in the source. */
static bool hides_earlier_name(const fp_printer *p, const fp_array *scalar)
{
  const fp_symbol *variable = scalar->origin;
  unsigned declared = 0;
  clang_getExpansionLocation(clang_getCursorLocation(variable->cursor), NULL, NULL, NULL,
                             &declared);
  for (const fp_token *token = fp_token_at(p->nest->listing, p->nest->span.begin);
       *token->text && token->span.begin < declared; token++)
    if (fp_token_is(token, variable->name))
      return is_local(p, scalar);
  return false;
}

static void name_variables(fp_printer *p)
{
  const fp_region *region = p->region;
  p->scalars = FP_NEW_ARRAY(&p->arena, const char *, region->scalars.count + 1);
  for (size_t i = 0; p->scalars && i < region->scalars.count; i++) {
    const char *name = ((const fp_symbol *)region->scalars.items[i]->origin)->name;
    if (fp_is_in_scope(p, name) || hides_earlier_name(p, region->scalars.items[i]))
      name = fp_new_name(p, name);
    FP_PUSH(&p->arena, p->names, p->scalars[i] = name);
  }
  fp_place_buffers(p);
}

static void declare_locals(fp_printer *p)
{
  const fp_reference_list *references = &p->region->scalar_references;
  for (size_t i = 0; i < p->region->scalars.count; i++) {
    const fp_array *scalar = p->region->scalars.items[i];
    bool is_used = false;
    for (size_t r = 0; r < references->count; r++)
      is_used |= references->items[r]->array == scalar &&
                 !fp_redirection_of(p->plan, references->items[r]);
    if (is_used && is_local(p, scalar))
      fp_line(p, "__attribute__((__unused__)) %s %s = 0;",
              fp_type_text(p->nest->listing, scalar->origin), p->scalars[i]);
  }
  for (size_t i = 0; i < p->nest->arrays.count; i++)
    fp_line(p, "__attribute__((__unused__)) %s;", fp_temporary_text(p, &p->nest->arrays.items[i]));
}

/* Macros. */

static void define(fp_printer *p, fp_helper helper, const char *body)
{
  if (p->helpers[helper])
    fp_line(p, "#define %s%s", p->helpers[helper], body);
}

/* Under these flags Clang vectorises next to nothing, and no macro shows them. */
static bool hinders_vectors(const fp_printer *p)
{
  static const char *const flags[] = {"-Og",
                                      "-fextend-variable-liveness",
                                      "-fextend-variable-liveness=all",
                                      "-mno-implicit-float",
                                      "-ftrapv",
                                      "-ftrapping-math",
                                      "-frounding-math",
                                      "-ffp-model=strict",
                                      "-ffp-exception-behavior=strict",
                                      "-ffp-exception-behavior=maytrap"};
  for (size_t f = 0; f < FP_LENGTH(flags); f++)
    if (fp_has_flag(p, flags[f]))
      return true;
  return false;
}

/* Clang expands macros in its loop pragmas. It also warns if it cannot vectorise a marked loop, as
 * without vector registers, or with the branches and counters of instrumentation. */
static void define_hints(fp_printer *p)
{
  fp_line(p, "#ifndef __clang__");
  define(p, FP_VECTOR_LOOP, " _Pragma(\"GCC ivdep\")");
  define(p, FP_SCALAR_LOOP, "");
  define(p, FP_NEXT_TRIP, "");
  define(p, FP_LOAD, "(a) (a)");
  fp_line(p, "#elif defined vectorize || defined assume_safety || defined unroll || "
             "defined disable || \\");
  fp_line(p, "%sdefined __OPTIMIZE_SIZE__ || \\", p->step);
  fp_line(p,
          "%s__has_feature(undefined_behavior_sanitizer) || "
          "defined __LLVM_INSTR_PROFILE_GENERATE || \\",
          p->step);
  fp_line(p,
          "%s!(defined __SSE2__ || defined __ARM_NEON || defined __VSX__ || "
          "defined __riscv_v)",
          p->step);
  define(p, FP_VECTOR_LOOP, "");
  define(p, FP_SCALAR_LOOP, " _Pragma(\"clang loop vectorize_width(1)\")");
  define(p, FP_NEXT_TRIP, "");
  define(p, FP_LOAD, "(a) (a)");
  fp_line(p, "#else");
  define(p, FP_VECTOR_LOOP,
         hinders_vectors(p) || fp_is_kept_small(p->nest->listing->file, p->nest->origin->function)
             ? ""
             : " _Pragma(\"clang loop vectorize(assume_safety) unroll(disable)\")");
  define(p, FP_SCALAR_LOOP, " _Pragma(\"clang loop vectorize(disable)\")");
  define(p, FP_NEXT_TRIP, " (void)__builtin_annotation(0, \"\");");
  define(p, FP_LOAD, "(a) (*(volatile __typeof__(a) *)&(a)) /* never part of a gather */");
  fp_line(p, "#endif");
}

static void define_rarely(fp_printer *p)
{
  fp_line(
      p, "#if __GNUC__ >= 9 && !defined __clang__ /* it takes the deepest loop for the hottest */");
  define(p, FP_RARELY,
         "(a, b) (__builtin_expect_with_probability((long)(a), 1L, 1 / (double)(b)) != 0)");
  fp_line(p, "#else");
  define(p, FP_RARELY, "(a, b) (a)");
  fp_line(p, "#endif");
}

static void define_helpers(fp_printer *p)
{
  static const char *const bodies[] = {"(a, b) ((a) < (b) ? (a) : (b))",
                                       "(a, b) ((a) > (b) ? (a) : (b))",
                                       "(a, b) (((a) < 0 ? (a) - (b) + 1 : (a)) / (b))"};
  for (fp_helper helper = 0; helper < FP_LENGTH(bodies); helper++)
    define(p, helper, bodies[helper]);
  if (p->helpers[FP_VECTOR_LOOP] || p->helpers[FP_SCALAR_LOOP] || p->helpers[FP_LOAD])
    define_hints(p);
  if (p->helpers[FP_RARELY])
    define_rarely(p);
}

/* The block. */

typedef struct {
  const char *flag, *loops, *overlap;
  const char *hint; /* the flag, such that the original loops seem as hot as the new; or NULL */
  fp_names conditions;
} parts;

static bool declares_in_for(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (declares_in_for(node->children.items[i]))
      return true;
  return node->kind == CXCursor_ForStmt && node->children.count > 1 &&
         node->children.items[0]->kind == CXCursor_DeclStmt;
}

/* In C89 the counters get a block, as they may hide the variables that get final values. */
static const char *loops_text(fp_printer *p)
{
  p->depth = 2 + p->is_c89;
  isl_ast_node *tree = fp_build_tree(p);
  fp_print_tree(p, tree);
  isl_ast_node_free(tree);
  const char *loops = fp_take_output(p);
  p->depth = 2;
  fp_declare_buffers(p);
  declare_locals(p);
  fp_define_rounding(p);
  fp_declare_opaque_zero(p);
  if (p->is_c89)
    fp_open(p, "");
  fp_declare_counters(p);
  fp_text_printf(&p->out, "%s", loops);
  if (p->is_c89)
    fp_close(p);
  fp_print_final_values(p);
  return fp_take_output(p);
}

/* Return NULL, or the warning of the user's that new loops would bring and no pragma could stop. */
static const char *warned_of(const fp_printer *p)
{
  const fp_source *source = p->nest->listing->file->source;
  for (int i = 0; i < source->flag_count; i++) {
    const char *flag = source->flags[i];
    bool limits_frame =
        strstr(flag, "-Wframe-larger-than=") == flag || strstr(flag, "-Wstack-usage=") == flag;
    if (limits_frame && strtol(strchr(flag, '=') + 1, NULL, 10) < 2L * FP_MAX_STACK_BYTES)
      return "new loops could take more of the stack than a warning option allows";
  }
  CXCursor definition = clang_getCursorDefinition(p->nest->origin->function->cursor);
  return fp_has_flag(p, "-Winline") && clang_Cursor_isFunctionInlined(definition)
             ? "its function would grow too large to inline, of which -Winline warns"
             : NULL;
}

static parts print_parts(fp_printer *p)
{
  parts all = {.flag = fp_new_name(p, "use_new_loops")};
  all.loops = loops_text(p);
  unsigned added = fp_added_depth(p);
  all.hint = added ? fp_rarely(p, all.flag, added) : NULL;
  p->depth = 1;
  if (p->may_overlap)
    fp_print_overlap_check(p, all.flag);
  fp_print_inspectors(p, all.flag);
  all.overlap = fp_take_output(p);
  all.conditions = fp_size_conditions(p);
  if (!all.conditions.count)
    FP_PUSH(&p->arena, all.conditions, "1");
  return all;
}

/* Iterators are declared again, from int values that the guard keeps in range. In a build whose
 * arrays are smaller than a tile, GCC warns of full tiles that never run. */
static void print_loops(fp_printer *p, const char *loops)
{
  bool shadows = p->nest->origin->walkers.count, converts = shadows;
  for (size_t i = 0; i < p->region->loops.count; i++) {
    const fp_symbol *iterator = p->region->loops.items[i]->origin;
    shadows |= !fp_is_declared_in(iterator, p->nest->origin->first);
    converts |= iterator->type.is_unsigned || iterator->type.bytes < sizeof(int);
  }
  for (size_t i = 0; i < p->nest->origin->parameters.count; i++)
    converts |= p->nest->origin->parameters.items[i]->is_derived;
  bool widens = p->is_c89 && strstr(loops, "long long");
  fp_line(p, "#pragma GCC diagnostic push");
  fp_quiet_respelt(p);
  if (shadows)
    fp_ignore_warning(p, "shadow");
  if (converts || p->plan->reorders_reductions) {
    fp_ignore_warning(p, "conversion");
    fp_ignore_warning(p, "sign-conversion");
  }
  if (widens)
    fp_ignore_warning(p, "long-long");
  fp_line(p, "#ifdef __clang__");
  fp_ignore_warning(p, "pass-failed");
  fp_ignore_warning(p, "used-but-marked-unused");
  fp_line(p, "#else");
  fp_ignore_warning(p, "aggressive-loop-optimizations");
  fp_ignore_warning(p, "array-bounds");
  fp_ignore_warning(p, "strict-overflow");
  fp_line(p, "#endif");
  fp_text_printf(&p->out, "%s", loops);
  fp_line(p, "#pragma GCC diagnostic pop");
}

/* A narrow size may be compared with a macro that lies beyond its range, and a macro with the very
 * variable that it stands for. Two sizes may be of different enumerations. In C89, commas take the
 * place of declarations in the heads of loops.
 */
static bool quiet_new_branch(fp_printer *p)
{
  bool is_narrow = false, has_alias = false;
  size_t enumerated = 0;
  for (size_t i = 0; i < p->region->parameters.count; i++) {
    const fp_symbol *size = p->nest->origin->parameters.items[i];
    is_narrow |= size->type.bytes < sizeof(int);
    enumerated += size->kind == FP_CONSTANT ||
                  clang_getCanonicalType(clang_getCursorType(size->cursor)).kind == CXType_Enum;
  }
  for (size_t i = 0; i < p->nest->premises.count; i++)
    has_alias |= p->nest->premises.items[i].kind == FP_HAS_VALUE_NOW;
  if (!is_narrow && !has_alias && enumerated < 2 && !p->is_c89)
    return false;
  fp_line(p, "#pragma GCC diagnostic push");
  if (enumerated > 1)
    fp_ignore_warning(p, "enum-compare");
  if (has_alias)
    fp_ignore_warning(p, "tautological-compare");
  if (!is_narrow && !p->is_c89)
    return true;
  fp_line(p, "#ifdef __clang__");
  if (p->is_c89)
    fp_ignore_warning(p, "comma");
  if (is_narrow) {
    fp_ignore_warning(p, "tautological-constant-compare");
    fp_line(p, "#else");
    fp_ignore_warning(p, "bool-compare");
  }
  fp_line(p, "#endif");
  if (is_narrow)
    fp_ignore_warning(p, "type-limits");
  return true;
}

static void print_new_branch(fp_printer *p, const parts *all)
{
  bool is_quieted = quiet_new_branch(p);
  fp_names conditions = fp_print_premises(p);
  for (size_t i = 0; i < all->conditions.count; i++)
    FP_PUSH(&p->arena, conditions, all->conditions.items[i]);
  fp_declare_entry_values(p);
  fp_wrapped(p, FP_TEXT(p, "int %s = ", all->flag), conditions, " &&", ";");
  fp_declare_counters(p);
  fp_declare_pool(p);
  fp_exclude_other_rounding(p, all->flag);
  fp_text_printf(&p->out, "%s", all->overlap);
  fp_claim_slot(p, all->flag);
  if (all->hint)
    fp_line(p, "%s = %s;", all->flag, all->hint);
  fp_open(p, FP_TEXT(p, "if (%s)", all->flag));
  print_loops(p, all->loops);
  fp_release_slot(p);
  if (is_quieted)
    fp_line(p, "#pragma GCC diagnostic pop");
  p->depth--;
  fp_line(p, "} else");
}

/* Return the text of "span" as the user wrote it. */
static const char *real_text(fp_printer *p, fp_text_range span)
{
  const char *text = "";
  for (size_t i = 0; i < p->respelt.count; i++) {
    const fp_respelt *own = &p->respelt.items[i];
    if (own->span.begin < span.begin || own->span.begin >= span.end)
      continue;
    text = FP_TEXT(p, "%s%s%s", text, fp_quoted(p, (fp_text_range){span.begin, own->span.begin}),
                   own->real_text);
    span.begin = own->span.end;
  }
  return span.begin < span.end ? FP_TEXT(p, "%s%s", text, fp_quoted(p, span)) : text;
}

static const char *original_text(fp_printer *p)
{
  const fp_written_nest *nest = p->nest;
  const char *text = fp_span_text(nest->listing, nest->pragmas);
  text += strspn(text, " \t");
  unsigned begin = nest->span.begin;
  for (size_t i = 0; i < nest->raised.count; begin = nest->raised.items[i++].end)
    text = FP_TEXT(p, "%s%s/* This declaration is now above. */%s", text,
                   fp_quoted(p, (fp_text_range){begin, nest->raised.items[i].begin}),
                   fp_line_breaks_in(p, nest->raised.items[i]));
  return FP_TEXT(p, "%s%s", text, real_text(p, (fp_text_range){begin, nest->span.end}));
}

/* With the nest there twice, GCC may lose sight of why a variable is set whenever it is read. */
static void allow_unset_scalars(fp_printer *p, bool starts)
{
  fp_line(p, "#if defined __GNUC__ && !defined __clang__");
  fp_line(p, "#pragma GCC diagnostic %s", starts ? "push" : "pop");
  if (starts)
    fp_ignore_warning(p, "maybe-uninitialized");
  fp_line(p, "#endif");
}

/* The block ends on the line on which the nest did. */
static void print_original(fp_printer *p, bool has_unset_scalar)
{
  const fp_written_nest *nest = p->nest;
  /* -Wmisleading-indentation looks only at a loop that starts its line. */
  bool follows_code = fp_follows_code(nest->listing->text, nest->pragmas.begin);
  if (!follows_code)
    fp_open(p, "");
  if (fp_reads_line_number(p->line_numbers, nest->span.begin, nest->span.end))
    fp_number_line(p, nest->pragmas.begin);
  fp_line(p, "%s%s", follows_code ? "{ " : "",
          fp_reindented(p, original_text(p), nest->span.begin));
  p->depth += follows_code;
  if (has_unset_scalar)
    allow_unset_scalars(p, false);
  if (fp_reads_line_number(p->line_numbers, nest->span.begin, SIZE_MAX)) {
    fp_number_line(p, nest->span.end);
    fp_text_printf(&p->out, "%s} }", p->margin);
    return;
  }
  fp_close(p);
  fp_text_printf(&p->out, "%s}", p->margin);
}

static void print_raised(fp_printer *p, fp_text_range declaration)
{
  if (fp_reads_line_number(p->line_numbers, declaration.begin, declaration.end)) {
    fp_text_printf(&p->out, "%s", p->newline);
    fp_number_line(p, declaration.begin);
    fp_text_printf(&p->out, "%s", p->margin);
  }
  fp_text_printf(&p->out, "%s%s%s", fp_quoted(p, declaration), p->newline, p->margin);
}

/* The builds that see the new loops. A condition may hold line breaks. */
static void print_builds(fp_printer *p)
{
  const char *conditions[] = {
      p->pool ? fp_pool_condition : NULL, fp_contraction_condition(p),
      fp_ordered_sum_condition(p),        fp_signed_zero_condition(p),
      fp_narrowing_condition(p),          p->nest->has_openmp ? "!defined _OPENMP" : NULL};
  const char *text = "";
  for (size_t i = 0; i < FP_LENGTH(conditions); i++)
    if (conditions[i])
      text = FP_TEXT(p, "%s &&\n%s", text, conditions[i]);
  fp_text_printf(&p->out, *text ? "#if defined __GNUC__" : "#ifdef __GNUC__");
  for (; *text; text++)
    if (*text == '\n')
      fp_text_printf(&p->out, " \\%s%s", p->newline, p->step);
    else
      fp_text_printf(&p->out, "%c", *text);
  fp_text_printf(&p->out, "%s", p->newline);
}

static void print_block(fp_printer *p, const parts *all)
{
  fp_text_range pragmas = p->nest->pragmas;
  fp_text_printf(&p->out, "%s", pragmas.begin < pragmas.end ? p->margin : "");
  for (size_t i = 0; i < p->nest->raised.count; i++)
    print_raised(p, p->nest->raised.items[i]);
  fp_text_printf(&p->out, "{%s", p->newline);
  p->depth = 1;
  fp_comment(p, FP_TEXT(p, "%s %s. The original loops follow, for when %sthe sizes do not suit.",
                        &FP_REWRITTEN_MARK[strlen("/* ")], p->plan->decisions.items[0].text,
                        p->may_overlap ? "arrays overlap or " : ""));
  bool has_unset_scalar = fp_names_unset_scalar(p->nest);
  if (has_unset_scalar)
    allow_unset_scalars(p, true);
  print_builds(p);
  define_helpers(p);
  print_new_branch(p, all);
  for (size_t i = 0; i < FP_HELPERS; i++)
    if (p->helpers[i])
      fp_line(p, "#undef %s", p->helpers[i]);
  fp_line(p, "#endif");
  print_original(p, has_unset_scalar);
}

static bool has_respelt_arithmetic(const fp_printer *p)
{
  for (size_t i = 0; i < p->respelt.count; i++) {
    const fp_respelt *own = &p->respelt.items[i];
    if (!own->keeps_arithmetic && own->span.begin >= p->nest->span.begin &&
        own->span.begin < p->nest->span.end)
      return true;
  }
  return false;
}

fp_new_block fp_write_block(fp_edit_job *job, fp_vocabulary words, const fp_written_nest *nest,
                            const fp_plan *plan)
{
  if (fp_holds_marks(nest))
    return (fp_new_block){.obstacle = "its text holds a control character"};
  fp_printer p = {.words = words,
                  .line_numbers = &job->line_numbers,
                  .respelt = job->respelt,
                  .tests = job->tests,
                  .nest = nest,
                  .region = nest->region,
                  .plan = plan,
                  .size_limit = FP_MAX_SIZE,
                  .is_c89 = !declares_in_for(nest->origin->first)};
  fp_match_layout(&p);
  name_variables(&p);
  fp_name_entry_values(&p);
  p.may_overlap = fp_needs_overlap_check(&p);
  p.may_alias = p.may_overlap || fp_may_point_to_pool(&p);
  fp_stage stage = fp_region_stage(p.region, nest->listing->file->options);
  fp_budget budget = fp_budget_begin(p.region->isl, ULONG_MAX);
  fp_find_products(&p);
  fp_check_folding(&p);
  fp_rounding_risks risks = fp_risks_in(nest->listing->file, nest->origin->function);
  fp_give_up(&p, fp_constant_obstacle(nest->listing->file, risks.folded));
  fp_give_up(&p, warned_of(&p));
  p.changes_contraction |= risks.fused || risks.summed || fp_has_complex_product(p.region);
  p.sums_products |= risks.summed || job->real_risks.summed;
  /* What GCC fuses in the user's spelling is not known. */
  p.changes_contraction |=
      job->real_risks.fused || job->real_risks.summed ||
      (has_respelt_arithmetic(&p) && fp_any_node(nest->origin->first, fp_is_floating_scaling));
  p.admitted = fp_suitable_sizes(&p, true);
  p.sizes = fp_suitable_sizes(&p, false);
  p.outside = isl_ast_build_from_context(
      isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(p.sizes))));
  parts all = p.arena.failed ? (parts){0} : print_parts(&p);
  bool is_done = fp_budget_end(budget) && !p.arena.failed;
  fp_overrun overrun = fp_stage_end(stage);
  if (!is_done || overrun.reason)
    p.obstacle = overrun.warning ? FP_TEXT(&p, "warning: %s", overrun.warning)
                                 : "its new loops could not be generated within the budget";
  fp_refuse_unseen_loops(&p);
  if (p.reorders_zeros)
    fp_give_up(&p, "new loops could change the sign of a zero from fmax or fmin; if that does not "
                   "matter, add '-- -fno-signed-zeros'");
  if (!p.obstacle)
    print_block(&p, &all);
  const char *text = fp_take_output(&p);
  fp_new_block block =
      p.obstacle ? (fp_new_block){.obstacle = fp_arena_printf(&job->arena, "%s", p.obstacle)}
                 : fp_unquoted(text, &job->arena);
  block.needs_no_signed_zeros = fp_signed_zero_condition(&p) != NULL;
  block.needs_no_contraction = fp_contraction_condition(&p) != NULL;
  job->arena.failed |= p.arena.failed;
  fp_free_instances(&p);
  isl_ast_build_free(p.outside);
  isl_set_free(p.sizes);
  isl_set_free(p.admitted);
  fp_arena_clear(&p.arena);
  return block;
}
