/* How the model itself varies over the replicates. */
#include "base/options.h"
#include "data/term_map.h"
#include "resample/bootstrap.h"

enum {
    TERM,
    ESTIMATE,
    MEAN,
    STD_ERROR,
    CI_LOW,
    CI_HIGH,
    SAME_SIGN,
    SELECTED,
    REPLICATES,
    N_SPREAD
};

/* B replicates cut a distribution into B + 1 equal parts, and R's usual quantile sees B - 1 of them
 * (Davison and Hinkley 1997, section 2.2). */
static double level_among(const lg_validation_t *validation, double count)
{
    const double level = lg_option_number(validation->options, LG_OPT_level);
    return count > 1 ? fmin(level * (count + 1) / (count - 1), 1) : level;
}

static void widen(const lg_validation_t *validation, double row[N_SPREAD])
{
    const double factor = lg_widening_for_units(validation);
    const double extra = (factor - 1) * (row[CI_HIGH] - row[CI_LOW]) / 2;
    if (!isfinite(extra)) return;
    row[CI_LOW] -= extra;
    row[CI_HIGH] += extra;
}

/* Of coefficient j over the replicates, or of lambda if j is negative. `values` is scratch. */
static logit_status_t measure_spread(const lg_validation_t *validation, int64_t j, double *values,
                                     double row[N_SPREAD])
{
    const logit_model_t *model = validation->procedure.model;
    const double estimate = row[ESTIMATE] = j < 0 ? model->penalty.lambda : model->coefficients[j];
    double sum = 0, squares = 0, same = 0, selected = 0;
    int64_t n = 0;
    for (int64_t b = 0; b < validation->loop.count; b++) {
        const lg_bootstrap_estimates_t *replicate = &validation->estimates[b];
        const double value =
            j < 0 ? replicate->lambda : replicate->coefficients[j - model->n_thresholds];
        if (isnan(value)) continue;
        sum += values[n++] = value;
        same += estimate > 0 ? value > 0 : value < 0;
        selected += value != 0;
    }
    const double count = row[REPLICATES] = (double)n;
    row[MEAN] = sum / count;
    for (int64_t b = 0; b < n; b++) squares += (values[b] - row[MEAN]) * (values[b] - row[MEAN]);
    row[STD_ERROR] = n > 1 ? sqrt(squares / (count - 1)) : NAN;
    row[SAME_SIGN] = fabs(estimate) > 0 ? same / count : NAN;
    row[SELECTED] = selected / count;
    /* A replicate that has the one cluster behind a coefficient repeats the estimate. */
    if (j >= 0 && lg_has_unknown_variance(model, j)) {
        row[STD_ERROR] = row[SAME_SIGN] = NAN;
        n = 0;
    }
    if (isinf(estimate)) n = 0; /* no replicate can have the outcome that the level lacks */
    if (lg_is_selected(model)) n = 0;
    LG_CHECK(
        lg_percentiles(n, values, level_among(validation, count), &row[CI_LOW], &row[CI_HIGH]));
    if (!model->penalty.present) widen(validation, row);
    return LOGIT_OK;
}

static logit_status_t fill_spreads(const lg_validation_t *validation, int64_t first,
                                   logit_table_t *table)
{
    const logit_model_t *model = validation->procedure.model;
    logit_status_t status = LOGIT_OK;
    double *scratch = NULL;
    LG_TRY(LG_GOT(table));
    LG_TRY(LG_NEW(scratch, validation->loop.count));
    for (int64_t k = 0; k < table->n_rows; k++) {
        double row[N_SPREAD];
        LG_TRY(measure_spread(validation, first + k, scratch, row));
        LG_TRY(lg_table_set_text(table, TERM, k, first < 0 ? "lambda" : model->names[first + k]));
        lg_set_cells(table, k, ESTIMATE, table->n_columns - 1, row + ESTIMATE);
    }
done:
    lg_free(scratch);
    return status;
}

