/* Models: fitting, reading and predicting. A model is immutable and holds no training row. */
#ifndef LIBLOGIT_MODEL_H
#define LIBLOGIT_MODEL_H

#include <liblogit/dataset.h>
#include <liblogit/options.h>

typedef struct logit_model logit_model_t;

typedef enum logit_scale {
    LOGIT_RISK = 0,       /**< The probability of the event. A Poisson model's may exceed 1. */
    LOGIT_LOG_ODDS = 1,   /**< The linear predictor of the logit link. Other links refuse it. */
    LOGIT_CLASS = 2,      /**< 1 where the risk is at least the option "threshold", otherwise 0. */
    LOGIT_BOTH_RISKS = 3, /**< 1 - risk, with all its digits, and then the risk. */
    LOGIT_LINEAR_PREDICTOR = 4, /**< Under any link. An ordinal model's has no threshold in it. */
    /* These give a value for each level of a multinomial or ordinal outcome, in each row. */
    LOGIT_LEVEL_RISKS = 5,      /**< The probability of the level. */
    LOGIT_CUMULATIVE_RISKS = 6, /**< Ordinal: that of the level or a higher one. */
    LOGIT_LEVEL_PREDICTORS = 7  /**< Multinomial: its linear predictor; 0 for a reference. */
} logit_scale_t;

/**
 * Fits a logistic regression; by default, by maximum likelihood with no penalty. A column that
 * repeats the information in earlier ones is aliased: its coefficient is NaN. Weights that are not
 * all whole numbers are sampling weights unless the option "weight_kind" says otherwise. They get a
 * design-based covariance and no likelihood; clusters get the jackknife. The options "link" and
 * "family" give probit, complementary log-log and modified Poisson regression. With clusters, the
 * option "correlation" gives GEE. "lambda" adds a penalty, which "alpha" makes L2 (0: ridge, the
 * default), L1 (1: the lasso) or a mix (the elastic net).
 *
 * @param options  Step "fit".
 * @param out      Release with logit_model_free().
 * @return LOGIT_OK only at the optimum, unless the option "solver" asks for gradient descent (see
 *         descent.h). LOGIT_ERR_SEPARATION, naming the levels or terms, if none exists. With the
 *         option "separation" set to limit, a level with one outcome gets an infinite coefficient
 *         instead, and its rows a risk of 0 or 1.
 * @note O(n p^2) time, and O(n + threads p^2) memory. The bits do not depend on the threads.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_fit(const logit_dataset_t *data,
                                                 const logit_options_t *options,
                                                 logit_model_t **out);

/**
 * Builds a model from given coefficients, to apply a published score.
 *
 * @param coefficients  The intercept, then one for each of the p predictors.
 * @param names         Of the p predictors, or NULL for x1, x2, ... Both arrays are copied.
 * @param out           Release with logit_model_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_from_coefficients(int64_t p,
                                                                     const double *coefficients,
                                                                     const char *const *names,
                                                                     logit_model_t **out);

/**
 * Builds a multinomial model from given coefficients.
 *
 * @param coefficients  A row for each level: its intercept, then one for each of the p predictors.
 *                      A reference level's row is 0.
 * @param names         Of the p predictors, or NULL for x1, x2, ...
 * @param levels        Their names, or NULL for 0, 1, ... All three arrays are copied.
 * @param out           Release with logit_model_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_from_level_coefficients(
    int64_t n_levels, int64_t p, const double *coefficients, const char *const *names,
    const char *const *levels, logit_model_t **out);

/** Releases a model, with everything that its accessors returned. */
LOGIT_API void logit_model_free(logit_model_t *model);

/** "binomial", "poisson", "multinomial" or "ordinal". */
LOGIT_API const char *logit_model_family(const logit_model_t *model);

/** "logit", "probit", "cloglog" or, for the family poisson, "log". */
LOGIT_API const char *logit_model_link(const logit_model_t *model);

/** How many levels a multinomial or ordinal outcome has; 0 for any other model. */
LOGIT_API int64_t logit_model_n_levels(const logit_model_t *model);

/** Their names, owned by the model, or NULL. A reference comes first, and ordinal levels rise. */
LOGIT_API const char *const *logit_model_levels(const logit_model_t *model);

/** How many linear predictors have coefficients. For a multinomial model that is one for each level
 * but the reference or, with a penalty, for every level; for any other it is 1. */
LOGIT_API int64_t logit_model_n_equations(const logit_model_t *model);

/** How many columns it predicts from, without the intercept. */
LOGIT_API int64_t logit_model_n_predictors(const logit_model_t *model);

/** Their names, owned by the model. */
LOGIT_API const char *const *logit_model_predictors(const logit_model_t *model);

/** The formula that its terms came from, or NULL. Owned by the model. */
LOGIT_API const char *logit_model_formula(const logit_model_t *model);

