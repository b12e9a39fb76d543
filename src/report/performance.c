/* Discrimination, calibration and net benefit: apparent, corrected for optimism, and on test rows.
 */
#include "report/page.h"

#define OVERFITTED_SLOPE 0.9

static const char *decimal(lg_page_t *page, double value)
{
    return lg_with_interval(page, false, value, NAN, NAN);
}

static const char *caption_of(lg_page_t *page, const lg_sample_t *sample, const char *what)
{
    return lg_plain(page, "%s in the %s data%s.", what, sample->name,
                    lg_is_apparent(page, sample) ? ", not corrected for optimism" : "");
}

static bool can_draw(const lg_page_t *page, const lg_sample_t *sample)
{
    return sample->evaluation && sample->everyone.people >= 2 * page->min_count &&
           lg_fewest(sample->everyone) >= page->min_count;
}

static logit_status_t add_figures(lg_page_t *page, const char *kind, const char *what)
{
    const bool corrects = !strcmp(kind, "calibration") &&
                          lg_result_table(page->validation, "instability") &&
                          can_draw(page, page->samples);
    lg_html(page, "<div class=\"figures\">\n");
    if (corrects)
        LG_CHECK(lg_add_figure(page, page->validation, kind,
                               "Calibration in the development data, corrected for optimism."));
    for (const lg_sample_t *sample = page->samples + corrects; sample < page->samples + 2; sample++)
        if (can_draw(page, sample))
            LG_CHECK(lg_add_figure(page, sample->evaluation, kind, caption_of(page, sample, what)));
    if (corrects)
        LG_CHECK(lg_add_figure(
            page, page->validation, "instability",
            "How a person's risk would vary with the sample that the model was developed on."));
    lg_html(page, "</div>\n");
    return LOGIT_OK;
}

typedef enum { AUC, BRIER, INTERCEPT, SLOPE, RATIO, ERROR, N_MEASURES } measure_t;

static const char *measured(lg_page_t *page, const logit_result_t *evaluation, measure_t measure)
{
    if (!evaluation) return NULL;
    switch (measure) {
    case AUC: return lg_measure_of(page, evaluation, "auc");
    case BRIER:
        return lg_with_interval(page, false, lg_result_number(evaluation, "brier", NULL),
                                lg_result_number(evaluation, "brier_low", NULL),
                                lg_result_number(evaluation, "brier_high", NULL));
    case INTERCEPT: return lg_calibration_of(page, evaluation, "intercept");
    case SLOPE: return lg_calibration_of(page, evaluation, "slope");
    case RATIO: return lg_calibration_of(page, evaluation, "oe");
    default: return decimal(page, lg_result_number(evaluation, "calibration", "ici"));
    }
}

/* Its apparent intercept is then 0 and its slope 1, which says nothing. */
static bool is_calibrated_by_fit(const logit_model_t *model)
{
    return lg_is_logit(model->family) && model->intercept && !model->has_offset &&
           !model->penalty.present && !model->method.firth && !model->method.working &&
           !model->mixed && !model->history;
}

static void write_measures(lg_page_t *page)
{
    static const char *const rows[N_MEASURES][2] = {
        {"AUC", "auc"},
        {"Brier score", "brier"},
        {"Calibration intercept", "calibration_intercept"},
        {"Calibration slope", "calibration_slope"},
        {"Observed / expected events"},
        {"Mean calibration error (ICI)"}};
    const logit_result_t *boot = page->validation, *test = lg_unseen(page)->evaluation;
    const logit_result_t *own = page->purpose == LG_DEVELOPMENT ? page->samples->evaluation : NULL;
    lg_start_table(
        page, LG_TEXTS("Measure", own ? lg_plain(page, "Apparent (%s)", page->interval) : NULL,
                       boot ? "Optimism" : NULL,
                       boot ? lg_plain(page, "Corrected (%s)", page->interval) : NULL,
                       test ? lg_plain(page, "%s (%s)", own ? "Test" : "Estimate", page->interval)
                            : NULL));
    for (measure_t m = 0; m < N_MEASURES; m++) {
        const bool dropped =
            own && m >= INTERCEPT && m <= RATIO && is_calibrated_by_fit(page->model);
        if (dropped && !test && !(boot && rows[m][1])) continue;
        lg_add_row(page, rows[m][0],
                   LG_TEXTS(dropped ? "–" : measured(page, own, m),
                            !boot ? NULL
                                  : decimal(page, dropped ? NAN
                                                          : lg_result_number(boot, rows[m][1],
                                                                             "optimism")),
                            boot ? lg_corrected(page, rows[m][1]) : NULL, measured(page, test, m)));
    }
    lg_end_table(page);
}

