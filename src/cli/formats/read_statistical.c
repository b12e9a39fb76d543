/* Stata, SPSS and SAS files, through ReadStat. */
#include "../command.h"
#include "formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <readstat.h>

enum { MOST_UNLABELLED = 100, MOST_CODES = 64, WIDEST_RANGE = 20 };

typedef struct {
    const char *date_formats, *time_formats; /* how formats start, between spaces */
    double origin;                           /* in days since 1970 */
    double date_unit, time_unit;             /* in seconds */
    readstat_error_t (*parse)(readstat_parser_t *, const char *, void *);
} program_t;

typedef struct {
    char *set, *text; /* the text is NULL for a code that has no label */
    double code;
    bool occurs;
} label_t;

typedef struct {
    char *name;
    double seconds;  /* in its unit, if it is dates; otherwise 0 */
    label_t *labels; /* of its set, by code; and then the codes without one that occur */
    size_t n_labels, n_unlabelled;
    bool is_numbers; /* in spite of them */
    int n_codes;
    double codes[MOST_CODES]; /* that are declared as missing */
} variable_t;

typedef struct {
    const program_t *program;
    conversion_t *conversion;
    buffer_t *out, labels, variables; /* the last two are arrays */
    size_t position;
    long n_rows, n_rows_declared;
    size_t n_variables;
    bool failed; /* for want of memory */
} reading_t;

static int succeed(void *context)
{
    return (void)context, 0;
}

static int open_bytes(const char *path, void *context)
{
    return (void)path, ((reading_t *)context)->position = 0, 0;
}

static readstat_off_t seek_bytes(readstat_off_t offset, readstat_io_flags_t whence, void *context)
{
    reading_t *reading = context;
    const size_t size = reading->conversion->file.size;
    const size_t position = (size_t)offset + (whence == READSTAT_SEEK_SET   ? 0
                                              : whence == READSTAT_SEEK_CUR ? reading->position
                                                                            : size);
    return position > size ? -1 : (readstat_off_t)(reading->position = position);
}

static ssize_t read_bytes(void *out, size_t size, void *context)
{
    reading_t *reading = context;
    const buffer_t *file = &reading->conversion->file;
    if (size > file->size - reading->position) size = file->size - reading->position;
    if (size) memcpy(out, file->bytes + reading->position, size);
    reading->position += size;
    return (ssize_t)size;
}

static readstat_error_t ignore_progress(long size, readstat_progress_handler handler, void *user,
                                        void *context)
{
    return (void)size, (void)handler, (void)user, (void)context, READSTAT_OK;
}

static int go_on(const reading_t *reading)
{
    const bool failed = reading->failed || reading->out->status || reading->labels.status ||
                        reading->variables.status;
    return failed ? READSTAT_HANDLER_ABORT : READSTAT_HANDLER_OK;
}

static char *copy(reading_t *reading, const char *text)
{
    const size_t size = (text ? strlen(text) : 0) + 1;
    char *result = calloc(size, 1);
    reading->failed |= !result;
    return result && text ? memcpy(result, text, size) : result;
}

/* A float is the decimal that was typed, as it would be in a CSV file. */
static double number_of(readstat_value_t value)
{
    const double number = readstat_double_value(value);
    if (readstat_value_type(value) != READSTAT_TYPE_FLOAT) return number;
    for (int places = 0; places < 16; places++) {
        const double scale = pow(10, places), decimal = round(number * scale) / scale;
        if ((float)decimal == (float)number) return decimal;
    }
    return number;
}

static bool is_text(readstat_value_t value)
{
    return readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING;
}

static int take_label(const char *set, readstat_value_t value, const char *text, void *context)
{
    reading_t *reading = context;
    if (is_text(value) || isnan(number_of(value)) || !text || !text[strspn(text, " ")])
        return READSTAT_HANDLER_OK;
    const label_t label = {copy(reading, set), copy(reading, text), number_of(value)};
    append(&reading->labels, &label, sizeof label);
    return go_on(reading);
}

