/* Options, and the machine that they describe. */
#include "machine/describe.h"
#include "machine/file.h"
#include "machine/presets.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static fp_error describe(fp_machine *machine, const char *const *settings)
{
  fp_error error = {0};
  fp_options *options = fp_options_new();
  while (*settings && fp_options_parse(options, *settings, &error))
    settings++;
  if (error.status == FP_OK)
    fp_machine_from_options(machine, options, &error);
  fp_options_free(options);
  return error;
}

static fp_machine accepted(const char *const *settings)
{
  fp_machine machine = {0};
  fp_error error = describe(&machine, settings);
  assert_string_equal(error.message, "");
  return machine;
}

static void refused(const char *cause, const char *const *settings)
{
  fp_machine machine;
  fp_error error = describe(&machine, settings);
  assert_int_not_equal(error.status, FP_OK);
  if (!strstr(error.message, cause))
    fail_msg("'%s' does not say '%s'", error.message, cause);
}

static void spellings_of_a_size_agree(void **state)
{
  (void)state;
  const char *const *same = SETTINGS("cache=L1=32768:8", "cache=L1=32K:8", "cache=L1=32kb:8",
                                     "cache=L1=32KiB:8", "cache=L1=0.03125M:8");
  for (; *same; same++)
    assert_int_equal(accepted(SETTINGS(*same)).caches[0].bytes, 32768);
}

static void given_caches_replace_the_hosts(void **state)
{
  (void)state;
  fp_machine machine = accepted(SETTINGS("cache=L1=1920:5", "cache=outer=6M:full", "line=128"));
  assert_int_equal(machine.cache_count, 2);
  assert_int_equal(machine.caches[0].ways, 5);
  assert_string_equal(machine.caches[1].name, "outer");
  assert_int_equal(machine.caches[1].ways, 6 * 1024 * 1024 / 128);
  assert_int_equal(machine.align, 128);
  assert_true(machine.vector_bytes >= 16);
  assert_int_equal(accepted(SETTINGS("cache=L1=32K:8", "align=8")).align, 8);
}

static void malformed_options_name_the_cause(void **state)
{
  (void)state;
  refused("unknown option 'colour'", SETTINGS("colour=red"));
  refused("needs a value", SETTINGS("cache"));
  refused("takes no value", SETTINGS("pairs=1"));
  refused("NAME=INTEGER", SETTINGS("param=n"));
  refused("NAME=INTEGER", SETTINGS("param=n=99999999999999999999"));
  refused("NAME=SIZE:WAYS", SETTINGS("cache=32K"));
  refused("is not a size", SETTINGS("cache=L1=-32K:8"));
  refused("is not a size", SETTINGS("cache=L1=0:8"));
  refused("positive number or 'full'", SETTINGS("cache=L1=32K:0"));
  refused("given twice", SETTINGS("cache=L1=32K:8", "cache=l1=64K:8"));
  refused("power of two", SETTINGS("line=48"));
}

static void nonsensical_caches_name_the_cause(void **state)
{
  (void)state;
  refused("smaller than a line", SETTINGS("cache=L1=32:1"));
  refused("whole number of 64-byte lines", SETTINGS("cache=L1=100:full"));
  refused("multiple of 7 ways", SETTINGS("cache=L1=32K:7"));
  refused("multiple of", SETTINGS("cache=L1=32K:9223372036854775807"));
  refused("L2 is not larger than L1", SETTINGS("cache=L1=32K:8", "cache=L2=32K:8"));
  refused("at most 15 bytes", SETTINGS("cache=a-very-long-name=32K:8"));
  refused("at most 8 levels",
          SETTINGS("cache=a=1K:1", "cache=b=2K:1", "cache=c=3K:1", "cache=d=4K:1", "cache=e=5K:1",
                   "cache=f=6K:1", "cache=g=7K:1", "cache=h=8K:1", "cache=i=9K:1"));
}

/* hwloc takes a made-up host from the environment. */
static void the_hosts_caches_come_from_hwloc(void **state)
{
  (void)state;
  setenv("HWLOC_SYNTHETIC", "l2:1(size=1048576) l1d:4(size=32768) core:1 pu:2", 1);
  fp_machine machine = accepted(SETTINGS("format=text"));
  assert_int_equal(machine.cache_count, 2);
  assert_int_equal(machine.caches[0].bytes, 32768);
  assert_int_equal(machine.caches[0].sharers, 1);
  assert_string_equal(machine.caches[1].name, "L2");
  assert_int_equal(machine.caches[1].sharers, 4);
  assert_int_equal(accepted(SETTINGS("line=256")).caches[1].line, 256);
  assert_int_equal(accepted(SETTINGS("tlb=TLB=64:4")).cache_count, 2);
  assert_int_equal(accepted(SETTINGS("machine=host", "cache=L1=16K:4")).cache_count, 2);
  setenv("HWLOC_SYNTHETIC", "core:2 pu:1", 1);
  machine = accepted(SETTINGS("format=text"));
  assert_memory_equal(machine.name, "generic", strlen("generic"));
  unsetenv("HWLOC_SYNTHETIC");
}

