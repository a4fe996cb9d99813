#include "colour.h"

#include "report/advice.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BOLD "1"
#define FAINT "2"
#define RED "31"
#define GREEN "32"
#define YELLOW "33"
#define CYAN "36"

/* The first pattern that matches a line gives its colour. A NULL pattern ends the rules. */
typedef struct {
  const char *pattern, *colour;
} rule;

bool wants_colour(void)
{
  const char *terminal = getenv("TERM");
  const char *refusal = getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) && terminal && strcmp(terminal, "dumb") != 0 &&
         !(refusal && *refusal);
}

static char *paint(char *take, const rule *rules)
{
  fp_text text = {.failed = !take};
  for (char *rest = take; rest && *rest;) {
    const char *line = strsep(&rest, "\n");
    const rule *match = rules;
    while (match->pattern && fnmatch(match->pattern, line, 0) != 0)
      match++;
    if (match->pattern)
      fp_text_printf(&text, "\033[%sm%s\033[0m", match->colour, line);
    fp_text_printf(&text, "%s%s", match->pattern ? "" : line, rest ? "\n" : "");
  }
  free(take);
  return fp_text_finish(&text);
}

char *colour_report(char *take)
{
  static const rule rules[] = {{"[! ]*: region in *", BOLD ";" CYAN},
                               {"[! ]*: profile of *", BOLD ";" CYAN},
                               {"  Misses [ib][ny] *", BOLD},
                               {"  Cost by *", BOLD},
                               {"  Arrays to regroup", BOLD},
                               {"  False sharing", BOLD ";" RED},
                               {"[! ]*: skipped a loop in *", YELLOW},
                               {"    warning: *", YELLOW},
                               {"  hint: *", CYAN},
                               {"    footprint [ao]*", GREEN},
                               {"*  <- * at these sizes", BOLD},
                               {"  [?[(]*", FAINT},
                               {"  Reuses, with *", BOLD},
                               {"  If the nest *", BOLD},
                               {"  Misses a[st] *", BOLD},
                               {"  * of accesses miss", BOLD},
                               {"Regions by *", BOLD},
                               {"Commonest reasons *", BOLD},
                               {"Files that failed", BOLD ";" RED},
                               {FP_ADVICE_HEADING, BOLD},
                               {0}};
  return paint(take, rules);
}

char *colour_patch(char *take)
{
  static const rule rules[] = {{"--- *", BOLD}, {"+++ *", BOLD}, {"@@ *", CYAN},
                               {"-*", RED},     {"+*", GREEN},   {0}};
  return paint(take, rules);
}
