/* Restricted cubic splines (Harrell 2015, Regression Modeling Strategies, section 2.4.5). */
#ifndef LG_DATA_FORMULA_SPLINE_H
#define LG_DATA_FORMULA_SPLINE_H

#include "base/status.h"

enum { LG_MIN_KNOTS = 3, LG_DEFAULT_KNOTS = 5, LG_MAX_KNOTS = 20 };

typedef struct lg_knots {
    int count;
    double at[LG_MAX_KNOTS]; /* increasing */
} lg_knots_t;

/* Places knots where R's rms does, which with many ties is not as many as were wanted. Weights,
 * which may be NULL, repeat rows. A row is skipped unless x is finite and its weight is positive.
 */
logit_status_t lg_place_knots(int64_t n, const double *x, const double *weights, int wanted,
                              lg_knots_t *out);

/* The same for a caller that has the `count` distinct values in order already. They rise from step
 * 0, and `total` gives the weight of the steps before one, up to step `count`. */
typedef struct lg_steps {
    int64_t count;
    const void *context;
    double (*value)(const void *context, int64_t step), (*total)(const void *context, int64_t step);
} lg_steps_t;

logit_status_t lg_place_knots_among(const lg_steps_t *steps, int wanted, lg_knots_t *out);

/* Places those of R's ns(): `n_inner` at even quantiles of the values between the boundary knots,
 * which are the least and the greatest value where `ends` has NaN. */
logit_status_t lg_place_ns_knots(int64_t n, const double *x, const double *weights, int n_inner,
                                 const double ends[2], lg_knots_t *out);

/* Replaces each x with the spline's column `column`, from 0 (x itself) to count - 2. */
void lg_spline_column(const lg_knots_t *knots, int64_t column, int64_t n, double *x);

#endif
