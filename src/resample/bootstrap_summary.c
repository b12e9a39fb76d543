/* What the bootstrap found, as tables and for people. */
#include "base/options.h"
#include "base/text.h"
#include "data/formula/design.h"
#include "eval/net_benefit.h"
#include "eval/summary/summary.h"
#include "model/limit.h"
#include "resample/bootstrap.h"
#include "resample/sample_size.h"

#include <math.h>

enum { MAX_ROWS_SHOWN = 20, N_OPTIMISM_COLUMNS = 9 };

/* A table of `n` measures from the `first`, after some leading columns that the caller fills. */
static logit_table_t *add_optimism(const lg_validation_t *validation, const char *name,
                                   logit_shape_t shape, int n_leading, const lg_column_t *leading,
                                   int64_t first, int64_t n, logit_result_t *result)
{
    static const lg_column_t own[N_OPTIMISM_COLUMNS] = {{"apparent", LOGIT_DOUBLE, "Apparent"},
                                                        {"training", LOGIT_DOUBLE, "Training"},
                                                        {"test", LOGIT_DOUBLE, "Test"},
                                                        {"optimism", LOGIT_DOUBLE, "Optimism"},
                                                        {"corrected", LOGIT_DOUBLE, "Corrected"},
                                                        {"mc_error", LOGIT_DOUBLE, "MC error"},
                                                        {"replicates", LOGIT_DOUBLE, "Replicates"},
                                                        {"ci_low", LOGIT_DOUBLE},
                                                        {"ci_high", LOGIT_DOUBLE}};
    lg_column_t columns[2 + N_OPTIMISM_COLUMNS];
    const int n_own = N_OPTIMISM_COLUMNS - (first ? 2 : 0); /* a curve has no intervals */
    memcpy(columns, leading, (size_t)n_leading * sizeof *columns);
    memcpy(columns + n_leading, own, sizeof own);
    logit_table_t *table = lg_result_new_table(result, name, shape, n_leading + n_own, columns, n);
    for (int64_t k = 0; table && k < n; k++) {
        const lg_optimism_t o = lg_optimism(validation, first + k);
        const lg_interval_t limits = lg_corrected_interval(validation, first + k);
        const double row[] = {o.apparent, o.training,   o.test,     o.optimism, o.corrected,
                              o.mc_error, o.replicates, limits.low, limits.high};
        lg_set_cells(table, k, n_leading, n_own, row);
    }
    return table;
}

static logit_status_t add_scores(const lg_validation_t *validation, logit_result_t *result)
{
    static const char *const names[] = {
        "auc",      "brier", "calibration_intercept", "calibration_slope", "joint_intercept",
        "deviance", "error"};
    static const char *const of_risks[LG_COUNT(names)] = {
        "AUC", "Brier score", "Calibration intercept", "Calibration slope"};
    static const char *const of_sets[LG_COUNT(names)] = {[LG_BOOT_AUC] = "AUC within sets",
                                                         [LG_BOOT_SLOPE] = "Calibration slope",
                                                         [LG_BOOT_DEVIANCE] =
                                                             "Deviance per person"};
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    const bool has_classes = !lg_is_continuous(subjects);
    const char *const of_levels[LG_COUNT(names)] = {
        [LG_BOOT_AUC] = lg_auc_label(subjects),
        [LG_BOOT_BRIER] = has_classes ? "Brier score" : NULL,
        [LG_BOOT_SLOPE] = "Calibration slope",
        [LG_BOOT_DEVIANCE] = "Deviance per person",
        [LG_BOOT_ERROR] = has_classes ? "Error rate" : NULL};
    const char *const *labels = subjects->outcome_kind                  ? of_levels
                                : lg_dataset_is_matched(subjects->data) ? of_sets
                                                                        : of_risks;
    const int count = lg_n_boot_scores(subjects);
    static const lg_column_t key = {"measure", LOGIT_TEXT};
    logit_table_t *table =
        add_optimism(validation, "performance", LOGIT_MEMBERS, 1, &key, 0, count, result);
    LG_CHECK(LG_GOT(table));
    memcpy(lg_table_texts(table, 0), names, (size_t)count * sizeof *names);
    char heading[LG_NUMBER_SIZE] = "";
    if (labels == of_risks)
        lg_format(heading, sizeof heading, "  %.6g%% CI",
                  100 * lg_option_number(validation->options, LG_OPT_level));
    lg_result_say(result, "%-21s %9s %9s %9s %9s%s", "", "Apparent", "Optimism", "Corrected",
                  "MC error", heading);
    for (int k = 0; k < count; k++) {
        if (!labels[k]) continue;
        const lg_optimism_t o = lg_optimism(validation, k);
        const double values[] = {o.apparent, o.optimism, o.corrected, o.mc_error};
        char cells[4][LG_NUMBER_SIZE] = {"NA", "NA", "NA", "NA"};
        for (int c = 0; c < 4; c++)
            if (!isnan(values[c]))
                lg_format(cells[c], LG_NUMBER_SIZE, "%.4f", fabs(values[c]) < 5e-5 ? 0 : values[c]);
        const lg_interval_t limits = lg_corrected_interval(validation, k);
        char interval[2 * LG_NUMBER_SIZE] = "";
        if (!isnan(limits.low))
            lg_format(interval, sizeof interval, "  %.3f to %.3f", limits.low, limits.high);
        lg_result_say(result, "%-21s %9s %9s %9s %9s%s", labels[k], cells[0], cells[1], cells[2],
                      cells[3], interval);
    }
    const double lacking = (double)(validation->loop.count - validation->loop.n_failed) -
                           lg_optimism(validation, LG_BOOT_SLOPE).replicates;
    if (lacking > 0)
        lg_result_note(result,
                       "The slope leaves out %.0f replicates whose risks were all alike, or "
                       "separated the outcome.",
                       lacking);
    return LOGIT_OK;
}

