#include "solve/penalized/working_set.h"

#include "math/linalg.h"
#include "rows/crossprod.h"
#include "solve/penalized/duplicate_columns.h"
#include "solve/penalized/sample_start.h"

#include <string.h>

/* Screening keeps a column if its entry lambda, after drifting as far as it did over the last
 * batch, would reach this share of the coming lambda. */
static const double SCREENING_SHARE = 0.9;
/* Accuracy is costly without a dense Hessian, so the working set is first completed at this. */
static const double ROUGH_TOLERANCE = 1e-2;
/* In continuation, KKT violators up to this share of the working set may wait for the next
 * lambda. */
static const double CONTINUATION_TOLERANCE = 0.2, CONTINUATION_SHARE = 0.1;
enum { BISECTIONS = 24, FEW_COLUMNS = 256, FEW_CANDIDATES = 64 };
/* Rows for each column, from which a working set is chosen ahead. */
enum { STEADY_ROWS = 30, STEADY_SPARSE_ROWS = 4 };

static double largest_size(int64_t count, const double *values)
{
    double largest = 0;
    for (int64_t e = 0; e < count; e++) largest = LG_MAX(largest, fabs(values[e]));
    return largest;
}

static void mark(const lg_column_subset_t *subset, bool value, bool *chosen)
{
    for (int64_t j = 0; j < subset->basis.k; j++) chosen[subset->slots[j]] = value;
}

/* Marks the support and the columns with no l1 penalty, unmarks the rest, and counts the former. */
static int64_t mark_support(const lg_working_set_t *set, const lg_column_subset_t *among)
{
    int64_t count = 0;
    for (int64_t j = 0; j < among->basis.k; j++) {
        const int64_t slot = among->slots[j];
        const bool free = set->weights.l1[slot] == 0 && lg_basis_has(&among->basis, j);
        const double *beta = set->beta + slot * set->shape.equations;
        count += set->chosen[slot] = free || largest_size(set->shape.equations, beta) > 0;
    }
    return count;
}

static int64_t count_above(int64_t count, const double *values, double threshold)
{
    int64_t above = 0;
    for (int64_t j = 0; j < count; j++) above += values[j] > threshold;
    return above;
}

/* Lists the entry lambda of each column that is not marked, and counts those above `threshold`. */
static int64_t list_entry_lambdas(const lg_working_set_t *set, const lg_column_subset_t *among,
                                  double threshold)
{
    for (int64_t j = 0; j < among->basis.k; j++) {
        const int64_t slot = among->slots[j];
        set->entry_lambdas[j] =
            set->chosen[slot] ? 0 : lg_entry_lambda(set, slot, set->score[slot]);
    }
    return count_above(among->basis.k, set->entry_lambdas, threshold);
}

/* Marks about `wanted` more columns, those with the largest entry lambdas. The cut-off is found by
 * bisection, which is cheaper than sorting. Returns how many are marked in all. */
static int64_t mark_first_to_enter(const lg_working_set_t *set, const lg_column_subset_t *among,
                                   int64_t wanted, double lambda)
{
    const int64_t k = among->basis.k;
    double low = lambda / 4, high = low;
    for (int64_t j = 0; j < k; j++) high = LG_MAX(high, set->entry_lambdas[j]);
    int64_t count = count_above(k, set->entry_lambdas, low);
    for (int round = 0; round < BISECTIONS && count > wanted + wanted / 16; round++) {
        const double middle = sqrt(low) * sqrt(high);
        const int64_t above = count_above(k, set->entry_lambdas, middle);
        *(above >= wanted ? &low : &high) = middle;
        if (above >= wanted) count = above;
    }
    count = 0;
    for (int64_t j = 0; j < k; j++)
        count += set->chosen[among->slots[j]] |= set->entry_lambdas[j] > low;
    return count;
}

/* Copies a slot of the working set, in each equation. */
static void copy_slot(const lg_working_set_t *set, const double *from, double *to, int64_t slot)
{
    const int64_t equations = set->shape.equations;
    for (int64_t e = 0; e < equations; e++) to[slot * equations + e] = from[e];
}

static void copy_from_fit(const lg_working_set_t *set)
{
    const lg_column_subset_t *working = set->fit.subset;
    const int64_t equations = set->shape.equations;
    for (int64_t j = 0; j < working->basis.k; j++) {
        const double *scores = set->fit.score + j * equations;
        copy_slot(set, set->fit.beta + j * equations, set->beta, working->slots[j]);
        set->score[working->slots[j]] = equations == 1 ? *scores : largest_size(equations, scores);
    }
}

