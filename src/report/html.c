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
    "main>figure{width:fit-content;max-width:100%}\n"
    "figure svg{display:block;max-width:100%;height:auto}\n"
    "figcaption,.note{font-size:.875em;color:#444}\n"
    "@media(max-width:480px){table{font-size:.82em}th,td{padding:.3em .4em}"
    "td span{white-space:normal}}\n"
    "@page{margin:16mm}\n"
    "@media print{body{padding:0;font-size:10pt}nav{display:none}figure{flex-basis:48%}"
    ".table{overflow:visible;background:none}table{font-size:.85em}"
    "figure svg{max-height:230mm}}\n";

typedef enum {
    FOR_ANY_MODEL,
    FOR_ONE_RISK = 1,
    FOR_MATCHED_SETS = 2,
    FOR_MULTINOMIAL = 4,
    FOR_ORDINAL = 8,
    FOR_LEVELS = FOR_MULTINOMIAL | FOR_ORDINAL,
    FOR_RISKS = FOR_ONE_RISK | FOR_LEVELS
} audience_t;

#define MODELLING (LG_DEVELOPMENT | LG_EXPOSURE_STUDY)
#define PREDICTING (LG_DEVELOPMENT | LG_EXTERNAL_VALIDATION)

static const struct {
    lg_purpose_t purposes;
    const char *id;      /* NULL if it continues the section before */
    const char *heading; /* NULL also if it depends on the link */
    lg_section_t *write;
    audience_t audience;
} sections[] = {
    {MODELLING | LG_EXTERNAL_VALIDATION, "rows", "Rows", lg_write_rows},
    {LG_DEVELOPMENT, NULL, NULL, lg_write_duplicate_rows},
    {MODELLING, "sets", "Matched sets", lg_write_set_counts, FOR_MATCHED_SETS},
    {LG_DEVELOPMENT, "cohort", "The cohort", lg_write_baseline_table},
    {LG_EXPOSURE_STUDY, "cohort", "The cohort", lg_write_exposure_table},
    {LG_EXTERNAL_VALIDATION, "cohort", "Case mix", lg_write_both_cohorts},
    {MODELLING, "missing", "Missing values", lg_write_missing_values},
    {LG_DEVELOPMENT, "size", "Sample size", lg_write_sample_size, FOR_ONE_RISK},
    {LG_DEVELOPMENT, "size", "Sample size", lg_write_level_sample_size, FOR_LEVELS},
    {LG_EXTERNAL_VALIDATION, "size", "Sample size", lg_write_precision},
    {LG_DEVELOPMENT, "selection", "Selection", lg_write_kept_terms},
    {LG_DEVELOPMENT, "equation", "The equation", lg_write_equation, FOR_RISKS},
    {LG_DEVELOPMENT, NULL, NULL, lg_write_nomogram, FOR_ONE_RISK},
    {LG_DEVELOPMENT, "ratios", NULL, lg_write_effects},
    {LG_DEVELOPMENT, NULL, NULL, lg_write_term_tests, FOR_MULTINOMIAL},
    {LG_DEVELOPMENT, NULL, NULL, lg_write_spline_effects},
    {LG_DEVELOPMENT, NULL, NULL, lg_write_complete_cases},
    {LG_EXPOSURE_STUDY, "effects", "Crude and adjusted effects", lg_write_exposure_effects},
    {LG_EXPOSURE_STUDY, NULL, NULL, lg_write_complete_cases},
    {LG_EXPOSURE_STUDY, "subgroups", "Subgroups", lg_write_modifiers},
    {MODELLING, "proportional", NULL, lg_write_proportional_odds, FOR_ORDINAL},
    {MODELLING, "groups", "Differences between groups", lg_write_group_differences},
    {LG_DEVELOPMENT, "collinearity", "Collinearity", lg_write_collinearity},
    {PREDICTING, "performance", "Performance", lg_write_performance, FOR_ONE_RISK},
    {LG_DEVELOPMENT, "performance", "Performance", lg_write_level_performance, FOR_LEVELS},
    {LG_DEVELOPMENT, "performance", "Performance", lg_write_matched_performance, FOR_MATCHED_SETS},
    {PREDICTING, "calibration", "Calibration", lg_write_calibration, FOR_ONE_RISK},
    {LG_DEVELOPMENT, "calibration", "Calibration", lg_write_level_calibration, FOR_LEVELS},
    {LG_DEVELOPMENT, "centres", "Across centres", lg_write_centres},
    {PREDICTING, "decisions", "Clinical usefulness", lg_write_decisions, FOR_ONE_RISK},
    {LG_EXTERNAL_VALIDATION, "comparison", "Other scores", lg_write_comparisons},
    {LG_EXTERNAL_VALIDATION, "recalibration", "Recalibration", lg_write_recalibration},
    {PREDICTING, "subgroups", "Subgroups", lg_write_subgroups, FOR_RISKS},
    {LG_DEVELOPMENT, "methods", "Methods", lg_write_methods},
    {LG_EXPOSURE_STUDY, "methods", "Methods", lg_write_exposure_methods},
    {LG_EXTERNAL_VALIDATION, "methods", "Methods", lg_write_validation_methods},
    {MODELLING | LG_EXTERNAL_VALIDATION, "reproduce", "To reproduce it", lg_write_command},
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
    return lg_with_interval(page, !auc, lg_result_number(evaluation, member, "estimate"),
                            lg_result_number(evaluation, member, auc ? "logit_low" : "ci_low"),
                            lg_result_number(evaluation, member, auc ? "logit_high" : "ci_high"));
}

