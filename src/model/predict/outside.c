#include "model/predict/outside.h"

bool lg_has_ranges(const lg_design_t *design)
{
    for (int64_t k = 0; k < design->case_mix.count; k++)
        if (!isnan(design->case_mix.each[k].low)) return true;
    return false;
}

/* Neighbouring rows with the same list share its text, so a column in the wrong unit costs little.
 */
static logit_status_t mark_column(const lg_marginal_summary_t *range, const double *x,
                                  logit_table_t *table, const char **marks)
{
    const char *before = NULL, *after = NULL;
    for (int64_t i = 0; i < table->n_rows; i++) {
        if (!lg_is_far_outside(range, x[i])) continue;
        if (!after || marks[i] != before) {
            lg_text_t text = {0};
            before = marks[i];
            lg_text_printf(&text, "%s%s%s", before ? before : "", before ? ", " : "", range->name);
            LG_CHECK(lg_text_keep(&text, &table->arena, &after));
        }
        marks[i] = after;
    }
    return LOGIT_OK;
}

logit_status_t lg_mark_outside(const lg_design_t *design, const lg_complete_cases_t *cases,
                               logit_table_t *table, int64_t column)
{
    for (int64_t k = 0, c = 0; k < design->formula.n_names; k++, c = 0) {
        const lg_series_t *series = cases->scope.series[k];
        const lg_marginal_summary_t *range =
            lg_find_marginal(&design->case_mix, design->formula.names[k].text);
        if (!series || !series->numbers || !range) continue;
        while (cases->required[c] != series) c++;
        if (lg_is_far_outside(range, cases->ranges[c].low) ||
            lg_is_far_outside(range, cases->ranges[c].high))
            LG_CHECK(mark_column(range, series->numbers, table, lg_table_texts(table, column)));
    }
    return LOGIT_OK;
}
