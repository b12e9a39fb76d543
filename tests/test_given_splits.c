#include "support/problem.h"

enum { N = 90, P = 3, TRAINING = 60 };

/* The last rows are tested, and then the first. */
static const int64_t starts[] = {0, TRAINING, N, N + TRAINING, (int64_t)2 * N};

typedef struct {
    problem_t problem;
    logit_dataset_t *data;
    int64_t rows[2 * N];
} study_t;

static study_t study_new(void)
{
    study_t study = {problem_new(N, P, 0, 3)};
    for (int i = 0; i < N; i++) study.rows[i] = study.rows[2 * N - 1 - i] = i;
    assert_ok(logit_dataset_from_dense(N, P, study.problem.x, LOGIT_ROW_MAJOR, study.problem.y,
                                       &study.data));
    return study;
}

static void study_free(study_t *study)
{
    logit_dataset_free(study->data);
    problem_free(&study->problem);
}

/* By its definition, on the last rows. */
static double test_deviance(const problem_t *problem, const double *beta, const double *weights)
{
    double sum = 0, total = 0;
    for (int i = TRAINING; i < N; i++) {
        double eta = beta[0];
        for (int j = 0; j < P; j++) eta += beta[1 + j] * problem->x[i * P + j];
        const double trials = problem->trials ? problem->trials[i] : 1;
        sum += weights[i] * (trials * log1p(exp(eta)) - problem->y[i] * eta);
        total += weights[i] * trials;
    }
    return 2 * sum / total;
}

START_TEST(a_split_is_a_fit_to_its_training_rows_scored_by_the_other_weights)
{
    study_t study = study_new();
    problem_t *problem = &study.problem;
    double weights[N], beta[2][1 + P];
    if (_i)
        assert_ok(logit_dataset_set_trials(study.data, problem->trials = problem_array(problem)));
    for (int i = 0; i < N; i++) {
        weights[i] = i % 4 / 2.0;
        if (_i) problem->trials[i] = 1 + i % 3;
    }
    logit_options_t *options = options_of("Cs", "0.1,2", "tolerance", "1e-10", NULL);
    logit_path_t *paths[2];
    logit_table_t *table;
    assert_ok(logit_cross_validate_splits(study.data, 2, starts, study.rows, weights, options,
                                          paths, &table));
    assert_ok(logit_path_coefficients(paths[0], beta[0]));

    problem_t training = *problem;
    training.n = TRAINING;
    logit_model_t *model = problem_fit(&training, options_of("C", "2", NULL));
    for (int j = 0; j <= P; j++) assert_close(beta[1][j], logit_model_coefficients(model)[j], 1e-6);
    ck_assert_int_eq(logit_table_n_rows(table), 4);
    for (int m = 0; m < 2; m++) {
        assert_close(logit_table_doubles(table, "deviance")[m],
                     test_deviance(problem, beta[m], weights), 1e-12);
        logit_path_free(paths[m]);
    }
    logit_model_free(model);
    logit_table_free(table);
    logit_options_free(options);
    study_free(&study);
}
END_TEST

START_TEST(a_bad_split_is_named_and_nothing_is_handed_over)
{
    study_t study = study_new();
    logit_options_t *options = options_of("Cs", "1", NULL);
    logit_path_t *paths[2];
    logit_table_t *table;
#define RUN(starts, options)                                                                       \
    logit_cross_validate_splits(study.data, 2, starts, study.rows, NULL, options, paths, &table)
    assert_fails(RUN(starts, NULL), LOGIT_ERR_BAD_OPTION, "grid");
    assert_fails(RUN(((int64_t[]){0, 50, 50, 60, 70}), options), LOGIT_ERR_ARGUMENT,
                 "split 1 has no test rows");
    assert_fails(RUN(((int64_t[]){0, 50, 60, 61, 70}), options), LOGIT_ERR_SINGLE_CLASS, "split 2");
    ck_assert(!paths[0] && !paths[1] && !table);
    study.rows[N] = N;
    assert_fails(RUN(starts, options), LOGIT_ERR_ARGUMENT, "split 2 lists row 90");
    logit_options_free(options);
    study_free(&study);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_split_is_a_fit_to_its_training_rows_scored_by_the_other_weights, 0,
                        2);
    tcase_add_test(tests, a_bad_split_is_named_and_nothing_is_handed_over);
}
