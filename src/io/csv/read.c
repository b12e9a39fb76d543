/*
 * Reading the chosen columns, on threads, straight into their final arrays.
 *
 * A worker guesses where the first row of its window starts, and splits it. The windows are then
 * placed in order: each guess is checked, and the window learns its first row and line. The worker
 * converts it before taking another. A second pass is needed only if the rows outnumber the
 * estimate, or if a column of numbers turns out to hold text.
 */
#include "io/csv/column.h"
#include "io/csv/rows.h"
#include "io/csv/value_labels.h"
#include "kernel/csv.h"

/* A window and its index stay in the second-level cache, unless the rows are very long. */
enum { SMALLEST_WINDOW = 128 << 10, LARGEST_WINDOW = 8 << 20, ROWS_IN_A_WINDOW = 32 };
static const double NS_PER_BYTE = 0.7;

typedef struct {
    _Alignas(64) lg_window_t window;
    int64_t row;           /* the window's first, or -1 if it awaits no conversion */
    lg_csv_texts_t *texts; /* one for each column */
} worker_t;

typedef struct {
    int64_t row, n_rows;
    int worker;
} placement_t;

typedef struct {
    const lg_csv_t *csv;
    lg_thread_pool_t *pool;
    logit_frame_t *frame;
    int64_t n_columns, capacity; /* in rows */
    lg_csv_column_t *columns;

    int64_t window_size, n_windows;
    placement_t *placements;
    int n_workers;
    worker_t *workers;

    const lg_row_check_t *start;
    int64_t stop;
    lg_row_check_t check; /* of the placed windows */
    int64_t line_capacity;
    lg_arena_t arena;
} reader_t;

static logit_status_t convert_window(void *context, int64_t index, int thread)
{
    (void)thread;
    reader_t *reader = context;
    worker_t *worker = &reader->workers[index];
    const lg_window_t *window = &worker->window;
    for (int32_t first = 0; worker->row >= 0 && first < window->n_rows; first += LG_CSV_BATCH)
        for (int64_t k = 0; k < reader->n_columns; k++)
            LG_CHECK(lg_csv_convert(reader->csv, window, first,
                                    LG_MIN(LG_CSV_BATCH, window->n_rows - first),
                                    &reader->columns[k], worker->row + first, &worker->texts[k]));
    worker->row = -1;
    return LOGIT_OK;
}

static int64_t window_offset(const reader_t *reader, int64_t index)
{
    return LG_MIN(reader->start->offset + index * reader->window_size, reader->stop);
}

static unsigned known_clues(const reader_t *reader, int64_t k)
{
    return reader->start->clues ? reader->start->clues[k] : 0;
}

static int64_t rows_placed(const reader_t *reader)
{
    return reader->check.n_rows - reader->start->n_rows;
}

static logit_status_t split_window(void *context, int64_t index, int worker)
{
    reader_t *reader = context;
    LG_CHECK(convert_window(reader, worker, worker));
    LG_CHECK(lg_report_progress(reader->pool, "reading",
                                (double)window_offset(reader, index) /
                                    (double)reader->csv->source.size));
    return lg_window_load(&reader->workers[worker].window, window_offset(reader, index),
                          window_offset(reader, index + 1), index > 0);
}

/* Starts a new run wherever a row is not on the line after the row before. */
static logit_status_t note_lines(reader_t *reader, const lg_window_t *window)
{
    logit_frame_t *frame = reader->frame;
    const int32_t n = window->n_rows;
    const bool consecutive = n && window->lines[n - 1] - window->lines[0] == n - 1;
    for (int32_t r = 0; r < (consecutive ? 1 : n); r++) {
        const lg_line_run_t run = {rows_placed(reader) + r, reader->check.line + window->lines[r]};
        const lg_line_run_t last = frame->lines[frame->n_lines - 1];
        if (run.line - run.row == last.line - last.row) continue;
        if (frame->n_lines == reader->line_capacity) {
            lg_line_run_t *lines = lg_resize(frame->lines, 2 * frame->n_lines, sizeof *lines);
            if (!lines) return LOGIT_ERR_MEMORY;
            frame->lines = lines;
            reader->line_capacity *= 2;
        }
        frame->lines[frame->n_lines++] = run;
    }
    return LOGIT_OK;
}

