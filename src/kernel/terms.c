#include "kernel/terms.h"

#include "kernel/vector.h"

static void indicate(int64_t n, const int32_t *restrict levels, int32_t level, double *restrict out)
{
    for (int64_t i = 0; i < n; i++) out[i] = levels[i] == level;
}

static inline vec_t cube_above_zero(vec_t x)
{
    x = vec_max(x, vec_all(0));
    return x * x * x;
}

static void cubic(const lg_cubic_t *column, int64_t n, double *x)
{
    const lg_cubic_t c = *column; /* so that stores cannot alias it */
    for (int64_t i = 0; i < n; i += LANES) {
        const vec_t value = vec_load_some(x + i, n - i), within = vec_min(value, vec_all(c.last));
        const vec_t cubes = cube_above_zero((within - c.own) / c.range) -
                            c.ratio * cube_above_zero((within - c.before_last) / c.range);
        vec_store_some(x + i, c.range * cubes + c.slope * (value - within), n - i);
    }
}

const lg_term_kernels_t LG_KERNEL_TABLE(lg_terms) = {indicate, cubic};
