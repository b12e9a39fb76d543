/* The UTF-8 bytes of a file, which any thread may read at any offset. A regular file is read in
 * place, and not mapped: a mapped file that shrinks would kill the host program. */
#ifndef LG_IO_CSV_SOURCE_H
#define LG_IO_CSV_SOURCE_H

#include "base/status.h"

typedef struct lg_source {
    const char *name; /* for messages */
    int64_t size;
    const char *bytes; /* NULL if they are read from `file` */
    char *owned;
    int file; /* negative if there is none */
} lg_source_t;

/* "-" is standard input. Close it even after a failure. */
logit_status_t lg_source_open(const char *path, lg_source_t *source);
void lg_source_close(lg_source_t *source);

/* Replaces the bytes by their conversion from this encoding. */
logit_status_t lg_source_decode(lg_source_t *source, const char *encoding);

logit_status_t lg_source_read(const lg_source_t *source, int64_t offset, int64_t length, char *out);

/* Where a line starts, counting from 1. The size, if there are too few. */
logit_status_t lg_source_find_line(const lg_source_t *source, int64_t line, int64_t *out);

/* CR, LF and CR LF each end one line. */
static inline bool lg_ends_line(char before, char byte)
{
    return byte == '\r' || (byte == '\n' && before != '\r');
}

int64_t lg_count_line_ends(const char *text, int64_t length);

#endif
