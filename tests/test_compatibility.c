/* Every pair of choices is fitted, or refused as the table in src/model/compatibility.c says; and
 * the manual shows that table. With UPDATE_MANUAL=1, this writes it there. */
#include "base/memory.h"
#include "model/compatibility.h"
#include "support/system.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

#define PAGE SOURCE_DIR "/docs/combinations.md"
#define MARK "<!-- tests/test_compatibility.c writes the rest of this page. -->\n"

static const char *const labels[LG_N_CHOICES] = {
    [LG_USES_PATH] = "a path",
    [LG_USES_CV] = "cross-validation",
    [LG_USES_BOOTSTRAP] = "the bootstrap",
    [LG_USES_TUNING] = "choosing a penalty",
    [LG_USES_MONITORING] = "`fit --validation`",
    [LG_USES_RISKS] = "an option of resampling that needs risks, such as `out_of_fold`",
    [LG_USES_ONE_RISK] = "`net_benefit`, `threshold`, `curves` or a sample size",
    [LG_USES_POISSON] = "`family=poisson`",
    [LG_USES_MULTINOMIAL] = "`family=multinomial`",
    [LG_USES_ORDINAL] = "`family=ordinal`",
    [LG_USES_LOG_LINK] = "`link=log`",
    [LG_USES_BINOMIAL_LINK] = "a `link` other than `log`",
    [LG_USES_OTHER_LINK] = "the probit or cloglog link",
    [LG_USES_FIRTH] = "Firth's method",
    [LG_USES_FLIC] = "`flic`",
    [LG_USES_LIMIT] = "`separation=limit`",
    [LG_USES_PENALTY] = "a penalty",
    [LG_USES_LAMBDA] = "`lambda`",
    [LG_USES_C] = "`C`",
    [LG_USES_L1] = "`alpha` above 0",
    [LG_USES_TOLERANCE] = "`tolerance`",
    [LG_USES_GD] = "`solver=gd`",
    [LG_USES_SGD] = "`solver=sgd`",
    [LG_USES_NO_INTERCEPT] = "no intercept",
    [LG_USES_SHRINKAGE] = "`shrink`",
    [LG_USES_SELECTION] = "`select`",
    [LG_SETS_SELECTION] = "`force`",
    [LG_USES_CENTRES] = "`centres`",
    [LG_USES_MATRIX] = "a matrix in place of a formula",
    [LG_USES_CI] = "`ci`",
    [LG_USES_PROFILE] = "`ci=profile`",
    [LG_USES_LEVEL] = "`level`",
    [LG_USES_COV] = "a robust `cov`",
    [LG_USES_NO_COV] = "`cov=none`",
    [LG_USES_HC3] = "`cov=hc3`",
    [LG_USES_JACKKNIFE] = "`cov=jackknife`",
    [LG_USES_WEIGHTS] = "weights",
    [LG_USES_SAMPLING] = "sampling weights",
    [LG_USES_CLUSTERS] = "clusters",
    [LG_USES_SURVEY] = "`strata`, `fpc` or `domain`",
    [LG_USES_STRATA] = "`strata`",
    [LG_USES_MATCHED_SETS] = "`strata()`",
    [LG_USES_RANDOM_INTERCEPTS] = "a random intercept",
    [LG_USES_GROUP_EFFECTS] = "`group_effects`",
    [LG_USES_CORRELATION] = "`correlation`",
    [LG_USES_AR1] = "`correlation=ar1`",
    [LG_USES_TIMES] = "`time`",
    [LG_USES_TRIALS] = "trials",
    [LG_USES_OFFSET] = "an offset",
    [LG_USES_WHOLE_ROWS] = "`whole_rows`",
    [LG_USES_REMOTE_ROWS] = "streamed rows",
    [LG_USES_LEARNT_SCALE] = "`scale()`",
    [LG_USES_IMPUTE] = "`impute`",
    [LG_USES_GIVEN_COPIES] = "`imputation`",
    [LG_USES_FREQUENCIES] = "frequency weights",
    [LG_SETS_SINGLE_FIT] =
        "an option of a single fit, such as `lambda`, `firth`, `solver` or `cov`",
    [LG_SETS_PENALTY] = "`alpha`, `standardize`, `penalty_factors`, `unpenalized` or `tolerance`",
    [LG_SETS_DESCENT] = "`learning_rate`, `epochs` or `rescale`",
    [LG_SETS_SGD] = "`batch_size` or `shuffle`",
    [LG_SETS_TUNING] = "`measure` or `rule`",
    [LG_SETS_FOLDS] = "an option of the folds",
};

