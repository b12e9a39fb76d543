/* Files that are not plain CSV. The command turns them into it, in memory, for the library. */
#ifndef CLI_FORMATS_H
#define CLI_FORMATS_H

#include <liblogit/logit.h>

#include <stdbool.h>
#include <stddef.h>

/* Growing bytes, which end in a 0 once there are any. Start from {0}, or {.most}. An append that
 * fails is remembered. */
typedef struct buffer {
    char *bytes;
    size_t size, capacity;
    size_t most;     /* 0 for no limit */
    bool has_commas; /* as the decimal mark of append_number() */
    logit_status_t status;
} buffer_t;

void append(buffer_t *buffer, const void *bytes, size_t size);
void append_text(buffer_t *buffer, const char *text);

/* Room for more bytes, which do not yet count; or NULL. */
char *reserve(buffer_t *buffer, size_t size);

/* Cells of a CSV file. */
void append_quoted(buffer_t *buffer, const char *text);
void append_number(buffer_t *buffer, double value);
void append_date(buffer_t *buffer, double seconds_since_1970);

typedef struct conversion {
    const char *path;             /* whose ending gives the format */
    const char *sheet, *encoding; /* or NULL */
    bool has_commas; /* in numbers that are stored as text, so the others get them too */
    buffer_t file;   /* as it was read, and then as CSV */
    bool is_plain;   /* we wrote the CSV, and did not just unpack it */
    /* Items for the options "label" and "value_labels", each of which ends in a 0. */
    buffer_t labels, value_labels;
    buffer_t codes, code_list; /* the same for declared missing values; and pointers to those */
} conversion_t;

/* Whether the path has the ending of such a file. */
bool needs_conversion(const char *path);

/* Release it even after a failure. */
logit_status_t convert(conversion_t *conversion);
void free_conversion(conversion_t *conversion);

/* One for each format. They append to `out`, and need not check its status. */
typedef logit_status_t converter_t(conversion_t *conversion, buffer_t *out);
converter_t read_gzip, read_xlsx, read_dta, read_sav, read_sas7bdat, read_xpt;

#endif
