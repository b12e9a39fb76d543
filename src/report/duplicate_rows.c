/* Rows that repeat, and rows that the development and test data share. Either flatters a model,
 * since it is then judged on people whom it has seen. */
#include "resample/duplicate_rows.h"
#include "data/stack.h"
#include "report/page.h"

/* Matches are taken for copies if they are this many times as common as independent columns would
 * make them, and as near matches imply. */
#define BEYOND_CHANCE 20.0
#define BEYOND_NEAR_MATCHES 5.0
/* Duplicates get a caution if they are many, or several and a large share. */
#define SEVERAL_ROWS 5
#define MANY_ROWS 10
#define LARGE_SHARE 0.05

typedef struct {
    lg_page_t *page;
    logit_frame_t *stack; /* the development frame's rows, then the test frame's */
    lg_labels_t labels;
    double *agreements; /* the chance that two different people agree in each column of the stack */
    double chance;      /* and in all, if the columns are independent */
    lg_arena_t arena;
} comparison_t;

static bool holds_measurements(const lg_series_t *series, int64_t n)
{
    for (int64_t i = 0; series->numbers && i < n; i++)
        if (series->numbers[i] > floor(series->numbers[i])) return true;
    return false;
}

static bool is_in_model(const lg_page_t *page, const lg_series_t *series)
{
    const lg_formula_t *formula = &page->design->formula;
    for (const lg_name_t *name = formula->names; name < formula->names + formula->n_names; name++)
        if ((name->in_outcome || name->in_predictors) &&
            lg_same_but_for_case(name->text, series->name, SIZE_MAX))
            return true;
    return false;
}

/* The chance that two of the sample's rows in use agree in a column. */
static logit_status_t agreement(const lg_sample_t *sample, const lg_series_t *series, double *out)
{
    const int64_t n = sample->data->x.n;
    LG_SCOPED_ARENA(arena);
    lg_labels_t values;
    double *counts, pairs = 0;
    LG_CHECK(lg_label_rows(sample->frame->n_rows, 1, &series, &arena, &values));
    LG_CHECK(LG_TAKE_ZEROED(&arena, counts, values.count));
    for (int64_t i = 0; i < n; i++) pairs += counts[values.of[lg_row_in_frame(sample->data, i)]]++;
    *out = pairs ? 2 * pairs / ((double)n * (double)(n - 1)) : 0;
    return LOGIT_OK;
}

/* Stacks a column, unless the test data has nothing like it. One that merely numbers the rows is
 * left out, since copies of a row differ in that. */
static logit_status_t admit(comparison_t *comparison, const lg_series_t *series)
{
    const lg_page_t *page = comparison->page;
    const int64_t n = page->samples->frame->n_rows;
    logit_frame_t *stack = comparison->stack;
    double chance;
    LG_CHECK(agreement(page->samples, series, &chance));
    if (!chance && !holds_measurements(series, n) && !is_in_model(page, series)) return LOGIT_OK;
    const logit_status_t status = page->n_samples > 1
                                      ? lg_stack_series(series, page->samples[1].frame, stack)
                                      : lg_frame_append(stack, *series);
    if (status == LOGIT_OK)
        comparison->chance *= comparison->agreements[stack->n_series - 1] = chance;
    return lg_stops_all(status) ? status : LOGIT_OK;
}

static int64_t stacked_rows(const lg_page_t *page)
{
    return page->samples->frame->n_rows + logit_frame_n_rows(page->samples[1].frame);
}

static logit_status_t label_rows(comparison_t *comparison)
{
    const logit_frame_t *frame = comparison->page->samples->frame;
    const lg_series_t **columns;
    LG_CHECK(logit_frame_new(stacked_rows(comparison->page), &comparison->stack));
    LG_CHECK(LG_TAKE(&comparison->arena, comparison->agreements, frame->n_series));
    for (int64_t k = 0; k < frame->n_series; k++) LG_CHECK(admit(comparison, &frame->series[k]));
    const logit_frame_t *stack = comparison->stack;
    LG_CHECK(LG_GOT(columns = lg_arena_take(&comparison->arena, stack->n_series, sizeof(void *))));
    for (int64_t k = 0; k < stack->n_series; k++) columns[k] = &stack->series[k];
    return lg_label_rows(stack->n_rows, stack->n_series, columns, &comparison->arena,
                         &comparison->labels);
}