static void say_link(const lg_validation_t *validation, logit_result_t *result)
{
    const lg_family_t *family = validation->procedure.subjects.family;
    char factor[LG_NUMBER_SIZE];
    if (validation->metrics.shrinkage == LG_BOOT_SLOPE) return;
    lg_result_say(result,
                  "Calibration is on the log odds. The shrinkage factor, on the %s scale, is %s.",
                  family->link_name,
                  lg_show_number(lg_optimism(validation, validation->metrics.shrinkage).corrected,
                                 LG_DECIMAL, factor));
    if (validation->predictions.n_capped)
        lg_result_note(result, "The model gives %lld rows a risk above 1, which is taken as 1. %s",
                       (long long)validation->predictions.n_capped,
                       isnan(validation->apparent[LG_BOOT_INTERCEPT])
                           ? "Some had no event, so there is no calibration intercept or slope."
                           : "The calibration intercept and slope leave them out.");
}

static logit_status_t add_curves(const lg_validation_t *validation, logit_result_t *result)
{
    static const lg_column_t benefit[] = {{"threshold", LOGIT_DOUBLE, "Threshold"},
                                          {"treat_all", LOGIT_DOUBLE, "Treat all"}};
    static const lg_column_t predicted = {"predicted", LOGIT_DOUBLE, "Predicted"};
    const lg_metrics_t *metrics = &validation->metrics;
    const int64_t n = metrics->n_thresholds;
    if (!n) return LOGIT_OK;
    logit_table_t *table = add_optimism(validation, "net_benefit", LOGIT_ROWS, 2, benefit,
                                        LG_N_BOOT_SCORES, n, result);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < n; k++) {
        const double threshold = metrics->thresholds[k];
        const double row[] = {threshold,
                              lg_net_benefit_of_all(&validation->predictions.ranking, threshold)};
        lg_set_cells(table, k, 0, LG_COUNT(row), row);
    }
    if (n <= MAX_ROWS_SHOWN)
        lg_result_show(result, "Net benefit:", "threshold treat_all apparent optimism corrected");
    if (!metrics->n_risks) return LOGIT_OK;
    table = add_optimism(validation, "calibration_curve", LOGIT_ROWS, 1, &predicted,
                         LG_N_BOOT_SCORES + n, metrics->n_risks, result);
    LG_CHECK(LG_GOT(table));
    memcpy(lg_table_doubles(table, 0), metrics->risks, (size_t)metrics->n_risks * sizeof(double));
    lg_result_heading(result,
                      "The corrected curves are the tables calibration_curve and net_benefit.");
    return LOGIT_OK;
}

/* One row for each kind of failure, with the first of its messages. */
static logit_status_t add_failures(const lg_validation_t *validation, logit_result_t *result)
{
    static const lg_column_t columns[] = {
        {"reason", LOGIT_TEXT}, {"count", LOGIT_INTEGER}, {"example", LOGIT_TEXT}};
    logit_table_t *table = lg_result_new_table(result, "failures", LOGIT_KEYED, LG_COUNT(columns),
                                               columns, validation->loop.n_failed);
    LG_CHECK(LG_GOT(table));
    int64_t *counts = lg_table_integers(table, 1);
    table->n_rows = 0;
    for (int64_t b = 0; b < validation->loop.count; b++) {
        const lg_failure_t *failure = &validation->loop.failures[b];
        if (!failure->message) continue;
        int64_t row = lg_table_find_row(table, logit_status_name(failure->status));
        if (row < 0) {
            counts[row = table->n_rows++] = 0;
            lg_table_texts(table, 0)[row] = logit_status_name(failure->status);
            LG_CHECK(lg_table_set_text(table, 2, row, failure->message));
        }
        counts[row]++;
    }
    for (int64_t row = 0; row < table->n_rows; row++)
        lg_result_note(result,
                       "Replicates that failed and are left out, so the optimism may be too low: "
                       "%lld. In the first, %s",
                       (long long)counts[row], lg_table_texts(table, 2)[row]);
    return LOGIT_OK;
}

