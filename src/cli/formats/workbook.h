/* What a workbook's sheets share (ECMA-376, part 1, section 18). */
#ifndef CLI_WORKBOOK_H
#define CLI_WORKBOOK_H

#include "zipped_xml.h"

typedef struct workbook {
    const char *path;
    archive_t archive;
    buffer_t strings, string_starts; /* texts that each end in a 0, and a size_t for each */
    buffer_t is_date;                /* a byte for each style of cell */
    bool counts_from_1904;
} workbook_t;

/* Appends a run of text, in which _x000D_ is a carriage return. */
void append_run(buffer_t *buffer, const char *text);

/* Row r of the sheet is line r of the CSV. A sheet with no values appends nothing. Only
 * LOGIT_ERR_BAD_VALUE has a message. */
logit_status_t read_worksheet(workbook_t *workbook, const char *member, buffer_t *out);

#endif
