/* The run-time check that nothing the nest writes overlaps anything else that it uses: the rows of
 * its arrays, and the variables that a pointer could reach. Addresses are compared as integers.
 *
 * It takes the address of no other variable: compilers would stop treating that one as a constant,
 * and round its products otherwise. */
#include "c/emit/ranges.h"

#include "optimize/codegen/checks.h"
#include "region/relations.h"

#include <isl/space.h>
#include <isl/val.h>
#include <string.h>

#define ADDRESS "__UINTPTR_TYPE__"

typedef struct {
  const fp_symbol *variable;
  const fp_array *array; /* NULL for the variable's own bytes */
  bool is_written;
  bool is_table;     /* the pointers of an array of row pointers */
  bool is_scattered; /* its rows. Then "begin" and "end" are bytes from the start of each. */
  const char *first_row, *end_row;
  const char *begin, *end; /* once they are declared */
} object;

typedef FP_LIST(object) object_list;

static object_list objects_of(fp_printer *p)
{
  const fp_region *region = p->region;
  const fp_syntax *nest = p->nest->origin->first;
  object_list list = {0};
  for (size_t i = 0; i < region->arrays.count; i++) {
    object own = {.variable = region->arrays.items[i]->origin, .array = region->arrays.items[i]};
    if (own.variable->type.kind == FP_TYPE_ARRAY && !own.variable->owner &&
        fp_is_declared_in(own.variable, nest))
      continue;
    for (size_t r = 0; r < region->references.count; r++)
      own.is_written |= region->references.items[r]->array == own.array &&
                        region->references.items[r]->kind == FP_WRITE;
    own.is_scattered = fp_holds_pointers(own.variable);
    FP_PUSH(&p->arena, list, own);
    if (own.is_scattered)
      FP_PUSH(&p->arena, list,
              (object){.variable = own.variable, .array = own.array, .is_table = true});
  }
  for (size_t i = 0; i < p->nest->variables.count; i++) {
    const fp_symbol *variable = p->nest->variables.items[i];
    /* Of a structure, only the members below matter. */
    bool is_structure = variable->type.kind == FP_TYPE_OTHER && variable->members.count;
    if (fp_is_exposed(variable) && !is_structure && !fp_is_declared_in(variable, nest))
      FP_PUSH(&p->arena, list,
              (object){.variable = variable,
                       .is_written = fp_is_written(variable, nest->first, nest->last)});
  }
  for (size_t i = 0; i < p->nest->origin->members.count; i++) {
    const fp_symbol *member = p->nest->origin->members.items[i];
    if ((member->type.bytes || member->type.kind == FP_TYPE_POINTER) &&
        fp_is_member_exposed(p->nest->listing->file, member))
      FP_PUSH(&p->arena, list, (object){.variable = member});
  }
  return list;
}

/* Does it lie within its structure? */
static bool is_embedded(const object *own)
{
  return own->variable->owner && (!own->array || own->variable->type.kind == FP_TYPE_ARRAY);
}

static bool may_clash(const object *a, const object *b)
{
  if (!a->is_written && !b->is_written)
    return false;
  if (a->is_scattered || b->is_scattered)
    return true;
  /* What a pointer to a structure leads to may be anywhere, except in that structure's other
   * fields. */
  if (a->variable->is_indirect || b->variable->is_indirect)
    return !is_embedded(a) || !is_embedded(b) || a->variable->owner != b->variable->owner;
  if (a->array && b->array)
    return !fp_are_disjoint(a->variable, b->variable);
  if (!a->array && !b->array)
    return fp_may_be_one_object(a->variable, b->variable);
  return a->array ? fp_may_point_to(a->variable, b->variable)
                  : fp_may_point_to(b->variable, a->variable);
}

bool fp_needs_overlap_check(fp_printer *p)
{
  object_list all = objects_of(p);
  for (size_t i = 0; i < all.count; i++)
    for (size_t j = 0; j < i; j++)
      if (may_clash(&all.items[i], &all.items[j]))
        return true;
  return false;
}

