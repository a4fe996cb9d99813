/* Uses of regrouped and padded arrays: x[i] becomes x_y[i].x, and sizeof keeps its value. */
#include "c/emit/relayout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(...) fp_arena_printf(r->arena, __VA_ARGS__)

static void edit(fp_relayout *r, size_t begin, size_t end, const char *text)
{
  FP_PUSH(r->arena, r->edits, (fp_edit){begin, end, text});
}

void fp_replace_tokens(fp_relayout *r, fp_tokens tokens, const char *text)
{
  edit(r, tokens.begin->span.begin, tokens.end[-1].span.end, text);
}

static void replace_token(fp_relayout *r, const fp_token *token, const char *text)
{
  edit(r, token->span.begin, token->span.end, text);
}

const char *fp_new_line_at(const fp_relayout *r, const fp_token *token)
{
  return TEXT("%s%s", fp_line_ending_at(r->text, token->span.begin),
              fp_indentation_at(r->arena, r->text, token->span.begin));
}

const char *fp_comments_after(const fp_relayout *r, const fp_token *token)
{
  static const char blank[] = " \t\r\n\f\v\\";
  size_t begin = token->span.end + strspn(r->text + token->span.end, blank);
  size_t end = token[1].span.begin;
  while (end > begin && strchr(blank, r->text[end - 1]))
    end--;
  return end > begin ? TEXT("%.*s", (int)(end - begin), r->text + begin) : "";
}

/* Return the comments among the tokens, to stand before new text for them. */
static const char *comments_among(const fp_relayout *r, fp_tokens tokens)
{
  const char *all = "";
  for (const fp_token *token = tokens.begin; token + 1 < tokens.end; token++) {
    const char *comments = fp_comments_after(r, token);
    if (*comments)
      all = TEXT("%s%s%s", all, comments, strstr(comments, "//") ? fp_new_line_at(r, token) : " ");
  }
  return all;
}

void fp_remove_bytes(fp_relayout *r, size_t begin, size_t end)
{
  size_t before = begin;
  while (before > 0 && strchr(" \t", r->text[before - 1]))
    before--;
  size_t after = end + strspn(r->text + end, " \t\r");
  bool starts_line = before == 0 || r->text[before - 1] == '\n';
  if (starts_line && r->text[after] == '\n')
    edit(r, before, after + 1, "");
  else if (r->text[after] == '\n')
    edit(r, begin, end, "");
  else
    edit(r, begin, after, "");
}

/* Keep the comments among them. A line that is left empty goes too. */
static void remove_tokens(fp_relayout *r, fp_tokens tokens)
{
  const char *comments = comments_among(r, tokens);
  if (*comments)
    fp_replace_tokens(r, tokens, comments);
  else
    fp_remove_bytes(r, tokens.begin->span.begin, tokens.end[-1].span.end);
}

/* The program's own allocator stays: a build may lack the other, or replace just this one. calloc
 * checks the larger product for overflow. For malloc a quotient does, because compilers warn of a
 * comparison that a narrow length always passes. */
const char *fp_allocation_text(const fp_relayout *r, const fp_layout_change *change,
                               const char *name)
{
  const fp_storage *s = NULL;
  for (size_t m = 0; m < change->members.count; m++) {
    s = change->members.items[m].array->origin;
    if (fp_calls_library(s->allocation, "calloc"))
      return TEXT("calloc(%s, sizeof *%s)", s->length, name);
  }
  if (!s)
    return "";
  const char *length = TEXT("(size_t)(%s)", s->length);
  /* A row of variable length may be empty. */
  const char *divisor = TEXT(change->depth > 1 ? "(sizeof *%s | 1)" : "sizeof *%s", name);
  return TEXT("%s / ((size_t)-1 / %s) ? NULL : malloc(%s * sizeof *%s)", length, divisor, length,
              name);
}

