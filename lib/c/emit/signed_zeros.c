/* The result of fmax and fmin for +0 and -0 depends on the order of the operands. GCC takes them to
 * commute, and orders them as suits the code around, so it keeps the original loops. Clang keeps
 * the order, except where it vectorises a running maximum or minimum, packs two calls, or learns
 * that an operand is a constant. Told that there are no NaNs, it also reorders a chain of unrolled
 * calls. */
#include "c/emit/products.h"

#include <math.h>
#include <string.h>

static bool calls(const fp_syntax *node, const char *stem)
{
  return node->kind == CXCursor_CallExpr && node->symbol && !node->symbol->definition &&
         strstr(node->symbol->name, stem);
}

/* Compilers always put a constant second. */
static bool may_compare_zeros(const fp_syntax *node)
{
  if ((!calls(node, "fmax") && !calls(node, "fmin")) || node->children.count != 2)
    return false;
  const fp_syntax *a = node->children.items[0], *b = node->children.items[1];
  return isnan(fp_constant_value(a)) && isnan(fp_constant_value(b)) &&
         !(calls(a, "fabs") && calls(b, "fabs"));
}

size_t fp_parallel_extremes(const fp_syntax *node, const char *stem)
{
  const fp_syntax *body = fp_callee_body(node);
  size_t count = body ? fp_parallel_extremes(body, stem) : 0;
  for (size_t i = 0; i < node->children.count; i++)
    count += fp_parallel_extremes(node->children.items[i], stem);
  return count ? count : calls(node, stem) && may_compare_zeros(node);
}

static bool compares_with_zero(const fp_syntax *node)
{
  return (calls(node, "fmax") || calls(node, "fmin")) && node->children.count == 2 &&
         (fp_constant_value(node->children.items[0]) == 0 ||
          fp_constant_value(node->children.items[1]) == 0);
}

bool fp_clamps_at_zero(const fp_syntax *node)
{
  return fp_any_node(node, compares_with_zero);
}

bool fp_waives_signed_zeros(const fp_file *file)
{
  const fp_source *source = file->source;
  for (int i = source->flag_count; i-- > 0;) {
    const char *flag = source->flags[i];
    if (!strcmp(flag, "-fno-signed-zeros") || !strcmp(flag, "-ffast-math") ||
        !strcmp(flag, "-Ofast"))
      return true;
    if (!strcmp(flag, "-fsigned-zeros") || !strcmp(flag, "-fno-fast-math"))
      return false;
  }
  return false;
}

bool fp_orders_zeros(const fp_file *file, const fp_syntax *node)
{
  return fp_any_node(node, may_compare_zeros) && !fp_waives_signed_zeros(file);
}

const char *fp_signed_zero_condition(const fp_printer *p)
{
  for (size_t i = 0; i < p->region->statements.count; i++)
    if (fp_orders_zeros(p->nest->listing->file, p->region->statements.items[i]->origin))
      return "((defined __clang__ && !__FINITE_MATH_ONLY__) ||\n"
             "defined __NO_SIGNED_ZEROS__ || defined __FAST_MATH__)";
  return NULL;
}
