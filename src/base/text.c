#include "base/text.h"

#include <liblogit/result.h>

#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

int lg_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = lg_vformat(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

int logit_format_number(double value, char *out)
{
    _Static_assert(LG_NUMBER_SIZE <= 48, "the contract gives that much room");
    return out ? lg_format_exact(value, out) : 0;
}

size_t lg_length_up_to(const char *text, size_t most)
{
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

bool lg_same_but_for_case(const char *a, const char *b, size_t most)
{
    for (size_t i = 0; i < most && (a[i] || b[i]); i++)
        if (lower_case(a[i]) != lower_case(b[i])) return false;
    return true;
}

int32_t lg_next_character(const char **text)
{
    utf8proc_int32_t character;
    const utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)*text,
                                                     (int)lg_length_up_to(*text, 4), &character);
    *text += LG_MAX(length, 1);
    return length > 0 ? character : -1;
}

bool lg_is_control(int32_t c)
{
    const bool reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return reorders || (c >= 0 && c < ' ') || (c >= 0x7F && c < 0xA0);
}

enum { ESCAPE_SIZE = 8 };

static int next_printable(const char **text, char shown[ESCAPE_SIZE])
{
    const int32_t c = lg_next_character(text);
    if (lg_is_control(c)) return snprintf(shown, ESCAPE_SIZE, "\\u%04x", (unsigned)(uint16_t)c);
    return (int)utf8proc_encode_char(c < 0 ? 0xFFFD : c, (utf8proc_uint8_t *)shown);
}

void lg_printable(const char *text, char *buffer, size_t size)
{
    size_t used = 0;
    while (*text) {
        char shown[ESCAPE_SIZE];
        const size_t length = (size_t)next_printable(&text, shown);
        if (used + length >= size) break;
        memcpy(buffer + used, shown, length);
        used += length;
    }
    buffer[used] = '\0';
}

bool lg_is_utf8(const char *text)
{
    while (*text)
        if (lg_next_character(&text) < 0) return false;
    return true;
}

int64_t lg_display_width(const char *text)
{
    int64_t width = 0;
    while (*text) {
        const int32_t character = lg_next_character(&text);
        width += character < 0 ? 1 : utf8proc_charwidth(character);
    }
    return width;
}

static const char *next_word(const char *word)
{
    word += strcspn(word, " ");
    return word + strspn(word, " ");
}

bool lg_words_meet(const char *words, const char *others)
{
    for (; *words; words = next_word(words)) {
        const size_t length = strcspn(words, " ");
        for (const char *other = others; *other; other = next_word(other))
            if (strcspn(other, " ") == length && !memcmp(words, other, length)) return true;
    }
    return false;
}

/* Lengthens the text, keeping it terminated, and returns the new bytes. NULL after a failure. */
static char *extend(lg_text_t *text, int64_t length)
{
    if (text->failed) return NULL;
    if (text->length + length >= text->capacity) {
        const int64_t capacity = 2 * (text->length + length) + 64;
        char *bytes = text->fixed ? NULL : lg_resize(text->bytes, capacity, 1);
        text->failed = !bytes;
        if (!bytes) return NULL;
        text->bytes = bytes;
        text->capacity = capacity;
    }
    text->length += length;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - length;
}

void lg_text_append(lg_text_t *text, const char *bytes, int64_t length)
{
    char *room = extend(text, length);
    if (room) memcpy(room, bytes, (size_t)length);
}

void lg_text_add(lg_text_t *text, const char *string)
{
    lg_text_append(text, string, (int64_t)strlen(string));
}

void lg_text_add_number(lg_text_t *text, double value)
{
    char *room = extend(text, LG_NUMBER_SIZE);
    if (room) text->length += lg_format_exact(value, room) - LG_NUMBER_SIZE;
}

void lg_text_add_integer(lg_text_t *text, int64_t value)
{
    if (value > -1000000000000000 && value < 1000000000000000)
        lg_text_add_number(text, (double)value);
    else
        lg_text_printf(text, "%lld", (long long)value);
}

void lg_text_join(lg_text_t *text, const lg_text_t *other)
{
    text->failed |= other->failed;
    if (other->length) lg_text_append(text, other->bytes, other->length);
}

void lg_text_add_printable(lg_text_t *text, const char *string)
{
    char shown[ESCAPE_SIZE];
    while (*string) lg_text_append(text, shown, next_printable(&string, shown));
}

void lg_text_repeat(lg_text_t *text, char byte, int64_t count)
{
    char *room = count > 0 ? extend(text, count) : NULL;
    if (room) memset(room, byte, (size_t)count);
}

void lg_text_vprintf(lg_text_t *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = lg_vformat(NULL, 0, format, arguments);
    text->failed |= length < 0;
    char *room = extend(text, length);
    if (room) lg_vformat(room, (size_t)length + 1, format, again);
    va_end(again);
}

void lg_text_printf(lg_text_t *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lg_text_vprintf(text, format, arguments);
    va_end(arguments);
}

logit_status_t lg_text_finish(lg_text_t *text, char **out)
{
    if (!extend(text, 0)) {
        lg_text_free(text);
        return lg_fail(LOGIT_ERR_MEMORY, "out of memory while building text");
    }
    *out = text->bytes;
    *text = (lg_text_t){0};
    return LOGIT_OK;
}

logit_status_t lg_text_keep(lg_text_t *text, lg_arena_t *arena, const char **out)
{
    *out = text->failed ? NULL : lg_arena_copy(arena, text->length ? text->bytes : "");
    lg_text_free(text);
    return LG_GOT(*out);
}

void lg_text_free(lg_text_t *text)
{
    lg_free(text->bytes);
    *text = (lg_text_t){0};
}

void lg_list_names(int64_t count, const char *const *names, const bool *chosen,
                   char buffer[LG_LIST_SIZE])
{
    enum { LONGEST = 100, ROOM_FOR_LAST = LONGEST + 48 };
    int64_t left = 0;
    for (int64_t j = 0; j < count; j++) left += !chosen || chosen[j];
    size_t used = 0;
    buffer[0] = '\0';
    for (int64_t j = 0; j < count && used < LG_LIST_SIZE - ROOM_FOR_LAST; j++) {
        if (chosen && !chosen[j]) continue;
        left--;
        const char *joint = !used ? "" : left ? ", " : " and ";
        used += lg_format(buffer + used, LG_LIST_SIZE - used, "%s%.*s", joint, LONGEST, names[j]);
    }
    if (left) lg_format(buffer + used, LG_LIST_SIZE - used, " and %lld more", (long long)left);
}

void lg_limit_labels(double level, char low[LG_NUMBER_SIZE], char high[LG_NUMBER_SIZE])
{
    lg_format(low, LG_NUMBER_SIZE, "%.6g %%", 50 * (1 - level));
    lg_format(high, LG_NUMBER_SIZE, "%.6g %%", 50 * (1 + level));
}
