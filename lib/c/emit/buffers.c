/* Where a plan's buffers live: on the stack while they fit, and the others in a slot of the pool
 * that optimize/loops/buffer_pool.h describes.
 *
 * A function cannot define an object that files share, and a C99 inline function not even a static
 * one. So the assembler is told to define the pool in a COMDAT group, which the linker merges. A
 * common symbol would be shorter to write, but --warn-common reports those. */
#include "c/emit/printer.h"
#include "c/source/offload.h"

#include "optimize/loops/buffer_pool.h"
#include "optimize/loops/pack.h"

#include <inttypes.h>
#include <string.h>

static bool is_defined_as(const fp_listing *listing, const char *name, const char *value)
{
  size_t count = 0;
  const fp_definition *macro = fp_definitions_of(listing, name, &count);
  if (!macro)
    return false;
  fp_token_list tokens = fp_tokens_in(listing->file, clang_getCursorExtent(macro->cursor));
  return tokens.count == 2 && fp_token_is(&tokens.items[1], value);
}

const char fp_pool_condition[] =
    "__STDC_HOSTED__ && defined __unix__ && defined __ELF__ &&\n"
    "__GCC_ATOMIC_CHAR_LOCK_FREE == 2 && defined __GCC_HAVE_SYNC_COMPARE_AND_SWAP_1";

static bool promises_no_stores(fp_file *file, const fp_symbol *function)
{
  fp_cursor_list parts = fp_cursor_children(file, clang_getCursorDefinition(function->cursor));
  for (size_t i = 0; i < parts.count; i++)
    if (parts.items[i].kind == CXCursor_PureAttr || parts.items[i].kind == CXCursor_ConstAttr)
      return true;
  return false;
}

int64_t fp_buffer_budget(const fp_listing *listing, const fp_symbol *function)
{
  bool has_pool = is_defined_as(listing, "__STDC_HOSTED__", "1") &&
                  is_defined_as(listing, "__unix__", "1") &&
                  is_defined_as(listing, "__ELF__", "1") &&
                  is_defined_as(listing, "__GCC_ATOMIC_CHAR_LOCK_FREE", "2") &&
                  is_defined_as(listing, "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1", "1");
  /* No device could reach it. */
  has_pool &= !fp_find_offloading(listing)->is_present;
  /* Claiming a slot makes compilers forget what memory holds. */
  has_pool &= !fp_risks_in(listing->file, function).behind_barrier;
  return has_pool && !promises_no_stores(listing->file, function) ? FP_POOL_BUFFER_BYTES
                                                                  : FP_MAX_STACK_BYTES;
}

/* Give the pooled buffers offsets for elements of at least "width" bytes. Return their end. */
static int64_t lay_out(fp_printer *p, unsigned width)
{
  int64_t end = 0;
  for (size_t i = 0; i < p->plan->buffers.count; i++) {
    const fp_buffer *buffer = p->plan->buffers.items[i];
    fp_buffer_place *place = &p->buffers[i];
    unsigned own = buffer->like->element_bytes;
    place->offset = end;
    place->width = own > width ? own : width;
    int64_t bytes = place->is_pooled ? fp_buffer_bytes(buffer) / own * place->width : 0;
    end += (bytes + FP_POOL_ALIGNMENT - 1) / FP_POOL_ALIGNMENT * FP_POOL_ALIGNMENT;
  }
  return end;
}

void fp_place_buffers(fp_printer *p)
{
  p->stack_room = FP_MAX_STACK_BYTES;
  p->buffers = FP_NEW_ARRAY(&p->arena, fp_buffer_place, p->plan->buffers.count + 1);
  if (!p->buffers)
    return;
  for (size_t i = 0; i < p->plan->buffers.count; i++) {
    const fp_buffer *buffer = p->plan->buffers.items[i];
    int64_t bytes = buffer->rank ? fp_buffer_bytes(buffer) : 0;
    p->buffers[i] =
        (fp_buffer_place){fp_new_name(p, buffer->name), .is_pooled = bytes > p->stack_room};
    p->stack_room -= p->buffers[i].is_pooled ? 0 : bytes;
  }
  /* Another build may turn floats into doubles. */
  int64_t used = lay_out(p, sizeof(double));
  if (used > FP_POOL_SLOT_BYTES && lay_out(p, 1) > FP_POOL_SLOT_BYTES)
    fp_give_up(p, "its buffers are too large");
  p->pool = used ? fp_new_name(p, "footprint_buffers") : NULL;
  p->slot = used ? fp_new_name(p, "pool_slot") : NULL;
}

const fp_buffer_place *fp_place_of(const fp_printer *p, const fp_buffer *buffer)
{
  for (size_t i = 0; i < p->plan->buffers.count; i++)
    if (p->plan->buffers.items[i] == buffer)
      return &p->buffers[i];
  return NULL;
}

