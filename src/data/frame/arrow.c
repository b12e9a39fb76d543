/* A frame from a stream of Arrow's record batches. */
#include "data/frame/arrow.h"

#include "data/frame/dates.h"
#include "data/frame/dictionary.h"

typedef enum { UNREADABLE, NUMBERS, STRINGS, DATES, TRUTHS } kind_t;

typedef struct {
    const struct ArrowSchema *schema;
    kind_t kind;
    double unit; /* what a decimal's digits are divided by; or the seconds in a date's unit */
} type_t;

static type_t type_of(const struct ArrowSchema *schema)
{
    const char *format = schema->format;
    if (*format && !format[1] && strchr("ncCsSiIlLfg", *format)) return (type_t){schema, NUMBERS};
    if (lg_words_meet("u U vu", format)) return (type_t){schema, STRINGS};
    if (!strcmp(format, "b")) return (type_t){schema, TRUTHS};
    if (!strcmp(format, "tdD")) return (type_t){schema, DATES, 86400};
    if (!strcmp(format, "tdm") || (!strncmp(format, "ts", 2) && format[2]))
        return (type_t){schema, DATES,
                        format[2] == 's'   ? 1
                        : format[2] == 'm' ? 1e-3
                        : format[2] == 'u' ? 1e-6
                                           : 1e-9};
    if (strncmp(format, "d:", 2) != 0 || !strchr(format, ',')) return (type_t){schema};
    char *rest;
    const double scale = lg_strtod(strchr(format, ',') + 1, &rest);
    return (type_t){schema, !*rest || !strcmp(rest, ",128") ? NUMBERS : UNREADABLE, pow(10, scale)};
}

static bool bit_at(const void *bits, int64_t i)
{
    return ((const uint8_t *)bits)[i / 8] >> i % 8 & 1;
}

/* Here and below, `i` does not yet count the array's own offset. */
static bool is_null(const struct ArrowArray *array, int64_t i)
{
    return !array->n_buffers ||
           (array->null_count && *array->buffers && !bit_at(*array->buffers, i + array->offset));
}

static double decimal_at(const int64_t *words, double unit)
{
    const double digits = words[1] == words[0] >> 63
                              ? (double)words[0]
                              : (double)words[1] * 0x1p64 + (double)(uint64_t)words[0];
    return digits / unit;
}

static double number_at(type_t type, const struct ArrowArray *array, int64_t i)
{
    if (*type.schema->format == 'n' || is_null(array, i)) return NAN;
    const void *values = array->buffers[1];
    i += array->offset;
    switch (type.kind != DATES ? *type.schema->format : type.unit > 1 ? 'i' : 'l') {
    case 'b': return bit_at(values, i);
    case 'c': return ((const int8_t *)values)[i];
    case 'C': return ((const uint8_t *)values)[i];
    case 's': return ((const int16_t *)values)[i];
    case 'S': return ((const uint16_t *)values)[i];
    case 'i': return ((const int32_t *)values)[i];
    case 'I': return ((const uint32_t *)values)[i];
    case 'l': return (double)((const int64_t *)values)[i];
    case 'L': return (double)((const uint64_t *)values)[i];
    case 'f': return ((const float *)values)[i];
    case 'd': return decimal_at((const int64_t *)values + 2 * i, type.unit);
    default: return ((const double *)values)[i];
    }
}

/* A view is a length, and then either up to 12 bytes or a prefix, a buffer and an offset. */
static lg_cell_t string_at(char format, const struct ArrowArray *array, int64_t i)
{
    const int32_t *narrow = array->buffers[1], *view = narrow + 4 * i;
    const int64_t *wide = array->buffers[1];
    if (format == 'v')
        return (lg_cell_t){*view <= 12 ? (const char *)(view + 1)
                                       : (const char *)array->buffers[2 + view[2]] + view[3],
                           *view};
    const int64_t start = format == 'u' ? narrow[i] : wide[i],
                  end = format == 'u' ? narrow[i + 1] : wide[i + 1];
    return (lg_cell_t){end > start ? (const char *)array->buffers[2] + start : "", end - start};
}

