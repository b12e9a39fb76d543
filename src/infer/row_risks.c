/* Rows' risks and their derivatives, for each kind of model. */
#include "infer/risks.h"
#include "kernel/quadrature.h"
#include "math/linalg.h"
#include "model/mixed.h"
#include "model/predict/predict.h"
#include "rows/polytomous_rows.h"

#include <string.h>

/* The derivative of an average by the sd is sd times its second by the linear predictor. */
static logit_status_t take_mixed(const lg_infer_context_t *context, lg_arena_t *arena,
                                 lg_row_risks_t *out)
{
    const int64_t n = context->rows.n;
    const double sd = context->model->mixed->sd;
    lg_other_derivatives_t *by_sd = &out->others[out->n_others++];
    by_sd->slot = -1;
    LG_CHECK(LG_TAKE(arena, by_sd->first, n));
    LG_CHECK(LG_TAKE(arena, by_sd->cross, n));
    lg_quadrature()->average_risks(n, out->first, sd,
                                   (double *[]){out->risks, out->first, out->second, by_sd->cross});
    for (int64_t i = 0; i < n; i++) by_sd->first[i] = sd * out->second[i], by_sd->cross[i] *= sd;
    return LOGIT_OK;
}

/* The greatest of a multinomial row's linear predictors, counting any reference's 0. */
static double largest_eta(const logit_model_t *model, int64_t n, const double *eta)
{
    double largest = lg_level_of_equation(model, 0) ? 0 : -INFINITY;
    for (int64_t e = 0; e < model->n_equations; e++) largest = LG_MAX(largest, eta[e * n]);
    return largest;
}

/* The softmax. The derivative of level k's risk by level e's predictor is p_k ([k = e] - p_e). */
static logit_status_t take_multinomial(const lg_infer_context_t *context, lg_arena_t *arena,
                                       lg_row_risks_t *out)
{
    const logit_model_t *model = context->model;
    const int64_t n = context->rows.n, count = model->levels.count;
    const int64_t n_fixed = lg_level_of_equation(model, 0), own = context->risk.low;
    const double *eta = out->first;
    double *all, *totals = out->risks;
    LG_CHECK(LG_TAKE(arena, all, count * n));
    for (int64_t i = 0; i < n; i++) totals[i] = largest_eta(model, n, eta + i);
    for (int64_t k = 0; k < count; k++)
        for (int64_t i = 0; i < n; i++)
            all[k * n + i] = (k < n_fixed ? 0 : eta[(k - n_fixed) * n + i]) - totals[i];
    lg_family(LG_POISSON)->risks(count * n, all, all); /* which is exp() */
    memcpy(totals, all, (size_t)n * sizeof *all);
    for (int64_t k = 1; k < count; k++) lg_add_scaled(n, 1, all + k * n, totals);
    for (int64_t k = 0; k < count; k++)
        for (int64_t i = 0; i < n; i++) all[k * n + i] /= totals[i];
    memcpy(out->risks, all + own * n, (size_t)n * sizeof *all);
    for (int64_t k = n_fixed; k < count; k++)
        for (int64_t i = 0; i < n; i++)
            out->first[(k - n_fixed) * n + i] = out->risks[i] * ((k == own) - all[k * n + i]);
    out->classes = all + n_fixed * n;
    return LOGIT_OK;
}

/* The risk of the levels from `low` to `high` is F(threshold high - eta) - F(threshold low-1 -
 * eta). Where both are near 1, the upper tails keep its digits. */
static logit_status_t take_ordinal(const lg_infer_context_t *context, lg_arena_t *arena,
                                   lg_row_risks_t *out)
{
    const logit_model_t *model = context->model;
    const int64_t n = context->rows.n, ends[2] = {context->risk.low - 1, context->risk.high};
    double *eta = out->first, *below[2] = {0}, *above[2] = {0};
    for (int end = 0; end < 2; end++) {
        if (ends[end] < 0 || ends[end] == model->n_thresholds) continue;
        lg_other_derivatives_t *own = &out->others[out->n_others++];
        const double sign = end ? 1 : -1;
        own->slot = lg_slot_of(model, ends[end]);
        LG_CHECK(LG_TAKE(arena, own->first, 4 * n));
        own->cross = own->first + n, below[end] = own->cross + n, above[end] = below[end] + n;
        for (int64_t i = 0; i < n; i++) own->first[i] = context->slots[own->slot] - eta[i];
        lg_complement_risks(model->family, n, own->first, below[end], above[end]);
        model->family->risks(n, own->first, below[end]);
        model->family->risk_derivatives(n, own->first, own->first, own->cross);
        for (int64_t i = 0; i < n; i++) own->first[i] *= sign, own->cross[i] *= -sign;
    }
    for (int64_t i = 0; i < n; i++) {
        out->risks[i] = !below[0]                   ? (below[1] ? below[1][i] : 1)
                        : !below[1]                 ? above[0][i]
                        : below[1][i] < above[0][i] ? below[1][i] - below[0][i]
                                                    : above[0][i] - above[1][i];
        out->first[i] = out->second[i] = 0;
    }
    for (int m = 0; m < out->n_others; m++) {
        lg_add_scaled(n, -1, out->others[m].first, out->first);
        lg_add_scaled(n, -1, out->others[m].cross, out->second);
    }
    return LOGIT_OK;
}

