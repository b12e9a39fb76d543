#include "io/model_file.h"

#include <math.h>
#include <string.h>

static json_t *text_list(int64_t count, const char *const *texts)
{
    json_t *list = json_array();
    for (int64_t k = 0; k < count; k++) list = lg_json_append(list, json_string(texts[k]));
    return list;
}

static json_t *square_matrix(int64_t k, const double *values)
{
    json_t *rows = json_array();
    for (int64_t j = 0; j < k; j++) rows = lg_json_append(rows, lg_json_numbers(k, values + j * k));
    return rows;
}

static json_t *with_text(json_t *object, const char *key, const char *text)
{
    return text ? lg_json_set(object, key, json_string(text)) : object;
}

static json_t *with_unless_empty(json_t *object, const char *key, json_t *members)
{
    if (!members || json_object_size(members)) return lg_json_set(object, key, members);
    json_decref(members);
    return object;
}

static json_t *with_learnt(json_t *file, const lg_design_t *design)
{
    const lg_formula_t *formula = &design->formula;
    json_t *levels = json_object(), *knots = json_object(), *scaling = json_object();
    for (int64_t v = 0; v < formula->n_variables; v++)
        if (design->levels[v].count)
            levels = lg_json_set(levels, formula->variables[v].label,
                                 text_list(design->levels[v].count, design->levels[v].names));
    for (int64_t s = 0; s < formula->n_transforms; s++) {
        const lg_transform_t *learnt = &design->transforms[s];
        const char *label = formula->transforms[s].label;
        if (learnt->knots.count)
            knots =
                lg_json_set(knots, label, lg_json_numbers(learnt->knots.count, learnt->knots.at));
        else
            scaling = lg_json_set(
                scaling, label,
                json_pack("{s:f,s:f}", "center", learnt->center, "scale", learnt->scale));
    }
    file = with_unless_empty(file, "levels", levels);
    file = with_unless_empty(file, "knots", knots);
    return with_unless_empty(file, "scaling", scaling);
}

static json_t *with_terms(json_t *file, const logit_model_t *model)
{
    const lg_design_t *design = model->design;
    if (design) {
        const lg_formula_t *formula = &design->formula;
        file = with_text(file, "formula", formula->text);
        if (formula->has_dot)
            file = lg_json_set(file, "columns", text_list(formula->n_dot, formula->dot));
        file = with_text(with_text(file, "event", design->event), "non_event", design->non_event);
        file = with_learnt(with_text(file, "offset", design->offset), design);
    } else {
        file = lg_json_set(file, "columns", text_list(model->p, model->names + model->intercept));
        if (model->has_offset) file = lg_json_set(file, "offset", json_true());
    }
    const bool intercept_expected = !design || design->formula.intercept;
    return intercept_expected && !model->intercept ? lg_json_set(file, "intercept", json_false())
                                                   : file;
}

static json_t *fit_record(const logit_model_t *model)
{
    const lg_design_t *design = model->design;
    json_t *fit = lg_json_set(json_object(), "level", lg_json_number(model->level));
#define SAVE(name) fit = lg_json_set(fit, #name, lg_json_number(model->statistics.name))
    LG_SAVED_STATISTICS(SAVE);
#undef SAVE
    fit = lg_with_method(fit, model);
    if (!design) return fit;
    fit = with_text(with_text(fit, "weights", design->weights), "trials", design->trials);
    fit = lg_json_set(fit, "n_dropped", json_integer(design->n_dropped));
    json_t *missing = json_object();
    for (int64_t k = 0; k < design->n_gaps; k++)
        missing =
            lg_json_set(missing, design->gaps[k].column, json_integer(design->gaps[k].n_missing));
    return with_unless_empty(fit, "missing", missing);
}

static json_t *penalty_record(const logit_model_t *model)
{
    const lg_model_penalty_t *penalty = &model->penalty;
    json_t *record = json_pack("{s:f,s:f,s:b}", "lambda", penalty->lambda, "alpha", penalty->alpha,
                               "standardize", penalty->standardize);
    record = lg_json_set(record, "objective", lg_json_number(penalty->objective));
    return penalty->factors
               ? lg_json_set(record, "factors", lg_json_numbers(model->p, penalty->factors))
               : record;
}

static json_t *model_document(const logit_model_t *model)
{
    const int64_t k = model->k;
    json_t *file = with_terms(json_pack("{s:i}", "format", LG_MODEL_FORMAT), model);
    json_t *coefficients = json_object();
    for (int64_t j = 0; j < k; j++)
        coefficients =
            lg_json_set(coefficients, model->names[j], lg_json_number(model->coefficients[j]));
    file = lg_json_set(file, "coefficients", coefficients);
    if (!isnan(model->statistics.n)) file = lg_json_set(file, "fit", fit_record(model));
    if (model->penalty.present) file = lg_json_set(file, "penalty", penalty_record(model));
    if (model->history) file = lg_json_set(file, "descent", lg_descent_record(model));
    if (!model->covariance) return file;
    json_t *covariance = lg_json_set(json_object(), "terms", text_list(k, model->names));
    covariance = lg_json_set(covariance, "matrix", square_matrix(k, model->covariance));
    covariance = lg_json_set(covariance, "root", square_matrix(k, model->covariance_root));
    return lg_json_set(file, "covariance", covariance);
}

logit_status_t logit_model_to_json(const logit_model_t *model, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    lg_text_t text = {0};
    lg_json_write(model_document(model), &text);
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
