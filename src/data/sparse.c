/* Bringing compressed rows or columns into the one sparse form that the kernels read. */
#include "data/dataset.h"

#include <liblogit/sparse.h>

enum { BAND_ENTRIES = 1 << 17 };

/* A line is a row of CSR or a column of CSC. */
typedef struct {
    int64_t n_lines, length;
    const int64_t *starts;
    const void *indices, *values;
    bool wide, single; /* 64-bit indices; floats */
} compressed_t;

static inline int64_t integer_at(const void *integers, int64_t at, bool wide)
{
    return wide ? ((const int64_t *)integers)[at] : ((const int32_t *)integers)[at];
}

static inline double value_at(const compressed_t *x, int64_t at)
{
    return !x->values  ? 1
           : x->single ? ((const float *)x->values)[at]
                       : ((const double *)x->values)[at];
}

static logit_status_t take_starts(const void *given, lg_arena_t *arena, compressed_t *x)
{
    int64_t *starts;
    LG_CHECK(LG_TAKE(arena, starts, x->n_lines + 1));
    for (int64_t line = 0; line <= x->n_lines; line++) {
        starts[line] = integer_at(given, line, x->wide);
        if (line ? starts[line] < starts[line - 1] : starts[0] != 0)
            return lg_fail(LOGIT_ERR_ARGUMENT,
                           "a sparse matrix's starts must rise from 0, but starts[%lld] is %lld",
                           (long long)line, (long long)starts[line]);
    }
    x->starts = starts;
    return LOGIT_OK;
}

static bool rises_in_range(const compressed_t *x)
{
    for (int64_t line = 0; line < x->n_lines; line++) {
        const int64_t first = x->starts[line], last = x->starts[line + 1] - 1;
        if (last < first) continue;
        int falls = integer_at(x->indices, first, x->wide) < 0 ||
                    integer_at(x->indices, last, x->wide) >= x->length;
        const int32_t *narrow = x->indices;
        const int64_t *wide = x->indices;
        for (int64_t at = first; !x->wide && at < last; at++) falls |= narrow[at] >= narrow[at + 1];
        for (int64_t at = first; x->wide && at < last; at++) falls |= wide[at] >= wide[at + 1];
        if (falls) return false;
    }
    return true;
}

static logit_status_t check_range(const compressed_t *x)
{
    for (int64_t at = 0; at < x->starts[x->n_lines]; at++) {
        const int64_t index = integer_at(x->indices, at, x->wide);
        if (index < 0 || index >= x->length)
            return lg_fail(LOGIT_ERR_ARGUMENT,
                           "indices[%lld] of a sparse matrix is %lld, outside 0 to %lld",
                           (long long)at, (long long)index, (long long)x->length - 1);
    }
    return LOGIT_OK;
}

/* Indicators need no values, which would be two thirds of what a pass reads. */
static bool all_ones(const compressed_t *x)
{
    for (int64_t at = 0; x->values && at < x->starts[x->n_lines]; at++)
        if (value_at(x, at) != 1) return false;
    return true;
}

/* A counting sort by index, so the result's indices rise. If those of x are `tidy`, and so rise
 * too, it is written a band at a time, which stays in cache. */
static logit_status_t transpose(const compressed_t *x, bool tidy, lg_arena_t *arena,
                                lg_arena_t *scratch, compressed_t *out)
{
    const int64_t count = x->starts[x->n_lines];
    const int64_t n_bands = tidy ? 1 + count / LG_MAX(BAND_ENTRIES, 32 * x->n_lines) : 1;
    int64_t *starts, *next;
    int32_t *indices;
    double *values = NULL;
    if (x->n_lines > INT32_MAX)
        return lg_fail(LOGIT_ERR_LIMIT, "with over 2^31 rows, each row's indices must rise");
    LG_CHECK(LG_TAKE_ZEROED(arena, starts, x->length + 2));
    LG_CHECK(LG_TAKE(arena, indices, count));
    if (x->values) LG_CHECK(LG_TAKE(arena, values, count));
    LG_CHECK(LG_TAKE(scratch, next, x->n_lines));
    for (int64_t line = 0; line < x->n_lines; line++) next[line] = x->starts[line];
    for (int64_t at = 0; at < count; at++) starts[integer_at(x->indices, at, x->wide) + 2]++;
    for (int64_t line = 0; line < x->length; line++) starts[line + 2] += starts[line + 1];
    for (int64_t band = 1; band <= n_bands; band++) {
        const int64_t end = band * (x->length / n_bands + 1);
        for (int64_t line = 0; line < x->n_lines; line++) {
            int64_t at = next[line];
            for (const int64_t last = x->starts[line + 1]; at < last; at++) {
                const int64_t index = integer_at(x->indices, at, x->wide);
                if (index >= end) break;
                const int64_t to = starts[index + 1]++;
                indices[to] = (int32_t)line;
                if (values) values[to] = value_at(x, at);
            }
            next[line] = at;
        }
    }
    *out = (compressed_t){x->length, x->n_lines, starts, indices, values};
    return LOGIT_OK;
}

