/* An Excel workbook: its list of sheets, its shared strings, and which styles are dates. */
#include "../command.h"
#include "workbook.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 256, MOST_SHEETS = 1000, MOST_FORMATS = 65536 };

typedef struct {
    char name[NAME_SIZE], id[NAME_SIZE], member[NAME_SIZE];
    bool is_hidden;
} sheet_t;

typedef struct {
    workbook_t workbook;
    sheet_t sheets[MOST_SHEETS];
    int n_sheets;
    char strings_member[NAME_SIZE], styles_member[NAME_SIZE];
    bool format_is_date[MOST_FORMATS];
    bool in_cell_styles, is_phonetic;
    logit_status_t status;
} reading_t;

static void start_workbook(void *context, const char *name, const char **attributes)
{
    reading_t *reading = context;
    if (!strcmp(name, "workbookPr"))
        reading->workbook.counts_from_1904 |= strspn(attribute(attributes, "date1904"), "1t") > 0;
    if (strcmp(name, "sheet") != 0) return;
    if (reading->n_sheets == MOST_SHEETS) {
        reading->status = LOGIT_ERR_BAD_FILE;
        return;
    }
    sheet_t *sheet = &reading->sheets[reading->n_sheets++];
    snprintf(sheet->name, NAME_SIZE, "%s", attribute(attributes, "name"));
    snprintf(sheet->id, NAME_SIZE, "%s", attribute(attributes, "id"));
    sheet->is_hidden = strstr(attribute(attributes, "state"), "idden");
}

static void start_relation(void *context, const char *name, const char **attributes)
{
    reading_t *reading = context;
    const char *type = strrchr(attribute(attributes, "Type"), '/'),
               *target = attribute(attributes, "Target");
    if (strcmp(name, "Relationship") != 0 || !type) return;
    char *member = !strcmp(type, "/sharedStrings") ? reading->strings_member
                   : !strcmp(type, "/styles")      ? reading->styles_member
                                                   : NULL;
    for (int k = 0; k < reading->n_sheets && !strcmp(type, "/worksheet"); k++)
        if (!strcmp(reading->sheets[k].id, attribute(attributes, "Id")))
            member = reading->sheets[k].member;
    if (member)
        snprintf(member, NAME_SIZE, "%s%s", *target == '/' ? "" : "xl/", target + (*target == '/'));
}

static void start_string(void *context, const char *name, const char **attributes)
{
    reading_t *reading = ((void)attributes, context);
    workbook_t *workbook = &reading->workbook;
    if (!strcmp(name, "rPh")) reading->is_phonetic = true;
    if (strcmp(name, "si") != 0) return;
    append(&workbook->strings, "", 1);
    append(&workbook->string_starts, &workbook->strings.size, sizeof(size_t));
    reading->status =
        workbook->strings.status ? workbook->strings.status : workbook->string_starts.status;
}

static void end_string(void *context, const char *name, const char *text)
{
    reading_t *reading = context;
    if (!strcmp(name, "rPh")) reading->is_phonetic = false;
    if (!strcmp(name, "t") && !reading->is_phonetic) append_run(&reading->workbook.strings, text);
    if (!reading->status) reading->status = reading->workbook.strings.status;
}

/* Whether it shows a day or a year, outside quotes, brackets and escapes. */
static bool shows_date(const char *format)
{
    for (; *format; format++) {
        if (strchr("dDyY", *format)) return true;
        if (strchr("\\_*", *format) && format[1])
            format++;
        else if (*format == '"' || *format == '[')
            format = strchr(format + 1, *format == '[' ? ']' : '"');
        if (!format) return false;
    }
    return false;
}

static void start_style(void *context, const char *name, const char **attributes)
{
    reading_t *reading = context;
    const unsigned long id = strtoul(attribute(attributes, "numFmtId"), NULL, 10) % MOST_FORMATS;
    if (!strcmp(name, "numFmt") && !reading->workbook.is_date.size)
        reading->format_is_date[id] = shows_date(attribute(attributes, "formatCode"));
    if (!strcmp(name, "cellXfs") || !strcmp(name, "cellStyleXfs"))
        reading->in_cell_styles = !strcmp(name, "cellXfs");
    if (!strcmp(name, "xf") && reading->in_cell_styles)
        append(&reading->workbook.is_date, &reading->format_is_date[id], 1);
    reading->status = reading->workbook.is_date.status;
}

