/* Table 1: groups of people, described by their observed values. No figure tells of fewer than
 * `min_count` people. */
#ifndef LG_TABLES_BASELINE_H
#define LG_TABLES_BASELINE_H

#include "base/result.h"
#include "tables/codebook.h"
#include "tables/description.h"

/* Its columns: some parts, their whole, and a group outside that. */
enum {
    LG_FIRST_PART,
    LG_SECOND_PART,
    LG_MOST_PARTS = 20,
    LG_WHOLE = LG_MOST_PARTS,
    LG_OUTSIDE,
    LG_N_GROUPS
};

typedef struct lg_baseline {
    /* The caller sets these, and leaves the rest 0. */
    lg_group_t groups[LG_N_GROUPS];
    const logit_options_t *options; /* "median" and "mean" are read */
    const lg_codebook_t *codebook;
    double min_count;
    lg_thread_pool_t *pool; /* or NULL */

    const char *by;         /* what the parts go by, or NULL */
    logit_result_t *result; /* the caller's to release, even after a failure */
    logit_table_t *shown, *statistics, *differences;
    int n_parts;
    bool withheld; /* anything was */
} lg_baseline_t;

/* Makes the tables, as logit_describe() lists them, with the rows that count the groups. */
logit_status_t lg_baseline_start(lg_baseline_t *baseline);

logit_status_t lg_baseline_add(lg_baseline_t *baseline, const char *name, bool by_level);

/* Whether a column is shown by its levels, though no formula makes it a factor: it is text, has at
 * most two values, or has labels for all of them. */
logit_status_t lg_suits_levels(const lg_baseline_t *baseline, const char *name, bool *out);

/* Makes the parts, by a level for each of the frame's rows, from the whole. `name` is for their
 * headings, which live in `arena`. */
logit_status_t lg_baseline_part_by(lg_baseline_t *baseline, const char *name, lg_factor_t levels,
                                   lg_arena_t *arena);

/* The same by outcome. */
logit_status_t lg_baseline_part_by_outcome(lg_baseline_t *baseline);

/* Ends the result with the table, and the notes that explain it. */
void lg_baseline_finish(const lg_baseline_t *baseline);

#endif
