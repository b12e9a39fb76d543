/* Which choices go together in a fit. One table gives the refusals; tests/test_compatibility.c
 * tries every pair against it, and writes it out in docs/combinations.md. */
#ifndef LG_MODEL_COMPATIBILITY_H
#define LG_MODEL_COMPATIBILITY_H

#include "base/status.h"

typedef enum {
    LG_NO_CHOICE,

    /* The task. With none of these, it is one fit. */
    LG_USES_PATH,
    LG_USES_CV,
    LG_USES_BOOTSTRAP,
    LG_USES_TUNING, /* cross-validation or the bootstrap chooses the penalty */
    LG_USES_MONITORING,
    LG_USES_CENTRES,
    LG_USES_RISKS,    /* resampling is asked for something that needs them */
    LG_USES_ONE_RISK, /* or for something that needs one risk for each row */

    /* The family and its link. */
    LG_USES_POISSON,
    LG_USES_MULTINOMIAL,
    LG_USES_ORDINAL,
    LG_USES_LOG_LINK,
    LG_USES_BINOMIAL_LINK, /* stated, even if it is the logit */
    LG_USES_OTHER_LINK,    /* probit or cloglog */

    /* The estimator, and its solver. */
    LG_USES_FIRTH, /* FLIC too */
    LG_USES_FLIC,
    LG_USES_LIMIT,
    LG_USES_PENALTY, /* of a given strength, above 0 */
    LG_USES_LAMBDA,
    LG_USES_C,
    LG_USES_L1,
    LG_USES_TOLERANCE,
    LG_USES_GD,
    LG_USES_SGD,
    LG_USES_NO_INTERCEPT,
    LG_USES_SHRINKAGE,
    LG_USES_SELECTION,

    /* Standard errors and intervals. */
    LG_USES_CI,
    LG_USES_PROFILE,
    LG_USES_LEVEL,
    LG_USES_COV, /* a robust one */
    LG_USES_NO_COV,
    LG_USES_HC3,
    LG_USES_JACKKNIFE,

    /* The rows. */
    LG_USES_MATRIX, /* they have no formula */
    LG_USES_WEIGHTS,
    LG_USES_SAMPLING,
    LG_USES_CLUSTERS,
    LG_USES_SURVEY, /* strata, a population correction or a domain */
    LG_USES_STRATA,
    LG_USES_MATCHED_SETS,
    LG_USES_RANDOM_INTERCEPTS,
    LG_USES_GROUP_EFFECTS,
    LG_USES_CORRELATION,
    LG_USES_AR1,
    LG_USES_TIMES,
    LG_USES_TRIALS,
    LG_USES_OFFSET,
    LG_USES_WHOLE_ROWS,
    LG_USES_REMOTE_ROWS,
    LG_USES_LEARNT_SCALE,
    LG_USES_IMPUTE,
    LG_USES_GIVEN_COPIES, /* imputed elsewhere */
    LG_USES_FREQUENCIES,  /* noted only of imputed rows, whose design knows its weights' kind */

    /* Any option that only has a meaning for one method. */
    LG_SETS_SINGLE_FIT,
    LG_SETS_PENALTY,
    LG_SETS_SELECTION,
    LG_SETS_DESCENT,
    LG_SETS_SGD,
    LG_SETS_TUNING,
    LG_SETS_FOLDS,

    LG_N_CHOICES
} lg_choice_t;

/* For each choice that is made, the name of the option that made it, or "" if none did. The others
 * are NULL. */
typedef struct lg_choices {
    const char *option[LG_N_CHOICES];
} lg_choices_t;

enum { LG_MAX_ALTERNATIVES = 4 };

/* Any one of these. The unused places are LG_NO_CHOICE. */
typedef lg_choice_t lg_alternatives_t[LG_MAX_ALTERNATIVES];

/* It refuses `choice` together with `with` and `also`, either of which may be empty. */
typedef struct lg_rule {
    lg_alternatives_t choice, with, also, unless;
    const char *message; /* any %s is the option that made `choice` */
} lg_rule_t;

extern const lg_rule_t lg_rules[];
extern const int lg_n_rules;

/* The first rule that the choices break, or NULL. */
const lg_rule_t *lg_broken_rule(const lg_choices_t *choices);

/* Fails with that rule's message. */
logit_status_t lg_check_choices(const lg_choices_t *choices);

#endif
