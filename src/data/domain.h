/* The options "subset" and "domain": a test, in the language of formulas, of which rows to analyse.
 * The rows outside a domain stay in the survey's design; those outside a subset are as if absent.
 */
#ifndef LG_DATA_DOMAIN_H
#define LG_DATA_DOMAIN_H

#include "data/frame/frame.h"

#include <liblogit/options.h>

/* Whichever of the two is set, or NULL. */
const char *lg_row_test(const logit_options_t *options);

/* The columns that a test reads, in `arena`. There are none if it is NULL. */
logit_status_t lg_domain_columns(const char *test, lg_arena_t *arena, int64_t *count,
                                 const char ***out);

/* Whether the test is true in each row; it is not where a value that it needs is missing. NULL if
 * neither option is set. A test that no row passes is refused. */
logit_status_t lg_find_domain(const logit_frame_t *frame, const logit_options_t *options,
                              lg_arena_t *arena, const bool **out);

#endif
