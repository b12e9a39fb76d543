/* Fits with closed forms, what a summary derives from them, predictions, and bad input. */
#include "support/problem.h"

/* A two-by-two table. Exposed: A ill, B well. Unexposed: C ill, D well. */
static const double A = 30, B = 70, C = 10, D = 90, Z_95 = 1.959963984540054;

static logit_result_t *summary_of(const problem_t *problem, logit_options_t *options)
{
    logit_result_t *summary;
    logit_model_t *model = problem_fit(problem, options);
    assert_ok(logit_model_summary(model, &summary));
    logit_model_free(model);
    return summary;
}

static double cell(const logit_result_t *summary, const char *term, const char *column)
{
    return logit_table_number(logit_result_table(summary, "coefficients"), term, column);
}

static double log_likelihood_of(double ill, double well)
{
    return ill * log(ill / (ill + well)) + well * log(well / (ill + well));
}

START_TEST(two_by_two_table_gives_woolfs_interval_and_the_g_test)
{
    const problem_t table = {4, 1, (double[]){1, 1, 0, 0}, (double[]){1, 0, 1, 0},
                             (double[]){A, B, C, D}};
    logit_result_t *summary = summary_of(&table, NULL);
    const double estimate = log(A * D / (B * C)), se = sqrt(1 / A + 1 / B + 1 / C + 1 / D);
    assert_close(cell(summary, "(Intercept)", "estimate"), log(C / D), 1e-13);
    assert_close(cell(summary, "x1", "odds_ratio"), A * D / (B * C), 1e-13);
    assert_close(cell(summary, "x1", "std_error"), se, 1e-9);
    assert_close(cell(summary, "x1", "z"), estimate / se, 1e-9);
    assert_close(cell(summary, "x1", "ci_low"), estimate - Z_95 * se, 1e-8);
    assert_close(cell(summary, "x1", "or_high"), exp(estimate + Z_95 * se), 1e-8);

    const double full = log_likelihood_of(A, B) + log_likelihood_of(C, D);
    const double null = log_likelihood_of(A + C, B + D), g = 2 * (full - null);
    assert_close(logit_result_number(summary, "log_likelihood", NULL), full, 1e-14);
    assert_close(logit_result_number(summary, "null_deviance", NULL), -2 * null, 1e-14);
    assert_close(logit_result_number(summary, "df_residual", NULL), 198, 0);
    assert_close(logit_result_number(summary, "aic", NULL), 4 - 2 * full, 1e-14);
    assert_close(logit_result_number(summary, "bic", NULL), 2 * log(200) - 2 * full, 1e-14);
    assert_close(logit_result_number(summary, "likelihood_ratio", "p_value"), erfc(sqrt(g / 2)),
                 1e-11);
    assert_close(logit_result_number(summary, "r2_mcfadden", NULL), 1 - full / null, 1e-12);
    assert_close(logit_result_number(summary, "r2_nagelkerke", NULL),
                 (1 - exp(-g / 200)) / (1 - exp(null / 100)), 1e-12);
    logit_result_free(summary);
}
END_TEST

START_TEST(trials_give_the_binomial_likelihood_and_a_saturated_deviance)
{
    const double trials = _i ? 1e8 : 100;
    const problem_t groups = {2, 1, (double[]){1, 0}, (double[]){2, 1},
                              .trials = (double[]){trials, trials}};
    logit_result_t *summary = summary_of(&groups, NULL);
    const double expected = log(trials * (trials - 1) / 2) + 2 * log(2 / trials) +
                            (trials - 2) * log1p(-2 / trials) + (trials - 1) * log1p(-1 / trials);
    assert_close(cell(summary, "x1", "odds_ratio"), 2 * (trials - 1) / (trials - 2), 1e-12);
    assert_close(logit_result_number(summary, "log_likelihood", NULL), expected, 1e-12);
    ck_assert_double_eq_tol(logit_result_number(summary, "deviance", NULL), 0, 1e-12);
    ck_assert_double_eq(logit_result_number(summary, "df_residual", NULL), 0);
    logit_result_free(summary);
}
END_TEST

START_TEST(a_constant_offset_only_shifts_the_intercept)
{
    const problem_t table = {4,
                             1,
                             (double[]){1, 1, 0, 0},
                             (double[]){1, 0, 1, 0},
                             (double[]){A, B, C, D},
                             (double[]){900, 900, 900, 900}};
    logit_result_t *summary = summary_of(&table, NULL);
    assert_close(cell(summary, "(Intercept)", "estimate"), log(C / D) - 900, 1e-14);
    assert_close(logit_result_number(summary, "null_deviance", NULL),
                 -2 * log_likelihood_of(A + C, B + D), 1e-12);
    logit_result_free(summary);
}
END_TEST

START_TEST(without_an_intercept_the_null_risk_is_a_half)
{
    const problem_t table = {4, 1, (double[]){1, 1, 0, 0}, (double[]){1, 0, 1, 0},
                             (double[]){A, B, C, D}};
    logit_result_t *summary =
        summary_of(&table, options_of("intercept", "false", "level", "0.5", NULL));
    assert_close(cell(summary, NULL, "estimate"), log(A / B), 1e-13);
    assert_close(cell(summary, NULL, "ci_high"),
                 log(A / B) + 0.6744897501960817 * sqrt(1 / A + 1 / B), 1e-9);
    assert_close(logit_result_number(summary, "null_deviance", NULL), 400 * log(2), 1e-14);
    logit_result_free(summary);
}
END_TEST

