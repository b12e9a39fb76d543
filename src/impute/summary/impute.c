/* The result of imputing, and the table of donors. */
#include "base/options.h"
#include "base/text.h"
#include "data/formula/design.h"
#include "impute/summary/summary.h"

#include <liblogit/impute.h>

/* Successive rounds may be correlated, so long as the last has forgotten the first. For a chain
 * that is autoregressive, this R-hat leaves a correlation of about 0.01 between those two. With few
 * copies R-hat is noisy, so it must also be beyond chance. */
#define HIGH_RHAT 1.5
#define BEYOND_CHANCE 1e-4

typedef struct {
    double mean, sd;
} moments_t;

static moments_t observed_moments(const logit_dataset_t *data, const double *values)
{
    double count = 0, mean = 0, squares = 0;
    for (int64_t k = 0; k < data->x.n; k++) {
        const double x = values[lg_row_in_frame(data, k)], step = x - mean;
        if (isnan(x)) continue;
        mean += step / ++count;
        squares += step * (x - mean);
    }
    return (moments_t){mean, sqrt(squares / (count - 1))};
}

/* Over the copies, the mean of the means and the root of the mean variance. */
static moments_t imputed_moments(const lg_draws_t *draws, int64_t c)
{
    const int64_t count = draws->data->imputation.count;
    double sum = 0, variances = 0;
    for (int64_t m = 0; m < count; m++) {
        const int64_t last = (c * count + m + 1) * draws->n_rounds - 1;
        sum += draws->means[last];
        variances += pow(draws->sds[last], 2);
    }
    return (moments_t){sum / (double)count, sqrt(variances / (double)count)};
}

/* The larger of those of the means and of the standard deviations. */
static double rhat_of(const lg_draws_t *draws, int64_t c, bool *unmixed)
{
    const int64_t count = draws->data->imputation.count, first = c * count * draws->n_rounds;
    double largest = NAN;
    for (int k = 0; k < 2; k++) {
        double p_value;
        const double rhat = lg_split_rhat(count, draws->n_rounds,
                                          (k ? draws->sds : draws->means) + first, &p_value);
        largest = fmax(largest, rhat);
        *unmixed |= rhat > HIGH_RHAT && p_value < BEYOND_CHANCE;
    }
    return largest;
}

static logit_status_t add_imputed(const lg_draws_t *draws, bool *unmixed, logit_result_t *result)
{
    static const lg_column_t columns[] = {{"column", LOGIT_TEXT, ""},
                                          {"n_imputed", LOGIT_INTEGER, "Imputed"},
                                          {"observed_mean", LOGIT_DOUBLE, "Observed mean"},
                                          {"imputed_mean", LOGIT_DOUBLE, "Imputed mean"},
                                          {"observed_sd", LOGIT_DOUBLE, "Observed SD"},
                                          {"imputed_sd", LOGIT_DOUBLE, "Imputed SD"},
                                          {"rhat", LOGIT_DOUBLE, "R-hat"}};
    logit_table_t *table = lg_result_new_table(result, "imputed", LOGIT_KEYED, LG_COUNT(columns),
                                               columns, draws->n_incomplete);
    LG_CHECK(LG_GOT(table));
    for (int64_t c = 0; c < draws->n_incomplete; c++) {
        const lg_source_column_t *column = &draws->incomplete[c];
        moments_t observed = {NAN, NAN}, imputed = observed;
        if (!column->n_levels) {
            observed = observed_moments(draws->data, column->series->numbers);
            imputed = imputed_moments(draws, c);
        }
        LG_CHECK(lg_table_set_text(table, 0, c, column->series->name));
        lg_table_integers(table, 1)[c] = column->n_missing;
        lg_set_cells(table, c, 2, 5,
                     (double[]){observed.mean, imputed.mean, observed.sd, imputed.sd,
                                rhat_of(draws, c, &unmixed[c])});
    }
    const char *shown = "column n_imputed observed_mean imputed_mean observed_sd imputed_sd";
    if (table->n_rows) lg_result_show(result, NULL, draws->n_rounds > 1 ? NULL : shown);
    return LOGIT_OK;
}

