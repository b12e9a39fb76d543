#include "model/predict/frame.h"

#include "base/options.h"
#include "data/frame/reread.h"
#include "data/model_matrix.h"
#include "model/predict/frame_gaps.h"
#include "model/predict/mixed.h"
#include "model/predict/outside.h"
#include "model/predict/table.h"

#include <math.h>
#include <string.h>

#define FRAME_STEPS "predict tabulate apply"

logit_status_t lg_model_design(const logit_model_t *model, const lg_design_t **out)
{
    if ((*out = lg_design_retain(model->design))) return LOGIT_OK;
    lg_design_t *design;
    LG_CHECK(lg_design_new("~ .", &design));
    *out = design;
    design->event = model->event;
    design->outcome_kind = model->outcome_kind;
    design->outcome_levels = model->levels;
    LG_CHECK(lg_dialect_add(&design->dialect, &model->dialect, &design->arena));
    LG_CHECK(lg_design_expand(design, model->p, model->predictors));
    return lg_design_lay_out(design);
}

logit_status_t lg_offset_column(const logit_model_t *model, const lg_design_t *design,
                                const logit_options_t *options, const char **out)
{
    const char *given = lg_option_text(options, LG_OPT_offset);
    const bool is_unnamed = model->has_offset && !design->offset && !design->formula.n_offsets;
    if (is_unnamed && !given)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "the model was fitted with an offset; name its column in option 'offset'");
    if (given && !design->offset && design->formula.n_offsets)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "option 'offset' does not apply, as the formula has its own offset()");
    *out = given ? given : design->offset;
    return LOGIT_OK;
}

logit_status_t lg_find_level_columns(const lg_design_t *design, lg_arena_t *arena, bool **out)
{
    const lg_formula_t *formula = &design->formula;
    LG_CHECK(LG_TAKE_ZEROED(arena, *out, formula->n_names));
    for (int64_t v = 0; v < formula->n_variables; v++) {
        const int64_t name = lg_factor_name(design, v);
        const lg_levels_t *levels = &design->levels[v];
        if (name >= 0) (*out)[name] |= lg_levels_need_spelling(levels->count, levels->names);
    }
    for (int64_t k = 0; k < design->dialect.n_types; k++) {
        const lg_column_type_t *type = &design->dialect.types[k];
        const int64_t slot = lg_hash_map_find_text(&formula->name_numbers, type->column);
        if (slot >= 0) (*out)[slot] |= type->is_text;
    }
    return LOGIT_OK;
}

/* Whether the outcome was the last column of a file with no header, and is nothing else. */
static bool has_outcome_last(const lg_design_t *design)
{
    char name[LG_NUMBER_SIZE];
    lg_format(name, sizeof name, "V%lld", (long long)design->dialect.n_unnamed);
    const int64_t slot = lg_hash_map_find_text(&design->formula.name_numbers, name);
    return slot >= 0 && design->formula.names[slot].in_outcome &&
           !design->formula.names[slot].in_predictors;
}

static void add_column(lg_frame_predictor_t *predictor, const char *name, lg_reading_t reading)
{
    predictor->columns[predictor->n_columns] = name;
    predictor->readings[predictor->n_columns++] = reading;
}

static logit_status_t list_columns(lg_frame_predictor_t *predictor)
{
    const lg_design_t *design = predictor->design;
    const lg_formula_t *formula = &design->formula;
    const char *const *kept;
    bool *as_levels;
    predictor->n_kept = lg_option_names(predictor->options, LG_OPT_keep, &kept);
    const int64_t most = formula->n_names + 2 + predictor->n_kept;
    LG_CHECK(LG_TAKE(&predictor->arena, predictor->columns, most));
    LG_CHECK(LG_TAKE(&predictor->arena, predictor->readings, most));
    LG_CHECK(lg_find_level_columns(design, &predictor->arena, &as_levels));
    for (int64_t k = 0; k < formula->n_names; k++)
        if (formula->names[k].in_predictors)
            add_column(predictor, formula->names[k].text,
                       as_levels[k] ? LG_AS_LEVELS : LG_AS_FOUND);
    if (lg_uses_group_effects(predictor->model))
        add_column(predictor, lg_group_name(predictor->model), LG_AS_LEVELS);
    if (predictor->offset) add_column(predictor, predictor->offset, LG_AS_FOUND);
    for (int64_t k = 0; k < predictor->n_kept; k++) add_column(predictor, kept[k], LG_AS_WRITTEN);
    return LOGIT_OK;
}