/* { [subscript] } */
static isl_set *subscripts_of(const fp_printer *p, const fp_array *array, unsigned d)
{
  isl_set *rows =
      isl_set_empty(isl_space_add_unnamed_tuple_ui(fp_region_parameter_space(p->region), 1));
  for (size_t i = 0; i < p->region->references.count; i++) {
    const fp_reference *reference = p->region->references.items[i];
    if (reference->array != array)
      continue;
    isl_set *own = isl_map_range(fp_reference_elements(reference));
    own = isl_set_project_out(own, isl_dim_set, d + 1, array->rank - d - 1);
    own = isl_set_reset_tuple_id(isl_set_project_out(own, isl_dim_set, 0, d));
    rows = isl_set_union(rows, own);
  }
  /* Row pointers are loaded, so their range must be exact. */
  if (!fp_holds_pointers(array->origin))
    rows = fp_fill_gaps(rows);
  return isl_set_coalesce(isl_set_intersect_params(rows, isl_set_copy(p->sizes)));
}

/* Return the least subscript, or the one after the greatest: 0 at sizes where there is none. */
static const char *limit_of(fp_printer *p, const fp_array *array, unsigned d, bool is_end)
{
  /* isl finds the extreme by cases, whose number doubles with each range. */
  enum { MOST_RANGES = 10 };
  isl_set *all = subscripts_of(p, array, d);
  if (isl_set_n_basic_set(all) > MOST_RANGES) {
    isl_set_free(all);
    fp_give_up(p,
               FP_TEXT(p, "'%s' is used in too many ranges to check it for overlap", array->name));
    return "0";
  }
  isl_pw_aff *row =
      is_end ? isl_pw_aff_add_constant_val(isl_set_dim_max(all, 0), isl_val_one(p->region->isl))
             : isl_set_dim_min(all, 0);
  return fp_extreme_text(p, row);
}

/* Unsigned arithmetic gives the right address for a negative factor too. */
static const char *times(fp_printer *p, const char *bytes, const char *factor)
{
  return FP_TEXT(p, "%s * %s%s", bytes, factor[strspn(factor, "0123456789")] ? "(" ADDRESS ")" : "",
                 factor);
}

/* Return the address of row "count". */
static const char *address_of(fp_printer *p, const fp_array *array, const char *count)
{
  const fp_symbol *variable = array->origin;
  const char *text = FP_TEXT(p, "(" ADDRESS ")%s", variable->name);
  if (strcmp(count, "0") == 0)
    return text;
  text = times(p, FP_TEXT(p, "%s + sizeof %s[0]", text, variable->name), count);
  unsigned flat = array->rank - fp_declared_rank(variable) - fp_holds_structures(variable);
  for (unsigned d = 1; d <= flat; d++)
    text = times(p, text, fp_extent_text(p, array, d));
  return text;
}

static void declare(fp_printer *p, object *own)
{
  if (own->begin)
    return;
  const char *name = own->variable->name;
  const char *stem = FP_TEXT(p, "%s%s", fp_identifier(own->variable),
                             own->is_table                         ? "_rows"
                             : own->variable->owner && !own->array ? "_field"
                                                                   : "");
  own->begin = fp_new_name(p, FP_TEXT(p, "%s_begin", stem));
  own->end = fp_new_name(p, FP_TEXT(p, "%s_end", stem));
  const char *begin = FP_TEXT(p, "(" ADDRESS ")&%s", name);
  /* A member may be packed, and a variable may be an argument that is declared as an array. */
  const char *end = own->variable->owner ? FP_TEXT(p, "%s + sizeof %s", begin, name)
                                         : FP_TEXT(p, "(" ADDRESS ")(&%s + 1)", name);
  if (own->array) {
    own->first_row = limit_of(p, own->array, 0, false);
    own->end_row = limit_of(p, own->array, 0, true);
    begin = address_of(p, own->array, own->first_row);
    end = address_of(p, own->array, own->end_row);
  }
  if (own->is_scattered) {
    const char *element = FP_TEXT(p, "sizeof %s[0][0]", name);
    begin = times(p, element, limit_of(p, own->array, 1, false));
    end = times(p, element, limit_of(p, own->array, 1, true));
  }
  fp_line(p, "const " ADDRESS " %s = %s;", own->begin, begin);
  fp_line(p, "const " ADDRESS " %s = %s;", own->end, end);
}

