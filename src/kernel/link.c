#include "kernel/link.h"

#include "kernel/vector.h"

static void to_risks(int64_t n, const double *log_odds, double *risks)
{
    for (int64_t i = 0; i < n; i += LANES) {
        const vec_t eta = vec_load_some(log_odds + i, n - i), odds = vec_exp(-vec_abs(eta));
        vec_store_some(risks + i, vec_choose(eta >= 0, vec_all(1), odds) / (1 + odds), n - i);
    }
}

const lg_link_kernels_t LG_KERNEL_TABLE(lg_link) = {to_risks};
