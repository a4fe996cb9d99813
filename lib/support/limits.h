/* How large a region may be, in both front ends. docs/limits.md states these numbers. */
#ifndef FP_SUPPORT_LIMITS_H
#define FP_SUPPORT_LIMITS_H

enum {
  FP_MAX_DEPTH = 16,
  FP_MAX_RANK = 8,
  FP_MAX_STATEMENTS = 1000,
  FP_MAX_REFERENCES = 4000,
  FP_MAX_PARAMETERS = 64,
  FP_MAX_NESTING = 1000, /* of statements and expressions */
  FP_MAX_FUSED = 16,     /* loops that become one */
};

/* For the plugin alone, which counts in IR. */
enum {
  FP_MAX_IR_REFERENCES = 1000,
  FP_MAX_BRANCHES = 200,
  FP_MAX_DIVISIONS = 8,
  FP_MAX_DIVISORS = 3
};

#endif
