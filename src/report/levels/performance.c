/* The performance of a multinomial or ordinal model: over all its levels, for each, and by
 * subgroup.
 */
#include "eval/levels/ordinal_c.h"
#include "model/predict/levels.h"
#include "report/page.h"

enum { MOST_IN_MATRIX = 12, MOST_FIGURES = 8 };

static bool is_ordinal(const lg_page_t *page)
{
    return page->design->outcome_kind == LG_ORDINAL;
}

/* Bands have the risks of a model that keeps only the thresholds between them. */
static void predict_bands(const lg_page_t *page, int64_t n, const double *eta, double *risks)
{
    double thresholds[LG_MOST_BANDS];
    logit_model_t banded = *page->model;
    banded.levels = page->shown.levels;
    banded.coefficients = thresholds;
    for (int64_t k = 1; k < banded.levels.count; k++)
        thresholds[k - 1] = lg_shown_threshold(page, k);
    for (int64_t i = 0; i < n; i++)
        lg_levels_from_eta(&banded, eta + i, i, (lg_level_predictions_t){risks});
}

logit_status_t lg_predict_shown_levels(lg_page_t *page, lg_sample_t *sample)
{
    const int64_t n = sample->data->x.n, count = page->shown.levels.count;
    double *risks, *eta = NULL;
    LG_SCOPED_POOL(pool, page->options);
    LG_CHECK(LG_TAKE(&page->arena, risks, n * count));
    if (is_ordinal(page)) LG_CHECK(LG_TAKE(&page->arena, eta, n));
    const lg_level_predictions_t wanted = {page->shown.banded ? NULL : risks, .eta = eta};
    LG_CHECK(lg_predict_levels(lg_is_apparent(page, sample) ? page->model : lg_final_model(page),
                               lg_model_rows(sample), &pool, wanted));
    if (page->shown.banded) predict_bands(page, n, eta, risks);
    LG_CHECK(lg_require_defined_risks(sample->data, count, risks));
    for (int64_t i = 0; eta && i < n; i++) eta[i] = isnan(eta[i]) ? 0 : eta[i]; /* weightless */
    sample->risks =
        (lg_level_risks_t){page->design->outcome_kind, page->shown.levels, risks, .eta = eta};
    return LOGIT_OK;
}

/* Of a record that has an estimate and its limits. */
static const char *record(lg_page_t *page, const logit_result_t *result, const char *name,
                          bool percent)
{
    return lg_with_interval(page, percent, lg_result_number(result, name, "estimate"),
                            lg_result_number(result, name, "ci_low"),
                            lg_result_number(result, name, "ci_high"));
}

/* An evaluation saw only the bands. `weights` are the rows' own, or 0 outside a subgroup. */
static logit_status_t unbanded_c(lg_page_t *page, const lg_sample_t *sample, const double *weights,
                                 const char **out)
{
    const logit_dataset_t *data = sample->data;
    const lg_scored_t rows = {data->x.n,      data->y, sample->risks.eta, weights,
                              data->clusters, NULL,    data->survey,      data->strata};
    LG_SCOPED_ARENA(arena);
    LG_SCOPED_POOL(pool, page->options);
    lg_domain_t domain, *units = data->clusters || lg_has_sampling_weights(sample) ? &domain : NULL;
    lg_concordance_t c;
    lg_statistic_t statistic;
    if (units) LG_CHECK(lg_all_units(&rows, &arena, units));
    LG_CHECK(lg_ordinal_c(&rows, units, &pool, &arena, &c));
    LG_CHECK(lg_concordance_statistic(&c, units, &statistic));
    const lg_interval_t interval = lg_interval_of(statistic, page->model->level);
    *out = lg_with_interval(page, false, interval.estimate, interval.low, interval.high);
    return LOGIT_OK;
}

logit_status_t lg_level_discrimination(lg_page_t *page, const lg_sample_t *sample,
                                       const logit_result_t *evaluation, const double *weights,
                                       const char **out)
{
    if (page->shown.banded) return unbanded_c(page, sample, weights, out);
    *out = record(page, evaluation, is_ordinal(page) ? "ordinal_c" : "pairwise_auc", false);
    return LOGIT_OK;
}

