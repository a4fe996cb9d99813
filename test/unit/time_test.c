/* The experiments of a calibration, and time from plain counts. */
#include "calibrate/experiments.h"
#include "calibrate/probes.h"
#include "machine/describe.h"
#include "machine/file.h"
#include "machine/presets.h"
#include "machine/speeds.h"
#include "model/cost/tree.h"
#include "model/time/traffic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static const int64_t GIB = INT64_C(1) << 30;

/* Give every experiment a result, and pass the machine through a file. Lines come from the first
 * cache at 64 GB/s, and from each further level at half the speed. */
static fp_machine calibrated(const char *preset, unsigned cores)
{
  fp_machine machine = {0};
  assert_true(fp_machine_preset(&machine, preset));
  fp_calibration *c = &machine.calibration;
  const fp_measured one = {1, 0};
  *c = (fp_calibration){"test", 32, one, one, .team_count = 0};
  fp_plan_experiments(c, &machine, cores, 256 * GIB, true);
  for (unsigned i = 0; i < FP_OPERATIONS; i++)
    c->operations[i] = (fp_operation_cost){one, one, one};
  for (unsigned i = 0; i < c->team_count; i++)
    c->teams[i].gigaflops = c->teams[i].fork_join = (fp_measured){c->teams[i].threads, 0};
  for (fp_probe *probe = c->probes; probe < c->probes + c->probe_count; probe++) {
    probe->result.value =
        64.0 * probe->threads / probe->stride / (probe->kind == FP_PROBE_READ ? 1 : 2);
    for (unsigned level = 0; level < machine.cache_count; level++)
      probe->result.value /=
          (double)probe->bytes > fp_cache_share(&machine, level, probe->threads) ? 2 : 1;
  }

  fp_error error = {0};
  char path[] = "/tmp/footprint-time-XXXXXX";
  char *text = fp_machine_json(&machine, &error);
  int file = mkstemp(path);
  assert_true(text && file >= 0 && dprintf(file, "%s", text) > 0);
  bool loads = fp_machine_from_options(&machine, &(fp_options){.machine = path}, &error);
  close(file);
  unlink(path);
  free(text);
  assert_string_equal(error.message, "");
  assert_true(loads);
  return machine;
}

static void large_hosts_get_few_experiments_and_bounded_buffers(void **state)
{
  (void)state;
  static const unsigned hosts[] = {1, 2, 3, 96, 128, 129, FP_MAX_THREADS};
  for (size_t h = 0; h < FP_LENGTH(hosts); h++) {
    const fp_machine machine = calibrated("zen3", hosts[h]);
    const fp_calibration *c = &machine.calibration;
    assert_in_range(c->team_count, 1, 8);
    assert_int_equal(c->teams[c->team_count - 1].threads, hosts[h]);
    assert_true(c->probe_count < FP_MAX_PROBES);
    bool has_state[FP_STATES] = {false};
    for (const fp_probe *probe = c->probes; probe < c->probes + c->probe_count; probe++) {
      assert_true(fp_probe_team_size(probe) <= hosts[h]);
      assert_true(probe->bytes * probe->threads <= (hosts[h] <= 256 ? 2 * GIB : 32 * GIB));
      has_state[probe->state] = true;
    }
    for (fp_line_state s = 0; s < FP_STATES; s++)
      assert_int_equal(has_state[s], hosts[h] > 1 || s == FP_STATE_OWN || s == FP_STATE_INVALID);
  }
}

static void each_line_is_paid_for_where_it_is_found(void **state)
{
  (void)state;
  const fp_machine machine = calibrated("zen3", 8);
  fp_line_traffic traffic = {.misses = {700, 300, 100}, .write_backs = {50, 50, 50}};
  fp_time time = {0};
  fp_add_transfers(&time, &machine, &traffic, 1);
  fp_overlap(&time);
  assert_float_equal(1e9 * time.seconds, (400 * 2) + (200 * 4) + (50 * 8) + (50 * 16), 1e-3);
  assert_string_equal(fp_bound_name(&machine, fp_limiting_bound(&time)), "memory");

  double moving = 1e9 * time.seconds;
  time.alone[FP_BOUND_ARITHMETIC] = 5000e-9;
  fp_overlap(&time);
  assert_float_equal(1e9 * time.seconds, fp_overlapped(5000, moving), 1e-3);
  assert_int_equal(fp_limiting_bound(&time), FP_BOUND_ARITHMETIC);
}

static void the_planner_pays_the_measured_price_of_a_miss(void **state)
{
  (void)state;
  const fp_machine machine = calibrated("zen3", 2);
  assert_float_equal(fp_machine_speeds(&machine).misses[0].line, 2, 1e-3);
  assert_float_equal(fp_machine_speeds(&machine).misses[2].line, 8 - 4, 1e-3);
  assert_float_equal(fp_machine_speeds(&machine).misses[2].unexpected, 64 * (8 - 4), 1e-3);
}

static void one_spoilt_round_moves_neither_value_nor_spread(void **state)
{
  (void)state;
  double rounds[] = {11, 500, 9, 10, 8};
  fp_measured all = fp_summarize(rounds, FP_LENGTH(rounds));
  assert_float_equal(all.value, 10, 1e-6);
  assert_float_equal(all.spread, 0.2, 1e-6);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(large_hosts_get_few_experiments_and_bounded_buffers),
      cmocka_unit_test(each_line_is_paid_for_where_it_is_found),
      cmocka_unit_test(the_planner_pays_the_measured_price_of_a_miss),
      cmocka_unit_test(one_spoilt_round_moves_neither_value_nor_spread),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
