/* What each option is: its type, default, range and steps, as options/all.def lists them. */
#ifndef LG_BASE_OPTION_SPECS_H
#define LG_BASE_OPTION_SPECS_H

#include "base/options.h"

typedef enum {
    LG_A_FLAG,
    LG_AN_INTEGER,
    LG_A_NUMBER,
    LG_A_CHOICE,
    LG_A_TEXT,
    LG_SOME_NUMBERS,
    LG_SOME_NAMES
} lg_spec_type_t;

typedef struct {
    const char *name, *steps, *help, *subject;
    lg_spec_type_t type;
    double number; /* the default */
    const char *text, *choices;
    double low, high;
    bool open_low, open_high;
} lg_option_spec_t;

extern const lg_option_spec_t lg_option_specs[LG_N_OPTIONS];

static inline bool lg_spec_takes_numbers(const lg_option_spec_t *spec)
{
    return spec->type <= LG_A_NUMBER || spec->type == LG_SOME_NUMBERS;
}

static inline bool lg_spec_takes_list(const lg_option_spec_t *spec)
{
    return spec->type >= LG_SOME_NUMBERS;
}

logit_status_t lg_spec_find(const char *name, const lg_option_spec_t **out);

/* Whether one of these steps reads the option. */
bool lg_spec_belongs_to(const lg_option_spec_t *spec, const char *steps);

bool lg_spec_allows_number(const lg_option_spec_t *spec, double x);
bool lg_spec_allows_text(const lg_option_spec_t *spec, const char *text);

/* Fails, and says what the option takes instead of `value`. */
logit_status_t lg_spec_refuse(const lg_option_spec_t *spec, const char *value);

/* Does not check the range. */
logit_status_t lg_spec_parse_number(const lg_option_spec_t *spec, const char *text, double *out);

#endif
