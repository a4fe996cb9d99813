/* The block that replaces a nest: a comment, the checks, the new loops, and the original loops for
 * when a check fails. All that is new needs GCC's dialect, so other compilers get the original. */
#include "emit/premises.h"
#include "emit/printer.h"

#include "support/budget.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TREE_BUDGET = 40000000, BUFFER_ALIGNMENT = 64, MOST_ON_STACK = 2048 };

/* Scalars and buffers. */

static bool is_local(const fp_printer *p, const fp_array *scalar)
{
  return fp_is_declared_in(scalar->origin, p->nest->origin->first);
}

static void name_variables(fp_printer *p)
{
  const fp_region *region = p->region;
  p->scalars = FP_NEW_ARRAY(&p->arena, const char *, region->scalars.count + 1);
  p->buffers = FP_NEW_ARRAY(&p->arena, const char *, p->plan->buffers.count + 1);
  for (size_t i = 0; p->scalars && i < region->scalars.count; i++) {
    const char *name = ((const fp_symbol *)region->scalars.items[i]->origin)->name;
    if (fp_is_in_scope(p, name))
      name = fp_new_name(p, name);
    FP_PUSH(&p->arena, p->names, p->scalars[i] = name);
  }
  for (size_t i = 0; p->buffers && i < p->plan->buffers.count; i++)
    p->buffers[i] = fp_new_name(p, p->plan->buffers.items[i]->name);
}

static void declare_scalars(fp_printer *p)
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
}

static const char *extents_text(fp_printer *p, const fp_buffer *buffer, unsigned first)
{
  const char *text = "";
  for (unsigned d = first; d < buffer->rank; d++)
    text = FP_TEXT(p, "%s[%" PRId64 "]", text, buffer->extents[d]);
  return text;
}

static bool is_on_heap(const fp_buffer *buffer)
{
  int64_t bytes = buffer->like->element_bytes;
  for (unsigned d = 0; d < buffer->rank; d++)
    bytes *= buffer->extents[d];
  return bytes > MOST_ON_STACK;
}

/* Declare the buffers, and return the lines that allocate them and the names of those blocks. */
static fp_names declare_buffers(fp_printer *p, const char *flag, fp_names *blocks)
{
  fp_names allocations = {0};
  for (size_t i = 0; i < p->plan->buffers.count; i++) {
    const fp_buffer *buffer = p->plan->buffers.items[i];
    const char *type = fp_type_text(p->nest->listing, buffer->like->origin);
    const char *extents = extents_text(p, buffer, 0);
    if (!buffer->rank) {
      fp_line(p, "__attribute__((__unused__)) %s %s = 0;", type, p->buffers[i]);
      continue;
    }
    if (!is_on_heap(buffer)) {
      fp_line(p, "%s %s%s __attribute__((__aligned__(%d), __unused__))%s;", type, p->buffers[i],
              extents, BUFFER_ALIGNMENT, buffer->like->rank ? "" : " = {0}");
      continue;
    }
    const char *block = fp_new_name(p, FP_TEXT(p, "%s_memory", p->buffers[i]));
    FP_PUSH(&p->arena, *blocks, block);
    FP_PUSH(&p->arena, allocations,
            FP_TEXT(p, "char *%s = %s ? __builtin_malloc(sizeof(%s%s) + %d) : 0;", block, flag,
                    type, extents, BUFFER_ALIGNMENT - 1));
    fp_line(p, buffer->rank > 1 ? "%s (*%s)%s =" : "%s *%s%s =", type, p->buffers[i],
            extents_text(p, buffer, 1));
    fp_line(p, "%s%s(void *)(%s + (-(__UINTPTR_TYPE__)%s & %d));", p->step, p->step, block, block,
            BUFFER_ALIGNMENT - 1);
  }
  return allocations;
}

/* Macros. */

