#include "solve/gradient.h"

#include "base/random.h"
#include "math/linalg.h"
#include "solve/terrain.h"

#include <math.h>
#include <string.h>

/* As shares of the objective at the start: a rise that rounding cannot explain, and one that the
 * noise of mini-batches should not. */
static const double ROUNDING = 1e-10, NOISE = 0.1;
enum { ROWS_PER_REPORT = 1 << 20 };

typedef struct {
    const lg_schedule_t *schedule;
    lg_terrain_t terrain;
    lg_surveyor_t validation;
    lg_sweeper_t stepper; /* on one thread, since each step needs the one before */
    lg_rows_t copy;       /* see copy_by_rows() */
    lg_basis_t copy_basis;
    double *beta;
    double *score; /* summed over as much of the mini-batch as has been seen */
    logit_table_t *history;
} walker_t;

/* Minus the gradient of the mean loss is `share` times `score`, which is left at 0. */
static void step(const walker_t *walker, double share, double *restrict score)
{
    const double rate = walker->schedule->rate, *restrict ridge = walker->terrain.ridge;
    double *restrict beta = walker->beta;
    for (int64_t j = 0, width = walker->terrain.basis.width; j < width; j++) {
        beta[j] += rate * (share * score[j] - ridge[j] * beta[j]);
        score[j] = 0;
    }
}

/* Adds the block's rows from `start` up to `end`. Kernels take whole groups of LG_PAD rows, so
 * earlier rows of the first group go along, and count for nothing. */
static void add_to_batch(const walker_t *walker, const lg_visit_t *visit, int64_t start,
                         int64_t end)
{
    const int64_t n_earlier = start % LG_PAD, first = start - n_earlier;
    double *log_odds = visit->per_row[0], *residuals = visit->per_row[1];
    lg_block_t part = visit->block;
    part.z += first * part.width;
    part.n_rows = end - first;
    lg_block()->products(&part, walker->beta, NULL, NULL, log_odds, NULL, NULL);
    lg_link()->loss(&walker->stepper.rows->outcomes, visit->first + first, part.n_rows, log_odds,
                    residuals, visit->per_row[2]);
    memset(residuals, 0, (size_t)n_earlier * sizeof *residuals);
    lg_block()->add_rows(&part, residuals, walker->score);
}

/* A batch may be part of a block, or span many. Its sum is divided by the weight that so many rows
 * have on average: dividing by their own would bias the gradient. */
static logit_status_t step_through_block(void *context, const lg_visit_t *visit)
{
    const walker_t *walker = context;
    const lg_rows_t *rows = walker->stepper.rows;
    const int64_t size = walker->schedule->batch_size, n = visit->block.n_rows;
    const double mean_weight = (rows->tally.events + rows->tally.non_events) / (double)rows->n;
    for (int64_t at = 0, batch = visit->first / size * size; at < n; batch += size) {
        const int64_t length = LG_MIN(size, rows->n - batch), end = batch + length - visit->first;
        add_to_batch(walker, visit, at, LG_MIN(end, n));
        if (end <= n) step(walker, 1 / (mean_weight * (double)length), walker->score);
        at = end;
    }
    return LOGIT_OK;
}

/* Fisher and Yates's shuffle, inside out (Knuth 1997, section 3.4.2). */
static logit_status_t shuffle(const lg_sweeper_t *stepper, lg_random_t random, lg_arena_t *arena,
                              lg_rows_t *out)
{
    const lg_rows_t *rows = stepper->rows;
    int64_t *order;
    LG_CHECK(LG_TAKE(arena, order, rows->n));
    for (int64_t i = 0; i < rows->n; i++) {
        const int64_t place = lg_random_below(&random, i + 1);
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
        if (i % ROWS_PER_REPORT == 0) LG_CHECK(lg_team_report(stepper->team, stepper->stage, NAN));
    }
    return lg_rows_subset(rows, rows->n, order, arena, out);
}