bool fp_may_point_to_pool(const fp_printer *p)
{
  for (size_t i = 0; p->pool && i < p->region->arrays.count; i++)
    if (fp_is_pointer(p->region->arrays.items[i]->origin))
      return true;
  return false;
}

static const char *extents_text(fp_printer *p, const fp_buffer *buffer, unsigned first)
{
  const char *text = "";
  for (unsigned d = first; d < buffer->rank; d++)
    text = FP_TEXT(p, "%s[%" PRId64 "]", text, buffer->extents[d]);
  return text;
}

void fp_declare_buffers(fp_printer *p)
{
  for (size_t i = 0; i < p->plan->buffers.count; i++) {
    const fp_buffer *buffer = p->plan->buffers.items[i];
    const char *type = fp_type_here(p, buffer->like->origin), *name = p->buffers[i].name;
    if (!buffer->rank) {
      fp_line(p, "__attribute__((__unused__)) %s %s = 0;", type, name);
    } else if (!p->buffers[i].is_pooled) {
      fp_line(p, "%s %s%s __attribute__((__aligned__(%d), __unused__))%s;", type, name,
              extents_text(p, buffer, 0), FP_POOL_ALIGNMENT, buffer->like->rank ? "" : " = {0}");
    } else {
      fp_line(p, buffer->rank > 1 ? "%s (*%s)%s =" : "%s *%s%s =", type, name,
              extents_text(p, buffer, 1));
      fp_line(p, "%s%s(__typeof__(%s))(void *)&%s[%" PRId64 " + %s * %d];", p->step, p->step, name,
              p->pool, FP_POOL_FIRST_SLOT + p->buffers[i].offset, p->slot, FP_POOL_SLOT_BYTES);
    }
  }
}

void fp_declare_pool(fp_printer *p)
{
  if (!p->pool)
    return;
  fp_line(p, "#pragma GCC diagnostic push");
  fp_ignore_warning(p, "nested-externs");
  fp_ignore_warning(p, "redundant-decls");
  fp_line(p, "extern char %s[] __asm__(\"%s\") __attribute__((__aligned__(%d)));", p->pool,
          FP_SOURCE_POOL_SYMBOL, FP_POOL_ALIGNMENT);
  fp_line(p, "#pragma GCC diagnostic pop");
  fp_line(p, "int %s = 0;", p->slot);
}

/* Inlining and further blocks repeat this text within a file. */
static void define_pool(fp_printer *p)
{
  const char *pool = FP_SOURCE_POOL_SYMBOL;
  const char *lines[] = {
      FP_TEXT(p, ".pushsection .bss.footprint, \\\"awG\\\", %%nobits, %s, comdat", pool),
      FP_TEXT(p, ".weak %s\\n.type %s, %%object", pool, pool),
      FP_TEXT(p, ".size %s, %d", pool, FP_POOL_BYTES),
      FP_TEXT(p, ".balign %d\\n%s: .zero %d", FP_POOL_ALIGNMENT, pool, FP_POOL_BYTES)};
  fp_line(p, "__asm__(\".ifndef %s\\n\"", pool);
  for (size_t i = 0; i < FP_LENGTH(lines); i++)
    fp_line(p, "        \"%s\\n\"", lines[i]);
  fp_line(p, "        \".popsection\\n.endif\");");
}

void fp_claim_slot(fp_printer *p, const char *flag)
{
  if (!p->pool)
    return;
  fp_names tests = {0};
  FP_PUSH(&p->arena, tests, flag);
  for (size_t i = 0; i < p->plan->buffers.count; i++) {
    const char *type = fp_type_here(p, p->plan->buffers.items[i]->like->origin);
    if (p->buffers[i].is_pooled && (strchr(type, '(') || fp_is_identifier(p->words, type)))
      FP_PUSH(&p->arena, tests, FP_TEXT(p, "sizeof(%s) <= %u", type, p->buffers[i].width));
  }
  if (tests.count > 1)
    fp_wrapped(p, FP_TEXT(p, "%s = ", flag), tests, " &&", ";");
  fp_open(p, FP_TEXT(p, "if (%s)", flag));
  define_pool(p);
  fp_line(p, "while (%s < %d && __atomic_test_and_set(&%s[%s * %d], __ATOMIC_ACQUIRE))", p->slot,
          FP_POOL_SLOTS, p->pool, p->slot, FP_POOL_ALIGNMENT);
  fp_line(p, "%s%s++;", p->step, p->slot);
  fp_line(p, "%s = %s < %d;", flag, p->slot, FP_POOL_SLOTS);
  fp_close(p);
}

void fp_release_slot(fp_printer *p)
{
  if (p->pool)
    fp_line(p, "__atomic_clear(&%s[%s * %d], __ATOMIC_RELEASE);", p->pool, p->slot,
            FP_POOL_ALIGNMENT);
}
