/* Random-effects meta-analysis, as Debray and others (2017) advise for a model's performance. */
#ifndef LG_MATH_META_ANALYSIS_H
#define LG_MATH_META_ANALYSIS_H

#include "base/status.h"

typedef struct lg_meta_analysis {
    double mean, low, high;
    double next_low, next_high; /* the prediction interval, which needs three studies */
    double tau, i2;
    int64_t count;
} lg_meta_analysis_t;

/* Of the studies with a finite estimate and a positive error. All NaN if there are not two. */
lg_meta_analysis_t lg_meta_analyse(int64_t n, const double *estimates, const double *errors,
                                   double level);

#endif
