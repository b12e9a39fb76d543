/* Reading numbers by type, and the messages that mistyped names leave. */
#include "support/testing.h"

#define assert_said(text) ck_assert_msg(strstr(logit_last_error(), text), "%s", logit_last_error())

/* As a test, x finds 3 of 4 events and clears 4 of 6 others. The odds ratio is 6. */
static const double x[] = {1, 1, 1, 0, 1, 1, 0, 0, 0, 0}, y[] = {1, 1, 1, 1, 0, 0, 0, 0, 0, 0};
static const double z = 1.959963984540054;

static logit_model_t *fit(void)
{
    logit_dataset_t *data;
    logit_model_t *model;
    assert_ok(logit_dataset_from_dense(10, 1, x, LOGIT_ROW_MAJOR, y, &data));
    assert_ok(logit_fit(data, NULL, &model));
    logit_dataset_free(data);
    return model;
}

START_TEST(intervals_and_p_values_are_woolfs)
{
    logit_model_t *model = fit();
    const double se = sqrt(1. / 3 + 1. / 1 + 1. / 2 + 1. / 4);
    double low[2], high[2], p[2];
    assert_ok(logit_model_intervals(model, low, high));
    assert_ok(logit_model_p_values(model, p));
    assert_close(low[1], log(6) - z * se, 1e-8);
    assert_close(high[1], log(6) + z * se, 1e-8);
    assert_close(p[1], erfc(log(6) / se / sqrt(2)), 1e-8);
    logit_model_free(model);
}
END_TEST

START_TEST(measures_are_shares_with_wilsons_intervals)
{
    static const double counts[][2] = {[LOGIT_SENSITIVITY] = {3, 4},
                                       [LOGIT_SPECIFICITY] = {4, 6},
                                       [LOGIT_PPV] = {3, 5},
                                       [LOGIT_NPV] = {4, 5}};
    const double k = counts[_i][0], n = counts[_i][1];
    const double reach = z * sqrt(k * (n - k) / n + z * z / 4);
    double risk[10], estimate, low, high;
    for (int i = 0; i < 10; i++) risk[i] = 0.2 + 0.4 * x[i];
    logit_result_t *result;
    assert_ok(logit_evaluate(10, y, risk, NULL, NULL, NULL, &result));
    assert_ok(logit_result_measure(result, (logit_measure_t)_i, &estimate, &low, &high));
    assert_close(estimate, k / n, 1e-14);
    assert_close(low, (k + z * z / 2 - reach) / (n + z * z), 1e-12);
    assert_close(high, (k + z * z / 2 + reach) / (n + z * z), 1e-12);
    logit_result_free(result);
}
END_TEST

START_TEST(a_mistyped_name_leaves_the_nearest)
{
    logit_model_t *model = fit();
    logit_result_t *summary;
    assert_ok(logit_model_summary(model, &summary));
    ck_assert_double_nan(logit_result_number(summary, "devaince", NULL));
    assert_said("the nearest is 'deviance'");
    ck_assert_double_nan(logit_table_number(logit_result_table(summary, "coeficients"), "x1", "z"));
    assert_said("the nearest is 'coefficients'");
    const logit_table_t *table = logit_result_table(summary, "coefficients");
    ck_assert_ptr_null(logit_table_doubles(table, "oddsratio"));
    assert_said("the nearest is 'odds_ratio'");
    ck_assert_double_nan(logit_table_number(table, "X1", "estimate"));
    assert_said("the nearest is 'x1'");
    ck_assert_ptr_null(logit_table_texts(table, "estimate"));
    assert_said("holds doubles");
    assert_fails(logit_result_measure(summary, LOGIT_AUC, NULL, NULL, NULL), LOGIT_ERR_ARGUMENT,
                 "evaluation");
    logit_result_free(summary);
    logit_model_free(model);
}
END_TEST

START_TEST(an_undefined_number_leaves_no_message)
{
    logit_result_t *result;
    assert_ok(logit_evaluate(10, y, (double[10]){0.1, 0.2, 0.3, 0.1, 0.2, 0.3, 0.1, 0.2, 0.3, 0.1},
                             NULL, NULL, NULL, &result));
    ck_assert_double_nan(logit_result_number(result, "pvp", "estimate"));
    assert_said("'ppv'");
    ck_assert_double_nan(logit_result_number(result, "ppv", "estimate"));
    ck_assert_str_eq(logit_last_error(), "");
    logit_result_free(result);
}
END_TEST

START_TEST(options_of_other_tools_lead_to_ours)
{
    static const char *const slips[][2] = {
        {"lamda", LOGIT_OPT_LAMBDA}, {"penalty", LOGIT_OPT_LAMBDA}, {"l1_ratio", LOGIT_OPT_ALPHA}};
    logit_options_t *options = options_of(NULL);
    for (int k = 0; k < 3; k++)
        assert_fails(logit_options_set(options, slips[k][0], "1"), LOGIT_ERR_BAD_OPTION,
                     slips[k][1]);
    logit_options_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, intervals_and_p_values_are_woolfs);
    tcase_add_loop_test(tests, measures_are_shares_with_wilsons_intervals, 0, LOGIT_NPV + 1);
    tcase_add_test(tests, a_mistyped_name_leaves_the_nearest);
    tcase_add_test(tests, an_undefined_number_leaves_no_message);
    tcase_add_test(tests, options_of_other_tools_lead_to_ours);
}
