#include "data/build.h"

#include "base/options.h"
#include "data/domain.h"
#include "data/dropped.h"
#include "data/frame/reread.h"
#include "data/given_copies.h"
#include "data/model_matrix.h"
#include "data/outcome_levels.h"
#include "data/sampling_design.h"
#include "data/value_checks.h"

#include <math.h>
#include <string.h>

static logit_status_t keep_text(lg_design_t *design, const char *text, const char **out)
{
    return LG_GOT(!text || (*out = lg_arena_copy(&design->arena, text)));
}

logit_status_t lg_design_name_columns(lg_design_t *design, const logit_options_t *options)
{
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_weights), &design->weights));
    design->weight_kind = lg_stated_weight_kind(options, design->weights);
    design->outcome_kind = lg_stated_outcome_kind(options);
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_offset), &design->offset));
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_cluster), &design->cluster));
    LG_CHECK(lg_check_sampling_options(options));
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_strata), &design->strata));
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_fpc), &design->fpc));
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_domain), &design->domain));
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_subset), &design->subset));
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_lonely_psu), &design->lonely_psu));
    LG_CHECK(keep_text(design, lg_option_text(options, LG_OPT_time), &design->time));
    return keep_text(design, lg_option_text(options, LG_OPT_trials), &design->trials);
}

logit_status_t lg_model_frame_start(const lg_design_t *design, const logit_frame_t *frame,
                                    lg_model_frame_t *out)
{
    *out = (lg_model_frame_t){design, frame};
    LG_CHECK(lg_cases_start(design, frame, true, &out->cases));
    out->cases.scope.training = false; /* unless the frame is known to be all the rows */
    LG_CHECK(lg_require_groups(out));
    LG_CHECK(lg_cases_require(&out->cases, design->weights, &out->weights));
    LG_CHECK(lg_cases_require(&out->cases, design->offset, &out->offset));
    return lg_cases_require(&out->cases, design->trials, &out->trials);
}

logit_status_t lg_design_add_missing_count(lg_design_t *design, const char *column,
                                           int64_t n_missing)
{
    if (!n_missing) return LOGIT_OK;
    LG_CHECK(LG_GROW(&design->arena, design->gaps, design->n_gaps));
    lg_missing_count_t *gap = &design->gaps[design->n_gaps++];
    gap->n_missing = n_missing;
    return keep_text(design, column, &gap->column);
}

logit_status_t lg_design_count_rows(lg_design_t *design, int64_t n_rows, int64_t n_used)
{
    design->n_dropped = n_rows - n_used;
    if (n_used) return LOGIT_OK;
    if (!design->n_gaps) return lg_fail(LOGIT_ERR_NO_ROWS, "the data has no rows");
    const lg_missing_count_t *worst = design->gaps;
    for (int64_t k = 1; k < design->n_gaps; k++)
        if (design->gaps[k].n_missing > worst->n_missing) worst = &design->gaps[k];
    return lg_fail(LOGIT_ERR_NO_ROWS,
                   "every row misses a value; column '%.100s' misses the most, %lld of %lld",
                   worst->column, (long long)worst->n_missing, (long long)design->n_dropped);
}

