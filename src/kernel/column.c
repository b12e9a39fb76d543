#include "kernel/column.h"

#include "kernel/reader.h"

enum { STREAMS = 4, STRIDE = STREAMS * LANES };
/* A register tile: of columns by vectors of factors, and of the rows that one column serves. */
enum { TILE_COLUMNS = REGISTERS == 32 ? 3 : 1, TILE_VECTORS = REGISTERS / 4 };

typedef struct {
    const char *start; /* at the block's first row */
    double centre, scale;
} slot_t;

/* LANES values from row i, of which `count` are left. */
SPECIALISED vec_t values_at(slot_t slot, int64_t i, int64_t count, bool single)
{
    return (load(element(slot.start, i, single), count, single) - slot.centre) * slot.scale;
}

/* Each kernel asks for its half of the same rows in the next block. */
SPECIALISED void prefetch_next(const lg_block_t *block, slot_t slot, int64_t i, int64_t count,
                               int half, bool single)
{
    const char *at = element(slot.start, block->n_rows + (half * block->n_rows + i) / 2, single);
    const int64_t bytes = count / 2 * (int64_t)(single ? sizeof(float) : sizeof(double));
    UNROLLED for (int64_t byte = 0; byte < bytes; byte += LG_CACHE_LINE)
        __builtin_prefetch(at + byte, 0, 3);
}

/* A slot with no column reads zeros, so that loops have no branch. */
SPECIALISED slot_t slot_of(const lg_block_t *block, int64_t j, bool single)
{
    static const double zeros[3 * LG_MAX_BLOCK_ROWS];
    const lg_row_range_t *rows = block->unpacked;
    return (slot_t){j && j <= rows->x->p ? element(rows->x->columns[j - 1], rows->first, single)
                                         : (const char *)zeros,
                    block->centre[j], block->scale[j]};
}

SPECIALISED void add_cross_terms(const slot_t *slots, int64_t i, int64_t left, int count, int64_t n,
                                 const double *factors, vec_t sums[TILE_COLUMNS][LG_MAX_CROSSPRODS])
{
    vec_t z[TILE_COLUMNS];
    UNROLLED for (int c = 0; c < TILE_COLUMNS; c++)
    {
        z[c] = values_at(slots[c], i, left, false);
        __builtin_prefetch(element(slots[c + TILE_COLUMNS].start, i, false), 0, 3);
    }
    UNROLLED for (int m = 0; m < count; m++)
    {
        const vec_t factor = vec_load_some(factors + m * n + i, left);
        UNROLLED for (int c = 0; c < TILE_COLUMNS; c++) sums[c][m] += z[c] * factor;
    }
}

/* `slots` has a tile's columns, of which `room` are wanted, and then the next tile's. */
SPECIALISED void cross_tile(const slot_t *slots, int64_t room, int64_t n, int count,
                            const double *factors, int64_t stride, double *out)
{
    vec_t sums[TILE_COLUMNS][LG_MAX_CROSSPRODS] = {0};
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES) add_cross_terms(slots, i, LANES, count, n, factors, sums);
    if (i < n) add_cross_terms(slots, i, n - i, count, n, factors, sums);
    UNROLLED for (int c = 0; c < TILE_COLUMNS; c++)
    {
        UNROLLED for (int m = 0; m < count; m++) if (c < room) out[m * stride + c] =
            vec_sum(sums[c][m]);
    }
}

