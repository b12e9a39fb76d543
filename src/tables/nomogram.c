/* A model's linear predictor as points. Columns that share a term share a scale, which has a line
 * for each combination of levels. The widest scale is 100 points, as in R's rms. */
#include "tables/nomogram.h"

#include "base/markup.h"
#include "base/result.h"
#include "data/build.h"
#include "infer/terms.h"
#include "math/sort.h"
#include "model/model.h"
#include "tables/variables.h"

#include <liblogit/predict.h>
#include <liblogit/tables.h>

#include <stdlib.h>

enum { MOST_VALUES = 60, MOST_TICKS = 400, MOST_COLUMNS = 100 };

#define phrase(...) lg_phrase(&job->failure, &job->arena, __VA_ARGS__)

typedef struct {
    const char *name;
    int64_t scale; /* the first column of those that it shares one with */
    bool is_factor, is_continuous;
    int count;
    const char *values[MOST_VALUES];
    int32_t codes[MOST_TICKS]; /* the value at each tick of any scale */
} column_t;

typedef struct {
    const logit_model_t *model;
    const logit_options_t *options;
    const lg_codebook_t *codebook;
    int64_t n_columns, n_ticks;
    column_t *columns;
    int64_t scale_of[MOST_TICKS];
    logit_table_t *points;
    lg_text_t failure;
    lg_arena_t arena;
} job_t;

static void add_value(job_t *job, column_t *column, double value)
{
    if (column->count < MOST_VALUES) column->values[column->count++] = phrase("%.12g", value + 0.0);
}

/* About ten round numbers; or 1, 2 and 5 of each power of ten, under a logarithm. */
static void choose_ticks(job_t *job, double low, double high, bool logged, column_t *column)
{
    static const double rounds[] = {1, 2, 5};
    const double decade = pow(10, floor(log10((high - low) / 10)));
    double step = 10 * decade;
    for (int k = 2; k >= 0; k--)
        if (rounds[k] * decade * 12 >= high - low) step = rounds[k] * decade;
    add_value(job, column, low);
    for (int k = 0; k < MOST_VALUES - 2; k++) {
        const int decades = k / 3;
        const double value = logged ? rounds[k % 3] * pow(10, floor(log10(low)) + decades)
                                    : (floor(low / step) + k) * step;
        const double margin = logged ? 1e-9 * value : 1e-9 * step;
        if (value > low + margin && value < high - margin) add_value(job, column, value);
    }
    add_value(job, column, high);
}

static int compare_values(const void *a, const void *b)
{
    return lg_compare_doubles(&(double){lg_level_number(*(const char *const *)a)},
                              &(double){lg_level_number(*(const char *const *)b)});
}

/* A test or a bend may be at any constant of a term. Marks on both sides keep a reader from
 * interpolating across it. */
static void mark_constants(job_t *job, const lg_node_t *node, double low, double high, bool is_test,
                           column_t *column)
{
    const double near = pow(10, floor(log10((high - low) / 200)));
    for (int side = -is_test; node->kind == LG_NODE_NUMBER && side <= is_test; side++)
        if (node->number + side * near > low && node->number + side * near < high)
            add_value(job, column, node->number + side * near);
    for (node = node->first; node; node = node->next)
        mark_constants(job, node, low, high, is_test, column);
}

static void mark_cuts(job_t *job, int64_t name, double low, double high, column_t *column)
{
    const lg_design_t *design = job->model->design;
    int count = 1;
    for (const lg_variable_t *v = design->formula.variables;
         v < design->formula.variables + design->formula.n_variables; v++) {
        const bool is_test = strpbrk(v->label, "<>=") && !lg_is_call(v->node, LG_CALL_CURVE) &&
                             !lg_is_call(v->node, LG_CALL_SCALE);
        if (lg_mentions(v->node, name) && (is_test || strstr(v->label, "pm")))
            mark_constants(job, v->node, low, high, is_test, column);
    }
    qsort(column->values, (size_t)column->count, sizeof *column->values, compare_values);
    for (int k = 1; k < column->count; k++)
        if (strcmp(column->values[k], column->values[count - 1]) != 0)
            column->values[count++] = column->values[k];
    column->count = count;
}

