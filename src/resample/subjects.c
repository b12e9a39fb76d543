#include "resample/subjects.h"

#include "data/refit_transforms.h"
#include "data/sampling_design.h"
#include "eval/scored.h"
#include "math/random_counts.h"
#include "rows/polytomous_rows.h"

#include <math.h>

/* Drawing one cell's count costs about as much as drawing this many subjects. */
static const double SUBJECTS_PER_DRAW = 24;

static logit_status_t make_cells(lg_arena_t *arena, lg_subjects_t *subjects)
{
    const logit_dataset_t *data = subjects->data;
    lg_scored_t cells;
    double *ones;
    LG_CHECK(lg_split_trials(data->x.n, (lg_outcomes_t){data->y, data->weights, data->trials},
                             arena, &cells));
    subjects->n_cells = cells.n, subjects->y = cells.y, subjects->weights = cells.weights;
    if (cells.weights) return LOGIT_OK;
    LG_CHECK(LG_TAKE(arena, ones, cells.n));
    for (int64_t i = 0; i < cells.n; i++) ones[i] = 1;
    subjects->weights = ones;
    return LOGIT_OK;
}

static logit_status_t make_units(lg_arena_t *arena, lg_subjects_t *subjects)
{
    const int32_t *clusters = lg_dependent_rows(subjects->data);
    int32_t *units;
    LG_CHECK(LG_TAKE(arena, units, subjects->n_cells));
    for (int64_t c = 0; c < subjects->n_cells; c++) {
        const int64_t row = lg_cell_row(subjects, c);
        units[c] = clusters ? clusters[row] : (int32_t)row;
        subjects->units.count = LG_MAX(subjects->units.count, units[c] + 1);
    }
    subjects->units.of = units;
    return LOGIT_OK;
}

static logit_status_t sort_by_stratum(lg_arena_t *arena, lg_subjects_t *subjects)
{
    const logit_dataset_t *data = subjects->data;
    int32_t *of_unit, *strata;
    LG_CHECK(LG_TAKE(arena, of_unit, subjects->units.count));
    LG_CHECK(LG_TAKE(arena, strata, subjects->n_drawn));
    for (int64_t i = 0; i < data->x.n; i++) of_unit[subjects->units.of[i]] = data->strata[i];
    for (int64_t k = 0; k < subjects->n_drawn; k++) strata[k] = of_unit[subjects->drawn[k]];
    return lg_group_by(subjects->n_drawn, subjects->drawn, strata, data->survey->n_strata, arena,
                       &subjects->by_stratum);
}

static logit_status_t list_units(lg_arena_t *arena, lg_subjects_t *subjects)
{
    bool *listed;
    LG_CHECK(make_units(arena, subjects));
    LG_CHECK(LG_TAKE(arena, subjects->drawn, subjects->units.count));
    LG_CHECK(LG_TAKE_ZEROED(arena, listed, subjects->units.count));
    for (int64_t c = 0; c < subjects->n_cells; c++) {
        const int32_t unit = subjects->units.of[c];
        if (subjects->weights[c] == 0 || listed[unit]) continue;
        listed[unit] = true;
        subjects->drawn[subjects->n_drawn++] = unit;
    }
    return subjects->data->survey ? sort_by_stratum(arena, subjects) : LOGIT_OK;
}

static logit_status_t list_subjects(lg_arena_t *arena, lg_subjects_t *subjects)
{
    const double most = fmin(SUBJECTS_PER_DRAW * (double)subjects->n_cells, INT32_MAX);
    double total = 0; /* of the cells, which may have rounded otherwise than the rows */
    for (int64_t c = 0; c < subjects->n_cells; c++) total += subjects->weights[c];
    if (subjects->fractional || total > most) return LOGIT_OK;
    LG_CHECK(LG_TAKE(arena, subjects->drawn, (int64_t)total));
    for (int32_t c = 0; c < subjects->n_cells; c++)
        for (int64_t left = (int64_t)subjects->weights[c]; left > 0; left--)
            subjects->drawn[subjects->n_drawn++] = c;
    return LOGIT_OK;
}

static logit_status_t take_levels(const lg_fit_spec_t *spec, const lg_rows_t *rows,
                                  lg_arena_t *arena, lg_subjects_t *subjects)
{
    const double *totals = rows->levels->totals;
    subjects->outcome_kind = spec->outcome_kind;
    for (double below = totals[0]; subjects->middle < spec->levels.count - 2;
         below += totals[++subjects->middle])
        if (2 * below + totals[subjects->middle + 1] >= subjects->total) break;
    return lg_copy_levels(&spec->levels, arena, &subjects->levels);
}

