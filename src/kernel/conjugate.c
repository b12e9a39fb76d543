#include "kernel/conjugate.h"

#include "kernel/vector.h"

static double curvature(const lg_quadratic_t *problem, const lg_cg_vectors_t *vectors)
{
    vec_t sum = {0};
    for (int64_t j = 0; j < problem->k; j += LANES) {
        const vec_t direction = vec_load(vectors->direction + j);
        sum += direction * (vec_load(vectors->product + j) + vec_load(problem->l2 + j) * direction);
    }
    return vec_sum(sum);
}

static lg_cg_sums_t advance(const lg_quadratic_t *problem, const lg_cg_vectors_t *vectors,
                            double length)
{
    const lg_quadratic_t p = *problem; /* so that stores cannot alias them */
    const lg_cg_vectors_t v = *vectors;
    vec_t square = {0}, overrun = {0}, overrun_square = {0};
    mask_t violated = {0};
    for (int64_t j = 0; j < p.k; j += LANES) {
        const vec_t move = length * vec_load(v.direction + j), step = vec_load(v.step + j) + move;
        const vec_t change = length * vec_load(v.product + j), inverse = vec_load(v.inverse + j);
        const vec_t residual = vec_load(v.residual + j) - (change + vec_load(p.l2 + j) * move);
        vec_store(v.step + j, step);
        vec_store(v.change + j, vec_load(v.change + j) + change);
        vec_store(v.residual + j, residual);
        square += inverse * residual * residual;
        violated |= (inverse != 0) & (vec_abs(residual) > vec_load(p.tolerances + j));
        const vec_t beyond = -vec_load(v.signs + j) * (vec_load(p.beta + j) + step);
        if (!vec_any(beyond > 0)) continue;
        const vec_t scaled = vec_choose(beyond > 0, beyond / vec_sqrt(inverse), vec_all(0));
        overrun += scaled;
        overrun_square += scaled * scaled;
    }
    return (lg_cg_sums_t){vec_sum(square), vec_sum(overrun), vec_sum(overrun_square),
                          vec_any(violated)};
}

static double free_violators(const lg_quadratic_t *problem, const lg_cg_vectors_t *vectors,
                             const double *diagonal)
{
    const lg_quadratic_t p = *problem;
    const lg_cg_vectors_t v = *vectors;
    double square = 0;
    for (int64_t first = 0; first < p.k; first += LANES) {
        const vec_t neg_gradient = vec_load(p.neg_gradient + first) - vec_load(v.change + first);
        const vec_t l1 = vec_load(p.l1 + first);
        const mask_t enters = (vec_abs(neg_gradient) > l1 + vec_load(p.tolerances + first)) &
                              (vec_load(v.inverse + first) == 0) & (l1 > 0);
        if (!vec_any(enters)) continue;
        for (int64_t lane = 0, j = first; lane < LANES; lane++, j++) {
            if (!enters[lane]) continue;
            v.inverse[j] = 1 / (diagonal[j] + p.l2[j]);
            v.signs[j] = copysign(1, neg_gradient[lane]);
            v.residual[j] = lg_kkt_violation(0, neg_gradient[lane], p.l1[j], 0);
            square += v.inverse[j] * v.residual[j] * v.residual[j];
        }
    }
    return square;
}

static void turn(int64_t k, const lg_cg_vectors_t *vectors, double kept)
{
    const lg_cg_vectors_t v = *vectors;
    for (int64_t j = 0; j < k; j += LANES)
        vec_store(v.direction + j, vec_load(v.inverse + j) * vec_load(v.residual + j) +
                                       kept * vec_load(v.direction + j));
}

const lg_conjugate_kernels_t LG_KERNEL_TABLE(lg_conjugate) = {curvature, advance, free_violators,
                                                              turn};