static void explain_missing_calibration(lg_page_t *page, const lg_sample_t *sample)
{
    const logit_result_t *evaluation = sample->evaluation;
    if (!evaluation || !isnan(lg_result_number(evaluation, "calibration", "slope"))) return;
    const bool contradicted = isinf(lg_result_number(evaluation, "log_loss", NULL));
    lg_html(page, "<p class=\"note\">The %s data has no calibration %s.</p>\n", sample->name,
            contradicted ? "intercept or slope, because a risk of exactly 0 or 1 was wrong"
                         : "slope, because the risks do not vary, or they separate the events from "
                           "the rest");
}

void lg_warn_of_bootstrap(lg_page_t *page)
{
    if (!page->validation) {
        lg_html(page, "<p>There is no correction for optimism: %s</p>\n", page->no_validation);
        lg_caution(page,
                   "<b>There is no correction for optimism</b>, because too many bootstrap "
                   "replicates could not be fitted. The model is unstable, and its apparent "
                   "performance overstates it. Simplify it%s.",
                   page->model->mixed || page->model->n_thresholds ? ""
                   : page->model->conditional || page->model->outcome_kind
                       ? ", or use a penalty"
                       : ", or use Firth's method or a penalty");
        return;
    }
    const double failed = lg_result_number(page->validation, "n_failed", NULL);
    const double slope = lg_result_number(page->validation, "shrinkage", NULL);
    if (failed)
        lg_caution(
            page,
            "<b>%s of %s bootstrap replicates could not be fitted.</b> They are left out, so "
            "the correction for optimism may be too small.",
            lg_count(failed).text,
            lg_count(lg_result_number(page->validation, "replicates", NULL)).text);
    const double separated = lg_result_number(page->validation, "n_separated", NULL);
    if (separated)
        lg_html(page,
                "<p class=\"note\">In %s of the bootstrap replicates, a rare level %s. They are "
                "kept.</p>\n",
                lg_count(separated).text,
                page->model->outcome_kind ? "of a predictor lacked some outcomes"
                                          : "had only one outcome");
    const double lost = lg_result_number(page->validation, "n_lost_outcome", NULL);
    if (lost > 0 && !page->shown.banded)
        lg_html(page,
                "<p class=\"note\">In %s of the bootstrap replicates, a level of the outcome had "
                "nobody. They are kept.</p>\n",
                lg_count(lost).text);
    if (slope < OVERFITTED_SLOPE && !page->shrunk)
        lg_caution(
            page,
            "<b>The model is overfitted%s.</b> Its %s is %s, so its %s will be too extreme "
            "for new people.",
            page->model->has_offset ? ", or its offset is too strong" : "",
            lg_is_logit(page->model->family) || page->model->outcome_kind
                ? "corrected calibration slope"
                : lg_plain(page,
                           "shrinkage factor, the corrected slope on the scale of its %s link,",
                           page->model->family->link_name),
            lg_fixed(slope, 2).text, page->model->conditional ? "odds ratios" : "risks");
}

void lg_introduce_performance(lg_page_t *page)
{
    lg_html(
        page,
        "<p>Apparent performance is on the rows that the model was fitted to, and flatters it.%s ",
        page->validation
            ? " The corrected figure estimates it for new people from the same population."
            : "");
}

void lg_note_independent_test(lg_page_t *page)
{
    if (page->samples->data->clusters && page->n_samples > 1 && !page->samples[1].data->clusters)
        lg_html(page,
                "<p class=\"note\">The test data has no column " LG_NAME
                ", so its rows are taken as independent.</p>\n",
                lg_cluster_column(page->design));
}

logit_status_t lg_write_performance(lg_page_t *page)
{
    const bool develops = page->purpose == LG_DEVELOPMENT;
    if (develops)
        lg_introduce_performance(page);
    else
        lg_html(page, "<p>");
    if (page->shrunk)
        lg_html(page, "Both are of the model before its shrinkage%s. ",
                page->n_samples > 1 ? ", and the test is of the shrunk one" : "");
    lg_html(page,
            "The AUC is the chance that someone with the event gets a higher risk than someone "
            "without. The Brier score is the mean squared error of the risks.</p>\n");
    if (develops) lg_warn_of_bootstrap(page);
    write_measures(page);
    for (int k = 0; k < 2; k++) explain_missing_calibration(page, &page->samples[k]);
    lg_note_independent_test(page);
    return add_figures(page, "roc", "The ROC curve");
}