static void cross(const lg_columns_t *columns, int64_t count, const double *factors, int64_t stride,
                  double *out)
{
    const int64_t n = columns->n, last = columns->count - 1;
    for (int64_t j = 0; j <= last; j += TILE_COLUMNS) {
        slot_t slots[2 * TILE_COLUMNS];
        for (int c = 0; c < 2 * TILE_COLUMNS; c++) {
            const int64_t own = j + c < last ? j + c : last;
            slots[c] = (slot_t){columns->starts[own], columns->centre[own], columns->scale[own]};
        }
        for (int64_t m = 0, some; m < count; m += some) {
            const int64_t left = count - m, room = columns->count - j;
            const double *from = factors + m * n;
            double *to = out + m * stride + j;
            some = left >= 8 ? 8 : left >= 4 ? 4 : left >= 2 ? 2 : 1;
            if (some == 8) cross_tile(slots, room, n, 8, from, stride, to);
            if (some == 4) cross_tile(slots, room, n, 4, from, stride, to);
            if (some == 2) cross_tile(slots, room, n, 2, from, stride, to);
            if (some == 1) cross_tile(slots, room, n, 1, from, stride, to);
        }
    }
}

SPECIALISED int top_bit(int lane)
{
    return lane >= 4 ? 4 : lane >= 2 ? 2 : 1;
}

/* Products with one or two vectors, or with `squares` the norms by the first. */
typedef struct {
    const double *weights[2];
    double *out[2];
    int count;
    bool squares, single;
} weighing_t;

/* For `vectors` times LANES rows from i, of which `left` exist. Slots are added up in the order
 * that the lanes of a packed row give. */
SPECIALISED void weigh_tile(const lg_block_t *block, weighing_t how, int64_t i, int vectors,
                            int64_t left)
{
    vec_t lanes[LANES][2][TILE_VECTORS];
    for (int lane = 0; lane < LANES; lane++) {
        vec_t sums[2][TILE_VECTORS] = {0};
        for (int64_t j = lane; j <= block->unpacked->x->p; j += LANES) {
            const slot_t slot = slot_of(block, j, how.single);
            if (!how.squares)
                prefetch_next(block, slot, i, (int64_t)vectors * LANES, 0, how.single);
            UNROLLED for (int64_t v = 0; v < vectors; v++)
            {
                const vec_t z = values_at(slot, i + v * LANES, left, how.single);
                UNROLLED for (int m = 0; m < how.count; m++) sums[m][v] +=
                    how.squares ? z * how.weights[m][j] * z : z * how.weights[m][j];
            }
        }
        UNROLLED for (int m = 0; m < how.count; m++)
        {
            UNROLLED for (int v = 0; v < vectors; v++) lanes[lane][m][v] = sums[m][v];
        }
    }
    for (int m = 0; m < how.count; m++)
        for (int64_t v = 0; v < vectors; v++) {
            UNROLLED for (int k = LANES - 1; k > 0; k--) lanes[k - top_bit(k)][m][v] +=
                lanes[k][m][v];
            vec_store(how.out[m] + i + v * LANES, lanes[0][m][v]);
        }
}

SPECIALISED void weigh_rows(const lg_block_t *block, weighing_t how)
{
    const int64_t n = block->n_rows, tile = (int64_t)TILE_VECTORS * LANES;
    int64_t i = 0;
    for (; i + tile <= n; i += tile) weigh_tile(block, how, i, TILE_VECTORS, LANES);
    for (; i < n || i % LG_PAD; i += LANES) weigh_tile(block, how, i, 1, i < n ? n - i : 0);
}

SPECIALISED void some_products(const lg_block_t *block, const double *a, const double *b,
                               const double *metric, double *with_a, double *with_b, double *norms,
                               bool single)
{
    if (b)
        weigh_rows(block, (weighing_t){{a, b}, {with_a, with_b}, 2, false, single});
    else
        weigh_rows(block, (weighing_t){{a}, {with_a}, 1, false, single});
    if (metric) weigh_rows(block, (weighing_t){{metric}, {norms}, 1, true, single});
}

static void products(const lg_block_t *block, const double *a, const double *b,
                     const double *metric, double *with_a, double *with_b, double *norms)
{
    const lg_block_t own = *block; /* so that stores cannot alias it */
    if (own.unpacked->x->single)
        some_products(&own, a, b, metric, with_a, with_b, norms, true);
    else
        some_products(&own, a, b, metric, with_a, with_b, norms, false);
}