typedef struct {
    double rows, distinct, pairs;
    double events, distinct_events;           /* rows with any event */
    double seen, seen_events, seen_pairs;     /* in the earlier sample */
    double implied_pairs, implied_seen_pairs; /* by near matches */
} tally_t;

/* `counts` receives how many of the sample's rows have each label. */
static tally_t tally(const lg_page_t *page, int s, lg_labels_t labels, const double *earlier,
                     double *counts)
{
    const logit_dataset_t *data = page->samples[s].data;
    const int32_t *of = labels.of + (s ? page->samples->frame->n_rows : 0);
    tally_t tally = {(double)data->x.n};
    for (int64_t i = 0; i < data->x.n; i++) {
        const int32_t label = of[lg_row_in_frame(data, i)];
        const bool event = !data->levels.count && data->y[i] > 0, first = !counts[label],
                   seen = s && earlier[label];
        tally.pairs += counts[label]++;
        tally.distinct += first;
        tally.events += event;
        tally.distinct_events += event && first;
        tally.seen += seen;
        tally.seen_events += seen && event;
        tally.seen_pairs += seen ? earlier[label] : 0;
    }
    return tally;
}

static logit_status_t tally_samples(const lg_page_t *page, lg_labels_t labels, tally_t out[2])
{
    double *counts;
    LG_CHECK(LG_NEW_ZEROED(counts, 2 * labels.count));
    for (int s = 0; s < page->n_samples; s++)
        out[s] = tally(page, s, labels, counts, counts + s * labels.count);
    lg_free(counts);
    return LOGIT_OK;
}

static logit_status_t tally_by(const lg_page_t *page, const lg_series_t *series, tally_t out[2])
{
    LG_SCOPED_ARENA(arena);
    lg_labels_t labels;
    LG_CHECK(lg_label_rows(stacked_rows(page), 1, &series, &arena, &labels));
    return tally_samples(page, labels, out);
}

/* Real columns depend on one another, so people match more often than independence suggests. But
 * then many also match in all columns but one, and copies do not. If two people agree in that one
 * with chance q, each such near match implies q / (1 - q) whole ones. That is capped at 3, since a
 * nearly constant column gives few pairs to go by. */
static logit_status_t weigh_near_matches(comparison_t *comparison, tally_t tallies[2])
{
    const logit_frame_t *stack = comparison->stack;
    const int64_t n = stack->n_rows;
    double *hashes;
    LG_CHECK(LG_TAKE_ZEROED(&comparison->arena, hashes, n));
    for (int64_t k = 0; k < stack->n_series; k++) lg_add_hashes(n, &stack->series[k], k, 1, hashes);
    for (int64_t k = 0; k < stack->n_series; k++) {
        const double q = comparison->agreements[k], odds = q < 0.75 ? q / (1 - q) : 3;
        tally_t near[2] = {0};
        lg_add_hashes(n, &stack->series[k], k, -1, hashes);
        LG_CHECK(tally_by(comparison->page, &(lg_series_t){.numbers = hashes}, near));
        lg_add_hashes(n, &stack->series[k], k, 1, hashes);
        for (int s = 0; s < 2; s++) {
            tally_t *t = &tallies[s];
            t->implied_pairs = fmax(t->implied_pairs, odds * (near[s].pairs - t->pairs));
            t->implied_seen_pairs =
                fmax(t->implied_seen_pairs, odds * (near[s].seen_pairs - t->seen_pairs));
        }
    }
    return LOGIT_OK;
}

