/* The last Hessian in lower precision, and fits that want no covariance. */
#include "support/problem.h"

/* Each row has one of p indicators, so a slope's variance is 1 / events + 1 / non-events. Rows
 * that are alike round alike, which is the worst case for floats. */
START_TEST(standard_errors_of_many_columns_have_six_digits)
{
    enum { P = 350, EACH = 24 };
    problem_t problem = problem_new((int64_t)P * EACH, P, 0, 1);
    memset(problem.x, 0, (size_t)problem.n * P * sizeof *problem.x);
    for (int64_t i = 0; i < problem.n; i++) {
        problem.x[i * P + i % P] = 0.3;
        problem.y[i] = i / P < 8 + i % P % 7;
    }
    logit_model_t *model = problem_fit(&problem, options_of("intercept", "false", NULL));
    for (int j = 0; j < P; j++) {
        const double events = 8 + j % 7, others = EACH - events;
        ck_assert_double_eq_tol(logit_model_coefficients(model)[j], log(events / others) / 0.3,
                                1e-12);
        assert_close(logit_model_std_errors(model)[j], sqrt(1 / events + 1 / others) / 0.3, 1e-6);
    }
    logit_model_free(model);
    problem_free(&problem);
}
END_TEST

/* In turn: well conditioned, nearly collinear, aliased, and with an outlier that overflows floats.
 */
START_TEST(estimates_without_a_covariance_are_the_same)
{
    problem_t problem = problem_new(4000, 40, -1, (uint64_t)_i);
    for (int64_t i = 0; (_i == 1 || _i == 2) && i < problem.n; i++)
        problem.x[i * 40 + 1] = problem.x[i * 40] + (_i == 1 ? 1e-3 : 0) * problem.x[i * 40 + 1];
    if (_i == 3) problem.x[40] = problem.y[1] ? 1e25 : -1e25;
    logit_model_t *full = problem_fit(&problem, NULL);
    logit_model_t *bare = problem_fit(&problem, options_of("cov", "none", NULL));
    ck_assert_ptr_null(logit_model_covariance(bare));
    assert_close(logit_model_deviance(bare), logit_model_deviance(full), 1e-13);
    for (int j = 0; j <= 40; j++) {
        const double got = logit_model_coefficients(bare)[j],
                     want = logit_model_coefficients(full)[j];
        ck_assert(isnan(want) ? isnan(got)
                              : fabs(got - want) <= 1e-7 * logit_model_std_errors(full)[j]);
    }
    logit_model_free(full);
    logit_model_free(bare);
    problem_free(&problem);
}
END_TEST

START_TEST(separation_is_found_without_a_covariance)
{
    problem_t problem = problem_new(4000, 40, -1, 9);
    logit_model_t *model;
    for (int64_t i = 0; i < problem.n; i++) problem.x[i * 40 + 7] = problem.y[i] && i < 30;
    assert_fails(problem_try(&problem, options_of("cov", "none", NULL), &model),
                 LOGIT_ERR_SEPARATION, "x8");
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, standard_errors_of_many_columns_have_six_digits);
    tcase_add_loop_test(tests, estimates_without_a_covariance_are_the_same, 0, 4);
    tcase_add_test(tests, separation_is_found_without_a_covariance);
}
