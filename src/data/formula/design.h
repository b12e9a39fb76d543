/*
 * Designs. A formula becomes a matrix in three separate stages:
 *
 *   formula.h   what the text means: variables and terms
 *   design.h    what is learnt from rows: levels, knots and scaling, and so the matrix's columns
 *   matrix.h    the values of those columns on the rows of any frame
 *
 * A finished design is immutable and holds no row. Datasets and models share it.
 */
#ifndef LG_DATA_FORMULA_DESIGN_H
#define LG_DATA_FORMULA_DESIGN_H

#include "base/thread_pool.h"
#include "data/formula/case_mix.h"
#include "data/formula/evaluate.h"
#include "data/formula/formula.h"
#include "data/frame/levels.h"
#include "data/frame/weights.h"

enum { LG_MAX_COLUMNS = 1000000 };

/* A term's columns: every product of one column of each variable, the first varying fastest. */
typedef struct lg_span {
    int64_t first, count;
    uint32_t omits_reference; /* bit k, if variable k is a factor with no column for level 0 */
} lg_span_t;

typedef struct lg_missing_count {
    const char *column;
    int64_t n_missing;
} lg_missing_count_t;

typedef struct lg_design {
    atomic_long owners;
    lg_formula_t formula;
    const char *offset; /* the column that the option names, or NULL */

    lg_levels_t *levels;        /* of each of the formula's variables */
    lg_transform_t *transforms; /* of each of its transforms */

    lg_outcome_kind_t outcome_kind;
    lg_levels_t outcome_levels; /* none if it is binary */

    /* Set by lg_design_lay_out(). The intercept is not a column. */
    int64_t p;
    const char **names;
    int32_t *term_of; /* each column's */
    lg_span_t *spans; /* each term's */

    /* How the training rows were read. Each text may be NULL. */
    const char *event, *non_event, *weights, *trials, *time, *cluster;
    const char *strata, *fpc, *domain, *lonely_psu, *subset;
    int64_t n_outside;            /* rows outside the domain or subset; they are not "dropped" */
    lg_weight_kind_t weight_kind; /* as stated, or as found if all the rows were at hand */
    int64_t n_absent_clusters;    /* those whose rows were all dropped */
    int64_t n_dropped, n_gaps;
    lg_missing_count_t *gaps; /* a dropped row counts in every column that it misses */
    lg_dialect_t dialect;
    int64_t n_written; /* how many of the formula's names it spells out; the rest come from '.' */
    int64_t n_left_out;
    const char **left_out; /* the row names that '.' passed over */

    lg_case_mix_t case_mix;

    const struct lg_design *base;  /* NULL, or a shared design that this one is a copy of */
    const struct lg_design *whole; /* NULL, or one with more terms, from which this one borrows */

    lg_arena_t arena;
} lg_design_t;

static inline bool lg_is_survey(const lg_design_t *design)
{
    return design && (design->strata || design->fpc || design->domain);
}

/* A design goes through these in order: new; expand; learning, or else filling in by the caller;
 * and lay_out. */
logit_status_t lg_design_new(const char *formula, lg_design_t **out);
logit_status_t lg_design_expand(lg_design_t *design, int64_t n_dot, const char *const *dot);

/* Those two steps, for the terms of another design. Release it even after a failure. */
logit_status_t lg_design_blank(const lg_design_t *old, lg_design_t **out);

/* A finished design once more, to read new rows also by a later dialect. Release it even after a
 * failure. */
logit_status_t lg_design_with_dialect(const lg_design_t *old, const lg_dialect_t *later,
                                      lg_design_t **out);

/* A finished design with only some of its terms. Release it even after a failure. */
logit_status_t lg_design_with_terms(const lg_design_t *whole, const bool *kept, lg_design_t **out);

/* Spells the formula of those terms, or of all if `kept` is NULL. */
void lg_write_formula(const lg_formula_t *formula, const bool *kept, lg_text_t *text);

/* Learns from every row whose value is present, as R does. `weights` is NULL, or repeats each of
 * the frame's rows. `transforms` receives one for each of the formula's. */
logit_status_t lg_learn_transforms(const lg_formula_t *formula, lg_scope_t scope,
                                   const double *weights, lg_thread_pool_t *pool,
                                   lg_transform_t *transforms);

/* Weighted sums of 1, d and d^2, where d = (x - center) / unit and the centre is near the mean. */
typedef struct lg_scale_sums {
    double center, unit, weight, sum, squares;
} lg_scale_sums_t;

/* Of the finite values with positive weights. */
lg_scale_sums_t lg_scale_sums_of(int64_t n, const double *x, const double *weights);
/* Start the total from {0}. */
void lg_scale_sums_add(lg_scale_sums_t *total, lg_scale_sums_t part);

/* Fills in what lg_transform_is_given() has left as NaN. */
logit_status_t lg_learn_scaling(lg_scale_sums_t moments, lg_transform_t *out);

/* Fills in a transform, if its call spells it out. */
bool lg_transform_is_given(const lg_node_t *call, lg_transform_t *out);

/* Learns from the rows that are `used`, or from all if it is NULL. Reads the option "reference". */
logit_status_t lg_learn_levels(lg_design_t *design, const lg_scope_t *scope, const bool *used,
                               const logit_options_t *options, lg_thread_pool_t *pool);

/* Its steps, for levels that were found otherwise. The first takes those that occur, sorted. */
logit_status_t lg_order_levels(const lg_variable_t *variable, lg_levels_t *levels);
logit_status_t lg_keep_levels(lg_design_t *design, int64_t variable, const lg_levels_t *levels);
logit_status_t lg_choose_references(lg_design_t *design, const logit_options_t *options);

/* Moves to the front any of a multinomial outcome's levels that the option "reference" names. */
logit_status_t lg_choose_outcome_reference(const lg_design_t *design,
                                           const logit_options_t *options, lg_levels_t *levels);

/* Sets a factor's levels if its expression spells them out, as a test or factor(x, levels) does. */
logit_status_t lg_take_given_levels(lg_design_t *design, int64_t variable);

/* The name that a factor is, up to the order of its levels; -1 for any other variable. */
int64_t lg_factor_name(const lg_design_t *design, int64_t variable);

/* The factor that is this name, or NULL. */
const lg_levels_t *lg_levels_of_name(const lg_design_t *design, int64_t name);

/* As lg_level_find(). */
int64_t lg_find_level(const lg_levels_t *levels, const char *name);

logit_status_t lg_design_lay_out(lg_design_t *design);

/* How many columns variable k of term t has in it. */
int64_t lg_design_width(const lg_design_t *design, int64_t t, int k);

/* Which column of each of its term's variables goes into a column: a level, a curve's column, or 0.
 */
void lg_design_parts(const lg_design_t *design, int64_t column, int64_t parts[LG_MAX_INTERACTION]);

/* Spells a part of variable v, as the names of columns do. */
void lg_design_write_part(const lg_design_t *design, int64_t v, int64_t part, lg_text_t *text);

/* Whether the two make the same columns from the same rows. */
bool lg_designs_agree(const lg_design_t *a, const lg_design_t *b);

/* These accept NULL, and are thread-safe. */
const lg_design_t *lg_design_retain(const lg_design_t *design);
void lg_design_release(const lg_design_t *design);

#endif
