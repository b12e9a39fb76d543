/* Tests that only several levels call for: of a term in every class, and of proportional odds. */
#include "model/fit.h"
#include "report/page.h"

#include <liblogit/infer.h>

#define DEPARTURE 0.05 /* the p-value of all the terms together that earns a caution */

static logit_status_t ask(const lg_page_t *page, const logit_model_t *model,
                          const logit_dataset_t *data, const char *flag, logit_result_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    LG_TRY(lg_options_view(page->options, "", &options));
    LG_TRY(logit_options_set(options, flag, "true"));
    LG_TRY(logit_infer(model, data, options, out));
done:
    logit_options_free(options);
    return status;
}

static void write_tests(lg_page_t *page, const logit_table_t *table)
{
    const bool by_f = lg_column_doubles(table, "f");
    lg_start_table(page, LG_TEXTS("Term", by_f ? "F" : "χ²", "df", "p"));
    for (int64_t t = 0; t < LG_MIN(table->n_rows, LG_MOST_LISTED); t++)
        lg_add_row(page, lg_column_texts(table, "term")[t],
                   LG_TEXTS(lg_fixed(lg_cell(table, by_f ? "f" : "chi2", t), 2).text,
                            lg_count(lg_cell(table, "df", t)).text,
                            lg_p_value_text(lg_cell(table, "p_value", t)).text));
    lg_end_table(page);
    lg_say_unlisted(page, table->n_rows, "terms");
}

logit_status_t lg_write_term_tests(lg_page_t *page)
{
    if (!page->model->p || page->model->n_equations < 2 || !lg_has_covariance(page->model))
        return LOGIT_OK;
    logit_result_t *result = NULL;
    const logit_status_t status = ask(page, page->model, page->samples->data, "wald", &result);
    if (status != LOGIT_OK) return lg_stops_all(status) ? status : LOGIT_OK;
    lg_html(page, "<h3>Each term, across the classes</h3>\n<p>Wald tests of whether a term matters "
                  "to any class. They do not depend on which is the reference.</p>\n");
    write_tests(page, lg_result_table(result, "wald"));
    logit_result_free(result);
    return LOGIT_OK;
}

/* The check names its cuts by their levels, so a measurement's is made on a fit to its bands. */
static logit_status_t check_bands(lg_page_t *page, logit_result_t **out)
{
    const char *names[LG_MOST_BANDS] = {*page->shown.levels.names};
    logit_dataset_t data = *page->samples->data;
    logit_model_t *model;
    for (int64_t k = 1; k < page->shown.levels.count; k++) names[k] = page->shown.start_names[k];
    data.y = page->samples->shown;
    data.levels = (lg_levels_t){page->shown.levels.count, names};
    LG_CHECK(lg_fit_alone(page, &data, &model));
    const logit_status_t status = ask(page, model, &data, "proportional_odds", out);
    logit_model_free(model);
    return status;
}

static logit_status_t write_check(lg_page_t *page, const logit_result_t *result)
{
    const logit_table_t *tests = lg_result_table(result, "proportional_odds");
    const char *effect = lg_wording(page)->effect;
    if (tests) {
        lg_html(page,
                "<p>A small p-value is evidence that a term's %s differs between the cuts. In a "
                "large study it may flag a difference too small to matter, so judge the size from "
                "the plot.</p>\n",
                effect);
        write_tests(page, tests);
        const double p = lg_cell(tests, "p_value", tests->n_rows - 1);
        if (p < DEPARTURE)
            lg_caution(
                page,
                "<b>The %ss differ between the cuts of the outcome</b> (p %s%s). Each is then an "
                "average over the cuts, and the risks of single levels may be off.",
                effect, p < 0.001 ? "" : "= ", lg_p_value_text(p).text);
    }
    for (int64_t k = 0; logit_result_note(result, k); k++)
        lg_html(page, "<p class=\"note\">%s</p>\n", logit_result_note(result, k));
    return lg_add_figure(page, result, "cuts",
                         lg_plain(page, "The %s at each cut, beside the common one%s.", effect,
                                  page->shown.banded ? " of a fit to the bands" : ""));
}

logit_status_t lg_write_proportional_odds(lg_page_t *page)
{
    logit_result_t *result = NULL;
    lg_html(page,
            "<p>The model assumes that each %s is the same wherever " LG_NAME
            " is cut in two.</p>\n",
            lg_wording(page)->effect, page->event);
    logit_status_t status = page->shown.banded ? check_bands(page, &result)
                                               : ask(page, page->model, page->samples->data,
                                                     "proportional_odds", &result);
    if (status == LOGIT_OK)
        status = write_check(page, result);
    else if (!lg_stops_all(status)) {
        lg_html(page, "<p>That could not be checked: %s.</p>\n", logit_last_error());
        status = LOGIT_OK;
    }
    logit_result_free(result);
    return status;
}
