#ifndef LG_BASE_SHORTEST_H
#define LG_BASE_SHORTEST_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The fewest digits such that digits * 10^exponent reads back as the positive, finite `value`. */
uint64_t lg_shortest_digits(double value, int *exponent);

#ifdef __cplusplus
}
#endif

#endif