static int by_code(const void *a, const void *b)
{
    const double x = ((const label_t *)a)->code, y = ((const label_t *)b)->code;
    return (x > y) - (x < y);
}

static bool starts_with_one_of(const char *format, const char *starts)
{
    format += strspn(format, "%-");
    for (size_t length; *starts; starts += length + (starts[length] == ' '))
        if (!strncmp(format, starts, length = strcspn(starts, " "))) return true;
    return false;
}

static void find_labels(reading_t *reading, const char *set, variable_t *variable)
{
    const label_t *all = (const label_t *)reading->labels.bytes;
    buffer_t own = {0};
    for (size_t k = 0; set && k < reading->labels.size / sizeof *all; k++)
        if (!strcmp(all[k].set, set)) append(&own, &all[k], sizeof *all);
    if (own.size && reserve(&own, MOST_UNLABELLED * sizeof *all))
        qsort(own.bytes, variable->n_labels = own.size / sizeof *all, sizeof *all, by_code);
    variable->labels = (label_t *)own.bytes;
    reading->failed |= own.status != LOGIT_OK;
}

static void add_code(variable_t *variable, double code)
{
    for (int k = 0; k < variable->n_codes; k++)
        if (variable->codes[k] == code) return;
    if (isfinite(code) && variable->n_codes < MOST_CODES)
        variable->codes[variable->n_codes++] = code;
}

/* A single code is a range too. Those of a wide range are taken as they occur. */
static void find_codes(readstat_variable_t *own, variable_t *variable)
{
    for (int k = 0; k < readstat_variable_get_missing_ranges_count(own); k++) {
        const readstat_value_t first = readstat_variable_get_missing_range_lo(own, k);
        if (is_text(first)) continue;
        const double low = number_of(first),
                     high = number_of(readstat_variable_get_missing_range_hi(own, k));
        if (low == high) add_code(variable, low);
        for (int step = 0;
             high - low <= WIDEST_RANGE && step <= WIDEST_RANGE && ceil(low) + step <= high; step++)
            add_code(variable, ceil(low) + step);
    }
}

static int take_variable(int index, readstat_variable_t *own, const char *set, void *context)
{
    reading_t *reading = context;
    const program_t *program = reading->program;
    const char *name = readstat_variable_get_name(own), *label = readstat_variable_get_label(own),
               *format = readstat_variable_get_format(own);
    append_text(reading->out, index ? "," : "");
    append_quoted(reading->out, name ? name : "");
    if ((size_t)index < reading->n_variables) return go_on(reading);
    variable_t variable = {copy(reading, name)};
    if (format)
        variable.seconds = starts_with_one_of(format, program->time_formats)   ? program->time_unit
                           : starts_with_one_of(format, program->date_formats) ? program->date_unit
                                                                               : 0;
    if (variable.seconds == 0) {
        find_labels(reading, set, &variable);
        find_codes(own, &variable);
    }
    append(&reading->variables, &variable, sizeof variable);
    reading->n_variables = reading->variables.size / sizeof variable;
    if (!name || !label) return go_on(reading);
    append_text(&reading->conversion->labels, name);
    append_text(&reading->conversion->labels, "=");
    append(&reading->conversion->labels, label, strlen(label) + 1);
    return go_on(reading);
}

static void write_labelled(variable_t *variable, double code, buffer_t *out)
{
    label_t *label = bsearch(&(label_t){.code = code}, variable->labels, variable->n_labels,
                             sizeof *label, by_code);
    if (label) {
        label->occurs = true;
        append_quoted(out, label->text);
        return;
    }
    append_number(out, code);
    label_t *others = variable->labels + variable->n_labels;
    size_t k = 0;
    while (k < variable->n_unlabelled && others[k].code != code) k++;
    if (k == variable->n_unlabelled && k < MOST_UNLABELLED)
        others[variable->n_unlabelled++] = (label_t){.code = code, .occurs = true};
}

