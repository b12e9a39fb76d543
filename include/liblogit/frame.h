/* Frames: named columns of numbers or text, from memory or from a CSV file. */
#ifndef LIBLOGIT_FRAME_H
#define LIBLOGIT_FRAME_H

#include <liblogit/options.h>

typedef struct logit_frame logit_frame_t;

/** Makes a frame with no columns yet. Release it with logit_frame_free(). */
LOGIT_API logit_status_t logit_frame_new(int64_t n_rows, logit_frame_t **out);

/** Adds a column of numbers, borrowed. NaN is a missing value. */
LOGIT_API logit_status_t logit_frame_add_numbers(logit_frame_t *frame, const char *name,
                                                 const double *values);

/** Adds a column of UTF-8 text, which is read as the cells of a file are. NULL is missing. */
LOGIT_API logit_status_t logit_frame_add_texts(logit_frame_t *frame, const char *name,
                                               const char *const *values);

/**
 * Adds a factor whose levels keep the given order, with the first as the reference.
 * @param codes  Borrowed indices into `levels`, which are copied. A negative code is missing.
 */
LOGIT_API logit_status_t logit_frame_add_factor(logit_frame_t *frame, const char *name,
                                                const int32_t *codes, int64_t n_levels,
                                                const char *const *levels);

/**
 * Reads a CSV or TSV file, or standard input if `path` is "-".
 *
 * @param columns  The n_columns columns to keep, or NULL for all. The others cannot make it fail.
 * @param options  Step "read".
 */
LOGIT_API logit_status_t logit_frame_from_csv(const char *path, int64_t n_columns,
                                              const char *const *columns,
                                              const logit_options_t *options, logit_frame_t **out);

/**
 * Finds a column as the library does: by its exact name, or else in another letter case if only one
 * fits. With this, a wrapper need convert only the columns that will be used.
 *
 * @param out  The index in `names`.
 * @return LOGIT_ERR_UNKNOWN_COLUMN, with a message that suggests the nearest name.
 */
LOGIT_API logit_status_t logit_find_column(int64_t n_names, const char *const *names,
                                           const char *name, int64_t *out);

LOGIT_API int64_t logit_frame_n_rows(const logit_frame_t *frame);
LOGIT_API void logit_frame_free(logit_frame_t *frame);

#endif
