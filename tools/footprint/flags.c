#include "flags.h"

#include "intel.h"

#include <clang-c/Index.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum {
  KEEP,
  DROP,
  FOLDER, /* its value is a path */
  HEADER, /* its value is a path, or a name to search for */
} treatment;

/* Flags with a value, in the next word or joined. A longer name comes before its prefix. */
static const struct {
  const char *name;
  treatment treatment;
} with_value[] = {
    {"-I", FOLDER},
    {"-isystem", FOLDER},
    {"-iquote", FOLDER},
    {"-idirafter", FOLDER},
    {"-isysroot", FOLDER},
    {"--sysroot=", FOLDER},
    {"--sysroot", FOLDER},
    {"-include-pch", DROP},
    {"-include", HEADER},
    {"-imacros", HEADER},
    {"-D", KEEP},
    {"-U", KEEP},
    {"-target", KEEP},
    {"-iprefix", FOLDER},
    {"-iwithprefixbefore", KEEP},
    {"-iwithprefix", KEEP},
    {"-o", DROP},
    {"-x", DROP},
    {"-MF", DROP},
    {"-MT", DROP},
    {"-MQ", DROP},
    {"-MJ", DROP},
    {"-T", DROP},
    {"-load", DROP},
    {"-add-plugin", DROP},
    {"-mllvm", DROP},
    {"-Xlinker", DROP},
    {"-Xassembler", DROP},
    {"--param", DROP},
    {"--serialize-diagnostics", DROP},
    {"-dumpbase-ext", DROP},
    {"-dumpbase", DROP},
    {"-dumpdir", DROP},
    {"-aux-info", DROP},
    {"-wrapper", DROP},
    {"-L", DROP},
    {"-l", DROP},
};

/* Flags that write or load files, or that only matter after parsing. */
static const char *const dropped[] = {"-[cSEv]",
                                      "-M*",
                                      "-W*",
                                      "-g*",
                                      "*-save-temps*",
                                      "-fplugin*",
                                      "-fpass-plugin*",
                                      "-ftime-trace*",
                                      "-fprofile-*",
                                      "-fsanitize*list=*",
                                      "--coverage",
                                      "-specs=*",
                                      "--",
                                      "-emit-*",
                                      "-pedantic-errors",
                                      "--driver-mode=*",
                                      "-fdiagnostics-*",
                                      "-fopt-info*",
                                      "-fdump-*",
                                      "-d[A-Z]",
                                      "-H",
                                      "-###",
                                      "-flto*",
                                      "-fsave-optimization-record*"};

static bool is_dropped(const char *word)
{
  for (size_t i = 0; i < FP_LENGTH(dropped); i++)
    if (fnmatch(dropped[i], word, 0) == 0)
      return true;
  return false;
}

/* A word that is neither a flag nor an input is the value of the flag before it, as in "-L dir". */
static bool is_input(const char *word, const char *folder, fp_arena *arena)
{
  struct stat status;
  return fnmatch("*.[acosS]", word, 0) == 0 ||
         (stat(path_from(folder, word, arena), &status) == 0 && S_ISREG(status.st_mode));
}

/* Open "-Wp,a,b" and "-Xclang a": what they wrap is mostly spelt as the driver spells it. */
static word_list unwrap(word_list command, fp_arena *arena)
{
  word_list words = {0};
  for (size_t i = 0; i < command.count; i++) {
    const char *word = command.items[i];
    if (strncmp(word, "-Wp,", strlen("-Wp,")) == 0)
      for (const char *comma = strchr(word, ','); comma; comma = strchr(comma + 1, ','))
        FP_PUSH(arena, words,
                fp_arena_printf(arena, "%.*s", (int)strcspn(comma + 1, ","), comma + 1));
    else if (strcmp(word, "-Xclang") != 0 && strcmp(word, "-Xpreprocessor") != 0)
      FP_PUSH(arena, words, word);
  }
  return words;
}

static void add_with_value(word_list *flags, size_t rule, const char *value, const char *folder,
                           fp_arena *arena)
{
  const char *name = with_value[rule].name;
  const char *path = path_from(folder, value, arena);
  treatment kind = with_value[rule].treatment;
  if (kind == HEADER) {
    /* The driver would look for a precompiled header, which may be another compiler's. */
    FP_PUSH(arena, *flags, "-Xclang");
    FP_PUSH(arena, *flags, name);
    FP_PUSH(arena, *flags, "-Xclang");
    FP_PUSH(arena, *flags, access(path, F_OK) == 0 ? path : value);
  } else if (kind != DROP) {
    FP_PUSH(arena, *flags, strcmp(name, "--sysroot=") == 0 ? "--sysroot" : name);
    FP_PUSH(arena, *flags, kind == FOLDER && value[0] != '=' ? path : value);
  }
}

/* A cross compiler's name gives its target, and its C library's headers are installed near it. */
static word_list target_flags(const invocation *command, const char *folder, fp_arena *arena)
{
  static const char *const places[] = {"include", "libc/usr/include", "sysroot/usr/include"};
  word_list flags = {0};
  const char *triple = target_of(command, arena);
  if (!triple)
    return flags;
  FP_PUSH(arena, flags, fp_arena_printf(arena, "--target=%s", triple));
  const char *program = path_from(folder, command->compiler, arena);
  for (size_t i = 0; strchr(command->compiler, '/') && i < FP_LENGTH(places); i++) {
    const char *headers = fp_arena_printf(
        arena, "%.*s/../%s/%s", (int)(strrchr(program, '/') - program), program, triple, places[i]);
    if (access(headers, F_OK) != 0)
      continue;
    FP_PUSH(arena, flags, "-idirafter");
    FP_PUSH(arena, flags, headers);
  }
  return flags;
}

