#include "kernel/sparse.h"

#include "kernel/vector.h"

/* The compiler's gathers and vector tails cost more than they save on rows this short. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-vectorize")
#endif

enum { EXACT_LENGTHS = 64, LENGTHS = 128 };

static inline int64_t length_class(int64_t length)
{
    const int64_t coarse = EXACT_LENGTHS + (length - EXACT_LENGTHS) / 8;
    return length < EXACT_LENGTHS ? length : coarse < LENGTHS ? coarse : LENGTHS - 1;
}

/* A counting sort, which is rough for long rows. */
static void list(const lg_row_range_t *source, lg_sparse_block_t *block)
{
    const lg_row_range_t own = *source; /* so that stores cannot alias it */
    const int64_t *starts = own.x->starts, n = block->n_rows;
    int32_t counts[LENGTHS] = {0}, ranks[LG_MAX_BLOCK_ROWS];
    for (int64_t i = 0; i < n; i++) {
        const int64_t row = lg_range_row(&own, i), length = starts[row + 1] - starts[row];
        ranks[i] = counts[length_class(length)]++;
    }
    for (int32_t length = 0, before = 0; length < LENGTHS; length++) {
        const int32_t count = counts[length];
        counts[length] = before;
        before += count;
    }
    for (int64_t i = 0; i < n; i++) {
        const int64_t row = lg_range_row(&own, i), length = starts[row + 1] - starts[row];
        block->rows[counts[length_class(length)] + ranks[i]] =
            (lg_sparse_row_t){starts[row], (int32_t)length, (int32_t)i};
    }
    block->indices = own.x->indices;
    block->values = own.x->values;
}

static void pack(const lg_row_range_t *source, const double *centre, const double *scale,
                 const lg_block_t *block)
{
    const lg_matrix_t *x = source->x;
    const int64_t n = block->n_rows, width = block->width;
    double *z = block->z;
    for (int64_t i = 0; i < n || i % LG_PAD; i++, z += width) {
        const int64_t row = lg_range_row(source, i < n ? i : n - 1);
        for (int64_t j = 0; j < width; j += LANES)
            vec_store(z + j, (0 - vec_load(centre + j)) * vec_load(scale + j));
        for (int64_t at = x->starts[row]; at < x->starts[row + 1]; at++) {
            const int64_t j = (int64_t)x->indices[at] + 1;
            z[j] = ((x->values ? x->values[at] : 1) - centre[j]) * scale[j];
        }
    }
}

SPECIALISED double value_at(const lg_sparse_block_t *block, int64_t at, bool ones)
{
    return ones ? 1 : block->values[at];
}

SPECIALISED void some_products(const lg_sparse_block_t *block, const double *restrict a,
                               const double *restrict b, double *restrict with_a,
                               double *restrict with_b, bool has_b, bool ones)
{
    const int32_t *indices = block->indices;
    const double first_a = block->intercept * a[0], first_b = has_b ? block->intercept * b[0] : 0;
    for (int64_t m = 0; m < block->n_rows; m++) {
        const lg_sparse_row_t row = block->rows[m];
        const int64_t end = row.start + row.length;
        double sum_a = first_a, sum_b = first_b;
        int64_t at = row.start;
        for (; at + 1 < end; at += 2) {
            const int64_t j = (int64_t)indices[at] + 1, next = (int64_t)indices[at + 1] + 1;
            const double x = value_at(block, at, ones), y = value_at(block, at + 1, ones);
            sum_a += x * a[j] + y * a[next];
            if (has_b) sum_b += x * b[j] + y * b[next];
        }
        if (at < end) {
            sum_a += value_at(block, at, ones) * a[(int64_t)indices[at] + 1];
            if (has_b) sum_b += value_at(block, at, ones) * b[(int64_t)indices[at] + 1];
        }
        with_a[row.place] = sum_a;
        if (has_b) with_b[row.place] = sum_b;
    }
}

static void measure_rows(const lg_sparse_block_t *block, const double *metric, double *norms)
{
    for (int64_t m = 0; m < block->n_rows; m++) {
        const lg_sparse_row_t row = block->rows[m];
        double sum = block->intercept * metric[0] * block->intercept;
        for (int64_t at = row.start; at < row.start + row.length; at++) {
            const double x = value_at(block, at, !block->values);
            sum += x * metric[(int64_t)block->indices[at] + 1] * x;
        }
        norms[row.place] = sum;
    }
}

