#include "solve/firth.h"

#include "math/linalg.h"
#include "solve/condition.h"

#include <math.h>
#include <string.h>

enum { MAX_SUSPECTS = 12, MAX_STARTS = 2 * MAX_SUSPECTS + 3, MAX_ROUNDS = 10 };

/* A row bends the objective the wrong way only if the variance of its log odds is over 2. Half of
 * that allows for its being larger elsewhere. */
static const double SUSPECT_VARIANCE = 1;

/* A start is tried if a quadratic model puts it no further than this above the optimum. */
static const double WITHIN_REACH = 5;

static const double NOTABLE_LEVERAGE = 0.15, ROUGH_GOAL = 1e-7, SAME_VALUE = 1e-6;

static double row_size(const lg_rows_t *rows, int64_t i)
{
    return lg_rows_weight(rows, i) * lg_rows_trials(rows, i);
}

static double leverage_of(const lg_descent_t *descent, int64_t i)
{
    const double e = exp(-fabs(descent->log_odds[i]));
    return row_size(descent->search->passer.sweeper.rows, i) * e / ((1 + e) * (1 + e)) *
           descent->variances[i];
}

/* Of bringing a row's log odds to 0: the loss, less the gain in information. */
static double cost_of_centring(const lg_descent_t *descent, int64_t i, double variance)
{
    const double eta = descent->log_odds[i];
    const double size = row_size(descent->search->passer.sweeper.rows, i);
    return (eta * eta / variance - log1p(size * descent->variances[i] / 4)) / 2;
}

/* The distinct rows that are the most uncertain, among those that could make another optimum. */
static int find_suspects(const lg_descent_t *descent, int64_t suspects[MAX_SUSPECTS + 1])
{
    const double *variances = descent->variances;
    int count = 0;
    for (int64_t i = 0; i < descent->search->passer.sweeper.rows->n; i++) {
        if (variances[i] < SUSPECT_VARIANCE) continue;
        if (cost_of_centring(descent, i, variances[i]) > WITHIN_REACH &&
            leverage_of(descent, i) < NOTABLE_LEVERAGE)
            continue;
        int at = 0;
        while (at < count && variances[suspects[at]] > variances[i]) at++;
        if (at < count && variances[suspects[at]] == variances[i] &&
            descent->log_odds[suspects[at]] == descent->log_odds[i])
            continue;
        memmove(suspects + at + 1, suspects + at, (size_t)(count - at) * sizeof *suspects);
        suspects[at] = i;
        count = LG_MIN(count + 1, MAX_SUSPECTS);
    }
    return count;
}

typedef struct {
    lg_descent_t *descent;
    int n_starts;
    double *starts, *best;
    double *row; /* a block of LG_PAD rows, and as many spare numbers */
} exploration_t;

static void add_start(exploration_t *exploration, double length, const double *direction)
{
    const lg_search_t *search = exploration->descent->search;
    double *start = exploration->starts + exploration->n_starts++ * search->basis.width;
    memcpy(start, search->beta, (size_t)search->basis.width * sizeof *start);
    lg_add_scaled(search->basis.k, length, direction, start);
    lg_basis_unmix(&search->basis, start);
}

/* One start brings the row to a risk of 1/2; the other sends it to where it tells nothing. */
static void add_starts_for_row(exploration_t *exploration, int64_t i)
{
    lg_descent_t *descent = exploration->descent;
    const lg_basis_t *basis = &descent->search->basis;
    const lg_rows_t *rows = descent->search->passer.sweeper.rows;
    double *direction = exploration->row;
    lg_basis_load(basis, rows, i, &(lg_block_t){1, basis->width, direction},
                  direction + LG_PAD * basis->width);
    const double variance = lg_descent_solve(descent, direction);
    const double eta = descent->log_odds[i], leverage = leverage_of(descent, i);
    if (!(variance > SUSPECT_VARIANCE / 4)) return; /* what is held pins it */
    if (fabs(eta) > 1.5 && cost_of_centring(descent, i, variance) < WITHIN_REACH)
        add_start(exploration, -eta / variance, direction);
    if (leverage < NOTABLE_LEVERAGE) return;
    const double far = fabs(eta) + 3 - log(fmax(1 - leverage, 1e-8));
    add_start(exploration, ((lg_rows_has_event(rows, i) ? far : -far) - eta) / variance, direction);
}

/* Optima under separation differ mostly in their steepness. */
static void add_scaled_starts(exploration_t *exploration)
{
    const lg_descent_t *descent = exploration->descent;
    const int64_t k = descent->search->basis.k, width = descent->search->basis.width;
    double *ray = exploration->row;
    memcpy(ray, descent->search->beta, (size_t)k * sizeof *ray);
    for (int64_t at = 0; at < descent->n_held * width; at += width)
        lg_add_scaled(k, -lg_dot(k, descent->normals + at, ray), descent->tangents + at, ray);
    add_start(exploration, -1, ray);
    add_start(exploration, 1, ray);
    add_start(exploration, 4, ray);
}

