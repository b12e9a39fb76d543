/* Table 1 on its own. */
#include "data/build.h"
#include "data/frame/reread.h"
#include "data/value_checks.h"
#include "tables/baseline.h"
#include "tables/terms.h"

#include <liblogit/tables.h>

#define STEPS "describe label"

/* A made-up outcome, so that a dataset gives the rows their weights, clusters and subset. It is
 * missing where the group is. */
#define ROW "(row)"

typedef struct {
    const logit_options_t *options;
    lg_thread_pool_t *pool;
    logit_frame_t *frame;
    lg_design_t *design; /* only planned */
    const char *by; /* the groups' name; NULL if there are none, or they are counted outcomes */
    lg_factor_t groups;
    logit_dataset_t *data;
    lg_codebook_t codebook;
    lg_baseline_t baseline;
    lg_arena_t arena;
} job_t;

/* Before the made-up column is there to be suggested. */
static logit_status_t check_names(const logit_frame_t *frame, const char *text)
{
    lg_formula_t formula = {0};
    const lg_series_t *series;
    logit_status_t status = lg_formula_parse(text, &formula);
    for (int64_t k = 0; status == LOGIT_OK && k < formula.n_names; k++)
        status = lg_frame_find(frame, formula.names[k].text, &series);
    lg_formula_free(&formula);
    return status;
}

static logit_status_t plan(job_t *job, const logit_frame_t *given, const char *formula)
{
    const char *by = lg_option_text(job->options, LG_OPT_by), *whole;
    logit_frame_t *read;
    const lg_series_t *groups;
    lg_text_t text = {0};
    if (formula) LG_CHECK(check_names(given, formula));
    if (by) LG_CHECK(lg_frame_find(given, by, &groups));
    LG_CHECK(lg_frame_reread(given, &(lg_dialect_t){0}, job->options, false, &read));
    const logit_status_t status = lg_frame_extensible(read, &job->frame);
    logit_frame_free(read);
    LG_CHECK(status);
    double *zeros;
    LG_CHECK(LG_TAKE_ZEROED(&job->frame->arena, zeros, given->n_rows));
    LG_CHECK(logit_frame_add_numbers(job->frame, ROW, zeros));
    formula = formula ? formula + strspn(formula, " ") : "~ .";
    if (*formula == '~') lg_text_add_name(&text, by ? by : ROW);
    lg_text_add(&text, formula);
    LG_CHECK(lg_text_keep(&text, &job->arena, &whole));
    return lg_design_plan_frame(whole, job->options, job->frame, &job->design);
}

static logit_status_t find_groups(job_t *job)
{
    const lg_formula_t *formula = &job->design->formula;
    const lg_series_t *series;
    lg_scope_t scope = {job->frame, .training = true};
    if ((job->by = lg_option_text(job->options, LG_OPT_by))) {
        LG_CHECK(lg_frame_find(job->frame, job->by, &series));
        return lg_series_factor(job->frame, series, &job->arena, &job->groups);
    }
    const lg_node_t *node = formula->outcome.node;
    if (lg_is_call(node, LG_CALL_COUNTS) || lg_option_is_set(job->options, LG_OPT_trials) ||
        (node->kind == LG_NODE_NAME && !strcmp(node->text, ROW)))
        return LOGIT_OK;
    job->by = node->kind == LG_NODE_NAME ? node->text : formula->outcome.label;
    LG_CHECK(LG_TAKE(&job->arena, scope.series, formula->n_names));
    for (int64_t k = 0; k < formula->n_names; k++)
        LG_CHECK(lg_frame_find(job->frame, formula->names[k].text, &scope.series[k]));
    return lg_evaluate_factor(&scope, node, &job->arena, &job->groups);
}

static logit_status_t take_rows(job_t *job)
{
    const lg_variable_t *outcome = &job->design->formula.outcome;
    const bool counts =
        lg_is_call(outcome->node, LG_CALL_COUNTS) || lg_option_is_set(job->options, LG_OPT_trials);
    double *marks = (double *)job->frame->series[job->frame->n_series - 1].numbers;
    logit_status_t status = LOGIT_OK;
    lg_design_t *design = NULL;
    lg_text_t text = {0};
    const char *formula;
    for (int64_t i = 0; job->by && i < job->frame->n_rows; i++)
        if (job->groups.codes[i] < 0) marks[i] = NAN;
    if (counts)
        lg_text_printf(&text, "%s ~ `" ROW "`", outcome->label);
    else
        lg_text_add(&text, "`" ROW "` ~ 1");
    LG_TRY(lg_text_keep(&text, &job->arena, &formula));
    LG_TRY(lg_design_plan_frame(formula, job->options, job->frame, &design));
    LG_TRY(lg_build_dataset(design, job->frame, job->options, job->pool, &job->data));
done:
    lg_design_release(design);
    return status;
}

