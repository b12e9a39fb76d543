/* Table 1: the predictors by outcome. */
#include "report/page.h"

enum { FEWEST_IDS = 10 };

/* A long tail of rare codes is usual. A column is taken for ids if most people are in rare levels.
 */
static logit_status_t check_is_no_id(lg_page_t *page, const lg_series_t *series)
{
    const lg_sample_t *sample = page->samples;
    lg_factor_t factor;
    lg_headcount_t *counts;
    int64_t n_rare = 0;
    double people = 0, observed = 0;
    LG_CHECK(lg_series_factor(sample->frame, series, &page->arena, &factor));
    LG_CHECK(LG_TAKE(&page->arena, counts, factor.n_levels));
    LG_CHECK(lg_count_heads(&sample->rows, LG_EVERYONE, factor.codes, factor.n_levels, counts));
    for (int64_t k = 0; k < factor.n_levels; k++) {
        observed += counts[k].people;
        if (!lg_is_few(page, counts[k])) continue;
        n_rare++;
        people += counts[k].people;
    }
    if (n_rare < FEWEST_IDS || people <= observed / 2) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "column '%.200s' looks like ids: %lld of its values have fewer than %.6g %s "
                   "each, and the page would name them with their risks. Leave the column out, or "
                   "lower option 'min_count'",
                   series->name, (long long)n_rare, page->min_count, lg_least_unit(page));
}

logit_status_t lg_refuse_identifying_levels(lg_page_t *page)
{
    const lg_formula_t *formula = &page->described->formula;
    for (int64_t k = 0; k < formula->n_names; k++) {
        const lg_series_t *series;
        if (!formula->names[k].in_predictors) continue;
        LG_CHECK(lg_frame_find(page->samples->frame, formula->names[k].text, &series));
        if (lg_is_factor(page->described, k, series) &&
            !lg_is_indicator(page->samples->data, series))
            LG_CHECK(check_is_no_id(page, series));
    }
    return LOGIT_OK;
}

lg_baseline_t lg_page_baseline(const lg_page_t *page)
{
    return (lg_baseline_t){.options = page->options, &page->codebook, page->min_count};
}

static logit_status_t add_outcomes(lg_baseline_t *baseline, const logit_frame_t *outcomes)
{
    lg_baseline_t own = *baseline;
    for (lg_group_t *group = own.groups; group < own.groups + LG_N_GROUPS; group++)
        if (group->frame) group->frame = outcomes;
    LG_CHECK(lg_baseline_add(&own, outcomes->series->name, true));
    baseline->withheld |= own.withheld;
    return LOGIT_OK;
}

static logit_status_t add_predictors(lg_page_t *page, lg_baseline_t *baseline, int64_t *count)
{
    const lg_formula_t *formula = &page->described->formula;
    for (int64_t k = 0; k < formula->n_names; k++) {
        const char *name = formula->names[k].text;
        bool by_level = lg_levels_of_name(page->described, k);
        if (!formula->names[k].in_predictors ||
            (baseline->by && lg_same_but_for_case(name, baseline->by, SIZE_MAX)) ||
            ++*count > LG_MOST_LISTED)
            continue;
        if (!by_level) LG_CHECK(lg_suits_levels(baseline, name, &by_level));
        LG_CHECK(lg_baseline_add(baseline, name, by_level));
    }
    return LOGIT_OK;
}

logit_status_t lg_fill_baseline(lg_page_t *page, lg_baseline_t *baseline,
                                const logit_frame_t *outcomes)
{
    int64_t count = 0;
    LG_CHECK(lg_baseline_start(baseline));
    if (outcomes) LG_CHECK(add_outcomes(baseline, outcomes));
    LG_CHECK(add_predictors(page, baseline, &count));
    lg_baseline_finish(baseline);
    LG_CHECK(baseline->result->status);
    lg_add_table(page, baseline->shown);
    lg_add_footnote(page, baseline->result);
    lg_say_unlisted(page, count, "predictors");
    return LOGIT_OK;
}

logit_status_t lg_write_baseline(lg_page_t *page, lg_baseline_t *baseline,
                                 const logit_frame_t *outcomes)
{
    const logit_status_t status = lg_fill_baseline(page, baseline, outcomes);
    logit_result_free(baseline->result);
    return status;
}

lg_group_t lg_everyone_in(const lg_page_t *page, const lg_sample_t *sample, const char *heading)
{
    return (lg_group_t){sample->frame,
                        sample->rows,
                        LG_EVERYONE,
                        sample->everyone,
                        lg_fewest(sample->everyone) < page->min_count,
                        heading};
}

logit_status_t lg_write_baseline_table(lg_page_t *page)
{
    const bool tested = page->n_samples > 1;
    lg_baseline_t baseline = lg_page_baseline(page);
    lg_group_t *groups = baseline.groups;
    groups[LG_WHOLE] = lg_everyone_in(page, page->samples, tested ? "Development" : "All");
    groups[LG_OUTSIDE] = lg_everyone_in(page, page->samples + 1, "Test");
    if (page->design->outcome_kind) {
        LG_CHECK(lg_part_by_level(page, groups));
        lg_html(page, "<p>By " LG_NAME ":</p>\n", page->event);
    } else {
        LG_CHECK(lg_baseline_part_by_outcome(&baseline));
    }
    LG_CHECK(lg_write_baseline(page, &baseline, NULL));
    if (lg_imputes(page))
        lg_html(page, "<p class=\"note\">No imputed value is in this table.</p>\n");
    if (tested)
        lg_html(page,
                "<p class=\"note\">The columns by outcome are of the development data.</p>\n");
    return LOGIT_OK;
}
