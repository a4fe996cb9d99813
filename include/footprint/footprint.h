/* Footprint's C API: what the command does, into a string. Nothing here prints or exits. */
#ifndef FOOTPRINT_FOOTPRINT_H
#define FOOTPRINT_FOOTPRINT_H

#include <footprint/options.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const char *const *flags;
  int flag_count;
} fp_flags;

/* C files, and the Clang flags with which each of them compiles. */
typedef struct {
  const char *const *paths;
  int path_count;
  const char *const *flags;
  int flag_count;
  /* Called with each "file:line:column: warning: ..." about them. It may be NULL. */
  void (*warn)(const char *message, void *user);
  void *user;
  /* One for each path, used in place of "flags". It may be NULL. */
  const fp_flags *flags_by_path;
} fp_files;

const char *fp_version(void);

/* Each returns one report on all the files for the caller to free(), or NULL with "error" set. */

/* Reuses, working sets and footprints, as formulas. */
char *fp_analyze_files(const fp_files *files, const fp_options *options, fp_error *error);

/* Cache misses, by enumerating every access. */
char *fp_simulate_files(const fp_files *files, const fp_options *options, fp_error *error);

/* These two take one file, and return its new text, or a patch with the option "diff". */

/* The source with its nests rewritten. "summary" says what was done; free() it too. */
char *fp_optimize_file(const fp_files *files, const fp_options *options, char **summary,
                       fp_error *error);

/* The source with the findings as comments, in place of any earlier ones. */
char *fp_annotate_file(const fp_files *files, const fp_options *options, fp_error *error);

/* Return the report on a file that "footprint profile" wrote, in the same way. */
char *fp_report_profile(const char *path, const fp_options *options, fp_error *error);

/* From three or more such files, estimate the run that "param", "scale" or "data-size" names. */
char *fp_predict_from_profiles(const char *const *paths, int count, const fp_options *options,
                               fp_error *error);

/* Shared caches. A path is a C file, "FILE:FUNCTION" or a profile, and stands for one program. */

/* For one program, which arrays to put in a cache's second sector. For several, how to divide the
 * cache's ways among them. */
char *fp_partition_files(const fp_files *files, const fp_options *options, fp_error *error);

/* One C file with the pragmas for its best sectors, or a patch. free() the "report" too. */
char *fp_insert_sectors(const fp_files *files, const fp_options *options, char **report,
                        fp_error *error);

/* Each program's share of a cache and its miss ratio beside the others, and the best pairings. */
char *fp_corun_files(const fp_files *files, const fp_options *options, fp_error *error);

/* Return the machine that the options describe, as the text of a machine file, in the same way. */
char *fp_describe_machine(const fp_options *options, fp_error *error);

/* The same. With the option "calibrate" either takes some seconds, on threads of its own, and this
 * one tells "progress" the share that is done, from 0 to 1. */
char *fp_describe_machine_with_progress(const fp_options *options,
                                        void (*progress)(double share, void *user), void *user,
                                        fp_error *error);

#ifdef __cplusplus
}
#endif

#endif
