/* A whole prediction study as one web page. docs/report.md describes each section. */
#ifndef LIBLOGIT_REPORT_H
#define LIBLOGIT_REPORT_H

#include <liblogit/frame.h>
#include <liblogit/model.h>

/**
 * Fits a formula's model, validates it by the bootstrap and on any test rows, and writes up what
 * TRIPOD+AI asks of the analysis. The page has no script, makes no request and holds no row.
 *
 * What these rows cannot give, such as a correction for optimism when too many replicates fail, is
 * explained on the page, and is not an error.
 *
 * @param frame    Columns outside the formula help to tell repeated rows from similar people.
 * @param test     NULL, or held-out rows with the same columns.
 * @param options  Steps "design", "fit", "path", "folds", "tuning", "size", "report", "describe",
 *                 "effects", "label" and "page". With "exposure", the page is of that variable's
 *                 effect, and not of prediction.
 * @param out      HTML in UTF-8, or with the option "table" that table as CSV. Release it with
 * logit_free().
 * @return Any failure of logit_dataset_from_frame(), or of the fit to all the rows.
 * @note The same rows and options give the same bytes at any thread count.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_report_frame(const logit_frame_t *frame,
                                                          const char *formula,
                                                          const logit_frame_t *test,
                                                          const logit_options_t *options,
                                                          char **out);

/** The same from CSV or TSV files, of which one may be "-". Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_report_csv(const char *path, const char *formula,
                                                        const char *test,
                                                        const logit_options_t *options, char **out);

/**
 * Validates an existing model of a binary outcome on a new cohort: its case mix, discrimination,
 * calibration and net benefit, with any other scores, and what recalibration would give.
 *
 * @param model    NULL for a published score, which the options "score" and "outcome" then give.
 * @param options  Steps "holdout", "external", "report", "describe", "label" and "page".
 * @param out      As above.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_report_frame(const logit_model_t *model,
                                                                const logit_frame_t *frame,
                                                                const logit_options_t *options,
                                                                char **out);

/** The same from a file. Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_report_csv(const logit_model_t *model,
                                                              const char *path,
                                                              const logit_options_t *options,
                                                              char **out);

#endif
