/* Brant's (1990) test that an ordinal model's slopes are the same at every cut. */
#include "infer/analyses.h"
#include "infer/copies.h"
#include "infer/cuts/cut_fits.h"
#include "infer/terms.h"
#include "math/distributions.h"
#include "math/linalg.h"
#include "model/rubin.h"
#include "model/summary/sections.h"

#define WHAT "option 'proportional_odds'"

/* The covariance of this many slopes takes 200 MB. */
enum { MOST_SLOPES = 5000 };

/* A difference whose variance, given the others, is below this share of its own repeats them. */
static const double REDUNDANT = 1e-9;

/* What is measured of each copy: a pair for each slope at each cut, and then for each test. */
enum { ESTIMATE, VARIANCE, ROOT_CHI2 = 0, DF, PAIR };

/* That each of the span's slopes is the same at one cut as at the last where it was finite. */
static logit_status_t test_span(const lg_cut_fits_t *fits, int64_t p, lg_span_t span,
                                double out[PAIR])
{
    LG_SCOPED_ARENA(arena);
    const int64_t size = fits->size;
    int64_t *to, *from, count = 0;
    LG_CHECK(LG_TAKE(&arena, to, size));
    LG_CHECK(LG_TAKE(&arena, from, size));
    for (int64_t j = span.first; j < span.first + span.count; j++)
        for (int64_t at = j, last = -1; at < size; at += p) {
            if (isnan(fits->estimates[at])) continue;
            if (last >= 0) to[count] = at, from[count++] = last;
            last = at;
        }
    double *differences, *covariance, *factor;
    LG_CHECK(LG_TAKE(&arena, differences, count));
    LG_CHECK(LG_TAKE(&arena, covariance, count * count));
    LG_CHECK(LG_TAKE(&arena, factor, count * count));
    for (int64_t i = 0; i < count; i++) {
        const double *a = fits->covariance + to[i] * size, *b = fits->covariance + from[i] * size;
        differences[i] = fits->estimates[to[i]] - fits->estimates[from[i]];
        for (int64_t j = 0; j <= i; j++)
            covariance[i * count + j] = (a[to[j]] - a[from[j]]) - (b[to[j]] - b[from[j]]);
    }
    out[DF] = (double)(count - lg_cholesky(count, covariance, count, REDUNDANT, factor));
    lg_solve_lower(count, factor, count, differences);
    out[ROOT_CHI2] = sqrt(lg_dot(count, differences, differences));
    return LOGIT_OK;
}

static logit_status_t measure(lg_infer_context_t *context, const void *cuts, double *out)
{
    const lg_term_map_t *map = &context->term_map;
    const int64_t p = context->model->p;
    lg_cut_fits_t fits;
    LG_CHECK(lg_need_rows(context, WHAT));
    LG_CHECK(lg_need_terms(context));
    LG_CHECK(lg_fit_cuts(context, cuts, &fits));
    for (int64_t at = 0; at < fits.size; at++, out += PAIR) {
        out[ESTIMATE] = fits.estimates[at];
        out[VARIANCE] = fits.std_errors[at] * fits.std_errors[at];
    }
    for (int64_t t = 0; t <= map->n_terms; t++, out += PAIR) {
        const lg_span_t span = t < map->n_terms ? map->spans[t] : (lg_span_t){.count = p};
        out[ROOT_CHI2] = out[DF] = NAN;
        if (fits.covariance) LG_CHECK(test_span(&fits, p, span, out));
    }
    return LOGIT_OK;
}

/* After imputation it is the D2 test (Li, Meng, Raghunathan and Rubin 1991), which needs the same
 * hypothesis in every copy. */
static lg_test_t test_of(const logit_model_t *model, lg_copy_moments_t moments, int64_t at)
{
    const double root = moments.mean[at + ROOT_CHI2], df = moments.mean[at + DF];
    if (!lg_is_pooled(model)) return (lg_test_t){root * root, df};
    if (moments.sd[at + DF] > 0) return (lg_test_t){NAN, NAN, NAN};
    const double m = (double)model->pooling.count, sd = moments.sd[at + ROOT_CHI2];
    const double increase = lg_between_factor(model->pooling.count) * sd * sd;
    const double mean = root * root + sd * sd * (m - 1) / m;
    return (lg_test_t){fmax(mean - df * increase * (m + 1) / (m - 1), 0) / (1 + increase), df,
                       pow(df, -3 / m) * (m - 1) * pow(1 + 1 / increase, 2)};
}