static const char *decimal(lg_page_t *page, double value)
{
    return lg_with_interval(page, false, value, NAN, NAN);
}

/* `factor` turns the bootstrap's measure into the row's. */
static void add_measure(lg_page_t *page, const char *label, const char *name, double factor,
                        const char *apparent, const char *tested)
{
    const logit_result_t *boot = page->validation;
    const double optimism = factor * lg_result_number(boot, name, "optimism");
    const double corrected = factor * lg_result_number(boot, name, "corrected");
    lg_add_row(page, label,
               LG_TEXTS(apparent, boot ? decimal(page, optimism) : NULL,
                        boot ? decimal(page, corrected) : NULL,
                        page->samples[1].evaluation ? tested : NULL));
}

static const char *error_rate(lg_page_t *page, const logit_result_t *evaluation)
{
    return lg_with_interval(page, false, 1 - lg_result_number(evaluation, "accuracy", "estimate"),
                            1 - lg_result_number(evaluation, "accuracy", "ci_high"),
                            1 - lg_result_number(evaluation, "accuracy", "ci_low"));
}

static void write_measures(lg_page_t *page)
{
    const logit_result_t *boot = page->validation, *own = page->samples->evaluation;
    const logit_result_t *test = page->samples[1].evaluation;
    lg_start_table(page, LG_TEXTS("Measure", lg_plain(page, "Apparent (%s)", page->interval),
                                  boot ? "Optimism" : NULL, boot ? "Corrected" : NULL,
                                  test ? lg_plain(page, "Test (%s)", page->interval) : NULL));
    add_measure(page, is_ordinal(page) ? "Ordinal c" : "Pairwise AUC", "auc", 1,
                page->samples->discrimination, page->samples[1].discrimination);
    if (boot)
        add_measure(page, "Calibration slope", "calibration_slope", 1,
                    decimal(page, lg_result_number(boot, "calibration_slope", "apparent")),
                    "see below");
    if (!page->shown.banded) {
        add_measure(page, "Brier score", "brier", 1,
                    decimal(page, lg_result_number(own, "brier", NULL)),
                    decimal(page, lg_result_number(test, "brier", NULL)));
        add_measure(page, "Log loss", "deviance", 0.5,
                    decimal(page, lg_result_number(own, "log_loss", NULL)),
                    decimal(page, lg_result_number(test, "log_loss", NULL)));
        add_measure(page, "Error rate", "error", 1, error_rate(page, own), error_rate(page, test));
    }
    lg_end_table(page);
}

/* The columns NAME, NAME_low and NAME_high; a ratio's first has another name. */
static const char *interval_in(lg_page_t *page, const logit_table_t *table, int64_t row,
                               const char *name, bool percent)
{
    return lg_with_interval(page, percent,
                            lg_column_doubles(table, strcmp(name, "oe") ? name : "oe_ratio")[row],
                            lg_column_doubles(table, lg_plain(page, "%s_low", name))[row],
                            lg_column_doubles(table, lg_plain(page, "%s_high", name))[row]);
}

static bool are_few(const lg_page_t *page, double people)
{
    return lg_is_few(page, (lg_headcount_t){people, NAN, NAN});
}

static void head_sample(lg_page_t *page, const lg_sample_t *sample, const char *what)
{
    lg_html(page, "<h3>%s in the %s data%s</h3>\n", what, sample->name,
            sample == page->samples ? ", not corrected for optimism" : "");
}

static void write_matrix(lg_page_t *page, const lg_sample_t *sample, const logit_table_t *matrix)
{
    const int64_t count = page->shown.levels.count;
    const char *cells[1 + MOST_IN_MATRIX] = {"Observed ↓, likeliest →"};
    memcpy(cells + 1, page->shown.levels.names, (size_t)count * sizeof *cells);
    lg_start_table(page, 1 + (int)count, cells);
    for (int64_t k = 0; k < count; k++) {
        for (int64_t l = 0; l < count; l++) {
            const lg_headcount_t people = {lg_table_doubles(matrix, 1 + l)[k], NAN, NAN};
            cells[l] = lg_is_few(page, sample->at_level[k]) ? "–" : lg_count_or_few(page, people);
        }
        lg_add_row(page, page->shown.levels.names[k], (int)count, cells);
    }
    lg_end_table(page);
}

