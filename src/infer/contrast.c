#include "infer/contrast.h"

#include "infer/analyses.h"
#include "infer/effect_table.h"
#include "infer/limit.h"
#include "infer/terms.h"
#include "math/linalg.h"
#include "solve/mle/profile.h"

#include <string.h>

enum { MAX_CONTRASTS = 10000 };

static bool changed_terms_mention(const lg_contrasts_t *job, int64_t name)
{
    const lg_design_t *design = job->context->design;
    for (int64_t m = 0; m < job->changed.count; m++)
        if (lg_term_mentions(design, design->term_of[job->changed.columns[m]], name)) return true;
    return false;
}

/* Whether a step in the name has the same effect from any start. */
static bool is_linear(const lg_design_t *design, int64_t name)
{
    for (int64_t t = 0; t < design->formula.n_terms; t++) {
        const lg_term_t *term = &design->formula.terms[t];
        int uses = 0;
        for (int k = 0; k < term->order; k++) {
            const lg_node_t *node = design->formula.variables[term->variables[k]].node;
            if (!lg_mentions(node, name)) continue;
            if (lg_is_call(node, LG_CALL_SCALE)) node = node->arguments[0];
            if (node->kind != LG_NODE_NAME || uses++) return false;
        }
    }
    return true;
}

static bool meets_another_change(const lg_contrasts_t *job, int64_t change)
{
    const lg_design_t *design = job->context->design;
    const lg_setting_t *to = job->pair.to;
    for (int64_t t = 0; t < design->formula.n_terms; t++)
        for (int64_t m = 0; m < job->pair.n_changed; m++)
            if (m != change && lg_term_mentions(design, t, to[m].name) &&
                lg_term_mentions(design, t, to[change].name))
                return true;
    return false;
}

static logit_status_t start_steps_at_zero(lg_contrasts_t *job)
{
    lg_infer_context_t *context = job->context;
    for (int64_t m = 0; m < job->pair.n_changed; m++) {
        lg_setting_t *to = &job->pair.to[m];
        const char *name = context->design->formula.names[to->name].text;
        if (to->text) continue;
        if (!is_linear(context->design, to->name) || meets_another_change(job, m))
            return lg_fail(LOGIT_ERR_BAD_OPTION,
                           "the effect of a step in %.100s depends on where it starts; give both "
                           "values, as in %.100s=75:55, or the start in option 'at'",
                           name, name);
        job->pair.from[m].text = "0";
        LG_CHECK(lg_level_of_number(to->shift, &context->arena, &to->text));
    }
    return LOGIT_OK;
}

static logit_status_t add_columns(const lg_contrasts_t *job, const lg_setting_t *settings,
                                  double sign, double *gradient)
{
    LG_SCOPED_COUNTERFACTUAL(counterfactual);
    LG_CHECK(lg_counterfactual_start(job->context, 1, job->pair.count, settings, &counterfactual));
    for (const int64_t *j = job->changed.columns; j < job->changed.columns + job->changed.count;
         j++) {
        lg_values_t values;
        LG_CHECK(lg_counterfactual_column(&counterfactual, *j, -1, &values));
        gradient[*j + 1] += sign * *values.at;
    }
    return LOGIT_OK;
}

/* Such as "age=75:55 at sex=male". */
static logit_status_t make_label(const lg_contrasts_t *job, const char **out)
{
    lg_text_t text = {0};
    const char *joint = " at ";
    lg_text_add(&text, job->text);
    for (int64_t m = job->pair.n_changed; m < job->pair.count; m++) {
        const lg_setting_t *setting = &job->pair.to[m];
        if (!changed_terms_mention(job, setting->name)) continue;
        lg_text_printf(&text, "%s%s=%s", joint,
                       job->context->design->formula.names[setting->name].text, setting->text);
        joint = ", ";
    }
    return lg_text_keep(&text, &job->context->arena, out);
}

/* The model's profile of one coefficient serves any multiple of it, but its limits only at the
 * model's level. */
static void take_stored_profile(const lg_contrasts_t *job, lg_contrast_t *contrast)
{
    const lg_infer_context_t *context = job->context;
    double weight;
    const lg_profile_t *stored =
        lg_sole_profile(context, &job->changed, contrast->weights, &weight);
    lg_profile_t *out = &contrast->effect.profile;
    *out = (lg_profile_t){NAN, NAN, stored ? stored->chi2 : NAN};
    contrast->effect.profiled = true;
    contrast->needs_profile = !stored || context->level != context->model->level;
    if (contrast->needs_profile) return;
    out->low = weight * (weight > 0 ? stored->low : stored->high);
    out->high = weight * (weight > 0 ? stored->high : stored->low);
}

