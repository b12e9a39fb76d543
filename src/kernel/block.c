#include "kernel/block.h"

#include "kernel/vector.h"

SPECIALISED const char *element(const void *start, int64_t at, bool single)
{
    return (const char *)start + at * (int64_t)(single ? sizeof(float) : sizeof(double));
}

SPECIALISED vec_t load(const char *from, int64_t count, bool single)
{
    return single ? vec_load_some_floats((const float *)from, count)
                  : vec_load_some((const double *)from, count);
}

static inline int64_t matrix_row(const lg_source_t *source, int64_t position)
{
    return source->index ? source->index[position] : position;
}

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Both packers prefetch what the next block will need from the same place. */
SPECIALISED void pack_rows(const lg_source_t *source, const double *centre, const double *scale,
                           const lg_block_t *block, bool single)
{
    const int64_t p = source->x->p, step = source->x->row_step, n = block->n_rows;
    const int64_t width = block->width;
    const void *start = source->x->columns[0];
    double *z = block->z;
    for (int64_t i = 0; i < n || i % LG_PAD; i++, z += width) {
        const int64_t at = source->first + lesser(i, n - 1), next = lesser(at + n, source->end - 1);
        const char *row = element(start, matrix_row(source, at) * step, single);
        const char *ahead = element(start, matrix_row(source, next) * step, single);
        __builtin_prefetch(ahead, 0, 2);
        const vec_t head = SHUFFLE(vec_all(0), load(row, p, single), SHIFT_IN);
        vec_store(z, (head - vec_load(centre)) * vec_load(scale));
        int64_t j = LANES;
        for (; j + LANES <= p + 1; j += LANES) {
            __builtin_prefetch(element(ahead, j, single), 0, 2);
            const vec_t x = load(element(row, j - 1, single), LANES, single);
            vec_store(z + j, (x - vec_load(centre + j)) * vec_load(scale + j));
        }
        if (j <= p) {
            __builtin_prefetch(element(ahead, j, single), 0, 2);
            const vec_t x = load(element(row, j - 1, single), p + 1 - j, single);
            vec_store(z + j, (x - vec_load(centre + j)) * vec_load(scale + j));
            j += LANES;
        }
        for (; j < width; j += LANES) vec_store(z + j, vec_all(0));
    }
}

SPECIALISED vec_t gather(const void *column, const int64_t at[LANES], bool single)
{
    vec_t v;
    UNROLLED for (int k = 0; k < LANES; k++) v[k] =
        single ? ((const float *)column)[at[k]] : ((const double *)column)[at[k]];
    return v;
}

/* Packs a square of LANES rows, which lie at `at` in each column, by LANES slots from slot j. */
SPECIALISED void pack_square(const lg_matrix_t *x, const int64_t at[LANES], int64_t ahead,
                             int64_t j, vec_t centre, vec_t scale, double *z, int64_t width,
                             bool adjacent, bool single)
{
    vec_t v[LANES];
    UNROLLED for (int k = 0; k < LANES; k++)
    {
        v[k] = vec_all(0);
        if (j + k == 0 || j + k > x->p) continue;
        const void *column = x->columns[j + k - 1];
        __builtin_prefetch(element(column, ahead, single), 0, 2);
        v[k] = adjacent ? load(element(column, at[0], single), LANES, single)
                        : gather(column, at, single);
    }
    vec_transpose(v);
    UNROLLED for (int k = 0; k < LANES; k++) vec_store(z + k * width, (v[k] - centre) * scale);
}

SPECIALISED void pack_columns(const lg_source_t *source, const double *centre, const double *scale,
                              const lg_block_t *block, bool single)
{
    const lg_matrix_t x = *source->x;
    const int64_t n = block->n_rows, width = block->width;
    for (int64_t j = 0; j < width; j += LANES) {
        const vec_t c = vec_load(centre + j), s = vec_load(scale + j);
        for (int64_t i = 0; i < n || i % LG_PAD; i += LANES) {
            const int64_t first = source->first + i;
            const int64_t ahead =
                matrix_row(source, lesser(first + n, source->end - 1)) * x.row_step;
            double *z = block->z + i * width + j;
            int64_t at[LANES];
            bool adjacent = x.row_step == 1 && i + LANES <= n;
            if (adjacent && !source->index) {
                at[0] = first;
            } else {
                UNROLLED for (int k = 0; k < LANES; k++)
                {
                    at[k] = matrix_row(source, source->first + lesser(i + k, n - 1)) * x.row_step;
                    adjacent &= at[k] == at[0] + k;
                }
            }
            if (adjacent)
                pack_square(&x, at, ahead, j, c, s, z, width, true, single);
            else
                pack_square(&x, at, ahead, j, c, s, z, width, false, single);
        }
    }
}

