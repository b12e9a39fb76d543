#include "formats.h"

#include "../command.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#ifdef LOGIT_FILE_FORMATS
#define READER(function) function
#else
#define READER(function) NULL
#endif

typedef struct {
    const char *ending;
    converter_t *read;
} format_t;

static const format_t formats[] = {
    {".gz", READER(read_gzip)}, {".xlsx", READER(read_xlsx)},         {".xlsm", READER(read_xlsx)},
    {".dta", READER(read_dta)}, {".sav", READER(read_sav)},           {".zsav", READER(read_sav)},
    {".xpt", READER(read_xpt)}, {".sas7bdat", READER(read_sas7bdat)}, {NULL}};

/* By the first `length` bytes of a path. */
static const format_t *format_of(const char *path, size_t length)
{
    for (const format_t *format = formats; format->ending; format++) {
        size_t k = strlen(format->ending), at = length;
        while (k && at && tolower((unsigned char)path[at - 1]) == format->ending[k - 1]) k--, at--;
        if (!k) return format;
    }
    return NULL;
}

bool needs_conversion(const char *path)
{
    return format_of(path, strlen(path));
}

/* A small file may be a bomb, but data that is mostly zeros also packs very well. */
static size_t most_bytes(size_t size)
{
    const double floor = 2e8, ceiling = 4e9, wanted = 200.0 * (double)size;
    return (size_t)(wanted < floor ? floor : wanted > ceiling ? ceiling : wanted);
}

logit_status_t convert(conversion_t *conversion)
{
    const char *path = conversion->path;
    const size_t most = most_bytes(conversion->file.size);
    size_t length = strlen(path);
    for (const format_t *format; !conversion->is_plain && (format = format_of(path, length));
         length -= strlen(format->ending)) {
        if (!format->read)
            return fail(LOGIT_ERR_BAD_FILE,
                        "this build of logit does not read %s files; save %s as CSV",
                        format->ending, path);
        buffer_t out = {.most = most, conversion->has_commas};
        append_text(&out, "");
        logit_status_t status = format->read(conversion, &out);
        free(conversion->file.bytes);
        conversion->file = out;
        conversion->is_plain = format != formats;
        if (out.status == LOGIT_ERR_LIMIT)
            return fail(LOGIT_ERR_LIMIT,
                        "%s expands past %zu MB, the limit for a file of its size; if it is sound, "
                        "save it as CSV",
                        path, most / 1000000);
        if (out.status || conversion->labels.status || conversion->value_labels.status ||
            status == LOGIT_ERR_MEMORY)
            status = fail(LOGIT_ERR_MEMORY, "there is not enough memory to read %s", path);
        if (status != LOGIT_OK) return status;
    }
    return LOGIT_OK;
}

void free_conversion(conversion_t *conversion)
{
    free(conversion->file.bytes);
    free(conversion->labels.bytes);
    free(conversion->codes.bytes);
    free(conversion->code_list.bytes);
    free(conversion->value_labels.bytes);
}
