#include "io/model/model_file.h"
#include "model/limit.h"
#include "model/polytomous.h"

#include <math.h>
#include <string.h>

static void write_text_if_any(lg_json_t *json, const char *key, const char *text)
{
    if (text) lg_json_text(json, key, text);
}

static void write_levels(lg_json_t *json, const lg_design_t *design)
{
    int64_t n_written = 0;
    for (int64_t v = 0; v < design->formula.n_variables; v++) {
        const lg_levels_t *levels = &design->levels[v];
        if (!levels->count) continue;
        if (!n_written++) lg_json_open(json, "levels", '{');
        lg_json_texts(json, design->formula.variables[v].label, levels->count, levels->names);
    }
    if (n_written) lg_json_close(json, '}');
}

static void write_transform(lg_json_t *json, const lg_variable_t *call,
                            const lg_transform_t *learnt)
{
    if (learnt->knots.count) {
        lg_json_numbers(json, call->label, learnt->knots.count, learnt->knots.at);
        return;
    }
    lg_json_open(json, call->label, '{');
    if (lg_is_call(call->node, LG_CALL_SCALE)) {
        lg_json_number(json, "center", learnt->center);
        lg_json_number(json, "scale", learnt->scale);
    } else {
        lg_json_numbers(json, "alpha", lg_poly_degree(call->node), learnt->polynomials.alpha);
        lg_json_numbers(json, "norm2", lg_poly_degree(call->node) + 1, learnt->polynomials.norm2);
    }
    lg_json_close(json, '}');
}

static void write_transforms(lg_json_t *json, const char *member, const lg_design_t *design)
{
    int64_t n_written = 0;
    for (int64_t s = 0; s < design->formula.n_transforms; s++) {
        const lg_variable_t *transform = &design->formula.transforms[s];
        if (strcmp(lg_transform_member(transform->node), member) != 0) continue;
        if (!n_written++) lg_json_open(json, member, '{');
        write_transform(json, transform, &design->transforms[s]);
    }
    if (n_written) lg_json_close(json, '}');
}

static void write_terms(lg_json_t *json, const logit_model_t *model)
{
    const lg_design_t *design = model->design;
    if (design) {
        const lg_formula_t *formula = &design->formula;
        lg_json_text(json, "formula", formula->text);
        if (formula->has_dot) lg_json_texts(json, "columns", formula->n_dot, formula->dot);
        write_text_if_any(json, "event", design->event);
        write_text_if_any(json, "non_event", design->non_event);
        write_text_if_any(json, "offset", design->offset);
        write_levels(json, design);
        write_transforms(json, "knots", design);
        write_transforms(json, "polynomials", design);
        write_transforms(json, "scaling", design);
        lg_write_dialect(json, design);
    } else {
        lg_json_texts(json, "columns", model->p, model->predictors);
        if (!model->named) lg_json_flag(json, "named", false);
        write_text_if_any(json, "event", model->event);
        if (model->has_offset) lg_json_flag(json, "offset", true);
        lg_write_dialect(json, &(lg_design_t){.dialect = model->dialect});
    }
    if (!model->intercept && !model->n_thresholds && (!design || design->formula.intercept))
        lg_json_flag(json, "intercept", false);
}

static void write_row_columns(lg_json_t *json, const lg_design_t *design)
{
    write_text_if_any(json, "weights", design->weights);
    write_text_if_any(json, "trials", design->trials);
    write_text_if_any(json, "cluster", design->cluster);
    write_text_if_any(json, "strata", design->strata);
    write_text_if_any(json, "fpc", design->fpc);
    write_text_if_any(json, "lonely_psu", design->lonely_psu);
    write_text_if_any(json, "domain", design->domain);
    write_text_if_any(json, "subset", design->subset);
    if (design->n_outside) lg_json_integer(json, "n_outside", design->n_outside);
}

