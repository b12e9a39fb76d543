#include "kernel/block.h"

#include "kernel/reader.h"

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Each kernel prefetches its share of the next block, in sixteenths, every FETCH_SPAN slots. */
enum { PACK_SHARE = 5, PRODUCTS_SHARE = 7, ADD_SHARE = 5, FETCH_SPAN = 64 };

/* If the block is not packed, the other two kernels take over that share. */
SPECIALISED int for_pack(storage_t storage)
{
    return storage == PACKED ? 0 : PACK_SHARE / 2;
}

SPECIALISED void pack_rows(const lg_block_t *block, storage_t storage)
{
    const reader_t reader = reader_of(block, storage);
    const int64_t n = block->n_rows, width = block->width;
    for (int64_t i = 0; i < n; i += LG_PAD) {
        const char *rows[LG_PAD];
        double *z = block->z + i * width;
        UNROLLED for (int k = 0; k < LG_PAD; k++) rows[k] = row_at(&reader, i + k, storage);
        for (int64_t j = 0; j < width; j += LANES) {
            if (j % FETCH_SPAN == 0)
                prefetch_for(block, LG_PAD * lesser(width, FETCH_SPAN), PACK_SHARE);
            vec_t v[LG_PAD];
            read_slots(&reader, rows, LG_PAD, j, v, storage);
            UNROLLED for (int k = 0; k < LG_PAD; k++) vec_store(z + k * width + j, v[k]);
        }
    }
}

SPECIALISED vec_t gather(const void *column, const int64_t at[LANES], bool single)
{
    vec_t v = {0};
    UNROLLED for (int k = 0; k < LANES; k++) v[k] =
        single ? ((const float *)column)[at[k]] : ((const double *)column)[at[k]];
    return v;
}

/* Packs a square of LANES rows, which lie at `at` in each column, by LANES slots from slot j. */
SPECIALISED void pack_square(const lg_matrix_t *x, const int64_t at[LANES], int64_t j, vec_t centre,
                             vec_t scale, double *z, int64_t width, bool adjacent, bool single)
{
    vec_t v[LANES];
    UNROLLED for (int k = 0; k < LANES; k++)
    {
        v[k] = vec_all(0);
        if (j + k == 0 || j + k > x->p) continue;
        const void *column = x->columns[j + k - 1];
        v[k] = adjacent ? load(element(column, at[0], single), LANES, single)
                        : gather(column, at, single);
    }
    vec_transpose(v);
    UNROLLED for (int k = 0; k < LANES; k++) vec_store(z + k * width, (v[k] - centre) * scale);
}

/* The same for n consecutive rows, in whole squares. A slot with no column keeps reading zeros, so
 * that the loop has no branch. */
SPECIALISED void pack_run(const lg_matrix_t *x, int64_t first, int64_t n, int64_t j, vec_t centre,
                          vec_t scale, double *z, int64_t width, bool single)
{
    static const double zeros[LG_MAX_BLOCK_ROWS];
    const void *columns[LANES];
    UNROLLED for (int k = 0; k < LANES; k++) columns[k] =
        j + k == 0 || j + k > x->p ? (const char *)zeros
                                   : element(x->columns[j + k - 1], first, single);
    for (int64_t i = 0; i < n; i += LANES) {
        vec_t v[LANES];
        UNROLLED for (int k = 0; k < LANES; k++) v[k] =
            load(element(columns[k], i, single), LANES, single);
        vec_transpose(v);
        UNROLLED for (int k = 0; k < LANES; k++)
            vec_store(z + (i + k) * width, (v[k] - centre) * scale);
    }
}

SPECIALISED void pack_columns(const lg_row_range_t *source, const double *centre,
                              const double *scale, const lg_block_t *block, bool single)
{
    const lg_matrix_t x = *source->x;
    const int64_t n = block->n_rows, width = block->width;
    const int64_t run =
        x.row_step == 1 && !source->index ? lesser(n - n % LANES, LG_MAX_BLOCK_ROWS) : 0;
    for (int64_t j = 0; j < width; j += LANES) {
        const vec_t c = vec_load(centre + j), s = vec_load(scale + j);
        prefetch_for(block, n * LANES, PACK_SHARE);
        if (run) pack_run(&x, source->first, run, j, c, s, block->z + j, width, single);
        for (int64_t i = run; i < n || i % LG_PAD; i += LANES) {
            double *z = block->z + i * width + j;
            int64_t at[LANES];
            bool adjacent = x.row_step == 1 && i + LANES <= n;
            UNROLLED for (int k = 0; k < LANES; k++)
            {
                at[k] = lg_range_row(source, lesser(i + k, n - 1)) * x.row_step;
                adjacent &= at[k] == at[0] + k;
            }
            if (adjacent)
                pack_square(&x, at, j, c, s, z, width, true, single);
            else
                pack_square(&x, at, j, c, s, z, width, false, single);
        }
    }
}

