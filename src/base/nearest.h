/* Finding the name that a mistyped one was meant to be. */
#ifndef LG_BASE_NEAREST_H
#define LG_BASE_NEAREST_H

#include "base/status.h"

/* Start from {wanted}. */
typedef struct lg_nearest {
    const char *wanted, *best;
    int distance;
} lg_nearest_t;

/* Returns whether the name is the best so far. */
bool lg_nearest_offer(lg_nearest_t *nearest, const char *name);

/* Whether the best is a likely slip, or only adds to the other, as "age (years)" does to "age". */
bool lg_nearest_is_near(const lg_nearest_t *nearest);

/* Sets the message that there is no such column, or other `kind` of thing, and names the best. */
void lg_say_not_found(const lg_nearest_t *nearest, const char *kind);

#endif
