/*
 * Non-negative least squares by Lawson and Hanson's (1974, chapter 23) active-set method: minimise
 * |b + sum u_i a_i| over u >= 0. The caller offers the vectors a_i, of length 1, one at a time, so
 * that there may be millions. The active ones are kept as an updated QR factorisation.
 */
#ifndef LG_MATH_NNLS_H
#define LG_MATH_NNLS_H

#include "base/memory.h"

typedef struct lg_nnls {
    int64_t size, n_active;
    double *residual; /* b + sum u_i a_i, orthogonal to the active vectors */
    double total;     /* sum u_i */
    double *q;        /* Q', by rows */
    double *r;        /* R', by rows: row i is Q' a_i */
    double *rotated;  /* Q' b */
    double *u, *solution, *spare;
} lg_nnls_t;

logit_status_t lg_nnls_new(int64_t size, const double *b, lg_arena_t *arena, lg_nnls_t *out);

/* Brings in a vector with a . residual < 0. False if rounding keeps it from helping. O(size^2). */
bool lg_nnls_add(lg_nnls_t *nnls, const double *a);

#endif