logit_status_t lg_check_outcome(const lg_design_t *design, const lg_scope_t *scope,
                                const logit_options_t *options)
{
    const lg_formula_t *formula = &design->formula;
    const lg_node_t *node = formula->outcome.node;
    const lg_series_t *outcome = lg_node_series(scope, node);
    for (int64_t v = 0; v < formula->n_variables; v++) {
        const lg_variable_t *variable = &formula->variables[v];
        if (outcome ? outcome == lg_node_series(scope, variable->node)
                    : !strcmp(variable->label, formula->outcome.label))
            return lg_fail(LOGIT_ERR_BAD_FORMULA,
                           "%.100s is the outcome, so it cannot also be a predictor",
                           variable->label);
    }
    LG_CHECK(lg_option_needs(options, LG_OPT_levels, design->outcome_kind,
                             "the family multinomial or ordinal"));
    LG_CHECK(lg_option_needs(options, LG_OPT_event, !design->outcome_kind, "a binary outcome"));
    if (design->outcome_kind && lg_design_counts(design))
        return lg_fail(LOGIT_ERR_BAD_OPTION, LG_LEVELS_TAKE_NO_TRIALS);
    if (lg_design_counts(design) && lg_option_is_set(options, LG_OPT_event))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "option 'event' does not apply, as the outcome counts events");
    if (design->trials && lg_is_call(node, LG_CALL_COUNTS))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "cbind() already gives the trials");
    if (design->trials && node->type == LG_TYPE_FACTOR)
        return lg_fail_in(node, LOGIT_ERR_BAD_FORMULA, "with trials, the outcome is a count");
    return LOGIT_OK;
}

static bool is_eligible(const lg_model_frame_t *t, int64_t row)
{
    return !t->cases.eligible || t->cases.eligible[row];
}

static int64_t count_in_first_copy(const lg_model_frame_t *t, const lg_series_t *missing)
{
    int64_t count = 0;
    for (int64_t row = 0; row < t->frame->n_rows; row++)
        count += t->in_first_copy[row] && is_eligible(t, row) &&
                 (!missing || lg_series_is_missing(missing, row));
    return count;
}

/* Of stacked copies, it counts those of one. */
static logit_status_t count_dropped(lg_design_t *design, const lg_model_frame_t *t)
{
    const lg_complete_cases_t *cases = &t->cases;
    for (int64_t k = 0; k < cases->n_required; k++) {
        const lg_series_t *series = cases->required[k];
        if (!cases->n_missing[k] || (cases->may_miss && cases->may_miss[k])) continue;
        LG_CHECK(lg_design_add_missing_count(
            design, series->name, t->copy ? count_in_first_copy(t, series) : cases->n_missing[k]));
    }
    for (int64_t row = 0; cases->eligible && row < t->frame->n_rows; row++)
        design->n_outside += !cases->eligible[row] && (!t->copy || t->in_first_copy[row]);
    if (!t->copy)
        return lg_design_count_rows(design, t->frame->n_rows - design->n_outside, cases->n);
    return lg_design_count_rows(design, count_in_first_copy(t, NULL),
                                cases->n / t->imputation.count);
}

static logit_status_t select_rows(lg_design_t *design, const logit_frame_t *frame,
                                  const logit_options_t *options, lg_thread_pool_t *pool,
                                  lg_model_frame_t *t)
{
    lg_complete_cases_t *cases = &t->cases;
    LG_CHECK(lg_design_name_columns(design, options));
    LG_CHECK(lg_model_frame_start(design, frame, t));
    cases->scope.training = cases->finds_ranges = true;
    LG_CHECK(lg_check_outcome(design, &cases->scope, options));
    LG_CHECK(lg_cases_require(cases, design->cluster, &t->cluster));
    LG_CHECK(lg_cases_require(cases, design->strata, &t->strata));
    LG_CHECK(lg_find_domain(frame, options, &cases->arena, &cases->eligible));
    LG_CHECK(lg_cases_require(cases, design->time, &t->time));
    LG_CHECK(lg_imputation_start(t, options, &t->imputation));
    LG_CHECK(lg_cases_select(cases, pool));
    if (t->copy) LG_CHECK(lg_order_by_copy(t, &t->imputation.count));
    return count_dropped(design, t);
}

static logit_status_t check_values(const lg_design_t *design, lg_complete_cases_t *cases)
{
    lg_column_summary_t *summary;
    LG_CHECK(lg_summarize_columns(design, cases, &summary));
    LG_CHECK(lg_check_ids(design, cases, summary));
    return lg_check_codes(design, cases, summary);
}

