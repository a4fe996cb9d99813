/* A released key keeps its name and meaning, and a tuple grows only at its end. */
#include "profile/file/schema.h"

#include "profile/file/file.h"

#define FIELD(key, kind, member) {key, FP_STORED_##kind, offsetof(TYPE, member), NULL, NULL}
#define PLAIN(kind, member) FIELD(#member, kind, member)
#define NESTED(kind, member, of) {#member, FP_STORED_##kind, offsetof(TYPE, member), &(of), NULL}
#define CHOICE(member, words) {#member, FP_STORED_CHOICE, offsetof(TYPE, member), NULL, words}
#define RECORD(...) {sizeof(TYPE), (const fp_stored_field[]){__VA_ARGS__, {0}}, false}
#define TUPLE(...) {sizeof(TYPE), (const fp_stored_field[]){__VA_ARGS__, {0}}, true}

const char *const fp_object_kind_names[] = {"other", "global", "stack", "heap", NULL};
const char *const fp_measuring_names[] = {"exact", "approximate", "sampled", NULL};

#define TYPE fp_bin
static const fp_stored_record bin =
    TUPLE(PLAIN(COUNT, low), PLAIN(COUNT, high), PLAIN(COUNT, count));
#undef TYPE

#define TYPE fp_code_place
static const fp_stored_record place =
    RECORD(PLAIN(TEXT, file), PLAIN(TEXT, function), PLAIN(UNSIGNED, line), PLAIN(UNSIGNED, column),
           PLAIN(TEXT, text));
#undef TYPE

#define TYPE fp_access_site
static const fp_stored_record site =
    RECORD(NESTED(RECORD, place, place), PLAIN(UNSIGNED, bytes), FIELD("write", FLAG, is_write),
           FIELD("indirect", FLAG, is_indirect));
#undef TYPE

#define TYPE fp_object
static const fp_stored_record object =
    RECORD(CHOICE(kind, fp_object_kind_names), PLAIN(TEXT, name), NESTED(LIST, path, place),
           PLAIN(COUNT, blocks), PLAIN(COUNT, bytes));
#undef TYPE

#define TYPE fp_reuses
static const fp_stored_record reuses =
    RECORD(PLAIN(COUNT, first_touches), NESTED(LIST, distances, bin),
           NESTED(LIST, truly_shared, bin), NESTED(LIST, falsely_shared, bin),
           PLAIN(COUNT, first_writes), NESTED(LIST, write_distances, bin));
#undef TYPE

#define TYPE fp_level_counts
static const fp_stored_record counts =
    TUPLE(PLAIN(COUNT, misses), PLAIN(COUNT, full_misses), PLAIN(COUNT, write_backs),
          PLAIN(COUNT, truly_shared), PLAIN(COUNT, falsely_shared));
#undef TYPE

#define TYPE fp_cell
static const fp_stored_record cell =
    RECORD(PLAIN(UNSIGNED, site), PLAIN(UNSIGNED, object), PLAIN(COUNT, accesses),
           NESTED(RECORD, shared, reuses), NESTED(RECORD, own, reuses),
           NESTED(LEVELS, levels, counts), PLAIN(COUNT, most_invalidations));
#undef TYPE

#define TYPE fp_window_footprint
static const fp_stored_record footprint = TUPLE(PLAIN(COUNT, window), PLAIN(REAL, lines));
#undef TYPE

#define TYPE fp_share
static const fp_stored_record share = TUPLE(PLAIN(UNSIGNED, object), PLAIN(REAL, lines));
#undef TYPE

#define TYPE fp_reuse_window
static const fp_stored_record window = TUPLE(PLAIN(UNSIGNED, object), PLAIN(REAL, weight),
                                             PLAIN(COUNT, distance), NESTED(LIST, shares, share));
#undef TYPE

#define TYPE fp_affinity
static const fp_stored_record affinity = TUPLE(PLAIN(UNSIGNED, object), PLAIN(UNSIGNED, other),
                                               PLAIN(COUNT, probes), PLAIN(COUNT, together));
#undef TYPE

#define TYPE fp_depth
static const fp_stored_record depth =
    RECORD(NESTED(LIST, ages, bin), NESTED(LIST, reuse_times, bin));
#undef TYPE

#define TYPE fp_size_option
static const fp_stored_record size = RECORD(PLAIN(TEXT, name), PLAIN(INTEGER, value));
#undef TYPE

#define TYPE fp_cache
static const fp_stored_record level =
    RECORD(PLAIN(NAME, name), PLAIN(COUNT, bytes), FIELD("line_bytes", COUNT, line),
           PLAIN(COUNT, ways), FIELD("shared_by", UNSIGNED, sharers));
#undef TYPE

#define TYPE fp_input_lines
static const fp_stored_record trace_lines = RECORD(PLAIN(COUNT, count), PLAIN(COUNT, first));
#undef TYPE

#define TYPE fp_losses
static const fp_stored_record losses =
    RECORD(PLAIN(FLAG, in_handlers), PLAIN(FLAG, before_start), PLAIN(UNSIGNED, running_threads),
           NESTED(RECORD, damaged_lines, trace_lines));
#undef TYPE

#define TYPE fp_profile
const fp_stored_record fp_profile_schema = RECORD(
    PLAIN(TEXT, command), FIELD("trace", FLAG, is_trace), NESTED(LIST, sizes, size),
    FIELD("line_bytes", COUNT, line), CHOICE(mode, fp_measuring_names), PLAIN(REAL, relative_error),
    PLAIN(COUNT, burst_lines), PLAIN(COUNT, bursts), PLAIN(COUNT, sampling_rate),
    PLAIN(UNSIGNED, threads), PLAIN(UNSIGNED, lost_threads), NESTED(LEVELS, levels, level),
    NESTED(LIST, sites, site), NESTED(LIST, objects, object), NESTED(LIST, cells, cell),
    NESTED(RECORD, total, cell), NESTED(LIST, times, bin), NESTED(LIST, footprints, footprint),
    NESTED(LIST, windows, window), NESTED(LIST, affinities, affinity), NESTED(LIST, depths, depth),
    PLAIN(UNSIGNED, depth_level), PLAIN(COUNT, depth_looks), NESTED(RECORD, lost, losses),
    NESTED(RECORD, skipped_lines, trace_lines),
    FIELD("invalidation_bounds", FLAG, has_invalidation_bounds));
#undef TYPE