/* Numbers the text of a value, of any type; -1 if it is null. */
static logit_status_t code_at(type_t type, const struct ArrowArray *array, int64_t i,
                              lg_dictionary_t *texts, int32_t *out)
{
    char buffer[LG_NUMBER_SIZE];
    const double number = type.kind == STRINGS ? 0 : number_at(type, array, i);
    *out = -1;
    if (isnan(number) || is_null(array, i)) return LOGIT_OK;
    if (type.kind == STRINGS)
        return lg_dictionary_code(texts, string_at(*type.schema->format, array, i + array->offset),
                                  out);
    if (type.kind == DATES)
        lg_format_date(floor(number * type.unit + 1e-4), buffer);
    else
        lg_format_exact(number + 0.0, buffer);
    return lg_dictionary_code(texts,
                              lg_cell_of(type.kind != TRUTHS ? buffer
                                         : number != 0       ? "TRUE"
                                                             : "FALSE"),
                              out);
}

static logit_status_t add_numbers(logit_frame_t *frame, int64_t column, type_t type,
                                  const char *name)
{
    const struct ArrowArray *batch = frame->batches,
                            *only = frame->n_batches == 1 ? batch->children[column] : NULL;
    double *numbers;
    if (only && *type.schema->format == 'g' && !only->null_count)
        return logit_frame_add_numbers(
            frame, name, (const double *)only->buffers[1] + only->offset + batch->offset);
    LG_CHECK(LG_TAKE(&frame->arena, numbers, frame->n_rows));
    for (double *out = numbers; batch < frame->batches + frame->n_batches; batch++)
        for (int64_t i = 0; i < batch->length; i++)
            *out++ = number_at(type, batch->children[column], batch->offset + i);
    LG_CHECK(logit_frame_add_numbers(frame, name, numbers));
    frame->series[frame->n_series - 1].single = *type.schema->format == 'f';
    return LOGIT_OK;
}

/* Each batch may have a dictionary of its own, whose values may repeat or be null. */
static logit_status_t code_batch(const struct ArrowArray *batch, int64_t column, type_t type,
                                 lg_dictionary_t *texts, int32_t *out)
{
    const struct ArrowArray *array = batch->children[column], *values = array->dictionary;
    LG_SCOPED_ARENA(arena);
    int32_t *code_of;
    if (!type.schema->dictionary) {
        for (int64_t i = 0; i < batch->length; i++)
            LG_CHECK(code_at(type, array, batch->offset + i, texts, &out[i]));
        return LOGIT_OK;
    }
    const type_t value_type = type_of(type.schema->dictionary);
    LG_CHECK(LG_TAKE(&arena, code_of, values->length));
    for (int64_t k = 0; k < values->length; k++)
        LG_CHECK(code_at(value_type, values, k, texts, &code_of[k]));
    for (int64_t i = 0; i < batch->length; i++) {
        const double index = number_at(type, array, batch->offset + i);
        out[i] = index >= 0 && index < (double)values->length ? code_of[(int64_t)index] : -1;
    }
    return LOGIT_OK;
}

static logit_status_t add_coded(logit_frame_t *frame, int64_t column, type_t type, const char *name,
                                lg_dictionary_t *texts)
{
    int32_t *codes, code;
    const char **levels;
    for (int k = 0; type.kind == TRUTHS && k < 2; k++)
        LG_CHECK(lg_dictionary_code(texts, lg_cell_of(k ? "TRUE" : "FALSE"), &code));
    LG_CHECK(LG_TAKE(&frame->arena, codes, frame->n_rows));
    for (int64_t b = 0, first = 0; b < frame->n_batches; first += frame->batches[b++].length)
        LG_CHECK(code_batch(&frame->batches[b], column, type, texts, codes + first));
    if (type.kind != TRUTHS && !type.schema->dictionary)
        return lg_frame_add_cells(frame, name, texts->n_cells, texts->cells, codes);
    LG_CHECK(LG_TAKE(&texts->arena, levels, texts->n_cells));
    for (int64_t k = 0; k < texts->n_cells; k++)
        LG_CHECK(lg_name_copy(texts->cells[k], &texts->arena, (char **)&levels[k]));
    const bool ordered = type.schema->dictionary && type.schema->flags & LG_ARROW_ORDERED;
    return (ordered ? logit_frame_add_ordered : logit_frame_add_factor)(frame, name, codes,
                                                                        texts->n_cells, levels);
}