logit_status_t lg_subjects_new(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                               lg_arena_t *arena, lg_subjects_t *out)
{
    if (data->x.n > INT32_MAX / 2)
        return lg_fail(LOGIT_ERR_LIMIT, "at most %d rows can be resampled", INT32_MAX / 2);
    lg_rows_t rows;
    LG_CHECK(lg_spec_rows(spec, data, NULL, arena, &rows));
    lg_weight_kind_t kind;
    LG_CHECK(lg_spec_check_rows(spec, data, &rows, &kind));
    const lg_fit_statistics_t counts = lg_fit_statistics(&rows, kind, 0, 0);
    *out = (lg_subjects_t){data,
                           rows.family,
                           .total = lg_rows_total(&rows),
                           kind == LG_SAMPLING,
                           counts.sample_events,
                           counts.sample_size};
    out->correlated = spec->working;
    if (spec->outcome_kind) LG_CHECK(take_levels(spec, &rows, arena, out));
    LG_CHECK(make_cells(arena, out));
    for (int64_t c = 0; c < out->n_cells; c++)
        out->fractional |= out->weights[c] != floor(out->weights[c]);
    return lg_dependent_rows(data) || spec->whole_rows || out->sampled ? list_units(arena, out)
                                                                       : list_subjects(arena, out);
}

logit_status_t lg_subjects_check_countable(const lg_subjects_t *subjects)
{
    if (subjects->units.of)
        return subjects->n_drawn > 1 ? LOGIT_OK
                                     : lg_fail(LOGIT_ERR_NO_ROWS, "one %s cannot be resampled",
                                               lg_dependent_rows_name(subjects->data));
    if (subjects->fractional)
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       "subjects are resampled one by one, so frequency weights must be whole "
                       "numbers; if each row is one subject, set option 'weight_kind' to sampling");
    if (subjects->total > LG_MAX_DRAWS)
        return lg_fail(LOGIT_ERR_LIMIT, "there are %.3g subjects; at most %.0e can be resampled",
                       subjects->total, LG_MAX_DRAWS);
    return LOGIT_OK;
}

/* Rao and Wu's (1988) rescaling: draw n - 1 of a stratum's n units, and count each n / (n - 1)
 * times. Drawing n would halve the variance from a stratum of two. Units with no row here can be
 * drawn too. There is no population correction, as a model is validated for new people. */
static void draw_within_strata(const lg_subjects_t *subjects, lg_random_t *random, double *counts)
{
    const lg_sampling_design_t *survey = subjects->data->survey;
    const int32_t *starts = subjects->by_stratum.starts;
    for (int64_t h = 0; h < survey->n_strata; h++) {
        const int32_t *units = subjects->by_stratum.items + starts[h];
        const int64_t n = survey->strata[h].n_units, n_here = starts[h + 1] - starts[h];
        if (!n_here) continue;
        if (n == 1)
            counts[*units] =
                survey->lonely == LG_LONELY_ADJUST ? 2 * (double)lg_random_below(random, 2) : 1;
        for (int64_t k = 1; k < n; k++) {
            const int64_t place = lg_random_below(random, n);
            if (place < n_here) counts[units[place]] += (double)n / (double)(n - 1);
        }
    }
}

logit_status_t lg_subjects_resample(const lg_subjects_t *subjects, lg_random_t *random,
                                    lg_arena_t *arena, double **weights)
{
    const int32_t *units = subjects->units.of;
    const int64_t n = subjects->n_cells, n_drawn = subjects->n_drawn;
    double *counts;
    LG_CHECK(LG_TAKE_ZEROED(arena, counts, units ? subjects->units.count : n));
    *weights = counts;
    if (!subjects->drawn) {
        double draws = subjects->total, left = draws;
        for (int64_t c = 0; c < n; c++)
            counts[c] = lg_draw_cell(random, subjects->weights[c], &draws, &left);
        return LOGIT_OK;
    }
    if (subjects->data->survey)
        draw_within_strata(subjects, random, counts);
    else
        for (int64_t k = 0; k < n_drawn; k++)
            counts[subjects->drawn[lg_random_below(random, n_drawn)]]++;
    if (!units) return LOGIT_OK;
    LG_CHECK(LG_TAKE(arena, *weights, n));
    for (int64_t c = 0; c < n; c++) (*weights)[c] = counts[units[c]] * subjects->weights[c];
    return LOGIT_OK;
}

