/* Frames inside the library: finding a column, and reading it in the role that the caller needs. */
#ifndef LG_DATA_FRAME_FRAME_H
#define LG_DATA_FRAME_FRAME_H

#include "base/memory.h"
#include "data/frame/dialect.h"

#include <liblogit/frame.h>

#include <math.h>
#include <stdatomic.h>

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
    lg_factor_t spellings; /* the numbers as they were written, if read LG_AS_CODES; or no codes */
    lg_factor_t texts;     /* numbers LG_AS_GIVEN among words such as NA, as text; or no codes */
    bool single;           /* the numbers were given as floats */
    bool declared;         /* the caller made it a factor, so its levels are not checked */
    bool ordered;          /* and said that they rise */
    bool complete;         /* known to have no missing or infinite value; false if not known */
    unsigned clues;        /* from cells that were read as text: see lg_decimal_mark() */
    char guessed_mark;     /* the decimal mark that its file was taken to have, unaided; or 0 */
    bool from_texts;       /* that the caller gave, and that other partitions may explain */
    const char *event;     /* the label of 1, if it is coded 0 and 1; otherwise NULL */
    const int64_t *counts; /* of each level, in a frame of distinct values; otherwise NULL */
} lg_series_t;

/* How a column of cells is read. Spaces and quotes around a cell are never part of it. */
typedef enum {
    LG_AS_FOUND,  /* numbers if it can be, or else a factor */
    LG_AS_CODES,  /* the same, but numbers also keep their spellings */
    LG_AS_GIVEN,  /* the same, but words such as NA are missing only if the rest are numbers */
    LG_AS_LEVELS, /* a factor, even if it holds numbers: 01 stays 01 */
    LG_AS_WRITTEN /* text to copy: only an empty cell is missing; levels are unsorted, and repeat */
} lg_reading_t;

/* From this row on, rows follow one another on the lines of a file. */
typedef struct lg_line_run {
    int64_t row, line;
} lg_line_run_t;

struct logit_frame {
    int64_t n_rows, n_series;
    lg_series_t *series;
    lg_names_t names; /* of the series */
    int64_t n_lines;
    lg_line_run_t *lines; /* NULL unless the frame came from a file */
    const int64_t
        *places; /* in a frame of distinct values, the line or row that each row stands for */
    lg_dialect_t dialect;     /* by which its values were read */
    logit_frame_t *base;      /* NULL, or a shared frame whose series this one borrows */
    const int64_t *base_rows; /* NULL, or the row of the base that each row is */
    int64_t n_batches;
    struct ArrowArray *batches; /* that it was read from, and releases */
    atomic_long owners;
    lg_arena_t arena;
};

/* Adds a series, whose name and contents must last as long as the frame. */
logit_status_t lg_frame_append(logit_frame_t *frame, lg_series_t series);

/* As logit_frame_add_texts(), for cells that are coded already. It overwrites the codes, which are
 * in the frame's arena. */
logit_status_t lg_frame_add_cells(logit_frame_t *frame, const char *name, int64_t n_cells,
                                  const lg_cell_t *cells, int32_t *codes);

/* Adds an owner; logit_frame_free() removes one. Thread-safe. */
logit_frame_t *lg_frame_retain(const logit_frame_t *frame);

/* Finds a name exactly, or else in another letter case if only one column fits. Otherwise
 * LOGIT_ERR_UNKNOWN_COLUMN, suggesting the nearest name. */
logit_status_t lg_frame_find(const logit_frame_t *frame, const char *name, const lg_series_t **out);

/* For messages: "line 12" for a file, "row 11" otherwise. */
enum { LG_PLACE_SIZE = 32 };
const char *lg_frame_place(const logit_frame_t *frame, int64_t row, char buffer[LG_PLACE_SIZE]);

/* The line of the file on which a row starts. */
int64_t lg_frame_line(const logit_frame_t *frame, int64_t row);

