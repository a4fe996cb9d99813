/* Subscripts that may leave their rows. Programs rely on a[i][j] being the element i * columns + j,
 * whatever j is. So such a use becomes a_at(i, j), a macro that carries the excess of the column
 * into the row. Its sizes come from sizeof, which no inner declaration can hide. */
#include "c/emit/relayout.h"

#include <inttypes.h>

#define TEXT(...) fp_arena_printf(r->arena, __VA_ARGS__)

typedef struct {
  const fp_layout_change *change;
  const fp_storage *s;
  const char *name;            /* of the new array */
  const char *line;            /* the file's line ending */
  const char *columns, *carry; /* macros */
} carried_array;

/* Return the new array's element, given all the old subscripts but the last, and then the last. */
static const char *element(const fp_relayout *r, const carried_array *a, const char *rows,
                           const char *column)
{
  const char *member = a->s->array->name;
  if (a->change->kind == FP_BY_ROW)
    return TEXT("%s%s.%s[%s]", a->name, rows, member, column);
  return a->change->kind == FP_PADDED ? TEXT("%s%s[%s]", a->name, rows, column)
                                      : TEXT("%s%s[%s].%s", a->name, rows, column, member);
}

static const char *define_columns(const fp_relayout *r, const carried_array *a)
{
  const char *row = fp_first_element(r, a->name, a->s->array->rank - 1);
  if (a->change->kind == FP_BY_ROW)
    row = TEXT("%s.%s", row, a->s->array->name);
  return TEXT("#define %s ((__PTRDIFF_TYPE__)(sizeof %s / sizeof %s[0])%s)%s", a->columns, row, row,
              a->change->padding ? TEXT(" - %" PRId64, a->change->padding) : "", a->line);
}

/* floor(j / columns). GCC warns if an unsigned j is itself compared with 0, in spite of a cast. */
static const char *define_carry(const fp_relayout *r, const carried_array *a)
{
  const char *n = a->columns;
  const char *is_in_row = TEXT("(j) + 1 > 0 && (j) - %s < 0", n);
  const char *quotient = TEXT("((j) - ((j) %% %s + %s) %% %s) / %s", n, n, n, n);
  return TEXT("#define %s(j) (%s ? 0 \\%s  : %s)%s", a->carry, is_in_row, a->line, quotient,
              a->line);
}

static const char *define_access(const fp_relayout *r, const carried_array *a, const char *macro)
{
  /* No parameter may have the array's name. A group's has an underscore. */
  const char *stem = a->s->array->name[0] == 'i' ? "k" : "i";
  unsigned last = a->s->array->rank - 1;
  const char *column = TEXT("(__PTRDIFF_TYPE__)(%s%u)", stem, last);
  const char *carry = TEXT("%s(%s)", a->carry, column);
  const char *parameters = "";
  const char *rows = "";
  for (unsigned d = 0; d < last; d++) {
    parameters = TEXT("%s%s%u, ", parameters, stem, d);
    rows = d + 1 < last ? TEXT("%s[%s%u]", rows, stem, d)
                        : TEXT("%s[(__PTRDIFF_TYPE__)(%s%u) + %s]", rows, stem, d, carry);
  }
  return TEXT("#define %s(%s%s%u) \\%s  %s%s", macro, parameters, stem, last, a->line,
              element(r, a, rows, TEXT("%s - %s * %s", column, carry, a->columns)), a->line);
}

/* Return the name of the macro for an access. */
static const char *define_macros(fp_relayout *r, carried_array a, const fp_token *place)
{
  const char *old = a.s->array->name;
  const char *access = fp_new_layout_name(r, TEXT("%s_at", old));
  a.columns = fp_new_layout_name(r, TEXT("%s_columns", old));
  a.carry = fp_new_layout_name(r, TEXT("%s_carry", old));
  a.line = fp_line_ending_at(r->text, place->span.begin);
  /* The comment may follow code on its line, and the directives start their own. */
  const char *text =
      TEXT("/* Added by footprint: a subscript of %s may run on into another row. */%s%s%s%s%s",
           old, a.line, define_columns(r, &a), define_carry(r, &a), define_access(r, &a, access),
           fp_indentation_at(r->arena, r->text, place->span.begin));
  FP_PUSH(r->arena, r->edits, (fp_edit){place->span.begin, place->span.begin, text});
  return access;
}

static void replace_brackets(fp_relayout *r, const fp_mention *mention, const char *macro)
{
  const fp_token *open = mention->name + 1;
  fp_replace_tokens(r, (fp_tokens){mention->name, open}, macro);
  for (unsigned d = 0; d < mention->subscripts; d++) {
    const fp_token *after = fp_skip_token(open);
    fp_replace_tokens(r, (fp_tokens){open, open + 1}, d ? " " : "(");
    fp_replace_tokens(r, (fp_tokens){after - 1, after}, d + 1 < mention->subscripts ? "," : ")");
    open = after;
  }
}

void fp_carry_columns(fp_relayout *r, const fp_layout_change *change, const fp_storage *s,
                      const char *name, const fp_storage *first)
{
  const char *macro = NULL;
  for (size_t m = 0; m < s->mentions.count; m++) {
    if (!s->mentions.items[m].may_leave_row)
      continue;
    if (!macro)
      macro = define_macros(r, (carried_array){.change = change, .s = s, .name = name},
                            first->declared.tokens.begin);
    replace_brackets(r, &s->mentions.items[m], macro);
  }
}
