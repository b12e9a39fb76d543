/*
 * Results. A table holds named, typed columns; a result holds named tables, further results and
 * notes. Both are immutable. Later versions may add columns and parts, so look them up by name.
 */
#ifndef LIBLOGIT_RESULT_H
#define LIBLOGIT_RESULT_H

#include <liblogit/status.h>

typedef struct logit_table logit_table_t;
typedef struct logit_result logit_result_t;

typedef enum logit_type {
    LOGIT_NO_COLUMN = 0,
    LOGIT_DOUBLE = 1,  /**< NaN means undefined. */
    LOGIT_INTEGER = 2, /**< int64_t. */
    LOGIT_TEXT = 3     /**< UTF-8; NULL means undefined. */
} logit_type_t;

/** How a part of a result reads as JSON, and as attributes in the wrappers. */
typedef enum logit_shape {
    LOGIT_NO_PART = 0,
    LOGIT_ROWS = 1,    /**< A table, as a list with an object for each row. */
    LOGIT_KEYED = 2,   /**< A table, as an object from its first column to the rest of the row. */
    LOGIT_RECORD = 3,  /**< A table of one row, as an object. */
    LOGIT_MEMBERS = 4, /**< As LOGIT_KEYED, but each row is a member of the result itself. */
    LOGIT_FIELDS = 5,  /**< As LOGIT_RECORD, but each column is a member of the result itself. */
    LOGIT_CHILD = 6    /**< Another result. */
} logit_shape_t;

typedef enum logit_format {
    LOGIT_FORMAT_TEXT = 0, /**< Aligned and rounded, for people. Control characters are escaped. */
    LOGIT_FORMAT_JSON = 1, /**< Exact. NaN is null; infinities are "Inf" and "-Inf". */
    LOGIT_FORMAT_CSV = 2,  /**< Exact; for tables only. An undefined value is an empty field. */
    LOGIT_FORMAT_HTML = 3  /**< A rounded page, whose tables paste into a word processor. */
} logit_format_t;

/*
 * What an accessor returns belongs to the handle. Indices count from 0.
 *
 * A lookup by a name that is not there gives NULL or NaN, and logit_last_error() then has the
 * nearest name. A number that is there, but undefined, is NaN and leaves that message empty.
 */

/** How many rows it has. */
LOGIT_API int64_t logit_table_n_rows(const logit_table_t *table);

/** How many columns it has. */
LOGIT_API int64_t logit_table_n_columns(const logit_table_t *table);

/** A column's name, or NULL if there is no such column. */
LOGIT_API const char *logit_table_name(const logit_table_t *table, int64_t column);

/** A column's type, or LOGIT_NO_COLUMN. */
LOGIT_API logit_type_t logit_table_type(const logit_table_t *table, int64_t column);

/** A column's n_rows doubles, or NULL if there is no LOGIT_DOUBLE column of that name. */
LOGIT_API const double *logit_table_doubles(const logit_table_t *table, const char *column);

/** A column's n_rows integers, or NULL if there is no LOGIT_INTEGER column of that name. */
LOGIT_API const int64_t *logit_table_integers(const logit_table_t *table, const char *column);

/** A column's n_rows texts, or NULL if there is no LOGIT_TEXT column of that name. */
LOGIT_API const char *const *logit_table_texts(const logit_table_t *table, const char *column);

/** The number in `column` of the row whose first column is the text `key`, or of the first row if
 * `key` is NULL. NaN if there is no such cell. */
LOGIT_API double logit_table_number(const logit_table_t *table, const char *key,
                                    const char *column);

/** Writes a number as CSV has it: the fewest digits that read back as it, in any locale. `out` has
 * room for 48 bytes. Returns their length; 0 if `out` is NULL. */
LOGIT_API int logit_format_number(double value, char *out);

/** Writes a table as a string. Release it with logit_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_table_format(const logit_table_t *table,
                                                          logit_format_t format, char **out);

/** Releases a table that came through an `out` parameter; not one that a result or model owns. */
LOGIT_API void logit_table_free(logit_table_t *table);

/** How many tables and further results it holds. */
LOGIT_API int64_t logit_result_n_parts(const logit_result_t *result);

/** A part's name, or NULL if there is no such part. */
LOGIT_API const char *logit_result_name(const logit_result_t *result, int64_t part);

/** A part's shape, or LOGIT_NO_PART. */
LOGIT_API logit_shape_t logit_result_shape(const logit_result_t *result, int64_t part);

/** The part of that name if it is a table, of any shape; otherwise NULL. */
LOGIT_API const logit_table_t *logit_result_table(const logit_result_t *result, const char *name);

/** The part of that name if it is another result; otherwise NULL. */
LOGIT_API const logit_result_t *logit_result_child(const logit_result_t *result, const char *name);

/** A number by its place in the JSON, as ("deviance", NULL) or ("auc", "estimate"); NaN if there is
 * none. For a cell of a table, use logit_table_number(). */
LOGIT_API double logit_result_number(const logit_result_t *result, const char *member,
                                     const char *field);

/** Sentences that a reader should see, such as which terms are aliased. NULL after the last. */
LOGIT_API const char *logit_result_note(const logit_result_t *result, int64_t index);

/** Writes a result as text, JSON or HTML. Release the string with logit_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_result_format(const logit_result_t *result,
                                                           logit_format_t format, char **out);

/** Releases a result, with all its tables and children. */
LOGIT_API void logit_result_free(logit_result_t *result);

#endif
