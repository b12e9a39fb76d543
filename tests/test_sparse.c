/* A sparse matrix must give what the same values give as a dense one. */
#include "support/problem.h"

#include <stdlib.h>

/* Keeps about one value in `rarity`. */
static problem_t sparse_problem(int64_t n, int64_t p, int64_t rarity, bool ones, uint64_t seed)
{
    problem_t problem = problem_new(n, p, 0, seed);
    for (int64_t at = 0; at < n * p; at++)
        problem.x[at] = lg_random_below(&problem.random, rarity) ? 0 : ones ? 1 : problem.x[at];
    return problem;
}

enum { BY_COLUMN = 1, WIDE = 2, SINGLE = 4, UNTIDY = 8, N_FORMS = 16 };

typedef struct {
    void *starts, *indices, *values;
    logit_dataset_t *data;
} sparse_t;

static void put(void *integers, int64_t at, int64_t value, int form)
{
    if (form & WIDE) ((int64_t *)integers)[at] = value;
    if (!(form & WIDE)) ((int32_t *)integers)[at] = (int32_t)value;
}

/* An untidy matrix lists each line backwards, and then again, with half of each value. */
static sparse_t compress(const problem_t *problem, int form)
{
    const int64_t n = problem->n, p = problem->p, copies = form & UNTIDY ? 2 : 1;
    const int64_t n_lines = form & BY_COLUMN ? p : n, length = n * p / n_lines;
    sparse_t x = {calloc((size_t)n_lines + 1, 8), calloc((size_t)(n * p), 16),
                  calloc((size_t)(n * p), 16)};
    for (int64_t line = 0, at = 0; line < n_lines; put(x.starts, ++line, at, form))
        for (int64_t step = 0; step < copies * length; step++) {
            const int64_t k = form & UNTIDY ? length - 1 - step % length : step;
            const double value =
                problem->x[form & BY_COLUMN ? k * p + line : line * p + k] / copies;
            if (value == 0) continue;
            if (form & SINGLE) ((float *)x.values)[at] = (float)value;
            if (!(form & SINGLE)) ((double *)x.values)[at] = value;
            put(x.indices, at++, k, form);
        }
    logit_dataset_t *data;
    assert_ok(logit_dataset_from_sparse(
        n, p, form & BY_COLUMN ? LOGIT_COLUMN_MAJOR : LOGIT_ROW_MAJOR, x.starts, x.indices,
        form & WIDE ? LOGIT_INT64 : LOGIT_INT32, x.values,
        form & SINGLE ? LOGIT_FLOAT32 : LOGIT_FLOAT64, problem->y, &data));
    x.data = data;
    assert_ok(logit_dataset_set_weights(x.data, problem->weights));
    return x;
}

static void release(sparse_t x)
{
    logit_dataset_free(x.data);
    free(x.starts);
    free(x.indices);
    free(x.values);
}

/* Frees the options. */
static void assert_fits_as_dense(const problem_t *problem, int form, logit_options_t *options)
{
    const sparse_t x = compress(problem, form);
    logit_model_t *got;
    assert_ok(logit_fit(x.data, options, &got));
    logit_model_t *want = problem_fit(problem, options);
    const double *a = logit_model_coefficients(got), *b = logit_model_coefficients(want);
    for (int64_t j = 0; j <= problem->p; j++) {
        if (isnan(a[j]) != isnan(b[j]) || fabs(a[j] - b[j]) > 1e-6 * (1 + fabs(b[j])))
            ck_abort_msg("coefficient %d is %.17g, not %.17g", (int)j, a[j], b[j]);
        if (!isnan(logit_model_std_errors(want)[j]))
            assert_close(logit_model_std_errors(got)[j], logit_model_std_errors(want)[j], 1e-7);
    }
    double *log_odds = problem_array(problem);
    assert_ok(logit_predict(got, x.data, LOGIT_LOG_ODDS, NULL, log_odds));
    for (int64_t i = 0; i < problem->n; i++) {
        double sum = a[0];
        for (int64_t j = 0; j < problem->p; j++)
            if (!isnan(a[j + 1])) sum += a[j + 1] * problem->x[i * problem->p + j];
        if (!(fabs(log_odds[i] - sum) < 1e-9)) ck_abort_msg("row %d is mispredicted", (int)i);
    }
    free(log_odds);
    logit_model_free(got);
    logit_model_free(want);
    release(x);
}

START_TEST(every_form_gives_the_dense_fit)
{
    use_instruction_set(_i % n_instruction_sets());
    problem_t problem = sparse_problem(1301, 30, 15, _i % 3 == 0, (uint64_t)_i);
    assert_fits_as_dense(&problem, _i, NULL);
    problem_free(&problem);
}
END_TEST

START_TEST(columns_that_need_centring_scaling_or_aliasing_get_it)
{
    problem_t problem = sparse_problem(3000, 90, 30, false, 1);
    problem.weights = problem_array(&problem);
    for (int64_t i = 0; i < problem.n; i++) {
        double *x = problem.x + i * problem.p;
        x[1] = 1.7e9 + 1e5 * problem_normal(&problem);
        x[3] *= 0x1p40;
        x[5] = 0;
        x[7] = 3;
        x[9] = x[2] - x[4];
        x[11] = x[10] + 1e-3 * x[11];
        problem.weights[i] = (double)(i % 3);
    }
    assert_fits_as_dense(&problem, 0,
                         _i ? options_of("lambda", "0.002", "alpha", "0.5", NULL) : NULL);
    problem_free(&problem);
}
END_TEST