static void say_what_was_done(const lg_draws_t *draws, logit_result_t *result)
{
    const logit_dataset_t *data = draws->data;
    const long long count = data->imputation.count,
                    left_out = data->frame->n_rows - data->design->n_outside - data->x.n;
    const lg_field_t fields[] = {{{"n_copies", LOGIT_INTEGER}, (double)count},
                                 {{"n_rounds", LOGIT_INTEGER}, (double)draws->n_rounds},
                                 {{"n_left_out", LOGIT_INTEGER}, (double)left_out}};
    lg_result_add_fields(result, "imputation", LOGIT_FIELDS, LG_COUNT(fields), fields);
    if (draws->n_incomplete > 1)
        lg_result_heading(result, "Imputed %lld times by chained equations, with %lld round%s.",
                          count, (long long)draws->n_rounds, draws->n_rounds > 1 ? "s" : "");
    else if (draws->n_incomplete)
        lg_result_heading(result, "Imputed %lld times. One incomplete column needs only one round.",
                          count);
    else
        lg_result_heading(result, "There is nothing to impute, so the %lld copies are alike.",
                          count);
    if (left_out)
        lg_result_note(result,
                       "%lld row%s the outcome, or a weight, offset or cluster. Such rows are not "
                       "imputed, and stay as they are.",
                       left_out, left_out > 1 ? "s miss" : " misses");
}

logit_status_t lg_add_imputations(const lg_draws_t *draws, lg_privacy_t *privacy,
                                  logit_result_t *result)
{
    LG_SCOPED_ARENA(arena);
    bool *unmixed;
    char list[LG_LIST_SIZE];
    LG_CHECK(LG_TAKE_ZEROED(&arena, unmixed, draws->n_incomplete));
    say_what_was_done(draws, result);
    LG_CHECK(add_imputed(draws, unmixed, result));
    LG_CHECK(lg_add_distributions(draws, privacy, result));
    LG_CHECK(lg_add_traces(draws, result));
    int64_t n_unmixed = 0;
    for (int64_t c = 0; c < draws->n_incomplete; c++) n_unmixed += unmixed[c];
    lg_result_add_fields(result, "convergence", LOGIT_FIELDS, 1,
                         &(lg_field_t){{"n_unmixed", LOGIT_INTEGER}, (double)n_unmixed});
    if (!n_unmixed) return LOGIT_OK;
    lg_list_names(draws->n_incomplete,
                  lg_column_texts(lg_result_table(result, "imputed"), "column"), unmixed, list);
    lg_result_note(result,
                   "The chains have not mixed for %s: R-hat is above %.1f. Raise option "
                   "'impute_iterations', or drop a column that nearly repeats another.",
                   list, HIGH_RHAT);
    return LOGIT_OK;
}

static logit_status_t tabulate_donors(const lg_draws_t *draws, logit_table_t **out)
{
    enum { COPY, ROW, COLUMN, DONOR };
    static const lg_column_t columns[] = {{"copy", LOGIT_INTEGER},
                                          {"row", LOGIT_INTEGER},
                                          {"column", LOGIT_TEXT},
                                          {"donor", LOGIT_INTEGER}};
    const logit_dataset_t *data = draws->data;
    const int64_t n_cells = data->imputation.n_cells, count = data->imputation.count;
    LG_CHECK(lg_table_new(LG_COUNT(columns), columns, count * n_cells, out));
    logit_table_t *table = *out;
    for (int64_t c = 0; c < draws->n_incomplete; c++) {
        const lg_source_column_t *column = &draws->incomplete[c];
        const char *name;
        LG_CHECK(LG_GOT(name = lg_arena_copy(&table->arena, column->series->name)));
        for (int64_t m = 0; m < count; m++)
            for (int64_t cell = 0; cell < column->n_missing; cell++) {
                const int64_t k = m * n_cells + column->first_cell + cell;
                lg_table_integers(table, COPY)[k] = m + 1;
                lg_table_integers(table, ROW)[k] = lg_row_in_frame(data, column->rows[cell]);
                lg_table_texts(table, COLUMN)[k] = name;
                lg_table_integers(table, DONOR)[k] = lg_row_in_frame(data, draws->donors[k]);
            }
    }
    return LOGIT_OK;
}

logit_status_t logit_impute(const logit_dataset_t *data, const logit_options_t *options,
                            logit_result_t **out, logit_table_t **donors)
{
    if (donors) *donors = NULL;
    LG_REQUIRE_OUT(out);
    LG_REQUIRE_ROWS(data, "imputation");
    LG_CHECK(lg_options_check(options, ""));
    logit_status_t status = LOGIT_OK;
    logit_result_t *result = NULL;
    logit_table_t *table = NULL;
    lg_draws_t draws;
    LG_SCOPED_ARENA(arena);
    LG_SCOPED_POOL(pool, options);
    LG_TRY(lg_draw_copies(data, &pool, &arena, &draws));
    LG_TRY(lg_result_new(&result));
    LG_TRY(lg_add_missing_sources(data, &(lg_privacy_t){0}, result));
    LG_TRY(lg_add_imputations(&draws, &(lg_privacy_t){0}, result));
    if (donors) LG_TRY(tabulate_donors(&draws, &table));
done:
    status = lg_result_finish(status, result, out);
    if (status == LOGIT_OK && donors)
        *donors = table;
    else
        logit_table_free(table);
    return status;
}
