/* The page's title, and its main results in a few sentences. */
#include "report/page.h"
#include "tables/effects.h"

static const char *exposure_label(const lg_page_t *page)
{
    return lg_label_of(&page->codebook, lg_option_text(page->options, LG_OPT_exposure));
}

const char *lg_usual_title(lg_page_t *page)
{
    if (page->purpose == LG_EXPOSURE_STUDY)
        return lg_plain(page, "%s and %s", exposure_label(page), page->event);
    return lg_plain(page, "%s %s",
                    page->purpose == LG_EXTERNAL_VALIDATION ? "Validating the predicted risk of"
                    : page->model->conditional              ? "A matched analysis of"
                                                            : "Predicting",
                    page->event);
}

static void write_imputed(const lg_sample_t *sample, lg_text_t *html)
{
    if (sample->data->imputation.n_incomplete_rows)
        lg_markup(html, " Missing predictors were imputed in %s rows.",
                  lg_count((double)sample->data->imputation.n_incomplete_rows).text);
}

static void write_validity(lg_page_t *page, const char *opening, const logit_result_t *evaluation,
                           lg_text_t *html)
{
    lg_markup(
        html,
        "%s its AUC is %s, observed over expected events is %s, and its calibration slope is %s.",
        opening, lg_measure_of(page, evaluation, "auc"), lg_calibration_of(page, evaluation, "oe"),
        lg_calibration_of(page, evaluation, "slope"));
}

static void write_development(lg_page_t *page, lg_text_t *html)
{
    const lg_sample_t *development = page->samples, *test = page->samples + 1;
    lg_markup(html, "<p><code>%s</code></p>\n<p>", page->model->design->formula.text);
    if (page->model->conditional)
        lg_write_matched_overview(page, html);
    else if (page->model->outcome_kind)
        lg_markup(html, "A%s %s model for " LG_NAME ", which has %s %s, developed on %s rows.",
                  page->model->n_thresholds ? "n" : "", lg_wording(page)->model, page->event,
                  lg_count((double)page->model->levels.count).text,
                  page->shown.banded          ? "distinct values"
                  : page->model->n_thresholds ? "levels"
                                              : "classes",
                  lg_count((double)development->data->x.n).text);
    else
        lg_markup(
            html, "A %s model for the risk of " LG_NAME ", developed on %s rows with %s events.",
            lg_wording(page)->model, page->event, lg_count((double)development->data->x.n).text,
            lg_count(development->events.people).text);
    write_imputed(development, html);
    if (lg_is_selected(page->model))
        lg_markup(html, " Its terms were selected from %s candidates.",
                  lg_count((double)page->design->formula.n_terms).text);
    const char *auc = page->model->n_thresholds   ? "ordinal c"
                      : page->model->outcome_kind ? "pairwise AUC"
                                                  : "AUC";
    const logit_table_t *corrected = lg_result_table(page->validation, "performance");
    if (corrected)
        lg_markup(html,
                  " Corrected for optimism, its %s%s is %s and its calibration slope is %s%s.", auc,
                  page->model->conditional ? " within sets" : "", lg_corrected(page, "auc"),
                  isnan(lg_table_number(corrected, "calibration_slope", "corrected"))
                      ? "undefined"
                      : lg_corrected(page, "calibration_slope"),
                  lg_is_logit(page->model->family) || page->model->outcome_kind
                      ? ""
                      : " on the scale of log odds");
    if (page->shrunk)
        lg_markup(html, " It was then shrunk by %s.",
                  lg_fixed(page->shrunk->recalibration.slope, 3).text);
    if (test->evaluation && test->discrimination)
        lg_markup(html, " In %s test rows, its %s is %s.", lg_count((double)test->data->x.n).text,
                  auc, test->discrimination);
    else if (test->evaluation)
        write_validity(page,
                       lg_plain(page, " In %s test rows,", lg_count((double)test->data->x.n).text),
                       test->evaluation, html);
    lg_markup(html, "</p>\n");
}

static void write_exposure_study(lg_page_t *page, lg_text_t *html)
{
    const lg_sample_t *sample = page->samples;
    lg_markup(html, "<p><code>%s</code></p>\n<p>A study of " LG_NAME " and " LG_NAME " in %s",
              page->design->formula.text, exposure_label(page), page->event,
              lg_people(page, sample->everyone));
    if (!page->model->outcome_kind)
        lg_markup(html, ", with %s events", lg_count(sample->events.people).text);
    lg_markup(html, ".");
    write_imputed(sample, html);
    if (page->headline)
        lg_markup(html, " The adjusted %s (%s) is " LG_NAME ".", lg_ratio_name(page->model),
                  page->interval, page->headline);
    lg_markup(html, "</p>\n");
}

static void write_validation(lg_page_t *page, lg_text_t *html)
{
    const lg_sample_t *sample = page->samples;
    const char *score = lg_option_text(page->options, LG_OPT_score);
    lg_markup(html,
              "<p><code>%s</code></p>\n<p>An existing %s for the risk of " LG_NAME
              ", tested on %s with %s events.",
              score ? score : page->described->formula.text, score ? "score" : "model", page->event,
              lg_people(page, sample->everyone), lg_count(sample->events.people).text);
    write_validity(page, " Here", sample->evaluation, html);
    lg_markup(html, "</p>\n");
}

void lg_write_overview(lg_page_t *page, lg_text_t *html)
{
    (page->purpose == LG_DEVELOPMENT      ? write_development
     : page->purpose == LG_EXPOSURE_STUDY ? write_exposure_study
                                          : write_validation)(page, html);
    if (!page->cautions.length && !page->cautions.failed) return;
    lg_markup(html, "<div class=\"cautions\"><h2>Read this first</h2><ul>\n");
    lg_text_join(html, &page->cautions);
    lg_markup(html, "</ul></div>\n");
}
