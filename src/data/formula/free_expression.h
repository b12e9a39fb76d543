/* An expression that an option gives, outside any formula. */
#ifndef LG_DATA_FORMULA_FREE_EXPRESSION_H
#define LG_DATA_FORMULA_FREE_EXPRESSION_H

#include "data/formula/formula.h"
#include "data/frame/frame.h"

/* It becomes the only variable of a formula. Start from {0}, and release that even after a
 * failure. */
logit_status_t lg_expression_parse(const char *text, lg_formula_t *out);

/* Its value in each row, in `arena`. TRUE is 1, and NaN is missing. */
logit_status_t lg_expression_values(const logit_frame_t *frame, const char *text, lg_arena_t *arena,
                                    const double **out);

#endif
