/* Derivatives of a design's columns, by the chain rule. Differences would trip on a row that lies
 * on a threshold, and would need a step to suit every scale. */
#include "infer/counterfactual.h"
#include "math/distributions.h"

#include <string.h>

typedef struct {
    lg_counterfactual_t *counterfactual;
    lg_scope_t scope;
    int64_t name;
} deriving_t;

/* A value with its derivative. */
typedef struct {
    double value, slope;
} dual_t;

/* An expression on every row. It has no slopes if the name moves it only by jumps, if at all. */
typedef struct {
    lg_values_t values;
    const double *slopes;
} duals_t;

static dual_t dual_at(const duals_t *duals, int64_t i)
{
    return (dual_t){duals->values.at[i * duals->values.step], duals->slopes ? duals->slopes[i] : 0};
}

/* So that a constant adds nothing, even where the derivative by it is undefined. */
static double chain(double outer, double inner)
{
    return inner == 0 ? 0 : outer * inner;
}

static dual_t combine(lg_operator_t op, dual_t a, dual_t b)
{
    switch (op) {
    case LG_PLUS: return (dual_t){a.value + b.value, a.slope + b.slope};
    case LG_MINUS: return (dual_t){a.value - b.value, a.slope - b.slope};
    case LG_TIMES: return (dual_t){a.value * b.value, a.slope * b.value + a.value * b.slope};
    case LG_OVER:
        return (dual_t){a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value};
    case LG_POWER: {
        const double power = pow(a.value, b.value);
        return (dual_t){power, chain(b.value * pow(a.value, b.value - 1), a.slope) +
                                   chain(power * log(a.value), b.slope)};
    }
    default: return b;
    }
}

/* At a kink, this is the mean of the slopes on its two sides. */
static double slope_of_call(const lg_function_t *function, dual_t x, const dual_t *y)
{
    double (*const f)(double) = function->of_one;
    if (y && f == log)
        return (x.slope / x.value - log(x.value) / log(y->value) * y->slope / y->value) /
               log(y->value);
    if (y && x.value == y->value) return (x.slope + y->slope) / 2;
    if (y) return function->of_two(x.value, y->value) == x.value ? x.slope : y->slope;
    if (f == log || f == log2 || f == log10) return f(M_E) * x.slope / x.value;
    if (f == log1p) return x.slope / (1 + x.value);
    if (f == exp) return exp(x.value) * x.slope;
    if (f == lg_sigmoid) return f(x.value) * f(-x.value) * x.slope;
    if (f == sqrt) return chain(0.5 / sqrt(x.value), x.slope);
    if (f == fabs) return ((x.value > 0) - (x.value < 0)) * x.slope;
    return !strcmp(function->name, "as.numeric") ? x.slope : NAN;
}

static logit_status_t derive(const deriving_t *deriving, const lg_node_t *node, duals_t *out);

/* A prefix acts as if 0 stood before it. These two say whether any operand has slopes. */
static logit_status_t derive_chain(const deriving_t *deriving, const lg_node_t *node,
                                   double *slopes, bool *moves)
{
    const int64_t n = deriving->counterfactual->n;
    double *values;
    LG_CHECK(LG_TAKE_ZEROED(&deriving->counterfactual->arena, values, n));
    for (node = node->first; node; node = node->next) {
        duals_t operand;
        LG_CHECK(derive(deriving, node, &operand));
        *moves |= operand.slopes != NULL;
        for (int64_t i = 0; i < n; i++) {
            const dual_t next =
                combine(node->joint, (dual_t){values[i], slopes[i]}, dual_at(&operand, i));
            values[i] = next.value;
            slopes[i] = next.slope;
        }
    }
    return LOGIT_OK;
}

static logit_status_t derive_if_else(const deriving_t *deriving, const lg_node_t *node,
                                     double *slopes, bool *moves)
{
    duals_t test, yes, no;
    LG_CHECK(derive(deriving, node->arguments[0], &test));
    LG_CHECK(derive(deriving, node->arguments[1], &yes));
    LG_CHECK(derive(deriving, node->arguments[2], &no));
    *moves = yes.slopes || no.slopes;
    for (int64_t i = 0; i < deriving->counterfactual->n; i++)
        slopes[i] = dual_at(dual_at(&test, i).value != 0 ? &yes : &no, i).slope;
    return LOGIT_OK;
}

