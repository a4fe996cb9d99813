/* The declaration of a group, in place of its members'. */
#include "c/emit/relayout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(...) fp_arena_printf(r->arena, __VA_ARGS__)

enum { LINE_WIDTH = 80 };

/* Return the member whose declarator starts at "token", or NULL. */
static const fp_storage *member_at(const fp_relayout *r, const fp_token *token)
{
  return r->members[token - r->file->listing.tokens.items];
}

static const fp_token *next_declarator(const fp_token *token)
{
  return fp_find_token(token, ", ;") + 1;
}

/* Does nothing stay of the statement that declares "s"? fp_declare_groups has marked its first
 * token. */
static bool is_emptied(const fp_relayout *r, const fp_storage *s)
{
  return member_at(r, s->declared.tokens.begin) != NULL;
}

/* Return where a statement ends, with a comment that ends its line. */
static size_t end_with_comment(const fp_relayout *r, fp_tokens statement)
{
  size_t end = statement.end[-1].span.end;
  const char *comment = r->text + end + strspn(r->text + end, " \t");
  const char *after = comment + strcspn(comment, "\r\n");
  if (strncmp(comment, "/*", 2) == 0)
    after = strstr(comment + 2, "*/") + 2;
  else if (strncmp(comment, "//", 2) != 0 || after[-1] == '\\')
    return end;
  return strchr("\r\n", after[strspn(after, " \t")]) ? (size_t)(after - r->text) : end;
}

static bool moves_initialiser(const fp_storage *s)
{
  return !s->is_heap && s->initialiser.begin && !fp_is_zero_initialiser(s->initialiser);
}

/* The comments in and after a declarator follow it into the struct. */
static const char *comments_of(const fp_relayout *r, const fp_storage *s, const char *line)
{
  bool is_whole = is_emptied(r, s);
  const fp_token *last = s->declarator.end;
  bool ends_statement = last + 1 == s->declared.tokens.end;
  const fp_token *token = s->declarator.begin;
  if (is_whole && token == s->specifiers.end)
    token = s->specifiers.begin;
  const char *all = "";
  for (; token < last + (is_whole && !ends_statement) - !is_whole; token++) {
    bool is_moved = moves_initialiser(s) && token >= s->initialiser.begin && token + 1 < last;
    const char *comments = is_moved ? "" : fp_comments_after(r, token);
    if (*comments)
      all = TEXT("%s%s%s", all, *all ? line : " ", comments);
  }
  size_t begin = last->span.end + strspn(r->text + last->span.end, " \t");
  size_t end = is_whole && ends_statement ? end_with_comment(r, s->declared.tokens) : 0;
  return end > begin ? TEXT("%s%s%.*s", all, *all ? line : " ", (int)(end - begin), r->text + begin)
                     : all;
}

typedef struct {
  const fp_relayout *r;
  const char *line; /* a break and the indentation */
  fp_text out;
  size_t column;
} list_writer;

static void write_comments(list_writer *w, fp_tokens tokens)
{
  for (const fp_token *token = tokens.begin; token < tokens.end; token++) {
    const char *comments = fp_comments_after(w->r, token);
    if (*comments) {
      fp_text_printf(&w->out, "%s%s", w->column < LINE_WIDTH ? " " : w->line, comments);
      w->column = LINE_WIDTH;
    }
  }
}

/* Write "[i][j].x = value," for each item of the list at "brace", "depth" levels down. */
static void write_items(list_writer *w, const fp_token *brace, const char *path, unsigned depth,
                        const char *member)
{
  const fp_relayout *r = w->r;
  write_comments(w, (fp_tokens){brace, brace + 1});
  const fp_token *item = brace + 1;
  for (size_t i = 0; !fp_token_is(item, "}"); i++) {
    const fp_token *end = fp_find_token(item, ",");
    if (depth > 1) {
      write_items(w, item, TEXT("%s[%zu]", path, i), depth - 1, member);
    } else {
      const char *text =
          TEXT("%s[%zu].%s = %.*s,", path, i, member, (int)(end[-1].span.end - item->span.begin),
               r->text + item->span.begin);
      bool breaks = w->column + strlen(text) >= LINE_WIDTH;
      fp_text_printf(&w->out, "%s%s", breaks ? w->line : " ", text);
      w->column = (breaks ? strlen(w->line) : w->column + 1) + strlen(text);
    }
    item = end + fp_token_is(end, ",");
    write_comments(w, (fp_tokens){end - 1, item});
  }
}

static const char *initialiser_of(const fp_relayout *r, const fp_array_group *group,
                                  const char *line)
{
  const fp_storage *first = group->first;
  if (first->is_heap && first->call.begin == first->initialiser.begin)
    return TEXT(" = %s", fp_allocation_text(r, group->change, group->name));
  list_writer w = {r, TEXT("%s  ", line), {0}, 0};
  bool has_any = false;
  for (size_t m = 0; m < group->change->members.count; m++) {
    const fp_storage *s = fp_group_member(group, m);
    has_any |= s->initialiser.begin != NULL;
    w.column = LINE_WIDTH;
    if (moves_initialiser(s))
      write_items(&w, s->initialiser.begin, "", group->change->depth, s->array->name);
  }
  const char *items = fp_arena_adopt(r->arena, fp_text_finish(&w.out));
  r->arena->failed |= !items;
  if (items && *items)
    return TEXT(" = {%s%s}", items, line);
  return !has_any ? "" : first->is_heap ? " = NULL" : " = {0}";
}

static const char *extents_of(const fp_relayout *r, const fp_storage *s, unsigned from, unsigned to)
{
  const char *text = "";
  for (unsigned d = from; d < to; d++)
    text = TEXT("%s[%s]", text, s->array->extent_texts[d]);
  return text;
}

