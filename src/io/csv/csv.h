/* Reading a CSV file in two steps, for callers that choose their columns from its header. */
#ifndef LG_IO_CSV_CSV_H
#define LG_IO_CSV_CSV_H

#include "base/thread_pool.h"
#include "data/frame/frame.h"

#include <liblogit/dataset.h>

typedef struct lg_csv lg_csv_t;

/* Finds the separator and the header. "-" is standard input. It reads the options of step "read"
 * without checking for others, and borrows its arguments until lg_csv_close(). `known` is the
 * dialect of a model for which these are new rows, or NULL. */
logit_status_t lg_csv_open(const char *path, const logit_options_t *options,
                           const lg_dialect_t *known, lg_csv_t **out);

/* The same, but a long pipe, or a long file's conversion to UTF-8, goes to a temporary file. */
logit_status_t lg_csv_open_large(const char *path, const logit_options_t *options,
                                 const lg_dialect_t *known, lg_csv_t **out);

/* The same for the contents of a file, which are borrowed too. */
logit_status_t lg_csv_open_bytes(const char *bytes, int64_t size, const logit_options_t *options,
                                 lg_csv_t **out);

/* The header, without the columns that have no name, such as R's row names. */
const lg_names_t *lg_csv_names(const lg_csv_t *csv);

/* Finds a name among those as lg_name_find() does, with advice on the file if it is not there. */
logit_status_t lg_csv_find(const lg_csv_t *csv, const char *name, int64_t *out);

/* Whether a first column with no name, such as R's row names, has been left out of them. */
bool lg_csv_has_row_names(const lg_csv_t *csv);

/* The missing codes and the decimal mark by which it is read; and a way to add further codes. */
const lg_dialect_t *lg_csv_dialect(const lg_csv_t *csv);
logit_status_t lg_csv_add_codes(lg_csv_t *csv, const lg_dialect_t *later);

/* From now on, a row whose fields are all there, but empty, is a row of missing values. */
void lg_csv_keep_empty_rows(lg_csv_t *csv);

/* Series k of the frame is the column that names[k] finds, under that name; a column may be asked
 * for twice. NULL names are all the columns. It is read as readings[k] says, or as found if they
 * are NULL. It may be called again, even for standard input. */
logit_status_t lg_csv_read(const lg_csv_t *csv, int64_t n_columns, const char *const *names,
                           const lg_reading_t *readings, lg_thread_pool_t *pool,
                           logit_frame_t **out);

/* Opens a file, reads it so, and closes it. */
logit_status_t lg_csv_read_file(const char *path, const logit_options_t *options,
                                const lg_dialect_t *known, int64_t n_columns,
                                const char *const *names, const lg_reading_t *readings,
                                lg_thread_pool_t *pool, logit_frame_t **out);

/* Chunks count from 0. If 0 comes again, the earlier ones were misread: forget them. */
typedef logit_status_t lg_chunk_visitor_t(void *context, int64_t index, const logit_frame_t *chunk);

/* The same rows and values some megabytes at a time. There is at least one chunk. A column of text
 * is numbers in a chunk where all its values are missing. */
logit_status_t lg_csv_read_chunks(const lg_csv_t *csv, int64_t n_columns, const char *const *names,
                                  const lg_reading_t *readings, lg_thread_pool_t *pool,
                                  lg_chunk_visitor_t *visit, void *context);

/* As logit_dataset_from_csv(). */
logit_status_t lg_csv_dataset(lg_csv_t *csv, const char *formula, const logit_options_t *options,
                              lg_thread_pool_t *pool, logit_dataset_t **out);

/* Only the columns that it would read. */
logit_status_t lg_csv_frame(lg_csv_t *csv, const char *formula, const logit_options_t *options,
                            lg_thread_pool_t *pool, logit_frame_t **out);

void lg_csv_close(lg_csv_t *csv);

#endif