const char *fp_first_element(const fp_relayout *r, const char *name, unsigned subscripts)
{
  for (; subscripts > 0; subscripts--)
    name = TEXT("%s[0]", name);
  return name;
}

static void correct_size(fp_relayout *r, fp_tokens size, const char *correction)
{
  size_t end = size.end[-1].span.end;
  replace_token(r, size.begin, "(sizeof");
  edit(r, end, end, TEXT(" %s)", correction));
}

static void reallocate(fp_relayout *r, const fp_layout_change *change, const fp_storage *s,
                       const char *name)
{
  fp_replace_tokens(r, s->call,
                    TEXT("%s%s", comments_among(r, s->call), fp_allocation_text(r, change, name)));
}

/* Padding. */

static void pad(fp_relayout *r, const fp_layout_change *change)
{
  const fp_storage *s = change->members.items[0].array->origin;
  unsigned last = s->array->rank - 1;
  fp_tokens extent = s->extents[last];
  bool is_number = extent.end == extent.begin + 1 && extent.begin->kind == CXToken_Literal;
  if (!is_number)
    replace_token(r, extent.begin - 1, "[(");
  replace_token(r, extent.end,
                TEXT("%s + %" PRId64 " /* against conflict misses */]", is_number ? "" : ")",
                     change->padding));
  if (s->is_heap)
    reallocate(r, change, s, s->array->name);
  fp_carry_columns(r, change, s, s->array->name, s);
  const char *row = fp_first_element(r, s->array->name, last);
  const char *less = TEXT("- %" PRId64 " * sizeof %s[0]", change->padding, row);
  for (size_t m = 0; m < s->mentions.count; m++) {
    const fp_mention *mention = &s->mentions.items[m];
    if (mention->kind == FP_MENTION_SIZE)
      correct_size(r, mention->whole,
                   mention->subscripts == last
                       ? less
                       : TEXT("/ sizeof %s * (sizeof %s %s)", row, row, less));
  }
}

/* Regrouping. */

static bool is_null_tested(const fp_array_group *group, const fp_token *name)
{
  for (size_t m = 0; m < group->change->members.count; m++) {
    const fp_storage *s = fp_group_member(group, m);
    for (size_t i = 0; i < s->mentions.count; i++)
      if (s->mentions.items[i].name == name)
        return s->mentions.items[i].kind == FP_MENTION_NULL_TEST;
  }
  return false;
}

/* Drop the second half of "!x || !y" or "x != NULL && y != NULL". */
static bool drop_repeated_test(fp_relayout *r, const fp_array_group *group, const fp_token *name)
{
  fp_tokens test = {name - fp_token_is(name - 1, "!"),
                    name + (fp_is_one_of(name + 1, "== !=") ? 3 : 1)};
  const fp_token *joint = test.begin - 1;
  ptrdiff_t distance = test.end - joint;
  if (!fp_is_one_of(joint, "|| &&") || joint - r->file->listing.tokens.items < distance ||
      !is_null_tested(group, name - distance))
    return false;
  for (const fp_token *token = test.begin; token < test.end; token++)
    if (token->is_in_directive || (token != name && !fp_token_is(token - distance, token->text)))
      return false;
  if ((!fp_token_is(joint - distance, "(") && !fp_token_is(joint - distance, joint->text)) ||
      (!fp_token_is(test.end, ")") && !fp_token_is(test.end, joint->text)) ||
      *comments_among(r, (fp_tokens){joint - 1, test.end}))
    return false;
  edit(r, joint[-1].span.end, test.end[-1].span.end, "");
  return true;
}

static bool follows_null_test(const fp_array_group *group, const fp_token *name)
{
  for (const fp_token *token = name - 1; !fp_is_one_of(token, "; { }"); token--)
    if (is_null_tested(group, token))
      return true;
  return false;
}

