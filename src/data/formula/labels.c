#include "data/formula/labels.h"

#include "data/formula/cut.h"

#include <stdlib.h>

static logit_status_t evaluate_cut(const lg_scope_t *scope, const lg_node_t *call,
                                   lg_arena_t *arena, int32_t *codes, lg_levels_t *levels)
{
    lg_cut_t cut = lg_cut_of(call);
    const lg_series_t *column = lg_node_series(scope, call->arguments[0]);
    const bool single = column && column->single;
    const double *x;
    LG_CHECK(lg_evaluate_numbers(scope, call->arguments[0], arena, &x));
    for (int k = 0; single && k <= cut.count; k++) cut.breaks[k] = (float)cut.breaks[k];
    for (int64_t i = 0; i < scope->frame->n_rows; i++)
        codes[i] = lg_cut_interval(&cut, single ? (float)x[i] : x[i]);
    return lg_cut_labels(call, arena, levels);
}

/* Writes the codes of the rows whose test is `when`, and adds the branch's texts to the levels. */
static logit_status_t evaluate_branch(const lg_scope_t *scope, const lg_node_t *branch,
                                      const double *test, bool when, lg_arena_t *arena,
                                      int32_t *codes, lg_levels_t *levels)
{
    char buffer[LG_NUMBER_SIZE];
    const char *literal = lg_node_level(lg_node_unwrapped(branch), buffer);
    lg_factor_t own = {NULL, 1, &literal};
    if (!literal && !lg_first_name(branch))
        return lg_fail_in(branch, LOGIT_ERR_BAD_FORMULA,
                          "beside a text, write this out as one too");
    if (!literal) LG_CHECK(lg_evaluate_factor(scope, branch, arena, &own));
    for (int64_t i = 0; i < scope->frame->n_rows; i++) {
        const int32_t code = own.codes ? own.codes[i] : 0;
        if (code >= 0 && !isnan(test[i]) && (test[i] != 0) == when)
            codes[i] = (int32_t)levels->count + code;
    }
    for (int64_t k = 0; k < own.n_levels; k++) {
        LG_CHECK(LG_GROW(arena, levels->names, levels->count));
        LG_CHECK(LG_GOT(levels->names[levels->count++] = lg_arena_copy(arena, own.levels[k])));
    }
    return LOGIT_OK;
}

static logit_status_t evaluate_if_else(const lg_scope_t *scope, const lg_node_t *call,
                                       lg_arena_t *arena, int32_t *codes, lg_levels_t *levels)
{
    const double *test;
    memset(codes, -1, (size_t)scope->frame->n_rows * sizeof *codes);
    LG_CHECK(lg_evaluate_numbers(scope, call->arguments[0], arena, &test));
    LG_CHECK(evaluate_branch(scope, call->arguments[1], test, true, arena, codes, levels));
    return evaluate_branch(scope, call->arguments[2], test, false, arena, codes, levels);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

logit_status_t lg_evaluate_labels(const lg_scope_t *scope, const lg_node_t *node, lg_arena_t *arena,
                                  lg_factor_t *out)
{
    const bool is_cut = lg_is_call(node, LG_CALL_CUT);
    LG_SCOPED_MAP(places);
    lg_levels_t labels = {0};
    const char **levels;
    int32_t *codes, *place_of;
    LG_CHECK(LG_TAKE(arena, codes, scope->frame->n_rows));
    LG_CHECK((is_cut ? evaluate_cut : evaluate_if_else)(scope, node, arena, codes, &labels));
    LG_CHECK(LG_TAKE_COPY(arena, levels, labels.names, labels.count));
    LG_CHECK(LG_TAKE(arena, place_of, labels.count));
    if (!is_cut) qsort(levels, (size_t)labels.count, sizeof *levels, by_text);
    for (int64_t k = 0, place; k < labels.count; k++) {
        LG_CHECK(lg_hash_map_add_text(&places, levels[k], &place));
        levels[place] = levels[k];
    }
    for (int64_t k = 0; k < labels.count; k++)
        place_of[k] = (int32_t)lg_hash_map_find_text(&places, labels.names[k]);
    for (int64_t i = 0; i < scope->frame->n_rows; i++)
        if (codes[i] >= 0) codes[i] = place_of[codes[i]];
    *out = (lg_factor_t){codes, places.count, levels};
    return LOGIT_OK;
}
