#include "solve/firth.h"

#include "base/random.h"
#include "math/linalg.h"
#include "solve/condition.h"

#include <math.h>
#include <string.h>

enum { MAX_SUSPECTS = 12, FEW_RANDOM_STARTS = 4, RANDOM_STARTS = 40, MAX_ROUNDS = 10 };
enum { MAX_STARTS = 2 * MAX_SUSPECTS + 3 + RANDOM_STARTS };

/* A row bends the objective the wrong way only if the variance of its log odds is over 2. Half of
 * that allows for its being larger elsewhere. */
static const double SUSPECT_VARIANCE = 1;

/* A start is tried if a quadratic model puts it no further than this above the optimum. */
static const double WITHIN_REACH = 5;

static const double NOTABLE_LEVERAGE = 0.15, FAR = 5, ROUGH_GOAL = 1e-7, SAME_VALUE = 1e-6;

static double row_size(const lg_rows_t *rows, int64_t i)
{
    return lg_rows_weight(rows, i) * lg_rows_trials(rows, i);
}

static double leverage_of(const lg_minimiser_t *minimiser, int64_t i)
{
    const double e = exp(-fabs(minimiser->log_odds[i]));
    return row_size(minimiser->search->passer.sweeper.rows, i) * e / ((1 + e) * (1 + e)) *
           minimiser->variances[i];
}

/* Of bringing a row's log odds to 0: the loss, less the gain in information. */
static double cost_of_centring(const lg_minimiser_t *minimiser, int64_t i)
{
    const double eta = minimiser->log_odds[i], variance = minimiser->variances[i];
    const double size = row_size(minimiser->search->passer.sweeper.rows, i);
    return (eta * eta / variance - log1p(size * variance / 4)) / 2;
}

/* The rows with the lowest keys. Rows with the same key are taken to be copies. */
typedef struct {
    int count;
    int64_t rows[MAX_SUSPECTS + 1];
    double keys[MAX_SUSPECTS + 1];
} suspects_t;

static void consider(suspects_t *suspects, int64_t row, double key)
{
    int at = 0;
    while (at < suspects->count && suspects->keys[at] < key) at++;
    if (at < suspects->count && suspects->keys[at] == key) return;
    for (int m = suspects->count; m > at; m--) {
        suspects->rows[m] = suspects->rows[m - 1];
        suspects->keys[m] = suspects->keys[m - 1];
    }
    suspects->rows[at] = row;
    suspects->keys[at] = key;
    suspects->count = LG_MIN(suspects->count + 1, MAX_SUSPECTS);
}

typedef struct {
    lg_minimiser_t *minimiser;
    lg_optima_t *optima;
    lg_random_t random;
    bool rugged; /* a second optimum has been met */
    int n_starts;
    double *starts, *best, best_value;
    double *row; /* a block of LG_PAD rows, and as many spare numbers */
} exploration_t;

static void add_start(exploration_t *exploration, double length, const double *direction)
{
    const lg_search_t *search = exploration->minimiser->search;
    double *start = exploration->starts + exploration->n_starts++ * search->basis.width;
    memcpy(start, search->beta, (size_t)search->basis.width * sizeof *start);
    lg_add_scaled(search->basis.k, length, direction, start);
    lg_basis_unmix(&search->basis, start);
}

/* The start that takes a row to these log odds at the least cost. */
static void add_start_for_row(exploration_t *exploration, int64_t i, double log_odds)
{
    lg_minimiser_t *minimiser = exploration->minimiser;
    const lg_basis_t *basis = &minimiser->search->basis;
    double *direction = exploration->row;
    lg_basis_load(basis, minimiser->search->passer.sweeper.rows, i,
                  &(lg_block_t){1, basis->width, direction}, direction + LG_PAD * basis->width);
    const double variance = lg_minimiser_solve(minimiser, direction);
    if (variance > SUSPECT_VARIANCE / 4) /* or what is held pins it */
        add_start(exploration, (log_odds - minimiser->log_odds[i]) / variance, direction);
}

