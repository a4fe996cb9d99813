#include "profile/address_trace.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 16, MOST_DIGITS = 16 };

typedef struct {
  fp_profiler *profiler;
  fp_hash_table sites; /* the ids of an instruction's load and store, each plus one */
  uint64_t instruction;
  fp_record batch[FP_BATCH];
  size_t count;
} reading;

static void flush(reading *r)
{
  fp_profile_accesses(r->profiler, r->batch, r->count, (fp_actor){0});
  r->count = 0;
}

static void add_access(reading *r, uint64_t address, bool is_write)
{
  uint32_t *ids = fp_table_get(&r->sites, r->instruction);
  if (ids && !ids[is_write]) {
    char name[sizeof "0x" + MOST_DIGITS] = "";
    if (r->instruction)
      snprintf(name, sizeof name, "0x%" PRIx64, r->instruction);
    ids[is_write] = 1 + fp_add_traced_site(&r->profiler->catalogue, name, is_write);
  }
  if (!ids || !ids[is_write]) {
    r->profiler->arena.failed = true;
    return;
  }
  r->batch[r->count++] = (fp_record){address, ids[is_write] - 1};
  if (r->count == FP_BATCH)
    flush(r);
}

static const char *past_spaces(const char *text)
{
  while (*text == ' ' || *text == '\t' || *text == '\r')
    text++;
  return text;
}

/* Return what is wrong, or NULL. "text" moves to the end of the address, or to the fault. */
static const char *read_address(const char **text, uint64_t *address)
{
  const char *digit = *text;
  if (digit[0] == '0' && tolower((unsigned char)digit[1]) == 'x')
    *text = digit += 2;
  for (*address = 0; isxdigit((unsigned char)*digit); digit++) {
    if (*address >> 60)
      return "the address has more than 64 bits";
    *address = *address << 4 | (*digit <= '9' ? *digit - '0' : (*digit | 0x20) - 'a' + 10);
  }
  if (digit == *text)
    return "expected a hexadecimal address, or a line of lackey's such as ' L 1ffeffd48,8'";
  *text = digit;
  return NULL;
}

/* Valgrind's own lines start with its process id between two pairs of = or -. */
static bool is_remark(const char *text)
{
  return *text == '#' || strncmp(text, "SB ", 3) == 0 ||
         ((*text == '=' || *text == '-') && text[1] == *text && isdigit((unsigned char)text[2]));
}

static const char *read_line(reading *r, const char **text)
{
  *text = past_spaces(*text);
  if (**text == '\n' || is_remark(*text))
    return NULL;
  int kind = toupper((unsigned char)**text);
  bool is_lackey = kind && strchr("ILSM", kind) && isblank((unsigned char)(*text)[1]);
  if (is_lackey)
    *text = past_spaces(*text + 1);
  uint64_t address;
  const char *fault = read_address(text, &address);
  if (fault)
    return fault;
  if (is_lackey) {
    if (**text != ',' || !isdigit((unsigned char)(*text)[1]))
      return "expected a comma and the size of the access";
    *text += 1 + strspn(*text + 1, "0123456789");
  }
  *text = past_spaces(*text);
  if (**text != '\n')
    return "expected the line to end after the address";
  if (kind == 'I')
    r->instruction = address;
  if (kind != 'I' && kind != 'S')
    add_access(r, address, false);
  if (kind == 'S' || kind == 'M')
    add_access(r, address, true);
  return NULL;
}

bool fp_read_address_trace(fp_profiler *profiler, FILE *stream, const char *name, fp_error *error)
{
  reading r = {.profiler = profiler};
  char *text = fp_arena_alloc(&profiler->arena, LONGEST_LINE + 1, 1);
  if (!text || !fp_table_start(&r.sites, 2 * sizeof(uint32_t), &profiler->arena))
    return fp_fail_memory(error);
  uint64_t line = 1;
  for (size_t held = 0; !feof(stream) && !profiler->arena.failed;) {
    held += fread(text + held, 1, LONGEST_LINE - held, stream);
    if (ferror(stream))
      return fp_fail(error, FP_BAD_INPUT, "cannot read '%s': %s", name, strerror(errno));
    if (feof(stream))
      text[held++] = '\n';
    const char *start = text + (line == 1 && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (const char *end; (end = memchr(start, '\n', text + held - start));
         start = end + 1, line++) {
      const char *next = start;
      const char *fault = read_line(&r, &next);
      if (fault)
        return fp_fail(error, FP_BAD_INPUT, "%s:%" PRIu64 ":%td: %s", name, line, next - start + 1,
                       fault);
    }
    held -= start - text;
    if (held >= LONGEST_LINE)
      return fp_fail(error, FP_BAD_INPUT, "%s:%" PRIu64 ":1: the line is too long for a trace",
                     name, line);
    memmove(text, start, held);
  }
  flush(&r);
  return profiler->accesses || profiler->arena.failed ||
         fp_fail(error, FP_BAD_INPUT, "'%s' holds no addresses (lackey needs --trace-mem=yes)",
                 name);
}
