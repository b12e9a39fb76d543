/* The document around the sections, and the pieces that they share. */
#include "plot/plots.h"
#include "report/page.h"

static const char style[] =
    "body{max-width:58rem;margin:0 auto;padding:1rem 1rem 3rem;color:#111;background:#fff;"
    "font:16px/1.5 Helvetica,Arial,sans-serif;overflow-wrap:anywhere}\n"
    "h1{font-size:1.7em;line-height:1.2;margin-bottom:.4em}\n"
    "h2{font-size:1.3em;margin:1.8em 0 .5em;border-bottom:1px solid #bbb}\n"
    "h3{font-size:1.05em;margin:1.4em 0 .3em}\n"
    "h2,h3,p:has(+.table,+.figures,+pre){break-after:avoid}\n"
    "p,li{max-width:46rem}\n"
    "a{color:#005a8c}\n"
    "nav{display:flex;flex-wrap:wrap;gap:.1em 1.2em;margin:1em 0}\n"
    "pre,code{font:.875em/1.5 Menlo,Consolas,monospace}\n"
    "pre{white-space:pre-wrap;padding:.7em 1em;background:#f4f4f4}\n"
    ".cautions{margin:1em 0;padding:.1em 1em;border-left:4px solid #d55e00;background:#fdf3ec}\n"
    ".cautions h2{margin:.6em 0 0;border:0;font-size:1.05em}\n"
    ".cautions ul{margin:.4em 0 .8em;padding-left:1.2em}\n"
    /* A shadow shows at an edge that has more beyond it; white that scrolls covers it otherwise. */
    ".table{overflow-x:auto;margin:1em 0;background:"
    "linear-gradient(#fff,#fff) right/16px 100% no-repeat local,"
    "linear-gradient(90deg,#fff0,#0005) right/14px 100% no-repeat}\n"
    "table{border-collapse:collapse;font-size:.92em;font-variant-numeric:tabular-nums;"
    "border-block:1.5px solid #333}\n"
    "th,td{padding:.3em .7em;text-align:right;vertical-align:top;overflow-wrap:normal}\n"
    "thead th{border-bottom:1px solid #333;vertical-align:bottom}\n"
    "th:first-child{min-width:6.5em;max-width:24em;text-align:left;overflow-wrap:anywhere}\n"
    "tbody th{font-weight:400}\n"
    "th.part{padding-left:1.7em}\n"
    "tbody+tbody{border-top:1px solid #ddd}\n"
    "tbody{break-inside:avoid}\n"
    "td span{display:inline-block;white-space:nowrap}\n"
    "td[colspan]{padding:0 .7em .5em 1.7em;text-align:left;color:#444;overflow-wrap:anywhere}\n"
    ".figures{display:flex;flex-wrap:wrap;gap:0 1em}\n"
    "figure{flex:0 1 440px;min-width:0;margin:1em 0;break-inside:avoid}\n"
    "figure svg{display:block;max-width:100%;height:auto}\n"
    "figcaption,.note{font-size:.875em;color:#444}\n"
    "@media(max-width:480px){table{font-size:.82em}th,td{padding:.3em .4em}"
    "td span{white-space:normal}}\n"
    "@page{margin:16mm}\n"
    "@media print{body{padding:0;font-size:10pt}nav{display:none}figure{flex-basis:48%}"
    ".table{overflow:visible;background:none}table{font-size:.85em}"
    "figure.forest svg{max-height:230mm}}\n";

typedef enum {
    FOR_ANY_MODEL,
    FOR_ONE_RISK = 1,
    FOR_MATCHED_SETS = 2,
    FOR_MULTINOMIAL = 4,
    FOR_ORDINAL = 8,
    FOR_LEVELS = FOR_MULTINOMIAL | FOR_ORDINAL,
    FOR_RISKS = FOR_ONE_RISK | FOR_LEVELS
} audience_t;

