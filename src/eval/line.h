/* The calibration line alone, for callers that need it many times and without its errors. */
#ifndef LG_EVAL_LINE_H
#define LG_EVAL_LINE_H

#include "eval/calibration.h"

/* NaN where there is no finite estimate. */
typedef struct lg_calibration_line {
    double intercept;              /* with the slope fixed at 1 */
    double joint_intercept, slope; /* fitted together */
} lg_calibration_line_t;

/* The scores are log odds. */
logit_status_t lg_calibration_line(const lg_scored_t *rows, lg_team_t *team,
                                   lg_calibration_line_t *out);

#endif