static logit_status_t run_epoch(walker_t *walker, int64_t epoch)
{
    const lg_schedule_t *schedule = walker->schedule;
    if (!schedule->batch_size) {
        step(walker, 1, walker->terrain.training.found.means);
        return LOGIT_OK;
    }
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    const lg_rows_t *rows = walker->stepper.rows;
    lg_rows_t ordered = *rows;
    if (schedule->shuffle)
        LG_TRY(shuffle(&walker->stepper, lg_random_new(schedule->seed, (uint64_t)epoch), &arena,
                       &ordered));
    walker->stepper.rows = &ordered;
    status = lg_sweep(&walker->stepper, step_through_block, NULL, walker);
    walker->stepper.rows = rows;
done:
    lg_arena_free(&arena);
    return status;
}

static logit_status_t fail_diverged(const walker_t *walker, int64_t epoch, double before)
{
    return lg_fail(LOGIT_ERR_NOT_CONVERGED,
                   "gradient descent diverged at a rate of %.3g: the objective rose from %.6g to "
                   "%.6g by epoch %lld; lower option 'learning_rate'%s",
                   walker->schedule->rate, before,
                   lg_table_doubles(walker->history, LG_HISTORY_OBJECTIVE)[epoch], (long long)epoch,
                   walker->schedule->rescale ? "" : ", or keep option 'rescale' on");
}

static logit_status_t record_training(walker_t *walker, int64_t epoch)
{
    lg_terrain_t *terrain = &walker->terrain;
    const lg_findings_t *found = &terrain->training.found;
    LG_CHECK(lg_survey(&terrain->training, LG_SURVEY_FIT, walker->beta));
    double penalty = 0, squares = 0;
    for (int64_t j = 0; j < terrain->basis.k; j++) {
        const double pull = terrain->ridge[j] * walker->beta[j];
        penalty += pull * walker->beta[j] / 2;
        squares += (pull - found->means[j]) * (pull - found->means[j]);
    }
    double *objectives = lg_table_doubles(walker->history, LG_HISTORY_OBJECTIVE);
    objectives[epoch] = found->loss + penalty;
    lg_table_doubles(walker->history, LG_HISTORY_LOSS)[epoch] = found->loss;
    lg_table_doubles(walker->history, LG_HISTORY_ACCURACY)[epoch] = found->accuracy;
    lg_table_doubles(walker->history, LG_HISTORY_GRADIENT_NORM)[epoch] = sqrt(squares);
    if (isfinite(objectives[epoch])) return LOGIT_OK;
    if (!epoch) return lg_rows_blame(terrain->training.sweeper.rows);
    objectives[epoch] = INFINITY;
    return fail_diverged(walker, epoch, objectives[0]);
}

static logit_status_t record_validation(walker_t *walker, int64_t epoch)
{
    const lg_findings_t *found = &walker->validation.found;
    LG_CHECK(lg_survey(&walker->validation, LG_SURVEY_FIT, walker->beta));
    lg_table_doubles(walker->history, LG_HISTORY_VALIDATION_LOSS)[epoch] = found->loss;
    lg_table_doubles(walker->history, LG_HISTORY_VALIDATION_ACCURACY)[epoch] = found->accuracy;
    if (epoch || isfinite(found->loss)) return LOGIT_OK;
    const logit_status_t status = lg_rows_blame(walker->validation.sweeper.rows);
    return lg_fail(status, "in the validation data, %s", logit_last_error());
}

/*
 * The loss's gradient is bounded, so too high a rate bounces rather than overflows. It may also
 * settle later, as the curvature falls away from 0. So judge by the end: at a stable rate gd only
 * ever goes down, and sgd stays near its best.
 */
static logit_status_t check_stability(const walker_t *walker)
{
    const double *objectives = lg_table_doubles(walker->history, LG_HISTORY_OBJECTIVE);
    const int64_t last = walker->schedule->epochs;
    const bool noisy = walker->schedule->batch_size;
    const double allowed = (noisy ? NOISE : ROUNDING) * objectives[0];
    double least = objectives[0];
    for (int64_t epoch = 1; epoch < last; epoch++) least = fmin(least, objectives[epoch]);
    if (objectives[last] > least + allowed) return fail_diverged(walker, last, least);
    if (!noisy && last > 1 && objectives[last - 1] > objectives[last - 2] + allowed)
        return fail_diverged(walker, last - 1, objectives[last - 2]);
    return LOGIT_OK;
}

static logit_status_t copy_block(void *context, const lg_visit_t *visit)
{
    const lg_matrix_t *copy = context;
    double *to = (double *)copy->columns[0] + visit->first * copy->p;
    for (int64_t i = 0; i < visit->block.n_rows; i++, to += copy->p)
        memcpy(to, visit->block.z + i * visit->block.width + 1, (size_t)copy->p * sizeof *to);
    return LOGIT_OK;
}

