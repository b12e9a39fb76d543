#include "data/formula/curve.h"

#include <math.h>
#include <string.h>

enum { MOST_B_SPLINES = LG_MAX_KNOTS + 2 };

int lg_poly_degree(const lg_node_t *call)
{
    return call->arguments[1] ? (int)lg_node_constant(call->arguments[1]) : 1;
}

/* Integrates a natural cubic spline from its first knot, given its second derivative at each. */
static void integrate(const lg_knots_t *knots, double value, double slope, const double *second,
                      lg_piecewise_t *out)
{
    *out = (lg_piecewise_t){*knots, 3, {*knots->at}, {{value, slope}}};
    for (int k = 0; k < knots->count; k++) {
        double *piece = out->pieces[k + 1];
        out->origins[k + 1] = knots->at[k];
        piece[0] = value, piece[1] = slope;
        if (k == knots->count - 1) return;
        const double h = knots->at[k + 1] - knots->at[k];
        piece[2] = second[k] / 2, piece[3] = (second[k + 1] - second[k]) / (6 * h);
        value += h * (slope + h * (2 * second[k] + second[k + 1]) / 6);
        slope += h * (second[k] + second[k + 1]) / 2;
    }
}

/* Column j bends as (x - knot j - 1)^3 does, as far as the last knot but one. */
static void sum_rcs(const lg_knots_t *knots, const double *weights, lg_piecewise_t *out)
{
    const double *at = knots->at, range = at[knots->count - 1] - *at;
    double second[LG_MAX_KNOTS] = {0};
    for (int k = 1; k < knots->count - 1; k++)
        for (int j = 1; j <= k; j++)
            second[k] += 6 * weights[j] * ((at[k] - at[j - 1]) / range) / range;
    integrate(knots, *weights * *at, *weights, second, out);
}

/* x -= v (v'x) / v[first], for a Householder vector v that starts at `first`. */
static void reflect(int first, int end, const double *v, double *x)
{
    double product = 0;
    for (int i = first; i < end; i++) product += v[i] * x[i];
    for (int i = first; i < end; i++) x[i] -= v[i] * product / v[first];
}

/* Replaces x with the vector whose reflection zeroes it after `first`, with LINPACK's signs. */
static void make_householder(int first, int end, double *x)
{
    double norm = 0;
    for (int i = first; i < end; i++) norm = hypot(norm, x[i]);
    if (x[first] < 0) norm = -norm;
    for (int i = first; i < end; i++) x[i] /= norm;
    x[first] += 1;
}

/* The boundary knots repeat outward. */
static double knot(const lg_knots_t *knots, int k)
{
    return knots->at[LG_MAX(0, LG_MIN(k, knots->count - 1))];
}

/*
 * R's basis: the cubic B-splines but the first, times the last columns of Q in the QR factorisation
 * of their second derivatives at the two ends, which spans the splines that are straight there.
 * Derivatives of a B-spline series are differences of its coefficients (de Boor 2001, chapter 10).
 */
static void sum_ns(const lg_knots_t *knots, const double *weights, lg_piecewise_t *out)
{
    const int last = knots->count - 1, n = knots->count + 2;
    double low[MOST_B_SPLINES] = {0}, high[MOST_B_SPLINES] = {0}, a[MOST_B_SPLINES] = {0};
    low[2] = 1 / (knot(knots, 2) - knot(knots, 0));
    low[1] = -low[2] - 1 / (knot(knots, 1) - knot(knots, 0));
    high[n - 1] = 1 / (knot(knots, last) - knot(knots, last - 1));
    high[n - 3] = 1 / (knot(knots, last) - knot(knots, last - 2));
    high[n - 2] = -high[n - 1] - high[n - 3];
    make_householder(1, n, low);
    reflect(1, n, low, high);
    make_householder(2, n, high);
    memcpy(a + 3, weights, (size_t)last * sizeof *a);
    reflect(2, n, high, a);
    reflect(1, n, low, a);

    double first[MOST_B_SPLINES] = {0}, second[LG_MAX_KNOTS] = {0};
    for (int i = 1; i < n; i++)
        first[i] = 3 * (a[i] - a[i - 1]) / (knot(knots, i) - knot(knots, i - 3));
    for (int k = 1; k < last; k++)
        second[k] = 2 * (first[k + 2] - first[k + 1]) / (knot(knots, k + 1) - knot(knots, k - 1));
    integrate(knots, 0, first[1], second, out);
}

static void sum_poly(const lg_node_t *call, const lg_polynomials_t *learnt, const double *weights,
                     lg_piecewise_t *out)
{
    const int degree = lg_poly_degree(call);
    *out = (lg_piecewise_t){.degree = degree, {*learnt->alpha}};
    if (lg_argument_flag(call, "raw", false)) {
        memcpy(*out->pieces + 1, weights, (size_t)degree * sizeof *weights);
        return;
    }
    double before[LG_MAX_DEGREE + 1] = {0}, current[LG_MAX_DEGREE + 1] = {1};
    for (int k = 0; k < degree; k++) {
        const double shift = learnt->alpha[k] - *learnt->alpha;
        const double ratio = k ? learnt->norm2[k] / learnt->norm2[k - 1] : 0;
        for (int m = k + 1; m >= 0; m--) {
            const double next = (m ? current[m - 1] : 0) - shift * current[m] - ratio * before[m];
            before[m] = current[m], current[m] = next;
            out->pieces[0][m] += weights[k] * next / sqrt(learnt->norm2[k + 1]);
        }
    }
}

void lg_curve_sum(const lg_node_t *call, const lg_transform_t *learnt, const double *weights,
                  lg_piecewise_t *out)
{
    if (lg_is_curve(call, LG_POLY))
        sum_poly(call, &learnt->polynomials, weights, out);
    else
        (lg_is_curve(call, LG_NS) ? sum_ns : sum_rcs)(&learnt->knots, weights, out);
}

void lg_curve_of_column(const lg_node_t *call, const lg_transform_t *learnt, int64_t column,
                        lg_piecewise_t *out)
{
    double weights[LG_MAX_KNOTS] = {0};
    weights[column] = 1;
    lg_curve_sum(call, learnt, weights, out);
}

static int piece_at(const lg_piecewise_t *curve, double x)
{
    int piece = 0;
    for (int k = 0; k < curve->knots.count; k++) piece += x >= curve->knots.at[k];
    return piece;
}

double lg_curve_slope(const lg_piecewise_t *curve, double x)
{
    const int k = piece_at(curve, x);
    double slope = 0;
    for (int m = curve->degree; m; m--)
        slope = slope * (x - curve->origins[k]) + m * curve->pieces[k][m];
    return slope;
}

void lg_curve_column(const lg_node_t *call, const lg_transform_t *learnt, int64_t column, int64_t n,
                     double *x)
{
    if (lg_is_curve(call, LG_RCS)) {
        lg_spline_column(&learnt->knots, column, n, x);
        return;
    }
    lg_piecewise_t curve;
    lg_curve_of_column(call, learnt, column, &curve);
    for (int64_t i = 0; i < n; i++) {
        const int k = piece_at(&curve, x[i]);
        const double distance = x[i] - curve.origins[k];
        x[i] = 0;
        for (int m = curve.degree; m >= 0; m--) x[i] = x[i] * distance + curve.pieces[k][m];
    }
}
