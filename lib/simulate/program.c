#include "simulate/program.h"

#include "region/relations.h"
#include "support/budget.h"

#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/union_set.h>
#include <stdio.h>
#include <stdlib.h>

static const unsigned long operations_a_statement = 2000000;

typedef struct {
  const fp_region *region;
  fp_arena *arena;
  fp_touch_list *touches; /* one list a statement */
} compiler;

/* { S[i] -> X } to [i0, i1...] -> { X }: isl writes expressions over parameters. */
static isl_set *over_iterators(isl_map *map, unsigned depth)
{
  for (unsigned d = 0; d < depth; d++) {
    char name[16];
    snprintf(name, sizeof name, "i%u", d);
    map = isl_map_set_dim_name(map, isl_dim_in, d, name);
  }
  return isl_map_range(isl_map_move_dims(map, isl_dim_param, 0, isl_dim_in, 0, depth));
}

static isl_set *instances(isl_set *domain, unsigned depth)
{
  return isl_set_params(over_iterators(isl_map_from_domain(domain), depth));
}

static bool compile_subscripts(const compiler *c, isl_ast_build *build, fp_touch *touch)
{
  const fp_reference *reference = touch->reference;
  isl_pw_multi_aff *element = isl_pw_multi_aff_from_set(
      over_iterators(isl_map_copy(reference->access), reference->statement->depth));
  bool done = true;
  for (unsigned d = 0; done && d < reference->array->rank; d++) {
    isl_pw_aff *subscript = isl_pw_multi_aff_get_pw_aff(element, (int)d);
    touch->subscripts[d] =
        fp_expression_compile(isl_ast_build_expr_from_pw_aff(build, subscript), c->arena);
    done = touch->subscripts[d] != NULL;
  }
  isl_pw_multi_aff_free(element);
  return done;
}

static bool compile_reference(const compiler *c, const fp_reference *reference)
{
  const fp_statement *statement = reference->statement;
  fp_touch touch = {.reference = reference};
  isl_set *defined = isl_map_domain(isl_map_copy(reference->access));
  if (isl_set_is_disjoint(statement->domain, defined) == isl_bool_true) {
    isl_set_free(defined);
    return true;
  }
  bool is_total = isl_set_is_subset(statement->domain, defined) == isl_bool_true;
  defined = instances(defined, statement->depth);
  isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(defined)));
  if (!is_total)
    touch.guard =
        fp_expression_compile(isl_ast_build_expr_from_set(build, isl_set_copy(defined)), c->arena);
  bool done = (is_total || touch.guard) && compile_subscripts(c, build, &touch) &&
              FP_PUSH(c->arena, c->touches[statement->index], touch);
  isl_ast_build_free(build);
  isl_set_free(defined);
  return done;
}

/* The node is a call "S<index>(iterators)". */
static bool compile_instance(const compiler *c, isl_ast_node *node, fp_instruction *step)
{
  isl_ast_expr *call = isl_ast_node_user_get_expr(node);
  isl_ast_expr *callee = isl_ast_expr_get_op_arg(call, 0);
  isl_id *id = isl_ast_expr_get_id(callee);
  bool done = id != NULL;
  if (done) {
    size_t index = strtoul(isl_id_get_name(id) + 1, NULL, 10);
    step->kind = FP_RUN_INSTANCE;
    step->depth = c->region->statements.items[index]->depth;
    step->touches = &c->touches[index];
  }
  for (unsigned d = 0; done && d < step->depth; d++) {
    step->iterators[d] = fp_expression_compile(isl_ast_expr_get_op_arg(call, (int)d + 1), c->arena);
    done = step->iterators[d] != NULL;
  }
  isl_id_free(id);
  isl_ast_expr_free(callee);
  isl_ast_expr_free(call);
  return done;
}

static bool is_regular_instance(const fp_instruction *step, fp_variable_set counter)
{
  fp_variable_set moving = 0;
  for (unsigned d = 0; d < step->depth; d++) {
    if (!fp_expression_is_affine(step->iterators[d], counter))
      return false;
    if (step->iterators[d]->uses & counter)
      moving |= (fp_variable_set)1 << (FP_FIRST_ITERATOR + d);
  }
  for (size_t i = 0; i < step->touches->count; i++) {
    const fp_touch *touch = &step->touches->items[i];
    if (touch->guard && (touch->guard->uses & moving))
      return false;
    for (unsigned d = 0; d < touch->reference->array->rank; d++)
      if (!fp_expression_is_affine(touch->subscripts[d], moving))
        return false;
  }
  return true;
}

static bool is_regular(const fp_instruction *step, fp_variable_set counter)
{
  for (; step; step = step->next) {
    if (step->kind == FP_RUN_LOOP || (step->condition && (step->condition->uses & counter)))
      return false;
    if (step->kind == FP_RUN_INSTANCE
            ? !is_regular_instance(step, counter)
            : !is_regular(step->body, counter) || !is_regular(step->otherwise, counter))
      return false;
  }
  return true;
}

