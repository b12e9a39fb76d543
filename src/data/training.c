#include "data/training.h"

#include "base/options.h"
#include "data/matrix.h"

#include <math.h>
#include <string.h>

typedef struct training {
    lg_design_t *design;
    const logit_frame_t *frame;
    const logit_options_t *options;
    lg_cases_t cases;
    const lg_series_t *weights, *offset, *trials, *cluster;
} training_t;

static logit_status_t keep_text(lg_design_t *design, const char *text, const char **out)
{
    return LG_GOT(!text || (*out = lg_arena_copy(&design->arena, text)));
}

static logit_status_t require_option(training_t *t, lg_option_t option, const char **name,
                                     const lg_series_t **out)
{
    LG_CHECK(keep_text(t->design, lg_option_text(t->options, option), name));
    return lg_cases_require(&t->cases, *name, out);
}

static logit_status_t record_gaps(lg_design_t *design, const lg_cases_t *cases)
{
    const lg_gap_t *worst = NULL;
    design->n_dropped = cases->scope.frame->n_rows - cases->n;
    LG_CHECK(LG_TAKE(&design->arena, design->gaps, design->n_dropped ? cases->n_required : 0));
    for (int64_t k = 0; k < cases->n_required; k++) {
        if (!cases->n_missing[k]) continue;
        lg_gap_t *gap = &design->gaps[design->n_gaps++];
        gap->n_missing = cases->n_missing[k];
        LG_CHECK(keep_text(design, cases->required[k]->name, &gap->column));
        if (!worst || gap->n_missing > worst->n_missing) worst = gap;
    }
    if (cases->n) return LOGIT_OK;
    if (!worst) return lg_fail(LOGIT_ERR_NO_ROWS, "the data has no rows");
    return lg_fail(LOGIT_ERR_NO_ROWS,
                   "every row misses a value; column '%.100s' misses the most, %lld of %lld",
                   worst->column, (long long)worst->n_missing, (long long)design->n_dropped);
}

static logit_status_t check_outcome_is_apart(const training_t *t)
{
    const lg_formula_t *formula = &t->design->formula;
    const lg_series_t *outcome = lg_node_series(&t->cases.scope, formula->outcome.node);
    for (int64_t v = 0; v < formula->n_variables; v++) {
        const lg_variable_t *variable = &formula->variables[v];
        if (outcome ? outcome == lg_node_series(&t->cases.scope, variable->node)
                    : !strcmp(variable->label, formula->outcome.label))
            return lg_fail(LOGIT_ERR_BAD_FORMULA,
                           "%.100s is the outcome, so it cannot also be a predictor",
                           variable->label);
    }
    return LOGIT_OK;
}

static logit_status_t select_rows(training_t *t, lg_team_t *team)
{
    LG_CHECK(lg_cases_start(t->design, t->frame, true, &t->cases));
    LG_CHECK(check_outcome_is_apart(t));
    LG_CHECK(require_option(t, LG_OPT_weights, &t->design->weights, &t->weights));
    LG_CHECK(require_option(t, LG_OPT_offset, &t->design->offset, &t->offset));
    LG_CHECK(require_option(t, LG_OPT_trials, &t->design->trials, &t->trials));
    LG_CHECK(lg_cases_require(&t->cases, lg_option_text(t->options, LG_OPT_cluster), &t->cluster));
    LG_CHECK(lg_cases_select(&t->cases, team));
    return record_gaps(t->design, &t->cases);
}

/* Reads weights or counts, which are never negative. */
static logit_status_t read_amounts(const training_t *t, const lg_series_t *series, bool whole,
                                   lg_arena_t *arena, const double **out)
{
    LG_CHECK(lg_series_values(t->frame, series, arena, out));
    for (int64_t i = 0; i < t->cases.n; i++) {
        const int64_t row = lg_frame_row(&t->cases, i);
        const double value = (*out)[row];
        if (value < 0 || (whole && fabs(value - round(value)) > 1e-6))
            return lg_fail_at(t->frame, series, row,
                              whole ? "%.15g is not a count, which is a whole number from 0"
                                    : "the weight is %.15g, but it must be 0 or more",
                              value);
    }
    return LOGIT_OK;
}

static logit_status_t set_weights(const training_t *t, logit_dataset_t *data)
{
    LG_CHECK(read_amounts(t, t->weights, false, &data->arena, &data->weights));
    return lg_cases_gather(&t->cases, data->weights, &data->arena, &data->weights);
}

