#include "resample/sample_size.h"

#include "base/options.h"
#include "base/text.h"
#include "math/distributions.h"

#include <liblogit/validate.h>

#include <math.h>

/* Riley and others (2020, BMJ 368:m441). The quantile is rounded as theirs is. */
static const double USUAL_NAGELKERKE = 0.15, R2_MARGIN = 0.05, RISK_MARGIN = 0.05, Z = 1.96;

static double entropy(double p)
{
    return -p * log(p) - (1 - p) * log1p(-p);
}

/* Cox and Snell's R-squared, if the log odds are normal in each class with one variance (Riley, Van
 * Calster and Collins 2021). They simulate; the trapezoid rule has the integral to rounding. */
static double r2_of_auc(double auc, double prevalence)
{
    enum { STEPS_PER_SD = 50, SDS = 12 };
    const double gap = M_SQRT2 * lg_normal_quantile(auc), prior = lg_logit(prevalence);
    double loss = 0, mass = 0;
    for (int k = -SDS * STEPS_PER_SD; k <= SDS * STEPS_PER_SD; k++) {
        const double z = (double)k / STEPS_PER_SD, density = exp(-z * z / 2);
        const double wrongward = gap * z - gap * gap / 2;
        loss += density * (prevalence * lg_softplus(wrongward - prior) +
                           (1 - prevalence) * lg_softplus(wrongward + prior));
        mass += density;
    }
    return -expm1(-2 * (entropy(prevalence) - loss / mass));
}

logit_status_t lg_check_expected_performance(const logit_options_t *options)
{
    if (lg_option_is_set(options, LG_OPT_expected_auc) +
            lg_option_is_set(options, LG_OPT_expected_r2) +
            lg_option_is_set(options, LG_OPT_expected_nagelkerke) <=
        1)
        return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "give one of options 'expected_auc', 'expected_r2' and 'expected_nagelkerke'");
}

enum { BASIS_SIZE = 80 };

static double expected_r2(const logit_options_t *options, double prevalence, double largest,
                          double observed_auc, char basis[BASIS_SIZE])
{
    const double auc = lg_option_number(options, LG_OPT_expected_auc);
    const double r2 = lg_option_number(options, LG_OPT_expected_r2);
    const double nagelkerke = lg_option_number(options, LG_OPT_expected_nagelkerke);
    if (!isnan(r2) || !isnan(nagelkerke)) {
        lg_format(basis, BASIS_SIZE, "the expected R-squared");
        return isnan(r2) ? nagelkerke * largest : r2;
    }
    if (!isnan(auc) || (observed_auc > 0.5 && observed_auc < 1)) {
        const double chosen = isnan(auc) ? observed_auc : auc;
        lg_format(basis, BASIS_SIZE, "the %s AUC of %.3f", isnan(auc) ? "corrected" : "expected",
                  chosen);
        return r2_of_auc(chosen, prevalence);
    }
    lg_format(basis, BASIS_SIZE, "a Nagelkerke R-squared of %g, for want of a better guess",
              USUAL_NAGELKERKE);
    return USUAL_NAGELKERKE * largest;
}

/* The sample at which the expected uniform shrinkage is this. */
static double size_for_shrinkage(double parameters, double r2, double shrinkage)
{
    return ceil(parameters / ((shrinkage - 1) * log1p(-r2 / shrinkage)));
}

static logit_status_t add_criteria(const double sizes[3], double shrinkage, logit_result_t *result)
{
    static const char *const names[] = {"shrinkage", "optimism", "overall_risk"};
    static const lg_column_t columns[] = {{"criterion", LOGIT_TEXT}, {"n", LOGIT_DOUBLE}};
    logit_table_t *table =
        lg_result_new_table(result, "criteria", LOGIT_KEYED, LG_COUNT(columns), columns, 3);
    LG_CHECK(LG_GOT(table));
    for (int k = 0; k < 3; k++) {
        lg_table_texts(table, 0)[k] = names[k];
        lg_table_doubles(table, 1)[k] = sizes[k];
    }
    lg_result_say(result, "%9.0f for a calibration slope of at least %g", sizes[0], shrinkage);
    lg_result_say(result, "%9.0f for an optimism of at most %g in Nagelkerke's R-squared", sizes[1],
                  R2_MARGIN);
    lg_result_say(result, "%9.0f to know the overall risk within %g", sizes[2], RISK_MARGIN);
    return LOGIT_OK;
}

