/* Variance inflation factors. */
#include "data/outcome_levels.h"
#include "infer/terms.h"
#include "report/page.h"

#include <liblogit/infer.h>

/* GVIF^(1 / (2 df)) above the root of the usual limit for a VIF, 10. */
#define HIGH_INFLATION 3.1623

enum { MOST_REFITTED = 300 };

/* Collinearity is a fact of the predictors, so a model without a covariance can borrow that of an
 * ordinary fit; or of Firth's, if they separate the outcome. */
static logit_status_t refit(const logit_dataset_t *data, const logit_model_t *like,
                            logit_options_t *options, logit_model_t **out)
{
    const lg_family_t *family = like->family;
    if (data->x.p * like->n_equations > MOST_REFITTED)
        return lg_fail(LOGIT_ERR_LIMIT,
                       "it needs a fit with no penalty, and there are over %d columns",
                       MOST_REFITTED);
    /* A VIF is the same for both kinds. Firth's method needs one, and imputation the other. */
    const bool sampled = data->imputation.count && data->weights;
    LG_CHECK(logit_options_set(options, "weight_kind", sampled ? "sampling" : "frequency"));
    LG_CHECK(logit_options_set(options, "family",
                               like->outcome_kind ? lg_outcome_kind_names[like->outcome_kind]
                                                  : family->name));
    LG_CHECK(logit_options_set(options, "link", family->link_name));
    const logit_status_t status = logit_fit(data, options, out);
    if (status != LOGIT_ERR_SEPARATION || !lg_is_logit(family) || data->groups.of ||
        like->outcome_kind)
        return status;
    LG_CHECK(logit_options_set(options, "firth", "true"));
    LG_CHECK(logit_options_set(options, "ci", "wald"));
    return logit_fit(data, options, out);
}

static logit_status_t measure_collinearity(const lg_page_t *page, logit_result_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_options_t *fitting = NULL, *asking = NULL;
    logit_model_t *own = NULL;
    logit_dataset_t data = lg_as_fitted(lg_model_rows(page->samples));
    LG_TRY(lg_options_view(page->options, "", &fitting));
    LG_TRY(lg_options_view(page->options, "", &asking));
    LG_TRY(logit_options_set(asking, "vif", "true"));
    if (!lg_has_covariance(page->model) || page->model->limit) {
        lg_forget_units(&data);
        LG_TRY(refit(&data, page->model, fitting, &own));
    }
    LG_TRY(logit_infer(own ? own : page->model, &data, asking, out));
done:
    logit_model_free(own);
    logit_options_free(fitting);
    logit_options_free(asking);
    return status;
}

/* A term that shares a column with another, as age does with age:sex, is collinear by design. */
static bool overlaps_another(const lg_design_t *design, int64_t t)
{
    const lg_formula_t *formula = &design->formula;
    for (int64_t name = 0; name < formula->n_names; name++) {
        if (!lg_term_mentions(design, t, name)) continue;
        for (int64_t other = 0; other < formula->n_terms; other++)
            if (other != t && lg_term_mentions(design, other, name)) return true;
    }
    return false;
}

static logit_status_t write_inflation(lg_page_t *page, const logit_table_t *table)
{
    const char *const *terms = lg_column_texts(table, "term");
    bool *high, any = false, by_design = false;
    LG_CHECK(LG_TAKE_ZEROED(&page->arena, high, table->n_rows));
    lg_start_table(page, LG_TEXTS("Term", "Columns", "VIF", "SE widened by"));
    for (int64_t t = 0; t < table->n_rows; t++) {
        const double inflation = lg_column_doubles(table, "inflation")[t];
        if (inflation > HIGH_INFLATION) {
            any |= high[t] = !overlaps_another(page->model->design, t);
            by_design |= !high[t];
        }
        if (t < LG_MOST_LISTED)
            lg_add_row(page, terms[t],
                       LG_TEXTS(lg_count(lg_column_doubles(table, "df")[t]).text,
                                lg_significant(lg_column_doubles(table, "vif")[t], 3).text,
                                lg_significant(inflation, 3).text));
    }
    lg_end_table(page);
    lg_say_unlisted(page, table->n_rows, "terms");
    if (by_design)
        lg_html(page, "<p>Terms that are made from the same column, as in an interaction, are "
                      "collinear by design. That does no harm.</p>\n");
    char list[LG_LIST_SIZE];
    lg_list_names(table->n_rows, terms, high, list);
    if (any)
        lg_caution(page,
                   "<b>Strong collinearity:</b> " LG_NAME
                   ". Their separate %ss are unstable, though the risks need not be.",
                   list, lg_wording(page)->effect);
    return LOGIT_OK;
}

logit_status_t lg_write_collinearity(lg_page_t *page)
{
    if (page->model->design->formula.n_terms < 2) {
        lg_html(page, "<p>With fewer than two terms, there is none.</p>\n");
        return LOGIT_OK;
    }
    logit_result_t *found = NULL;
    logit_status_t status = measure_collinearity(page, &found);
    if (status != LOGIT_OK) {
        lg_html(page, "<p>It could not be measured: %s.</p>\n", logit_last_error());
        return lg_stops_all(status) ? status : LOGIT_OK;
    }
    lg_html(
        page,
        "<p>The variance inflation factor (VIF) is 1 for a term that is unrelated to the others. "
        "Above 10, or a standard error that is over 3.2 times as wide, is a common warning. The "
        "condition number is %s.%s</p>\n",
        lg_significant(lg_result_number(found, "condition_number", NULL), 3).text,
        lg_has_covariance(page->model) || lg_is_selected(page->model)
            ? ""
            : " These describe the same terms in a fit with no ridge or lasso penalty.");
    status = write_inflation(page, lg_result_table(found, "collinearity"));
    logit_result_free(found);
    return status;
}