/* LOGIT_ERR_BAD_VALUE, with a message that starts "line 12, column 'age': ". */
#define lg_fail_at(frame, series, row, ...)                                                        \
    (lg_set_error(__VA_ARGS__), lg_locate_error(frame, series, row), LOGIT_ERR_BAD_VALUE)
void lg_locate_error(const logit_frame_t *frame, const lg_series_t *series, int64_t row);

/* Its levels, or the spellings of its numbers, which may have no codes. */
static inline const lg_factor_t *lg_series_texts(const lg_series_t *series)
{
    return series->numbers ? &series->spellings : &series->factor;
}

static inline bool lg_series_is_missing(const lg_series_t *series, int64_t row)
{
    return series->numbers ? isnan(series->numbers[row]) : series->factor.codes[row] < 0;
}

/* Whether the column is numbers, and they are not all missing. */
bool lg_series_has_numbers(const logit_frame_t *frame, const lg_series_t *series);

/* The column as numbers, NaN where missing. Text or Inf is LOGIT_ERR_BAD_VALUE, with its place. */
logit_status_t lg_series_numbers(const logit_frame_t *frame, const lg_series_t *series,
                                 const double **out);

/* The same, but FALSE and TRUE are 0 and 1, which are made in `arena`. */
logit_status_t lg_series_values(const logit_frame_t *frame, const lg_series_t *series,
                                lg_arena_t *arena, const double **out);

/* The column as a factor, made in `arena`. Numbers sort by value, and 2.0 is named 2, unless that
 * would merge spellings, as of the codes 250.1 and 250.10: they are then text. Numbers from 2^53 up
 * need their spellings, as different ids may have become equal. */
logit_status_t lg_series_factor(const logit_frame_t *frame, const lg_series_t *series,
                                lg_arena_t *arena, lg_factor_t *out);

/* The number that a level's name spells, with 1 for TRUE and 0 for FALSE; otherwise NaN. */
double lg_level_number(const char *level);

/* out[i] is the number that `meaning` gives the level of row i. */
logit_status_t lg_factor_decode(int64_t n, const lg_factor_t *factor, const double *meaning,
                                lg_arena_t *arena, const double **out);

/* The name of the level that is this number, made in `arena`. */
logit_status_t lg_level_of_number(double value, lg_arena_t *arena, const char **out);

/* The level of that name; or else the only one that spells the same number, as 2 does for 02 and
 * TRUE for True; or -1. */
int64_t lg_level_find(int64_t n_levels, const char *const *levels, const char *name);

/* Whether reading some level as a number would change its spelling, as with 007 and 1.50. */
bool lg_levels_need_spelling(int64_t n_levels, const char *const *levels);

/* Whether they are no more than a FALSE and a TRUE, in any letter case. */
bool lg_levels_are_logical(int64_t n_levels, const char *const *levels);

/* Refuses text that should not quietly become a factor: numbers with a stray word, dates, ids,
 * levels that differ only in case. */
logit_status_t lg_series_check_levels(const logit_frame_t *frame, const lg_series_t *series);

typedef struct lg_outcome {
    const double *y;               /* 1, 0, or NaN where missing */
    const char *event, *non_event; /* as written; NULL if that class does not occur */
} lg_outcome_t;

/* Whether an outcome of these two values has this event without being told. */
bool lg_event_is_implied(const char *event, const char *non_event);

/* Whether two values of an outcome are the same, as yes and Yes are. */
bool lg_same_class(const char *a, const char *b);

/* Codes a binary outcome. `event` may be NULL for 0/1, true/false, yes/no and y/n. Only the rows
 * where `used` is true (all, if it is NULL) decide which values there are. A single class is not an
 * error here. */
logit_status_t lg_series_outcome(const logit_frame_t *frame, const lg_series_t *series,
                                 const char *event, const bool *used, lg_arena_t *arena,
                                 lg_outcome_t *out);

#endif
