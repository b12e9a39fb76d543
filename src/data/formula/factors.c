/* Learning which variables are factors, and their levels in order. */
#include "data/formula/design.h"

#include "base/options.h"
#include "base/text.h"
#include "data/formula/cut.h"

#include <math.h>
#include <string.h>

int64_t lg_find_level(const lg_levels_t *levels, const char *name)
{
    return lg_level_find(levels->count, levels->names, name);
}

int64_t lg_factor_name(const lg_design_t *design, int64_t variable)
{
    const lg_node_t *node = lg_node_unordered(design->formula.variables[variable].node);
    return design->levels[variable].count && node->kind == LG_NODE_NAME ? node->slot : -1;
}

const lg_levels_t *lg_levels_of_name(const lg_design_t *design, int64_t name)
{
    for (int64_t v = 0; v < design->formula.n_variables; v++)
        if (lg_factor_name(design, v) == name) return &design->levels[v];
    return NULL;
}

static logit_status_t no_such_level(const lg_node_t *node, const lg_levels_t *levels,
                                    const char *name, logit_status_t status)
{
    char list[LG_LIST_SIZE];
    lg_list_names(levels->count, levels->names, NULL, list);
    return lg_fail_in(node, status,
                      "there is no level '%.100s' in the rows used; the levels are %s", name, list);
}

/* R would make an unlisted value missing, and so drop rows for a misspelling. */
static logit_status_t follow_list(const lg_node_t *call, lg_levels_t *levels)
{
    const lg_node_t *list = call->arguments[1];
    int64_t placed = 0;
    for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item)) {
        char buffer[LG_NUMBER_SIZE];
        const int64_t at = lg_find_level(levels, lg_node_level(item, buffer));
        if (at >= placed) lg_move_level(levels, at, placed++);
    }
    if (placed == levels->count) return LOGIT_OK;
    return lg_fail_in(call, LOGIT_ERR_BAD_VALUE,
                      "the value '%.100s' is not among the levels listed", levels->names[placed]);
}

/* In R a number is a position, which is seldom what is meant when it is also another level. */
static logit_status_t relevel(const lg_node_t *call, lg_levels_t *levels)
{
    char buffer[LG_NUMBER_SIZE];
    const char *name = lg_node_level(call->arguments[1], buffer);
    const double position = lg_node_constant(call->arguments[1]);
    int64_t at = lg_find_level(levels, name);
    if (position >= 1 && position <= (double)levels->count && position == floor(position)) {
        if (at >= 0 && at != (int64_t)position - 1)
            return lg_fail_in(call, LOGIT_ERR_BAD_FORMULA,
                              "%s could be a level or a position; write the level in quotes", name);
        at = (int64_t)position - 1;
    }
    if (at < 0) return no_such_level(call, levels, name, LOGIT_ERR_BAD_VALUE);
    lg_move_level(levels, at, 0);
    return LOGIT_OK;
}

static logit_status_t follow_breaks(const lg_node_t *call, lg_levels_t *levels)
{
    LG_SCOPED_ARENA(arena);
    lg_levels_t labels;
    LG_CHECK(lg_cut_labels(call, &arena, &labels));
    for (int64_t k = 0, placed = 0; k < labels.count; k++) {
        const int64_t at = lg_find_level(levels, labels.names[k]);
        if (at >= placed) lg_move_level(levels, at, placed++);
    }
    return LOGIT_OK;
}

/* Applies the calls of cut(), factor() and relevel(), from the inside out. */
static logit_status_t order_levels(const lg_node_t *node, lg_levels_t *levels)
{
    if (node->type != LG_TYPE_FACTOR || lg_is_call(node, LG_CALL_IF_ELSE)) return LOGIT_OK;
    if (lg_is_call(node, LG_CALL_CUT)) return follow_breaks(node, levels);
    LG_CHECK(order_levels(node->function ? node->arguments[0] : node->first, levels));
    if (!node->arguments[1]) return LOGIT_OK;
    return lg_is_call(node, LG_CALL_FACTOR) ? follow_list(node, levels) : relevel(node, levels);
}