/* Reads weights or counts, which are never negative. */
static logit_status_t read_amounts(const lg_model_frame_t *t, const lg_series_t *series, bool whole,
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

static logit_status_t set_weights(const lg_model_frame_t *t, logit_dataset_t *data)
{
    LG_CHECK(read_amounts(t, t->weights, false, &data->arena, &data->weights));
    return lg_cases_gather(&t->cases, data->weights, &data->arena, &data->weights);
}

/* How often each of the frame's rows counts toward knots and scaling; NULL for once. A sampling
 * weight repeats no row, as in R's survey package. */
static logit_status_t learn_weights(lg_design_t *design, lg_model_frame_t *t,
                                    const logit_options_t *options, const double **repeats)
{
    lg_arena_t *arena = &t->cases.arena;
    const double *used;
    LG_CHECK(read_amounts(t, t->weights, false, arena, repeats));
    LG_CHECK(lg_cases_gather(&t->cases, *repeats, arena, &used));
    design->weight_kind = lg_weight_kind(options, t->cases.n, used);
    if (design->weight_kind == LG_SAMPLING) *repeats = NULL;
    return LOGIT_OK;
}

/* Knots and scaling come from one copy, as the stack would seem a larger sample. That is the
 * original if it is there, so that they are of observed values, as when we impute. And they come
 * from the domain alone. */
static logit_status_t choose_learning_rows(lg_model_frame_t *t, const double **repeats)
{
    const bool *chosen = t->in_original ? t->in_original : t->in_first_copy;
    double *first;
    LG_CHECK(LG_TAKE(&t->cases.arena, first, t->frame->n_rows));
    for (int64_t row = 0; row < t->frame->n_rows; row++)
        first[row] = (chosen && !chosen[row]) || !is_eligible(t, row) ? 0
                     : *repeats                                       ? (*repeats)[row]
                                                                      : 1;
    *repeats = first;
    return LOGIT_OK;
}

static logit_status_t evaluate_counts(const lg_model_frame_t *t, const lg_node_t *node,
                                      lg_arena_t *arena, const double **out)
{
    char brief[LG_BRIEF_SIZE];
    lg_series_t made = {lg_node_brief(node, brief), .complete = true};
    LG_CHECK(lg_cases_evaluate(&t->cases, node, arena, &made.numbers));
    LG_CHECK(read_amounts(t, &made, true, arena, out));
    return lg_cases_gather(&t->cases, *out, arena, out);
}

/* cbind(events, non_events) */
static logit_status_t set_paired_counts(const lg_model_frame_t *t, logit_dataset_t *data)
{
    const lg_node_t *pair = t->design->formula.outcome.node;
    const double *others;
    double *trials;
    LG_CHECK(evaluate_counts(t, pair->arguments[0], &data->arena, &data->y));
    LG_CHECK(evaluate_counts(t, pair->arguments[1], &data->arena, &others));
    LG_CHECK(LG_TAKE(&data->arena, trials, t->cases.n));
    for (int64_t i = 0; i < t->cases.n; i++) trials[i] = data->y[i] + others[i];
    data->trials = trials;
    return LOGIT_OK;
}

static logit_status_t set_counts(const lg_model_frame_t *t, logit_dataset_t *data)
{
    const lg_variable_t *outcome = &t->design->formula.outcome;
    if (lg_is_call(outcome->node, LG_CALL_COUNTS)) return set_paired_counts(t, data);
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

logit_status_t lg_read_binomial_counts(const lg_model_frame_t *t, logit_dataset_t *data)
{
    if (t->weights) LG_CHECK(set_weights(t, data));
    return set_counts(t, data);
}

static logit_status_t set_classes(lg_model_frame_t *t, const char *event, logit_dataset_t *data,
                                  lg_outcome_t *out)
{
    const lg_node_t *node = lg_node_unordered(t->design->formula.outcome.node);
    const lg_series_t *series = lg_node_series(&t->cases.scope, node);
    lg_series_t made = {t->design->formula.outcome.label};
    if (!series) LG_CHECK(lg_cases_evaluate(&t->cases, node, &data->arena, &made.numbers));
    LG_CHECK(lg_series_outcome(t->frame, series ? series : &made, event, t->cases.used,
                               &data->arena, out));
    return lg_cases_gather(&t->cases, out->y, &data->arena, &data->y);
}

static const char *class_name(const lg_design_t *design, const char *value)
{
    if (!value || lg_node_unordered(design->formula.outcome.node)->type != LG_TYPE_TRUTH)
        return value;
    return *value == '1' ? "TRUE" : "FALSE";
}

logit_status_t lg_design_keep_event(lg_design_t *design, lg_outcome_t outcome)
{
    LG_CHECK(keep_text(design, class_name(design, outcome.event), &design->event));
    return keep_text(design, class_name(design, outcome.non_event), &design->non_event);
}

/* Whether a dropped row has another outcome than the kept rows' only one. */
static bool drops_a_class(const lg_model_frame_t *t)
{
    const lg_node_t *node = lg_node_unordered(t->design->formula.outcome.node);
    const lg_series_t *series = lg_node_series(&t->cases.scope, node);
    const int64_t kept = lg_frame_row(&t->cases, 0);
    for (int64_t i = 0; series && t->cases.used && i < t->frame->n_rows; i++)
        if (is_eligible(t, i) &&
            (series->numbers ? fabs(series->numbers[i] - series->numbers[kept]) > 0
                             : series->factor.codes[i] >= 0 &&
                                   series->factor.codes[i] != series->factor.codes[kept]))
            return true;
    return false;
}

static logit_status_t learn_classes(lg_design_t *design, lg_model_frame_t *t,
                                    const logit_options_t *options, logit_dataset_t *data)
{
    lg_outcome_t outcome;
    const logit_status_t status =
        set_classes(t, lg_option_text(options, LG_OPT_event), data, &outcome);
    if (status == LOGIT_ERR_SINGLE_CLASS && drops_a_class(t))
        return lg_blame_dropped(status, design, t->cases.n);
    LG_CHECK(status);
    return lg_design_keep_event(design, outcome);
}

const char *lg_design_event_option(const lg_design_t *design)
{
    if (!design->event || lg_event_is_implied(design->event, design->non_event)) return NULL;
    if (lg_node_unordered(design->formula.outcome.node)->type != LG_TYPE_TRUTH)
        return design->event;
    return lg_level_number(design->event) == 0 ? "0" : "1";
}

static logit_status_t recode_classes(lg_model_frame_t *t, logit_dataset_t *data)
{
    const lg_design_t *design = t->design;
    const char *event = lg_design_event_option(design);
    lg_outcome_t outcome;
    LG_CHECK(set_classes(t, event, data, &outcome));
    if (!event || !design->non_event) return LOGIT_OK;
    /* Rows of the other class alone may pass for the event, which is matched loosely. */
    if (outcome.event && !outcome.non_event && !strcmp(outcome.event, design->non_event))
        return set_classes(t, "", data, &outcome);
    const char *other = class_name(design, outcome.non_event);
    if (!other || lg_same_class(other, design->non_event)) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE, "the outcome has '%.100s' where training had '%.100s'",
                   other, design->non_event);
}

static logit_status_t set_clusters(lg_design_t *design, lg_model_frame_t *t, logit_dataset_t *data)
{
    lg_factor_t factor;
    int32_t *codes;
    bool *absent;
    LG_CHECK(lg_series_factor(t->frame, t->cluster, &t->cases.arena, &factor));
    LG_CHECK(LG_TAKE(&data->arena, codes, t->cases.n));
    LG_CHECK(LG_TAKE_ZEROED(&t->cases.arena, absent, factor.n_levels));
    for (int64_t row = 0; row < t->frame->n_rows; row++)
        if (factor.codes[row] >= 0 && is_eligible(t, row)) absent[factor.codes[row]] = true;
    for (int64_t i = 0; i < t->cases.n; i++)
        absent[codes[i] = factor.codes[lg_frame_row(&t->cases, i)]] = false;
    for (int64_t g = 0; g < factor.n_levels; g++) design->n_absent_clusters += absent[g];
    data->clusters = codes;
    return LOGIT_OK;
}

static logit_status_t set_times(const lg_model_frame_t *t, logit_dataset_t *data)
{
    LG_CHECK(lg_series_values(t->frame, t->time, &data->arena, &data->times));
    return lg_cases_gather(&t->cases, data->times, &data->arena, &data->times);
}

static logit_status_t set_survey(const lg_model_frame_t *t, const logit_options_t *options,
                                 logit_dataset_t *data)
{
    const lg_complete_cases_t *cases = &t->cases;
    const lg_sampled_rows_t rows = {t->in_first_copy, cases->eligible, cases->used};
    LG_CHECK(lg_read_sampling_design(t->frame, options, rows, &data->arena, &data->survey));
    data->strata = data->survey->stratum_of, data->clusters = data->survey->cluster_of;
    if (data->survey->weights)
        LG_CHECK(lg_cases_gather(cases, data->survey->weights, &data->arena, &data->weights));
    if (!cases->index) return LOGIT_OK;
    LG_CHECK(lg_gather_codes(cases->n, cases->index, &data->arena, &data->strata));
    return lg_gather_codes(cases->n, cases->index, &data->arena, &data->clusters);
}

logit_status_t lg_build_dataset(lg_design_t *design, const logit_frame_t *frame,
                                const logit_options_t *options, lg_thread_pool_t *pool,
                                logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    lg_model_frame_t t = {0};
    logit_dataset_t *data = NULL;
    const double *repeats = NULL;
    logit_frame_t *read = NULL;
    LG_TRY(lg_frame_reread(frame, &design->dialect, NULL, false, &read));
    LG_TRY(lg_dialect_add(&design->dialect, &read->dialect, &design->arena));
    LG_TRY(select_rows(design, read, options, pool, &t));
    LG_TRY(check_values(design, &t.cases));
    if (t.weights) LG_TRY(learn_weights(design, &t, options, &repeats));
    if (t.copy || t.cases.eligible) LG_TRY(choose_learning_rows(&t, &repeats));
    LG_TRY(lg_learn_transforms(&design->formula, t.cases.scope, repeats, pool, design->transforms));
    status = lg_learn_levels(design, &t.cases.scope, t.cases.used, options, pool);
    if (status == LOGIT_ERR_BAD_VALUE && lg_most_were_dropped(design, t.cases.n))
        status = lg_blame_dropped(status, design, t.cases.n); /* a factor may have one level left */
    LG_TRY(status);
    LG_TRY(lg_design_learn_dialect(design, &t.cases.scope));
    LG_TRY(lg_design_lay_out(design));
    LG_TRY((t.imputation.count ? lg_design_blank_matrix : lg_design_matrix)(design, &t.cases,
                                                                            t.offset, pool, &data));
    data->imputation = t.imputation;
    if (t.weights) LG_TRY(set_weights(&t, data));
    LG_TRY(lg_read_groups(&t, data));
    if (lg_is_survey(design))
        LG_TRY(set_survey(&t, options, data));
    else if (t.cluster)
        LG_TRY(set_clusters(design, &t, data));
    if (t.time) LG_TRY(set_times(&t, data));
    LG_TRY(design->outcome_kind       ? lg_learn_outcome_levels(design, &t.cases, options, data)
           : lg_design_counts(design) ? set_counts(&t, data)
                                      : learn_classes(design, &t, options, data));
    if (t.imputation.count) LG_TRY(lg_imputation_finish(&t, options, data));
    LG_TRY(lg_learn_case_mix(design, data, pool));
    *out = data;
    data = NULL;
done:
    logit_dataset_free(data);
    logit_frame_free(read);
    lg_arena_free(&t.cases.arena);
    return status;
}

static logit_status_t code_rows(const lg_design_t *design, const logit_frame_t *frame,
                                const logit_options_t *options, bool with_gaps,
                                lg_thread_pool_t *pool, logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    lg_model_frame_t t;
    logit_dataset_t *data = NULL;
    LG_TRY(lg_model_frame_start(design, frame, &t));
    LG_TRY(lg_find_domain(frame, options, &t.cases.arena, &t.cases.eligible));
    if (with_gaps) LG_TRY(lg_allow_gaps(&t));
    LG_TRY(lg_cases_select(&t.cases, pool));
    LG_TRY((with_gaps ? lg_design_blank_matrix : lg_design_matrix)(design, &t.cases, t.offset, pool,
                                                                   &data));
    if (with_gaps) LG_TRY(lg_list_gaps(&t, data));
    if (t.weights) LG_TRY(set_weights(&t, data));
    LG_TRY(lg_read_groups(&t, data));
    LG_TRY(design->outcome_kind       ? lg_recode_outcome_levels(design, &t.cases, data)
           : lg_design_counts(design) ? set_counts(&t, data)
                                      : recode_classes(&t, data));
    *out = data;
    data = NULL;
done:
    logit_dataset_free(data);
    lg_arena_free(&t.cases.arena);
    return status;
}

logit_status_t lg_design_recode_part(const lg_design_t *design, const logit_frame_t *frame,
                                     lg_thread_pool_t *pool, logit_dataset_t **out)
{
    return code_rows(design, frame, NULL, false, pool, out);
}

static logit_status_t recode(const lg_design_t *design, const logit_frame_t *frame,
                             const logit_options_t *options, bool with_gaps, lg_thread_pool_t *pool,
                             logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_frame_t *read = NULL;
    logit_dataset_t *data = NULL;
    if (lg_is_survey(design))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "validation or test rows cannot join a survey design; evaluate the model on "
                       "them afterwards, with their own design");
    LG_TRY(lg_frame_reread(frame, &design->dialect, options, true, &read));
    LG_TRY(lg_check_new_codes(design, read, true));
    LG_TRY(code_rows(design, read, options, with_gaps, pool, &data));
    if (!data->x.n) LG_FAIL(LOGIT_ERR_NO_ROWS, "no row has all the values in use");
    *out = data;
    data = NULL;
done:
    logit_dataset_free(data);
    logit_frame_free(read);
    return status;
}

