/* One candidate's model. A column of numbers is put beside the covariates' own matrix; anything
 * else goes through a formula. */
#include "data/build.h"
#include "data/frame/reread.h"
#include "data/value_checks.h"
#include "math/linalg.h"
#include "model/fit.h"
#include "model/wald.h"
#include "tables/screen.h"

static bool is_in_name(char c)
{
    return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' ||
           c == '.' || c & 0x80;
}

bool lg_sets_reference_in(const char *item, const char *terms)
{
    const char *equals = strchr(item, '=');
    const size_t length = equals ? (size_t)(equals - item) : 0;
    for (const char *at = terms; length && *at; at++)
        if (lg_same_but_for_case(at, item, length) && (at == terms || !is_in_name(at[-1])) &&
            !is_in_name(at[length]))
            return true;
    return !length;
}

/* Release them even after a failure. */
static logit_status_t options_for(const lg_screen_t *screen, const char *formula, lg_arena_t *arena,
                                  logit_options_t **out)
{
    const char *const *items, **kept;
    const int64_t n = lg_option_names(screen->options, LG_OPT_reference, &items);
    int64_t count = 0;
    LG_CHECK(lg_options_view(screen->options, "design fit", out));
    LG_CHECK(LG_TAKE(arena, kept, n));
    for (int64_t k = 0; k < n; k++)
        if (lg_sets_reference_in(items[k], formula)) kept[count++] = items[k];
    lg_options_unset(*out, LG_OPT_reference);
    return count ? logit_options_set_names(*out, "reference", count, kept) : LOGIT_OK;
}

/* So that the cost does not grow with the number of candidates. */
static logit_status_t narrow_frame(const lg_screen_t *screen, const lg_series_t *candidate,
                                   logit_frame_t **out)
{
    const lg_series_t *all = screen->frame->series;
    LG_CHECK(lg_frame_like(screen->frame, out));
    for (int64_t k = 0; k < screen->n_needed; k++)
        LG_CHECK(lg_frame_append(*out, all[screen->needed[k]]));
    return candidate && !screen->needs[candidate - all] ? lg_frame_append(*out, *candidate)
                                                        : LOGIT_OK;
}

logit_status_t lg_screen_dataset(const lg_screen_t *screen, const lg_candidate_t *candidate,
                                 logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    logit_frame_t *narrow = NULL;
    lg_design_t *design = NULL;
    lg_text_t text = {0};
    const char *formula;
    LG_SCOPED_ARENA(arena);
    lg_text_add(&text, screen->formula);
    if (candidate) {
        lg_text_add(&text, " + (");
        (candidate->series ? lg_text_add_name : lg_text_add)(&text, candidate->text);
        lg_text_add(&text, ")");
    }
    LG_TRY(lg_text_keep(&text, &arena, &formula));
    LG_TRY(options_for(screen, formula, &arena, &options));
    if (!candidate || candidate->series)
        LG_TRY(narrow_frame(screen, candidate ? candidate->series : NULL, &narrow));
    LG_TRY(lg_design_plan_frame(formula, options, narrow ? narrow : screen->frame, &design));
    LG_TRY(lg_build_dataset(design, narrow ? narrow : screen->frame, options, screen->pool, out));
done:
    lg_design_release(design);
    logit_frame_free(narrow);
    logit_options_free(options);
    return status;
}

/* Its columns are those that the covariates' model lacks. */
static logit_status_t record(const lg_screen_t *screen, const logit_model_t *model,
                             lg_arena_t *arena, lg_candidate_t *out)
{
    LG_SCOPED_ARENA(scratch);
    lg_role_t *roles;
    lg_test_t test = {.df = 0};
    bool is_infinite = false;
    LG_CHECK(LG_TAKE_ZEROED(&scratch, roles, model->p + 1));
    for (int64_t m = 0; m < model->n_equations * model->p; m++) {
        const int64_t column = m % model->p, j = lg_coefficient_at(model, m / model->p, column + 1);
        if (lg_hash_map_find_text(&screen->base_names, model->predictors[column]) >= 0) continue;
        LG_CHECK(LG_GROW(arena, out->terms, out->n_terms));
        lg_screened_term_t *term = &out->terms[out->n_terms++];
        *term = (lg_screened_term_t){lg_arena_copy(arena, model->names[j]),
                                     lg_infer_coefficient(model, j)};
        LG_CHECK(LG_GOT(term->name));
        roles[column + 1] = LG_TESTED;
        is_infinite |= isinf(term->inference.estimate);
        if (isnan(term->inference.estimate)) continue;
        test.df++;
        out->p_value = term->inference.p_value;
    }
    out->df = test.df;
    out->verdict = is_infinite ? LG_SEPARATED : test.df ? LG_ESTIMATED : LG_ALIASED;
    if (is_infinite) out->p_value = NAN;
    if (is_infinite || test.df < 2) return LOGIT_OK;
    LG_CHECK(lg_wald_test(model, roles, &test));
    out->p_value = lg_test_p_value(model, test);
    return LOGIT_OK;
}

static bool can_extend(const lg_screen_t *screen, const lg_series_t *series)
{
    const logit_dataset_t *base = screen->base;
    return series && series->numbers && !screen->needs[series - screen->frame->series] &&
           !base->imputation.count && lg_matrix_has_plain_columns(&base->x) &&
           !screen->spec.to_limit && lg_hash_map_find_text(&screen->base_names, series->name) < 0;
}

/* Elsewhere, a row that is left out may change a design, a set or the outcome's levels. */
static bool can_skip_rows(const logit_dataset_t *base)
{
    return !lg_dependent_rows(base) && !base->survey && !base->levels.count &&
           base->design->weight_kind != LG_SAMPLING;
}

/* The covariates' dataset with one more column, where a missing value takes away its row's weight.
 */
