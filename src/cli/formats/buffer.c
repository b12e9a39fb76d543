#include "formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

char *reserve(buffer_t *buffer, size_t size)
{
    if (!buffer->status && buffer->most && buffer->size + size > buffer->most)
        buffer->status = LOGIT_ERR_LIMIT;
    if (buffer->status) return NULL;
    if (buffer->size + size >= buffer->capacity) {
        const size_t capacity = buffer->size + buffer->size / 2 + size + 256;
        char *larger = realloc(buffer->bytes, capacity);
        if (!larger) return buffer->status = LOGIT_ERR_MEMORY, NULL;
        buffer->bytes = larger, buffer->capacity = capacity;
    }
    return buffer->bytes + buffer->size;
}

void append(buffer_t *buffer, const void *bytes, size_t size)
{
    char *room = reserve(buffer, size);
    if (!room) return;
    if (size) memcpy(room, bytes, size);
    buffer->bytes[buffer->size += size] = '\0';
}

void append_text(buffer_t *buffer, const char *text)
{
    append(buffer, text, strlen(text));
}

void append_quoted(buffer_t *buffer, const char *text)
{
    if (!strpbrk(text, "\",\r\n")) {
        append_text(buffer, text);
        return;
    }
    append_text(buffer, "\"");
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\"");
        length += text[length] == '"';
        append(buffer, text, length);
        if (text[length - 1] == '"') append_text(buffer, "\"");
    }
    append_text(buffer, "\"");
}

void append_number(buffer_t *buffer, double value)
{
    char digits[48];
    if (isnan(value)) return;
    const size_t length = (size_t)logit_format_number(value, digits);
    char *point = buffer->has_commas ? strchr(digits, '.') : NULL;
    if (point) {
        *point = ',';
        append_quoted(buffer, digits);
    } else {
        append(buffer, digits, length);
    }
}

/* Windows has no dates before 1970, so this works 400 years on, when the calendar repeats. */
void append_date(buffer_t *buffer, double seconds_since_1970)
{
    const double shifted = round(seconds_since_1970) + 146097 * 86400.0;
    const time_t seconds = shifted >= 0 && shifted < 3e10 ? (time_t)shifted : -1;
    const struct tm *found = seconds < 0 ? NULL : gmtime(&seconds);
    char text[32];
    if (!found) {
        append_text(buffer, "#DATE!");
        return;
    }
    struct tm date = *found;
    date.tm_year -= 400;
    append(buffer, text,
           strftime(text, sizeof text, seconds % 86400 ? "%Y-%m-%d %H:%M:%S" : "%Y-%m-%d", &date));
}
