#include "output.h"

#include "support/error.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool spares(const struct stat *output, const char *path, fp_error *error)
{
  struct stat input;
  return stat(path, &input) != 0 || input.st_dev != output->st_dev ||
         input.st_ino != output->st_ino ||
         fp_fail(error, FP_BAD_USAGE, "the report would overwrite the input file %s", path);
}

bool check_output(const char *path, const fp_files *files, const char *machine, fp_error *error)
{
  struct stat output;
  if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
    return true;
  for (int i = 0; i < files->path_count; i++)
    if (!spares(&output, files->paths[i], error))
      return false;
  return !machine || spares(&output, machine, error);
}

static bool write_and_close(FILE *stream, const char *text)
{
  if (!stream)
    return false;
  /* Some file systems report a full disk only on fsync, which pipes and devices refuse. */
  bool written = fputs(text, stream) >= 0 && fflush(stream) == 0 &&
                 (fsync(fileno(stream)) == 0 || errno == EINVAL || errno == EROFS);
  return fclose(stream) == 0 && written;
}

/* Write a file beside "path", then rename it. errno says why that failed. */
static bool replace(const char *path, mode_t mode, const char *text)
{
  char *temporary;
  if (asprintf(&temporary, "%s.XXXXXX", path) < 0)
    return false;
  int descriptor = mkstemp(temporary);
  bool done = descriptor >= 0 && write_and_close(fdopen(descriptor, "w"), text) &&
              chmod(temporary, mode) == 0 && rename(temporary, path) == 0;
  if (!done && descriptor >= 0) {
    int cause = errno;
    unlink(temporary);
    errno = cause;
  }
  free(temporary);
  return done;
}

/* Return where a link points, or else a copy of "path". */
static char *follow_link(const char *path)
{
  char target[PATH_MAX], *joined = NULL;
  ssize_t length = readlink(path, target, sizeof target);
  if (length <= 0)
    return strdup(path);
  int folder = *target == '/' ? 0 : (int)(basename(path) - path);
  return asprintf(&joined, "%.*s%.*s", folder, path, (int)length, target) < 0 ? NULL : joined;
}

/* A link to a file that does not exist yet stays a link too. */
static bool create(const char *path, const char *text)
{
  char *target = follow_link(path);
  mode_t mask = umask(0);
  umask(mask);
  bool done = target && (strcmp(target, path) != 0 ? create(target, text)
                                                   : replace(path, DEFFILEMODE & ~mask, text));
  free(target);
  return done;
}

/* A file keeps its permissions and the links to it. Devices and pipes cannot be replaced. */
static bool write_file(const char *path, const char *text)
{
  struct stat old;
  if (stat(path, &old) != 0)
    return errno == ENOENT && create(path, text);
  if (!S_ISREG(old.st_mode))
    return write_and_close(fopen(path, "w"), text);
  char *target = realpath(path, NULL);
  bool done =
      target && access(target, W_OK) == 0 && replace(target, old.st_mode & ACCESSPERMS, text);
  free(target);
  return done;
}

bool write_output(const char *path, const char *text, fp_error *error)
{
  bool done = path ? write_file(path, text) : fputs(text, stdout) >= 0 && fflush(stdout) == 0;
  return done || fp_fail(error, FP_BAD_INPUT, "cannot write %s: %s",
                         path ? path : "standard output", strerror(errno));
}
