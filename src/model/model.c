#include "model/model.h"

#include "base/text.h"
#include "data/dataset.h"
#include "data/formula/design.h"
#include "data/outcome_levels.h"
#include "impute/moments.h"
#include "likelihood/objective.h"
#include "math/linalg.h"
#include "model/combination.h"
#include "model/polytomous.h"

#include <math.h>

const char *const lg_covariance_names[LG_LINEARIZED + 1] = {"fisher", "hc0",       "hc1",
                                                            "hc3",    "jackknife", "linearized"};

const char *const lg_correlation_names[LG_AR1 + 1] = {"independence", "exchangeable", "ar1"};

lg_fit_statistics_t lg_fit_statistics(const lg_rows_t *rows, lg_weight_kind_t kind, double loss,
                                      double null_loss)
{
    const lg_totals_t totals = lg_rows_totals(rows);
    rows = lg_rows_as_given(rows);
    return (lg_fit_statistics_t){
        .n = (double)rows->x.n,
        .observations = rows->tally.observations,
        .events = rows->tally.events,
        .non_events = rows->tally.non_events,
        .log_likelihood = totals.log_coefficients - loss,
        .deviance = fmax(2 * (loss - totals.saturated_loss), 0),
        .null_deviance = fmax(2 * (null_loss - totals.saturated_loss), 0),
        .null_loss = null_loss,
        .sample_events = kind == LG_SAMPLING ? rows->tally.successes : rows->tally.events,
        .sample_size = kind == LG_SAMPLING ? rows->tally.trials : lg_rows_total(rows),
        .weight_kind = kind,
        .fractional_frequencies = kind == LG_FREQUENCY && rows->tally.n_fractional,
    };
}

static logit_status_t take_undefined(logit_model_t *model, double **values)
{
    LG_CHECK(LG_TAKE(&model->arena, *values, model->k));
    for (int64_t j = 0; j < model->k; j++) (*values)[j] = NAN;
    return LOGIT_OK;
}

logit_status_t lg_model_take_room(logit_model_t *model, int64_t k)
{
    model->k = k;
    LG_CHECK(take_undefined(model, &model->coefficients));
    LG_CHECK(take_undefined(model, &model->odds_ratios));
    LG_CHECK(take_undefined(model, &model->std_errors));
    return LG_TAKE(&model->arena, model->names, k);
}

logit_status_t lg_model_new(int64_t p, bool intercept, const char *const *names,
                            logit_model_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_model_t *model;
    LG_CHECK(LG_NEW(model, 1));
    *model = (logit_model_t){p,
                             .intercept = intercept,
                             .named = names || !p,
                             .level = 0.95,
                             .family = lg_family(LG_LOGIT),
                             .n_equations = 1,
                             .df = INFINITY,
                             .filling = {.slope = 1},
                             .method = {.n_clusters = NAN, .chi2 = NAN},
                             .statistics = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};
    LG_TRY(lg_model_take_room(model, p + intercept));
    model->predictors = model->names + intercept;
    if (intercept) model->names[0] = "(Intercept)";
    for (int64_t j = 0; j < p; j++) {
        char buffer[LG_DEFAULT_NAME_SIZE];
        const char *name = lg_column_name(names, j, buffer);
        LG_TRY(LG_GOT(model->names[intercept + j] = lg_arena_copy(&model->arena, name)));
    }
    *out = model;
    model = NULL;
done:
    logit_model_free(model);
    return status;
}

logit_status_t lg_need_risks(const logit_model_t *model, const char *what)
{
    if (!model->conditional) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "%s needs absolute risks, and conditional logistic regression gives none: it "
                   "only compares people within a matched set, by odds ratios",
                   what);
}

bool lg_needs_unknown_variance(const logit_model_t *model, const double *slots)
{
    for (int64_t j = 0; model->unknown_variance && j < model->k; j++)
        if (model->unknown_variance[j] && slots[lg_slot_of(model, j)] != 0) return true;
    return false;
}

