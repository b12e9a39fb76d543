#ifndef LG_BASE_PARALLEL_RANGES_H
#define LG_BASE_PARALLEL_RANGES_H

#include "base/thread_pool.h"

/* Runs `work` on ranges that cover rows 0 ... n - 1, and reports `stage` after each. */
typedef void lg_range_task_t(void *context, int64_t first, int64_t end);
logit_status_t lg_parallel_ranges(lg_thread_pool_t *pool, const char *stage, int64_t n,
                                  double ns_per_row, lg_range_task_t *work, void *context);

#endif
