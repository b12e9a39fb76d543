#include "math/nnls.h"

#include "math/linalg.h"

#include <math.h>
#include <string.h>

/* A vector this close to the span of the active ones is in it. */
static const double DEPENDENT = 1e-14;

logit_status_t lg_nnls_new(int64_t size, const double *b, lg_arena_t *arena, lg_nnls_t *out)
{
    *out = (lg_nnls_t){size};
    LG_CHECK(LG_TAKE_ZEROED(arena, out->q, size * size));
    LG_CHECK(LG_TAKE(arena, out->r, size * size));
    double **vectors[] = {&out->residual, &out->rotated, &out->u, &out->solution, &out->spare};
    for (int v = 0; v < LG_COUNT(vectors); v++) LG_CHECK(LG_TAKE(arena, *vectors[v], size));
    for (int64_t j = 0; j < size; j++) {
        out->q[j * size + j] = 1;
        out->residual[j] = out->rotated[j] = b[j];
    }
    return LOGIT_OK;
}

/* A Householder reflection clears `column` below its place on the diagonal. */
static void reflect(lg_nnls_t *nnls, double *column, double length)
{
    const int64_t size = nnls->size, at = nnls->n_active, count = size - at;
    const double diagonal = -copysign(length, column[at]);
    double *v = column + at;
    v[0] -= diagonal;
    const double factor = 1 / (diagonal * v[0]);
    lg_add_scaled(count, factor * lg_dot(count, v, nnls->rotated + at), v, nnls->rotated + at);
    memset(nnls->spare, 0, (size_t)size * sizeof(double));
    for (int64_t i = 0; i < count; i++)
        lg_add_scaled(size, v[i], nnls->q + (at + i) * size, nnls->spare);
    for (int64_t i = 0; i < count; i++)
        lg_add_scaled(size, factor * v[i], nnls->spare, nnls->q + (at + i) * size);
    v[0] = diagonal;
}

static inline void rotate(double c, double s, double *x, double *y)
{
    const double first = *x;
    *x = c * first + s * *y;
    *y = c * *y - s * first;
}

/* Removing a column leaves the later ones a row too deep; Givens rotations lift them. */
static void deactivate(lg_nnls_t *nnls, int64_t gone)
{
    const int64_t size = nnls->size, n = --nnls->n_active;
    memmove(nnls->r + gone * size, nnls->r + (gone + 1) * size,
            (size_t)((n - gone) * size) * sizeof(double));
    memmove(nnls->u + gone, nnls->u + gone + 1, (size_t)(n - gone) * sizeof(double));
    for (int64_t i = gone; i < n; i++) {
        const double *pair = nnls->r + i * size + i, length = hypot(pair[0], pair[1]);
        const double c = pair[0] / length, s = pair[1] / length;
        for (int64_t m = i; m < n; m++)
            rotate(c, s, &nnls->r[m * size + i], &nnls->r[m * size + i + 1]);
        for (int64_t j = 0; j < size; j++)
            rotate(c, s, &nnls->q[i * size + j], &nnls->q[(i + 1) * size + j]);
        rotate(c, s, &nnls->rotated[i], &nnls->rotated[i + 1]);
    }
}

/* Moves u toward the least-squares solution on the active vectors. True once it gets there;
 * otherwise it stops where a weight reaches 0, and drops that vector. */
static bool move_weights(lg_nnls_t *nnls)
{
    double *u = nnls->u, *solution = nnls->solution, share = 1;
    int64_t blocking = -1;
    for (int64_t i = 0; i < nnls->n_active; i++) solution[i] = -nnls->rotated[i];
    lg_solve_upper(nnls->n_active, nnls->r, nnls->size, solution);
    for (int64_t i = 0; i < nnls->n_active; i++) {
        if (solution[i] >= 0 || u[i] > share * (u[i] - solution[i])) continue;
        share = u[i] / (u[i] - solution[i]);
        blocking = i;
    }
    for (int64_t i = 0; i < nnls->n_active; i++)
        u[i] = fmax(u[i] + share * (solution[i] - u[i]), 0);
    if (blocking >= 0) deactivate(nnls, blocking);
    return blocking < 0;
}

bool lg_nnls_add(lg_nnls_t *nnls, const double *a)
{
    const int64_t size = nnls->size, at = nnls->n_active;
    if (at == size) return false;
    double *column = nnls->r + at * size;
    for (int64_t i = 0; i < size; i++) column[i] = lg_dot(size, nnls->q + i * size, a);
    const double length = sqrt(lg_dot(size - at, column + at, column + at));
    if (length <= DEPENDENT || lg_dot(size - at, column + at, nnls->rotated + at) >= 0)
        return false;
    reflect(nnls, column, length);
    nnls->u[nnls->n_active++] = 0;
    while (!move_weights(nnls)) continue;

    /* From Q, not from the sum, so that it is orthogonal however much has cancelled. */
    memset(nnls->residual, 0, (size_t)size * sizeof(double));
    for (int64_t i = nnls->n_active; i < size; i++)
        lg_add_scaled(size, nnls->rotated[i], nnls->q + i * size, nnls->residual);
    nnls->total = 0;
    for (int64_t i = 0; i < nnls->n_active; i++) nnls->total += nnls->u[i];
    return true;
}