/* What a user does, and the choices that it makes. */
typedef struct {
    const char *of_fit[2], *of_data[4]; /* options, and their values */
    lg_choice_t makes[5];
    const char *term, *grouping;
} recipe_t;

#define SINGLE LG_SETS_SINGLE_FIT
static const recipe_t recipes[] = {
    {{NULL}},
    {{"family", "poisson"}, .makes = {LG_USES_POISSON}},
    {{"family", "multinomial"}, {"family", "multinomial"}, {LG_USES_MULTINOMIAL}},
    {{"family", "ordinal"}, {"family", "ordinal"}, {LG_USES_ORDINAL}},
    {{"link", "log"}, .makes = {LG_USES_LOG_LINK}},
    {{"link", "logit"}, .makes = {LG_USES_BINOMIAL_LINK}},
    {{"link", "probit"}, .makes = {LG_USES_BINOMIAL_LINK, LG_USES_OTHER_LINK}},
    {{"link", "cloglog"}, .makes = {LG_USES_BINOMIAL_LINK, LG_USES_OTHER_LINK}},
    {{"firth", "true"}, .makes = {LG_USES_FIRTH, SINGLE}},
    {{"flic", "true"}, .makes = {LG_USES_FIRTH, LG_USES_FLIC, SINGLE}},
    {{"separation", "limit"}, .makes = {LG_USES_LIMIT, SINGLE}},
    {{"select", "backward"}, .makes = {LG_USES_SELECTION, SINGLE}},
    {{"force", "age"}, .makes = {LG_SETS_SELECTION, SINGLE}},
    {{"lambda", "0"}, .makes = {LG_USES_LAMBDA, SINGLE}},
    {{"lambda", "0.01"}, .makes = {LG_USES_LAMBDA, LG_USES_PENALTY, SINGLE}},
    {{"C", "1"}, .makes = {LG_USES_C, LG_USES_PENALTY, SINGLE}},
    {{"alpha", "0.5"}, .makes = {LG_USES_L1, LG_SETS_PENALTY}},
    {{"lambdas", "0.01,0.001"}, .makes = {LG_USES_TUNING}},
    {{"unpenalized", "age"}, .makes = {LG_SETS_PENALTY}},
    {{"tolerance", "1e-6"}, .makes = {LG_USES_TOLERANCE, LG_SETS_PENALTY}},
    {{"solver", "gd"}, .makes = {LG_USES_GD, SINGLE}},
    {{"solver", "sgd"}, .makes = {LG_USES_SGD, SINGLE}},
    {{"epochs", "5"}, .makes = {LG_SETS_DESCENT, SINGLE}},
    {{"batch_size", "8"}, .makes = {LG_SETS_SGD, SINGLE}},
    {{"intercept", "false"}, .makes = {LG_USES_NO_INTERCEPT}},
    {{"ci", "wald"}, .makes = {LG_USES_CI, SINGLE}},
    {{"ci", "profile"}, .makes = {LG_USES_CI, LG_USES_PROFILE, SINGLE}},
    {{"level", "0.9"}, .makes = {LG_USES_LEVEL}},
    {{"cov", "none"}, .makes = {LG_USES_NO_COV, SINGLE}},
    {{"cov", "hc0"}, .makes = {LG_USES_COV, SINGLE}},
    {{"cov", "hc1"}, .makes = {LG_USES_COV, SINGLE}},
    {{"cov", "hc3"}, .makes = {LG_USES_COV, LG_USES_HC3, SINGLE}},
    {{"cov", "jackknife"}, .makes = {LG_USES_COV, LG_USES_JACKKNIFE, SINGLE}},
    {{"measure", "brier"}, .makes = {LG_SETS_TUNING, LG_USES_RISKS}},
    {{"folds", "3"}, .makes = {LG_SETS_FOLDS}},
    {{"whole_rows", "true"}, .makes = {LG_USES_WHOLE_ROWS}},
    {{"shrink", "true"}, .makes = {LG_USES_SHRINKAGE}},
    {{"centres", "arm"}, .makes = {LG_USES_CENTRES}},
    {{"group_effects", "true"}, .makes = {LG_USES_GROUP_EFFECTS, SINGLE}},
    {.of_data = {"weights", "copies"}, {LG_USES_WEIGHTS, LG_USES_FREQUENCIES}},
    {.of_data = {"weights", "dose"}, {LG_USES_WEIGHTS, LG_USES_SAMPLING}},
    {.of_data = {"cluster", "site"}, {LG_USES_CLUSTERS}},
    {.of_data = {"strata", "tries"}, {LG_USES_SURVEY, LG_USES_STRATA, LG_USES_SAMPLING}},
    {.of_data = {"domain", "dose > 0"}, {LG_USES_SURVEY, LG_USES_SAMPLING}},
    {{"correlation", "exchangeable"}, .makes = {LG_USES_CORRELATION, SINGLE}},
    {{"correlation", "ar1"}, .makes = {LG_USES_CORRELATION, LG_USES_AR1, SINGLE}},
    {.of_data = {"time", "dose"}, {LG_USES_TIMES}},
    {.of_data = {"trials", "tries"}, {LG_USES_TRIALS}},
    {.of_data = {"offset", "lift"}, {LG_USES_OFFSET}},
    {.of_data = {"stream", "true"}, {LG_USES_REMOTE_ROWS}},
    {.makes = {LG_USES_MATCHED_SETS}, .grouping = "strata(site)"},
    {.makes = {LG_USES_RANDOM_INTERCEPTS}, .grouping = "(1 | site)"},
    {.of_data = {"impute", "2", "impute_iterations", "1"}, {LG_USES_IMPUTE}},
    {.of_data = {"imputation", "copy"}, {LG_USES_GIVEN_COPIES}},
    /* For the rules about three choices. */
    {{"group_effects", "true"},
     .makes = {LG_USES_GROUP_EFFECTS, LG_USES_RANDOM_INTERCEPTS, SINGLE},
     .grouping = "(1 | site)"},
    {{"correlation", "exchangeable"},
     {"cluster", "site"},
     {LG_USES_CORRELATION, LG_USES_CLUSTERS, SINGLE}},
    {{"correlation", "ar1"},
     {"cluster", "bmi", "time", "dose"},
     {LG_USES_CORRELATION, LG_USES_AR1, LG_USES_CLUSTERS, LG_USES_TIMES, SINGLE}},
    {{"firth", "true"}, {"impute", "2"}, {LG_USES_FIRTH, LG_USES_IMPUTE, SINGLE}},
    {{"firth", "true"}, {"cluster", "site"}, {LG_USES_FIRTH, LG_USES_CLUSTERS, SINGLE}},
    {.of_data = {"stream", "true", "trials", "tries"}, {LG_USES_REMOTE_ROWS, LG_USES_TRIALS}},
    {.of_data = {"stream", "true"}, {LG_USES_REMOTE_ROWS, LG_USES_LEARNT_SCALE}, "scale(lift)"},
};

