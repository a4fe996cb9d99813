/* What a file's symbols and types are to optimize/constants/flow.h. */
#ifndef FP_C_EMIT_FLOW_SYMBOLS_H
#define FP_C_EMIT_FLOW_SYMBOLS_H

#include "c/source/origin.h"
#include "optimize/constants/flow.h"

typedef struct {
  fp_file *file;
  fp_constant_flow *flow;
  fp_symbol_list functions; /* those met so far */
  bool may_contract;
  fp_symbol_list tables; /* static variables whose initialisers are yet to be read */
  bool is_reading_tables;
  size_t unnamed_calls;
} fp_flow_reader;

/* A variable has a register, or else an address. */
typedef struct fp_flow_symbol {
  fp_flow_function *function;
  fp_flow_register *scalar;
  fp_flow_value address;
} fp_flow_symbol;

/* A vector counts as its elements. Arrays, structures and functions stand for their addresses. */
fp_flow_type fp_flow_type_of(CXCursor cursor, fp_type type);
/* Is it an array or a structure, and so not loaded? An argument declared as an array is neither. */
bool fp_is_aggregate(const fp_syntax *node);

/* Return NULL if the file has no body for it. */
fp_flow_function *fp_flow_function_of(fp_flow_reader *reader, fp_symbol *function);
fp_flow_symbol fp_flow_variable_of(fp_flow_reader *reader, fp_symbol *variable);
/* Return the field of fp_flow_place for each part of an initialiser list. */
const uintptr_t *fp_listed_fields(fp_flow_reader *reader, const fp_syntax *list);
/* An alias or a cleanup attribute calls a function without naming it in code. */
void fp_flow_call_unnamed(fp_flow_reader *reader, bool is_alias);
/* The function is named outside a call, by "operation". */
void fp_flow_mention(fp_flow_reader *reader, fp_symbol *function, const fp_syntax *operation);

#endif
