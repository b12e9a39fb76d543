#include "../command.h"
#include "workbook.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 1048576, MOST_COLUMNS = 16384, TYPE_SIZE = 16 };

/* The sheet's width is known only at its end, so its lines are padded then. */
typedef struct {
    size_t end; /* of its text */
    long row, width;
} line_t;

typedef struct {
    workbook_t *workbook;
    buffer_t text, lines, value;
    line_t line;      /* the latest with a value */
    long row, column; /* of the cell, from 1 */
    long width;
    char type[TYPE_SIZE];
    bool is_date, has_formula, has_value, is_phonetic;
    logit_status_t status;
} sheet_t;

void append_run(buffer_t *buffer, const char *text)
{
    for (const char *escape; (escape = strstr(text, "_x00"));) {
        const bool fits = strspn(escape + 2, "0123456789ABCDEFabcdef") == 4 && escape[6] == '_';
        const long code = fits ? strtol(escape + 2, NULL, 16) : 0;
        append(buffer, text, (size_t)(escape - text));
        append(buffer, &(char){code > 0 && code < 128 ? (char)code : '_'}, 1);
        text = escape + (code > 0 && code < 128 ? strlen("_x000D_") : 1);
    }
    append_text(buffer, text);
}

static void start_cell(sheet_t *sheet, const char **attributes)
{
    const char *address = attribute(attributes, "r");
    const size_t style = strtoul(attribute(attributes, "s"), NULL, 10);
    long column = 0;
    for (; *address >= 'A' && *address <= 'Z' && column <= MOST_COLUMNS; address++)
        column = 26 * column + *address - 'A' + 1;
    if (!column) column = sheet->column + 1;
    if (column <= sheet->column || column > MOST_COLUMNS || !sheet->row)
        sheet->status = LOGIT_ERR_BAD_FILE;
    sheet->column = column;
    snprintf(sheet->type, sizeof sheet->type, "%s", attribute(attributes, "t"));
    sheet->is_date = style < sheet->workbook->is_date.size && sheet->workbook->is_date.bytes[style];
    sheet->has_formula = sheet->has_value = false;
    sheet->value.size = 0;
}

static void start(void *context, const char *name, const char **attributes)
{
    sheet_t *sheet = context;
    if (sheet->status) return;
    if (!strcmp(name, "c")) start_cell(sheet, attributes);
    if (!strcmp(name, "rPh")) sheet->is_phonetic = true;
    if (strcmp(name, "row") != 0) return;
    const long row =
        *attribute(attributes, "r") ? strtol(attribute(attributes, "r"), NULL, 10) : sheet->row + 1;
    if (row <= sheet->row || row > MOST_ROWS) sheet->status = LOGIT_ERR_BAD_FILE;
    sheet->row = row, sheet->column = 0;
}

static void end_line(sheet_t *sheet)
{
    sheet->line.end = sheet->text.size;
    if (sheet->line.row) append(&sheet->lines, &sheet->line, sizeof sheet->line);
    sheet->line = (line_t){0, sheet->row, 1};
}

static void append_commas(buffer_t *buffer, long count)
{
    char *room = reserve(buffer, (size_t)count);
    if (room) memset(room, ',', (size_t)count), buffer->size += (size_t)count;
}

/* Day 60 is 29 February 1900, which there never was. */
static void append_serial_date(sheet_t *sheet, double day)
{
    enum { DAY_OF_1970 = 25569, DAY_OF_1904 = 1462, LEAP_DAY = 60 };
    day += sheet->workbook->counts_from_1904 ? DAY_OF_1904 : day < LEAP_DAY;
    append_date(&sheet->text, (day - DAY_OF_1970) * 86400);
}

static void write_cell(sheet_t *sheet, const char *value)
{
    const workbook_t *workbook = sheet->workbook;
    if (sheet->line.row != sheet->row) end_line(sheet);
    if (sheet->column < sheet->line.width) {
        sheet->status = LOGIT_ERR_BAD_FILE;
        return;
    }
    append_commas(&sheet->text, sheet->column - sheet->line.width);
    sheet->line.width = sheet->column;
    if (sheet->column > sheet->width) sheet->width = sheet->column;
    if (!strcmp(sheet->type, "s")) {
        const size_t index = strtoul(value, NULL, 10),
                     *starts = (const size_t *)workbook->string_starts.bytes;
        if (index < workbook->string_starts.size / sizeof *starts)
            append_quoted(&sheet->text, workbook->strings.bytes + starts[index]);
        else
            sheet->status = LOGIT_ERR_BAD_FILE;
    } else if (!strcmp(sheet->type, "b")) {
        append_text(&sheet->text, *value == '1' ? "TRUE" : "FALSE");
    } else if (*sheet->type && strcmp(sheet->type, "n") != 0) {
        append_quoted(&sheet->text, value);
    } else {
        char *rest;
        const double number = strtod(value, &rest);
        if (*rest) sheet->status = LOGIT_ERR_BAD_FILE;
        if (sheet->is_date)
            append_serial_date(sheet, number);
        else
            append_number(&sheet->text, number);
    }
}

static void end(void *context, const char *name, const char *text)
{
    sheet_t *sheet = context;
    if (sheet->status) return;
    if (!strcmp(name, "v") || (!strcmp(name, "t") && !sheet->is_phonetic)) {
        append_run(&sheet->value, text);
        sheet->has_value |= *text || !strcmp(sheet->type, "str");
    }
    sheet->has_formula |= !strcmp(name, "f");
    sheet->is_phonetic &= strcmp(name, "rPh") != 0;
    if (strcmp(name, "c") != 0) return;
    if (sheet->has_formula && !sheet->has_value)
        sheet->status =
            fail(LOGIT_ERR_BAD_VALUE,
                 "row %ld of %s has a formula that was never calculated; open the file and save it",
                 sheet->row, sheet->workbook->path);
    else if (sheet->value.size)
        write_cell(sheet, sheet->value.bytes);
    if (!sheet->status)
        sheet->status = sheet->text.status    ? sheet->text.status
                        : sheet->value.status ? sheet->value.status
                                              : sheet->lines.status;
}

static void pad_lines(const sheet_t *sheet, buffer_t *out)
{
    const line_t *lines = (const line_t *)sheet->lines.bytes;
    long row = 1;
    for (size_t k = 0, start = 0; k < sheet->lines.size / sizeof *lines; start = lines[k++].end)
        for (; row <= lines[k].row && !out->status; row++) {
            const bool is_blank = row < lines[k].row;
            if (!is_blank) append(out, sheet->text.bytes + start, lines[k].end - start);
            append_commas(out, sheet->width - (is_blank ? 1 : lines[k].width));
            append_text(out, "\n");
        }
}

logit_status_t read_worksheet(workbook_t *workbook, const char *member, buffer_t *out)
{
    sheet_t sheet = {workbook, {.most = out->most, out->has_commas}};
    logit_status_t status = parse_member(&workbook->archive, member, (xml_handlers_t){start, end},
                                         &sheet, &sheet.status);
    end_line(&sheet);
    if (sheet.status || sheet.lines.status)
        status = sheet.status ? sheet.status : sheet.lines.status;
    if (status == LOGIT_OK) pad_lines(&sheet, out);
    free(sheet.text.bytes);
    free(sheet.lines.bytes);
    free(sheet.value.bytes);
    return status;
}
