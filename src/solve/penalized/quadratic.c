#include "solve/penalized/quadratic.h"

#include "math/linalg.h"
#include "rows/crossprod.h"

#include <string.h>

/* Shares of its diagonal that keep a Hessian positive definite, whatever its rounding. */
static const double FLOAT_DAMPING = 2e-6, DOUBLE_DAMPING = 1e-14, PRODUCT_DAMPING = 1e-12;
enum { ALWAYS_SMALL = 256, NEVER_SMALL = 1500, TILE = 16 };

bool lg_prefers_dense_hessian(const lg_rows_t *rows, int64_t n_slots)
{
    const int64_t k = lg_shape_of(rows, n_slots).size;
    const double stored = (double)rows->n * lg_matrix_row_size(&rows->x);
    return !lg_likelihood_of(rows)->hessian_times || k <= ALWAYS_SMALL ||
           (k <= NEVER_SMALL && (double)(k * k) <= 2 * stored);
}

static const lg_basis_t *basis_of(const lg_quadratic_model_t *model)
{
    return model->objective->sweeper.basis;
}

/* Converts a score, or a change in one, to the centred slots. The intercepts' means are 0. */
static void centre_score(const lg_quadratic_model_t *model, const double *score, double *out)
{
    const int64_t equations = model->shape.equations, k = model->shape.size;
    if (equations == 1) {
        const double first = score[0];
        for (int64_t j = 0; j < k; j++) out[j] = score[j] - model->means[j] * first;
        return;
    }
    for (int64_t j = 0; j < k; j += equations) {
        const double mean = model->means[j];
        for (int64_t e = 0; e < equations; e++) out[j + e] = score[j + e] - mean * score[e];
    }
}

/* Converts coefficients from the centred slots, in place. */
static void uncentre(const lg_quadratic_model_t *model, double *beta)
{
    const int64_t equations = model->shape.equations, k = model->shape.size;
    if (equations == 1)
        beta[0] -= lg_dot(k, model->means, beta);
    else
        for (int64_t j = equations; j < k; j += equations)
            lg_add_scaled(equations, -model->means[j], beta + j, beta);
}

void lg_balance_scores(const lg_quadratic_model_t *model, double *scores)
{
    const int64_t equations = model->shape.equations;
    for (int64_t slot = 0; model->most_curved && slot < basis_of(model)->k; slot++) {
        double *replaced = scores + model->most_curved[slot], others = *replaced = 0;
        for (int64_t e = 0; e < equations; e++) others += scores[slot * equations + e];
        *replaced = -others;
    }
}

static void find_most_curved(const lg_quadratic_model_t *model)
{
    const int64_t equations = model->shape.equations;
    for (int64_t slot = 0; model->most_curved && slot < basis_of(model)->k; slot++) {
        int64_t most = slot * equations;
        for (int64_t j = most + 1; j < (slot + 1) * equations; j++)
            most = model->diagonal[j] > model->diagonal[most] ? j : most;
        model->most_curved[slot] = most;
    }
}

/* Leaves the product in the objective's score. */
static logit_status_t hessian_times(lg_quadratic_model_t *model, const double *vector)
{
    lg_objective_t *objective = model->objective;
    const double *curvatures = model->row_curvatures;
    const bool several = model->shape.equations > 1;
    objective->sweeper.bfloat = model->rough ? model->bfloat : NULL;
    const logit_status_t status =
        several ? lg_symmetric_hessian_times(objective, curvatures, vector, model->rough)
                : objective->likelihood->hessian_times(objective, curvatures, vector);
    objective->sweeper.bfloat = NULL;
    LG_CHECK(status);
    if (model->rough && (several || model->bfloat) &&
        !lg_all_finite(model->shape.size, objective->sums.score)) {
        model->rough = false;
        return hessian_times(model, vector);
    }
    lg_balance_scores(model, objective->sums.score);
    return LOGIT_OK;
}

static logit_status_t multiply(void *context, const double *vector, double *product)
{
    lg_quadratic_model_t *model = context;
    lg_objective_t *objective = model->objective;
    const int64_t k = model->shape.size;
    memcpy(product, vector, (size_t)k * sizeof *product);
    uncentre(model, product);
    LG_CHECK(hessian_times(model, product));
    centre_score(model, objective->sums.score, product);
    for (int64_t j = 0; j < k; j++) product[j] += PRODUCT_DAMPING * model->diagonal[j] * vector[j];
    return LOGIT_OK;
}

