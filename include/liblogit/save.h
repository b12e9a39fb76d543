/*
 * Saving models, tables and files. A model is JSON that keeps every double exactly and holds no
 * training row; docs/models.md has the format, which is simple enough to write by hand.
 */
#ifndef LIBLOGIT_SAVE_H
#define LIBLOGIT_SAVE_H

#include <liblogit/path.h>

/** Writes a model to a file, as logit_write_file() does. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_save(const logit_model_t *model,
                                                        const char *path);

/** Writes a model as a string. Release it with logit_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_to_json(const logit_model_t *model, char **out);

/**
 * Reads a model from a file.
 *
 * @param out  Release with logit_model_free().
 * @return LOGIT_ERR_BAD_FILE if the file is missing, damaged, inconsistent or of a newer format.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_load(const char *path, logit_model_t **out);

/** The same from `size` bytes, which need no terminator. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_from_json(const char *json, int64_t size,
                                                             logit_model_t **out);

/*
 * Packing takes a result or a path to another process whole, so that it prints, plots and predicts
 * there as it did here. It is how the wrappers serialise them.
 *
 * Unpacking gives LOGIT_ERR_BAD_FILE for bytes that are damaged, of a newer format or of the other
 * byte order. Forged ones can pass those checks, so unpack only what you trust.
 */

/** Packs a result into `size` bytes. Release them with logit_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_result_pack(const logit_result_t *result, char **out,
                                                         int64_t *size);

/** Makes a result from those bytes. Release it with logit_result_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_result_unpack(const char *bytes, int64_t size,
                                                           logit_result_t **out);

/** Packs a path into `size` bytes. Release them with logit_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_path_pack(const logit_path_t *path, char **out,
                                                       int64_t *size);

/** Makes a path from those bytes. Release it with logit_path_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_path_unpack(const char *bytes, int64_t size,
                                                         logit_path_t **out);

/**
 * Writes the text of logit_table_format() to a file, as logit_write_file() does, or to standard
 * output if `path` is "-". A long table is formatted on several threads, and more than 16 MiB of it
 * waits in a temporary file in TMPDIR until it is whole.
 *
 * @param options  Reads "threads" and the progress callback.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_table_save(const logit_table_t *table,
                                                        const char *path, logit_format_t format,
                                                        const logit_options_t *options);

/**
 * Writes a file whole or not at all: the bytes go to a new file beside it, which then takes its
 * name, its permissions and its access control list. A symbolic link is followed. A device, a pipe
 * or an open file such as /dev/stderr is written directly, and a terminal gets escapes in place of
 * control characters.
 *
 * @return LOGIT_ERR_WRITE, with the system's reason; any earlier file is then as it was.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_write_file(const char *path, const char *bytes,
                                                        int64_t size);

/**
 * Whether two paths lead to one regular file, which need not exist yet, so that writing to `path`
 * would replace `other`. That may be "-", for standard input. It is 0 if either is NULL.
 */
LOGIT_API int logit_same_file(const char *path, const char *other);

#endif
