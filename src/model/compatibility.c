#include "model/compatibility.h"

#include "data/dataset.h"

#define DESCENT LG_USES_GD, LG_USES_SGD
#define NOT_LOGIT LG_USES_POISSON, LG_USES_OTHER_LINK
#define RESAMPLING LG_USES_CV, LG_USES_BOOTSTRAP
#define MATCHED LG_USES_MATCHED_SETS
#define MIXED LG_USES_RANDOM_INTERCEPTS
#define POLYTOMOUS LG_USES_MULTINOMIAL, LG_USES_ORDINAL
#define POOLED LG_USES_IMPUTE, LG_USES_GIVEN_COPIES
#define NO_SAMPLED_LIKELIHOOD(what)                                                                \
    "sampling weights leave no likelihood for " what "; if the weights count people, set option "  \
    "'weight_kind' to frequency"
#define PENALTY_HAS_NO_ERRORS                                                                      \
    "option '%s' does not go with a penalty, which leaves no standard errors or intervals; drop "  \
    "one of the two"
#define DESCENT_HAS_NO_ERRORS                                                                      \
    "option '%s' needs the solver newton: gd and sgd give no standard errors or intervals"
#define FIRTH_HAS_NO_SANDWICH                                                                      \
    "option '%s' does not go with Firth's method: where that is needed, residuals are too small "  \
    "for a sandwich; drop one of the two"
#define SANDWICH_OF_TRIALS "a robust covariance with trials" LG_NEEDS_ALL_ROWS
#define POOLED_FIRTH_HAS_NO_ERRORS                                                                 \
    "option '%s' has no effect: Firth's method has no standard errors or intervals after "         \
    "imputation"
#define CLUSTERED_FIRTH_HAS_NO_ERRORS                                                              \
    "option '%s' has no effect: Firth's method with clusters has no standard errors or intervals"

/* In resampling, clusters also keep rows together, and the bootstrap's own intervals have a level.
 * So there those two options do not need standard errors. */
