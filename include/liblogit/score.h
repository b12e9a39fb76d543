/*
 * A model in use: scoring one patient at a time, and exporting the model as code. Both go through
 * the formula, with its levels, knots and codes for missing values. Both refuse a model of matched
 * sets, one with infinite estimates, and one of more than 2000 columns.
 */
#ifndef LIBLOGIT_SCORE_H
#define LIBLOGIT_SCORE_H

#include <liblogit/model.h>

typedef struct logit_scorer logit_scorer_t;

/**
 * Prepares a model for logit_score(). A scorer is immutable, so threads may share it.
 *
 * @param model    Must outlive the scorer.
 * @param scale    What each score is, as for logit_predict().
 * @param options  Step "score".
 * @param out      Release with logit_scorer_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_scorer_new(const logit_model_t *model,
                                                        logit_scale_t scale,
                                                        const logit_options_t *options,
                                                        logit_scorer_t **out);

/** Releases a scorer, but not its model. */
LOGIT_API void logit_scorer_free(logit_scorer_t *scorer);

/** How many values a patient has. */
LOGIT_API int64_t logit_scorer_n_inputs(const logit_scorer_t *scorer);

/** Their names, owned by the scorer: the formula's columns as they first occur in it, and then any
 * group and offset. */
LOGIT_API const char *const *logit_scorer_inputs(const logit_scorer_t *scorer);

/**
 * Scores one patient. It allocates nothing, takes no lock, and uses some 25 KB of stack.
 *
 * Value k is texts[k] or, if that or `texts` is NULL, numbers[k]. A level or a date is given as
 * text. NaN, or text such as "" and "NA", is a missing value, which gives NaN.
 *
 * @param names    Of the `count` values, in any order; those that the model does not read are
 *                 passed over. With NULL, the values are in the order of logit_scorer_inputs().
 * @param numbers  May be NULL, which makes them all missing.
 * @param out      Room for one value; or two with LOGIT_BOTH_RISKS; or one for each level.
 * @param outside  NULL, or receives the name of the first value that lies far outside the range
 *                 that the model keeps, as in a wrong unit; NULL if none does.
 * @return LOGIT_ERR_UNKNOWN_COLUMN if no value has the name of one that is needed;
 *         LOGIT_ERR_BAD_VALUE for a level that the model has not seen, or a value that makes a term
 *         undefined. After any failure, a scorer's `out` is NaN.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_score(const logit_scorer_t *scorer, int64_t count,
                                                   const char *const *names, const double *numbers,
                                                   const char *const *texts, double *out,
                                                   const char **outside);

/**
 * Writes a model's risks as code that needs no library: C, SQL or JavaScript text, or the bytes of
 * an Excel workbook. A missing value or an unknown level gives no risk there. A model that reads
 * dates is refused.
 *
 * @param options  Step "export", whose option "to" names the language.
 * @param out      Ends with a 0 byte, which `size` does not count. Release it with logit_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_export(const logit_model_t *model,
                                                          const logit_options_t *options,
                                                          char **out, int64_t *size);

#endif
