#include "infer/counterfactual.h"

#include "math/linalg.h"

logit_status_t lg_counterfactual_start(const lg_infer_context_t *context, int64_t n,
                                       int64_t n_settings, const lg_setting_t *settings,
                                       lg_counterfactual_t *counterfactual)
{
    *counterfactual = (lg_counterfactual_t){context, n, n_settings, settings};
    return LG_TAKE_ZEROED(&counterfactual->arena, counterfactual->variables,
                          context->design->formula.n_variables);
}

const lg_setting_t *lg_find_setting(int64_t count, const lg_setting_t *settings, int64_t name)
{
    for (int64_t m = 0; m < count; m++)
        if (settings[m].name == name) return &settings[m];
    return NULL;
}

static const char *text_of(const lg_counterfactual_t *counterfactual, int64_t name)
{
    const lg_setting_t *setting =
        lg_find_setting(counterfactual->n_settings, counterfactual->settings, name);
    return setting ? setting->text : NULL;
}

static bool is_constant(const lg_counterfactual_t *counterfactual, const lg_node_t *node)
{
    if (node->kind == LG_NODE_NAME) return text_of(counterfactual, node->slot);
    for (node = node->first; node; node = node->next)
        if (!is_constant(counterfactual, node)) return false;
    return true;
}

static logit_status_t repeat_text(lg_counterfactual_t *counterfactual, const lg_setting_t *setting,
                                  int64_t n, lg_series_t *out)
{
    const double number = lg_level_number(setting->text);
    double *numbers;
    if (isnan(number)) {
        out->factor = (lg_factor_t){NULL, 1, &setting->text};
        return LG_TAKE_ZEROED(&counterfactual->arena, out->factor.codes, n);
    }
    LG_CHECK(LG_TAKE(&counterfactual->arena, numbers, n));
    for (int64_t i = 0; i < n; i++) numbers[i] = number;
    out->numbers = numbers;
    return LOGIT_OK;
}

/* With no formula, name j is column j of the matrix. */
static logit_status_t gather(lg_counterfactual_t *counterfactual, lg_setting_t setting,
                             lg_series_t *out)
{
    const lg_infer_context_t *context = counterfactual->context;
    const lg_series_t *source = NULL;
    double *numbers;
    int32_t *codes;
    const logit_frame_t *frame =
        context->data->frame ? context->data->frame : context->data->coder.frame;
    if (frame) LG_CHECK(lg_frame_find(frame, out->name, &source));
    if (source && !source->numbers) {
        if (setting.shift != 0)
            return lg_fail(LOGIT_ERR_BAD_OPTION, "%.200s is not a number", out->name);
        LG_CHECK(LG_TAKE(&counterfactual->arena, codes, counterfactual->n));
        for (int64_t i = 0; i < counterfactual->n; i++)
            codes[i] =
                source->factor.codes[lg_given_row(context, setting.donors ? setting.donors[i] : i)];
        *out = *source;
        out->factor.codes = codes;
        return LOGIT_OK;
    }
    LG_CHECK(LG_TAKE(&counterfactual->arena, numbers, counterfactual->n));
    for (int64_t i = 0; i < counterfactual->n; i++) {
        const int64_t row = setting.donors ? setting.donors[i] : i;
        numbers[i] = setting.shift + (source ? source->numbers[lg_given_row(context, row)]
                                             : lg_rows_value(&context->rows, row, setting.name));
    }
    out->numbers = numbers;
    return LOGIT_OK;
}

static logit_status_t bind_names(lg_counterfactual_t *counterfactual, const lg_node_t *node,
                                 lg_scope_t *scope)
{
    for (const lg_node_t *child = node->first; child; child = child->next)
        LG_CHECK(bind_names(counterfactual, child, scope));
    if (node->kind != LG_NODE_NAME || scope->series[node->slot]) return LOGIT_OK;
    const lg_setting_t *setting =
        lg_find_setting(counterfactual->n_settings, counterfactual->settings, node->slot);
    lg_series_t *series;
    LG_CHECK(LG_TAKE(&counterfactual->arena, series, 1));
    const lg_design_t *design = counterfactual->context->design;
    const char *name = design->formula.names[node->slot].text;
    const lg_column_type_t *type = lg_dialect_type(&design->dialect, name);
    *series = (lg_series_t){name, .complete = true, .single = type && type->is_single};
    if (setting && setting->text) LG_CHECK(lg_check_seen(type, setting->text));
    scope->series[node->slot] = series;
    if (setting && setting->text)
        return repeat_text(counterfactual, setting, scope->frame->n_rows, series);
    return gather(counterfactual, setting ? *setting : (lg_setting_t){node->slot}, series);
}