static bool is_logged(const job_t *job, int64_t name)
{
    const lg_design_t *design = job->model->design;
    for (int64_t v = 0; v < design->formula.n_variables; v++)
        if (lg_mentions(design->formula.variables[v].node, name) &&
            strstr(design->formula.variables[v].label, "log"))
            return true;
    return false;
}

static logit_status_t choose_numbers(job_t *job, int64_t name, column_t *column)
{
    const lg_marginal_summary_t *own =
        lg_find_marginal(&job->model->design->case_mix, column->name);
    const char *const *items;
    const int64_t n = lg_option_names(job->options, LG_OPT_range, &items);
    const char *given = lg_entry_for(n, items, column->name);
    double low = own ? own->low : NAN, high = own ? own->high : NAN;
    if (given) {
        char *end;
        low = lg_strtod(given, &end);
        high = *end == ':' ? lg_level_number(end + 1) : NAN;
    }
    if (!(own || given) || !(low < high) || isinf(high - low))
        return lg_fail(
            LOGIT_ERR_BAD_OPTION,
            "give the ends of the scale for %.100s in option 'range', as in %.100s=40:90",
            column->name, column->name);
    /* Only values at the two ends have so large a variance (Bhatia and Davis 2000). */
    column->is_continuous =
        given || own->sd * own->sd * (1 + 1e-3) < (own->mean - low) * (high - own->mean);
    if (column->is_continuous)
        choose_ticks(job, low, high, low > 0 && high > 10 * low && is_logged(job, name), column);
    if (column->is_continuous) mark_cuts(job, name, low, high, column);
    for (int k = 0; !column->is_continuous && k < 2; k++) add_value(job, column, k ? high : low);
    return LOGIT_OK;
}

static logit_status_t list_columns(job_t *job)
{
    const lg_design_t *design = job->model->design;
    const lg_formula_t *formula = &design->formula;
    if (formula->n_names > MOST_COLUMNS)
        return lg_fail(LOGIT_ERR_LIMIT, "a nomogram has at most %d variables", MOST_COLUMNS);
    LG_CHECK(LG_TAKE_ZEROED(&job->arena, job->columns, job->n_columns = formula->n_names));
    for (int64_t k = 0; k < formula->n_names; k++) {
        const lg_levels_t *levels = lg_levels_of_name(design, k);
        column_t *column = &job->columns[k];
        *column = (column_t){formula->names[k].text, k, levels};
        if (!formula->names[k].in_predictors) continue;
        if (!levels) LG_CHECK(choose_numbers(job, k, column));
        if (levels && levels->count > MOST_VALUES)
            return lg_fail(LOGIT_ERR_LIMIT, "%.100s has over %d levels, too many for a nomogram",
                           column->name, MOST_VALUES);
        for (; levels && column->count < levels->count; column->count++)
            column->values[column->count] = levels->names[column->count];
    }
    return LOGIT_OK;
}

static void join_scales(const job_t *job)
{
    const lg_design_t *design = job->model->design;
    for (int64_t t = 0; t < design->formula.n_terms; t++)
        for (int64_t k = 0, first = -1; k < job->n_columns; k++) {
            if (!lg_term_mentions(design, t, k)) continue;
            if (first < 0) first = k;
            const int64_t a = job->columns[first].scale, b = job->columns[k].scale;
            for (column_t *c = job->columns; c < job->columns + job->n_columns; c++)
                if (c->scale == LG_MAX(a, b)) c->scale = LG_MIN(a, b);
        }
}

static const char *label_at(job_t *job, const column_t *column)
{
    const char *value = column->values[column->codes[job->n_ticks]];
    return column->is_continuous ? value : lg_level_label(job->codebook, column->name, value);
}

