/* Elements that an innermost loop takes out of its statements.
 *
 * C has no way to say, within a function, that a store leaves an element alone. A compiler must
 * then load again after every store, and a register tile falls apart. So a vector loop reads what
 * it does not write into variables first, and a scalar loop keeps its sums in variables. That goes
 * for buffers in the pool too, since any pointer might lead there.
 *
 * A read across rows would become a gather (see rows.c), and FP_LOAD cannot stand in a vector loop.
 * So that loop goes in runs, and each run's strided values are collected into an array first. */
#include "c/emit/printer.h"

#include <isl/union_map.h>
#include <string.h>

typedef struct {
  const fp_array *array;
  const char *element, *value;
} load;

typedef struct {
  fp_printer *printer;
  fp_instance_list body;
  int level;
  isl_union_map *written; /* { [outer counters] -> Array[e] }; NULL until needed */
  FP_LIST(load) loads;
  fp_preloads lines;
} loader;

/* Return the reference's redirection if it goes to the pool, or else NULL. */
static const fp_redirection *to_pool(const fp_printer *p, const fp_reference *reference)
{
  const fp_redirection *redirection = fp_redirection_of(p->plan, reference);
  const fp_buffer_place *place = redirection ? fp_place_of(p, redirection->buffer) : NULL;
  return place && place->is_pooled ? redirection : NULL;
}

static isl_map *access_of(const fp_printer *p, const fp_reference *reference)
{
  return to_pool(p, reference) ? to_pool(p, reference)->access : reference->access;
}

static const char *text_of(fp_printer *p, const fp_reference *reference, isl_ast_expr *take)
{
  const fp_redirection *pooled = to_pool(p, reference);
  return fp_element_text(p, pooled ? NULL : reference->array, pooled ? pooled->buffer : NULL, take);
}

static bool can_hold(const fp_printer *p, const fp_reference *reference)
{
  return to_pool(p, reference) ? fp_fits_variable(p, reference)
                               : reference->array->rank && fp_is_replaceable(p, reference);
}

/* What the loop leaves unchanged. */

/* { S[i] -> [outer counters] } */
static isl_map *outer_counters(const loader *l, const fp_instance *instance)
{
  int outer = 0;
  for (int level = 0; level < l->level; level++)
    outer += l->printer->loops[level].text != NULL;
  isl_map *counters =
      isl_map_flatten_range(isl_map_from_union_map(isl_ast_build_get_schedule(instance->build)));
  int count = isl_map_dim(counters, isl_dim_out);
  /* Any other dimensions are not the loops' counters, and forgetting them all is safe. */
  int kept = count == outer + 1 ? outer : 0;
  counters = isl_map_project_out(counters, isl_dim_out, kept, count - kept);
  counters = isl_map_add_dims(counters, isl_dim_out, outer - kept);
  return isl_map_reset_tuple_id(counters, isl_dim_out);
}

/* { [outer counters] -> Array[e] }: what the reference touches in one whole pass of the loop. */
static isl_union_map *touched(const loader *l, const fp_instance *instance,
                              const fp_reference *reference)
{
  return isl_union_map_from_map(
      isl_map_apply_range(isl_map_reverse(outer_counters(l, instance)),
                          isl_map_copy(access_of(l->printer, reference))));
}

static isl_union_map *all_written(const loader *l)
{
  isl_union_map *written = isl_union_map_empty_ctx(l->printer->region->isl);
  for (size_t i = 0; i < l->body.count; i++) {
    fp_instance *instance = l->body.items[i];
    for (size_t r = 0; r < fp_reference_count(instance->statement); r++) {
      const fp_reference *write = fp_reference_at(instance->statement, r);
      if (write->kind == FP_WRITE && (write->array->rank || to_pool(l->printer, write)))
        written = isl_union_map_coalesce(isl_union_map_union(written, touched(l, instance, write)));
    }
  }
  return written;
}

static bool has_copy(fp_instance_list body)
{
  for (size_t i = 0; i < body.count; i++)
    if (body.items[i]->copy)
      return true;
  return false;
}

