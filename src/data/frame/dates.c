#include "data/frame/dates.h"

typedef struct {
    double year, month, day, seconds;
} date_t;

int lg_month_of(lg_cell_t word)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (int m = 0; m < LG_COUNT(months) && word.length >= 3; m++) {
        int64_t i = 0;
        while (i < word.length && (word.text[i] | 0x20) == months[m][i]) i++;
        if (i == word.length) return m + 1;
    }
    return 0;
}

/* NaN if there are too few digits, or they make more than `largest`. */
static double read_digits(const char **text, int fewest, int most, int largest)
{
    int count = 0, value = 0;
    for (; count < most && lg_is_digit(**text); count++) value = 10 * value + *(*text)++ - '0';
    return count >= fewest && value <= largest ? (double)value : NAN;
}

static double read_month_name(const char **text)
{
    lg_cell_t word = {*text};
    for (; lg_is_letter(**text); ++*text) word.length++;
    return lg_month_of(word);
}

static double read_seconds(const char **text)
{
    double seconds = read_digits(text, 1, 2, 60), unit = 1;
    if (**text != '.') return seconds;
    for (++*text; lg_is_digit(**text); ++*text) seconds += (**text - '0') * (unit /= 10);
    return seconds;
}

/* Adds to `date` what the format reads. A mismatch makes its seconds NaN. */
static void read_fields(const char **text, const char *format, date_t *date)
{
    for (; *format; format++) switch (*format == '%' ? *++format : 0) {
        case 'Y': date->year = read_digits(text, 4, 4, 9999); break;
        case 'm': date->month = read_digits(text, 1, 2, 12); break;
        case 'b':
        case 'B': date->month = read_month_name(text); break;
        case 'd': date->day = read_digits(text, 1, 2, 31); break;
        case 'H': date->seconds += 3600 * read_digits(text, 1, 2, 23); break;
        case 'M': date->seconds += 60 * read_digits(text, 2, 2, 59); break;
        case 'S': date->seconds += read_seconds(text); break;
        default:
            if (**text == *format)
                ++*text;
            else
                date->seconds = NAN;
        }
}

static void read_iso(const char **text, date_t *date)
{
    read_fields(text, (*text)[strcspn(*text, "-/")] == '/' ? "%Y/%m/%d" : "%Y-%m-%d", date);
    if (**text != 'T' && **text != ' ') return;
    read_fields(text, **text == 'T' ? "T%H:%M" : " %H:%M", date);
    if (**text == ':') read_fields(text, ":%S", date);
    if (**text != '+' && **text != '-') {
        *text += **text == 'Z';
        return;
    }
    date_t zone = {0};
    const int sign = *(*text)++ == '+' ? 1 : -1;
    read_fields(text, "%H", &zone);
    if (**text) read_fields(text, **text == ':' ? ":%M" : "%M", &zone);
    date->seconds -= sign * zone.seconds;
}

/* Counting years from March puts the leap day last, and gives months 153 days in each five. */
static int first_of_month(int year, int month)
{
    enum { DAYS_TO_1970 = 719468 };
    const int y = year - (month <= 2), m = month + (month <= 2 ? 9 : -3);
    return 365 * y + y / 4 - y / 100 + y / 400 + (153 * m + 2) / 5 - DAYS_TO_1970;
}

double lg_parse_date(const char *text, const char *format)
{
    date_t date = {0};
    if (format)
        read_fields(&text, format, &date);
    else
        read_iso(&text, &date);
    if (*text || !(date.year >= 1 && date.month >= 1 && date.day >= 1)) return NAN;
    const double day = first_of_month((int)date.year, (int)date.month) + date.day - 1;
    if (day >= first_of_month((int)date.year, (int)date.month + 1)) return NAN;
    return day + date.seconds / 86400;
}

void lg_format_date(double seconds_since_1970, char buffer[LG_NUMBER_SIZE])
{
    const double days = fmax(fmin(floor(seconds_since_1970 / 86400), 3e6), -1e6);
    const int day = (int)days,
              second = (int)fmax(fmin(seconds_since_1970 - days * 86400, 86399), 0);
    int year = 1969 + (int)floor(days / 365.2425), month = 1;
    while (first_of_month(year + 1, 1) <= day) year++;
    while (first_of_month(year, month + 1) <= day) month++;
    lg_format(buffer, LG_NUMBER_SIZE, second ? "%04d-%02d-%02d %02d:%02d:%02d" : "%04d-%02d-%02d",
              year, month, day - first_of_month(year, month) + 1, second / 3600, second / 60 % 60,
              second % 60);
}

bool lg_is_date_format(const char *format)
{
    for (const char *c = format; (c = strchr(c, '%')); c += 2)
        if (!c[1] || !strchr("YmbBdHMS", c[1])) return false;
    return strstr(format, "%Y") && strstr(format, "%d") &&
           (strstr(format, "%m") || strstr(format, "%b") || strstr(format, "%B"));
}

bool lg_series_has_dates(const lg_series_t *series)
{
    for (int64_t k = 0; !series->numbers && k < series->factor.n_levels; k++)
        if (!isnan(lg_parse_date(series->factor.levels[k], NULL))) return true;
    return false;
}

logit_status_t lg_series_days(const logit_frame_t *frame, const lg_series_t *series,
                              const char *format, lg_arena_t *arena, const double **out)
{
    lg_factor_t texts;
    double *days;
    LG_CHECK(lg_series_factor(frame, series, arena, &texts));
    LG_CHECK(LG_TAKE(arena, days, texts.n_levels));
    for (int64_t k = 0; k < texts.n_levels; k++) days[k] = lg_parse_date(texts.levels[k], format);
    LG_CHECK(lg_factor_decode(frame->n_rows, &texts, days, arena, out));
    for (int64_t i = 0; i < frame->n_rows; i++)
        if (texts.codes[i] >= 0 && isnan((*out)[i]))
            return lg_fail_at(frame, series, i,
                              "'%.60s' is not a date written as %.60s; correct it, or give the "
                              "format, as in as.Date(x, \"%%d/%%m/%%Y\")",
                              texts.levels[texts.codes[i]], format ? format : "2020-01-31");
    return LOGIT_OK;
}
