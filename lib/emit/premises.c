#include "emit/premises.h"

fp_names fp_print_premises(fp_printer *p)
{
  for (size_t i = 0; i < p->nest->folded.count; i++) {
    const fp_folded *folded = &p->nest->folded.items[i];
    if (!folded->is_constant)
      continue;
    fp_line(p, "__extension__ _Static_assert((%s) == (%s),", folded->text, folded->value);
    fp_line(p, "%s%s\"the loops below were rewritten for this value\");", p->step, p->step);
  }
  return (fp_names){0};
}