static const struct {
    const char *id;      /* NULL if it continues the section before */
    const char *heading; /* NULL also if it depends on the link */
    lg_section_t *write;
    audience_t audience;
} sections[] = {
    {"rows", "Rows", lg_write_rows},
    {NULL, NULL, lg_write_duplicate_rows},
    {"sets", "Matched sets", lg_write_set_counts, FOR_MATCHED_SETS},
    {"cohort", "The cohort", lg_write_baseline_table},
    {"missing", "Missing values", lg_write_missing_values},
    {"size", "Sample size", lg_write_sample_size, FOR_ONE_RISK},
    {"size", "Sample size", lg_write_level_sample_size, FOR_LEVELS},
    {"equation", "The equation", lg_write_equation, FOR_RISKS},
    {"ratios", NULL, lg_write_effects},
    {NULL, NULL, lg_write_term_tests, FOR_MULTINOMIAL},
    {NULL, NULL, lg_write_spline_effects},
    {NULL, NULL, lg_write_complete_cases},
    {"proportional", NULL, lg_write_proportional_odds, FOR_ORDINAL},
    {"groups", "Differences between groups", lg_write_group_differences},
    {"collinearity", "Collinearity", lg_write_collinearity},
    {"performance", "Performance", lg_write_performance, FOR_ONE_RISK},
    {"performance", "Performance", lg_write_level_performance, FOR_LEVELS},
    {"performance", "Performance", lg_write_matched_performance, FOR_MATCHED_SETS},
    {"calibration", "Calibration", lg_write_calibration, FOR_ONE_RISK},
    {"calibration", "Calibration", lg_write_level_calibration, FOR_LEVELS},
    {"decisions", "Clinical usefulness", lg_write_decisions, FOR_ONE_RISK},
    {"subgroups", "Subgroups", lg_write_subgroups, FOR_RISKS},
    {"methods", "Methods", lg_write_methods},
    {"reproduce", "To reproduce it", lg_write_command},
};

static lg_formatted_t shown(bool percent, double value)
{
    return percent ? lg_percent(value) : lg_fixed(value, 3);
}

const char *lg_with_interval(lg_page_t *page, bool percent, double estimate, double low,
                             double high)
{
    if (isnan(low)) return lg_plain(page, "%s", shown(percent, estimate).text);
    return lg_plain(page, "%s (%s to %s)", shown(percent, estimate).text, shown(percent, low).text,
                    shown(percent, high).text);
}

const char *lg_people(lg_page_t *page, lg_headcount_t count)
{
    if (isnan(count.clusters)) return lg_plain(page, "%s people", lg_count(count.people).text);
    return lg_plain(page, "%s observations in %s clusters", lg_count(count.people).text,
                    lg_count(count.clusters).text);
}

const char *lg_measure_of(lg_page_t *page, const logit_result_t *evaluation, const char *member)
{
    const bool auc = !strcmp(member, "auc");
    return lg_with_interval(
        page, !auc, logit_result_number(evaluation, member, "estimate"),
        logit_result_number(evaluation, member, auc ? "logit_low" : "ci_low"),
        logit_result_number(evaluation, member, auc ? "logit_high" : "ci_high"));
}

const char *lg_calibration_of(lg_page_t *page, const logit_result_t *evaluation, const char *which)
{
    const logit_table_t *table = logit_result_table(evaluation, "calibration");
    return lg_with_interval(
        page, false, logit_table_number(table, NULL, strcmp(which, "oe") ? which : "oe_ratio"),
        logit_table_number(table, NULL, lg_plain(page, "%s_low", which)),
        logit_table_number(table, NULL, lg_plain(page, "%s_high", which)));
}

logit_status_t lg_add_figure(lg_page_t *page, const logit_result_t *result, const char *kind,
                             const char *caption)
{
    lg_html(page, "<figure class=\"%s\">", kind);
    LG_CHECK(lg_plot_write(result, kind, NULL, page->min_count, &page->body));
    lg_html(page, "<figcaption>%s</figcaption></figure>\n", caption);
    return LOGIT_OK;
}