/* Knots and scaling count a row by its weight, not its trials; here, by the share of it in use. */
static logit_status_t join_cells(const logit_dataset_t *data, const double *weights,
                                 lg_view_t *view, const double **repeats)
{
    const int64_t n = data->x.n;
    double *trials, *shares;
    LG_CHECK(LG_TAKE(&view->arena, trials, n));
    LG_CHECK(LG_TAKE(&view->arena, shares, n));
    for (int64_t i = 0; i < n; i++) {
        trials[i] = weights[i] + weights[n + i];
        shares[i] = trials[i] > 0 ? trials[i] / data->trials[i] : 0;
    }
    view->data.y = weights;
    view->data.trials = trials;
    view->data.weights = NULL;
    *repeats = shares;
    return LOGIT_OK;
}

/* The view is imputed from its own rows alone. Any weights of the dataset are sampling weights. */
static logit_status_t impute_afresh(const logit_dataset_t *data, lg_view_t *view)
{
    lg_imputation_t *imputation = &view->data.imputation;
    double *repeats;
    imputation->donors = NULL;
    LG_CHECK(LG_TAKE(&view->arena, repeats, data->x.n));
    for (int64_t i = 0; i < data->x.n; i++) repeats[i] = lg_times_drawn(data, view->weights, i);
    imputation->repeats = repeats;
    return LG_TAKE_ZEROED(&view->arena, imputation->donors, imputation->count);
}

/* Groups are drawn whole, so any cell that has a weight says how often its group was. */
static logit_status_t count_repeats(const lg_subjects_t *subjects, lg_view_t *view, int64_t count,
                                    const double **out)
{
    double *repeats;
    LG_CHECK(LG_TAKE_ZEROED(&view->arena, repeats, count));
    for (int64_t c = 0; c < subjects->n_cells; c++)
        if (subjects->weights[c] > 0)
            repeats[subjects->units.of[c]] = round(view->weights[c] / subjects->weights[c]);
    *out = repeats;
    return LOGIT_OK;
}

logit_status_t lg_view_new(const lg_subjects_t *subjects, const double *weights,
                           lg_thread_pool_t *pool, lg_view_t *out)
{
    const logit_dataset_t *data = subjects->data;
    const double *repeats = weights;
    out->data = *data;
    if (!subjects->correlated) lg_forget_units(&out->data);
    if (weights) out->data.weights = out->weights = weights;
    if (subjects->outcome_kind)
        LG_CHECK(lg_drop_lost_levels(&subjects->levels, subjects->total / subjects->sample_size,
                                     &out->arena, &out->data, &out->kept));
    if (!weights) return LOGIT_OK;
    if (data->imputation.count) LG_CHECK(impute_afresh(data, out));
    if (data->groups.of)
        LG_CHECK(count_repeats(subjects, out, data->groups.count, &out->data.groups.repeats));
    if (subjects->correlated)
        LG_CHECK(count_repeats(subjects, out, subjects->units.count, &out->data.cluster_repeats));
    if (data->trials) LG_CHECK(join_cells(data, weights, out, &repeats));
    if (!lg_dataset_has_transforms(data)) return LOGIT_OK;
    LG_CHECK(lg_dataset_refit_transforms(data, repeats, pool, &out->rebuilt));
    out->data.x = out->rebuilt->x;
    out->data.offset = out->rebuilt->offset;
    out->data.names = out->rebuilt->names;
    out->data.design = out->rebuilt->design;
    return LOGIT_OK;
}

logit_status_t lg_view_select(lg_view_t *view, const lg_fit_spec_t *spec, lg_thread_pool_t *pool)
{
    const lg_fit_spec_t own = lg_view_spec(view, spec);
    LG_CHECK(lg_select_terms(&view->data, &own, pool, &view->selected));
    view->data = view->selected.submodel.data;
    return LOGIT_OK;
}

void lg_view_free(lg_view_t *view)
{
    const lg_imputation_t *imputation = &view->data.imputation;
    for (int64_t m = 0; view->weights && imputation->donors && m < imputation->count; m++)
        lg_free(imputation->donors[m]);
    lg_selected_free(&view->selected);
    logit_dataset_free(view->rebuilt);
    lg_arena_free(&view->arena);
}
