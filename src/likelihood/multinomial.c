#include "likelihood/multinomial.h"

#include "kernel/interleaved.h"
#include "kernel/softmax.h"
#include "likelihood/level_sums.h"
#include "likelihood/signed_rows.h"
#include "math/linalg.h"
#include "rows/polytomous_rows.h"
#include "rows/sparse_sweep.h"

#include <math.h>
#include <string.h>

enum { STACKED_ROWS = 32 }; /* that are made at a time */

/* One worker's sums over its current task, and its scratch. */
typedef struct {
    _Alignas(64) lg_sums_t sums; /* its score stays 0, and its Hessian is of stacked rows */
    double *scores;              /* interleaved */
    double *grams;               /* of the pairs of levels, in the Hessian's place */
    uint32_t *credits;
    double *panels, *stacked, *by_row;
    double *eta, *moves, *residuals, *risks; /* by level */
} partial_t;

typedef struct {
    int64_t n_levels, stride;
    int64_t slot_values, pair_values; /* the sizes of interleaved vectors, and of all the grams */
    int64_t commonest;                /* level; see take_score() */
    partial_t *partials;
    double *scores, *grams; /* over all the rows */
    double *beta, *step;    /* unmixed and interleaved */
    double *metric;         /* of a level whose total weight is 1 */
    double *unmixed;        /* scratch */
} multinomial_t;

typedef struct {
    lg_objective_t *objective;
    const lg_request_t *request;
    const multinomial_t *own;
    const lg_basis_t *basis, *columns;
    bool by_pairs, stacks; /* how any Hessian, or meat, is summed */
    double unit;           /* see lg_level_pairs_t */
} pass_t;

static logit_status_t new_partial(const lg_objective_t *objective, bool hessian, lg_arena_t *arena,
                                  partial_t *out)
{
    const multinomial_t *own = objective->own;
    const lg_basis_t *basis = objective->sweeper.basis;
    double **by_level[] = {&out->eta, &out->moves, &out->residuals, &out->risks};
    for (int a = 0; a < LG_COUNT(by_level); a++)
        LG_CHECK(LG_TAKE_ZEROED(arena, *by_level[a], own->n_levels * LG_LEVEL_STEP));
    LG_CHECK(LG_TAKE_ZEROED(arena, out->by_row, LG_MAX_BLOCK_ROWS * own->stride));
    LG_CHECK(LG_TAKE(arena, out->sums.score, basis->width));
    LG_CHECK(LG_TAKE(arena, out->scores, own->slot_values));
    if (!hessian) return LOGIT_OK;
    const int64_t for_pairs =
        lg_gram_panel_doubles(basis->columns->width, objective->sweeper.block_rows);
    LG_CHECK(LG_TAKE(arena, out->panels,
                     LG_MAX(for_pairs, lg_gram_panel_doubles(basis->width, STACKED_ROWS))));
    LG_CHECK(LG_TAKE(arena, out->stacked, STACKED_ROWS * basis->width));
    LG_CHECK(LG_TAKE(arena, out->credits, lg_n_level_pairs(own->n_levels)));
    LG_CHECK(LG_TAKE(arena, out->grams, LG_MAX(own->pair_values, basis->width * basis->width)));
    out->sums.hessian = out->grams;
    return LOGIT_OK;
}

static logit_status_t prepare(lg_objective_t *objective, bool hessian, lg_arena_t *arena)
{
    const lg_sweeper_t *sweeper = &objective->sweeper;
    const int64_t n_levels = sweeper->basis->n_equations + 1,
                  width = sweeper->basis->columns->width;
    const int64_t stride = lg_interleaved()->runs(n_levels - 1, false).stride;
    const double *totals = sweeper->rows->levels->totals;
    multinomial_t *own;
    LG_CHECK(LG_TAKE(arena, own, 1));
    *own = (multinomial_t){n_levels, stride, width * stride,
                           lg_n_level_pairs(n_levels) * width * width};
    objective->own = own;
    for (int64_t c = 1; c < n_levels; c++)
        if (totals[c] > totals[own->commonest]) own->commonest = c;
    double **by_slot[] = {&own->scores, &own->beta, &own->step, &own->metric};
    for (int a = 0; a < LG_COUNT(by_slot); a++)
        LG_CHECK(LG_TAKE_ZEROED(arena, *by_slot[a], own->slot_values));
    LG_CHECK(LG_TAKE(arena, own->unmixed, sweeper->basis->width));
    if (hessian) LG_CHECK(LG_TAKE(arena, own->grams, own->pair_values));
    LG_CHECK(LG_TAKE_ZEROED(arena, own->partials, sweeper->workers));
    for (int w = 0; w < sweeper->workers; w++)
        LG_CHECK(new_partial(objective, hessian, arena, &own->partials[w]));
    return LOGIT_OK;
}

