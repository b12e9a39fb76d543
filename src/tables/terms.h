/* The items of options such as "each", as terms of a formula. */
#ifndef LG_TABLES_TERMS_H
#define LG_TABLES_TERMS_H

#include "base/options.h"
#include "base/text.h"
#include "io/csv/csv.h"

/* The option's items, of which any that were split at a comma inside brackets are joined again. */
logit_status_t lg_option_terms(const logit_options_t *options, lg_option_t option,
                               lg_arena_t *arena, int64_t *count, const char ***out);

/* The place of the column that an item is, or -1 if it is an expression. */
int64_t lg_column_named(const lg_names_t *header, const char *item);

/* For a frame that has been read by them already, and may lack a column that they name. */
static inline void lg_forget_missing_codes(logit_options_t *options)
{
    lg_options_unset(options, LG_OPT_missing);
    lg_options_unset(options, LG_OPT_not_missing);
}

/* The columns that a formula and the options need, or with `all` every column. The formula may be
 * NULL, or have no outcome. */
logit_status_t lg_read_named_columns(lg_csv_t *csv, const char *formula, bool all,
                                     const logit_options_t *options, logit_frame_t **out);
logit_status_t lg_read_for_tables(const char *path, const char *formula, bool all,
                                  const logit_options_t *options, logit_frame_t **out);

/* What each table does with its rows. */
typedef logit_status_t lg_tabulator_t(const logit_frame_t *frame, const char *formula,
                                      const logit_options_t *options, logit_result_t **out);

/* The same from a file. */
logit_status_t lg_tabulate_csv(lg_tabulator_t *tabulate, const char *steps, const char *path,
                               const char *formula, bool all, const logit_options_t *options,
                               logit_result_t **out);

#endif
