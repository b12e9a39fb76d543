#include "data/formula/complete_cases.h"

#include "math/linalg.h"

#include <math.h>
#include <string.h>

static logit_status_t require(lg_complete_cases_t *cases, const lg_series_t *series)
{
    LG_CHECK(LG_GROW(&cases->arena, cases->required, cases->n_required));
    cases->required[cases->n_required++] = series;
    return LOGIT_OK;
}

static void mark_columns(const lg_scope_t *scope, const lg_node_t *node, bool value, bool *marks)
{
    if (node->kind == LG_NODE_NAME) marks[scope->series[node->slot] - scope->frame->series] = value;
    for (node = node->first; node; node = node->next) mark_columns(scope, node, value, marks);
}

/* The outcome, then the offsets, then the variables. */
static const lg_node_t *expression_at(const lg_formula_t *formula, int64_t k)
{
    if (k < 0) return formula->outcome.node;
    return (k < formula->n_offsets ? formula->offsets[k]
                                   : formula->variables[k - formula->n_offsets])
        .node;
}

static logit_status_t find_excused(const lg_formula_t *formula, bool with_outcome,
                                   lg_complete_cases_t *cases)
{
    const int64_t first = with_outcome && formula->outcome.node ? -1 : 0,
                  end = formula->n_offsets + formula->n_variables;
    LG_CHECK(LG_TAKE_ZEROED(&cases->arena, cases->excused, cases->scope.frame->n_series));
    for (int64_t k = first; k < end; k++) {
        const lg_node_t *node = expression_at(formula, k);
        if (!lg_is_conditional(node) || lg_is_call(node, LG_CALL_COUNTS)) continue;
        LG_CHECK(LG_GROW(&cases->arena, cases->conditional, cases->n_conditional));
        cases->conditional[cases->n_conditional++] = node;
        mark_columns(&cases->scope, node, true, cases->excused);
    }
    for (int64_t k = first, next = 0; cases->n_conditional && k < end; k++)
        if (next < cases->n_conditional && expression_at(formula, k) == cases->conditional[next])
            next++;
        else
            mark_columns(&cases->scope, expression_at(formula, k), false, cases->excused);
    return LOGIT_OK;
}

logit_status_t lg_cases_start(const lg_design_t *design, const logit_frame_t *frame, bool training,
                              lg_complete_cases_t *cases)
{
    const lg_formula_t *formula = &design->formula;
    *cases = (lg_complete_cases_t){{frame, NULL, design->transforms, training}, frame->n_rows};
    bool *seen;
    LG_CHECK(LG_TAKE_ZEROED(&cases->arena, seen, frame->n_series));
    LG_CHECK(LG_TAKE_ZEROED(&cases->arena, cases->scope.series, formula->n_names));
    for (int64_t k = 0; k < formula->n_names; k++) {
        const lg_name_t *name = &formula->names[k];
        if (!name->in_predictors && !(training && name->in_outcome)) continue;
        LG_CHECK(lg_frame_find(frame, name->text, &cases->scope.series[k]));
        const lg_series_t *series = cases->scope.series[k];
        if (!seen[series - frame->series]) LG_CHECK(require(cases, series));
        seen[series - frame->series] = true;
    }
    return find_excused(formula, training, cases);
}

logit_status_t lg_cases_require(lg_complete_cases_t *cases, const char *name,
                                const lg_series_t **out)
{
    *out = NULL;
    if (!name) return LOGIT_OK;
    LG_CHECK(lg_frame_find(cases->scope.frame, name, out));
    cases->excused[*out - cases->scope.frame->series] = false;
    for (int64_t k = 0; k < cases->n_required; k++)
        if (cases->required[k] == *out) return LOGIT_OK;
    return require(cases, *out);
}

static logit_status_t count_missing(void *context, int64_t task, int worker)
{
    (void)worker;
    const lg_complete_cases_t *cases = context;
    const lg_series_t *series = cases->required[task];
    bool *finite = &cases->scope.finite[series - cases->scope.frame->series];
    if (series->numbers && cases->ranges)
        *finite = (cases->ranges[task] = lg_column()->range(cases->n, series->numbers)).all_finite;
    else
        *finite = series->numbers && (series->complete || lg_all_finite(cases->n, series->numbers));
    int64_t count = 0;
    if (!series->complete && !*finite)
        for (int64_t i = 0; i < cases->n; i++)
            count += lg_series_is_missing(series, i) && (!cases->eligible || cases->eligible[i]);
    cases->n_missing[task] = count;
    return LOGIT_OK;
}

