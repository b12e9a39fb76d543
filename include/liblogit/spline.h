/* The columns of a formula's rcs(), for callers that build their own matrix. */
#ifndef LIBLOGIT_SPLINE_H
#define LIBLOGIT_SPLINE_H

#include <liblogit/status.h>

enum { LOGIT_MAX_KNOTS = 20 };

/**
 * Places knots as rcs(x, wanted) does. Values that are not finite are skipped.
 *
 * @param wanted  From 3 to LOGIT_MAX_KNOTS. With many ties, another number may be placed.
 * @param knots   Room for LOGIT_MAX_KNOTS.
 * @param count   Receives how many were placed.
 * @return LOGIT_ERR_BAD_VALUE if the values are too few, or too tied.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_spline_knots(int64_t n, const double *x,
                                                          int64_t wanted, double *knots,
                                                          int64_t *count);

/**
 * The restricted cubic spline's count - 1 columns, of which the first is x. NaN gives a row of NaN.
 *
 * @param knots  From 3 to LOGIT_MAX_KNOTS finite, increasing numbers.
 * @param out    Room for the columns, one after another.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_spline_basis(int64_t n, const double *x, int64_t count,
                                                          const double *knots, double *out);

#endif