static logit_status_t note_unestimated(const lg_validation_t *validation, const double *counts,
                                       logit_result_t *result)
{
    const logit_model_t *model = validation->procedure.model;
    const int64_t first = model->n_thresholds, n = model->k - first;
    bool *rare, any = false;
    char list[LG_LIST_SIZE];
    LG_CHECK(LG_NEW(rare, n));
    for (int64_t j = 0; j < n; j++)
        any |= rare[j] = !isnan(model->coefficients[first + j]) &&
                         counts[j] < (double)(validation->loop.count - validation->loop.n_failed);
    lg_list_names(n, model->names + first, rare, list);
    lg_free(rare);
    if (any)
        lg_result_note(result, "Some replicates could not estimate, and so left out: %s.", list);
    return LOGIT_OK;
}

static logit_status_t add_selection(const lg_validation_t *validation, logit_result_t *result)
{
    static const lg_column_t columns[] = {{"term", LOGIT_TEXT, ""},
                                          {"kept", LOGIT_INTEGER, "In the model"},
                                          {"frequency", LOGIT_DOUBLE, "Share of replicates"}};
    const lg_procedure_t *procedure = &validation->procedure;
    const double count = (double)(validation->loop.count - validation->loop.n_failed);
    LG_SCOPED_ARENA(arena);
    lg_term_map_t map;
    LG_CHECK(lg_term_map_of_design(procedure->subjects.data->design, &arena, &map));
    logit_table_t *table = lg_result_new_table(result, "selection", LOGIT_KEYED, LG_COUNT(columns),
                                               columns, map.n_terms);
    LG_CHECK(LG_GOT(table));
    for (int64_t t = 0; t < map.n_terms; t++) {
        double times = 0;
        for (int64_t b = 0; b < validation->loop.count; b++)
            times += validation->estimates[b].selected[t] == 1;
        LG_CHECK(lg_table_set_text(table, 0, t, map.labels[t]));
        lg_table_integers(table, 1)[t] = procedure->view.selected.kept[t];
        lg_table_doubles(table, 2)[t] = times / count;
    }
    lg_result_show(result, "Each replicate selected its own terms:", NULL);
    return LOGIT_OK;
}

logit_status_t lg_add_spreads(const lg_validation_t *validation, logit_result_t *result)
{
    const logit_model_t *model = validation->procedure.model;
    const double level = lg_option_number(validation->options, LG_OPT_level);
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    lg_limit_labels(level, low, high);
    const lg_column_t columns[N_SPREAD] = {
        {"term", LOGIT_TEXT, ""},
        {"estimate", LOGIT_DOUBLE, "Estimate"},
        {"mean", LOGIT_DOUBLE, "Mean"},
        {"std_error", LOGIT_DOUBLE, "SD"},
        {"ci_low", LOGIT_DOUBLE, low},
        {"ci_high", LOGIT_DOUBLE, high},
        {"sign_stability", LOGIT_DOUBLE, "Same sign"},
        {"selection_frequency", LOGIT_DOUBLE, "Selected"},
        {"replicates", LOGIT_DOUBLE},
    };
    logit_table_t *table = lg_result_new_table(result, "coefficients", LOGIT_KEYED, N_SPREAD,
                                               columns, model->k - model->n_thresholds);
    LG_CHECK(fill_spreads(validation, model->n_thresholds, table));
    if (lg_is_selected(model)) return add_selection(validation, result);
    lg_result_show(result, "Coefficients over the replicates:",
                   model->penalty.alpha > 0
                       ? "term estimate std_error ci_low ci_high sign_stability selection_frequency"
                       : "term estimate std_error ci_low ci_high sign_stability");
    LG_CHECK(note_unestimated(validation, lg_table_doubles(table, REPLICATES), result));
    if (!validation->procedure.spec.tuned) return LOGIT_OK;
    table = lg_result_new_table(result, "lambda", LOGIT_RECORD, CI_HIGH + 1, columns, 1);
    LG_CHECK(fill_spreads(validation, -1, table));
    lg_result_say(result, "Each replicate chose its own lambda: %.6g%% were from %.3g to %.3g.",
                  100 * level, *lg_table_doubles(table, CI_LOW), *lg_table_doubles(table, CI_HIGH));
    return LOGIT_OK;
}
