#include "c/source/pragmas.h"

#include "c/source/origin.h"

typedef struct {
  fp_file *file;
  unsigned offset;
} place;

static const char *macro_body(const char *name, void *user)
{
  const place *at = user;
  return fp_macro_body(at->file, name, at->offset);
}

static unsigned end_offset(const fp_syntax *node)
{
  unsigned offset = 0;
  clang_getExpansionLocation(clang_getRangeEnd(clang_getCursorExtent(node->cursor)), NULL, NULL,
                             NULL, &offset);
  return offset;
}

/* Return the child or deeper node that starts next after "offset", unless one ends before that. */
static const fp_syntax *next_node(const fp_syntax *node, unsigned offset)
{
  for (size_t i = 0; i < node->children.count; i++) {
    const fp_syntax *child = node->children.items[i];
    if (fp_offset_of(child) >= offset)
      return child;
    if (end_offset(child) > offset)
      return next_node(child, offset);
  }
  return NULL;
}

/* Count the loops that the macro at "offset" makes, and keep the last. */
static unsigned loops_at(const fp_syntax *node, unsigned offset, const fp_syntax **loop)
{
  unsigned count = fp_is_loop(node) && fp_offset_of(node) == offset;
  if (count)
    *loop = node;
  for (size_t i = 0; node->has_loop && i < node->children.count; i++)
    count += loops_at(node->children.items[i], offset, loop);
  return count;
}

static const fp_syntax *loop_below(const fp_syntax *body, unsigned offset, fp_error *error)
{
  const fp_syntax *node = NULL;
  if (body && loops_at(body, offset, &node) > 1) {
    fp_fail(error, FP_BAD_INPUT, "its macro makes several loops; put it above the macro instead");
    return NULL;
  }
  if (body && !node)
    node = next_node(body, offset);
  while (node && node->kind == CXCursor_UnexposedStmt && node->children.count == 1)
    node = node->children.items[0];
  if (node && fp_is_loop(node))
    return node;
  fp_fail(error, FP_BAD_INPUT, "it must be directly above a loop");
  return NULL;
}

static const fp_symbol *function_around(const fp_file *file, unsigned offset)
{
  for (size_t i = 0; i < file->functions.count; i++) {
    const fp_syntax *body = file->functions.items[i]->definition;
    if (fp_offset_of(body) <= offset && offset < end_offset(body))
      return file->functions.items[i];
  }
  return NULL;
}

static fp_loop_pragma *pragma_above(const fp_file *file, const fp_syntax *loop)
{
  for (size_t i = 0; i < file->pragmas.count; i++)
    if (file->pragmas.items[i].loop == loop)
      return &file->pragmas.items[i];
  return NULL;
}

/* A pragma in or above a rewritten nest has been carried out already. */
static bool is_spent(const fp_file *file, const fp_syntax *node, unsigned offset)
{
  for (size_t i = 0; node->has_loop && i < node->children.count; i++) {
    const fp_syntax *child = node->children.items[i];
    if (end_offset(child) > offset)
      return fp_is_rewritten(file, child) ||
             (fp_offset_of(child) < offset && is_spent(file, child, offset));
  }
  return false;
}

static bool read_pragma(fp_file *file, fp_directive directive, fp_error *error)
{
  const fp_symbol *function = function_around(file, directive.offset);
  if (function && is_spent(file, function->definition, directive.offset))
    return true;
  fp_loop_pragma added = {.position = directive.position, .function = function};
  added.loop = loop_below(function ? function->definition : NULL, directive.offset, error);
  if (!added.loop)
    return false;
  if (!pragma_above(file, added.loop) && !FP_PUSH(&file->arena, file->pragmas, added))
    return fp_fail_memory(error);
  fp_loop_pragma *pragma = pragma_above(file, added.loop);
  fp_macros macros = {macro_body, &(place){file, directive.offset}};
  if (!fp_pragma_parse(&pragma->clauses, directive.text, &macros, &file->arena, error))
    return false;
  pragma->assumptions =
      FP_NEW_ARRAY(&file->arena, struct fp_assumption, pragma->clauses.assumed.count + 1);
  return pragma->assumptions || fp_fail_memory(error);
}

