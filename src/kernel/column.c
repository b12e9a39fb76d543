#include "kernel/column.h"

#include "kernel/reader.h"

enum { STREAMS = 4, STRIDE = STREAMS * LANES };
enum { HALF_OF_A_BLOCK = 8 }; /* in the sixteenths of prefetch_for() */

static double cross(int64_t n, const double *x, double centre, double scale, const double *factors)
{
    vec_t sums[STREAMS] = {0};
    int64_t i = 0;
    for (; i + STRIDE <= n; i += STRIDE) {
        UNROLLED for (int64_t k = 0; k < STREAMS; k++) sums[k] +=
            (vec_load(x + i + k * LANES) - centre) * scale * vec_load(factors + i + k * LANES);
    }
    for (; i < n; i += LANES) {
        const vec_t z = (vec_load_some(x + i, n - i) - centre) * scale;
        sums[0] += vec_choose(vec_first(n - i), z, vec_all(0)) * vec_load_some(factors + i, n - i);
    }
    return vec_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* Slot j of the block's rows from i, of which `count` are left. */
SPECIALISED vec_t slot_at(const lg_block_t *block, int64_t i, int64_t count, int64_t j, bool single)
{
    const lg_row_range_t *rows = block->unpacked;
    const vec_t x =
        j ? load(element(rows->x->columns[j - 1], rows->first + i, single), count, single)
          : vec_all(0);
    return (x - block->centre[j]) * block->scale[j];
}

SPECIALISED int top_bit(int lane)
{
    return lane >= 4 ? 4 : lane >= 2 ? 2 : 1;
}

/* For LANES rows. Slots are added up in the order that the lanes of a packed row give. */
SPECIALISED vec_t weigh_slots(const lg_block_t *block, int64_t i, int64_t count,
                              const double *weights, bool squares, bool single)
{
    const int64_t p = block->unpacked->x->p;
    vec_t sums[LANES] = {0};
    for (int64_t j = 0; j <= p; j += LANES) {
        UNROLLED for (int k = 0; k < LANES; k++)
        {
            if (j + k > p) break;
            const vec_t z = slot_at(block, i, count, j + k, single);
            sums[k] += squares ? z * weights[j + k] * z : z * weights[j + k];
        }
    }
    UNROLLED for (int k = LANES - 1; k > 0; k--) sums[k - top_bit(k)] += sums[k];
    return sums[0];
}

SPECIALISED void weigh_rows(const lg_block_t *block, const double *weights, double *out,
                            bool squares, bool single)
{
    const int64_t n = block->n_rows;
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        prefetch_for(block, LANES * block->width, HALF_OF_A_BLOCK);
        vec_store(out + i, weigh_slots(block, i, LANES, weights, squares, single));
    }
    for (; i < n || i % LG_PAD; i += LANES)
        vec_store(out + i, weigh_slots(block, i, i < n ? n - i : 0, weights, squares, single));
}

static void weigh(const lg_block_t *block, const double *weights, double *out, bool squares)
{
    const lg_block_t own = *block; /* so that stores cannot alias it */
    if (own.unpacked->x->single)
        weigh_rows(&own, weights, out, squares, true);
    else
        weigh_rows(&own, weights, out, squares, false);
}

static void products(const lg_block_t *block, const double *a, const double *b,
                     const double *metric, double *with_a, double *with_b, double *norms)
{
    weigh(block, a, with_a, false);
    if (b) weigh(block, b, with_b, false);
    if (metric) weigh(block, metric, norms, true);
}

SPECIALISED void add_columns(const lg_block_t *block, const double *factors, double *sum,
                             bool single)
{
    const int64_t n = block->n_rows, p = block->unpacked->x->p;
    for (int64_t j = 0; j <= p; j += LANES) {
        vec_t sums[LANES] = {0};
        prefetch_for(block, n * LANES, HALF_OF_A_BLOCK);
        for (int64_t i = 0; i < n; i += LANES) {
            const vec_t factor = vec_load_some(factors + i, n - i);
            UNROLLED for (int k = 0; k < LANES; k++) if (j + k <= p) sums[k] +=
                factor * slot_at(block, i, n - i, j + k, single);
        }
        vec_store(sum + j, vec_load(sum + j) + vec_sums(sums));
    }
}

static void add_rows(const lg_block_t *block, const double *factors, double *sum)
{
    if (block->unpacked->x->single)
        add_columns(block, factors, sum, true);
    else
        add_columns(block, factors, sum, false);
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
