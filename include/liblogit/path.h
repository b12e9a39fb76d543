/* Paths: a penalised fit at each of several strengths. A path is immutable and holds no row. */
#ifndef LIBLOGIT_PATH_H
#define LIBLOGIT_PATH_H

#include <liblogit/model.h>

typedef struct logit_path logit_path_t;

/**
 * Fits ridge, the lasso or the elastic net (option "alpha") at each of the option "lambdas" or
 * "Cs", in the order given. Without them, the grid falls geometrically from the least lambda at
 * which every penalised coefficient is 0.
 *
 * @param options  Step "path".
 * @param out      Release with logit_path_free().
 * @return LOGIT_OK only if every column meets the optimality conditions at every point, within the
 *         option "tolerance". LOGIT_ERR_SEPARATION if columns with no penalty separate the outcome.
 * @note The bits do not depend on the threads.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_path(const logit_dataset_t *data,
                                                  const logit_options_t *options,
                                                  logit_path_t **out);

/** Releases a path. Models taken from it stay valid. */
LOGIT_API void logit_path_free(logit_path_t *path);

/** How many lambdas it was fitted at. */
LOGIT_API int64_t logit_path_n_points(const logit_path_t *path);

/** Each point's lambda, owned by the path. */
LOGIT_API const double *logit_path_lambdas(const logit_path_t *path);

/** How many coefficients a point has. The intercept, if there is one, counts and comes first. A
 *  multinomial path has such a set for every level in turn. */
LOGIT_API int64_t logit_path_n_coefficients(const logit_path_t *path);

/** The coefficients' names, owned by the path. */
LOGIT_API const char *const *logit_path_names(const logit_path_t *path);

/**
 * Copies the coefficients, on the scale of the caller's columns. A column with no penalty is NaN
 * where it is aliased.
 *
 * @param out  Room for a row of n_coefficients for each point.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_path_coefficients(const logit_path_t *path,
                                                               double *out);

/**
 * Takes one point as a model, which does not need the path.
 *
 * @param point  From 0.
 * @param out    Release with logit_model_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_path_model(const logit_path_t *path, int64_t point,
                                                        logit_model_t **out);

/**
 * Predicts at every point, as logit_predict() would with each one's model. It makes one pass over
 * the rows, and ignores the columns that no point uses. Columns are matched, and rows left
 * undetermined, as by logit_predict().
 *
 * @param scale    Any but LOGIT_BOTH_RISKS.
 * @param options  Step "predict".
 * @param out      Room for all the rows' values at the first point, then at the second, and so on.
 *                 A scale of levels has a value for each level in each row.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_path_predict(const logit_path_t *path,
                                                          const logit_dataset_t *data,
                                                          logit_scale_t scale,
                                                          const logit_options_t *options,
                                                          double *out);

/**
 * What `logit path` prints: the table `path` (point, counted from 1; lambda, C, n_nonzero,
 * deviance, deviance_explained, objective), and the fields n, events, null_deviance, alpha and
 * standardize.
 *
 * @param with_coefficients  If not 0, adds the table `coefficients` (point, lambda, term,
 *                           estimate), which leaves out those that are 0.
 * @param out                Release with logit_result_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_path_summary(const logit_path_t *path,
                                                          int with_coefficients,
                                                          logit_result_t **out);

#endif
