/* The reasons not to model a loop. Each records its own, unless one is recorded, and returns false.
 */
#ifndef FP_C_SOURCE_REASONS_H
#define FP_C_SOURCE_REASONS_H

#include "c/source/builder.h"

/* Why a walker's value is not known. */
typedef enum { FP_MOVES_UNMODELLED, FP_MOVES_SOMETIMES, FP_MOVES_UNEVENLY, FP_IS_CARRIED } fp_loss;

bool fp_refuse_untested(fp_builder *b, const fp_syntax *node);
bool fp_refuse_uncounted(fp_builder *b, const fp_syntax *test);
bool fp_refuse_uneven(fp_builder *b, const fp_syntax *test, const fp_symbol *variable);
bool fp_refuse_shared_counter(fp_builder *b, const fp_syntax *node);
bool fp_refuse_unbound(fp_builder *b, const fp_syntax *node, const fp_symbol *variable);
bool fp_refuse_final_value(fp_builder *b, const fp_symbol *variable);
bool fp_refuse_continue_on_data(fp_builder *b, const fp_syntax *node);
bool fp_refuse_threaded(fp_builder *b, const fp_syntax *node);
bool fp_refuse_header(fp_builder *b, const fp_syntax *node);
bool fp_refuse_step(fp_builder *b, const fp_syntax *node);
bool fp_refuse_symbolic_step(fp_builder *b, const fp_syntax *node);
bool fp_refuse_endless(fp_builder *b, const fp_syntax *node);
bool fp_refuse_iterator_type(fp_builder *b, const fp_syntax *node);
bool fp_refuse_iterator_address(fp_builder *b, const fp_syntax *node);
bool fp_refuse_iterator_write(fp_builder *b, const fp_syntax *node);
bool fp_refuse_iterator_outside(fp_builder *b, const fp_syntax *node);
bool fp_refuse_loop_under_data(fp_builder *b, const fp_syntax *node);
bool fp_refuse_jump(fp_builder *b, const fp_syntax *node);
bool fp_refuse_label(fp_builder *b, const fp_syntax *node);
bool fp_refuse_construct(fp_builder *b, const fp_syntax *node);
bool fp_refuse_call(fp_builder *b, const fp_syntax *node);
bool fp_refuse_hidden_effect(fp_builder *b, const fp_syntax *node);
bool fp_refuse_volatile(fp_builder *b, const fp_syntax *node);
bool fp_refuse_member(fp_builder *b, const fp_syntax *node);
bool fp_refuse_member_write(fp_builder *b, const fp_symbol *member);
bool fp_refuse_unfollowed(fp_builder *b, const fp_symbol *member);
bool fp_refuse_accessor_global(fp_builder *b, const fp_syntax *node);
bool fp_refuse_packed(fp_builder *b, const fp_syntax *node);
bool fp_refuse_shared_rows(fp_builder *b, const fp_syntax *node);
bool fp_refuse_aggregate(fp_builder *b, const fp_syntax *node);
bool fp_refuse_address(fp_builder *b, const fp_syntax *node);
bool fp_refuse_pointer_write(fp_builder *b, const fp_syntax *node);
bool fp_refuse_stride(fp_builder *b, const fp_syntax *node);
bool fp_refuse_pointer_store(fp_builder *b, const fp_syntax *node);
bool fp_refuse_structure(fp_builder *b, const fp_syntax *node, unsigned limit);
bool fp_refuse_block_call(fp_builder *b, const fp_syntax *node);
bool fp_refuse_stored_size(fp_builder *b, const fp_syntax *node, const fp_symbol *array);
bool fp_refuse_lost_pointer(fp_builder *b, const fp_syntax *node, fp_loss loss);
bool fp_refuse_row_pointer(fp_builder *b, const fp_syntax *node);
bool fp_refuse_base(fp_builder *b, const fp_syntax *node);
bool fp_refuse_element(fp_builder *b, const fp_syntax *node);
bool fp_refuse_extent(fp_builder *b, const fp_syntax *node);
bool fp_refuse_row_overrun(fp_builder *b, const fp_syntax *node);
bool fp_refuse_flat_index(fp_builder *b, const fp_syntax *node);
bool fp_refuse_wrap(fp_builder *b, const fp_syntax *node);
bool fp_refuse_data(fp_builder *b, const fp_syntax *node);
bool fp_refuse_changing_size(fp_builder *b, const fp_syntax *node);
bool fp_refuse_not_integer(fp_builder *b, const fp_syntax *node);
bool fp_refuse_product(fp_builder *b, const fp_syntax *node);
bool fp_refuse_size_product(fp_builder *b, const fp_syntax *node);
bool fp_refuse_divisor(fp_builder *b, const fp_syntax *node);
bool fp_refuse_operation(fp_builder *b, const fp_syntax *node);
bool fp_refuse_call_result(fp_builder *b, const fp_syntax *node);
bool fp_refuse_unrelated(fp_builder *b, const fp_syntax *one, const fp_syntax *other);
bool fp_refuse_alias(fp_builder *b, const fp_syntax *node, const fp_symbol *other);
bool fp_refuse_past_limit(fp_builder *b, const char *things, unsigned limit);
bool fp_refuse_complexity(fp_builder *b);

#endif
