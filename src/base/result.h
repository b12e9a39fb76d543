/*
 * Building results. Programs read a result's parts; people read its passages, which say sentences
 * and show chosen columns of those parts.
 *
 * The builders remember their first failure, and lg_result_finish() reports it. They take over the
 * children that they are given, even then.
 */
#ifndef LG_BASE_RESULT_H
#define LG_BASE_RESULT_H

#include "base/table.h"

typedef struct lg_part {
    const char *name;
    logit_shape_t shape;
    logit_table_t *table;
    logit_result_t *child;
} lg_part_t;

typedef struct lg_passage {
    const char *text; /* a line, or the title of a part; already printable; may be NULL */
    int64_t part;     /* -1 for a line alone */
    const char *columns;
    bool is_note;
    int64_t first_row; /* of the part, that is shown */
} lg_passage_t;

struct logit_result {
    int64_t n_parts, n_passages;
    lg_part_t *parts;
    lg_passage_t *passages;
    logit_status_t status;
    lg_arena_t arena;
};

logit_status_t lg_result_new(logit_result_t **out);

/* Ends a function that builds a result: `return lg_result_finish(status, result, out);` hands it
 * over if all went well, and otherwise releases it. */
logit_status_t lg_result_finish(logit_status_t status, logit_result_t *result,
                                logit_result_t **out);

/* A new table, already a part; NULL after a failure. */
logit_table_t *lg_result_new_table(logit_result_t *result, const char *name, logit_shape_t shape,
                                   int64_t n_columns, const lg_column_t *columns, int64_t n_rows);

/* `shape` is LOGIT_RECORD or LOGIT_FIELDS. */
void lg_result_add_fields(logit_result_t *result, const char *name, logit_shape_t shape,
                          int64_t n_fields, const lg_field_t *fields);
void lg_result_add_child(logit_result_t *result, const char *name, logit_result_t *child);

/* As logit_result_table() and its kin, but a name that is not there leaves no message. */
const logit_table_t *lg_result_table(const logit_result_t *result, const char *name);
const logit_result_t *lg_result_child(const logit_result_t *result, const char *name);
double lg_result_number(const logit_result_t *result, const char *member, const char *field);

/* Where that number is, with no table if `member` is not there. */
typedef struct lg_cell_address {
    const logit_table_t *table;
    const char *key, *column;
} lg_cell_address_t;
lg_cell_address_t lg_result_find(const logit_result_t *result, const char *member,
                                 const char *field);

/* A line for people. Consecutive lines form a paragraph, and "%s" of "" ends one. */
void lg_result_say(logit_result_t *result, const char *format, ...) LG_PRINTF(2);
/* A line that starts a paragraph. */
void lg_result_heading(logit_result_t *result, const char *format, ...) LG_PRINTF(2);
/* A line that programs get too, among the notes. */
void lg_result_note(logit_result_t *result, const char *format, ...) LG_PRINTF(2);
/* Shows the part that was added last: its `columns`, separated by spaces, or all if NULL. */
void lg_result_show(logit_result_t *result, const char *title, const char *columns);
void lg_result_show_from(logit_result_t *result, const char *title, const char *columns,
                         int64_t first_row);

#endif