/* The column that runs along the scale's lines is its continuous one, or else its first. */
static logit_status_t add_scale(job_t *job, int64_t scale)
{
    column_t *const end = job->columns + job->n_columns, *along = &job->columns[scale];
    int64_t count = 1;
    for (column_t *c = job->columns + scale; c < end; c++) {
        if (c->scale != scale) continue;
        if (c != along && c->is_continuous && along->is_continuous)
            return lg_fail(LOGIT_ERR_BAD_OPTION,
                           "a nomogram cannot show a term of two continuous variables, such as "
                           "%.100s and %.100s",
                           along->name, c->name);
        if (c->is_continuous) along = c;
        if ((count *= c->count) + job->n_ticks >= MOST_TICKS)
            return lg_fail(LOGIT_ERR_LIMIT, "a nomogram has at most %d marks", MOST_TICKS);
    }
    const char *unit = lg_unit_of(job->codebook, along->name);
    for (int64_t k = 0; k < count; k++, job->n_ticks++) {
        const char *line = phrase("%s%s%s%s", lg_label_of(job->codebook, along->name),
                                  unit ? " (" : "", unit ? unit : "", unit ? ")" : "");
        int64_t rest = k / along->count;
        along->codes[job->n_ticks] = (int32_t)(k % along->count);
        for (column_t *c = job->columns; c < end; c++) {
            if (c->scale != scale || c == along) continue;
            c->codes[job->n_ticks] = (int32_t)(rest % c->count), rest /= c->count;
            line =
                phrase("%s, %s = %s", line, lg_label_of(job->codebook, c->name), label_at(job, c));
        }
        job->scale_of[job->n_ticks] = scale;
        LG_CHECK(lg_table_append(
            job->points,
            (const char *[]){line, label_at(job, along), along->is_continuous ? "number" : "level"},
            NULL));
    }
    return LOGIT_OK;
}

/* A row for each tick, and a last one with every column at its first value. */
static logit_status_t predict(job_t *job, logit_table_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_frame_t *frame = NULL;
    logit_options_t *options = NULL;
    LG_TRY(logit_frame_new(job->n_ticks + 1, &frame));
    for (const column_t *c = job->columns; c < job->columns + job->n_columns; c++) {
        double *numbers;
        if (c->is_factor)
            LG_TRY(logit_frame_add_factor(frame, c->name, c->codes, c->count, c->values));
        if (c->is_factor || !c->count) continue;
        LG_TRY(LG_TAKE(&job->arena, numbers, frame->n_rows));
        for (int64_t i = 0; i < frame->n_rows; i++)
            numbers[i] = lg_level_number(c->values[c->codes[i]]);
        LG_TRY(logit_frame_add_numbers(frame, c->name, numbers));
    }
    LG_TRY(lg_options_view(job->options, "", &options));
    status = logit_predict_frame(job->model, frame, options, out);
    if (status == LOGIT_ERR_BAD_VALUE)
        status = lg_fail(
            LOGIT_ERR_BAD_OPTION,
            "the model has no risk at one of the scales' marks, so narrow option 'range': %s",
            logit_last_error());
done:
    logit_options_free(options);
    logit_frame_free(frame);
    return status;
}

static logit_status_t add_risks(const job_t *job, double lowest, double highest, double per_point,
                                logit_result_t *result)
{
    static const double risks[] = {1e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1,  0.2,
                                   0.3,  0.4,   0.5,   0.6,   0.7,  0.8,  0.9,  0.95, 0.99};
    static const lg_column_t columns[] = {{"points", LOGIT_DOUBLE, "Total points"},
                                          {"risk", LOGIT_DOUBLE, "Risk"}};
    const lg_field_t fields[] = {{{"intercept", LOGIT_DOUBLE}, lowest},
                                 {{"per_point", LOGIT_DOUBLE}, per_point},
                                 {{"most_points", LOGIT_DOUBLE}, (highest - lowest) / per_point}};
    lg_result_add_fields(result, "statistics", LOGIT_FIELDS, LG_COUNT(fields), fields);
    logit_table_t *table =
        lg_result_new_table(result, "risks", LOGIT_ROWS, LG_COUNT(columns), columns, 0);
    LG_CHECK(LG_GOT(table));
    for (int k = 0; k < LG_COUNT(risks); k++) {
        const double eta = lg_eta_of_risk(job->model->family, risks[k]);
        if (eta >= lowest && eta <= highest)
            LG_CHECK(
                lg_table_append(table, NULL, (double[]){(eta - lowest) / per_point, risks[k]}));
    }
    lg_result_show(result, NULL, NULL);
    lg_result_say(result, "The %s is %.6g + %.6g times the total points.",
                  lg_is_logit(job->model->family) ? "log odds" : "linear predictor", lowest,
                  per_point);
    return LOGIT_OK;
}

