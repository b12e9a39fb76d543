/* Reading options inside the library. The getters accept NULL options, and give the defaults. */
#ifndef LG_BASE_OPTIONS_H
#define LG_BASE_OPTIONS_H

#include "base/status.h"

#include <liblogit/options.h>

typedef enum {
#define OPTION(name, ...) LG_OPT_##name,
#include "base/options/all.def"
#undef OPTION
    LG_N_OPTIONS
} lg_option_t;

/* Fails if an option is set that belongs neither to `steps` nor to those the set is shared with.
 * Each public function that takes options starts with this. */
logit_status_t lg_options_check(const logit_options_t *options, const char *steps);

/* The first option that is set, and belongs to one of `steps` but to none of `except`; or else
 * LG_N_OPTIONS. */
lg_option_t lg_first_option(const logit_options_t *options, const char *steps, const char *except);

/* Whether the set is shared with a step, not among `steps`, that reads the option. */
bool lg_option_serves_another(const logit_options_t *options, lg_option_t option,
                              const char *steps);

/* New options that hold those of `steps`, and the progress callback, for a call that would refuse
 * the others. `options`, which may be NULL, must outlive them. */
logit_status_t lg_options_view(const logit_options_t *options, const char *steps,
                               logit_options_t **out);
void lg_options_unset(logit_options_t *options, lg_option_t option);

/* Unless `met`, fails if the option is set: it "has no effect without" `what`. */
logit_status_t lg_option_needs(const logit_options_t *options, lg_option_t option, bool met,
                               const char *what);

bool lg_option_is_set(const logit_options_t *options, lg_option_t option);
const char *lg_option_name(lg_option_t option);

bool lg_option_flag(const logit_options_t *options, lg_option_t option);
int64_t lg_option_integer(const logit_options_t *options, lg_option_t option);
/* NaN if it has no default and is not set. */
double lg_option_number(const logit_options_t *options, lg_option_t option);
/* Of a text or a choice. NULL if it has no default and is not set. */
const char *lg_option_text(const logit_options_t *options, lg_option_t option);
bool lg_option_is(const logit_options_t *options, lg_option_t option, const char *choice);
/* Lists are empty unless set. These return the length. */
int64_t lg_option_numbers(const logit_options_t *options, lg_option_t option, const double **out);
int64_t lg_option_names(const logit_options_t *options, lg_option_t option,
                        const char *const **out);

logit_progress_t *lg_options_progress(const logit_options_t *options, void **context);
double lg_options_progress_delay(const logit_options_t *options);

typedef struct lg_given_file {
    const char *path, *bytes;
    int64_t size;
    bool is_plain;
    const char *const *codes;
} lg_given_file_t;

/* What logit_options_add_file() was given for this path, or NULL. */
const lg_given_file_t *lg_options_file(const logit_options_t *options, const char *path);

#endif
