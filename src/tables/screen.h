/* Screening: one model for each candidate. */
#ifndef LG_TABLES_SCREEN_H
#define LG_TABLES_SCREEN_H

#include "base/result.h"
#include "base/thread_pool.h"
#include "data/formula/design.h"
#include "model/spec.h"
#include "model/summary/summary.h"
#include "tables/screen_start.h"

typedef enum {
    LG_ESTIMATED,
    LG_CONSTANT,
    LG_ALIASED,
    LG_SEPARATED,
    LG_NOT_CONVERGED,
    LG_REFUSED,
    LG_N_VERDICTS
} lg_verdict_t;

typedef struct lg_screened_term {
    const char *name;
    lg_inference_t inference;
} lg_screened_term_t;

typedef struct lg_candidate {
    const char *text;
    const lg_series_t *series; /* NULL for an expression */
    bool is_finite;            /* it is numbers, with none missing */
    lg_verdict_t verdict;
    const char *reason; /* of a refusal */
    double n, df, p_value, q_value;
    int64_t n_terms;
    lg_screened_term_t *terms;
} lg_candidate_t;

typedef struct lg_screen {
    const char *formula;
    logit_options_t *options;
    lg_thread_pool_t *pool;
    logit_frame_t *frame;
    int64_t n_candidates;
    lg_candidate_t *candidates;

    /* Of the formula alone. */
    logit_need_t *needs; /* of each of the frame's columns */
    int64_t n_needed, *needed;
    logit_dataset_t *base;
    lg_hash_map_t base_names;
    lg_fit_spec_t spec;
    logit_model_t *model; /* NULL if it has no coefficient, or gives no start for the others */
    lg_fitted_base_t fitted;

    lg_arena_t arena, arenas[LG_MAX_THREADS];
} lg_screen_t;

/* The dataset of the formula with a candidate, or of it alone if that is NULL. */
logit_status_t lg_screen_dataset(const lg_screen_t *screen, const lg_candidate_t *candidate,
                                 logit_dataset_t **out);

/* Whether an item of the option "reference" is for a variable that some terms name. */
bool lg_sets_reference_in(const char *item, const char *terms);

/* Fits one candidate. It fails only for what would stop them all. */
lg_task_t lg_screen_candidate;

/* Once they are all fitted. */
logit_status_t lg_summarize_screen(lg_screen_t *screen, logit_result_t *result);

#endif
