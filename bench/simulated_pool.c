/*
 * For amdahl.py. The linker sends the library's parallel jobs here. Their tasks run in turn and are
 * timed, and each goes to the worker that would be free first on a machine with enough cores.
 */
#include "base/os/clock.h"
#include "base/thread_pool.h"

#include <math.h>

/* What the owner loses in starting and joining a thread, and in handing it a job. */
static const double SECONDS_TO_START = 30e-6, SECONDS_TO_WAKE = 0.3e-6;

/* Sums over the jobs: of their tasks, of their merges, and of how long they would have lasted. */
__attribute__((visibility("default"))) double simulated_seconds[3];
enum { TASKS, MERGES, SCHEDULED };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker sets these names. */
__typeof__(lg_parallel_reduce) __real_lg_parallel_reduce, __wrap_lg_parallel_reduce;
__typeof__(lg_parallel_for) __wrap_lg_parallel_for;

static logit_status_t do_nothing(void *context, int64_t task, int worker)
{
    (void)context, (void)task, (void)worker;
    return LOGIT_OK;
}

static logit_status_t timed(lg_task_t *step, void *context, int64_t task, int worker, int sum,
                            double *clock)
{
    const double start = lg_seconds_now();
    LG_CHECK(step(context, task, worker));
    const double seconds = lg_seconds_now() - start;
    simulated_seconds[sum] += seconds;
    *clock += seconds;
    return LOGIT_OK;
}

logit_status_t __wrap_lg_parallel_reduce(lg_thread_pool_t *pool, int workers, int64_t n_tasks,
                                         lg_task_t *work, lg_task_t *merge, void *context)
{
    if (workers > n_tasks) workers = (int)n_tasks;
    if (workers <= 1 || pool->busy)
        return __real_lg_parallel_reduce(pool, 1, n_tasks, work, merge, context);
    if (!pool->threads) { /* a pool that has threads uses them for shorter jobs */
        LG_CHECK(__real_lg_parallel_reduce(pool, 2, 2, do_nothing, NULL, NULL));
        simulated_seconds[SCHEDULED] += SECONDS_TO_START * pool->size;
    }
    double free_at[LG_MAX_THREADS] = {0}, end = 0;
    pool->busy = true;
    for (int64_t task = 0; task < n_tasks; task++) {
        int worker = 0;
        for (int other = 1; other < workers; other++)
            if (free_at[other] < free_at[worker]) worker = other;
        double *clock = &free_at[worker];
        LG_CHECK(timed(work, context, task, worker, TASKS, clock));
        if (merge) {
            *clock = fmax(*clock, end);
            LG_CHECK(timed(merge, context, task, worker, MERGES, clock));
        }
        end = fmax(end, *clock);
    }
    pool->busy = false;
    simulated_seconds[SCHEDULED] += end + SECONDS_TO_WAKE * workers;
    return LOGIT_OK;
}

logit_status_t __wrap_lg_parallel_for(lg_thread_pool_t *pool, int workers, int64_t n_tasks,
                                      lg_task_t *work, void *context)
{
    return __wrap_lg_parallel_reduce(pool, workers, n_tasks, work, NULL, context);
}
/* NOLINTEND(bugprone-reserved-identifier) */
