/* The levels of a factor, or of an outcome that may have more than two. */
#ifndef LG_DATA_FRAME_LEVELS_H
#define LG_DATA_FRAME_LEVELS_H

#include "base/memory.h"

/* A reference comes first, and an ordinal outcome's rise. A numeric variable has none. */
typedef struct lg_levels {
    int64_t count;
    const char **names;
} lg_levels_t;

enum { LG_LEVEL_NAME_SIZE = 24 };

/* Its name or, if the levels have none, its place written into `buffer`. */
const char *lg_level_name(const lg_levels_t *levels, int64_t level,
                          char buffer[LG_LEVEL_NAME_SIZE]);

/* The copy has names. */
logit_status_t lg_copy_levels(const lg_levels_t *levels, lg_arena_t *arena, lg_levels_t *out);

/* Moves a level forward to `place`, keeping the order of the others. */
void lg_move_level(lg_levels_t *levels, int64_t from, int64_t place);

/* Of two sorted levels: whether they are a form's Checked and Unchecked, which belong the other way
 * round. */
bool lg_is_checkbox(int64_t count, const char *const *names);

/* With more levels an ordinal outcome is a measurement, whose values are not classes. */
enum { LG_FEW_LEVELS = 20 };

/* The numbers that name the levels, if all are numbers and they rise; or else NULL. */
logit_status_t lg_level_values(const lg_levels_t *levels, lg_arena_t *arena, double **out);

/* The place of a number among those. Linear interpolation keeps the order of values that are no
 * level. */
double lg_place_of_value(int64_t count, const double *values, double value);

/* The last two are polytomous: a row's outcome is its place among some levels. */
typedef enum { LG_BINARY, LG_MULTINOMIAL, LG_ORDINAL } lg_outcome_kind_t;

#endif
