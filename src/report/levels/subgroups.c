/* A multinomial or ordinal model's performance in each subgroup. */
#include "report/page.h"

typedef struct {
    lg_page_t *page;
    const lg_sample_t *sample;
    lg_factor_t groups;
    int32_t *codes; /* by the frame's rows: the shown level, or -1 outside the subgroup */
    double *weights;
    lg_headcount_t *at_level;
} job_t;

static logit_status_t enter_group(const job_t *job, int64_t group)
{
    const logit_dataset_t *data = job->sample->data;
    for (int64_t i = 0; i < data->x.n; i++) {
        const int64_t row = lg_row_in_frame(data, i);
        const bool inside = job->groups.codes[row] == group;
        job->codes[row] = inside ? (int32_t)job->sample->shown[i] : -1;
        job->weights[i] = inside ? lg_row_headcount(&job->sample->rows, LG_EVERYONE, i).weight : 0;
    }
    return lg_count_heads(&job->sample->rows, LG_EVERYONE, job->codes,
                          job->page->shown.levels.count, job->at_level);
}

/* The pairwise AUC rests on each class; the ordinal c on those outside the commonest level. */
static bool rests_on_few(const job_t *job)
{
    const lg_page_t *page = job->page;
    double total = 0, largest = 0;
    bool any_few = false;
    for (int64_t k = 0; k < page->shown.levels.count; k++) {
        total += lg_fewest(job->at_level[k]);
        largest = fmax(largest, lg_fewest(job->at_level[k]));
        any_few |= lg_is_few(page, job->at_level[k]);
    }
    return total - largest < page->min_count ||
           (any_few && page->design->outcome_kind == LG_MULTINOMIAL);
}

static logit_status_t write_group(const job_t *job, int64_t group, lg_headcount_t count)
{
    lg_page_t *page = job->page;
    const char *name = job->groups.levels[group], *discrimination = "–", *brier = "–";
    const logit_result_t *own =
        lg_result_child(lg_result_child(job->sample->subgroups, "groups"), name);
    LG_CHECK(enter_group(job, group));
    if (!rests_on_few(job)) {
        LG_CHECK(lg_level_discrimination(page, job->sample, own, job->weights, &discrimination));
        brier = lg_with_interval(page, false, lg_result_number(own, "brier", NULL), NAN, NAN);
    }
    lg_add_row(page, name,
               LG_TEXTS(lg_count(count.people).text,
                        job->sample->data->clusters ? lg_count(count.clusters).text : NULL,
                        discrimination, page->shown.banded ? NULL : brier));
    return LOGIT_OK;
}

logit_status_t lg_write_level_subgroups(lg_page_t *page, const lg_sample_t *sample)
{
    const char *by = lg_option_text(page->options, LG_OPT_by);
    const lg_series_t *series;
    job_t job = {page, sample};
    lg_headcount_t *counts;
    int64_t n = 0, n_small = 0;
    LG_CHECK(lg_frame_find(sample->frame, by, &series));
    LG_CHECK(lg_series_factor(sample->frame, series, &page->arena, &job.groups));
    LG_CHECK(LG_TAKE(&page->arena, job.codes, sample->frame->n_rows));
    LG_CHECK(LG_TAKE(&page->arena, job.weights, sample->data->x.n));
    LG_CHECK(LG_TAKE(&page->arena, job.at_level, page->shown.levels.count));
    LG_CHECK(LG_TAKE(&page->arena, counts, job.groups.n_levels));
    LG_CHECK(
        lg_count_heads(&sample->rows, LG_EVERYONE, job.groups.codes, job.groups.n_levels, counts));
    lg_start_table(page,
                   LG_TEXTS(by, lg_people_heading(page), sample->data->clusters ? "Clusters" : NULL,
                            page->model->n_thresholds ? "Ordinal c" : "Pairwise AUC",
                            page->shown.banded ? NULL : "Brier score"));
    for (int64_t g = 0; g < job.groups.n_levels; g++) {
        n_small += lg_is_few(page, counts[g]);
        if (counts[g].people > 0 && !lg_is_few(page, counts[g]) && ++n <= LG_MOST_LISTED)
            LG_CHECK(write_group(&job, g, counts[g]));
    }
    lg_end_table(page);
    lg_say_unlisted(page, n, "subgroups");
    lg_html(page,
            "<p class=\"note\">Each interval is a %s, not adjusted for the number of subgroups. A "
            "dash is undefined, or rests on fewer than %s %s with one of the outcomes.",
            page->interval, lg_count(page->min_count).text, lg_least_unit(page));
    if (n_small) lg_html(page, " Subgroups that are too small to show: %lld.", (long long)n_small);
    lg_html(page, "</p>\n");
    return LOGIT_OK;
}
