/* Subgroups: a summary of each, and the gaps between them. */
#include "eval/summary/summary.h"
#include "eval/threshold_rule.h"

#include <string.h>

enum { MAX_GROUPS = 1000 };

/* What is kept of a subgroup's summary. */
typedef struct {
    const char *name;
    double n, events, threshold;
    lg_confusion_t weighted, counts;
    const logit_result_t *report;
    lg_statistic_t measures[LG_N_MEASURES];
    lg_domain_t units; /* their number; with clusters also their codes, and the measures' shifts */
} group_t;

typedef struct {
    int64_t n;
    group_t *each;
    logit_result_t *reports;
} groups_t;

/* Sorts the rows by level. Level k's are rows[starts[k]] up to rows[starts[k + 1]]. */
static logit_status_t sort_by_level(lg_eval_summary_t *all, int64_t **starts, int64_t **rows)
{
    const lg_factor_t *factor = &all->evaluation->input->groups;
    const lg_eval_rows_t *data = all->data;
    int64_t *ends, n_present = 0;
    LG_CHECK(LG_TAKE_ZEROED(&all->arena, ends, factor->n_levels + 1));
    LG_CHECK(LG_TAKE(&all->arena, *rows, data->rows.n));
    for (int64_t i = 0; i < data->rows.n; i++)
        n_present += !ends[factor->codes[lg_origin(data, i)]]++;
    if (n_present > MAX_GROUPS)
        return lg_fail(LOGIT_ERR_LIMIT,
                       "'%s' has %lld values, but at most %d subgroups are "
                       "allowed; merge them into bands",
                       all->evaluation->input->by, (long long)n_present, MAX_GROUPS);
    for (int64_t k = 0; k < factor->n_levels; k++) ends[k + 1] += ends[k];
    for (int64_t i = data->rows.n; i-- > 0;) (*rows)[--ends[factor->codes[lg_origin(data, i)]]] = i;
    *starts = ends;
    return LOGIT_OK;
}

static bool has_weight(const lg_scored_t *all, int64_t n, const int64_t *rows)
{
    for (int64_t i = 0; i < n; i++)
        if (lg_weight_of(all, rows[i]) > 0) return true;
    return false;
}

/* Subgroups may share clusters or strata, and their gaps then depend on how each unit shifts both.
 */
static logit_status_t keep_units(const lg_domain_t *units, lg_arena_t *arena, group_t *group)
{
    group->units = (lg_domain_t){units->sampling, units->n, .n_strata = units->n_strata};
    if (!units->clusters && !units->strata) return LOGIT_OK;
    if (units->clusters)
        LG_CHECK(LG_TAKE_COPY(arena, group->units.clusters, units->clusters, units->n));
    if (units->strata) LG_CHECK(LG_TAKE_COPY(arena, group->units.strata, units->strata, units->n));
    for (lg_statistic_t *m = group->measures; m < group->measures + LG_N_MEASURES; m++)
        if (m->shifts) LG_CHECK(LG_TAKE_COPY(arena, m->shifts, m->shifts, units->n));
    return LOGIT_OK;
}

static logit_status_t add_group(lg_eval_summary_t *all, const char *name, int64_t n,
                                const int64_t *rows, int64_t n_offered, groups_t *groups)
{
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    lg_eval_rows_t data;
    lg_eval_summary_t summary = {0};
    LG_TRY(lg_report_progress(all->evaluation->pool, "evaluating subgroups", NAN));
    LG_TRY(lg_eval_rows_select(all->data, n, rows, &arena, &data));
    LG_TRY(lg_eval_summary_start(all->evaluation, &data, name, &summary));
    summary.n_offered = n_offered;
    LG_TRY(lg_eval_summary_classify(&summary));
    LG_TRY(lg_eval_summary_write(&summary));
    group_t *group = &groups->each[groups->n++];
    *group = (group_t){name,
                       (double)n,
                       lg_result_number(summary.result, "events", NULL),
                       summary.threshold,
                       summary.weighted,
                       summary.counts,
                       .report = summary.result};
    memcpy(group->measures, summary.measures, sizeof group->measures);
    if (summary.units) LG_TRY(keep_units(summary.units, &all->arena, group));

    lg_result_say(groups->reports, "======== %s = %s ========", all->evaluation->input->by, name);
    lg_result_add_child(groups->reports, name, summary.result);
    lg_result_show(groups->reports, NULL, NULL);
    summary.result = NULL;
    status = groups->reports->status;
done:
    logit_result_free(summary.result);
    lg_arena_free(&summary.arena);
    lg_arena_free(&arena);
    return status;
}