static const struct {
    lg_choice_t choice;
    const char *steps;
} tasks[] = {
    {LG_NO_CHOICE, "fit"},
    {LG_USES_MONITORING, "fit"},
    {LG_USES_PATH, "path"},
    {LG_USES_CV, "fit path folds tuning cv"},
    {LG_USES_BOOTSTRAP, "fit path folds tuning validate size"},
};

static lg_choices_t choices_of(lg_choice_t task, const recipe_t *const pair[2])
{
    lg_choices_t choices = {0};
    const char **made = choices.option;
    made[task] = "";
    for (int r = 0; r < 2; r++)
        for (int k = 0; k < LG_COUNT(pair[r]->makes); k++) made[pair[r]->makes[k]] = "";
    const bool open_strength = made[LG_USES_L1] && !made[LG_USES_LAMBDA] && !made[LG_USES_C];
    const bool resamples = task == LG_USES_CV || task == LG_USES_BOOTSTRAP;
    made[LG_USES_TUNING] = resamples && (made[LG_USES_TUNING] || open_strength) ? "" : NULL;
    made[LG_NO_CHOICE] = NULL;
    return choices;
}

static bool contradict(const char *const *a, const char *const *b)
{
    return *a && *b && !strcmp(a[0], b[0]) && strcmp(a[1], b[1]) != 0;
}

