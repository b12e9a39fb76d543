/* Splitting rows at random into train, validation and test parts. */
#ifndef LIBLOGIT_SPLIT_H
#define LIBLOGIT_SPLIT_H

#include <liblogit/frame.h>

typedef enum logit_part { LOGIT_TRAIN = 0, LOGIT_VALIDATION = 1, LOGIT_TEST = 2 } logit_part_t;

/**
 * Gives each row a part, so that each value of the outcome is spread by the option "shares". The
 * rows of one "cluster" stay together. The same rows and "seed" give the same parts everywhere.
 *
 * @param outcome  The column to stratify by, in which a missing value is one more value; or NULL.
 * @param options  Step "split".
 * @param parts    Room for a logit_part_t for each row.
 * @param out      Has `n`, `seed`, `n_distinct` (rows), and the table `parts`: part, n, share,
 *                 clusters, and `identical`, the rows that also occur in an earlier part. An
 *                 outcome of up to 20 values adds the table `outcomes`: value, and its count in
 *                 each part. Release it with logit_result_free().
 * @return LOGIT_ERR_NO_ROWS if a part would be empty; LOGIT_ERR_BAD_VALUE for a missing cluster.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_split_frame(const logit_frame_t *frame,
                                                         const char *outcome,
                                                         const logit_options_t *options,
                                                         int32_t *parts, logit_result_t **out);

/**
 * Splits a CSV or TSV file, or standard input if `path` is "-". The parts go to PREFIX-train.csv,
 * PREFIX-validation.csv and PREFIX-test.csv (or .tsv), as by logit_write_file(), and all or none.
 * Each has the lines above the data, and then its rows, in order and byte for byte; but a file in
 * another "encoding" comes out as UTF-8.
 *
 * @param prefix   NULL for the path without its extension.
 * @param options  Steps "read", "split" and "split_file".
 * @param out      As for logit_split_frame(), with the table `files`: part, path.
 * @return LOGIT_ERR_WRITE, before anything is written, if one of the three files is the input, or
 *         exists and the option "overwrite" is not set.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_split_csv(const char *path, const char *outcome,
                                                       const char *prefix,
                                                       const logit_options_t *options,
                                                       logit_result_t **out);

#endif
