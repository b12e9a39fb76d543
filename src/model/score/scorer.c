#include "model/score/equation.h"

#include "data/frame/dates.h"
#include "model/predict/levels.h"
#include "model/predict/mixed.h"
#include "model/predict/predict.h"

#include <liblogit/score.h>

enum { MOST_EQUATIONS = 200, UNKNOWN_TEXT = -1 };

struct logit_scorer {
    lg_equation_t equation;
    const char **names;
    lg_hash_map_t places; /* of those */
    logit_scale_t scale;
    double threshold;
};

/* What logit_score() was given. */
typedef struct {
    int64_t count;
    const char *const *names;
    const double *numbers;
    const char *const *texts;
} patient_t;

static logit_status_t prepare(const logit_model_t *model, const logit_options_t *options,
                              logit_scorer_t *scorer)
{
    lg_equation_t *equation = &scorer->equation;
    LG_CHECK(lg_equation_start(model, options, "a scorer", equation));
    LG_CHECK(lg_check_scale(model, scorer->scale));
    LG_CHECK(lg_risk_threshold(options, &scorer->threshold));
    LG_CHECK(
        lg_option_needs(options, LG_OPT_threshold, !lg_is_polytomous(model), "a binary outcome"));
    if (model->n_equations > MOST_EQUATIONS)
        return lg_fail(LOGIT_ERR_LIMIT, "a scorer takes up to %d classes", MOST_EQUATIONS);
    LG_CHECK(LG_TAKE(&equation->builder.arena, scorer->names, equation->n_inputs));
    for (int k = 0; k < equation->n_inputs; k++) scorer->names[k] = equation->inputs[k].name;
    return lg_hash_map_fill(&scorer->places, equation->n_inputs, scorer->names);
}

logit_status_t logit_scorer_new(const logit_model_t *model, logit_scale_t scale,
                                const logit_options_t *options, logit_scorer_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_CHECK(lg_options_check(options, "score"));
    logit_scorer_t *scorer;
    LG_CHECK(LG_NEW_ZEROED(scorer, 1));
    scorer->scale = scale;
    const logit_status_t status = prepare(model, options, scorer);
    if (status == LOGIT_OK)
        *out = scorer;
    else
        logit_scorer_free(scorer);
    return status;
}

void logit_scorer_free(logit_scorer_t *scorer)
{
    if (!scorer) return;
    lg_hash_map_free(&scorer->places);
    lg_equation_stop(&scorer->equation);
    lg_free(scorer);
}

int64_t logit_scorer_n_inputs(const logit_scorer_t *scorer)
{
    return scorer ? scorer->equation.n_inputs : 0;
}

const char *const *logit_scorer_inputs(const logit_scorer_t *scorer)
{
    return scorer ? scorer->names : NULL;
}

static logit_status_t refuse_level(const lg_input_t *input, const char *level)
{
    char list[LG_LIST_SIZE];
    lg_list_names(input->allowed.count, input->allowed.names, NULL, list);
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "%.100s is '%.100s', a level that the model has not seen; its levels are %s",
                   input->name, level, list);
}

static bool is_missing(const lg_input_t *input, lg_cell_t cell)
{
    const lg_code_t *code = lg_codes_find(input->codes, cell, NAN);
    return code ? code->is_missing : lg_cell_is_missing(cell);
}

static logit_status_t read_level(const lg_input_t *input, const char *text, double *out)
{
    const lg_cell_t cell = lg_cell_trim(lg_cell_of(text));
    const int64_t place = lg_hash_map_find(&input->places, cell.text, (size_t)cell.length);
    *out = place < 0 && is_missing(input, cell) ? NAN : (double)place;
    if (*out != UNKNOWN_TEXT || input->is_group) return LOGIT_OK;
    if (input->allowed.count) return refuse_level(input, text);
    for (int64_t k = 0; k < input->texts.count; k++)
        if (lg_same_but_for_case(text, input->texts.names[k], SIZE_MAX))
            return lg_fail(LOGIT_ERR_BAD_VALUE,
                           "%.100s is '%.100s', which differs from '%.100s' only in letter case",
                           input->name, text, input->texts.names[k]);
    return LOGIT_OK;
}

static logit_status_t read_text(const lg_input_t *input, const char *text, double *out)
{
    if (input->is_text) return read_level(input, text, out);
    *out = input->is_date ? lg_parse_date(text, input->date_format) : lg_level_number(text);
    if (input->whole_days) *out = floor(*out);
    if (!isnan(*out) || input->is_group || is_missing(input, lg_cell_trim(lg_cell_of(text))))
        return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE, "%.100s is '%.100s', which is not a %s", input->name, text,
                   input->is_date ? "date" : "number");
}

static logit_status_t read_value(const lg_input_t *input, const patient_t *patient, int64_t k,
                                 double *out)
{
    if (patient->texts && patient->texts[k]) {
        LG_CHECK(read_text(input, patient->texts[k], out));
    } else if (!isnan(*out = patient->numbers ? patient->numbers[k] : NAN) &&
               (input->is_text || input->is_date)) {
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       "%.100s is a %s, so give it as text, not as the number %g", input->name,
                       input->is_date ? "date" : "level", *out);
    }
    if (isinf(*out)) return lg_fail(LOGIT_ERR_BAD_VALUE, "%.100s is infinite", input->name);
    if (input->codes.count && !input->is_text && !input->is_date)
        lg_codes_blank(input->codes, 1, out);
    return LOGIT_OK;
}

