#include "base/os/files.h"
#include "data/dataset.h"
#include "io/model/model_file.h"

#include <math.h>
#include <string.h>

#define INTERCEPT "(Intercept)"
#define COMMON_MEMBERS                                                                             \
    "format formula columns offset intercept coefficients covariance fit penalty recalibration "   \
    "relations separation descent imputation matched_sets random_intercepts family link "          \
    "outcome_levels"

enum { PARSING = JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL };

static logit_status_t check_format(const json_t *file)
{
    double format = LG_MODEL_FORMAT;
    LG_CHECK(lg_member_number(file, "format", &format));
    if (format > LG_MODEL_FORMAT)
        return lg_damaged(
            "it is of format %g, and liblogit %s reads up to format %d; use a newer liblogit",
            format, LOGIT_VERSION, LG_MODEL_FORMAT);
    if (format < 1 || format != floor(format)) return lg_damaged("there is no format %g", format);
    if (!json_is_object(json_object_get(file, "coefficients")))
        return lg_damaged("it has no object \"coefficients\", so it is not a model");
    return lg_check_members(
        file,
        json_object_get(file, "formula") ? COMMON_MEMBERS
            " event non_event levels knots polynomials scaling reading moments selection case_mix"
                                         : COMMON_MEMBERS " named event reading");
}

/* With no formula, the predictors are "columns", or else the coefficients in the order written. */
static logit_status_t read_predictors(const json_t *file, lg_outcome_kind_t kind, lg_arena_t *arena,
                                      int64_t *p, const char *const **out)
{
    const json_t *columns = NULL, *value;
    json_t *coefficients = json_object_get(file, "coefficients");
    const char **names, *name;
    LG_CHECK(lg_member(file, "columns", JSON_ARRAY, &columns));
    if (columns) {
        LG_CHECK(lg_read_names(columns, "columns", arena, p, &names));
    } else if (kind != LG_BINARY) {
        return lg_damaged("the family %s needs a \"formula\" or \"columns\"",
                          lg_outcome_kind_names[kind]);
    } else {
        LG_CHECK(LG_TAKE(arena, names, (int64_t)json_object_size(coefficients)));
        *p = 0;
        json_object_foreach(coefficients, name, value)
        {
            if (strcmp(name, INTERCEPT) != 0) names[(*p)++] = name;
        }
    }
    return lg_copy_names(arena, *p, names, out);
}

/* Format 1 does not say whether x1, x2, ... were given as names, and took it that they were not. */
static logit_status_t read_named(const json_t *file, logit_model_t *model)
{
    bool are_defaults = model->p > 0;
    for (int64_t j = 0; j < model->p && are_defaults; j++) {
        char buffer[LG_DEFAULT_NAME_SIZE];
        are_defaults = !strcmp(model->predictors[j], lg_column_name(NULL, j, buffer));
    }
    model->named = !are_defaults || json_real_value(json_object_get(file, "format")) != 1;
    LG_CHECK(lg_member_flag(file, "named", &model->named));
    if (model->named || are_defaults) return LOGIT_OK;
    return lg_damaged("\"named\" is false, so the columns must be x1, x2, ... in order");
}

static logit_status_t refuse_stray(const json_t *coefficients, const logit_model_t *model)
{
    LG_SCOPED_MAP(known);
    LG_CHECK(lg_hash_map_fill(&known, model->k, model->names));
    char list[LG_LIST_SIZE];
    const json_t *value;
    const char *name;
    json_object_foreach((json_t *)coefficients, name, value)
    {
        if (lg_hash_map_find_text(&known, name) >= 0) continue;
        lg_list_names(model->k, model->names, NULL, list);
        return lg_damaged("'%.150s' has a coefficient, but is not a term (a factor needs its "
                          "\"levels\"); the terms are %s",
                          name, list);
    }
    return LOGIT_OK;
}

static logit_status_t read_coefficients(const json_t *coefficients, logit_model_t *model)
{
    LG_CHECK(refuse_stray(coefficients, model));
    for (int64_t j = 0; j < model->k; j++) {
        if (!json_object_get(coefficients, model->names[j]))
            return lg_damaged("the term '%.200s' has no coefficient", model->names[j]);
        LG_CHECK(lg_member_number(coefficients, model->names[j], &model->coefficients[j]));
    }
    return lg_check_thresholds(model);
}