static bool is_unchanged(loader *l, const fp_instance *reader, const fp_reference *read)
{
  if (has_copy(l->body))
    return false;
  if (!l->written)
    l->written = all_written(l);
  isl_union_map *wanted = touched(l, reader, read);
  bool is_disjoint = isl_union_map_is_disjoint(wanted, l->written) == isl_bool_true;
  isl_union_map_free(wanted);
  return is_disjoint;
}

/* Variables. */

static const char *known_value(const loader *l, const char *element)
{
  for (size_t i = 0; i < l->loads.count; i++)
    if (strcmp(l->loads.items[i].element, element) == 0)
      return l->loads.items[i].value;
  return NULL;
}

static const char *new_variable(loader *l, const fp_array *array)
{
  size_t earlier = 0;
  for (size_t i = 0; i < l->loads.count; i++)
    earlier += l->loads.items[i].array == array;
  const fp_symbol *variable = array->origin;
  return fp_new_name(l->printer, FP_TEXT(l->printer, "%s_%zu", fp_identifier(variable), earlier));
}

/* An array's variables share one declaration. */
static void declare(fp_printer *p, fp_declarations *list, const fp_array *array,
                    const char *declarator)
{
  size_t i = 0;
  while (i < list->count && list->items[i].array != array)
    i++;
  if (i < list->count || FP_PUSH(&p->arena, *list, (fp_declaration){.array = array}))
    FP_PUSH(&p->arena, list->items[i].declarators, declarator);
}

void fp_print_declarations(fp_printer *p, const char *qualifier, fp_declarations list)
{
  for (size_t i = 0; i < list.count; i++) {
    const char *type = fp_type_here(p, list.items[i].array->origin);
    fp_wrapped(p, FP_TEXT(p, "%s%s ", qualifier, type), list.items[i].declarators, ",", ";");
  }
}

static const char *load_into(loader *l, fp_declarations *list, const fp_array *array,
                             const char *element)
{
  const char *name = new_variable(l, array);
  declare(l->printer, list, array, FP_TEXT(l->printer, "%s = %s", name, element));
  return name;
}

static const char *collect(loader *l, const fp_array *array, const char *element)
{
  fp_printer *p = l->printer;
  const char *counter = p->loops[l->level].text;
  if (!l->lines.run)
    l->lines.run = fp_new_name(p, FP_TEXT(p, "%s_run", counter));
  const char *name = new_variable(l, array);
  const char *slot = FP_TEXT(p, "%s[%s - %s]", name, counter, l->lines.run);
  declare(p, &l->lines.arrays, array, FP_TEXT(p, "%s[%d]", name, l->lines.run_length));
  FP_PUSH(&p->arena, l->lines.collected, FP_TEXT(p, "%s = %s;", slot, fp_single_load(p, element)));
  return slot;
}

/* Return what stands for a read, or NULL. */
static const char *preloaded(loader *l, fp_instance *instance, const fp_reference *read)
{
  fp_printer *p = l->printer;
  const fp_array *array = read->array;
  isl_ast_expr *access = fp_element_of(instance, access_of(p, read));
  bool moves = fp_uses_counter(access, l->level);
  bool is_strided =
      l->lines.run_length && !to_pool(p, read) && fp_crosses_rows(array, access, l->level);
  bool is_written = fp_may_write(l->body, array);
  bool is_reloaded = (p->may_alias || is_written) && (!moves || l->body.count > 1);
  if (!is_strided && !is_reloaded) {
    isl_ast_expr_free(access);
    return NULL;
  }
  const char *element = text_of(p, read, access);
  const char *value = known_value(l, element);
  if (value || (is_written && !is_unchanged(l, instance, read)))
    return value;
  value = is_strided ? collect(l, array, element)
                     : load_into(l, moves ? &l->lines.inside : &l->lines.before, array, element);
  FP_PUSH(&p->arena, l->loads, (load){array, element, value});
  return value;
}

fp_preloads fp_find_preloads(fp_printer *p, fp_instance_list body, int level, int run_length)
{
  loader l = {.printer = p, .body = body, .level = level, .lines.run_length = run_length};
  for (size_t i = 0; i < body.count; i++) {
    fp_instance *instance = body.items[i];
    for (size_t r = 0; instance->statement && r < fp_reference_count(instance->statement); r++) {
      const fp_reference *read = fp_reference_at(instance->statement, r);
      if (read->kind == FP_READ && can_hold(p, read))
        instance->loaded[r] = preloaded(&l, instance, read);
    }
  }
  isl_union_map_free(l.written);
  return l.lines;
}

