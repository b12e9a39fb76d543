/* H^-1 M H^-1, where M sums the squares of independent scores (White 1980; Liang and Zeger 1986;
 * MacKinnon and White 1985 for HC1 and HC3; Binder 1983 for sampling weights). */
#include "solve/covariance/sandwich.h"

#include "data/sampling_design.h"
#include "math/linalg.h"
#include "rows/polytomous_rows.h"
#include "solve/covariance/ordinal_sandwich.h"
#include "solve/covariance/unknown_variance.h"
#include "solve/mle/influence.h"
#include "solve/mle/rank.h"
#include "solve/mle/working_correlation.h"

#include <math.h>
#include <string.h>

/* 1 / (1 - leverage)^2 for each row, or for each copy of it if weights are frequencies. */
static logit_status_t hc3_inflation(const lg_newton_state_t *state, lg_meat_t unit,
                                    const double **out)
{
    const lg_rows_t *rows = state->objective.sweeper.rows;
    lg_row_diagnostics_t facts;
    LG_CHECK(lg_row_diagnostics(state, true, &facts));
    for (int64_t i = 0; i < rows->n; i++) {
        const double trials = unit == LG_MEAT_OF_TRIALS ? lg_rows_trials(rows, i) : 1;
        const double copies =
            unit == LG_MEAT_OF_ROWS ? 1 : fmax(lg_rows_weight(rows, i) * trials, 1);
        const double rest = 1 - facts.curvatures[i] / copies * facts.variances[i];
        if (rest < 1e-8)
            return lg_fail(LOGIT_ERR_BAD_VALUE,
                           "row %lld alone decides a coefficient (its leverage is 1), so HC3 is "
                           "undefined; simplify the model",
                           (long long)lg_rows_place(rows, i) + 1);
        facts.variances[i] = 1 / (rest * rest);
    }
    *out = facts.variances;
    return LOGIT_OK;
}

static logit_status_t sum_over_rows(lg_newton_state_t *state, lg_covariance_t kind, lg_meat_t unit,
                                    double **meat)
{
    lg_request_t request = {state->beta, .hessian = LG_EXACT_HESSIAN, .meat = unit};
    if (kind == LG_HC3) LG_CHECK(hc3_inflation(state, unit, &request.inflation));
    *meat = state->objective.sums.hessian;
    return lg_evaluate_objective(&state->objective, &request);
}

static logit_status_t sum_over_clusters(lg_newton_state_t *state,
                                        const lg_cluster_influence_t *clusters, double **meat)
{
    enum { DEPTH = 64 };
    const int64_t width = clusters->width;
    double *panels, ones[DEPTH];
    if (clusters->count < 2)
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       "every row is in one cluster, and at least two are needed");
    LG_CHECK(LG_TAKE_ZEROED(state->arena, *meat, width * width));
    LG_CHECK(LG_TAKE(state->arena, panels, lg_gram_panel_doubles(width, DEPTH)));
    lg_gram_t gram = {clusters->k, width, *meat, panels, DEPTH};
    for (int m = 0; m < DEPTH; m++) ones[m] = 1;
    for (int64_t g = 0; g < clusters->count; g += DEPTH) {
        const lg_block_t block = {LG_MIN(DEPTH, clusters->count - g), width,
                                  clusters->vectors + g * width};
        lg_gram()->add(&gram, &block, ones);
    }
    lg_gram()->flush(&gram);
    return LOGIT_OK;
}

logit_status_t lg_strata_of_units(const lg_rows_t *rows, const int32_t *clusters,
                                  const int32_t *strata, lg_arena_t *arena, int64_t *count,
                                  int32_t **out)
{
    *count = 0;
    for (int64_t i = 0; i < rows->n; i++)
        *count = LG_MAX(*count, lg_rows_unit(rows, clusters, i) + 1);
    LG_CHECK(LG_TAKE(arena, *out, *count));
    for (int64_t u = 0; u < *count; u++) (*out)[u] = -1;
    for (int64_t i = 0; i < rows->n; i++)
        (*out)[lg_rows_unit(rows, clusters, i)] = strata[lg_rows_place(rows, i)];
    return LOGIT_OK;
}

/* The work on a sandwich whose meat is summed unit by unit. */
typedef struct {
    lg_unit_rows_t grouped;
    lg_cluster_influence_t influence;
    int32_t *strata; /* of each unit, in a survey */
    double *room;    /* of lg_center_totals() */
} by_unit_t;

static double center_in_strata(const lg_sampling_design_t *survey, const by_unit_t *work)
{
    const lg_cluster_influence_t *scores = &work->influence;
    const lg_unit_totals_t totals = {scores->count, scores->width, work->strata, scores->vectors};
    return (double)lg_center_totals(survey, totals, work->room);
}

