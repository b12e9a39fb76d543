/* How the values of some rows are written. A model keeps it, to read new rows in the same way. */
#ifndef LG_DATA_FRAME_DIALECT_H
#define LG_DATA_FRAME_DIALECT_H

#include "base/options.h"
#include "data/frame/names.h"

/* A value that is missing, or that is data though it looks missing. */
typedef struct lg_code {
    const char *column; /* NULL for every column */
    const char *text;
    double number; /* that the text spells, or NaN */
    bool is_missing;
} lg_code_t;

typedef struct lg_codes {
    int64_t count;
    lg_code_t *items;
} lg_codes_t;

/* A test such as x == "1.10" compares a column of text by spelling, and one of numbers by value;
 * and x > 1.2 compares one of floats in single precision. */
typedef struct lg_column_type {
    const char *column;
    bool is_text, is_single;
    int64_t n_values; /* that the text may have; 0 if it may have any */
    const char **values;
    bool is_date; /* text that is subtracted or compared as it stands */
} lg_column_type_t;

/* The decimal marks that have been seen, as bits. Points are taken for granted, so they are worth
 * keeping only if they were named, or came with semicolons or with thousands in commas. */
enum { LG_POINTS = 1, LG_COMMAS = 2, LG_TELLING_POINTS = 4 | LG_POINTS };

/* Start from {0}. */
typedef struct lg_dialect {
    lg_codes_t codes;
    int64_t n_types;
    lg_column_type_t *types;
    unsigned marks;
    bool lacks_mark;    /* as a model of format 1, whose rows may have had either */
    char separator;     /* of the file that had those marks, or 0 */
    int64_t n_unnamed;  /* how many columns a file with no header had; otherwise 0 */
    bool may_lack_last; /* of those, as the outcome is not needed to predict */
} lg_dialect_t;

/* The decimal mark to expect in new rows, or 0. */
char lg_dialect_mark(const lg_dialect_t *dialect);

/* NULL if it knows none. */
const lg_column_type_t *lg_dialect_type(const lg_dialect_t *dialect, const char *column);

/* Refuses a value that the column never had. A test would be FALSE for it, though it may be
 * "female" where the model knows "f". `type` may be NULL. */
logit_status_t lg_check_seen(const lg_column_type_t *type, const char *value);

/* These copy their texts into `arena`. What is added later overrides what is there. */
logit_status_t lg_dialect_add_code(lg_dialect_t *dialect, const char *column, const char *text,
                                   bool is_missing, lg_arena_t *arena);
logit_status_t lg_dialect_add_type(lg_dialect_t *dialect, lg_column_type_t type, lg_arena_t *arena);
logit_status_t lg_dialect_add(lg_dialect_t *dialect, const lg_dialect_t *later, lg_arena_t *arena);

/* Adds the options "missing" and "not_missing". An item is VALUE, COLUMN=VALUE or =VALUE. Its
 * column must be among `names`, unless they are NULL or the dialect has that code already. */
logit_status_t lg_dialect_add_options(lg_dialect_t *dialect, const logit_options_t *options,
                                      const lg_names_t *names, lg_arena_t *arena);

/* Spells its columns as `names` do, which it then borrows. */
logit_status_t lg_dialect_match_names(lg_dialect_t *dialect, const lg_names_t *names);

/* The codes that hold in one column, where its own override those for every column. */
logit_status_t lg_dialect_codes(const lg_dialect_t *dialect, const char *column, lg_arena_t *arena,
                                lg_codes_t *out);

/* The code that has this number, or else this text; or NULL. */
const lg_code_t *lg_codes_find(lg_codes_t codes, lg_cell_t text, double number);

/* Whether they make data of a word such as NA, so that their column is text. */
bool lg_codes_keep_a_word(lg_codes_t codes);

/* Turns the numbers that are missing codes into NaN, and returns whether there were any. */
bool lg_codes_blank(lg_codes_t codes, int64_t n, double *numbers);

#endif
