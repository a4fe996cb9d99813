/* What instrumented code calls. It is linked into users' programs, so it has the only global state
 * in lib/, needs only libc, and leaves errno, the heap and the descriptors alone. */
#ifndef FP_RUNTIME_PROFILE_RUNTIME_H
#define FP_RUNTIME_PROFILE_RUNTIME_H

#include "runtime/profile/records.h"

#include <stddef.h>

#define FP_PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

extern FP_PER_THREAD fp_gate *footprint_rt_gate;

/* The ids of the innermost calls that led here, nearest first. */
extern FP_PER_THREAD uint32_t footprint_rt_path[FP_PATH_CALLS];

/* The run has "count" accesses, whose ids are "indices" plus "first_id". footprint_rt_gate may
 * point elsewhere afterwards. */
void footprint_rt_tick(const uint32_t *indices, uint32_t count, uint32_t first_id);

void footprint_rt_record(const void *address, uint32_t id);

/* The same for accesses in system headers, which belong to the nearest call in the path. */
void footprint_rt_record_for_caller(const void *address, uint32_t id);
void footprint_rt_range_for_caller(const void *address, size_t bytes, uint32_t id);

/* Return the first of the module's "count" ids. */
uint32_t footprint_rt_module(const char *description, uint32_t count);

void footprint_rt_variable(const void *address, size_t bytes, uint32_t id);
void footprint_rt_allocate(const void *address, size_t bytes, uint32_t id);
void footprint_rt_range(const void *address, size_t bytes, uint32_t id);

/* Called before and after anything by which threads wait for each other. */
void footprint_rt_order(void);

#endif