/* Each copy's estimates move as the pooled ones have. */
static logit_status_t copy_pooling(const logit_model_t *from, logit_model_t *to)
{
    const lg_pooling_t *old = &from->pooling;
    lg_pooling_t *pooling = &to->pooling;
    *pooling = *old;
    LG_CHECK(LG_TAKE_COPY(&to->arena, pooling->estimates, old->estimates, old->count * to->k));
    for (int64_t at = 0; at < old->count * to->k; at++)
        pooling->estimates[at] += to->coefficients[at % to->k] - from->coefficients[at % to->k];
    LG_CHECK(LG_TAKE(&to->arena, pooling->columns, old->n_columns));
    for (int64_t c = 0; c < old->n_columns; c++) {
        pooling->columns[c] = old->columns[c];
        LG_CHECK(
            LG_GOT(pooling->columns[c].name = lg_arena_copy(&to->arena, old->columns[c].name)));
    }
    return LG_GOT(!old->copy_column ||
                  (pooling->copy_column = lg_arena_copy(&to->arena, old->copy_column)));
}

logit_status_t lg_model_copy_covariance(const logit_model_t *from, logit_model_t *to)
{
    const int64_t k = from->k;
    to->level = from->level;
    to->df = from->df;
    LG_CHECK(LG_TAKE_COPY(&to->arena, to->covariance_root, from->covariance_root,
                          k * lg_root_columns(from)));
    if (lg_is_pooled(from)) LG_CHECK(copy_pooling(from, to));
    if (!from->unknown_variance) return LOGIT_OK;
    return LG_TAKE_COPY(&to->arena, to->unknown_variance, from->unknown_variance, k);
}

logit_status_t lg_model_finish(logit_model_t *model)
{
    const int64_t k = model->k, width = lg_basis_width(model->p);
    if (!model->slots) LG_CHECK(LG_TAKE_ZEROED(&model->arena, model->slots, lg_n_slots(model)));
    for (int64_t j = 0; j < model->n_thresholds; j++)
        model->slots[lg_slot_of(model, j)] = model->coefficients[j];
    for (int64_t equation = 0; equation < model->n_equations; equation++)
        for (int64_t slot = !model->intercept; slot <= model->p; slot++) {
            const int64_t j = lg_coefficient_at(model, equation, slot);
            const double beta = model->coefficients[j];
            model->odds_ratios[j] = lg_has_ratio(model, j) ? lg_odds_ratio(model, beta) : NAN;
            model->slots[equation * width + slot] = isnan(beta) ? 0 : beta;
        }
    if (!lg_has_covariance(model)) return LOGIT_OK;
    if (lg_is_banded(model)) {
        for (int64_t j = 0; j < k; j++) {
            const bool known = !isnan(model->coefficients[j]) && !lg_has_unknown_variance(model, j);
            model->std_errors[j] =
                known ? lg_length(lg_root_columns(model), lg_root_row(model, j)) : NAN;
        }
        return LOGIT_OK;
    }

    if (!model->covariance) LG_CHECK(LG_TAKE(&model->arena, model->covariance, k * k));
    double *covariance = model->covariance;
    lg_times_own_transpose(k, model->covariance_root, covariance);
    for (int64_t j = 0; j < k; j++) {
        if (isnan(model->coefficients[j]) || lg_has_unknown_variance(model, j))
            for (int64_t m = 0; m < k; m++) covariance[j * k + m] = covariance[m * k + j] = NAN;
        const double variance = covariance[j * k + j];
        model->std_errors[j] = variance < 1e-280 || variance > 1e280
                                   ? lg_length(k, model->covariance_root + j * k)
                                   : sqrt(variance);
    }
    return LOGIT_OK;
}

int64_t lg_count_nonzero_slopes(const logit_model_t *model)
{
    int64_t count = 0;
    for (int64_t e = 0; e < model->n_equations; e++)
        count += lg_count_nonzero(model->p, model->coefficients + lg_coefficient_at(model, e, 1));
    return count;
}

/* A binary model has no levels. */
static logit_status_t from_coefficients(lg_levels_t levels, int64_t p, const double *coefficients,
                                        const char *const *names, logit_model_t **out)
{
    if (p < 0 || p >= INT64_MAX / LG_MAX(levels.count, 1))
        return lg_fail(LOGIT_ERR_ARGUMENT, "p is %lld", (long long)p);
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    logit_model_t *model = NULL;
    if (names) LG_TRY(lg_copy_names(&arena, p, names, &names));
    LG_TRY(lg_model_new(p, true, names, &model));
    if (levels.count) LG_TRY(lg_model_set_levels(model, LG_MULTINOMIAL, &levels, true));
    for (int64_t j = 0; j < model->k; j++) {
        if (!isfinite(coefficients[j]))
            LG_FAIL(LOGIT_ERR_BAD_VALUE, "the coefficient of %s is %g", model->names[j],
                    coefficients[j]);
        model->coefficients[j] = coefficients[j];
    }
    LG_TRY(lg_model_finish(model));
    *out = model;
    model = NULL;
done:
    logit_model_free(model);
    lg_arena_free(&arena);
    return status;
}

