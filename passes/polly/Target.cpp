#include "passes/polly/Target.h"

#include "passes/polly/Buffers.h"
#include "passes/polly/Overlap.h"
#include "passes/rounding/Rounding.h"
#include "passes/support/Attributes.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace footprint
{

/// OpenCL and OpenMP can also take a CPU for their device.
static bool isDeviceCode(const Module &M)
{
  const Triple &Target = M.getTargetTriple();
  return Target.isGPU() || Target.isSPIR() || Target.isDXIL() ||
         M.getNamedMetadata("opencl.ocl.version") || M.getModuleFlag("openmp-device");
}

std::optional<Rejection> targetObstacle(const Function &F)
{
  if (isDeviceCode(*F.getParent()))
    return Rejection{"it is device code, and tiles are made for a CPU's caches", ""};
  if (F.getDataLayout().getIndexSizeInBits(0) < 32)
    return Rejection{"the target's addresses have fewer than 32 bits", ""};
  if (F.hasOptNone())
    return Rejection{"the function is optnone",
                     "compile with -O1 or above, or with -Xclang -disable-O0-optnone"};
  if (F.hasOptSize())
    return Rejection{"the function is optimised for size", ""};
  return std::nullopt;
}

std::optional<Rejection> secureRegion(polly::Scop &S, Function &F, FunctionAnalysisManager &FAM,
                                      bool IsBeforeInlining)
{
  // The overlap check compares plain addresses, and LLVM turns new loops into memcpy and memset.
  const TargetTransformInfo &Target = FAM.getResult<TargetIRAnalysis>(F);
  for (const polly::ScopArrayInfo *Array : S.arrays())
    if (Array->isArrayKind())
      if (unsigned Space = Array->getBasePtr()->getType()->getPointerAddressSpace();
          Space && (!Target.isNoopAddrSpaceCast(Space, 0) ||
                    F.getDataLayout().isNonIntegralAddressSpace(Space)))
        return Rejection{"it uses an address space that plain pointers cannot reach", ""};
  if (std::optional<Rejection> Obstacle = recordRounding(S, FAM, F, IsBeforeInlining))
    return Obstacle;
  return addOverlapCheck(S, FAM);
}

void finishFunction(Function &F, FunctionAnalysisManager &FAM)
{
  weakenAttributes(F, usesPool(F), FAM);
}

} // namespace footprint