static void rename_mention(fp_relayout *r, const fp_array_group *group, const fp_mention *mention)
{
  const char *member = mention->name->text;
  unsigned depth = group->change->depth;
  if (mention->kind == FP_MENTION_OVERLAP) {
    fp_replace_tokens(r, mention->whole, TEXT("1 /* nothing else points into %s */", member));
    return;
  }
  if (mention->may_leave_row ||
      (mention->kind == FP_MENTION_NULL_TEST && drop_repeated_test(r, group, mention->name)))
    return;
  /* Without the cast, compilers warn that "x_y && !x_y" is always false. */
  bool is_retested =
      mention->kind == FP_MENTION_NULL_TEST && follows_null_test(group, mention->name);
  replace_token(r, mention->name, TEXT("%s%s", is_retested ? "(const void *)" : "", group->name));
  if (mention->subscripts >= depth) {
    const fp_token *after = mention->name + 1;
    for (unsigned d = 0; d < depth; d++)
      after = fp_skip_token(after);
    replace_token(r, after - 1, TEXT("].%s", member));
  } else if (mention->kind == FP_MENTION_SIZE) {
    const char *one = fp_first_element(r, group->name, depth);
    correct_size(r, mention->whole, TEXT("/ sizeof %s * sizeof %s.%s", one, one, member));
  }
}

static bool is_last_release(const fp_array_group *group, fp_site site)
{
  for (size_t m = 0; m < group->change->members.count; m++) {
    const fp_storage *s = fp_group_member(group, m);
    for (size_t i = 0; i < s->releases.count; i++)
      if (s->releases.items[i].block == site.block && s->releases.items[i].place > site.place)
        return false;
  }
  return true;
}

static void allocate_and_free(fp_relayout *r, const fp_array_group *group, const fp_storage *s)
{
  for (size_t i = 0; i < s->releases.count; i++) {
    fp_site site = s->releases.items[i];
    if (is_last_release(group, site))
      replace_token(r, site.tokens.begin + 2, group->name);
    else
      remove_tokens(r, site.tokens);
  }
  if (s->call.begin == s->initialiser.begin)
    return;
  for (size_t m = 0; m < group->change->members.count; m++)
    if (fp_group_member(group, m)->call.begin < s->call.begin) {
      remove_tokens(r, s->allocated.tokens);
      return;
    }
  replace_token(r, s->allocated.tokens.begin, group->name);
  reallocate(r, group->change, s, group->name);
}

/* A directive, a macro or _Pragma just before a loop may be meant for it. */
static bool may_have_pragma(const fp_relayout *r, const fp_surveyed_loop *loop)
{
  const fp_token *token = fp_token_at(&r->file->listing, fp_offset_of(loop->origin)) - 1;
  if (fp_starts_in_macro(loop->origin) || token->is_in_directive)
    return true;
  if (!fp_token_is(token, ")"))
    return !fp_is_one_of(token, "; { } : else do");
  for (int depth = 0;
       token > r->file->listing.tokens.items && (depth || fp_token_is(token, ")"));) {
    depth += fp_token_is(token, ")") - fp_token_is(token, "(");
    token--;
  }
  return !fp_is_one_of(token, "if for while");
}

/* Is "loop" all that its parent holds? Then a pragma there may collapse the two. */
static bool fills_parent(const fp_surveyed_loop *loop)
{
  const fp_syntax *parent = loop->parent->origin;
  const fp_syntax *body = parent->children.items[parent->children.count - 1];
  return body->kind != CXCursor_CompoundStmt || body->children.count == 1;
}

/* If not, GCC would call the indentation misleading once the loop starts a line. */
static bool ends_its_line(const fp_relayout *r, const fp_surveyed_loop *loop)
{
  const char *rest = r->text + fp_text_range_of(&r->file->listing, loop->origin).end;
  return strchr("\r\n}/", rest[strspn(rest, "; \t")]) != NULL;
}

