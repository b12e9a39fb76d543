#include "kernel/added_column.h"

#include "kernel/vector.h"

enum { FLOATS = 2 * LANES };

static void project(const lg_fitted_rows_t *rows, const double *x, float *v, double *out)
{
    enum { AT_ONCE = 8 };
    const int64_t n = rows->n, k = rows->k;
    vec_t sums[LG_MOST_FITTED_COLUMNS], squares = {0}, score = {0};
    memset(sums, 0, (size_t)k * sizeof *sums);
    for (int64_t first = 0; first < n; first += (int64_t)AT_ONCE * LANES) {
        const int64_t left = n - first;
        vec_t weighted[AT_ONCE];
        UNROLLED for (int64_t m = 0; m < AT_ONCE; m++)
        {
            const int64_t i = first + m * LANES;
            const vec_t value = i < n ? vec_load_some(x + i, n - i) - *x : vec_all(0);
            const narrow_t narrow = __builtin_convertvector(value, narrow_t);
            memcpy(v + i, &narrow, sizeof narrow);
            sums[0] += weighted[m] = value * vec_load(rows->curvatures + i);
            squares += weighted[m] * value;
            score += value * vec_load(rows->residuals + i);
        }
        for (int64_t j = 1; j < k; j++) {
            const double *column = (const double *)rows->columns[j - 1] + first;
            vec_t sum = {0};
            if (left >= (int64_t)AT_ONCE * LANES) {
                UNROLLED for (int64_t m = 0; m < AT_ONCE; m++) sum +=
                    weighted[m] * vec_load(column + m * LANES);
            } else {
                for (int64_t m = 0; m * LANES < left; m++)
                    sum += weighted[m] * vec_load_some(column + m * LANES, left - m * LANES);
            }
            sums[j] += sum;
        }
    }
    for (int64_t j = 0; j < k; j++) out[j] = vec_sum(sums[j]);
    out[k] = vec_sum(squares), out[k + 1] = vec_sum(score);
}

static inline floats_t load_floats(const float *from)
{
    floats_t v;
    memcpy(&v, from, sizeof v);
    return v;
}

/* With t = exp(d) - 1, a risk p rises by p (1 - p) t / (1 + p t). This is that over p (1 - p), less
 * d, and has no cancellation since the series of t - d starts at d^2. */
static inline floats_t nonlinear_rise(floats_t d, floats_t p)
{
    static const float series[] = {1.F / 3628800, 1.F / 362880, 1.F / 40320, 1.F / 5040, 1.F / 720,
                                   1.F / 120,     1.F / 24,     1.F / 6,     1.F / 2};
    floats_t excess = {0};
    UNROLLED for (int m = 0; m < 9; m++) excess = excess * d + series[m];
    excess *= d * d;
    const floats_t product = p * (d + excess);
    return (excess - product * d) / (1 + product);
}

static void remainders(const lg_fitted_rows_t *rows, const float *v, const double *coefficients,
                       double *out)
{
    /* Several vectors at once hide the latency of each one's sums. */
    enum { AT_ONCE = 4 };
    const int64_t k = rows->k;
    floats_t sums[LG_MOST_FITTED_COLUMNS + 1];
    float slopes[LG_MOST_FITTED_COLUMNS + 1];
    for (int64_t j = 0; j <= k; j++) sums[j] = (floats_t){0}, slopes[j] = (float)coefficients[j];
    for (int64_t first = 0; first < rows->n; first += (int64_t)AT_ONCE * FLOATS) {
        const float *columns[AT_ONCE];
        floats_t d[AT_ONCE];
        UNROLLED for (int64_t m = 0; m < AT_ONCE; m++)
        {
            const int64_t i = first + m * FLOATS;
            columns[m] = rows->orthonormal + (i - i % LG_TILE_ROWS) * k + i % LG_TILE_ROWS;
            d[m] = slopes[k] * load_floats(v + i);
        }
        for (int64_t j = 0; j < k; j++) {
            UNROLLED for (int m = 0; m < AT_ONCE; m++) d[m] +=
                slopes[j] * load_floats(columns[m] + j * LG_TILE_ROWS);
        }
        UNROLLED for (int64_t m = 0; m < AT_ONCE; m++)
        {
            const int64_t i = first + m * FLOATS;
            d[m] = load_floats(rows->short_curvatures + i) *
                   nonlinear_rise(d[m], load_floats(rows->risks + i));
            sums[k] += d[m] * load_floats(v + i);
        }
        for (int64_t j = 0; j < k; j++) {
            floats_t sum = sums[j];
            UNROLLED for (int m = 0; m < AT_ONCE; m++) sum +=
                d[m] * load_floats(columns[m] + j * LG_TILE_ROWS);
            sums[j] = sum;
        }
    }
    for (int64_t j = 0; j <= k; j++) {
        out[j] = 0;
        UNROLLED for (int lane = 0; lane < FLOATS; lane++) out[j] += (double)sums[j][lane];
    }
}

const lg_added_column_kernels_t LG_KERNEL_TABLE(lg_added_column) = {project, remainders};
