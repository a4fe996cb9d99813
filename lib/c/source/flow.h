/* Control flow as the syntax shows it: the parts of loops, and values around a region. */
#ifndef FP_C_SOURCE_FLOW_H
#define FP_C_SOURCE_FLOW_H

#include "c/source/origin.h"

/* Any but the body may be NULL. So is the body, if a macro hides which parts a "for" omits. */
typedef struct {
  const fp_syntax *start, *test, *step, *body;
  bool tests_last; /* "do" */
} fp_loop_parts;

fp_loop_parts fp_parts_of_loop(const fp_file *file, const fp_syntax *loop);
/* Both are false for a NULL node. */
bool fp_writes(const fp_syntax *node, const fp_symbol *variable);
bool fp_names_variable(const fp_syntax *node, const fp_symbol *variable);
/* Does an iteration write it? */
bool fp_iteration_writes(fp_loop_parts loop, const fp_symbol *variable);
/* Does a loop's body hold a "continue" of that loop? */
bool fp_continues(const fp_syntax *body);
/* Can only its own name change it? */
bool fp_is_private(const fp_symbol *variable);
/* Return an expression that has the variable's value when node number "first" starts, or NULL.
 * In a function with unseen flow it is a literal, which rewritten code must check. */
const fp_syntax *fp_entry_value(const fp_file *file, const fp_symbol *function,
                                const fp_symbol *variable, size_t first);
/* Could the value that a private variable has after "statement" be read? */
bool fp_is_live_after(const fp_symbol *function, const fp_symbol *variable,
                      const fp_syntax *statement);

#endif
