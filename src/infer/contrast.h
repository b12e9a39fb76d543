/* Differences in the linear predictor between two settings of some variables: log odds ratios, or
 * log risk ratios. Other terms cancel, so only profile limits need the rows. */
#ifndef LG_INFER_CONTRAST_H
#define LG_INFER_CONTRAST_H

#include "infer/delta_method.h"
#include "infer/settings.h"

typedef struct lg_contrast {
    const char *label;
    const char *where;     /* the end of that: "", or such as " at sex=male" */
    const char *outcome;   /* only for a multinomial model */
    const double *weights; /* by slot */
    lg_comparison_t effect;
    bool needs_profile;
} lg_contrast_t;

/* Start from {context}, and release `labels` even after a failure. */
typedef struct lg_contrasts {
    lg_infer_context_t *context;
    int64_t count;
    lg_contrast_t *contrasts;
    lg_hash_map_t labels;
    /* Of the contrast in hand. */
    const char *text;
    lg_setting_pair_t pair;
    lg_changed_columns_t changed;
} lg_contrasts_t;

/* Adds one for each level of any factors that the change interacts with, unless `text` has been
 * added before. */
logit_status_t lg_contrasts_add(lg_contrasts_t *job, const char *text, lg_setting_pair_t pair);

/* After the last, finds any profiles that the model calls for and does not hold. */
logit_status_t lg_contrasts_profile(lg_contrasts_t *job, logit_result_t *result);

/* Fails unless the model has one equation, whose contrasts are logarithms of ratios. */
logit_status_t lg_need_ratios(const logit_model_t *model, const char *what);

#endif
