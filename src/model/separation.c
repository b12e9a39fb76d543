#include "model/separation.h"

#include "data/dropped.h"
#include "model/limit.h"
#include "model/method.h"
#include "rows/polytomous_rows.h"
#include "solve/separation/empty_cells.h"
#include "solve/separation/separation.h"

#include <string.h>

/* With fewer of the rarer outcome for each coefficient, a loss of rows explains separation. */
enum { FEW_PER_COEFFICIENT = 10 };
enum { FINDING_SIZE = 420 };

logit_status_t lg_estimate_remaining(const logit_dataset_t *data, const lg_rows_t *rows,
                                     const double *start, lg_thread_pool_t *pool, lg_arena_t *arena,
                                     lg_separated_t *separated, lg_newton_state_t *newton,
                                     logit_model_t *model)
{
    const lg_rows_t *remaining = &separated->remaining;
    *separated = (lg_separated_t){.rows = *rows, .remaining = *rows};
    const bool too_wide = rows->x.p > LG_MAX_NEWTON_COLUMNS; /* the solver will say so */
    if (!too_wide) LG_CHECK(lg_set_aside_levels(data, rows, model->intercept, arena, separated));
    while (lg_both_classes_remain(separated)) {
        lg_null_fit_t null;
        bool found;
        LG_CHECK(lg_fit_null(remaining, model->intercept, pool, &null));
        const logit_status_t status = lg_estimate(remaining, &null, start, (lg_newton_hints_t){0},
                                                  pool, arena, newton, model);
        if (status != LOGIT_ERR_SEPARATION || too_wide) return status;
        LG_CHECK(lg_set_aside_combination(model->intercept, pool, arena, separated, &found));
        if (!found) return status;
    }
    return lg_fail(LOGIT_ERR_SEPARATION,
                   "separation: the levels predict the outcome perfectly in every row, so no "
                   "estimate is finite. %s",
                   lg_separation_advice(rows));
}

typedef struct {
    const logit_dataset_t *data;
    const lg_fit_spec_t *spec;
    const lg_rows_t *rows;
    bool intercept, sampled;
    lg_thread_pool_t *pool;
    lg_arena_t arena;

    lg_separated_t separated;
    int64_t n_levels;
    lg_limit_level_t *levels; /* those with one outcome in all their rows */
    bool limit_works;
    char others[LG_MESSAGE_SIZE]; /* what the solver says of the separation that they leave */
} diagnosis_t;

static logit_status_t add_level(diagnosis_t *diagnosis, lg_limit_level_t level)
{
    LG_CHECK(LG_GROW(&diagnosis->arena, diagnosis->levels, diagnosis->n_levels));
    diagnosis->levels[diagnosis->n_levels++] = level;
    return LOGIT_OK;
}

static void keep_finding(diagnosis_t *diagnosis)
{
    lg_format(diagnosis->others, sizeof diagnosis->others, "%s", logit_last_error());
    char *advice = strstr(diagnosis->others, lg_separation_advice(diagnosis->rows));
    if (advice) advice[-(int)strlen(". ")] = '\0';
}

static logit_status_t diagnose_rows(diagnosis_t *diagnosis)
{
    const lg_separated_t *separated = &diagnosis->separated;
    logit_model_t plain = {.intercept = diagnosis->intercept};
    lg_newton_state_t newton;
    const logit_status_t status =
        lg_estimate_remaining(diagnosis->data, diagnosis->rows, NULL, diagnosis->pool,
                              &diagnosis->arena, &diagnosis->separated, &newton, &plain);
    if (lg_stops_all(status)) return status;
    diagnosis->limit_works = status == LOGIT_OK;
    for (int64_t s = 0; s < separated->count && !separated->levels[s].later; s++) {
        lg_limit_level_t level;
        LG_CHECK(lg_describe_level(diagnosis->data, &separated->levels[s], diagnosis->sampled,
                                   &diagnosis->arena, &level));
        LG_CHECK(add_level(diagnosis, level));
    }
    /* A finding about the remaining rows is true only beside every level that was set aside. */
    if (status == LOGIT_ERR_SEPARATION && lg_both_classes_remain(separated)) {
        if (diagnosis->n_levels == separated->count) keep_finding(diagnosis);
    } else if (diagnosis->n_levels) {
        diagnosis->others[0] = '\0';
    }
    return LOGIT_OK;
}

/* Empty cells say more than the columns that the solver named. */
static logit_status_t diagnose_classes(diagnosis_t *diagnosis)
{
    char cells[LG_EMPTY_CELLS_SIZE];
    LG_CHECK(lg_list_empty_cells(diagnosis->data, diagnosis->rows, diagnosis->intercept,
                                 diagnosis->sampled, cells));
    if (*cells)
        lg_format(diagnosis->others, sizeof diagnosis->others,
                  "separation: %s, so the maximum-likelihood estimate is infinite", cells);
    return LOGIT_OK;
}

/* Where every risk is 0, the logit's score sums each column over the events; where it is 1, over
 * the others. That gives a factor's counts from rows that lie elsewhere. */
