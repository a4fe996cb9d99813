/* Included after the variable that it changes, as in a build from one file. */
static void advance(void)
{
  in_header++;
}