static logit_status_t place_window(void *context, int64_t index, int worker)
{
    reader_t *reader = context;
    lg_window_t *window = &reader->workers[worker].window;
    if (window->begin != reader->check.offset || window->fault)
        LG_CHECK(
            lg_window_load(window, reader->check.offset, window_offset(reader, index + 1), false));
    const int64_t row = rows_placed(reader);
    LG_CHECK(note_lines(reader, window));
    LG_CHECK(lg_row_check_window(&reader->check, window));
    reader->placements[index] = (placement_t){row, window->n_rows, worker};
    if (rows_placed(reader) <= reader->capacity) reader->workers[worker].row = row;
    return LOGIT_OK;
}

static logit_status_t run_pass(reader_t *reader)
{
    reader->check = *reader->start;
    reader->frame->lines[0] = (lg_line_run_t){0, reader->start->line};
    reader->frame->n_lines = 1;
    LG_CHECK(lg_parallel_reduce(reader->pool, reader->n_workers, reader->n_windows, split_window,
                                place_window, reader));
    return lg_parallel_for(reader->pool, reader->n_workers, reader->n_workers, convert_window,
                           reader);
}

/* The numbers share one block, which can have huge pages. */
static logit_status_t allocate_columns(reader_t *reader)
{
    lg_arena_t *arena = &reader->frame->arena;
    const int64_t stride = lg_column_stride(reader->capacity);
    int64_t n_numeric = 0;
    for (int64_t k = 0; k < reader->n_columns; k++) n_numeric += !reader->columns[k].is_text;
    double *numbers = lg_arena_take(arena, n_numeric, (size_t)stride * sizeof *numbers);
    if (!numbers) return LOGIT_ERR_MEMORY;
    for (int64_t k = 0; k < reader->n_columns; k++) {
        lg_csv_column_t *column = &reader->columns[k];
        column->numbers = NULL;
        if (column->is_text) {
            LG_CHECK(LG_TAKE(arena, column->codes, reader->capacity));
        } else {
            column->numbers = numbers;
            numbers += stride;
        }
    }
    return LOGIT_OK;
}

/* Joins the workers' dictionaries, and decides what the column holds. */
static logit_status_t finish_text(reader_t *reader, int64_t k, lg_series_t *series)
{
    lg_csv_column_t *column = &reader->columns[k];
    int64_t starts[LG_MAX_THREADS], n_cells = 0;
    for (int w = 0; w < reader->n_workers; w++) {
        starts[w] = n_cells;
        n_cells += reader->workers[w].texts[k].dictionary.n_cells;
    }
    if (n_cells > INT32_MAX)
        return lg_fail(LOGIT_ERR_LIMIT, "column '%.100s' has too many different texts",
                       series->name);
    lg_cell_t *cells;
    LG_CHECK(LG_NEW(cells, n_cells));
    for (int w = 0; w < reader->n_workers; w++) {
        const lg_dictionary_t *dictionary = &reader->workers[w].texts[k].dictionary;
        for (int64_t c = 0; c < dictionary->n_cells; c++)
            cells[starts[w] + c] =
                lg_field_text(dictionary->cells[c], (char *)dictionary->cells[c].text);
    }
    for (int64_t index = 0; index < reader->n_windows; index++) {
        const placement_t place = reader->placements[index];
        const int32_t start = (int32_t)starts[place.worker];
        for (int64_t i = 0; start && i < place.n_rows; i++) column->codes[place.row + i] += start;
    }
    const lg_notation_t notation = lg_csv_notation(reader->csv, column->field);
    const logit_status_t status =
        lg_text_column_read(reader->frame, (lg_text_column_t){n_cells, cells, column->codes},
                            column->reading, &notation, series);
    lg_free(cells);
    if (status != LOGIT_OK || !column->labelled_as) return status;
    return lg_apply_value_labels(reader->csv->options, column->labelled_as, reader->frame, series);
}