static void pack(const lg_source_t *source, const double *centre, const double *scale,
                 const lg_block_t *block)
{
    const lg_source_t own = *source; /* so that stores cannot alias it */
    if (own.x->rows_contiguous && own.x->single)
        pack_rows(&own, centre, scale, block, true);
    else if (own.x->rows_contiguous)
        pack_rows(&own, centre, scale, block, false);
    else if (own.x->single)
        pack_columns(&own, centre, scale, block, true);
    else
        pack_columns(&own, centre, scale, block, false);
}

SPECIALISED void some_products(const lg_block_t *block, const double *a, const double *b,
                               const double *metric, double *with_a, double *with_b, double *norms,
                               bool has_b, bool has_metric)
{
    const int64_t n = block->n_rows, width = block->width;
    const double *z = block->z;
    for (int64_t i = 0; i < n || i % LG_PAD; i += LANES, z += LANES * width) {
        vec_t sum_a[LANES], sum_b[LANES], sum_norm[LANES];
        UNROLLED for (int k = 0; k < LANES; k++) sum_a[k] = sum_b[k] = sum_norm[k] = vec_all(0);
        for (int64_t j = 0; j < width; j += LANES) {
            UNROLLED for (int k = 0; k < LANES; k++)
            {
                const vec_t v = vec_load(z + k * width + j);
                sum_a[k] += v * vec_load(a + j);
                if (has_b) sum_b[k] += v * vec_load(b + j);
                if (has_metric) sum_norm[k] += v * vec_load(metric + j) * v;
            }
        }
        vec_store(with_a + i, vec_sums(sum_a));
        if (has_b) vec_store(with_b + i, vec_sums(sum_b));
        if (has_metric) vec_store(norms + i, vec_sums(sum_norm));
    }
}

static void products(const lg_block_t *block, const double *a, const double *b,
                     const double *metric, double *with_a, double *with_b, double *norms)
{
    if (b && metric)
        some_products(block, a, b, metric, with_a, with_b, norms, true, true);
    else if (b)
        some_products(block, a, b, metric, with_a, with_b, norms, true, false);
    else if (metric)
        some_products(block, a, b, metric, with_a, with_b, norms, false, true);
    else
        some_products(block, a, b, metric, with_a, with_b, norms, false, false);
}

static void add_rows(const lg_block_t *block, const double *factors, double *sum)
{
    const int64_t n = block->n_rows, width = block->width;
    for (int64_t i = 0; i < n; i += LG_PAD) {
        const double *z = block->z + i * width;
        vec_t factor[LG_PAD];
        UNROLLED for (int k = 0; k < LG_PAD; k++) factor[k] =
            vec_all(i + k < n ? factors[i + k] : 0);
        for (int64_t j = 0; j < width; j += LANES) {
            vec_t even = factor[0] * vec_load(z + j), odd = factor[1] * vec_load(z + width + j);
            UNROLLED for (int k = 2; k < LG_PAD; k += 2)
            {
                even += factor[k] * vec_load(z + k * width + j);
                odd += factor[k + 1] * vec_load(z + (k + 1) * width + j);
            }
            vec_store(sum + j, vec_load(sum + j) + (even + odd));
        }
    }
}

static double largest(int64_t n, const double *values, double floor)
{
    vec_t so_far = vec_all(floor);
    for (int64_t i = 0; i < n; i += LANES)
        so_far = vec_max(vec_load_some(values + i, n - i), so_far);
    return vec_largest(so_far);
}

const lg_block_kernels_t LG_KERNEL_TABLE(lg_block) = {pack, products, add_rows, largest};
