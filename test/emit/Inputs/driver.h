/* What driver.c gives to random programs. This text starts each of their files, so it is C89. */
extern volatile int took_new, took_original;

/* Return argv[index] as a number, or -1 if there is none. */
int argument(int argc, char **argv, int index);

/* Make a value, or what an array holds when the run ends, a part of the run's result. */
void keep(double value);
void watch(void *array, unsigned long bytes, int element_bytes, int is_floating);

/* Fill an array with random values and watch it. Floating ones use every bit of the mantissa. */
void fill(void *array, unsigned long bytes, int element_bytes, int is_floating);

/* Return a new array, filled. With a gap from 0 up, it starts that many elements after the last. */
void *new_array(unsigned long count, int element_bytes, int is_floating, int gap);

/* Return a table of pointers to an array's rows. With a gap, the rows are out of order too. */
void *new_rows(void *array, int count, unsigned long row_bytes, int gap);

/* Return x plus a little more at each call, so that the order of the calls shows. */
double counted(double x);