/* In place, on what transpose() made. */
static logit_status_t add_up_repeats(compressed_t *x, lg_arena_t *arena)
{
    int64_t *starts = (int64_t *)x->starts, kept = 0;
    int32_t *indices = (int32_t *)x->indices;
    double *values = (double *)x->values;
    if (!values) LG_CHECK(LG_TAKE(arena, values, starts[x->n_lines]));
    for (int64_t line = 0, at = 0; line < x->n_lines; starts[++line] = kept)
        for (; at < starts[line + 1]; at++) {
            const bool repeats = kept > starts[line] && indices[kept - 1] == indices[at];
            const double value = value_at(x, at) + (repeats ? values[--kept] : 0);
            indices[kept] = indices[at];
            values[kept++] = value;
        }
    x->values = values;
    return LOGIT_OK;
}

static logit_status_t convert_types(compressed_t *x, lg_arena_t *arena)
{
    const int64_t count = x->starts[x->n_lines];
    if (x->wide) {
        int32_t *indices;
        LG_CHECK(LG_TAKE(arena, indices, count));
        for (int64_t at = 0; at < count; at++)
            indices[at] = (int32_t)integer_at(x->indices, at, true);
        x->indices = indices;
    }
    if (x->single && x->values) {
        double *values;
        LG_CHECK(LG_TAKE(arena, values, count));
        for (int64_t at = 0; at < count; at++) values[at] = value_at(x, at);
        x->values = values;
    }
    return LOGIT_OK;
}

static logit_status_t make_rows(compressed_t *x, bool by_row, lg_arena_t *arena,
                                lg_arena_t *scratch)
{
    const bool tidy = rises_in_range(x);
    if (!tidy) LG_CHECK(check_range(x));
    if (all_ones(x)) x->values = NULL;
    if (tidy && by_row) return convert_types(x, arena);
    if (by_row) LG_CHECK(transpose(x, false, scratch, scratch, x));
    LG_CHECK(transpose(x, tidy, arena, scratch, x));
    return tidy || rises_in_range(x) ? LOGIT_OK : add_up_repeats(x, arena);
}

logit_status_t logit_dataset_from_sparse(int64_t n, int64_t p, logit_order_t order,
                                         const void *starts, const void *indices,
                                         logit_index_t index_type, const void *values,
                                         logit_precision_t precision, const double *y,
                                         logit_dataset_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(starts);
    if (n < 0 || p < 0 || n > INT64_MAX / 2)
        return lg_fail(LOGIT_ERR_ARGUMENT, "no matrix can have %lld rows and %lld columns",
                       (long long)n, (long long)p);
    if (p >= INT32_MAX)
        return lg_fail(LOGIT_ERR_LIMIT, "there are %lld columns; a sparse matrix may have %d",
                       (long long)p, INT32_MAX - 1);
    if ((unsigned)order > LOGIT_COLUMN_MAJOR || (unsigned)index_type > LOGIT_INT64 ||
        (unsigned)precision > LOGIT_FLOAT32)
        return lg_fail(LOGIT_ERR_ARGUMENT, "the order, index type or precision is not a known one");

    const bool by_row = order == LOGIT_ROW_MAJOR;
    compressed_t x = {by_row ? n : p,
                      by_row ? p : n,
                      NULL,
                      indices,
                      values,
                      index_type == LOGIT_INT64,
                      precision == LOGIT_FLOAT32};
    logit_status_t status = LOGIT_OK;
    lg_arena_t scratch = {0};
    logit_dataset_t *data = NULL;
    LG_TRY(LG_NEW_ZEROED(data, 1));
    LG_TRY(take_starts(starts, &data->arena, &x));
    if (!indices && x.starts[x.n_lines])
        LG_FAIL(LOGIT_ERR_ARGUMENT, "%s: indices is NULL", __func__);
    if (!indices) x.indices = x.starts; /* there are none to read */
    LG_TRY(make_rows(&x, by_row, &data->arena, &scratch));
    data->x = (lg_matrix_t){n, p, .starts = x.starts, .indices = x.indices, .values = x.values};
    data->y = y;
    *out = data;
    data = NULL;
done:
    logit_dataset_free(data);
    lg_arena_free(&scratch);
    return status;
}
