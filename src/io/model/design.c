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

static logit_status_t read_knots(const json_t *list, const char *label, lg_knots_t *out)
{
    const size_t count = json_array_size(list);
    bool fits = count >= LG_MIN_KNOTS && count <= LG_MAX_KNOTS;
    for (size_t k = 0; fits && k < count; k++) {
        out->at[k] = json_real_value(json_array_get(list, k));
        fits = json_is_real(json_array_get(list, k)) && (!k || out->at[k] > out->at[k - 1]);
    }
    out->count = fits ? (int)count : 0;
    return fits ? LOGIT_OK
                : lg_damaged("\"knots\" must list %d to %d increasing numbers for %.200s",
                             LG_MIN_KNOTS, LG_MAX_KNOTS, label);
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

static logit_status_t read_transforms(const json_t *file, const char *member, lg_call_t call,
                                      lg_design_t *design)
{
    const lg_formula_t *formula = &design->formula;
    const json_t *entries = NULL;
    int64_t n_used = 0;
    LG_CHECK(lg_member(file, member, JSON_OBJECT, &entries));
    for (int64_t s = 0; s < formula->n_transforms; s++) {
        const lg_variable_t *transform = &formula->transforms[s];
        if (!lg_is_call(transform->node, call)) continue;
        const json_t *entry = json_object_get(entries, transform->label);
        lg_transform_t *out = &design->transforms[s];
        n_used += entry != NULL;
        if (lg_transform_is_given(transform->node, out) && !entry) continue;
        LG_CHECK(call == LG_CALL_SPLINE ? read_knots(entry, transform->label, &out->knots)
                                        : read_scaling(entry, transform->label, out));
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
    LG_CHECK(read_transforms(file, "knots", LG_CALL_SPLINE, design));
    LG_CHECK(read_transforms(file, "scaling", LG_CALL_SCALE, design));
    LG_CHECK(read_training(file, design));
    LG_CHECK(lg_read_dialect(file, design));
    LG_CHECK(lg_read_case_mix(file, design));
    return lg_design_lay_out(design);
}
