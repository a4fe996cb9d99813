/* Lines, indentation and names. */
#include "c/emit/printer.h"

#include "c/emit/emit.h"
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { TAB_WIDTH = 8, LINE_WIDTH = 100, LEAST_ROOM = 40 };

static size_t width_of(const char *indentation)
{
  size_t width = 0;
  for (const char *c = indentation; *c; c++)
    width += *c == '\t' ? TAB_WIDTH - (width % TAB_WIDTH) : 1;
  return width;
}

/* A step is the least by which one of the nest's lines is deeper than its first. */
void fp_match_layout(fp_printer *p)
{
  const char *text = p->nest->listing->text;
  fp_text_range span = p->nest->span;
  p->margin = fp_indentation_at(&p->arena, text, span.begin);
  p->newline = fp_line_ending_at(text, span.begin);
  size_t margin = width_of(p->margin);
  size_t step = 0;
  bool has_tab = strchr(p->margin, '\t');
  for (const fp_token *token = fp_token_at(p->nest->listing, span.begin) + 1;
       *token->text && token->span.begin < span.end; token++) {
    if (!memchr(text + token[-1].span.end, '\n', token->span.begin - token[-1].span.end))
      continue;
    const char *own = fp_indentation_at(&p->arena, text, token->span.begin);
    if (width_of(own) > margin && (!step || width_of(own) - margin < step))
      step = width_of(own) - margin;
    has_tab |= !margin && *own == '\t';
  }
  step = step ? step : margin;
  p->step = has_tab && step % TAB_WIDTH == 0
                ? "\t"
                : FP_TEXT(p, "%*s", step && step <= TAB_WIDTH ? (int)step : 2, "");
}

static const char *indentation(fp_printer *p)
{
  const char *text = p->margin;
  for (unsigned d = 0; d < p->depth; d++)
    text = FP_TEXT(p, "%s%s", text, p->step);
  return text;
}

void fp_line(fp_printer *p, const char *format, ...)
{
  char *line;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&line, format, arguments);
  va_end(arguments);
  fp_text_printf(&p->out, "%s", length > 0 && line[0] != '#' ? indentation(p) : "");
  fp_text_adopt(&p->out, length < 0 ? NULL : line);
  fp_text_printf(&p->out, "%s", p->newline);
}

const char *fp_take_output(fp_printer *p)
{
  const char *text = fp_arena_adopt(&p->arena, fp_text_finish(&p->out));
  p->arena.failed |= !text;
  return text ? text : "";
}

/* Add the names in "a = f(x, y), b = z;". */
static void add_counters(fp_printer *p, const char *text)
{
  bool starts_declarator = true;
  for (int depth = 0; *text && *text != ';'; text++) {
    if (starts_declarator) {
      text += strspn(text, " ");
      const char *name = FP_TEXT(p, "%.*s", (int)strcspn(text, " "), text);
      if (!FP_HAS_STRING(p->counters, name))
        FP_PUSH(&p->arena, p->counters, name);
    }
    depth += (*text == '(') - (*text == ')');
    starts_declarator = *text == ',' && !depth;
  }
}

void fp_declare_counters(fp_printer *p)
{
  if (p->counters.count)
    fp_wrapped(p, "int ", p->counters, ",", ";");
  p->counters = (fp_names){0};
}

void fp_open(fp_printer *p, const char *head)
{
  static const char declaring[] = "for (int ";
  if (p->is_c89 && strncmp(head, declaring, strlen(declaring)) == 0) {
    add_counters(p, head + strlen(declaring));
    head = FP_TEXT(p, "for (%s", head + strlen(declaring));
  }
  fp_line(p, "%s%s{", head, *head ? " " : "");
  p->depth++;
}

void fp_close(fp_printer *p)
{
  p->depth--;
  fp_line(p, "}");
}

static size_t room(fp_printer *p)
{
  size_t used = width_of(indentation(p));
  return used + LEAST_ROOM < LINE_WIDTH ? LINE_WIDTH - used : LEAST_ROOM;
}

void fp_wrapped(fp_printer *p, const char *head, fp_names parts, const char *joint,
                const char *tail)
{
  const char *line = head;
  for (size_t i = 0; i < parts.count; i++) {
    const char *part = FP_TEXT(p, "%s%s", parts.items[i], i + 1 < parts.count ? joint : tail);
    bool breaks = i > 0 && strlen(line) + 1 + strlen(part) > room(p);
    if (breaks)
      fp_line(p, "%s", line);
    if (!breaks)
      line = FP_TEXT(p, "%s%s%s", line, i ? " " : "", part);
    else if (strncmp(head, "/*", 2) == 0)
      line = FP_TEXT(p, " * %s", part);
    else
      line = FP_TEXT(p, "%s%s%s", p->step, p->step, part);
  }
  fp_line(p, "%s", line);
}

