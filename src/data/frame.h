/* Frames inside the library: finding a column, and reading it in the role that the caller needs. */
#ifndef LG_DATA_FRAME_H
#define LG_DATA_FRAME_H

#include "base/memory.h"

#include <liblogit/frame.h>

/* A column as levels. */
typedef struct lg_factor {
    const int32_t *codes; /* negative where the value is missing */
    int64_t n_levels;
    const char *const *levels;
} lg_factor_t;

/* Either numbers or a factor. A column of a file is numbers if every cell is one, or is missing. */
typedef struct lg_series {
    const char *name;
    const double *numbers; /* NaN where missing; may hold Inf; NULL for a factor */
    lg_factor_t factor;    /* levels sort by code point, unless the caller gave their order */
    bool declared;         /* the caller made it a factor, so its levels are above suspicion */
    bool complete;         /* known to have no missing or infinite value; false if not known */
} lg_series_t;

struct logit_frame {
    int64_t n_rows, n_series;
    lg_series_t *series;
    lg_arena_t arena;
};

/* Adds an owner; logit_frame_free() removes one. Thread-safe. */
logit_frame_t *lg_frame_retain(const logit_frame_t *frame);

/* Finds a name exactly, or else in another letter case if only one column fits. Otherwise
 * LOGIT_ERR_UNKNOWN_COLUMN, suggesting the nearest name. */
logit_status_t lg_frame_find(const logit_frame_t *frame, const char *name, const lg_series_t **out);

/* For messages: "line 12" for a file, "row 11" otherwise. */
enum { LG_PLACE_SIZE = 32 };
const char *lg_frame_place(const logit_frame_t *frame, int64_t row, char buffer[LG_PLACE_SIZE]);

/* The column as numbers, NaN where missing. Text or Inf is LOGIT_ERR_BAD_VALUE, with its place. */
logit_status_t lg_series_numbers(const logit_frame_t *frame, const lg_series_t *series,
                                 const double **out);

/* The column as a factor, with the values as written. Numbers sort by value, and 2.0 is named 2.
 * What has to be made is made in `arena`. */
logit_status_t lg_series_factor(const logit_frame_t *frame, const lg_series_t *series,
                                lg_arena_t *arena, lg_factor_t *out);

/* Refuses text that should not quietly become a factor: numbers with a stray word, dates, ids,
 * levels that differ only in case. */
logit_status_t lg_series_check_levels(const logit_frame_t *frame, const lg_series_t *series);

typedef struct lg_outcome {
    const double *y;               /* 1, 0, or NaN where missing */
    const char *event, *non_event; /* as written; NULL if that class does not occur */
} lg_outcome_t;

/* Codes a binary outcome. `event` may be NULL for 0/1, true/false, yes/no and y/n. Only the rows
 * where `used` is true (all, if it is NULL) decide which values there are. A single class is not an
 * error here. */
logit_status_t lg_series_outcome(const logit_frame_t *frame, const lg_series_t *series,
                                 const char *event, const bool *used, lg_arena_t *arena,
                                 lg_outcome_t *out);

#endif