static void forget_texts(reader_t *reader)
{
    for (int w = 0; w < reader->n_workers; w++)
        for (int64_t k = 0; k < reader->n_columns; k++) {
            lg_dictionary_free(&reader->workers[w].texts[k].dictionary);
            reader->workers[w].texts[k] = (lg_csv_texts_t){0};
        }
}

/* Hands over what a pass has read, and sets up the columns that need another. */
static logit_status_t finish_pass(reader_t *reader, bool *again)
{
    const lg_csv_t *csv = reader->csv;
    *again = false;
    for (int64_t k = 0; k < reader->n_columns; k++) {
        lg_csv_column_t *column = &reader->columns[k];
        lg_series_t *series = &reader->frame->series[k];
        if (column->codes) LG_CHECK(finish_text(reader, k, series));
        column->codes = NULL;
        if (column->numbers && column->is_text) {
            column->codes = (int32_t *)column->numbers;
            *again = true;
        } else if (column->numbers) {
            series->numbers = column->numbers;
            series->complete = !column->has_missing;
        }
        column->numbers = NULL;
        if (csv->notation.given || csv->known) continue;
        series->guessed_mark = series->clues ? lg_decimal_mark(series->clues, &csv->notation)
                                             : csv->marks[column->field];
    }
    return LOGIT_OK;
}

static logit_status_t repeat_pass(reader_t *reader)
{
    forget_texts(reader);
    LG_CHECK(run_pass(reader));
    if (rows_placed(reader) == reader->frame->n_rows) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_FILE, "%.300s changed while it was read",
                   reader->csv->source.name);
}

static logit_status_t record_dialect(const lg_csv_t *csv, logit_frame_t *frame)
{
    frame->dialect = (lg_dialect_t){.marks = csv->dialect.marks, .separator = csv->separator};
    return lg_dialect_add(&frame->dialect, &csv->dialect, &frame->arena);
}

static logit_status_t record_declared_codes(const lg_csv_t *csv, const char *column,
                                            logit_frame_t *frame)
{
    const size_t length = strlen(column);
    for (const char *const *item = csv->declared_codes; item && *item; item++)
        if (lg_same_but_for_case(*item, column, length) && (*item)[length] == '=')
            LG_CHECK(lg_dialect_add_code(&frame->dialect, column, *item + length + 1, true,
                                         &frame->arena));
    return LOGIT_OK;
}

static logit_status_t read_columns(reader_t *reader, const char *const *names)
{
    logit_frame_t *frame = reader->frame;
    LG_CHECK(allocate_columns(reader));
    LG_CHECK(run_pass(reader));
    frame->n_rows = rows_placed(reader);
    if (frame->n_rows > reader->capacity) {
        reader->capacity = frame->n_rows;
        lg_arena_free(&frame->arena);
        LG_CHECK(allocate_columns(reader));
        LG_CHECK(repeat_pass(reader));
    }
    LG_CHECK(record_dialect(reader->csv, frame));
    for (int64_t k = 0; k < reader->n_columns; k++) {
        lg_series_t series = {.clues = known_clues(reader, k)};
        LG_CHECK(LG_GOT(series.name = lg_arena_copy(&frame->arena, names[k])));
        LG_CHECK(lg_frame_append(frame, series));
        LG_CHECK(record_declared_codes(reader->csv, names[k], frame));
    }
    for (bool again;;) {
        LG_CHECK(finish_pass(reader, &again));
        if (!again) return LOGIT_OK;
        LG_CHECK(repeat_pass(reader));
    }
}

