/*
 * Datasets from formulas, such as "dead ~ sex + rcs(age, 4) + log(thickness)". Terms have R's
 * meaning, names and order; docs/formulas.md has the language and its limits.
 */
#ifndef LIBLOGIT_FORMULA_H
#define LIBLOGIT_FORMULA_H

#include <liblogit/dataset.h>
#include <liblogit/frame.h>

/**
 * Builds a formula's terms from named columns. Text columns become factors. A row that misses a
 * value in a column in use is dropped; the summary of a model counts such rows, by column.
 *
 * @param frame    May be freed at once, but the arrays that it borrows must outlive the dataset.
 * @param options  Step "design".
 * @param out      Release with logit_dataset_free(). A model that is fitted to it keeps the
 *                 formula, levels, knots and scaling, and so can predict from frames and files.
 * @return LOGIT_ERR_BAD_FORMULA, LOGIT_ERR_UNKNOWN_COLUMN, LOGIT_ERR_BAD_VALUE (with the row),
 *         LOGIT_ERR_NOT_BINARY, LOGIT_ERR_NO_ROWS or LOGIT_ERR_LIMIT, among others.
 * @note A plain numeric column is not copied, unless a row is dropped.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_from_frame(const logit_frame_t *frame,
                                                                const char *formula,
                                                                const logit_options_t *options,
                                                                logit_dataset_t **out);

/**
 * The same from a CSV or TSV file, or from standard input if `path` is "-". Only the columns in use
 * are read.
 *
 * @param options  Steps "read", "design" and "stream". With the option "stream", memory does not
 *                 grow with the rows: they are parsed into an unlinked file in TMPDIR, which lasts
 *                 as long as the dataset, and the limits of partition.h and survey.h apply.
 * @return Also LOGIT_ERR_WRITE, if that file cannot be written.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_from_csv(const char *path, const char *formula,
                                                              const logit_options_t *options,
                                                              logit_dataset_t **out);

/**
 * Makes a dataset of the same formula from the rows of `data` followed by those of a frame. Knots
 * and scaling are learnt from all of them. logit_cross_validate() holds the added rows out, as its
 * only fold.
 *
 * @param data     From a formula. Neither it nor the frame need outlive the new dataset.
 * @param options  Step "design", as `data` was given them.
 * @param out      Release with logit_dataset_free().
 * @return LOGIT_ERR_BAD_VALUE for a level that `data` does not have.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_stack_frame(const logit_dataset_t *data,
                                                                 const logit_frame_t *frame,
                                                                 const logit_options_t *options,
                                                                 logit_dataset_t **out);

/** The same for a CSV file, or standard input if `path` is "-". Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_stack_csv(const logit_dataset_t *data,
                                                               const char *path,
                                                               const logit_options_t *options,
                                                               logit_dataset_t **out);

/**
 * Codes other rows as those of `training` were coded: by its formula, levels, knots, scaling and
 * event, and with its columns of weights, offsets and trials. Rows that miss a value are dropped.
 *
 * @param training  Must have come from a formula.
 * @param frame     May be freed at once, but the arrays that it borrows must outlive the dataset.
 * @param options   Only "threads" is read; those of step "design" are tolerated.
 * @param out       Release with logit_dataset_free().
 * @return LOGIT_ERR_BAD_VALUE for a level or an outcome that `training` does not have.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_like_frame(const logit_dataset_t *training,
                                                                const logit_frame_t *frame,
                                                                const logit_options_t *options,
                                                                logit_dataset_t **out);

/** The same from a CSV file, or standard input if `path` is "-". Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_like_csv(const logit_dataset_t *training,
                                                              const char *path,
                                                              const logit_options_t *options,
                                                              logit_dataset_t **out);

/**
 * The columns that those two read, as the text column `name`. A wrapper need convert no others.
 * Release the table with logit_table_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_like_needs(const logit_dataset_t *training,
                                                                logit_table_t **out);

typedef enum logit_need {
    LOGIT_NEED_NOTHING = 0,
    LOGIT_NEED_NAME = 1, /**< The column must exist, but is never read: id in "y ~ . - id". */
    LOGIT_NEED_VALUES = 2
} logit_need_t;

/**
 * Says which of some columns a formula needs, so that a wrapper need convert no others.
 *
 * @param options  Step "design".
 * @param out      Room for one answer for each of the names.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_formula_needs(const char *formula, int64_t n_names,
                                                           const char *const *names,
                                                           const logit_options_t *options,
                                                           logit_need_t *out);

/**
 * The checks of logit_dataset_from_frame() on the values of columns, for a wrapper that codes them
 * itself.
 *
 * @param options  Step "design".
 * @return LOGIT_ERR_BAD_VALUE for what looks like a code for a missing value, or an id under '.'.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_formula_check(const char *formula,
                                                           const logit_frame_t *frame,
                                                           const logit_options_t *options);

/**
 * Codes n rows as a dataset's own were coded. Any result but 0 stops the call that asked, with
 * LOGIT_ERR_CANCELLED.
 *
 * @param values  The n values of each variable in turn. A factor's are its codes, from 0.
 * @param out     Room for the n values of each column in turn; NaN where there is none.
 */
typedef int logit_coder_t(void *context, int64_t n, const double *values, double *out);

/**
 * Says which variables a matrix was coded from, and how, for a wrapper with a formula language of
 * its own. logit_infer() then takes those variables in "joint", "contrast", "risk_difference",
 * "risk_curve" and "importance", and refuses "margins", which needs derivatives. It calls `coder`
 * on the calling thread, and uses no other.
 *
 * @param variables  Their values in the dataset's rows. The frame may be freed at once, but the
 *                   arrays that it borrows must outlive the dataset.
 * @param uses       For each of the p columns in turn, a logit_use_t for each variable: LOGIT_USED
 *                   only if the column is linear in it, or it is a factor.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_coder(logit_dataset_t *data,
                                                               const logit_frame_t *variables,
                                                               const int32_t *uses,
                                                               logit_coder_t *coder, void *context);

#endif
