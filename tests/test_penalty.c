/* Penalised fits and paths, judged by their optimality conditions in long double. */
#include "model/fit.h"
#include "model/path.h"
#include "support/problem.h"

#include <stdlib.h>

typedef struct {
    double lambda, alpha, tolerance;
    bool standardize;
} terms_t;

static double weight_of(const problem_t *problem, int64_t i)
{
    return problem->weights ? problem->weights[i] : 1;
}

static long double deviation_of(const problem_t *problem, int64_t j)
{
    long double total = 0, mean = 0, square = 0;
    for (int64_t i = 0; i < problem->n; i++) {
        const long double x = problem->x[i * problem->p + j], w = weight_of(problem, i);
        if (w == 0) continue;
        const long double before = x - mean;
        mean += before * w / (total += w);
        square += w * before * (x - mean);
    }
    return sqrtl(square / total);
}

/* No slope of the objective is beyond the tolerance, on the scale of the column's deviation. */
static void assert_stationary(const problem_t *problem, const double *beta, terms_t terms)
{
    const int64_t n = problem->n, p = problem->p;
    long double *residuals = malloc((size_t)n * sizeof *residuals), total = 0, sum = 0;
    for (int64_t i = 0; i < n; i++) {
        long double eta = beta[0] + (problem->offset ? problem->offset[i] : 0);
        for (int64_t j = 0; j < p; j++) eta += (long double)beta[j + 1] * problem->x[i * p + j];
        sum += residuals[i] = weight_of(problem, i) * (problem->y[i] - 1 / (1 + expl(-eta)));
        total += weight_of(problem, i);
    }
    ck_assert_ldouble_le(fabsl(sum / total), terms.tolerance);
    for (int64_t j = 0; j < p; j++) {
        const long double deviation = deviation_of(problem, j), b = beta[j + 1];
        const long double size = terms.standardize ? deviation : 1;
        const long double l1 = terms.lambda * terms.alpha * size;
        long double pull = -terms.lambda * (1 - terms.alpha) * size * size * b;
        for (int64_t i = 0; i < n; i++)
            pull += residuals[i] / total * (problem->x[i * p + j] - problem->x[j]);
        const long double breach = b != 0 ? fabsl(pull - copysignl(l1, b)) : fabsl(pull) - l1;
        if (!(breach <= terms.tolerance * deviation))
            ck_abort_msg("column %d breaches by %Lg at %g", (int)j, breach, terms.lambda);
    }
    free(residuals);
}

static logit_options_t *options_for(terms_t terms)
{
    logit_options_t *options =
        options_of("standardize", terms.standardize ? "true" : "false", NULL);
    assert_ok(logit_options_set_number(options, "alpha", terms.alpha));
    if (terms.lambda > 0) assert_ok(logit_options_set_number(options, "lambda", terms.lambda));
    return options;
}

static void assert_fit_is_stationary(const problem_t *problem, terms_t terms)
{
    logit_model_t *model = problem_fit(problem, options_for(terms));
    assert_stationary(problem, logit_model_coefficients(model), terms);
    ck_assert_ptr_null(logit_model_covariance(model));
    logit_model_free(model);
}

static logit_dataset_t *dataset_of(const problem_t *problem)
{
    logit_dataset_t *data;
    assert_ok(logit_dataset_from_dense(problem->n, problem->p, problem->x, LOGIT_ROW_MAJOR,
                                       problem->y, &data));
    assert_ok(logit_dataset_set_weights(data, problem->weights));
    assert_ok(logit_dataset_set_offset(data, problem->offset));
    return data;
}

static void add_weights_and_offset(problem_t *problem)
{
    problem->weights = problem_array(problem);
    problem->offset = problem_array(problem);
    for (int64_t i = 0; i < problem->n; i++) {
        problem->weights[i] = (double)(i % 4) / 2;
        problem->offset[i] = problem_normal(problem);
    }
}

/* Unscreened; screened a batch ahead; screened by candidates; and too wide to hold a Hessian. */
static const int64_t shapes[][2] = {{90, 5}, {2700, 70}, {120, 1300}, {45, 600}};
static const double alphas[] = {0, 0.1, 1};