logit_status_t lg_frame_predictor_start(const logit_model_t *model, const logit_options_t *options,
                                        const char *steps, lg_frame_predictor_t *out)
{
    *out = (lg_frame_predictor_t){model, options};
    lg_pool_start(&out->pool, options);
    out->fills = lg_option_flag(options, LG_OPT_fill_missing);
    LG_CHECK(lg_options_check(options, steps));
    LG_CHECK(lg_check_prediction_options(model, options));
    LG_CHECK(lg_model_design(model, &out->design));
    out->dialect = out->design->dialect;
    out->dialect.may_lack_last = has_outcome_last(out->design);
    LG_CHECK(lg_offset_column(model, out->design, options, &out->offset));
    return list_columns(out);
}

void lg_frame_predictor_stop(lg_frame_predictor_t *predictor)
{
    lg_pool_stop(&predictor->pool);
    lg_design_release(predictor->design);
    lg_arena_free(&predictor->arena);
}

logit_status_t lg_frame_predictor_skip_absent(lg_frame_predictor_t *predictor,
                                              const lg_names_t *present)
{
    const int64_t n_columns = predictor->n_columns;
    const int64_t n_names = n_columns - predictor->n_kept - (predictor->offset != NULL);
    bool *absent;
    if (!predictor->fills) return LOGIT_OK;
    LG_CHECK(lg_find_absent(predictor->design, present, &predictor->arena, &absent));
    predictor->n_columns = 0;
    for (int64_t c = 0; c < n_columns; c++) {
        const char *name = predictor->columns[c];
        if (c >= n_names ||
            !absent[lg_hash_map_find_text(&predictor->design->formula.name_numbers, name)])
            add_column(predictor, name, predictor->readings[c]);
    }
    return LOGIT_OK;
}

static bool is_written(const lg_series_t *series)
{
    return !series->numbers || series->spellings.codes;
}

static logit_status_t copy_series(const lg_series_t *series, logit_table_t *table, int64_t column)
{
    if (!is_written(series)) {
        memcpy(lg_table_doubles(table, column), series->numbers,
               (size_t)table->n_rows * sizeof(double));
        return LOGIT_OK;
    }
    const lg_factor_t *factor = lg_series_texts(series);
    const char **levels;
    LG_CHECK(LG_TAKE(&table->arena, levels, factor->n_levels));
    for (int64_t k = 0; k < factor->n_levels; k++)
        LG_CHECK(LG_GOT(levels[k] = lg_arena_copy(&table->arena, factor->levels[k])));
    for (int64_t i = 0; i < table->n_rows; i++)
        if (factor->codes[i] >= 0) lg_table_texts(table, column)[i] = levels[factor->codes[i]];
    return LOGIT_OK;
}

/* Moves the kept rows' values, which start the column, to their places in the frame. */
static void spread(const lg_complete_cases_t *cases, logit_table_t *table, int64_t column)
{
    const bool is_text = table->columns[column].type == LOGIT_TEXT;
    double *numbers = lg_table_doubles(table, column);
    const char **texts = lg_table_texts(table, column);
    for (int64_t row = table->n_rows - 1, next = cases->n; cases->used && row >= 0; row--)
        if (is_text)
            texts[row] = cases->used[row] ? texts[--next] : NULL;
        else
            numbers[row] = cases->used[row] ? numbers[--next] : NAN;
}

typedef struct {
    lg_prediction_table_t predictions;
    lg_complete_cases_t cases;
} run_t;

/* A binary model has left its linear predictors in the table, and another is asked row by row. */
static int64_t first_overflow(const lg_prediction_table_t *job, int64_t first,
                              const logit_dataset_t *slab)
{
    const lg_level_predictions_t nothing = {0};
    const double *eta = lg_table_doubles(job->table, job->eta) + first;
    int64_t i = 0;
    while (i < slab->x.n - 1 &&
           (lg_is_polytomous(job->model)
                ? lg_predict_level_rows(job->model, slab, 1, &i, job->pool, nothing) == LOGIT_OK
                : isfinite(eta[i])))
        i++;
    return i;
}

/* The slab's own message would count rows from its start. Its values are known to be finite. */
static logit_status_t predict_slab(void *context, int64_t first, const logit_dataset_t *slab)
{
    const run_t *run = context;
    const logit_status_t status = lg_prediction_table_fill(&run->predictions, first, slab);
    if (status != LOGIT_ERR_BAD_VALUE) return status;
    const logit_model_t *model = run->predictions.model;
    char place[LG_PLACE_SIZE];
    first += first_overflow(&run->predictions, first, slab);
    return lg_fail(status, "the %s at %s; correct its values",
                   lg_is_logit(model->family) ? "log odds overflow" : "linear predictor overflows",
                   lg_frame_place(run->cases.scope.frame, lg_frame_row(&run->cases, first), place));
}

