/* How the model would differ in other samples and centres, and its nomogram. */
#include "report/page.h"
#include "tables/nomogram.h"

logit_status_t lg_write_kept_terms(lg_page_t *page)
{
    const logit_table_t *table = lg_result_table(page->validation, "selection");
    lg_html(page,
            "<p>Terms were dropped while the AIC fell%s. One that is often dropped, or often kept "
            "though it is not in "
            "the model, owes its place to chance.</p>\n",
            table ? ", and this was repeated in each bootstrap replicate" : "");
    if (!table) return LOGIT_OK;
    lg_start_table(page, LG_TEXTS("Candidate", "In the model", "Kept in the replicates"));
    for (int64_t t = 0; t < LG_MIN(table->n_rows, LG_MOST_LISTED); t++) {
        const lg_term_t *term = &page->design->formula.terms[t];
        const char *key = lg_table_texts(table, 0)[t];
        lg_add_row(page,
                   term->order > 1
                       ? key
                       : lg_variable_label(&page->codebook,
                                           &page->design->formula.variables[*term->variables]),
                   LG_TEXTS(lg_table_number(table, key, "kept") ? "yes" : "no",
                            lg_percent(lg_cell(table, "frequency", t)).text));
    }
    lg_end_table(page);
    lg_say_unlisted(page, table->n_rows, "terms");
    return LOGIT_OK;
}

logit_status_t lg_write_centres(lg_page_t *page)
{
    static const char *const measures[][3] = {
        {"AUC", "auc", "centre_auc"},
        {"Calibration slope", "slope", "centre_slope"},
        {"Observed / expected events", "oe_ratio", "centre_oe"}};
    const logit_table_t *pooled = lg_result_table(page->validation, "pooled");
    lg_html(page,
            "<p>Each value of " LG_NAME
            " was left out in turn, and tested a model that was developed on the others. The "
            "results are pooled by random effects. The prediction interval is where a new centre's "
            "own value should lie.</p>\n",
            lg_label_of(&page->codebook, lg_option_text(page->options, LG_OPT_centres)));
    lg_start_table(page,
                   LG_TEXTS("Measure", "Centres", lg_plain(page, "Pooled (%s)", page->interval),
                            "Prediction interval", "I²"));
    for (int m = 0; m < LG_COUNT(measures); m++) {
        const int64_t row = lg_table_find_row(pooled, measures[m][1]);
        const double low = lg_cell(pooled, "prediction_low", row);
        lg_add_row(
            page, measures[m][0],
            LG_TEXTS(
                lg_count(lg_cell(pooled, "centres", row)).text,
                lg_with_interval(page, false, lg_cell(pooled, "estimate", row),
                                 lg_cell(pooled, "ci_low", row), lg_cell(pooled, "ci_high", row)),
                isnan(low) ? "–"
                           : lg_plain(page, "%s to %s", lg_fixed(low, 3).text,
                                      lg_fixed(lg_cell(pooled, "prediction_high", row), 3).text),
                lg_percent(lg_cell(pooled, "i2", row)).text));
    }
    lg_end_table(page);
    for (int m = 0; m < LG_COUNT(measures); m++)
        LG_CHECK(
            lg_add_figure(page, page->validation, measures[m][2],
                          lg_plain(page, "%s, in each centre that was left out.", measures[m][0])));
    return LOGIT_OK;
}

/* Not every model has one, and a large one's would not help. */
logit_status_t lg_write_nomogram(lg_page_t *page)
{
    enum { MOST_TERMS = 15 };
    logit_status_t status = LOGIT_OK;
    logit_result_t *scales = NULL;
    if (page->model->design->formula.n_terms > MOST_TERMS) return LOGIT_OK;
    status = lg_nomogram(lg_final_model(page), NULL, &page->codebook, &scales);
    if (status != LOGIT_OK) return lg_stops_all(status) ? status : LOGIT_OK;
    status =
        lg_add_figure(page, scales, "nomogram",
                      "The same equation as a nomogram. Read each predictor's points from the top "
                      "ruler, add them up, and read the risk below the total.");
    logit_result_free(scales);
    return status;
}
