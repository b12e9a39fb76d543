/* Rebuilding a design from a model file, which stands in for the training rows. */
#include "io/model/model_file.h"

#include <math.h>
#include <string.h>

/* An entry that nothing looked up is misspelt, or is left over from another formula. */
static logit_status_t check_all_used(const json_t *entries, const char *member, int64_t count,
                                     const lg_variable_t *variables, int64_t n_used)
{
    if ((int64_t)json_object_size(entries) == n_used) return LOGIT_OK;
    const char **labels;
    char list[LG_LIST_SIZE];
    LG_CHECK(LG_NEW(labels, count));
    for (int64_t k = 0; k < count; k++) labels[k] = variables[k].label;
    lg_list_names(count, labels, NULL, list);
    lg_free(labels);
    return lg_damaged("\"%s\" has an entry that the formula does not use%s%s", member,
                      count ? "; its own spellings are " : "", list);
}

static logit_status_t read_levels(const json_t *file, lg_design_t *design)
{
    const lg_formula_t *formula = &design->formula;
    const json_t *entries = NULL;
    int64_t n_used = 0;
    LG_CHECK(lg_member(file, "levels", JSON_OBJECT, &entries));
    for (int64_t v = 0; v < formula->n_variables; v++) {
        const lg_variable_t *variable = &formula->variables[v];
        lg_levels_t *levels = &design->levels[v];
        const json_t *list = NULL;
        LG_CHECK(lg_member(entries, variable->label, JSON_ARRAY, &list));
        n_used += list != NULL;
        if (list && variable->node->type == LG_TYPE_NUMBER)
            return lg_damaged("%.200s is a number, so it has no levels", variable->label);
        LG_CHECK(list ? lg_read_names(list, variable->label, &design->arena, &levels->count,
                                      &levels->names)
                      : lg_take_given_levels(design, v));
        if (!list) LG_CHECK(lg_check_distinct(variable->label, levels->count, levels->names));
        if (levels->count < 2 && (list || variable->node->type == LG_TYPE_FACTOR))
            return lg_damaged(
                "\"levels\" must list two or more for %.200s, with the reference first",
                variable->label);
    }
    return check_all_used(entries, "levels", formula->n_variables, formula->variables, n_used);
}

/* Whether the list is that many numbers. */
static bool read_numbers(const json_t *list, size_t count, double *out)
{
    for (size_t k = 0; k < count; k++) {
        if (!json_is_real(json_array_get(list, k))) return false;
        out[k] = json_real_value(json_array_get(list, k));
    }
    return json_array_size(list) == count;
}

static logit_status_t read_knots(const json_t *list, const lg_variable_t *call, lg_knots_t *out)
{
    const int fewest = lg_is_curve(call->node, LG_NS) ? out->count : LG_MIN_KNOTS,
              most = lg_is_curve(call->node, LG_NS) ? out->count : LG_MAX_KNOTS;
    const size_t count = json_array_size(list);
    bool fits =
        count >= (size_t)fewest && count <= (size_t)most && read_numbers(list, count, out->at);
    for (size_t k = 1; fits && k < count; k++) fits = out->at[k] > out->at[k - 1];
    out->count = fits ? (int)count : 0;
    return fits ? LOGIT_OK
                : lg_damaged("\"knots\" must list %d to %d increasing numbers for %.200s", fewest,
                             most, call->label);
}

static logit_status_t read_polynomials(const json_t *entry, const lg_variable_t *call,
                                       lg_polynomials_t *out)
{
    const size_t degree = (size_t)lg_poly_degree(call->node);
    if (json_is_object(entry)) LG_CHECK(lg_check_members(entry, "alpha norm2"));
    bool fits = read_numbers(json_object_get(entry, "alpha"), degree, out->alpha) &&
                read_numbers(json_object_get(entry, "norm2"), degree + 1, out->norm2);
    for (size_t k = 0; k <= degree; k++) fits &= out->norm2[k] > 0;
    return fits
               ? LOGIT_OK
               : lg_damaged("\"polynomials\" must give %d of \"alpha\", and one more of a positive "
                            "\"norm2\", for %.200s",
                            (int)degree, call->label);
}

static logit_status_t read_scaling(const json_t *entry, const char *label, lg_transform_t *out)
{
    if (json_is_object(entry)) LG_CHECK(lg_check_members(entry, "center scale"));
    LG_CHECK(lg_member_number(entry, "center", &out->center));
    LG_CHECK(lg_member_number(entry, "scale", &out->scale));
    if (!isnan(out->center) && !isnan(out->scale) && out->scale != 0) return LOGIT_OK;
    return lg_damaged(
        "\"scaling\" must give a \"center\", and a \"scale\" that is not 0, for %.200s", label);
}

const char *lg_transform_member(const lg_node_t *call)
{
    if (lg_is_call(call, LG_CALL_SCALE)) return "scaling";
    return !lg_is_curve(call, LG_POLY)            ? "knots"
           : lg_argument_flag(call, "raw", false) ? ""
                                                  : "polynomials";
}