START_TEST(single_fits_are_optimal)
{
    use_instruction_set(_i);
    for (int64_t s = 0; s < LG_COUNT(shapes); s++) {
        problem_t problem = problem_new(shapes[s][0], shapes[s][1], -0.5, (uint64_t)s);
        if (s % 2) add_weights_and_offset(&problem);
        for (int a = 0; a < LG_COUNT(alphas); a++)
            assert_fit_is_stationary(&problem, (terms_t){0.01, alphas[a], 1e-8, a % 2});
        problem_free(&problem);
    }
}
END_TEST

static logit_path_t *path_on_threads(const logit_dataset_t *data, terms_t terms,
                                     const char *threads)
{
    logit_options_t *options = options_for(terms);
    logit_path_t *path;
    assert_ok(logit_options_set(options, "threads", threads));
    assert_ok(logit_options_set(options, "n_lambdas", "50"));
    assert_ok(logit_options_set(options, "lambda_ratio", "0.03"));
    assert_ok(logit_path(data, options, &path));
    logit_options_free(options);
    return path;
}

/* These start from a subsample, and use conjugate gradients on a copy in bfloat16. */
START_TEST(large_fits_are_optimal)
{
    problem_t problem = _i % 2 ? problem_new(500, 450, -0.5, 1) : problem_new(30000, 6, -0.5, 2);
    if (_i / 2) add_weights_and_offset(&problem);
    assert_fit_is_stationary(&problem, (terms_t){0.003, _i < 2 ? 0 : 0.1, 1e-8, true});
    problem_free(&problem);
}
END_TEST

START_TEST(paths_are_optimal_with_the_same_bits_on_any_threads)
{
    problem_t problem = problem_new(shapes[_i / 3][0], shapes[_i / 3][1], -0.5, (uint64_t)_i);
    if (_i % 2) add_weights_and_offset(&problem);
    terms_t terms = {0, alphas[_i % 3], 2e-5, _i % 4 < 2};
    logit_dataset_t *data = dataset_of(&problem);
    logit_path_t *path = path_on_threads(data, terms, "1"),
                 *again = path_on_threads(data, terms, "3");
    const size_t count = 50 * (size_t)(problem.p + 1);
    double *coefficients = malloc(2 * count * sizeof(double));
    assert_ok(logit_path_coefficients(path, coefficients));
    assert_ok(logit_path_coefficients(again, coefficients + count));
    ck_assert(
        !memcmp((char *)coefficients, (char *)(coefficients + count), count * sizeof(double)));
    for (int64_t m = 0; m < 50; m += 7) {
        terms.lambda = logit_path_lambdas(path)[m];
        assert_stationary(&problem, coefficients + m * (problem.p + 1), terms);
    }
    free(coefficients);
    logit_path_free(path);
    logit_path_free(again);
    logit_dataset_free(data);
    problem_free(&problem);
}
END_TEST

/* A suppressor has no score until its partner is in, so no screening rule can foresee it. */
START_TEST(a_column_that_screening_misses_is_still_found)
{
    problem_t problem = problem_new(_i ? 2500 : 400, 400, 0, 7);
    for (int64_t i = 0; i < problem.n; i++) {
        double *x = problem.x + i * problem.p;
        for (int64_t j = 0; j < problem.p; j++) x[j] = problem_normal(&problem);
        problem.y[i] = x[0] + problem_normal(&problem) > 0;
        x[0] += x[1];
        x[1] *= 8;
    }
    terms_t terms = {0, 1, 2e-5, false};
    logit_dataset_t *data = dataset_of(&problem);
    logit_path_t *path = path_on_threads(data, terms, "2");
    for (int64_t m = 0; m < 25; m++) {
        logit_model_t *model;
        assert_ok(logit_path_model(path, m, &model));
        terms.lambda = logit_path_lambdas(path)[m];
        assert_stationary(&problem, logit_model_coefficients(model), terms);
        logit_model_free(model);
    }
    logit_path_free(path);
    logit_dataset_free(data);
    problem_free(&problem);
}
END_TEST

START_TEST(hard_columns_are_fitted)
{
    problem_t problem = problem_new(300, 40, -2.5, 3);
    for (int64_t i = 0; i < problem.n; i++) {
        double *x = problem.x + i * problem.p;
        x[0] = 1.7e9 + 1e6 * x[0]; /* a timestamp */
        x[1] = x[2];
        x[3] = 7;
        x[4] *= 1e-6;
        x[5] = problem.y[i] * (double)(i % 2); /* separates */
    }
    for (int k = 0; k < 12; k++)
        assert_fit_is_stationary(&problem,
                                 (terms_t){k < 6 ? 1e-2 : 1e-9, alphas[k % 3], 1e-8, k % 2});
    problem_free(&problem);
}
END_TEST

