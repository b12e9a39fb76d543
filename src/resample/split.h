#ifndef LG_RESAMPLE_SPLIT_H
#define LG_RESAMPLE_SPLIT_H

#include "base/result.h"

#include <liblogit/split.h>

enum { LG_N_SPLIT_PARTS = 3 };
extern const char *const lg_part_names[LG_N_SPLIT_PARTS];

/* As logit_split_frame(), but it adds to a result, and ignores the options of other steps. */
logit_status_t lg_split(const logit_frame_t *frame, const char *outcome,
                        const logit_options_t *options, int32_t *parts, logit_result_t *result);

#endif
