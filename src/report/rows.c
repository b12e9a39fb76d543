/* How many rows there are, and whether they are enough. */
#include "data/formula/free_expression.h"
#include "model/limit.h"
#include "plot/plots.h"
#include "report/page.h"
#include "resample/sample_size.h"

#define MUCH_DROPPED 0.05
#define FEW_TEST_EVENTS 100 /* the usual minimum (Collins, Ogundimu and Altman 2016) */

static void add_counts(lg_page_t *page, const char *name, double development, double test)
{
    lg_add_row(
        page, name,
        LG_TEXTS(lg_count(development).text, page->n_samples > 1 ? lg_count(test).text : NULL));
}

/* Whether a predictor has gaps, in rows of a kind that can be imputed. */
static bool imputation_would_help(const lg_page_t *page)
{
    const lg_design_t *design = page->design;
    const lg_sample_t *sample = page->samples;
    if (sample->data->trials || sample->rows.weight_kind == LG_FREQUENCY ||
        page->model->conditional || page->given_risks)
        return false;
    for (int64_t k = 0; k < design->n_gaps && !lg_imputes(page); k++)
        for (int64_t j = 0; j < design->formula.n_names; j++)
            if (design->formula.names[j].in_predictors &&
                lg_same_but_for_case(design->formula.names[j].text, design->gaps[k].column,
                                     SIZE_MAX))
                return true;
    return false;
}

static void write_dropped(lg_page_t *page)
{
    const lg_design_t *design = page->design;
    const double share =
        (double)design->n_dropped / (double)(page->samples->frame->n_rows - design->n_outside);
    if (!design->n_dropped) return;
    lg_html(page, "<p>A row that misses %s. Missing in the %s data:",
            lg_imputes(page)    ? "the outcome, or a weight, offset or cluster, is dropped"
            : page->given_risks ? "the outcome or a risk is dropped"
                                : "any value in use is dropped; nothing is imputed",
            page->samples->name);
    for (int64_t k = 0; k < design->n_gaps; k++)
        lg_html(page, "%s " LG_NAME " in %s", k ? "," : "", design->gaps[k].column,
                lg_count((double)design->gaps[k].n_missing).text);
    lg_html(page, ".</p>\n");
    if (share > MUCH_DROPPED)
        lg_caution(page,
                   "<b>%s of the %s rows were dropped</b> for missing values. If those "
                   "people differ from the rest, the results may not hold for them.%s",
                   lg_percent(share).text, page->samples->name,
                   imputation_would_help(page)
                       ? " Multiple imputation (--impute 20) keeps those who miss only predictors."
                       : "");
}

static void write_events(lg_page_t *page)
{
    const lg_sample_t *a = page->samples, *b = a + page->n_samples - 1;
    add_counts(page, lg_plain(page, "Events: %s", page->event), a->events.people, b->events.people);
    if (!page->model->conditional) /* matching has set it */
        lg_add_row(page, lg_has_sampling_weights(a) ? "Prevalence, weighted" : "Prevalence",
                   LG_TEXTS(lg_percent(lg_prevalence(a)).text,
                            a != b ? lg_percent(lg_prevalence(b)).text : NULL));
    lg_end_table(page);
}

logit_status_t lg_write_rows(lg_page_t *page)
{
    const lg_sample_t *a = page->samples, *b = a + page->n_samples - 1;
    const double read[] = {(double)a->frame->n_rows, (double)b->frame->n_rows};
    const double used[] = {(double)a->data->x.n, (double)b->data->x.n};
    lg_start_table(page, LG_TEXTS("Data", page->purpose == LG_DEVELOPMENT ? "Development" : "All",
                                  a != b ? "Test" : NULL));
    add_counts(page, "Rows read", read[0], read[1]);
    double outside[] = {(double)page->design->n_outside, 0};
    const double *tested = NULL;
    if (page->design->subset && a != b)
        LG_CHECK(lg_expression_values(b->frame, page->design->subset, &page->arena, &tested));
    for (int64_t row = 0; tested && row < b->frame->n_rows; row++) outside[1] += !(tested[row] > 0);
    if (page->design->domain) add_counts(page, "Outside the domain", *outside, 0);
    if (page->design->subset)
        add_counts(page, lg_plain(page, "Outside the subset %s", page->design->subset), *outside,
                   outside[1]);
    add_counts(page, "Dropped for a missing value", read[0] - *outside - used[0],
               read[1] - outside[1] - used[1]);
    add_counts(page, "Rows used", used[0], used[1]);
    if (lg_imputes(page))
        add_counts(page, "Of those, with a missing predictor",
                   (double)a->data->imputation.n_incomplete_rows,
                   (double)b->data->imputation.n_incomplete_rows);
    if (a->data->trials || a->rows.weight_kind == LG_FREQUENCY)
        add_counts(page, lg_plain(page, "%s that they stand for", lg_people_heading(page)),
                   a->everyone.people, b->everyone.people);
    if (a->data->clusters)
        add_counts(page, lg_plain(page, "Clusters: %s", lg_cluster_column(page->design)),
                   a->everyone.clusters, b->everyone.clusters);
    (page->model->outcome_kind ? lg_write_level_sizes : write_events)(page);
    if (a->data->weights)
        lg_html(page, "<p>The weights in " LG_NAME " are taken as %s.</p>\n", page->design->weights,
                lg_weight_kind_meaning(a->rows.weight_kind));
    write_dropped(page);
    return LOGIT_OK;
}

