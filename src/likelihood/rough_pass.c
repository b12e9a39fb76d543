#include "likelihood/rough_pass.h"

#include "likelihood/glm.h"
#include "math/linalg.h"

#include <string.h>

enum { LEAST_COLUMNS = 30 }; /* with fewer, the time goes to the losses */

bool lg_rough_passes_pay(const lg_rows_t *rows)
{
    return lg_likelihood_of(rows) == &lg_glm_likelihood && lg_rows_exceed_cache(rows) &&
           rows->x.p >= LEAST_COLUMNS;
}

logit_status_t lg_rough_rows_new(const lg_objective_t *objective, double *residuals,
                                 lg_arena_t *arena, lg_rough_rows_t *out)
{
    const int64_t n = objective->sweeper.rows->n, width = objective->sweeper.basis->width;
    *out = (lg_rough_rows_t){.residuals = residuals};
    if (!residuals) LG_CHECK(LG_TAKE(arena, out->residuals, n));
    LG_CHECK(LG_TAKE(arena, out->eta, n));
    LG_CHECK(LG_TAKE(arena, out->beta, width));
    LG_CHECK(LG_TAKE(arena, out->score, width));
    LG_CHECK(LG_TAKE(arena, out->shift, width));
    return LG_TAKE(arena, out->copy, lg_round_up(n, LG_PAD) * lg_bfloat_stride(width));
}

logit_status_t lg_exact_pass(lg_objective_t *objective, lg_rough_rows_t *rough,
                             lg_request_t request)
{
    const size_t bytes = (size_t)objective->sweeper.basis->width * sizeof(double);
    if (!rough->copy) return lg_evaluate_objective(objective, &request);
    request.eta = rough->eta;
    request.residuals = rough->residuals;
    request.bfloat = rough->copied ? NULL : rough->copy;
    LG_CHECK(lg_evaluate_objective(objective, &request));
    rough->copied = true;
    rough->anchored = lg_objective_is_finite(objective, false);
    memcpy(rough->beta, request.beta, bytes);
    memcpy(rough->score, objective->sums.score, bytes);
    return LOGIT_OK;
}

logit_status_t lg_rough_pass(lg_objective_t *objective, const lg_rough_rows_t *rough,
                             lg_request_t request)
{
    const lg_basis_t *basis = objective->sweeper.basis;
    bool first_step = request.step;
    for (int64_t j = 0; j < basis->width; j++) {
        rough->shift[j] = request.beta[j] - rough->beta[j];
        first_step = first_step && rough->beta[j] + request.step[j] == request.beta[j];
    }
    if (first_step) request.step = rough->shift; /* so one product gives both */
    request.beta = rough->shift;
    request.since = rough;
    request.residuals = NULL;
    LG_CHECK(lg_evaluate_objective(objective, &request));
    lg_add_scaled(basis->k, 1, rough->score, objective->sums.score);
    objective->sums.loss -= lg_dot(basis->k, rough->score, rough->shift);
    return LOGIT_OK;
}
