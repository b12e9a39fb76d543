#include "support/problem.h"

enum { N = 120, P = 3 };

static logit_dataset_t *dataset_of(const problem_t *problem)
{
    logit_dataset_t *data;
    assert_ok(logit_dataset_from_dense(N, P, problem->x, LOGIT_ROW_MAJOR, problem->y, &data));
    return data;
}

/* Frees both. */
static void assert_same_results(logit_result_t *got, logit_result_t *want)
{
    for (logit_format_t format = LOGIT_FORMAT_TEXT; format <= LOGIT_FORMAT_JSON; format++) {
        char *texts[2];
        assert_ok(logit_result_format(got, format, &texts[0]));
        assert_ok(logit_result_format(want, format, &texts[1]));
        ck_assert(!strcmp(texts[0], texts[1]));
        logit_free(texts[0]), logit_free(texts[1]);
    }
    logit_result_free(got), logit_result_free(want);
}

START_TEST(a_result_comes_back_whole_or_is_refused)
{
    problem_t problem = problem_new(N, P, 0, 1);
    logit_dataset_t *data = dataset_of(&problem);
    logit_options_t *options = options_of("Cs", "0.01,1", "folds", "3", NULL);
    logit_result_t *result, *copy;
    logit_path_t *path;
    char *bytes;
    int64_t size, n_accepted = 0;
    assert_ok(logit_cross_validate(data, options, &result, NULL));
    assert_ok(logit_result_pack(result, &bytes, &size));
    for (int64_t at = 0; at < size; at++) {
        n_accepted += logit_result_unpack(bytes, at, &copy) != LOGIT_ERR_BAD_FILE;
        bytes[at] ^= 0x40;
        n_accepted += logit_result_unpack(bytes, size, &copy) != LOGIT_ERR_BAD_FILE;
        bytes[at] ^= 0x40;
    }
    ck_assert_int_eq(n_accepted, 0);
    assert_fails(logit_path_unpack(bytes, size, &path), LOGIT_ERR_BAD_FILE, "another kind");
    assert_ok(logit_result_unpack(bytes, size, &copy));
    logit_free(bytes);
    assert_same_results(copy, result);
    logit_options_free(options);
    logit_dataset_free(data);
    problem_free(&problem);
}
END_TEST

START_TEST(a_path_comes_back_with_the_same_models)
{
    problem_t problem = problem_new(N, P, 0, 2);
    logit_dataset_t *data = dataset_of(&problem);
    logit_options_t *options = options_of("lambdas", "0.01,1,0.05", "alpha", "0.7", "unpenalized",
                                          "x2", "intercept", _i ? "true" : "false", NULL);
    logit_path_t *paths[2];
    logit_result_t *whole[2], *last[2];
    char *bytes;
    int64_t size;
    assert_ok(logit_path(data, options, &paths[0]));
    assert_ok(logit_path_pack(paths[0], &bytes, &size));
    assert_ok(logit_path_unpack(bytes, size, &paths[1]));
    logit_free(bytes);
    for (int k = 0; k < 2; k++) {
        logit_model_t *model;
        assert_ok(logit_path_summary(paths[k], true, &whole[k]));
        assert_ok(logit_path_model(paths[k], 2, &model));
        assert_ok(logit_model_summary(model, &last[k]));
        logit_model_free(model);
        logit_path_free(paths[k]);
    }
    assert_same_results(whole[1], whole[0]);
    assert_same_results(last[1], last[0]);
    logit_options_free(options);
    logit_dataset_free(data);
    problem_free(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_result_comes_back_whole_or_is_refused);
    tcase_add_loop_test(tests, a_path_comes_back_with_the_same_models, 0, 2);
}
