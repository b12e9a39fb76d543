/*
 * Datasets: predictors and an outcome, ready to fit. A dataset borrows the caller's arrays, which
 * must outlive it, and never copies or changes them. Values are checked when they are used, not
 * when it is made: NaN and Inf are refused with their row and column, which messages count from 1.
 */
#ifndef LIBLOGIT_DATASET_H
#define LIBLOGIT_DATASET_H

#include <liblogit/options.h>
#include <liblogit/status.h>

typedef struct logit_dataset logit_dataset_t;

typedef enum logit_order { LOGIT_ROW_MAJOR = 0, LOGIT_COLUMN_MAJOR = 1 } logit_order_t;
typedef enum logit_precision { LOGIT_FLOAT64 = 0, LOGIT_FLOAT32 = 1 } logit_precision_t;

/**
 * Borrows a dense matrix.
 *
 * @param x    n rows by p predictors, with no column for the intercept.
 * @param y    n outcomes, 1 for the event and otherwise 0; with trials, counts of events.
 *             NULL if the dataset is only for prediction.
 * @param out  Release with logit_dataset_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_from_dense(int64_t n, int64_t p,
                                                                const double *x,
                                                                logit_order_t order,
                                                                const double *y,
                                                                logit_dataset_t **out);

/** The same for floats. The fit is that of the same values as doubles. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_from_floats(int64_t n, int64_t p,
                                                                 const float *x,
                                                                 logit_order_t order,
                                                                 const double *y,
                                                                 logit_dataset_t **out);

/** The same for any view of a matrix: row i, column j is x[i * row_step + j * column_step]. Steps
 * count elements, not bytes, and may be negative. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_from_strided(
    int64_t n, int64_t p, const void *x, logit_precision_t precision, int64_t row_step,
    int64_t column_step, const double *y, logit_dataset_t **out);

/* Setters finish building a dataset. Once they are done, threads may share it. NULL in place of
 * weights, offsets, trials or labels removes them. A dataset from a formula takes its names and
 * offsets from that, and refuses others. */

/** Names the p predictors, in UTF-8; the names are copied. They default to x1, x2, ... */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_names(logit_dataset_t *data,
                                                               const char *const *names);

/** Names the levels of a multinomial or ordinal outcome, in UTF-8; the names are copied. y is each
 * row's place among them, from 0, and without this call those places are their names. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_levels(logit_dataset_t *data,
                                                                int64_t count,
                                                                const char *const *names);

/** How a column depends on a variable. */
typedef enum logit_use {
    LOGIT_UNUSED = 0,
    LOGIT_USED = 1,
    LOGIT_USED_NONLINEAR = 2, /**< A piece of a spline, beyond its linear one. */
    LOGIT_USED_BASIS = 3      /**< A piece of a spline that has no linear one, as a B-spline. */
} logit_use_t;

/**
 * Says which term each column belongs to, for a matrix that was coded elsewhere. Columns that use
 * the same variables form a term, such as sex:stage, and must be adjacent. The options "anova",
 * "wald", "joint" and "vif" of logit_infer() then treat them as a formula's terms; its other
 * questions take each column for a variable, unless logit_dataset_set_coder() is called too.
 * logit_infer_summary() gives a spline's test in place of odds ratios for its pieces. Everything is
 * copied.
 *
 * @param variables  Their names, in UTF-8.
 * @param uses       For each of the p columns in turn, a logit_use_t for each variable.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_terms(logit_dataset_t *data,
                                                               int64_t n_variables,
                                                               const char *const *variables,
                                                               const int32_t *uses);

/** Borrows n weights. Whole numbers are frequencies, so that a weight of 2 is the row twice, and
 * others are sampling weights, unless the option "weight_kind" of a call says which they are. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_weights(logit_dataset_t *data,
                                                                 const double *weights);

/** Borrows n values that are added to the linear predictor. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_offset(logit_dataset_t *data,
                                                                const double *offset);

/** Borrows n numbers of trials; y then counts the events among them. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_trials(logit_dataset_t *data,
                                                                const double *trials);

/** Copies n labels. Rows with the same label form a cluster, such as one patient's visits, and a
 * fit's covariance is then cluster-robust. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_clusters(logit_dataset_t *data,
                                                                  const int64_t *labels);

/** Borrows n times, which place each cluster's rows for the "correlation" ar1. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_times(logit_dataset_t *data,
                                                               const double *times);

/** What a model makes of groups of rows. */
typedef enum logit_grouping {
    LOGIT_NO_GROUPING = 0,
    LOGIT_MATCHED_SETS = 1,     /**< As strata(set) in a formula: a fit is conditional. */
    LOGIT_RANDOM_INTERCEPTS = 2 /**< As (1 | group). */
} logit_grouping_t;

/** Copies n labels. Rows with the same label form a group, and may be in any order. A formula's
 * dataset takes its groups from that, and refuses others. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_groups(logit_dataset_t *data,
                                                                logit_grouping_t kind,
                                                                const int64_t *labels);

/**
 * Says that the rows of a dense matrix are `count` imputed copies of equal size, one after another,
 * so that a fit pools them as under the option "imputation". Weights, offsets, trials, clusters and
 * a coder's variables are given for all the rows, but logit_dataset_n_rows() and dropped rows count
 * those of one copy.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_copies(logit_dataset_t *data,
                                                                int64_t count);

/**
 * Says how many sampled rows the caller has left out of a matrix for missing values, and how many
 * clusters lost all their rows. Design-based errors count them, as they do for a formula.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_dropped(logit_dataset_t *data,
                                                                 int64_t n_rows,
                                                                 int64_t n_clusters);

/**
 * Refuses a customary code for a missing value, such as 999, that lies far from the other values of
 * a named column, as a formula's dataset does. It is for a matrix made from a data frame, and
 * passes one that is sparse or has no names.
 *
 * @param options  Step "design"; reads "not_missing".
 * @return LOGIT_ERR_BAD_VALUE for such a code.
 * @note One pass over the matrix.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_check_codes(const logit_dataset_t *data,
                                                                 const logit_options_t *options);

/** How many rows it holds, after a formula has dropped any; 0 if they lie elsewhere. */
LOGIT_API int64_t logit_dataset_n_rows(const logit_dataset_t *data);

/** How many predictors it has. The intercept is not one. */
LOGIT_API int64_t logit_dataset_n_columns(const logit_dataset_t *data);

/** The names of its columns, owned by the dataset; NULL if they are the defaults. */
LOGIT_API const char *const *logit_dataset_names(const logit_dataset_t *data);

/** Releases a dataset, but not the arrays that it borrows. Models and paths do not need it. */
LOGIT_API void logit_dataset_free(logit_dataset_t *data);

#endif
