/* The calibration curve by Cleveland's (1979) lowess, with a span of 2/3 and no robustness steps:
 * the smoother of calibrate() in R's rms. */
#ifndef LG_EVAL_LOWESS_H
#define LG_EVAL_LOWESS_H

#include "eval/ranking.h"

/* The share of events at a score, or NaN beyond the scores. O(n) time. */
double lg_lowess_at(const lg_ranking_t *ranking, double score);

#endif
