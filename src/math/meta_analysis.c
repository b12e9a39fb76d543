#include "math/meta_analysis.h"

#include "math/distributions.h"

#include <math.h>

typedef struct {
    int64_t n;
    const double *estimates, *errors;
} studies_t;

/* With weights w = 1 / (error^2 + tau^2), and gaps from the weighted mean. */
typedef struct {
    double count, w, w2, mean, w_gap2, w2_gap2;
} sums_t;

static sums_t sums_at(studies_t studies, double tau2)
{
    sums_t sums = {0};
    for (int pass = 0; pass < 2; pass++)
        for (int64_t k = 0; k < studies.n; k++) {
            const double y = studies.estimates[k], error = studies.errors[k];
            if (!isfinite(y + error) || !(error > 0)) continue;
            const double w = 1 / (error * error + tau2), gap = y - sums.mean;
            if (pass) {
                sums.w_gap2 += w * gap * gap, sums.w2_gap2 += w * w * gap * gap;
            } else {
                sums.count++, sums.w += w, sums.w2 += w * w;
                sums.mean += gap * w / sums.w;
            }
        }
    return sums;
}

/* The sign of the restricted likelihood's derivative (Viechtbauer 2005). */
static bool rises_at(studies_t studies, double tau2)
{
    const sums_t sums = sums_at(studies, tau2);
    return sums.w2_gap2 > sums.w - sums.w2 / sums.w;
}

static double reml_variance(studies_t studies)
{
    enum { HALVINGS = 100 };
    double low = 0, high = 1;
    if (!rises_at(studies, 0)) return 0;
    while (rises_at(studies, high)) high *= 2;
    for (int k = 0; k < HALVINGS; k++) {
        const double middle = (low + high) / 2;
        *(rises_at(studies, middle) ? &low : &high) = middle;
    }
    return high;
}

/* The mean's limits are Hartung and Knapp's, but never narrower than t limits (Knapp and Hartung
 * 2003). The prediction interval is that of Higgins, Thompson and Spiegelhalter (2009). */
lg_meta_analysis_t lg_meta_analyse(int64_t n, const double *estimates, const double *errors,
                                   double level)
{
    const studies_t studies = {n, estimates, errors};
    const sums_t fixed = sums_at(studies, 0);
    const double df = fixed.count - 1;
    if (df < 1)
        return (lg_meta_analysis_t){NAN, NAN, NAN, NAN, NAN, NAN, NAN, (int64_t)fixed.count};
    const double tau2 = reml_variance(studies);
    const sums_t sums = sums_at(studies, tau2);
    const double variance = fmax(sums.w_gap2 / df, 1) / sums.w;
    const double margin = lg_t_critical(level, df) * sqrt(variance);
    const double reach = lg_t_critical(level, df - 1) * sqrt(tau2 + variance);
    const double typical = df / (fixed.w - fixed.w2 / fixed.w); /* variance within a study */
    return (lg_meta_analysis_t){
        sums.mean,         sums.mean - margin, sums.mean + margin,      sums.mean - reach,
        sums.mean + reach, sqrt(tau2),         tau2 / (tau2 + typical), (int64_t)fixed.count};
}
