/* The public calls: each runs the analyses that its options ask for, in one context. */
#include "infer/analyses.h"
#include "model/summary/summary.h"

#include <liblogit/infer.h>

static const struct {
    lg_option_t option;
    bool is_flag;
    lg_analysis_t *run;
    bool of_risks;
} analyses[] = {
    {LG_OPT_anova, true, lg_add_anova},
    {LG_OPT_against, false, lg_add_against},
    {LG_OPT_wald, true, lg_add_wald},
    {LG_OPT_joint, false, lg_add_joint},
    {LG_OPT_proportional_odds, true, lg_add_proportional_odds},
    {LG_OPT_contrast, false, lg_add_contrasts},
    {LG_OPT_ratio_curve, false, lg_add_ratio_curve},
    {LG_OPT_reri, false, lg_add_reri},
    {LG_OPT_margins, true, lg_add_margins, true},
    {LG_OPT_risk_difference, false, lg_add_risk_differences, true},
    {LG_OPT_risk_curve, false, lg_add_risk_curve, true},
    {LG_OPT_vif, true, lg_add_vif},
    {LG_OPT_importance, true, lg_add_importance, true},
};

static bool is_asked(const logit_options_t *options, int64_t q)
{
    return analyses[q].is_flag ? lg_option_flag(options, analyses[q].option)
                               : lg_option_is_set(options, analyses[q].option);
}

static bool asks_anything(const logit_options_t *options)
{
    bool any = false;
    for (int64_t q = 0; q < LG_COUNT(analyses); q++) any |= is_asked(options, q);
    return any;
}

static bool asks_for_risks(const logit_options_t *options)
{
    bool any = false;
    for (int64_t q = 0; q < LG_COUNT(analyses); q++)
        any |= analyses[q].of_risks && is_asked(options, q);
    return any;
}

static logit_status_t check_options(const logit_model_t *model, const logit_options_t *options)
{
    const bool curve = lg_option_is_set(options, LG_OPT_risk_curve) ||
                       lg_option_is_set(options, LG_OPT_ratio_curve);
    const bool differences = lg_option_is_set(options, LG_OPT_risk_difference);
    const bool shuffles = lg_option_flag(options, LG_OPT_importance);
    LG_CHECK(lg_options_check(options, "infer"));
    LG_CHECK(lg_option_needs(options, LG_OPT_grid, curve, "option 'risk_curve' or 'ratio_curve'"));
    LG_CHECK(lg_option_needs(options, LG_OPT_within, differences, "option 'risk_difference'"));
    LG_CHECK(lg_option_needs(options, LG_OPT_permutations, shuffles, "option 'importance'"));
    LG_CHECK(lg_option_needs(options, LG_OPT_seed,
                             shuffles || model->pooling.iterations ||
                                 lg_option_is(options, LG_OPT_solver, "sgd"),
                             "option 'importance' or 'impute', or the solver sgd"));
    LG_CHECK(lg_option_needs(options, LG_OPT_risk_levels, lg_is_polytomous(model),
                             "the family multinomial or ordinal"));
    LG_CHECK(lg_option_needs(options, LG_OPT_risk_levels, asks_for_risks(options),
                             "option 'margins', 'risk_difference', 'risk_curve' or 'importance'"));
    return lg_option_needs(
        options, LG_OPT_at,
        curve || lg_option_is_set(options, LG_OPT_contrast) || differences ||
            lg_option_is_set(options, LG_OPT_reri),
        "option 'contrast', 'risk_difference', 'risk_curve', 'ratio_curve' or 'reri'");
}

static logit_status_t run(const logit_model_t *model, const logit_dataset_t *data,
                          const logit_options_t *options, logit_result_t *result)
{
    LG_SCOPED_CONTEXT(context);
    LG_CHECK(lg_infer_context_start(model, data, options, &context));
    for (int64_t q = 0; q < LG_COUNT(analyses); q++) {
        if (!is_asked(options, q)) continue;
        char what[64];
        lg_format(what, sizeof what, "option '%s'", lg_option_name(analyses[q].option));
        if (analyses[q].of_risks) LG_CHECK(lg_need_risks(model, what));
        LG_CHECK(analyses[q].run(&context, result));
    }
    return LOGIT_OK;
}

logit_status_t logit_infer(const logit_model_t *model, const logit_dataset_t *data,
                           const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_CHECK(check_options(model, options));
    if (!asks_anything(options))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "nothing is asked; set, for example, option 'anova' or 'margins'");
    logit_result_t *result;
    LG_CHECK(lg_result_new(&result));
    return lg_result_finish(run(model, data, options, result), result, out);
}

logit_status_t logit_infer_summary(const logit_model_t *model, const logit_dataset_t *data,
                                   const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_CHECK(check_options(model, options));
    logit_result_t *result;
    const lg_term_map_t *map = data ? data->term_map : NULL;
    if (map && map->p != model->p)
        return lg_fail(LOGIT_ERR_ARGUMENT, "the dataset's terms are of another model's columns");
    LG_CHECK(map ? lg_model_summary(model, map, &result) : logit_model_summary(model, &result));
    return lg_result_finish(asks_anything(options) ? run(model, data, options, result) : LOGIT_OK,
                            result, out);
}

logit_status_t logit_nested_test(const logit_model_t *model, const logit_dataset_t *data,
                                 const logit_dataset_t *smaller, const logit_options_t *options,
                                 logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE(data);
    LG_REQUIRE(smaller);
    LG_CHECK(lg_options_check(options, "diagnose"));
    logit_result_t *result;
    LG_SCOPED_CONTEXT(context);
    LG_CHECK(lg_infer_context_start(model, data, options, &context));
    LG_CHECK(lg_result_new(&result));
    return lg_result_finish(lg_add_nested(&context, smaller, result), result, out);
}

logit_status_t logit_diagnostics(const logit_model_t *model, const logit_dataset_t *data,
                                 const logit_options_t *options, logit_table_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE(data);
    LG_CHECK(lg_options_check(options, "influence"));
    LG_CHECK(lg_need_risks(model, "a table of diagnostics"));
    LG_CHECK(lg_need_binary(model, "a table of residuals and influence"));
    if (model->mixed)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "leverage and influence are not available with a random intercept, where "
                       "rows share their group's effect; see the summary's table group_effects");
    LG_SCOPED_CONTEXT(context);
    LG_CHECK(lg_infer_context_start(model, data, options, &context));
    return lg_diagnose(&context, out);
}