static void assert_predicted(const double got[4], const double want[4])
{
    for (int i = 0; i < 4; i++) assert_close(got[i], want[i], 0);
}

START_TEST(a_published_score_predicts_on_each_scale)
{
    use_instruction_set(_i);
    const double x[] = {0, 0, 2, 0, 4, 1, -1400, 0}, log_odds[] = {-1, 0, 3, -701};
    double out[4] = {0};
    logit_model_t *model;
    logit_dataset_t *data;
    logit_options_t *strict = options_of("threshold", "0.9", NULL);
    assert_ok(logit_model_from_coefficients(2, (double[]){-1, 0.5, 2}, NULL, &model));
    assert_ok(logit_dataset_from_dense(4, 2, x, LOGIT_ROW_MAJOR, NULL, &data));
    ck_assert_ptr_null(logit_model_covariance(model));
    assert_ok(logit_predict(model, data, LOGIT_LOG_ODDS, NULL, out));
    assert_predicted(out, log_odds);
    assert_ok(logit_predict(model, data, LOGIT_RISK, NULL, out));
    for (int i = 0; i < 4; i++) assert_close(out[i], 1 / (1 + exp(-log_odds[i])), 1e-15);
    double both[4][2];
    assert_ok(logit_predict(model, data, LOGIT_BOTH_RISKS, NULL, both[0]));
    for (int i = 0; i < 4; i++) {
        assert_close(both[i][0], 1 / (1 + exp(log_odds[i])), 1e-15);
        ck_assert_double_eq(both[i][1], out[i]);
    }
    assert_ok(logit_predict(model, data, LOGIT_CLASS, NULL, out));
    assert_predicted(out, (double[]){0, 1, 1, 0});
    assert_ok(logit_predict(model, data, LOGIT_CLASS, strict, out));
    assert_predicted(out, (double[]){0, 0, 1, 0});
    logit_options_free(strict);
    logit_dataset_free(data);
    logit_model_free(model);
}
END_TEST

START_TEST(prediction_refuses_data_that_does_not_match)
{
    double out[2];
    logit_model_t *model;
    logit_dataset_t *data;
    assert_ok(logit_model_from_coefficients(2, (double[]){0, 1, 2}, (const char *[]){"age", "bmi"},
                                            &model));
    const double x[] = {1, 2, 3, NAN};
    assert_ok(logit_dataset_from_dense(2, 2, x, LOGIT_ROW_MAJOR, NULL, &data));
    assert_fails(logit_predict(model, data, LOGIT_RISK, NULL, out), LOGIT_ERR_BAD_VALUE,
                 "row 2, column 2 (bmi)");
    assert_ok(logit_dataset_set_names(data, (const char *[]){"bmi", "age"}));
    assert_fails(logit_predict(model, data, LOGIT_RISK, NULL, out), LOGIT_ERR_ARGUMENT, "'bmi'");
    logit_dataset_free(data);
    assert_ok(logit_dataset_from_dense(2, 1, x, LOGIT_ROW_MAJOR, NULL, &data));
    assert_fails(logit_predict(model, data, LOGIT_RISK, NULL, out), LOGIT_ERR_ARGUMENT,
                 "2 predictors");
    logit_dataset_free(data);
    logit_model_free(model);
}
END_TEST

START_TEST(bad_values_are_refused_with_their_place)
{
    problem_t problem = problem_new(_i ? 40000 : 100, 3, 0, 1);
    logit_model_t *model;
    problem.x[76 * 3 + 1] = INFINITY;
    problem.x[90 * 3 + 0] = NAN;
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_BAD_VALUE,
                 "row 77, column 2 (x2) is infinite");
    ck_assert_ptr_null(model);
    problem.offset = problem_array(&problem);
    problem.offset[8] = NAN;
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_BAD_VALUE, "offset in row 9");
    problem.y[4] = 2;
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_NOT_BINARY, "row 5");
    problem.weights = problem_array(&problem);
    problem.weights[2] = -1;
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_BAD_VALUE, "row 3");
    problem_free(&problem);
}
END_TEST

START_TEST(a_fit_needs_rows_of_both_classes)
{
    logit_model_t *model;
    problem_t problem = {2, 1, (double[]){1, 2}, (double[]){1, 0}, (double[]){1, 0}};
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_SINGLE_CLASS, "every row");
    problem.weights[0] = 0;
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_NO_ROWS, "weight");
    problem.n = 0;
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_NO_ROWS, "no rows");
    assert_fails(logit_fit(NULL, NULL, &model), LOGIT_ERR_ARGUMENT, "data is NULL");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, two_by_two_table_gives_woolfs_interval_and_the_g_test);
    tcase_add_loop_test(tests, trials_give_the_binomial_likelihood_and_a_saturated_deviance, 0, 2);
    tcase_add_test(tests, a_constant_offset_only_shifts_the_intercept);
    tcase_add_test(tests, without_an_intercept_the_null_risk_is_a_half);
    tcase_add_loop_test(tests, a_published_score_predicts_on_each_scale, 0, n_instruction_sets());
    tcase_add_test(tests, prediction_refuses_data_that_does_not_match);
    tcase_add_loop_test(tests, bad_values_are_refused_with_their_place, 0, 2);
    tcase_add_test(tests, a_fit_needs_rows_of_both_classes);
}
