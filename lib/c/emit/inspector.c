/* New loops that lack a test run only if it has the expected outcome in every iteration. Before
 * them go the loops around the test, with the test alone and the statements that it needs. */
#include "c/emit/products.h"
#include "c/source/flow.h"

typedef struct {
  fp_printer *printer;
  const char *flag;
  const fp_syntax *test; /* "(void)(...)" */
  bool holds;
  fp_syntax_list needed; /* the test, and the statements and headers that it depends on */
} inspector;

static void need(inspector *self, const fp_syntax *node)
{
  FP_PUSH(&self->printer->arena, self->needed, (fp_syntax *)node);
}

static bool is_within_needed(const inspector *self, const fp_syntax *node)
{
  for (size_t i = 0; i < self->needed.count; i++)
    if (fp_syntax_contains(self->needed.items[i], node))
      return true;
  return false;
}

static bool is_named(const inspector *self, const fp_symbol *variable)
{
  for (size_t i = 0; variable && i < self->needed.count; i++)
    if (fp_names_variable(self->needed.items[i], variable))
      return true;
  return false;
}

static bool sets_needed_variable(const inspector *self, const fp_syntax *node)
{
  for (size_t i = 0; node->kind == CXCursor_DeclStmt && i < node->children.count; i++)
    if (is_named(self, node->children.items[i]->symbol))
      return true;
  return node->binary == CXBinaryOperator_Assign &&
         is_named(self, fp_named_variable(node->children.items[0]));
}

/* Return false if the way from "node" to the test has anything but blocks, "for" and "if". */
static bool find_needed(inspector *self, const fp_syntax *node)
{
  const fp_syntax *next = fp_child_towards(node, self->test);
  if (node == self->test)
    return true;
  if (!find_needed(self, next))
    return false;
  if (node->kind == CXCursor_CompoundStmt) {
    for (size_t i = node->children.count; i-- > 0;)
      if (node->children.items[i]->last < next->first &&
          sets_needed_variable(self, node->children.items[i]))
        need(self, node->children.items[i]);
    return true;
  }
  for (size_t i = 0; node->children.items[i] != next; i++)
    need(self, node->children.items[i]);
  if (node->kind == CXCursor_IfStmt)
    return next == node->children.items[1];
  return node->kind == CXCursor_ForStmt && node->children.count == 4 && !fp_continues(next);
}

/* Is every use of the scalar in the block of this write, and after it? */
static bool comes_first(const inspector *self, const fp_reference *write)
{
  const fp_printer *p = self->printer;
  const fp_syntax *node = write->statement->origin;
  const fp_syntax *block = fp_parent_of(p->nest->origin->first, node);
  for (size_t i = 0; node->kind != CXCursor_VarDecl && i < p->region->scalar_references.count;
       i++) {
    const fp_reference *other = p->region->scalar_references.items[i];
    const fp_syntax *own = other->statement->origin;
    if (other != write && other->array == write->array &&
        (own->first <= node->last || !fp_syntax_contains(block, own)))
      return false;
  }
  return true;
}

static bool is_written_by_others(const inspector *self, const fp_array *array)
{
  const fp_region *region = self->printer->region;
  fp_reference_list all = array->rank ? region->references : region->scalar_references;
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i]->array == array && all.items[i]->kind == FP_WRITE &&
        (array->rank || !is_within_needed(self, all.items[i]->statement->origin) ||
         !comes_first(self, all.items[i])))
      return true;
  return false;
}

/* Do the statements find and leave the same values without the rest of the nest? */
static bool stands_alone(const inspector *self)
{
  const fp_region *region = self->printer->region;
  for (size_t s = 0; s < region->statements.count; s++) {
    const fp_statement *statement = region->statements.items[s];
    for (size_t i = 0; i < fp_reference_count(statement); i++)
      if (is_within_needed(self, statement->origin) &&
          is_written_by_others(self, fp_reference_at(statement, i)->array))
        return false;
  }
  return !self->printer->nest->origin->walkers.count;
}

static const char *quoted(fp_printer *p, fp_text_range span)
{
  return fp_reindented(p, fp_quoted(p, span), span.begin);
}

static void print_slice(const inspector *self, const fp_syntax *node)
{
  fp_printer *p = self->printer;
  const fp_listing *listing = p->nest->listing;
  fp_text_range span = fp_text_range_of(listing, node);
  if (node == self->test) {
    span = (fp_text_range){span.begin + sizeof "(void)(" - 1, span.end - 1};
    fp_line(p, self->holds ? "if (!(%s)) %s = 0;" : "if (%s) %s = 0;", quoted(p, span), self->flag);
    return;
  }
  const fp_syntax *next = fp_child_towards(node, self->test);
  if (node->kind == CXCursor_CompoundStmt) {
    bool has_statements = false;
    for (size_t i = 0; node->children.items[i] != next; i++) {
      if (!is_within_needed(self, node->children.items[i]))
        continue;
      if (!has_statements)
        fp_open(p, "");
      has_statements = true;
      span = fp_text_range_of(listing, node->children.items[i]);
      fp_line(p, "%s%s", quoted(p, span), listing->text[span.end - 1] == ';' ? "" : ";");
    }
    print_slice(self, next);
    if (has_statements)
      fp_close(p);
    return;
  }
  const fp_token *keyword = fp_token_at(listing, span.begin);
  if (!fp_is_one_of(keyword, "for if"))
    fp_give_up(p, "a macro writes a loop around its test on data");
  fp_open(p, quoted(p, (fp_text_range){span.begin, fp_after_arguments(keyword)[-1].span.end}));
  print_slice(self, next);
  if (node->kind == CXCursor_ForStmt)
    fp_line(p, "if (!%s) break;", self->flag);
  fp_close(p);
}

static const fp_syntax *first_statement_in(const fp_printer *p, fp_text_range span)
{
  for (size_t i = 0; i < p->region->statements.count; i++) {
    const fp_syntax *node = p->region->statements.items[i]->origin;
    if (fp_offset_of(node) == span.begin + sizeof "{ " - 1)
      return node;
  }
  return NULL;
}

void fp_print_inspectors(fp_printer *p, const char *flag)
{
  for (size_t i = 0; i < p->tests.count; i++) {
    fp_respelling own = p->tests.items[i];
    if (own.kind == FP_TEST_SUNK || own.span.begin < p->nest->span.begin ||
        own.span.begin >= p->nest->span.end)
      continue;
    inspector self = {
        p, flag, first_statement_in(p, own.span), own.kind == FP_TEST_ALWAYS_HOLDS, {0}};
    if (self.test)
      need(&self, self.test);
    if (!self.test || !find_needed(&self, p->nest->origin->first) || !stands_alone(&self)) {
      fp_give_up(p, fp_at_line(p->nest, "whether a loop runs depends on data that the nest changes",
                               own.span.begin));
      return;
    }
    fp_open(p, FP_TEXT(p, "if (%s) /* The new loops lack this test. */", flag));
    fp_line(p, "#pragma GCC diagnostic push");
    fp_quiet_respelt(p);
    print_slice(&self, p->nest->origin->first);
    fp_line(p, "#pragma GCC diagnostic pop");
    fp_close(p);
  }
}
