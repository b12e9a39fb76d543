/* Text to double, correctly rounded and in any locale. */
#ifndef LG_BASE_NUMBER_H
#define LG_BASE_NUMBER_H

#ifdef __cplusplus
extern "C" {
#else
#include <stdbool.h>
#endif

/* Reads all of the text as a decimal number with an optional sign and exponent, whose decimal mark
 * is `mark`. Too large a number gives an infinity. Words, such as "inf", are not numbers. */
bool lg_parse_number(const char *begin, const char *end, char mark, double *out);

#ifdef __cplusplus
}
#endif

#endif
