/* Where rewritten code keeps buffers that are too large for a small stack.
 *
 * malloc is not safe in a signal handler, so each back end uses one zeroed array that the linker
 * merges across a program. A region claims a free slot with an atomic exchange and gives it back
 * afterwards. It never waits: if every slot is taken, the original loops run. Pages of slots that
 * were never claimed take no memory.
 *
 * The pool starts with FP_POOL_SLOTS flags of one byte, FP_POOL_ALIGNMENT apart. The slots follow.
 * Objects from several releases may meet in one program, so another layout needs another symbol. */
#ifndef FP_OPTIMIZE_LOOPS_BUFFER_POOL_H
#define FP_OPTIMIZE_LOOPS_BUFFER_POOL_H

/* One object file may have both, and could not define one symbol in IR and in assembly text. */
#define FP_IR_POOL_SYMBOL "__footprint_buffers"
#define FP_SOURCE_POOL_SYMBOL "__footprint_source_buffers"

enum {
  FP_POOL_ALIGNMENT = 64, /* of the pool, and of each buffer in a slot */
  FP_POOL_SLOTS = 64,
  FP_POOL_BUFFER_BYTES = 512 << 10,                 /* the most that a plan's buffers may take */
  FP_POOL_SLOT_BYTES = FP_POOL_BUFFER_BYTES + 4096, /* with room to align them */
  FP_POOL_FIRST_SLOT = FP_POOL_SLOTS * FP_POOL_ALIGNMENT,
  FP_POOL_BYTES = FP_POOL_FIRST_SLOT + (FP_POOL_SLOTS * FP_POOL_SLOT_BYTES),
  FP_MAX_STACK_BYTES = 2048 /* for all the buffers of one region that stay on the stack */
};

#endif