logit_status_t logit_model_from_coefficients(int64_t p, const double *coefficients,
                                             const char *const *names, logit_model_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(coefficients);
    return from_coefficients((lg_levels_t){0}, p, coefficients, names, out);
}

logit_status_t logit_model_from_level_coefficients(int64_t n_levels, int64_t p,
                                                   const double *coefficients,
                                                   const char *const *names,
                                                   const char *const *levels, logit_model_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(coefficients);
    if (n_levels < 2 || n_levels > INT32_MAX)
        return lg_fail(LOGIT_ERR_ARGUMENT, "there are %lld levels", (long long)n_levels);
    LG_SCOPED_ARENA(arena);
    if (levels) LG_CHECK(lg_copy_names(&arena, n_levels, levels, &levels));
    return from_coefficients((lg_levels_t){n_levels, (const char **)levels}, p, coefficients, names,
                             out);
}

void logit_model_free(logit_model_t *model)
{
    if (!model) return;
    lg_design_release(model->design);
    lg_moments_release(model->filling.moments);
    logit_table_free(model->history);
    lg_arena_free(&model->arena);
    lg_free(model);
}

int64_t logit_model_n_coefficients(const logit_model_t *model)
{
    return model ? model->k : 0;
}

const char *logit_model_formula(const logit_model_t *model)
{
    return model && model->design ? model->design->formula.text : NULL;
}

const char *logit_model_family(const logit_model_t *model)
{
    if (!model) return NULL;
    return model->outcome_kind ? lg_outcome_kind_names[model->outcome_kind] : model->family->name;
}

const char *logit_model_link(const logit_model_t *model)
{
    return model ? model->family->link_name : NULL;
}

logit_status_t logit_model_set_codes(logit_model_t *model, const logit_options_t *options)
{
    LG_REQUIRE(model);
    LG_CHECK(lg_options_check(options, "design"));
    if (model->design)
        return lg_fail(LOGIT_ERR_ARGUMENT, "a formula's model has the codes of its dataset");
    return lg_dialect_add_options(&model->dialect, options, NULL, &model->arena);
}

logit_status_t logit_model_set_event(logit_model_t *model, const char *event)
{
    LG_REQUIRE(model);
    LG_REQUIRE(event);
    if (model->design) return lg_fail(LOGIT_ERR_ARGUMENT, "a formula's model has its own event");
    if (!lg_is_utf8(event)) return lg_fail(LOGIT_ERR_ARGUMENT, "the event is not UTF-8 text");
    const char *copy;
    LG_CHECK(LG_GOT(copy = lg_arena_copy(&model->arena, event)));
    model->event = copy;
    return LOGIT_OK;
}

const char *logit_model_event(const logit_model_t *model)
{
    if (!model) return NULL;
    return model->design ? model->design->event : model->event;
}

const char *const *logit_model_names(const logit_model_t *model)
{
    return model ? model->names : NULL;
}

int64_t logit_model_n_predictors(const logit_model_t *model)
{
    return model ? model->p : 0;
}

const char *const *logit_model_predictors(const logit_model_t *model)
{
    return model ? model->predictors : NULL;
}

int logit_model_is_named(const logit_model_t *model)
{
    return model && model->named;
}

const double *logit_model_coefficients(const logit_model_t *model)
{
    return model ? model->coefficients : NULL;
}

const double *logit_model_std_errors(const logit_model_t *model)
{
    return model ? model->std_errors : NULL;
}

const double *logit_model_odds_ratios(const logit_model_t *model)
{
    return model ? model->odds_ratios : NULL;
}

const double *logit_model_covariance(const logit_model_t *model)
{
    return model ? model->covariance : NULL;
}

double logit_model_log_likelihood(const logit_model_t *model)
{
    return model && lg_has_deviance(model) ? model->statistics.log_likelihood : NAN;
}

double logit_model_df(const logit_model_t *model)
{
    return model && !lg_is_pooled(model) ? model->df : NAN;
}

double logit_model_deviance(const logit_model_t *model)
{
    return model && lg_has_deviance(model) ? model->statistics.deviance : NAN;
}

void lg_drop_covariance(logit_model_t *model)
{
    model->covariance = model->covariance_root = NULL;
    for (int64_t j = 0; j < model->k; j++) model->std_errors[j] = NAN;
}