static logit_status_t choose_columns(reader_t *reader, const char *const *names,
                                     const lg_reading_t *readings)
{
    const lg_csv_t *csv = reader->csv;
    LG_CHECK(LG_TAKE_ZEROED(&reader->arena, reader->columns, reader->n_columns));
    for (int64_t k = 0; k < reader->n_columns; k++) {
        lg_csv_column_t *column = &reader->columns[k];
        int64_t index;
        LG_CHECK(lg_csv_find(csv, names[k], &index));
        column->field = csv->fields[index];
        column->reading = readings ? readings[k] : LG_AS_FOUND;
        column->labelled_as = column->reading != LG_AS_WRITTEN &&
                                      lg_has_value_labels(csv->options, csv->header.names[index])
                                  ? csv->header.names[index]
                                  : NULL;
        if (column->labelled_as) column->reading = LG_AS_LEVELS;
        column->is_text = column->reading != LG_AS_FOUND || known_clues(reader, k) ||
                          lg_csv_looks_like_text(csv, column->field);
    }
    return LOGIT_OK;
}

/* Estimates the rows from the sample, and shares out the file. */
static logit_status_t plan(reader_t *reader)
{
    const lg_csv_t *csv = reader->csv;
    const lg_window_t *sample = &csv->sample;
    const int64_t size = reader->stop - reader->start->offset;
    const int64_t rest = LG_MAX(size - (sample->end - sample->begin), 0);
    const double row_size = lg_row_size(reader->start);
    reader->capacity =
        sample->n_rows + (sample->fault ? 0 : (int64_t)(1.2 * (double)rest / row_size));
    reader->window_size =
        (int64_t)LG_MIN(LG_MAX(ROWS_IN_A_WINDOW * row_size, SMALLEST_WINDOW), LARGEST_WINDOW);
    reader->n_windows = lg_divide_up(size, reader->window_size);
    LG_CHECK(LG_TAKE(&reader->arena, reader->placements, reader->n_windows));

    int n_workers = lg_pool_workers(reader->pool, NS_PER_BYTE * (double)size);
    n_workers = (int)LG_MIN(n_workers, reader->n_windows);
    LG_CHECK(LG_TAKE(&reader->arena, reader->workers, n_workers));
    for (; reader->n_workers < n_workers; reader->n_workers++) {
        worker_t *worker = &reader->workers[reader->n_workers];
        *worker = (worker_t){{&csv->source, csv->separator, csv->keeps_empty_rows ? csv->width : 0},
                             .row = -1};
        LG_CHECK(LG_TAKE_ZEROED(&reader->arena, worker->texts, reader->n_columns));
    }
    return LOGIT_OK;
}

logit_status_t lg_csv_read_on(lg_row_check_t *check, int64_t stop, int64_t n_columns,
                              const char *const *names, const lg_reading_t *readings,
                              lg_thread_pool_t *pool, logit_frame_t **out)
{
    *out = NULL;
    logit_status_t status = LOGIT_OK;
    reader_t reader = {check->csv,     pool,         .n_columns = n_columns,
                       .start = check, .stop = stop, .line_capacity = 4};

    LG_TRY(choose_columns(&reader, names, readings));
    LG_TRY(plan(&reader));
    LG_TRY(logit_frame_new(0, &reader.frame));
    LG_TRY(LG_NEW(reader.frame->lines, reader.line_capacity));
    LG_TRY(read_columns(&reader, names));
    *check = reader.check;
    lg_row_check_frame(check, reader.frame);
    if (check->offset == check->csv->source.size) LG_TRY(lg_row_check_end(check));
    *out = reader.frame;
    reader.frame = NULL;
done:
    forget_texts(&reader);
    for (int w = 0; w < reader.n_workers; w++) lg_window_free(&reader.workers[w].window);
    logit_frame_free(reader.frame);
    lg_arena_free(&reader.arena);
    return status;
}

logit_status_t lg_csv_read(const lg_csv_t *csv, int64_t n_columns, const char *const *names,
                           const lg_reading_t *readings, lg_thread_pool_t *pool,
                           logit_frame_t **out)
{
    if (!names) names = csv->header.names, n_columns = csv->header.count;
    lg_row_check_t check = lg_row_check_start(csv);
    return lg_csv_read_on(&check, csv->source.size, n_columns, names, readings, pool, out);
}
