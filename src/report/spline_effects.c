/* Predictors that enter as curves: the adjusted risk along each, and a contrast across it. */
#include "report/page.h"

#include <liblogit/infer.h>

enum { MOST_CURVES = 12, GRID_POINTS = 41, MOST_COEFFICIENTS = 2000 };

/* A model with no covariance still has estimates. It is lent one of zeros, whose intervals the
 * caller must not show. */
static logit_status_t infer(lg_page_t *page, const logit_options_t *options, logit_result_t **out)
{
    logit_model_t model = *page->model;
    double *zeros = NULL;
    model.selection = (lg_selection_t){0};
    if (!model.covariance && model.k <= MOST_COEFFICIENTS) {
        LG_CHECK(LG_NEW_ZEROED(zeros, model.k * model.k));
        model.covariance = model.covariance_root = zeros;
    }
    /* The clusters may have served only the bootstrap. */
    logit_dataset_t data = *lg_model_rows(page->samples);
    if (isnan(model.method.n_clusters) && !(model.method.n_strata > 0)) lg_forget_units(&data);
    const logit_status_t status = logit_infer(&model, &data, options, out);
    lg_free(zeros);
    return status;
}

static logit_status_t write_contrast(lg_page_t *page, const char *name,
                                     lg_round_quantiles_t quantiles)
{
    const char *contrast =
        lg_plain(page, "%s=%.12g:%.12g", name, quantiles.third_quartile, quantiles.first_quartile);
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    logit_result_t *result = NULL;
    LG_TRY(lg_options_view(page->options, "", &options));
    LG_TRY(logit_options_set_names(options, "contrast", 1, &contrast));
    LG_TRY(infer(page, options, &result));
    const logit_table_t *table = lg_result_table(result, "contrasts");
    const lg_wording_t *words = lg_wording(page);
    const char *effect =
        words->ratio_of ? words->effect : lg_plain(page, "difference in the %s", words->eta);
    const double known = lg_has_covariance(page->model) ? 1 : NAN;
    lg_html(page, "<ul>\n");
    for (int64_t k = 0; k < LG_MIN(table->n_rows, LG_MOST_LISTED); k++) {
        /* Each label is the contrast, then " at " and the levels that it interacts with, if any. */
        const char *where = lg_column_texts(table, "contrast")[k] + strlen(contrast);
        lg_html(page,
                "<li>The %s for " LG_NAME
                " = %.12g rather than %.12g, near its quartiles, is %s" LG_NAME ".</li>\n",
                effect, name, quantiles.third_quartile, quantiles.first_quartile,
                lg_effect_text(page, lg_column_doubles(table, words->columns[0])[k],
                               known * lg_column_doubles(table, words->columns[1])[k],
                               known * lg_column_doubles(table, words->columns[2])[k])
                    .text,
                where);
    }
    lg_html(page, "</ul>\n");
done:
    logit_result_free(result);
    logit_options_free(options);
    /* It has no one contrast if it interacts with a number; the curve still shows it. */
    return lg_stops_all(status) ? status : LOGIT_OK;
}

static logit_status_t write_curve(lg_page_t *page, const char *name, lg_round_quantiles_t quantiles)
{
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    logit_result_t *result = NULL;
    double grid[GRID_POINTS];
    for (int k = 0; k < GRID_POINTS; k++)
        grid[k] = quantiles.low + (quantiles.high - quantiles.low) * k / (GRID_POINTS - 1);
    LG_TRY(lg_options_view(page->options, "", &options));
    LG_TRY(logit_options_set(options, "risk_curve", name));
    LG_TRY(logit_options_set_numbers(options, "grid", GRID_POINTS, grid));
    LG_TRY(infer(page, options, &result));
    const logit_table_t *table = lg_result_table(result, "risk_curve");
    lg_name_axis(page, result, "risk_curve", name);
    for (int k = 0; k < GRID_POINTS && !lg_has_covariance(page->model); k++)
        lg_table_doubles(table, lg_table_find_column(table, "ci_low"))[k] = NAN;
    LG_TRY(lg_add_figure(
        page, result, "risk",
        "The average risk if everyone had each value, and kept their other predictors."));
done:
    logit_result_free(result);
    logit_options_free(options);
    if (status != LOGIT_OK)
        lg_html(page, "<p>Its risk curve could not be drawn: %s.</p>\n", logit_last_error());
    return lg_stops_all(status) ? status : LOGIT_OK;
}

logit_status_t lg_write_spline_effects(lg_page_t *page)
{
    const lg_formula_t *formula = &page->model->design->formula;
    int64_t n = 0;
    for (int64_t k = 0; k < formula->n_names; k++) {
        const char *name = formula->names[k].text;
        const lg_series_t *series;
        lg_round_quantiles_t quantiles = {0};
        if (!lg_is_curved(page->model->design, k) || ++n > MOST_CURVES) continue;
        lg_html(page, "<h3>The curve for " LG_NAME "</h3>\n", lg_label_of(&page->codebook, name));
        LG_CHECK(lg_frame_find(page->samples->frame, name, &series));
        if (series->numbers)
            LG_CHECK(lg_round_quantiles(&page->samples->rows, page->min_count, series->numbers,
                                        &quantiles));
        if (quantiles.first_quartile < quantiles.third_quartile)
            LG_CHECK(write_contrast(page, name, quantiles));
        if (page->model->conditional)
            lg_html(page, "<p>Matched sets give no risks to draw. For other odds ratios along it, "
                          "use <code>logit fit --contrast</code>.</p>\n");
        else if (quantiles.low < quantiles.high)
            LG_CHECK(write_curve(page, name, quantiles));
        else
            lg_html(page, "<p>It has too few values to draw.</p>\n");
    }
    if (n > MOST_CURVES)
        lg_html(page, "<p class=\"note\">The first %d of %lld curves are shown.</p>\n", MOST_CURVES,
                (long long)n);
    return LOGIT_OK;
}