static void products(const lg_sparse_block_t *block, const double *a, const double *b,
                     const double *metric, double *with_a, double *with_b, double *norms)
{
    if (b && block->values)
        some_products(block, a, b, with_a, with_b, true, false);
    else if (b)
        some_products(block, a, b, with_a, with_b, true, true);
    else if (block->values)
        some_products(block, a, b, with_a, with_b, false, false);
    else
        some_products(block, a, b, with_a, with_b, false, true);
    if (metric) measure_rows(block, metric, norms);
    for (int64_t i = block->n_rows; i % LG_PAD; i++) {
        with_a[i] = 0;
        if (b) with_b[i] = 0;
        if (metric) norms[i] = 0;
    }
}

SPECIALISED void add_powers(const lg_sparse_block_t *block, const double *restrict factors,
                            double *restrict sum, bool squared, bool ones)
{
    const int32_t *indices = block->indices;
    for (int64_t m = 0; m < block->n_rows; m++) {
        const lg_sparse_row_t row = block->rows[m];
        const double factor = factors[row.place];
        for (int64_t at = row.start; at < row.start + row.length; at++) {
            const double x = value_at(block, at, ones);
            sum[(int64_t)indices[at] + 1] += squared ? factor * x * x : factor * x;
        }
    }
    sum[0] +=
        block->intercept * (squared ? block->intercept : 1) * vec_total(block->n_rows, factors);
}

static void add_rows(const lg_sparse_block_t *block, const double *factors, double *sum)
{
    if (block->values)
        add_powers(block, factors, sum, false, false);
    else
        add_powers(block, factors, sum, false, true);
}

static void add_squares(const lg_sparse_block_t *block, const double *factors, double *sum)
{
    add_powers(block, factors, sum, true, !block->values);
}

static inline void add_to_slot(double *sums, int64_t slot, double x, const double *factors)
{
    sums += slot * LG_MAX_CROSSPRODS;
    UNROLLED for (int c = 0; c < LG_MAX_CROSSPRODS; c += LANES)
        vec_store(sums + c, vec_load(sums + c) + x * vec_load(factors + c));
}

static void add_crossprods(const lg_sparse_block_t *block, int64_t count, const double *factors,
                           int64_t stride, double *sums)
{
    const int32_t *indices = block->indices;
    const double *values = block->values;
    double across[LG_MAX_BLOCK_ROWS][LG_MAX_CROSSPRODS];
    for (int64_t c = 0; c < LG_MAX_CROSSPRODS; c++)
        for (int64_t i = 0; i < block->n_rows; i++)
            across[i][c] = c < count ? factors[c * stride + i] : 0;
    /* The sums are seldom in cache, so rows are read as they lie, and fetched one ahead. */
    lg_sparse_row_t rows[LG_MAX_BLOCK_ROWS + 1];
    const int64_t n = block->n_rows;
    for (int64_t m = 0; m < n; m++) rows[block->rows[m].place] = block->rows[m];
    rows[n] = (lg_sparse_row_t){0};
    for (int64_t i = 0; i < n; i++) {
        const lg_sparse_row_t row = rows[i], next = rows[i + 1];
        double own[LG_MAX_CROSSPRODS];
        memcpy(own, across[i], sizeof own);
        add_to_slot(sums, 0, block->intercept, own);
        for (int64_t m = 0, at = row.start; m < row.length; m++, at++) {
            if (m < next.length)
                __builtin_prefetch(
                    sums + ((int64_t)indices[next.start + m] + 1) * LG_MAX_CROSSPRODS, 1);
            add_to_slot(sums, (int64_t)indices[at] + 1, values ? values[at] : 1, own);
        }
    }
}

SPECIALISED void some_gram(const lg_sparse_block_t *block, const double *weights, double scale,
                           int64_t width, double *restrict sum, bool ones)
{
    const int32_t *indices = block->indices;
    for (int64_t m = 0; m < block->n_rows; m++) {
        const lg_sparse_row_t row = block->rows[m];
        for (int64_t at = row.start; at < row.start + row.length; at++) {
            const double factor = scale * weights[row.place] * value_at(block, at, ones);
            double *line = sum + ((int64_t)indices[at] + 1) * width;
            line[0] += factor * block->intercept;
            for (int64_t other = row.start; other <= at; other++)
                line[(int64_t)indices[other] + 1] += factor * value_at(block, other, ones);
        }
    }
    sum[0] += scale * block->intercept * block->intercept * vec_total(block->n_rows, weights);
}

static void add_gram(const lg_sparse_block_t *block, const double *weights, double scale,
                     int64_t width, double *sum)
{
    if (block->values)
        some_gram(block, weights, scale, width, sum, false);
    else
        some_gram(block, weights, scale, width, sum, true);
}

const lg_sparse_kernels_t LG_KERNEL_TABLE(lg_sparse) = {
    list, pack, products, add_rows, add_squares, add_crossprods, add_gram};
