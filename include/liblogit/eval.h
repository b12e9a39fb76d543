/*
 * Evaluating scores from any model. A higher score always means the event, and a row is called
 * positive when its score is at least the threshold.
 *
 * The arrays are n outcomes (1 for the event, otherwise 0), n finite scores, and n weights or NULL.
 * Any other value is refused with its row. There may be up to 2^31 - 1 rows. Time and memory are
 * O(n), and the bits do not depend on the threads.
 *
 * Whole-number weights are frequencies, and others are sampling weights, unless the option
 * "weight_kind" says which. With sampling weights or clusters, intervals and tests come from the
 * jackknife, with t limits.
 */
#ifndef LIBLOGIT_EVAL_H
#define LIBLOGIT_EVAL_H

#include <liblogit/frame.h>
#include <liblogit/options.h>

/**
 * The area under the ROC curve: the chance that an event outscores a non-event, with ties as half.
 *
 * @param options  Reads "threads".
 * @return LOGIT_ERR_SINGLE_CLASS unless there are both events and non-events.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_auc(int64_t n, const double *y, const double *score,
                                                 const double *weights,
                                                 const logit_options_t *options, double *out);

/**
 * The AUC with DeLong's standard error, and a Wald interval clipped to [0, 1]; or with sampling
 * weights, the jackknife's error and t limits on the log odds. Those are NaN with only one event,
 * or one non-event. Any of the four outputs may be NULL. logit_evaluate() takes clusters too, and
 * has limits that keep their level with few events.
 *
 * @param options  Reads "level", "weight_kind" and "threads".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_auc_interval(int64_t n, const double *y,
                                                          const double *score,
                                                          const double *weights,
                                                          const logit_options_t *options,
                                                          double *estimate, double *std_error,
                                                          double *ci_low, double *ci_high);

/**
 * Confusion counts at any number of thresholds, in any order, in one pass over the rows. Each of
 * the four outputs is NULL, or has room for one count a threshold. A single class is fine. A
 * count is a sum of weights, of either kind.
 *
 * @param options  Reads "threads".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_confusion(int64_t n, const double *y,
                                                       const double *score, const double *weights,
                                                       int64_t n_thresholds,
                                                       const double *thresholds,
                                                       const logit_options_t *options, double *tp,
                                                       double *fp, double *fn, double *tn);

/**
 * Net benefit, (TP - FP * t / (1 - t)) / n, at any number of thresholds t strictly between 0 and 1
 * (Vickers and Elkin 2006). That of treating nobody is 0.
 *
 * @param risk       Scores from 0 to 1.
 * @param options    Reads "threads".
 * @param model      NULL, or room for the net benefit of treating those at or above each threshold.
 * @param treat_all  NULL, or room for that of treating everybody.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_net_benefit(
    int64_t n, const double *y, const double *risk, const double *weights, int64_t n_thresholds,
    const double *thresholds, const logit_options_t *options, double *model, double *treat_all);

/**
 * Everything that `logit eval` prints: discrimination, the measures at a threshold, calibration and
 * net benefit; and as the options ask, curves, comparisons, subgroups and error analysis.
 * docs/evaluation.md lists the members. What is undefined is NaN.
 *
 * @param columns  NULL, or a frame of n rows with the columns that "compare", "by", "cluster" and
 *                 "predictors" name. A row that misses one of the first three is dropped.
 * @param options  Step "eval", but not "weights" or "event", which are for frames.
 * @param out      Release with logit_result_free().
 * @return LOGIT_ERR_SINGLE_CLASS unless there are both events and non-events; a subgroup may lack
 *         either. LOGIT_ERR_LIMIT past 1000 subgroups.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_evaluate(int64_t n, const double *y,
                                                      const double *score, const double *weights,
                                                      const logit_frame_t *columns,
                                                      const logit_options_t *options,
                                                      logit_result_t **out);

/** What logit_result_measure() reads. All but the AUC are at the option "threshold". */
typedef enum logit_measure {
    LOGIT_SENSITIVITY = 0,
    LOGIT_SPECIFICITY = 1,
    LOGIT_PPV = 2,
    LOGIT_NPV = 3,
    LOGIT_AUC = 4
} logit_measure_t;

/**
 * A measure and its interval, from the evaluation of a binary outcome. Any of the three outputs may
 * be NULL. What is undefined, as the PPV is if no row is positive, is NaN.
 *
 * @return LOGIT_ERR_ARGUMENT if the result is of something else.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_result_measure(const logit_result_t *evaluation,
                                                            logit_measure_t measure,
                                                            double *estimate, double *ci_low,
                                                            double *ci_high);

/**
 * As logit_evaluate(), for named columns. Rows that miss a value in a column in use are dropped and
 * counted.
 *
 * For a multinomial or ordinal outcome, `score` is NULL, the option "family" says which it is, and
 * "risks" names a column for each level. The levels are the ends of those names, as in risk:mild,
 * unless "levels" lists them. docs/evaluation.md lists the members of that result too.
 *
 * @param options  Step "eval".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_evaluate_frame(const logit_frame_t *frame,
                                                            const char *outcome, const char *score,
                                                            const logit_options_t *options,
                                                            logit_result_t **out);

/**
 * The same for a CSV file, or standard input if `path` is "-".
 * @param options  Steps "read" and "eval".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_evaluate_csv(const char *path, const char *outcome,
                                                          const char *score,
                                                          const logit_options_t *options,
                                                          logit_result_t **out);

#endif
