/* Covariances of an estimate: the inverse information, and sandwiches around it. */
#ifndef LG_SOLVE_SANDWICH_H
#define LG_SOLVE_SANDWICH_H

#include "base/status.h"

struct lg_search;

typedef enum { LG_FISHER, LG_HC0, LG_HC1, LG_HC3 } lg_covariance_t;

/*
 * Replaces the search's factor with k vectors in its basis, whose outer products add up to the
 * covariance. A weight repeats its row; a row of several trials is one observation.
 *
 * `clusters` is NULL, or has a code from 0 for each row of the matrix. With them HC0 is multiplied
 * by G / (G - 1), and HC1 by (n - 1) / (n - k) as well; `*n_clusters` receives G.
 */
logit_status_t lg_covariance_root(struct lg_search *search, lg_covariance_t kind,
                                  const int32_t *clusters, double *n_clusters);

#endif
