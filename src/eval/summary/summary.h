/* Building the result of an evaluation, section by section, for all rows or for one subgroup. */
#ifndef LG_EVAL_SUMMARY_SUMMARY_H
#define LG_EVAL_SUMMARY_SUMMARY_H

#include "base/options.h"
#include "base/result.h"
#include "base/text.h"
#include "eval/input.h"
#include "eval/jackknife.h"
#include "eval/levels/scores.h"
#include "eval/threshold.h"

/* What subgroups are compared on. The proportions come first. */
typedef enum {
    LG_SENSITIVITY,
    LG_SPECIFICITY,
    LG_PPV,
    LG_NPV,
    LG_FPR,
    LG_FNR,
    LG_ACCURACY,
    LG_PREVALENCE,
    LG_POSITIVE_RATE,
    LG_N_PROPORTIONS,
    LG_AUC = LG_N_PROPORTIONS,
    LG_CALIBRATION_INTERCEPT,
    LG_CALIBRATION_SLOPE,
    LG_N_MEASURES
} lg_measure_t;

typedef struct lg_measure_words {
    const char *name, *label, *meaning;
} lg_measure_words_t;

extern const lg_measure_words_t lg_measure_words[LG_N_MEASURES];

typedef enum { LG_TP, LG_FN, LG_FP, LG_TN, LG_N_KINDS, LG_NO_KIND = LG_N_KINDS } lg_kind_t;

/* What all the summaries of one call share. */
typedef struct lg_evaluation {
    const lg_eval_input_t *input;
    const logit_options_t *options;
    lg_thread_pool_t *pool;
    double level;
    double prevalence; /* of the population; NaN unless the option gives it */
    const lg_sampling_t
        *sampling;         /* NULL if rows, or the people whom they count, are independent */
    bool are_risks;        /* of all rows: a subgroup's scores may lie in [0, 1] by chance */
    int64_t n_other_risks; /* the scores to compare, if they are all risks; otherwise 0 */
    uint8_t *kinds;        /* for each row of the source, if they are needed */
    lg_cuts_t cuts;        /* of an ordinal outcome */
} lg_evaluation_t;

static inline const lg_level_risks_t *lg_level_risks_of(const lg_evaluation_t *evaluation)
{
    return evaluation->input->source.level_risks;
}

/* What the measure LG_AUC is called. */
static inline const char *lg_headline_label(const lg_evaluation_t *evaluation)
{
    const lg_level_risks_t *risks = lg_level_risks_of(evaluation);
    return !risks ? "AUC" : risks->kind == LG_ORDINAL ? "Ordinal c" : "Pairwise AUC";
}

typedef struct lg_eval_summary {
    const lg_evaluation_t *evaluation;
    const lg_eval_rows_t *data;
    const char *group; /* NULL for all rows */
    int64_t n_offered; /* its rows before any were dropped */

    const lg_domain_t *units; /* NULL unless intervals follow a design */

    /* The score's, then those of the scores to compare. `people` differ from the rankings only with
     * sampling weights, where they count rows. Steps are kept for comparisons and designs. */
    lg_ranking_t *rankings, *people;
    uint32_t **steps;
    double threshold;                /* NaN if there is none, or if each subgroup has its own */
    lg_confusion_t weighted, counts; /* from the first of `rankings`, and of `people` */
    lg_statistic_t measures[LG_N_MEASURES];

    logit_result_t *result;
    lg_arena_t arena;
} lg_eval_summary_t;

/* Ranks the rows' scores. Whatever this returns, release the arena and the result. */
logit_status_t lg_eval_summary_start(const lg_evaluation_t *evaluation, const lg_eval_rows_t *data,
                                     const char *group, lg_eval_summary_t *out);
/* Sets the threshold and the counts by the options' rule. */
logit_status_t lg_eval_summary_classify(lg_eval_summary_t *summary);
/* Writes these sections in turn. */
logit_status_t lg_eval_summary_write(lg_eval_summary_t *summary);