static logit_status_t sum_by_outcome(diagnosis_t *diagnosis, double *sums[2])
{
    lg_basis_t raw;
    lg_objective_t objective;
    double *beta;
    lg_rows_t rows = *diagnosis->rows;
    rows.family = lg_family(LG_LOGIT);
    LG_CHECK(lg_basis_new_raw(diagnosis->rows->x.p, &diagnosis->arena, &raw));
    LG_CHECK(lg_objective_new_without_hessian(&rows, &raw, diagnosis->pool, &diagnosis->arena,
                                              &objective));
    LG_CHECK(LG_TAKE_ZEROED(&diagnosis->arena, beta, raw.width));
    for (int event = 0; event < 2; event++) {
        beta[0] = event ? -LG_FAR_LOG_ODDS : LG_FAR_LOG_ODDS;
        LG_CHECK(lg_evaluate_objective(&objective, &(lg_request_t){beta}));
        LG_CHECK(LG_TAKE(&diagnosis->arena, sums[event], raw.k));
        for (int64_t j = 0; j < raw.k; j++) sums[event][j] = fabs(objective.sums.score[j]);
    }
    return LOGIT_OK;
}

static logit_status_t review_factor(diagnosis_t *diagnosis, int64_t t, double *const sums[2])
{
    const lg_design_t *design = diagnosis->data->design;
    const lg_span_t *span = &design->spans[t];
    const int32_t v = *design->formula.terms[t].variables;
    const lg_levels_t *levels = &design->levels[v];
    double rest[] = {sums[0][0], sums[1][0]};
    for (int64_t l = levels->count - 1; l >= (span->omits_reference && !diagnosis->intercept);
         l--) {
        const int64_t column = l - span->omits_reference;
        double counts[2];
        for (int y = 0; y < 2; y++) {
            counts[y] = column < 0 ? rest[y] : sums[y][1 + span->first + column];
            rest[y] -= counts[y];
            if (counts[y] < 1e-13 * sums[y][0]) counts[y] = 0;
        }
        if (!lg_level_separates(diagnosis->rows->family, counts[1], counts[0])) continue;
        lg_limit_level_t level = {NULL, counts[1], counts[0] + counts[1]};
        lg_text_t text = {0};
        lg_text_printf(&text, "%s = %s", design->formula.variables[v].label, levels->names[l]);
        LG_CHECK(lg_text_keep(&text, &diagnosis->arena, &level.label));
        LG_CHECK(add_level(diagnosis, level));
    }
    return LOGIT_OK;
}

static logit_status_t diagnose_remote(diagnosis_t *diagnosis)
{
    const lg_design_t *design = diagnosis->data->design;
    double *sums[2];
    if (!design) return LOGIT_OK;
    LG_CHECK(sum_by_outcome(diagnosis, sums));
    for (int64_t t = 0; t < design->formula.n_terms && design->formula.terms[t].order == 1; t++)
        LG_CHECK(review_factor(diagnosis, t, sums));
    if (diagnosis->n_levels) diagnosis->others[0] = '\0';
    return LOGIT_OK;
}

/* Whether the level of that label has both outcomes in the last category of a dataset. */
static logit_status_t has_both(const logit_dataset_t *data, const char *label, bool *out)
{
    LG_SCOPED_ARENA(arena);
    lg_rows_t rows;
    lg_separated_t separated;
    LG_CHECK(lg_rows_from_part(data, lg_family(LG_LOGIT), &arena, &rows));
    LG_CHECK(lg_set_aside_levels(data, &rows, true, &arena, &separated));
    *out = separated.categories.count == data->design->formula.n_terms;
    for (int64_t s = 0; s < separated.count && *out; s++) {
        lg_limit_level_t level;
        LG_CHECK(lg_describe_level(data, &separated.levels[s], false, &arena, &level));
        *out = strcmp(level.label, label) != 0;
    }
    return LOGIT_OK;
}

/* The label of one of the first levels whose other outcome was dropped, or NULL. */
static logit_status_t find_level_emptied_by_dropping(const diagnosis_t *diagnosis, const char **out)
{
    enum { MOST_TRIED = 4 };
    const lg_separated_t *separated = &diagnosis->separated;
    *out = NULL;
    for (int64_t s = 0; separated->count && s < LG_MIN(diagnosis->n_levels, MOST_TRIED); s++) {
        const char *label = diagnosis->levels[s].label;
        logit_dataset_t *wider;
        bool mixed = false;
        LG_CHECK(lg_dataset_of_term(diagnosis->data, separated->levels[s].category->term, &wider));
        const logit_status_t status = wider ? has_both(wider, label, &mixed) : LOGIT_OK;
        logit_dataset_free(wider);
        LG_CHECK(status);
        if (mixed && !*out) *out = label;
    }
    return LOGIT_OK;
}

