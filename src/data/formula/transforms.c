/* Learning the centres and scales of scale(), the knots of rcs() and ns(), and poly()'s recurrence.
 */
#include "data/formula/design.h"
#include "math/rounding.h"

#include <float.h>
#include <math.h>

/* An argument of scale(): NaN if it is to be learnt, and `neutral` if it is FALSE. */
static double given_scaling(const lg_node_t *argument, double neutral)
{
    if (!argument) return NAN;
    return argument->kind == LG_NODE_TRUTH && argument->number == 0 ? neutral
                                                                    : lg_node_constant(argument);
}

static void add_knots(const lg_node_t *list, lg_knots_t *knots)
{
    for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item))
        knots->at[knots->count++] = lg_node_constant(item);
}

/* Leaves NaN for those that are to be placed. */
static bool ns_is_given(const lg_node_t *call, lg_knots_t *out)
{
    const lg_node_t *inner = lg_argument(call, "knots"),
                    *ends = lg_argument(call, "Boundary.knots");
    out->at[out->count++] = ends ? lg_node_constant(ends->first) : NAN;
    if (inner) add_knots(inner, out);
    while (!inner && out->count < lg_node_constant(lg_argument(call, "df")))
        out->at[out->count++] = NAN;
    out->at[out->count++] = ends ? lg_node_constant(ends->first->next) : NAN;
    return ends && !isnan(out->at[1]);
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
    if (lg_is_curve(call, LG_POLY)) return lg_argument_flag(call, "raw", false);
    if (lg_is_curve(call, LG_NS)) return ns_is_given(call, &out->knots);
    if (!second || second->kind != LG_NODE_CALL) return false;
    add_knots(second, &out->knots);
    return true;
}

static lg_scale_sums_t moments_about(int64_t n, const double *x, const double *weights,
                                     double center, double unit)
{
    lg_scale_sums_t total = {center, unit};
    for (int64_t i = 0; i < n; i++) {
        const double w = weights ? weights[i] : 1, d = (x[i] - center) / unit;
        if (isfinite(x[i]) && w > 0)
            total.weight += w, total.sum += w * d, total.squares += w * d * d;
    }
    return total;
}

static double mean_of(lg_scale_sums_t moments)
{
    return moments.center + moments.sum / moments.weight * moments.unit;
}

/* The mean takes a second pass to correct it, and the unit keeps squares within range. */
lg_scale_sums_t lg_scale_sums_of(int64_t n, const double *x, const double *weights)
{
    double largest = 0;
    for (int64_t i = 0; i < n; i++)
        if (isfinite(x[i]) && (!weights || weights[i] > 0)) largest = LG_MAX(largest, fabs(x[i]));
    const double unit = largest > 0 ? ldexp(1, ilogb(largest)) : DBL_MIN;
    lg_scale_sums_t moments = moments_about(n, x, weights, 0, unit);
    for (int pass = 0; pass < 2 && moments.weight > 0; pass++)
        moments = moments_about(n, x, weights, mean_of(moments), unit);
    return moments;
}

/* The same values about another centre, in a unit that is no smaller. */
static lg_scale_sums_t moved(lg_scale_sums_t m, double center, double unit)
{
    const double ratio = m.unit / unit, sum = m.sum * ratio, d = m.center / unit - center / unit;
    return (lg_scale_sums_t){center, unit, m.weight, sum + m.weight * d,
                             m.squares * ratio * ratio + d * (2 * sum + m.weight * d)};
}

/* Both go straight to the joint mean, so nothing cancels (Chan, Golub and LeVeque 1983). */
void lg_scale_sums_add(lg_scale_sums_t *total, lg_scale_sums_t part)
{
    if (total->weight == 0) {
        *total = part;
    } else if (part.weight > 0) {
        const double unit = LG_MAX(total->unit, part.unit), weight = total->weight + part.weight;
        const double sum =
            moved(*total, total->center, unit).sum + moved(part, total->center, unit).sum;
        const double mean = mean_of((lg_scale_sums_t){total->center, unit, weight, sum});
        const lg_scale_sums_t a = moved(*total, mean, unit), b = moved(part, mean, unit);
        *total = (lg_scale_sums_t){mean, unit, weight, a.sum + b.sum, a.squares + b.squares};
    }
}

logit_status_t lg_learn_scaling(lg_scale_sums_t moments, lg_transform_t *out)
{
    if (isnan(out->center)) out->center = moments.weight > 0 ? moments.center : NAN;
    if (isnan(out->scale)) {
        if (moments.weight <= 1 + 1e-9)
            return lg_fail(LOGIT_ERR_BAD_VALUE, "a standard deviation needs more than one "
                                                "observation, and a weight counts as that many");
        const lg_scale_sums_t about =
            moved(moments, out->center, LG_MAX(moments.unit, ldexp(1, ilogb(out->center))));
        out->scale = sqrt(about.squares / (about.weight - 1)) * about.unit;
        if (lg_is_rounding(out->scale, out->center)) out->scale = 0;
    }
    if (isfinite(out->center) && isfinite(out->scale) && out->scale != 0) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "the standard deviation is %g, so there is nothing to scale by", out->scale);
}

