/* Dates, which a frame holds as text, as days since 1970-01-01. */
#ifndef LG_DATA_FRAME_DATES_H
#define LG_DATA_FRAME_DATES_H

#include "data/frame/frame.h"

/* NaN unless the whole text is a real date. With no format it is ISO 8601's: 2020-01-31, with any
 * time of day and zone, which give a fraction. A format is strptime()'s, in English. */
double lg_parse_date(const char *text, const char *format);

/* As ISO 8601, with a time unless that is midnight. A year past 9999, or before 1, reads as no
 * date. */
void lg_format_date(double seconds_since_1970, char buffer[LG_NUMBER_SIZE]);

/* Whether it has a year of four digits, a month and a day, and nothing that is not read here. */
bool lg_is_date_format(const char *format);

/* Whether the column is text, and some of that is ISO dates. */
bool lg_series_has_dates(const lg_series_t *series);

/* NaN where missing. Anything else that is no date is LOGIT_ERR_BAD_VALUE, with its place. */
logit_status_t lg_series_days(const logit_frame_t *frame, const lg_series_t *series,
                              const char *format, lg_arena_t *arena, const double **out);

/* 1 to 12 for three or more letters of an English month's name, in any case; otherwise 0. */
int lg_month_of(lg_cell_t word);

#endif