static void warn_of_test_calibration(lg_page_t *page)
{
    const lg_sample_t *test = lg_unseen(page);
    const logit_table_t *found = lg_result_table(test->evaluation, "calibration");
    const bool low = lg_table_number(found, NULL, "intercept_low") > 0;
    const bool extreme = lg_table_number(found, NULL, "slope_high") < 1;
    if (low || lg_table_number(found, NULL, "intercept_high") < 0)
        lg_caution(page,
                   "<b>In the %s data the risks are too %s</b> on average: observed over "
                   "expected events is %s.",
                   test->name, low ? "low" : "high",
                   lg_calibration_of(page, test->evaluation, "oe"));
    if (extreme || lg_table_number(found, NULL, "slope_low") > 1)
        lg_caution(page, "<b>In the %s data the risks are too %s:</b> the calibration slope is %s.",
                   test->name, extreme ? "extreme" : "close together",
                   lg_calibration_of(page, test->evaluation, "slope"));
}

logit_status_t lg_write_calibration(lg_page_t *page)
{
    lg_html(page,
            "<p>Risks are calibrated if, of those given a risk of 20%%, 20%% have the event. The "
            "curve then follows the diagonal, the intercept is 0 and the slope is 1. An intercept "
            "above 0 means that the risks are too low, and a slope below 1 that they are too "
            "extreme.%s</p>\n",
            lg_unseen(page)->evaluation || !page->validation ? " The bars show where the risks lie."
                                                             : "");
    warn_of_test_calibration(page);
    return add_figures(page, "calibration", "Calibration");
}

const char *lg_per_hundred(lg_page_t *page, double benefit)
{
    const double prevalence = lg_prevalence(page->samples);
    return lg_plain(
        page, "%s",
        lg_fixed(100 * benefit, prevalence > 0.05 ? 1 : (int)-floor(log10(prevalence))).text);
}

/* Per 100 people, at the table's kth threshold. NULL if there is no such result. */
static const char *benefit(lg_page_t *page, const logit_result_t *result, const char *column,
                           int64_t k)
{
    const logit_table_t *table = lg_result_table(result, "net_benefit");
    if (!table) return NULL;
    return lg_per_hundred(page,
                          lg_column_doubles(table, column)[table->n_rows - page->n_thresholds + k]);
}

static void write_benefits(lg_page_t *page)
{
    const logit_result_t *own = page->samples->evaluation, *test = page->samples[1].evaluation;
    lg_start_table(page, LG_TEXTS("Net benefit per 100 people", "Treat all",
                                  lg_is_apparent(page, page->samples) ? "Model, apparent" : "Model",
                                  page->validation ? "Model, corrected" : NULL,
                                  test ? "Test: treat all" : NULL, test ? "Test: model" : NULL));
    for (int64_t k = 0; k < page->n_thresholds; k++)
        lg_add_row(page, lg_plain(page, "Threshold %.6g%%", 100 * page->thresholds[k]),
                   LG_TEXTS(benefit(page, own, "treat_all", k), benefit(page, own, "model", k),
                            benefit(page, page->validation, "corrected", k),
                            benefit(page, test, "treat_all", k), benefit(page, test, "model", k)));
    lg_end_table(page);
}

static void write_classification(lg_page_t *page)
{
    static const char *const rows[][2] = {{"Sensitivity", "sensitivity"},
                                          {"Specificity", "specificity"},
                                          {"Positive predictive value", "ppv"},
                                          {"Negative predictive value", "npv"},
                                          {"Called positive", "positive_rate"}};
    const logit_result_t *own = page->samples->evaluation, *test = page->samples[1].evaluation;
    lg_html(page, "<h3>If a risk of %.6g%% or more is called positive</h3>\n",
            100 * lg_option_number(page->options, LG_OPT_threshold));
    if (!lg_option_is_set(page->options, LG_OPT_threshold))
        lg_html(page, "<p>This is the default threshold, not a clinical choice.</p>\n");
    lg_start_table(page,
                   LG_TEXTS("Measure",
                            lg_plain(page, "%s (%s)",
                                     lg_is_apparent(page, page->samples) ? "Apparent" : "Estimate",
                                     page->interval),
                            test ? lg_plain(page, "Test (%s)", page->interval) : NULL));
    for (int k = 0; k < LG_COUNT(rows); k++)
        lg_add_row(page, rows[k][0],
                   LG_TEXTS(lg_measure_of(page, own, rows[k][1]),
                            test ? lg_measure_of(page, test, rows[k][1]) : NULL));
    lg_end_table(page);
}

logit_status_t lg_write_decisions(lg_page_t *page)
{
    lg_html(page,
            "<p>The threshold is the risk at which you would act. Net benefit counts the events "
            "that are treated, less the needless treatments, each weighted by the odds of that "
            "threshold. The model is useful where it beats both treating all and treating none, "
            "whose net benefit is 0.</p>\n");
    LG_CHECK(add_figures(page, "decision", "The decision curve"));
    write_benefits(page);
    write_classification(page);
    return LOGIT_OK;
}