START_TEST(wide_penalised_fits_match_dense_ones)
{
    static const char *const alphas[] = {"0", "0.05", "0.9"};
    problem_t problem = sparse_problem(400, 1500, _i < 3 ? 60 : 900, _i % 2, 2);
    assert_fits_as_dense(&problem, 0, options_of("lambda", "0.01", "alpha", alphas[_i % 3], NULL));
    problem_free(&problem);
}
END_TEST

START_TEST(a_sparse_path_matches_the_dense_one_with_the_same_bits_on_any_threads)
{
    enum { P = 200, COUNT = 30 * (P + 1) };
    static double coefficients[3][COUNT];
    problem_t problem = sparse_problem(6000, P, 25, _i, 3);
    for (int64_t i = 0; i < problem.n; i++) problem.y[i] = problem.y[i] || problem.x[i * P] > 0;
    const sparse_t x = compress(&problem, 0);
    logit_dataset_t *dense;
    assert_ok(
        logit_dataset_from_dense(problem.n, P, problem.x, LOGIT_ROW_MAJOR, problem.y, &dense));
    for (int run = 0; run < 3; run++) {
        logit_options_t *options = options_of("alpha", "1", "n_lambdas", "30", "lambda_ratio",
                                              "0.1", "threads", run ? "3" : "1", NULL);
        logit_path_t *path;
        assert_ok(logit_path(run < 2 ? x.data : dense, options, &path));
        assert_ok(logit_path_coefficients(path, coefficients[run]));
        logit_path_free(path);
        logit_options_free(options);
    }
    for (int at = 0; at < COUNT; at++)
        if (coefficients[0][at] != coefficients[1][at] ||
            !(fabs(coefficients[0][at] - coefficients[2][at]) < 2e-4))
            ck_abort_msg("coefficient %d differs", at);
    logit_dataset_free(dense);
    release(x);
    problem_free(&problem);
}
END_TEST

START_TEST(separation_and_bad_values_are_named)
{
    problem_t problem = sparse_problem(600, 8, 5, true, 4);
    for (int64_t i = 0; i < problem.n; i++) problem.x[8 * i + 6] *= problem.y[i];
    if (_i) problem.x[8 * 40 + 2] = NAN;
    const sparse_t x = compress(&problem, BY_COLUMN);
    logit_model_t *model;
    assert_fails(logit_fit(x.data, NULL, &model), _i ? LOGIT_ERR_BAD_VALUE : LOGIT_ERR_SEPARATION,
                 _i ? "row 41, column 3" : "x7");
    release(x);
    problem_free(&problem);
}
END_TEST

START_TEST(more_columns_than_rows_separate)
{
    problem_t problem = sparse_problem(25, 300, 2, false, 5);
    const sparse_t x = compress(&problem, 0);
    logit_model_t *model;
    assert_fails(logit_fit(x.data, NULL, &model), LOGIT_ERR_SEPARATION, "together predict");
    release(x);
    problem_free(&problem);
}
END_TEST

static logit_status_t two_by_three(const int32_t *starts, const int32_t *indices)
{
    logit_dataset_t *data;
    const logit_status_t status = logit_dataset_from_sparse(
        2, 3, LOGIT_ROW_MAJOR, starts, indices, LOGIT_INT32, NULL, LOGIT_FLOAT64, NULL, &data);
    logit_dataset_free(data);
    return status;
}

START_TEST(a_damaged_matrix_is_refused)
{
    const int32_t starts[] = {0, 1, 2}, falling[] = {0, 2, 1}, late[] = {1, 1, 2},
                  none[] = {0, 0, 0};
    const int32_t indices[] = {0, 2}, beyond[] = {0, 3}, negative[] = {-1, 0};
    assert_ok(two_by_three(starts, indices));
    assert_ok(two_by_three(none, NULL));
    assert_fails(two_by_three(falling, indices), LOGIT_ERR_ARGUMENT, "starts[2]");
    assert_fails(two_by_three(late, indices), LOGIT_ERR_ARGUMENT, "starts[0]");
    assert_fails(two_by_three(starts, beyond), LOGIT_ERR_ARGUMENT, "indices[1]");
    assert_fails(two_by_three(starts, negative), LOGIT_ERR_ARGUMENT, "indices[0]");
    assert_fails(two_by_three(starts, NULL), LOGIT_ERR_ARGUMENT, "NULL");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_form_gives_the_dense_fit, 0, N_FORMS);
    tcase_add_loop_test(tests, columns_that_need_centring_scaling_or_aliasing_get_it, 0, 2);
    tcase_add_loop_test(tests, wide_penalised_fits_match_dense_ones, 0, 5);
    tcase_add_loop_test(
        tests, a_sparse_path_matches_the_dense_one_with_the_same_bits_on_any_threads, 0, 2);
    tcase_add_loop_test(tests, separation_and_bad_values_are_named, 0, 2);
    tcase_add_test(tests, more_columns_than_rows_separate);
    tcase_add_test(tests, a_damaged_matrix_is_refused);
}