/* On the chosen columns, or on the whole. It is still to be evaluated. */
static logit_status_t new_fit(lg_working_set_t *set, const lg_column_subset_t *among,
                              bool everything)
{
    lg_column_selector_t *selector = &set->selector;
    if (!everything) LG_CHECK(lg_select_columns(selector, among, set->chosen, &set->working));
    return lg_proximal_new(&set->fit, everything ? &selector->whole : &set->working, set->weights,
                           set->beta, everything ? NULL : set->residuals, selector->pool);
}

static logit_status_t restart_fit(lg_working_set_t *set, const lg_column_subset_t *among,
                                  bool everything)
{
    LG_CHECK(new_fit(set, among, everything));
    LG_CHECK(lg_proximal_evaluate(&set->fit, true));
    copy_from_fit(set);
    return LOGIT_OK;
}

logit_status_t lg_score_columns(const lg_working_set_t *set, const lg_column_subset_t *columns,
                                int64_t count, const double *residuals, double *out)
{
    const int64_t equations = set->shape.equations, width = columns->basis.width;
    const lg_rows_t *rows = &columns->rows;
    lg_thread_pool_t *pool = set->selector.pool;
    if (equations == 1) return lg_crossprod(rows, &columns->basis, count, residuals, pool, out);
    LG_SCOPED_ARENA(arena);
    double *sums;
    LG_CHECK(LG_TAKE(&arena, sums, LG_MAX_CROSSPRODS * width));
    memset(out, 0, (size_t)(count * width) * sizeof *out);
    for (int64_t first = 0; first < count * equations; first += LG_MAX_CROSSPRODS) {
        const int64_t some = LG_MIN(LG_MAX_CROSSPRODS, count * equations - first);
        LG_CHECK(
            lg_crossprod(rows, &columns->basis, some, residuals + first * rows->n, pool, sums));
        for (int64_t v = 0; v < some; v++) {
            const double *scores = sums + v * width;
            double *largest = out + (first + v) / equations * width;
            if (!lg_all_finite(columns->basis.k, scores)) return LOGIT_ERR_BAD_VALUE;
            for (int64_t j = 0; j < columns->basis.k; j++)
                largest[j] = LG_MAX(largest[j], fabs(scores[j]));
        }
    }
    return LOGIT_OK;
}

static logit_status_t score_candidates(const lg_working_set_t *set,
                                       const lg_column_subset_t *candidates)
{
    if (set->fit.subset->basis.k == candidates->basis.k) return LOGIT_OK;
    LG_CHECK(lg_score_columns(set, candidates, 1, set->residuals, set->sums));
    for (int64_t j = 0; j < candidates->basis.k; j++)
        set->score[candidates->slots[j]] = set->sums[j];
    return lg_all_finite(candidates->basis.k, set->sums) ? LOGIT_OK : LOGIT_ERR_BAD_VALUE;
}

logit_status_t lg_working_set_start(lg_working_set_t *set, bool everything, double distant_lambda,
                                    lg_arena_t *arena)
{
    const lg_column_subset_t *whole = &set->selector.whole;
    set->eligible = whole;
    LG_CHECK(LG_TAKE(arena, set->score, whole->basis.width));
    LG_CHECK(LG_TAKE_ZEROED(arena, set->earlier, set->shape.size));
    if (everything && distant_lambda > 0) {
        LG_CHECK(new_fit(set, whole, true));
        LG_CHECK(lg_start_from_sample(&set->fit, distant_lambda));
        copy_from_fit(set);
        return LOGIT_OK;
    }
    if (everything) return restart_fit(set, whole, true);
    LG_CHECK(LG_TAKE(arena, set->sums, whole->basis.width));
    LG_CHECK(LG_TAKE(arena, set->entry_lambdas, whole->basis.k));
    LG_CHECK(LG_TAKE(arena, set->chosen, whole->basis.k));
    LG_CHECK(LG_TAKE(arena, set->residuals, whole->rows.n * set->shape.equations));
    mark_support(set, whole);
    LG_CHECK(restart_fit(set, whole, false));
    LG_CHECK(score_candidates(set, whole));
    return LG_TAKE_COPY(arena, set->score_before, set->score, whole->basis.k);
}

void lg_working_set_free(lg_working_set_t *set)
{
    lg_proximal_free(&set->fit);
    lg_column_subset_free(&set->working);
    lg_column_subset_free(&set->distinct);
    lg_column_subset_free(&set->selector.whole);
}

