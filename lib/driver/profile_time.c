/* The time that a calibrated machine takes to move a profile's lines. */
#include "driver/profile.h"
#include "report/timing.h"

enum { SCATTERED_BYTES = 4096 };

/* A profile has no strides, but a reference that uses little of each line does not stream. */
static fp_line_traffic traffic_of(const fp_profile_report *r, size_t cell)
{
  const fp_cell *measured = &r->profile->cells.items[cell];
  const fp_access_site *site = &r->profile->sites.items[measured->site];
  fp_line_traffic traffic = {.written_share = site->is_write};
  for (unsigned level = 0; level < r->machine.cache_count; level++) {
    const fp_counts *counts = &r->counts.caches[level].references[cell];
    traffic.misses[level] = (double)counts->misses;
    traffic.write_backs[level] = (double)counts->write_backs;
  }
  double used = (double)measured->accesses * site->bytes;
  if (site->bytes && 2 * used < traffic.misses[0] * (double)r->profile->line)
    traffic.stride = SCATTERED_BYTES;
  return traffic;
}

void fp_time_transfers(fp_profile_report *r)
{
  if (!fp_is_calibrated(&r->machine))
    return;
  for (size_t cell = 0; cell < r->profile->cells.count; cell++) {
    fp_line_traffic traffic = traffic_of(r, cell);
    fp_add_transfers(&r->transfers, &r->machine, &traffic, 1);
  }
  fp_overlap(&r->transfers);
  if (r->transfers.seconds > 0)
    FP_PUSH(&r->arena, r->notes,
            fp_arena_printf(&r->arena,
                            "one thread takes %s to move these lines, mostly from %s. That leaves "
                            "out arithmetic, and loads that wait for one another",
                            fp_seconds_text(r->transfers.seconds, &r->arena),
                            fp_bound_name(&r->machine, fp_limiting_bound(&r->transfers))));
}
