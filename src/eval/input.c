#include "eval/input.h"

#include "base/options.h"
#include "data/domain.h"
#include "data/sampling_design.h"

#include <math.h>
#include <string.h>

logit_status_t lg_eval_rows_select(const lg_eval_rows_t *from, int64_t n, const int64_t *rows,
                                   lg_arena_t *arena, lg_eval_rows_t *out)
{
    const double **others;
    int64_t *origins;
    LG_CHECK(LG_TAKE(arena, others, from->n_others));
    LG_CHECK(LG_TAKE(arena, origins, n));
    *out = (lg_eval_rows_t){from->rows, from->n_others, others, origins};
    out->rows.n = n;
    for (int64_t i = 0; i < n; i++) origins[i] = lg_origin(from, rows[i]);
    for (int64_t k = 0; k < from->n_others; k++) {
        others[k] = from->others[k];
        LG_CHECK(lg_gather_numbers(n, rows, arena, &others[k]));
    }
    LG_CHECK(lg_gather_codes(n, rows, arena, &out->rows.clusters));
    LG_CHECK(lg_gather_codes(n, rows, arena, &out->rows.strata));
    LG_CHECK(lg_gather_numbers(n, rows, arena, &out->rows.y));
    LG_CHECK(lg_gather_numbers(n, rows, arena, &out->rows.score));
    LG_CHECK(lg_gather_numbers(n, rows, arena, &out->rows.log_odds));
    return lg_gather_numbers(n, rows, arena, &out->rows.weights);
}

const lg_option_t lg_code_options[3] = {LG_OPT_by, LG_OPT_cluster, LG_OPT_strata};

logit_status_t lg_option_columns(const logit_options_t *options, lg_arena_t *arena, int64_t *n,
                                 const char ***out)
{
    static const lg_option_t naming[] = {LG_OPT_weights, LG_OPT_cluster,    LG_OPT_by,
                                         LG_OPT_compare, LG_OPT_predictors, LG_OPT_strata,
                                         LG_OPT_fpc,     LG_OPT_risks};
    const char *const *names[LG_COUNT(naming)];
    int64_t counts[LG_COUNT(naming)], total = 0;
    for (int k = 0; k < LG_COUNT(naming); k++)
        total += counts[k] = lg_option_names(options, naming[k], &names[k]);
    const char **tested;
    LG_CHECK(lg_domain_columns(lg_row_test(options), arena, n, &tested));
    LG_CHECK(LG_TAKE(arena, *out, *n + total));
    for (int64_t i = 0; i < *n; i++) (*out)[i] = tested[i];
    for (int k = 0; k < LG_COUNT(naming); k++)
        for (int64_t i = 0; i < counts[k]; i++) (*out)[(*n)++] = names[k][i];
    return LOGIT_OK;
}

typedef struct {
    lg_eval_input_t *input;
    const logit_options_t *options;
    lg_arena_t *arena;
    bool *used;
} reader_t;

static logit_status_t find(const reader_t *reader, const char *name, const lg_series_t **out)
{
    if (reader->input->source.frame) return lg_frame_find(reader->input->source.frame, name, out);
    return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN, "there is no column '%s': no frame was given", name);
}

static void drop_missing(const reader_t *reader, const double *values)
{
    const int64_t n = reader->input->source.rows.n;
    for (int64_t i = 0; i < n; i++) reader->used[i] &= !isnan(values[i]);
}

/* Also respells the name as the data has it. */
static logit_status_t read_numbers(const reader_t *reader, const char **name, const double **out)
{
    const lg_series_t *series;
    LG_CHECK(find(reader, *name, &series));
    LG_CHECK(lg_series_values(reader->input->source.frame, series, reader->arena, out));
    *name = series->name;
    drop_missing(reader, *out);
    return LOGIT_OK;
}

static logit_status_t read_others(const reader_t *reader)
{
    const char *const *given, **names;
    const double **others;
    const int64_t n = lg_option_names(reader->options, LG_OPT_compare, &given);
    LG_CHECK(LG_TAKE(reader->arena, others, n));
    LG_CHECK(LG_TAKE(reader->arena, names, n));
    for (int64_t k = 0; k < n; k++) {
        names[k] = given[k];
        LG_CHECK(read_numbers(reader, &names[k], &others[k]));
        for (int64_t earlier = 0; earlier < k; earlier++)
            if (!strcmp(names[earlier], names[k]))
                return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'compare' names '%s' twice", names[k]);
    }
    reader->input->other_names = names;
    reader->input->complete.n_others = n;
    reader->input->complete.others = others;
    return LOGIT_OK;
}