static logit_status_t evaluate_counts(const training_t *t, const lg_node_t *node, lg_arena_t *arena,
                                      const double **out)
{
    char brief[LG_BRIEF_SIZE];
    lg_series_t made = {lg_node_brief(node, brief), .complete = true};
    LG_CHECK(lg_cases_evaluate(&t->cases, node, arena, &made.numbers));
    LG_CHECK(read_amounts(t, &made, true, arena, out));
    return lg_cases_gather(&t->cases, *out, arena, out);
}

/* cbind(events, non_events) */
static logit_status_t set_paired_counts(const training_t *t, logit_dataset_t *data)
{
    const lg_node_t *pair = t->design->formula.outcome.node;
    if (t->trials) return lg_fail(LOGIT_ERR_BAD_OPTION, "cbind() already gives the trials");
    const double *others;
    double *trials;
    LG_CHECK(evaluate_counts(t, pair->arguments[0], &data->arena, &data->y));
    LG_CHECK(evaluate_counts(t, pair->arguments[1], &data->arena, &others));
    LG_CHECK(LG_TAKE(&data->arena, trials, t->cases.n));
    for (int64_t i = 0; i < t->cases.n; i++) trials[i] = data->y[i] + others[i];
    data->trials = trials;
    return LOGIT_OK;
}

static logit_status_t set_counts(const training_t *t, logit_dataset_t *data)
{
    const lg_variable_t *outcome = &t->design->formula.outcome;
    if (lg_option_is_set(t->options, LG_OPT_event))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "option 'event' does not apply, as the outcome counts events");
    if (lg_is_call(outcome->node, LG_CALL_COUNTS)) return set_paired_counts(t, data);
    if (outcome->node->type == LG_TYPE_FACTOR)
        return lg_fail_in(outcome->node, LOGIT_ERR_BAD_FORMULA,
                          "with trials, the outcome is a count");
    LG_CHECK(evaluate_counts(t, outcome->node, &data->arena, &data->y));
    LG_CHECK(read_amounts(t, t->trials, true, &data->arena, &data->trials));
    LG_CHECK(lg_cases_gather(&t->cases, data->trials, &data->arena, &data->trials));
    for (int64_t i = 0; i < t->cases.n; i++)
        if (data->y[i] > data->trials[i])
            return lg_fail_at(t->frame, t->trials, lg_frame_row(&t->cases, i),
                              "%.100s counts %.15g events in only %.15g trials", outcome->label,
                              data->y[i], data->trials[i]);
    return LOGIT_OK;
}

static logit_status_t set_classes(training_t *t, const char *event, logit_dataset_t *data,
                                  lg_outcome_t *out)
{
    const lg_node_t *node = lg_node_unordered(t->design->formula.outcome.node);
    const lg_series_t *series = lg_node_series(&t->cases.scope, node);
    lg_series_t made = {t->design->formula.outcome.label};
    if (!series) LG_CHECK(lg_cases_evaluate(&t->cases, node, &data->arena, &made.numbers));
    lg_outcome_t outcome;
    LG_CHECK(lg_series_outcome(t->frame, series ? series : &made, event, t->cases.used,
                               &data->arena, &outcome));
    if (node->type == LG_TYPE_TRUTH) {
        if (outcome.event) outcome.event = *outcome.event == '1' ? "TRUE" : "FALSE";
        if (outcome.non_event) outcome.non_event = *outcome.non_event == '1' ? "TRUE" : "FALSE";
    }
    *out = outcome;
    return lg_cases_gather(&t->cases, outcome.y, &data->arena, &data->y);
}

static logit_status_t learn_classes(training_t *t, logit_dataset_t *data)
{
    lg_outcome_t outcome;
    LG_CHECK(set_classes(t, lg_option_text(t->options, LG_OPT_event), data, &outcome));
    LG_CHECK(keep_text(t->design, outcome.event, &t->design->event));
    return keep_text(t->design, outcome.non_event, &t->design->non_event);
}

