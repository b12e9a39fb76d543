/* The same rows, and the same imputations, with only some of a formula's terms. */
#ifndef LG_DATA_SUBMODEL_H
#define LG_DATA_SUBMODEL_H

#include "base/thread_pool.h"
#include "data/dataset.h"

/* Start from {0}, and free `columns` even after a failure. */
typedef struct lg_submodel {
    logit_dataset_t data; /* a view, which also borrows from the whole */
    logit_dataset_t *columns;
} lg_submodel_t;

/* Imputed copies must have been drawn already, or else they would follow the smaller formula. */
logit_status_t lg_submodel_new(const logit_dataset_t *whole, const bool *kept,
                               lg_thread_pool_t *pool, lg_submodel_t *out);

#endif
