/* What the page says of random intercepts. It names no group, since one may be a patient. */
#include "model/mixed.h"

#include "report/page.h"

logit_status_t lg_write_group_differences(lg_page_t *page)
{
    static const char *const rows[][4] = {
        {"Standard deviation, in log odds", "sd", "sd_low", "sd_high"},
        {"Intraclass correlation", "icc", "icc_low", "icc_high"},
        {"Median odds ratio", "median_odds_ratio", "mor_low", "mor_high"}};
    const logit_table_t *table = lg_result_table(page->summary, "random");
    const char *name = lg_group_name(page->model);
    lg_html(page,
            "<p>Each of the %s values of " LG_NAME " has its own intercept. The median odds ratio "
            "compares like people in two of them, drawn at random, with the higher odds on top.",
            lg_count(page->model->mixed->n_groups).text, name);
    const double p = lg_table_number(table, name, "p_value");
    if (!isnan(p))
        lg_html(page, " The likelihood-ratio test that they do not differ gives p %s %s.",
                p < 0.001 ? "<" : "=", lg_fixed(fmax(p, 0.001), 3).text);
    lg_html(page, "</p>\n");
    lg_start_table(page, LG_TEXTS("Measure", lg_plain(page, "Estimate (%s)", page->interval)));
    for (int m = 0; m < LG_COUNT(rows); m++)
        lg_add_row(page, rows[m][0],
                   LG_TEXTS(lg_with_interval(page, false, lg_table_number(table, name, rows[m][1]),
                                             lg_table_number(table, name, rows[m][2]),
                                             lg_table_number(table, name, rows[m][3]))));
    lg_end_table(page);
    lg_html(
        page,
        "<p>The intervals are from the profile likelihood, with upper limits that allow for the "
        "number of groups. Every risk on this page is averaged over these intercepts, as it would "
        "be for "
        "a new group.</p>\n");
    return LOGIT_OK;
}
