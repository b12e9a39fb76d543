/* Which values are missing: by column, and by pattern. */
#include "data/build.h"
#include "data/formula/free_expression.h"
#include "data/frame/reread.h"
#include "impute/summary/summary.h"
#include "math/sort.h"

#include <liblogit/impute.h>

#include <stdlib.h>

enum { MOST_PATTERNS = 30 };

typedef struct {
    int64_t n_rows, n_columns;
    lg_series_t *columns;
    int64_t n_patterns;
    int32_t *pattern_of; /* each row; they are numbered as they first occur */
    int32_t *rows;       /* scratch */
    lg_privacy_t *privacy;
    lg_arena_t arena;
} gaps_t;

bool lg_rows_are_few(lg_privacy_t *privacy, int64_t n, const int32_t *rows)
{
    int64_t people = privacy->clusters ? 0 : n;
    privacy->turn++;
    for (int64_t i = 0; privacy->clusters && i < n; i++) {
        int64_t *latest = &privacy->latest[privacy->clusters[rows[i]]];
        people += *latest != privacy->turn;
        *latest = privacy->turn;
    }
    return people > 0 && (double)people < privacy->min_count;
}

/* Narrows the columns, and the clusters, to the rows that pass a test. */
static logit_status_t keep_subset(const logit_frame_t *frame, const char *test, gaps_t *gaps)
{
    const double *passes;
    int64_t *rows;
    if (!test) return LOGIT_OK;
    LG_CHECK(lg_expression_values(frame, test, &gaps->arena, &passes));
    LG_CHECK(LG_TAKE(&gaps->arena, rows, frame->n_rows));
    gaps->n_rows = 0;
    for (int64_t row = 0; row < frame->n_rows; row++)
        if (passes[row] > 0) rows[gaps->n_rows++] = row;
    for (lg_series_t *c = gaps->columns; c < gaps->columns + gaps->n_columns; c++)
        LG_CHECK(c->numbers ? lg_gather_numbers(gaps->n_rows, rows, &gaps->arena, &c->numbers)
                            : lg_gather_codes(gaps->n_rows, rows, &gaps->arena, &c->factor.codes));
    return lg_gather_codes(gaps->n_rows, rows, &gaps->arena, &gaps->privacy->clusters);
}

static logit_status_t choose_columns(const logit_frame_t *frame, const char *formula,
                                     const logit_options_t *options, gaps_t *gaps)
{
    logit_need_t *needs;
    lg_design_t *design = NULL;
    LG_CHECK(LG_TAKE(&gaps->arena, needs, frame->n_series));
    LG_CHECK(LG_TAKE(&gaps->arena, gaps->columns, frame->n_series));
    if (formula)
        LG_CHECK(lg_design_plan(formula, options, &frame->names, &frame->dialect, needs, &design));
    lg_design_release(design);
    for (int64_t j = 0; j < frame->n_series; j++)
        if (!formula || needs[j] == LOGIT_NEED_VALUES)
            gaps->columns[gaps->n_columns++] = frame->series[j];
    return LOGIT_OK;
}

/* Splits each pattern into its rows that have a column, and those that miss it. */
static logit_status_t split_patterns(gaps_t *gaps, const lg_series_t *column)
{
    int32_t *successors, count = 0; /* 1 + the new pattern */
    LG_CHECK(LG_NEW_ZEROED(successors, 2 * gaps->n_patterns));
    for (int64_t i = 0; i < gaps->n_rows; i++) {
        int32_t *successor =
            &successors[2 * (int64_t)gaps->pattern_of[i] + lg_series_is_missing(column, i)];
        if (!*successor) *successor = ++count;
        gaps->pattern_of[i] = *successor - 1;
    }
    gaps->n_patterns = count;
    lg_free(successors);
    return LOGIT_OK;
}

static logit_status_t add_columns(gaps_t *gaps, logit_result_t *result)
{
    static const lg_column_t columns[] = {{"column", LOGIT_TEXT, ""},
                                          {"n_missing", LOGIT_DOUBLE, "Missing"},
                                          {"share", LOGIT_DOUBLE, "Share"}};
    logit_table_t *table = lg_result_new_table(result, "columns", LOGIT_KEYED, LG_COUNT(columns),
                                               columns, gaps->n_columns);
    LG_CHECK(LG_GOT(table));
    for (int64_t c = 0; c < gaps->n_columns; c++) {
        int64_t n = 0;
        for (int32_t i = 0; i < gaps->n_rows; i++)
            if (lg_series_is_missing(&gaps->columns[c], i)) gaps->rows[n++] = i;
        const double shown = lg_rows_are_few(gaps->privacy, n, gaps->rows) ? NAN : (double)n;
        LG_CHECK(lg_table_set_text(table, 0, c, gaps->columns[c].name));
        lg_set_cells(table, c, 1, 2, (double[]){shown, shown / (double)gaps->n_rows});
        if (n) LG_CHECK(split_patterns(gaps, &gaps->columns[c]));
    }
    return LOGIT_OK;
}

