/*
 * A fair model's line is near the diagonal, and from there a few bare Newton steps reach it. They
 * decide nothing else: whatever they do not settle goes to the full solver.
 */
#include "eval/line.h"

#include "kernel/line.h"
#include "solve/search.h"

enum { MAX_STEPS = 8 };

/* A step that moves no log odds by more than this proves the optimum finite, as in solve/newton.c,
 * and leaves an error of about half its square. */
static const double LAST_MOVE = 1e-5;

/* From the sums on the diagonal. With `free_slope` false, the slope stays. */
static bool settle(const lg_scored_t *rows, lg_line_sums_t sums, bool free_slope, double *intercept,
                   double *slope)
{
    *intercept = 0, *slope = 1;
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        const double *r = sums.residual, *c = sums.curvature;
        const double centre = c[1] / c[0], spread = c[2] - centre * c[1];
        if (free_slope && !(spread > LG_WEAK_PIVOT * c[2])) return false;
        const double turn = free_slope ? (r[1] - centre * r[0]) / spread : 0;
        const double shift = r[0] / c[0] - centre * turn,
                     move = fabs(shift) + fabs(turn) * sums.reach;
        *intercept += shift, *slope += turn;
        if (move <= LAST_MOVE || !isfinite(move)) return move <= LAST_MOVE;
        sums = lg_line()->sums(rows->n, rows->score, rows->y, rows->weights, *intercept, *slope);
    }
    return false;
}

logit_status_t lg_calibration_line(const lg_scored_t *rows, lg_team_t *team,
                                   lg_calibration_line_t *out)
{
    const lg_line_sums_t sums = lg_line()->sums(rows->n, rows->score, rows->y, rows->weights, 0, 1);
    double one;
    if (!settle(rows, sums, false, &out->intercept, &one)) {
        lg_estimate_t intercept;
        LG_CHECK(lg_calibration_intercept(&(lg_log_odds_t){*rows}, team, &intercept));
        out->intercept = intercept.value;
    }
    if (settle(rows, sums, true, &out->joint_intercept, &out->slope)) return LOGIT_OK;
    logit_model_t *model;
    LG_CHECK(lg_fit_outcomes(rows, 1, &rows->score, NULL, team, &model));
    out->slope = model ? model->coefficients[1] : NAN;
    out->joint_intercept = model && !isnan(out->slope) ? model->coefficients[0] : NAN;
    logit_model_free(model);
    return LOGIT_OK;
}