static logit_status_t make_groups(job_t *job)
{
    lg_baseline_t *baseline = &job->baseline;
    lg_group_t *whole = &baseline->groups[LG_WHOLE];
    baseline->options = job->options, baseline->codebook = &job->codebook;
    baseline->min_count = lg_min_count(job->options);
    baseline->pool = job->pool;
    *whole = (lg_group_t){job->frame, .class = LG_EVERYONE, .heading = "All"};
    LG_CHECK(lg_counted_rows_start(job->data, lg_weight_kind_of(job->data, job->options),
                                   &job->arena, &whole->rows));
    LG_CHECK(lg_count_heads(&whole->rows, LG_EVERYONE, NULL, 1, &whole->count));
    whole->hidden = lg_is_under(baseline->min_count, whole->count);
    if (job->by) return lg_baseline_part_by(baseline, job->by, job->groups, &job->arena);
    return job->data->trials ? lg_baseline_part_by_outcome(baseline) : LOGIT_OK;
}

static bool is_made_factor(const lg_formula_t *formula, int64_t name)
{
    for (const lg_variable_t *v = formula->variables; v < formula->variables + formula->n_variables;
         v++) {
        const lg_node_t *node = lg_node_unordered(v->node);
        if (node != v->node && node->kind == LG_NODE_NAME && node->slot == name) return true;
    }
    return false;
}

/* A column that only '.' takes is passed over if it is such as ids or dates. */
static logit_status_t add_variable(job_t *job, int64_t name)
{
    const lg_formula_t *formula = &job->design->formula;
    const char *text = formula->names[name].text;
    const lg_series_t *series;
    bool by_level = is_made_factor(formula, name);
    if (!formula->names[name].in_predictors || !strcmp(text, ROW) ||
        (job->by && lg_same_but_for_case(text, job->by, SIZE_MAX)))
        return LOGIT_OK;
    LG_CHECK(lg_frame_find(job->frame, text, &series));
    const logit_status_t status = by_level          ? LOGIT_OK
                                  : series->numbers ? lg_check_column_codes(job->frame, text)
                                                    : lg_series_check_levels(job->frame, series);
    if (status == LOGIT_ERR_BAD_VALUE && name >= job->design->n_written) {
        lg_result_note(job->baseline.result,
                       "%.200s is left out; name it in the formula to see why.", text);
        return LOGIT_OK;
    }
    LG_CHECK(status);
    if (!by_level) LG_CHECK(lg_suits_levels(&job->baseline, text, &by_level));
    LG_CHECK(lg_baseline_add(&job->baseline, text, by_level));
    return lg_report_progress(job->pool, "describing", (double)name / (double)formula->n_names);
}

static logit_status_t describe(job_t *job, const logit_frame_t *frame, const char *formula)
{
    LG_CHECK(lg_codebook_read(job->options, &job->arena, &job->codebook));
    LG_CHECK(plan(job, frame, formula));
    LG_CHECK(lg_check_entries(job->options, LG_OPT_median, &job->design->formula));
    LG_CHECK(lg_check_entries(job->options, LG_OPT_mean, &job->design->formula));
    LG_CHECK(find_groups(job));
    LG_CHECK(take_rows(job));
    LG_CHECK(make_groups(job));
    LG_CHECK(lg_baseline_start(&job->baseline));
    for (int64_t k = 0; k < job->design->formula.n_names; k++) LG_CHECK(add_variable(job, k));
    lg_baseline_finish(&job->baseline);
    if (job->data->design->subset)
        lg_result_say(job->baseline.result, "Only the rows where %.300s are used.",
                      job->data->design->subset);
    if (job->data->design->n_dropped)
        lg_result_note(job->baseline.result,
                       "Rows that are left out, as they miss their group, weight or cluster: %lld.",
                       (long long)job->data->design->n_dropped);
    return LOGIT_OK;
}

logit_status_t logit_describe_frame(const logit_frame_t *frame, const char *formula,
                                    const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(frame);
    LG_CHECK(lg_options_check(options, STEPS));
    LG_SCOPED_POOL(pool, options);
    job_t job = {options, &pool};
    logit_status_t status = describe(&job, frame, formula);
    status = lg_result_finish(status, job.baseline.result, out);
    logit_dataset_free(job.data);
    lg_design_release(job.design);
    logit_frame_free(job.frame);
    lg_arena_free(&job.arena);
    return status;
}

logit_status_t logit_describe_csv(const char *path, const char *formula,
                                  const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(path);
    return lg_tabulate_csv(logit_describe_frame, STEPS, path, formula, false, options, out);
}
