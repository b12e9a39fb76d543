/* H^-1 M H^-1, where M sums the squares of independent scores (White 1980; Liang and Zeger 1986;
 * MacKinnon and White 1985 for HC1 and HC3). */
#include "solve/sandwich.h"

#include "math/linalg.h"
#include "solve/influence.h"

#include <math.h>
#include <string.h>

/* With few clusters M is singular, and a pivot of this share is rounding. */
static const double SINGULAR = 1e-12;

typedef struct {
    lg_search_t *search;
    lg_row_facts_t facts;
    const int32_t *clusters;
    double *totals; /* the score of each cluster */
    double *meat;
} sandwich_t;

/* At log odds of 0 a row's curvature is a quarter of its weight, so a pass sums any Gram matrix. */
static logit_status_t sum_squared_scores(sandwich_t *sandwich, bool discount)
{
    lg_search_t *search = sandwich->search;
    const lg_rows_t *rows = search->passer.sweeper.rows;
    const lg_row_facts_t *facts = &sandwich->facts;
    double *weights = facts->residuals, *zeros = facts->log_odds, *origin;
    for (int64_t i = 0; i < rows->n; i++) {
        const double weight = lg_rows_weight(rows, i);
        const double rest =
            discount ? 1 - facts->curvatures[i] / fmax(weight, 1) * facts->variances[i] : 1;
        if (rest < 1e-8)
            return lg_fail(LOGIT_ERR_BAD_VALUE,
                           "row %lld alone decides a coefficient (its leverage is 1), so HC3 is "
                           "undefined; simplify the model",
                           (long long)lg_rows_place(rows, i) + 1);
        weights[i] = 4 * (facts->residuals[i] / weight) * facts->residuals[i] / (rest * rest);
        zeros[i] = 0;
    }
    LG_CHECK(LG_TAKE_ZEROED(search->arena, origin, search->basis.width));
    lg_rows_t level = *rows;
    level.outcomes = (lg_outcomes_t){zeros, weights};
    search->passer.sweeper.rows = &level;
    const logit_status_t status =
        lg_pass(&search->passer, &(lg_request_t){origin, .hessian = LG_EXACT_HESSIAN});
    search->passer.sweeper.rows = rows;
    sandwich->meat = search->passer.sums.hessian;
    return status;
}

static logit_status_t add_to_clusters(void *context, const lg_visit_t *visit)
{
    const sandwich_t *sandwich = context;
    const lg_rows_t *rows = sandwich->search->passer.sweeper.rows;
    const int64_t width = visit->block.width;
    for (int64_t i = 0; i < visit->block.n_rows; i++) {
        const int64_t cluster = sandwich->clusters[lg_rows_place(rows, visit->first + i)];
        lg_add_scaled(width, sandwich->facts.residuals[visit->first + i],
                      visit->block.z + i * width, sandwich->totals + cluster * width);
    }
    return LOGIT_OK;
}

static logit_status_t count_clusters(const sandwich_t *sandwich, int64_t *n_codes, double *n_used)
{
    const lg_rows_t *rows = sandwich->search->passer.sweeper.rows;
    bool *used;
    *n_codes = 0;
    for (int64_t i = 0; i < rows->n; i++)
        *n_codes = LG_MAX(*n_codes, sandwich->clusters[lg_rows_place(rows, i)] + 1);
    LG_CHECK(LG_TAKE_ZEROED(sandwich->search->arena, used, *n_codes));
    for (int64_t i = 0; i < rows->n; i++) used[sandwich->clusters[lg_rows_place(rows, i)]] = true;
    *n_used = 0;
    for (int64_t g = 0; g < *n_codes; g++) *n_used += used[g];
    if (*n_used > 1) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE, "every row is in one cluster, and at least two are needed");
}

static logit_status_t sum_squared_totals(sandwich_t *sandwich, double *n_clusters)
{
    enum { DEPTH = 64 };
    lg_search_t *search = sandwich->search;
    const int64_t width = search->basis.width;
    int64_t n_codes;
    double *panels, ones[DEPTH];
    LG_CHECK(count_clusters(sandwich, &n_codes, n_clusters));
    LG_CHECK(LG_TAKE_ZEROED(search->arena, sandwich->totals, n_codes * width));
    LG_CHECK(LG_TAKE_ZEROED(search->arena, sandwich->meat, width * width));
    LG_CHECK(LG_TAKE(search->arena, panels, lg_gram_panel_doubles(width, DEPTH)));
    lg_sweeper_t serial = search->passer.sweeper; /* any block may add to any cluster */
    serial.workers = 1;
    LG_CHECK(lg_sweep(&serial, add_to_clusters, NULL, sandwich));

    lg_gram_t gram = {search->basis.k, width, sandwich->meat, panels, DEPTH};
    for (int m = 0; m < DEPTH; m++) ones[m] = 1;
    for (int64_t g = 0; g < n_codes; g += DEPTH)
        lg_gram()->add(
            &gram, &(lg_block_t){LG_MIN(DEPTH, n_codes - g), width, sandwich->totals + g * width},
            ones);
    lg_gram()->flush(&gram);
    return LOGIT_OK;
}

/* With M = K K', the vectors are the columns of H^-1 K. */
static logit_status_t wrap(const sandwich_t *sandwich, double correction)
{
    lg_search_t *search = sandwich->search;
    const int64_t k = search->basis.k, width = search->basis.width;
    double *root, *vectors;
    LG_CHECK(LG_TAKE(search->arena, root, k * width));
    LG_CHECK(LG_TAKE_ZEROED(search->arena, vectors, k * width));
    lg_cholesky(k, sandwich->meat, width, SINGULAR, root);
    for (int64_t m = 0; m < k; m++) {
        double *vector = vectors + m * width;
        for (int64_t j = m; j < k; j++) vector[j] = sqrt(correction) * root[j * width + m];
        lg_solve_cholesky(k, search->factor, width, vector);
    }
    search->factor = vectors;
    return LOGIT_OK;
}

logit_status_t lg_covariance_root(lg_search_t *search, lg_covariance_t kind,
                                  const int32_t *clusters, double *n_clusters)
{
    if (kind == LG_FISHER) {
        /* The inverse of L L' has the rows of L's inverse as the columns of a root. */
        lg_invert_lower(search->basis.k, search->factor, search->basis.width);
        return LOGIT_OK;
    }
    const double n = search->passer.sweeper.rows->tally.observations;
    const double rank = (double)lg_basis_size(&search->basis);
    if (n <= rank)
        return lg_fail(
            LOGIT_ERR_BAD_VALUE,
            "a robust covariance needs more observations than the %.0f coefficients, and "
            "there are %g; a weight counts as that many, and a row of trials as one",
            rank, n);
    sandwich_t sandwich = {search, .clusters = clusters};
    LG_CHECK(lg_row_facts(search, kind == LG_HC3, &sandwich.facts));
    if (!clusters) {
        LG_CHECK(sum_squared_scores(&sandwich, kind == LG_HC3));
        return wrap(&sandwich, kind == LG_HC1 ? n / (n - rank) : 1);
    }
    LG_CHECK(sum_squared_totals(&sandwich, n_clusters));
    return wrap(&sandwich,
                *n_clusters / (*n_clusters - 1) * (kind == LG_HC1 ? (n - 1) / (n - rank) : 1));
}