static void options_change_a_named_machine(void **state)
{
  (void)state;
  fp_machine machine =
      accepted(SETTINGS("machine=K-Computer", "tlb=pages=16:full:8K", "cache=l2=3M:6",
                        "cache=middle=1M:4:256", "latency=L2=30.5", "latency=memory=200"));
  assert_string_equal(machine.name, "k-computer (changed)");
  assert_int_equal(machine.cache_count, 3);
  assert_int_equal(machine.level_count, 4);
  assert_int_equal(machine.caches[1].line, 256);
  assert_int_equal(machine.caches[2].bytes, 3 << 20);
  assert_int_equal(machine.caches[2].line, 128);
  assert_int_equal(machine.caches[2].sharers, 8);
  assert_true(machine.caches[2].latency == 30.5 && machine.memory_latency == 200);
  assert_int_equal(machine.caches[3].bytes, 16 * 8192);
  assert_int_equal(machine.caches[3].ways, 16);

  machine = accepted(SETTINGS("machine=skylake-server", "line=32", "cache=L2=1M:8:128"));
  assert_int_equal(machine.caches[0].line, 32);
  assert_int_equal(machine.caches[1].line, 128);
  assert_int_equal(machine.caches[3].line, 4096);
}

static void nonsensical_changes_name_the_cause(void **state)
{
  (void)state;
  refused("L2 is not larger than L1", SETTINGS("machine=a64fx", "cache=L1=16M:4"));
  refused("L1 is a data cache", SETTINGS("machine=a64fx", "tlb=L1=64:4"));
  refused("(levels: L1, L2, TLB1, TLB2, memory)", SETTINGS("machine=a64fx", "latency=L3=40"));
  refused("LEVEL=CYCLES", SETTINGS("latency=L1=nan"));
  refused("LEVEL=CYCLES", SETTINGS("latency=4"));
  refused("NAME=ENTRIES:WAYS", SETTINGS("tlb=T=0:4"));
  refused("page must be a power of two", SETTINGS("tlb=T=64:4:3K"));
  refused("line must be a power of two", SETTINGS("cache=L1=48K:8:48"));
  refused("at most 2^50", SETTINGS("tlb=T=9223372036854775807:1"));
  refused("64 entries is not a multiple of 5 ways", SETTINGS("machine=a64fx", "tlb=T=64:5"));
}

static fp_error describe_file(fp_machine *machine, const char *text, const char *also)
{
  char setting[] = "machine=/tmp/footprint-machine-XXXXXX";
  char *path = setting + strlen("machine=");
  int descriptor = mkstemp(path);
  assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
  close(descriptor);
  fp_error error = describe(machine, SETTINGS(setting, also));
  unlink(path);
  return error;
}

static void assert_same_level(const fp_cache *a, const fp_cache *b)
{
  assert_string_equal(a->name, b->name);
  assert_true(a->bytes == b->bytes && a->line == b->line && a->ways == b->ways);
  assert_true(a->sharers == b->sharers && a->is_inclusive == b->is_inclusive &&
              a->latency == b->latency);
}

static void assert_round_trip(const char *const *settings)
{
  const fp_machine saved = accepted(settings);
  fp_machine loaded = {0};
  fp_error error = {0};
  char *text = fp_machine_json(&saved, &error);
  error = describe_file(&loaded, text, NULL);
  free(text);
  assert_string_equal(error.message, "");
  assert_string_equal(saved.name, loaded.name);
  assert_true(saved.cache_count == loaded.cache_count && saved.level_count == loaded.level_count);
  assert_int_equal(saved.tlb_entries, loaded.tlb_entries);
  assert_true(saved.memory_latency == loaded.memory_latency && saved.align == loaded.align);
  assert_true(saved.vector_bytes == loaded.vector_bytes &&
              saved.vector_registers == loaded.vector_registers);
  for (unsigned i = 0; i < saved.level_count; i++)
    assert_same_level(&saved.caches[i], &loaded.caches[i]);
}