static double pairs_by_chance(const comparison_t *comparison, tally_t t)
{
    return comparison->chance * t.rows * (t.rows - 1) / 2;
}

static bool are_copies(double pairs, double by_chance, double implied)
{
    return pairs > BEYOND_CHANCE * by_chance && pairs > BEYOND_NEAR_MATCHES * implied;
}

/* It spares most data the search for near matches. */
static bool may_hold_copies(const comparison_t *comparison, const tally_t t[2])
{
    return are_copies(t[0].pairs, pairs_by_chance(comparison, t[0]), 0) ||
           are_copies(t[1].pairs, pairs_by_chance(comparison, t[1]), 0) ||
           are_copies(t[1].seen_pairs, comparison->chance * t[0].rows * t[1].rows, 0);
}

static bool is_large_share(tally_t t, double rows, double events)
{
    return rows >= SEVERAL_ROWS && (rows > LARGE_SHARE * t.rows || events > LARGE_SHARE * t.events);
}

static void write_within(const comparison_t *comparison, const lg_sample_t *sample, tally_t t)
{
    lg_page_t *page = comparison->page;
    if (!t.pairs) {
        lg_html(page, " No %s row repeats another.", sample->name);
        return;
    }
    const char *of_events = lg_plain(page, " Of the %s with an event, %s are.",
                                     lg_count(t.events).text, lg_count(t.distinct_events).text);
    const char *fact =
        lg_plain(page, "Of the %s %s rows, %s are distinct.%s", lg_count(t.rows).text, sample->name,
                 lg_count(t.distinct).text, page->design->outcome_kind ? "" : of_events);
    /* The clusters' column was compared too, and the methods allow for alike rows within one. */
    if (page->samples->data->clusters) {
        lg_html(page, " %s Rows of one cluster can match.", fact);
        return;
    }
    const bool copies = are_copies(t.pairs, pairs_by_chance(comparison, t), t.implied_pairs);
    const char *check = "Check that nobody was entered twice.";
    lg_html(page, " %s %s", fact,
            copies ? check : "With so few values, different people can match.");
    if (!copies) return;
    if (is_large_share(t, t.rows - t.distinct, t.events - t.distinct_events))
        lg_caution(
            page,
            "<b>Rows repeat.</b> %s If these are copies of the same people, %s. Keep one row "
            "for each person, or name the column of their ids as the cluster.",
            fact,
            sample == page->samples
                ? "the prevalence and the risks are distorted, the intervals are too "
                  "narrow, and the correction for optimism is too small"
                : "they count for too much in every result");
    else if (t.rows - t.distinct >= MANY_ROWS)
        lg_caution(page, "<b>A few rows repeat.</b> %s %s", fact, check);
}

static void write_shared(const comparison_t *comparison, const tally_t tallies[2])
{
    lg_page_t *page = comparison->page;
    const tally_t t = tallies[1];
    if (!t.seen) {
        lg_html(page, " No test row is also a development row.");
        return;
    }
    const char *of_events = lg_plain(page, ", including %s of the %s with an event",
                                     lg_count(t.seen_events).text, lg_count(t.events).text);
    const char *fact =
        lg_plain(page, "%s of the %s test rows are also development rows%s.", lg_count(t.seen).text,
                 lg_count(t.rows).text, page->design->outcome_kind ? "" : of_events);
    const double by_chance = comparison->chance * tallies[0].rows * t.rows;
    /* Where chance matches abound, the same file given twice still shows by its size and repeats.
     */
    const bool same = t.seen == t.rows && t.rows == tallies[0].rows && t.pairs == tallies[0].pairs;
    const bool copies = same || are_copies(t.seen_pairs, by_chance, t.implied_seen_pairs);
    lg_html(page, " %s%s", fact,
            copies ? " Check that they are different people." : " That many can match by chance.");
    if (copies && (t.seen >= MANY_ROWS || is_large_share(t, t.seen, t.seen_events)))
        lg_caution(page,
                   "<b>The test data is not independent.</b> %s If these are the same people, the "
                   "test results flatter the model.",
                   fact);
}