static void write_training(lg_json_t *json, const lg_design_t *design)
{
    write_row_columns(json, design);
    write_text_if_any(json, "time", design->time);
    lg_json_integer(json, "n_dropped", design->n_dropped);
    if (!design->n_gaps) return;
    lg_json_open(json, "missing", '{');
    for (int64_t k = 0; k < design->n_gaps; k++)
        lg_json_integer(json, design->gaps[k].column, design->gaps[k].n_missing);
    lg_json_close(json, '}');
}

static void write_fit(lg_json_t *json, const logit_model_t *model)
{
    lg_json_open(json, "fit", '{');
    lg_json_number(json, "level", model->level);
#define SAVE(name) lg_json_number(json, #name, model->statistics.name)
    LG_SAVED_STATISTICS(SAVE);
#undef SAVE
    lg_write_level_counts(json, model);
    lg_write_method(json, model);
    if (model->design) write_training(json, model->design);
    lg_json_close(json, '}');
}

static void write_penalty(lg_json_t *json, const logit_model_t *model)
{
    const lg_model_penalty_t *penalty = &model->penalty;
    lg_json_open(json, "penalty", '{');
    lg_json_number(json, "lambda", penalty->lambda);
    lg_json_number(json, "alpha", penalty->alpha);
    lg_json_flag(json, "standardize", penalty->standardize);
    lg_json_number(json, "objective", penalty->objective);
    if (penalty->factors) lg_json_numbers(json, "factors", model->p, penalty->factors);
    lg_json_close(json, '}');
}

/* Such a model has no "fit" to name its columns in. */
static void write_recalibration(lg_json_t *json, const logit_model_t *model)
{
    const lg_design_t *design = model->design;
    lg_json_open(json, "recalibration", '{');
    lg_json_number(json, "intercept", model->recalibration.intercept);
    lg_json_number(json, "slope", model->recalibration.slope);
    if (model->recalibration.shrunk) lg_json_flag(json, "shrunk", true);
    write_text_if_any(json, "rows", model->recalibration.rows);
    if (design) write_row_columns(json, design);
    if (design && design->weight_kind)
        lg_json_text(json, "weight_kind", lg_weight_kind_names[design->weight_kind]);
    lg_json_close(json, '}');
}

static void write_model(lg_json_t *json, const logit_model_t *model)
{
    lg_json_open(json, NULL, '{');
    lg_json_integer(json, "format", LG_MODEL_FORMAT);
    if (!lg_is_logit(model->family) || lg_is_polytomous(model)) {
        lg_json_text(json, "family", logit_model_family(model));
        lg_json_text(json, "link", model->family->link_name);
    }
    if (lg_is_polytomous(model))
        lg_json_texts(json, "outcome_levels", model->levels.count, model->levels.names);
    write_terms(json, model);
    lg_json_open(json, "coefficients", '{');
    for (int64_t j = 0; j < model->k; j++)
        lg_json_number(json, model->names[j], model->coefficients[j]);
    lg_json_close(json, '}');
    lg_write_relations(json, model);
    lg_write_limit(json, model);
    if (!isnan(model->statistics.n)) write_fit(json, model);
    lg_write_matched_sets(json, model);
    lg_write_random_intercepts(json, model);
    if (model->penalty.present) write_penalty(json, model);
    if (model->recalibration.present) write_recalibration(json, model);
    if (model->history) lg_write_descent(json, model);
    if (lg_is_pooled(model)) lg_write_pooling(json, model);
    if (lg_has_covariance(model)) lg_write_covariance(json, lg_finite_model(model));
    lg_write_moments(json, model);
    lg_write_selection(json, model);
    if (model->design) lg_write_case_mix(json, model->design);
    lg_json_close(json, '}');
}

logit_status_t logit_model_to_json(const logit_model_t *model, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    lg_text_t text = {0};
    write_model(&(lg_json_t){&text}, model);
    return lg_text_finish(&text, out);
}

logit_status_t logit_model_save(const logit_model_t *model, const char *path)
{
    LG_REQUIRE(path);
    char *json;
    LG_CHECK(logit_model_to_json(model, &json));
    const logit_status_t status = logit_write_file(path, json, (int64_t)strlen(json));
    lg_free(json);
    return status;
}