static logit_status_t summarise_each(lg_eval_summary_t *all, groups_t *groups)
{
    const lg_factor_t *factor = &all->evaluation->input->groups;
    int64_t *starts, *rows, *offered;
    LG_CHECK(LG_TAKE_ZEROED(&all->arena, offered, factor->n_levels));
    for (int64_t i = 0; i < all->evaluation->input->source.rows.n; i++)
        if (factor->codes[i] >= 0 && lg_is_in_domain(all->evaluation->input, i))
            offered[factor->codes[i]]++;
    LG_CHECK(sort_by_level(all, &starts, &rows));
    LG_CHECK(LG_TAKE(&all->arena, groups->each, LG_MIN(factor->n_levels, MAX_GROUPS)));
    for (int64_t k = 0; k < factor->n_levels; k++) {
        const int64_t n = starts[k + 1] - starts[k];
        if (has_weight(&all->data->rows, n, rows + starts[k]))
            LG_CHECK(add_group(all, factor->levels[k], n, rows + starts[k], offered[k], groups));
    }
    return LOGIT_OK;
}

static void add_counts(lg_confusion_t *all, lg_confusion_t c)
{
    *all = (lg_confusion_t){all->tp + c.tp, all->fp + c.fp, all->fn + c.fn, all->tn + c.tn};
}

/* Returns how many subgroups have no threshold, and so no counts to add. */
static int64_t pool_counts(const groups_t *groups, lg_eval_summary_t *all)
{
    int64_t without = 0;
    for (const group_t *group = groups->each; group < groups->each + groups->n; group++) {
        without += isnan(group->threshold) != 0;
        if (isnan(group->threshold)) continue;
        add_counts(&all->weighted, group->weighted);
        add_counts(&all->counts, group->counts);
    }
    if (without == groups->n) all->weighted = all->counts = (lg_confusion_t){NAN, NAN, NAN, NAN};
    return without;
}

#define OVERVIEW "======== The subgroups side by side ========"

static logit_status_t add_level_overview(const lg_eval_summary_t *all, const groups_t *groups)
{
    const lg_column_t columns[] = {
        {"group", LOGIT_TEXT, all->evaluation->input->by},
        {"n", LOGIT_DOUBLE, "Rows"},
        {"accuracy", LOGIT_DOUBLE, "Accuracy"},
        {"auc", LOGIT_DOUBLE, lg_headline_label(all->evaluation)},
        {"brier", LOGIT_DOUBLE, "Brier score"},
        {"log_loss", LOGIT_DOUBLE, "Log loss"},
    };
    logit_table_t *table = lg_result_new_table(all->result, "group_summary", LOGIT_KEYED,
                                               LG_COUNT(columns), columns, groups->n);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < groups->n; k++) {
        const group_t *group = &groups->each[k];
        const double row[] = {group->n, group->measures[LG_ACCURACY].value,
                              group->measures[LG_AUC].value,
                              lg_result_number(group->report, "brier", NULL),
                              lg_result_number(group->report, "log_loss", NULL)};
        LG_CHECK(lg_table_set_text(table, 0, k, group->name));
        lg_set_cells(table, k, 1, LG_COUNT(row), row);
    }
    lg_result_show(all->result, OVERVIEW,
                   lg_has_classes(lg_level_risks_of(all->evaluation)) ? NULL : "group n auc");
    return LOGIT_OK;
}