static logit_status_t derive_call(const deriving_t *deriving, const lg_node_t *node, double *slopes,
                                  bool *moves)
{
    if (lg_is_call(node, LG_CALL_IF_ELSE)) return derive_if_else(deriving, node, slopes, moves);
    const bool arithmetic = lg_is_call(node, LG_CALL_ARITHMETIC);
    const double scale =
        lg_is_call(node, LG_CALL_SCALE) ? deriving->scope.transforms[node->slot].scale : 1;
    duals_t x, y = {0};
    LG_CHECK(derive(deriving, node->arguments[0], &x));
    if (arithmetic && node->arguments[1]) LG_CHECK(derive(deriving, node->arguments[1], &y));
    *moves = x.slopes || y.slopes;
    for (int64_t i = 0; i < deriving->counterfactual->n; i++) {
        const dual_t first = dual_at(&x, i), second = y.values.at ? dual_at(&y, i) : first;
        slopes[i] = arithmetic ? slope_of_call(node->function, first, y.values.at ? &second : NULL)
                               : first.slope / scale;
    }
    return LOGIT_OK;
}

/* A curve is its argument here, as it is for lg_evaluate_numbers(). */
static logit_status_t derive(const deriving_t *deriving, const lg_node_t *node, duals_t *out)
{
    lg_counterfactual_t *counterfactual = deriving->counterfactual;
    if (node->kind == LG_NODE_GROUP) return derive(deriving, node->first, out);
    *out = (duals_t){{NULL, lg_first_name(node) != NULL}};
    LG_CHECK(lg_evaluate_numbers(&deriving->scope, node, &counterfactual->arena, &out->values.at));
    if (node->type == LG_TYPE_TRUTH || !lg_mentions(node, deriving->name)) return LOGIT_OK;
    double *slopes;
    bool moves = node->kind == LG_NODE_NAME;
    LG_CHECK(LG_TAKE(&counterfactual->arena, slopes, counterfactual->n));
    for (int64_t i = 0; i < counterfactual->n; i++) slopes[i] = moves;
    if (!moves)
        LG_CHECK((node->kind == LG_NODE_CALL ? derive_call : derive_chain)(deriving, node, slopes,
                                                                           &moves));
    out->slopes = moves ? slopes : NULL;
    return LOGIT_OK;
}

/* Adds the derivative through one variable of the column's term. */
static logit_status_t add_route(lg_counterfactual_t *counterfactual, int64_t column,
                                int64_t variable, int64_t part, int64_t name, double **sum)
{
    const lg_design_t *design = counterfactual->context->design;
    const lg_node_t *node = design->formula.variables[variable].node;
    deriving_t deriving = {counterfactual, .name = name};
    logit_frame_t frame;
    duals_t inner;
    lg_values_t others;
    LG_CHECK(lg_counterfactual_bind(counterfactual, node, &frame, &deriving.scope));
    LG_CHECK(derive(&deriving, node, &inner));
    if (!inner.slopes) return LOGIT_OK;
    LG_CHECK(lg_counterfactual_column(counterfactual, column, variable, &others));
    if (!*sum) LG_CHECK(LG_TAKE_ZEROED(&counterfactual->arena, *sum, counterfactual->n));
    const bool is_curve = lg_is_call(node, LG_CALL_CURVE);
    lg_piecewise_t curve;
    if (is_curve) lg_curve_of_column(node, &design->transforms[node->slot], part, &curve);
    for (int64_t i = 0; i < counterfactual->n; i++) {
        const dual_t x = dual_at(&inner, i);
        const double outer = is_curve ? lg_curve_slope(&curve, x.value) : 1;
        (*sum)[i] += chain(outer * x.slope, others.at[i * others.step]);
    }
    return LOGIT_OK;
}

logit_status_t lg_counterfactual_derivative(lg_counterfactual_t *counterfactual, int64_t column,
                                            int64_t name, lg_values_t *out)
{
    const lg_design_t *design = counterfactual->context->design;
    const lg_term_t *term = &design->formula.terms[design->term_of[column]];
    int64_t parts[LG_MAX_INTERACTION];
    double *sum = NULL;
    lg_design_parts(design, column, parts);
    for (int k = 0; k < term->order; k++) {
        const int64_t v = term->variables[k];
        if (!design->levels[v].count && lg_mentions(design->formula.variables[v].node, name))
            LG_CHECK(add_route(counterfactual, column, v, parts[k], name, &sum));
    }
    *out = (lg_values_t){sum, 1};
    return LOGIT_OK;
}