static const char *declaration_of(const fp_relayout *r, const fp_array_group *group)
{
  const fp_layout_change *change = group->change;
  const fp_storage *first = group->first;
  const char *line = fp_new_line_at(r, first->declared.tokens.begin);
  const char *inner = TEXT("%s%s", line, strchr(line, '\t') ? "\t" : "  ");
  const char *text =
      TEXT("/* Regrouped by footprint, because they are used together. */%s%s%sstruct {", line,
           first->symbol->is_static ? "static " : "",
           change->align > FP_USUAL_ALIGN &&
                   change->align > change->members.items[0].array->element_align
               ? TEXT("_Alignas(%" PRId64 ") ", change->align)
               : "");
  for (size_t m = 0; m < change->members.count; m++) {
    const fp_storage *s = fp_group_member(group, m);
    text = TEXT("%s%s%s %s%s;%s", text, inner, s->array->type, s->array->name,
                extents_of(r, s, change->depth, s->array->rank), comments_of(r, s, inner));
  }
  const char *name = !first->is_heap     ? group->name
                     : change->depth > 1 ? TEXT("(*%s)", group->name)
                                         : TEXT("*%s", group->name);
  return TEXT("%s%s} %s%s%s;", text, line, name,
              extents_of(r, first, first->is_heap, change->depth), initialiser_of(r, group, line));
}

static void remove_between(fp_relayout *r, const fp_token *first, const fp_token *last)
{
  FP_PUSH(r->arena, r->edits, (fp_edit){first->span.begin, last->span.end, ""});
}

/* Each goes with the comma after it, or with the one before if nothing stays after it. */
static void remove_declarators(fp_relayout *r, const fp_storage *s)
{
  const fp_token *last_kept = NULL;
  for (const fp_token *each = s->specifiers.end; each < s->declared.tokens.end;
       each = next_declarator(each))
    last_kept = member_at(r, each) ? last_kept : each;
  for (const fp_token *each = s->specifiers.end; each < s->declared.tokens.end;
       each = next_declarator(each)) {
    const fp_token *after = next_declarator(each) - 1;
    const fp_token *comma = each < last_kept ? after : each - 1;
    if (!member_at(r, each))
      continue;
    if (*fp_comments_after(r, comma) || *fp_comments_after(r, comma - 1)) {
      remove_between(r, comma, comma);
      remove_between(r, each, after - 1);
    } else if (each < last_kept) {
      /* "double*x, y" needs a space. */
      bool is_joined = each == s->specifiers.end && each[-1].span.end == each->span.begin;
      FP_PUSH(r->arena, r->edits,
              (fp_edit){each->span.begin, comma[1].span.begin, is_joined ? " " : ""});
    } else {
      remove_between(r, comma, after - 1);
    }
  }
}

/* "declared" are the groups whose first member the statement declares. */
static void replace_statement(fp_relayout *r, const fp_storage *s, const fp_array_group *declared,
                              size_t count)
{
  fp_tokens statement = s->declared.tokens;
  const char *line = fp_new_line_at(r, statement.begin);
  fp_text text = {0};
  for (size_t g = 0; g < count; g++)
    fp_text_printf(&text, "%s%s", g ? line : "", declaration_of(r, &declared[g]));
  const char *groups = fp_arena_adopt(r->arena, fp_text_finish(&text));
  r->arena->failed |= !groups;
  if (!groups)
    return;
  size_t begin = statement.begin->span.begin;
  if (!is_emptied(r, s)) {
    if (*groups)
      FP_PUSH(r->arena, r->edits, (fp_edit){begin, begin, TEXT("%s%s", groups, line)});
    remove_declarators(r, s);
  } else if (*groups) {
    FP_PUSH(r->arena, r->edits, (fp_edit){begin, end_with_comment(r, statement), groups});
  } else {
    fp_remove_bytes(r, begin, end_with_comment(r, statement));
  }
}

static bool keeps_a_declarator(const fp_relayout *r, const fp_storage *s)
{
  for (const fp_token *each = s->specifiers.end; each < s->declared.tokens.end;
       each = next_declarator(each))
    if (!member_at(r, each))
      return true;
  return false;
}

static int compare_groups(const void *left, const void *right)
{
  const fp_token *a = ((const fp_array_group *)left)->first->name;
  const fp_token *b = ((const fp_array_group *)right)->first->name;
  return (a > b) - (a < b);
}

void fp_declare_groups(fp_relayout *r)
{
  const fp_token_list *tokens = &r->file->listing.tokens;
  if (!r->groups.count || !(r->members = FP_NEW_ARRAY(r->arena, const fp_storage *, tokens->count)))
    return;
  qsort(r->groups.items, r->groups.count, sizeof(fp_array_group), compare_groups);
  FP_LIST(const fp_storage *) statements = {0}; /* the first member in each */
  for (size_t g = 0; g < r->groups.count; g++)
    for (size_t m = 0; m < r->groups.items[g].change->members.count; m++) {
      const fp_storage *s = fp_group_member(&r->groups.items[g], m);
      r->members[s->declarator.begin - tokens->items] = s;
    }
  for (size_t t = 0; t < tokens->count; t++) {
    const fp_storage *s = r->members[t];
    if (!s || !FP_PUSH(r->arena, statements, s))
      continue;
    if (!keeps_a_declarator(r, s))
      r->members[s->declared.tokens.begin - tokens->items] = s;
    t = s->declared.tokens.end - 1 - tokens->items;
  }
  for (size_t i = 0, begin = 0, end = 0; i < statements.count; i++, begin = end) {
    while (end < r->groups.count &&
           r->groups.items[end].first->name < statements.items[i]->declared.tokens.end)
      end++;
    replace_statement(r, statements.items[i], r->groups.items + begin, end - begin);
  }
}
