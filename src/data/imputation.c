#include "data/imputation.h"

#include "data/build.h"
#include "data/dataset.h"
#include "data/given_copies.h"

/* An incomplete factor is drawn level by level, and one with more is likely to be free text. */
enum { MOST_IMPUTED_LEVELS = 50 };
/* Imputed values are copied from observed ones, so there must be enough of those. */
enum { FEWEST_OBSERVED = 5, LEAST_PERCENT_OBSERVED = 10 };

static logit_status_t read_options(const logit_options_t *options, lg_imputation_t *out)
{
    *out = (lg_imputation_t){lg_option_integer(options, LG_OPT_impute),
                             lg_option_is_set(options, LG_OPT_imputation),
                             .iterations = lg_option_integer(options, LG_OPT_impute_iterations),
                             (uint64_t)lg_option_integer(options, LG_OPT_seed)};
    if (out->count == 1)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "option 'impute' is the number of copies, and one copy cannot show how "
                       "uncertain the imputed values are; 20 is usual");
    if (out->count && out->given)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'impute' makes copies, and option "
                                             "'imputation' takes those made elsewhere; give one");
    LG_CHECK(lg_option_needs(options, LG_OPT_auxiliary, out->count, "option 'impute'"));
    return lg_option_needs(options, LG_OPT_impute_iterations, out->count, "option 'impute'");
}

static int64_t place_among_required(const lg_complete_cases_t *cases, const lg_series_t *series)
{
    int64_t k = 0;
    while (k < cases->n_required && cases->required[k] != series) k++;
    return k;
}

/* The outcome, offsets, weights, times, strata, clusters and groups are never imputed. */
static bool is_fixed(const lg_model_frame_t *t, const lg_series_t *series)
{
    const lg_formula_t *formula = &t->design->formula;
    bool fixed = series == t->weights || series == t->offset || series == t->trials ||
                 series == t->time || series == t->cluster || series == t->strata;
    for (int64_t k = 0; k < formula->n_names; k++) {
        if (t->cases.scope.series[k] != series) continue;
        fixed |= formula->names[k].in_outcome || formula->names[k].in_grouping;
        for (int64_t m = 0; m < formula->n_offsets; m++)
            fixed |= lg_mentions(formula->offsets[m].node, k);
    }
    return fixed;
}

logit_status_t lg_allow_gaps(lg_model_frame_t *t)
{
    lg_complete_cases_t *cases = &t->cases;
    if (t->frame->n_rows > INT32_MAX)
        return lg_fail(LOGIT_ERR_LIMIT, "at most %d rows can be imputed", INT32_MAX);
    LG_CHECK(LG_TAKE(&cases->arena, cases->may_miss, cases->n_required));
    for (int64_t k = 0; k < cases->n_required; k++)
        cases->may_miss[k] = !is_fixed(t, cases->required[k]);
    return LOGIT_OK;
}

logit_status_t lg_imputation_start(lg_model_frame_t *t, const logit_options_t *options,
                                   lg_imputation_t *out)
{
    lg_complete_cases_t *cases = &t->cases;
    const char *const *names;
    const lg_series_t *series;
    LG_CHECK(read_options(options, out));
    const lg_formula_t *formula = &t->design->formula;
    for (int64_t v = 0; (out->count || out->given) && v < formula->n_variables; v++)
        if (lg_has_call(formula->variables[v].node, LG_CALL_IS_NA))
            return lg_fail_in(formula->variables[v].node, LOGIT_ERR_BAD_FORMULA,
                              "imputation leaves no value missing; use it or is.na(), not both");
    LG_CHECK(lg_cases_require(cases, lg_option_text(options, LG_OPT_imputation), &t->copy));
    if (!t->copy) LG_CHECK(lg_refuse_stacked_copies(t->design, t->frame));
    if (!out->count) return LOGIT_OK;
    LG_CHECK(lg_refuse_dates(t->design, &cases->scope, "imputation"));
    for (int64_t k = 0, n = lg_option_names(options, LG_OPT_auxiliary, &names); k < n; k++)
        LG_CHECK(lg_cases_require(cases, names[k], &series));
    return lg_allow_gaps(t);
}

