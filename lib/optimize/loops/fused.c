#include "optimize/loops/fused.h"

const fp_sweep *fp_fusion_lead(const fp_fusion *fusion)
{
  const fp_sweep *lead = fusion->sweeps;
  while (lead->is_light)
    lead++;
  return lead;
}

fp_step fp_fused_step(const fp_fusion *fusion)
{
  const fp_sweep *lead = fp_fusion_lead(fusion);
  return (fp_step){FP_STEP_FUSED, lead->nest, .fusion = fusion, .lead = lead->step};
}
