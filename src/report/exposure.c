/* The sections of an exposure study. */
#include "report/page.h"
#include "tables/effects.h"

#include <liblogit/infer.h>

enum { GRID_POINTS = 41 };

typedef logit_status_t step_t(lg_page_t *page, lg_effects_t *job);

static logit_status_t with_job(lg_page_t *page, step_t *step)
{
    const lg_sample_t *sample = page->samples;
    const logit_dataset_t fitted = lg_as_fitted(sample->data);
    LG_SCOPED_POOL(pool, page->options);
    lg_effects_t job = {page->options, &page->codebook, page->min_count, sample->frame,
                        &fitted,       page->model,     sample->rows,    &pool};
    logit_status_t status = LOGIT_OK;
    LG_TRY(lg_result_new(&job.result));
    LG_TRY(lg_effects_start(&job));
    LG_TRY(step(page, &job));
    status = job.result->status;
done:
    status = lg_effects_status(&job, status);
    logit_result_free(job.result);
    lg_arena_free(&job.arena);
    return status;
}

static logit_status_t write_baseline(lg_page_t *page, lg_effects_t *job)
{
    lg_shown_variable_t exposure;
    LG_CHECK(lg_show_exposure(job, &exposure));
    if (!exposure.levels.n_levels || exposure.levels.n_levels > LG_MOST_LEVEL_COLUMNS)
        return lg_write_baseline_table(page);
    const bool is_column = lg_column_of(page->design->formula.variables[exposure.variable].node);
    lg_baseline_t baseline = lg_page_baseline(page);
    baseline.groups[LG_WHOLE] = lg_everyone_in(page, page->samples, "All");
    LG_CHECK(lg_baseline_part_by(
        &baseline, is_column ? page->design->formula.names[job->exposure].text : exposure.key,
        exposure.levels, &page->arena));
    lg_html(page,
            "<p>By " LG_NAME ", as observed. A variable that differs between the groups may "
            "confound the crude effect.</p>\n",
            exposure.label);
    return lg_write_baseline(page, &baseline, NULL);
}

logit_status_t lg_write_exposure_table(lg_page_t *page)
{
    return with_job(page, write_baseline);
}

static logit_status_t draw_curve(lg_page_t *page, const lg_effects_t *job,
                                 const lg_shown_variable_t *exposure)
{
    const lg_round_quantiles_t *q = &exposure->quantiles;
    const char *at = lg_plain(page, "%s=%.12g", exposure->key, q->median);
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    logit_result_t *result = NULL;
    double grid[GRID_POINTS];
    for (int k = 0; k < GRID_POINTS; k++)
        grid[k] = q->low + (q->high - q->low) * k / (GRID_POINTS - 1);
    LG_TRY(lg_options_view(page->options, "", &options));
    LG_TRY(logit_options_set(options, "ratio_curve", exposure->key));
    LG_TRY(logit_options_set_numbers(options, "grid", GRID_POINTS, grid));
    LG_TRY(logit_options_set_names(options, "at", 1, &at));
    LG_TRY(logit_infer(page->model, job->data, options, &result));
    lg_name_axis(page, result, "ratio_curve", exposure->key);
    LG_TRY(lg_add_figure(page, result, "ratio",
                         lg_plain(page, "The adjusted %s, against a value of %.12g.",
                                  lg_ratio_name(page->model), q->median)));
done:
    logit_result_free(result);
    logit_options_free(options);
    return lg_stops_all(status) ? status : LOGIT_OK;
}