static int take_value(int row, readstat_variable_t *own, readstat_value_t value, void *context)
{
    reading_t *reading = context;
    const size_t index = (size_t)readstat_variable_get_index(own);
    if (index >= reading->n_variables) return READSTAT_HANDLER_ABORT;
    variable_t *variable = (variable_t *)reading->variables.bytes + index;
    reading->n_rows = row + 1L;
    append_text(reading->out, index ? "," : "\n");
    const bool has_text = is_text(value);
    const double number = has_text ? 0 : number_of(value);
    if (isnan(number) || readstat_value_is_missing(value, own)) {
        if (!has_text && variable->seconds == 0 && readstat_value_is_defined_missing(value, own))
            add_code(variable, number);
    } else if (has_text) {
        append_quoted(reading->out,
                      readstat_string_value(value) ? readstat_string_value(value) : "");
    } else if (variable->seconds != 0) {
        append_date(reading->out, number * variable->seconds + reading->program->origin * 86400);
    } else if (variable->n_labels && !variable->is_numbers) {
        write_labelled(variable, number, reading->out);
    } else {
        append_number(reading->out, number);
    }
    return go_on(reading);
}

static int take_metadata(readstat_metadata_t *metadata, void *context)
{
    ((reading_t *)context)->n_rows_declared = readstat_get_row_count(metadata);
    return READSTAT_HANDLER_OK;
}

/* Stata's labels follow its rows, so they take a pass of their own. */
static readstat_error_t parse(reading_t *reading, bool only_labels)
{
    readstat_parser_t *parser = readstat_parser_init();
    if (!parser) return READSTAT_ERROR_MALLOC;
    readstat_set_open_handler(parser, open_bytes);
    readstat_set_close_handler(parser, succeed);
    readstat_set_seek_handler(parser, seek_bytes);
    readstat_set_read_handler(parser, read_bytes);
    readstat_set_update_handler(parser, ignore_progress);
    readstat_set_io_ctx(parser, reading);
    readstat_set_metadata_handler(parser, take_metadata);
    if (reading->conversion->encoding)
        readstat_set_file_character_encoding(parser, reading->conversion->encoding);
    readstat_set_value_label_handler(parser, only_labels ? take_label : NULL);
    readstat_set_variable_handler(parser, only_labels ? NULL : take_variable);
    readstat_set_value_handler(parser, only_labels ? NULL : take_value);
    reading->out->size = 0;
    const readstat_error_t error =
        reading->program->parse(parser, reading->conversion->path, reading);
    readstat_parser_free(parser);
    append_text(reading->out, "\n");
    return error;
}

/* A measurement may have a label for a value or two, as for the ends of a scale. Returns whether
 * any such has been written with them. */
static bool find_measurements(reading_t *reading)
{
    bool found = false;
    for (size_t j = 0; j < reading->n_variables; j++) {
        variable_t *v = (variable_t *)reading->variables.bytes + j;
        size_t n_occurring = 0;
        for (size_t k = 0; k < v->n_labels; k++) n_occurring += v->labels[k].occurs;
        v->is_numbers = v->n_unlabelled > n_occurring || v->n_unlabelled == MOST_UNLABELLED;
        found |= v->is_numbers && n_occurring;
    }
    return found;
}

static void start_item(const variable_t *variable, double code, buffer_t *items)
{
    append_text(items, variable->name);
    append_text(items, "=");
    append_number(items, code);
}