static void write_overview(lg_page_t *page, lg_text_t *html)
{
    const lg_sample_t *development = page->samples, *test = page->samples + 1;
    lg_markup(html, "<p><code>%s</code></p>\n<p>", page->design->formula.text);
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
    if (development->data->imputation.n_incomplete_rows)
        lg_markup(html, " Missing predictors were imputed in %s rows.",
                  lg_count((double)development->data->imputation.n_incomplete_rows).text);
    const char *auc = page->model->n_thresholds   ? "ordinal c"
                      : page->model->outcome_kind ? "pairwise AUC"
                                                  : "AUC";
    const double slope = logit_result_number(page->validation, "calibration_slope", "corrected");
    if (page->validation)
        lg_markup(html,
                  " Corrected for optimism, its %s%s is %s and its calibration slope is %s%s.", auc,
                  page->model->conditional ? " within sets" : "",
                  lg_fixed(logit_result_number(page->validation, "auc", "corrected"), 3).text,
                  isnan(slope) ? "undefined" : lg_fixed(slope, 2).text,
                  lg_is_logit(page->model->family) || page->model->outcome_kind
                      ? ""
                      : " on the scale of log odds");
    if (test->evaluation)
        lg_markup(html, " In %s test rows, its %s is %s.", lg_count((double)test->data->x.n).text,
                  auc,
                  test->discrimination ? test->discrimination
                                       : lg_measure_of(page, test->evaluation, "auc"));
    lg_markup(html, "</p>\n");
    if (!page->cautions.length && !page->cautions.failed) return;
    lg_markup(html, "<div class=\"cautions\"><h2>Read this first</h2><ul>\n");
    lg_text_join(html, &page->cautions);
    lg_markup(html, "</ul></div>\n");
}

static const char *heading_of(lg_page_t *page, int section)
{
    if (sections[section].heading) return sections[section].heading;
    if (sections[section].write == lg_write_proportional_odds)
        return lg_is_logit(page->model->family) ? "Proportional odds" : "Equal slopes";
    return lg_plain(page, "%ss", lg_wording(page)->heading);
}

static bool is_wanted(const lg_page_t *page, int section)
{
    static const audience_t of_kind[] = {
        [LG_BINARY] = FOR_ONE_RISK, [LG_MULTINOMIAL] = FOR_MULTINOMIAL, [LG_ORDINAL] = FOR_ORDINAL};
    const audience_t own =
        page->model->conditional ? FOR_MATCHED_SETS : of_kind[page->model->outcome_kind];
    if (sections[section].audience && !(sections[section].audience & own)) return false;
    if (sections[section].write == lg_write_proportional_odds)
        return page->model->p && page->shown.levels.count > 2;
    if (sections[section].write == lg_write_group_differences) return page->model->mixed;
    if (sections[section].write == lg_write_missing_values)
        return page->design->n_dropped || page->samples->data->imputation.n_cells;
    return sections[section].write != lg_write_subgroups ||
           lg_option_is_set(page->options, LG_OPT_by);
}

logit_status_t lg_write_page(lg_page_t *page, char **out)
{
    for (int k = 0; k < LG_COUNT(sections); k++) {
        if (!is_wanted(page, k)) continue;
        if (sections[k].id) {
            lg_html(page, "<h2 id=\"%s\">%s</h2>\n", sections[k].id, heading_of(page, k));
            page->tables.section = sections[k].id, page->tables.count = 0;
        }
        LG_CHECK(sections[k].write(page));
    }
    if (lg_option_is_set(page->options, LG_OPT_table)) return lg_write_chosen_table(page, out);
    const char *title = lg_option_text(page->options, LG_OPT_title);
    if (!title)
        title = lg_plain(page, "%s %s",
                         page->model->conditional ? "A matched analysis of" : "Predicting",
                         page->event);
    lg_text_t html = {0};
    lg_markup(&html,
              "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
              "style-src 'unsafe-inline'; img-src data:\">\n"
              "<link rel=\"icon\" href=\"data:,\">\n<title>%s</title>\n<style>\n",
              title);
    lg_text_add(&html, style);
    lg_markup(&html, "</style>\n</head>\n<body>\n<main>\n<h1>%s</h1>\n", title);
    write_overview(page, &html);
    lg_markup(&html, "<nav>");
    for (int k = 0; k < LG_COUNT(sections); k++)
        if (sections[k].id && is_wanted(page, k))
            lg_markup(&html, "<a href=\"#%s\">%s</a>", sections[k].id, heading_of(page, k));
    lg_markup(&html, "</nav>\n");
    lg_text_join(&html, &page->body);
    lg_markup(&html, "</main>\n</body>\n</html>\n");
    return lg_text_finish(&html, out);
}