logit_status_t lg_counterfactual_bind(lg_counterfactual_t *counterfactual, const lg_node_t *node,
                                      logit_frame_t *frame, lg_scope_t *out)
{
    const lg_design_t *design = counterfactual->context->design;
    *frame = (logit_frame_t){is_constant(counterfactual, node) ? 1 : counterfactual->n};
    *out = (lg_scope_t){frame, NULL, design->transforms};
    LG_CHECK(LG_TAKE_ZEROED(&counterfactual->arena, out->series, design->formula.n_names));
    return bind_names(counterfactual, node, out);
}

logit_status_t lg_counterfactual_set_level(lg_counterfactual_t *counterfactual, int64_t variable,
                                           int64_t level)
{
    double *number;
    LG_CHECK(LG_TAKE(&counterfactual->arena, number, 1));
    *number = (double)level;
    counterfactual->variables[variable] = (lg_values_t){number, 0};
    return LOGIT_OK;
}

static logit_status_t refuse_level(const lg_design_t *design, int64_t variable, const char *text)
{
    char list[LG_LIST_SIZE];
    lg_list_names(design->levels[variable].count, design->levels[variable].names, NULL, list);
    return lg_fail(LOGIT_ERR_BAD_OPTION, "%.150s has no level '%.100s'; its levels are %s",
                   design->formula.variables[variable].label, text, list);
}

static logit_status_t evaluate_levels(lg_counterfactual_t *counterfactual, const lg_scope_t *scope,
                                      int64_t variable, const double **out)
{
    const lg_design_t *design = counterfactual->context->design;
    lg_factor_t factor;
    double *level_of;
    LG_CHECK(lg_evaluate_factor(scope, design->formula.variables[variable].node,
                                &counterfactual->arena, &factor));
    LG_CHECK(LG_TAKE(&counterfactual->arena, level_of, factor.n_levels));
    for (int64_t k = 0; k < factor.n_levels; k++)
        level_of[k] = (double)lg_find_level(&design->levels[variable], factor.levels[k]);
    LG_CHECK(
        lg_factor_decode(scope->frame->n_rows, &factor, level_of, &counterfactual->arena, out));
    for (int64_t i = 0; i < scope->frame->n_rows; i++)
        if ((*out)[i] < 0) return refuse_level(design, variable, factor.levels[factor.codes[i]]);
    return LOGIT_OK;
}

static const lg_coder_t *coder_of(const lg_counterfactual_t *counterfactual)
{
    const logit_dataset_t *data = counterfactual->context->data;
    return data && data->coder.code ? &data->coder : NULL;
}

static logit_status_t refuse_value(const char *label)
{
    return lg_fail(LOGIT_ERR_BAD_OPTION, "%.200s is not a finite number at the values chosen",
                   label);
}

static logit_status_t evaluate_variable(lg_counterfactual_t *counterfactual, int64_t variable)
{
    const lg_design_t *design = counterfactual->context->design;
    const lg_variable_t *own = &design->formula.variables[variable];
    const char *text = text_of(counterfactual, lg_factor_name(design, variable));
    lg_values_t *values = &counterfactual->variables[variable];
    if (text) {
        const int64_t level = lg_find_level(&design->levels[variable], text);
        return level < 0 ? refuse_level(design, variable, text)
                         : lg_counterfactual_set_level(counterfactual, variable, level);
    }
    logit_frame_t frame;
    lg_scope_t scope;
    LG_CHECK(lg_counterfactual_bind(counterfactual, own->node, &frame, &scope));
    values->step = frame.n_rows > 1;
    const logit_status_t status =
        design->levels[variable].count
            ? evaluate_levels(counterfactual, &scope, variable, &values->at)
            : lg_evaluate_numbers(&scope, own->node, &counterfactual->arena, &values->at);
    /* A coder may have a use for a missing value. */
    const bool is_bad =
        status == LOGIT_OK && !coder_of(counterfactual) && !lg_all_finite(frame.n_rows, values->at);
    return is_bad || status == LOGIT_ERR_BAD_VALUE ? refuse_value(own->label) : status;
}