static logit_status_t read_transforms(const json_t *file, const char *member, lg_design_t *design)
{
    const lg_formula_t *formula = &design->formula;
    const json_t *entries = NULL;
    int64_t n_used = 0;
    LG_CHECK(lg_member(file, member, JSON_OBJECT, &entries));
    for (int64_t s = 0; s < formula->n_transforms; s++) {
        const lg_variable_t *transform = &formula->transforms[s];
        if (strcmp(lg_transform_member(transform->node), member) != 0) continue;
        const json_t *entry = json_object_get(entries, transform->label);
        lg_transform_t *out = &design->transforms[s];
        n_used += entry != NULL;
        if (lg_transform_is_given(transform->node, out) && !entry) continue;
        LG_CHECK(lg_is_call(transform->node, LG_CALL_SCALE)
                     ? read_scaling(entry, transform->label, out)
                 : lg_is_curve(transform->node, LG_POLY)
                     ? read_polynomials(entry, transform, &out->polynomials)
                     : read_knots(entry, transform, &out->knots));
    }
    return check_all_used(entries, member, formula->n_transforms, formula->transforms, n_used);
}

static logit_status_t read_row_columns(const json_t *record, lg_design_t *design)
{
    const char *kind = json_string_value(json_object_get(record, "weight_kind"));
    for (int k = 0; kind && k < LG_COUNT(lg_weight_kind_names); k++)
        if (!strcmp(kind, lg_weight_kind_names[k])) design->weight_kind = (lg_weight_kind_t)k;
    LG_CHECK(lg_member_text(record, "weights", &design->arena, &design->weights));
    LG_CHECK(lg_member_text(record, "trials", &design->arena, &design->trials));
    LG_CHECK(lg_member_text(record, "strata", &design->arena, &design->strata));
    LG_CHECK(lg_member_text(record, "fpc", &design->arena, &design->fpc));
    LG_CHECK(lg_member_text(record, "lonely_psu", &design->arena, &design->lonely_psu));
    LG_CHECK(lg_member_text(record, "domain", &design->arena, &design->domain));
    LG_CHECK(lg_member_text(record, "subset", &design->arena, &design->subset));
    LG_CHECK(lg_member_count(record, "n_outside", LG_LARGEST_COUNT, &design->n_outside));
    return lg_member_text(record, "cluster", &design->arena, &design->cluster);
}

static logit_status_t read_training(const json_t *file, lg_design_t *design)
{
    lg_arena_t *arena = &design->arena;
    const json_t *fit = NULL, *missing = NULL, *value;
    const char *column;
    LG_CHECK(lg_member_text(file, "event", arena, &design->event));
    LG_CHECK(lg_member_text(file, "non_event", arena, &design->non_event));
    LG_CHECK(lg_member(file, "fit", JSON_OBJECT, &fit));
    LG_CHECK(read_row_columns(fit ? fit : json_object_get(file, "recalibration"), design));
    LG_CHECK(lg_member_text(fit, "time", &design->arena, &design->time));
    LG_CHECK(lg_member_count(fit, "n_dropped", LG_LARGEST_COUNT, &design->n_dropped));
    LG_CHECK(lg_member(fit, "missing", JSON_OBJECT, &missing));
    LG_CHECK(LG_TAKE_ZEROED(arena, design->gaps, (int64_t)json_object_size(missing)));
    json_object_foreach((json_t *)missing, column, value)
    {
        lg_missing_count_t *gap = &design->gaps[design->n_gaps++];
        LG_CHECK(LG_GOT(gap->column = lg_arena_copy(arena, column)));
        LG_CHECK(lg_member_count(missing, column, LG_LARGEST_COUNT, &gap->n_missing));
    }
    return LOGIT_OK;
}

logit_status_t lg_read_design(const json_t *file, const char *formula, const lg_design_t **out)
{
    lg_design_t *design;
    const json_t *columns = NULL;
    const char **dot;
    int64_t n_dot;
    LG_CHECK(lg_design_new(formula, &design));
    *out = design;
    LG_CHECK(lg_member(file, "columns", JSON_ARRAY, &columns));
    if (design->formula.has_dot != (columns != NULL))
        return lg_damaged(
            "\"columns\" lists what '.' stands for in the formula; give both or neither");
    LG_CHECK(lg_read_names(columns, "columns", &design->arena, &n_dot, &dot));
    LG_CHECK(lg_design_expand(design, n_dot, dot));
    LG_CHECK(lg_member_text(file, "offset", &design->arena, &design->offset));
    LG_CHECK(lg_read_outcome_levels(file, &design->arena, &design->outcome_levels,
                                    &design->outcome_kind));
    LG_CHECK(read_levels(file, design));
    LG_CHECK(read_transforms(file, "knots", design));
    LG_CHECK(read_transforms(file, "polynomials", design));
    LG_CHECK(read_transforms(file, "scaling", design));
    LG_CHECK(read_training(file, design));
    LG_CHECK(lg_read_dialect(file, design));
    LG_CHECK(lg_read_case_mix(file, design));
    return lg_design_lay_out(design);
}
