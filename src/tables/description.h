/* One column, in one group of people. */
#ifndef LG_TABLES_DESCRIPTION_H
#define LG_TABLES_DESCRIPTION_H

#include "data/formula/design.h"
#include "tables/headcount.h"

typedef struct lg_group {
    const logit_frame_t *frame; /* NULL if there is no such group, or it has only a `record` */
    lg_counted_rows_t rows;
    lg_outcome_class_t class;
    lg_headcount_t count;
    bool hidden; /* too few, or another part is */
    const char *heading;
    const lg_design_t *record; /* whose case mix stands for rows that are not at hand */
} lg_group_t;

static inline bool lg_group_exists(const lg_group_t *group)
{
    return group->frame || group->record;
}

/* What is not known is NaN, and an `observed` count of 0. */
typedef struct lg_description {
    lg_headcount_t observed, missing;
    double mean, sd, skewness, quartiles[3];
    bool whole_numbers;
    int64_t n_levels;
    const char *const *levels;
    lg_headcount_t *counts; /* at each level */
} lg_description_t;

/* `arena` is used only `by_level`. */
logit_status_t lg_describe_column(const lg_group_t *group, const char *name, bool by_level,
                                  lg_arena_t *arena, lg_description_t *out);

lg_headcount_t lg_count_at(const lg_description_t *description, const char *level);

/* The absolute standardised difference of the means, or of the levels' shares. */
double lg_standardised_difference(const lg_description_t *a, const lg_description_t *b);

#endif
