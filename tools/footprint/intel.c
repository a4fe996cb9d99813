/* No other compiler gives these spellings a meaning, so the compiler's name is not asked: mpicc may
 * stand for icx. */
#include "intel.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* The first match counts. Intel's fast floating-point model is left out, which only forgoes the
 * reordering of sums. */
static const struct {
  const char *pattern, *spelling;
} translations[] = {
    {"-@(q|fi|)openmp", "-fopenmp"},
    {"-@(q|fi|)openmp-simd", "-fopenmp-simd"},
    {"-qno-openmp", "-fno-openmp"},
    {"-x[Hh][Oo][Ss][Tt]", "-march=native"},
    {"-x@(CORE-AVX512|COMMON-AVX512|SKYLAKE-AVX512)", "-march=skylake-avx512"},
    {"-x@(CORE-AVX2|AVX2)", "-march=haswell"},
    {"-x@(AVX|CORE-AVX-I)", "-march=sandybridge"},
    {"-xSSE4.2", "-msse4.2"},
    {"-fp-model=@(precise|strict|source|consistent)*", "-fno-fast-math"},
    {"-fma", "-ffp-contract=fast"},
    {"-no-fma", "-ffp-contract=off"},
    {"-no-ansi-alias", "-fno-strict-aliasing"},
    {"-Zp?(1)", "-fpack-struct=1"},
    {"-Zp2", "-fpack-struct=2"},
    {"-Zp4", "-fpack-struct=4"},
    {"-Zp8", "-fpack-struct=8"},
    {"-c99", "-std=c99"},
    {"-@(fp-model=|ax|diag-|debug|qopt-|unroll|use-)*", NULL},
};

/* Such as -xSAPPHIRERAPIDS, which Clang knows in lower case. */
static const char *architecture_flag(const char *name, fp_arena *arena)
{
  char *lower = FP_NEW_ARRAY(arena, char, strlen(name) + 1);
  for (size_t i = 0; lower && name[i]; i++)
    lower[i] = (char)tolower((unsigned char)name[i]);
  return fp_arena_printf(arena, "-march=%s", lower ? lower : "");
}

static const char *translate(const char *word, fp_arena *arena)
{
  for (size_t i = 0; i < FP_LENGTH(translations); i++)
    if (fnmatch(translations[i].pattern, word, FNM_EXTMATCH) == 0)
      return translations[i].spelling;
  return fnmatch("-x[[:upper:]]*", word, 0) == 0 ? architecture_flag(word + 2, arena) : word;
}

word_list translate_intel_flags(word_list words, fp_arena *arena)
{
  word_list translated = {0};
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    if (strcmp(word, "-fp-model") == 0 && i + 1 < words.count)
      word = fp_arena_printf(arena, "-fp-model=%s", words.items[++i]);
    word = translate(word, arena);
    if (word)
      FP_PUSH(arena, translated, word);
  }
  return translated;
}
