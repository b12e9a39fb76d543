/* From linear predictors to risks, as trees. */
#include "io/export/export.h"

#include "model/mixed.h"

typedef const lg_tree_t *tree_t;

static tree_t exponential(lg_tree_builder_t *builder, double sign, tree_t x)
{
    return lg_tree_apply(builder, LG_EXP, lg_tree_affine(builder, 0, sign, x), NULL);
}

static tree_t inverse_link(lg_tree_builder_t *builder, const lg_family_t *family, tree_t eta)
{
    switch (family->id) {
    case LG_PROBIT: return lg_tree_apply(builder, LG_NORMAL_CDF, eta, NULL);
    case LG_CLOGLOG:
        return lg_tree_affine(builder, 1, -1,
                              exponential(builder, -1, exponential(builder, 1, eta)));
    case LG_POISSON: return exponential(builder, 1, eta);
    default: return lg_tree_sigmoid(builder, eta);
    }
}

/* The trapezoid rule over the normal intercept. The logistic has poles pi / sd from the real line,
 * so the error is about exp(-2 pi^2 / (sd step)) (Trefethen and Weideman 2014): under 1e-10 here.
 */
static tree_t average_risk(lg_tree_builder_t *builder, double sd, tree_t eta)
{
    const double step = fmin(0.7, 0.7 / sd);
    const int64_t half = (int64_t)ceil(7 / step);
    tree_t *terms;
    if (!lg_tree_note(builder, LG_TAKE(&builder->arena, terms, 2 * half + 1))) return eta;
    for (int64_t k = -half; k <= half; k++) {
        const double z = (double)k * step, weight = step * exp(-z * z / 2) / sqrt(2 * M_PI);
        terms[k + half] = lg_tree_affine(
            builder, 0, weight, lg_tree_sigmoid(builder, lg_tree_affine(builder, sd * z, 1, eta)));
    }
    return lg_tree_sum(builder, 2 * half + 1, terms);
}

static tree_t binary_risk(lg_equation_t *equation, tree_t eta)
{
    lg_tree_builder_t *builder = &equation->builder;
    const double sd = lg_random_sd(equation->model);
    if (!(sd > 0)) return inverse_link(builder, equation->model->family, eta);
    tree_t average = average_risk(builder, sd, eta);
    if (!equation->group_effect) return average;
    return lg_tree_apply(
        builder, LG_COALESCE,
        lg_tree_sigmoid(builder, lg_tree_add(builder, eta, equation->group_effect)), average);
}

static void add_ordinal_risks(lg_equation_t *equation, tree_t eta, tree_t *risks)
{
    const logit_model_t *model = equation->model;
    lg_tree_builder_t *builder = &equation->builder;
    tree_t below = lg_tree_constant(builder, 0);
    for (int64_t k = 0; k < model->levels.count; k++) {
        tree_t up_to = k == model->n_thresholds
                           ? lg_tree_constant(builder, 1)
                           : inverse_link(builder, model->family,
                                          lg_tree_affine(builder, model->coefficients[k], -1, eta));
        risks[k] = lg_tree_subtract(builder, up_to, below);
        below = up_to;
    }
}

static void add_multinomial_risks(lg_equation_t *equation, tree_t *risks)
{
    lg_tree_builder_t *builder = &equation->builder;
    const int64_t count = equation->model->levels.count,
                  n_fixed = count - equation->model->n_equations;
    for (int64_t k = 0; k < count; k++)
        risks[k] = k < n_fixed ? lg_tree_constant(builder, 1)
                               : exponential(builder, 1, equation->eta[k - n_fixed]);
    tree_t total = lg_tree_apply(builder, LG_FINITE, lg_tree_sum(builder, count, risks), NULL);
    for (int64_t k = 0; k < count; k++)
        risks[k] = lg_tree_apply(builder, LG_QUOTIENT, risks[k], total);
}

logit_status_t lg_build_risks(lg_equation_t *equation, lg_printer_t *printer)
{
    const logit_model_t *model = equation->model;
    for (int64_t e = 0; e < model->n_equations; e++)
        equation->eta[e] = lg_tree_apply(&equation->builder, LG_FINITE, equation->eta[e], NULL);
    printer->n_risks = LG_MAX(model->levels.count, 1);
    LG_CHECK(LG_TAKE(&printer->arena, printer->risks, printer->n_risks));
    if (model->outcome_kind == LG_ORDINAL)
        add_ordinal_risks(equation, *equation->eta, printer->risks);
    else if (model->outcome_kind == LG_MULTINOMIAL)
        add_multinomial_risks(equation, printer->risks);
    else
        *printer->risks = binary_risk(equation, *equation->eta);
    return equation->builder.status;
}
