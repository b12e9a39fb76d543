/* Subgroups: a report on each, and the gaps between them. */
#include "eval/report.h"
#include "eval/rule.h"

#include <string.h>

enum { MAX_GROUPS = 1000 };

/* What is kept of a subgroup's report. */
typedef struct {
    const char *name;
    double n, events, threshold;
    lg_confusion_t counts;
    lg_interval_t measures[LG_N_MEASURES];
} group_t;

typedef struct {
    int64_t n;
    group_t *each;
    logit_result_t *reports;
} groups_t;

/* Sorts the cohort's rows by level. Level k's are rows[starts[k]] up to rows[starts[k + 1]]. */
static logit_status_t sort_by_level(lg_report_t *all, int64_t **starts, int64_t **rows)
{
    const lg_factor_t *factor = &all->evaluation->study->groups;
    const lg_cohort_t *cohort = all->cohort;
    int64_t *ends, n_present = 0;
    LG_CHECK(LG_TAKE_ZEROED(&all->arena, ends, factor->n_levels + 1));
    LG_CHECK(LG_TAKE(&all->arena, *rows, cohort->rows.n));
    for (int64_t i = 0; i < cohort->rows.n; i++)
        n_present += !ends[factor->codes[lg_origin(cohort, i)]]++;
    if (n_present > MAX_GROUPS)
        return lg_fail(LOGIT_ERR_LIMIT,
                       "'%s' has %lld values, but at most %d subgroups are "
                       "allowed; merge them into bands",
                       all->evaluation->study->by, (long long)n_present, MAX_GROUPS);
    for (int64_t k = 0; k < factor->n_levels; k++) ends[k + 1] += ends[k];
    for (int64_t i = cohort->rows.n; i-- > 0;)
        (*rows)[--ends[factor->codes[lg_origin(cohort, i)]]] = i;
    *starts = ends;
    return LOGIT_OK;
}

static bool has_weight(const lg_scored_t *all, int64_t n, const int64_t *rows)
{
    for (int64_t i = 0; i < n; i++)
        if (lg_weight_of(all, rows[i]) > 0) return true;
    return false;
}

static logit_status_t add_group(const lg_report_t *all, const char *name, int64_t n,
                                const int64_t *rows, int64_t n_offered, groups_t *groups)
{
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    lg_cohort_t cohort;
    lg_report_t report = {0};
    LG_TRY(lg_team_report(all->evaluation->team, "evaluating subgroups", NAN));
    LG_TRY(lg_cohort_select(all->cohort, n, rows, &arena, &cohort));
    LG_TRY(lg_report_start(all->evaluation, &cohort, name, &report));
    report.n_offered = n_offered;
    LG_TRY(lg_report_classify(&report));
    LG_TRY(lg_report_write(&report));
    group_t *group = &groups->each[groups->n++];
    *group =
        (group_t){name, (double)n, lg_events(report.rankings), report.threshold, report.counts};
    memcpy(group->measures, report.measures, sizeof group->measures);

    lg_result_say(groups->reports, "======== %s = %s ========", all->evaluation->study->by, name);
    lg_result_add_child(groups->reports, name, report.result);
    lg_result_show(groups->reports, NULL, NULL);
    report.result = NULL;
    status = groups->reports->status;
done:
    logit_result_free(report.result);
    lg_arena_free(&report.arena);
    lg_arena_free(&arena);
    return status;
}

static logit_status_t report_each(lg_report_t *all, groups_t *groups)
{
    const lg_factor_t *factor = &all->evaluation->study->groups;
    int64_t *starts, *rows, *offered;
    LG_CHECK(LG_TAKE_ZEROED(&all->arena, offered, factor->n_levels));
    for (int64_t i = 0; i < all->n_offered; i++)
        if (factor->codes[i] >= 0) offered[factor->codes[i]]++;
    LG_CHECK(sort_by_level(all, &starts, &rows));
    LG_CHECK(LG_TAKE(&all->arena, groups->each, LG_MIN(factor->n_levels, MAX_GROUPS)));
    for (int64_t k = 0; k < factor->n_levels; k++) {
        const int64_t n = starts[k + 1] - starts[k];
        if (has_weight(&all->cohort->rows, n, rows + starts[k]))
            LG_CHECK(add_group(all, factor->levels[k], n, rows + starts[k], offered[k], groups));
    }
    return LOGIT_OK;
}

/* Returns how many subgroups have no threshold, and so no counts to add. */
static int64_t pool_counts(const groups_t *groups, lg_confusion_t *all)
{
    int64_t without = 0;
    *all = (lg_confusion_t){0};
    for (const group_t *group = groups->each; group < groups->each + groups->n; group++) {
        const lg_confusion_t c = group->counts;
        if (isnan(group->threshold))
            without++;
        else
            *all = (lg_confusion_t){all->tp + c.tp, all->fp + c.fp, all->fn + c.fn, all->tn + c.tn};
    }
    if (without == groups->n) *all = (lg_confusion_t){NAN, NAN, NAN, NAN};
    return without;
}

