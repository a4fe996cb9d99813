/* Statements, declarations and "if". */
#include "c/source/induction_variables.h"
#include "c/source/reasons.h"

bool fp_begin_statement(fp_builder *b, const fp_syntax *node)
{
  if (b->whole)
    return true;
  if (b->region->statements.count == FP_MAX_STATEMENTS)
    return fp_refuse_past_limit(b, "statements", FP_MAX_STATEMENTS);
  b->instances = b->domain;
  b->statement = fp_region_add_statement(b->region, b->loop, isl_set_copy(b->domain));
  if (!b->statement)
    return false;
  b->statement->position = fp_position_of(b->file, node);
  b->statement->origin = (void *)node;
  return fp_bind_statement(b, node);
}

static bool loads_from_memory(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (loads_from_memory(node->children.items[i]))
      return true;
  bool is_element = fp_is_indirection(node);
  return node->field || (is_element && node->type.kind == FP_TYPE_POINTER) ||
         (node->type.kind == FP_TYPE_POINTER && fp_pointee(node->cursor).kind == CXType_Record) ||
         (node->kind == CXCursor_CallExpr && (!node->symbol || node->symbol->purity != FP_PURE));
}

static bool names_changing_variable(const fp_builder *b, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (names_changing_variable(b, node->children.items[i]))
      return true;
  fp_symbol *variable = fp_named_variable(node);
  return variable && !fp_use_of(b, variable)->loop && !fp_use_of(b, variable)->is_temporary &&
         !fp_is_constant(variable) && fp_is_written(variable, b->first, b->last);
}

/* A variable that only names an affine value or place is read as its initialiser. */
static bool is_temporary(fp_builder *b, const fp_symbol *variable)
{
  /* Rewritten code repeats the initialiser at each use, by when a walker may have moved on. */
  if (!fp_is_fixed(variable) || (b->file->reading_for == FP_FOR_REWRITING &&
                                 names_changing_variable(b, variable->definition)))
    return false;
  b->trying++;
  bool affine = false;
  if (variable->type.kind == FP_TYPE_POINTER) {
    affine = fp_is_affine_pointer(b, variable);
  } else if (variable->type.kind == FP_TYPE_INTEGER) {
    const fp_index *value = fp_read_index(b, variable->definition);
    /* Outside loops, "size = n * n" makes a better parameter than it does a product. */
    affine = value && (b->loop || !value->count);
  }
  fp_forget_wraps(b);
  b->trying--;
  /* So does "n = m->cols": the reader knows it by that name. */
  return affine && (b->loop || !loads_from_memory(variable->definition));
}

static bool has_effects(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (has_effects(node->children.items[i]))
      return true;
  return fp_is_store(node) || node->kind == CXCursor_CallExpr || fp_is_indirection(node);
}

static bool add_declaration(fp_builder *b, const fp_syntax *node)
{
  fp_symbol *variable = node->symbol;
  for (size_t i = 0; i < node->children.count; i++)
    if (node->children.items[i] != variable->definition && has_effects(node->children.items[i]))
      return fp_refuse_extent(b, node);
  if (!variable->definition || variable->is_static || fp_is_constant(variable))
    return true;
  fp_note_evaluated(b, variable->definition);
  if (is_temporary(b, variable)) {
    fp_use_of(b, variable)->is_temporary = true;
    fp_add_symbol(&b->region->arena, &b->origin->temporaries, variable);
    return true;
  }
  if (variable->type.kind == FP_TYPE_ARRAY)
    return fp_refuse_aggregate(b, node);
  if (variable->type.kind == FP_TYPE_POINTER)
    return fp_add_pointer_move(b, node, variable->definition);
  return fp_only_moves(b, node) ||
         (fp_begin_statement(b, node) && fp_add_effects(b, variable->definition) &&
          fp_add_scalar(b, node, FP_WRITE));
}

static bool check_moves(fp_builder *b, const fp_syntax *node)
{
  fp_syntax *const *parts = node->children.items;
  if (node->binary == CXBinaryOperator_Comma)
    return check_moves(b, parts[0]) && check_moves(b, parts[1]);
  return !fp_is_address(node) ||
         fp_add_pointer_move(b, parts[0],
                             node->binary == CXBinaryOperator_Assign ? parts[1] : NULL);
}

static bool add_expression(fp_builder *b, const fp_syntax *node)
{
  if (fp_is_block_call(b, fp_without_casts(node)))
    return fp_add_block_call(b, fp_without_casts(node));
  fp_note_evaluated(b, node);
  return fp_only_moves(b, node) ? check_moves(b, node)
                                : fp_begin_statement(b, node) && fp_add_effects(b, node);
}

bool fp_add_branch(fp_builder *b, bool (*add)(fp_builder *, const fp_syntax *),
                   const fp_syntax *node, isl_set *where, bool is_exact)
{
  isl_set *domain = b->domain;
  bool was_conditional = b->is_conditional;
  b->domain = where;
  b->is_conditional |= !is_exact;
  bool done = where && add(b, node);
  b->domain = domain;
  b->is_conditional = was_conditional;
  return done;
}