/* Rows behind pointers. They must ascend, so that one pass can compare two arrays' rows. */

static const char *row_edge(fp_printer *p, const object *own, const char *row, bool is_end)
{
  const char *edge = is_end ? own->end : own->begin;
  return own->is_scattered ? FP_TEXT(p, "(" ADDRESS ")%s[%s] + %s", own->variable->name, row, edge)
                           : edge;
}

static const char *lies_before(fp_printer *p, const object *a, const char *row_a, const object *b,
                               const char *row_b)
{
  return FP_TEXT(p, "%s <= %s", row_edge(p, a, row_a, true), row_edge(p, b, row_b, false));
}

static void check_ascending(fp_printer *p, const object *own, const char *flag, const char *row)
{
  fp_open(p, FP_TEXT(p, "for (int %s = %s; %s && %s + 1 < %s; %s++)", row, own->first_row, flag,
                     row, own->end_row, row));
  fp_line(p, "%s = %s;", flag, lies_before(p, own, row, own, FP_TEXT(p, "%s + 1", row)));
  fp_close(p);
}

/* "a" is scattered. */
static void check_disjoint(fp_printer *p, const object *a, const object *b, const char *flag,
                           const char *row, const char *other)
{
  const char *below = lies_before(p, a, row, b, other);
  const char *above = lies_before(p, b, other, a, row);
  if (b->is_scattered) {
    fp_open(p,
            FP_TEXT(p, "for (int %s = %s, %s = %s; %s && %s < %s && %s < %s;)", row, a->first_row,
                    other, b->first_row, flag, row, a->end_row, other, b->end_row));
    fp_line(p, "if (%s) %s++;", below, row);
    fp_line(p, "else if (%s) %s++;", above, other);
    fp_line(p, "else %s = 0;", flag);
  } else {
    fp_open(p, FP_TEXT(p, "for (int %s = %s; %s && %s < %s; %s++)", row, a->first_row, flag, row,
                       a->end_row, row));
    fp_line(p, "%s = %s || %s;", flag, below, above);
  }
  fp_close(p);
}

static void check_scattered(fp_printer *p, object_list all, const char *flag)
{
  const char *row = fp_new_name(p, "row");
  const char *other = fp_new_name(p, "other_row");
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].is_scattered && all.items[i].begin)
      check_ascending(p, &all.items[i], flag, row);
  for (size_t i = 0; i < all.count; i++)
    for (size_t j = 0; all.items[i].is_scattered && j < all.count; j++)
      if ((j > i || !all.items[j].is_scattered) && may_clash(&all.items[i], &all.items[j]))
        check_disjoint(p, &all.items[i], &all.items[j], flag, row, other);
}

void fp_print_overlap_check(fp_printer *p, const char *flag)
{
  size_t names = p->names.count;
  object_list all = objects_of(p);
  fp_names tests = {0};
  fp_open(p, FP_TEXT(p, "if (%s)", flag));
  for (size_t i = 0; i < all.count; i++)
    for (size_t j = i + 1; j < all.count; j++) {
      object *a = &all.items[i];
      object *b = &all.items[j];
      if (!may_clash(a, b))
        continue;
      declare(p, a);
      declare(p, b);
      if (!a->is_scattered && !b->is_scattered)
        FP_PUSH(&p->arena, tests,
                FP_TEXT(p, "(%s <= %s || %s <= %s)", a->end, b->begin, b->end, a->begin));
    }
  if (tests.count)
    fp_wrapped(p, FP_TEXT(p, "%s = ", flag), tests, " &&", ";");
  check_scattered(p, all, flag);
  fp_close(p);
  p->names.count = names;
}
