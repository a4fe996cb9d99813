/* Programs are told apart by their names: none is ever run. */
#include "invocation.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Response files may name each other. */
enum { MAX_RESPONSE_FILES = 64 };

static const char compilers[] =
    "@(*cc|*cc-[0-9]*|*gcc-*|*clang|*clang-*|*++*|icx|icpx|icpc|c[89]9)";
static const char wrappers[] = "@(distcc|icecc|gomacc)";
static const char blanks[] = " \t\r\n\f\v";

static bool matches(const char *pattern, const char *word)
{
  return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

const char *path_from(const char *folder, const char *path, fp_arena *arena)
{
  return path[0] == '/' ? path : fp_arena_printf(arena, "%s/%s", folder, path);
}

/* Copy one word to "*out" without its quotes, and return where it ends. */
static const char *copy_word(const char *text, char **out)
{
  for (char quote = 0; *text && (quote || !strchr(blanks, *text)); text++) {
    if (*text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\$`", text[1])))
      *(*out)++ = *++text;
    else if (*text == quote)
      quote = 0;
    else if (!quote && (*text == '"' || *text == '\''))
      quote = *text;
    else
      *(*out)++ = *text;
  }
  *(*out)++ = '\0';
  return text;
}

word_list split_words(const char *text, fp_arena *arena)
{
  word_list words = {0};
  char *out = FP_NEW_ARRAY(arena, char, strlen(text) + 1);
  while (out && *text) {
    if (strchr(blanks, *text)) {
      text++;
      continue;
    }
    FP_PUSH(arena, words, out);
    text = copy_word(text, &out);
  }
  return words;
}

static word_list read_response_file(const char *path, fp_arena *arena)
{
  word_list words = {0};
  FILE *file = fopen(path, "r");
  if (!file)
    return words;
  char *text = NULL;
  size_t size = 0;
  if (getdelim(&text, &size, '\0', file) > 0)
    words = split_words(text, arena);
  free(text);
  fclose(file);
  return words;
}

static void add_argument(word_list *arguments, const char *word, const char *folder,
                         unsigned *files, fp_arena *arena)
{
  if (word[0] != '@') {
    FP_PUSH(arena, *arguments, word);
  } else if (++*files <= MAX_RESPONSE_FILES) {
    word_list words = read_response_file(path_from(folder, word + 1, arena), arena);
    for (size_t i = 0; i < words.count; i++)
      add_argument(arguments, words.items[i], folder, files, arena);
  }
}

/* Wrappers, their long options and settings of the environment come before it. */
static size_t find_compiler(word_list words)
{
  for (size_t i = 0; i < words.count && !matches("@(-[!-]*|@*)", words.items[i]); i++)
    if (matches(compilers, basename(words.items[i])) &&
        !matches(wrappers, basename(words.items[i])) && !strchr(words.items[i], '='))
      return i;
  return 0;
}

invocation read_invocation(word_list words, const char *folder, fp_arena *arena)
{
  size_t compiler = find_compiler(words);
  invocation command = {.compiler = words.items[compiler]};
  unsigned files = 0;
  for (size_t i = compiler + 1; i < words.count && !matches("@(&&|;|[|]|[|][|])", words.items[i]);
       i++)
    add_argument(&command.arguments, words.items[i], folder, &files, arena);
  return command;
}

/* Intel's -x names a processor, as in -xHost. */
bool compiles_c(const invocation *command, const char *file)
{
  static const char other_languages[] =
      "@(c++*|c-header|*cpp-output|objective-*|assembler*|cuda|hip|cl|f77*|f95*|ir)";
  word_list words = command->arguments;
  bool by_name = matches("*.c", file) && !matches("@(*++*|icpx|icpc)", basename(command->compiler));
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    by_name &= strcmp(word, "--driver-mode=g++") != 0;
    if (strncmp(word, "-x", 2) != 0 || (!word[2] && i + 1 == words.count))
      continue;
    const char *language = word[2] ? word + 2 : words.items[i + 1];
    if (strcmp(language, "c") == 0 || matches(other_languages, language))
      return strcmp(language, "c") == 0;
  }
  return by_name;
}

const char *target_of(const invocation *command, fp_arena *arena)
{
  static const char processors[] = "@(aarch64|arm|thumb|avr|i[3-6]86|x86_64|mips|msp430|powerpc|"
                                   "ppc|riscv|s390x|sparc|loongarch|m68k|hexagon|xtensa|wasm)*";
  static const char *const drivers[] = {"-gcc", "-clang", "-cc"};
  const char *name = basename(command->compiler);
  for (size_t i = 0; i < FP_LENGTH(drivers); i++) {
    const char *end = strstr(name, drivers[i]);
    if (end && matches(processors, name))
      return fp_arena_printf(arena, "%.*s", (int)(end - name), name);
  }
  return NULL;
}
