/* Dragonbox (Jeon 2020), of which only the header is used. */
#include "base/shortest.h"

#include <dragonbox/dragonbox.h>

uint64_t lg_shortest_digits(double value, int *exponent)
{
    const auto decimal = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore);
    *exponent = decimal.exponent;
    return decimal.significand;
}