SPECIALISED void add_columns(const lg_block_t *block, const double *factors, double *sum,
                             bool single)
{
    enum { RUN = 2 * LG_PAD }; /* rows for each line that is prefetched */
    const int64_t n = block->n_rows;
    for (int64_t j = 0; j <= block->unpacked->x->p; j += LANES) {
        vec_t sums[LANES] = {0};
        slot_t slots[LANES];
        UNROLLED for (int k = 0; k < LANES; k++) slots[k] = slot_of(block, j + k, single);
        int64_t i = 0;
        for (; i + RUN <= n; i += RUN) {
            UNROLLED for (int k = 0; k < LANES; k++)
            {
                prefetch_next(block, slots[k], i, RUN, 1, single);
                UNROLLED for (int64_t at = 0; at < RUN; at += LANES) sums[k] +=
                    vec_load(factors + i + at) * values_at(slots[k], i + at, LANES, single);
            }
        }
        for (; i < n; i += LANES) {
            const vec_t factor = vec_load_some(factors + i, n - i);
            UNROLLED for (int k = 0; k < LANES; k++) sums[k] +=
                factor * values_at(slots[k], i, n - i, single);
        }
        vec_store(sum + j, vec_load(sum + j) + vec_sums(sums));
    }
}

static void add_rows(const lg_block_t *block, const double *factors, double *sum)
{
    const lg_block_t own = *block;
    if (own.unpacked->x->single)
        add_columns(&own, factors, sum, true);
    else
        add_columns(&own, factors, sum, false);
}

static lg_range_t range(int64_t n, const double *x)
{
    vec_t low[STREAMS], high[STREAMS], zeros = {0};
    for (int k = 0; k < STREAMS; k++) low[k] = vec_all(INFINITY), high[k] = -low[k];
    int64_t i = 0;
    for (; i + STRIDE <= n; i += STRIDE) {
        vec_t products = {0};
        UNROLLED for (int64_t k = 0; k < STREAMS; k++)
        {
            const vec_t value = vec_load(x + i + k * LANES);
            low[k] = vec_choose(value < low[k], value, low[k]);
            high[k] = vec_choose(value > high[k], value, high[k]);
            products += value * 0; /* NaN unless it is finite */
        }
        zeros += products;
    }
    for (int k = 1; k < STREAMS; k++)
        low[0] = vec_min(low[0], low[k]), high[0] = vec_max(high[0], high[k]);
    lg_range_t all = {-vec_largest(-low[0]), vec_largest(high[0]), vec_sum(zeros) == 0};
    for (; i < n; i++) {
        if (x[i] < all.low) all.low = x[i];
        if (x[i] > all.high) all.high = x[i];
        all.all_finite &= x[i] * 0 == 0;
    }
    return all;
}

static int64_t count_within(int64_t n, const double *x, double low, double high)
{
    int64_t count = 0;
    for (int64_t i = 0; i < n; i++) count += (x[i] >= low) & (x[i] <= high);
    return count;
}

static lg_power_sums_t power_sums(int64_t n, const double *x, const double *weights, double centre)
{
    const vec_t none = {0};
    vec_t total = none, sum = none, squares = none;
    for (int64_t i = 0; i < n; i += LANES) {
        const vec_t gap = vec_load_some(x + i, n - i) - centre;
        const mask_t present = vec_abs(gap) >= 0;
        const vec_t weight = vec_choose(present, vec_load_or_ones(weights, i, n - i), none);
        const vec_t d = vec_choose(present, gap, none);
        total += weight, sum += weight * d, squares += weight * d * d;
    }
    return (lg_power_sums_t){vec_sum(total), vec_sum(sum), vec_sum(squares)};
}

const lg_column_kernels_t LG_KERNEL_TABLE(lg_column) = {cross, products,     add_rows,
                                                        range, count_within, power_sums};