/* A rate's interval gives away its counts. */
static void write_classes(lg_page_t *page, const lg_sample_t *sample)
{
    const logit_table_t *matrix = lg_result_table(sample->evaluation, "confusion_matrix");
    const logit_table_t *table = lg_result_table(sample->evaluation, "classes");
    head_sample(page, sample, page->shown.banded ? "Each band" : "Each level");
    if (table->n_rows <= MOST_IN_MATRIX) write_matrix(page, sample, matrix);
    lg_start_table(page, LG_TEXTS("Against the rest", "Sensitivity", "Positive predictive value",
                                  is_ordinal(page) ? NULL : "AUC"));
    for (int64_t k = 0; k < LG_MIN(table->n_rows, LG_MOST_LISTED); k++) {
        const bool few = lg_is_few(page, sample->at_level[k]);
        const bool hidden = few || are_few(page, lg_table_doubles(matrix, 1 + k)[k]);
        const bool few_called = are_few(page, lg_column_doubles(table, "predicted")[k]);
        lg_add_row(page, page->shown.levels.names[k],
                   LG_TEXTS(hidden ? "–" : interval_in(page, table, k, "sensitivity", true),
                            hidden || few_called ? "–" : interval_in(page, table, k, "ppv", true),
                            is_ordinal(page) ? NULL
                            : few            ? "–"
                                             : interval_in(page, table, k, "auc", false)));
    }
    lg_end_table(page);
    lg_say_unlisted(page, table->n_rows, "levels");
}

static void note_absent_levels(lg_page_t *page)
{
    if (page->n_samples > 1 && !page->shown.banded &&
        lg_smallest_level(page, page->samples + 1).people == 0)
        lg_caution(page, "<b>Some level of the outcome has nobody in the test data.</b> Its "
                         "measures compare only the other levels, so they cannot be set beside "
                         "those of the development data.");
}

logit_status_t lg_write_level_performance(lg_page_t *page)
{
    lg_introduce_performance(page);
    if (is_ordinal(page))
        lg_html(page,
                "The ordinal c is the chance that, of two people with different outcomes, the "
                "model ranks the higher one higher.");
    else
        lg_html(page, "The pairwise AUC is the AUC between two classes, averaged over every pair "
                      "(Hand and Till 2001).");
    lg_html(page, " A calibration slope below 1 means that the coefficients are too large.");
    if (!page->shown.banded)
        lg_html(page, " The Brier score is half the squared error of the risks, summed over the "
                      "levels. The error rate is how often the likeliest level is wrong.");
    lg_html(page, "</p>\n");
    lg_warn_of_bootstrap(page);
    write_measures(page);
    lg_note_independent_test(page);
    note_absent_levels(page);
    for (const lg_sample_t *sample = page->samples; sample < page->samples + 2; sample++)
        if (sample->evaluation) write_classes(page, sample);
    lg_html(
        page,
        "<p class=\"note\">Each person is assigned to their likeliest %s. A rare one is seldom "
        "the likeliest, however good its risks are. A dash is undefined, or rests on fewer than "
        "%s %s. Each interval is a %s.</p>\n",
        page->shown.banded ? "band" : "level", lg_count(page->min_count).text, lg_least_unit(page),
        page->interval);
    return LOGIT_OK;
}

/* Whether a class, or either side of a cut, has too few people to show. */
static bool is_too_small(const lg_page_t *page, const lg_sample_t *sample, int64_t level)
{
    double sides[2] = {0};
    for (int64_t k = 0; k < page->shown.levels.count; k++) {
        double *side = &sides[is_ordinal(page) ? k >= level : k == level];
        const lg_headcount_t count = sample->at_level[k];
        *side = isnan(count.clusters) ? *side + count.people : fmax(*side, lg_fewest(count));
    }
    return fmin(sides[0], sides[1]) < fmax(page->min_count, 1);
}

