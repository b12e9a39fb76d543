/*
 * A start for a logit model that has one column more than a fitted one. The fitted columns are made
 * orthonormal once, so that Newton's equations at the old fit need no factoring; and what they miss
 * is of second order, so that floats give it to far more digits than they have. The start decides
 * nothing: the solver's own exact pass proves it, or goes on from it.
 */
#ifndef LG_TABLES_SCREEN_START_H
#define LG_TABLES_SCREEN_START_H

#include "base/thread_pool.h"
#include "data/dataset.h"
#include "kernel/added_column.h"
#include "model/model.h"

typedef struct lg_fitted_base {
    lg_fitted_rows_t rows; /* all 0 if the model does not suit */
    const logit_model_t *model;
} lg_fitted_base_t;

/* The model has an intercept and Fisher's covariance, and must outlive the base. */
logit_status_t lg_fitted_base_new(const logit_model_t *model, const logit_dataset_t *data,
                                  lg_thread_pool_t *pool, lg_arena_t *arena, lg_fitted_base_t *out);

/* `x` has a finite value for each row. `slots` is left as it is unless `found`. */
logit_status_t lg_start_with_column(const lg_fitted_base_t *base, const double *x, double *slots,
                                    bool *found);

#endif
