#include "likelihood/glm.h"

#include "base/os/gamma.h"
#include "kernel/sgd.h"
#include "likelihood/rough_pass.h"
#include "likelihood/signed_rows.h"
#include "math/distributions.h"
#include "math/linalg.h"
#include "rows/crossprod.h"
#include "rows/sparse_sweep.h"

#include <math.h>
#include <string.h>

enum { NARROW = 128 }; /* slots */

/* One worker's sums over its current task. */
typedef struct lg_partial {
    _Alignas(64) lg_sums_t sums;
    lg_gram_t gram;
} partial_t;

typedef struct {
    lg_objective_t *objective;
    const lg_request_t *request;
    /* Floats need weights near 1, so their Hessian is summed in units of the mean weight. */
    double unit;
    const double *curvatures; /* for a product */
    const lg_own_losses_t *own;
} pass_t;

static int64_t panel_depth(const lg_rows_t *rows, int64_t width)
{
    return LG_MIN(width <= NARROW ? 64 : 256, rows->n);
}

static partial_t *partial_of(const lg_objective_t *objective, int worker)
{
    return (partial_t *)lg_worker_array(objective->partials, worker);
}

/* A worker's array holds its partial_t, and then the arrays that that points to. */
static logit_status_t prepare(lg_objective_t *out, bool hessian, lg_arena_t *arena)
{
    const lg_basis_t *basis = out->sweeper.basis;
    const int64_t width = basis->width, depth = panel_depth(out->sweeper.rows, width);
    const int64_t header = sizeof(partial_t) / sizeof(double), square = width * width;
    const int64_t for_gram = hessian ? square + lg_gram_panel_doubles(width, depth) : 0;
    LG_CHECK(lg_sweeper_take(&out->sweeper, header + width + for_gram, arena, &out->partials));
    for (int w = 0; w < out->sweeper.workers; w++) {
        partial_t *partial = partial_of(out, w);
        double *score = lg_worker_array(out->partials, w) + header;
        *partial = (partial_t){.sums.score = score};
        if (!hessian) continue;
        partial->sums.hessian = score + width;
        partial->gram = (lg_gram_t){basis->k, width, score + width, score + width + square, depth};
    }
    return LOGIT_OK;
}

static bool samples(const lg_request_t *request)
{
    return request->hessian == LG_SAMPLED_HESSIAN && isfinite(request->sample_size);
}

static void add_to_hessian(const pass_t *pass, const lg_visit_t *visit, double *curvatures,
                           double *norms)
{
    partial_t *partial = partial_of(pass->objective, visit->worker);
    const int64_t n = visit->block.n_rows;
    const bool exact = pass->request->hessian == LG_EXACT_HESSIAN;
    if (exact && pass->request->metric)
        partial->sums.largest_norm = lg_block()->largest(n, norms, partial->sums.largest_norm);
    if (visit->sparse) { /* too cheap to sample */
        lg_sparse()->add_gram(visit->sparse, curvatures, 1 / pass->unit, visit->block.width,
                              partial->sums.hessian);
    } else if (!samples(pass->request)) {
        for (int64_t i = 0; pass->unit != 1 && i < n; i++) curvatures[i] /= pass->unit;
        lg_gram()->add(&partial->gram, &visit->block, curvatures);
    } else {
        /* The products of curvature and norm approximate leverages, which add up to k. */
        const double rate = pass->request->sample_size / (double)partial->gram.k;
        lg_gram()->add_sample(&partial->gram, &visit->block, curvatures, norms, rate,
                              1 / pass->unit);
    }
    if (visit->ends_task) lg_gram()->flush(&partial->gram);
}

static void keep_non_events(const lg_rows_t *rows, const lg_visit_t *visit, double *curvatures)
{
    for (int64_t i = 0, row = visit->first; i < visit->block.n_rows; i++, row++)
        if (rows->outcomes.y[row] == lg_rows_trials(rows, row)) curvatures[i] = 0;
}

static void square_scores(const lg_request_t *request, const lg_rows_t *rows,
                          const lg_visit_t *visit, const double *residuals, double *out)
{
    for (int64_t i = 0, row = visit->first; i < visit->block.n_rows; i++, row++) {
        const double copies = request->meat == LG_MEAT_OF_ROWS ? 1 : lg_rows_weight(rows, row);
        out[i] = residuals[i] / copies * residuals[i];
        if (request->meat == LG_MEAT_OF_TRIALS) {
            /* The squares of y - risk: of their mean, and about it. */
            const double events = rows->outcomes.y[row], trials = lg_rows_trials(rows, row);
            out[i] = (out[i] + copies * events * (trials - events)) / trials;
        }
        if (request->inflation) out[i] *= request->inflation[row];
    }
}

