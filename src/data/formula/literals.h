/* The arguments of a formula's functions that are written out: knots, breaks, levels and flags. */
#ifndef LG_DATA_FORMULA_LITERALS_H
#define LG_DATA_FORMULA_LITERALS_H

#include "data/formula/expression.h"

/* Of a call whose arguments are matched. It turns the names Inf, T and F into what R means. */
logit_status_t lg_check_literals(lg_node_t *call);

/* That it is one literal, or c() of several. */
logit_status_t lg_check_list(const lg_node_t *owner, const lg_node_t *list);

/* How many of the call's units make a day. NaN if it names none that is known. */
double lg_difftime_scale(const lg_node_t *call);

#endif
