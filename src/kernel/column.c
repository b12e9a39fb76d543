#include "kernel/column.h"

#include "kernel/vector.h"

enum { STREAMS = 4, STRIDE = STREAMS * LANES };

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

const lg_column_kernels_t LG_KERNEL_TABLE(lg_column) = {cross};
