#include "solve/penalized/preconditioner.h"

#include "math/linalg.h"

/* A common shift with less than this share of its slot's curvature is left to common_shift.h. */
static const double FAINT_SHIFT = 1e-8;
/* A smaller correlation may be the sample's noise. A larger one may rest on a single row. */
static const double LEAST_CORRELATION = 0.15, GREATEST_CORRELATION = 0.99;
enum { SAMPLED_RUNS = 64 }; /* of LG_PAD rows */

logit_status_t lg_precondition_equations(int64_t width, int64_t equations, lg_arena_t *arena,
                                         lg_preconditioner_t *out)
{
    *out = (lg_preconditioner_t){equations};
    LG_CHECK(LG_TAKE(arena, out->coupling, width));
    return LG_TAKE(arena, out->coupled, width / equations);
}

logit_status_t lg_precondition_neighbours(const lg_sweeper_t *sweeper, lg_arena_t *arena,
                                          lg_preconditioner_t *out)
{
    const int64_t k = sweeper->basis->k, width = sweeper->basis->width, n = sweeper->rows->n;
    const int64_t n_runs = LG_MIN(SAMPLED_RUNS, n / LG_PAD);
    LG_SCOPED_ARENA(scratch);
    lg_block_t block = {LG_PAD, width};
    double *sums, *squares, *products, spare[LG_PAD];
    *out = (lg_preconditioner_t){0};
    LG_CHECK(LG_TAKE(&scratch, block.z, LG_PAD * width));
    LG_CHECK(LG_TAKE_ZEROED(&scratch, sums, k));
    LG_CHECK(LG_TAKE_ZEROED(&scratch, squares, k));
    LG_CHECK(LG_TAKE_ZEROED(arena, products, k));
    for (int64_t run = 0; run < n_runs; run++) {
        lg_basis_load(sweeper->basis, sweeper->rows, run * (n / n_runs), &block, spare);
        for (const double *z = block.z; z < block.z + LG_PAD * width; z += width)
            for (int64_t j = 1; j < k; j++) {
                sums[j] += z[j];
                squares[j] += z[j] * z[j];
                products[j] += z[j] * z[j - 1];
            }
    }
    const double share = lg_basis_has(sweeper->basis, 0) / (double)(n_runs * LG_PAD);
    for (int64_t j = 1; j < k; j++) {
        squares[j] -= share * sums[j] * sums[j];
        const double r = (products[j] - share * sums[j] * sums[j - 1]) /
                         (sqrt(squares[j]) * sqrt(squares[j - 1]));
        const bool counts = isfinite(r) && fabs(r) > LEAST_CORRELATION;
        products[j] = counts ? copysign(fmin(fabs(r), GREATEST_CORRELATION), r) : 0;
    }
    out->correlations = products;
    return LG_TAKE(arena, out->subdiagonal, k);
}

/*
 * A slot's block of a multinomial Hessian is about diag(d) - d d' / sum(d), which like the block
 * itself has no curvature in a common shift. A diagonal preconditioner would miss that. With the
 * penalty, the inverse on a face is diag(inverse) + u u', by the Sherman-Morrison formula.
 */
static void couple_equations(const lg_preconditioner_t *self, const lg_quadratic_t *problem,
                             const double *diagonal, const double *inverse)
{
    for (int64_t first = 0; first < problem->k; first += self->equations) {
        const int64_t end = first + self->equations;
        double total = 0, left = 0;
        for (int64_t j = first; j < end; j++) {
            total += diagonal[j];
            left += inverse[j] != 0 ? diagonal[j] * (inverse[j] * problem->l2[j]) : diagonal[j];
        }
        const double scale = left > FAINT_SHIFT * total ? 1 / sqrt(left) : 0;
        for (int64_t j = first; j < end; j++) self->coupling[j] = inverse[j] * diagonal[j] * scale;
    }
}

/* The factorised sparse approximate inverse (Kolotilina and Yeremin 1993) with one band: each slot
 * is replaced by its residual on the one before. The penalty weakens their correlation to r. */
static void couple_neighbours(const lg_preconditioner_t *self, int64_t k, const double *diagonal,
                              double *inverse)
{
    double before = inverse[0];
    for (int64_t j = 1; j < k; j++) {
        const double own = inverse[j];
        const double r =
            self->correlations[j] * sqrt(diagonal[j] * own * (diagonal[j - 1] * before));
        const double inflation = 1 / (1 - r * r);
        self->subdiagonal[j] = -r * inflation * sqrt(own) * sqrt(before);
        inverse[j - 1] += r * r * inflation * before;
        inverse[j] *= inflation;
        before = own;
    }
}

void lg_preconditioner_start(const lg_preconditioner_t *self, const lg_quadratic_t *problem,
                             const double *diagonal, double *inverse)
{
    if (self->coupling) couple_equations(self, problem, diagonal, inverse);
    if (self->correlations) couple_neighbours(self, problem->k, diagonal, inverse);
}

double lg_preconditioner_square(const lg_preconditioner_t *self, int64_t k, const double *residual)
{
    double square = 0;
    for (int64_t slot = 0, j = 0; self->coupling && j < k; slot++, j += self->equations) {
        self->coupled[slot] = lg_dot(self->equations, self->coupling + j, residual + j);
        square += self->coupled[slot] * self->coupled[slot];
    }
    for (int64_t j = 1; self->correlations && j < k; j++)
        square += 2 * self->subdiagonal[j] * residual[j] * residual[j - 1];
    return square;
}

void lg_preconditioner_add(const lg_preconditioner_t *self, int64_t k, const double *residual,
                           double *product)
{
    for (int64_t slot = 0, j = 0; self->coupling && j < k; slot++, j += self->equations)
        lg_add_scaled(self->equations, self->coupled[slot], self->coupling + j, product + j);
    for (int64_t j = 1; self->correlations && j < k; j++) {
        product[j] += self->subdiagonal[j] * residual[j - 1];
        product[j - 1] += self->subdiagonal[j] * residual[j];
    }
}