static logit_status_t give_points(job_t *job, const double *eta, logit_result_t *result)
{
    const double base = eta[job->n_ticks];
    double *points = lg_table_doubles(job->points, 2), lowest = base, highest = base, widest = 0;
    for (int64_t first = 0, end = 0; first < job->n_ticks; first = end) {
        double low = INFINITY, high = -INFINITY;
        for (; end < job->n_ticks && job->scale_of[end] == job->scale_of[first]; end++) {
            if (!isfinite(eta[end]))
                return lg_fail(
                    LOGIT_ERR_BAD_OPTION, "the model has no finite score where %.100s is %.100s",
                    lg_table_texts(job->points, 0)[end], lg_table_texts(job->points, 1)[end]);
            low = fmin(low, eta[end]), high = fmax(high, eta[end]);
        }
        for (int64_t k = first; k < end; k++) points[k] = eta[k] - low;
        lowest += low - base, highest += high - base, widest = fmax(widest, high - low);
    }
    if (!(widest > 0))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "the model gives everyone the same risk, so it has no nomogram");
    for (int64_t k = 0; k < job->n_ticks; k++) points[k] *= 100 / widest;
    return add_risks(job, lowest, highest, widest / 100, result);
}

static logit_status_t run(job_t *job, logit_result_t *result)
{
    static const lg_column_t columns[] = {{"scale", LOGIT_TEXT, ""},
                                          {"value", LOGIT_TEXT, "Value"},
                                          {"points", LOGIT_DOUBLE, "Points"},
                                          {"kind", LOGIT_TEXT}};
    logit_table_t *predicted;
    LG_CHECK(lg_check_entries(job->options, LG_OPT_range, &job->model->design->formula));
    LG_CHECK(list_columns(job));
    join_scales(job);
    LG_CHECK(LG_GOT(job->points = lg_result_new_table(result, "points", LOGIT_ROWS,
                                                      LG_COUNT(columns), columns, 0)));
    lg_result_show(result, NULL, "scale value points");
    for (int64_t k = 0; k < job->n_columns; k++)
        if (job->columns[k].count && job->columns[k].scale == k) LG_CHECK(add_scale(job, k));
    LG_CHECK(LG_GOT(!job->failure.failed));
    LG_CHECK(predict(job, &predicted));
    const logit_status_t status =
        give_points(job, lg_column_doubles(predicted, lg_eta_name(job->model)), result);
    logit_table_free(predicted);
    return status;
}

logit_status_t lg_nomogram(const logit_model_t *model, const logit_options_t *options,
                           const lg_codebook_t *codebook, logit_result_t **out)
{
    LG_CHECK(lg_need_risks(model, "a nomogram"));
    const char *obstacle = !model->design        ? "a model of a matrix; fit a formula"
                           : model->outcome_kind ? "an outcome with several levels"
                           : model->mixed        ? "a random intercept"
                           : model->has_offset   ? "an offset"
                           : !model->p           ? "a model with no predictor"
                                                 : NULL;
    if (obstacle) return lg_fail(LOGIT_ERR_BAD_OPTION, "there is no nomogram for %s", obstacle);
    LG_CHECK(lg_refuse_dates(model->design, NULL, "a nomogram"));
    logit_result_t *result;
    LG_CHECK(lg_result_new(&result));
    job_t job = {model, options, codebook};
    const logit_status_t status = lg_result_finish(run(&job, result), result, out);
    lg_arena_free(&job.arena);
    return status;
}

logit_status_t logit_nomogram(const logit_model_t *model, const logit_options_t *options,
                              logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_CHECK(lg_options_check(options, "nomogram label"));
    LG_SCOPED_ARENA(arena);
    lg_codebook_t codebook;
    LG_CHECK(lg_codebook_read(options, &arena, &codebook));
    return lg_nomogram(model, options, &codebook, out);
}