static void list_levels_and_codes(variable_t *variable, conversion_t *conversion)
{
    buffer_t *items = &conversion->value_labels;
    const size_t count = variable->is_numbers ? 0 : variable->n_labels + variable->n_unlabelled;
    if (count) qsort(variable->labels, count, sizeof *variable->labels, by_code);
    for (size_t k = 0; k < count; k++) {
        const label_t *label = &variable->labels[k];
        if (!label->occurs) continue;
        start_item(variable, label->code, items);
        append_text(items, "=");
        if (label->text)
            append_text(items, label->text);
        else
            append_number(items, label->code);
        append(items, "", 1);
    }
    for (int k = 0; k < variable->n_codes; k++) {
        start_item(variable, variable->codes[k], &conversion->codes);
        append(&conversion->codes, "", 1);
    }
}

static void release(reading_t *reading)
{
    const label_t *labels = (const label_t *)reading->labels.bytes;
    const variable_t *variables = (const variable_t *)reading->variables.bytes;
    for (size_t k = 0; k < reading->labels.size / sizeof *labels; k++)
        free(labels[k].set), free(labels[k].text);
    for (size_t k = 0; k < reading->n_variables; k++)
        free(variables[k].name), free(variables[k].labels);
    free(reading->labels.bytes);
    free(reading->variables.bytes);
}

static logit_status_t read_with(const program_t *program, conversion_t *conversion, buffer_t *out)
{
    reading_t reading = {program, conversion, out};
    readstat_error_t error = parse(&reading, true);
    if (!error) error = parse(&reading, false);
    if (!error && find_measurements(&reading)) error = parse(&reading, false);
    if (!error && reading.n_rows < reading.n_rows_declared)
        error = READSTAT_ERROR_ROW_COUNT_MISMATCH;
    for (size_t k = 0; !error && k < reading.n_variables; k++)
        list_levels_and_codes((variable_t *)reading.variables.bytes + k, conversion);
    const bool lacks_memory = go_on(&reading) != READSTAT_HANDLER_OK;
    release(&reading);
    if (!error || lacks_memory) return lacks_memory ? LOGIT_ERR_MEMORY : LOGIT_OK;
    const bool is_text_error =
        error == READSTAT_ERROR_CONVERT_BAD_STRING || error == READSTAT_ERROR_UNSUPPORTED_CHARSET;
    return fail(LOGIT_ERR_BAD_FILE, "%s %s: %s", conversion->path,
                is_text_error ? "needs its encoding named with --encoding"
                              : "is damaged, or is not of the kind that its name says",
                readstat_error_message(error));
}

enum { YEAR_1960 = -3653, GREGORIAN_REFORM = -141428, DAY = 86400 };

#define SAS_DATES "DATE DDMMYY MMDDYY YYMMDD E8601DA B8601DA IS8601DA WEEKDAT WORDDAT"
#define SAS_TIMES "DATETIME DATEAMPM E8601DT B8601DT IS8601DT"

logit_status_t read_dta(conversion_t *conversion, buffer_t *out)
{
    return read_with(&(program_t){"td d", "tc tC", YEAR_1960, DAY, 0.001, readstat_parse_dta},
                     conversion, out);
}

logit_status_t read_sav(conversion_t *conversion, buffer_t *out)
{
    return read_with(&(program_t){"DATE ADATE EDATE JDATE SDATE MOYR QYR", "YMDHMS",
                                  GREGORIAN_REFORM, 1, 1, readstat_parse_sav},
                     conversion, out);
}

logit_status_t read_sas7bdat(conversion_t *conversion, buffer_t *out)
{
    return read_with(&(program_t){SAS_DATES, SAS_TIMES, YEAR_1960, DAY, 1, readstat_parse_sas7bdat},
                     conversion, out);
}

/* It does not say how many rows it has, but it is made of whole cards. */
logit_status_t read_xpt(conversion_t *conversion, buffer_t *out)
{
    enum { CARD = 80 };
    if (conversion->file.size % CARD)
        return fail(LOGIT_ERR_BAD_FILE, "%s is cut short, or is not a SAS transport file",
                    conversion->path);
    return read_with(&(program_t){SAS_DATES, SAS_TIMES, YEAR_1960, DAY, 1, readstat_parse_xport},
                     conversion, out);
}
