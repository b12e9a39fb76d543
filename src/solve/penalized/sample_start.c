#include "solve/penalized/sample_start.h"

#include "likelihood/glm.h"
#include "rows/subsample.h"

#include <string.h>

/* This tolerance, over the root of its information, is about a sample's own error. */
static const double SAMPLE_TOLERANCE = 20;
static const double MOST_DEVIATIONS = 8;

/* Its Hessian will serve the first step on all the rows, unless some column is too rare for it. */
static logit_status_t fit_sample(lg_proximal_t *fit, double lambda, double information,
                                 bool *has_rare)
{
    LG_CHECK(lg_proximal_evaluate(fit, true));
    LG_CHECK(lg_proximal_solve(fit, lambda, SAMPLE_TOLERANCE / sqrt(information), LG_PREDICTIONS));
    LG_CHECK(lg_proximal_evaluate(fit, true));
    /* A coefficient that rests on a handful of rows may have run away. */
    const double one_row = fit->curvature / information;
    for (int64_t j = 1; j < fit->shape.size; j++) {
        if (!lg_proximal_has(fit, j) || fit->model.diagonal[j] > 2 * one_row) continue;
        fit->beta[j] = 0;
        *has_rare = true;
    }
    return LOGIT_OK;
}

/* Whether the scores on all the rows are about what sampling would leave. One that is far larger
 * comes of an outlier that the sample missed, and is now so far on its wrong side that Newton's
 * steps would be slow to bring it back. */
static bool agrees_with_sample(const lg_proximal_t *fit, double one_row)
{
    for (int64_t j = 0; j < fit->shape.size; j++) {
        const double gap = lg_kkt_violation(fit->beta[j], fit->score[j], fit->l1[j], fit->l2[j]);
        const double variance = one_row * (fit->model.diagonal[j] + fit->l2[j]);
        if (gap * gap > MOST_DEVIATIONS * MOST_DEVIATIONS * variance) return false;
    }
    return true;
}

logit_status_t lg_start_from_sample(lg_proximal_t *fit, double lambda)
{
    const lg_rows_t *rows = &fit->subset->rows;
    LG_SCOPED_ARENA(arena);
    lg_subsample_t sample = {0};
    if (fit->model.dense && fit->objective.likelihood == &lg_glm_likelihood && rows->x.columns)
        LG_CHECK(lg_sample_rows(rows, 1, &arena, &sample));
    if (!sample.rows.n) return lg_proximal_evaluate(fit, true);

    double *start;
    bool has_rare = false;
    LG_CHECK(LG_TAKE_COPY(&arena, start, fit->beta, fit->shape.size));
    fit->objective.sweeper.rows = &sample.rows;
    logit_status_t status = fit_sample(fit, lambda, sample.information, &has_rare);
    fit->objective.sweeper.rows = rows;
    fit->iterations = 0;
    if (status == LOGIT_OK) status = lg_proximal_evaluate(fit, has_rare);
    if (status != LOGIT_ERR_BAD_VALUE) LG_CHECK(status);
    const double null_loss =
        lg_saturated_loss(rows->family, rows->tally.events, rows->tally.non_events);
    fit->wasted_passes = INFINITY;
    const double one_row = fit->curvature / sample.information;
    if (status == LOGIT_OK && fit->loss <= 1.1 * null_loss && agrees_with_sample(fit, one_row))
        return LOGIT_OK;
    memcpy(fit->beta, start, (size_t)fit->shape.size * sizeof *start);
    return lg_proximal_evaluate(fit, true);
}
