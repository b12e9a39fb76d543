/* Gradient descent. The Python tests follow every update against numpy. */
#include "support/problem.h"

static double last_of(const logit_model_t *model, const char *column)
{
    const logit_table_t *history = logit_model_history(model);
    return logit_table_doubles(history, column)[logit_table_n_rows(history) - 1];
}

START_TEST(the_first_step_is_the_rate_times_the_mean_of_x_times_y_less_a_half)
{
    use_instruction_set(_i);
    problem_t problem = problem_new(333, 9, -1, 1);
    logit_model_t *model =
        problem_fit(&problem, options_of("solver", "gd", "epochs", "1", "learning_rate", "0.01",
                                         "rescale", "false", NULL));
    for (int64_t j = 0; j <= problem.p; j++) {
        double sum = 0;
        for (int64_t i = 0; i < problem.n; i++)
            sum += (j ? problem.x[i * problem.p + j - 1] : 1) * (problem.y[i] - 0.5);
        assert_close(logit_model_coefficients(model)[j], 0.01 * sum / 333, 1e-11);
        ck_assert(isnan(logit_model_std_errors(model)[j]));
    }
    assert_close(logit_table_doubles(logit_model_history(model), "loss")[0], log(2), 1e-14);
    ck_assert_ptr_null(logit_model_covariance(model));
    logit_model_free(model);
    problem_free(&problem);
}
END_TEST

START_TEST(enough_steps_reach_newtons_estimate)
{
    use_instruction_set(_i);
    problem_t problem = problem_new(400, 3, -1, 2);
    logit_model_t *best = problem_fit(&problem, NULL);
    logit_model_t *model =
        problem_fit(&problem, options_of("solver", "gd", "epochs", "1000", NULL));
    for (int j = 0; j < 4; j++)
        assert_close(logit_model_coefficients(model)[j], logit_model_coefficients(best)[j], 1e-7);
    ck_assert_double_lt(last_of(model, "gradient_norm"), 1e-10);
    ck_assert_ptr_null(logit_model_history(best));
    logit_model_free(model);
    logit_model_free(best);
    problem_free(&problem);
}
END_TEST

START_TEST(the_seed_decides_the_bits_and_the_threads_do_not)
{
    static const char *const seeds[] = {"1", "1", "2"}, *const threads[] = {"1", "3", "1"};
    problem_t problem = problem_new(20001, 12, 0, 3);
    logit_model_t *models[3];
    for (int k = 0; k < 3; k++)
        models[k] =
            problem_fit(&problem, options_of("solver", "sgd", "epochs", "3", "batch_size", "13",
                                             "seed", seeds[k], "threads", threads[k], NULL));
    ck_assert_mem_eq(logit_model_coefficients(models[0]), logit_model_coefficients(models[1]),
                     13 * sizeof(double));
    ck_assert_double_eq(last_of(models[0], "loss"), last_of(models[1], "loss"));
    ck_assert_double_ne(last_of(models[0], "loss"), last_of(models[2], "loss"));
    for (int k = 0; k < 3; k++) logit_model_free(models[k]);
    problem_free(&problem);
}
END_TEST

START_TEST(validating_on_the_training_rows_repeats_their_history_and_survives_saving)
{
    problem_t problem = problem_new(100, 2, 0, 4);
    logit_options_t *options = options_of("solver", "sgd", "lambda", "0.1", NULL);
    logit_dataset_t *data, *other;
    logit_model_t *model, *loaded;
    char *json;
    assert_ok(logit_dataset_from_dense(100, 2, problem.x, LOGIT_ROW_MAJOR, problem.y, &data));
    assert_fails(logit_fit_monitored(data, data, NULL, &model), LOGIT_ERR_BAD_OPTION, "gd or sgd");
    assert_fails(logit_dataset_like_csv(data, "-", NULL, &other), LOGIT_ERR_ARGUMENT, "no formula");
    assert_ok(logit_fit_monitored(data, data, options, &model));
    assert_ok(logit_model_to_json(model, &json));
    assert_ok(logit_model_from_json(json, (int64_t)strlen(json), &loaded));
    ck_assert_double_eq(last_of(loaded, "validation_loss"), last_of(model, "loss"));
    ck_assert_double_eq(last_of(loaded, "validation_accuracy"), last_of(model, "accuracy"));
    logit_free(json);
    logit_model_free(loaded);
    logit_model_free(model);
    logit_dataset_free(data);
    logit_options_free(options);
    problem_free(&problem);
}
END_TEST

static int stop(void *context, const char *stage, double fraction)
{
    (void)context, (void)stage, (void)fraction;
    return 1;
}

START_TEST(divergence_and_cancelling_are_errors)
{
    problem_t problem = problem_new(100, 2, 0, 5);
    logit_model_t *model;
    assert_fails(
        problem_try(&problem, options_of("solver", "gd", "learning_rate", "99", NULL), &model),
        LOGIT_ERR_NOT_CONVERGED, "diverged");
    for (int delayed = 0; delayed < 2; delayed++) {
        logit_options_t *options = options_of("solver", "sgd", NULL);
        assert_ok(logit_options_set_progress(options, stop, NULL));
        assert_ok(logit_options_set_progress_delay(options, 3600 * delayed));
        ck_assert_int_eq(problem_try(&problem, options, &model),
                         delayed ? LOGIT_OK : LOGIT_ERR_CANCELLED);
        logit_model_free(model);
    }
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_first_step_is_the_rate_times_the_mean_of_x_times_y_less_a_half,
                        0, n_instruction_sets());
    tcase_add_loop_test(tests, enough_steps_reach_newtons_estimate, 0, n_instruction_sets());
    tcase_add_test(tests, the_seed_decides_the_bits_and_the_threads_do_not);
    tcase_add_test(tests,
                   validating_on_the_training_rows_repeats_their_history_and_survives_saving);
    tcase_add_test(tests, divergence_and_cancelling_are_errors);
}