typedef struct {
    int64_t n;
    const int32_t *rows;
} pattern_t;

static int commonest_first(const void *a, const void *b)
{
    const pattern_t *p = a, *q = b;
    return p->n != q->n ? (p->n < q->n) - (p->n > q->n) : *p->rows - *q->rows;
}

static logit_status_t sort_patterns(gaps_t *gaps, pattern_t **out)
{
    lg_groups_t groups;
    LG_CHECK(
        lg_group_by(gaps->n_rows, NULL, gaps->pattern_of, gaps->n_patterns, &gaps->arena, &groups));
    LG_CHECK(LG_TAKE(&gaps->arena, *out, gaps->n_patterns));
    for (int64_t k = 0; k < gaps->n_patterns; k++)
        (*out)[k] =
            (pattern_t){groups.starts[k + 1] - groups.starts[k], groups.items + groups.starts[k]};
    qsort(*out, (size_t)gaps->n_patterns, sizeof **out, commonest_first);
    return LOGIT_OK;
}

enum { PATTERN, N, SHARE, MISSING };

static logit_status_t list_pattern(const gaps_t *gaps, pattern_t pattern, logit_table_t *table)
{
    const int64_t row = table->n_rows++;
    lg_text_t names = {0};
    char *marks;
    LG_CHECK(LG_TAKE_ZEROED(&table->arena, marks, gaps->n_columns + 1));
    for (int64_t c = 0; c < gaps->n_columns; c++) {
        marks[c] = lg_series_is_missing(&gaps->columns[c], *pattern.rows) ? '1' : '0';
        if (marks[c] == '1')
            lg_text_printf(&names, "%s%s", names.length ? ", " : "", gaps->columns[c].name);
    }
    if (!strchr(marks, '1')) lg_text_add(&names, "(nothing)");
    lg_table_texts(table, PATTERN)[row] = marks;
    lg_set_cells(table, row, N, 2,
                 (double[]){(double)pattern.n, (double)pattern.n / (double)gaps->n_rows});
    return lg_text_keep(&names, &table->arena, &lg_table_texts(table, MISSING)[row]);
}

static bool is_complete(const gaps_t *gaps, int32_t row)
{
    for (int64_t c = 0; c < gaps->n_columns; c++)
        if (lg_series_is_missing(&gaps->columns[c], row)) return false;
    return true;
}

/* Gives how many rows have a pattern that is not listed. */
static logit_status_t add_patterns(gaps_t *gaps, const pattern_t *patterns, logit_result_t *result,
                                   double *unlisted)
{
    static const lg_column_t columns[] = {{"pattern", LOGIT_TEXT},
                                          {"n", LOGIT_DOUBLE, "Rows"},
                                          {"share", LOGIT_DOUBLE, "Share"},
                                          {"missing", LOGIT_TEXT, "Missing"}};
    logit_table_t *table = lg_result_new_table(result, "patterns", LOGIT_ROWS, LG_COUNT(columns),
                                               columns, MOST_PATTERNS);
    LG_CHECK(LG_GOT(table));
    int64_t n = table->n_rows = 0;
    for (const pattern_t *pattern = patterns; pattern < patterns + gaps->n_patterns; pattern++) {
        if (table->n_rows < MOST_PATTERNS &&
            !lg_rows_are_few(gaps->privacy, pattern->n, pattern->rows))
            LG_CHECK(list_pattern(gaps, *pattern, table));
        else
            for (int64_t i = 0; i < pattern->n; i++) gaps->rows[n++] = pattern->rows[i];
    }
    *unlisted = lg_rows_are_few(gaps->privacy, n, gaps->rows) ? NAN : (double)n;
    lg_result_show(result, "Patterns:", "n share missing");
    if (n)
        lg_result_say(result, "%lld more rows have %lld other patterns.", (long long)n,
                      (long long)(gaps->n_patterns - table->n_rows));
    return LOGIT_OK;
}

