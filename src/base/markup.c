#include "base/markup.h"

#include <string.h>
#include <utf8proc.h>

enum { REPLACEMENT = 0xFFFD, SPEC_SIZE = 16 };

int32_t lg_next_shown(const char **at)
{
    const int32_t c = lg_next_character(at);
    if (c == '\t' || c == '\n' || c == '\r') return ' ';
    const bool control = c < ' ' || (c >= 0x7F && c < 0xA0) || c == 0xFFFE || c == 0xFFFF;
    const bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return control || reorders ? REPLACEMENT : c;
}

static void add_escaped(lg_text_t *text, const char *string, size_t most)
{
    for (const char *end = string + lg_length_up_to(string, most); string < end;) {
        const int32_t c = lg_next_shown(&string);
        uint8_t bytes[4];
        switch (c) {
        case '<': lg_text_add(text, "&lt;"); break;
        case '>': lg_text_add(text, "&gt;"); break;
        case '&': lg_text_add(text, "&amp;"); break;
        case '"': lg_text_add(text, "&quot;"); break;
        default: lg_text_append(text, (char *)bytes, utf8proc_encode_char(c, bytes));
        }
    }
}

void lg_markup(lg_text_t *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%'));) {
        lg_text_append(text, format, mark - format);
        format = mark + 2 + strcspn(mark + 1, "sdfg%");
        char spec[SPEC_SIZE];
        lg_format(spec, sizeof spec, "%.*s", (int)(format - mark), mark);
        const int precision = strchr(spec, '*') ? va_arg(arguments, int) : -1;
        if (format[-1] == '%')
            lg_text_add(text, "%");
        else if (format[-1] == 's')
            add_escaped(text, va_arg(arguments, const char *), (size_t)precision);
        else if (format[-1] == 'd')
            lg_text_printf(text, "%lld",
                           format[-2] == 'l' ? va_arg(arguments, long long)
                                             : va_arg(arguments, int));
        else if (precision >= 0)
            lg_text_printf(text, spec, precision, va_arg(arguments, double));
        else
            lg_text_printf(text, spec, va_arg(arguments, double));
    }
    lg_text_add(text, format);
    va_end(arguments);
}

const char *lg_phrase(lg_text_t *owner, lg_arena_t *arena, const char *format, ...)
{
    lg_text_t text = {0};
    const char *copy;
    va_list arguments;
    va_start(arguments, format);
    lg_text_vprintf(&text, format, arguments);
    va_end(arguments);
    owner->failed |= lg_text_keep(&text, arena, &copy) != LOGIT_OK;
    return copy ? copy : "";
}