static logit_status_t add_overview(const lg_eval_summary_t *all, const groups_t *groups)
{
    const lg_column_t columns[] = {
        {"group", LOGIT_TEXT, all->evaluation->input->by},
        {"n", LOGIT_DOUBLE, "Rows"},
        {"events", LOGIT_DOUBLE, "Events"},
        {"threshold", LOGIT_DOUBLE, "Threshold"},
        {"sensitivity", LOGIT_DOUBLE, "Sensitivity"},
        {"fpr", LOGIT_DOUBLE, "FPR"},
        {"ppv", LOGIT_DOUBLE, isnan(all->evaluation->prevalence) ? "PPV" : "PPV in the rows"},
        {"auc", LOGIT_DOUBLE, "AUC"},
    };
    logit_table_t *table = lg_result_new_table(all->result, "group_summary", LOGIT_KEYED,
                                               LG_COUNT(columns), columns, groups->n);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < groups->n; k++) {
        const group_t *group = &groups->each[k];
        const lg_statistic_t *m = group->measures;
        const double row[] = {
            group->n,        group->events,   group->threshold, m[LG_SENSITIVITY].value,
            m[LG_FPR].value, m[LG_PPV].value, m[LG_AUC].value};
        LG_CHECK(lg_table_set_text(table, 0, k, group->name));
        lg_set_cells(table, k, 1, LG_COUNT(row), row);
    }
    lg_result_show(all->result, OVERVIEW, NULL);
    return LOGIT_OK;
}

static logit_status_t find_reference(const lg_eval_summary_t *all, const groups_t *groups,
                                     const group_t **out)
{
    const char *name = lg_option_text(all->evaluation->options, LG_OPT_reference_group);
    const lg_factor_t *factor = &all->evaluation->input->groups;
    const int64_t level = name ? lg_level_find(factor->n_levels, factor->levels, name) : -1;
    for (*out = groups->each; *out < groups->each + groups->n; ++*out)
        if (!name || (level >= 0 && !strcmp((*out)->name, factor->levels[level]))) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'reference_group' is '%s', but no row has %s = %s",
                   name, all->evaluation->input->by, name);
}

/* Within strata, even subgroups that share no unit covary. So list the reference's units, and then
 * the subgroup's others. `room` is as below. */
static void compare_in_survey(const lg_domain_t *units, const lg_domain_t *reference,
                              int32_t *strata, double *room, lg_difference_t *gap)
{
    lg_domain_t both = {units->sampling, reference->n, .strata = strata};
    double *a = room, *b = room + units->sampling->n_units;
    for (int64_t u = 0; u < reference->n; u++)
        a[u] = 0, b[u] = gap->b.shifts[u], strata[u] = reference->strata[u];
    for (int64_t u = 0; u < units->n; u++) {
        int64_t place = units->clusters ? units->sampling->places[units->clusters[u]] : -1;
        if (place < 0) b[place = both.n++] = 0;
        a[place] = gap->a.shifts[u], strata[place] = units->strata[u];
    }
    both.n_strata = LG_MAX(units->n_strata, reference->n_strata);
    gap->most_df = lg_most_df(&both);
    gap->covariance = lg_jackknife_covariance(&both, a, b);
}

/* The reference's clusters must be in the scratch space, which gives their places among its own.
 * `room` holds two numbers for each of the study's units, and `strata` one. */
static lg_interval_t find_gap(const group_t *group, const group_t *reference, lg_measure_t measure,
                              double level, int32_t *strata, double *room)
{
    lg_difference_t gap = {group->measures[measure], reference->measures[measure], 1, 1,
                           .most_df = INFINITY};
    const lg_domain_t *units = &group->units;
    if (units->strata && reference->units.strata && gap.a.shifts && gap.b.shifts) {
        compare_in_survey(units, &reference->units, strata, room, &gap);
    } else if (units->clusters && gap.a.shifts && gap.b.shifts) {
        gap.most_df = lg_most_df(&reference->units);
        for (int64_t u = 0; u < units->n; u++) {
            const int32_t place = units->sampling->places[units->clusters[u]];
            room[u] = place < 0 ? 0 : gap.b.shifts[place];
            gap.most_df += place < 0;
        }
        gap.covariance = lg_jackknife_covariance(units, gap.a.shifts, room);
    }
    return lg_difference_interval(gap, level);
}

