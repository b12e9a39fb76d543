/* The report: a study's rows, what was found from them, and the page that is being written. */
#ifndef LG_REPORT_PAGE_H
#define LG_REPORT_PAGE_H

#include "base/markup.h"
#include "base/options.h"
#include "base/result.h"
#include "data/dataset.h"
#include "data/formula/design.h"
#include "data/submodel.h"
#include "eval/levels/scores.h"
#include "model/mixed.h"
#include "model/polytomous.h"
#include "report/levels/shown.h"
#include "tables/baseline.h"
#include "tables/variables.h"

#include <math.h>
#include <string.h>

#define LG_REPORT_STEPS "design fit path folds tuning size report describe label effects page"

/* Tables with a row for each predictor or subgroup stop here. The equation is always whole. */
enum { LG_MOST_LISTED = 200 };

/* Of a decision curve. They come just before the page's `thresholds`. */
enum { LG_CURVE_POINTS = 99 };

/* What a page is about. */
typedef enum { LG_DEVELOPMENT = 1, LG_EXPOSURE_STUDY = 2, LG_EXTERNAL_VALIDATION = 4 } lg_purpose_t;

/* The rows of the study, or those that test the model that it develops. */
typedef struct lg_sample {
    const char *name;     /* such as "development" or "test" */
    const char *path;     /* NULL for a frame */
    logit_frame_t *frame; /* the model's columns, and any others */
    logit_dataset_t *data;
    lg_submodel_t selected; /* its columns that selection kept, if there was any */
    lg_scored_t scored;     /* with their risks */
    lg_counted_rows_t rows;
    lg_headcount_t everyone, events, non_events;
    logit_result_t *evaluation; /* NULL if there is only one outcome */
    logit_result_t *subgroups;  /* the same, by the option "by"; or NULL */

    /* A polytomous outcome has these in place of events. They are of the page's shown levels. */
    const double *shown; /* each row's */
    lg_headcount_t *at_level;
    lg_level_risks_t risks;
    const char *discrimination; /* the ordinal c or the pairwise AUC, with its interval */
} lg_sample_t;

/* A table is named after its section, with a number from the second on. */
typedef struct lg_page_tables {
    const char *section;
    int count;             /* in that section */
    lg_text_t names;       /* of all so far */
    logit_table_t *chosen; /* the one that the option "table" names, as text */
    bool in_chosen;
} lg_page_tables_t;

typedef struct lg_page {
    const logit_options_t *options;
    const char *formula;
    int n_samples;
    lg_sample_t samples[2];
    lg_purpose_t purpose;
    const lg_design_t *design;    /* by which the rows were read */
    const lg_design_t *described; /* whose predictors Table 1 has */
    double min_count;
    lg_codebook_t codebook;

    logit_model_t *model;           /* a blank one in an external validation */
    logit_model_t *shrunk;          /* NULL, or the one for new people */
    const logit_model_t *validated; /* NULL unless an existing model is */
    const double *given_risks;      /* its risks, or a score's, for each of the frame's rows */
    logit_result_t *summary;
    logit_result_t *validation; /* NULL if too many replicates failed */
    const char *no_validation;  /* and then why */
    int64_t n_thresholds;       /* of the table of net benefit; they end each evaluation's */
    const double *thresholds;

    lg_shown_outcome_t shown;
    const char *event;    /* such as "dead = 1"; or a polytomous outcome's name */
    const char *headline; /* an exposure study's main result, once it is known */
    const char *interval; /* such as "95% CI" */
    lg_text_t body;       /* its failure is the page's */
    lg_text_t cautions;   /* list items, which go before the body */
    lg_page_tables_t tables;
    lg_arena_t arena;
} lg_page_t;

/* Steps, in order */

logit_status_t lg_analyse(lg_page_t *page);
/* Refuses a predictor whose levels are people, since the equation gives every level. */
logit_status_t lg_refuse_identifying_levels(lg_page_t *page);

/* Once there is a model, refuses rows that give an infinite estimate for a level of few people. */
logit_status_t lg_check_separated_levels(lg_page_t *page, const lg_sample_t *sample);

