// isl computes with whole numbers, but its loops are compiled to 64 bits, on 32-bit targets too.
// We bound the magnitude of each expression in them from a limit on the parameters, and the
// run-time check gets the widest limit under which nothing overflows. Polly itself detects
// overflow in that check, except in addresses.
#ifndef FP_PASSES_POLLY_OVERFLOW_H
#define FP_PASSES_POLLY_OVERFLOW_H

#include "passes/support/Rejections.h"

#include <polly/CodeGen/IslAst.h>
#include <polly/ScopInfo.h>

namespace footprint
{

/// Add the limit to the check of "Ast", or return why none will do.
std::optional<Rejection> guardAgainstOverflow(polly::Scop &S, polly::IslAstInfo &Ast);

} // namespace footprint

#endif