static logit_status_t find_strata(lg_newton_state_t *state, lg_units_t units, by_unit_t *work)
{
    int64_t n_codes;
    LG_CHECK(lg_strata_of_units(state->objective.sweeper.rows, units.clusters, units.strata,
                                state->arena, &n_codes, &work->strata));
    for (int64_t code = 0, u = 0; code < n_codes; code++)
        if (work->strata[code] >= 0) work->strata[u++] = work->strata[code];
    return LG_TAKE(state->arena, work->room,
                   lg_centering_room(units.survey, work->influence.width));
}

/* The thresholds' scores are too many to be centred. Centring is symmetric, so the units' vectors
 * take it twice instead; and a stratum's own total comes off the sum of its units' squares. */
static logit_status_t weigh_threshold_scores(const lg_ordinal_sandwich_t *ordinal,
                                             const lg_sampling_design_t *survey,
                                             const by_unit_t *work, lg_ordinal_meat_t *meat)
{
    lg_arena_t *arena = ordinal->ordinal.scores.state->arena;
    const int64_t count = work->grouped.count, n = work->grouped.rows.n;
    const double *multipliers = work->room;
    double *of_units, *of_strata;
    int32_t *strata;
    LG_CHECK(LG_TAKE(arena, of_units, count));
    for (int64_t u = 0; u < count; u++) of_units[u] = survey ? multipliers[work->strata[u]] : 1;
    meat->units = (lg_score_groups_t){count, ordinal->unit_of, of_units};
    if (!survey) return LOGIT_OK;
    center_in_strata(survey, work);
    LG_CHECK(LG_TAKE(arena, of_strata, survey->n_strata));
    LG_CHECK(LG_TAKE(arena, strata, n));
    for (int64_t h = 0; h < survey->n_strata; h++) {
        const double size = (double)survey->strata[h].n_units;
        of_strata[h] = size > 1 ? -multipliers[h] / size : 0;
    }
    for (int64_t i = 0; i < n; i++) strata[i] = work->strata[ordinal->unit_of[i]];
    meat->strata = (lg_score_groups_t){survey->n_strata, strata, of_strata};
    return LOGIT_OK;
}

/* With M = K K' and H = L L', the vectors are the columns of H^-1 K; or of L'^-1 K, if M is of
 * whitened scores. */
static logit_status_t multiply_by_bread(const lg_newton_state_t *state, const double *meat,
                                        bool whitened, double correction, double **out)
{
    const int64_t k = state->basis.k, width = state->basis.width;
    double *root;
    LG_CHECK(LG_TAKE(state->arena, root, k * width));
    LG_CHECK(LG_TAKE_ZEROED(state->arena, *out, k * width));
    lg_cholesky(k, meat, width, LG_SINGULAR_MEAT, root);
    for (int64_t m = 0; m < k; m++) {
        double *vector = *out + m * width;
        for (int64_t j = m; j < k; j++) vector[j] = sqrt(correction) * root[j * width + m];
        (whitened ? lg_solve_upper : lg_solve_cholesky)(k, state->factor, width, vector);
        lg_basis_to_original(&state->basis, vector);
    }
    return LOGIT_OK;
}

/* The inverse of L L' has the rows of L's inverse as the columns of a root. */
static double *invert_information(lg_newton_state_t *state)
{
    const lg_basis_t *basis = &state->basis;
    lg_invert_lower(basis->k, state->factor, basis->width);
    for (int64_t m = 0; m < basis->k; m++)
        lg_basis_to_original(basis, state->factor + m * basis->width);
    return state->factor;
}

/* `n` observations in `n_units` units, which are those observations unless there are clusters. */
static double correction(lg_covariance_t kind, lg_units_t units, double n, double n_units,
                         double rank)
{
    const double n_sampled = n_units + (double)units.n_absent;
    switch (kind) {
    case LG_HC0: return units.clusters ? n_units / (n_units - 1) : 1;
    case LG_HC1: return n_units / (n_units - 1) * (n - 1) / (n - rank);
    case LG_JACKKNIFE: return (n_units - 1) / n_units;
    case LG_LINEARIZED: return units.survey ? 1 : n_sampled / (n_sampled - 1);
    default: return 1;
    }
}

/* As in glm, a family's bread is the expected information. Newton's method ended with the observed,
 * which an ordinal model keeps; but its thresholds must catch up with the last step. */
static logit_status_t factor_bread(lg_newton_state_t *state)
{
    const lg_family_t *family = state->objective.sweeper.rows->family;
    if (!lg_rows_are_ordinal(state->objective.sweeper.rows)) {
        if (family->fisher_loss == family->loss || state->objective.expected) return LOGIT_OK;
        state->objective.expected = true;
    }
    LG_CHECK(lg_newton_evaluate(state, LG_EXACT_HESSIAN, 0));
    if (!lg_newton_factor(state, LG_WEAK_PIVOT / 10)) return LOGIT_OK;
    return lg_recondition(state, state->trial);
}