static logit_status_t add_column(logit_frame_t *frame, const struct ArrowSchema *table,
                                 int64_t column, const char *name)
{
    const struct ArrowSchema *schema = table->children[column],
                             *values = schema->dictionary ? schema->dictionary : schema;
    const type_t type = type_of(schema);
    if (type_of(values).kind == UNREADABLE)
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       "column '%.100s' has Arrow's type '%.20s'; turn it into numbers or text, or "
                       "leave it out",
                       name, values->format);
    if (type.kind == NUMBERS && !schema->dictionary) return add_numbers(frame, column, type, name);
    lg_dictionary_t texts = {0};
    const logit_status_t status = add_coded(frame, column, type, name, &texts);
    lg_dictionary_free(&texts);
    return status;
}

static logit_status_t stream_failed(struct ArrowArrayStream *stream)
{
    const char *why = stream->get_last_error(stream);
    return lg_fail(LOGIT_ERR_BAD_FILE, "the Arrow stream failed: %.500s",
                   why ? why : "it does not say why");
}

static logit_status_t read_batches(struct ArrowArrayStream *stream, logit_frame_t *frame)
{
    for (;;) {
        struct ArrowArray *batches = frame->batches; /* which a failure must leave to be released */
        LG_CHECK(LG_GROW(&frame->arena, batches, frame->n_batches));
        struct ArrowArray *batch = (frame->batches = batches) + frame->n_batches;
        if (stream->get_next(stream, batch)) return stream_failed(stream);
        if (!batch->release) return LOGIT_OK;
        frame->n_rows += batch->length;
        if (batch->length)
            frame->n_batches++;
        else
            batch->release(batch);
    }
}

static logit_status_t add_columns(const struct ArrowSchema *table, int64_t n_columns,
                                  const char *const *columns, logit_frame_t *frame)
{
    LG_SCOPED_ARENA(arena);
    const char **names;
    LG_CHECK(LG_TAKE(&arena, names, table->n_children));
    for (int64_t c = 0; c < table->n_children; c++)
        names[c] = table->children[c]->name ? table->children[c]->name : "";
    for (int64_t k = 0, c; k < (columns ? n_columns : table->n_children); k++) {
        if (columns) LG_REQUIRE(columns[k]);
        if (columns) LG_CHECK(lg_name_find(table->n_children, names, columns[k], &c));
        for (int64_t other = columns ? c + 1 : table->n_children; other < table->n_children;
             other++)
            if (!strcmp(names[other], names[c]))
                return lg_fail(LOGIT_ERR_BAD_VALUE, "two columns are named '%.100s'; rename one",
                               names[c]);
        if (columns || *names[k])
            LG_CHECK(add_column(frame, table, columns ? c : k, columns ? columns[k] : names[k]));
    }
    return LOGIT_OK;
}

logit_status_t logit_frame_from_arrow(struct ArrowArrayStream *stream, int64_t n_columns,
                                      const char *const *columns, logit_frame_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(stream);
    if (!stream->release || n_columns < 0)
        return lg_fail(LOGIT_ERR_ARGUMENT,
                       "the stream has been released, or n_columns is negative");
    logit_status_t status = LOGIT_OK;
    struct ArrowSchema table;
    logit_frame_t *frame = NULL;
    if (stream->get_schema(stream, &table)) return stream_failed(stream);
    if (strcmp(table.format, "+s") != 0)
        LG_FAIL(LOGIT_ERR_ARGUMENT, "the stream is of one column, not of a table");
    LG_TRY(logit_frame_new(0, &frame));
    LG_TRY(read_batches(stream, frame));
    LG_TRY(add_columns(&table, n_columns, columns, frame));
    *out = frame;
    frame = NULL;
done:
    logit_frame_free(frame);
    table.release(&table);
    return status;
}