logit_status_t lg_summarise_discrimination(lg_eval_summary_t *summary);
logit_status_t lg_summarise_classification(lg_eval_summary_t *summary);
logit_status_t lg_summarise_curves(lg_eval_summary_t *summary);
logit_status_t lg_summarise_calibration(lg_eval_summary_t *summary);
logit_status_t lg_summarise_decision_curve(lg_eval_summary_t *summary);
logit_status_t lg_summarise_errors(lg_eval_summary_t *summary);

/* Part of the decision curve, at n thresholds. */
logit_status_t lg_summarise_benefit_differences(const lg_eval_summary_t *summary, int64_t n,
                                                const double *thresholds);

/* With several levels there are no rankings or threshold, and of the measures only the accuracy and
 * the AUC: the ordinal c, or else the pairwise one. These sections take the place of those above.
 */
logit_status_t lg_summarise_levels(lg_eval_summary_t *summary);
logit_status_t lg_summarise_classes(lg_eval_summary_t *summary, const lg_level_scores_t *scores,
                                    const lg_statistic_t *aucs);
logit_status_t lg_summarise_dichotomies(lg_eval_summary_t *summary, const lg_level_scores_t *scores,
                                        const lg_level_scores_t *others);

/* Summarises each subgroup, then writes `all` and adds them and their gaps to it. */
logit_status_t lg_summarise_subgroups(lg_eval_summary_t *all);

/* For the sections */

static inline bool lg_is_weighted_sample(const lg_eval_summary_t *summary)
{
    return summary->evaluation->input->weight_kind == LG_SAMPLING && summary->data->rows.weights;
}

/* How many people a row is. */
static inline double lg_people_in_row(const lg_eval_summary_t *summary, int64_t row)
{
    const double weight = lg_weight_of(&summary->data->rows, row);
    return lg_is_weighted_sample(summary) ? weight > 0 : weight;
}

static inline lg_interval_t lg_summary_interval(const lg_eval_summary_t *summary,
                                                lg_statistic_t statistic)
{
    return lg_interval_of(statistic, summary->evaluation->level);
}

/* To end a heading over what depends on the prevalence: " in these rows, ..." if the option gives
 * another, and otherwise "". */
enum { LG_PHRASE_SIZE = 4 * LG_NUMBER_SIZE };
const char *lg_own_prevalence(const lg_eval_summary_t *summary, char buffer[LG_PHRASE_SIZE]);

typedef enum { LG_DECIMAL, LG_PERCENT } lg_number_style_t;

/* "0.839" or "83.3%", with more digits where those would hide a difference from 0 or 100%. */
const char *lg_show_number(double value, lg_number_style_t style, char buffer[LG_NUMBER_SIZE]);

/* "p = 0.031" or "p < 0.0001". */
const char *lg_show_p_value(double p, char buffer[LG_NUMBER_SIZE]);

/* An aligned line. An interval that is NaN is left out. */
enum { LG_REMARK_COLUMN = 53 };
void lg_say_estimate(logit_result_t *result, const char *label, lg_interval_t value,
                     lg_number_style_t style, const char *remark);

/* A record of the estimate and its limits. */
void lg_add_interval(logit_result_t *result, const char *name, lg_interval_t value);

/* Says which weights and intervals there are. */
void lg_say_sampling(const lg_eval_summary_t *summary);

/* Adds the table `comparisons`, for n other scores. NULL after a failure. */
logit_table_t *lg_new_comparisons(const lg_eval_summary_t *summary, int64_t n);
/* Writes and says its row k: the other's AUC, and the paired test of the advantage over it. */
logit_status_t lg_add_comparison(const lg_eval_summary_t *summary, logit_table_t *table, int64_t k,
                                 lg_statistic_t auc, lg_statistic_t advantage);

static inline lg_interval_t lg_point(double value)
{
    return (lg_interval_t){value, NAN, NAN};
}

#endif