/* clang-format off */
const lg_rule_t lg_rules[] = {
    /* Outcomes with several levels. */
    {{LG_USES_TRIALS}, {POLYTOMOUS}, .message = LG_LEVELS_TAKE_NO_TRIALS},
    {{POLYTOMOUS}, {LG_USES_REMOTE_ROWS}, .message = "a multinomial or ordinal model" LG_NEEDS_ALL_ROWS},
    {{MATCHED, MIXED}, {POLYTOMOUS},
     .message = "a grouping in the formula is only for a binary outcome; allow for the groups with "
                "option 'cluster' instead"},
    {{LG_USES_CORRELATION, LG_USES_FIRTH, LG_USES_LIMIT}, {POLYTOMOUS},
     .message = "option '%s' is only for a binary outcome"},
    {{LG_USES_ONE_RISK, LG_USES_SHRINKAGE}, {POLYTOMOUS},
     .message = "option '%s' is only for a binary outcome, which has one risk for each row"},
    {{DESCENT}, {POLYTOMOUS}, .message = "gd and sgd are only for a binary outcome; drop option '%s'"},
    {{LG_USES_OTHER_LINK}, {LG_USES_MULTINOMIAL},
     .message = "the family multinomial has the logit link; drop option '%s'"},
    {{LG_USES_OFFSET}, {LG_USES_MULTINOMIAL},
     .message = "a multinomial model takes no offset, as one value a row cannot serve every level"},
    {{LG_USES_NO_INTERCEPT}, {LG_USES_ORDINAL},
     .message = "an ordinal model's thresholds are its intercepts, and cannot be dropped"},
    {{LG_USES_PENALTY, LG_USES_PATH, LG_USES_TUNING}, {LG_USES_ORDINAL},
     .message = "an ordinal model takes no penalty; the family multinomial does"},

    /* Rows that are streamed, or in partitions. */
    {{LG_USES_CLUSTERS, LG_USES_TIMES, LG_USES_SURVEY}, {LG_USES_REMOTE_ROWS},
     .message = "option '%s'" LG_NEEDS_ALL_ROWS},
    {{MATCHED, MIXED}, {LG_USES_REMOTE_ROWS},
     .message = "a grouping in the formula" LG_NEEDS_ALL_ROWS},
    {{POOLED}, {LG_USES_REMOTE_ROWS}, .message = "option '%s'" LG_NEEDS_ALL_ROWS},
    {{LG_USES_CV}, {LG_USES_REMOTE_ROWS}, .message = "cross-validation" LG_NEEDS_ALL_ROWS},
    {{LG_USES_BOOTSTRAP}, {LG_USES_REMOTE_ROWS}, .message = "the bootstrap" LG_NEEDS_ALL_ROWS},
    {{DESCENT}, {LG_USES_REMOTE_ROWS},
     .message = "gradient descent (option '%s')" LG_NEEDS_ALL_ROWS},
    {{LG_USES_FIRTH}, {LG_USES_REMOTE_ROWS}, .message = "Firth's method" LG_NEEDS_ALL_ROWS},
    {{LG_USES_LIMIT}, {LG_USES_REMOTE_ROWS}, .message = "option '%s'" LG_NEEDS_ALL_ROWS},
    {{LG_USES_PROFILE}, {LG_USES_REMOTE_ROWS}, .message = "a profile interval" LG_NEEDS_ALL_ROWS},
    {{LG_USES_HC3}, {LG_USES_REMOTE_ROWS}, .message = "HC3" LG_NEEDS_ALL_ROWS},

    /* Matched sets. */
    {{NOT_LOGIT}, {MATCHED},
     .message = "only the logit link lets matched sets be conditioned on; drop option '%s'"},
    {{LG_USES_FIRTH, LG_USES_LIMIT, DESCENT}, {MATCHED},
     .message = "option '%s' is not available for matched sets"},
    {{LG_USES_RISKS, LG_USES_ONE_RISK, LG_USES_SHRINKAGE}, {MATCHED},
     .message = "option '%s' needs absolute risks, and conditional logistic regression gives none"},
    {{LG_USES_CLUSTERS, LG_USES_COV}, {MATCHED},
     .message = "option '%s' does not go with matched sets, whose errors come from the "
                "conditional likelihood; that already allows for whatever a set shares"},
    {{LG_USES_WHOLE_ROWS}, {MATCHED},
     .message = "option '%s' has no effect with matched sets, which are resampled whole"},
    {{LG_USES_IMPUTE}, {MATCHED}, .message = LG_SETS_ARE_NOT_IMPUTED},

    /* Random intercepts. */
    {{NOT_LOGIT}, {MIXED},
     .message = "a random intercept is only for the logit link; drop option '%s', or allow for the "
                "groups with option 'cluster' instead"},
    {{LG_USES_FIRTH, LG_USES_LIMIT, DESCENT}, {MIXED},
     .message = "option '%s' is not available with a random intercept"},
    {{LG_USES_SHRINKAGE}, {MIXED},
     .message = "option '%s' recalibrates, which a model with a random intercept cannot be"},
    {{LG_USES_PENALTY, LG_USES_PATH, LG_USES_TUNING}, {MIXED},
     .message = "a penalty is not available with a random intercept"},
    {{LG_USES_CLUSTERS, LG_USES_COV}, {MIXED},
     .message = "option '%s' does not go with a random intercept, whose likelihood already allows "
                "for the groups; use one of the two"},
    {{LG_USES_WHOLE_ROWS}, {MIXED},
     .message = "option '%s' has no effect with a random intercept, whose groups are resampled "
                "whole"},
    {{LG_USES_GROUP_EFFECTS}, .unless = {MIXED},
     .message = "option '%s' needs a random intercept, such as (1 | centre)"},
    {{LG_USES_GROUP_EFFECTS}, {POOLED},
     .message = "option '%s' is not available after imputation, whose predictions are averaged "
                "over groups"},
    {{LG_USES_GROUP_EFFECTS}, {RESAMPLING},
     .message = "option '%s' has no effect in validation, which scores every group as a new one"},

    /* Working correlations. */
    {{LG_USES_CORRELATION}, {MATCHED, MIXED},
     .message = "option '%s' and a grouping in the formula are two models of the same rows; use one"},
    {{LG_USES_CORRELATION}, .unless = {LG_USES_CLUSTERS},
     .message = "option '%s' needs option 'cluster', to say which rows are correlated"},
    {{LG_USES_AR1}, .unless = {LG_USES_TIMES},
     .message = "the correlation ar1 needs option 'time', to say how far apart rows are"},
    {{LG_USES_TIMES}, .unless = {LG_USES_AR1},
     .message = "option '%s' has no effect unless option 'correlation' is ar1"},
    {{LG_USES_WEIGHTS, LG_USES_TRIALS}, {LG_USES_AR1},
     .message = "option '%s' does not go with the correlation ar1, which needs one observation at "
                "each time; set option 'correlation' to exchangeable, or drop it"},
    {{LG_USES_FIRTH, LG_USES_PENALTY, DESCENT}, {LG_USES_CORRELATION},
     .message = "option '%s' needs a likelihood, and GEE has none; drop it, or option 'correlation'"},
    {{LG_USES_LIMIT}, {LG_USES_CORRELATION},
     .message = "option '%s' is not available with a working correlation"},

    /* Survey designs. */
    {{LG_USES_SURVEY}, {MATCHED, MIXED, LG_USES_FIRTH, LG_USES_PROFILE},
     .message = "option '%s' makes the rows a survey sample, which has no likelihood for matched "
                "sets, a random intercept, Firth's method or profile intervals"},
    {{LG_USES_COV}, {LG_USES_SURVEY},
     .message = "option '%s' does not go with a survey design, whose errors are linearised"},
    {{LG_USES_WHOLE_ROWS}, {LG_USES_SURVEY},
     .message = "option '%s' has no effect with a survey design, whose units are resampled whole"},
    {{LG_USES_MONITORING}, {LG_USES_SURVEY},
     .message = "validation rows cannot join a survey design"},
    {{LG_USES_STRATA}, {LG_USES_PENALTY, LG_USES_PATH, DESCENT}, .unless = {RESAMPLING},
     .message = "option '%s' has no effect with a penalty, gd or sgd, which give no standard "
                "errors; drop it"},

    /* Imputed copies. */
    {{LG_USES_IMPUTE}, {LG_USES_GIVEN_COPIES},
     .message = "option '%s' makes copies, and option 'imputation' takes those made elsewhere; "
                "give one"},
    {{LG_USES_IMPUTE}, {LG_USES_FREQUENCIES},
     .message = "option '%s' does not go with frequency weights, as one draw would stand for many "
                "people; give each person a row or, if these are sampling weights, set option "
                "'weight_kind' to sampling"},
    {{LG_USES_IMPUTE}, {LG_USES_TRIALS},
     .message = "option '%s' does not go with trials, as one draw would stand for many people; "
                "give each person a row"},
    {{LG_USES_GIVEN_COPIES}, {RESAMPLING},
     .message = "copies from option '%s' were imputed with the held-out outcomes, and would "
                "flatter the model; give the incomplete data, with option 'impute'"},
    {{POOLED}, {DESCENT}, .message = "option '%s' needs the solver newton"},
    {{LG_USES_CI}, {LG_USES_FIRTH}, {POOLED}, .message = POOLED_FIRTH_HAS_NO_ERRORS},
    {{LG_USES_LEVEL}, {LG_USES_FIRTH}, {POOLED}, {LG_USES_BOOTSTRAP}, POOLED_FIRTH_HAS_NO_ERRORS},
    {{POOLED}, {LG_USES_PROFILE},
     .message = "option '%s' pools by Rubin's rules, which give Wald intervals; drop option 'ci'"},
    {{POOLED}, {LG_USES_LIMIT},
     .message = "option '%s' averages the copies' estimates, so they must be finite; drop option "
                "'separation', and merge the levels that have one outcome"},

    /* Families and links. */
    {{LG_USES_LOG_LINK}, .unless = {LG_USES_POISSON},
     .message = "a binomial model with the log link often has its maximum where a risk is 1; for "
                "risk ratios, set option 'family' to poisson"},
    {{LG_USES_BINOMIAL_LINK}, {LG_USES_POISSON},
     .message = "the family poisson has the log link; drop option '%s'"},
    {{NOT_LOGIT}, {LG_USES_FIRTH},
     .message = "Firth's method is only for the logit link; drop option '%s', or use a penalty "
                "(option 'lambda')"},
    {{NOT_LOGIT}, {DESCENT},
     .message = "gd and sgd are only for the logit link; drop option '%s', or use the solver "
                "newton"},
    {{NOT_LOGIT}, {LG_USES_LIMIT},
     .message = "option 'separation' is only for the logit link; drop option '%s', or merge the "
                "levels that have one outcome with others"},
    {{LG_USES_POISSON}, {LG_USES_PROFILE},
     .message = "the family poisson does not go with profile intervals: they trust the likelihood, "
                "and a binary outcome is not Poisson; drop option 'ci'"},

    /* Paths, and choosing a penalty. */
    {{LG_USES_CLUSTERS}, {LG_USES_PATH},
     .message = "option '%s' has no effect on a path, which has neither standard errors nor "
                "folds; drop it, or cross-validate"},
    {{LG_SETS_SINGLE_FIT}, {LG_USES_TUNING},
     .message = "option '%s' is for a single fit, not for choosing among penalties"},
    {{LG_SETS_TUNING}, .unless = {LG_USES_TUNING},
     .message = "option '%s' is for choosing a penalty: give option 'alpha' without a strength, "
                "or a grid in option 'lambdas' or 'Cs'"},
    {{LG_SETS_FOLDS}, .unless = {LG_USES_CV, LG_USES_TUNING},
     .message = "option '%s' has no effect unless a penalty is chosen"},

    /* Gradient descent. */
    {{LG_SETS_SGD}, .unless = {LG_USES_SGD}, .message = "option '%s' needs the solver sgd"},
    {{LG_SETS_DESCENT}, .unless = {DESCENT}, .message = "option '%s' needs the solver gd or sgd"},
    {{LG_USES_MONITORING}, .unless = {DESCENT},
     .message = "validation data needs the solver gd or sgd; to score any other model on new "
                "rows, evaluate it"},
    {{LG_USES_FIRTH}, {DESCENT}, .message = "Firth's method needs the solver newton"},
    {{LG_USES_L1}, {DESCENT},
     .message = "gd and sgd take only a ridge penalty, since gradient steps give no exact zeros; "
                "leave option 'alpha' at 0, or use the solver newton"},
    {{LG_USES_TOLERANCE}, {DESCENT},
     .message = "option '%s' needs the solver newton: gd and sgd do not reach the optimum"},
    {{LG_USES_CI, LG_USES_COV}, {DESCENT}, .message = DESCENT_HAS_NO_ERRORS},
    {{LG_USES_LEVEL}, {DESCENT}, .unless = {LG_USES_BOOTSTRAP}, .message = DESCENT_HAS_NO_ERRORS},
    {{LG_USES_CLUSTERS}, {DESCENT}, .unless = {RESAMPLING}, .message = DESCENT_HAS_NO_ERRORS},

    /* Penalties. */
    {{LG_USES_LAMBDA}, {LG_USES_C},
     .message = "options 'lambda' and 'C' both set the penalty's strength; give one"},
    {{LG_USES_PENALTY}, {LG_USES_FIRTH},
     .message = "Firth's method is a penalty of its own; drop it, or option '%s'"},
    {{LG_SETS_PENALTY}, .unless = {LG_USES_LAMBDA, LG_USES_C, LG_USES_PATH, LG_USES_TUNING},
     .message = "option '%s' needs a penalty: give option 'lambda' or 'C'"},
    {{LG_USES_CI, LG_USES_COV}, {LG_USES_PENALTY}, .message = PENALTY_HAS_NO_ERRORS},
    {{LG_USES_LEVEL}, {LG_USES_PENALTY, LG_USES_TUNING}, .unless = {LG_USES_BOOTSTRAP},
     .message = PENALTY_HAS_NO_ERRORS},
    {{LG_USES_CLUSTERS}, {LG_USES_PENALTY}, .unless = {RESAMPLING},
     .message = PENALTY_HAS_NO_ERRORS},
    {{LG_USES_LIMIT}, {LG_USES_FIRTH, LG_USES_PENALTY, DESCENT},
     .message = "option '%s' has no effect with Firth's method, a penalty, gd or sgd, whose "
                "estimates are finite"},

    /* Firth's method and profiles, which trust the likelihood, and sandwiches, which do not. */
    {{LG_USES_FLIC}, {LG_USES_NO_INTERCEPT},
     .message = "option '%s' refits the intercept, but the model has none"},
    {{LG_USES_CLUSTERS}, {LG_USES_FIRTH}, .unless = {RESAMPLING}, .message = FIRTH_HAS_NO_SANDWICH},
    {{LG_USES_COV}, {LG_USES_FIRTH}, .message = FIRTH_HAS_NO_SANDWICH},
    {{LG_USES_CI}, {LG_USES_FIRTH}, {LG_USES_CLUSTERS}, .message = CLUSTERED_FIRTH_HAS_NO_ERRORS},
    {{LG_USES_LEVEL}, {LG_USES_FIRTH}, {LG_USES_CLUSTERS}, {LG_USES_BOOTSTRAP},
     CLUSTERED_FIRTH_HAS_NO_ERRORS},
    {{LG_USES_CLUSTERS, LG_USES_COV}, {LG_USES_PROFILE},
     .message = "option '%s' does not go with profile intervals, which trust the likelihood; "
                "drop one of the two"},
    {{LG_USES_HC3}, {LG_USES_CLUSTERS},
     .message = "with clusters, option '%s' must be jackknife, which is their HC3, or hc0 or hc1"},
    {{LG_USES_JACKKNIFE}, .unless = {LG_USES_CLUSTERS},
     .message = "the jackknife needs option 'cluster'; for single rows, set option 'cov' to hc3"},

    /* Estimates alone. */
    {{LG_USES_CI, LG_USES_LEVEL, LG_USES_CLUSTERS, LG_USES_SURVEY}, {LG_USES_NO_COV},
     .message = "option '%s' is for standard errors or intervals, and cov none leaves none"},
    {{LG_USES_FIRTH, LG_USES_LIMIT, POOLED}, {LG_USES_NO_COV},
     .message = "option '%s' needs the covariance; drop option 'cov'"},
    {{LG_USES_NO_COV}, {MIXED}, .message = "option '%s' cannot be none with a random intercept"},
    {{LG_USES_NO_COV}, {RESAMPLING},
     .message = "option '%s' cannot be none in cross-validation, the bootstrap or a report; drop it"},

    /* Resampling. */
    {{LG_USES_WHOLE_ROWS}, {LG_USES_CLUSTERS},
     .message = "option '%s' has no effect with clusters"},
    {{LG_USES_WHOLE_ROWS}, .unless = {LG_USES_WEIGHTS, LG_USES_TRIALS},
     .message = "option '%s' has no effect without weights or trials"},
    {{LG_USES_SHRINKAGE}, {LG_USES_NO_INTERCEPT, LG_USES_OFFSET},
     .message = "option '%s' needs an intercept to refit, and no offset, which it could not "
                "shrink; use a ridge penalty instead"},

    /* Selection, and internal-external validation. */
    {{LG_SETS_SELECTION}, .unless = {LG_USES_SELECTION},
     .message = "option '%s' has no effect without option 'select'"},
    {{LG_USES_SELECTION, LG_USES_CENTRES}, {LG_USES_MATRIX},
     .message = "option '%s' needs a formula that the library codes, and its data"},
    {{LG_USES_SELECTION}, {LG_USES_REMOTE_ROWS}, .message = "option '%s'" LG_NEEDS_ALL_ROWS},
    {{LG_USES_FIRTH, LG_USES_PENALTY, LG_USES_POISSON, LG_USES_CORRELATION}, {LG_USES_SELECTION},
     .message = "option '%s' leaves no AIC to select by; a lasso (alpha 1) selects without one"},
    {{DESCENT, LG_USES_LIMIT, LG_USES_NO_INTERCEPT}, {LG_USES_SELECTION},
     .message = "option '%s' does not go with option 'select'"},
    {{LG_USES_SELECTION}, {MIXED}, .message = "option '%s' does not go with a random intercept"},
    {{LG_USES_SELECTION}, {LG_USES_CLUSTERS},
     .message = "option '%s' goes by the AIC, which is for independent rows, and these are in clusters"},
    {{LG_USES_CI, LG_USES_COV}, {LG_USES_SELECTION},
     .message = "option '%s' has no effect: selection leaves no valid standard errors or intervals"},
    {{LG_USES_CENTRES}, {POLYTOMOUS, MATCHED},
     .message = "option '%s' is only for a model that gives one risk for each row"},
    {{LG_USES_CENTRES}, {LG_USES_SURVEY},
     .message = "option '%s' does not go with a survey design, which a centre's rows would lose"},

    /* These come last, as they may be known only once the rows have been read. */
    {{LG_USES_SAMPLING}, {MATCHED}, .message = NO_SAMPLED_LIKELIHOOD("matched sets")},
    {{LG_USES_SAMPLING}, {MIXED}, .message = NO_SAMPLED_LIKELIHOOD("a random intercept")},
    {{LG_USES_CORRELATION}, {LG_USES_SAMPLING},
     .message = "option '%s' does not go with sampling weights; drop it, as design-based errors "
                "already allow for the clusters"},
    {{LG_USES_SAMPLING}, {LG_USES_SELECTION}, .message = NO_SAMPLED_LIKELIHOOD("selection by AIC")},
    {{LG_USES_SAMPLING}, {LG_USES_FIRTH}, .message = NO_SAMPLED_LIKELIHOOD("Firth's method")},
    {{LG_USES_SAMPLING}, {LG_USES_PROFILE}, .message = NO_SAMPLED_LIKELIHOOD("profile intervals")},
    {{LG_USES_SAMPLING}, {LG_USES_LEARNT_SCALE}, {LG_USES_REMOTE_ROWS},
     .message = "learning a scale() under sampling weights" LG_NEEDS_ALL_ROWS},
    {{LG_USES_SAMPLING}, {LG_USES_TRIALS}, {LG_USES_REMOTE_ROWS}, {LG_USES_PENALTY, LG_USES_PATH},
     SANDWICH_OF_TRIALS},
    {{LG_USES_COV}, {LG_USES_TRIALS}, {LG_USES_REMOTE_ROWS}, {LG_USES_POISSON}, SANDWICH_OF_TRIALS},
};
/* clang-format on */

const int lg_n_rules = LG_COUNT(lg_rules);

/* The option of the first of them that is made, or NULL. */
static const char *first_made(const lg_choices_t *choices, const lg_alternatives_t alternatives)
{
    for (int k = 0; k < LG_MAX_ALTERNATIVES; k++)
        if (choices->option[alternatives[k]]) return choices->option[alternatives[k]];
    return NULL;
}

const lg_rule_t *lg_broken_rule(const lg_choices_t *choices)
{
    for (const lg_rule_t *rule = lg_rules; rule < lg_rules + lg_n_rules; rule++)
        if (first_made(choices, rule->choice) &&
            (!*rule->with || first_made(choices, rule->with)) &&
            (!*rule->also || first_made(choices, rule->also)) && !first_made(choices, rule->unless))
            return rule;
    return NULL;
}

logit_status_t lg_check_choices(const lg_choices_t *choices)
{
    const lg_rule_t *rule = lg_broken_rule(choices);
    return rule ? lg_fail(LOGIT_ERR_BAD_OPTION, rule->message, first_made(choices, rule->choice))
                : LOGIT_OK;
}