static void remember(const lg_descent_t *descent, lg_optima_t *optima)
{
    if (!optima || optima->count == LG_MAX_OPTIMA) return;
    const int64_t k = descent->search->basis.k, width = descent->search->basis.width;
    double *point = optima->points + optima->count * width;
    lg_descent_save(descent, point);
    for (int m = 0; m < optima->count; m++) {
        double apart = 0, size = 1;
        for (int64_t j = 0; j < k; j++) {
            apart += fabs(point[j] - optima->points[m * width + j]);
            size += fabs(point[j]);
        }
        if (apart < 0.02 * size && fabs(descent->value - optima->values[m]) < 1e-3) return;
    }
    optima->values[optima->count++] = descent->value;
}

/* Lowers `*best_value`, and moves `best`, if any start leads to a better optimum. */
static logit_status_t try_starts(const exploration_t *exploration, lg_optima_t *optima,
                                 double *best_value)
{
    lg_descent_t *descent = exploration->descent;
    for (int m = 0; m < exploration->n_starts; m++) {
        logit_status_t status =
            lg_descent_visit(descent, exploration->starts + m * descent->search->basis.width);
        if (status == LOGIT_OK) status = lg_descent_settle(descent, ROUGH_GOAL);
        if (status == LOGIT_ERR_NOT_CONVERGED) continue; /* a wild start proves nothing */
        LG_CHECK(status);
        remember(descent, optima);
        if (descent->value > *best_value - SAME_VALUE - lg_descent_noise(descent)) continue;
        *best_value = descent->value;
        lg_descent_save(descent, exploration->best);
    }
    return LOGIT_OK;
}

logit_status_t lg_explore(lg_descent_t *descent, double goal, lg_optima_t *optima)
{
    const int64_t width = descent->search->basis.width;
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    exploration_t exploration = {descent};
    bool improved = descent->firth;
    remember(descent, optima);
    for (int round = 0; improved && round < MAX_ROUNDS; round++) {
        int64_t suspects[MAX_SUSPECTS + 1];
        const int n_suspects = find_suspects(descent, suspects);
        if (!n_suspects) break;
        LG_TRY(LG_TAKE(&arena, exploration.starts, MAX_STARTS * width));
        LG_TRY(LG_TAKE(&arena, exploration.best, width));
        LG_TRY(LG_TAKE(&arena, exploration.row, LG_PAD * (width + 1)));
        exploration.n_starts = 0;
        for (int m = 0; m < n_suspects; m++) add_starts_for_row(&exploration, suspects[m]);
        if (!exploration.n_starts) break;
        add_scaled_starts(&exploration);

        const double value = descent->value;
        double best_value = value;
        lg_descent_save(descent, exploration.best);
        LG_TRY(try_starts(&exploration, optima, &best_value));
        LG_TRY(lg_descent_visit(descent, exploration.best));
        LG_TRY(lg_descent_settle(descent, goal));
        improved = best_value < value;
    }
done:
    lg_arena_free(&arena);
    return status;
}

logit_status_t lg_firth_finish(lg_descent_t *descent, lg_optima_t *optima)
{
    lg_search_t *search = descent->search;
    const double goal = 1e-20 + 1e-26 * search->passer.sums.curvature;
    LG_CHECK(lg_descent_settle(descent, goal));
    const int64_t iterations = search->iterations;
    LG_CHECK(lg_explore(descent, goal, optima));
    search->iterations = iterations;
    return LOGIT_OK;
}

logit_status_t lg_firth(const lg_rows_t *rows, bool intercept, const lg_null_fit_t *null,
                        const double *start, lg_team_t *team, lg_arena_t *arena,
                        lg_search_t *search, lg_descent_t *descent, lg_optima_t *optima)
{
    if (rows->x.p > LG_MAX_NEWTON_COLUMNS)
        return lg_fail(LOGIT_ERR_LIMIT, "there are %lld columns; Firth's method takes at most %d",
                       (long long)rows->x.p, LG_MAX_NEWTON_COLUMNS);
    LG_CHECK(lg_search_new(rows, intercept, team, arena, search));
    search->beta[0] = null->intercept;
    LG_CHECK(lg_search_measure(search, LG_EXACT_HESSIAN, 0));
    if (lg_search_factor(search, lg_full_rank_tolerance(search))) LG_CHECK(lg_decide_rank(search));
    *optima = (lg_optima_t){0};
    LG_CHECK(LG_TAKE(arena, optima->points, LG_MAX_OPTIMA * search->basis.width));
    LG_CHECK(lg_descent_new(search, true, descent));
    if (start) {
        /* As a step, so that a poor guess is cut short. */
        double share;
        memcpy(search->step, start, (size_t)search->basis.k * sizeof *start);
        lg_basis_from_original(&search->basis, search->step);
        lg_add_scaled(search->basis.k, -1, search->beta, search->step);
        LG_CHECK(lg_descent_move(descent, descent->value + 1, &share));
        descent->n_pairs = 0;
    }
    return lg_firth_finish(descent, optima);
}

logit_status_t lg_refit_intercept(lg_descent_t *descent)
{
    lg_search_t *search = descent->search;
    lg_rows_t rows = *search->passer.sweeper.rows;
    lg_null_fit_t shift;
    double *point;
    LG_CHECK(LG_TAKE(search->arena, point, search->basis.width));
    rows.outcomes.offset = descent->log_odds;
    LG_CHECK(lg_fit_null(&rows, true, search->passer.sweeper.team, &shift));
    lg_descent_save(descent, point);
    point[0] += shift.intercept;
    return lg_descent_visit(descent, point);
}