/* The sample is worth at least this many independent people: one for each cluster, or with sampling
 * weights Kish's (1965) effective size. */
static double effective_size(const lg_sample_t *sample)
{
    const lg_headcount_t all = sample->everyone;
    if (!lg_has_sampling_weights(sample)) return lg_fewest(all);
    double squares = 0;
    for (int64_t i = 0; i < sample->data->x.n; i++) {
        const lg_headcount_t row = lg_row_headcount(&sample->rows, LG_EVERYONE, i);
        if (row.people > 0) squares += pow(row.weight / all.weight, 2) / row.people;
    }
    return fmin(1 / squares, all.clusters);
}

static void write_plan(lg_page_t *page, const logit_result_t *plan)
{
    const lg_sample_t *sample = page->samples;
    const logit_table_t *criteria = lg_result_table(plan, "criteria");
    const double needed = lg_result_number(plan, "n", NULL);
    const double people = sample->everyone.people, effective = effective_size(sample);
    const char *const aims[] = {
        lg_plain(page, "Little overfitting: a calibration slope of at least %g",
                 lg_option_number(page->options, LG_OPT_target_shrinkage)),
        "An optimism of at most 0.05 in Nagelkerke's R²", "The overall risk known within 0.05"};
    lg_start_table(page, LG_TEXTS("Criterion (Riley and others 2019)", "People needed", "Met"));
    for (int k = 0; k < LG_COUNT(aims); k++) {
        const double n = lg_column_doubles(criteria, "n")[k];
        lg_add_row(page, aims[k],
                   LG_TEXTS(lg_count(n).text, effective >= n ? "yes"
                                              : people >= n  ? "unsure"
                                                             : "no"));
    }
    lg_end_table(page);
    lg_html(page, "<p class=\"note\">These assume a Cox–Snell R² of %s, from %s.",
            lg_significant(lg_result_number(plan, "r2", NULL), 2).text,
            lg_result_text(plan, "basis", ""));
    if (effective < people - 1)
        lg_html(page,
                " They are for independent people of equal weight, and the sample may be worth as "
                "few as %s.",
                lg_count(floor(effective)).text);
    if (sample->data->imputation.n_incomplete_rows)
        lg_html(page, " They are for complete rows, and a row with a gap is worth somewhat less.");
    lg_html(page, "</p>\n");
    if (needed > people)
        lg_caution(page,
                   "<b>The sample is too small for this model:</b> %s, where %s %sare needed. "
                   "Use fewer parameters or more people.",
                   lg_people(page, sample->everyone), lg_count(needed).text,
                   sample->data->clusters ? "independent people " : "");
}

void lg_warn_of_test_size(lg_page_t *page, const lg_sample_t *test)
{
    if (!test->evaluation)
        lg_caution(page, "<b>The test data has only one outcome</b>, so it cannot test the model.");
    else if (fmin(test->events.people, test->non_events.people) < FEW_TEST_EVENTS)
        lg_caution(page,
                   "<b>The %s data is small.</b> With fewer than %d events or non-events, its "
                   "results are imprecise.",
                   test->name, FEW_TEST_EVENTS);
}

logit_status_t lg_write_sample_size(lg_page_t *page)
{
    if (page->n_samples > 1) lg_warn_of_test_size(page, &page->samples[1]);
    const lg_sample_t *sample = page->samples;
    const double rarer = fmin(sample->events.people, sample->non_events.people);
    const double parameters = lg_candidate_parameters(page->model);
    if (!parameters) {
        lg_html(page, "<p>The model has no predictor.</p>\n");
        return LOGIT_OK;
    }
    lg_html(page, "<p>There are %s, and %s %s for %s parameter%s: %s for each.</p>\n",
            lg_people(page, sample->everyone), lg_count(rarer).text,
            rarer == sample->events.people ? "events" : "non-events", lg_count(parameters).text,
            parameters == 1 ? "" : "s", lg_fixed(rarer / parameters, 1).text);
    logit_result_t *own = NULL;
    if (!page->validation)
        LG_CHECK(lg_sample_size(page->options, parameters,
                                sample->events.people / sample->everyone.people, NAN, &own));
    write_plan(page, own ? own : lg_result_child(page->validation, "sample_size"));
    logit_result_free(own);
    return LOGIT_OK;
}