/* As a frame's columns are found: in another letter case, if only one name fits. */
static logit_status_t read_other_case(const lg_input_t *input, const patient_t *patient,
                                      double *out)
{
    int64_t found = 0, n_found = 0;
    for (int64_t k = 0; k < patient->count; k++)
        if (lg_same_but_for_case(patient->names[k], input->name, SIZE_MAX)) found = k, n_found++;
    if (n_found == 1) return read_value(input, patient, found, out);
    return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN, "the model needs a value named '%.100s'", input->name);
}

/* A value that is not yet given is infinite, as no given one is. */
static logit_status_t read_named(const logit_scorer_t *scorer, const patient_t *patient,
                                 double *values)
{
    const lg_equation_t *equation = &scorer->equation;
    for (int j = 0; j < equation->n_inputs; j++) values[j] = INFINITY;
    for (int64_t k = 0; k < patient->count; k++) {
        const char *name = patient->names[k];
        if (!name)
            return lg_fail(LOGIT_ERR_ARGUMENT, "logit_score: names[%lld] is NULL", (long long)k);
        const bool in_place = k < equation->n_inputs && !strcmp(name, scorer->names[k]);
        const int64_t j = in_place ? k : lg_hash_map_find_text(&scorer->places, name);
        if (j < 0) continue;
        if (!isinf(values[j]))
            return lg_fail(LOGIT_ERR_ARGUMENT, "two values are named '%.100s'", name);
        LG_CHECK(read_value(&equation->inputs[j], patient, k, &values[j]));
    }
    for (int j = 0; j < equation->n_inputs; j++)
        if (isinf(values[j])) LG_CHECK(read_other_case(&equation->inputs[j], patient, &values[j]));
    return LOGIT_OK;
}

static logit_status_t read_patient(const logit_scorer_t *scorer, const patient_t *patient,
                                   double *values)
{
    const lg_equation_t *equation = &scorer->equation;
    if (patient->names && patient->count >= 0) return read_named(scorer, patient, values);
    if (patient->count != equation->n_inputs)
        return lg_fail(LOGIT_ERR_ARGUMENT, "the model takes %d values, not %lld",
                       equation->n_inputs, (long long)patient->count);
    for (int j = 0; j < equation->n_inputs; j++)
        LG_CHECK(read_value(&equation->inputs[j], patient, j, &values[j]));
    return LOGIT_OK;
}

/* Of a patient with no finite score. It is no failure if a value is missing, or aliasing is why. */
static logit_status_t explain(const lg_equation_t *equation, const double *values)
{
    bool misses = false;
    for (int j = 0; j < equation->n_inputs; j++) {
        const lg_input_t *input = &equation->inputs[j];
        char level[LG_NUMBER_SIZE];
        misses |= isnan(values[j]) && !input->is_group;
        if (input->is_text || !input->allowed.count || isnan(values[j])) continue;
        lg_format_exact(values[j], level);
        if (lg_find_level(&input->allowed, level) < 0) return refuse_level(input, level);
    }
    if (misses || isnan(lg_tree_value(equation->undetermined, values))) return LOGIT_OK;
    const lg_design_t *design = equation->design;
    const char *culprit = "the linear predictor";
    for (int64_t t = design->formula.n_terms; t--;) {
        const lg_term_t *term = &design->formula.terms[t];
        if (!isfinite(lg_tree_value(equation->terms[t], values)))
            culprit = term->order == 1 ? design->formula.variables[*term->variables].label
                                       : design->names[design->spans[t].first];
    }
    return lg_fail(LOGIT_ERR_BAD_VALUE, "%.200s is undefined or infinite at these values", culprit);
}

static const char *first_outside(const lg_equation_t *equation, const double *values)
{
    for (int j = 0; j < equation->n_inputs; j++)
        if (equation->inputs[j].range && lg_is_far_outside(equation->inputs[j].range, values[j]))
            return equation->inputs[j].name;
    return NULL;
}

static void apply_group(const lg_equation_t *equation, const double *values, double *eta)
{
    const double effect =
        equation->group_effect ? lg_tree_value(equation->group_effect, values) : NAN;
    if (isnan(effect))
        lg_apply_groups(equation->model, NULL, 1, eta);
    else
        *eta += effect;
}

logit_status_t logit_score(const logit_scorer_t *scorer, int64_t count, const char *const *names,
                           const double *numbers, const char *const *texts, double *out,
                           const char **outside)
{
    LG_REQUIRE(scorer);
    LG_REQUIRE(out);
    const lg_equation_t *equation = &scorer->equation;
    const logit_model_t *model = equation->model;
    double values[LG_MAX_INPUTS], eta[MOST_EQUATIONS];
    logit_status_t status =
        read_patient(scorer, &(patient_t){count, names, numbers, texts}, values);
    if (outside) *outside = status == LOGIT_OK ? first_outside(equation, values) : NULL;
    bool finite = status == LOGIT_OK;
    *eta = NAN;
    for (int64_t e = 0; finite && e < model->n_equations; e++)
        if (!(finite = isfinite(eta[e] = lg_tree_value(equation->eta[e], values))))
            status = explain(equation, values);
    if (!finite) *eta = NAN;
    if (finite && model->mixed) apply_group(equation, values, eta);
    if (lg_is_polytomous(model))
        lg_levels_from_eta(model, eta, 0, lg_level_scale(scorer->scale, out));
    else
        lg_predict_from_eta(model->family, 0, *eta,
                            lg_binary_scale(scorer->scale, scorer->threshold, out));
    return status;
}
