/* The variables that make several columns of one number: rcs(), ns() and poly(). Each column, and
 * so any sum of them, is a piecewise polynomial. */
#ifndef LG_DATA_FORMULA_CURVE_H
#define LG_DATA_FORMULA_CURVE_H

#include "data/formula/expression.h"
#include "data/formula/spline.h"

enum { LG_MAX_DEGREE = 10 };

/* Polynomials that are orthogonal over some rows, by their recurrence (Kennedy and Gentle 1980,
 * section 8.6): P[k + 1] = (x - alpha[k]) P[k] - norm2[k] / norm2[k - 1] P[k - 1]. */
typedef struct lg_polynomials {
    double alpha[LG_MAX_DEGREE], norm2[LG_MAX_DEGREE + 1];
} lg_polynomials_t;

/* What a call of scale(), rcs(), ns() or poly() has learnt. The rest is 0. */
typedef struct lg_transform {
    double center, scale;
    lg_knots_t knots; /* those of ns() include its boundary knots */
    lg_polynomials_t polynomials;
} lg_transform_t;

/* Piece k starts at knot k - 1, and is a polynomial in x - origins[k], from its constant up. */
typedef struct lg_piecewise {
    lg_knots_t knots;
    int degree;
    double origins[LG_MAX_KNOTS + 1], pieces[LG_MAX_KNOTS + 1][LG_MAX_DEGREE + 1];
} lg_piecewise_t;

int lg_poly_degree(const lg_node_t *call);

static inline bool lg_is_curve(const lg_node_t *node, lg_curve_kind_t kind)
{
    return node->function && node->function->curve == kind;
}

static inline int lg_curve_width(const lg_node_t *call, const lg_transform_t *learnt)
{
    return lg_is_curve(call, LG_POLY) ? lg_poly_degree(call) : learnt->knots.count - 1;
}

/* The sum of the columns, each times its weight. */
void lg_curve_sum(const lg_node_t *call, const lg_transform_t *learnt, const double *weights,
                  lg_piecewise_t *out);
void lg_curve_of_column(const lg_node_t *call, const lg_transform_t *learnt, int64_t column,
                        lg_piecewise_t *out);

double lg_curve_slope(const lg_piecewise_t *curve, double x);

/* Replaces each x with the value of one column. */
void lg_curve_column(const lg_node_t *call, const lg_transform_t *learnt, int64_t column, int64_t n,
                     double *x);

#endif