static void pack(const lg_row_range_t *source, const double *centre, const double *scale,
                 const lg_block_t *block)
{
    const lg_row_range_t own = *source; /* so that stores cannot alias it */
    const lg_block_t rows = {block->n_rows, block->width, block->z, block->prefetcher,
                             source,        centre,       scale};
    if (own.x->rows_contiguous && own.x->single)
        pack_rows(&rows, RAW_FLOATS);
    else if (own.x->rows_contiguous)
        pack_rows(&rows, RAW_DOUBLES);
    else if (own.x->single)
        pack_columns(&own, centre, scale, block, true);
    else
        pack_columns(&own, centre, scale, block, false);
}

SPECIALISED void some_products(const lg_block_t *block, const double *a, const double *b,
                               const double *metric, double *with_a, double *with_b, double *norms,
                               bool has_b, bool has_metric, storage_t storage)
{
    const reader_t reader = reader_of(block, storage);
    const int64_t n = block->n_rows, width = block->width;
    for (int64_t i = 0; i < n || i % LG_PAD; i += LANES) {
        const char *rows[LANES];
        vec_t sum_a[LANES], sum_b[LANES], sum_norm[LANES], v[LANES];
        UNROLLED for (int k = 0; k < LANES; k++)
        {
            rows[k] = row_at(&reader, i + k, storage);
            sum_a[k] = sum_b[k] = sum_norm[k] = vec_all(0);
        }
        for (int64_t j = 0; j < width; j += LANES) {
            if (j % FETCH_SPAN == 0)
                prefetch_for(block, LANES * lesser(width, FETCH_SPAN),
                             PRODUCTS_SHARE + for_pack(storage));
            read_slots(&reader, rows, LANES, j, v, storage);
            UNROLLED for (int k = 0; k < LANES; k++)
            {
                sum_a[k] += v[k] * vec_load(a + j);
                if (has_b) sum_b[k] += v[k] * vec_load(b + j);
                if (has_metric) sum_norm[k] += v[k] * vec_load(metric + j) * v[k];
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
        WITH_STORAGE(block, some_products, block, a, b, metric, with_a, with_b, norms, true, true);
    else if (b)
        WITH_STORAGE(block, some_products, block, a, b, metric, with_a, with_b, norms, true, false);
    else if (metric)
        WITH_STORAGE(block, some_products, block, a, b, metric, with_a, with_b, norms, false, true);
    else
        WITH_STORAGE(block, some_products, block, a, b, metric, with_a, with_b, norms, false,
                     false);
}

SPECIALISED void add_stored_rows(const lg_block_t *block, const double *factors, double *sum,
                                 storage_t storage)
{
    const reader_t reader = reader_of(block, storage);
    const int64_t n = block->n_rows, width = block->width;
    for (int64_t i = 0; i < n; i += LG_PAD) {
        const char *rows[LG_PAD];
        vec_t factor[LG_PAD], v[LG_PAD];
        UNROLLED for (int k = 0; k < LG_PAD; k++)
        {
            rows[k] = row_at(&reader, i + k, storage);
            factor[k] = vec_all(i + k < n ? factors[i + k] : 0);
        }
        for (int64_t j = 0; j < width; j += LANES) {
            if (j % FETCH_SPAN == 0)
                prefetch_for(block, LG_PAD * lesser(width, FETCH_SPAN),
                             ADD_SHARE + for_pack(storage));
            read_slots(&reader, rows, LG_PAD, j, v, storage);
            vec_t even = factor[0] * v[0], odd = factor[1] * v[1];
            UNROLLED for (int k = 2; k < LG_PAD; k += 2)
            {
                even += factor[k] * v[k];
                odd += factor[k + 1] * v[k + 1];
            }
            vec_store(sum + j, vec_load(sum + j) + (even + odd));
        }
    }
}

static void add_rows(const lg_block_t *block, const double *factors, double *sum)
{
    WITH_STORAGE(block, add_stored_rows, block, factors, sum);
}

static double largest(int64_t n, const double *values, double floor)
{
    vec_t so_far = vec_all(floor);
    for (int64_t i = 0; i < n; i += LANES)
        so_far = vec_max(vec_load_some(values + i, n - i), so_far);
    return vec_largest(so_far);
}

const lg_block_kernels_t LG_KERNEL_TABLE(lg_block) = {pack, products, add_rows, largest};
