/* Confidence intervals. `critical` is the normal quantile of the level, such as 1.96. */
#ifndef LG_EVAL_INTERVAL_H
#define LG_EVAL_INTERVAL_H

#include <math.h>

typedef struct lg_estimate {
    double value, std_error;
} lg_estimate_t;

typedef struct lg_interval {
    double estimate, low, high;
} lg_interval_t;

static inline lg_interval_t lg_wald(double estimate, double std_error, double critical)
{
    return (lg_interval_t){estimate, estimate - critical * std_error,
                           estimate + critical * std_error};
}

/* For a positive ratio, given the standard error of its logarithm. */
static inline lg_interval_t lg_log_wald(double ratio, double std_error, double critical)
{
    if (!isfinite(std_error) || !isfinite(log(ratio))) return (lg_interval_t){ratio, NAN, NAN};
    const double factor = exp(critical * std_error);
    return (lg_interval_t){ratio, ratio / factor, ratio * factor};
}

/* Wilson (1927), in a form that does not cancel and so reaches 0 and 1 exactly. */
static inline lg_interval_t lg_wilson(double count, double total, double critical)
{
    if (!(total > 0)) return (lg_interval_t){NAN, NAN, NAN};
    const double p = count / total, square = critical * critical;
    const double far = count + square / 2 + critical * sqrt(count * (1 - p) + square / 4);
    return (lg_interval_t){p, count * p / far, p < 1 ? fmin(far / (total + square), 1) : 1};
}

/* For a - b, of independent estimates: Newcombe's (1998) hybrid interval if they have Wilson's, and
 * Wald's if they have Wald's (Zou and Donner 2008). */
static inline lg_interval_t lg_difference(lg_interval_t a, lg_interval_t b)
{
    const double gap = a.estimate - b.estimate;
    return (lg_interval_t){gap, gap - hypot(a.estimate - a.low, b.high - b.estimate),
                           gap + hypot(a.high - a.estimate, b.estimate - b.low)};
}

#endif