logit_status_t lg_row_risks(const lg_infer_context_t *context, double *eta, lg_arena_t *arena,
                            lg_row_risks_t *out)
{
    const logit_model_t *model = context->model;
    const int64_t n = context->rows.n;
    *out = (lg_row_risks_t){.first = eta};
    LG_CHECK(LG_TAKE(arena, out->risks, n));
    if (model->outcome_kind == LG_MULTINOMIAL) return take_multinomial(context, arena, out);
    LG_CHECK(LG_TAKE(arena, out->second, n));
    if (model->outcome_kind == LG_ORDINAL) return take_ordinal(context, arena, out);
    if (model->mixed) return take_mixed(context, arena, out);
    model->family->risks(n, eta, out->risks);
    model->family->risk_derivatives(n, eta, out->first, out->second);
    return LOGIT_OK;
}

static void take_shares(const lg_infer_context_t *context, double *values)
{
    const lg_rows_t *rows = &context->rows;
    const double unit = 1 / lg_rows_total(rows), *shares = context->shares;
    for (int64_t i = 0; i < rows->n; i++)
        values[i] *= shares ? shares[i] : unit * lg_rows_size(rows, i);
}

void lg_share_row_risks(const lg_infer_context_t *context, lg_row_risks_t *risks)
{
    const lg_rows_t *rows = &context->rows;
    take_shares(context, risks->risks);
    for (int64_t e = 0; e < context->model->n_equations; e++)
        take_shares(context, risks->first + e * rows->n);
    if (risks->second) take_shares(context, risks->second);
    for (int m = 0; m < risks->n_others; m++) {
        take_shares(context, risks->others[m].first);
        take_shares(context, risks->others[m].cross);
    }
}

/* Along d, level k's slope is s = p_k (d_k - m), where m = sum(p_e d_e). Its derivative by level
 * e's predictor is ([k = e] - p_e) s - p_k p_e (d_e - m). */
void lg_row_slopes(const lg_infer_context_t *context, const lg_row_risks_t *risks,
                   double *direction, double *slopes)
{
    const logit_model_t *model = context->model;
    const int64_t n = context->rows.n, count = model->n_equations;
    const int64_t own = context->risk.low - lg_level_of_equation(model, 0);
    for (int64_t i = 0; risks->second && i < n; i++) {
        slopes[i] = risks->first[i] * direction[i];
        direction[i] *= risks->second[i];
    }
    for (int64_t i = 0; !risks->second && i < n; i++) {
        double mean = 0, slope = 0;
        for (int64_t at = i; at < count * n; at += n) {
            mean += risks->classes[at] * direction[at];
            slope += risks->first[at] * direction[at];
        }
        for (int64_t e = 0, at = i; e < count; e++, at += n)
            direction[at] = ((e == own) - risks->classes[at]) * slope -
                            risks->risks[i] * risks->classes[at] * (direction[at] - mean);
        slopes[i] = slope;
    }
}

static double multinomial_loss(const logit_model_t *model, int64_t level, int64_t n,
                               const double *eta)
{
    const int64_t n_fixed = lg_level_of_equation(model, 0);
    const double largest = largest_eta(model, n, eta);
    double total = n_fixed ? exp(-largest) : 0;
    for (int64_t e = 0; e < model->n_equations; e++) total += exp(eta[e * n] - largest);
    return log(total) + (largest - (level < n_fixed ? 0 : eta[(level - n_fixed) * n]));
}

/* From the logarithms of the smaller pair of tails, which stay finite where the risk underflows. */
static double ordinal_loss(const logit_model_t *model, int64_t level, const double *thresholds,
                           double eta)
{
    const int64_t last = model->n_thresholds;
    const double ends[2] = {thresholds[LG_MAX(level - 1, 0)] - eta,
                            thresholds[LG_MIN(level, last - 1)] - eta};
    double below[2], above[2];
    model->family->unit_losses(2, ends, below, above);
    if (level == 0) return below[1];
    if (level == last) return above[0];
    return below[1] > above[0] ? below[1] - log(-expm1(below[1] - below[0]))
                               : above[0] - log(-expm1(above[0] - above[1]));
}

double lg_levels_loss(const lg_infer_context_t *context, const double *slots, const double *eta)
{
    const logit_model_t *model = context->model;
    const lg_rows_t *rows = &context->rows;
    const double *thresholds = slots + lg_first_threshold_slot(model);
    double sum = 0;
    for (int64_t i = 0; i < rows->n; i++) {
        const int64_t level = lg_rows_level(rows, i);
        sum += lg_rows_weight(rows, i) * (model->n_thresholds
                                              ? ordinal_loss(model, level, thresholds, eta[i])
                                              : multinomial_loss(model, level, rows->n, eta + i));
    }
    return sum;
}
