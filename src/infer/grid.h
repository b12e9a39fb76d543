/* The values of a variable at which a curve is measured. */
#ifndef LG_INFER_GRID_H
#define LG_INFER_GRID_H

#include "infer/counterfactual.h"

enum { LG_GRID_POINTS = 25 };

/* It may point into itself. */
typedef struct lg_grid {
    lg_option_t option; /* which names the variable */
    const char *name;
    int64_t count;
    const double *numbers; /* NULL for levels */
    const char *const *texts;
    double grid[LG_GRID_POINTS + 1]; /* the default numbers */
    double median;                   /* NaN unless the rows were read */
} lg_grid_t;

/* From the option "grid", or else as below. */
logit_status_t lg_choose_grid(lg_infer_context_t *context, lg_option_t option, lg_grid_t *out);

/* From the rows, or the first imputed copy's. */
logit_status_t lg_observe_grid(lg_infer_context_t *context, lg_option_t option, lg_grid_t *out);

/* One of the formula's columns, on the context's rows. It lasts as long as the counterfactual. */
logit_status_t lg_observed_series(lg_counterfactual_t *counterfactual, int64_t name,
                                  logit_frame_t *frame, const lg_series_t **out);

#endif