static const char *dichotomy_name(lg_page_t *page, int64_t level)
{
    return is_ordinal(page)
               ? lg_cut_name(page, level)
               : lg_plain(page, "%s = %s", page->event, page->shown.levels.names[level]);
}

static void warn_of_test(lg_page_t *page, const logit_table_t *table, int64_t row, const char *name)
{
    const bool low = lg_column_doubles(table, "intercept_low")[row] > 0;
    const bool extreme = lg_column_doubles(table, "slope_high")[row] < 1;
    if (low || lg_column_doubles(table, "intercept_high")[row] < 0)
        lg_caution(page,
                   "<b>In the test data the risks of " LG_NAME
                   " are too %s</b> on average: observed "
                   "over expected is %s.",
                   name, low ? "low" : "high", interval_in(page, table, row, "oe", false));
    if (extreme || lg_column_doubles(table, "slope_low")[row] > 1)
        lg_caution(page,
                   "<b>In the test data the risks of " LG_NAME " are too %s:</b> the calibration "
                   "slope is %s.",
                   name, extreme ? "extreme" : "close together",
                   interval_in(page, table, row, "slope", false));
}

static logit_status_t write_calibration(lg_page_t *page, const lg_sample_t *sample)
{
    const logit_table_t *table = lg_result_table(sample->evaluation, "level_calibration");
    const logit_result_t *each = lg_result_child(sample->evaluation, "dichotomies");
    const int64_t first = is_ordinal(page), n = LG_MIN(table->n_rows, LG_MOST_LISTED);
    head_sample(page, sample, "Calibration");
    lg_start_table(page, LG_TEXTS("Risk of", "Observed / expected", "Calibration slope",
                                  "Mean error (ICI)", is_ordinal(page) ? "AUC" : NULL));
    for (int64_t d = 0; d < n; d++) {
        const char *name = dichotomy_name(page, first + d);
        if (is_too_small(page, sample, first + d)) {
            lg_add_row(page, name, 3 + is_ordinal(page), (const char *[]){"–", "–", "–", "–"});
            continue;
        }
        lg_add_row(page, name,
                   LG_TEXTS(interval_in(page, table, d, "oe", false),
                            interval_in(page, table, d, "slope", false),
                            decimal(page, lg_column_doubles(table, "ici")[d]),
                            is_ordinal(page) ? interval_in(page, table, d, "auc", false) : NULL));
        if (sample != page->samples && d < MOST_FIGURES) warn_of_test(page, table, d, name);
    }
    lg_end_table(page);
    lg_html(page, "<div class=\"figures\">\n");
    for (int64_t d = 0; d < LG_MIN(n, MOST_FIGURES); d++)
        if (!is_too_small(page, sample, first + d))
            LG_CHECK(lg_add_figure(page, each->parts[d].child, "calibration",
                                   lg_plain(page, "The risk of %s, in the %s data.",
                                            dichotomy_name(page, first + d), sample->name)));
    lg_html(page, "</div>\n");
    if (n > MOST_FIGURES)
        lg_html(page, "<p class=\"note\">The first %d are drawn.</p>\n", MOST_FIGURES);
    return LOGIT_OK;
}

logit_status_t lg_write_level_calibration(lg_page_t *page)
{
    lg_html(page,
            "<p>Each %s is judged as an event of its own. Its risks are calibrated if, of those "
            "given a risk of 20%%, 20%% have it. The curve then follows the diagonal, and both "
            "observed over expected and the slope are 1. A slope below 1 means that the risks are "
            "too extreme.%s The bars show where the risks lie.</p>\n",
            is_ordinal(page) ? "cut of the scale" : "class",
            is_ordinal(page) ? " In the development data, slopes that differ from cut to cut "
                               "suggest that one set of coefficients does not fit them all."
                             : "");
    for (const lg_sample_t *sample = page->samples; sample < page->samples + 2; sample++)
        if (sample->evaluation) LG_CHECK(write_calibration(page, sample));
    return LOGIT_OK;
}
