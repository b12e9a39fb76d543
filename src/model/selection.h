/*
 * Backward selection by AIC, as R's step() does it: drop the term whose loss lowers the AIC most,
 * until none does. A term goes only after those that contain it. After imputation the AIC is the
 * mean of the copies'.
 */
#ifndef LG_MODEL_SELECTION_H
#define LG_MODEL_SELECTION_H

#include "data/submodel.h"
#include "model/spec.h"

/* Start from {0}, and release it even after a failure. */
typedef struct lg_selected {
    bool *kept; /* each of the formula's terms */
    lg_selection_t steps;
    lg_submodel_t submodel;
    lg_arena_t arena;
} lg_selected_t;

logit_status_t lg_select_terms(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                               lg_thread_pool_t *pool, lg_selected_t *out);
void lg_selected_free(lg_selected_t *selected);

/* The model of the terms that were kept. */
logit_status_t lg_fit_selected(const lg_selected_t *selected, const lg_fit_spec_t *spec,
                               lg_thread_pool_t *pool, logit_model_t **out);

#endif