/* Without clusters, what is independent. */
static lg_meat_t choose_meat(const lg_newton_state_t *state, lg_units_t units, double *n)
{
    const lg_rows_t *rows = state->objective.sweeper.rows;
    /* Poisson's sandwich stands in for the binomial variance, so a table must give what its
     * subjects would. So must GEE. */
    const bool by_trial =
        rows->tally.trials != (double)rows->n && (!rows->family->binomial || state->working);
    *n = units.sampled ? (double)rows->n
         : by_trial    ? lg_rows_total(rows)
                       : rows->tally.observations;
    return units.sampled ? LG_MEAT_OF_ROWS : by_trial ? LG_MEAT_OF_TRIALS : LG_MEAT_OF_COPIES;
}

/* Thresholds that are too many for the jackknife to move singly count as a shift and a stretch. */
static double count_coefficients(const lg_newton_state_t *state, lg_covariance_t kind)
{
    const lg_rows_t *rows = state->objective.sweeper.rows;
    const int64_t n_thresholds =
        lg_rows_are_ordinal(rows) && kind == LG_HC1 ? rows->levels->levels.count - 1 : 1;
    return (double)(lg_basis_size(&state->basis) - 1 +
                    (n_thresholds > LG_MOST_FREE_THRESHOLDS ? 2 : n_thresholds));
}

static logit_status_t take_sandwich(lg_newton_state_t *state, lg_covariance_t kind,
                                    lg_units_t units, lg_covariance_root_t *out)
{
    const lg_rows_t *rows = state->objective.sweeper.rows;
    const bool is_ordinal = lg_rows_are_ordinal(rows);
    const double rank = count_coefficients(state, kind);
    double n, *meat = NULL;
    const lg_meat_t unit = choose_meat(state, units, &n);
    if (n <= rank)
        return lg_fail(
            LOGIT_ERR_BAD_VALUE,
            "a robust covariance needs more observations than the %.0f coefficients, and "
            "there are %g; a frequency weight counts as that many, and a row of trials "
            "as one",
            rank, n);
    /* HC3 is the jackknife of single rows, which for a family's has a closed form. */
    const bool jackknife =
        kind == LG_JACKKNIFE || (kind == LG_HC3 && (is_ordinal || state->basis.columns));
    const bool by_unit = units.clusters || units.survey || jackknife || is_ordinal;
    /* Among a family's single rows, only one of several trials can be fitted exactly. */
    const bool grouped = rows->tally.trials != (double)rows->n && unit != LG_MEAT_OF_TRIALS;
    lg_ordinal_sandwich_t ordinal;
    lg_unit_scores_t *scores = &ordinal.ordinal.scores;
    by_unit_t work = {0};
    if (by_unit || grouped)
        LG_CHECK(lg_group_by_unit(state->working ? &state->working->clusters.rows : rows,
                                  units.clusters, state->arena, &work.grouped));
    work.grouped.are_copies = by_unit && !units.clusters && !units.sampled;
    LG_CHECK(is_ordinal
                 ? lg_ordinal_influence(state, &work.grouped, jackknife, &ordinal, &work.influence)
                 : lg_unit_scores_of(state, scores));
    if (!is_ordinal && (by_unit || grouped))
        LG_CHECK(lg_cluster_influence(scores, &work.grouped, jackknife ? LG_STEPS : LG_SCORES,
                                      &work.influence));
    if (!rows->family->binomial)
        LG_CHECK(lg_add_reach_of_events(state, scores, &work.influence.reach));
    LG_CHECK(lg_find_unknown(scores, work.influence.reach, units.clusters ? &work.grouped : NULL,
                             &out->unknown));

    if (units.survey) {
        LG_CHECK(find_strata(state, units, &work));
        out->n_strata = center_in_strata(units.survey, &work);
    }
    LG_CHECK(by_unit ? sum_over_clusters(state, &work.influence, &meat)
                     : sum_over_rows(state, kind, unit, &meat));
    const double n_units = units.clusters ? (out->n_clusters = (double)work.grouped.count) : n;
    const double times = correction(kind, units, n, n_units, rank);
    /* Every equation is estimated from all the units. */
    const double spent =
        (double)lg_basis_size(&state->basis) / (double)lg_basis_n_equations(&state->basis);
    out->df = kind == LG_JACKKNIFE ? n_units - 1
              : units.sampled      ? fmax(n_units - fmax(out->n_strata - 1, 0) - spent, 0)
                                   : INFINITY;
    if (!is_ordinal) return multiply_by_bread(state, meat, by_unit, times, &out->vectors);
    lg_ordinal_meat_t whole = {meat, &work.influence, .correction = times};
    LG_CHECK(weigh_threshold_scores(&ordinal, units.survey, &work, &whole));
    return lg_ordinal_root(&ordinal, &whole, out);
}

logit_status_t lg_covariance_root(lg_newton_state_t *state, lg_covariance_t kind, lg_units_t units,
                                  lg_covariance_root_t *out)
{
    *out = (lg_covariance_root_t){state->basis.k, state->basis.width, .n_clusters = NAN,
                                  .df = INFINITY};
    LG_CHECK(factor_bread(state));
    if (kind != LG_FISHER) return take_sandwich(state, kind, units, out);
    out->vectors = invert_information(state);
    return LOGIT_OK;
}