static logit_status_t learn_ns(int64_t n, const double *x, const double *weights, lg_knots_t *knots)
{
    const double ends[] = {knots->at[0], knots->at[knots->count - 1]};
    lg_knots_t placed;
    LG_CHECK(lg_place_ns_knots(n, x, weights, knots->count - 2, ends, &placed));
    for (int k = 0; k < knots->count; k++) {
        if (isnan(knots->at[k])) knots->at[k] = placed.at[k];
        if (k && knots->at[k] <= knots->at[k - 1])
            return lg_fail(LOGIT_ERR_BAD_VALUE,
                           "the knots must rise between the least and the greatest value, but %g "
                           "follows %g; give other knots, or use rcs(), which allows for ties",
                           knots->at[k], knots->at[k - 1]);
    }
    return LOGIT_OK;
}

/* Stieltjes's procedure, about the mean. With too few distinct values a polynomial vanishes. */
static logit_status_t learn_poly(int64_t n, const double *x, const double *weights, int degree,
                                 lg_arena_t *arena, lg_polynomials_t *out)
{
    const double mean = lg_scale_sums_of(n, x, weights).center;
    double *before, *current, shift = 0, ratio = 0;
    LG_CHECK(LG_TAKE_ZEROED(arena, before, n));
    LG_CHECK(LG_TAKE(arena, current, n));
    for (int k = 0; k <= degree; k++) {
        double squares = 0, moment = 0;
        for (int64_t i = 0; i < n; i++) {
            const double w = weights ? weights[i] : 1, d = x[i] - mean;
            if (!isfinite(d) || !(w > 0)) continue;
            const double next = k ? (d - shift) * current[i] - ratio * before[i] : 1;
            if (k) before[i] = current[i];
            current[i] = next;
            squares += w * next * next, moment += w * next * next * d;
        }
        const double previous = ratio;
        out->norm2[k] = squares;
        ratio = k ? squares / out->norm2[k - 1] : 0, shift = moment / squares;
        if (k < degree) out->alpha[k] = mean + shift;
        if (!isfinite(shift) || (k && !(ratio > 1e-14 * previous)))
            return lg_fail(LOGIT_ERR_BAD_VALUE,
                           "the degree must be less than the number of distinct values");
    }
    return LOGIT_OK;
}

static logit_status_t learn_from(const lg_node_t *call, int64_t n, const double *x,
                                 const double *weights, lg_arena_t *arena, lg_transform_t *out)
{
    const lg_node_t *count = call->arguments[1];
    if (lg_is_call(call, LG_CALL_SCALE))
        return lg_learn_scaling(lg_scale_sums_of(n, x, weights), out);
    if (lg_is_curve(call, LG_NS)) return learn_ns(n, x, weights, &out->knots);
    if (lg_is_curve(call, LG_POLY))
        return learn_poly(n, x, weights, lg_poly_degree(call), arena, &out->polynomials);
    return lg_place_knots(n, x, weights, count ? (int)lg_node_constant(count) : LG_DEFAULT_KNOTS,
                          &out->knots);
}

typedef struct job {
    const lg_formula_t *formula;
    lg_scope_t scope;
    const double *weights;
    lg_transform_t *transforms;
    bool nested; /* which of the transforms to learn */
} job_t;

static logit_status_t learn_one(void *context, int64_t task, int worker)
{
    (void)worker;
    const job_t *job = context;
    const lg_node_t *call = job->formula->transforms[task].node;
    lg_transform_t *out = &job->transforms[task];
    if (lg_has_call(call->arguments[0], LG_CALL_SCALE) != job->nested ||
        lg_transform_is_given(call, out))
        return LOGIT_OK;
    LG_SCOPED_ARENA(arena);
    const int64_t n = job->scope.frame->n_rows;
    const double *x;
    LG_CHECK(lg_evaluate_numbers(&job->scope, call->arguments[0], &arena, &x));
    const logit_status_t status = learn_from(call, n, x, job->weights, &arena, out);
    if (status != LOGIT_OK) lg_blame_node(call);
    return status;
}

logit_status_t lg_learn_transforms(const lg_formula_t *formula, lg_scope_t scope,
                                   const double *weights, lg_thread_pool_t *pool,
                                   lg_transform_t *transforms)
{
    const int64_t count = formula->n_transforms;
    scope.transforms = transforms;
    job_t job = {formula, scope, weights, transforms};
    const int workers = lg_pool_workers(pool, 20.0 * (double)count * (double)scope.frame->n_rows);
    LG_CHECK(lg_parallel_for(pool, workers, count, learn_one, &job));
    /* Those that need another's result follow it in the list. */
    job.nested = true;
    return lg_parallel_for(pool, 1, count, learn_one, &job);
}
