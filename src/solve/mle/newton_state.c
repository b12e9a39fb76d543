#include "solve/mle/newton_state.h"

#include "likelihood/multinomial.h"
#include "math/linalg.h"
#include "rows/polytomous_rows.h"
#include "solve/mle/line_search.h"

#include <math.h>
#include <string.h>

logit_status_t lg_newton_state_new(const lg_rows_t *rows, bool intercept, lg_thread_pool_t *pool,
                                   lg_arena_t *arena, lg_newton_state_t *state)
{
    lg_basis_t columns, basis;
    LG_CHECK(lg_basis_new(rows, intercept, arena, &columns));
    LG_CHECK(lg_basis_stack(&columns, lg_rows_n_equations(rows), arena, &basis));
    LG_CHECK(lg_newton_state_in_basis(rows, &basis, pool, arena, state));
    return lg_relate_constants(&columns, arena, &state->relations);
}

logit_status_t lg_newton_state_in_basis(const lg_rows_t *rows, const lg_basis_t *basis,
                                        lg_thread_pool_t *pool, lg_arena_t *arena,
                                        lg_newton_state_t *state)
{
    *state = (lg_newton_state_t){*basis, .arena = arena};
    LG_CHECK(lg_objective_new(rows, &state->basis, pool, arena, &state->objective));
    const int64_t width = state->basis.width;
    LG_CHECK(LG_TAKE_ZEROED(arena, state->beta, width));
    LG_CHECK(LG_TAKE_ZEROED(arena, state->step, width));
    LG_CHECK(LG_TAKE_ZEROED(arena, state->trial, width));
    LG_CHECK(LG_TAKE_ZEROED(arena, state->metric, width));
    LG_CHECK(LG_TAKE(arena, state->factor, state->basis.k * width));
    /* A guess: the null model's curvature, for columns that the basis has scaled to about 1.5. */
    const lg_tally_t *tally = &rows->tally;
    for (int64_t j = 0; j < basis->k; j++) {
        const double events =
            basis->columns ? rows->levels->totals[1 + j / basis->columns->k] : tally->events;
        const double others = basis->columns ? lg_rows_total(rows) - events : tally->non_events;
        state->metric[j] = (1 / events + 1 / others) / 2;
    }
    return LOGIT_OK;
}

void lg_newton_move_to_null(lg_newton_state_t *state, const lg_null_fit_t *null)
{
    memset(state->beta, 0, (size_t)state->basis.k * sizeof(double));
    if (state->basis.columns)
        lg_multinomial_null(state->objective.sweeper.rows, &state->basis, state->beta);
    else
        state->beta[0] = null->intercept;
}

logit_status_t lg_newton_evaluate(lg_newton_state_t *state, lg_hessian_t hessian,
                                  double sample_size)
{
    const lg_request_t request = {state->beta,   NULL,        hessian,
                                  state->metric, sample_size, .rough = true};
    LG_CHECK(lg_evaluate_objective(&state->objective, &request));
    return lg_objective_is_finite(&state->objective, hessian == LG_EXACT_HESSIAN)
               ? LOGIT_OK
               : lg_rows_explain_nonfinite(state->objective.sweeper.rows);
}

int64_t lg_newton_factor(lg_newton_state_t *state, double tolerance)
{
    const lg_basis_t *basis = &state->basis;
    const lg_sums_t *sums = &state->objective.sums;
    int64_t n_weak = lg_cholesky(basis->k, sums->hessian, basis->width, tolerance, state->factor);
    state->factored = true;
    for (int64_t j = 0; j < basis->k; j++) n_weak -= !lg_basis_has(basis, j);
    return n_weak;
}

void lg_newton_update_metric(lg_newton_state_t *state)
{
    const lg_basis_t *basis = &state->basis;
    const lg_sums_t *sums = &state->objective.sums;
    /* A column that a sample missed is measured as if a fraction of one row had it. */
    const double least = 1e-3 * sums->curvature / (double)state->objective.sweeper.rows->n;
    for (int64_t j = 0; j < basis->k; j++) {
        const double diagonal = sums->hessian[j * basis->width + j];
        state->metric[j] = 1 / LG_MAX(diagonal > 0 ? diagonal : least, 1e-290);
    }
}

logit_status_t lg_newton_try_step(lg_newton_state_t *state, lg_hessian_t hessian,
                                  double sample_size)
{
    for (int64_t j = 0; j < state->basis.k; j++) state->trial[j] = state->beta[j] + state->step[j];
    const lg_request_t request = {state->trial, state->skip_moves ? NULL : state->step,
                                  hessian,      state->metric,
                                  sample_size,  .rough = true};
    return lg_evaluate_objective(&state->objective, &request);
}

typedef struct {
    lg_newton_state_t *state;
    lg_hessian_t hessian;
    double sample_size, loss;
} line_t;

static logit_status_t try_step(void *context, double *excess)
{
    const line_t *line = context;
    lg_newton_state_t *state = line->state;
    const lg_sums_t *sums = &state->objective.sums;
    LG_CHECK(lg_newton_try_step(state, line->hessian, line->sample_size));
    const bool finite =
        lg_objective_is_finite(&state->objective, line->hessian == LG_EXACT_HESSIAN);
    state->toward_outcome =
        fmax(state->toward_outcome, finite ? sums->moves.toward_outcome : INFINITY);
    const double slope = -lg_dot(state->basis.k, sums->score, state->step);
    *excess = lg_step_excess(sums, finite, sums->loss - line->loss, slope, line->loss);
    return LOGIT_OK;
}

logit_status_t lg_newton_line_search(lg_newton_state_t *state, lg_hessian_t hessian,
                                     double sample_size)
{
    line_t line = {state, hessian, sample_size, state->objective.sums.loss};
    double share;
    state->iterations++;
    state->toward_outcome = 0;
    LG_CHECK(lg_line_search(state->basis.k, state->step, try_step, &line, &share));
    if (share == 0)
        return lg_fail(LOGIT_ERR_NOT_CONVERGED,
                       "the fit did not converge: no step lowers the deviance");
    memcpy(state->beta, state->trial, (size_t)state->basis.k * sizeof(double));
    return LOGIT_OK;
}