logit_status_t lg_design_recode(const lg_design_t *design, const logit_frame_t *frame,
                                const logit_options_t *options, lg_thread_pool_t *pool,
                                logit_dataset_t **out)
{
    return recode(design, frame, options, false, pool, out);
}

logit_status_t lg_design_recode_with_gaps(const lg_design_t *design, const logit_frame_t *frame,
                                          const logit_options_t *options, lg_thread_pool_t *pool,
                                          logit_dataset_t **out)
{
    return recode(design, frame, options, true, pool, out);
}

logit_status_t logit_formula_check(const char *formula, const logit_frame_t *frame,
                                   const logit_options_t *options)
{
    LG_REQUIRE(formula);
    LG_REQUIRE(frame);
    LG_CHECK(lg_options_check(options, "design"));
    logit_status_t status = LOGIT_OK;
    lg_design_t *design = NULL;
    logit_frame_t *read = NULL;
    lg_model_frame_t t = {0};
    LG_SCOPED_POOL(pool, options);
    LG_TRY(lg_design_plan_frame(formula, options, frame, &design));
    LG_TRY(lg_frame_reread(frame, &design->dialect, NULL, false, &read));
    LG_TRY(select_rows(design, read, options, &pool, &t));
    LG_TRY(check_values(design, &t.cases));
done:
    lg_arena_free(&t.cases.arena);
    logit_frame_free(read);
    lg_design_release(design);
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
    LG_SCOPED_POOL(pool, options);
    LG_TRY(lg_design_plan_frame(formula, options, frame, &design));
    LG_TRY(lg_build_dataset(design, frame, options, &pool, out));
done:
    lg_design_release(design);
    return status;
}
