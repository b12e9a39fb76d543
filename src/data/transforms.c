/* Learning the centres and scales of scale(), and the knots of rcs(). */
#include "data/design.h"

#include <math.h>

/* An argument of scale(): NaN if it is to be learnt, and `neutral` if it is FALSE. */
static double given_scaling(const lg_node_t *argument, double neutral)
{
    if (!argument) return NAN;
    return argument->kind == LG_NODE_TRUTH && argument->number == 0 ? neutral
                                                                    : lg_node_constant(argument);
}

bool lg_transform_is_given(const lg_node_t *call, lg_transform_t *out)
{
    const lg_node_t *second = call->arguments[1];
    *out = (lg_transform_t){0};
    if (lg_is_call(call, LG_CALL_SCALE)) {
        out->center = given_scaling(second, 0);
        out->scale = given_scaling(call->arguments[2], 1);
        return !isnan(out->center) && !isnan(out->scale);
    }
    if (!second || second->kind != LG_NODE_CALL) return false;
    for (const lg_node_t *item = second->first; item; item = item->next)
        out->knots.at[out->knots.count++] = lg_node_constant(item);
    return true;
}

typedef struct moments {
    double weight, sum, squares;
} moments_t;

/* Of (x - center) / unit. */
static moments_t moments_of(int64_t n, const double *x, const double *weights, double center,
                            double unit)
{
    moments_t total = {0};
    for (int64_t i = 0; i < n; i++) {
        const double w = weights ? weights[i] : 1, d = (x[i] - center) / unit;
        if (isfinite(x[i]) && w > 0)
            total = (moments_t){total.weight + w, total.sum + w * d, total.squares + w * d * d};
    }
    return total;
}

/* The mean takes a second pass to correct it, and the unit keeps squares within range. */
static logit_status_t learn_scaling(int64_t n, const double *x, const double *weights,
                                    lg_transform_t *out)
{
    double largest = 0;
    for (int64_t i = 0; i < n; i++)
        if (isfinite(x[i]) && (!weights || weights[i] > 0)) largest = LG_MAX(largest, fabs(x[i]));
    const double unit = largest > 0 ? ldexp(1, ilogb(largest)) : 1;
    if (isnan(out->center)) {
        out->center = 0;
        for (int pass = 0; pass < 2; pass++) {
            const moments_t about = moments_of(n, x, weights, out->center, unit);
            out->center += about.sum / about.weight * unit;
        }
    }
    if (isnan(out->scale)) {
        const moments_t about = moments_of(n, x, weights, out->center, unit);
        if (about.weight <= 1 + 1e-9)
            return lg_fail(LOGIT_ERR_BAD_VALUE, "a standard deviation needs more than one "
                                                "observation, and a weight counts as that many");
        out->scale = sqrt(about.squares / (about.weight - 1)) * unit;
    }
    if (isfinite(out->center) && isfinite(out->scale) && out->scale != 0) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "the standard deviation is %g, so there is nothing to scale by", out->scale);
}

typedef struct job {
    const lg_formula_t *formula;
    lg_scope_t scope;
    const double *weights;
    lg_transform_t *transforms;
    bool nested; /* which of the transforms to learn */
} job_t;

static bool holds_scale(const lg_node_t *node)
{
    bool holds = false;
    for (node = node->first; node && !holds; node = node->next)
        holds = lg_is_call(node, LG_CALL_SCALE) || holds_scale(node);
    return holds;
}

static logit_status_t learn_one(void *context, int64_t task, int worker)
{
    (void)worker;
    const job_t *job = context;
    const lg_node_t *call = job->formula->transforms[task].node, *count = call->arguments[1];
    lg_transform_t *out = &job->transforms[task];
    if (holds_scale(call) != job->nested || lg_transform_is_given(call, out)) return LOGIT_OK;
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    const int64_t n = job->scope.frame->n_rows;
    const double *x;
    LG_TRY(lg_evaluate_numbers(&job->scope, call->arguments[0], &arena, &x));
    status =
        lg_is_call(call, LG_CALL_SCALE)
            ? learn_scaling(n, x, job->weights, out)
            : lg_place_knots(n, x, job->weights,
                             count ? (int)lg_node_constant(count) : LG_DEFAULT_KNOTS, &out->knots);
    if (status != LOGIT_OK) lg_blame_node(call);
done:
    lg_arena_free(&arena);
    return status;
}

logit_status_t lg_learn_transforms(const lg_formula_t *formula, lg_scope_t scope,
                                   const double *weights, lg_team_t *team,
                                   lg_transform_t *transforms)
{
    const int64_t count = formula->n_transforms;
    scope.transforms = transforms;
    job_t job = {formula, scope, weights, transforms};
    const int workers = lg_team_workers(team, 20.0 * (double)count * (double)scope.frame->n_rows);
    LG_CHECK(lg_team_run(team, workers, count, learn_one, &job));
    /* Those that need another's result follow it in the list. */
    job.nested = true;
    return lg_team_run(team, 1, count, learn_one, &job);
}
