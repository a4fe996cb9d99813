/* Pointers and counters that the original loops move. The new loops leave the variables alone until
 * the end, and give each statement copies of its own, under the same names. Those copies hide the
 * values from before the nest, so these get names too. */
#include "c/emit/printer.h"

#include <string.h>

bool fp_is_induction_variable(const fp_printer *p, const fp_symbol *variable)
{
  return fp_has_symbol(&p->nest->origin->walkers, variable);
}

void fp_name_entry_values(fp_printer *p)
{
  const fp_region_origin *origin = p->nest->origin;
  for (size_t i = 0; i < origin->walkers.count; i++) {
    const fp_symbol *walker = origin->walkers.items[i];
    if (!fp_is_declared_in(walker, origin->first))
      FP_PUSH(
          &p->arena, p->entries,
          (fp_saved_value){walker, fp_new_name(p, FP_TEXT(p, "%s_start", walker->name)), false});
  }
  for (size_t i = 0; i < origin->parameters.count; i++) {
    const fp_symbol *size = origin->parameters.items[i];
    if (size->is_derived)
      FP_PUSH(&p->arena, p->entries,
              (fp_saved_value){size, fp_new_name(p, size->identifier), false});
  }
}

const char *fp_entry_name(fp_printer *p, const fp_symbol *variable)
{
  for (size_t i = 0; i < p->entries.count; i++)
    if (p->entries.items[i].variable == variable) {
      p->entries.items[i].is_used = true;
      return p->entries.items[i].name;
    }
  return variable->name;
}

/* The original might not have come to it, so it must not overflow. The guard then finds that it
 * fits its own type. */
static const char *wrapping_product(fp_printer *p, const fp_syntax *node)
{
  return node->binary ? FP_TEXT(p, "%s * %s", wrapping_product(p, node->children.items[0]),
                                wrapping_product(p, node->children.items[1]))
                      : FP_TEXT(p, "(__UINT64_TYPE__)%s", fp_without_casts(node)->symbol->name);
}

void fp_declare_entry_values(fp_printer *p)
{
  for (size_t i = 0; i < p->entries.count; i++) {
    fp_saved_value entry = p->entries.items[i];
    const char *name = entry.variable->name;
    bool is_number = entry.variable->type.kind == FP_TYPE_INTEGER;
    const fp_syntax *product = entry.variable->is_derived ? entry.variable->definition : NULL;
    const char *type = entry.variable->type.is_unsigned ? "__UINT64_TYPE__" : "__INT64_TYPE__";
    if (entry.is_used && product)
      fp_line(p, "const %s %s = (%s)(%s);", type, entry.name, type, wrapping_product(p, product));
    else if (entry.is_used) /* A pointer's own type may be restrict. */
      fp_line(p, "__typeof__(%s%sconst %s = %s;", name, is_number ? ") " : "[0]) *", entry.name,
              name);
  }
}

/* Values. */

typedef struct {
  fp_printer *printer;
  isl_ast_expr *pieces; /* the subscripts of an access expression */
  int next;
} reader;

static const char *next_piece(reader *r, fp_binding least)
{
  return fp_operand_text(r->printer, isl_ast_expr_op_get_arg(r->pieces, ++r->next), least);
}

/* Return the sum whose terms start at "*term". Each piece fits an int, but a product may not. */
static const char *sum_text(reader *r, const unsigned **term)
{
  fp_printer *p = r->printer;
  const char *sum = "";
  for (; **term; ++*term) {
    const char *product = FP_TEXT(p, "(long long)%s", next_piece(r, FP_ATOM));
    bool is_zero = strcmp(product, "(long long)0") == 0;
    for (unsigned f = 0; f < **term; f++)
      product = FP_TEXT(p, "%s * %s", product, next_piece(r, FP_ATOM));
    sum = is_zero ? sum : FP_TEXT(p, "%s%s%s", sum, *sum ? " + " : "", product);
  }
  ++*term;
  const char *rest = next_piece(r, *sum ? FP_PRODUCT : FP_CHOICE);
  if (!*sum)
    return rest;
  return strcmp(rest, "0") == 0 ? sum : FP_TEXT(p, "%s + %s", sum, rest);
}

/* Return the value, and in "type" a pointer's type. */
static const char *value_text(fp_printer *p, const fp_walker_value *value, isl_ast_expr *take,
                              const char **type)
{
  reader r = {.printer = p, .pieces = take};
  const unsigned *term = value->shape.items;
  const char *is_odd = value->odd_base ? next_piece(&r, FP_ATOM) : NULL;
  const char *text =
      value->base ? FP_TEXT(p, "&%s", fp_entry_name(p, value->base)) : sum_text(&r, &term);
  const char *like = text, *subscripts = "";
  while (term < value->shape.items + value->shape.count) {
    subscripts = FP_TEXT(p, "%s[%s]", subscripts, sum_text(&r, &term));
    like = FP_TEXT(p, "%s[0]", like);
  }
  text = FP_TEXT(p, "%s%s", text, subscripts);
  if (is_odd)
    text =
        FP_TEXT(p, "%s ? &%s%s : %s", is_odd, fp_entry_name(p, value->odd_base), subscripts, text);
  isl_ast_expr_free(take);
  *type = value->base ? FP_TEXT(p, "__typeof__(%s) *", like + strlen("&")) : NULL;
  return text;
}

const char *fp_walker_declaration(fp_printer *p, fp_instance *instance,
                                  const fp_walker_value *value)
{
  isl_map *pieces = isl_set_unwrap(isl_set_copy(p->region->origin_sets.items[value->pieces]));
  pieces = isl_map_set_tuple_id(pieces, isl_dim_in, isl_set_get_tuple_id(value->statement->domain));
  pieces = isl_map_set_tuple_name(pieces, isl_dim_out, "pieces");
  const char *type = NULL;
  const char *text = value_text(p, value, fp_element_of(instance, pieces), &type);
  isl_map_free(pieces);
  return FP_TEXT(p, "%s%s%s = %s", type ? type : fp_type_text(p->nest->listing, value->variable),
                 type ? "" : " ", value->variable->name, text);
}

const char *fp_walker_text(fp_printer *p, const fp_walker_value *value, isl_ast_expr *take)
{
  const char *type = NULL;
  return value_text(p, value, take, &type);
}