static void keep_rows(const lg_visit_t *visit, const double *values, double *kept)
{
    if (kept) memcpy(kept + visit->first, values, (size_t)visit->block.n_rows * sizeof *kept);
}

static logit_status_t add_block(void *context, const lg_visit_t *visit)
{
    const pass_t *pass = context;
    const lg_request_t *request = pass->request;
    const lg_rows_t *rows = pass->objective->sweeper.rows;
    const lg_outcomes_t *outcomes = &rows->outcomes;
    const lg_block_t *block = &visit->block;
    partial_t *partial = partial_of(pass->objective, visit->worker);
    lg_sums_t *sums = &partial->sums;
    double *eta = visit->per_row[0], *moves = visit->per_row[1], *norms = visit->per_row[2],
           *residuals = visit->per_row[3], *curvatures = visit->per_row[4];
    if (visit->starts_task) {
        lg_clear_sums(sums, block->width, request->hessian);
        partial->gram.precision = lg_precision_of(request);
        partial->gram.prefetcher = block->prefetcher;
        partial->gram.credit = UINT32_MAX / 2;
    }
    const bool needs_norms = request->hessian == LG_EXACT_HESSIAN || samples(request);
    const bool from_zero = request->step == request->beta;
    lg_visit_products(visit, request->beta, from_zero ? NULL : request->step,
                      needs_norms ? request->metric : NULL, eta, moves, norms);
    if (from_zero) memcpy(moves, eta, (size_t)lg_round_up(block->n_rows, LG_PAD) * sizeof *eta);
    const lg_rough_rows_t *since = request->since;
    if (since) {
        sums->loss += lg_dot(block->n_rows, since->residuals + visit->first, eta);
        lg_add_scaled(block->n_rows, 1, since->eta + visit->first, eta);
    }
    keep_rows(visit, eta, request->eta);
    const lg_loss_t loss = pass->own ? pass->own->add_block(pass->own->context, visit, eta,
                                                            request->step ? moves : NULL, residuals,
                                                            curvatures, &sums->moves)
                                     : lg_row_losses(pass->objective, visit->first, block->n_rows,
                                                     eta, residuals, curvatures);
    sums->loss += loss.value;
    sums->curvature += loss.curvature;
    if (request->classify)
        sums->correct += lg_sgd_loops()->correct(outcomes, visit->first, block->n_rows, eta);
    if (request->step && !pass->own)
        lg_outcome_loops()->watch_moves(rows->family->binomial, outcomes, visit->first,
                                        block->n_rows, eta, moves, &sums->moves);
    if (since) lg_add_scaled(block->n_rows, -1, since->residuals + visit->first, residuals);
    lg_visit_add_rows(visit, residuals, sums->score);
    keep_rows(visit, residuals, request->residuals);
    keep_rows(visit, curvatures, request->curvatures);
    if (request->bfloat)
        lg_bfloat()->pack(block, request->bfloat + visit->first * lg_bfloat_stride(block->width));
    if (request->for_rank) lg_equalise_rows(block, norms, curvatures);
    if (request->meat == LG_NON_EVENT_INFORMATION)
        keep_non_events(rows, visit, curvatures);
    else if (request->meat)
        square_scores(request, rows, visit, residuals, curvatures);
    if (request->hessian) add_to_hessian(pass, visit, curvatures, norms);
    return LOGIT_OK;
}

static logit_status_t merge(void *context, int64_t task, int worker)
{
    (void)task;
    const pass_t *pass = context;
    lg_merge_sums(pass->objective, &partial_of(pass->objective, worker)->sums,
                  pass->request->hessian ? pass->unit : 0);
    if (pass->own && pass->own->merge) pass->own->merge(pass->own->context, worker);
    return LOGIT_OK;
}

/* Packing pays for itself in cache, and for a Hessian unless the rows are long and contiguous. */
static lg_sweeper_t sweeper_for(const lg_objective_t *objective, bool hessian)
{
    lg_sweeper_t sweeper = objective->sweeper;
    const bool long_rows = sweeper.rows->x.rows_contiguous && sweeper.basis->width > NARROW;
    sweeper.in_place = lg_rows_exceed_cache(sweeper.rows) && (!hessian || long_rows);
    return sweeper;
}