/* Each other model has a column for each level, and goes by the name of its first. */
static logit_status_t read_other_risks(const reader_t *reader)
{
    lg_eval_input_t *input = reader->input;
    const lg_level_risks_t *own = input->source.level_risks;
    const char *const *given, **names;
    const int64_t n_given = lg_option_names(reader->options, LG_OPT_compare, &given);
    const int64_t n_levels = own->levels.count, n = n_given / n_levels;
    lg_level_risks_t *others;
    if (n_given % n_levels)
        return lg_fail(
            LOGIT_ERR_BAD_OPTION,
            "option 'compare' needs a column for each of the %lld levels, in their order",
            (long long)n_levels);
    LG_CHECK(LG_TAKE(reader->arena, others, n));
    LG_CHECK(LG_TAKE(reader->arena, names, n));
    for (int64_t k = 0; k < n; k++) {
        const lg_series_t *first;
        LG_CHECK(find(reader, given[k * n_levels], &first));
        names[k] = first->name;
        others[k] = (lg_level_risks_t){own->kind, own->levels};
        LG_CHECK(lg_read_level_risks(input->source.frame, given + k * n_levels, reader->arena,
                                     &others[k]));
        LG_CHECK(lg_drop_without_risks(&others[k], input->source.rows.n, reader->used));
    }
    input->other_names = names, input->n_other_risks = n, input->other_risks = others;
    return lg_drop_without_risks(own, input->source.rows.n, reader->used);
}

static logit_status_t read_factor(const reader_t *reader, const char **name, lg_factor_t *out)
{
    const lg_eval_source_t *source = &reader->input->source;
    const lg_series_t *series;
    LG_CHECK(find(reader, *name, &series));
    LG_CHECK(lg_series_factor(source->frame, series, reader->arena, out));
    *name = series->name;
    for (int64_t i = 0; i < source->rows.n; i++) reader->used[i] &= out->codes[i] >= 0;
    return LOGIT_OK;
}

static logit_status_t read_clusters(const reader_t *reader)
{
    lg_eval_input_t *input = reader->input;
    lg_factor_t clusters;
    LG_CHECK(read_factor(reader, &input->cluster, &clusters));
    input->source.rows.clusters = clusters.codes;
    return LOGIT_OK;
}

/* Leaves out the rows that are outside the domain, or have no stratum. */
static logit_status_t select_sample(const reader_t *reader)
{
    lg_eval_input_t *input = reader->input;
    const char *strata = lg_option_text(reader->options, LG_OPT_strata);
    if (!input->source.frame)
        return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN,
                       "a subset or a survey design needs a frame with its columns");
    if (strata) LG_CHECK(read_factor(reader, &strata, &(lg_factor_t){0}));
    LG_CHECK(
        lg_find_domain(input->source.frame, reader->options, reader->arena, &input->in_domain));
    for (int64_t i = 0; i < input->source.rows.n; i++)
        if (!lg_is_in_domain(input, i)) reader->used[i] = false, input->n_outside++;
    return LOGIT_OK;
}

static logit_status_t read_survey(const reader_t *reader)
{
    lg_eval_source_t *source = &reader->input->source;
    lg_scored_t *rows = &source->rows;
    LG_CHECK(lg_read_sampling_design(source->frame, reader->options,
                                     (lg_sampled_rows_t){.used = reader->used}, reader->arena,
                                     &rows->survey));
    rows->strata = rows->survey->stratum_of, rows->clusters = rows->survey->cluster_of;
    if (!rows->weights) rows->weights = rows->survey->weights;
    return LOGIT_OK;
}

static logit_status_t read_weights(const reader_t *reader, const char *name)
{
    lg_eval_source_t *source = &reader->input->source;
    LG_CHECK(read_numbers(reader, &name, &source->rows.weights));
    for (int64_t i = 0; i < source->rows.n; i++) {
        char place[LG_PLACE_SIZE];
        if (source->rows.weights[i] < 0)
            return lg_fail(LOGIT_ERR_BAD_VALUE, "'%s' is %g in %s, but weights cannot be negative",
                           name, source->rows.weights[i], lg_frame_place(source->frame, i, place));
    }
    return LOGIT_OK;
}

