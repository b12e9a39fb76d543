/* What a design keeps of its predictors' distributions, to compare a new cohort with and to draw
 * scales by. None of it is one person's value. */
#ifndef LG_DATA_FORMULA_CASE_MIX_H
#define LG_DATA_FORMULA_CASE_MIX_H

#include "base/status.h"

/* Of a column's observed values, in the rows that were fitted. */
typedef struct lg_marginal_summary {
    const char *name;
    double people;
    double mean, sd;      /* NaN for a factor */
    double low, high;     /* round numbers that enclose them; NaN for a factor */
    const double *shares; /* of a factor's levels, in the design's order; or NULL */
} lg_marginal_summary_t;

/* It has no entry for a factor of very many levels, and none at all for rows that were streamed. */
typedef struct lg_case_mix {
    int64_t count;
    lg_marginal_summary_t *each;
} lg_case_mix_t;

/* NULL if there is none. */
const lg_marginal_summary_t *lg_find_marginal(const lg_case_mix_t *mix, const char *name);

/* By more than half the range, or under a third of a positive lower end, as a wrong unit would
 * give. False for NaN, and for a factor. */
static inline bool lg_is_far_outside(const lg_marginal_summary_t *range, double x)
{
    const double margin = (range->high - range->low) / 2;
    return x > range->high + margin || x < range->low - margin ||
           (range->low > 0 && x < range->low / 3);
}

#endif
