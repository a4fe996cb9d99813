/* Telling GCC which loops are hot.
 *
 * It takes each loop to run about 8 times, and gives its registers to the code that then runs most.
 * That is the remainders of register tiles, which are two loops deeper than the full ones; and the
 * original loops look cold beside tiled ones. So a test above a loop that is too deep gets a low
 * probability, which is not its real one. */
#include "c/emit/printer.h"

/* GCC optimises for size what runs less than once in 1,000 calls. */
enum { BITS_A_LOOP = 3, MOST_LOOPS = 3 };

static size_t copies_of(const fp_statement *statement, fp_instance_list leaves)
{
  size_t copies = 0;
  for (size_t i = 0; statement && i < leaves.count; i++)
    copies += leaves.items[i]->statement == statement;
  return copies;
}

void fp_note_innermost_loop(fp_printer *p, fp_enclosing_loop loop)
{
  const fp_statement *first = loop.leaves.count ? loop.leaves.items[0]->statement : NULL;
  if (copies_of(first, loop.leaves) > 1)
    p->unrolled = loop;
  bool is_remainder = copies_of(first, p->unrolled.leaves) && loop.depth > p->unrolled.depth;
  if (!is_remainder && loop.depth > p->deepest)
    p->deepest = loop.depth;
  FP_PUSH(&p->arena, p->excess_depths, is_remainder ? loop.depth - p->unrolled.depth + 1 : 0);
}

unsigned fp_take_excess_depth(fp_printer *p, size_t first)
{
  unsigned least = 0, *excess = p->excess_depths.items;
  for (size_t i = first; i < p->excess_depths.count; excess[i++] = 0)
    least = i == first || excess[i] < least ? excess[i] : least;
  return least;
}

unsigned fp_added_depth(const fp_printer *p)
{
  unsigned depth = 0;
  for (size_t i = 0; i < p->region->statements.count; i++)
    if (p->region->statements.items[i]->depth > depth)
      depth = p->region->statements.items[i]->depth;
  return p->deepest > depth ? p->deepest - depth : 0;
}

const char *fp_rarely(fp_printer *p, const char *condition, unsigned loops)
{
  unsigned bits = BITS_A_LOOP * (loops < MOST_LOOPS ? loops : MOST_LOOPS);
  return loops ? FP_TEXT(p, "%s(%s, %u)", fp_helper_name(p, FP_RARELY), condition, 1U << bits)
               : condition;
}
