/* What readers call variables and their levels, with units and steps. It comes from the options of
 * step "label", and from the file that one of them names. */
#ifndef LG_TABLES_CODEBOOK_H
#define LG_TABLES_CODEBOOK_H

#include "base/memory.h"
#include "base/options.h"

typedef enum { LG_LABEL, LG_LEVEL_LABEL, LG_UNIT, LG_STEP, LG_N_ENTRY_KINDS } lg_entry_kind_t;

/* Entries read "variable=text", or "variable=level=text". Of two for the same thing, the first
 * holds. Those for other variables are passed over, so that one codebook serves many analyses. */
typedef struct lg_codebook {
    int64_t counts[LG_N_ENTRY_KINDS];
    const char **entries[LG_N_ENTRY_KINDS];
} lg_codebook_t;

logit_status_t lg_codebook_read(const logit_options_t *options, lg_arena_t *arena,
                                lg_codebook_t *out);

/* These give the name, or the level, if it has no label. */
const char *lg_label_of(const lg_codebook_t *codebook, const char *name);
const char *lg_level_label(const lg_codebook_t *codebook, const char *name, const char *level);

bool lg_has_level_labels(const lg_codebook_t *codebook, const char *name);

/* NULL, and NaN, if there is none. */
const char *lg_unit_of(const lg_codebook_t *codebook, const char *name);
double lg_given_step(const lg_codebook_t *codebook, const char *name);

/* What follows "name=" in the first of some entries that starts so, or NULL. */
const char *lg_entry_for(int64_t count, const char *const *entries, const char *name);

/* Fails unless each item of the option is for one of the formula's predictors. */
struct lg_formula;
logit_status_t lg_check_entries(const logit_options_t *options, lg_option_t option,
                                const struct lg_formula *formula);

#endif
