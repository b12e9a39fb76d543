/*
 * A sweep visits every row once, a block at a time, on several threads. Rows are cut into tasks by
 * the shape of the data alone, and tasks are merged in order, so sums do not depend on the threads.
 */
#ifndef LG_ROWS_SWEEP_H
#define LG_ROWS_SWEEP_H

#include "base/thread_pool.h"
#include "kernel/bfloat.h"
#include "kernel/sell.h"
#include "rows/basis.h"

enum { LG_ROW_ARRAYS = 5 };

typedef struct lg_visit {
    int worker;
    int64_t first; /* the position of the block's first row */
    bool starts_task, ends_task;
    lg_block_t block;
    double *per_row[LG_ROW_ARRAYS];  /* scratch, padded */
    const lg_sparse_block_t *sparse; /* see sparse_sweep.h */
    const lg_sell_t *sell;
    const lg_bfloat_pair_t *bfloat; /* unless NULL, `block` has only its sizes */
} lg_visit_t;

typedef logit_status_t lg_visitor_t(void *context, const lg_visit_t *visit);

/* An array for each worker to write. */
typedef struct lg_per_worker {
    double *start;
    int64_t stride;
} lg_per_worker_t;

static inline double *lg_worker_array(lg_per_worker_t arrays, int worker)
{
    return arrays.start + worker * arrays.stride;
}

/* The rows, the basis and the scratch space. It serves any number of sweeps, one at a time. */
typedef struct lg_sweeper {
    const lg_rows_t *rows;   /* may be swapped for a subset */
    const lg_basis_t *basis; /* if it is stacked, blocks are in that of its columns */
    lg_thread_pool_t *pool;
    const char *stage; /* for progress reports */
    int workers;
    int64_t block_rows;
    /* Blocks may be left unpacked. For visitors that read each only once or twice, by the kernels
     * of sparse_sweep.h. */
    bool in_place;
    bool fills_in; /* sparse rows are always visited as dense blocks */
    lg_per_worker_t scratch;
    const lg_sell_t *sell; /* of each block, or NULL; see sparse_sweep.h */
    /* NULL, or a rough copy of dense rows in the basis, to visit in their place. It has no norms or
     * Gram matrices. */
    const lg_bfloat_pair_t *bfloat;
} lg_sweeper_t;

/* `work_per_value` is what all the sweeps together will do with each value of the matrix, in units
 * of reading it. It decides whether threads are worth starting. */
logit_status_t lg_sweeper_new(const lg_rows_t *rows, const lg_basis_t *basis, double work_per_value,
                              const char *stage, lg_thread_pool_t *pool, lg_arena_t *arena,
                              lg_sweeper_t *out);

/* Gives each worker `count` doubles of its own, uninitialised. */
logit_status_t lg_sweeper_take(const lg_sweeper_t *sweeper, int64_t count, lg_arena_t *arena,
                               lg_per_worker_t *out);

/* A copy whose basis is that of the blocks. */
static inline lg_sweeper_t lg_sweeper_of_columns(const lg_sweeper_t *sweeper)
{
    lg_sweeper_t copy = *sweeper;
    copy.basis = lg_basis_columns(sweeper->basis);
    return copy;
}

/* Whether the rows are dense, and too many to stay in cache between sweeps. */
bool lg_rows_exceed_cache(const lg_rows_t *rows);

/* `merge` may be NULL; see lg_parallel_reduce(). */
logit_status_t lg_sweep(const lg_sweeper_t *sweeper, lg_visitor_t *visit, lg_task_t *merge,
                        void *context);

#endif
