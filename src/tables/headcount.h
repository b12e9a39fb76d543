/* How many people some rows are. A sampling weight adds nobody, and a cluster may be one person. */
#ifndef LG_TABLES_HEADCOUNT_H
#define LG_TABLES_HEADCOUNT_H

#include "data/dataset.h"
#include "data/frame/weights.h"
#include "eval/sampling_units.h"

#include <math.h>

typedef enum { LG_NON_EVENTS, LG_EVENTS, LG_EVERYONE } lg_outcome_class_t;

typedef struct lg_headcount {
    double people;   /* counting trials and frequency weights */
    double weight;   /* counting sampling weights too, for means and shares */
    double clusters; /* NaN without them */
} lg_headcount_t;

/* The rows of a dataset, and how they were drawn. */
typedef struct lg_counted_rows {
    const logit_dataset_t *data;
    lg_weight_kind_t weight_kind;
    lg_domain_t clusters; /* the rows of each, if the dataset has clusters */
    /* NULL, or a level for each of the frame's rows; only those at `level` then count. */
    const int32_t *codes;
    int64_t level;
} lg_counted_rows_t;

logit_status_t lg_counted_rows_start(const logit_dataset_t *data, lg_weight_kind_t kind,
                                     lg_arena_t *arena, lg_counted_rows_t *out);

/* Of one row, without its cluster. */
static inline lg_headcount_t lg_row_headcount(const lg_counted_rows_t *rows,
                                              lg_outcome_class_t class, int64_t i)
{
    const logit_dataset_t *data = rows->data;
    const int inside = !rows->codes || rows->codes[lg_row_in_frame(data, i)] == rows->level;
    const double trials = data->trials ? data->trials[i] : 1;
    const double count = class == LG_EVERYONE ? trials
                         : class == LG_EVENTS ? data->y[i]
                                              : trials - data->y[i];
    const double weight = inside * (data->weights ? data->weights[i] : 1);
    return (lg_headcount_t){count * (rows->weight_kind == LG_SAMPLING ? weight > 0 : weight),
                            count * weight, NAN};
}

/* One count for each level. `codes` has a level for each of the frame's rows, which is negative
 * if it is missing; or is NULL for one level. */
logit_status_t lg_count_heads(const lg_counted_rows_t *rows, lg_outcome_class_t class,
                              const int32_t *codes, int64_t n_levels, lg_headcount_t *out);

/* The fewest different people that they could be. */
static inline double lg_fewest(lg_headcount_t count)
{
    return fmin(count.people, count.clusters);
}

/* Whether a count is to be withheld. */
static inline bool lg_is_under(double min_count, lg_headcount_t count)
{
    return min_count > 1 && count.people > 0 && lg_fewest(count) < min_count;
}

/* The option, or its default where people are described. */
static inline double lg_min_count(const logit_options_t *options)
{
    const double usual = 5;
    return lg_option_is_set(options, LG_OPT_min_count) ? lg_option_number(options, LG_OPT_min_count)
                                                       : usual;
}

/* What a dataset's weights are. */
lg_weight_kind_t lg_weight_kind_of(const logit_dataset_t *data, const logit_options_t *options);

/* Round numbers near some quantiles of a column, so that none is a person's exact value. The ends
 * have `min_count` people, and 2.5%, beyond them. All are NaN if that leaves no range. */
typedef struct lg_round_quantiles {
    double low, first_quartile, median, third_quartile, high;
} lg_round_quantiles_t;

logit_status_t lg_round_quantiles(const lg_counted_rows_t *rows, double min_count,
                                  const double *column, lg_round_quantiles_t *out);

#endif