/* Rows that tell little are brought to a risk of 1/2, and those that tell much are sent far off. */
static void add_starts_for_rows(exploration_t *exploration)
{
    const lg_minimiser_t *minimiser = exploration->minimiser;
    const lg_rows_t *rows = minimiser->search->passer.sweeper.rows;
    suspects_t silent = {0}, loud = {0};
    for (int64_t i = 0; i < rows->n; i++) {
        if (minimiser->variances[i] < SUSPECT_VARIANCE) continue;
        const double cost = cost_of_centring(minimiser, i), leverage = leverage_of(minimiser, i);
        if (cost < WITHIN_REACH && fabs(minimiser->log_odds[i]) > 2) consider(&silent, i, cost);
        if (leverage > NOTABLE_LEVERAGE) consider(&loud, i, -leverage);
    }
    for (int m = 0; m < silent.count; m++) add_start_for_row(exploration, silent.rows[m], 0);
    for (int m = 0; m < loud.count; m++) {
        const int64_t i = loud.rows[m];
        const double far = fabs(minimiser->log_odds[i]) + FAR - log(fmax(1 + loud.keys[m], 1e-8));
        add_start_for_row(exploration, i, lg_rows_has_event(rows, i) ? far : -far);
    }
}

/* Optima under separation differ mostly in their steepness. */
static void add_scaled_starts(exploration_t *exploration)
{
    const lg_minimiser_t *minimiser = exploration->minimiser;
    const int64_t k = minimiser->search->basis.k, width = minimiser->search->basis.width;
    double *ray = exploration->row;
    memcpy(ray, minimiser->search->beta, (size_t)k * sizeof *ray);
    for (int64_t at = 0; at < minimiser->n_held * width; at += width)
        lg_add_scaled(k, -lg_dot(k, minimiser->normals + at, ray), minimiser->tangents + at, ray);
    add_start(exploration, -1, ray);
    add_start(exploration, 1, ray);
    add_start(exploration, 4, ray);
}

/* A few standard errors away. Optima that differ in several rows at once are found only so. */
static void add_random_starts(exploration_t *exploration)
{
    lg_minimiser_t *minimiser = exploration->minimiser;
    const lg_search_t *search = minimiser->search;
    const int64_t k = search->basis.k, width = search->basis.width;
    double *direction = exploration->row, *noise = direction + width;
    for (int m = 0; m < RANDOM_STARTS; m++) {
        for (int64_t j = 0; j < k; j++) {
            noise[j] = 2 * lg_random_uniform(&exploration->random) - 1;
            direction[j] = lg_dot(j + 1, search->factor + j * width, noise);
        }
        const double square = lg_minimiser_solve(minimiser, direction);
        add_start(exploration, square > 1e-12 ? (3 + m % 4 * 2) / sqrt(square) : 0, direction);
    }
}

static void remember(const lg_minimiser_t *minimiser, lg_optima_t *optima)
{
    if (!optima || optima->count == LG_MAX_OPTIMA) return;
    const int64_t k = minimiser->search->basis.k, width = minimiser->search->basis.width;
    double *point = optima->points + optima->count * width;
    lg_minimiser_save(minimiser, point);
    for (int m = 0; m < optima->count; m++) {
        double apart = 0, size = 1;
        for (int64_t j = 0; j < k; j++) {
            apart += fabs(point[j] - optima->points[m * width + j]);
            size += fabs(point[j]);
        }
        if (apart < 0.02 * size && fabs(minimiser->value - optima->values[m]) < 1e-3) return;
    }
    optima->values[optima->count++] = minimiser->value;
}

/* A minimiser that has been very far out comes back with what it holds blurred by rounding. */
static bool has_slipped(const exploration_t *exploration)
{
    const lg_minimiser_t *minimiser = exploration->minimiser;
    const int64_t k = minimiser->search->basis.k, width = minimiser->search->basis.width;
    double *point = exploration->row;
    lg_minimiser_save(minimiser, point);
    for (int64_t m = 0; m < minimiser->n_held; m++) {
        double slip = 0, size = 0;
        for (int64_t j = 0; j < k; j++) {
            const double weight = minimiser->held[m * width + j];
            slip += weight * (point[j] - exploration->best[j]);
            size += fabs(weight) * (1 + fabs(exploration->best[j]));
        }
        if (!(fabs(slip) <= 1e-10 * size)) return true;
    }
    return false;
}

