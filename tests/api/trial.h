/* Making one of the calls in calls.def, perhaps with one argument spoilt, and reading its answer.
 */
#ifndef TRIAL_H
#define TRIAL_H

#include "api/world.h"

typedef struct trial trial_t;

typedef struct call {
    const char *function;
    const char *options; /* "name=value name=value" */
    int line;
    logit_status_t (*make)(world_t *w, trial_t *t);
} call_t;

extern const call_t calls[];
extern const int n_calls;

struct trial {
    const call_t *call;
    world_t *world;

    /* Each way to spoil an argument has a number, from 1. The caller chooses one, or 0. */
    int spoil, ways_seen;
    const char *spoilt; /* the argument, or NULL if there was no such way */
    bool must_fail;

    logit_options_t *options;
    int n_reports; /* of progress; not atomic, since only the calling thread may report */
    logit_dataset_t *own_data; /* for setters, as are the next two */
    logit_frame_t *own_frame;
    logit_model_t *own_model;
    char file[PATH_SIZE]; /* where a call may write; it starts with other text */

    logit_options_t *new_options;
    logit_dataset_t *data;
    logit_frame_t *frame;
    logit_model_t *model;
    logit_path_t *paths[2];
    logit_result_t *result;
    logit_scorer_t *scorer;
    logit_table_t *table;
    char *text, *bytes;
    int64_t size;
    int flag;
    double *numbers; /* the room that any array of answers needs */
};

/* Prepares everything, so that trial_run() allocates only what the library does. */
trial_t *trial_new(world_t *world, const call_t *call, int threads);

/* After a failure, it asserts that there is a message, no handle, and the file as it was. */
logit_status_t trial_run(trial_t *trial);

/* A hash of all that the call gave. */
uint64_t trial_digest(trial_t *trial);
void trial_free(trial_t *trial);

/* The digest of a call that must succeed. */
uint64_t answer_of(world_t *world, const call_t *call, int threads);

#define assert_trial(trial, condition, what)                                                       \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("calls.def:%d: %s %s (spoilt: %s; last error: %s)", (trial)->call->line,  \
                         (trial)->call->function, what, (trial)->spoilt ? (trial)->spoilt : "no",  \
                         logit_last_error());                                                      \
    } while (0)

#endif