static void add_pairs(const pass_t *pass, const lg_visit_t *visit)
{
    const lg_sweeper_t *sweeper = &pass->objective->sweeper;
    const lg_request_t *request = pass->request;
    partial_t *partial = &pass->own->partials[visit->worker];
    const bool exact = request->hessian == LG_EXACT_HESSIAN;
    const bool samples = !exact && isfinite(request->sample_size);
    double *norms = visit->per_row[3];
    if (request->metric && (exact || samples)) {
        const double *metric = pass->own->metric;
        lg_visit_products(visit, metric, NULL, metric, visit->per_row[0], NULL, norms);
        partial->sums.largest_norm =
            lg_block()->largest(visit->block.n_rows, norms, partial->sums.largest_norm);
    }
    const lg_gram_t gram = {pass->columns->k,       pass->columns->width,
                            partial->grams,         partial->panels,
                            sweeper->block_rows,    .precision = lg_precision_of(request),
                            visit->block.prefetcher};
    /* The chances approximate leverages, which add up to k. */
    const lg_level_pairs_t pairs = {sweeper->rows,
                                    gram,
                                    pass->unit,
                                    samples ? norms : NULL,
                                    request->sample_size / (double)pass->basis->k,
                                    partial->credits};
    lg_add_level_pairs(&pairs, visit, partial->risks);
}

/* The gradient of the log risk of `level` in row i, before any mixing. */
static void stack_row(const pass_t *pass, const lg_visit_t *visit, int64_t i, int64_t level,
                      double *out)
{
    const int64_t k = pass->columns->k, n_levels = pass->own->n_levels;
    const double *risks = pass->own->partials[visit->worker].risks + i;
    double others = 0;
    for (int64_t c = 0; c < n_levels; c++) others += c == level ? 0 : risks[c * LG_LEVEL_STEP];
    for (int64_t c = 1; c < n_levels; c++)
        lg_add_scaled(k, c == level ? others : -risks[c * LG_LEVEL_STEP],
                      visit->block.z + i * visit->block.width, out + (c - 1) * k);
}

/*
 * Sums the squares of those gradients, as long rows that may be mixed across the equations. At each
 * row's own level they give the meat. Their mean over the levels is the Hessian, at several times
 * the cost of the pairs.
 */
static void add_stacked(const pass_t *pass, const lg_visit_t *visit, int64_t first)
{
    const lg_request_t *request = pass->request;
    const lg_rows_t *rows = pass->objective->sweeper.rows;
    const partial_t *partial = &pass->own->partials[visit->worker];
    const int64_t width = pass->basis->width;
    const lg_block_t block = {LG_MIN(STACKED_ROWS, visit->block.n_rows - first), width,
                              partial->stacked};
    lg_gram_t gram = {pass->basis->k, width, partial->grams, partial->panels, STACKED_ROWS};
    double weights[STACKED_ROWS] = {0}, spare[STACKED_ROWS];
    for (int64_t level = 0; level < (request->meat ? 1 : pass->own->n_levels); level++) {
        memset(block.z, 0, (size_t)(STACKED_ROWS * width) * sizeof(double));
        for (int64_t m = 0; m < block.n_rows; m++) {
            const int64_t i = first + m, row = visit->first + i;
            stack_row(pass, visit, i, request->meat ? lg_rows_level(rows, row) : level,
                      block.z + m * width);
            weights[m] = lg_rows_weight(rows, row);
            if (!request->meat) weights[m] *= partial->risks[level * LG_LEVEL_STEP + i];
            if (request->meat == LG_MEAT_OF_ROWS) weights[m] *= weights[m];
            if (request->inflation) weights[m] *= request->inflation[row];
        }
        lg_basis_mix_rows(pass->basis, &block, spare);
        lg_gram()->add(&gram, &block, weights);
    }
    lg_gram()->flush(&gram);
}

/* The commonest level's place takes the reference's residuals; see take_score(). */
static void add_residuals(const multinomial_t *own, const lg_visit_t *visit, partial_t *partial)
{
    const int64_t n = visit->block.n_rows;
    if (own->commonest)
        memcpy(partial->residuals + own->commonest * LG_LEVEL_STEP, partial->residuals,
               (size_t)n * sizeof(double));
    lg_interleave(n, own->n_levels - 1, own->stride, partial->residuals + LG_LEVEL_STEP,
                  partial->by_row);
    if (visit->sparse)
        lg_interleaved()->add_sparse_rows(visit->sparse, false, (lg_runs_t){own->stride},
                                          partial->by_row, partial->scores);
    else
        lg_interleaved()->add_rows(&visit->block, (lg_runs_t){own->stride}, partial->by_row,
                                   partial->scores);
}

