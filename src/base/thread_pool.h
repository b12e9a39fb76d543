/*
 * The threads of one public call, and its progress callback. Threads start at the first
 * job that is worth them and are joined before the call returns, so none outlives it into a fork.
 *
 * For the same bits at any thread count, let the data alone decide how a job is cut into tasks.
 */
#ifndef LG_BASE_THREAD_POOL_H
#define LG_BASE_THREAD_POOL_H

#include "base/status.h"

#include <liblogit/options.h>

#include <stdatomic.h>

/* Debian's OpenBLAS serves at most this many callers at once. */
enum { LG_MAX_THREADS = 64 };

#define LG_SECONDS_BETWEEN_REPORTS 0.05

/* `worker` counts from 0, and selects scratch space that no other running task uses. */
typedef logit_status_t lg_task_t(void *context, int64_t task, int worker);

typedef struct lg_thread_pool {
    int size;                        /* 0 until it is needed */
    bool busy;                       /* a job is running on several threads */
    double latest_estimate;          /* given to lg_pool_workers() for the next job */
    struct lg_pool_threads *threads; /* the started threads, if any */
    const void *owner;               /* lg_thread_id() of the caller */
    logit_progress_t *progress;
    void *progress_context;
    double next_report; /* seconds */
    const char *latest_stage, *outer_stage;
    double outer_fraction;
    atomic_bool cancelled;
} lg_thread_pool_t;

/* Differs between threads that are running. */
const void *lg_thread_id(void);

/* Reads the option "threads" and the callback. It costs nothing. Always pair it with stop. */
void lg_pool_start(lg_thread_pool_t *pool, const logit_options_t *options);
void lg_pool_stop(lg_thread_pool_t *pool);

/* Declares and starts a pool that stops when the function returns. No LG_TRY may come before it. */
#define LG_SCOPED_POOL(name, options)                                                              \
    __attribute__((cleanup(lg_pool_stop))) lg_thread_pool_t name;                                  \
    lg_pool_start(&(name), options)

/* How many workers suit a job that takes about this long on one. Within a task it is 1, so that
 * parallel code may call parallel code. */
int lg_pool_workers(lg_thread_pool_t *pool, double nanoseconds);

/* Runs tasks 0 ... n_tasks - 1 on up to `workers` workers, and on fewer while the machine is busy,
 * so no task may wait for another. If some fail, the status and message are those of the lowest. */
logit_status_t lg_parallel_for(lg_thread_pool_t *pool, int workers, int64_t n_tasks,
                               lg_task_t *work, void *context);

/* The same, and after each task its worker calls `merge`: one at a time, and in task order. So
 * sums are ordered with only one partial sum for each worker. */
logit_status_t lg_parallel_reduce(lg_thread_pool_t *pool, int workers, int64_t n_tasks,
                                  lg_task_t *work, lg_task_t *merge, void *context);

/* Reports progress and returns LOGIT_ERR_CANCELLED once the caller has asked to stop. Cheap, and
 * safe on any worker; only the calling thread runs the callback. */
logit_status_t lg_report_progress(lg_thread_pool_t *pool, const char *stage, double fraction);

/* Reports a fraction of 1 at once, so that a progress bar makes way for output. */
logit_status_t lg_report_progress_end(lg_thread_pool_t *pool);

/* As lg_report_progress(), for a loop around work that makes reports of its own. Those repeat this
 * one, until the loop ends with a fraction of 1. Of nested loops, the outermost is reported. */
logit_status_t lg_report_progress_outer(lg_thread_pool_t *pool, const char *stage, double fraction);

#endif