static logit_status_t read_fit(const json_t *fit, logit_model_t *model)
{
#define LOAD(name) LG_CHECK(lg_member_number(fit, #name, &model->statistics.name))
    LG_SAVED_STATISTICS(LOAD);
#undef LOAD
    LG_CHECK(lg_read_method(fit, model));
    LG_CHECK(lg_member_number(fit, "level", &model->level));
    return model->level > 0 && model->level < 1 ? LOGIT_OK
                                                : lg_damaged("\"level\" must be between 0 and 1");
}

static logit_status_t read_penalty(const json_t *file, logit_model_t *model)
{
    const json_t *record = NULL, *list = NULL;
    lg_model_penalty_t *penalty = &model->penalty;
    LG_CHECK(lg_member(file, "penalty", JSON_OBJECT, &record));
    if (!record) return LOGIT_OK;
    *penalty = (lg_model_penalty_t){true, NAN, .objective = NAN};
    LG_CHECK(lg_check_members(record, "lambda alpha standardize objective factors"));
    LG_CHECK(lg_member_number(record, "lambda", &penalty->lambda));
    LG_CHECK(lg_member_number(record, "alpha", &penalty->alpha));
    LG_CHECK(lg_member_number(record, "objective", &penalty->objective));
    LG_CHECK(lg_member_flag(record, "standardize", &penalty->standardize));
    if (!(penalty->lambda >= 0 && penalty->alpha >= 0 && penalty->alpha <= 1))
        return lg_damaged("a penalty needs a \"lambda\" from 0 and an \"alpha\" from 0 to 1");
    LG_CHECK(lg_member(record, "factors", JSON_ARRAY, &list));
    if (!list) return LOGIT_OK;
    double *factors;
    LG_CHECK(LG_TAKE(&model->arena, factors, model->p));
    for (int64_t j = 0; j < model->p; j++) {
        const json_t *factor = json_array_get(list, (size_t)j);
        factors[j] = json_real_value(factor);
        if ((int64_t)json_array_size(list) != model->p || !json_is_real(factor) || factors[j] < 0)
            return lg_damaged("\"factors\" must have a number from 0 for each column");
    }
    penalty->factors = factors;
    return LOGIT_OK;
}

static logit_status_t read_recalibration(const json_t *file, logit_model_t *model)
{
    lg_recalibration_t *out = &model->recalibration;
    const json_t *record = NULL;
    LG_CHECK(lg_member(file, "recalibration", JSON_OBJECT, &record));
    if (!record) return LOGIT_OK;
    *out = (lg_recalibration_t){true, .intercept = 0, .slope = 1};
    LG_CHECK(lg_check_members(record,
                              "intercept slope shrunk rows weights weight_kind trials cluster "
                              "strata fpc lonely_psu domain subset n_outside"));
    LG_CHECK(lg_member_flag(record, "shrunk", &out->shrunk));
    LG_CHECK(lg_member_text(record, "rows", &model->arena, &out->rows));
    LG_CHECK(lg_member_number(record, "intercept", &out->intercept));
    return lg_member_number(record, "slope", &out->slope);
}

/* Either member may be left out: a family's first link is its default. */
static logit_status_t read_family(const json_t *file, logit_model_t *model)
{
    const char *name = "binomial", *link = NULL;
    LG_CHECK(lg_member_text(file, "family", &model->arena, &name));
    LG_CHECK(lg_member_text(file, "link", &model->arena, &link));
    const lg_family_id_t last =
        model->outcome_kind == LG_MULTINOMIAL ? LG_LOGIT : LG_N_FAMILIES - 1;
    if (model->outcome_kind != LG_BINARY) name = "binomial";
    for (lg_family_id_t id = LG_LOGIT; id <= last; id++) {
        model->family = lg_family(id);
        if (strcmp(name, model->family->name) != 0 ||
            (link && strcmp(link, model->family->link_name) != 0))
            continue;
        if (lg_is_logit(model->family) || !json_object_get(file, "separation")) return LOGIT_OK;
        return lg_damaged("\"separation\" goes only with the logit link");
    }
    return lg_damaged("\"family\" must be binomial or ordinal, with the \"link\" logit, probit or "
                      "cloglog; multinomial, with logit; or poisson, with log");
}

