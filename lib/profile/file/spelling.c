/* This reads characters, not syntax: the source may no longer compile, or be there at all. */
#include "profile/file/spelling.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

static bool is_one_of(char letter, const char *letters)
{
  return letter && strchr(letters, letter);
}

static int nesting(char letter)
{
  return is_one_of(letter, "[(") - is_one_of(letter, "])");
}

/* Past the bracket that closes the one at "at", or NULL if the line ends first. */
static const char *after_group(const char *at)
{
  for (int depth = 0; *at; at++)
    if ((depth += nesting(*at)) == 0)
      return at + 1;
  return NULL;
}

/* The bracket that opens the one before "end", or NULL. */
static const char *group_start(const char *line, const char *end)
{
  for (int depth = 0; end > line; end--)
    if ((depth += nesting(end[-1])) == 0)
      return end - 1;
  return NULL;
}

static const char *before_spaces(const char *line, const char *end)
{
  while (end > line && isspace((unsigned char)end[-1]))
    end--;
  return end;
}

static bool is_step(const char *at)
{
  return is_one_of(at[0], "+-") && at[1] == at[0];
}

static size_t joint_before(const char *line, const char *end)
{
  if (end - line >= 2 && (!strncmp(end - 2, "->", 2) || !strncmp(end - 2, "::", 2)))
    return 2;
  return end > line && end[-1] == '.';
}

/* The start of "a[i].b->c" or "(*p)[i]" that ends at "end", or NULL. */
static const char *postfix_start(const char *line, const char *end)
{
  while (end && end > line && end[-1] == ']')
    end = group_start(line, end);
  if (end && end > line && end[-1] == ')')
    end = group_start(line, end);
  while (end && end > line && fp_is_word_byte(end[-1]))
    end--;
  size_t joint = end ? joint_before(line, end) : 0;
  if (joint)
    return postfix_start(line, end - joint);
  return end && end > line && end[-1] == ']' && *end == '(' ? postfix_start(line, end) : end;
}

static const char *name_end(const char *at)
{
  while (fp_is_word_byte(*at))
    at++;
  return at;
}

/* The end of a name or a parenthesis with its members, up to the last subscript unless "is_whole".
 */
static const char *postfix_end(const char *at, bool is_whole)
{
  at = name_end(at);
  while (at && is_one_of(*at, "[("))
    at = after_group(at);
  if (at && (*at == '.' || !strncmp(at, "->", 2))) {
    const char *end = postfix_end(at + (*at == '.' ? 1 : 2), is_whole);
    return is_whole || !end || end[-1] == ']' ? end : at;
  }
  return at && is_whole && is_step(at) ? at + 2 : at;
}

static fp_excerpt between(const char *start, const char *end)
{
  return start && end > start ? (fp_excerpt){start, (size_t)(end - start)} : (fp_excerpt){0};
}

static fp_excerpt operand_after(const char *start)
{
  const char *at = start + strspn(start, "* \t");
  at += is_step(at) ? 2 : 0;
  const char *end = postfix_end(at, true);
  /* What follows a cast is part of it. */
  if (end && *at == '(' && (fp_is_word_byte(*end) || *end == '&'))
    end = postfix_end(end + (*end == '&'), true);
  return end && end > at ? between(start, end) : (fp_excerpt){0};
}

/* Nothing can be assigned to a product, so stars on the left are part of the target. */
static fp_excerpt target_before(const char *line, const char *sign)
{
  const char *end = before_spaces(line, sign);
  const char *start = postfix_start(line, end - line >= 2 && is_step(end - 2) ? end - 2 : end);
  if (start && start - line >= 3 && is_step(start - 2) && start[-3] == '*')
    start -= 2;
  while (start && start > line && start[-1] == '*' && !is_step(sign))
    start--;
  return between(start, end);
}

fp_excerpt fp_access_spelling(const fp_code_place *place)
{
  const char *line = place->text;
  if (!place->column || place->column > strlen(line))
    return (fp_excerpt){0};
  const char *at = line + place->column - 1;
  if (is_step(at))
    return fp_is_word_byte(at[2]) || is_one_of(at[2], "*(") ? operand_after(at + 2)
                                                            : target_before(line, at);
  if (at[strspn(at, "+-*/%&|^<>")] == '=')
    return target_before(line, at);
  if (*at == '*')
    return operand_after(at);
  if (*at == ']')
    return between(postfix_start(line, at + 1), at + 1);
  if (isdigit((unsigned char)*at) || (!fp_is_word_byte(*at) && *at != '('))
    return (fp_excerpt){0};
  size_t joint = joint_before(line, at);
  if (joint)
    return between(postfix_start(line, at - joint), name_end(at));
  const char *end = postfix_end(at, false);
  return end ? between(at, end) : (fp_excerpt){0};
}
