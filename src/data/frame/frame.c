#include "data/frame/frame.h"

#include "base/random.h"
#include "base/text.h"
#include "data/frame/arrow.h"
#include "data/frame/dictionary.h"
#include "data/frame/names.h"
#include "data/frame/text_column.h"

#include <math.h>

logit_status_t logit_frame_new(int64_t n_rows, logit_frame_t **out)
{
    LG_REQUIRE_OUT(out);
    if (n_rows < 0 || n_rows > LG_MAX_LENGTH)
        return lg_fail(LOGIT_ERR_ARGUMENT, "a frame cannot have %lld rows", (long long)n_rows);
    LG_CHECK(LG_NEW_ZEROED(*out, 1));
    (*out)->n_rows = n_rows;
    (*out)->owners = 1;
    return LOGIT_OK;
}

logit_frame_t *lg_frame_retain(const logit_frame_t *frame)
{
    logit_frame_t *shared = (logit_frame_t *)frame;
    shared->owners++;
    return shared;
}

void logit_frame_free(logit_frame_t *frame)
{
    if (!frame || --frame->owners) return;
    for (int64_t k = 0; k < frame->n_batches; k++) frame->batches[k].release(&frame->batches[k]);
    lg_arena_free(&frame->arena);
    lg_names_free(&frame->names);
    lg_free(frame->lines);
    logit_frame_free(frame->base);
    lg_free(frame);
}

int64_t logit_frame_n_rows(const logit_frame_t *frame)
{
    return frame ? frame->n_rows : 0;
}

logit_status_t lg_frame_append(logit_frame_t *frame, lg_series_t series)
{
    /* The old array stays in the arena, so a series that was found earlier remains valid. */
    lg_series_t *all = frame->series;
    LG_CHECK(LG_GROW(&frame->arena, all, frame->n_series));
    frame->series = all;
    LG_CHECK(lg_names_add(&frame->names, series.name));
    frame->series[frame->n_series++] = series;
    return LOGIT_OK;
}

static logit_status_t name_series(logit_frame_t *frame, const char *name, lg_series_t *series)
{
    if (!*name || !lg_is_utf8(name))
        return lg_fail(LOGIT_ERR_ARGUMENT, "a column's name must be UTF-8 text, not '%.100s'",
                       name);
    if (lg_hash_map_find_text(&frame->names.firsts, name) >= 0)
        return lg_fail(LOGIT_ERR_ARGUMENT, "two columns are named '%.100s'; rename one", name);
    return LG_GOT(series->name = lg_arena_copy(&frame->arena, name));
}

logit_status_t logit_frame_add_numbers(logit_frame_t *frame, const char *name, const double *values)
{
    static const double no_values[1];
    LG_REQUIRE(frame);
    LG_REQUIRE(name);
    if (frame->n_rows) LG_REQUIRE(values);
    lg_series_t series = {.numbers = values ? values : no_values};
    LG_CHECK(name_series(frame, name, &series));
    return lg_frame_append(frame, series);
}

logit_status_t logit_frame_add_floats(logit_frame_t *frame, const char *name, const float *values)
{
    LG_REQUIRE(frame);
    LG_REQUIRE(name);
    if (frame->n_rows) LG_REQUIRE(values);
    lg_series_t series = {.single = true};
    double *numbers;
    LG_CHECK(name_series(frame, name, &series));
    LG_CHECK(LG_TAKE(&frame->arena, numbers, frame->n_rows));
    for (int64_t i = 0; i < frame->n_rows; i++) numbers[i] = values[i];
    series.numbers = numbers;
    return lg_frame_append(frame, series);
}

/* Equal texts often share an address, as all of R's do, which is quicker to look up than they are.
 */
static logit_status_t code_texts(int64_t n, const char *const *values, lg_dictionary_t *dictionary,
                                 int32_t *codes)
{
    enum { RECENT = 256 };
    struct {
        const char *text;
        int32_t code;
    } recent[RECENT] = {0};
    for (int64_t i = 0; i < n; i++) {
        const char *text = values[i] ? values[i] : "";
        const uint64_t slot = lg_mix((uintptr_t)text) % RECENT;
        if (recent[slot].text != text)
            LG_CHECK(lg_dictionary_code(dictionary, lg_cell_of(text), &recent[slot].code));
        recent[slot].text = text;
        codes[i] = recent[slot].code;
    }
    return LOGIT_OK;
}

logit_status_t lg_frame_add_cells(logit_frame_t *frame, const char *name, int64_t n_cells,
                                  const lg_cell_t *cells, int32_t *codes)
{
    lg_series_t series = {0};
    LG_CHECK(name_series(frame, name, &series));
    LG_CHECK(lg_text_column_read(frame, (lg_text_column_t){n_cells, cells, codes}, LG_AS_GIVEN,
                                 &(lg_notation_t){0}, &series));
    series.from_texts = true;
    return lg_frame_append(frame, series);
}

