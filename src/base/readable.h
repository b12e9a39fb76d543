/* Numbers as a paper prints them. */
#ifndef LG_BASE_READABLE_H
#define LG_BASE_READABLE_H

#include "base/text.h"

/* A number for readers, with a true minus sign; a dash if it is undefined. */
typedef struct lg_formatted {
    char text[3 * LG_NUMBER_SIZE];
} lg_formatted_t;

lg_formatted_t lg_fixed(double value, int decimals);
/* At least that many significant digits; as a power of ten if it is very large or small. */
lg_formatted_t lg_significant(double value, int digits);
/* "1.50 (0.76 to 2.97)", with more decimals if all are close to 1. The interval may be NaN. */
lg_formatted_t lg_ratio(double ratio, double low, double high);
/* The same for any other estimate: "0.443 (0.0438 to 0.843)". */
lg_formatted_t lg_estimate_text(double estimate, double low, double high);
lg_formatted_t lg_percent(double share);
/* With commas between thousands. A sum of weights may have a decimal. */
lg_formatted_t lg_count(double count);
/* "10⁻⁶", or "2.5×10⁸". */
lg_formatted_t lg_power_of_ten(double value, int digits);
/* "0.031", or "<0.001". */
lg_formatted_t lg_p_value_text(double p);

#endif