logit_status_t lg_quadratic_model_new(lg_objective_t *objective, bool dense, const double *l1,
                                      lg_arena_t *arena, lg_quadratic_model_t *out)
{
    const lg_rows_t *rows = objective->sweeper.rows;
    const lg_shape_t shape = lg_shape_of(rows, objective->sweeper.basis->k);
    *out = (lg_quadratic_model_t){objective, dense, shape, l1};
    LG_CHECK(LG_TAKE_ZEROED(arena, out->means, 2 * shape.width));
    out->diagonal = out->means + shape.width;
    double **vectors[] = {&out->sizes, &out->spreads, &out->neg_gradient, &out->scratch[0],
                          &out->scratch[1]};
    for (int64_t v = 0; v < LG_COUNT(vectors); v++)
        LG_CHECK(LG_TAKE_ZEROED(arena, *vectors[v], shape.width));
    if (shape.equations > 1) LG_CHECK(LG_TAKE(arena, out->most_curved, basis_of(out)->k));
    if (dense)
        return lg_qp_dense_new(shape.size, shape.width, out->diagonal, objective->sweeper.pool,
                               arena, &out->qp_dense);
    LG_CHECK(LG_TAKE(arena, out->row_curvatures, rows->n * lg_curvatures_per_row(rows)));
    LG_CHECK(lg_qp_cg_new(shape.width, multiply, out, out->diagonal, arena, &out->qp_cg));
    lg_preconditioner_t *preconditioner = &out->qp_cg.preconditioner;
    if (shape.equations > 1)
        return lg_precondition_equations(shape.width, shape.equations, arena, preconditioner);
    if (!lg_rows_exceed_cache(rows) || lg_count_nonzero(shape.size, l1) || shape.size > 2 * rows->n)
        return LOGIT_OK;
    return lg_precondition_neighbours(&objective->sweeper, arena, preconditioner);
}

/* Turns each slot's sums and sums of squares into its mean, centred sums of squares and spreads. */
static void centre_moments(const lg_quadratic_model_t *model, double damping)
{
    const lg_basis_t *basis = basis_of(model);
    const int64_t equations = model->shape.equations;
    const double all = fmax(model->objective->sums.curvature, 1e-300);
    double *totals = model->scratch[0];
    for (int64_t e = 0; e < equations; e++)
        totals[e] = fmax(lg_equation_sums(model->objective, e).curvature, 1e-300);
    for (int64_t slot = 0, j = 0; slot < basis->k; slot++) {
        const bool centred = slot && lg_basis_has(basis, 0);
        double mean = 0;
        for (int64_t e = 0; centred && e < equations; e++) mean += model->means[j + e];
        mean /= all;
        for (int64_t e = 0; e < equations; e++, j++) {
            const double total = totals[e], sum = centred ? model->means[j] : 0;
            /* Where the rows' curvature has underflowed, a step must still be finite. */
            const double squares =
                fmax(model->diagonal[j], lg_basis_has(basis, slot) * 1e-30 * all);
            const double own_mean = sum / total, gap = own_mean - mean;
            model->means[j] = mean;
            model->diagonal[j] =
                fmax(squares - sum * own_mean, 0) + damping * squares + total * gap * gap;
            model->sizes[j] = sqrt(squares / total);
            model->spreads[j] = sqrt(model->diagonal[j] / total);
        }
    }
    find_most_curved(model);
}

/* A row of the lower triangle, for several equations. Slots are then not quite orthogonal to the
 * intercepts, as they share their means. */
static void centre_row(const lg_quadratic_model_t *model, int64_t i, double *out)
{
    const int64_t equations = model->shape.equations, width = model->shape.width;
    const double *lower = model->objective->sums.hessian, *row = lower + i * width;
    const int64_t e = i % equations;
    const double *intercept = lower + e * width, mean = model->means[i];
    for (int64_t j = 0; j < i; j += equations)
        for (int64_t f = 0; f < equations; f++)
            out[j + f] = row[j + f] - model->means[j] * row[f] -
                         mean * (lower[(j + f) * width + e] - model->means[j] * intercept[f]);
}

/* Without an l1 penalty, a slot's coefficients sum to 0 at the optimum, so curvature in that sum
 * changes no step. It makes the Hessian regular, and is too slight to swamp any equation's own. */
static void resist_common_shifts(const lg_quadratic_model_t *model)
{
    const int64_t equations = model->shape.equations, width = model->shape.width;
    for (int64_t first = 0; first < model->shape.size; first += equations) {
        if (model->l1[first] > 0 || model->diagonal[first] == 0) continue;
        double compliance = 0;
        for (int64_t i = first; i < first + equations; i++) compliance += 1 / model->diagonal[i];
        for (int64_t i = first; i < first + equations; i++)
            for (int64_t j = first; j < first + equations; j++)
                model->qp_dense.hessian[i * width + j] += 1 / compliance;
    }
}