word_list reading_flags(const invocation *command, const char *folder, fp_arena *arena)
{
  word_list words = translate_intel_flags(unwrap(command->arguments, arena), arena);
  word_list flags = target_flags(command, folder, arena);
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    size_t rule = 0;
    while (rule < FP_LENGTH(with_value) &&
           strncmp(word, with_value[rule].name, strlen(with_value[rule].name)) != 0)
      rule++;
    if (rule < FP_LENGTH(with_value)) {
      const char *joined = word + strlen(with_value[rule].name);
      if (*joined || ++i < words.count)
        add_with_value(&flags, rule, *joined ? joined : words.items[i], folder, arena);
    } else if (word[0] == '-' && !is_dropped(word)) {
      FP_PUSH(arena, flags, word);
      const char *next = i + 1 < words.count ? words.items[i + 1] : "-";
      if (next[0] != '-' && !is_input(next, folder, arena))
        FP_PUSH(arena, flags, next);
    }
  }
  return flags;
}

/* Would Clang parse a file with these flags? The macro comes last, so a flag that lacks its value
 * takes that and fails. */
static bool is_accepted(word_list flags, fp_arena *arena)
{
  static const char text[] = "int probe = FOOTPRINT_PROBE;";
  if (!FP_PUSH(arena, flags, "-DFOOTPRINT_PROBE"))
    return false;
  struct CXUnsavedFile probe = {"probe.c", text, strlen(text)};
  CXIndex index = clang_createIndex(0, 0);
  CXTranslationUnit unit = clang_parseTranslationUnit(index, probe.Filename, flags.items,
                                                      (int)flags.count, &probe, 1, 0);
  bool accepts = unit != NULL;
  for (unsigned i = 0; unit && i < clang_getNumDiagnostics(unit); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
    accepts &= clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error;
    clang_disposeDiagnostic(diagnostic);
  }
  clang_disposeTranslationUnit(unit);
  clang_disposeIndex(index);
  return accepts;
}

static void append(word_list *flags, const char *const *words, size_t count, fp_arena *arena)
{
  for (size_t i = 0; i < count; i++)
    FP_PUSH(arena, *flags, words[i]);
}

/* Return how many words from "word" on give a macro, a header or a folder. An error in those, or in
 * the target, is the user's to hear of. */
static size_t trusted_words(const char *word)
{
  for (size_t rule = 0; rule < FP_LENGTH(with_value); rule++)
    if (strcmp(word, with_value[rule].name) == 0)
      return 2;
  return strcmp(word, "-Xclang") == 0 ? 2 : 0;
}

static bool is_target(const char *word)
{
  return strcmp(word, "-target") == 0 || fnmatch("--target=*", word, 0) == 0;
}

/* The target decides which other flags are valid, wherever it stands. Headers are left out of a
 * probe. */
static word_list probed_flags(word_list flags, bool takes_all, fp_arena *arena)
{
  word_list probed = {0};
  for (size_t i = 0, count = 0; i < flags.count; i += count) {
    size_t trusted = trusted_words(flags.items[i]);
    count = trusted ? trusted : 1;
    if (is_target(flags.items[i]) || (takes_all && !trusted))
      append(&probed, flags.items + i, count, arena);
  }
  return probed;
}

/* Clang has many ways to refuse a flag, and not all name it. So if it refuses the lot, each is
 * tried after those that it has accepted. */
static word_list accepted_flags(word_list flags, fp_arena *arena)
{
  word_list kept = {0};
  bool accepts_all = is_accepted(probed_flags(flags, true, arena), arena);
  word_list probed = probed_flags(flags, false, arena);
  for (size_t i = 0, count = 0; i < flags.count; i += count) {
    const char *const *words = flags.items + i;
    size_t taken = trusted_words(*words);
    count = taken ? taken : 1U + (i + 1 < flags.count && words[1][0] != '-');
    if (accepts_all || is_target(*words))
      taken = count;
    for (size_t tried = count; !taken && tried > 0; tried--) {
      append(&probed, words, tried, arena);
      taken = is_accepted(probed, arena) ? tried : 0;
      probed.count -= arena->failed ? 0 : tried - taken;
    }
    append(&kept, words, taken, arena);
  }
  return kept;
}

fp_flags flags_for(const compilation *file, const fp_files *given, fp_arena *arena)
{
  word_list flags = accepted_flags(file->flags, arena);
  /* GCC before 14 only warns of these, so projects that it builds have them. */
  static const char *const lenient[] = {"-Wno-implicit-function-declaration", "-Wno-implicit-int",
                                        "-Wno-int-conversion", "-Wno-incompatible-pointer-types",
                                        "-Wno-return-mismatch"};
  append(&flags, lenient, FP_LENGTH(lenient), arena);
  append(&flags, given->flags, given->flag_count, arena);
  return (fp_flags){flags.items, (int)flags.count};
}