static logit_status_t variable_values(lg_counterfactual_t *counterfactual, int64_t variable,
                                      lg_values_t *out)
{
    if (!counterfactual->variables[variable].at)
        LG_CHECK(evaluate_variable(counterfactual, variable));
    *out = counterfactual->variables[variable];
    return LOGIT_OK;
}

static logit_status_t take_part(lg_counterfactual_t *counterfactual, int64_t variable, int64_t part,
                                lg_values_t *out)
{
    const lg_design_t *design = counterfactual->context->design;
    const bool is_factor = design->levels[variable].count;
    const lg_node_t *node = design->formula.variables[variable].node;
    double *own;
    LG_CHECK(variable_values(counterfactual, variable, out));
    if (!is_factor && !lg_is_call(node, LG_CALL_CURVE)) return LOGIT_OK;
    const int64_t n = out->step ? counterfactual->n : 1;
    LG_CHECK(LG_TAKE(&counterfactual->arena, own, n));
    for (int64_t i = 0; i < n; i++) own[i] = is_factor ? out->at[i] == (double)part : out->at[i];
    if (!is_factor) lg_curve_column(node, &design->transforms[node->slot], part, n, own);
    out->at = own;
    return LOGIT_OK;
}

static logit_status_t ask_coder(lg_counterfactual_t *counterfactual, const lg_coder_t *coder)
{
    const int64_t n = counterfactual->n;
    double *values;
    lg_values_t each;
    LG_CHECK(LG_TAKE(&counterfactual->arena, values, n * coder->frame->n_series));
    for (int64_t v = 0; v < coder->frame->n_series; v++) {
        LG_CHECK(variable_values(counterfactual, v, &each));
        for (int64_t i = 0; i < n; i++) values[v * n + i] = each.at[i * each.step];
    }
    LG_CHECK(LG_TAKE(&counterfactual->arena, counterfactual->coded, n * coder->design->p));
    if (!coder->code(coder->context, n, values, counterfactual->coded)) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_CANCELLED, "cancelled while coding rows");
}

logit_status_t lg_counterfactual_column(lg_counterfactual_t *counterfactual, int64_t column,
                                        int64_t without, lg_values_t *out)
{
    static const double one = 1;
    const lg_coder_t *coder = coder_of(counterfactual);
    if (coder) {
        if (!counterfactual->coded) LG_CHECK(ask_coder(counterfactual, coder));
        *out = (lg_values_t){counterfactual->coded + column * counterfactual->n,
                             counterfactual->n > 1};
        if (lg_all_finite(counterfactual->n, out->at)) return LOGIT_OK;
        return refuse_value(lg_coefficient_name(counterfactual->context, column));
    }
    const lg_design_t *design = counterfactual->context->design;
    const lg_term_t *term = &design->formula.terms[design->term_of[column]];
    int64_t parts[LG_MAX_INTERACTION];
    lg_design_parts(design, column, parts);
    *out = (lg_values_t){&one, 0};
    for (int k = 0; k < term->order; k++) {
        lg_values_t part;
        double *product;
        if (term->variables[k] == without) continue;
        LG_CHECK(take_part(counterfactual, term->variables[k], parts[k], &part));
        if (out->at == &one) {
            *out = part;
            continue;
        }
        const int64_t step = out->step | part.step, n = step ? counterfactual->n : 1;
        LG_CHECK(LG_TAKE(&counterfactual->arena, product, n));
        for (int64_t i = 0; i < n; i++)
            product[i] = out->at[i * out->step] * part.at[i * part.step];
        *out = (lg_values_t){product, step};
    }
    return LOGIT_OK;
}
