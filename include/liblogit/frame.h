/*
 * Frames: named columns of numbers or text, from memory or from a CSV file. Once its columns are
 * added, a frame is only read, so threads may share it. docs/files.md has the rules for cells.
 */
#ifndef LIBLOGIT_FRAME_H
#define LIBLOGIT_FRAME_H

#include <liblogit/dataset.h>
#include <liblogit/options.h>

typedef struct logit_frame logit_frame_t;

/**
 * Makes a frame with no columns yet. Release it with logit_frame_free().
 *
 * Each column that is added has n_rows values and a new, non-empty UTF-8 name, which is copied. A
 * borrowed array must stay unchanged while the frame, or anything made from it that holds rows,
 * exists. If adding fails, the frame is as it was.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_new(int64_t n_rows, logit_frame_t **out);

/** Adds a column of numbers, borrowed. NaN is a missing value; Inf is refused when it is used. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_add_numbers(logit_frame_t *frame,
                                                               const char *name,
                                                               const double *values);

/**
 * Adds a column of floats, which is copied. They are compared with a formula's constants in single
 * precision, so 1.2f is not above 1.2, and as a level it is named 1.2.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_add_floats(logit_frame_t *frame,
                                                              const char *name,
                                                              const float *values);

/**
 * Adds a column of text, which is copied. NULL and blank text are missing. If the rest are numbers,
 * or words such as "NA" that stand for none, the column is numbers, though factor() still tells 1.1
 * from 1.10. Otherwise it is a factor whose levels sort by code point, and "NA" is one of them.
 *
 * @return LOGIT_ERR_BAD_VALUE, with the row, for text that is not UTF-8.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_add_texts(logit_frame_t *frame, const char *name,
                                                             const char *const *values);

/**
 * Adds a factor whose levels keep the given order, with the first as the reference. It is never
 * refused for looking like numbers, dates or ids.
 *
 * @param codes   Borrowed indices into `levels`. A negative code is missing.
 * @param levels  Distinct UTF-8 texts, which are copied.
 * @return LOGIT_ERR_BAD_VALUE, with the row, for a code of n_levels or more.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_add_factor(logit_frame_t *frame,
                                                              const char *name,
                                                              const int32_t *codes,
                                                              int64_t n_levels,
                                                              const char *const *levels);

/** The same for levels that rise, so that an ordinal outcome needs no option "levels". As a
 * predictor it is coded as any factor is. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_add_ordered(logit_frame_t *frame,
                                                               const char *name,
                                                               const int32_t *codes,
                                                               int64_t n_levels,
                                                               const char *const *levels);

/**
 * Reads a CSV or TSV file, or standard input if `path` is "-". The separator, the header and the
 * decimal mark are found from its first rows, unless options name them. A cell that does not suit
 * its column is refused when the column is used, with its line.
 *
 * @param columns  The n_columns columns to keep, found as by logit_find_column() and named as
 *                 here, or NULL for all that have a name. The others cannot make it fail.
 * @param options  Step "read".
 * @param out      Release it with logit_frame_free().
 * @return LOGIT_ERR_BAD_FILE if the file cannot be read, is empty, or has an uneven row, an
 *         unclosed quote or a row of totals; LOGIT_ERR_UNKNOWN_COLUMN; LOGIT_ERR_BAD_VALUE for text
 *         that is not UTF-8; LOGIT_ERR_LIMIT past 1,000,000 columns or 64 MiB in a row.
 * @note Takes 8 bytes for each number that is kept and 4 for each text. A pipe, or a file with an
 *       "encoding", is also held whole while it is read.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_from_csv(const char *path, int64_t n_columns,
                                                            const char *const *columns,
                                                            const logit_options_t *options,
                                                            logit_frame_t **out);

struct ArrowArrayStream;

/**
 * Reads a stream of Arrow's C interface to its end, as pyarrow, polars and DuckDB export one. The
 * frame keeps its batches, and borrows a column of doubles that is in one batch and has no null.
 * The stream itself stays the caller's to release.
 *
 * Numbers, decimals, booleans and strings are as if they were added here. A dictionary is a factor
 * in its own order. Dates and timestamps are text, in UTC, which formulas can subtract.
 *
 * @param columns  As for logit_frame_from_csv().
 * @param out      Release it with logit_frame_free().
 * @return LOGIT_ERR_BAD_VALUE for a column of another type; LOGIT_ERR_BAD_FILE if the stream fails.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_from_arrow(struct ArrowArrayStream *stream,
                                                              int64_t n_columns,
                                                              const char *const *columns,
                                                              logit_frame_t **out);

/**
 * Finds a column as the library does: by its exact name, or else in another letter case if only one
 * fits. With this, a wrapper need convert only the columns that will be used.
 *
 * @param out  The index in `names`.
 * @return LOGIT_ERR_UNKNOWN_COLUMN, with a message that suggests the nearest name.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_find_column(int64_t n_names, const char *const *names,
                                                         const char *name, int64_t *out);

/**
 * Codes a column of labels as a formula's outcome is coded, for the functions that take an array y.
 *
 * @param event  The value that is the event. It may be NULL for 0/1, true/false, yes/no and y/n.
 * @param out    For each row: 1, 0, or NaN where the label is missing.
 * @return LOGIT_ERR_NOT_BINARY for a third value; LOGIT_ERR_BAD_OPTION if `event` is needed, or is
 *         neither of the two.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_outcome(const logit_frame_t *frame,
                                                           const char *column, const char *event,
                                                           double *out);

/**
 * Gives a matrix's dataset a multinomial or ordinal outcome and its levels, from a column of labels
 * that is coded as a formula's outcome is. Nothing is borrowed from the frame.
 *
 * @param frame    Has the outcome as its only column, with a value for each of the dataset's rows.
 * @param options  Step "design"; reads "family", "levels" and "reference".
 * @return LOGIT_ERR_BAD_VALUE, with the row, for a missing label; LOGIT_ERR_BAD_OPTION if the order
 *         of an ordinal outcome's levels is not known.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_set_outcome(logit_dataset_t *data,
                                                                 const logit_frame_t *frame,
                                                                 const logit_options_t *options);

/**
 * Says which values of a column are missing, for a wrapper that codes the column itself.
 *
 * @param options  Step "design", of which "missing" and "not_missing" are read.
 * @param out      For each row, 1 if its value is missing or is a code for that; otherwise 0.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_frame_missing(const logit_frame_t *frame,
                                                           const char *column,
                                                           const logit_options_t *options,
                                                           int32_t *out);

/** How many rows it has, including those that miss a value. */
LOGIT_API int64_t logit_frame_n_rows(const logit_frame_t *frame);

/** Releases a frame, but not the arrays that it borrows. */
LOGIT_API void logit_frame_free(logit_frame_t *frame);

#endif