/* A column of numbers is a factor if the formula takes it as one. */
static void find_predictors(const lg_model_frame_t *t, lg_source_column_t *columns, bool *is_factor)
{
    const lg_design_t *design = t->design;
    for (int64_t k = 0; k < design->formula.n_names; k++) {
        const int64_t c = place_among_required(&t->cases, t->cases.scope.series[k]);
        if (c == t->cases.n_required) continue;
        for (int64_t v = 0; v < design->formula.n_variables; v++)
            columns[c].is_predictor |= lg_mentions(design->formula.variables[v].node, k);
        is_factor[c] |= lg_levels_of_name(design, k) != NULL;
    }
}

static logit_status_t find_auxiliaries(const lg_model_frame_t *t, const logit_options_t *options,
                                       lg_source_column_t *columns)
{
    const char *const *names;
    for (int64_t k = 0, n = lg_option_names(options, LG_OPT_auxiliary, &names); k < n; k++) {
        const lg_series_t *series;
        const double *numbers;
        LG_CHECK(lg_frame_find(t->frame, names[k], &series));
        lg_source_column_t *column = &columns[place_among_required(&t->cases, series)];
        if (column->is_predictor || is_fixed(t, series)) continue;
        column->is_auxiliary = true;
        const logit_status_t status = series->numbers
                                          ? lg_series_numbers(t->frame, series, &numbers)
                                          : lg_series_check_levels(t->frame, series);
        if (status == LOGIT_ERR_BAD_VALUE)
            return lg_fail(status, "%s. Or drop it from option 'auxiliary'", logit_last_error());
        LG_CHECK(status);
    }
    return LOGIT_OK;
}

/* As 0 and 1 do, in a column that is a factor in all but name. */
static bool has_two_small_values(int64_t n, const double *x)
{
    unsigned seen = 0;
    for (int64_t i = 0; i < n; i++) {
        if (x[i] == 0 || x[i] == 1 || x[i] == 2)
            seen |= 1U << (int)x[i];
        else if (!isnan(x[i]))
            return false;
    }
    return __builtin_popcount(seen) == 2;
}

/* Keeps the levels that the dataset's rows have. */
static logit_status_t code_levels(const logit_dataset_t *data, lg_arena_t *arena,
                                  lg_source_column_t *column)
{
    lg_factor_t factor;
    int32_t *codes, *kept;
    const char **levels;
    LG_CHECK(lg_series_factor(data->frame, column->series, arena, &factor));
    LG_CHECK(LG_TAKE_ZEROED(arena, kept, factor.n_levels));
    LG_CHECK(LG_TAKE(arena, levels, factor.n_levels));
    LG_CHECK(LG_TAKE(arena, codes, data->frame->n_rows));
    for (int64_t i = 0; i < data->x.n; i++) {
        const int32_t code = factor.codes[lg_row_in_frame(data, i)];
        if (code >= 0) kept[code] = 1;
    }
    for (int64_t l = 0; l < factor.n_levels; l++) {
        levels[column->n_levels] = factor.levels[l];
        kept[l] = kept[l] ? (int32_t)column->n_levels++ : -1;
    }
    for (int64_t row = 0; row < data->frame->n_rows; row++)
        codes[row] = factor.codes[row] < 0 ? -1 : kept[factor.codes[row]];
    column->levels = levels, column->codes = codes;
    return LOGIT_OK;
}

static logit_status_t list_cells(const logit_dataset_t *data, lg_arena_t *arena,
                                 lg_source_column_t *column)
{
    const int64_t n = data->x.n;
    int32_t *rows, *cell_of;
    for (int64_t i = 0; i < n; i++)
        column->n_missing += lg_series_is_missing(column->series, lg_row_in_frame(data, i));
    if (!column->n_missing) return LOGIT_OK;
    LG_CHECK(LG_TAKE(arena, rows, column->n_missing));
    LG_CHECK(LG_TAKE(arena, cell_of, n));
    for (int32_t i = 0, cell = 0; i < n; i++) {
        cell_of[i] = lg_series_is_missing(column->series, lg_row_in_frame(data, i)) ? cell : -1;
        if (cell_of[i] >= 0) rows[cell++] = i;
    }
    column->rows = rows, column->cell_of = cell_of;
    return LOGIT_OK;
}

