#include "data/term_map.h"

#include "base/text.h"
#include "data/dataset.h"

#include <string.h>

static logit_status_t label_terms(const char *const *variables, lg_arena_t *arena,
                                  lg_term_map_t *map)
{
    LG_CHECK(LG_TAKE(arena, map->labels, map->n_terms));
    for (int64_t t = 0; t < map->n_terms; t++) {
        lg_text_t text = {0};
        for (int k = 0; k < map->terms[t].order; k++)
            lg_text_printf(&text, "%s%s", k ? ":" : "", variables[map->terms[t].variables[k]]);
        LG_CHECK(lg_text_keep(&text, arena, &map->labels[t]));
    }
    return LOGIT_OK;
}

static logit_status_t make_room_for_splines(int64_t count, lg_arena_t *arena, lg_term_map_t *map)
{
    LG_CHECK(LG_TAKE(arena, map->spline_labels, count));
    return LG_TAKE(arena, map->spline_uses, count * map->p);
}

/* What a variable's later columns are. Only in ns() is the first not a straight line. */
static logit_use_t kind_of(const lg_design_t *design, int64_t variable)
{
    const lg_node_t *node = design->formula.variables[variable].node;
    if (!lg_is_call(node, LG_CALL_CURVE) ||
        lg_curve_width(node, &design->transforms[node->slot]) == 1)
        return LOGIT_USED;
    return lg_is_curve(node, LG_NS) ? LOGIT_USED_BASIS : LOGIT_USED_NONLINEAR;
}

static logit_use_t use_of(const lg_design_t *design, int64_t column, int64_t spline)
{
    const lg_term_t *term = &design->formula.terms[design->term_of[column]];
    int64_t parts[LG_MAX_INTERACTION];
    lg_design_parts(design, column, parts);
    for (int k = 0; k < term->order; k++)
        if (term->variables[k] == spline)
            return parts[k] || kind_of(design, spline) == LOGIT_USED_BASIS ? kind_of(design, spline)
                                                                           : LOGIT_USED;
    return LOGIT_UNUSED;
}

static void add_curves(const lg_design_t *design, logit_use_t kind, lg_term_map_t *map)
{
    for (int64_t v = 0; v < design->formula.n_variables; v++) {
        if (kind_of(design, v) != kind) continue;
        for (int64_t j = 0; j < map->p; j++)
            map->spline_uses[map->n_splines * map->p + j] = (uint8_t)use_of(design, j, v);
        map->spline_labels[map->n_splines++] = design->formula.variables[v].label;
    }
}

logit_status_t lg_term_map_of_design(const lg_design_t *design, lg_arena_t *arena,
                                     lg_term_map_t *out)
{
    const lg_formula_t *formula = &design->formula;
    const char **variables;
    int64_t n_splines = 0;
    *out = (lg_term_map_t){design->p, formula->n_terms, .terms = formula->terms,
                           .spans = design->spans, .term_of = design->term_of};
    LG_CHECK(LG_TAKE(arena, variables, formula->n_variables));
    for (int64_t v = 0; v < formula->n_variables; v++) {
        variables[v] = formula->variables[v].label;
        n_splines += kind_of(design, v) > LOGIT_USED;
    }
    LG_CHECK(make_room_for_splines(n_splines, arena, out));
    add_curves(design, LOGIT_USED_NONLINEAR, out);
    out->n_with_linear = out->n_splines;
    add_curves(design, LOGIT_USED_BASIS, out);
    return label_terms(variables, arena, out);
}

/* The arguments of logit_dataset_set_terms(). */
typedef struct {
    int64_t n_variables;
    const char *const *variables;
    const int32_t *uses;
} given_t;

static bool same_variables(const lg_term_t *a, const lg_term_t *b)
{
    return a->order == b->order &&
           !memcmp(a->variables, b->variables, (size_t)a->order * sizeof *a->variables);
}

static logit_status_t term_of_column(const given_t *given, int64_t column, lg_arena_t *arena,
                                     lg_term_t *out)
{
    const int32_t *uses = given->uses + column * given->n_variables;
    *out = (lg_term_t){0};
    for (int32_t v = 0; v < given->n_variables; v++) {
        if (uses[v] < LOGIT_UNUSED || uses[v] > LOGIT_USED_BASIS)
            return lg_fail(LOGIT_ERR_ARGUMENT, "%d is not a logit_use_t", uses[v]);
        if (uses[v] == LOGIT_UNUSED) continue;
        LG_CHECK(LG_GROW(arena, out->variables, out->order));
        out->variables[out->order++] = v;
    }
    if (out->order) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_ARGUMENT, "column %lld uses no variable", (long long)column + 1);
}

static logit_status_t group_columns(const given_t *given, lg_arena_t *arena, lg_term_map_t *map)
{
    LG_CHECK(LG_TAKE(arena, map->terms, map->p));
    LG_CHECK(LG_TAKE(arena, map->spans, map->p));
    LG_CHECK(LG_TAKE(arena, map->term_of, map->p));
    for (int64_t j = 0; j < map->p; j++) {
        lg_term_t *term = &map->terms[map->n_terms];
        int32_t t = 0;
        LG_CHECK(term_of_column(given, j, arena, term));
        while (!same_variables(&map->terms[t], term)) t++;
        if (t < map->n_terms - 1)
            return lg_fail(LOGIT_ERR_ARGUMENT, "column %lld lies apart from the others of its term",
                           (long long)j + 1);
        if (t == map->n_terms) map->spans[map->n_terms++] = (lg_span_t){.first = j};
        map->spans[t].count++;
        map->term_of[j] = t;
    }
    return LOGIT_OK;
}