logit_status_t lg_glm_pass(lg_objective_t *objective, const lg_request_t *request,
                           const lg_own_losses_t *own)
{
    const lg_rows_t *rows = objective->sweeper.rows;
    const double mean_weight = lg_rows_total(rows) / (double)rows->n;
    pass_t pass = {objective, request, lg_precision_of(request) == LG_IN_DOUBLES ? 1 : mean_weight,
                   .own = own};
    lg_clear_sums(&objective->sums, objective->sweeper.basis->width, request->hessian);

    const int64_t k = objective->sweeper.basis->k;
    lg_sweeper_t sweeper = sweeper_for(objective, request->hessian || request->bfloat);
    if (request->since) sweeper.bfloat = request->since->copy;
    if (request->hessian) sweeper.sell = NULL;
    if (own && request->hessian) sweeper.in_place = false;
    /* Register tiles are so much faster that rows with many values are better filled in. */
    if (request->hessian && 8 * lg_matrix_row_size(&rows->x) > (double)k)
        return lg_sweep(&sweeper, add_block, merge, &pass);
    return lg_sweep_sparse(&sweeper, request->hessian ? k * (k + 2) / 2 : k, add_block, merge,
                           &pass);
}

static logit_status_t evaluate(lg_objective_t *objective, const lg_request_t *request)
{
    return lg_glm_pass(objective, request, NULL);
}

static logit_status_t multiply_block(void *context, const lg_visit_t *visit)
{
    const pass_t *pass = context;
    const double *curvatures = pass->curvatures + visit->first;
    lg_sums_t *sums = &partial_of(pass->objective, visit->worker)->sums;
    double *moves = visit->per_row[0];
    if (visit->starts_task) lg_clear_sums(sums, visit->block.width, false);
    lg_visit_products(visit, pass->request->beta, NULL, NULL, moves, NULL, NULL);
    for (int64_t i = 0; i < visit->block.n_rows; i++) moves[i] *= curvatures[i];
    lg_visit_add_rows(visit, moves, sums->score);
    return LOGIT_OK;
}

static logit_status_t hessian_times(lg_objective_t *objective, const double *curvatures,
                                    const double *vector)
{
    pass_t pass = {objective, &(lg_request_t){vector}, .curvatures = curvatures};
    lg_clear_sums(&objective->sums, objective->sweeper.basis->width, false);
    const lg_sweeper_t sweeper = sweeper_for(objective, false);
    return lg_sweep_sparse(&sweeper, sweeper.basis->k, multiply_block, merge, &pass);
}

double lg_saturated_loss(const lg_family_t *family, double events, double non_events)
{
    if (!family->binomial) return events == 0 ? 0 : events * (1 + log1p(non_events / events));
    if (events == 0 || non_events == 0) return 0;
    return events * log1p(non_events / events) + non_events * log1p(events / non_events);
}

/* The term of a row's log-likelihood that is free of its risk. */
static double log_coefficient(const lg_family_t *family, double events, double non_events)
{
    return family->binomial ? lg_log_binomial(events, non_events)
                            : events * log(events + non_events) - lg_log_gamma(events + 1);
}

static lg_totals_t sum_totals(const lg_rows_t *rows)
{
    const lg_outcomes_t *outcomes = &rows->outcomes;
    const lg_family_t *family = rows->family;
    lg_totals_t totals = {outcomes->offset != NULL};
    if (!outcomes->trials)
        totals.saturated_loss = rows->tally.events * lg_saturated_loss(family, 1, 0);
    for (int64_t i = 0; outcomes->offset && i < rows->n; i++)
        totals.offset += lg_rows_size(rows, i) * outcomes->offset[i];
    for (int64_t i = 0; outcomes->trials && i < rows->n; i++) {
        const double events = outcomes->y[i], others = outcomes->trials[i] - events;
        if (events == 0 || (others == 0 && family->binomial)) continue;
        totals.saturated_loss +=
            lg_rows_weight(rows, i) * lg_saturated_loss(family, events, others);
        totals.log_coefficients +=
            lg_rows_weight(rows, i) * log_coefficient(family, events, others);
    }
    return totals;
}

const lg_likelihood_t lg_glm_likelihood = {.by_row = true,
                                           prepare,
                                           evaluate,
                                           hessian_times,
                                           sum_totals,
                                           lg_column_moments,
                                           lg_class_extremes,
                                           lg_signed_row_sum,
                                           lg_find_violators};