static logit_status_t add_overview(const lg_report_t *all, const groups_t *groups)
{
    const lg_column_t columns[] = {
        {"group", LOGIT_TEXT, all->evaluation->study->by},
        {"n", LOGIT_DOUBLE, "Rows"},
        {"events", LOGIT_DOUBLE, "Events"},
        {"threshold", LOGIT_DOUBLE, "Threshold"},
        {"sensitivity", LOGIT_DOUBLE, "Sensitivity"},
        {"fpr", LOGIT_DOUBLE, "FPR"},
        {"ppv", LOGIT_DOUBLE, "PPV"},
        {"auc", LOGIT_DOUBLE, "AUC"},
    };
    logit_table_t *table = lg_result_new_table(all->result, "group_summary", LOGIT_KEYED,
                                               LG_COUNT(columns), columns, groups->n);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < groups->n; k++) {
        const group_t *group = &groups->each[k];
        const lg_interval_t *m = group->measures;
        const double row[] = {
            group->n,           group->events,      group->threshold,  m[LG_SENSITIVITY].estimate,
            m[LG_FPR].estimate, m[LG_PPV].estimate, m[LG_AUC].estimate};
        LG_CHECK(lg_table_set_text(table, 0, k, group->name));
        lg_set_cells(table, k, 1, LG_COUNT(row), row);
    }
    lg_result_show(all->result, "======== The subgroups side by side ========", NULL);
    return LOGIT_OK;
}

static logit_status_t find_reference(const lg_report_t *all, const groups_t *groups,
                                     const group_t **out)
{
    const char *name = lg_option_text(all->evaluation->options, LG_OPT_reference_group);
    const lg_factor_t *factor = &all->evaluation->study->groups;
    const int64_t level = name ? lg_level_find(factor->n_levels, factor->levels, name) : -1;
    for (*out = groups->each; *out < groups->each + groups->n; ++*out)
        if (!name || (level >= 0 && !strcmp((*out)->name, factor->levels[level]))) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'reference_group' is '%s', but no row has %s = %s",
                   name, all->evaluation->study->by, name);
}

static logit_status_t add_gaps(const lg_report_t *all, const groups_t *groups)
{
    static const lg_column_t columns[] = {
        {"group", LOGIT_TEXT},        {"reference", LOGIT_TEXT}, {"measure", LOGIT_TEXT},
        {"difference", LOGIT_DOUBLE}, {"ci_low", LOGIT_DOUBLE},  {"ci_high", LOGIT_DOUBLE},
    };
    const group_t *reference;
    LG_CHECK(find_reference(all, groups, &reference));
    logit_table_t *table = lg_result_new_table(all->result, "gaps", LOGIT_ROWS, LG_COUNT(columns),
                                               columns, (groups->n - 1) * LG_N_MEASURES);
    LG_CHECK(LG_GOT(table));
    int64_t row = 0;
    for (const group_t *group = groups->each; group < groups->each + groups->n; group++) {
        if (group == reference) continue;
        lg_result_say(all->result, "%s", "");
        lg_result_say(all->result, "Gaps: %s minus %s (%% is percentage points)", group->name,
                      reference->name);
        for (int m = 0; m < LG_N_MEASURES; m++, row++) {
            const lg_interval_t gap = lg_difference(group->measures[m], reference->measures[m]);
            LG_CHECK(lg_table_set_text(table, 0, row, group->name));
            LG_CHECK(lg_table_set_text(table, 1, row, reference->name));
            lg_table_texts(table, 2)[row] = lg_measure_words[m].name;
            lg_set_cells(table, row, 3, 3, (double[]){gap.estimate, gap.low, gap.high});
            /* These two only mirror the false-positive rate and sensitivity. */
            if (m == LG_SPECIFICITY || m == LG_FNR || isnan(gap.estimate)) continue;
            lg_say_estimate(all->result, lg_measure_words[m].label, gap,
                            m < LG_N_PROPORTIONS ? LG_PERCENT : LG_DECIMAL,
                            gap.low > 0    ? "higher"
                            : gap.high < 0 ? "lower"
                                           : "");
        }
    }
    return LOGIT_OK;
}

logit_status_t lg_report_with_groups(lg_report_t *all)
{
    logit_status_t status = LOGIT_OK;
    groups_t groups = {0};
    int64_t without = 0;
    LG_TRY(lg_result_new(&groups.reports));
    LG_TRY(report_each(all, &groups));
    if (lg_rule_is_by_group(all->evaluation->options))
        without = pool_counts(&groups, &all->counts);
    else
        LG_TRY(lg_report_classify(all));
    LG_TRY(lg_report_write(all));
    if (without) {
        lg_result_say(all->result, "%s", "");
        lg_result_note(all->result,
                       "Subgroups that have no threshold, and so are not in the "
                       "overall confusion counts: %lld.",
                       (long long)without);
    }

    const lg_field_t by = {{"by", LOGIT_TEXT}, .text = all->evaluation->study->by};
    lg_result_add_fields(all->result, "grouping", LOGIT_FIELDS, 1, &by);
    lg_result_add_child(all->result, "groups", groups.reports);
    lg_result_show(all->result, NULL, NULL);
    groups.reports = NULL;
    LG_TRY(add_overview(all, &groups));
    LG_TRY(add_gaps(all, &groups));
done:
    logit_result_free(groups.reports);
    return status;
}
