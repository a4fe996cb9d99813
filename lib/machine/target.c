/* Triples are matched by their first word, because only the plugin has LLVM's parser. */
#include "machine/target.h"

#include "support/arena.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/utsname.h>

/* The names that triples and uname give to the processors of one family. */
static const struct {
  const char *pattern, *family, *preset;
} architectures[] = {
    {"x86_64*", "x86", "generic-x86-64"},
    {"amd64*", "x86", "generic-x86-64"},
    {"i[3-6]86*", "x86", "generic-x86-64"},
    {"aarch64*", "aarch64", "generic-aarch64"},
    {"arm64*", "aarch64", "generic-aarch64"},
    {"arm*", "arm", "generic"},
    {"thumb*", "arm", "generic"},
    {"powerpc*", "power", "generic"},
    {"ppc*", "power", "generic"},
};

typedef struct {
  const char *family, *preset;
} architecture;

static architecture architecture_of(const char *triple)
{
  for (size_t i = 0; i < FP_LENGTH(architectures); i++)
    if (fnmatch(architectures[i].pattern, triple, 0) == 0)
      return (architecture){architectures[i].family, architectures[i].preset};
  return (architecture){triple, "generic"};
}

bool fp_is_cross_target(const char *triple)
{
  struct utsname host = {0};
  if (!triple || !*triple || uname(&host) != 0)
    return false;
  const char *family = architecture_of(triple).family;
  const char *own = architecture_of(host.machine).family;
  return strcspn(family, "-") != strlen(own) || strncmp(family, own, strlen(own)) != 0 ||
         !strstr(triple, "-linux") || strstr(triple, "android");
}

const char *fp_default_preset(const char *triple)
{
  struct utsname host = {0};
  uname(&host);
  return architecture_of(triple && *triple ? triple : host.machine).preset;
}

const char *fp_target_in_flags(const char *const *flags, int count)
{
  static const char joined[] = "--target=";
  const char *triple = NULL;
  for (int i = 0; i < count; i++)
    if (strncmp(flags[i], joined, strlen(joined)) == 0)
      triple = flags[i] + strlen(joined);
    else if (strcmp(flags[i], "-target") == 0 && i + 1 < count)
      triple = flags[++i];
  return triple;
}
