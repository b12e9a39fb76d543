#include "eval/calibration_curve.h"

#include "base/parallel_ranges.h"
#include "kernel/family/family.h"
#include "math/distributions.h"
#include "math/linalg.h"

#include <string.h>

enum { BLOCK = 1024 };

static int n_columns(const lg_knots_t *knots)
{
    return knots->count ? knots->count - 1 : 1;
}

static double or_zero(double coefficient)
{
    return isnan(coefficient) ? 0 : coefficient;
}

/* The gaps at the risks of 0 and 1 that have no log odds. Returns their weighted sum. */
static double add_certain_gaps(const lg_scored_t *rows, const lg_scored_t *log_odds,
                               double *largest)
{
    double totals[2] = {0}, wrong[2] = {0};
    for (int64_t i = 0; i < rows->n; i++) {
        if (lg_weight_of(log_odds, i) == lg_weight_of(rows, i)) continue;
        totals[(int)rows->score[i]] += lg_weight_of(rows, i);
        wrong[(int)rows->score[i]] += lg_weight_of(rows, i) * (rows->y[i] != rows->score[i]);
    }
    *largest = fmax(*largest, fmax(wrong[0] / totals[0], wrong[1] / totals[1]));
    return wrong[0] + wrong[1];
}

static void measure_gaps(const lg_scored_t *rows, const lg_log_odds_t *log_odds,
                         const double *const *columns, lg_calibration_curve_t *curve)
{
    const logit_model_t *model = curve->model;
    double sum = 0, total = 0, largest = 0, fitted[BLOCK];
    for (int64_t start = 0; start < rows->n; start += BLOCK) {
        const int64_t n = LG_MIN(BLOCK, rows->n - start);
        for (int64_t i = 0; i < n; i++) fitted[i] = model->coefficients[0];
        for (int64_t j = 0; j < model->p; j++)
            lg_add_scaled(n, or_zero(model->coefficients[1 + j]), columns[j] + start, fitted);
        model->family->risks(n, fitted, fitted);
        for (int64_t i = start; i < start + n; i++) {
            const double weight = lg_weight_of(&log_odds->rows, i);
            const double gap = weight > 0 ? fabs(fitted[i - start] - rows->score[i]) : 0;
            sum += weight * gap;
            total += lg_weight_of(rows, i);
            largest = LG_MAX(largest, gap);
        }
    }
    if (log_odds->n_certain) sum += add_certain_gaps(rows, &log_odds->rows, &largest);
    curve->ici = sum / total;
    curve->e_max = largest;
}

typedef struct {
    const lg_knots_t *knots;
    double *columns[LG_MAX_KNOTS]; /* the first is the log odds, and is only read */
} spline_t;

static void fill_columns(void *context, int64_t first, int64_t end)
{
    const spline_t *spline = context;
    for (int j = 1; j < n_columns(spline->knots); j++) {
        memcpy(spline->columns[j] + first, spline->columns[0] + first,
               (size_t)(end - first) * sizeof(double));
        lg_spline_column(spline->knots, j, end - first, spline->columns[j] + first);
    }
}

static logit_status_t make_columns(const lg_knots_t *knots, const lg_scored_t *log_odds,
                                   lg_thread_pool_t *pool, lg_arena_t *arena, spline_t *out)
{
    const int p = n_columns(knots);
    *out = (spline_t){knots, {(double *)log_odds->score}};
    for (int j = 1; j < p; j++) LG_CHECK(LG_TAKE(arena, out->columns[j], log_odds->n));
    return lg_parallel_ranges(pool, "calibrating", log_odds->n, 3.0 * p, fill_columns, out);
}

static logit_status_t fit_at_knots(const lg_scored_t *rows, const lg_log_odds_t *log_odds,
                                   lg_thread_pool_t *pool, lg_calibration_curve_t *curve)
{
    LG_SCOPED_ARENA(arena);
    const int p = n_columns(&curve->knots);
    spline_t spline;
    const double *const *columns = (const double *const *)spline.columns;
    LG_CHECK(make_columns(&curve->knots, &log_odds->rows, pool, &arena, &spline));
    LG_CHECK(lg_fit_outcomes(LG_LOGIT, &log_odds->rows, p, columns, NULL, pool, &curve->model));
    if (curve->model) measure_gaps(rows, log_odds, columns, curve);
    return LOGIT_OK;
}

