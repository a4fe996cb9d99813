/* What the libFuzzer targets share. utils/fuzz builds and runs them. */
#ifndef FP_TEST_FUZZ_H
#define FP_TEST_FUZZ_H

#include "machine/machine.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data,
                           size_t size); /* NOLINT(readability-identifier-naming) */

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fputs("not so: " #condition "\n", stderr), abort()))

/* A parser succeeds, or says why it did not. */
static inline bool is_accepted(bool done, const fp_error *error)
{
  REQUIRE(done == (error->status == FP_OK));
  REQUIRE(done || *error->message);
  return done;
}

/* The models divide by these numbers without looking. */
static inline void require_usable(const fp_machine *machine)
{
  REQUIRE(machine->cache_count >= 1 && machine->cache_count <= machine->level_count);
  REQUIRE(machine->level_count <= FP_MAX_CACHES);
  for (unsigned i = 0; i < machine->level_count; i++) {
    const fp_cache *level = &machine->caches[i];
    REQUIRE(level->line >= 1 && !(level->line & (level->line - 1)));
    REQUIRE(level->ways >= 1 && level->bytes >= 1 && level->bytes <= FP_MAX_CACHE_BYTES);
    REQUIRE(fp_cache_sets(level) * level->ways * level->line == level->bytes);
    REQUIRE(level->latency >= 0 && level->latency <= FP_MAX_LATENCY);
  }
}

#endif
