/* What the page says of matched sets, in place of all that needs a risk. */
#include "model/limit.h"
#include "model/predict/predict.h"
#include "report/page.h"
#include "resample/matched_scores.h"

#define FEW_PER_PARAMETER 10

logit_status_t lg_check_matched_options(const lg_page_t *page)
{
    static const lg_option_t of_risks[] = {LG_OPT_by, LG_OPT_threshold, LG_OPT_net_benefit};
    for (int k = 0; k < LG_COUNT(of_risks); k++)
        if (lg_option_is_set(page->options, of_risks[k]))
            return lg_fail(LOGIT_ERR_BAD_OPTION,
                           "option '%s' needs absolute risks, and conditional logistic regression "
                           "gives none",
                           lg_option_name(of_risks[k]));
    return LOGIT_OK;
}

void lg_write_matched_overview(lg_page_t *page, lg_text_t *html)
{
    lg_markup(html,
              "A conditional logistic model of " LG_NAME ", fitted to %s cases and %s controls in "
              "%s matched sets. It gives odds ratios, and no absolute risks.",
              page->event, lg_count(page->samples->events.people).text,
              lg_count(page->samples->non_events.people).text,
              lg_count(page->model->sets.sets).text);
}

logit_status_t lg_write_set_counts(lg_page_t *page)
{
    const lg_sample_t *sample = page->samples;
    const lg_set_counts_t *counts = &page->model->sets;
    const double informative = counts->sets - counts->concordant_sets;
    const double compared = sample->everyone.people - counts->concordant_people;
    const double parameters = lg_model_rank(page->model);
    char grouping[LG_BRIEF_SIZE];
    lg_start_table(page, LG_TEXTS(lg_node_brief(page->design->formula.grouping.node, grouping),
                                  "Sets", "People"));
    lg_add_row(page, "With a case and a control",
               LG_TEXTS(lg_count(informative).text, lg_count(compared).text));
    lg_add_row(
        page, "With one outcome",
        LG_TEXTS(lg_count(counts->concordant_sets).text, lg_count(counts->concordant_people).text));
    lg_end_table(page);
    lg_html(page, "<p>Only sets with both outcomes bear on the model, and a term is estimated only "
                  "from those in which it varies. The other tables count everyone.</p>\n");
    /* At most this many of the rarer outcome are in sets that have both. */
    const double rarer = fmin(fmin(sample->events.people, sample->non_events.people), compared / 2);
    if (rarer < FEW_PER_PARAMETER * parameters)
        lg_caution(page,
                   "<b>The sample is small for this model:</b> under %d cases or controls for each "
                   "of its %s parameters. Its odds ratios are then likely to be too far from 1.",
                   FEW_PER_PARAMETER, lg_count(parameters).text);
    return LOGIT_OK;
}

enum { AUC, SLOPE, DEVIANCE, N_MEASURES };

static logit_status_t measure(lg_page_t *page, const lg_sample_t *sample, double out[N_MEASURES])
{
    const logit_dataset_t *data = lg_model_rows(sample);
    double *eta;
    lg_matched_scores_t scores;
    LG_SCOPED_POOL(pool, page->options);
    LG_CHECK(LG_TAKE(&page->arena, eta, data->x.n));
    LG_CHECK(lg_predict_rows(lg_is_apparent(page, sample) ? page->model : lg_final_model(page),
                             data, data->x.n, NULL, &pool, eta));
    LG_CHECK(lg_matched_scores(data, eta, true, &pool, &scores));
    out[AUC] = scores.auc, out[SLOPE] = scores.slope;
    out[DEVIANCE] = isnan(scores.auc) ? NAN : 2 * scores.loss / sample->everyone.people;
    return LOGIT_OK;
}

logit_status_t lg_write_matched_performance(lg_page_t *page)
{
    static const char *const rows[N_MEASURES][2] = {{"AUC within sets", "auc"},
                                                    {"Calibration slope", "calibration_slope"},
                                                    {"Deviance per person", "deviance"}};
    const logit_result_t *boot = page->validation;
    const bool tested = page->n_samples > 1;
    double found[2][N_MEASURES] = {0};
    for (int s = 0; s < page->n_samples; s++) LG_CHECK(measure(page, &page->samples[s], found[s]));
    lg_html(page, "<p>Each measure compares cases with the controls of their own set. The AUC is "
                  "how often the case has the higher odds. A slope below 1 means that the odds "
                  "ratios are too far from 1.</p>\n");
    lg_start_table(page, LG_TEXTS("Measure", "Apparent", boot ? "Optimism" : NULL,
                                  boot ? "Corrected" : NULL, tested ? "Test" : NULL));
    for (int m = 0; m < N_MEASURES; m++) {
        const lg_formatted_t cells[] = {
            lg_fixed(found[0][m], 3), lg_fixed(lg_result_number(boot, rows[m][1], "optimism"), 3),
            lg_fixed(lg_result_number(boot, rows[m][1], "corrected"), 3), lg_fixed(found[1][m], 3)};
        lg_add_row(page, rows[m][0],
                   LG_TEXTS(cells[0].text, boot ? cells[1].text : NULL, boot ? cells[2].text : NULL,
                            tested ? cells[3].text : NULL));
    }
    lg_end_table(page);
    lg_warn_of_bootstrap(page);
    return LOGIT_OK;
}
