#include "data/formula/free_expression.h"

#include "data/formula/evaluate.h"

logit_status_t lg_expression_parse(const char *text, lg_formula_t *out)
{
    lg_text_t formula = {0};
    const char *wrapped;
    lg_text_printf(&formula, "~ I(%s)", text);
    LG_CHECK(lg_text_keep(&formula, &out->arena, &wrapped));
    LG_CHECK(lg_formula_parse(wrapped, out));
    if (!lg_is_call(out->right_side, LG_CALL_AS_IS))
        return lg_fail(LOGIT_ERR_BAD_FORMULA, "the parentheses do not match");
    LG_CHECK(lg_formula_expand(out, 0, NULL));
    if (out->right_side->type == LG_TYPE_FACTOR)
        return lg_fail(LOGIT_ERR_BAD_FORMULA, "it must be a test or a number, not a factor");
    if (!out->n_transforms) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_FORMULA, "scale() cannot be used");
}

logit_status_t lg_expression_values(const logit_frame_t *frame, const char *text, lg_arena_t *arena,
                                    const double **out)
{
    logit_status_t status = LOGIT_OK;
    lg_formula_t formula = {0};
    lg_scope_t scope = {frame, .training = true};
    LG_TRY(lg_expression_parse(text, &formula));
    LG_TRY(LG_TAKE(&formula.arena, scope.series, formula.n_names));
    for (int64_t k = 0; k < formula.n_names; k++)
        LG_TRY(lg_frame_find(frame, formula.names[k].text, &scope.series[k]));
    LG_TRY(lg_evaluate_numbers(&scope, formula.right_side, arena, out));
done:
    lg_formula_free(&formula);
    return status;
}