/* Fills both triangles, a tile at a time. */
static void centre_matrix(const lg_quadratic_model_t *model)
{
    const int64_t k = model->shape.size, width = model->shape.width;
    const bool several = model->shape.equations > 1;
    const double *lower = model->objective->sums.hessian, *means = model->means;
    double *full = model->qp_dense.hessian;
    for (int64_t top = 0; top < k; top += TILE) {
        const int64_t bottom = LG_MIN(top + TILE, k);
        for (int64_t i = top; i < bottom; i++) {
            const double sum = lower[i * width];
            if (several) {
                centre_row(model, i, full + i * width);
            } else {
                full[i * width] = 0;
                for (int64_t j = 1; j < i; j++)
                    full[i * width + j] = lower[i * width + j] - sum * means[j];
            }
            full[i * width + i] = model->diagonal[i];
            for (int64_t j = k; j < width; j++) full[i * width + j] = 0;
        }
        for (int64_t j = 0; j < bottom; j++)
            for (int64_t i = LG_MAX(top, j + 1); i < bottom; i++)
                full[j * width + i] = full[i * width + j];
    }
    if (several) resist_common_shifts(model);
}

logit_status_t lg_quadratic_model_refresh(lg_quadratic_model_t *model, lg_hessian_t kind)
{
    lg_objective_t *objective = model->objective;
    const lg_shape_t shape = model->shape;
    if (!model->dense) {
        lg_sweeper_t sweeper = objective->sweeper;
        sweeper.bfloat = kind == LG_EXACT_HESSIAN ? NULL : model->bfloat;
        LG_CHECK(shape.equations == 1
                     ? lg_weighted_moments(&sweeper, model->row_curvatures, model->means)
                     : lg_symmetric_moments(objective, model->row_curvatures, model->means,
                                            model->diagonal));
        centre_moments(model, PRODUCT_DAMPING);
        if (lg_all_finite(shape.size, model->sizes)) return LOGIT_OK;
        return sweeper.bfloat ? lg_quadratic_model_refresh(model, LG_EXACT_HESSIAN)
                              : LOGIT_ERR_BAD_VALUE;
    }
    for (int64_t j = 0; j < shape.size; j++) {
        model->means[j] = objective->sums.hessian[j * shape.width + j % shape.equations];
        model->diagonal[j] = objective->sums.hessian[j * shape.width + j];
    }
    centre_moments(model, kind == LG_EXACT_HESSIAN ? DOUBLE_DAMPING : FLOAT_DAMPING);
    centre_matrix(model);
    return LOGIT_OK;
}

logit_status_t lg_quadratic_model_solve(lg_quadratic_model_t *model, lg_quadratic_t problem,
                                        const double *score, int64_t budget)
{
    const int64_t k = problem.k, equations = model->shape.equations;
    double *start = model->scratch[0];
    memcpy(start, problem.beta, (size_t)k * sizeof *start);
    problem.neg_gradient = model->neg_gradient;
    memset(problem.beta, 0, (size_t)equations * sizeof *start);
    centre_score(model, score, problem.neg_gradient);
    LG_CHECK(model->dense ? lg_qp_dense_solve(&model->qp_dense, &problem)
                          : lg_qp_cg_solve(&model->qp_cg, &problem, budget));
    for (int64_t e = 0; e < equations; e++) {
        for (int64_t j = equations + e; j < k; j += equations)
            problem.beta[e] -= model->means[j] * (problem.beta[j] - start[j]);
        problem.beta[e] += start[e];
    }
    return LOGIT_OK;
}

/*
 * The BFGS update H += y y' / s'y - H s s'H / s'H s (Nocedal and Wright 2006, equation 6.19), for
 * the step s and the change y in the gradient. Successive steps along a path are nearly parallel,
 * so it also serves the next one.
 */
void lg_quadratic_model_bfgs_update(lg_quadratic_model_t *model, double share, const double *step,
                                    const double *score_before, const double *score_after)
{
    if (!model->dense) return;
    const int64_t k = model->shape.size, equations = model->shape.equations;
    double *y = model->scratch[0], *hs = model->scratch[1];
    for (int64_t j = 0; j < k; j++) y[j] = score_before[j] - score_after[j];
    const double s_y = lg_dot(k, step, y);
    centre_score(model, y, y);
    centre_score(model, score_before, hs);
    for (int64_t j = 0; j < k; j++) hs[j] = share * (hs[j] - model->neg_gradient[j]);
    double s_hs = lg_dot(k, step, hs);
    if (equations == 1)
        s_hs += lg_dot(k, step, model->means) * hs[0];
    else
        for (int64_t j = equations; j < k; j += equations)
            s_hs += model->means[j] * lg_dot(equations, step + j, hs);
    if (!(s_hs > 0 && s_y > s_hs / 10 && s_y < 10 * s_hs)) return;
    for (int64_t j = 0; j < k; j++) {
        y[j] /= sqrt(s_y);
        hs[j] /= sqrt(s_hs);
    }
    lg_coordinate()->update(k, model->shape.width, y, hs, model->qp_dense.hessian);
}
