/* Naming the new loops' counters. A loop that runs one of the user's iterators takes its name. */
#include "c/emit/printer.h"

#include <string.h>

int fp_level_of(isl_ast_node *loop)
{
  isl_ast_expr *counter = isl_ast_node_for_get_iterator(loop);
  int level = fp_counter_level(counter);
  isl_ast_expr_free(counter);
  return level;
}

const fp_symbol *fp_iterator_of(const fp_instance *instance, unsigned depth)
{
  return fp_statement_loop(instance->statement, depth)->origin;
}

bool fp_gives_counter(const fp_instance *instance, unsigned depth, int level, bool exactly)
{
  isl_ast_expr *value = isl_ast_expr_op_get_arg(instance->call, (int)depth + 1);
  bool gives = exactly ? fp_counter_level(value) == level : fp_uses_counter(value, level);
  isl_ast_expr_free(value);
  return gives;
}

static bool has_other_counter(const fp_instance *instance, unsigned depth, int level)
{
  for (int other = 0; other < FP_MAX_NEW_LOOPS; other++)
    if (other != level && fp_gives_counter(instance, depth, other, false))
      return true;
  return false;
}

/* Return the name of the innermost iterator that follows the counter, or NULL. */
static const char *follower(const fp_printer *p, fp_instance_list instances, int level)
{
  for (size_t i = 0; i < instances.count; i++) {
    const fp_instance *instance = instances.items[i];
    const fp_statement *model = instance->statement;
    for (size_t r = 0; !model && r < p->plan->redirections.count; r++)
      if (p->plan->redirections.items[r].buffer == instance->copy->buffer &&
          !instance->copy->buffer->is_expansion)
        model = p->plan->redirections.items[r].reference->statement;
    unsigned given = isl_ast_expr_op_get_n_arg(instance->call) - 1;
    unsigned found = given;
    for (unsigned d = 0; model && d < model->depth && d < given; d++)
      if (fp_gives_counter(instance, d, level, false) &&
          (found == given ||
           (has_other_counter(instance, found, level) && !has_other_counter(instance, d, level))))
        found = d;
    if (found < given)
      return ((const fp_symbol *)fp_statement_loop(model, found)->origin)->name;
  }
  return NULL;
}

static bool is_always_counter(const fp_printer *p, fp_instance_list instances, const char *name,
                              int level)
{
  for (size_t i = 0; i < instances.count; i++) {
    const fp_instance *instance = instances.items[i];
    for (unsigned d = 0; instance->statement && d < instance->statement->depth; d++)
      if (strcmp(fp_iterator_of(instance, d)->name, name) == 0 &&
          (fp_is_induction_variable(p, fp_iterator_of(instance, d)) ||
           fp_has_symbol(&p->opaque_iterators, fp_iterator_of(instance, d)) ||
           !fp_gives_counter(instance, d, level, true) ||
           strcmp(fp_type_text(p->nest->listing, fp_iterator_of(instance, d)), "int") != 0))
        return false;
  }
  return true;
}

typedef struct {
  fp_printer *printer;
  int level;
  const char *name;
} tile_search;

static const char *tiled_iterator(fp_printer *p, isl_ast_node *loop);

static isl_bool find_point_loop(isl_ast_node *node, void *user)
{
  tile_search *search = user;
  if (search->name || isl_ast_node_get_type(node) != isl_ast_node_for)
    return search->name ? isl_bool_false : isl_bool_true;
  isl_ast_expr *start = isl_ast_node_for_get_init(node);
  if (fp_uses_counter(start, search->level))
    search->name = tiled_iterator(search->printer, node);
  isl_ast_expr_free(start);
  return isl_bool_true;
}

/* A tile loop is named after the first loop that starts from it. */
static const char *tiled_iterator(fp_printer *p, isl_ast_node *loop)
{
  tile_search search = {p, fp_level_of(loop), NULL};
  search.name = follower(p, fp_instances_in(p, loop, NULL), search.level);
  isl_ast_node_foreach_descendant_top_down(loop, find_point_loop, &search);
  return search.name;
}

const char *fp_loop_name(fp_printer *p, isl_ast_node *loop, bool has_unit_step)
{
  int level = fp_level_of(loop);
  fp_instance_list instances = fp_instances_in(p, loop, NULL);
  const char *name = follower(p, instances, level);
  if (name && !fp_is_in_scope(p, name) && is_always_counter(p, instances, name, level)) {
    FP_PUSH(&p->arena, p->names, name);
    return name;
  }
  if (name)
    return fp_new_name(p, FP_TEXT(p, "%s_%s", name, has_unit_step ? "step" : "block"));
  name = tiled_iterator(p, loop);
  return fp_new_name(p, name ? FP_TEXT(p, "%s_tile", name) : "tile");
}