static logit_status_t add_level(lg_arena_t *arena, lg_levels_t *levels, const char *name)
{
    LG_CHECK(LG_GROW(arena, levels->names, levels->count));
    return LG_GOT(levels->names[levels->count++] = lg_arena_copy(arena, name));
}

logit_status_t lg_take_given_levels(lg_design_t *design, int64_t variable)
{
    const lg_node_t *node = design->formula.variables[variable].node, *list = node->arguments[1];
    lg_levels_t *levels = &design->levels[variable];
    if (node->type == LG_TYPE_TRUTH) {
        LG_CHECK(add_level(&design->arena, levels, "FALSE"));
        return add_level(&design->arena, levels, "TRUE");
    }
    if (lg_is_call(node, LG_CALL_CUT)) return lg_cut_labels(node, &design->arena, levels);
    if (!lg_is_call(node, LG_CALL_FACTOR) || !list) return LOGIT_OK;
    for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item)) {
        char buffer[LG_NUMBER_SIZE];
        LG_CHECK(add_level(&design->arena, levels, lg_node_level(item, buffer)));
    }
    return LOGIT_OK;
}

logit_status_t lg_order_levels(const lg_variable_t *variable, lg_levels_t *levels)
{
    if (levels->count >= 2) return order_levels(variable->node, levels);
    return lg_fail(
        LOGIT_ERR_BAD_VALUE,
        "%.200s is '%.100s' in every row used, so it cannot be a predictor; leave it out",
        variable->label, levels->count ? *levels->names : "NaN");
}

logit_status_t lg_keep_levels(lg_design_t *design, int64_t variable, const lg_levels_t *levels)
{
    for (int64_t k = 0; k < levels->count; k++)
        LG_CHECK(add_level(&design->arena, &design->levels[variable], levels->names[k]));
    return levels->count ? LOGIT_OK : lg_take_given_levels(design, variable);
}

typedef struct job {
    lg_design_t *design;
    const lg_scope_t *scope;
    const bool *used;
    struct {
        lg_levels_t levels;
        lg_arena_t arena;
    } found[LG_MAX_THREADS];
} job_t;

/* The levels that occur, as R's glm keeps them. */
static logit_status_t find_levels(void *context, int64_t variable, int worker)
{
    job_t *job = context;
    const lg_scope_t *scope = job->scope;
    const lg_node_t *node = job->design->formula.variables[variable].node;
    lg_arena_t *arena = &job->found[worker].arena;
    lg_levels_t *levels = &job->found[worker].levels;
    lg_arena_free(arena);
    *levels = (lg_levels_t){0};
    if (!lg_node_is_factor(scope, node)) return LOGIT_OK;
    const lg_series_t *bare = lg_node_series(scope, node);
    if (bare && !bare->declared) LG_CHECK(lg_series_check_levels(scope->frame, bare));
    lg_factor_t factor;
    bool *occurs;
    LG_CHECK(lg_evaluate_factor(scope, node, arena, &factor));
    LG_CHECK(LG_TAKE_ZEROED(arena, occurs, factor.n_levels));
    LG_CHECK(LG_TAKE(arena, levels->names, factor.n_levels));
    for (int64_t i = 0; i < scope->frame->n_rows; i++)
        if (factor.codes[i] >= 0 && (!job->used || job->used[i])) occurs[factor.codes[i]] = true;
    for (int64_t k = 0; k < factor.n_levels; k++)
        if (occurs[k]) levels->names[levels->count++] = factor.levels[k];
    return lg_order_levels(&job->design->formula.variables[variable], levels);
}

static logit_status_t keep_levels(void *context, int64_t variable, int worker)
{
    const job_t *job = context;
    return lg_keep_levels(job->design, variable, &job->found[worker].levels);
}

