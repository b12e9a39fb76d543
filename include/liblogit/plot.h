/* Pictures of results, as SVG text. docs/plots.md describes each kind. */
#ifndef LIBLOGIT_PLOT_H
#define LIBLOGIT_PLOT_H

#include <liblogit/options.h>

/**
 * Draws a result's tables. The SVG has no script, style sheet, id or link, so it can be a file of
 * its own or sit inside a page. Its size does not grow with the number of rows.
 *
 * | Kind | Drawn from |
 * | --- | --- |
 * | forest | a model's summary |
 * | cuts | the option "proportional_odds" |
 * | caterpillar | the summary of a fit with a random intercept |
 * | roc, precision_recall, threshold | an evaluation with the option "curves", or its subgroup |
 * | calibration, decision | the same, or a validation with "curves" |
 * | confusion | any evaluation |
 * | path | a path's summary, with its coefficients |
 * | cv | a cross-validation that chose a penalty |
 * | training | the summary of a fit by gradient descent |
 * | risk | an answer to the option "risk_curve" |
 * | missing | logit_describe_missing() or logit_impute() |
 * | imputed, trace | logit_impute() |
 *
 * @param kinds    One kind, or several separated by commas, which become lettered panels. NULL
 *                 draws every kind that the result has the tables for.
 * @param options  Step "plot".
 * @param out      UTF-8. Release it with logit_free().
 * @return LOGIT_ERR_BAD_OPTION for an unknown kind, or one that the result has no table for.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_plot(const logit_result_t *result, const char *kinds,
                                                  const logit_options_t *options, char **out);

#endif