bool fp_read_pragmas(fp_file *file, fp_directives directives, fp_error *error)
{
  for (size_t i = 0; i < directives.count; i++) {
    fp_position at = directives.items[i].position;
    fp_error cause = {0};
    if (!read_pragma(file, directives.items[i], &cause))
      return fp_fail(error, FP_BAD_INPUT, "%s:%u:%u: error: #pragma footprint: %s", file->path,
                     at.line, at.column, cause.message);
  }
  return !file->arena.failed || fp_fail_memory(error);
}

static bool overlaps(const fp_loop_pragma *pragma, size_t first, size_t last)
{
  return pragma->loop->first <= last && first <= pragma->loop->last;
}

fp_request fp_request_of(const fp_file *file, const fp_syntax *loop)
{
  const fp_loop_pragma *own = pragma_above(file, loop);
  fp_request request = own ? own->clauses.request : (fp_request){0};
  for (size_t i = 0; i < file->pragmas.count; i++)
    request.is_off |= file->pragmas.items[i].clauses.request.is_off &&
                      overlaps(&file->pragmas.items[i], loop->first, loop->first);
  return request;
}

void fp_apply_pragmas(fp_file *file, fp_region *region, size_t first, size_t last)
{
  for (size_t i = 0; i < file->pragmas.count; i++) {
    const fp_loop_pragma *pragma = &file->pragmas.items[i];
    for (size_t s = 0; overlaps(pragma, first, last) && s < pragma->clauses.assumed.count; s++)
      fp_region_assume(region, pragma->clauses.assumed.items[s]);
  }
}

void fp_settle_pragmas(fp_file *file, fp_region *region, size_t first, size_t last)
{
  for (size_t i = 0; i < file->pragmas.count; i++) {
    fp_loop_pragma *pragma = &file->pragmas.items[i];
    if (!overlaps(pragma, first, last))
      continue;
    pragma->is_modelled |= first <= pragma->loop->first;
    for (size_t s = 0; s < pragma->clauses.assumed.count; s++) {
      const char *refusal = fp_region_assume(region, pragma->clauses.assumed.items[s]);
      pragma->assumptions[s].is_used |= !refusal;
      if (refusal)
        pragma->assumptions[s].refusal = fp_arena_printf(&file->arena, "%s", refusal);
    }
  }
}

static const char *why_not_modelled(fp_file *file, const fp_loop_pragma *pragma)
{
  if (pragma->obstacle)
    return fp_arena_printf(&file->arena, "the loop cannot be modelled: %s", pragma->obstacle);
  return "the loop touches no array, or is outside '#pragma scop'";
}

void fp_note_obstacle(fp_file *file, const fp_syntax *loop, const char *reason)
{
  fp_loop_pragma *pragma = pragma_above(file, loop);
  if (pragma)
    pragma->obstacle = fp_arena_printf(&file->arena, "%s", reason);
}

bool fp_warn_of_pragmas(fp_file *file, const fp_symbol *function, fp_unit *unit)
{
  for (size_t i = 0; i < file->pragmas.count; i++) {
    const fp_loop_pragma *pragma = &file->pragmas.items[i];
    if (pragma->function != function)
      continue;
    if (pragma->clauses.request.tile_count && !pragma->is_modelled)
      fp_unit_warn(unit, file->path, pragma->position,
                   fp_not_applied(&file->arena, "tile", why_not_modelled(file, pragma)));
    for (size_t s = 0; s < pragma->clauses.assumed.count; s++) {
      const char *why = pragma->assumptions[s].refusal;
      if (pragma->assumptions[s].is_used)
        continue;
      fp_unit_warn(
          unit, file->path, pragma->position,
          fp_not_applied(&file->arena, "assume", why ? why : why_not_modelled(file, pragma)));
      if (!why)
        break;
    }
  }
  return !unit->arena.failed;
}
