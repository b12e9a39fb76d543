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
    LOGIT_FORMAT_CSV = 2   /**< Exact; for tables only. An undefined value is an empty field. */
} logit_format_t;

/* Accessors answer 0, NULL or NaN for a NULL handle, a bad index or an unknown name. What they
 * return belongs to the handle. */

LOGIT_API int64_t logit_table_n_rows(const logit_table_t *table);
LOGIT_API int64_t logit_table_n_columns(const logit_table_t *table);
LOGIT_API const char *logit_table_name(const logit_table_t *table, int64_t column);
LOGIT_API logit_type_t logit_table_type(const logit_table_t *table, int64_t column);

/** A whole column, or NULL if the table has no column of that name and type. */
LOGIT_API const double *logit_table_doubles(const logit_table_t *table, const char *column);
LOGIT_API const int64_t *logit_table_integers(const logit_table_t *table, const char *column);
LOGIT_API const char *const *logit_table_texts(const logit_table_t *table, const char *column);

/** The number in `column` of the row whose first column is `key`; of the first row if NULL. */
LOGIT_API double logit_table_number(const logit_table_t *table, const char *key,
                                    const char *column);

/** Writes a table as a string. Release it with logit_free(). */
LOGIT_API logit_status_t logit_table_format(const logit_table_t *table, logit_format_t format,
                                            char **out);
LOGIT_API void logit_table_free(logit_table_t *table);

LOGIT_API int64_t logit_result_n_parts(const logit_result_t *result);
LOGIT_API const char *logit_result_name(const logit_result_t *result, int64_t part);
LOGIT_API logit_shape_t logit_result_shape(const logit_result_t *result, int64_t part);
LOGIT_API const logit_table_t *logit_result_table(const logit_result_t *result, const char *name);
LOGIT_API const logit_result_t *logit_result_child(const logit_result_t *result, const char *name);

/** A number by its place in the JSON: ("deviance", NULL) or ("auc", "estimate"). */
LOGIT_API double logit_result_number(const logit_result_t *result, const char *member,
                                     const char *field);

/** Sentences that a reader should see, such as which terms are aliased. NULL after the last. */
LOGIT_API const char *logit_result_note(const logit_result_t *result, int64_t index);

/** Writes a result as text or JSON. Release the string with logit_free(). */
LOGIT_API logit_status_t logit_result_format(const logit_result_t *result, logit_format_t format,
                                             char **out);
LOGIT_API void logit_result_free(logit_result_t *result);

#endif