static logit_status_t add_tests(lg_infer_context_t *context, lg_copy_moments_t moments,
                                int64_t first, logit_result_t *result)
{
    const logit_model_t *model = context->model;
    const int64_t n_terms = context->term_map.n_terms;
    const char **labels;
    lg_test_t *tests;
    if (model->method.covariance != LG_FISHER) {
        lg_result_note(
            result, "There is no test of proportional odds with clusters, sampling weights "
                    "or a robust covariance; compare the cuts' intervals, which allow for them.");
        return LOGIT_OK;
    }
    LG_CHECK(LG_TAKE(&context->arena, labels, n_terms + 1));
    LG_CHECK(LG_TAKE(&context->arena, tests, n_terms + 1));
    for (int64_t t = 0; t <= n_terms; t++) {
        labels[t] = t < n_terms ? context->term_map.labels[t] : "(all terms)";
        tests[t] = test_of(model, moments, first + t * PAIR);
    }
    char title[100];
    lg_format(title, sizeof title, "%s tests that slopes are the same at every cut:",
              lg_is_pooled(model) ? "Pooled (D2) Brant" : "Brant");
    return lg_add_test_table(model, "proportional_odds", title, n_terms + 1, labels, tests, result);
}

enum { TERM, CUT, SLOPE, STD_ERROR, CI_LOW, CI_HIGH, ODDS_RATIO, OR_LOW, OR_HIGH, N_COLUMNS };

static void set_effect(const lg_infer_context_t *context, logit_table_t *table, int64_t row,
                       double estimate, double std_error, double df)
{
    const double margin = lg_t_critical(context->level, df) * std_error;
    const double values[] = {estimate, estimate - margin, estimate + margin};
    lg_table_doubles(table, STD_ERROR)[row] = std_error;
    for (int v = 0; v < LG_COUNT(values); v++) {
        lg_table_doubles(table, v ? STD_ERROR + v : SLOPE)[row] = values[v];
        lg_table_doubles(table, ODDS_RATIO + v)[row] = lg_odds_ratio(context->model, values[v]);
    }
}

/* A spline's pieces mean nothing one at a time. */
static bool is_shown(const lg_infer_context_t *context, int64_t column)
{
    const logit_model_t *model = context->model;
    return !lg_is_aliased(context, column) &&
           !lg_is_spline_piece(model, &context->term_map, model->n_thresholds + column);
}

static logit_status_t add_effects(const lg_infer_context_t *context, const lg_cut_choice_t *cuts,
                                  lg_copy_moments_t moments, logit_result_t *result)
{
    static const lg_column_t columns[N_COLUMNS] = {{"term", LOGIT_TEXT, ""},
                                                   {"cut", LOGIT_TEXT, "Cut"},
                                                   {"estimate", LOGIT_DOUBLE, "Estimate"},
                                                   {"std_error", LOGIT_DOUBLE, "Std. Error"},
                                                   {"ci_low", LOGIT_DOUBLE, "Lower"},
                                                   {"ci_high", LOGIT_DOUBLE, "Upper"},
                                                   {"odds_ratio", LOGIT_DOUBLE, "Odds ratio"},
                                                   {"or_low", LOGIT_DOUBLE, "Lower"},
                                                   {"or_high", LOGIT_DOUBLE, "Upper"}};
    const logit_model_t *model = context->model;
    int64_t n_shown = 0, row = 0;
    for (int64_t j = 0; j < model->p; j++) n_shown += is_shown(context, j);
    if (!n_shown) return LOGIT_OK;
    if (isnan(lg_result_number(result, "level", NULL)))
        lg_result_add_fields(result, "level", LOGIT_FIELDS, 1,
                             &(lg_field_t){{"level", LOGIT_DOUBLE}, context->level});
    logit_table_t *table = lg_result_new_table(result, "cut_effects", LOGIT_ROWS, N_COLUMNS,
                                               columns, n_shown * (cuts->count + 1));
    if (!table) return result->status;
    for (int64_t j = 0; j < model->p; j++) {
        const int64_t own = model->n_thresholds + j;
        for (int c = -1; is_shown(context, j) && c < cuts->count; c++, row++) {
            LG_CHECK(lg_table_set_text(table, TERM, row, model->names[own]));
            LG_CHECK(lg_table_set_text(table, CUT, row,
                                       c < 0 ? "common" : model->names[cuts->thresholds[c]]));
            if (c < 0) {
                set_effect(context, table, row, model->coefficients[own], model->std_errors[own],
                           lg_coefficient_error(model, own).df);
                continue;
            }
            const int64_t at = (c * model->p + j) * PAIR;
            const double between = moments.sd ? moments.sd[at + ESTIMATE] : 0;
            const double added =
                moments.sd ? lg_between_factor(model->pooling.count) * between * between : 0;
            const double std_error = sqrt(moments.mean[at + VARIANCE] + added);
            set_effect(context, table, row, moments.mean[at + ESTIMATE], std_error,
                       moments.sd ? lg_pooled_error(model, between, std_error).df : model->df);
        }
    }
    char title[100];
    lg_format(title, sizeof title, "%s at each cut, with %.10g%% Wald intervals:",
              lg_is_logit(model->family) ? "Odds ratios" : "Slopes", 100 * context->level);
    lg_result_show(result, title,
                   lg_is_logit(model->family) ? "term cut odds_ratio or_low or_high"
                                              : "term cut estimate ci_low ci_high");
    return LOGIT_OK;
}