static logit_use_t greatest_use(const given_t *given, int64_t p, int64_t variable)
{
    int32_t greatest = LOGIT_UNUSED;
    for (int64_t j = 0; j < p; j++)
        greatest = LG_MAX(greatest, given->uses[j * given->n_variables + variable]);
    return (logit_use_t)greatest;
}

static void add_splines(const given_t *given, logit_use_t kind, lg_term_map_t *map)
{
    for (int64_t v = 0; v < given->n_variables; v++) {
        if (greatest_use(given, map->p, v) != kind) continue;
        for (int64_t j = 0; j < map->p; j++)
            map->spline_uses[map->n_splines * map->p + j] =
                (uint8_t)given->uses[j * given->n_variables + v];
        map->spline_labels[map->n_splines++] = given->variables[v];
    }
}

static logit_status_t find_splines(const given_t *given, lg_arena_t *arena, lg_term_map_t *map)
{
    int64_t n_splines = 0;
    for (int64_t v = 0; v < given->n_variables; v++)
        n_splines += greatest_use(given, map->p, v) > LOGIT_USED;
    LG_CHECK(make_room_for_splines(n_splines, arena, map));
    add_splines(given, LOGIT_USED_NONLINEAR, map);
    map->n_with_linear = map->n_splines;
    add_splines(given, LOGIT_USED_BASIS, map);
    return LOGIT_OK;
}

logit_status_t logit_dataset_set_terms(logit_dataset_t *data, int64_t n_variables,
                                       const char *const *variables, const int32_t *uses)
{
    LG_REQUIRE(data);
    LG_REQUIRE(variables);
    LG_REQUIRE(uses);
    if (data->design) return lg_fail(LOGIT_ERR_ARGUMENT, "a formula has its own terms");
    if (n_variables < 0 || n_variables > LG_MAX_COLUMNS)
        return lg_fail(LOGIT_ERR_ARGUMENT, "there cannot be %lld variables",
                       (long long)n_variables);
    given_t given = {n_variables, .uses = uses};
    lg_term_map_t *map;
    LG_CHECK(lg_copy_names(&data->arena, n_variables, variables, &given.variables));
    LG_CHECK(LG_TAKE_ZEROED(&data->arena, map, 1));
    map->p = data->x.p;
    LG_CHECK(group_columns(&given, &data->arena, map));
    LG_CHECK(find_splines(&given, &data->arena, map));
    LG_CHECK(label_terms(given.variables, &data->arena, map));
    data->term_map = map;
    return LOGIT_OK;
}

/* A number that enters non-linearly is put in parentheses, as only a bare name counts as linear. */
static logit_status_t describe_coding(const logit_frame_t *frame, const given_t *given, int64_t p,
                                      lg_design_t *design)
{
    lg_formula_t *formula = &design->formula;
    LG_CHECK(lg_design_expand(design, frame->n_series, frame->names.names));
    for (int64_t v = 0; v < frame->n_series; v++) {
        const lg_series_t *series = &frame->series[v];
        lg_node_t *group;
        if (!series->numbers)
            design->levels[v] =
                (lg_levels_t){series->factor.n_levels, (const char **)series->factor.levels};
        if (!series->numbers || greatest_use(given, p, v) <= LOGIT_USED) continue;
        LG_CHECK(LG_TAKE(&design->arena, group, 1));
        *group = (lg_node_t){LG_NODE_GROUP, .first = (lg_node_t *)formula->variables[v].node};
        formula->variables[v].node = group;
    }
    LG_CHECK(LG_TAKE(&design->arena, formula->terms, formula->n_terms = design->p = p));
    LG_CHECK(LG_TAKE(&design->arena, design->spans, p));
    LG_CHECK(LG_TAKE(&design->arena, design->term_of, p));
    for (int32_t j = 0; j < p; j++) {
        design->spans[j] = (lg_span_t){design->term_of[j] = j, 1};
        LG_CHECK(term_of_column(given, j, &design->arena, &formula->terms[j]));
    }
    return LOGIT_OK;
}

logit_status_t logit_dataset_set_coder(logit_dataset_t *data, const logit_frame_t *variables,
                                       const int32_t *uses, logit_coder_t *coder, void *context)
{
    LG_REQUIRE_ROWS(data, "a coder");
    LG_REQUIRE(variables);
    LG_REQUIRE(uses);
    LG_REQUIRE(coder);
    if (data->design || data->coder.code || variables->n_rows != lg_stacked_rows(data))
        return lg_fail(LOGIT_ERR_ARGUMENT,
                       "a matrix takes one coder, whose variables have its rows");
    lg_design_t *design;
    LG_CHECK(lg_design_new("~ .", &design));
    const logit_status_t status = describe_coding(
        variables, &(given_t){variables->n_series, .uses = uses}, data->x.p, design);
    if (status == LOGIT_OK)
        data->coder = (lg_coder_t){coder, context, lg_frame_retain(variables), design};
    else
        lg_design_release(design);
    return status;
}