static logit_status_t describe(gaps_t *gaps, logit_result_t *result)
{
    pattern_t *patterns;
    double n_complete = 0, unlisted;
    if (!gaps->n_rows) return lg_fail(LOGIT_ERR_NO_ROWS, "the data has no rows");
    if (gaps->n_rows > INT32_MAX)
        return lg_fail(LOGIT_ERR_LIMIT, "missing values are counted in at most %d rows", INT32_MAX);
    LG_CHECK(LG_TAKE_ZEROED(&gaps->arena, gaps->pattern_of, gaps->n_rows));
    LG_CHECK(LG_TAKE(&gaps->arena, gaps->rows, gaps->n_rows));
    LG_CHECK(add_columns(gaps, result));
    LG_CHECK(sort_patterns(gaps, &patterns));
    for (int64_t k = 0; k < gaps->n_patterns; k++)
        if (is_complete(gaps, *patterns[k].rows)) n_complete = (double)patterns[k].n;
    lg_result_heading(result, "Of %lld rows, %.0f are complete (%.1f%%).", (long long)gaps->n_rows,
                      n_complete, 100 * n_complete / (double)gaps->n_rows);
    lg_result_show(result, NULL, NULL);
    LG_CHECK(add_patterns(gaps, patterns, result, &unlisted));
    const lg_field_t fields[] = {{{"n", LOGIT_INTEGER}, (double)gaps->n_rows},
                                 {{"n_complete", LOGIT_INTEGER}, n_complete},
                                 {{"n_patterns", LOGIT_INTEGER}, (double)gaps->n_patterns},
                                 {{"n_unlisted", LOGIT_DOUBLE}, unlisted}};
    lg_result_add_fields(result, "counts", LOGIT_FIELDS, LG_COUNT(fields), fields);
    return LOGIT_OK;
}

logit_status_t lg_add_missing_values(const logit_frame_t *frame, const char *formula,
                                     const logit_options_t *options, logit_result_t *result)
{
    gaps_t gaps = {frame->n_rows, .n_patterns = 1, .privacy = &(lg_privacy_t){0}};
    logit_status_t status = choose_columns(frame, formula, options, &gaps);
    if (status == LOGIT_OK)
        status = keep_subset(frame, lg_option_text(options, LG_OPT_subset), &gaps);
    if (status == LOGIT_OK) status = describe(&gaps, result);
    lg_arena_free(&gaps.arena);
    return status;
}

/* In the order of the frame. */
static logit_status_t choose_sources(const logit_dataset_t *data, gaps_t *gaps)
{
    const logit_frame_t *frame = data->frame;
    logit_status_t status = LOGIT_OK;
    lg_model_frame_t t;
    bool *chosen;
    LG_TRY(lg_model_frame_start(data->design, frame, &t));
    LG_TRY(lg_cases_require(&t.cases, data->design->cluster, &t.cluster));
    LG_TRY(LG_TAKE_ZEROED(&gaps->arena, chosen, frame->n_series));
    LG_TRY(LG_TAKE(&gaps->arena, gaps->columns, frame->n_series));
    for (int64_t k = 0; k < t.cases.n_required; k++)
        chosen[t.cases.required[k] - frame->series] = true;
    for (int64_t c = 0; c < data->imputation.n_columns; c++)
        chosen[data->imputation.columns[c].series - frame->series] = true;
    for (int64_t j = 0; j < frame->n_series; j++)
        if (chosen[j]) gaps->columns[gaps->n_columns++] = frame->series[j];
done:
    lg_arena_free(&t.cases.arena);
    return status;
}

logit_status_t lg_add_missing_sources(const logit_dataset_t *data, lg_privacy_t *privacy,
                                      logit_result_t *result)
{
    gaps_t gaps = {data->frame->n_rows, .n_patterns = 1, .privacy = privacy};
    const int32_t *clusters = privacy->clusters;
    logit_status_t status = choose_sources(data, &gaps);
    if (status == LOGIT_OK) status = keep_subset(data->frame, data->design->subset, &gaps);
    if (status == LOGIT_OK) status = describe(&gaps, result);
    privacy->clusters = clusters;
    lg_arena_free(&gaps.arena);
    return status;
}

logit_status_t logit_describe_missing(const logit_frame_t *frame, const char *formula,
                                      const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(frame);
    LG_CHECK(lg_options_check(options, "design"));
    logit_status_t status = LOGIT_OK;
    lg_design_t *design = NULL;
    logit_frame_t *read = NULL;
    logit_result_t *result = NULL;
    /* A formula that names a level such as NA makes it a value. */
    if (formula) LG_TRY(lg_design_plan_frame(formula, options, frame, &design));
    LG_TRY(lg_frame_reread(frame, design ? &design->dialect : &frame->dialect,
                           design ? NULL : options, false, &read));
    LG_TRY(lg_result_new(&result));
    LG_TRY(lg_add_missing_values(read, formula, options, result));
done:
    logit_frame_free(read);
    lg_design_release(design);
    return lg_result_finish(status, result, out);
}