/* Marks the rows in which an expression that reads this column has no value. */
static logit_status_t find_undefined(const lg_complete_cases_t *cases, int64_t column, bool *out)
{
    lg_scope_t scope = cases->scope;
    scope.transforms = NULL; /* which are learnt later */
    for (int64_t k = 0; k < cases->n_conditional; k++) {
        LG_SCOPED_ARENA(arena);
        lg_series_t values;
        bool *reads;
        LG_CHECK(LG_TAKE_ZEROED(&arena, reads, scope.frame->n_series));
        mark_columns(&scope, cases->conditional[k], true, reads);
        if (!reads[column]) continue;
        LG_CHECK(lg_evaluate_series(&scope, cases->conditional[k], &arena, &values));
        for (int64_t i = 0; i < scope.frame->n_rows; i++)
            out[i] |= lg_series_is_missing(&values, i);
    }
    return LOGIT_OK;
}

static logit_status_t drop_rows_missing(lg_complete_cases_t *cases, int64_t k)
{
    const int64_t n = cases->n, column = cases->required[k] - cases->scope.frame->series;
    const lg_series_t series = *cases->required[k];
    bool *restrict used = cases->used, *undefined;
    if (!cases->excused[column]) {
        for (int64_t i = 0; i < n; i++) used[i] &= !lg_series_is_missing(&series, i);
        return LOGIT_OK;
    }
    LG_CHECK(LG_TAKE_ZEROED(&cases->arena, undefined, n));
    LG_CHECK(find_undefined(cases, column, undefined));
    cases->n_missing[k] = 0;
    for (int64_t i = 0; i < n; i++) {
        if (!undefined[i] || !lg_series_is_missing(&series, i)) continue;
        cases->n_missing[k] += !cases->eligible || cases->eligible[i];
        used[i] = false;
    }
    return LOGIT_OK;
}

logit_status_t lg_cases_select(lg_complete_cases_t *cases, lg_thread_pool_t *pool)
{
    const int64_t n = cases->n;
    int64_t n_doubtful = 0;
    for (int64_t k = 0; k < cases->n_required; k++)
        n_doubtful += cases->finds_ranges || !cases->required[k]->complete;
    if (cases->finds_ranges) LG_CHECK(LG_TAKE(&cases->arena, cases->ranges, cases->n_required));
    LG_CHECK(LG_TAKE_ZEROED(&cases->arena, cases->scope.finite, cases->scope.frame->n_series));
    LG_CHECK(LG_TAKE(&cases->arena, cases->n_missing, cases->n_required));
    LG_CHECK(lg_parallel_for(pool, lg_pool_workers(pool, (double)n * (double)n_doubtful),
                             cases->n_required, count_missing, cases));
    if (cases->eligible) LG_CHECK(LG_TAKE_COPY(&cases->arena, cases->used, cases->eligible, n));
    for (int64_t k = 0; k < cases->n_required; k++) {
        if (!cases->n_missing[k] || (cases->may_miss && cases->may_miss[k])) continue;
        if (!cases->used) {
            LG_CHECK(LG_TAKE(&cases->arena, cases->used, n));
            memset(cases->used, true, (size_t)n);
        }
        LG_CHECK(drop_rows_missing(cases, k));
    }
    if (!cases->used) return LOGIT_OK;
    LG_CHECK(LG_TAKE(&cases->arena, cases->index, n));
    int64_t kept = 0;
    for (int64_t i = 0; i < n; kept += cases->used[i++]) cases->index[kept] = i;
    cases->n = kept;
    return LOGIT_OK;
}

logit_status_t lg_cases_gather(const lg_complete_cases_t *cases, const double *values,
                               lg_arena_t *arena, const double **out)
{
    *out = values;
    return cases->index ? lg_gather_numbers(cases->n, cases->index, arena, out) : LOGIT_OK;
}

logit_status_t lg_cases_refuse(const lg_complete_cases_t *cases, const lg_node_t *node,
                               int64_t frame_row, double value)
{
    char brief[LG_BRIEF_SIZE], place[LG_PLACE_SIZE], cause[LG_BRIEF_SIZE] = "";
    const lg_series_t *series = cases->scope.series[lg_first_name(node)->slot];
    if (series->numbers)
        lg_format(cause, sizeof cause, ", where %.100s is %g", series->name,
                  series->numbers[frame_row]);
    return lg_fail(LOGIT_ERR_BAD_VALUE, "%s is %s at %s%s; correct the value or %s",
                   lg_node_brief(node, brief), isnan(value) ? "undefined" : "infinite",
                   lg_frame_place(cases->scope.frame, frame_row, place), cause,
                   lg_has_call(node, LG_CALL_CUT)
                       ? "widen the breaks, perhaps with include.lowest = TRUE"
                       : "change the term");
}

logit_status_t lg_cases_evaluate(const lg_complete_cases_t *cases, const lg_node_t *node,
                                 lg_arena_t *arena, const double **out)
{
    LG_CHECK(lg_evaluate_numbers(&cases->scope, node, arena, out));
    if (lg_node_series(&cases->scope, node)) return LOGIT_OK;
    for (int64_t i = 0; i < cases->n; i++) {
        const int64_t row = lg_frame_row(cases, i);
        if (!isfinite((*out)[row])) return lg_cases_refuse(cases, node, row, (*out)[row]);
    }
    return LOGIT_OK;
}