static void say_replicates(const lg_validation_t *validation, logit_result_t *result)
{
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    const int64_t seed = lg_option_integer(validation->options, LG_OPT_seed);
    const lg_field_t fields[] = {
        {{"replicates", LOGIT_DOUBLE}, (double)validation->loop.count},
        {{"n_failed", LOGIT_DOUBLE}, (double)validation->loop.n_failed},
        {{"seed", LOGIT_DOUBLE}, (double)seed},
        {{"level", LOGIT_DOUBLE}, lg_option_number(validation->options, LG_OPT_level)},
        {{"shrinkage", LOGIT_DOUBLE},
         lg_optimism(validation, validation->metrics.shrinkage).corrected},
    };
    lg_result_add_fields(result, "bootstrap", LOGIT_FIELDS, LG_COUNT(fields), fields);
    lg_result_heading(result, "Bootstrap: %lld replicates of %.0f %ss%s, seed %lld; %lld failed",
                      (long long)validation->loop.count,
                      subjects->units.of ? (double)subjects->n_drawn : subjects->total,
                      lg_dependent_rows(subjects->data) ? lg_dependent_rows_name(subjects->data)
                      : subjects->units.of              ? "row"
                                                        : "subject",
                      subjects->data->survey && subjects->data->design->strata ? " within strata"
                                                                               : "",
                      (long long)seed, (long long)validation->loop.n_failed);
}

/* Every column counts as a parameter, even one that a penalty has set to 0. */
static logit_status_t add_sample_size(const lg_validation_t *validation, logit_result_t *result)
{
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    const logit_model_t *model = validation->procedure.model;
    const double events = subjects->sample_events, size = subjects->sample_size;
    const double rarer = fmin(events, size - events);
    const double parameters = lg_candidate_parameters(model);
    const lg_field_t field = {{"events_per_parameter", LOGIT_DOUBLE},
                              parameters ? rarer / parameters : NAN};
    lg_result_add_fields(result, "events", LOGIT_FIELDS, 1, &field);
    if (!parameters) return LOGIT_OK;
    lg_result_heading(result, "%s per parameter: %.1f (%.10g for %.0f)",
                      rarer == events ? "Events" : "Non-events", field.number, rarer, parameters);

    logit_result_t *plan;
    LG_CHECK(lg_sample_size(validation->options, parameters, events / size,
                            lg_optimism(validation, LG_BOOT_AUC).corrected, &plan));
    const double needed = lg_result_number(plan, "n", NULL);
    lg_result_add_child(result, "sample_size", plan);
    lg_result_show(result, NULL, NULL);
    if (needed > size)
        lg_result_note(result,
                       "There are %.10g subjects, fewer than the %.0f that this model needs.", size,
                       needed);
    if (lg_dependent_rows(subjects->data) || subjects->sampled)
        lg_result_note(result, "The sample size is for independent subjects of equal weight; "
                               "clusters and unequal weights need more.");
    return LOGIT_OK;
}

logit_status_t lg_describe_validation(const lg_validation_t *validation, logit_result_t *result)
{
    if (validation->procedure.spec.tuned) {
        logit_result_t *cv;
        LG_CHECK(lg_result_new(&cv));
        LG_CHECK(lg_result_finish(lg_describe_folds(&validation->procedure, cv), cv, &cv));
        lg_result_add_child(result, "cv", cv);
        lg_result_show(result, NULL, NULL);
    }
    say_replicates(validation, result);
    LG_CHECK(add_scores(validation, result));
    say_link(validation, result);
    lg_say_imputation(&validation->procedure, "replicate", result);
    lg_add_rare_levels(&validation->procedure.subjects, validation->loop.rare_levels,
                       validation->loop.count, "replicates", result);
    LG_CHECK(add_failures(validation, result));
    LG_CHECK(add_curves(validation, result));
    LG_CHECK(lg_add_instability(validation, result));
    LG_CHECK(lg_add_centres(validation, result));
    LG_CHECK(lg_add_spreads(validation, result));
    /* Its criteria are those of a model of one risk. */
    const logit_model_t *model = validation->procedure.model;
    return model->conditional || model->outcome_kind ? LOGIT_OK
                                                     : add_sample_size(validation, result);
}
