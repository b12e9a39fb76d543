#include "solve/selection.h"

#include <math.h>

enum { TASK_ROWS = 128 };

logit_status_t lg_selector_start(const lg_rows_t *rows, const lg_basis_t *basis, lg_team_t *team,
                                 lg_selector_t *out)
{
    *out = (lg_selector_t){{*rows, *basis}, .team = team};
    LG_CHECK(LG_TAKE(&out->whole.arena, out->whole.slots, basis->k));
    for (int64_t j = 0; j < basis->k; j++) out->whole.slots[j] = j;
    if (rows->remote || lg_matrix_is_sparse(&rows->x) || (rows->x.row_step == 1 && !rows->index))
        return LOGIT_OK;
    return LG_TAKE_ZEROED(&out->whole.arena, out->copies, rows->x.p);
}

typedef struct {
    const lg_rows_t *rows;
    lg_team_t *team;
    int64_t count, *columns, stride;
    double *out;
} copy_t;

/* A few rows at a time, so that whole cache lines are written however the source lies. */
static logit_status_t copy_rows(void *context, int64_t task, int worker)
{
    (void)worker;
    const copy_t *copy = context;
    const lg_rows_t rows = *copy->rows;
    const int64_t end = LG_MIN((task + 1) * TASK_ROWS, rows.n);
    const int64_t run = rows.x.rows_contiguous ? 2 * LG_PAD : TASK_ROWS;
    for (int64_t first = task * TASK_ROWS; first < end; first += run)
        for (int64_t c = 0; c < copy->count; c++)
            for (int64_t i = first; i < LG_MIN(first + run, end); i++)
                copy->out[c * copy->stride + i] = lg_rows_value(&rows, i, copy->columns[c]);
    return task % 64 ? LOGIT_OK : lg_team_report(copy->team, "fitting", NAN);
}

static logit_status_t copy_new_columns(lg_selector_t *selector, lg_selection_t *selection)
{
    const lg_rows_t *rows = &selector->whole.rows;
    /* An odd number of lines apart, the columns do not share cache sets. */
    copy_t copy = {rows, selector->team, .stride = (lg_divide_up(rows->n, LG_PAD) | 1) * LG_PAD};
    LG_CHECK(LG_TAKE(&selection->arena, copy.columns, selection->basis.k));
    for (int64_t j = 1; j < selection->basis.k; j++)
        if (!selector->copies[selection->slots[j] - 1])
            copy.columns[copy.count++] = selection->slots[j] - 1;
    if (!copy.count) return LOGIT_OK;
    LG_CHECK(LG_TAKE(&selector->whole.arena, copy.out, copy.count * copy.stride));
    for (int64_t c = 0; c < copy.count; c++)
        selector->copies[copy.columns[c]] = copy.out + c * copy.stride;
    const int workers = lg_team_workers(selector->team, 2 * (double)(copy.count * rows->n));
    return lg_team_run(selector->team, workers, lg_divide_up(rows->n, TASK_ROWS), copy_rows, &copy);
}

static logit_status_t select_dense(lg_selector_t *selector, lg_selection_t *out)
{
    const lg_matrix_t *x = &selector->whole.rows.x;
    const int64_t p = out->basis.k - 1;
    const void **columns;
    LG_CHECK(LG_TAKE(&out->arena, columns, p));
    if (selector->copies) LG_CHECK(copy_new_columns(selector, out));
    for (int64_t c = 0; c < p; c++) {
        const int64_t column = out->slots[c + 1] - 1;
        columns[c] = selector->copies ? selector->copies[column] : x->columns[column];
    }
    out->rows.x = (lg_matrix_t){out->rows.n, p, x->single && !selector->copies, columns, 1};
    return LOGIT_OK;
}

/* Copies the entries whose columns are chosen. Every entry is written, and kept only if it is,
 * since a branch on that could not be predicted. */
static logit_status_t select_sparse(const lg_selection_t *within, const bool *chosen,
                                    lg_selection_t *out)
{
    const lg_rows_t rows = within->rows;
    const int64_t most = rows.x.starts[rows.x.n] + 1;
    int64_t *starts, kept = 0;
    int32_t *places, *indices, p = 0;
    double *values = NULL;
    LG_CHECK(LG_TAKE(&out->arena, places, rows.x.p));
    LG_CHECK(LG_TAKE(&out->arena, starts, rows.n + 1));
    LG_CHECK(LG_TAKE(&out->arena, indices, most));
    if (rows.x.values) LG_CHECK(LG_TAKE(&out->arena, values, most));
    for (int64_t c = 0; c < rows.x.p; c++) places[c] = chosen[within->slots[c + 1]] ? p++ : -1;
    for (int64_t i = 0; i < rows.n; i++) {
        const int64_t row = lg_rows_place(&rows, i), end = rows.x.starts[row + 1];
        starts[i] = kept;
        for (int64_t at = rows.x.starts[row]; at < end; at++) {
            const int32_t place = indices[kept] = places[rows.x.indices[at]];
            if (values) values[kept] = rows.x.values[at];
            kept += place >= 0;
        }
    }
    starts[rows.n] = kept;
    out->rows.x = (lg_matrix_t){rows.n, p, .starts = starts, .indices = indices, .values = values};
    return LOGIT_OK;
}

logit_status_t lg_select(lg_selector_t *selector, const lg_selection_t *within, const bool *chosen,
                         lg_selection_t *out)
{
    const lg_selection_t *whole = &selector->whole;
    int64_t k = 1;
    lg_selection_free(out);
    LG_CHECK(LG_TAKE(&out->arena, out->slots, within->basis.k));
    out->slots[0] = 0;
    for (int64_t j = 1; j < within->basis.k; j++)
        if (chosen[within->slots[j]]) out->slots[k++] = within->slots[j];
    LG_CHECK(lg_basis_new_raw(k - 1, &out->arena, &out->basis));
    for (int64_t j = 0; j < k; j++) {
        out->basis.centre[j] = whole->basis.centre[out->slots[j]];
        out->basis.scale[j] = whole->basis.scale[out->slots[j]];
    }
    out->rows = whole->rows;
    out->rows.names = NULL;
    out->rows.index = NULL;
    if (whole->rows.remote) {
        out->rows.x.p = k - 1;
        out->rows.slots = out->slots;
        return LOGIT_OK;
    }
    return lg_matrix_is_sparse(&whole->rows.x) ? select_sparse(within, chosen, out)
                                               : select_dense(selector, out);
}

void lg_selection_free(lg_selection_t *selection)
{
    lg_arena_free(&selection->arena);
    *selection = (lg_selection_t){0};
}
