/* The model as it would be without imputation, beside the pooled one. */
#include "data/build.h"
#include "infer/terms.h"
#include "report/page.h"

/* The same terms, even if the formula's '.' would now take the auxiliary columns. */
static logit_status_t take_complete_rows(const lg_page_t *page, logit_dataset_t **out)
{
    static const lg_option_t imputing[] = {LG_OPT_impute, LG_OPT_auxiliary,
                                           LG_OPT_impute_iterations};
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    lg_design_t *design = NULL;
    LG_SCOPED_POOL(pool, page->options);
    LG_TRY(lg_options_view(page->options, "design", &options));
    for (int k = 0; k < LG_COUNT(imputing); k++) lg_options_unset(options, imputing[k]);
    LG_TRY(lg_design_blank(page->design, &design));
    LG_TRY(lg_dialect_add(&design->dialect, &page->design->dialect, &design->arena));
    LG_TRY(lg_build_dataset(design, page->samples->data->frame, options, &pool, out));
done:
    lg_design_release(design);
    logit_options_free(options);
    return status;
}

static bool has_same_references(const lg_design_t *a, const lg_design_t *b)
{
    for (int64_t v = 0; v < a->formula.n_variables; v++)
        if (a->levels[v].count && strcmp(*a->levels[v].names, *b->levels[v].names) != 0)
            return false;
    return true;
}

/* The fit's own message may name a few people's level and their outcome. */
static const char *reason_for(logit_status_t status)
{
    switch (status) {
    case LOGIT_ERR_NO_ROWS: return "no row is complete";
    case LOGIT_ERR_SINGLE_CLASS: return "they all have the same outcome";
    case LOGIT_ERR_SEPARATION: return "the predictors separate their events from the rest";
    case LOGIT_ERR_NOT_CONVERGED: return "the fit to them does not converge";
    default: return "they are too few, or lack a level that the model needs";
    }
}

/* An ordinal model can spare a level. */
static bool has_few_of_an_outcome(const lg_page_t *page, const lg_sample_t *sample)
{
    if (!sample->shown)
        return fmin(lg_fewest(sample->events), lg_fewest(sample->non_events)) < page->min_count;
    if (page->model->n_thresholds) return lg_fewest(sample->everyone) < 2 * page->min_count;
    return lg_fewest(lg_smallest_level(page, sample)) < fmax(page->min_count, 1);
}

/* Gives the summary, or else why there is none. */
static logit_status_t fit_complete_rows(lg_page_t *page, logit_result_t **out, const char **reason)
{
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    lg_sample_t sample = {0};
    LG_TRY(take_complete_rows(page, &sample.data));
    LG_TRY(lg_count_people(page, &sample));
    if (page->design->outcome_kind) LG_TRY(lg_count_levels(page, &sample));
    if (!has_same_references(page->design, sample.data->design))
        *reason = "they lack a factor's reference level";
    else if (has_few_of_an_outcome(page, &sample))
        *reason = "too few of them have one of the outcomes";
    if (*reason) goto done;
    LG_TRY(lg_fit_alone(page, sample.data, &model));
    status = lg_check_separated_levels(page, &sample);
    if (status == LOGIT_ERR_BAD_VALUE)
        *reason = "it would give away the outcome of a few people, who are alone in their level";
    LG_TRY(status);
    LG_TRY(logit_model_summary(model, out));
done:
    if (status != LOGIT_OK && !*reason) *reason = reason_for(status);
    logit_model_free(model);
    logit_dataset_free(sample.data);
    return lg_stops_all(status) ? status : LOGIT_OK;
}

static const char *effect_in(lg_page_t *page, const logit_result_t *summary, int64_t row,
                             int64_t column)
{
    const logit_table_t *table = lg_result_table(summary, "coefficients");
    const char *term = page->model->names[row];
    double own[3];
    lg_stepped_effect(page, summary, term, column, own);
    const double estimate = lg_table_number(table, term, "estimate");
    const double error = lg_table_number(table, term, "std_error");
    if (isnan(estimate)) return "–";
    if (!lg_is_piece_of_curve(page->model->design, column))
        return lg_plain(page, "%s", lg_effect_text(page, *own, own[1], own[2]).text);
    if (isnan(error)) return lg_plain(page, "β %s", lg_significant(estimate, 3).text);
    return lg_plain(page, "β %s (SE %s)", lg_significant(estimate, 3).text,
                    lg_significant(error, 3).text);
}

static bool is_of(const lg_page_t *page, int64_t column, const char *variable)
{
    int64_t name;
    return lg_find_predictor(page->design, variable, "exposure", &name) == LOGIT_OK &&
           lg_term_mentions(page->design, page->design->term_of[column], name);
}

static void write_both(lg_page_t *page, const logit_result_t *complete)
{
    const logit_model_t *model = page->model;
    const logit_table_t *pooled = lg_result_table(page->summary, "coefficients");
    const double *fmi = lg_has_covariance(model) ? lg_column_doubles(pooled, "fmi") : NULL;
    if (!complete && !fmi) return;
    lg_start_table(
        page, LG_TEXTS(lg_has_covariance(model)
                           ? lg_plain(page, "%s (%s)", lg_wording(page)->heading, page->interval)
                           : lg_wording(page)->heading,
                       "Imputed", complete ? "Complete cases" : NULL,
                       fmi ? "Missing information" : NULL));
    for (int64_t m = 0; m < LG_MIN(model->n_equations * model->p, LG_MOST_LISTED); m++) {
        const int64_t j = m % model->p, row = lg_coefficient_at(model, m / model->p, j + 1);
        const char *exposure = lg_option_text(page->options, LG_OPT_exposure);
        if (exposure && !is_of(page, j, exposure)) continue;
        lg_add_row(page,
                   model->outcome_kind == LG_MULTINOMIAL
                       ? lg_plain(page, "%s: %s",
                                  model->levels.names[lg_level_of_equation(model, m / model->p)],
                                  lg_column_label(page, j))
                       : lg_column_label(page, j),
                   LG_TEXTS(effect_in(page, page->summary, row, j),
                            complete ? effect_in(page, complete, row, j) : NULL,
                            fmi ? lg_percent(fmi[row]).text : NULL));
    }
    lg_end_table(page);
    lg_say_unlisted(page, model->n_equations * model->p, "terms");
    if (fmi)
        lg_html(page, "<p class=\"note\">Missing information is the share of a pooled "
                      "coefficient's variance that is due to the missing values.</p>\n");
}

logit_status_t lg_write_complete_cases(lg_page_t *page)
{
    logit_result_t *complete = NULL;
    const char *reason = NULL;
    if (!page->samples->data->imputation.n_incomplete_rows) return LOGIT_OK;
    LG_CHECK(fit_complete_rows(page, &complete, &reason));
    lg_html(page, "<h3>With and without imputation</h3>\n");
    if (complete)
        lg_html(page,
                "<p>The same model was also fitted to just the %s complete rows. Where the two "
                "differ, the result rests on what is assumed of the missing values.</p>\n",
                lg_count(lg_result_number(complete, "n", NULL)).text);
    else
        lg_html(page, "<p>There is no result for the complete rows alone, because %s.</p>\n",
                reason);
    write_both(page, complete);
    logit_result_free(complete);
    return LOGIT_OK;
}
