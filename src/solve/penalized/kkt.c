#include "solve/penalized/kkt.h"

#include <float.h>

/* The linear predictor, eta, is held to this share of the tolerance. */
static const double ETA_SHARE = 0.1;

/* The most error in a coefficient, unless the tolerance itself is larger. */
static const double LOOSEST_COEFFICIENT = 1e-3;

/* The data's curvature in a penalised slot is trusted up to this many times the penalty's. */
static const double MAX_CURVATURE_OVER_PENALTY = 1e3;

/* A bound on a score's rounding error, relative to the size of its terms. */
static const double ROUNDING = 16 * DBL_EPSILON;

/*
 * A slot's curvature, h in kkt.h. Too large a value would stop the fit early, so it errs low.
 * Without a dense Hessian collinearity cannot be seen, and only the penalty's part is counted. With
 * one the data's part is added, but capped, since an old Hessian overstates the curvature of rows
 * that are separating.
 */
static double coefficient_curvature(const lg_proximal_t *fit, int64_t slot)
{
    const double penalty = fit->l1[slot] + fit->l2[slot], curvature = fit->model.diagonal[slot];
    if (penalty == 0) return curvature;
    return fit->model.dense ? penalty + LG_MIN(curvature, MAX_CURVATURE_OVER_PENALTY * penalty)
                            : penalty;
}

/* Of an eta, in the equation where they are largest. */
static double size_of_terms(const lg_proximal_t *fit)
{
    double largest = 0;
    for (int64_t e = 0; e < fit->shape.equations; e++) {
        double terms = 1;
        for (int64_t j = e; j < fit->shape.size; j += fit->shape.equations)
            terms += fabs(fit->beta[j]) * fit->model.sizes[j];
        largest = LG_MAX(largest, terms);
    }
    return largest;
}

/*
 * Rounding error in U has two sources: each row's eta is a sum of terms that cancel, whose
 * error reaches U through the curvature; and U is itself a sum of residuals.
 */
lg_kkt_t lg_kkt_check(const lg_proximal_t *fit, double tolerance)
{
    const int64_t k = fit->shape.size, equations = fit->shape.equations;
    const double *sizes = fit->model.sizes;
    const double terms = size_of_terms(fit);
    /* A coefficient's tolerance as a multiple of eta's. Collinearity can make its error that much
     * larger, by up to the variance inflation at which the QP counts as ill-conditioned. */
    const double tolerance_ratio = fmin(
        1 / LG_COLLINEAR_SHARE, fmax(tolerance, LOOSEST_COEFFICIENT) / (ETA_SHARE * tolerance));
    lg_kkt_t worst = {0};
    for (int64_t j = 0, e = 0; j < k; j++, e = e + 1 < equations ? e + 1 : 0) {
        const lg_equation_sums_t sums = fit->by_equation[e];
        const double noise = sums.curvature * terms + sums.residuals;
        const double l1 = fit->l1[j], ridge = fit->l2[j] * fabs(fit->beta[j]);
        const double by_coefficient = fit->goal == LG_PREDICTIONS
                                          ? INFINITY
                                          : tolerance_ratio * coefficient_curvature(fit, j);
        /* The violation that would move eta or the coefficient too far, per unit of tolerance. */
        const double unit_limit =
            ETA_SHARE * (LG_MIN(fit->model.spreads[j] * sums.curvature, by_coefficient) + ridge);
        const double rounding =
            ROUNDING * (sizes[j] * noise + ridge + fabs(fit->score[j])) + DBL_MIN;
        const bool by_support =
            l1 > 0 && (fit->goal == LG_OPTIMUM ? l1 < unit_limit : fit->goal == LG_SUPPORT);
        const double limit = tolerance * (by_support ? l1 : unit_limit);
        const double violation =
            fabs(lg_kkt_violation(fit->beta[j], fit->score[j], l1, fit->l2[j]));
        fit->roundings[j] = rounding;
        fit->limits[j] = LG_MAX(limit, rounding);
        worst.of_limit = LG_MAX(worst.of_limit, violation / fit->limits[j]);
        worst.of_rounding = LG_MAX(worst.of_rounding, violation / rounding);
    }
    return worst;
}

/* A row with a huge value inflates the curvature, and so the limits, for as long as it is still
 * moving. A Newton step that moves it by m leaves an error of about m^2, hence the root. */
bool lg_kkt_converged(lg_kkt_t violation, double largest_move, double tolerance)
{
    return violation.of_rounding <= 1 ||
           (violation.of_limit <= 1 && largest_move <= sqrt(ETA_SHARE * tolerance));
}
