/* Parsing a file with libclang. */
#include "c/source/source.h"

#include "c/source/escapes.h"
#include "c/source/linked_names.h"
#include "c/source/openmp.h"
#include "c/source/pragmas.h"
#include "c/source/search.h"
#include "c/source/threads.h"
#include "c/source/unparsed_names.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* GCC's. For later ones, <omp.h> has directives that only a parse with OpenMP understands. */
#define OPENMP_VERSION "201511"

/* libclang says only that it failed, so find the cause first. */
static bool check_readable(const char *path, fp_error *error)
{
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0)
    return fp_fail(error, FP_BAD_INPUT, "%s: error: cannot read it: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode))
    return fp_fail(error, FP_BAD_INPUT, "%s: error: it is %s, not a C file", path,
                   S_ISDIR(status.st_mode) ? "a directory" : "a pipe or a device");
  return true;
}

static bool starts_with(const char *text, const char *prefix)
{
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Under these, libclang hides the loop below a directive. */
static bool enables_directives(const char *flag)
{
  return starts_with(flag, "-fopenmp") || starts_with(flag, "-fopenacc");
}

static bool has_openmp(const fp_source *source)
{
  bool is_on = false;
  for (int i = 0; i < source->flag_count; i++) {
    const char *flag = source->flags[i];
    if (strcmp(flag, "-fopenmp") == 0 || starts_with(flag, "-fopenmp="))
      is_on = true;
    else if (strcmp(flag, "-fno-openmp") == 0)
      is_on = false;
  }
  return is_on;
}

static bool parse(fp_file *file, CXIndex index, const fp_source *source, bool defines_openmp,
                  fp_directives *directives, fp_error *error)
{
  FP_LIST(const char *) flags = {0};
  FP_PUSH(&file->arena, flags, "-resource-dir=" FOOTPRINT_CLANG_RESOURCES);
  if (defines_openmp)
    FP_PUSH(&file->arena, flags, "-D_OPENMP=" OPENMP_VERSION);
  for (int i = 0; i < source->flag_count; i++) {
    /* As in "-Xpreprocessor -fopenmp". */
    bool passes_on = starts_with(source->flags[i], "-X") && i + 1 < source->flag_count;
    if (!enables_directives(source->flags[i + passes_on]))
      FP_PUSH(&file->arena, flags, source->flags[i]);
  }
  FP_PUSH(&file->arena, flags, "-w");
  /* When the output is parsed again, every block that fails must show. */
  FP_PUSH(&file->arena, flags, "-ferror-limit=0");
  FP_PUSH(&file->arena, flags, "-Wno-fatal-errors");
  FP_PUSH(&file->arena, flags, "-xc");
  if (file->arena.failed)
    return fp_fail_memory(error);
  struct CXUnsavedFile contents = {source->path, source->contents,
                                   source->contents ? strlen(source->contents) : 0};
  if (clang_parseTranslationUnit2(
          index, source->path, flags.items, (int)flags.count, &contents, source->contents != NULL,
          CXTranslationUnit_DetailedPreprocessingRecord, &file->unit) != CXError_Success)
    return fp_fail(error, FP_BAD_INPUT, "%s: error: Clang could not parse it%s", source->path,
                   source->flag_count ? " with these flags" : "");
  file->main = clang_getFile(file->unit, source->path);
  *directives = fp_find_directives(file, index, flags.items, flags.count);
  return true;
}

static bool check_diagnostics(fp_file *file, fp_error *error)
{
  for (unsigned i = 0; i < clang_getNumDiagnostics(file->unit); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(file->unit, i);
    bool is_error = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
    CXFile place = NULL;
    fp_position at = {0};
    clang_getFileLocation(clang_getDiagnosticLocation(diagnostic), &place, &at.line, &at.column,
                          NULL);
    const char *message = fp_file_string(file, clang_getDiagnosticSpelling(diagnostic));
    clang_disposeDiagnostic(diagnostic);
    if (is_error && !place)
      return fp_fail(error, FP_BAD_INPUT, "%s: error: %s", file->path, message);
    if (is_error)
      return fp_fail(error, FP_BAD_INPUT, "%s:%u:%u: error: %s",
                     fp_file_string(file, clang_getFileName(place)), at.line, at.column, message);
  }
  return true;
}

/* Clang may be installed without <omp.h>, and some code needs its directives to parse. The other
 * branches are then modelled, and rewritten code checks which ones a build takes. */
static bool parse_checked(fp_file *file, CXIndex index, const fp_source *source,
                          fp_directives *directives, fp_error *error)
{
  fp_error first = {0};
  if (file->has_openmp) {
    if (parse(file, index, source, true, directives, &first) && check_diagnostics(file, &first))
      return true;
    clang_disposeTranslationUnit(file->unit);
    file->unit = NULL;
  }
  return parse(file, index, source, false, directives, error) && check_diagnostics(file, error);
}

static bool has_word(const char *text, const char *word)
{
  for (const char *at = text; (at = strstr(at, word)); at++)
    if ((at == text || !isalpha((unsigned char)at[-1])) &&
        !isalpha((unsigned char)at[strlen(word)]))
      return true;
  return false;
}

/* Add to the syntax tree what only the tokens show. */
static void read_tokens(fp_file *file)
{
  size_t size = 0;
  const char *text = clang_getFileContents(file->unit, file->main, &size);
  bool is_rewriting = file->reading_for == FP_FOR_REWRITING;
  if (!text || !(is_rewriting || (strstr(text, "pragma") && has_word(text, "omp"))))
    return;
  fp_listing listing = fp_listing_read(file);
  if (is_rewriting) {
    fp_mark_aliases(&listing);
    fp_mark_escapes(file);
  }
  for (size_t i = 0; !file->arena.failed && i < file->functions.count; i++) {
    fp_symbol *function = file->functions.items[i];
    if (is_rewriting) {
      fp_mark_threaded_loops(&listing, function);
      fp_mark_unparsed_names(&listing, function);
    } else {
      fp_read_threading(&listing, function->definition);
    }
  }
}

static bool search_functions(isl_ctx *isl, fp_file *file, fp_unit *unit, bool *found_function)
{
  read_tokens(file);
  const char *wanted = file->options->function;
  for (size_t i = 0; i < file->functions.count; i++) {
    fp_symbol *function = file->functions.items[i];
    if (wanted && strcmp(wanted, function->name) != 0)
      continue;
    if (wanted && found_function)
      *found_function = true;
    if (!fp_search_function(isl, file, function, unit))
      return false;
  }
  return !file->arena.failed;
}

bool fp_source_read(isl_ctx *isl, const fp_source *source, const fp_options *options, fp_unit *unit,
                    bool *found_function, fp_error *error)
{
  if (!source->contents && !check_readable(source->path, error))
    return false;
  fp_file file = {
      .options = options, .reading_for = source->purpose, .path = source->path, .source = source};
  file.reorders_sums = fp_flags_reorder_sums(source->flags, source->flag_count);
  file.has_openmp = has_openmp(source);
  CXIndex index = clang_createIndex(0, 0);
  fp_directives directives = {0};
  bool done = parse_checked(&file, index, source, &directives, error) &&
              (fp_file_read(&file) || fp_fail_memory(error)) &&
              fp_read_pragmas(&file, directives, error) &&
              (source->skips_regions || search_functions(isl, &file, unit, found_function) ||
               fp_fail_memory(error)) &&
              (!source->use || source->use(&file, unit, source->data, error));
  clang_disposeTranslationUnit(file.unit);
  clang_disposeIndex(index);
  fp_arena_clear(&file.arena);
  return done;
}
