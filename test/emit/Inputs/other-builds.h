#ifndef OTHER_BUILDS_H
#define OTHER_BUILDS_H

#ifdef OTHER
#define READ_ONE(i, j) a[(i) - 1][(j) + 1]
#define ONLY
typedef unsigned char wide;
#else
#define READ_ONE(i, j) a[i][j]
#define ONLY restrict
typedef int wide;
#endif

static inline double weight(int i)
{
#ifdef OTHER
  static int count;
  i += count++;
#endif
  return i;
}

#endif