static void saved_machines_load_unchanged(void **state)
{
  (void)state;
  fp_arena arena = {0};
  for (const char *name = fp_preset_names(&arena); (name = strchr(name + 1, ' '));)
    assert_round_trip(
        SETTINGS(fp_arena_printf(&arena, "machine=%.*s", (int)strcspn(name + 1, ","), name + 1)));
  fp_arena_clear(&arena);
  assert_round_trip(SETTINGS("cache=TLB-like=8K:1", "cache=\"é\\=1920:5",
                             "cache=L2=1048576G:full:1", "latency=L2=0.1",
                             "latency=memory=123.45678901234567"));
}

#define L1 "{\"name\": \"L1\", \"bytes\": 32768, \"line_bytes\": 64, \"ways\": \"full\""
#define WITH(level, top) "{\"version\": 1, \"caches\": [" L1 level "}]" top "}"

static void a_short_file_takes_the_defaults(void **state)
{
  (void)state;
  fp_machine machine = {0};
  fp_error error = describe_file(&machine, WITH(", \"latency\": null", ""), "line=128");
  assert_string_equal(error.message, "");
  assert_int_equal(machine.caches[0].ways, 256);
  assert_int_equal(machine.caches[0].sharers, 1);
  assert_int_equal(machine.vector_bytes, 16);
}

static void bad_files_name_the_place(void **state)
{
  (void)state;
  static const char *const cases[][2] = {
      {"", "malformed JSON"},
      {"{\n\"version\": 1,\n}", ":3:1: malformed JSON"},
      {WITH(", \"ways\": 8", ""), "duplicate"},
      {"[]", "expected an object"},
      {"{\"schema\": 1}", "version is missing"},
      {"{\"version\": 2, \"novelty\": 1}", "version 2 needs a newer Footprint"},
      {"{\"version\": 1, \"caches\": []}", "caches: expected a list of one or more"},
      {"{\"version\": 1, \"caches\": [7]}", "caches[0]: expected an object"},
      {WITH("}, {\"name\": \"L2\", \"line_bytes\": 64", ""), "caches[1].bytes is missing"},
      {WITH("}, {\"name\": \"L2\", \"line_bytes\": 48", ""),
       "caches[1].line_bytes: expected a power"},
      {WITH("}, {\"name\": \"L2\", \"line_bytes\": 64, \"bytes\": 1e30", ""),
       "caches[1].bytes: expected"},
      {WITH("}, {\"name\": \"L2\", \"line_bytes\": 64, \"bytes\": 64, \"ways\": 0", ""),
       "caches[1].ways"},
      {WITH("}, {\"name\": \"L2\", \"line_bytes\": 64, \"bytes\": 64, \"ways\": 1", ""),
       "L2 is not larger"},
      {WITH("}, " L1, ""), "cache L1: another level has that name"},
      {WITH(", \"latncy\": 4", ""), "caches[0].latncy: unknown field"},
      {WITH(", \"latency\": \"4\"", ""), "caches[0].latency: expected a number"},
      {WITH(", \"shared_by\": 1.5", ""), "caches[0].shared_by: expected a whole number"},
      {WITH(", \"inclusive\": 1", ""), "expected true or false, not 1"},
      {WITH("", ", \"name\": \"two\\nlines\""), "name: expected a line of text"},
      {WITH("", ", \"memory_latency\": -1"), "memory_latency: expected"},
      {WITH("", ", \"tlbs\": {}"), "tlbs: expected a list"},
      {WITH("", ", \"tlbs\": [{\"name\": \"T\", \"page_bytes\": 4096, \"entries\": 1e15}]"),
       "tlbs[0].entries"},
  };
  for (size_t i = 0; i < FP_LENGTH(cases); i++) {
    fp_machine machine;
    fp_error error = describe_file(&machine, cases[i][0], NULL);
    if (error.status != FP_BAD_INPUT || !strstr(error.message, cases[i][1]))
      fail_msg("'%s' does not say '%s'", error.message, cases[i][1]);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(spellings_of_a_size_agree),
      cmocka_unit_test(given_caches_replace_the_hosts),
      cmocka_unit_test(malformed_options_name_the_cause),
      cmocka_unit_test(nonsensical_caches_name_the_cause),
      cmocka_unit_test(the_hosts_caches_come_from_hwloc),
      cmocka_unit_test(options_change_a_named_machine),
      cmocka_unit_test(nonsensical_changes_name_the_cause),
      cmocka_unit_test(saved_machines_load_unchanged),
      cmocka_unit_test(a_short_file_takes_the_defaults),
      cmocka_unit_test(bad_files_name_the_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
