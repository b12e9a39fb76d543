#ifndef LG_MODEL_SUMMARY_SUMMARY_H
#define LG_MODEL_SUMMARY_SUMMARY_H

#include "data/term_map.h"
#include "model/model.h"

/* logit_model_summary(), with the terms that a model of a matrix does not itself know. */
logit_status_t lg_model_summary(const logit_model_t *model, const lg_term_map_t *map,
                                logit_result_t **out);

/* A row of its table of coefficients. */
typedef struct lg_inference {
    double estimate, std_error, p_value, low, high;
} lg_inference_t;

lg_inference_t lg_infer_coefficient(const logit_model_t *model, int64_t j);

#endif