static logit_status_t find_known_groups(const logit_model_t *model, run_t *run)
{
    int32_t *known;
    LG_CHECK(lg_known_groups_in_frame(model, run->cases.scope.frame, &run->cases.arena, &known));
    for (int64_t i = 0; known && i < run->cases.n; i++)
        known[i] = known[lg_frame_row(&run->cases, i)];
    run->predictions.known = known;
    return LOGIT_OK;
}

/* Makes the table, and fills its first columns. */
static logit_status_t start_table(const lg_frame_predictor_t *predictor, const logit_frame_t *frame,
                                  const lg_series_t *kept, run_t *run)
{
    const int64_t n_kept = predictor->n_kept;
    const char *const *names = predictor->columns + predictor->n_columns - n_kept;
    const lg_series_t **sources;
    lg_column_t *leading;
    LG_CHECK(LG_TAKE(&run->cases.arena, sources, n_kept));
    LG_CHECK(LG_TAKE(&run->cases.arena, leading, n_kept));
    for (int64_t k = 0; k < n_kept; k++) {
        if (kept)
            sources[k] = &kept[k];
        else
            LG_CHECK(lg_frame_find(frame, names[k], &sources[k]));
        leading[k] = (lg_column_t){names[k], is_written(sources[k]) ? LOGIT_TEXT : LOGIT_DOUBLE};
    }
    LG_CHECK(
        lg_prediction_table_start(&run->predictions, leading, frame->n_rows, &run->cases.arena));
    for (int64_t k = 0; k < n_kept; k++)
        LG_CHECK(copy_series(sources[k], run->predictions.table, k));
    return LOGIT_OK;
}

logit_status_t lg_frame_predictor_run(lg_frame_predictor_t *predictor, const logit_frame_t *frame,
                                      const lg_series_t *kept, logit_table_t **out)
{
    logit_status_t status = LOGIT_OK;
    lg_thread_pool_t *pool = &predictor->pool;
    run_t run = {
        {predictor->model, predictor->options, pool, NULL, predictor->n_kept, predictor->fills}};
    run.predictions.levels.linear_only = predictor->linear_only;
    const lg_series_t *offset;
    logit_frame_t *read = NULL;
    LG_TRY(lg_frame_reread(frame, &predictor->dialect, predictor->options, true, &read));
    if (predictor->fills) LG_TRY(lg_add_absent_columns(predictor->design, &read));
    LG_TRY(lg_cases_start(predictor->design, read, false, &run.cases));
    LG_TRY(lg_cases_require(&run.cases, predictor->offset, &offset));
    run.cases.eligible = predictor->eligible;
    run.cases.finds_ranges = run.predictions.with_outside = lg_has_ranges(predictor->design);
    LG_TRY(lg_cases_select(&run.cases, pool));
    LG_TRY(find_known_groups(predictor->model, &run));
    LG_TRY(start_table(predictor, frame, kept, &run));
    LG_TRY(lg_design_slabs(predictor->design, &run.cases, offset, pool, predict_slab, &run));
    const double *eta = lg_table_doubles(run.predictions.table, run.predictions.eta);
    predictor->n_undetermined = 0;
    for (int64_t i = 0; predictor->model->relations.count && i < run.cases.n; i++)
        predictor->n_undetermined += isnan(eta[i]);
    for (int64_t c = predictor->n_kept; c < run.predictions.end; c++)
        spread(&run.cases, run.predictions.table, c);
    LG_TRY(lg_predict_gaps(predictor, &run.cases, offset, &run.predictions));
    if (run.predictions.with_outside)
        LG_TRY(lg_mark_outside(predictor->design, &run.cases, run.predictions.table,
                               run.predictions.end));
    *out = run.predictions.table;
    run.predictions.table = NULL;
done:
    logit_table_free(run.predictions.table);
    lg_arena_free(&run.cases.arena);
    logit_frame_free(read);
    return status;
}

logit_status_t logit_predict_frame(const logit_model_t *model, const logit_frame_t *frame,
                                   const logit_options_t *options, logit_table_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE(frame);
    lg_frame_predictor_t predictor;
    logit_status_t status = lg_frame_predictor_start(model, options, FRAME_STEPS, &predictor);
    if (status == LOGIT_OK) status = lg_frame_predictor_run(&predictor, frame, NULL, out);
    lg_frame_predictor_stop(&predictor);
    return status;
}

logit_status_t logit_predict_needs(const logit_model_t *model, const logit_options_t *options,
                                   logit_table_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    lg_frame_predictor_t predictor;
    logit_status_t status = lg_frame_predictor_start(model, options, FRAME_STEPS, &predictor);
    if (status == LOGIT_OK) status = lg_table_of_names(predictor.n_columns, predictor.columns, out);
    lg_frame_predictor_stop(&predictor);
    return status;
}