static logit_status_t recode_classes(training_t *t, logit_dataset_t *data)
{
    const lg_design_t *design = t->design;
    const bool is_test = lg_node_unordered(design->formula.outcome.node)->type == LG_TYPE_TRUTH;
    const char *event =
        lg_event_is_implied(design->event, design->non_event) ? NULL : design->event;
    if (event && is_test) event = lg_level_number(event) == 0 ? "0" : "1";
    lg_outcome_t outcome;
    LG_CHECK(set_classes(t, event, data, &outcome));
    if (!event || !outcome.non_event || !design->non_event ||
        !strcmp(outcome.non_event, design->non_event))
        return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE, "the outcome has '%.100s' where training had '%.100s'",
                   outcome.non_event, design->non_event);
}

static bool has_counts(const training_t *t)
{
    return t->trials || lg_is_call(t->design->formula.outcome.node, LG_CALL_COUNTS);
}

static logit_status_t set_clusters(training_t *t, logit_dataset_t *data)
{
    lg_factor_t factor;
    int32_t *codes;
    LG_CHECK(lg_series_factor(t->frame, t->cluster, &t->cases.arena, &factor));
    LG_CHECK(LG_TAKE(&data->arena, codes, t->cases.n));
    for (int64_t i = 0; i < t->cases.n; i++) codes[i] = factor.codes[lg_frame_row(&t->cases, i)];
    data->clusters = codes;
    return LOGIT_OK;
}

logit_status_t lg_design_train(lg_design_t *design, const logit_frame_t *frame,
                               const logit_options_t *options, lg_team_t *team,
                               logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    training_t t = {design, frame, options};
    logit_dataset_t *data = NULL;
    const double *weights = NULL;
    LG_TRY(select_rows(&t, team));
    if (t.weights) LG_TRY(read_amounts(&t, t.weights, false, &t.cases.arena, &weights));
    LG_TRY(lg_learn_transforms(&design->formula, t.cases.scope, weights, team, design->transforms));
    LG_TRY(lg_learn_levels(design, &t.cases.scope, t.cases.used, options, team));
    LG_TRY(lg_design_lay_out(design));
    LG_TRY(lg_design_matrix(design, &t.cases, t.offset, team, &data));
    if (t.weights) LG_TRY(set_weights(&t, data));
    if (t.cluster) LG_TRY(set_clusters(&t, data));
    LG_TRY(has_counts(&t) ? set_counts(&t, data) : learn_classes(&t, data));
    *out = data;
    data = NULL;
done:
    logit_dataset_free(data);
    lg_arena_free(&t.cases.arena);
    return status;
}

logit_status_t lg_design_recode(const lg_design_t *design, const logit_frame_t *frame,
                                lg_team_t *team, logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    training_t t = {(lg_design_t *)design, frame}; /* nothing below learns */
    logit_dataset_t *data = NULL;
    LG_TRY(lg_cases_start(design, frame, true, &t.cases));
    t.cases.scope.training = false;
    LG_TRY(lg_cases_require(&t.cases, design->weights, &t.weights));
    LG_TRY(lg_cases_require(&t.cases, design->offset, &t.offset));
    LG_TRY(lg_cases_require(&t.cases, design->trials, &t.trials));
    LG_TRY(lg_cases_select(&t.cases, team));
    if (!t.cases.n) LG_FAIL(LOGIT_ERR_NO_ROWS, "no row has all the values in use");
    LG_TRY(lg_design_matrix(design, &t.cases, t.offset, team, &data));
    if (t.weights) LG_TRY(set_weights(&t, data));
    LG_TRY(has_counts(&t) ? set_counts(&t, data) : recode_classes(&t, data));
    *out = data;
    data = NULL;
done:
    logit_dataset_free(data);
    lg_arena_free(&t.cases.arena);
    return status;
}

logit_status_t logit_dataset_from_frame(const logit_frame_t *frame, const char *formula,
                                        const logit_options_t *options, logit_dataset_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(frame);
    LG_REQUIRE(formula);
    LG_CHECK(lg_options_check(options, "design"));
    logit_status_t status = LOGIT_OK;
    lg_design_t *design = NULL;
    logit_need_t *needs = NULL;
    lg_team_t team;
    lg_team_start(&team, options);
    LG_TRY(LG_NEW(needs, frame->n_series));
    LG_TRY(lg_design_plan(formula, options, frame->n_series, frame->names.names, needs, &design));
    LG_TRY(lg_design_train(design, frame, options, &team, out));
done:
    lg_team_stop(&team);
    lg_design_release(design);
    lg_free(needs);
    return status;
}
