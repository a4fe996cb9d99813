/* docs/machines.md gives the source of each figure. What no source confirms is left out, except in
 * the generic machines, which stand for no one processor. */
#include "machine/presets.h"

#include <strings.h>

#define KIB INT64_C(1024)
#define MIB (KIB * KIB)

/* Each level is: name, bytes, line, ways, sharers, is_inclusive, latency, reserved_ways. */
static const fp_machine presets[] = {
    {.name = "a64fx",
     .caches = {{"L1", 64 * KIB, 256, 4, 1, false, 5, 0},
                {"L2", 7 * MIB, 256, 14, 12, true, 46, 2},
                {"TLB1", 64 * KIB * 16, 64 * KIB, 16, 1, false, 0, 0},
                {"TLB2", 64 * KIB * 1024, 64 * KIB, 4, 1, false, 0, 0}},
     .cache_count = 2,
     .level_count = 4,
     .vector_bytes = 64,
     .vector_registers = 32},
    {.name = "apple-m1",
     .caches = {{"L1", 128 * KIB, 64, 8, 1, false, 3, 0},
                {"L2", 12 * MIB, 128, 12, 4, false, 18, 0}},
     .cache_count = 2,
     .level_count = 2,
     .vector_bytes = 16,
     .vector_registers = 32},
    {.name = "generic",
     .caches = {{"L1", 32 * KIB, 64, 4, 1, false, 0, 0}, {"L2", 512 * KIB, 64, 8, 1, false, 0, 0}},
     .cache_count = 2,
     .level_count = 2,
     .vector_bytes = 16,
     .vector_registers = 16},
    {.name = "generic-aarch64",
     .caches = {{"L1", 64 * KIB, 64, 4, 1, false, 0, 0}, {"L2", 1 * MIB, 64, 8, 1, false, 0, 0}},
     .cache_count = 2,
     .level_count = 2,
     .vector_bytes = 16,
     .vector_registers = 32},
    {.name = "generic-x86-64",
     .caches = {{"L1", 32 * KIB, 64, 8, 1, false, 0, 0},
                {"L2", 512 * KIB, 64, 8, 1, false, 0, 0},
                {"L3", 16 * MIB, 64, 16, 8, false, 0, 0}},
     .cache_count = 3,
     .level_count = 3,
     .vector_bytes = 16,
     .vector_registers = 16},
    {.name = "k-computer",
     .caches = {{"L1", 32 * KIB, 128, 2, 1, false, 0, 0}, {"L2", 6 * MIB, 128, 12, 8, false, 0, 0}},
     .cache_count = 2,
     .level_count = 2,
     .vector_bytes = 16,
     .vector_registers = 128},
    {.name = "neoverse-n1",
     .caches = {{"L1", 64 * KIB, 64, 4, 1, false, 4, 0}, {"L2", 1 * MIB, 64, 8, 1, false, 9, 0}},
     .cache_count = 2,
     .level_count = 2,
     .vector_bytes = 16,
     .vector_registers = 32},
    {.name = "skylake-server",
     .caches = {{"L1", 32 * KIB, 64, 8, 1, false, 4, 0},
                {"L2", 1 * MIB, 64, 16, 1, true, 11, 0},
                {"L3", 1408 * KIB * 20, 64, 11, 20, false, 77, 0},
                {"TLB1", 4 * KIB * 64, 4 * KIB, 4, 1, false, 0, 0},
                {"TLB2", 4 * KIB * 1536, 4 * KIB, 12, 1, false, 0, 0}},
     .cache_count = 3,
     .level_count = 5,
     .vector_bytes = 64,
     .vector_registers = 32},
    {.name = "zen3",
     .caches = {{"L1", 32 * KIB, 64, 8, 1, false, 4, 0},
                {"L2", 512 * KIB, 64, 8, 1, true, 12, 0},
                {"L3", 32 * MIB, 64, 16, 8, false, 47, 0}},
     .cache_count = 3,
     .level_count = 3,
     .vector_bytes = 32,
     .vector_registers = 16},
};

bool fp_machine_preset(fp_machine *machine, const char *name)
{
  for (size_t i = 0; i < FP_LENGTH(presets); i++)
    if (strcasecmp(presets[i].name, name) == 0) {
      *machine = presets[i];
      return true;
    }
  return false;
}

const char *fp_preset_names(fp_arena *arena)
{
  const char *names = "host";
  for (size_t i = 0; i < FP_LENGTH(presets); i++)
    names = fp_arena_printf(arena, "%s, %s", names, presets[i].name);
  return names;
}