/* If `choice` is "name=level", the level. */
static const char *level_chosen(const char *choice, const char *name, bool any_case)
{
    const size_t length = strlen(name);
    const bool same =
        any_case ? lg_same_but_for_case(choice, name, length) : !strncmp(choice, name, length);
    return same && choice[length] == '=' ? choice + length + 1 : NULL;
}

/* The variable is named by its label, or by its column. */
static const char *level_of_variable(const lg_variable_t *variable, const char *choice,
                                     bool any_case)
{
    const lg_node_t *column = lg_node_unordered(variable->node);
    const char *level = level_chosen(choice, variable->label, any_case);
    if (level || column->kind != LG_NODE_NAME) return level;
    return level_chosen(choice, column->text, any_case);
}

static logit_status_t put_first(const lg_variable_t *variable, const char *level,
                                lg_levels_t *levels)
{
    const int64_t at = lg_find_level(levels, level);
    if (at < 0) return no_such_level(variable->node, levels, level, LOGIT_ERR_BAD_OPTION);
    lg_move_level(levels, at, 0);
    return LOGIT_OK;
}

/* If no variable has that name, one in another letter case serves. */
static logit_status_t set_reference(lg_design_t *design, const char *choice, bool any_case)
{
    bool applied = design->outcome_kind == LG_MULTINOMIAL &&
                   level_of_variable(&design->formula.outcome, choice, any_case);
    for (int64_t v = 0; v < design->formula.n_variables; v++) {
        const lg_variable_t *variable = &design->formula.variables[v];
        const char *level = level_of_variable(variable, choice, any_case);
        if (!level || !design->levels[v].count) continue;
        LG_CHECK(put_first(variable, level, &design->levels[v]));
        applied = true;
    }
    if (applied) return LOGIT_OK;
    if (!any_case) return set_reference(design, choice, true);
    if (design->outcome_kind == LG_ORDINAL &&
        level_of_variable(&design->formula.outcome, choice, true))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "an ordinal outcome has no reference; option 'levels' gives its order");
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "the reference '%.200s' is not variable=level for a factor in the formula; a "
                   "column of numbers needs factor()",
                   choice);
}

logit_status_t lg_learn_levels(lg_design_t *design, const lg_scope_t *scope, const bool *used,
                               const logit_options_t *options, lg_thread_pool_t *pool)
{
    job_t job = {design, scope, used};
    const int64_t count = design->formula.n_variables;
    double work = 0;
    for (int64_t v = 0; v < count; v++)
        work += design->formula.variables[v].node->type == LG_TYPE_FACTOR
                    ? 10
                    : lg_node_is_text(scope, design->formula.variables[v].node);
    const int workers = lg_pool_workers(pool, work * (double)scope->frame->n_rows);
    const logit_status_t status =
        lg_parallel_reduce(pool, workers, count, find_levels, keep_levels, &job);
    for (int worker = 0; worker < workers; worker++) lg_arena_free(&job.found[worker].arena);
    LG_CHECK(status);
    return lg_choose_references(design, options);
}

logit_status_t lg_choose_references(lg_design_t *design, const logit_options_t *options)
{
    const char *const *choices;
    const int64_t n_choices = lg_option_names(options, LG_OPT_reference, &choices);
    for (int64_t k = 0; k < n_choices; k++) LG_CHECK(set_reference(design, choices[k], false));
    return LOGIT_OK;
}

logit_status_t lg_choose_outcome_reference(const lg_design_t *design,
                                           const logit_options_t *options, lg_levels_t *levels)
{
    const char *const *choices;
    const int64_t n_choices = lg_option_names(options, LG_OPT_reference, &choices);
    for (int64_t k = 0; k < n_choices; k++) {
        const char *level = level_of_variable(&design->formula.outcome, choices[k], true);
        if (level) LG_CHECK(put_first(&design->formula.outcome, level, levels));
    }
    return LOGIT_OK;
}