static logit_status_t parse(reading_t *reading, const char *member, xml_handlers_t handlers)
{
    const logit_status_t status = *member ? parse_member(&reading->workbook.archive, member,
                                                         handlers, reading, &reading->status)
                                          : LOGIT_OK;
    return reading->status ? reading->status : status;
}

static logit_status_t read_shared_parts(reading_t *reading)
{
    static const int built_in_dates[] = {14, 15, 16, 17, 22, 27, 28, 29,
                                         30, 31, 36, 50, 51, 54, 57, 58};
    logit_status_t status = LOGIT_OK;
    for (size_t k = 0; k < sizeof built_in_dates / sizeof *built_in_dates; k++)
        reading->format_is_date[built_in_dates[k]] = true;
    if (!open_archive(&reading->workbook.archive)) return LOGIT_ERR_BAD_FILE;
    TRY(parse(reading, "xl/workbook.xml", (xml_handlers_t){start_workbook}));
    TRY(parse(reading, "xl/_rels/workbook.xml.rels", (xml_handlers_t){start_relation}));
    TRY(parse(reading, reading->strings_member, (xml_handlers_t){start_string, end_string}));
    TRY(parse(reading, reading->styles_member, (xml_handlers_t){start_style}));
done:
    return status;
}

static logit_status_t ask_for_sheet(const reading_t *reading, const char *wanted)
{
    char names[600] = "";
    for (int k = 0; k < reading->n_sheets; k++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s'%s'", k ? ", " : "",
                 reading->sheets[k].name);
    if (wanted)
        return fail(LOGIT_ERR_BAD_OPTION, "%s has no sheet '%s'; its sheets are %s",
                    reading->workbook.path, wanted, names);
    return fail(LOGIT_ERR_BAD_OPTION, "%s has data on several sheets; name one with --sheet: %s",
                reading->workbook.path, names);
}

/* The one that is named, by its name or else its number; or the only visible one with any value. */
static logit_status_t read_sheet(reading_t *reading, const char *wanted, buffer_t *out)
{
    char *rest = NULL;
    long chosen = wanted ? strtol(wanted, &rest, 10) - 1 : -1;
    if (wanted && *rest) chosen = -1;
    for (int k = 0; wanted && k < reading->n_sheets; k++)
        if (!strcmp(reading->sheets[k].name, wanted)) chosen = k;
    if (wanted && (chosen < 0 || chosen >= reading->n_sheets))
        return ask_for_sheet(reading, wanted);
    for (int k = 0; k < reading->n_sheets; k++) {
        const sheet_t *sheet = &reading->sheets[k];
        const size_t before = out->size;
        if (!*sheet->member || (wanted ? k != chosen : sheet->is_hidden)) continue;
        const logit_status_t status = read_worksheet(&reading->workbook, sheet->member, out);
        if (status != LOGIT_OK) return status;
        if (before && out->size > before) return ask_for_sheet(reading, NULL);
    }
    return LOGIT_OK;
}

logit_status_t read_xlsx(conversion_t *conversion, buffer_t *out)
{
    reading_t *reading = calloc(1, sizeof *reading);
    if (!reading) return LOGIT_ERR_MEMORY;
    workbook_t *workbook = &reading->workbook;
    *workbook = (workbook_t){conversion->path, {&conversion->file, .budget = out->most}};
    logit_status_t status = read_shared_parts(reading);
    if (status == LOGIT_OK) status = read_sheet(reading, conversion->sheet, out);
    close_archive(&workbook->archive);
    free(workbook->strings.bytes);
    free(workbook->string_starts.bytes);
    free(workbook->is_date.bytes);
    free(reading);
    if (status == LOGIT_ERR_LIMIT) out->status = status;
    if (status != LOGIT_ERR_BAD_FILE) return status;
    return fail(status, "%s is damaged, has a password, or is not an Excel workbook",
                conversion->path);
}
