/* Applying a model to named columns. */
#ifndef LG_MODEL_PREDICT_FRAME_H
#define LG_MODEL_PREDICT_FRAME_H

#include "data/formula/design.h"
#include "model/model.h"

#include <liblogit/predict.h>

typedef struct lg_frame_predictor {
    const logit_model_t *model;
    const logit_options_t *options;
    const lg_design_t *design; /* the model's, or one that takes its predictors by name */
    const char *offset;
    lg_dialect_t dialect; /* a view of the design's */
    const bool *eligible; /* NULL, or the only rows of the next frame that are to have a risk */

    /* For a multinomial or ordinal model: the table has no risks, and just a linear predictor for
     * each equation. */
    bool linear_only;

    /* The columns to read, and how a file should read them. The kept ones are last. */
    int64_t n_columns, n_kept;
    const char **columns;
    lg_reading_t *readings;

    /* Of the latest run: the rows that aliasing left without a risk; and those that miss a
     * predictor, which have one just if they are to be filled. */
    int64_t n_undetermined, n_incomplete;
    bool fills;

    lg_thread_pool_t pool;
    lg_arena_t arena;
} lg_frame_predictor_t;

/* For each of the formula's names, whether a file must read it as levels to match the design's. */
logit_status_t lg_find_level_columns(const lg_design_t *design, lg_arena_t *arena, bool **out);

/* The model's design, or one that takes its predictors by name. Release it even after a failure. */
logit_status_t lg_model_design(const logit_model_t *model, const lg_design_t **out);

/* The column of offsets: the one that the option "offset" names, or the model's own, or NULL. */
logit_status_t lg_offset_column(const logit_model_t *model, const lg_design_t *design,
                                const logit_options_t *options, const char **out);

/* Checks that the options belong to `steps` and suit the model. Always pair it with stop. */
logit_status_t lg_frame_predictor_start(const logit_model_t *model, const logit_options_t *options,
                                        const char *steps, lg_frame_predictor_t *out);
void lg_frame_predictor_stop(lg_frame_predictor_t *predictor);

/* If gaps are to be filled, a predictor's column need not be there. This stops asking for those
 * that are not. */
logit_status_t lg_frame_predictor_skip_absent(lg_frame_predictor_t *predictor,
                                              const lg_names_t *present);

/* `kept` are the series to carry over, in order; NULL finds them by name. */
logit_status_t lg_frame_predictor_run(lg_frame_predictor_t *predictor, const logit_frame_t *frame,
                                      const lg_series_t *kept, logit_table_t **out);

#endif