/* Their difference is the only signal, yet its score is below the path's tolerance. */
START_TEST(nearly_equal_columns_under_a_faint_ridge_reach_maximum_likelihood)
{
    problem_t problem = problem_new(400, 2, 0, 4);
    for (int64_t i = 0; i < problem.n; i++) {
        double *x = problem.x + 2 * i;
        x[1] = x[0] + 1e-5 * (problem.y[i] + problem_normal(&problem));
    }
    logit_model_t *exact = problem_fit(&problem, NULL), *point;
    logit_dataset_t *data = dataset_of(&problem);
    logit_options_t *options = options_of("lambdas", "1,1e-22", NULL);
    logit_path_t *path;
    assert_ok(logit_path(data, options, &path));
    assert_ok(logit_path_model(path, 1, &point));
    assert_close(logit_model_coefficients(point)[2], logit_model_coefficients(exact)[2], 1e-4);
    logit_model_free(point);
    logit_model_free(exact);
    logit_path_free(path);
    logit_options_free(options);
    logit_dataset_free(data);
    problem_free(&problem);
}
END_TEST

/* The huge value's row is first far on its own side, and later holds the coefficient at about 0. */
START_TEST(a_path_brings_back_a_row_from_far_on_its_own_side)
{
    problem_t problem = problem_new(300, 2, 0, 2);
    for (int64_t i = 0; i < problem.n; i++) {
        double *x = problem.x + 2 * i;
        const double signal = problem_normal(&problem);
        problem.y[i] = 2 * signal + problem_normal(&problem) > 0;
        x[0] = x[1] = problem_normal(&problem);
        x[0] += signal;
        x[1] += signal / 2;
    }
    problem.x[1] = 1e9;
    problem.y[0] = 1;
    logit_dataset_t *data = dataset_of(&problem);
    logit_options_t *options = options_of("lambdas", "10,1e-4", "standardize", "false", NULL);
    logit_path_t *path;
    double coefficients[2][3];
    assert_ok(logit_path(data, options, &path));
    assert_ok(logit_path_coefficients(path, &coefficients[0][0]));
    ck_assert_double_gt(coefficients[0][2], 1e-3);
    ck_assert(coefficients[1][2] > 0 && coefficients[1][2] < 1e-7);
    logit_path_free(path);
    logit_options_free(options);
    logit_dataset_free(data);
    problem_free(&problem);
}
END_TEST

START_TEST(free_columns_may_be_aliased_but_may_not_separate)
{
    problem_t problem = problem_new(100, 4, 0, 5);
    logit_model_t *model;
    for (int64_t i = 0; i < problem.n; i++) {
        problem.x[4 * i + 1] = 2 * problem.x[4 * i];
        problem.x[4 * i + 3] = problem.y[i] * (double)(i % 2);
    }
    model = problem_fit(&problem, options_of("C", "1", "penalty_factors", "0,0,1,1", NULL));
    ck_assert(isfinite(logit_model_coefficients(model)[1]));
    ck_assert(isnan(logit_model_coefficients(model)[2]));
    logit_model_free(model);
    assert_fails(problem_try(&problem, options_of("C", "1", "unpenalized", "x4", NULL), &model),
                 LOGIT_ERR_SEPARATION, "x4");
    problem.x[4 * 17 + 2] = NAN;
    assert_fails(problem_try(&problem, options_of("C", "1", NULL), &model), LOGIT_ERR_BAD_VALUE,
                 "row 18, column 3");
    problem_free(&problem);
}
END_TEST

START_TEST(trials_count_as_that_many_rows)
{
    const double x[] = {0, 1, 3}, events[] = {1, 4, 5}, trials[] = {6, 7, 6};
    const double long_x[] = {0, 0, 1, 1, 3, 3}, y[] = {1, 0, 1, 0, 1, 0},
                 counts[] = {1, 5, 4, 3, 5, 1};
    problem_t grouped = {3, 1, (double *)x, (double *)events, .trials = (double *)trials};
    problem_t weighted = {6, 1, (double *)long_x, (double *)y, (double *)counts};
    const terms_t terms = {0.1, 0.5, 1e-8, true};
    logit_model_t *model = problem_fit(&grouped, options_for(terms));
    assert_stationary(&weighted, logit_model_coefficients(model), terms);
    logit_model_free(model);
}
END_TEST