/* Such as "site = a has 0 events in 99 and site = b has 4 events in 4". */
static void list_levels(const diagnosis_t *diagnosis, char list[FINDING_SIZE])
{
    enum { ROOM_FOR_LAST = 220 };
    const int64_t count = diagnosis->n_levels;
    int64_t s = 0;
    size_t used = 0;
    for (; s < count && used < FINDING_SIZE - ROOM_FOR_LAST; s++) {
        const lg_limit_level_t *level = &diagnosis->levels[s];
        used += lg_format(list + used, FINDING_SIZE - used, "%s%.120s has %.10g event%s in %.10g",
                          !s              ? ""
                          : s + 1 < count ? ", "
                                          : " and ",
                          level->label, level->events, level->events == 1 ? "" : "s", level->size);
    }
    if (s < count)
        lg_format(list + used, FINDING_SIZE - used, " and %lld more have one outcome",
                  (long long)(count - s));
}

/* Whether the fit would be allowed with this remedy in place of any other. */
static bool may_advise(const diagnosis_t *diagnosis, lg_choice_t remedy)
{
    lg_choices_t choices = diagnosis->spec->choices;
    choices.option[LG_USES_SAMPLING] = diagnosis->sampled ? "" : NULL;
    choices.option[LG_USES_LIMIT] = NULL;
    choices.option[remedy] = "";
    return !lg_broken_rule(&choices);
}

static const char *advise(const diagnosis_t *diagnosis)
{
    const bool penalty = may_advise(diagnosis, LG_USES_PENALTY);
    if (lg_spec_is_pooled(diagnosis->spec) && penalty)
        return may_advise(diagnosis, LG_USES_FIRTH)
                   ? "Merge rare levels, or drop a term; or, for a model without standard errors, "
                     "use Firth's method (option 'firth') or a penalty (option 'lambda')"
                   : "Merge rare levels, or drop a term; or, for a model without standard errors, "
                     "use a penalty (option 'lambda')";
    if (may_advise(diagnosis, LG_USES_FIRTH))
        return penalty ? lg_separation_advice(diagnosis->rows)
                       : "Merge rare levels, or use Firth's method (option 'firth')";
    return penalty ? "Merge rare levels, or use a penalty (option 'lambda')"
                   : "Merge rare levels, or drop a term";
}

static logit_status_t refuse(const diagnosis_t *diagnosis)
{
    const lg_design_t *design = diagnosis->data->design;
    const lg_rows_t *rows = diagnosis->rows;
    double rarer =
        fmin(rows->tally.events, rows->tally.non_events) / lg_rows_total(rows) * (double)rows->n;
    for (int64_t c = 1; c <= lg_rows_n_equations(rows) && rows->levels; c++)
        rarer = fmin(rarer, rows->levels->counts[c]);
    const bool too_few = lg_most_were_dropped(design, rows->x.n) &&
                         rarer < (double)(FEW_PER_COEFFICIENT * (rows->x.p + 1));
    char levels[FINDING_SIZE];
    const char *emptied;
    LG_CHECK(find_level_emptied_by_dropping(diagnosis, &emptied));
    list_levels(diagnosis, levels);
    if (!diagnosis->n_levels || strlen(diagnosis->others) > FINDING_SIZE)
        lg_set_error("%s", diagnosis->others);
    else if (*diagnosis->others)
        lg_set_error("%s. Also, %s", diagnosis->others, levels);
    else
        lg_set_error("separation: %s, so the maximum-likelihood estimate is infinite", levels);
    if (emptied)
        lg_set_error("%s. With the dropped rows, %.120s has both outcomes", logit_last_error(),
                     emptied);
    if (emptied || too_few) lg_blame_dropped(LOGIT_ERR_SEPARATION, design, rows->x.n);
    if (too_few) return LOGIT_ERR_SEPARATION;
    return lg_fail(LOGIT_ERR_SEPARATION, "%s. %s%s", logit_last_error(),
                   diagnosis->limit_works && may_advise(diagnosis, LG_USES_LIMIT)
                       ? "Set option 'separation' to limit, to keep it infinite and fit the rest. "
                       : "",
                   advise(diagnosis));
}

/* A level's events say little here, as only sets in which it varies bear on it. */
static logit_status_t refuse_within_sets(const diagnosis_t *diagnosis)
{
    const lg_design_t *design = diagnosis->data->design;
    const int64_t n_rows = diagnosis->data->x.n;
    lg_set_error("separation within matched sets%s", strchr(diagnosis->others, ':'));
    if (lg_most_were_dropped(design, n_rows))
        lg_blame_dropped(LOGIT_ERR_SEPARATION, design, n_rows);
    return lg_fail(LOGIT_ERR_SEPARATION, "%s. %s", logit_last_error(), advise(diagnosis));
}

logit_status_t lg_explain_separation(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                     const lg_rows_t *rows, bool sampled, lg_thread_pool_t *pool)
{
    diagnosis_t diagnosis = {data, spec, rows, lg_spec_intercept(spec, data), sampled, pool};
    keep_finding(&diagnosis);
    if (rows->sets) return refuse_within_sets(&diagnosis);
    logit_status_t status = spec->outcome_kind ? diagnose_classes(&diagnosis)
                            : rows->remote     ? diagnose_remote(&diagnosis)
                                               : diagnose_rows(&diagnosis);
    if (status == LOGIT_OK) status = refuse(&diagnosis);
    lg_arena_free(&diagnosis.arena);
    return status;
}
