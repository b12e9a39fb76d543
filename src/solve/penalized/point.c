#include "solve/penalized/point.h"

#include "solve/penalized/common_shift.h"

#include <string.h>

/* Of a lasso's optima, the one that is reported. */
static logit_status_t take_medians(const lg_working_set_t *set, lg_arena_t *arena,
                                   const double **beta)
{
    const int64_t equations = set->shape.equations;
    double *copy;
    if (equations % 2) return LOGIT_OK;
    LG_CHECK(LG_TAKE_COPY(arena, copy, *beta, set->shape.size));
    for (int64_t j = 1; j < set->selector.whole.basis.k; j++)
        if (set->weights.l1[j] > 0 && set->weights.l2[j] == 0)
            lg_shift_to_median(equations, copy + j * equations);
    *beta = copy;
    return LOGIT_OK;
}

logit_status_t lg_point_list(const lg_working_set_t *set, const lg_column_subset_t *among,
                             const bool *aliased, const double *beta, lg_arena_t *arena,
                             lg_path_point_t *point)
{
    const lg_penalty_weights_t weights = set->weights;
    const int64_t k = set->selector.whole.basis.k, equations = set->shape.equations;
    const int64_t *slots = among->slots;
    LG_SCOPED_ARENA(scratch);
    LG_CHECK(take_medians(set, &scratch, &beta));
    int64_t count = 0;
    for (int64_t e = 0; e < equations; e++)
        for (int64_t m = 0; m < among->basis.k; m++)
            count += !m || aliased[slots[m]] || beta[slots[m] * equations + e] != 0;
    LG_CHECK(LG_TAKE(arena, point->slots, count));
    LG_CHECK(LG_TAKE(arena, point->values, count));
    point->penalty = 0;
    point->count = 0;
    for (int64_t e = 0; e < equations; e++)
        for (int64_t m = 0; m < among->basis.k; m++) {
            const int64_t j = slots[m];
            const double value = beta[j * equations + e], size = fabs(value);
            if (j && !aliased[j] && value == 0) continue;
            point->slots[point->count] = e * k + j;
            point->values[point->count++] = value;
            point->penalty += point->lambda * size * (weights.l1[j] + weights.l2[j] * size / 2);
        }
    return LOGIT_OK;
}

void lg_point_scatter(const lg_working_set_t *set, const lg_path_point_t *point, double *beta)
{
    const int64_t k = set->selector.whole.basis.k;
    memset(beta, 0, (size_t)set->shape.size * sizeof *beta);
    for (int64_t m = 0; m < point->count; m++)
        beta[point->slots[m] % k * set->shape.equations + point->slots[m] / k] = point->values[m];
}

void lg_point_to_original(const lg_working_set_t *set, const bool *aliased,
                          const lg_path_point_t *point)
{
    const lg_basis_t *basis = &set->selector.whole.basis;
    for (int64_t m = 1, intercept = 0; m < point->count; m++) {
        const int64_t slot = point->slots[m] - point->slots[intercept];
        if (slot == basis->k) {
            intercept = m;
            continue;
        }
        point->values[m] *= basis->scale[slot];
        point->values[intercept] -= point->values[m] * basis->centre[slot];
        if (aliased[slot]) point->values[m] = NAN;
    }
}

void lg_point_centre_intercepts(const lg_path_point_t *point, int64_t equations, int64_t p)
{
    if (equations == 1) return;
    double sum = 0;
    for (int64_t m = 0; m < point->count; m++)
        if (point->slots[m] % (p + 1) == 0) sum += point->values[m];
    for (int64_t m = 0; m < point->count; m++)
        if (point->slots[m] % (p + 1) == 0) point->values[m] -= sum / (double)equations;
}