/* The page counts and evaluates a random intercept's groups as clusters. A fit must not. */
static inline logit_dataset_t lg_as_fitted(const logit_dataset_t *data)
{
    logit_dataset_t view = *data;
    if (data->clusters == data->groups.of) view.clusters = NULL;
    return view;
}

/* A sample's rows with the model's columns. */
static inline const logit_dataset_t *lg_model_rows(const lg_sample_t *sample)
{
    return sample->selected.columns ? &sample->selected.data : sample->data;
}

static inline const logit_model_t *lg_final_model(const lg_page_t *page)
{
    return page->shrunk ? page->shrunk : page->model;
}

/* Runs the steps that follow reading the rows, and releases the page even if `status` is a failure.
 */
logit_status_t lg_finish_page(lg_page_t *page, logit_status_t status, char **out);
/* The step before reading them. */
logit_status_t lg_start_page(lg_page_t *page);

/* Evaluates some risks for a sample's rows, at these thresholds of net benefit. `compared` is NULL,
 * or a frame of one other score. */
logit_status_t lg_evaluate_risks(const lg_page_t *page, const lg_sample_t *sample,
                                 const lg_scored_t *rows, const logit_frame_t *compared,
                                 int64_t n_thresholds, const double *thresholds,
                                 logit_result_t **out);

/* Two of the analysis's steps, for other rows. */
logit_status_t lg_count_people(lg_page_t *page, lg_sample_t *sample);
logit_status_t lg_fit_alone(const lg_page_t *page, const logit_dataset_t *data,
                            logit_model_t **out);

typedef logit_status_t lg_section_t(lg_page_t *page);
lg_section_t lg_write_rows, lg_write_duplicate_rows, lg_write_baseline_table, lg_write_sample_size,
    lg_write_equation, lg_write_effects, lg_write_spline_effects, lg_write_collinearity,
    lg_write_performance, lg_write_calibration, lg_write_decisions, lg_write_subgroups,
    lg_write_missing_values, lg_write_complete_cases, lg_write_methods, lg_write_command,
    lg_write_group_differences, lg_write_set_counts, lg_write_matched_performance,
    lg_write_level_sample_size, lg_write_level_performance, lg_write_level_calibration,
    lg_write_term_tests, lg_write_proportional_odds, lg_write_kept_terms, lg_write_centres,
    lg_write_nomogram, lg_write_exposure_table, lg_write_exposure_effects, lg_write_modifiers,
    lg_write_exposure_methods, lg_write_both_cohorts, lg_write_precision, lg_write_comparisons,
    lg_write_recalibration, lg_write_validation_methods;

/* A column, or an expression, in each row of the first sample's frame. */
logit_status_t lg_score_values(lg_page_t *page, const char *text, const double **out);

/* The top of the page. */
const char *lg_usual_title(lg_page_t *page);
void lg_write_overview(lg_page_t *page, lg_text_t *html);

/* Parts of the methods. */
void lg_write_estimation(lg_page_t *page);
void lg_write_sampling(lg_page_t *page);
void lg_write_measures_of_risks(lg_page_t *page);
void lg_write_privacy(lg_page_t *page);

/* Every table counts a sample's rows, so one whose `width` risks are NaN cannot just be left out.
 */
logit_status_t lg_require_defined_risks(const logit_dataset_t *data, int64_t width, double *risks);

/* A net benefit per 100 people. */
const char *lg_per_hundred(lg_page_t *page, double benefit);

/* The first leaves its paragraph open. */
void lg_introduce_performance(lg_page_t *page);
void lg_warn_of_test_size(lg_page_t *page, const lg_sample_t *test);
void lg_warn_of_bootstrap(lg_page_t *page);
void lg_note_independent_test(lg_page_t *page);

/* A page of matched sets has no risks, and refuses the options that are about them. */
logit_status_t lg_check_matched_options(const lg_page_t *page);
void lg_write_matched_overview(lg_page_t *page, lg_text_t *html);

/* Runs the sections, and puts them in a document. */
logit_status_t lg_write_page(lg_page_t *page, char **out);

