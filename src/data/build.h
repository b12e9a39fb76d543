/* From a formula and named columns to a dataset that is ready to fit. */
#ifndef LG_DATA_BUILD_H
#define LG_DATA_BUILD_H

#include "base/options.h"
#include "data/formula/complete_cases.h"
#include "data/imputation.h"

#include <liblogit/formula.h>

/* What mice calls the columns that number stacked copies and their rows. If the data has either
 * name already, both get the same suffix. */
#define LG_COPY_COLUMN ".imp"
#define LG_ROW_COLUMN ".id"

/* The options that name a column. It is read, and '.' leaves it out. */
extern const lg_option_t lg_column_options[];
extern const int lg_n_column_options;

/* Works out a formula's terms from the names of the columns that there are, and what it needs of
 * each. The design has learnt nothing yet but the dialect, to which it adds the options. */
logit_status_t lg_design_plan(const char *formula, const logit_options_t *options,
                              const lg_names_t *header, const lg_dialect_t *dialect,
                              logit_need_t *needs, lg_design_t **out);

/* The same for a frame's columns. */
logit_status_t lg_design_plan_frame(const char *formula, const logit_options_t *options,
                                    const logit_frame_t *frame, lg_design_t **out);

/* Records a column of row names that '.' does not stand for. */
logit_status_t lg_design_leave_out(lg_design_t *design, const char *column);

/* Finishes a planned design on a frame, and builds its dataset. */
logit_status_t lg_build_dataset(lg_design_t *design, const logit_frame_t *frame,
                                const logit_options_t *options, lg_thread_pool_t *pool,
                                logit_dataset_t **out);

/* The dataset that a finished design makes of other rows, with their outcomes and weights. Its
 * frame is theirs as the design's dialect, and any missing codes of the options, read it. */
logit_status_t lg_design_recode(const lg_design_t *design, const logit_frame_t *frame,
                                const logit_options_t *options, lg_thread_pool_t *pool,
                                logit_dataset_t **out);

/* The same, but it keeps rows that miss predictors, for a model that can predict for them. */
logit_status_t lg_design_recode_with_gaps(const lg_design_t *design, const logit_frame_t *frame,
                                          const logit_options_t *options, lg_thread_pool_t *pool,
                                          logit_dataset_t **out);

/* The same for one part of the training rows, which may have none to use. */
logit_status_t lg_design_recode_part(const lg_design_t *design, const logit_frame_t *frame,
                                     lg_thread_pool_t *pool, logit_dataset_t **out);

/* From the rows of a dataset that is otherwise finished. */
logit_status_t lg_learn_case_mix(lg_design_t *design, const logit_dataset_t *data,
                                 lg_thread_pool_t *pool);

/* The steps of lg_build_dataset(), which a schema shares. */

/* As in R: the columns that a model reads, on the complete cases. */
typedef struct lg_model_frame {
    const lg_design_t *design;
    const logit_frame_t *frame;
    lg_complete_cases_t cases;
    const lg_series_t *weights, *offset, *trials, *time, *cluster, *strata;
    lg_imputation_t imputation;
    const lg_series_t *copy; /* tells apart copies that were imputed elsewhere */
    /* If there are such, for each row of the frame. The second is NULL if the stack lacks it. */
    bool *in_first_copy, *in_original;
} lg_model_frame_t;

/* Keeps the names that the options give for weights, offset, trials, times and the sampling. */
logit_status_t lg_design_name_columns(lg_design_t *design, const logit_options_t *options);

/* Finds and requires the design's columns. Release `out->cases.arena` even after a failure. */
logit_status_t lg_model_frame_start(const lg_design_t *design, const logit_frame_t *frame,
                                    lg_model_frame_t *out);

/* Whether the outcome counts events, and so has no classes. */
static inline bool lg_design_counts(const lg_design_t *design)
{
    return design->trials || lg_is_call(design->formula.outcome.node, LG_CALL_COUNTS);
}

/* Reads and checks the selected rows' events, trials and any weights, into the dataset's arena. */
logit_status_t lg_read_binomial_counts(const lg_model_frame_t *t, logit_dataset_t *data);

/* That the outcome suits the predictors and the options. */
logit_status_t lg_check_outcome(const lg_design_t *design, const lg_scope_t *scope,
                                const logit_options_t *options);

/* Record each column's missing values, and then the rows, which fails if none is left. */
logit_status_t lg_design_add_missing_count(lg_design_t *design, const char *column,
                                           int64_t n_missing);
logit_status_t lg_design_count_rows(lg_design_t *design, int64_t n_rows, int64_t n_used);

/* These complete the dialect: with levels such as NA that the formula names; and, once the levels
 * are known, with those among them, and the types and values of the columns that it tests. */
logit_status_t lg_design_keep_named_levels(lg_design_t *design);
logit_status_t lg_design_learn_dialect(lg_design_t *design, const lg_scope_t *scope);

/* For what would take a date for a variable of its own. `scope` is NULL once the dialect is learnt.
 */
logit_status_t lg_refuse_dates_in(const lg_design_t *design, const lg_scope_t *scope,
                                  const lg_node_t *variable, const char *what);
logit_status_t lg_refuse_dates(const lg_design_t *design, const lg_scope_t *scope,
                               const char *what);

logit_status_t lg_design_keep_event(lg_design_t *design, lg_outcome_t outcome);

/* The option "event" that gives the design's event; NULL if it needs none. */
const char *lg_design_event_option(const lg_design_t *design);

#endif
