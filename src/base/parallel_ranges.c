#include "base/parallel_ranges.h"

#include "base/memory.h"

#include <math.h>

typedef struct {
    lg_thread_pool_t *pool;
    const char *stage;
    int64_t n, length;
    lg_range_task_t *work;
    void *context;
} ranges_t;

static logit_status_t run_range(void *context, int64_t task, int worker)
{
    (void)worker;
    const ranges_t *ranges = context;
    const int64_t first = task * ranges->length;
    ranges->work(ranges->context, first, LG_MIN(first + ranges->length, ranges->n));
    return lg_report_progress(ranges->pool, ranges->stage, NAN);
}

logit_status_t lg_parallel_ranges(lg_thread_pool_t *pool, const char *stage, int64_t n,
                                  double ns_per_row, lg_range_task_t *work, void *context)
{
    /* The longest fills a huge page with doubles, so that no two threads fault in the same one. */
    int64_t length = 1 << 12;
    while (length < 1 << 18 && 16 * length < n) length *= 2;
    return lg_parallel_for(pool, lg_pool_workers(pool, ns_per_row * (double)n),
                           lg_divide_up(n, length), run_range,
                           &(ranges_t){pool, stage, n, length, work, context});
}