logit_status_t lg_sample_size(const logit_options_t *options, double parameters, double prevalence,
                              double observed_auc, logit_result_t **out)
{
    char basis[BASIS_SIZE];
    const double shrinkage = lg_option_number(options, LG_OPT_target_shrinkage);
    const double largest = -expm1(-2 * entropy(prevalence));
    const double r2 = expected_r2(options, prevalence, largest, observed_auc, basis);
    if (r2 > largest || r2 >= shrinkage)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "a Cox-Snell R-squared of %.4g is too large: %s %.4g",
                       r2,
                       r2 > largest ? "at this prevalence the most is"
                                    : "it must be under option 'target_shrinkage',",
                       r2 > largest ? largest : shrinkage);
    const double sizes[] = {
        size_for_shrinkage(parameters, fmax(r2, 0), shrinkage),
        size_for_shrinkage(parameters, r2, r2 / (r2 + R2_MARGIN * largest)),
        ceil(pow(Z / RISK_MARGIN, 2) * prevalence * (1 - prevalence)),
    };
    const double n = fmax(fmax(sizes[0], sizes[1]), sizes[2]);
    const lg_field_t fields[] = {
        {{"n", LOGIT_DOUBLE}, n},
        {{"events", LOGIT_DOUBLE}, ceil(n * prevalence)},
        {{"events_per_parameter", LOGIT_DOUBLE}, n * prevalence / parameters},
        {{"parameters", LOGIT_DOUBLE}, parameters},
        {{"prevalence", LOGIT_DOUBLE}, prevalence},
        {{"r2", LOGIT_DOUBLE}, r2},
        {{"r2_nagelkerke", LOGIT_DOUBLE}, r2 / largest},
        {{"basis", LOGIT_TEXT}, .text = basis},
    };
    logit_result_t *result;
    LG_CHECK(lg_result_new(&result));
    lg_result_add_fields(result, "size", LOGIT_FIELDS, LG_COUNT(fields), fields);
    lg_result_say(result,
                  "Minimum sample size (Riley): %.0f, with %.0f events, for %.0f parameter%s", n,
                  ceil(n * prevalence), parameters, parameters == 1 ? "" : "s");
    const logit_status_t status = add_criteria(sizes, shrinkage, result);
    lg_result_say(result, "It assumes a Cox-Snell R-squared of %.3g, from %s.", r2, basis);
    return lg_result_finish(status, result, out);
}

static logit_status_t check_purpose(const logit_options_t *options)
{
    static const lg_option_t to_validate[] = {LG_OPT_oe_width, LG_OPT_slope_width, LG_OPT_auc_width,
                                              LG_OPT_net_benefit};
    const bool external = lg_option_flag(options, LG_OPT_external);
    for (int k = 0; k < LG_COUNT(to_validate); k++)
        LG_CHECK(lg_option_needs(options, to_validate[k], external, "option 'external'"));
    LG_CHECK(lg_option_needs(options, LG_OPT_parameters, !external, "a model to develop"));
    return lg_option_needs(options, LG_OPT_target_shrinkage, !external, "a model to develop");
}

logit_status_t logit_sample_size(const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_CHECK(lg_options_check(options, "plan size"));
    LG_CHECK(lg_check_expected_performance(options));
    LG_CHECK(check_purpose(options));
    const double parameters = lg_option_number(options, LG_OPT_parameters);
    const double prevalence = lg_option_number(options, LG_OPT_prevalence);
    const double auc = lg_option_number(options, LG_OPT_expected_auc);
    if (lg_option_flag(options, LG_OPT_external))
        return isnan(prevalence + auc)
                   ? lg_fail(LOGIT_ERR_BAD_OPTION,
                             "option 'external' needs options 'prevalence' and 'expected_auc'")
                   : lg_validation_size(options, prevalence, auc, out);
    if (isnan(parameters + prevalence))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "a sample size needs options 'parameters' and 'prevalence'");
    return lg_sample_size(options, parameters, prevalence, NAN, out);
}