static logit_status_t add_gaps(lg_eval_summary_t *all, const groups_t *groups)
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
    const lg_domain_t *shared = &reference->units;
    double *room;
    int32_t *strata;
    const int64_t n_units = shared->clusters || shared->strata ? all->units->n : 0;
    LG_CHECK(LG_TAKE(&all->arena, room, 2 * n_units));
    LG_CHECK(LG_TAKE(&all->arena, strata, n_units));
    for (int64_t u = 0; shared->clusters && u < shared->n; u++)
        shared->sampling->places[shared->clusters[u]] = (int32_t)u;
    int64_t row = 0;
    for (const group_t *group = groups->each; group < groups->each + groups->n; group++) {
        if (group == reference) continue;
        lg_result_heading(
            all->result, "Gaps: %s minus %s%s(%% is percentage points)", group->name,
            reference->name,
            isnan(all->evaluation->prevalence) ? " " : ", each at the prevalence of its own rows ");
        for (lg_measure_t m = 0; m < LG_N_MEASURES; m++) {
            if (lg_level_risks_of(all->evaluation) && m != LG_ACCURACY && m != LG_AUC) continue;
            const lg_interval_t gap =
                find_gap(group, reference, m, all->evaluation->level, strata, room);
            LG_CHECK(lg_table_set_text(table, 0, row, group->name));
            LG_CHECK(lg_table_set_text(table, 1, row, reference->name));
            lg_table_texts(table, 2)[row] = lg_measure_words[m].name;
            lg_set_cells(table, row++, 3, 3, (double[]){gap.estimate, gap.low, gap.high});
            /* These two only mirror the false-positive rate and sensitivity. */
            if (m == LG_SPECIFICITY || m == LG_FNR || isnan(gap.estimate)) continue;
            lg_say_estimate(all->result,
                            m == LG_AUC ? lg_headline_label(all->evaluation)
                                        : lg_measure_words[m].label,
                            gap, m < LG_N_PROPORTIONS ? LG_PERCENT : LG_DECIMAL,
                            gap.low > 0    ? "higher"
                            : gap.high < 0 ? "lower"
                                           : "");
        }
    }
    table->n_rows = row;
    if (shared->clusters) lg_clear_places(shared);
    return LOGIT_OK;
}

logit_status_t lg_summarise_subgroups(lg_eval_summary_t *all)
{
    logit_status_t status = LOGIT_OK;
    groups_t groups = {0};
    int64_t without = 0;
    LG_TRY(lg_result_new(&groups.reports));
    LG_TRY(summarise_each(all, &groups));
    const bool has_levels = lg_level_risks_of(all->evaluation);
    if (!has_levels && lg_rule_is_by_group(all->evaluation->options))
        without = pool_counts(&groups, all);
    else
        LG_TRY(lg_eval_summary_classify(all));
    LG_TRY(lg_eval_summary_write(all));
    if (without) {
        lg_result_say(all->result, "%s", "");
        lg_result_note(all->result,
                       "Subgroups that have no threshold, and so are not in the "
                       "overall confusion counts: %lld.",
                       (long long)without);
    }

    const lg_field_t by = {{"by", LOGIT_TEXT}, .text = all->evaluation->input->by};
    lg_result_add_fields(all->result, "grouping", LOGIT_FIELDS, 1, &by);
    lg_result_add_child(all->result, "groups", groups.reports);
    lg_result_show(all->result, NULL, NULL);
    groups.reports = NULL;
    LG_TRY(has_levels ? add_level_overview(all, &groups) : add_overview(all, &groups));
    LG_TRY(add_gaps(all, &groups));
done:
    logit_result_free(groups.reports);
    return status;
}
