// Which of +0 and -0 fmin and fmax give.
//
// LLVM takes them to commute and to associate, but x86 gives the first of two zeros, or the second
// if that is known to be a number. So the result changes if LLVM shares fmax(a, b) with fmax(b, a),
// vectorises a running maximum, or learns more of an operand.
#ifndef FP_PASSES_ROUNDING_EXTREMES_H
#define FP_PASSES_ROUNDING_EXTREMES_H

#include <llvm/Analysis/LoopInfo.h>

namespace footprint
{

/// Whether "V" is an fmin or fmax whose zero depends on the order of its operands.
bool choosesZeroByOrder(const llvm::Value &V);

/// Whether "I" is such a call, and may take its own last result. The vectoriser then keeps one for
/// each lane. "Stays" tells whether an address may be the same in every iteration.
bool isRunningExtreme(const llvm::Instruction &I, const llvm::Loop &L,
                      llvm::function_ref<bool(llvm::Value &)> Stays);

/// Whether "I" is such a call on halves, or one in a loop "L" that holds another, or whose
/// choices may make an operand a constant in some iterations.
bool hasUnsettledZero(const llvm::Instruction &I, const llvm::Loop *L);

/// Whether such a call is to be spelled out: it gives the first of two zeros, if neither is
/// constant.
bool keepsFirstZero(const llvm::Instruction &Call);

/// Return comparisons that give the first of two zeros, and that LLVM cannot reorder. They compile
/// to the same code.
llvm::Value *spellOutExtreme(llvm::Instruction &Call);

} // namespace footprint

#endif