static void keep_rows(const multinomial_t *own, const lg_visit_t *visit, const double *by_level,
                      double *kept)
{
    const int64_t count = own->n_levels - 1;
    if (kept)
        lg_interleave(visit->block.n_rows, count, count, by_level + LG_LEVEL_STEP,
                      kept + visit->first * count);
}

static void start_task(const pass_t *pass, partial_t *partial)
{
    const multinomial_t *own = pass->own;
    lg_clear_sums(&partial->sums, pass->basis->width, pass->stacks);
    memset(partial->scores, 0, (size_t)own->slot_values * sizeof(double));
    if (!pass->by_pairs) return;
    memset(partial->grams, 0, (size_t)own->pair_values * sizeof(double));
    /* Pairs start out of step, so that they sample different rows. */
    for (int64_t pair = 0; pair < lg_n_level_pairs(own->n_levels); pair++)
        partial->credits[pair] = (uint32_t)(pair + 1) * 0x9E3779B9U;
}

static logit_status_t add_block(void *context, const lg_visit_t *visit)
{
    const pass_t *pass = context;
    const lg_request_t *request = pass->request;
    const multinomial_t *own = pass->own;
    const lg_sweeper_t *sweeper = &pass->objective->sweeper;
    const double *weights = sweeper->rows->outcomes.weights;
    const int64_t n = visit->block.n_rows, n_equations = own->n_levels - 1;
    partial_t *partial = &own->partials[visit->worker];
    if (visit->starts_task) start_task(pass, partial);

    double *level = visit->per_row[0];
    for (int64_t i = 0; i < n; i++) level[i] = lg_rows_level(sweeper->rows, visit->first + i);
    const lg_softmax_rows_t rows = {n,
                                    own->n_levels,
                                    LG_LEVEL_STEP,
                                    level,
                                    weights ? weights + visit->first : NULL,
                                    partial->eta,
                                    visit->block.prefetcher};
    lg_products_by_level(visit, n_equations, own->beta, partial->by_row,
                         partial->eta + LG_LEVEL_STEP);
    if (request->step) {
        lg_products_by_level(visit, n_equations, own->step, partial->by_row,
                             partial->moves + LG_LEVEL_STEP);
        lg_softmax()->watch_moves(&rows, partial->moves, &partial->sums.moves);
    }
    const lg_loss_t loss = lg_softmax()->loss(&rows, partial->residuals, partial->risks);
    partial->sums.loss += loss.value;
    partial->sums.curvature += loss.curvature;
    keep_rows(own, visit, partial->residuals, request->residuals);
    keep_rows(own, visit, partial->risks, request->curvatures);
    add_residuals(own, visit, partial);

    if (pass->by_pairs) add_pairs(pass, visit);
    for (int64_t first = 0; pass->stacks && first < n; first += STACKED_ROWS)
        add_stacked(pass, visit, first);
    const bool slow = request->hessian && pass->basis->k > LG_MAX_BLOCK_ROWS;
    return slow ? lg_report_progress(sweeper->pool, sweeper->stage, NAN) : LOGIT_OK;
}

static logit_status_t merge(void *context, int64_t task, int worker)
{
    (void)task;
    const pass_t *pass = context;
    const multinomial_t *own = pass->own;
    const partial_t *partial = &own->partials[worker];
    lg_merge_sums(pass->objective, &partial->sums, pass->stacks);
    lg_add_scaled(own->slot_values, 1, partial->scores, own->scores);
    if (pass->by_pairs) lg_add_scaled(own->pair_values, pass->unit, partial->grams, own->grams);
    return LOGIT_OK;
}

/* The levels' scores add up to 0, so one need not be summed. Leaving out the commonest, rather than
 * the reference, keeps the digits of a rare reference's. */
static void take_score(const pass_t *pass, double *score)
{
    const multinomial_t *own = pass->own;
    const int64_t k = pass->columns->k;
    for (int64_t slot = 0; slot < k; slot++) {
        double sum = 0;
        for (int64_t e = 0; e < pass->basis->n_equations; e++)
            sum += score[e * k + slot] = own->scores[slot * own->stride + e];
        if (own->commonest) score[(own->commonest - 1) * k + slot] = -sum;
    }
    lg_basis_mix_weights(pass->basis, score);
}