static logit_status_t check_clusters(comparison_t *comparison)
{
    lg_page_t *page = comparison->page;
    const char *name = lg_cluster_column(page->design);
    const lg_series_t *series;
    logit_status_t status = LOGIT_OK;
    logit_frame_t *stack = NULL;
    tally_t tallies[2] = {0};
    if (!name || page->n_samples < 2) return LOGIT_OK;
    LG_TRY(lg_frame_find(page->samples->frame, name, &series));
    LG_TRY(logit_frame_new(stacked_rows(page), &stack));
    LG_TRY(lg_stack_series(series, page->samples[1].frame, stack));
    LG_TRY(tally_by(page, stack->series, tallies));
    if (tallies[1].seen)
        lg_caution(
            page,
            "<b>Clusters are in both files.</b> %s of the %s test rows have a value of " LG_NAME
            " that is in the development data, so they do not test the model on new clusters.",
            lg_count(tallies[1].seen).text, lg_count(tallies[1].rows).text, name);
done:
    logit_frame_free(stack);
    return lg_stops_all(status) ? status : LOGIT_OK; /* the test data need not have the column */
}

static logit_status_t check_sets(comparison_t *comparison)
{
    lg_page_t *page = comparison->page;
    logit_status_t status = LOGIT_OK;
    logit_frame_t *stack = NULL;
    const lg_series_t *series, **columns;
    lg_labels_t labels;
    tally_t tallies[2] = {0};
    if (!page->model->conditional || page->n_samples < 2) return LOGIT_OK;
    LG_TRY(logit_frame_new(stacked_rows(page), &stack));
    for (int64_t k = 0; k < page->design->formula.n_names; k++) {
        if (!page->design->formula.names[k].in_grouping) continue;
        LG_TRY(lg_frame_find(page->samples->frame, page->design->formula.names[k].text, &series));
        LG_TRY(lg_stack_series(series, page->samples[1].frame, stack));
    }
    LG_TRY(LG_TAKE(&comparison->arena, columns, stack->n_series));
    for (int64_t k = 0; k < stack->n_series; k++) columns[k] = &stack->series[k];
    LG_TRY(lg_label_rows(stack->n_rows, stack->n_series, columns, &comparison->arena, &labels));
    LG_TRY(tally_samples(page, labels, tallies));
    if (tallies[1].seen)
        lg_caution(page,
                   "<b>Matched sets are in both files.</b> %s of the %s test rows have the id of a "
                   "development set. Unless each file numbers its own sets, split by whole sets.",
                   lg_count(tallies[1].seen).text, lg_count(tallies[1].rows).text);
done:
    logit_frame_free(stack);
    return lg_stops_all(status) ? status : LOGIT_OK; /* the files' ids may be of two types */
}

logit_status_t lg_write_duplicate_rows(lg_page_t *page)
{
    logit_status_t status = LOGIT_OK;
    comparison_t comparison = {page, .chance = 1};
    tally_t tallies[2] = {0};
    LG_TRY(label_rows(&comparison));
    LG_TRY(tally_samples(page, comparison.labels, tallies));
    if (may_hold_copies(&comparison, tallies)) LG_TRY(weigh_near_matches(&comparison, tallies));
    lg_html(page, "<p>Rows were compared in %lld column%s.", (long long)comparison.stack->n_series,
            comparison.stack->n_series == 1 ? "" : "s");
    for (int s = 0; s < page->n_samples; s++)
        write_within(&comparison, &page->samples[s], tallies[s]);
    if (page->n_samples > 1) write_shared(&comparison, tallies);
    lg_html(page, "</p>\n");
    LG_TRY(check_clusters(&comparison));
    LG_TRY(check_sets(&comparison));
done:
    logit_frame_free(comparison.stack);
    lg_arena_free(&comparison.arena);
    return status;
}
