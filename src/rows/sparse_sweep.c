#include "rows/sparse_sweep.h"

#include <math.h>

enum { MIN_TASK_ROWS = 1024, MAX_TASKS = 32, WORK_PER_MERGED = 24, WORK_PER_ROW = 16 };

typedef struct {
    const lg_sweeper_t *sweeper;
    lg_visitor_t *visit;
    lg_task_t *merge;
    void *context;
    int64_t task_rows;
    bool as_stored; /* the basis changes no value */
    int64_t n_full;
    int32_t *full; /* the columns that are not 0 where the matrix is, and then p */
} sweep_t;

static bool is_mixed(const lg_basis_t *basis, int64_t slot)
{
    return basis->mixes && basis->mixes[slot];
}

static logit_status_t review_basis(sweep_t *sweep)
{
    const lg_basis_t *basis = sweep->sweeper->basis;
    int64_t n_changed = 0;
    for (int64_t j = 1; j < basis->k; j++)
        n_changed += (basis->scale[j] != 1) | (basis->centre[j] != 0);
    sweep->as_stored = n_changed == basis->n_empty && !basis->mixes;
    if (sweep->as_stored) return LOGIT_OK;
    LG_CHECK(LG_NEW(sweep->full, basis->k));
    for (int64_t j = 1; j < basis->k; j++)
        if (lg_basis_has(basis, j) && (basis->centre[j] != 0 || is_mixed(basis, j)))
            sweep->full[sweep->n_full++] = (int32_t)(j - 1);
    sweep->full[sweep->n_full] = (int32_t)(basis->k - 1);
    return LOGIT_OK;
}

/* Writes one row in the basis, by merging its entries with the full columns. Returns its length. */
static int32_t convert_row(const sweep_t *sweep, const lg_sparse_block_t *from, lg_sparse_row_t row,
                           int32_t *restrict indices, double *restrict values)
{
    const lg_basis_t *basis = sweep->sweeper->basis;
    const double *centre = basis->centre + 1, *scale = basis->scale + 1;
    const int32_t *full = sweep->full, p = full[sweep->n_full];
    int32_t length = 0;
    for (int64_t at = row.start, end = at + row.length;; length++) {
        const int32_t stored = at < end ? from->indices[at] : p, column = LG_MIN(stored, *full);
        if (column == p) break;
        const double x = stored != column ? 0 : from->values ? from->values[at] : 1;
        indices[length] = column;
        values[length] = (x - centre[column]) * scale[column];
        at += stored == column;
        full += *full == column;
    }
    /* From the right, so that each mix finds the slots before it still unmixed. */
    for (int32_t m = basis->mixes ? length - 1 : -1; m >= 0; m--) {
        const double *mix = basis->mixes[indices[m] + 1];
        if (!mix) continue;
        double sum = mix[0] * from->intercept;
        for (int32_t earlier = 0; earlier <= m; earlier++)
            sum += mix[indices[earlier] + 1] * values[earlier];
        values[m] = sum;
    }
    return length;
}

typedef struct {
    int64_t size;
    int32_t *indices;
    double *values;
    lg_arena_t arena;
} room_t;

static logit_status_t convert_block(const sweep_t *sweep, room_t *room, lg_sparse_block_t *block)
{
    int64_t size = block->n_rows * sweep->n_full, used = 0;
    for (int64_t m = 0; m < block->n_rows; m++) size += block->rows[m].length;
    if (size >= room->size) {
        lg_arena_free(&room->arena);
        room->size = 2 * size + 1;
        LG_CHECK(LG_TAKE(&room->arena, room->indices, room->size));
        LG_CHECK(LG_TAKE(&room->arena, room->values, room->size));
    }
    for (lg_sparse_row_t *row = block->rows; row < block->rows + block->n_rows; row++) {
        row->length = convert_row(sweep, block, *row, room->indices + used, room->values + used);
        row->start = used;
        used += row->length;
    }
    block->indices = room->indices;
    block->values = room->values;
    return LOGIT_OK;
}

static logit_status_t run_task(void *context, int64_t task, int worker)
{
    const sweep_t *sweep = context;
    const lg_sweeper_t *sweeper = sweep->sweeper;
    const lg_rows_t *rows = sweeper->rows;
    const int64_t start = task * sweep->task_rows, end = LG_MIN(start + sweep->task_rows, rows->n);
    logit_status_t status = LOGIT_OK;
    _Alignas(64) double scratch[LG_ROW_ARRAYS][LG_MAX_BLOCK_ROWS];
    lg_sparse_block_t block;
    room_t room = {0};
    lg_visit_t visit = {worker, start, .block.width = sweeper->basis->width,
                        .sparse = sweeper->sell ? NULL : &block};
    for (int a = 0; a < LG_ROW_ARRAYS; a++) visit.per_row[a] = scratch[a];
    block.intercept = sweeper->basis->scale[0];
    for (int64_t blocks = 0; visit.first < end; visit.first += LG_MAX_BLOCK_ROWS) {
        visit.block.n_rows = block.n_rows = LG_MIN(LG_MAX_BLOCK_ROWS, end - visit.first);
        visit.starts_task = visit.first == start;
        visit.ends_task = visit.first + block.n_rows == end;
        if (sweeper->sell) {
            visit.sell = &sweeper->sell[visit.first / LG_MAX_BLOCK_ROWS];
        } else {
            lg_sparse()->list(&(lg_row_range_t){&rows->x, rows->index, visit.first}, &block);
            if (!sweep->as_stored) LG_TRY(convert_block(sweep, &room, &block));
        }
        LG_TRY(sweep->visit(sweep->context, &visit));
        if (blocks++ % 64 == 0) LG_TRY(lg_report_progress(sweeper->pool, sweeper->stage, NAN));
    }
done:
    lg_arena_free(&room.arena);
    return status;
}

