/*
 * The sample that validates a model precisely (Riley and others 2021, Statistics in Medicine 40,
 * 4230). The model is taken to be calibrated, with log odds that are normal in each class.
 */
#include "base/options.h"
#include "math/distributions.h"
#include "resample/sample_size.h"

#include <math.h>

static const double Z = 1.96, BENEFIT_WIDTH = 0.2;

/* The log odds have this standard deviation in each class, and means `gap`^2 apart. */
typedef struct {
    double prevalence, gap, middle;
} binormal_t;

static double for_ratio(double prevalence, double width)
{
    return (1 - prevalence) / (prevalence * pow(asinh(width / 2) / Z, 2));
}

/* From the information about the calibration line in one person, by the trapezoid rule. */
static double for_slope(binormal_t model, double width)
{
    enum { STEPS_PER_SD = 50, SDS = 12 };
    double moments[3] = {0}, mass = 0;
    for (int k = -SDS * STEPS_PER_SD; k <= SDS * STEPS_PER_SD; k++)
        for (int event = 0; event < 2; event++) {
            const double z = (double)k / STEPS_PER_SD;
            const double density = exp(-z * z / 2) * fabs(1 - event - model.prevalence);
            const double x = model.gap * (z + (event - 0.5) * model.gap);
            const double weight =
                density * lg_sigmoid(model.middle + x) * lg_sigmoid(-model.middle - x);
            moments[0] += weight, moments[1] += weight * x, moments[2] += weight * x * x;
            mass += density;
        }
    const double information = (moments[2] - moments[1] * moments[1] / moments[0]) / mass;
    return pow(2 * Z / width, 2) / information;
}

/* Newcombe's (2006) variance gives a quadratic in n. */
static double for_auc(double auc, double prevalence, double width)
{
    const double share = (1 - auc) / (2 - auc) + auc / (1 + auc);
    const double a = pow(width / (2 * Z), 2) * prevalence * (1 - prevalence) / (auc * (1 - auc));
    return (share / 2 + sqrt(share * share / 4 + 4 * a * (1 - share))) / (2 * a);
}

static double normal_above(double z)
{
    return erfc(z / M_SQRT2) / 2;
}

/* Net benefit over the prevalence, with the variance of Marsh, Janes and Pepe (2020). */
static double for_benefit(binormal_t model, double threshold)
{
    const double p = model.prevalence, cut = (lg_logit(threshold) - model.middle) / model.gap;
    const double tpr = normal_above(cut - model.gap / 2), fpr = normal_above(cut + model.gap / 2);
    const double w2 = pow((1 - p) / p * threshold / (1 - threshold), 2);
    const double variance =
        tpr * (1 - tpr) / p + w2 * fpr * (1 - fpr) / (1 - p) + w2 * fpr * fpr / (p * (1 - p));
    return variance * pow(2 * Z / BENEFIT_WIDTH, 2);
}

logit_status_t lg_validation_size(const logit_options_t *options, double prevalence, double auc,
                                  logit_result_t **out)
{
    static const char *const names[] = {"oe_ratio", "slope", "auc", "net_benefit"};
    static const char *const labels[] = {"observed / expected events", "the calibration slope",
                                         "the AUC", "standardised net benefit"};
    static const lg_column_t columns[] = {{"criterion", LOGIT_TEXT, ""},
                                          {"n", LOGIT_DOUBLE, "People"},
                                          {"width", LOGIT_DOUBLE, "Width"}};
    const binormal_t model = {prevalence, M_SQRT2 * lg_normal_quantile(auc), lg_logit(prevalence)};
    const double widths[] = {lg_option_number(options, LG_OPT_oe_width),
                             lg_option_number(options, LG_OPT_slope_width),
                             lg_option_number(options, LG_OPT_auc_width), BENEFIT_WIDTH};
    double sizes[] = {for_ratio(prevalence, widths[0]), for_slope(model, widths[1]),
                      for_auc(auc, prevalence, widths[2]), 0};
    const double *thresholds;
    const int64_t n_thresholds = lg_option_numbers(options, LG_OPT_net_benefit, &thresholds);
    const int count = LG_COUNT(sizes) - !n_thresholds;
    for (int64_t k = 0; k < n_thresholds; k++)
        sizes[3] = fmax(sizes[3], for_benefit(model, thresholds[k]));
    double n = 0;
    for (int k = 0; k < count; k++) n = fmax(n, sizes[k] = ceil(sizes[k]));
    const lg_field_t fields[] = {{{"n", LOGIT_DOUBLE}, n},
                                 {{"events", LOGIT_DOUBLE}, ceil(n * prevalence)},
                                 {{"prevalence", LOGIT_DOUBLE}, prevalence}};
    logit_result_t *result;
    LG_CHECK(lg_result_new(&result));
    lg_result_add_fields(result, "size", LOGIT_FIELDS, LG_COUNT(fields), fields);
    lg_result_say(result, "Minimum sample size to validate a model (Riley): %.0f, with %.0f events",
                  n, fields[1].number);
    logit_table_t *table =
        lg_result_new_table(result, "criteria", LOGIT_KEYED, LG_COUNT(columns), columns, count);
    for (int k = 0; table && k < count; k++) {
        lg_table_texts(table, 0)[k] = names[k];
        lg_set_cells(table, k, 1, 2, (double[]){sizes[k], widths[k]});
        lg_result_say(result, "%9.0f for a 95%% interval of width %g for %s", sizes[k], widths[k],
                      labels[k]);
    }
    lg_result_say(result, "It assumes a calibrated model with an AUC of %.3f.", auc);
    return lg_result_finish(LOGIT_OK, result, out);
}