static void say_what_is_left_out(const lg_infer_context_t *context, const lg_cut_choice_t *cuts,
                                 const double *measured, logit_result_t *result)
{
    const logit_model_t *model = context->model;
    if (cuts->count < model->n_thresholds)
        lg_result_note(result,
                       "%d of the %lld cuts are compared: %sthose with at least %.0f people "
                       "between one and the next.",
                       cuts->count, (long long)model->n_thresholds,
                       model->n_thresholds > LG_MOST_CUTS ? "of the quintiles, " : "", cuts->least);
    for (int c = 0; c < cuts->count; c++) {
        const char *cut = model->names[cuts->thresholds[c]];
        int64_t n_lost = 0, n_kept = 0, first = 0;
        for (int64_t j = model->p - 1; j >= 0; j--)
            if (!isnan(measured[(c * model->p + j) * PAIR]))
                n_kept++;
            else if (!lg_is_aliased(context, j))
                n_lost++, first = j;
        if (!n_kept)
            lg_result_note(result, "The cut %s is separated, and is left out.", cut);
        else if (n_lost)
            lg_result_note(result,
                           "The cut %s is separated, so %s%s no finite slope there to compare.",
                           cut, model->predictors[first], n_lost > 1 ? " and others have" : " has");
    }
}

logit_status_t lg_add_proportional_odds(lg_infer_context_t *context, logit_result_t *result)
{
    const logit_model_t *model = context->model;
    if (model->outcome_kind != LG_ORDINAL)
        return lg_fail(LOGIT_ERR_BAD_OPTION, WHAT " is for the family ordinal");
    LG_CHECK(lg_need_covariance(context, WHAT));
    LG_CHECK(lg_need_data(context, WHAT));
    LG_CHECK(lg_need_terms(context));
    if (!model->p) return lg_fail(LOGIT_ERR_BAD_OPTION, WHAT " needs a model with a predictor");
    const lg_cut_choice_t cuts = lg_cuts_to_compare(model);
    const int64_t n_slopes = cuts.count * model->p;
    if (cuts.count < 2)
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       WHAT " compares two or more cuts of the outcome, which needs three runs of "
                            "levels with at least %.0f people each",
                       cuts.least);
    if (n_slopes > MOST_SLOPES)
        return lg_fail(LOGIT_ERR_LIMIT, WHAT " would compare %lld slopes; the limit is %d",
                       (long long)n_slopes, MOST_SLOPES);
    lg_copy_moments_t moments;
    LG_CHECK(lg_measure_copies(context, WHAT, measure, &cuts,
                               (n_slopes + context->term_map.n_terms + 1) * PAIR, &moments));
    LG_CHECK(add_effects(context, &cuts, moments, result));
    LG_CHECK(add_tests(context, moments, n_slopes * PAIR, result));
    say_what_is_left_out(context, &cuts, moments.mean, result);
    return LOGIT_OK;
}