logit_status_t logit_frame_add_texts(logit_frame_t *frame, const char *name,
                                     const char *const *values)
{
    LG_REQUIRE(frame);
    LG_REQUIRE(name);
    if (frame->n_rows) LG_REQUIRE(values);

    logit_status_t status = LOGIT_OK;
    lg_dictionary_t dictionary = {0};
    int32_t *cells;
    LG_TRY(LG_TAKE(&frame->arena, cells, frame->n_rows));
    LG_TRY(code_texts(frame->n_rows, values, &dictionary, cells));
    LG_TRY(lg_frame_add_cells(frame, name, dictionary.n_cells, dictionary.cells, cells));
done:
    lg_dictionary_free(&dictionary);
    return status;
}

static logit_status_t copy_levels(logit_frame_t *frame, const char *const *levels,
                                  lg_series_t *series)
{
    char **copies;
    const char *repeat;
    LG_CHECK(LG_TAKE_ZEROED(&frame->arena, copies, series->factor.n_levels));
    for (int64_t k = 0; k < series->factor.n_levels; k++) {
        if (levels[k]) LG_CHECK(lg_name_compose(lg_cell_of(levels[k]), &frame->arena, &copies[k]));
        if (!copies[k])
            return lg_fail(LOGIT_ERR_ARGUMENT, "level %lld of column '%.100s' is not UTF-8 text",
                           (long long)k + 1, series->name);
    }
    series->factor.levels = (const char *const *)copies;
    LG_CHECK(lg_find_repeat(series->factor.n_levels, series->factor.levels, &repeat));
    if (!repeat) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_ARGUMENT, "column '%.100s' has the level '%.100s' twice", series->name,
                   repeat);
}

static logit_status_t add_factor(logit_frame_t *frame, const char *name, const int32_t *codes,
                                 int64_t n_levels, const char *const *levels, bool ordered)
{
    LG_REQUIRE(frame);
    LG_REQUIRE(name);
    if (frame->n_rows) LG_REQUIRE(codes);
    if (n_levels) LG_REQUIRE(levels);
    if (n_levels < 0)
        return lg_fail(LOGIT_ERR_ARGUMENT, "a factor cannot have %lld levels", (long long)n_levels);

    lg_series_t series = {
        .factor = {codes, n_levels}, .declared = true, .ordered = ordered, .complete = true};
    LG_CHECK(name_series(frame, name, &series));
    for (int64_t i = 0; i < frame->n_rows; i++) {
        if (codes[i] >= n_levels)
            return lg_fail_at(frame, &series, i, "the code is %d, but there are only %lld levels",
                              codes[i], (long long)n_levels);
        series.complete &= codes[i] >= 0;
    }
    LG_CHECK(copy_levels(frame, levels, &series));
    return lg_frame_append(frame, series);
}

logit_status_t logit_frame_add_factor(logit_frame_t *frame, const char *name, const int32_t *codes,
                                      int64_t n_levels, const char *const *levels)
{
    return add_factor(frame, name, codes, n_levels, levels, false);
}

logit_status_t logit_frame_add_ordered(logit_frame_t *frame, const char *name, const int32_t *codes,
                                       int64_t n_levels, const char *const *levels)
{
    return add_factor(frame, name, codes, n_levels, levels, true);
}

logit_status_t logit_find_column(int64_t n_names, const char *const *names, const char *name,
                                 int64_t *out)
{
    LG_REQUIRE(name);
    LG_REQUIRE(out);
    if (n_names > 0) LG_REQUIRE(names);
    for (int64_t j = 0; j < n_names; j++) LG_REQUIRE(names[j]);
    return lg_name_find(LG_MAX(n_names, 0), names, name, out);
}

logit_status_t lg_frame_find(const logit_frame_t *frame, const char *name, const lg_series_t **out)
{
    int64_t index;
    LG_CHECK(lg_names_find(&frame->names, name, &index));
    *out = &frame->series[index];
    return LOGIT_OK;
}

bool lg_series_has_numbers(const logit_frame_t *frame, const lg_series_t *series)
{
    for (int64_t i = 0; series->numbers && i < frame->n_rows; i++)
        if (!isnan(series->numbers[i])) return true;
    return false;
}

int64_t lg_frame_line(const logit_frame_t *frame, int64_t row)
{
    const lg_line_run_t *run = frame->lines;
    for (int64_t left = frame->n_lines; left > 1; left -= left / 2)
        if (run[left / 2].row <= row) run += left / 2;
    return run->line + row - run->row;
}

const char *lg_frame_place(const logit_frame_t *frame, int64_t row, char buffer[LG_PLACE_SIZE])
{
    if (frame->base_rows) return lg_frame_place(frame->base, frame->base_rows[row], buffer);
    const int64_t place = frame->places  ? frame->places[row]
                          : frame->lines ? lg_frame_line(frame, row)
                                         : row + 1;
    lg_format(buffer, LG_PLACE_SIZE, "%s %lld", frame->lines ? "line" : "row", (long long)place);
    return buffer;
}

void lg_locate_error(const logit_frame_t *frame, const lg_series_t *series, int64_t row)
{
    char place[LG_PLACE_SIZE];
    lg_set_error("%s, column '%.100s': %s", lg_frame_place(frame, row, place), series->name,
                 logit_last_error());
}
