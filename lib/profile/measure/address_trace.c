#include "profile/measure/address_trace.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 16, MOST_DIGITS = 16, LARGEST_ACCESS = 1 << 16 };

/* An endless stream of something else is given up after so many bytes. */
enum { MOST_STRAY_BYTES = 1 << 22 };

typedef struct {
  fp_profiler *profiler;
  fp_hash_table sites; /* the ids of an instruction's load and store, each plus one */
  uint64_t instruction;
  fp_record batch[FP_BATCH];
  size_t count;
  int64_t line, plain_lines, stray_bytes;
  bool is_lackey; /* a bare number is then the program's own output */
  bool is_utf16, is_in_long_line;
  fp_input_lines like_lackey, like_addresses; /* of the skipped lines */
  const char *first_fault;
  ptrdiff_t first_column;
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

static void add_lines(reading *r, uint64_t address, uint64_t bytes, bool is_write)
{
  uint64_t line = r->profiler->profile->line;
  add_access(r, address, is_write);
  for (uint64_t offset = line - (address % line); offset < bytes; offset += line)
    add_access(r, address + offset, is_write);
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

static const char *read_size(const char **text, uint64_t *bytes)
{
  if (**text != ',' || !isdigit((unsigned char)(*text)[1]))
    return "expected a comma and the size of the access";
  char *end;
  *bytes = strtoull(*text + 1, &end, 10);
  if (*bytes > LARGEST_ACCESS)
    return "the access is too large";
  *text = end;
  return NULL;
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
  else if (r->is_lackey)
    return "expected a line of lackey's";
  uint64_t address;
  uint64_t bytes = 1;
  const char *fault = read_address(text, &address);
  if (!fault && is_lackey)
    fault = read_size(text, &bytes);
  if (fault)
    return fault;
  *text = past_spaces(*text);
  if (**text != '\n')
    return "expected the line to end after the address";
  r->is_lackey = is_lackey;
  r->plain_lines += !is_lackey;
  if (kind == 'I')
    r->instruction = address;
  if (kind != 'I' && kind != 'S')
    add_lines(r, address, bytes, false);
  if (kind == 'S' || kind == 'M')
    add_lines(r, address, bytes, true);
  return NULL;
}

/* Whether it starts as an access does, or other output ran into one. */
static bool resembles_lackey(const char *start, const char *end)
{
  const char *first = past_spaces(start);
  if (*first && strchr("LSMlsm", *first) && isspace((unsigned char)first[1]))
    return true;
  for (const char *c = start; c + 2 < end; c++)
    if ((isxdigit((unsigned char)*c) && c[1] == ',' && isdigit((unsigned char)c[2])) ||
        (*c == ' ' && c[1] && strchr("LSM", c[1]) && c[2] == ' '))
      return true;
  return false;
}

static bool resembles_address(const char *start, const char *end)
{
  for (const char *c = start; c < end; c++)
    if (isdigit((unsigned char)*c))
      return true;
  return isxdigit((unsigned char)*past_spaces(start));
}

static void count_line(fp_input_lines *lines, int64_t line)
{
  if (!lines->count++)
    lines->first = line;
}

static void skip_line(reading *r, const char *fault, ptrdiff_t column)
{
  count_line(&r->profiler->profile->skipped_lines, r->line);
  if (!r->first_fault) {
    r->first_fault = fault;
    r->first_column = column;
  }
}

/* "end" is at a newline. */
static void take_line(reading *r, const char *start, const char *end)
{
  if (strncmp(start, "\xef\xbb\xbf", 3) == 0)
    start += 3;
  const char *next = start;
  const char *fault = read_line(r, &next);
  if (!fault)
    return;
  skip_line(r, fault, next - start + 1);
  r->stray_bytes += end - start;
  if (resembles_lackey(start, end))
    count_line(&r->like_lackey, r->line);
  if (resembles_address(start, end))
    count_line(&r->like_addresses, r->line);
}

/* Take the whole lines, and return how many bytes are left, now at the start of "text". */
static size_t take_lines(reading *r, char *text, size_t held)
{
  const char *start = text;
  for (const char *end; (end = memchr(start, '\n', text + held - start)); start = end + 1) {
    if (!r->is_in_long_line)
      take_line(r, start, end);
    r->is_in_long_line = false;
    r->line++;
  }
  held -= start - text;
  memmove(text, start, held);
  if (held < LONGEST_LINE)
    return held;
  if (!r->is_in_long_line) {
    skip_line(r, "the line is too long for a trace", 1);
    count_line(&r->like_lackey, r->line);
    count_line(&r->like_addresses, r->line);
  }
  r->is_in_long_line = true;
  r->stray_bytes += LONGEST_LINE;
  return 0;
}

/* A trace is ASCII, so in UTF-16 every other byte is zero. Return how many bytes are left. */
static size_t narrow(reading *r, char *text, size_t count, bool is_start)
{
  bool has_mark = is_start && count >= 2 &&
                  (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
  r->is_utf16 |= has_mark;
  if (!r->is_utf16)
    return count;
  size_t kept = 0;
  for (size_t i = has_mark ? 2 : 0; i < count; i++)
    if (text[i])
      text[kept++] = text[i];
  return kept;
}

/* Any text has a few lines that are hexadecimal numbers. */
static bool is_mostly_stray(const reading *r)
{
  return !r->is_lackey && r->profiler->profile->skipped_lines.count > r->plain_lines;
}

bool fp_read_address_trace(fp_profiler *profiler, FILE *stream, const char *name, fp_error *error)
{
  fp_profile *profile = profiler->profile;
  reading r = {.profiler = profiler, .line = 1};
  char *text = fp_arena_alloc(&profiler->arena, LONGEST_LINE + 1, 1);
  if (!text || !fp_table_start(&r.sites, 2 * sizeof(uint32_t), &profiler->arena))
    return fp_fail_memory(error);
  for (size_t held = 0; !feof(stream) && !profiler->arena.failed &&
                        !(r.stray_bytes > MOST_STRAY_BYTES && is_mostly_stray(&r));) {
    size_t count = fread(text + held, 1, LONGEST_LINE - held, stream);
    if (ferror(stream))
      return fp_fail(error, FP_BAD_INPUT, "cannot read '%s': %s", name, strerror(errno));
    held += narrow(&r, text + held, count, r.line == 1 && !held && !r.is_in_long_line);
    if (feof(stream))
      text[held++] = '\n';
    held = take_lines(&r, text, held);
  }
  flush(&r);
  profile->lost.damaged_lines = r.is_lackey ? r.like_lackey : r.like_addresses;
  if (is_mostly_stray(&r))
    return fp_fail(error, FP_BAD_INPUT, "%s:%" PRId64 ":%td: %s; this is not a trace", name,
                   profile->skipped_lines.first, r.first_column, r.first_fault);
  return profiler->accesses || profiler->arena.failed ||
         fp_fail(error, FP_BAD_INPUT, "'%s' holds no addresses (lackey needs --trace-mem=yes)",
                 name);
}