static logit_status_t extend(const lg_screen_t *screen, const lg_series_t *series, bool has_gaps,
                             lg_arena_t *arena, logit_dataset_t *out)
{
    const logit_dataset_t *base = screen->base;
    const int64_t n = base->x.n, p = base->x.p;
    const void **columns;
    const char **names;
    double *values = NULL, *weights = NULL;
    LG_CHECK(LG_TAKE(arena, columns, p + 1));
    LG_CHECK(LG_TAKE(arena, names, p + 1));
    for (int64_t j = 0; j < p; j++) columns[j] = base->x.columns[j], names[j] = base->names[j];
    if (has_gaps || base->frame_rows) LG_CHECK(LG_TAKE(arena, values, n));
    if (has_gaps) LG_CHECK(LG_TAKE(arena, weights, n));
    for (int64_t i = 0; values && i < n; i++) {
        values[i] = series->numbers[lg_row_in_frame(base, i)];
        if (weights) weights[i] = isnan(values[i]) ? 0 : base->weights ? base->weights[i] : 1;
        if (isnan(values[i])) values[i] = 0;
    }
    columns[p] = values ? values : series->numbers, names[p] = series->name;
    *out = *base;
    out->x = (lg_matrix_t){n, p + 1, .columns = columns, 1};
    out->names = names, out->design = NULL, out->frame = NULL, out->frame_rows = NULL;
    out->n_dropped = base->design->n_dropped,
    out->n_absent_clusters = base->design->n_absent_clusters;
    if (weights) out->weights = weights;
    return LOGIT_OK;
}

/* Returns whether it varies, among the covariates' rows. */
static bool count_values(const logit_dataset_t *base, const lg_series_t *series, double *count,
                         bool *is_finite)
{
    double first = NAN;
    int64_t n = 0;
    bool varies = false;
    const bool is_complete = *is_finite =
        series->numbers && lg_all_finite(base->frame->n_rows, series->numbers);
    for (int64_t i = 0; i < base->x.n && !(varies && is_complete); i++) {
        const int64_t row = lg_row_in_frame(base, i);
        if (lg_series_is_missing(series, row)) continue;
        const double value = series->numbers ? series->numbers[row] : series->factor.codes[row];
        if (!n++) first = value;
        varies |= value != first;
    }
    *count = (double)(is_complete ? base->x.n : n);
    return varies;
}

static logit_status_t fit_extended(const lg_screen_t *screen, const lg_series_t *series,
                                   bool has_gaps, logit_model_t **out)
{
    const int64_t p = screen->base->x.p;
    LG_SCOPED_ARENA(arena);
    lg_fit_spec_t spec = screen->spec;
    logit_model_t start = {0};
    logit_dataset_t view;
    LG_CHECK(lg_check_column_codes(screen->frame, series->name));
    LG_CHECK(extend(screen, series, has_gaps, &arena, &view));
    if (screen->base->weights) spec.weight_kind = screen->base->design->weight_kind;
    if (!screen->model) return lg_fit(&view, &spec, NULL, screen->pool, out);
    LG_CHECK(LG_TAKE_ZEROED(&arena, start.slots, lg_basis_width(p + 1)));
    memcpy(start.slots, screen->model->slots, (size_t)(p + 1) * sizeof(double));
    if (!has_gaps)
        LG_CHECK(lg_start_with_column(&screen->fitted, view.x.columns[p], start.slots,
                                      &spec.start_is_close));
    return lg_fit(&view, &spec, &start, screen->pool, out);
}

static logit_status_t fit(const lg_screen_t *screen, lg_candidate_t *candidate, logit_model_t **out)
{
    const lg_series_t *series = candidate->series;
    const bool has_gaps = candidate->n < (double)screen->base->x.n;
    const double *checked;
    lg_fit_spec_t spec;
    if (series && series->numbers && !candidate->is_finite)
        LG_CHECK(lg_series_numbers(screen->frame, series, &checked));
    if (can_extend(screen, series) && (!has_gaps || can_skip_rows(screen->base)))
        return fit_extended(screen, series, has_gaps, out);
    logit_dataset_t *data;
    LG_CHECK(lg_screen_dataset(screen, candidate, &data));
    candidate->n = (double)data->x.n;
    logit_status_t status = lg_fit_spec_read(data, screen->options, LG_TASK_FIT, &spec);
    if (status == LOGIT_OK) status = lg_fit(data, &spec, NULL, screen->pool, out);
    logit_dataset_free(data);
    return status;
}

logit_status_t lg_screen_candidate(void *context, int64_t task, int worker)
{
    lg_screen_t *screen = context;
    lg_candidate_t *candidate = &screen->candidates[task];
    lg_arena_t *arena = &screen->arenas[worker];
    logit_model_t *model = NULL;
    LG_CHECK(lg_report_progress_outer(screen->pool, "screening",
                                      (double)task / (double)screen->n_candidates));
    if (candidate->series &&
        !count_values(screen->base, candidate->series, &candidate->n, &candidate->is_finite)) {
        candidate->verdict = LG_CONSTANT;
        return LOGIT_OK;
    }
    logit_status_t status = fit(screen, candidate, &model);
    if (status == LOGIT_OK) {
        status = record(screen, model, arena, candidate);
        logit_model_free(model);
        return status;
    }
    if (lg_stops_all(status)) return status;
    candidate->verdict = status == LOGIT_ERR_SEPARATION      ? LG_SEPARATED
                         : status == LOGIT_ERR_NOT_CONVERGED ? LG_NOT_CONVERGED
                                                             : LG_REFUSED;
    return candidate->verdict == LG_REFUSED
               ? LG_GOT(candidate->reason = lg_arena_copy(arena, logit_last_error()))
               : LOGIT_OK;
}
