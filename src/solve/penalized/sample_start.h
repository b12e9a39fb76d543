/* Starting a penalised fit of many rows from that of a subsample. It affects only the time. */
#ifndef LG_SOLVE_PENALIZED_SAMPLE_START_H
#define LG_SOLVE_PENALIZED_SAMPLE_START_H

#include "solve/penalized/proximal_newton.h"

/* In place of a new fit's first evaluation, when beta is far from the optimum for this lambda. */
logit_status_t lg_start_from_sample(lg_proximal_t *fit, double lambda);

#endif
