/* Cross-validation: how a model does on rows held out from it, and choosing a penalty by that. */
#ifndef LIBLOGIT_CV_H
#define LIBLOGIT_CV_H

#include <liblogit/path.h>

/**
 * Cross-validates the model that logit_fit() would make. If the options have a grid ("lambdas",
 * "Cs", "n_lambdas" or "lambda_ratio"), or "alpha" without a strength, it does so for each point of
 * logit_path(), and chooses one by "measure" and "rule". An automatic grid grows downwards while
 * its last point is the best.
 *
 * Folds are stratified by the outcome, and a dataset's clusters stay whole. They may instead be
 * given, by "fold_column" or "fold_ids"; or the last "validation_rows" may be the only fold. Knots,
 * scaling and standardisation are learnt again without each fold. The subjects that frequency
 * weights or trials count are dealt one by one; a row with a sampling weight moves whole.
 *
 * If some fold has one class, the AUC pools the held-out risks. A fold is kept if a level has one
 * outcome or no row to train on; the fields n_separated and n_absent count those.
 *
 * @param options  Steps "fit", "path", "folds", "tuning" and "cv".
 * @param out      Has the table `curve`: lambda, C, n_nonzero, and deviance (per subject), auc,
 *                 brier and error, each with its standard error as NAME_se. After a choice, the
 *                 table `choices` has that row for `best` and for `1se`, and there are the fields
 *                 lambda_best, lambda_1se, and the chosen lambda and C. The child `model` is the
 *                 model's summary. The option "out_of_fold" adds that table: row (from 1), fold and
 *                 risk, for each row of the input. Release it with logit_result_free().
 * @param model    NULL, or receives the model, fitted to all the rows. Release it with
 *                 logit_model_free().
 * @return Any failure of a fit, naming the fold.
 * @note The same data and "seed" give the same bits at any thread count.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_cross_validate(const logit_dataset_t *data,
                                                            const logit_options_t *options,
                                                            logit_result_t **out,
                                                            logit_model_t **model);

/**
 * Fits a path to each of the caller's own splits, and scores it on that split's test rows. Splits
 * may overlap or leave rows out, as for a time series; a row that is listed twice counts twice.
 * Nothing is pooled or chosen, and clusters are not checked.
 *
 * @param starts   2 * n_splits + 1 places in `rows`. Split k trains on those from starts[2k], and
 *                 is tested on those from starts[2k + 1] until starts[2k + 2].
 * @param rows     Of the dataset, from 0.
 * @param weights  One for each row, to score by; or NULL for the dataset's, which the fits use.
 * @param options  Steps "path" and "predict". They must have a grid, "lambdas" or "Cs".
 * @param paths    NULL, or room for a path for each split. Release each with logit_path_free().
 * @param out      A row for each point of each split in turn: split and point (from 1), iterations,
 *                 deviance (per subject), auc, brier and error. Release it with logit_table_free().
 * @return Any failure of a fit, naming the split.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_cross_validate_splits(
    const logit_dataset_t *data, int64_t n_splits, const int64_t *starts, const int64_t *rows,
    const double *weights, const logit_options_t *options, logit_path_t **paths,
    logit_table_t **out);

#endif