/* Makes a model with its terms, and no numbers yet. */
static logit_status_t read_terms(const json_t *file, logit_model_t **out)
{
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    const lg_design_t *design = NULL;
    const char *formula = NULL, *const * names;
    bool intercept = true, has_offset = false;
    int64_t p;
    lg_levels_t levels;
    lg_outcome_kind_t kind;
    LG_TRY(lg_read_outcome_levels(file, &arena, &levels, &kind));
    LG_TRY(lg_member_flag(file, "intercept", &intercept));
    LG_TRY(lg_member_text(file, "formula", &arena, &formula));
    if (formula) {
        LG_TRY(lg_read_design(file, formula, &design));
        p = design->p;
        names = design->names;
        intercept &=
            design->formula.intercept && design->formula.grouping.kind != LOGIT_MATCHED_SETS;
        has_offset = design->offset || design->formula.n_offsets;
    } else {
        LG_TRY(read_predictors(file, kind, &arena, &p, &names));
        LG_TRY(lg_member_flag(file, "offset", &has_offset));
    }
    LG_TRY(lg_model_new(p, intercept && kind != LG_ORDINAL, names, out));
    (*out)->has_offset = has_offset;
    (*out)->design = lg_design_retain(design);
    if (kind != LG_BINARY) LG_TRY(lg_lay_out_levels(file, kind, &levels, *out));
done:
    lg_design_release(design);
    lg_arena_free(&arena);
    return status;
}

/* Takes over `file`, which is NULL if parsing gave `error`. */
static logit_status_t read_model(json_t *file, const json_error_t *error, const char *source,
                                 logit_model_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    const json_t *fit = NULL, *covariance = NULL;
    if (!file)
        LG_TRY(lg_damaged("it is damaged, or is not JSON: line %d, column %d: %s", error->line,
                          error->column, error->text));
    LG_TRY(check_format(file));
    LG_TRY(read_terms(file, &model));
    LG_TRY(read_family(file, model));
    LG_TRY(lg_read_matched_sets(file, model));
    LG_TRY(lg_read_random_intercepts(file, model));
    if (!model->design) {
        LG_TRY(read_named(file, model));
        LG_TRY(lg_read_model_codes(file, model));
        LG_TRY(lg_member_text(file, "event", &model->arena, &model->event));
    }
    LG_TRY(read_coefficients(lg_finite_coefficients(file), model));
    LG_TRY(lg_read_relations(file, model));
    LG_TRY(lg_member(file, "fit", JSON_OBJECT, &fit));
    LG_TRY(read_fit(fit, model));
    LG_TRY(read_penalty(file, model));
    LG_TRY(read_recalibration(file, model));
    LG_TRY(lg_read_descent(file, model));
    LG_TRY(lg_read_selection(file, model));
    LG_TRY(lg_member(file, "covariance", JSON_OBJECT, &covariance));
    LG_TRY(lg_read_covariance(covariance, model));
    LG_TRY(lg_read_limit(file, model));
    LG_TRY(lg_read_pooling(file, model));
    LG_TRY(lg_read_moments(file, model));
    *out = model;
    model = NULL;
done:
    logit_model_free(model);
    json_decref(file);
    if (status == LOGIT_OK || status == LOGIT_ERR_MEMORY) return status;
    return lg_damaged("cannot load %.200s: %s", source, logit_last_error());
}

logit_status_t logit_model_from_json(const char *json, int64_t size, logit_model_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(json);
    if (size < 0) return lg_fail(LOGIT_ERR_ARGUMENT, "the size is %lld", (long long)size);
    json_error_t error = {0};
    void *host = lg_json_start_parsing();
    json_t *file = json_loadb(json, (size_t)size, PARSING, &error);
    LG_CHECK(lg_json_stop_parsing(host, file));
    return read_model(file, &error, "the model", out);
}

typedef struct {
    int file, error;
} input_t;

static size_t read_some(void *buffer, size_t size, void *context)
{
    input_t *input = context;
    int64_t got;
    input->error = lg_file_read(input->file, -1, (int64_t)size, buffer, &got);
    return (size_t)got;
}

logit_status_t logit_model_load(const char *path, logit_model_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(path);
    input_t input;
    if ((input.error = lg_file_open(path, &input.file)))
        return lg_damaged("cannot open the model '%.500s': %s", path, lg_error_text(input.error));
    json_error_t error = {0};
    void *host = lg_json_start_parsing();
    json_t *file = json_load_callback(read_some, &input, PARSING, &error);
    const logit_status_t status = lg_json_stop_parsing(host, file);
    lg_file_close(input.file);
    LG_CHECK(status);
    if (!file && input.error)
        return lg_damaged("cannot read the model '%.500s': %s", path, lg_error_text(input.error));
    return read_model(file, &error, path, out);
}