/* `change` is that in the columns, by slot. */
static logit_status_t add_in_equation(lg_contrasts_t *job, const char *label, const double *change,
                                      int64_t equation)
{
    lg_infer_context_t *context = job->context;
    const logit_model_t *model = context->model;
    lg_effect_t effect;
    lg_contrast_t contrast = {label, label + strlen(job->text)};
    lg_estimate_t *estimate = &contrast.effect.difference;
    if (job->count == MAX_CONTRASTS)
        return lg_fail(LOGIT_ERR_LIMIT,
                       "there are over %d contrasts; fix some factors with option 'at'",
                       MAX_CONTRASTS);
    if (model->outcome_kind == LG_MULTINOMIAL)
        contrast.outcome = model->levels.names[lg_level_of_equation(model, equation)];
    LG_CHECK(lg_effect_new(context, &context->arena, &effect));
    memcpy(effect.gradient + equation * context->width, change,
           (size_t)context->width * sizeof *change);
    effect.value = lg_dot(context->n_slots, effect.gradient, context->slots);
    contrast.weights = effect.gradient;
    *estimate = lg_delta_method(context, &job->changed, &effect);
    if (context->model->limit)
        LG_CHECK(
            lg_contrast_at_limit(context, effect.gradient, estimate, &contrast.effect.profile));
    if (context->model->method.profile && isfinite(estimate->value) && estimate->std_error > 0)
        take_stored_profile(job, &contrast);
    contrast.effect.log_ratio = *estimate;
    contrast.effect.ratio_error = contrast.effect.error =
        lg_combination_error(context->model, effect.gradient, estimate->std_error);
    contrast.effect.profiled |= isinf(estimate->value);
    LG_CHECK(LG_GROW(&context->arena, job->contrasts, job->count));
    job->contrasts[job->count++] = contrast;
    return LOGIT_OK;
}

static logit_status_t add_contrast(lg_contrasts_t *job)
{
    const lg_infer_context_t *context = job->context;
    const int64_t n_equations = context->model->n_equations;
    LG_SCOPED_ARENA(arena);
    const char *label;
    double *change;
    int64_t number;
    LG_CHECK(make_label(job, &label));
    LG_CHECK(lg_hash_map_add_text(&job->labels, label, &number));
    if (number * n_equations < job->count) return LOGIT_OK;
    LG_CHECK(LG_TAKE_ZEROED(&arena, change, context->width));
    LG_CHECK(add_columns(job, job->pair.to, 1, change));
    LG_CHECK(add_columns(job, job->pair.from, -1, change));
    for (int64_t e = 0; e < n_equations; e++) LG_CHECK(add_in_equation(job, label, change, e));
    return LOGIT_OK;
}

/* The variables that the changed ones interact with need values. A factor takes each in turn. */
static logit_status_t fix_partners(lg_contrasts_t *job, int64_t name)
{
    const lg_design_t *design = job->context->design;
    lg_setting_pair_t *pair = &job->pair;
    while (name < design->formula.n_names &&
           (lg_find_setting(pair->count, pair->to, name) || !changed_terms_mention(job, name)))
        name++;
    if (name == design->formula.n_names) return add_contrast(job);
    const lg_levels_t *levels = lg_levels_of_name(design, name);
    if (!levels)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "the %s for %.200s depends on %.200s; give that a value in option 'at'",
                       lg_is_logit(job->context->model->family) ? "odds ratio" : "contrast",
                       job->text, design->formula.names[name].text);
    const int64_t at = pair->count++;
    for (int64_t k = 0; k < levels->count; k++) {
        pair->to[at] = pair->from[at] = (lg_setting_t){name, levels->names[k]};
        LG_CHECK(fix_partners(job, name + 1));
    }
    pair->count--;
    return LOGIT_OK;
}

logit_status_t lg_contrasts_add(lg_contrasts_t *job, const char *text, lg_setting_pair_t pair)
{
    lg_infer_context_t *context = job->context;
    job->text = text, job->pair = pair;
    LG_CHECK(start_steps_at_zero(job));
    LG_CHECK(lg_find_changed_columns(context, job->pair.n_changed, job->pair.to, &context->arena,
                                     &job->changed));
    for (int64_t m = 0; m < job->changed.count; m++)
        if (lg_is_aliased(context, job->changed.columns[m]))
            LG_CHECK(lg_need_estimability(context, "a contrast through an aliased term"));
    return fix_partners(job, 0);
}

