#include "data/domain.h"

#include "base/options.h"
#include "data/formula/free_expression.h"

static logit_status_t blame(const char *test, logit_status_t status)
{
    if (status == LOGIT_OK || status == LOGIT_ERR_MEMORY) return status;
    return lg_fail(status, "in the test %.200s, %s", test, logit_last_error());
}

const char *lg_row_test(const logit_options_t *options)
{
    const char *domain = lg_option_text(options, LG_OPT_domain);
    return domain ? domain : lg_option_text(options, LG_OPT_subset);
}

logit_status_t lg_domain_columns(const char *test, lg_arena_t *arena, int64_t *count,
                                 const char ***out)
{
    logit_status_t status = LOGIT_OK;
    lg_formula_t formula = {0};
    *count = 0, *out = NULL;
    if (!test) return LOGIT_OK;
    LG_TRY(blame(test, lg_expression_parse(test, &formula)));
    LG_TRY(LG_TAKE(arena, *out, formula.n_names));
    for (; *count < formula.n_names; ++*count)
        LG_TRY(LG_GOT((*out)[*count] = lg_arena_copy(arena, formula.names[*count].text)));
done:
    lg_formula_free(&formula);
    return status;
}

logit_status_t lg_find_domain(const logit_frame_t *frame, const logit_options_t *options,
                              lg_arena_t *arena, const bool **out)
{
    const char *test = lg_row_test(options);
    LG_SCOPED_ARENA(scratch);
    const double *values;
    char place[LG_PLACE_SIZE];
    bool *inside, any = false;
    *out = NULL;
    if (!test) return LOGIT_OK;
    LG_CHECK(LG_TAKE(arena, inside, frame->n_rows));
    LG_CHECK(blame(test, lg_expression_values(frame, test, &scratch, &values)));
    for (int64_t i = 0; i < frame->n_rows; i++) {
        any |= inside[i] = values[i] == 1;
        if (!inside[i] && values[i] != 0 && !isnan(values[i]))
            return lg_fail(LOGIT_ERR_BAD_VALUE,
                           "%.200s is %g at %s; give a test, such as age >= 65", test, values[i],
                           lg_frame_place(frame, i, place));
    }
    *out = inside;
    return any ? LOGIT_OK : lg_fail(LOGIT_ERR_NO_ROWS, "no row has %.200s", test);
}