static logit_status_t read_data(const recipe_t *const pair[2], const lg_choices_t *choices,
                                logit_dataset_t **out)
{
    const bool trials = choices->option[LG_USES_TRIALS];
    const char *path = choices->option[LG_USES_GIVEN_COPIES] ? SOURCE_DIR
                           "/tests/data/trial-copies.csv"
                       : choices->option[LG_USES_IMPUTE] ? SOURCE_DIR "/tests/data/trial-gaps.csv"
                                                         : SOURCE_DIR "/tests/data/trial.csv";
    logit_options_t *options = options_of(NULL);
    const char *term = pair[0]->term ? pair[0]->term : pair[1]->term;
    const char *grouping = pair[0]->grouping ? pair[0]->grouping : pair[1]->grouping;
    char formula[64];
    for (int r = 0; r < 2; r++)
        for (int k = 0; k < LG_COUNT(pair[r]->of_data) && pair[r]->of_data[k]; k += 2)
            assert_ok(logit_options_set(options, pair[r]->of_data[k], pair[r]->of_data[k + 1]));
    snprintf(formula, sizeof formula, "%s ~ age + %s + %s", trials ? "hits" : "y",
             term ? term : "arm", grouping ? grouping : "1");
    const logit_status_t status = logit_dataset_from_csv(path, formula, options, out);
    logit_options_free(options);
    return status;
}

static logit_status_t run(lg_choice_t task, const logit_dataset_t *data, logit_options_t *options)
{
    logit_model_t *model = NULL;
    logit_path_t *path = NULL;
    logit_result_t *result = NULL;
    if (task == LG_USES_BOOTSTRAP) assert_ok(logit_options_set(options, "replicates", "2"));
    const logit_status_t status =
        task == LG_USES_PATH         ? logit_path(data, options, &path)
        : task == LG_USES_CV         ? logit_cross_validate(data, options, &result, &model)
        : task == LG_USES_BOOTSTRAP  ? logit_validate(data, options, &result, &model)
        : task == LG_USES_MONITORING ? logit_fit_monitored(data, data, options, &model)
                                     : logit_fit(data, options, &model);
    for (int64_t j = 0; j < logit_model_n_coefficients(model); j++)
        ck_assert(isfinite(logit_model_coefficients(model)[j]));
    logit_result_free(result);
    logit_path_free(path);
    logit_model_free(model);
    return status;
}

/* Whatever option the message names. */
static bool was_refused_by(const lg_rule_t *rule)
{
    const char *name = strstr(rule->message, "%s"), *message = logit_last_error();
    if (!name) return !strcmp(message, rule->message);
    return !strncmp(message, rule->message, (size_t)(name - rule->message)) &&
           strstr(message, name + 2);
}

/* Returns the rule that refused them, if any did. */
static const lg_rule_t *try_pair(int task, int a, int b)
{
    const recipe_t *const pair[] = {&recipes[a], &recipes[b]};
    const lg_choices_t choices = choices_of(tasks[task].choice, pair);
    const lg_rule_t *rule = NULL;
    logit_options_t *options = options_of(NULL);
    for (int r = 0; r < 2; r++)
        if (*pair[r]->of_fit)
            assert_ok(logit_options_set(options, pair[r]->of_fit[0], pair[r]->of_fit[1]));
    const bool applies = logit_options_share(options, tasks[task].steps) == LOGIT_OK;
    /* The clusters and groups of these rows span their centres, and the rows with gaps miss some.
     */
    const bool spans =
        choices.option[LG_USES_CENTRES] &&
        (choices.option[LG_USES_CLUSTERS] || choices.option[LG_USES_RANDOM_INTERCEPTS] ||
         choices.option[LG_USES_IMPUTE]);
    if (applies && !spans && !(pair[0]->grouping && pair[1]->grouping) &&
        !contradict(pair[0]->of_fit, pair[1]->of_fit) &&
        !contradict(pair[0]->of_data, pair[1]->of_data)) {
        logit_dataset_t *data;
        logit_status_t status = read_data(pair, &choices, &data);
        if (status == LOGIT_OK) status = run(tasks[task].choice, data, options);
        logit_dataset_free(data);
        rule = lg_broken_rule(&choices);
        if (rule ? status != LOGIT_ERR_BAD_OPTION || !was_refused_by(rule) : status != LOGIT_OK)
            ck_abort_msg("task %d with recipes %d and %d gave \"%s\", not \"%s\"", task, a, b,
                         status ? logit_last_error() : "a fit", rule ? rule->message : "a fit");
    }
    logit_options_free(options);
    return rule;
}