static fp_instruction *compile_node(const compiler *c, isl_ast_node *take);

/* isl writes the test as "counter <= bound" or "counter < bound". */
static bool compile_loop(const compiler *c, isl_ast_node *node, fp_instruction *step)
{
  const fp_compiled_expression *test =
      fp_expression_compile(isl_ast_node_for_get_cond(node), c->arena);
  const fp_compiled_expression *increment =
      fp_expression_compile(isl_ast_node_for_get_inc(node), c->arena);
  step->kind = FP_RUN_LOOP;
  step->first = fp_expression_compile(isl_ast_node_for_get_init(node), c->arena);
  step->body = compile_node(c, isl_ast_node_for_get_body(node));
  if (!test || !increment || !step->first || !step->body || test->kind != FP_EXPRESSION_OPERATION ||
      (test->operation != isl_ast_expr_op_le && test->operation != isl_ast_expr_op_lt) ||
      test->operands[0]->kind != FP_EXPRESSION_VARIABLE)
    return false;
  step->counter = test->operands[0]->value;
  step->bound = test->operands[1];
  step->slack = test->operation == isl_ast_expr_op_lt ? -1 : 0;
  step->increment = increment->value;
  step->is_regular = is_regular(step->body, test->operands[0]->uses);
  return true;
}

static bool compile_if(const compiler *c, isl_ast_node *node, fp_instruction *step)
{
  bool has_else = isl_ast_node_if_has_else(node) == isl_bool_true;
  step->kind = FP_RUN_IF;
  step->condition = fp_expression_compile(isl_ast_node_if_get_cond(node), c->arena);
  step->body = compile_node(c, isl_ast_node_if_get_then(node));
  step->otherwise = has_else ? compile_node(c, isl_ast_node_if_get_else(node)) : NULL;
  return step->condition && step->body && (!has_else || step->otherwise);
}

static bool compile_block(const compiler *c, isl_ast_node *node, fp_instruction *step)
{
  isl_ast_node_list *children = isl_ast_node_block_get_children(node);
  isl_size count = isl_ast_node_list_size(children);
  fp_instruction **tail = &step->body;
  bool done = count >= 0;
  step->kind = FP_RUN_BLOCK;
  for (int i = 0; done && i < count; i++) {
    *tail = compile_node(c, isl_ast_node_list_get_at(children, i));
    done = *tail != NULL;
    tail = done ? &(*tail)->next : NULL;
  }
  isl_ast_node_list_free(children);
  return done;
}

static fp_instruction *compile_node(const compiler *c, isl_ast_node *take)
{
  fp_instruction *step = take ? FP_NEW(c->arena, fp_instruction) : NULL;
  enum isl_ast_node_type type = step ? isl_ast_node_get_type(take) : isl_ast_node_error;
  bool done = (type == isl_ast_node_for && compile_loop(c, take, step)) ||
              (type == isl_ast_node_if && compile_if(c, take, step)) ||
              (type == isl_ast_node_block && compile_block(c, take, step)) ||
              (type == isl_ast_node_user && compile_instance(c, take, step));
  isl_ast_node_free(take);
  return done ? step : NULL;
}

/* Statements that touch no array are left out, and loops that hold only those with them. */
static isl_ast_node *scan(const compiler *c)
{
  const fp_region *region = c->region;
  isl_union_set *touching = isl_union_set_empty(fp_region_parameter_space(region));
  for (size_t i = 0; i < region->statements.count; i++)
    if (c->touches[i].count)
      touching = isl_union_set_add_set(touching, isl_set_copy(region->statements.items[i]->domain));
  isl_ast_build *build = isl_ast_build_alloc(region->isl);
  isl_ast_node *tree = isl_ast_build_node_from_schedule(
      build, isl_schedule_intersect_domain(fp_region_schedule(region), touching));
  isl_ast_build_free(build);
  return tree;
}

static const fp_instruction *compile_region(const compiler *c)
{
  for (size_t i = 0; i < c->region->references.count; i++)
    if (!compile_reference(c, c->region->references.items[i]))
      return NULL;
  return compile_node(c, scan(c));
}

const fp_instruction *fp_program_compile(const fp_region *region, fp_arena *arena, fp_error *error)
{
  const char *cause = "its loops are too intricate, or their bounds pass 2^56";
  compiler c = {region, arena, FP_NEW_ARRAY(arena, fp_touch_list, region->statements.count)};
  if (region->parameters.count) {
    cause = "a size has no value";
  } else if (c.touches) {
    fp_budget budget =
        fp_budget_begin(region->isl, operations_a_statement * (region->statements.count + 1));
    const fp_instruction *program = compile_region(&c);
    if (fp_budget_end(budget) && program)
      return program;
  }
  if (arena->failed)
    fp_fail_memory(error);
  fp_fail(error, FP_BAD_INPUT, "%s:%u:%u: cannot enumerate '%s': %s", region->file,
          region->position.line, region->position.column, region->function, cause);
  return NULL;
}