/* Last, so that a dropped row has no say in which values the outcome has. */
static logit_status_t read_outcome(const reader_t *reader)
{
    lg_eval_source_t *source = &reader->input->source;
    const char *weights = lg_option_text(reader->options, LG_OPT_weights);
    const char *event = lg_option_text(reader->options, LG_OPT_event);
    if (weights) LG_CHECK(read_weights(reader, weights));
    if (source->rows.score)
        drop_missing(reader, source->rows.score);
    else if (!source->level_risks)
        LG_CHECK(read_numbers(reader, &source->score_name, &source->rows.score));

    const lg_series_t *series = source->outcome_series;
    lg_outcome_t outcome = {0};
    if (!series) LG_CHECK(find(reader, source->outcome, &series));
    LG_CHECK(source->level_risks
                 ? lg_place_outcomes(source->frame, series, source->level_risks, reader->used,
                                     reader->arena, &outcome.y)
                 : lg_series_outcome(source->frame, series, event ? event : source->event,
                                     reader->used, reader->arena, &outcome));
    source->outcome = series->name;
    source->event = outcome.event;
    source->rows.y = outcome.y;
    drop_missing(reader, outcome.y);
    return LOGIT_OK;
}

static logit_status_t check_arrays(const lg_eval_source_t *source, const logit_options_t *options)
{
    if (lg_option_is_set(options, LG_OPT_weights) || lg_option_is_set(options, LG_OPT_event))
        return lg_fail(
            LOGIT_ERR_BAD_OPTION,
            "options 'weights' and 'event' go with an outcome that is a named column; with "
            "arrays, pass the weights as one and code the event as 1");
    if (source->frame && source->frame->n_rows != source->rows.n)
        return lg_fail(LOGIT_ERR_ARGUMENT,
                       "there are %lld outcomes, but the columns have %lld rows",
                       (long long)source->rows.n, (long long)source->frame->n_rows);
    return source->level_risks ? LOGIT_OK : lg_scored_check_values(&source->rows);
}

static logit_status_t keep_used(const reader_t *reader)
{
    lg_eval_input_t *input = reader->input;
    input->complete.rows = input->source.rows;
    const lg_eval_rows_t all = input->complete;
    int64_t n = 0, *rows;
    for (int64_t i = 0; i < all.rows.n; i++) n += reader->used[i];
    if (n == 0)
        return lg_fail(LOGIT_ERR_NO_ROWS, "there are no rows to evaluate%s",
                       all.rows.n ? ": each misses a value in a column in use" : "");
    if (n == all.rows.n) return LOGIT_OK;
    LG_CHECK(LG_TAKE(reader->arena, rows, n));
    for (int64_t i = 0, at = 0; i < all.rows.n; i++)
        if (reader->used[i]) rows[at++] = i;
    return lg_eval_rows_select(&all, n, rows, reader->arena, &input->complete);
}

logit_status_t lg_eval_input_read(const lg_eval_source_t *source, const logit_options_t *options,
                                  lg_arena_t *arena, lg_eval_input_t *out)
{
    *out = (lg_eval_input_t){*source};
    reader_t reader = {out, options, arena};
    out->by = lg_option_text(options, LG_OPT_by);
    out->cluster = lg_option_text(options, LG_OPT_cluster);
    if (!source->outcome) LG_CHECK(check_arrays(source, options));
    LG_CHECK(LG_TAKE(arena, reader.used, source->rows.n));
    memset(reader.used, true, (size_t)source->rows.n);
    LG_CHECK(source->level_risks ? read_other_risks(&reader) : read_others(&reader));
    if (out->by) LG_CHECK(read_factor(&reader, &out->by, &out->groups));
    if (out->cluster && !source->rows.clusters) LG_CHECK(read_clusters(&reader));
    LG_CHECK(lg_check_sampling_options(options));
    if (lg_states_design(options) || lg_row_test(options)) LG_CHECK(select_sample(&reader));
    if (source->outcome) LG_CHECK(read_outcome(&reader));
    if (lg_states_design(options)) LG_CHECK(read_survey(&reader));
    LG_CHECK(keep_used(&reader));
    out->weight_kind = lg_weight_kind(options, out->complete.rows.n, out->complete.rows.weights);
    return LOGIT_OK;
}