void fp_comment(fp_printer *p, const char *text)
{
  fp_names words = {0};
  for (text = fp_comment_text(&p->arena, text); *text; text += strspn(text, " \n")) {
    size_t length = strcspn(text, " \n");
    FP_PUSH(&p->arena, words, FP_TEXT(p, "%.*s", (int)length, text));
    text += length;
  }
  fp_wrapped(p, "/* ", words, "", " */");
}

const char *fp_reindented(fp_printer *p, const char *text, unsigned offset)
{
  size_t old = width_of(fp_indentation_at(&p->arena, p->nest->listing->text, offset));
  fp_text result = {0};
  for (const char *end = strchr(text, '\n'); end; end = strchr(text, '\n')) {
    const char *last = end > text && end[-1] == '\r' ? end - 1 : end;
    bool is_joined = last > text && last[-1] == '\\';
    fp_text_printf(&result, "%.*s", (int)(end + 1 - text), text);
    text = end + 1;
    size_t length = strspn(text, " \t");
    if (is_joined || strchr("\r\n#", text[length]))
      continue;
    size_t own = width_of(FP_TEXT(p, "%.*s", (int)length, text));
    size_t extra = own > old ? own - old : 0;
    fp_text_printf(&result, "%s", indentation(p));
    for (; *p->step == '\t' && extra >= TAB_WIDTH; extra -= TAB_WIDTH)
      fp_text_printf(&result, "\t");
    fp_text_printf(&result, "%*s", (int)extra, "");
    text += length;
  }
  fp_text_printf(&result, "%s", text);
  const char *done = fp_arena_adopt(&p->arena, fp_text_finish(&result));
  p->arena.failed |= !done;
  return done ? done : "";
}

bool fp_is_in_scope(const fp_printer *p, const char *name)
{
  return FP_HAS_STRING(p->names, name);
}

void fp_ignore_warning(fp_printer *p, const char *warning)
{
  fp_line(p, "#pragma GCC diagnostic ignored \"-W%s\"", warning);
}

/* Could a typedef have been hidden, or a macro redefined, between the declaration and the nest? */
static bool may_have_changed(const fp_printer *p, const char *type, const fp_symbol *variable)
{
  enum { MOST_TOKENS = 256 };
  const fp_listing *listing = p->nest->listing;
  fp_syntax declaration = {.cursor = fp_symbol_declaration(variable)};
  const fp_token *end = fp_token_at(listing, p->nest->span.begin);
  const fp_token *token = fp_token_at(listing, fp_text_range_of(listing, &declaration).end);
  if (end - token > MOST_TOKENS)
    return true;
  for (; token < end; token++)
    if (token->starts_directive || fp_token_is(token, type))
      return true;
  return false;
}

const char *fp_type_here(fp_printer *p, const fp_symbol *variable)
{
  const char *type = fp_type_text(p->nest->listing, variable);
  return fp_is_identifier(p->words, type) && may_have_changed(p, type, variable)
             ? FP_TEXT(p, "__typeof__(%s)", variable->name)
             : type;
}

const char *fp_new_name(fp_printer *p, const char *wanted)
{
  const char *name = wanted;
  for (unsigned n = 2;
       !p->arena.failed && (fp_is_in_scope(p, name) || fp_is_name_taken(p->nest, p->words, name));
       n++)
    name = FP_TEXT(p, "%s%u", wanted, n);
  FP_PUSH(&p->arena, p->names, name);
  return name;
}

bool fp_has_flag(const fp_printer *p, const char *flag)
{
  const fp_source *source = p->nest->listing->file->source;
  for (int i = 0; i < source->flag_count; i++)
    if (strcmp(source->flags[i], flag) == 0)
      return true;
  return false;
}

void fp_give_up(fp_printer *p, const char *obstacle)
{
  p->obstacle = p->obstacle ? p->obstacle : obstacle;
}

/* No variable's name is made from these. */
const char *fp_helper_name(fp_printer *p, fp_helper helper)
{
  static const char *const wanted[] = {"FP_MIN",         "FP_MAX",         "FP_FLOOR",
                                       "FP_VECTOR_LOOP", "FP_SCALAR_LOOP", "FP_NEXT_TRIP",
                                       "FP_LOAD",        "FP_ROUND",       "FP_RARELY"};
  if (!p->helpers[helper]) {
    size_t names = p->names.count;
    p->helpers[helper] = fp_new_name(p, wanted[helper]);
    p->names.count = names;
  }
  return p->helpers[helper];
}