static void find_headline(lg_page_t *page, const lg_effects_t *job,
                          const lg_shown_variable_t *exposure)
{
    const logit_table_t *numbers = lg_result_table(job->result, "effects"),
                        *shown = lg_result_table(job->result, "table2");
    const char *reference = NULL;
    for (int64_t k = 0; k < numbers->n_rows; k++)
        if (lg_cell(numbers, "adjusted", k) == 1 && isnan(lg_cell(numbers, "adjusted_low", k)))
            reference = lg_table_texts(shown, 0)[k] + 2;
    for (int64_t k = 0; k < LG_MIN(numbers->n_rows, LG_MOST_LEVEL_COLUMNS); k++) {
        if (isnan(lg_cell(numbers, "adjusted_low", k))) continue;
        const char *change = reference ? lg_plain(page, "for %s against %s",
                                                  lg_table_texts(shown, 0)[k] + 2, reference)
                                       : exposure->step;
        page->headline = lg_plain(page, "%s%s %s",
                                  page->headline ? lg_plain(page, "%s, and ", page->headline) : "",
                                  lg_table_texts(shown, 4)[k], change);
    }
}

static logit_status_t write_effects(lg_page_t *page, lg_effects_t *job)
{
    lg_shown_variable_t exposure;
    lg_warn_of_notes(page);
    LG_CHECK(lg_show_exposure(job, &exposure));
    LG_CHECK(lg_add_crude_and_adjusted(job));
    LG_CHECK(lg_effects_status(job, job->result->status));
    find_headline(page, job, &exposure);
    const logit_table_t *numbers = lg_result_table(job->result, "effects");
    for (int64_t k = 1; k <= exposure.levels.n_levels && page->headline; k++)
        if (isnan(lg_cell(numbers, "n", k))) {
            page->headline = NULL;
            lg_caution(page,
                       "<b>A level of the exposure has fewer than %s %s with one of the "
                       "outcomes</b>, so its effect rests on very little.",
                       lg_count(page->min_count).text, lg_least_unit(page));
        }
    lg_html(page,
            "<p>The outcome is " LG_NAME
            ". The other variables' own effects are left out, since the model was not built "
            "to adjust them.</p>\n",
            page->event);
    lg_add_table(page, lg_result_table(job->result, "table2"));
    lg_add_footnote(page, job->result);
    if (exposure.curved)
        return exposure.quantiles.low < exposure.quantiles.high ? draw_curve(page, job, &exposure)
                                                                : LOGIT_OK;
    return exposure.levels.n_levels > 2
               ? lg_add_figure(page, job->result, "effects", "The crude and adjusted effects.")
               : LOGIT_OK;
}

logit_status_t lg_write_exposure_effects(lg_page_t *page)
{
    return with_job(page, write_effects);
}

static logit_status_t write_subgroups(lg_page_t *page, lg_effects_t *job)
{
    LG_CHECK(lg_add_subgroups(job));
    LG_CHECK(lg_effects_status(job, job->result->status));
    const logit_table_t *table = lg_result_table(job->result, "subgroup_table");
    lg_html(page, "<p>" LG_NAME "</p>\n", job->result->passages->text);
    lg_add_table(page, table);
    lg_add_footnote(page, job->result);
    return table->n_rows ? lg_add_figure(page, job->result, "subgroups",
                                         "The adjusted effect within each subgroup.")
                         : LOGIT_OK;
}

logit_status_t lg_write_modifiers(lg_page_t *page)
{
    return with_job(page, write_subgroups);
}

logit_status_t lg_write_exposure_methods(lg_page_t *page)
{
    lg_write_estimation(page);
    if (lg_imputes(page)) lg_write_imputation_methods(page);
    lg_html(page, "<p>The crude model has the exposure alone, and the same rows.");
    if (lg_option_is_set(page->options, LG_OPT_modifiers))
        lg_html(page, " A subgroup's effect is a contrast in the model with that interaction. Risk "
                      "differences are by "
                      "standardisation, and the limits of RERI are Zou's (2008).");
    lg_write_privacy(page);
    lg_html(page, "</p>\n<p>The effects are associations. STROBE also asks for what only the "
                  "authors know: the design, setting and "
                  "dates; who was eligible; how each variable was measured; why these confounders; "
                  "which subgroups were planned; "
                  "and what bias may remain.</p>\n");
    return LOGIT_OK;
}