static logit_status_t merge_task(void *context, int64_t task, int worker)
{
    const sweep_t *sweep = context;
    return sweep->merge(sweep->context, task, worker);
}

/* A power of 2 shares out evenly. Each task must be worth its merging. */
static int64_t task_rows(const lg_rows_t *rows, int64_t merged)
{
    const double work = (double)rows->n * (lg_matrix_row_size(&rows->x) + WORK_PER_ROW);
    int64_t n_tasks = 2;
    while (n_tasks < MAX_TASKS && work > (double)(2 * n_tasks * WORK_PER_MERGED * merged))
        n_tasks *= 2;
    return lg_round_up(LG_MAX(lg_divide_up(rows->n, n_tasks), MIN_TASK_ROWS), LG_MAX_BLOCK_ROWS);
}

logit_status_t lg_sweep_sparse(const lg_sweeper_t *sweeper, int64_t merged, lg_visitor_t *visit,
                               lg_task_t *merge, void *context)
{
    const lg_rows_t *rows = sweeper->rows;
    if (!lg_matrix_is_sparse(&rows->x) || sweeper->fills_in)
        return lg_sweep(sweeper, visit, merge, context);
    const lg_sweeper_t columns = lg_sweeper_of_columns(sweeper);
    sweep_t sweep = {&columns, visit, merge, context, task_rows(rows, merged)};
    if (!sweeper->sell) LG_CHECK(review_basis(&sweep));
    const logit_status_t status =
        lg_parallel_reduce(sweeper->pool, sweeper->workers, lg_divide_up(rows->n, sweep.task_rows),
                           run_task, merge ? merge_task : NULL, &sweep);
    lg_free(sweep.full);
    return status;
}

static logit_status_t cut_block(void *context, const lg_visit_t *visit)
{
    lg_sell()->cut(visit->sparse, (lg_sell_t *)context + visit->first / LG_MAX_BLOCK_ROWS);
    return LOGIT_OK;
}

int64_t lg_count_stored(const lg_rows_t *rows, int64_t first, int64_t count)
{
    const int64_t *starts = rows->x.starts, end = LG_MIN(first + count, rows->n);
    if (!rows->index) return starts[end] - starts[first];
    int64_t total = 0;
    for (int64_t i = first; i < end; i++)
        total += starts[rows->index[i] + 1] - starts[rows->index[i]];
    return total;
}

logit_status_t lg_sweeper_use_sell(lg_sweeper_t *sweeper, lg_arena_t *arena)
{
    const lg_rows_t *rows = sweeper->rows;
    if (!lg_matrix_is_sparse(&rows->x)) return LOGIT_OK;
    sweep_t sweep = {sweeper};
    LG_CHECK(review_basis(&sweep));
    lg_free(sweep.full);
    const int64_t n_blocks = lg_divide_up(rows->n, LG_MAX_BLOCK_ROWS);
    lg_sell_t *blocks, room = {0};
    LG_CHECK(LG_TAKE(arena, blocks, n_blocks));
    for (int64_t b = 0; b < n_blocks; b++)
        room.n_entries += blocks[b].n_entries =
            lg_count_stored(rows, b * LG_MAX_BLOCK_ROWS, LG_MAX_BLOCK_ROWS) +
            sweep.n_full * LG_MIN(LG_MAX_BLOCK_ROWS, rows->n);
    const bool narrow = sweeper->basis->k <= UINT16_MAX;
    const int64_t slot_size = narrow ? sizeof(uint16_t) : sizeof(int32_t);
    LG_CHECK(LG_GOT(room.slots = lg_arena_take(arena, room.n_entries, (size_t)slot_size)));
    LG_CHECK(LG_TAKE(arena, room.places, room.n_entries));
    if (rows->x.values || !sweep.as_stored) LG_CHECK(LG_TAKE(arena, room.values, room.n_entries));
    for (int64_t b = 0, at = 0; b < n_blocks; at += blocks[b++].n_entries) {
        blocks[b].narrow = narrow;
        blocks[b].slots = (char *)room.slots + at * slot_size;
        blocks[b].places = room.places + at;
        blocks[b].values = room.values ? room.values + at : NULL;
    }
    LG_CHECK(lg_sweep_sparse(sweeper, 0, cut_block, NULL, blocks));
    sweeper->sell = blocks;
    return LOGIT_OK;
}

void lg_visit_add_squares(const lg_visit_t *visit, const double *factors, double *sum)
{
    const lg_block_t *block = &visit->block;
    if (visit->sell) {
        lg_sell()->add_squares(visit->sell, factors, sum);
    } else if (visit->bfloat) {
        lg_bfloat()->add_squares(block, visit->bfloat, factors, sum);
    } else if (visit->sparse) {
        lg_sparse()->add_squares(visit->sparse, factors, sum);
    } else {
        for (double *z = block->z, *end = z + block->n_rows * block->width; z < end; z++) *z *= *z;
        lg_block()->add_rows(block, factors, sum);
    }
}
