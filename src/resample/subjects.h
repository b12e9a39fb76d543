/*
 * What is resampled. A row with a weight or with trials stands for several subjects, and a fold or
 * a replicate may take some of them. So rows are seen as cells, each of subjects that are alike:
 * cell i is row i, except that with trials it is that row's events, and cell n + i its non-events.
 * A fold or a replicate is then a weight for each cell.
 */
#ifndef LG_RESAMPLE_SUBJECTS_H
#define LG_RESAMPLE_SUBJECTS_H

#include "base/random.h"
#include "base/thread_pool.h"
#include "eval/levels/scores.h"
#include "math/sort.h"
#include "model/selection.h"
#include "resample/duplicate_rows.h"
#include "resample/levels/lost_levels.h"

typedef struct lg_subjects {
    const logit_dataset_t *data;
    const lg_family_t *family;
    int64_t n_cells;
    const double *y, *weights; /* of each cell; neither is NULL */
    double total;
    bool sampled; /* the weights are sampling weights, so each row moves whole */
    double sample_events, sample_size; /* as in a model's statistics */
    /* Cells that move as one: a cluster, or a whole row. `of` is NULL if subjects move singly. */
    lg_labels_t units;
    bool correlated; /* a fit needs the clusters for its estimates, so views keep them */
    bool fractional; /* some cell's weight is not a whole number */
    /* What is sampled: each unit with any weight, or else each subject's cell. If cells hold many
     * subjects each, `drawn` is NULL, and a cell's count is drawn at once. */
    int64_t n_drawn;
    int32_t *drawn;
    lg_groups_t by_stratum; /* those units, under a survey design */
    lg_outcome_kind_t outcome_kind;
    lg_levels_t levels; /* with names; a binary outcome has none */
    int64_t middle;     /* the threshold of an ordinal outcome that is nearest its median */
} lg_subjects_t;

/*
 * Predictions for n rows are lg_eta_size() numbers: for each row its linear predictor, or if it is
 * multinomial the log risk of every level; and then any thresholds. An ordinal model's are measured
 * from its `middle` threshold, so that rows which different fits predicted can be ranked together.
 */
static inline int64_t lg_eta_width(const lg_subjects_t *subjects)
{
    return subjects->outcome_kind == LG_MULTINOMIAL ? subjects->levels.count : 1;
}

static inline int64_t lg_eta_size(const lg_subjects_t *subjects, int64_t n)
{
    const bool ordinal = subjects->outcome_kind == LG_ORDINAL;
    return n * lg_eta_width(subjects) + (ordinal ? subjects->levels.count - 1 : 0);
}

/* An ordinal outcome with so many levels that they are no classes. */
static inline bool lg_is_continuous(const lg_subjects_t *subjects)
{
    return subjects->outcome_kind == LG_ORDINAL && subjects->levels.count > LG_FEW_LEVELS;
}

/* Checks the outcomes and weights.  */
logit_status_t lg_subjects_new(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                               lg_arena_t *arena, lg_subjects_t *out);

/* Fails unless they can be sampled: frequency weights count subjects, so they must be whole. */
logit_status_t lg_subjects_check_countable(const lg_subjects_t *subjects);

static inline int64_t lg_cell_row(const lg_subjects_t *subjects, int64_t cell)
{
    return cell < subjects->data->x.n ? cell : cell - subjects->data->x.n;
}

/* Roughly how many nanoseconds it takes to fit and score one model. */
static inline double lg_refit_cost(const logit_dataset_t *data)
{
    return 1e4 + 5 * (double)data->x.n * (double)(data->x.p + 8);
}

/* A bootstrap replicate: as many subjects, or units, as there are, drawn with replacement.
 * A survey's are drawn within its strata. */
logit_status_t lg_subjects_resample(const lg_subjects_t *subjects, lg_random_t *random,
                                    lg_arena_t *arena, double **weights);

/* The dataset under some weights of its cells. Start from {0}; free it even after a failure. */
typedef struct lg_view {
    logit_dataset_t data;     /* without clusters, unless they are correlated */
    const double *weights;    /* of the cells; NULL for their own */
    logit_dataset_t *rebuilt; /* the columns, if knots or scaling were learnt again */
    lg_kept_levels_t kept;    /* of a polytomous outcome */
    lg_selected_t selected;   /* from lg_view_select() */
    lg_arena_t arena;
} lg_view_t;

/* What fits the view: the same, but for the levels of the outcome that it has lost. */
static inline lg_fit_spec_t lg_view_spec(const lg_view_t *view, const lg_fit_spec_t *spec)
{
    lg_fit_spec_t own = *spec;
    own.levels = view->data.levels;
    return own;
}

/* It borrows the weights. NULL ones give the dataset as it is. */
logit_status_t lg_view_new(const lg_subjects_t *subjects, const double *weights,
                           lg_thread_pool_t *pool, lg_view_t *out);
void lg_view_free(lg_view_t *view);

/* Leaves the view with only the terms that selection keeps on its rows. */
logit_status_t lg_view_select(lg_view_t *view, const lg_fit_spec_t *spec, lg_thread_pool_t *pool);

#endif