/* Every recipe has a formula. */
static const lg_rule_t *refusal_of_matrix(void)
{
    static const double x[] = {1, 2, 3, 4}, y[] = {0, 1, 0, 1};
    const lg_rule_t *rule = lg_broken_rule(
        &(lg_choices_t){.option = {[LG_USES_SELECTION] = "", [LG_USES_MATRIX] = ""}});
    logit_options_t *options = options_of(NULL);
    logit_dataset_t *data;
    assert_ok(logit_dataset_from_dense(4, 1, x, LOGIT_ROW_MAJOR, y, &data));
    assert_ok(logit_options_set(options, "select", "backward"));
    ck_assert(run(LG_NO_CHOICE, data, options) == LOGIT_ERR_BAD_OPTION && was_refused_by(rule));
    logit_dataset_free(data);
    logit_options_free(options);
    return rule;
}

START_TEST(every_pair_is_fitted_or_refused_as_the_table_says)
{
    bool *used = calloc((size_t)lg_n_rules, sizeof *used);
    for (int task = 0; task < LG_COUNT(tasks); task++)
        for (int a = 0; a < LG_COUNT(recipes); a++)
            for (int b = 0; b < a; b++) {
                const lg_rule_t *rule = try_pair(task, a, b);
                if (rule) used[rule - lg_rules] = true;
            }
    used[refusal_of_matrix() - lg_rules] = true;
    for (int r = 0; r < lg_n_rules; r++)
        ck_assert_msg(used[r], "no pair of recipes gives \"%s\"", lg_rules[r].message);
    free(used);
}
END_TEST

static void write_alternatives(FILE *page, const char *before, const lg_alternatives_t choices)
{
    for (int k = 0; k < LG_MAX_ALTERNATIVES && choices[k]; k++) {
        const bool last = k + 1 == LG_MAX_ALTERNATIVES || !choices[k + 1];
        ck_assert_msg(labels[choices[k]], "choice %d has no label", choices[k]);
        fprintf(page, "%s%s", !k ? before : last ? " or " : ", ", labels[choices[k]]);
    }
}

static void write_rules(FILE *page, bool are_conflicts)
{
    for (const lg_rule_t *rule = lg_rules; rule < lg_rules + lg_n_rules; rule++) {
        if ((*rule->with != LG_NO_CHOICE) != are_conflicts) continue;
        write_alternatives(page, "| ", rule->choice);
        write_alternatives(page, " | ", rule->with);
        write_alternatives(page, " together with ", rule->also);
        fputs(" |", page);
        write_alternatives(page, " ", rule->unless);
        fputs(" |\n", page);
    }
}

START_TEST(the_manual_shows_the_table)
{
    static char text[1 << 16], fresh[sizeof text];
    FILE *page = fopen(PAGE, "r");
    ck_assert(page && fread(text, 1, sizeof text - 1, page) && strstr(text, MARK));
    fclose(page);

    char path[SCRATCH_SIZE];
    make_scratch_file("", path);
    page = fopen(path, "w+b");
    fprintf(page, "%.*s" MARK, (int)(strstr(text, MARK) - text), text);
    fputs("\n## Refused together\n\n| This | with this | except with |\n| --- | --- | --- |\n",
          page);
    write_rules(page, true);
    fputs("\n## Refused alone\n\n| This | needs |\n| --- | --- |\n", page);
    write_rules(page, false);
    rewind(page);
    ck_assert(fread(fresh, 1, sizeof fresh - 1, page) && !fclose(page) && !remove(path));
    if (getenv("UPDATE_MANUAL")) {
        ck_assert((page = fopen(PAGE, "w")) && fputs(fresh, page) >= 0 && !fclose(page));
    } else {
        ck_assert_msg(!strcmp(text, fresh), PAGE " is stale; run this test with UPDATE_MANUAL=1");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_manual_shows_the_table);
    tcase_add_test(tests, every_pair_is_fitted_or_refused_as_the_table_says);
}