/* Fetching a random row from columns costs a cache miss for each value, so one row-major copy
 * repays itself in the first epoch. It holds the basis's own values, so no bit changes. */
static logit_status_t copy_by_rows(walker_t *walker, lg_arena_t *arena)
{
    const lg_sweeper_t *sweeper = &walker->terrain.training.sweeper;
    const int64_t n = sweeper->rows->n, p = sweeper->rows->x.p;
    double *values;
    const void **columns;
    LG_CHECK(LG_TAKE(arena, values, n * p));
    LG_CHECK(LG_TAKE(arena, columns, p));
    for (int64_t j = 0; j < p; j++) columns[j] = values + j;
    walker->copy = *sweeper->rows;
    walker->copy.x =
        (lg_matrix_t){n, p, .columns = columns, .row_step = p, .rows_contiguous = true};
    walker->copy.index = NULL;
    LG_CHECK(lg_basis_new_raw(p, arena, &walker->copy_basis));
    walker->copy_basis.scale[0] = sweeper->basis->scale[0];
    return lg_sweep(sweeper, copy_block, NULL, &walker->copy.x);
}

static logit_status_t prepare_stepper(walker_t *walker, lg_team_t *team, lg_arena_t *arena)
{
    const lg_rows_t *rows = walker->terrain.training.sweeper.rows;
    const lg_basis_t *basis = &walker->terrain.basis;
    LG_CHECK(LG_TAKE_ZEROED(arena, walker->score, basis->width));
    if (walker->schedule->shuffle && rows->x.p > 1 && !rows->x.rows_contiguous &&
        !lg_matrix_is_sparse(&rows->x)) {
        LG_CHECK(copy_by_rows(walker, arena));
        rows = &walker->copy;
        basis = &walker->copy_basis;
    }
    return lg_sweeper_new(rows, basis, 0, "descending", team, arena, &walker->stepper);
}

static logit_status_t prepare(const lg_descent_task_t *task, lg_schedule_t *schedule,
                              lg_team_t *team, lg_arena_t *arena, walker_t *walker)
{
    lg_terrain_t *terrain = &walker->terrain;
    const lg_basis_t *basis = &terrain->basis;
    LG_CHECK(lg_terrain_new(task->rows, &task->penalty, task->lambda, schedule->rescale,
                            schedule->epochs, team, arena, terrain));
    LG_CHECK(LG_TAKE_ZEROED(arena, walker->beta, basis->width));
    if (task->validation)
        LG_CHECK(lg_surveyor_new(task->validation, basis, schedule->epochs, team, arena,
                                 &walker->validation));
    if (!schedule->batch_size)
        return isnan(schedule->rate) ? lg_full_batch_rate(terrain, arena, &schedule->rate)
                                     : LOGIT_OK;
    if (isnan(schedule->rate)) schedule->rate = lg_mini_batch_rate(terrain, schedule->batch_size);
    return prepare_stepper(walker, team, arena);
}

logit_status_t lg_follow_gradient(const lg_descent_task_t *task, lg_schedule_t *schedule,
                                  lg_team_t *team, lg_arena_t *arena, logit_table_t *history,
                                  double **coefficients)
{
    walker_t walker = {.schedule = schedule, .history = history};
    LG_CHECK(prepare(task, schedule, team, arena, &walker));
    for (int64_t epoch = 0; epoch <= schedule->epochs; epoch++) {
        if (epoch) LG_CHECK(run_epoch(&walker, epoch));
        LG_CHECK(record_training(&walker, epoch));
        if (task->validation) LG_CHECK(record_validation(&walker, epoch));
        LG_CHECK(
            lg_team_report_outer(team, "descending", (double)epoch / (double)schedule->epochs));
    }
    LG_CHECK(check_stability(&walker));
    const lg_basis_t *basis = &walker.terrain.basis;
    lg_basis_to_original(basis, walker.beta);
    for (int64_t j = 0; j < basis->k; j++)
        if (!lg_basis_has(basis, j)) walker.beta[j] = NAN;
    *coefficients = walker.beta;
    return LOGIT_OK;
}