/**
 * Records the label that y = 1 stood for in a model of a matrix, as after logit_frame_outcome().
 * The model's file keeps it, and the outcomes of new frames and files are read by it. Call this
 * before threads share the model.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_set_event(logit_model_t *model,
                                                             const char *event);

/**
 * Records the options "missing" and "not_missing" in a model of a matrix, for a wrapper that has
 * applied them itself. The model's file keeps them, and new frames and files are read by them. Call
 * this before threads share the model.
 *
 * @param options  Step "design".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_set_codes(logit_model_t *model,
                                                             const logit_options_t *options);

/**
 * Gives options what a model remembers of how its formula's rows were made: the columns of weights,
 * trials, offsets and clusters, the kind of weights, the event or the family and its levels,
 * references, missing codes and how it was imputed; and, if they are shared with the step "read",
 * the decimal mark and header. An option that is already set stays. The training data then makes
 * the dataset that logit_infer() needs.
 *
 * @param formula  That of the dataset: the model's own, or a smaller one for logit_nested_test().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_recall_options(const logit_model_t *model,
                                                                  const char *formula,
                                                                  logit_options_t *options);

/** The outcome's value that is the event, or NULL if none is recorded. Owned by the model. */
LOGIT_API const char *logit_model_event(const logit_model_t *model);

/** 0 if its predictors were given no names, and are called x1, x2, ... by their places; else 1. */
LOGIT_API int logit_model_is_named(const logit_model_t *model);

/** How many coefficients there are. The intercept, if there is one, counts and comes first. A
 * multinomial model has each equation's in turn; an ordinal model, its thresholds and then its
 * slopes. */
LOGIT_API int64_t logit_model_n_coefficients(const logit_model_t *model);

/* The next four give one value for each coefficient, owned by the model. Undefined is NaN. */

/** The coefficients' names; the intercept's is "(Intercept)". */
LOGIT_API const char *const *logit_model_names(const logit_model_t *model);

/** The estimates, on the link's scale, for each unit of a column. An aliased one is NaN. */
LOGIT_API const double *logit_model_coefficients(const logit_model_t *model);

/** Their standard errors: the square roots of the covariance's diagonal. */
LOGIT_API const double *logit_model_std_errors(const logit_model_t *model);

/** The exponentials of the estimates; NaN unless the link is the logit. */
LOGIT_API const double *logit_model_odds_ratios(const logit_model_t *model);

/** The coefficients' covariance, a symmetric square matrix owned by the model. NULL if it has none,
 * as after a penalty, or if an ordinal outcome has more than 200 levels. */
LOGIT_API const double *logit_model_covariance(const logit_model_t *model);

/** The degrees of freedom of the t distribution behind the model's Wald limits and tests; infinity
 * for the normal. NaN after imputation, where the summary has each coefficient's own. */
LOGIT_API double logit_model_df(const logit_model_t *model);

/** The limits that the summary has: at the fit's level, and by its method. `low` and `high` each
 * have room for one value for each coefficient. NaN where there is none, as after a penalty. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_intervals(const logit_model_t *model,
                                                             double *low, double *high);

/** Likewise the two-sided p-values. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_p_values(const logit_model_t *model,
                                                            double *out);

/** Wald's limits at a confidence level, however the model's own were found. `out` has room for each
 * coefficient's lower limit, and then for each one's upper limit; NaN without a standard error. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_wald_limits(const logit_model_t *model,
                                                               double level, double *out);

/** The log-likelihood of the fitted rows, with no penalty; NaN if the model has no record of it,
 * or pools imputed copies. */
LOGIT_API double logit_model_log_likelihood(const logit_model_t *model);

/** The residual deviance of the fitted rows; NaN where the log-likelihood is. */
LOGIT_API double logit_model_deviance(const logit_model_t *model);

/**
 * Everything that `logit fit` prints: the table `coefficients` (term, estimate, std_error, z,
 * p_value, ci_low, ci_high, odds_ratio, or_low, or_high), and the fit's statistics as fields.
 * Intervals are at the level that the fit was given. A model from a formula adds `formula`,
 * `outcome`, `event`, `n_dropped`, and the tables `dropped` (column, n_missing), `references`
 * (variable, level) and `knots` (variable, knot). A spline's pieces have NaN for odds ratios, and
 * the table `splines` (term, chi2, df, p_value) tests them together. The fields `family` and `link`
 * name the model. Odds ratios are NaN unless the link is the logit, and a Poisson model adds the
 * columns risk_ratio, rr_low and rr_high. A multinomial or ordinal model adds the table `levels`
 * (level, n, share) and the field `reference_level`; thresholds have no odds ratios.
 *
 * @param out  Release with logit_result_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_summary(const logit_model_t *model,
                                                           logit_result_t **out);

/**
 * Predicts for each row of a dataset, whose columns must be the model's, in order. A model that
 * was fitted with an offset needs one here too. For new rows of a formula, see predict.h.
 *
 * If both have names, they must agree. A matrix serves a model with a formula only if each column
 * that the formula computes has its term's name. A row that aliasing leaves undetermined gets NaN.
 *
 * @param options  Step "predict".
 * @param scale    A multinomial or ordinal model refuses those of one risk a row. Its LOGIT_CLASS
 * is the place, from 0, of the likeliest level.
 * @param out      Room for one value a row; or two with LOGIT_BOTH_RISKS; or, row by row, one for
 *                 each level.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_predict(const logit_model_t *model,
                                                     const logit_dataset_t *data,
                                                     logit_scale_t scale,
                                                     const logit_options_t *options, double *out);

/** As logit_predict() with no options, for n rows of p values, one row after another. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_predict_rows(const logit_model_t *model, int64_t n,
                                                          int64_t p, const double *x,
                                                          logit_scale_t scale, double *out);

#endif
