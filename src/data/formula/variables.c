#include "data/formula/variables.h"

#include "kernel/terms.h"

#include <math.h>
#include <string.h>

enum { UNSEEN = -1, AMBIGUOUS = -2 };

/* A column of numbers has lost its spelling, so 7 must find the level 007. */
static logit_status_t translate_levels(const lg_levels_t *known, const lg_factor_t *factor,
                                       bool by_number, int32_t *level_of)
{
    LG_SCOPED_MAP(map);
    LG_SCOPED_ARENA(arena);
    double *numbers;
    int32_t *owner;
    LG_CHECK(LG_TAKE(&arena, numbers, known->count));
    LG_CHECK(LG_TAKE(&arena, owner, known->count));
    for (int32_t k = 0; k < known->count; k++) {
        const int64_t fresh = map.count;
        int64_t key;
        numbers[k] = by_number ? lg_level_number(known->names[k]) : NAN;
        LG_CHECK(isnan(numbers[k]) ? lg_hash_map_add_text(&map, known->names[k], &key)
                                   : lg_hash_map_add(&map, &numbers[k], sizeof *numbers, &key));
        owner[key] = key == fresh ? k : AMBIGUOUS;
    }
    for (int64_t k = 0; k < factor->n_levels; k++) {
        const double number = by_number ? lg_level_number(factor->levels[k]) : NAN;
        const int64_t key = isnan(number) ? lg_hash_map_find_text(&map, factor->levels[k])
                                          : lg_hash_map_find(&map, &number, sizeof number);
        level_of[k] = key < 0 ? UNSEEN : owner[key];
    }
    return LOGIT_OK;
}

static logit_status_t refuse_level(const lg_variables_t *all, int64_t variable, const char *level,
                                   int64_t row, bool ambiguous)
{
    const lg_levels_t *known = &all->design->levels[variable];
    char place[LG_PLACE_SIZE], list[LG_LIST_SIZE];
    lg_list_names(known->count, known->names, NULL, list);
    return lg_fail(LOGIT_ERR_BAD_VALUE, "%.150s is '%.100s' at %s, %s; its levels are %s",
                   all->design->formula.variables[variable].label, level,
                   lg_frame_place(all->cases->scope.frame, row, place),
                   ambiguous ? "a number that could be several levels, so give it as text"
                             : "a level that the model has not seen",
                   list);
}

static logit_status_t find_levels(const lg_variables_t *all, int64_t variable,
                                  const lg_factor_t *factor, const int32_t *level_of,
                                  lg_arena_t *arena)
{
    const lg_complete_cases_t *cases = all->cases;
    int32_t *levels;
    LG_CHECK(LG_TAKE(arena, levels, cases->n));
    for (int64_t i = 0; i < cases->n; i++) {
        const int64_t row = lg_frame_row(cases, i);
        const int32_t code = factor->codes[row];
        if (code < 0)
            return lg_cases_refuse(cases, all->design->formula.variables[variable].node, row, NAN);
        if ((levels[i] = level_of[code]) < 0)
            return refuse_level(all, variable, factor->levels[code], row, levels[i] == AMBIGUOUS);
    }
    all->each[variable].levels = levels;
    return LOGIT_OK;
}

logit_status_t lg_variable_evaluate(void *context, int64_t variable, int worker)
{
    lg_variables_t *all = context;
    const lg_complete_cases_t *cases = all->cases;
    const lg_node_t *node = all->design->formula.variables[variable].node;
    const lg_levels_t *known = &all->design->levels[variable];
    lg_arena_t *arena = &all->arenas[worker];
    if (!known->count) return lg_cases_evaluate(cases, node, arena, &all->each[variable].numbers);

    lg_factor_t factor;
    int32_t *level_of;
    const lg_series_t *series = lg_node_series(&cases->scope, lg_node_unordered(node));
    const bool is_spelt =
        series && series->spellings.codes && lg_levels_need_spelling(known->count, known->names);
    const bool by_number = lg_levels_are_logical(known->count, known->names) ||
                           !(is_spelt || lg_node_is_text(&cases->scope, node));
    if (is_spelt)
        factor = series->spellings;
    else
        LG_CHECK(lg_evaluate_factor(&cases->scope, node, arena, &factor));
    LG_CHECK(LG_TAKE(arena, level_of, factor.n_levels));
    LG_CHECK(translate_levels(known, &factor, by_number, level_of));

    /* If no row was dropped, a column misses no value. Its codes are then often the levels. */
    bool same = series && !cases->index;
    for (int32_t k = 0; same && k < factor.n_levels; k++) same = level_of[k] == k;
    all->each[variable].levels = factor.codes;
    return same ? LOGIT_OK : find_levels(all, variable, &factor, level_of, arena);
}

logit_status_t lg_variables_evaluate(lg_variables_t *all)
{
    const lg_formula_t *formula = &all->design->formula;
    double ns_per_row = 0;
    for (int64_t v = 0; v < formula->n_variables; v++) {
        const lg_series_t *series = lg_node_series(&all->cases->scope, formula->variables[v].node);
        ns_per_row += !series ? 5 : !series->complete || !series->numbers;
    }
    LG_CHECK(LG_TAKE_ZEROED(all->arenas, all->each, formula->n_variables));
    return lg_parallel_for(all->pool,
                           lg_pool_workers(all->pool, ns_per_row * (double)all->cases->n),
                           formula->n_variables, lg_variable_evaluate, all);
}

void lg_variables_free(lg_variables_t *all)
{
    for (int worker = 0; worker < LG_MAX_THREADS; worker++) lg_arena_free(&all->arenas[worker]);
}

void lg_variable_part(const lg_variables_t *all, int32_t variable, int64_t part, int64_t first,
                      int64_t n, double *restrict out)
{
    const lg_evaluated_t values = all->each[variable];
    const int64_t *index = all->cases->index;
    if (all->design->levels[variable].count) {
        lg_terms()->indicate(n, values.levels + first, (int32_t)part, out);
        return;
    }
    if (!index) memcpy(out, values.numbers + first, (size_t)n * sizeof *out);
    for (int64_t i = 0; index && i < n; i++) out[i] = values.numbers[index[first + i]];
    const lg_node_t *node = all->design->formula.variables[variable].node;
    if (lg_is_call(node, LG_CALL_CURVE))
        lg_curve_column(node, &all->cases->scope.transforms[node->slot], part, n, out);
}

logit_status_t lg_refuse_overflow(const lg_variables_t *all, int64_t column, int64_t row)
{
    char place[LG_PLACE_SIZE];
    return lg_fail(LOGIT_ERR_BAD_VALUE, "%.200s overflows at %s; rescale its variables",
                   all->design->names[column],
                   lg_frame_place(all->cases->scope.frame, lg_frame_row(all->cases, row), place));
}
