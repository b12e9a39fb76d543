#include "base/number.h"

#include <fast_float/fast_float.h>

#include <cmath>

bool lg_parse_number(const char *begin, const char *end, char mark, double *out)
{
    if (begin == end) return false;
    const char *digits = begin + (*begin == '-' || *begin == '+');
    if (digits == end || !((*digits >= '0' && *digits <= '9') || *digits == mark)) return false;

    const fast_float::parse_options format{fast_float::chars_format::general, mark};
    double value = NAN;
    const auto read = fast_float::from_chars_advanced(begin + (*begin == '+'), end, value, format);
    *out = value;
    /* From version 4, overflow and underflow give an error code beside the infinity or the zero. */
    return read.ptr == end && !std::isnan(value);
}