static void define_hints(fp_printer *p, const char *vector, const char *scalar, const char *load)
{
  if (p->helpers[FP_VECTOR_LOOP])
    fp_line(p, "#define %s%s", p->helpers[FP_VECTOR_LOOP], vector);
  if (p->helpers[FP_SCALAR_LOOP])
    fp_line(p, "#define %s%s", p->helpers[FP_SCALAR_LOOP], scalar);
  if (p->helpers[FP_LOAD])
    fp_line(p, "#define %s%s", p->helpers[FP_LOAD], load);
}

static void define_helpers(fp_printer *p)
{
  static const char *const bodies[] = {"(a, b) ((a) < (b) ? (a) : (b))",
                                       "(a, b) ((a) > (b) ? (a) : (b))",
                                       "(a, b) (((a) < 0 ? (a) - (b) + 1 : (a)) / (b))"};
  for (size_t i = 0; i < FP_LENGTH(bodies); i++)
    if (p->helpers[i])
      fp_line(p, "#define %s%s", p->helpers[i], bodies[i]);
  if (!p->helpers[FP_VECTOR_LOOP] && !p->helpers[FP_SCALAR_LOOP] && !p->helpers[FP_LOAD])
    return;
  fp_line(p, "#ifdef __clang__");
  define_hints(p, " _Pragma(\"clang loop vectorize(assume_safety) unroll(disable)\")",
               " _Pragma(\"clang loop vectorize(disable)\")",
               "(a) (*(volatile __typeof__(a) *)&(a)) /* never part of a gather */");
  fp_line(p, "#else");
  define_hints(p, " _Pragma(\"GCC ivdep\")", "", "(a) (a)");
  fp_line(p, "#endif");
}

/* The block. */

typedef struct {
  const char *flag, *loops, *overlap;
  fp_names conditions, allocations, blocks;
} parts;

static parts print_parts(fp_printer *p)
{
  parts all = {.flag = fp_new_name(p, "use_new_loops")};
  p->depth = 2;
  all.allocations = declare_buffers(p, all.flag, &all.blocks);
  declare_scalars(p);
  isl_ast_node *tree = fp_build_tree(p);
  fp_print_tree(p, tree);
  isl_ast_node_free(tree);
  fp_print_final_values(p);
  all.loops = fp_take_output(p);
  p->depth = 1;
  if (p->may_overlap)
    fp_print_overlap_check(p, all.flag);
  all.overlap = fp_take_output(p);
  all.conditions = fp_size_conditions(p);
  if (!all.conditions.count)
    FP_PUSH(&p->arena, all.conditions, "1");
  return all;
}

static void free_blocks(fp_printer *p, const parts *all)
{
  for (size_t i = 0; i < all->blocks.count; i++)
    fp_line(p, "__builtin_free(%s);", all->blocks.items[i]);
}

static void ignore(fp_printer *p, const char *warning)
{
  fp_line(p, "#pragma GCC diagnostic ignored \"-W%s\"", warning);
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
  bool is_hushed = p->has_full_tile || shadows || converts;
  if (is_hushed)
    fp_line(p, "#pragma GCC diagnostic push");
  if (shadows)
    ignore(p, "shadow");
  if (converts) {
    ignore(p, "conversion");
    ignore(p, "sign-conversion");
  }
  if (p->has_full_tile) {
    fp_line(p, "#ifndef __clang__");
    ignore(p, "aggressive-loop-optimizations");
    ignore(p, "array-bounds");
    fp_line(p, "#endif");
  }
  fp_text_printf(&p->out, "%s", loops);
  if (is_hushed)
    fp_line(p, "#pragma GCC diagnostic pop");
}

