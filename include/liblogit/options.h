/* Options, set by name. Wherever a function takes them, NULL selects the defaults. */
#ifndef LIBLOGIT_OPTIONS_H
#define LIBLOGIT_OPTIONS_H

#include <liblogit/option_names.h>
#include <liblogit/result.h>

typedef struct logit_options logit_options_t;

/**
 * Told how far a long call has come, on the calling thread and at most 20 times a second.
 *
 * @param stage     What is being done, such as "fitting".
 * @param fraction  From 0 to 1, or NaN if the end is not known.
 * @return 0 to go on. Any other value ends the call with LOGIT_ERR_CANCELLED.
 */
typedef int logit_progress_t(void *context, const char *stage, double fraction);

/** Makes a set of options, all at their defaults. Release it with logit_options_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_new(logit_options_t **out);

/** Releases a set of options. Nothing that was made with it still needs it. */
LOGIT_API void logit_options_free(logit_options_t *options);

/**
 * Sets any option from text, which is copied: "0.9", "true", "profile", or "0.1,0.2" for a list.
 * In a list, a backslash before a comma keeps that comma in its item.
 * @return LOGIT_ERR_BAD_OPTION for an unknown name or a value out of range.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_set(logit_options_t *options, const char *name,
                                                         const char *value);

/** Sets a number, an integer or a flag (0 or 1). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_set_number(logit_options_t *options,
                                                                const char *name, double value);

/** Sets a list of numbers, which is copied. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_set_numbers(logit_options_t *options,
                                                                 const char *name, int64_t count,
                                                                 const double *values);

/** Sets a list of names, which is copied. Unlike logit_options_set(), it keeps commas. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_set_names(logit_options_t *options,
                                                               const char *name, int64_t count,
                                                               const char *const *values);

/** The same, but they follow any that the list has already. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_add_names(logit_options_t *options,
                                                               const char *name, int64_t count,
                                                               const char *const *values);

/**
 * Gives the contents of a CSV file, which a call with these options then takes in place of the file
 * at `path`. So a caller can read other formats, and messages still have the file's name.
 *
 * @param bytes     Borrowed while the options are in use. The path is copied.
 * @param is_plain  Not 0 if the caller wrote them as UTF-8 with commas between fields, whatever the
 *                  options say of other files; and with points, unless "decimal" is "comma".
 * @param codes     NULL, or items COLUMN=VALUE, ended by NULL, and borrowed too. The file declared
 *                  them as missing, and they are blank in the bytes. A model remembers its own.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_add_file(logit_options_t *options,
                                                              const char *path, const char *bytes,
                                                              int64_t size, int is_plain,
                                                              const char *const *codes);

/** Sets the progress callback, or removes it with NULL. `context` is passed to it unchanged. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_set_progress(logit_options_t *options,
                                                                  logit_progress_t *callback,
                                                                  void *context);

/** Makes each call wait this long before its first report of progress, so that short calls never
 * pay for a costly callback. From 0, the default, to 3600 seconds. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_set_progress_delay(logit_options_t *options,
                                                                        double seconds);

/**
 * Lets one set of options serve several calls. A function reads the options of its own steps, such
 * as "read", "design" or "fit", and refuses any other that is set. After this call, it passes over
 * those of the steps named here.
 *
 * @param steps  Separated by spaces, as in "read design fit".
 * @return LOGIT_ERR_BAD_OPTION if an option that is already set belongs to none of them.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_share(logit_options_t *options,
                                                           const char *steps);

/**
 * Lists the options of some steps, or all of them if `steps` is NULL.
 *
 * @param out  Text columns `name`, `type` (flag, integer, number, choice, text, numbers, names),
 *             `default`, `allowed`, `steps`, `help` and `subject`. Release with
 *             logit_table_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_options_describe(const char *steps,
                                                              logit_table_t **out);

#endif
