#ifndef LG_MATH_QUARTILES_H
#define LG_MATH_QUARTILES_H

#include "base/memory.h"

/* Of n > 0 finite values, whose positive weights add up to `total`. Weights count values, as in R's
 * default quantiles (type 7); or if `sampled`, they are as in survey::svyquantile. It overwrites
 * both arrays. */
logit_status_t lg_quartiles(int64_t n, double *values, double *weights, double total, bool sampled,
                            double out[3]);

#endif
