/* A nomogram's scales. */
#ifndef LG_TABLES_NOMOGRAM_H
#define LG_TABLES_NOMOGRAM_H

#include "tables/codebook.h"

#include <liblogit/model.h>

/* As logit_nomogram(), with labels that have been read. */
logit_status_t lg_nomogram(const logit_model_t *model, const logit_options_t *options,
                           const lg_codebook_t *codebook, logit_result_t **out);

#endif
