/*
 * Let A hold the rows, scaled to length 1 and signed by outcome; a row with both outcomes enters
 * with each sign. Minimise |r| for r = A'(1 + u) over u >= 0. If r = 0, Stiemke's lemma says that
 * nothing separates. Otherwise the optimality conditions give A r >= 0: r itself separates.
 *
 * The minimiser works on a few candidate rows, and a sweep over all of them brings new candidates.
 */
#include "solve/direction.h"

#include "math/linalg.h"
#include "math/nnls.h"
#include "solve/sweep.h"

#include <math.h>
#include <string.h>

/* A row is on the boundary if its cosine with the direction is within this of 0. */
static const double TIED = 1e-12;
/* A direction needs one row well clear of the boundary, or it only shows collinearity. */
static const double CLEAR = 1e-9;
enum { CANDIDATES_PER_SLOT = 4, MAX_SWEEPS = 1000 };

typedef struct {
    lg_sweeper_t sweeper;
    int64_t size, *slots; /* those in the basis */
    double *direction;    /* of length 1, in the whole basis */
    double *ones, *sum, **partial_sums;
    double *cosines; /* of each row with the direction, unsigned */
    lg_nnls_t nnls;
    int64_t n_candidates, max_candidates;
    double *candidates;
    double work;
} finder_t;

static logit_status_t sum_block(void *context, const lg_visit_t *visit)
{
    const finder_t *finder = context;
    const lg_rows_t *rows = finder->sweeper.rows;
    double *sum = finder->partial_sums[visit->worker], *factors = visit->per_row[0],
           *norms = visit->per_row[1];
    if (visit->starts_task) memset(sum, 0, (size_t)visit->block.width * sizeof *sum);
    lg_block()->products(&visit->block, finder->ones, NULL, finder->ones, factors, NULL, norms);
    for (int64_t i = 0; i < visit->block.n_rows; i++) {
        const int sign = lg_rows_has_event(rows, visit->first + i) -
                         lg_rows_has_non_event(rows, visit->first + i);
        factors[i] = norms[i] == 0 ? 0 : isfinite(norms[i]) ? sign / sqrt(norms[i]) : NAN;
    }
    lg_block()->add_rows(&visit->block, factors, sum);
    return LOGIT_OK;
}

static logit_status_t merge_sum(void *context, int64_t task, int worker)
{
    (void)task;
    const finder_t *finder = context;
    for (int64_t m = 0; m < finder->size; m++)
        finder->sum[m] += finder->partial_sums[worker][finder->slots[m]];
    return LOGIT_OK;
}

static logit_status_t measure_block(void *context, const lg_visit_t *visit)
{
    const finder_t *finder = context;
    double *products = visit->per_row[0], *norms = visit->per_row[1];
    lg_block()->products(&visit->block, finder->direction, NULL, finder->ones, products, NULL,
                         norms);
    for (int64_t i = 0; i < visit->block.n_rows; i++)
        finder->cosines[visit->first + i] = norms[i] > 0 ? products[i] / sqrt(norms[i]) : 0;
    return LOGIT_OK;
}

static logit_status_t set_up(finder_t *finder, lg_arena_t *arena)
{
    const lg_basis_t *basis = finder->sweeper.basis;
    const lg_rows_t *rows = finder->sweeper.rows;
    LG_CHECK(LG_TAKE(arena, finder->slots, basis->k));
    LG_CHECK(LG_TAKE(arena, finder->ones, basis->width));
    for (int64_t j = 0; j < basis->width; j++) {
        finder->ones[j] = 1;
        if (lg_basis_has(basis, j)) finder->slots[finder->size++] = j;
    }
    finder->max_candidates = LG_MIN(CANDIDATES_PER_SLOT * finder->size + 32, rows->n);
    LG_CHECK(LG_TAKE(arena, finder->candidates, finder->max_candidates * finder->size));
    LG_CHECK(LG_TAKE(arena, finder->cosines, rows->n));
    LG_CHECK(LG_TAKE_ZEROED(arena, finder->sum, finder->size));
    LG_CHECK(LG_TAKE(arena, finder->partial_sums, finder->sweeper.workers));
    for (int w = 0; w < finder->sweeper.workers; w++)
        LG_CHECK(LG_TAKE(arena, finder->partial_sums[w], basis->width));
    LG_CHECK(lg_sweep(&finder->sweeper, sum_block, merge_sum, finder));
    if (!lg_all_finite(finder->size, finder->sum)) return lg_rows_blame(rows);
    return lg_nnls_new(finder->size, finder->sum, arena, &finder->nnls);
}

static double length_of(int64_t size, const double *v)
{
    return sqrt(lg_dot(size, v, v));
}