/* The risks that have log odds, from the ranking's step `lowest` upward. */
typedef struct {
    const lg_ranking_t *ranking;
    int64_t lowest;
} ascent_t;

static double log_odds_at(const void *context, int64_t step)
{
    const ascent_t *ascent = context;
    return lg_logit(ascent->ranking->score[ascent->lowest - step]);
}

static double weight_below(const void *context, int64_t step)
{
    const ascent_t *ascent = context;
    return lg_weight_through(ascent->ranking, ascent->lowest) -
           lg_weight_through(ascent->ranking, ascent->lowest - step);
}

logit_status_t lg_calibration_curve_fit(const lg_scored_t *rows, const lg_ranking_t *ranking,
                                        const lg_log_odds_t *log_odds, int wanted,
                                        lg_thread_pool_t *pool, lg_calibration_curve_t *out)
{
    *out = (lg_calibration_curve_t){.ici = NAN, .e_max = NAN, .df = INFINITY};
    const ascent_t ascent = {ranking, ranking->n - (ranking->score[ranking->n] == 0)};
    const lg_steps_t steps = {ascent.lowest - (ranking->score[1] == 1), &ascent, log_odds_at,
                              weight_below};
    for (int count = wanted; count >= LG_MIN_KNOTS; count--) {
        if (lg_place_knots_among(&steps, count, &out->knots) != LOGIT_OK) continue;
        LG_CHECK(fit_at_knots(rows, log_odds, pool, out));
        if (out->model) return LOGIT_OK;
    }
    out->knots.count = 0;
    return fit_at_knots(rows, log_odds, pool, out);
}

logit_status_t lg_calibration_curve_jackknife(const lg_domain_t *units,
                                              const lg_log_odds_t *log_odds, lg_thread_pool_t *pool,
                                              lg_calibration_curve_t *curve)
{
    LG_SCOPED_ARENA(arena);
    spline_t spline;
    lg_statistic_t each[LG_MAX_KNOTS];
    const lg_fitted_t fit = {(int)curve->model->k, curve->model->coefficients,
                             (const double *const *)spline.columns};
    LG_CHECK(make_columns(&curve->knots, &log_odds->rows, pool, &arena, &spline));
    LG_CHECK(lg_jackknife_fit(units, &log_odds->rows, fit, &arena, each));
    curve->df = each->df;
    for (int j = 0; j < fit.k; j++)
        for (int l = 0; l < fit.k; l++)
            curve->covariance[j][l] =
                lg_jackknife_covariance(units, each[j].shifts, each[l].shifts);
    return LOGIT_OK;
}

static double variance_at(const lg_calibration_curve_t *curve, const double *x)
{
    const int64_t k = curve->model->k;
    double spread[LG_MAX_KNOTS] = {0};
    const bool own = isinf(curve->df);
    for (int64_t j = 0; j < k; j++)
        lg_add_scaled(k, x[j], own ? curve->model->covariance_root + j * k : curve->covariance[j],
                      spread);
    return lg_dot(k, own ? spread : x, spread);
}

lg_interval_t lg_calibration_curve_at(const lg_calibration_curve_t *curve, double risk,
                                      double critical)
{
    const logit_model_t *model = curve->model;
    double estimate = 0, x[LG_MAX_KNOTS] = {0};
    for (int64_t j = 0; j < model->k; j++) {
        x[j] = j ? lg_logit(risk) : 1;
        if (j) lg_spline_column(&curve->knots, j - 1, 1, &x[j]);
        estimate += x[j] * or_zero(model->coefficients[j]);
    }
    const lg_interval_t wald = lg_wald(estimate, sqrt(variance_at(curve, x)), critical);
    return (lg_interval_t){lg_sigmoid(wald.estimate), lg_sigmoid(wald.low), lg_sigmoid(wald.high)};
}