logit_status_t lg_contrasts_profile(lg_contrasts_t *job, logit_result_t *result)
{
    lg_infer_context_t *context = job->context;
    const logit_model_t *model = context->model;
    int64_t count = 0, *rows;
    double *weights;
    lg_profiles_t found;
    LG_CHECK(LG_TAKE(&context->arena, rows, job->count));
    for (int64_t row = 0; row < job->count; row++)
        if (job->contrasts[row].needs_profile) rows[count++] = row;
    if (count && !context->data)
        lg_result_note(result,
                       "Some limits are undefined: the model holds only the profile of each "
                       "coefficient, at its own level. Give the data that it was fitted to.");
    if (!count || !context->data) return LOGIT_OK;
    LG_CHECK(lg_need_optimum(context, "the profile of a contrast"));
    const int64_t width = context->optimum->state->basis.width;
    LG_CHECK(LG_TAKE_ZEROED(&context->arena, weights, count * width));
    for (int64_t m = 0; m < count; m++)
        for (int64_t j = model->n_thresholds; j < model->k; j++)
            weights[m * width + lg_parameter_of(model, j)] =
                job->contrasts[rows[m]].weights[lg_slot_of(model, j)];
    LG_CHECK(lg_profile_combinations(context->optimum, &context->optima, context->critical, count,
                                     weights, &found));
    for (int64_t m = 0; m < count; m++)
        job->contrasts[rows[m]].effect.profile =
            (lg_profile_t){found.low[m], found.high[m], found.chi2[m]};
    return LOGIT_OK;
}

logit_status_t lg_need_ratios(const logit_model_t *model, const char *what)
{
    if (model->outcome_kind == LG_MULTINOMIAL)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "%s does not apply to a multinomial model, which has a ratio for each class",
                       what);
    if (lg_is_logit(model->family) || !model->family->binomial) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION, "%s needs odds or risk ratios, and the %s link has none",
                   what, model->family->link_name);
}

static const char *title_of(const logit_model_t *model)
{
    return model->method.profile ? "Contrasts, with profile intervals:"
           : model->limit        ? "Contrasts, with Wald intervals, or a profile limit if infinite:"
                                 : "Contrasts, with Wald intervals:";
}

logit_status_t lg_add_contrasts(lg_infer_context_t *context, logit_result_t *result)
{
    const char *const *texts;
    const int64_t count = lg_option_names(context->options, LG_OPT_contrast, &texts);
    logit_status_t status = LOGIT_OK;
    lg_contrasts_t job = {context};
    const lg_family_t *family = context->model->family;
    const int groups = LG_WITH_TEST | LG_WITH_ODDS_RATIO |
                       (family->binomial ? 0 : LG_WITH_RISK_RATIO) |
                       (context->model->outcome_kind == LG_MULTINOMIAL ? LG_WITH_OUTCOME : 0);
    LG_TRY(lg_need_covariance(context, "option 'contrast'"));
    for (int64_t m = 0; m < count; m++) {
        lg_setting_pair_t pair;
        LG_TRY(lg_read_pair(context, LG_OPT_contrast, texts[m], &pair));
        LG_TRY(lg_contrasts_add(&job, texts[m], pair));
    }
    LG_TRY(lg_contrasts_profile(&job, result));
    logit_table_t *table =
        lg_new_effects(context, result, "contrasts", "contrast", groups, job.count);
    LG_TRY(LG_GOT(table));
    for (int64_t row = 0; row < job.count; row++) {
        LG_TRY(lg_name_effect(table, row, job.contrasts[row].outcome, job.contrasts[row].label));
        lg_set_effect(context, table, row, job.contrasts[row].effect);
    }
    lg_result_show(result, title_of(context->model),
                   lg_is_logit(family) ? "contrast p_value odds_ratio or_low or_high"
                   : family->binomial  ? "contrast estimate std_error p_value ci_low ci_high"
                                       : "contrast p_value risk_ratio rr_low rr_high");
    if (family->binomial && !lg_is_logit(family))
        lg_result_say(result, "These are differences on the %s scale, not log odds ratios.",
                      family->link_name);
    if (context->model->outcome_kind == LG_MULTINOMIAL)
        lg_result_say(result, "Each is of the odds of its class against %s.",
                      context->model->levels.names[0]);
    else if (context->model->n_thresholds && lg_is_logit(family))
        lg_result_say(result, "Each is of the odds of a higher level, and is common to all cuts.");
    lg_note_undefined(table, "it rests on an aliased term", result);
done:
    lg_hash_map_free(&job.labels);
    return status;
}