/* Accumulators. */

typedef struct {
  fp_instance *instance;
  size_t index;
  const fp_reference *reference;
  isl_ast_expr *element; /* NULL if no variable can stand for it */
} use;

typedef FP_LIST(use) use_list;

static use_list uses_of_written_arrays(const loader *l)
{
  use_list uses = {0};
  for (size_t i = 0; i < l->body.count; i++) {
    fp_instance *instance = l->body.items[i];
    for (size_t r = 0; r < fp_reference_count(instance->statement); r++) {
      const fp_reference *reference = fp_reference_at(instance->statement, r);
      if (fp_may_write(l->body, reference->array) &&
          FP_PUSH(&l->printer->arena, uses, (use){instance, r, reference, NULL}) &&
          can_hold(l->printer, reference))
        uses.items[uses.count - 1].element =
            fp_element_of(instance, access_of(l->printer, reference));
    }
  }
  return uses;
}

static bool is_same_element(use a, use b)
{
  return a.reference->array == b.reference->array && a.element && b.element &&
         isl_ast_expr_is_equal(a.element, b.element) == isl_bool_true;
}

/* Is this the first use of a fixed element, which is read before it is written? */
static bool starts_update(const loader *l, use_list uses, size_t first)
{
  use own = uses.items[first];
  if (!own.element || own.reference->kind != FP_READ || fp_uses_counter(own.element, l->level))
    return false;
  bool is_written = false;
  for (size_t i = 0; i < uses.count; i++) {
    if (!is_same_element(own, uses.items[i]))
      continue;
    if (i < first)
      return false;
    is_written |= uses.items[i].reference->kind == FP_WRITE;
  }
  return is_written;
}

static bool has_one_spelling(const loader *l, use_list uses, use own)
{
  isl_union_map *element = touched(l, own.instance, own.reference);
  bool is_disjoint = true;
  for (size_t i = 0; is_disjoint && i < uses.count; i++) {
    use other = uses.items[i];
    if (other.reference->array != own.reference->array || is_same_element(own, other))
      continue;
    isl_union_map *others = touched(l, other.instance, other.reference);
    is_disjoint = isl_union_map_is_disjoint(element, others) == isl_bool_true;
    isl_union_map_free(others);
  }
  isl_union_map_free(element);
  return is_disjoint;
}

/* A compiler then cannot tell that the walk misses the sums, as in a triangular solve. */
static bool walks_array(const loader *l, use_list uses, const fp_array *array)
{
  for (size_t i = 0; i < uses.count; i++)
    if (uses.items[i].reference->array == array && uses.items[i].element &&
        fp_uses_counter(uses.items[i].element, l->level))
      return true;
  return false;
}

static void accumulate(loader *l, use_list uses, use own)
{
  fp_printer *p = l->printer;
  const fp_array *array = own.reference->array;
  const char *element = text_of(p, own.reference, isl_ast_expr_copy(own.element));
  const char *name = load_into(l, &l->lines.before, array, element);
  FP_PUSH(&p->arena, l->loads, (load){array, element, name});
  FP_PUSH(&p->arena, l->lines.stores, FP_TEXT(p, "%s = %s;", element, name));
  for (size_t i = 0; i < uses.count; i++)
    if (is_same_element(own, uses.items[i]))
      uses.items[i].instance->loaded[uses.items[i].index] = name;
}

fp_preloads fp_find_accumulators(fp_printer *p, fp_instance_list body, int level)
{
  loader l = {.printer = p, .body = body, .level = level};
  /* A single sum waits for itself, whatever else the loop stores. */
  if (body.count < 2 || has_copy(body))
    return l.lines;
  use_list uses = uses_of_written_arrays(&l);
  for (size_t i = 0; i < uses.count; i++)
    if ((p->may_alias || walks_array(&l, uses, uses.items[i].reference->array)) &&
        starts_update(&l, uses, i) && has_one_spelling(&l, uses, uses.items[i]))
      accumulate(&l, uses, uses.items[i]);
  for (size_t i = 0; i < uses.count; i++)
    isl_ast_expr_free(uses.items[i].element);
  return l.lines;
}