static void print_new_branch(fp_printer *p, const parts *all)
{
  fp_names conditions = fp_print_premises(p);
  for (size_t i = 0; i < all->conditions.count; i++)
    FP_PUSH(&p->arena, conditions, all->conditions.items[i]);
  fp_declare_entry_values(p);
  fp_wrapped(p, FP_TEXT(p, "int %s = ", all->flag), conditions, " &&", ";");
  fp_text_printf(&p->out, "%s", all->overlap);
  for (size_t i = 0; i < all->allocations.count; i++)
    fp_line(p, "%s", all->allocations.items[i]);
  if (all->blocks.count)
    fp_wrapped(p, FP_TEXT(p, "%s = ", all->flag), all->blocks, " &&", " != 0;");
  if (all->blocks.count > 1) {
    fp_open(p, FP_TEXT(p, "if (!%s)", all->flag));
    free_blocks(p, all);
    fp_close(p);
  }
  fp_open(p, FP_TEXT(p, "if (%s)", all->flag));
  print_loops(p, all->loops);
  free_blocks(p, all);
  p->depth--;
  fp_line(p, "} else");
}

static const char *original_text(fp_printer *p)
{
  const fp_written_nest *nest = p->nest;
  const char *text = "";
  unsigned begin = nest->pragmas.begin;
  for (size_t i = 0; i < nest->raised.count; begin = nest->raised.items[i++].end)
    text = FP_TEXT(p, "%s%s/* This declaration is now above. */", text,
                   fp_span_text(nest->listing, (fp_span){begin, nest->raised.items[i].begin}));
  return FP_TEXT(p, "%s%s", text, fp_span_text(nest->listing, (fp_span){begin, nest->span.end}));
}

static void print_block(fp_printer *p, const parts *all)
{
  fp_span pragmas = p->nest->pragmas;
  fp_text_printf(&p->out, "%s", pragmas.begin < pragmas.end ? p->margin : "");
  for (size_t i = 0; i < p->nest->raised.count; i++)
    fp_text_printf(&p->out, "%s%s%s", fp_span_text(p->nest->listing, p->nest->raised.items[i]),
                   p->newline, p->margin);
  fp_text_printf(&p->out, "{%s", p->newline);
  p->depth = 1;
  fp_comment(p, FP_TEXT(p, "%s %s. The original loops follow, for when %sthe sizes do not suit.",
                        &FP_REWRITTEN_MARK[strlen("/* ")], p->plan->decisions.items[0].text,
                        p->may_overlap ? "arrays overlap or " : ""));
  fp_line(p, "#ifdef __GNUC__");
  define_helpers(p);
  print_new_branch(p, all);
  for (size_t i = 0; i < FP_HELPERS; i++)
    if (p->helpers[i])
      fp_line(p, "#undef %s", p->helpers[i]);
  fp_line(p, "#endif");
  fp_open(p, "");
  const char *original = original_text(p);
  fp_line(p, "%s", fp_reindented(p, original + strspn(original, " \t"), p->nest->span.begin));
  fp_close(p);
  fp_text_printf(&p->out, "%s}", p->margin);
}

const char *fp_rewritten_text(const fp_written_nest *nest, const fp_plan *plan, fp_arena *arena,
                              const char **obstacle)
{
  fp_printer p = {.nest = nest, .region = nest->region, .plan = plan, .size_limit = FP_MAX_SIZE};
  fp_match_layout(&p);
  name_variables(&p);
  fp_name_entry_values(&p);
  p.may_overlap = fp_needs_overlap_check(&p);
  fp_budget budget = fp_budget_begin(p.region->isl, TREE_BUDGET);
  p.sizes = fp_suitable_sizes(&p);
  p.outside = isl_ast_build_from_context(
      isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(p.sizes))));
  parts all = p.arena.failed ? (parts){0} : print_parts(&p);
  if (!fp_budget_end(budget) || p.arena.failed)
    p.obstacle = "its new loops could not be generated within the budget";
  if (!p.obstacle)
    print_block(&p, &all);
  const char *text = fp_arena_printf(arena, "%s", fp_take_output(&p));
  *obstacle = p.obstacle ? fp_arena_printf(arena, "%s", p.obstacle) : NULL;
  arena->failed |= p.arena.failed;
  fp_free_instances(&p);
  isl_ast_build_free(p.outside);
  isl_set_free(p.sizes);
  fp_arena_clear(&p.arena);
  return *obstacle ? NULL : text;
}
