/* What the C timer can time. Any failure ends the program, with its message. */
#ifndef BENCH_TASKS_H
#define BENCH_TASKS_H

#include <liblogit/logit.h>

typedef struct job {
    const char *folder, *scratch;
    int64_t n, p;
    char **command; /* For the task "spawn". */
    const char *formula, *csv;
    logit_options_t *options, *model_options;

    /* Made before timing, if the task needs them. */
    const double *x, *y; /* x is by column under a frame, else by row or sparse. */
    const int32_t *starts, *indices;
    logit_frame_t *frame;
    logit_dataset_t *data;
    logit_model_t *model;
    logit_scorer_t *scorer;
    logit_result_t *curves;
} job_t;

/* Each of these includes the ones before it, except that ARRAYS stands alone. */
typedef enum needs { NOTHING, ARRAYS, FRAME, MODEL, SCORER, CURVES } needs_t;

typedef struct task {
    const char *name;
    needs_t needs;
    void (*run)(const job_t *job);
    int batch; /* of runs, for a task too short for the clock; or 0 */
} task_t;

const task_t *find_task(const char *name);

void require(int holds, const char *message);
void must(logit_status_t status);

#endif
