/* Only some builds read the line, and through another macro. */
#ifdef TRACING
#define POSITION __builtin_LINE()
#else
#define POSITION 0
#endif
#define WHERE() printf("%d\n", POSITION)