/* For the sections */

typedef struct lg_wording {
    const char *model, *eta, *inverse_link;
    const char *effect,
        *heading; /* what stands for a coefficient, in a sentence and over a column */
    const char *ratio_of, *verb; /* NULL if the effect is no ratio, but a difference in eta */
    const char *columns[3];      /* of the effect and its limits, in a table of results */
} lg_wording_t;

const lg_wording_t *lg_wording(const lg_page_t *page);

/* An effect with its interval, which may be NaN. */
lg_formatted_t lg_effect_text(const lg_page_t *page, double effect, double low, double high);

/* A user's text, which must not reorder its neighbours if it runs right to left. */
#define LG_NAME "<bdi>%s</bdi>"

#define lg_html(page, ...) lg_markup(&(page)->body, __VA_ARGS__)
#define lg_caution(page, format, ...)                                                              \
    lg_markup(&(page)->cautions, "<li>" format "</li>\n", ##__VA_ARGS__)
#define lg_plain(page, ...) lg_phrase(&(page)->body, &(page)->arena, __VA_ARGS__)

/* A table has `n_headings` columns, of which all but the first hold numbers. A NULL heading, and a
 * NULL cell, are left out. A row whose name starts with a space is part of the one above. */
void lg_start_table(lg_page_t *page, int n_headings, const char *const *headings);
void lg_add_row(lg_page_t *page, const char *name, int n_cells, const char *const *cells);
void lg_end_table(lg_page_t *page);
/* A table whose columns are all text. */
void lg_add_table(lg_page_t *page, const logit_table_t *table);
/* A result's lines and notes, as a footnote. */
void lg_add_footnote(lg_page_t *page, const logit_result_t *result);
logit_status_t lg_write_chosen_table(lg_page_t *page, char **out);
/* Says so if a table of n `things` stopped short. */
void lg_say_unlisted(lg_page_t *page, int64_t n, const char *things);
#define LG_TEXTS(...)                                                                              \
    (int)LG_COUNT(((const char *[]){__VA_ARGS__})), ((const char *[]){__VA_ARGS__})

/* "0.757 (0.687 to 0.826)", or the estimate alone if the interval is undefined. */
const char *lg_with_interval(lg_page_t *page, bool percent, double estimate, double low,
                             double high);
/* The same for a member of an evaluation that has estimate, ci_low and ci_high. */
const char *lg_measure_of(lg_page_t *page, const logit_result_t *evaluation, const char *member);
/* The same for a measure that the bootstrap has corrected. */
const char *lg_corrected(lg_page_t *page, const char *measure);
/* The same for an evaluation's calibration: "intercept", "slope" or "oe". */
const char *lg_calibration_of(lg_page_t *page, const logit_result_t *evaluation, const char *which);

/* Gives the first column of a curve the variable's label and unit. */
void lg_name_axis(lg_page_t *page, const logit_result_t *result, const char *table,
                  const char *name);
/* Makes cautions of the fit's notes. */
void lg_warn_of_notes(lg_page_t *page);

logit_status_t lg_add_figure(lg_page_t *page, const logit_result_t *result, const char *kind,
                             const char *caption);

/* The most columns that the levels of an outcome get. */
enum { LG_MOST_LEVEL_COLUMNS = 7 };

/* A table of people with the page's labels and limits, and no groups yet. */
lg_baseline_t lg_page_baseline(const lg_page_t *page);
lg_group_t lg_everyone_in(const lg_page_t *page, const lg_sample_t *sample, const char *heading);
/* Fills it with the predictors and writes it; the second also releases its result. `outcomes` is
 * NULL, or a frame of one column to describe before them. */
logit_status_t lg_fill_baseline(lg_page_t *page, lg_baseline_t *baseline,
                                const logit_frame_t *outcomes);
logit_status_t lg_write_baseline(lg_page_t *page, lg_baseline_t *baseline,
                                 const logit_frame_t *outcomes);

void lg_write_imputation_methods(lg_page_t *page);

static inline bool lg_imputes(const lg_page_t *page)
{
    return page->samples->data->imputation.count;
}

/* Whether a count is to be withheld. */
static inline bool lg_is_few(const lg_page_t *page, lg_headcount_t count)
{
    return lg_is_under(page->min_count, count);
}

static inline bool lg_has_sampling_weights(const lg_sample_t *sample)
{
    return sample->rows.weight_kind == LG_SAMPLING;
}

static inline double lg_prevalence(const lg_sample_t *sample)
{
    return sample->events.weight / sample->everyone.weight;
}

/* "80 people", or "480 observations in 40 clusters". */
const char *lg_people(lg_page_t *page, lg_headcount_t count);

/* The heading of a count of people, who in clusters may be the same ones again. */
static inline const char *lg_people_heading(const lg_page_t *page)
{
    return page->samples->data->clusters ? "Observations" : "People";
}

/* What the option "min_count" counts. */
static inline const char *lg_least_unit(const lg_page_t *page)
{
    return page->samples->data->clusters ? "clusters" : "people";
}

/* What a column of the model is called, and the multiple of its coefficient that the page gives. */
const char *lg_column_label(lg_page_t *page, int64_t column);
double lg_column_step(const lg_page_t *page, int64_t column);

/* The effect and limits of a coefficient in a summary, for that multiple. */
void lg_stepped_effect(const lg_page_t *page, const logit_result_t *summary, const char *term,
                       int64_t column, double out[3]);

/* Whether the rows are those that the model was fitted to. */
static inline bool lg_is_apparent(const lg_page_t *page, const lg_sample_t *sample)
{
    return page->purpose == LG_DEVELOPMENT && sample == page->samples;
}

/* The sample that the model has not seen, whose evaluation may be NULL. */
static inline const lg_sample_t *lg_unseen(const lg_page_t *page)
{
    return page->samples + (page->purpose == LG_DEVELOPMENT);
}

/* Writes what a column's effect in an equation means. Its interval may be NaN. */
void lg_write_interpretation(lg_page_t *page, int64_t equation, int64_t column, double low,
                             double high);

/* A number from a table, or NaN if it lacks the column. */
double lg_cell(const logit_table_t *table, const char *column, int64_t row);

/* For a polytomous outcome */

/* Once the samples' people are counted. The first does the second for each sample. */
logit_status_t lg_choose_shown_levels(lg_page_t *page);
logit_status_t lg_count_levels(lg_page_t *page, lg_sample_t *sample);
logit_status_t lg_predict_shown_levels(lg_page_t *page, lg_sample_t *sample);

/* Of a value of the outcome, in any rows; -1 if it has none. */
int32_t lg_shown_level_named(const lg_page_t *page, const char *name);

/* The first of the outcome's own levels in a shown one, and the model's threshold below it. */
static inline int64_t lg_first_in_shown(const lg_page_t *page, int64_t level)
{
    return page->shown.banded ? (int64_t)ceil(page->shown.starts[level]) : level;
}

static inline double lg_shown_threshold(const lg_page_t *page, int64_t level)
{
    return lg_final_model(page)->coefficients[lg_first_in_shown(page, level) - 1];
}

/* A shown level or a higher one, such as "stage ≥ 3". */
const char *lg_cut_name(lg_page_t *page, int64_t level);

/* "12", or "<5". */
const char *lg_count_or_few(lg_page_t *page, lg_headcount_t count);
lg_headcount_t lg_smallest_level(const lg_page_t *page, const lg_sample_t *sample);

/* Ends the table of rows. */
void lg_write_level_sizes(lg_page_t *page);

/* The parts of Table 1. Those that are not needed are left as they are. */
logit_status_t lg_part_by_level(lg_page_t *page, lg_group_t *parts);

/* Of a sample's evaluation, or of a subgroup's; `weights` are those of its rows. */
logit_status_t lg_level_discrimination(lg_page_t *page, const lg_sample_t *sample,
                                       const logit_result_t *evaluation, const double *weights,
                                       const char **out);
logit_status_t lg_write_level_subgroups(lg_page_t *page, const lg_sample_t *sample);

#endif
