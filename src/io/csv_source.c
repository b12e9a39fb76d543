#include "io/csv_source.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 16 << 10 };

static logit_status_t cannot_read(const lg_source_t *source)
{
    return lg_fail(LOGIT_ERR_BAD_FILE, "cannot read %.300s: %m", source->name);
}

static logit_status_t enlarge(char **bytes, int64_t *capacity)
{
    char *larger = lg_resize(*bytes, 2 * *capacity + BLOCK, 1);
    if (!larger) return LOGIT_ERR_MEMORY;
    *bytes = larger;
    *capacity = 2 * *capacity + BLOCK;
    return LOGIT_OK;
}

/* For pipes and the like, which can be read only once. */
static logit_status_t read_to_end(lg_source_t *source, int file)
{
    for (int64_t capacity = 0;;) {
        if (source->size == capacity) LG_CHECK(enlarge(&source->owned, &capacity));
        const ssize_t got = read(file, source->owned + source->size, capacity - source->size);
        if (got < 0 && errno != EINTR) return cannot_read(source);
        if (!got) break;
        source->size += LG_MAX(got, 0);
    }
    source->bytes = source->owned;
    return LOGIT_OK;
}

logit_status_t lg_source_open(const char *path, lg_source_t *source)
{
    *source = (lg_source_t){.name = "standard input", .file = -1};
    if (!strcmp(path, "-")) return read_to_end(source, STDIN_FILENO);
    source->name = path;
    source->file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (source->file < 0 || fstat(source->file, &facts)) return cannot_read(source);
    if (!S_ISREG(facts.st_mode)) return read_to_end(source, source->file);
    source->size = facts.st_size;
    return LOGIT_OK;
}

void lg_source_close(lg_source_t *source)
{
    if (source->file >= 0) close(source->file);
    lg_free(source->owned);
}

logit_status_t lg_source_read(const lg_source_t *source, int64_t offset, int64_t length, char *out)
{
    if (source->bytes) {
        memcpy(out, source->bytes + offset, (size_t)length);
        return LOGIT_OK;
    }
    for (int64_t done = 0; done < length;) {
        const ssize_t got = pread(source->file, out + done, length - done, offset + done);
        if (got < 0 && errno != EINTR) return cannot_read(source);
        if (!got)
            return lg_fail(LOGIT_ERR_BAD_FILE, "%.300s changed while it was read", source->name);
        done += LG_MAX(got, 0);
    }
    return LOGIT_OK;
}

int64_t lg_count_line_ends(const char *text, int64_t length)
{
    int64_t count = 0;
    for (int64_t i = 0; i < length; i++) count += lg_ends_line(i ? text[i - 1] : 0, text[i]);
    return count;
}

logit_status_t lg_source_find_line(const lg_source_t *source, int64_t line, int64_t *out)
{
    char block[BLOCK], before = 0;
    for (*out = 0; *out < source->size;) {
        const int64_t length = LG_MIN(BLOCK, source->size - *out);
        LG_CHECK(lg_source_read(source, *out, length, block));
        for (int64_t i = 0; i < length; before = block[i++], ++*out) {
            if (line == 1 && !(before == '\r' && block[i] == '\n')) return LOGIT_OK;
            line -= lg_ends_line(before, block[i]);
        }
    }
    return LOGIT_OK;
}

logit_status_t lg_source_decode(lg_source_t *source, const char *encoding)
{
    /* To iconv, no name means the locale's encoding. */
    iconv_t converter = iconv_open("UTF-8", *encoding ? encoding : "unnamed");
    if ((intptr_t)converter == -1)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "option 'encoding' is '%.60s', which is unknown; common ones are "
                       "windows-1252, latin1, macintosh and UTF-16",
                       encoding);
    logit_status_t status = LOGIT_OK;
    char *raw = NULL, *text = NULL;
    int64_t size = 0, capacity = source->size / 2;

    LG_TRY(LG_NEW(raw, source->size));
    LG_TRY(lg_source_read(source, 0, source->size, raw));
    char *from = raw;
    size_t left = (size_t)source->size;
    do {
        LG_TRY(enlarge(&text, &capacity));
        char *to = text + size;
        size_t room = (size_t)(capacity - size);
        /* The second call gives up any letter that was held back for a combining mark. */
        const bool converted = iconv(converter, &from, &left, &to, &room) != (size_t)-1 &&
                               iconv(converter, NULL, NULL, &to, &room) != (size_t)-1;
        size = to - text;
        if (converted) break;
    } while (errno == E2BIG);
    if (left)
        LG_FAIL(LOGIT_ERR_BAD_FILE,
                "line %lld: byte %lld of the file is not %.60s text; check option 'encoding'",
                (long long)lg_count_line_ends(text, size) + 1, (long long)(from - raw) + 1,
                encoding);
    lg_free(source->owned);
    source->bytes = source->owned = text;
    source->size = size;
    text = NULL;
done:
    iconv_close(converter);
    lg_free(raw);
    lg_free(text);
    return status;
}
