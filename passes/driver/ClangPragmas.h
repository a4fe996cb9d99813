// Clang's side of "#pragma footprint": reads it, and marks the loop below it. See Pragmas.h.
#ifndef FP_PASSES_DRIVER_CLANG_PRAGMAS_H
#define FP_PASSES_DRIVER_CLANG_PRAGMAS_H

#include <memory>

namespace clang
{
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace footprint
{

/// Add the handler and its pass to "Compiler". The consumer must come before the code generator.
std::unique_ptr<clang::ASTConsumer> readPragmas(clang::CompilerInstance &Compiler);

} // namespace footprint

#endif