const char *lg_corrected(lg_page_t *page, const char *measure)
{
    return lg_with_interval(page, false, lg_result_number(page->validation, measure, "corrected"),
                            lg_result_number(page->validation, measure, "ci_low"),
                            lg_result_number(page->validation, measure, "ci_high"));
}

const char *lg_calibration_of(lg_page_t *page, const logit_result_t *evaluation, const char *which)
{
    const logit_table_t *table = lg_result_table(evaluation, "calibration");
    return lg_with_interval(page, false,
                            lg_table_number(table, NULL, strcmp(which, "oe") ? which : "oe_ratio"),
                            lg_table_number(table, NULL, lg_plain(page, "%s_low", which)),
                            lg_table_number(table, NULL, lg_plain(page, "%s_high", which)));
}

logit_status_t lg_add_figure(lg_page_t *page, const logit_result_t *result, const char *kind,
                             const char *caption)
{
    lg_html(page, "<figure class=\"%s\">", kind);
    LG_CHECK(lg_plot_write(result, kind, NULL, page->min_count, &page->body));
    lg_html(page, "<figcaption>%s</figcaption></figure>\n", caption);
    return LOGIT_OK;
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
    lg_section_t *const write = sections[section].write;
    if (!(sections[section].purposes & page->purpose)) return false;
    if (write == lg_write_kept_terms) return lg_is_selected(page->model);
    if (write == lg_write_centres) return lg_result_table(page->validation, "pooled");
    if (write == lg_write_modifiers) return lg_option_is_set(page->options, LG_OPT_modifiers);
    if (write == lg_write_comparisons) return lg_option_is_set(page->options, LG_OPT_compare);
    if (sections[section].audience && !(sections[section].audience & own)) return false;
    if (write == lg_write_proportional_odds) return page->model->p && page->shown.levels.count > 2;
    if (write == lg_write_group_differences) return page->model->mixed;
    if (write == lg_write_missing_values)
        return page->design->n_dropped || page->samples->data->imputation.n_cells;
    return write != lg_write_subgroups || lg_option_is_set(page->options, LG_OPT_by);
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
    if (!title) title = lg_usual_title(page);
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
    lg_write_overview(page, &html);
    lg_markup(&html, "<nav>");
    for (int k = 0; k < LG_COUNT(sections); k++)
        if (sections[k].id && is_wanted(page, k))
            lg_markup(&html, "<a href=\"#%s\">%s</a>", sections[k].id, heading_of(page, k));
    lg_markup(&html, "</nav>\n");
    lg_text_join(&html, &page->body);
    lg_markup(&html, "</main>\n</body>\n</html>\n");
    return lg_text_finish(&html, out);
}