/* Moves the best point if some start leads to a better optimum. */
static logit_status_t try_starts(exploration_t *exploration, int first, int end)
{
    lg_minimiser_t *minimiser = exploration->minimiser;
    for (int m = first; m < end; m++) {
        logit_status_t status =
            lg_minimiser_visit(minimiser, exploration->starts + m * minimiser->search->basis.width);
        if (status == LOGIT_OK) status = lg_minimiser_settle(minimiser, ROUGH_GOAL);
        if (status == LOGIT_ERR_NOT_CONVERGED) continue; /* a wild start proves nothing */
        LG_CHECK(status);
        if (has_slipped(exploration)) continue;
        remember(minimiser, exploration->optima);
        const double gain = exploration->best_value - minimiser->value;
        exploration->rugged |= fabs(gain) > 1e-3;
        if (gain < SAME_VALUE + lg_minimiser_noise(minimiser)) continue;
        exploration->best_value = minimiser->value;
        lg_minimiser_save(minimiser, exploration->best);
    }
    return LOGIT_OK;
}

/* Starts from around the optimum where the minimiser is, and ends at the best one found. */
static logit_status_t explore_around(exploration_t *exploration, double goal)
{
    lg_minimiser_t *minimiser = exploration->minimiser;
    exploration->best_value = minimiser->value;
    exploration->n_starts = 0;
    add_starts_for_rows(exploration);
    if (!exploration->n_starts) return LOGIT_OK;
    add_scaled_starts(exploration);
    const int usual = exploration->n_starts + FEW_RANDOM_STARTS;
    add_random_starts(exploration);
    lg_minimiser_save(minimiser, exploration->best);
    LG_CHECK(try_starts(exploration, 0, usual));
    if (exploration->rugged) LG_CHECK(try_starts(exploration, usual, exploration->n_starts));
    LG_CHECK(lg_minimiser_visit(minimiser, exploration->best));
    return lg_minimiser_settle(minimiser, goal);
}

logit_status_t lg_explore(lg_minimiser_t *minimiser, double goal, lg_optima_t *optima)
{
    if (!minimiser->firth) return LOGIT_OK;
    const int64_t width = minimiser->search->basis.width;
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    exploration_t exploration = {minimiser, optima, lg_random_new(0, 0)};
    LG_TRY(LG_TAKE(&arena, exploration.starts, MAX_STARTS * width));
    LG_TRY(LG_TAKE(&arena, exploration.best, width));
    LG_TRY(LG_TAKE(&arena, exploration.row, LG_PAD * (width + 1)));
    remember(minimiser, optima);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        const double value = minimiser->value;
        LG_TRY(explore_around(&exploration, goal));
        if (exploration.best_value == value) break;
    }
done:
    lg_arena_free(&arena);
    return status;
}

logit_status_t lg_firth_finish(lg_minimiser_t *minimiser, lg_optima_t *optima)
{
    lg_search_t *search = minimiser->search;
    const double goal = 1e-20 + 1e-26 * search->passer.sums.curvature;
    LG_CHECK(lg_minimiser_settle(minimiser, goal));
    const int64_t iterations = search->iterations;
    LG_CHECK(lg_explore(minimiser, goal, optima));
    search->iterations = iterations;
    return LOGIT_OK;
}

logit_status_t lg_firth(const lg_rows_t *rows, bool intercept, const lg_null_fit_t *null,
                        const double *start, lg_team_t *team, lg_arena_t *arena,
                        lg_search_t *search, lg_minimiser_t *minimiser, lg_optima_t *optima)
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
    LG_CHECK(lg_minimiser_new(search, true, minimiser));
    if (start) {
        /* As a step, so that a poor guess is cut short. */
        double share;
        memcpy(search->step, start, (size_t)search->basis.k * sizeof *start);
        lg_basis_from_original(&search->basis, search->step);
        lg_add_scaled(search->basis.k, -1, search->beta, search->step);
        LG_CHECK(lg_minimiser_move(minimiser, minimiser->value + 1, &share));
        minimiser->n_pairs = 0;
    }
    return lg_firth_finish(minimiser, optima);
}

logit_status_t lg_refit_intercept(lg_minimiser_t *minimiser)
{
    lg_search_t *search = minimiser->search;
    lg_rows_t rows = *search->passer.sweeper.rows;
    lg_null_fit_t shift;
    double *point;
    LG_CHECK(LG_TAKE(search->arena, point, search->basis.width));
    rows.outcomes.offset = minimiser->log_odds;
    LG_CHECK(lg_fit_null(&rows, true, search->passer.sweeper.team, &shift));
    lg_minimiser_save(minimiser, point);
    point[0] += shift.intercept;
    return lg_minimiser_visit(minimiser, point);
}