/* Whether a working set of `count` columns would save too little to repay its copy. */
static bool is_most(const lg_working_set_t *set, const lg_column_subset_t *among, int64_t count)
{
    const int64_t k = set->selector.whole.basis.k;
    return among->basis.k == k && (k <= FEW_COLUMNS ? 2 * count : 5 * count / 4) > k;
}

/* With many rows for each column, scores change smoothly and Hessians cost little, so the working
 * set itself can be chosen well ahead. */
static logit_status_t choose_ahead(lg_working_set_t *set, double lambda, bool *done)
{
    const lg_column_subset_t *eligible = set->eligible;
    mark_support(set, eligible);
    list_entry_lambdas(set, eligible, lambda);
    const bool sparse = lg_matrix_is_sparse(&eligible->rows.x); /* spare columns then cost little */
    int64_t count = 0, n_kept = 0;
    for (int64_t j = 0; j < eligible->basis.k; j++) {
        const int64_t slot = eligible->slots[j];
        const double drift = lg_entry_lambda(set, slot, set->score[slot] - set->score_before[slot]);
        count += set->chosen[slot] |= set->entry_lambdas[j] + drift > SCREENING_SHARE * lambda;
        set->score_before[slot] = set->score[slot];
    }
    if (!(*done = eligible->rows.n >= (sparse ? STEADY_SPARSE_ROWS : STEADY_ROWS) * count))
        return LOGIT_OK;
    for (int64_t j = 0; j < set->working.basis.k; j++) n_kept += set->chosen[set->working.slots[j]];
    if (n_kept == count) return LOGIT_OK;
    return restart_fit(set, eligible, is_most(set, eligible, count));
}

logit_status_t lg_screen_candidates(lg_working_set_t *set, double lambda,
                                    lg_column_subset_t *storage, const lg_column_subset_t **out)
{
    const lg_column_subset_t *eligible = set->eligible;
    bool done = lg_working_set_is_whole(set);
    if (!done && eligible->rows.n >= STEADY_ROWS * (int64_t)FEW_CANDIDATES)
        LG_CHECK(choose_ahead(set, lambda, &done));
    *out = done ? set->fit.subset : eligible;
    if (done) return LOGIT_OK;
    const int64_t support = mark_support(set, eligible);
    mark(&set->working, true, set->chosen);
    const int64_t wanted = list_entry_lambdas(set, eligible, lambda) + support + FEW_CANDIDATES;
    if (3 * mark_first_to_enter(set, eligible, wanted, lambda) > eligible->basis.k) return LOGIT_OK;
    *out = storage;
    return lg_select_columns(&set->selector, eligible, set->chosen, storage);
}

/* A few duplicates in a small working set cost less than the search for them. */
logit_status_t lg_drop_duplicate_columns(lg_working_set_t *set, bool will_grow)
{
    const lg_column_subset_t *whole = &set->selector.whole;
    if (set->sought_duplicates || lg_working_set_is_whole(set) ||
        !lg_matrix_is_sparse(&whole->rows.x) || (!will_grow && set->working.basis.k <= FEW_COLUMNS))
        return LOGIT_OK;
    set->sought_duplicates = true;
    LG_CHECK(lg_find_duplicate_columns(&whole->rows, &whole->basis, set->weights, set->chosen));
    int64_t count = 0;
    for (int64_t j = 0; j < whole->basis.k; j++)
        count += set->chosen[j] = !set->chosen[j] && lg_basis_has(&whole->basis, j);
    if (count == lg_basis_size(&whole->basis)) return LOGIT_OK;
    mark(&set->working, true, set->chosen);
    set->eligible = &set->distinct;
    return lg_select_columns(&set->selector, whole, set->chosen, &set->distinct);
}

/* A new working set has spare columns, so that it and its Hessian serve several lambdas. It at most
 * doubles, since most KKT violators stop violating once the worst have joined. */
static logit_status_t choose_working_set(lg_working_set_t *set,
                                         const lg_column_subset_t *candidates, double lambda,
                                         bool keep)
{
    const int64_t support = mark_support(set, candidates);
    if (keep) mark(&set->working, true, set->chosen);
    const int64_t n_violators = list_entry_lambdas(set, candidates, lambda);
    const int64_t wanted = LG_MIN(n_violators + support / 4 + 16, support + 64);
    const int64_t count = mark_first_to_enter(set, candidates, wanted, lambda);
    return restart_fit(set, candidates, is_most(set, candidates, count));
}

logit_status_t lg_working_set_restart(lg_working_set_t *set, double lambda, double earlier_lambda)
{
    set->lambda = lambda;
    set->earlier_lambda = earlier_lambda;
    return choose_working_set(set, set->eligible, lambda, false);
}

