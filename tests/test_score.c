/* One patient at a time. Exported code is run by the Python package's tests. */
#include "support/testing.h"

#include "base/random.h"

enum { N = 400, N_INPUTS = 5 };
static const char *const names[N_INPUTS] = {"age", "dose", "site", "left", "came"};
static double y[N], age[N], dose[N];
static const char *site[N], *came[N], *left[N];
static logit_frame_t *frame;

static void make_frame(void)
{
    static const char *const sites[] = {"north", "south", "\xc3\xa9st"}, *const days[] = {
                                                                             "2020-02-27",
                                                                             "2020-02-28",
                                                                             "2020-03-01",
                                                                             "2021-01-05"};
    lg_random_t random = lg_random_new(21, 0);
    for (int i = 0; i < N; i++) {
        age[i] = 30 + 55 * lg_random_uniform(&random);
        dose[i] = i % 17 ? 0.5 + 3 * lg_random_uniform(&random) : NAN;
        site[i] = sites[i % 3], came[i] = days[i % 2], left[i] = days[2 + i / 7 % 2];
        y[i] = lg_random_uniform(&random) < age[i] / 120;
    }
    assert_ok(logit_frame_new(N, &frame));
    assert_ok(logit_frame_add_numbers(frame, "y", y));
    assert_ok(logit_frame_add_numbers(frame, "age", age));
    assert_ok(logit_frame_add_numbers(frame, "dose", dose));
    assert_ok(logit_frame_add_texts(frame, "site", site));
    assert_ok(logit_frame_add_texts(frame, "came", came));
    assert_ok(logit_frame_add_texts(frame, "left", left));
}

static void free_frame(void)
{
    logit_frame_free(frame);
}

static logit_model_t *fit(const char *formula, const char *link)
{
    logit_options_t *options = options_of("link", link, NULL);
    logit_dataset_t *data;
    logit_model_t *model;
    assert_ok(logit_dataset_from_frame(frame, formula, NULL, &data));
    assert_ok(logit_fit(data, options, &model));
    logit_dataset_free(data);
    logit_options_free(options);
    return model;
}

static const char *const models[][2] = {
    {"y ~ rcs(age, 4) * site + log(dose)", "logit"},
    {"y ~ ns(age, 3) + poly(age / 10, 2):site + scale(dose)", "probit"},
    {"y ~ cut(age, c(0, 50, 65, Inf)) + ifelse(is.na(dose), 0, dose) + is.na(dose)", "cloglog"},
    {"y ~ I(left - came) + I(site == 'south') + offset(age / 100)", "logit"},
};

/* The table's risks come through the columns of a design, which is another route. */
START_TEST(each_patient_has_the_risk_of_their_row)
{
    logit_model_t *model = fit(models[_i][0], models[_i][1]);
    logit_scorer_t *scorer;
    logit_table_t *table;
    assert_ok(logit_scorer_new(model, LOGIT_RISK, NULL, &scorer));
    assert_ok(logit_predict_frame(model, frame, NULL, &table));
    const double *risks = logit_table_doubles(table, "risk");
    for (int i = 0; i < N; i++) {
        const char *const texts[N_INPUTS] = {NULL, NULL, site[i], left[i], came[i]}, *outside;
        double risk;
        assert_ok(logit_score(scorer, N_INPUTS, names, (double[N_INPUTS]){age[i], dose[i]}, texts,
                              &risk, &outside));
        ck_assert(!outside && isnan(risk) == isnan(risks[i]));
        if (!isnan(risk)) assert_close(risk, risks[i], 1e-11);
    }
    logit_table_free(table);
    logit_scorer_free(scorer);
    logit_model_free(model);
}
END_TEST

START_TEST(ordered_values_and_their_mistakes)
{
    logit_model_t *model = fit("y ~ age + log(dose) + site", "logit");
    const double *b = logit_model_coefficients(model);
    logit_scorer_t *scorer;
    assert_ok(logit_scorer_new(model, LOGIT_LOG_ODDS, NULL, &scorer));
    ck_assert_int_eq(logit_scorer_n_inputs(scorer), 3);
    for (int k = 0; k < 3; k++) ck_assert_str_eq(logit_scorer_inputs(scorer)[k], names[k]);

    const char *const south[] = {NULL, NULL, "south"}, *outside;
    double score;
    assert_ok(logit_score(scorer, 3, NULL, (double[3]){700, 2}, south, &score, &outside));
    assert_close(score, b[0] + 700 * b[1] + log(2) * b[2] + b[3], 1e-13);
    ck_assert_str_eq(outside, "age");
    assert_ok(
        logit_score(scorer, 3, NULL, NULL, (const char *[]){"NA", "2", "south"}, &score, NULL));
    ck_assert_double_nan(score);

    assert_fails(logit_score(scorer, 3, NULL, (double[3]){50, -1}, south, &score, NULL),
                 LOGIT_ERR_BAD_VALUE, "dose");
    assert_fails(
        logit_score(scorer, 3, NULL, NULL, (const char *[]){"50", "2", "west"}, &score, NULL),
        LOGIT_ERR_BAD_VALUE, "west");
    assert_fails(logit_score(scorer, 3, (const char *[]){"aeg", "dose", "site"}, (double[3]){50, 1},
                             south, &score, NULL),
                 LOGIT_ERR_UNKNOWN_COLUMN, "age");
    assert_fails(logit_score(scorer, 2, NULL, (double[3]){50, 1}, south, &score, NULL),
                 LOGIT_ERR_ARGUMENT, "3");
    ck_assert_double_nan(score);
    logit_scorer_free(scorer);
    logit_model_free(model);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_frame, free_frame);
    tcase_add_loop_test(tests, each_patient_has_the_risk_of_their_row, 0,
                        sizeof models / sizeof *models);
    tcase_add_test(tests, ordered_values_and_their_mistakes);
}
