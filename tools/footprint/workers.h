/* Running tasks in parallel, each in a process of its own, so that a crash loses only that task. */
#ifndef FP_TOOL_WORKERS_H
#define FP_TOOL_WORKERS_H

#include <footprint/error.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct {
  size_t count;
  unsigned jobs;  /* at once; 0 for one a core */
  double seconds; /* that a task may work, or wait, before it is stopped; infinity for no limit */
  /* In the task's process. Return its result. */
  json_t *(*run)(size_t task, void *user);
  /* In this one, as each ends. It takes "result", or gets NULL and the "cause". */
  void (*finish)(size_t task, json_t *result, const char *cause, void *user);
  void *user;
} task_list;

/* Return false if no process could be started. */
bool run_tasks(const task_list *tasks, fp_error *error);

#endif
