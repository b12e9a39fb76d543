/* Internal validation by the bootstrap, and the sample size that a model needs. */
#ifndef LIBLOGIT_VALIDATE_H
#define LIBLOGIT_VALIDATE_H

#include <liblogit/model.h>

/**
 * Harrell's optimism bootstrap, of the model that logit_cross_validate() would give. Each replicate
 * repeats the whole procedure: knots, scaling, and any choice of a penalty. It draws the dataset's
 * clusters, or else its subjects, of which frequency weights or trials count several and a row with
 * a sampling weight is one. The optimism is the mean of how much better a replicate's model does on
 * the replicate (`training`) than on the data (`test`).
 *
 * @param options  Steps "fit", "path", "folds", "tuning", "validate" and "size".
 * @param out      Release with logit_result_free(). It has:
 *   - `auc`, `brier`, `calibration_intercept` (with the slope fixed at 1), `calibration_slope` and
 *     `joint_intercept` (fitted with it), each with apparent, training, test, optimism, corrected,
 *     mc_error and replicates. They are the rows of the table `performance`.
 *   - With "net_benefit" or "curves", the table `net_benefit`: threshold, treat_all and the same.
 *     With "curves", the table `calibration_curve`: predicted and the same.
 *   - The table `coefficients`: term, estimate, mean, std_error, ci_low and ci_high (percentiles),
 *     sign_stability, selection_frequency and replicates.
 *   - The table `failures` (reason, count, example), and the fields replicates, n_failed, shrinkage
 *     and events_per_parameter. The fields n_separated and n_absent count the replicates, all kept,
 *     in which a level had one outcome or no row.
 *   - The children `model` (its summary) and `sample_size`; with "shrink", `shrunk`; and after a
 *     choice of penalty `cv`, and the record `lambda` of its spread.
 * @param model    NULL, or receives the model, which with "shrink" is the shrunk one. Release it
 *                 with logit_model_free().
 * @return The status of the first replicate that failed, if more than "max_failures" of them do.
 * @note The same data and "seed" give the same bits at any thread count.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_validate(const logit_dataset_t *data,
                                                      const logit_options_t *options,
                                                      logit_result_t **out, logit_model_t **model);

/**
 * The least sample that meets the three criteria of Riley and others (2019), as in pmsampsize.
 *
 * @param options  Steps "plan" and "size". "parameters" and "prevalence" are required. Without an
 *                 expected AUC or R-squared, Nagelkerke's is taken to be 0.15.
 * @param out      The fields n, events, events_per_parameter, r2 (Cox and Snell's), r2_nagelkerke
 *                 and basis, and the table `criteria`: criterion, n. Release it with
 *                 logit_result_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_sample_size(const logit_options_t *options,
                                                         logit_result_t **out);

#endif