/* Text can only be moved in one piece: a choice made on data, or the statements of one macro. */
static bool add_whole(fp_builder *b, const fp_syntax *node)
{
  if (node->has_loop)
    return fp_refuse_loop_under_data(b, node);
  if (!fp_begin_statement(b, node))
    return false;
  b->whole = node;
  bool done = fp_add_statement(b, node);
  b->whole = NULL;
  return done;
}

static bool may_join(const fp_builder *b)
{
  return b->file->reading_for == FP_FOR_REWRITING && !b->whole;
}

static bool add_if(fp_builder *b, const fp_syntax *node)
{
  fp_syntax *const *parts = node->children.items;
  fp_note_evaluated(b, parts[0]);
  fp_outcomes outcomes = fp_read_outcomes(b, parts[0]);
  if (!outcomes.is_exact && may_join(b))
    return add_whole(b, node);
  if (!outcomes.is_exact) {
    /* Whole nests that may not run are better as regions of their own. */
    if (!b->loop && node->has_loop)
      return fp_refuse_construct(b, node);
    if (!fp_begin_statement(b, parts[0]) || !fp_add_effects(b, parts[0]))
      return false;
  }
  return fp_add_branch(b, fp_add_statement, parts[1], outcomes.yes, outcomes.is_exact) &&
         (node->children.count < 3 ||
          fp_add_branch(b, fp_add_statement, parts[2], outcomes.no, outcomes.is_exact));
}

static bool add_children(fp_builder *b, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!fp_add_statement(b, node->children.items[i]))
      return false;
  return true;
}

/* Match "if (test) continue;" or "if (test) { ...; continue; }". */
static bool ends_iteration(const fp_syntax *node)
{
  if (node->kind != CXCursor_IfStmt || node->children.count != 2)
    return false;
  const fp_syntax *last = node->children.items[1];
  if (last->kind == CXCursor_CompoundStmt && last->children.count)
    last = last->children.items[last->children.count - 1];
  return last->kind == CXCursor_ContinueStmt;
}

/* Add what comes before the "continue", and go on where the test fails. */
static bool add_continue(fp_builder *b, const fp_syntax *node)
{
  const fp_syntax *test = node->children.items[0];
  const fp_syntax *branch = node->children.items[1];
  fp_note_evaluated(b, test);
  fp_outcomes outcomes = fp_read_outcomes(b, test);
  if (!outcomes.is_exact && b->file->reading_for == FP_FOR_REWRITING)
    return fp_refuse_continue_on_data(b, node);
  bool done = outcomes.is_exact || (fp_begin_statement(b, test) && fp_add_effects(b, test));
  for (size_t i = 0; done && i + 1 < branch->children.count; i++)
    done = fp_add_branch(b, fp_add_statement, branch->children.items[i], outcomes.yes,
                         outcomes.is_exact);
  b->domain = outcomes.no;
  b->is_conditional |= !outcomes.is_exact;
  return done && b->domain;
}

bool fp_add_body(fp_builder *b, const fp_syntax *body)
{
  if (body->kind != CXCursor_CompoundStmt || !fp_continues(body))
    return fp_add_statement(b, body);
  isl_set *domain = b->domain;
  bool was_conditional = b->is_conditional;
  bool done = true;
  for (size_t i = 0; done && i < body->children.count; i++) {
    const fp_syntax *node = body->children.items[i];
    done = ends_iteration(node) ? add_continue(b, node) : fp_add_statement(b, node);
  }
  b->domain = domain;
  b->is_conditional = was_conditional;
  return done;
}

bool fp_add_statement(fp_builder *b, const fp_syntax *node)
{
  if (b->pinned_more || isl_ctx_last_error(b->isl) == isl_error_quota)
    return false;
  if (node->hides_effects && node->kind != CXCursor_CompoundStmt)
    return fp_refuse_hidden_effect(b, node);
  bool has_statements = node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_DoStmt ||
                        node->kind == CXCursor_IfStmt;
  if (may_join(b) && has_statements && !node->has_loop && fp_starts_in_macro(node))
    return add_whole(b, node);
  switch (node->kind) {
  case CXCursor_CompoundStmt:
  case CXCursor_DeclStmt:
  case CXCursor_NullStmt:
    return add_children(b, node);
  case CXCursor_UnexposedStmt: /* a loop with attributes */
    return node->children.count == 1 ? add_children(b, node) : fp_refuse_construct(b, node);
  case CXCursor_LabelStmt:
    return b->function->has_goto ? fp_refuse_label(b, node) : add_children(b, node);
  case CXCursor_VarDecl:
    return add_declaration(b, node);
  case CXCursor_ForStmt:
  case CXCursor_WhileStmt:
    return fp_add_loop(b, node);
  case CXCursor_IfStmt:
    return add_if(b, node);
  case CXCursor_DoStmt:
    return fp_is_loop(node) ? fp_add_loop(b, node) : fp_add_statement(b, node->children.items[0]);
  case CXCursor_BreakStmt:
  case CXCursor_ContinueStmt:
  case CXCursor_ReturnStmt:
  case CXCursor_GotoStmt:
  case CXCursor_IndirectGotoStmt:
    return fp_refuse_jump(b, node);
  default:
    return clang_isExpression(node->kind) ? add_expression(b, node) : fp_refuse_construct(b, node);
  }
}
