#include "plot/label.h"

#include "base/markup.h"

#include <math.h>
#include <string.h>
#include <utf8proc.h>

static double ascii_ems(int c)
{
    if (strchr(" ijlIJ.,:;'|/\\", c)) return 0.33;
    if (strchr("frt()[]-!", c)) return 0.41;
    if (strchr("mMW@%", c)) return 1;
    if (strchr("w<>=+~^#&", c)) return 0.84;
    return c >= 'A' && c <= 'Z' ? 0.78 : 0.64;
}

static double character_width(int32_t c)
{
    if (c < 0x80) return LG_FONT_SIZE * ascii_ems(c);
    const utf8proc_category_t category = utf8proc_category(c);
    double ems = 1.05; /* Chinese, Japanese, Korean, the scripts of India, capitals, symbols */
    if (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_CF)
        ems = 0;
    else if (category == UTF8PROC_CATEGORY_SO || category == UTF8PROC_CATEGORY_CN)
        ems = 1.4;
    else if (category == UTF8PROC_CATEGORY_NO && c < 0x2090)
        ems = 0.5; /* raised digits */
    else if (category == UTF8PROC_CATEGORY_LL || (c >= 0x590 && c < 0x700))
        ems = 0.75; /* small letters, Hebrew and Arabic */
    return LG_FONT_SIZE * ems;
}

static double span_width(const char *at, const char *end)
{
    double width = 0;
    while (at < end) width += character_width(lg_next_shown(&at));
    return width;
}

double lg_label_width(const char *text)
{
    return span_width(text, text + strlen(text));
}

/* The end of the longest line that fits. It never splits a letter from its accents. */
static const char *line_end(const char *start, double room)
{
    const char *word = NULL, *letter = NULL;
    double width = 0;
    int32_t last = 0, state = 0;
    for (const char *at = start; *at;) {
        const char *here = at;
        const int32_t c = lg_next_shown(&at);
        if (last && utf8proc_grapheme_break_stateful(last, c, &state)) {
            letter = here;
            if (width > room / 4 && (c == ' ' || (last < 0x80 && strchr(":_", last)))) word = here;
        }
        width += character_width(c);
        if (width > room && letter) return word ? word : letter;
        last = c;
    }
    return start + strlen(start);
}

/* The start of the longest ending that fits. */
static const char *tail_start(const char *at, double room)
{
    for (double width = lg_label_width(at); *at;) {
        const char *next = at;
        const double first = character_width(lg_next_shown(&next));
        if (width <= room && first > 0) break;
        width -= first;
        at = next;
    }
    return at;
}

lg_lines_t lg_label_wrap(const char *text, double width)
{
    lg_lines_t lines = {text};
    for (const char *at = text; at && *at; at += strspn(at, " ")) {
        const char *end = line_end(at, width);
        lines.shortened = *end && lines.count == LG_MAX_LINES - 1;
        const double ellipsis = lines.shortened ? lg_label_width("…") : 0;
        if (lines.shortened) {
            at = tail_start(at, width - ellipsis);
            end = at + strlen(at);
        }
        lines.each[lines.count].start = at;
        lines.each[lines.count++].length = (int)(end - at);
        lines.width = fmax(lines.width, ellipsis + span_width(at, end));
        at = end;
    }
    lines.height = lines.count * LG_LINE_HEIGHT;
    return lines;
}