static logit_status_t check_imputable(const lg_source_column_t *column, int64_t n)
{
    const int64_t n_observed = n - column->n_missing;
    const char *where = column->is_auxiliary ? "option 'auxiliary'" : "the formula";
    if (n_observed < FEWEST_OBSERVED || 100 * n_observed < LEAST_PERCENT_OBSERVED * n)
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       "column '%.100s' is missing in %lld of %lld rows, which leaves too few to "
                       "impute it from (%d%%, and at least %d); leave it out of %s",
                       column->series->name, (long long)column->n_missing, (long long)n,
                       LEAST_PERCENT_OBSERVED, FEWEST_OBSERVED, where);
    if (column->n_levels <= MOST_IMPUTED_LEVELS) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "column '%.100s' has %lld levels, as free text would, and at most %d can be "
                   "imputed; group them, or leave it out of %s",
                   column->series->name, (long long)column->n_levels, MOST_IMPUTED_LEVELS, where);
}

static logit_status_t find_cells(lg_model_frame_t *t, const bool *is_factor,
                                 lg_source_column_t *columns, logit_dataset_t *data)
{
    lg_imputation_t *imputation = &data->imputation;
    bool *incomplete;
    LG_CHECK(LG_TAKE_ZEROED(&t->cases.arena, incomplete, data->x.n));
    for (int64_t c = 0; c < imputation->n_columns; c++) {
        lg_source_column_t *column = &columns[c];
        if (!column->is_predictor && !column->is_auxiliary) continue;
        const double *numbers = column->series->numbers;
        if (is_factor[c] || !numbers || has_two_small_values(data->frame->n_rows, numbers))
            LG_CHECK(code_levels(data, &data->arena, column));
        if (t->cases.n_missing[c]) LG_CHECK(list_cells(data, &data->arena, column));
        if (column->n_missing) LG_CHECK(check_imputable(column, data->x.n));
        column->first_cell = imputation->n_cells;
        imputation->n_cells += column->n_missing;
        for (int64_t m = 0; column->is_predictor && m < column->n_missing; m++)
            incomplete[column->rows[m]] = true;
    }
    for (int64_t i = 0; i < data->x.n; i++) imputation->n_incomplete_rows += incomplete[i];
    return LOGIT_OK;
}

logit_status_t lg_imputation_finish(lg_model_frame_t *t, const logit_options_t *options,
                                    logit_dataset_t *data)
{
    lg_imputation_t *imputation = &data->imputation;
    lg_source_column_t *columns;
    bool *is_factor;
    imputation->n_columns = t->cases.n_required;
    LG_CHECK(LG_TAKE_ZEROED(&data->arena, columns, imputation->n_columns));
    LG_CHECK(LG_TAKE_ZEROED(&t->cases.arena, is_factor, imputation->n_columns));
    for (int64_t c = 0; c < imputation->n_columns; c++) columns[c].series = t->cases.required[c];
    imputation->columns = columns;
    find_predictors(t, columns, is_factor);
    if (imputation->given) {
        data->x.n /= imputation->count;
        imputation->copy_column = t->copy->name;
        return LOGIT_OK;
    }
    imputation->clusters = lg_dependent_rows(data);
    if (t->strata) imputation->strata = data->strata;
    if (t->design->weight_kind == LG_SAMPLING) imputation->sampling_weights = data->weights;
    LG_CHECK(find_auxiliaries(t, options, columns));
    LG_CHECK(find_cells(t, is_factor, columns, data));
    return LG_TAKE_ZEROED(&data->arena, imputation->donors, imputation->count);
}

logit_status_t lg_list_gaps(lg_model_frame_t *t, logit_dataset_t *data)
{
    const lg_complete_cases_t *cases = &t->cases;
    lg_source_column_t *columns;
    LG_CHECK(LG_TAKE_ZEROED(&data->arena, columns, cases->n_required));
    data->imputation = (lg_imputation_t){1, .n_columns = cases->n_required, .columns = columns};
    for (int64_t c = 0; c < cases->n_required; c++) {
        columns[c] = (lg_source_column_t){cases->required[c], .is_predictor = cases->may_miss[c]};
        LG_CHECK(list_cells(data, &data->arena, &columns[c]));
    }
    for (int64_t i = 0; i < data->x.n; i++)
        data->imputation.n_incomplete_rows += lg_misses_predictor(&data->imputation, i);
    return LOGIT_OK;
}