/* Among the candidates outside the working set. */
static int64_t count_kkt_violators(const lg_working_set_t *set,
                                   const lg_column_subset_t *candidates, double threshold)
{
    if (candidates->basis.k == set->fit.subset->basis.k) return 0;
    mark(candidates, false, set->chosen);
    mark(&set->working, true, set->chosen);
    return list_entry_lambdas(set, candidates, threshold);
}

/* A predictor step: extrapolates the last two solutions, linearly in log lambda. Without a dense
 * Hessian, its one pass saves a Newton step of many products. */
static logit_status_t extrapolate(lg_working_set_t *set, double lambda)
{
    const lg_column_subset_t *working = set->fit.subset;
    if (lambda == set->lambda) return LOGIT_OK;
    const double length = log(lambda / set->lambda) / log(set->lambda / set->earlier_lambda);
    if (!set->fit.model.dense && lambda < set->lambda && length > 0 && length < 2)
        LG_CHECK(lg_proximal_extrapolate(&set->fit, lambda, set->earlier, length));
    for (int64_t j = 0; j < working->basis.k; j++)
        copy_slot(set, set->beta + working->slots[j] * set->shape.equations, set->earlier,
                  working->slots[j]);
    set->earlier_lambda = set->lambda;
    set->lambda = lambda;
    return LOGIT_OK;
}

/* Solves and enlarges the working set, until the KKT violators number at most this share of it. */
static logit_status_t solve_and_enlarge(lg_working_set_t *set, const lg_column_subset_t *candidates,
                                        double tolerance, lg_goal_t goal, double share)
{
    for (;;) {
        LG_CHECK(lg_proximal_solve(&set->fit, set->lambda, tolerance, goal));
        copy_from_fit(set);
        LG_CHECK(score_candidates(set, candidates));
        const int64_t n_violators =
            count_kkt_violators(set, candidates, set->lambda * (1 + tolerance));
        if ((double)n_violators <= share * (double)set->working.basis.k) return LOGIT_OK;
        LG_CHECK(choose_working_set(set, candidates, set->lambda, true));
    }
}

static bool uses_sparse_products(const lg_working_set_t *set)
{
    return !set->fit.model.dense && lg_matrix_is_sparse(&set->selector.whole.rows.x);
}

/* Keeps the support, and the columns that are near to joining it. */
static logit_status_t shrink(lg_working_set_t *set, const lg_column_subset_t *candidates)
{
    if (lg_working_set_is_whole(set)) return LOGIT_OK;
    mark_support(set, candidates);
    list_entry_lambdas(set, candidates, 0);
    for (int64_t j = 0; j < candidates->basis.k; j++)
        set->chosen[candidates->slots[j]] |= set->entry_lambdas[j] > SCREENING_SHARE * set->lambda;
    return restart_fit(set, candidates, false);
}

logit_status_t lg_working_set_solve(lg_working_set_t *set, const lg_column_subset_t *candidates,
                                    double lambda, double tolerance)
{
    const bool grows = count_kkt_violators(set, candidates, lambda * (1 + tolerance));
    if (grows) LG_CHECK(choose_working_set(set, candidates, lambda, false));
    LG_CHECK(extrapolate(set, lambda));
    if (grows && uses_sparse_products(set) && tolerance < ROUGH_TOLERANCE / 1000) {
        LG_CHECK(
            solve_and_enlarge(set, candidates, ROUGH_TOLERANCE, LG_SUPPORT, CONTINUATION_SHARE));
        LG_CHECK(shrink(set, candidates));
    }
    return solve_and_enlarge(set, candidates, tolerance, LG_OPTIMUM, 0);
}

logit_status_t lg_working_set_solve_roughly(lg_working_set_t *set, double lambda)
{
    LG_CHECK(lg_drop_duplicate_columns(set, false));
    if (count_kkt_violators(set, set->eligible, lambda * (1 + CONTINUATION_TOLERANCE)))
        LG_CHECK(choose_working_set(set, set->eligible, lambda, false));
    LG_CHECK(extrapolate(set, lambda));
    return solve_and_enlarge(set, set->eligible, CONTINUATION_TOLERANCE, LG_SUPPORT,
                             uses_sparse_products(set) ? CONTINUATION_SHARE : 0);
}

logit_status_t lg_working_set_polish(lg_working_set_t *set)
{
    LG_CHECK(lg_proximal_polish(&set->fit));
    copy_from_fit(set);
    return LOGIT_OK;
}