static void interleave_coefficients(const pass_t *pass, const double *vector, double *out)
{
    const multinomial_t *own = pass->own;
    const int64_t k = pass->columns->k;
    memcpy(own->unmixed, vector, (size_t)pass->basis->k * sizeof *vector);
    lg_basis_unmix(pass->basis, own->unmixed);
    for (int64_t e = 0; e < pass->basis->n_equations; e++)
        for (int64_t slot = 0; slot < k; slot++)
            out[slot * own->stride + e] = own->unmixed[e * k + slot];
}

/* One metric bounds every equation's, once it is divided by the total weight of that level. Returns
 * what turns a norm by it into a bound for the difference of any two levels. */
static double share_metric(const pass_t *pass, const double *metric)
{
    const double *totals = pass->objective->sweeper.rows->levels->totals + 1;
    const int64_t k = pass->columns->k;
    double *shared = memset(pass->own->metric, 0, (size_t)k * sizeof *shared), least = INFINITY;
    for (int64_t e = 0; e < pass->basis->n_equations; e++) {
        least = fmin(least, totals[e]);
        for (int64_t slot = 0; slot < k; slot++)
            shared[slot] = LG_MAX(shared[slot], metric[e * k + slot] * totals[e]);
    }
    return 2 / least;
}

static logit_status_t evaluate(lg_objective_t *objective, const lg_request_t *request)
{
    const lg_sweeper_t *sweeper = &objective->sweeper;
    const lg_rows_t *rows = sweeper->rows;
    const lg_basis_t *basis = sweeper->basis, *columns = basis->columns;
    const multinomial_t *own = objective->own;
    lg_sums_t *sums = &objective->sums;
    const bool stacks = request->hessian && (basis->mixes || request->meat);
    pass_t pass = {objective, request, own, basis, columns, request->hessian && !stacks, stacks, 1};
    if (request->hessian == LG_SAMPLED_HESSIAN) pass.unit = lg_rows_total(rows) / (double)rows->n;
    interleave_coefficients(&pass, request->beta, own->beta);
    if (request->step) interleave_coefficients(&pass, request->step, own->step);
    const double to_bound = request->metric ? share_metric(&pass, request->metric) : 0;
    lg_clear_sums(sums, basis->width, request->hessian);
    memset(own->scores, 0, (size_t)own->slot_values * sizeof(double));
    if (pass.by_pairs) memset(own->grams, 0, (size_t)own->pair_values * sizeof(double));

    /* Register tiles are so much faster that rows with many values are better filled in. */
    const bool fills_in =
        stacks || (pass.by_pairs && 8 * lg_matrix_row_size(&rows->x) > (double)columns->k);
    const int64_t merged = pass.by_pairs ? basis->k * (columns->k + 2) / 2 : columns->k;
    LG_CHECK(fills_in ? lg_sweep(sweeper, add_block, merge, &pass)
                      : lg_sweep_sparse(sweeper, merged, add_block, merge, &pass));
    take_score(&pass, sums->score);
    const lg_level_layout_t layout = {own->n_levels, 1, columns->k, 1, basis->width};
    if (pass.by_pairs) lg_assemble_level_pairs(columns, own->grams, layout, sums->hessian);
    sums->largest_norm = stacks ? INFINITY : to_bound * sums->largest_norm;
    return LOGIT_OK;
}

static lg_totals_t no_totals(const lg_rows_t *rows)
{
    (void)rows;
    return (lg_totals_t){0};
}

static int64_t n_equations(const lg_rows_t *rows)
{
    return rows->levels->levels.count - 1;
}

void lg_multinomial_null(const lg_rows_t *rows, const lg_basis_t *basis, double *beta)
{
    const double *totals = rows->levels->totals;
    for (int64_t e = 0; lg_basis_has(basis, 0) && e < basis->n_equations; e++)
        beta[e * basis->columns->k] = log(totals[e + 1]) - log(totals[0]);
}

double lg_multinomial_null_loss(const lg_rows_t *rows, bool intercept)
{
    return intercept ? lg_polytomous_null_loss(rows)
                     : lg_rows_total(rows) * log((double)rows->levels->levels.count);
}

static const lg_likelihood_t multinomial = {.prepare = prepare,
                                            .evaluate = evaluate,
                                            .totals = no_totals,
                                            .signed_row_sum = lg_signed_row_sum,
                                            .find_violators = lg_find_violators,
                                            .n_equations = n_equations};

void lg_use_multinomial(lg_rows_t *rows)
{
    if (n_equations(rows) > 1) rows->likelihood = &multinomial;
}