static void keep_scalar(fp_relayout *r, const fp_surveyed_loop *loop)
{
  size_t begin = fp_offset_of(loop->origin);
  static const char *const words[] = {"clang", "loop", "vectorize", "disable"};
  for (size_t i = 0, macros = 0; i < FP_LENGTH(words); i++)
    if (fp_definitions_of(&r->file->listing, words[i], &macros))
      return;
  for (const fp_surveyed_loop *each = loop; each;
       each = each->parent && fills_parent(each) ? each->parent : NULL)
    if (each->is_planned || may_have_pragma(r, each))
      return;
  size_t blank = begin;
  while (strchr(" \t", r->text[blank - 1]))
    blank--;
  const char *end = fp_line_ending_at(r->text, begin);
  const char *pragma =
      TEXT("#if defined __clang__ && (defined __AVX512F__ || defined __ARM_FEATURE_SVE || \\%s"
           "    defined __riscv_v || (defined __AVX2__ && defined __tune_corei7__))%s"
           "#pragma clang loop vectorize(disable) /* scalar loads beat gathers from one line */%s"
           "#endif%s",
           end, end, end, end);
  if (r->text[blank - 1] == '\n' && r->text[blank - 2] != '\\')
    edit(r, blank, blank, pragma);
  else if (ends_its_line(r, loop))
    edit(r, begin, begin, TEXT("%s%s%s", end, pragma, fp_indentation_at(r->arena, r->text, begin)));
}

static void regroup(fp_relayout *r, fp_layout_change *change)
{
  fp_array_group group = {change, fp_new_layout_name(r, fp_group_name(change, r->arena)),
                          change->members.items[0].array->origin};
  change->name = group.name;
  for (size_t m = 0; m < change->members.count; m++)
    if (fp_group_member(&group, m)->name < group.first->name)
      group.first = fp_group_member(&group, m);
  for (size_t m = 0; m < change->members.count; m++) {
    const fp_storage *s = fp_group_member(&group, m);
    fp_carry_columns(r, change, s, group.name, group.first);
    for (size_t i = 0; i < s->mentions.count; i++)
      rename_mention(r, &group, &s->mentions.items[i]);
    if (s->is_heap)
      allocate_and_free(r, &group, s);
  }
  for (size_t l = 0; l < change->gathering.count; l++)
    keep_scalar(r, change->gathering.items[l]);
  FP_PUSH(r->arena, r->groups, group);
}

/* An insertion comes before what starts at its place, and otherwise the longer edit. */
static int compare_edits(const void *left, const void *right)
{
  const fp_edit *a = left;
  const fp_edit *b = right;
  if (a->begin != b->begin)
    return a->begin < b->begin ? -1 : 1;
  if (a->end != b->end)
    return a->begin == a->end || (b->begin != b->end && a->end > b->end) ? -1 : 1;
  return strcmp(a->text, b->text);
}

fp_edit_list fp_layout_edits(const fp_storage_file *file, fp_layout_changes changes,
                             fp_arena *arena)
{
  fp_relayout r = {.arena = arena, .file = file, .text = file->listing.text};
  for (size_t i = 0; i < changes.count; i++) {
    if (changes.items[i]->verdict != FP_LAYOUT_CHOSEN)
      continue;
    if (changes.items[i]->kind == FP_PADDED)
      pad(&r, changes.items[i]);
    else
      regroup(&r, changes.items[i]);
  }
  json_decref(r.names);
  fp_declare_groups(&r);
  if (r.edits.count)
    qsort(r.edits.items, r.edits.count, sizeof(fp_edit), compare_edits);
  /* A macro may repeat its argument, and with it an edit. */
  size_t kept = 0;
  for (size_t i = 0; i < r.edits.count; i++) {
    const fp_edit *last = kept ? &r.edits.items[kept - 1] : NULL;
    if (!last || (r.edits.items[i].begin >= last->end && compare_edits(last, &r.edits.items[i])))
      r.edits.items[kept++] = r.edits.items[i];
  }
  r.edits.count = kept;
  return r.edits;
}