START_TEST(chosen_rows_are_predicted_as_by_each_points_model)
{
    problem_t problem = problem_new(150, 60, 0, 6);
    add_weights_and_offset(&problem);
    logit_dataset_t *data = dataset_of(&problem);
    logit_path_t *path = path_on_threads(data, (terms_t){.alpha = 1}, "1");
    const int64_t index[] = {149, 0, 4};
    double all[50][3], one[150];
    lg_thread_pool_t pool;
    lg_pool_start(&pool, NULL);
    assert_ok(lg_path_predict(path, data, 3, index, &pool, &all[0][0]));
    lg_pool_stop(&pool);
    for (int m = 0; m < 50; m++) {
        logit_model_t *model;
        assert_ok(logit_path_model(path, m, &model));
        assert_ok(logit_predict(model, data, LOGIT_LOG_ODDS, NULL, one));
        for (int i = 0; i < 3; i++) assert_close(all[m][i], one[index[i]], 1e-10);
        logit_model_free(model);
    }
    logit_path_free(path);
    logit_dataset_free(data);
    problem_free(&problem);
}
END_TEST

START_TEST(a_poor_start_does_not_change_the_answer)
{
    problem_t problem = problem_new(100, _i ? 300 : 10, 0, 8),
              other = problem_new(100, problem.p, 2, 9);
    const terms_t terms = {0.02, 1, 1e-8, true};
    logit_model_t *start = problem_fit(&other, options_for((terms_t){1e-5, 1})), *model;
    logit_dataset_t *data = dataset_of(&problem);
    logit_options_t *options = options_for(terms);
    lg_thread_pool_t pool;
    lg_pool_start(&pool, NULL);
    lg_fit_spec_t spec;
    assert_ok(lg_fit_spec_read(data, options, LG_TASK_FIT, &spec));
    assert_ok(lg_fit(data, &spec, start, &pool, &model));
    lg_pool_stop(&pool);
    assert_stationary(&problem, logit_model_coefficients(model), terms);
    logit_model_free(model);
    logit_model_free(start);
    logit_options_free(options);
    logit_dataset_free(data);
    problem_free(&problem);
    problem_free(&other);
}
END_TEST

static int cancel(void *context, const char *stage, double fraction)
{
    (void)context, (void)stage, (void)fraction;
    return 1;
}

START_TEST(a_path_can_be_cancelled)
{
    problem_t problem = problem_new(100, 50, 0, 1);
    logit_dataset_t *data = dataset_of(&problem);
    logit_options_t *options = options_of("alpha", "1", NULL);
    logit_path_t *path;
    assert_ok(logit_options_set_progress(options, cancel, NULL));
    assert_fails(logit_path(data, options, &path), LOGIT_ERR_CANCELLED, "cancelled");
    ck_assert_ptr_null(path);
    logit_options_free(options);
    logit_dataset_free(data);
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, single_fits_are_optimal, 0, n_instruction_sets());
    tcase_add_loop_test(tests, paths_are_optimal_with_the_same_bits_on_any_threads, 0,
                        3 * LG_COUNT(shapes));
    tcase_add_loop_test(tests, a_column_that_screening_misses_is_still_found, 0, 2);
    tcase_add_loop_test(tests, large_fits_are_optimal, 0, 4);
    tcase_add_test(tests, hard_columns_are_fitted);
    tcase_add_test(tests, nearly_equal_columns_under_a_faint_ridge_reach_maximum_likelihood);
    tcase_add_test(tests, a_path_brings_back_a_row_from_far_on_its_own_side);
    tcase_add_test(tests, free_columns_may_be_aliased_but_may_not_separate);
    tcase_add_test(tests, trials_count_as_that_many_rows);
    tcase_add_test(tests, chosen_rows_are_predicted_as_by_each_points_model);
    tcase_add_loop_test(tests, a_poor_start_does_not_change_the_answer, 0, 2);
    tcase_add_test(tests, a_path_can_be_cancelled);
}