/* Adds the row with the sign that puts it against the direction. */
static void add_candidate(finder_t *finder, int64_t row)
{
    const lg_basis_t *basis = finder->sweeper.basis;
    double *a = finder->candidates + finder->n_candidates++ * finder->size;
    for (int64_t m = 0; m < finder->size; m++) {
        const int64_t j = finder->slots[m];
        const double x = j ? lg_rows_value(finder->sweeper.rows, row, j - 1) : 0;
        a[m] = (x - basis->centre[j]) * basis->scale[j];
    }
    const double factor = -copysign(1 / length_of(finder->size, a), finder->cosines[row]);
    for (int64_t m = 0; m < finder->size; m++) a[m] *= factor;
}

/* The candidates become the row most against the direction in each of several interleaved classes.
 * Returns the largest cosine in its favour. */
static double choose_candidates(finder_t *finder, int64_t *worst_rows)
{
    const lg_rows_t *rows = finder->sweeper.rows;
    const int64_t classes = finder->max_candidates;
    double clearest = 0;
    for (int64_t c = 0; c < classes; c++) worst_rows[c] = -1;
    for (int64_t i = 0, c = 0; i < rows->n; i++, c = c + 1 < classes ? c + 1 : 0) {
        const double cosine = finder->cosines[i], size = fabs(cosine);
        const bool against =
            cosine > 0 ? lg_rows_has_non_event(rows, i) : lg_rows_has_event(rows, i);
        clearest = LG_MAX(clearest, size);
        if (size * against > (worst_rows[c] < 0 ? TIED : fabs(finder->cosines[worst_rows[c]])))
            worst_rows[c] = i;
    }
    finder->n_candidates = 0;
    for (int64_t c = 0; c < classes; c++)
        if (worst_rows[c] >= 0) add_candidate(finder, worst_rows[c]);
    return clearest;
}

/* The residual's length, or 0 if rounding in the sum that makes it could account for that. */
static double residual_length(const finder_t *finder)
{
    const double length = length_of(finder->size, finder->nnls.residual);
    return length > 1e-15 * ((double)finder->sweeper.rows->n + finder->nnls.total) ? length : 0;
}

/* Offers each candidate at most once, always the one most against the residual. */
static logit_status_t use_candidates(finder_t *finder, bool *helped)
{
    const int64_t size = finder->size;
    *helped = false;
    for (double length; finder->n_candidates && (length = residual_length(finder)) > 0;) {
        double worst = -TIED / 2 * length, *chosen = NULL;
        for (int64_t c = 0; c < finder->n_candidates; c++) {
            const double product =
                lg_dot(size, finder->candidates + c * size, finder->nnls.residual);
            if (product >= worst) continue;
            worst = product;
            chosen = finder->candidates + c * size;
        }
        if (!chosen) break;
        *helped |= lg_nnls_add(&finder->nnls, chosen);
        finder->work += (double)((finder->n_candidates + 6 * size) * size);
        memmove(chosen, finder->candidates + --finder->n_candidates * size,
                (size_t)size * sizeof(double));
        LG_CHECK(lg_team_report(finder->sweeper.team, finder->sweeper.stage, NAN));
    }
    return LOGIT_OK;
}

static logit_status_t decide(finder_t *finder, lg_arena_t *arena, bool *separated)
{
    const lg_basis_t *basis = finder->sweeper.basis;
    int64_t *worst_rows;
    LG_CHECK(LG_TAKE(arena, worst_rows, finder->max_candidates));
    memset(finder->direction, 0, (size_t)basis->width * sizeof(double));
    for (int64_t sweeps = 0; sweeps < MAX_SWEEPS + finder->size; sweeps++) {
        const double length = residual_length(finder);
        if (length == 0) return LOGIT_OK;
        for (int64_t m = 0; m < finder->size; m++)
            finder->direction[finder->slots[m]] = finder->nnls.residual[m] / length;
        LG_CHECK(lg_sweep(&finder->sweeper, measure_block, NULL, finder));
        finder->work += (double)finder->sweeper.rows->n * (double)(basis->width + 16);
        const double clearest = choose_candidates(finder, worst_rows);
        bool helped;
        LG_CHECK(use_candidates(finder, &helped));
        if (helped) continue;
        *separated = clearest > CLEAR;
        return LOGIT_OK;
    }
    return lg_fail(LOGIT_ERR_NOT_CONVERGED, "could not decide whether the outcome is separated");
}

logit_status_t lg_find_direction(const lg_rows_t *rows, const lg_basis_t *basis, lg_team_t *team,
                                 double *direction, lg_verdict_t *out)
{
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    finder_t finder = {.direction = direction};
    *out = (lg_verdict_t){0};
    LG_TRY(
        lg_sweeper_new(rows, basis, 10, "checking for separation", team, &arena, &finder.sweeper));
    LG_TRY(set_up(&finder, &arena));
    LG_TRY(decide(&finder, &arena, &out->separated));
    out->work = finder.work;
done:
    lg_arena_free(&arena);
    return status;
}
