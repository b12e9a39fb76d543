/* Changes to the data, or to the machine, that must leave each method's answer as it was. */
#include "support/problem.h"

enum { P = 5, N_METHODS = 4, N_SIZES = 2 };

/* The penalties are on standardised columns, so that they too are free of the columns' units. */
static logit_model_t *fit_by(int method, const problem_t *problem)
{
    static const char *const options[N_METHODS][4] = {{NULL},
                                                      {"firth", "true", "ci", "wald"},
                                                      {"lambda", "0.01"},
                                                      {"lambda", "0.01", "alpha", "1"}};
    const char *const *words = options[method % N_METHODS];
    return problem_fit(problem, options_of(words[0], words[1], words[2], words[3], NULL));
}

/* The larger is approached through a sample of its rows. */
static problem_t problem_for(int index)
{
    return problem_new(index / N_METHODS ? 9000 : 120, P, -1, (uint64_t)index);
}

/* Coefficient j must be want's times factors[j]. Frees both models. */
static void assert_multiples(logit_model_t *got, logit_model_t *want, const double *factors)
{
    for (int j = 0; j <= P; j++) {
        const double factor = factors ? factors[j] : 1, error = logit_model_std_errors(want)[j];
        ck_assert_double_eq_tol(logit_model_coefficients(got)[j] / factor,
                                logit_model_coefficients(want)[j], 1e-7);
        if (!isnan(error)) assert_close(logit_model_std_errors(got)[j], fabs(factor) * error, 1e-7);
    }
    logit_model_free(got);
    logit_model_free(want);
}

START_TEST(the_order_of_rows_does_not_matter)
{
    problem_t problem = problem_for(_i), sorted = problem_for(_i);
    int64_t events = 0, others = problem.n;
    for (int64_t i = 0; i < problem.n; i++) {
        const int64_t place = problem.y[i] ? events++ : --others;
        memcpy(sorted.x + place * P, problem.x + i * P, P * sizeof(double));
        sorted.y[place] = problem.y[i];
    }
    assert_multiples(fit_by(_i, &sorted), fit_by(_i, &problem), NULL);
    problem_free(&problem);
    problem_free(&sorted);
}
END_TEST

START_TEST(a_weight_of_two_is_the_row_twice)
{
    problem_t problem = problem_for(_i);
    const int64_t third = problem.n / 3;
    memcpy(problem.x + 2 * third * P, problem.x, (size_t)third * P * sizeof(double));
    memcpy(problem.y + 2 * third, problem.y, (size_t)third * sizeof(double));
    logit_model_t *repeated = fit_by(_i, &problem);
    problem.weights = problem_array(&problem);
    for (int64_t i = 0; i < problem.n; i++) problem.weights[i] = (i < third) + (i < 2 * third);
    assert_multiples(fit_by(_i, &problem), repeated, NULL);
    problem_free(&problem);
}
END_TEST

START_TEST(rescaling_a_column_rescales_its_coefficient)
{
    static const double factors[P + 1] = {1, 1e-30, -3, 7e25, 1, -1e-4};
    problem_t problem = problem_for(_i);
    logit_model_t *before = fit_by(_i, &problem);
    for (int64_t k = 0; k < problem.n * P; k++) problem.x[k] /= factors[1 + k % P];
    assert_multiples(fit_by(_i, &problem), before, factors);
    problem_free(&problem);
}
END_TEST

START_TEST(swapping_the_labels_changes_every_sign)
{
    problem_t problem = problem_for(_i);
    logit_model_t *before = fit_by(_i, &problem);
    for (int64_t i = 0; i < problem.n; i++) problem.y[i] = 1 - problem.y[i];
    assert_multiples(fit_by(_i, &problem), before, (double[]){-1, -1, -1, -1, -1, -1});
    problem_free(&problem);
}
END_TEST

START_TEST(instruction_sets_agree)
{
    problem_t problem = problem_for(_i);
    for (int set = 0; set < n_instruction_sets(); set++) {
        use_instruction_set(0);
        logit_model_t *baseline = fit_by(_i, &problem);
        use_instruction_set(set);
        assert_multiples(fit_by(_i, &problem), baseline, NULL);
    }
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_order_of_rows_does_not_matter, 0, N_METHODS * N_SIZES);
    tcase_add_loop_test(tests, a_weight_of_two_is_the_row_twice, 0, N_METHODS * N_SIZES);
    tcase_add_loop_test(tests, rescaling_a_column_rescales_its_coefficient, 0, N_METHODS * N_SIZES);
    tcase_add_loop_test(tests, swapping_the_labels_changes_every_sign, 0, N_METHODS * N_SIZES);
    tcase_add_loop_test(tests, instruction_sets_agree, 0, N_METHODS * N_SIZES);
}
