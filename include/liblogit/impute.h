/* Missing values, and their imputation. docs/imputation.md shows how to read the results. */
#ifndef LIBLOGIT_IMPUTE_H
#define LIBLOGIT_IMPUTE_H

#include <liblogit/dataset.h>
#include <liblogit/frame.h>

/**
 * Counts a frame's missing values. It imputes nothing, and needs no complete row.
 *
 * | Part | Contents |
 * | --- | --- |
 * | `n`, `n_complete` | rows, and those that miss nothing |
 * | `columns` | column, n_missing, share |
 * | `patterns` | the 30 commonest: pattern, n, share, and `missing`, which names the columns |
 * | `n_patterns`, `n_unlisted` | how many there are, and the rows that have the others |
 *
 * A pattern has a character for each row of `columns`: 1 if it is missing, and otherwise 0.
 *
 * @param formula  Chooses the columns, with those that the options name. NULL for all.
 * @param options  Step "design".
 * @param out      Release it with logit_result_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_describe_missing(const logit_frame_t *frame,
                                                              const char *formula,
                                                              const logit_options_t *options,
                                                              logit_result_t **out);

/**
 * Draws the copies of a dataset that was built with the option "impute". They are those that
 * logit_fit() pools. The result has the parts of logit_describe_missing(), and these:
 *
 * | Part | Contents |
 * | --- | --- |
 * | `n_copies`, `n_rounds`, `n_left_out` | the last is of rows that miss the outcome, or the like |
 * | `imputed` | column, n_imputed, observed_mean, imputed_mean, observed_sd, imputed_sd, rhat |
 * | `distributions` | column; level, or a bin's low and high; the observed and imputed shares |
 * | `traces` | column, copy, round; the imputed values' mean and sd, or the share of a `level` |
 *
 * `levels` repeats the rows of `distributions` that have a level. `n_unmixed` counts the columns
 * whose chains have not mixed, and a note names them.
 *
 * @param options  Only "threads" is read.
 * @param out      Release it with logit_result_free().
 * @param donors   NULL, or receives a row for each imputed cell of each copy: `copy`, `row`,
 *                 `column`, and `donor`, the row whose value it takes. Copies count from 1, and the
 *                 frame's rows from 0. Release it with logit_table_free().
 * @return LOGIT_ERR_BAD_OPTION without "impute", or with frequency weights or trials.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_impute(const logit_dataset_t *data,
                                                    const logit_options_t *options,
                                                    logit_result_t **out, logit_table_t **donors);

/**
 * As logit_impute() for a CSV or TSV file, or standard input if `path` is "-". Without the option
 * "impute", it is as logit_describe_missing().
 *
 * The copies are stacked, after the original as copy 0 unless the option "original" is false. Each
 * has two new columns, `.imp` for the copy and `.id` for the row, and then all the file's columns
 * and rows as they were written. An imputed cell has its donor's text.
 *
 * @param formula  May be NULL without "impute".
 * @param output   The file for the copies; "-" for standard output; or NULL to write none.
 * @param options  Steps "read", "design" and "impute_file".
 * @param out      If copies were written, it also has `copy_column` and `row_column`, whose names
 *                 differ from those above if the file has them already.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_impute_csv(const char *path, const char *formula,
                                                        const char *output,
                                                        const logit_options_t *options,
                                                        logit_result_t **out);

#endif
