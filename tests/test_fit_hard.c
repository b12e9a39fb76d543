/* Ill-conditioned, aliased and separated data. A change of basis gives the expected values. */
#include "support/problem.h"

static double coefficient(const logit_model_t *model, int j)
{
    return logit_model_coefficients(model)[j];
}

static void assert_term_scaled(const logit_model_t *got, const logit_model_t *want, int j,
                               double factor, double tolerance)
{
    assert_close(coefficient(got, j), coefficient(want, j) * factor, tolerance);
    assert_close(logit_model_std_errors(got)[j], logit_model_std_errors(want)[j] * factor,
                 tolerance);
}

START_TEST(units_and_origins_do_not_matter)
{
    problem_t problem = problem_new(300, 3, 0, 1);
    for (int i = 0; i < 900; i++) problem.x[i] = round(problem.x[i] * 64);
    logit_model_t *plain = problem_fit(&problem, NULL);
    for (double *row = problem.x; row < problem.x + 900; row += 3) {
        row[0] *= 1e-200;
        row[1] *= 1e200;
        row[2] += 1.7e12; /* a time in milliseconds */
    }
    logit_model_t *raw = problem_fit(&problem, NULL);
    assert_term_scaled(raw, plain, 1, 1e200, 1e-8);
    assert_term_scaled(raw, plain, 2, 1e-200, 1e-8);
    assert_term_scaled(raw, plain, 3, 1, 1e-8);
    logit_model_free(plain);
    logit_model_free(raw);
    problem_free(&problem);
}
END_TEST

START_TEST(raw_powers_of_a_year_keep_the_leading_coefficient)
{
    problem_t problem = problem_new(_i ? 20000 : 400, 3, 0, 2);
    logit_model_t *models[2];
    for (int raw = 0; raw < 2; raw++) {
        for (int64_t i = 0; i < problem.n; i++)
            for (int j = 0; j < 3; j++)
                problem.x[3 * i + j] = pow((double)(i % 21 - 10) + 2000 * raw, j + 1);
        models[raw] = problem_fit(&problem, NULL);
    }
    assert_term_scaled(models[1], models[0], 3, 1, 1e-7);
    assert_close(logit_model_deviance(models[1]), logit_model_deviance(models[0]), 1e-10);
    logit_model_free(models[0]);
    logit_model_free(models[1]);
    problem_free(&problem);
}
END_TEST

START_TEST(later_columns_that_add_nothing_are_aliased)
{
    problem_t problem = problem_new(200, _i ? 40 : 7, 0, 3);
    for (int64_t i = 0; i < problem.n; i++) {
        double *row = problem.x + i * problem.p;
        row[0] = round(10 * row[0]) / 10;
        row[1] = round(10 * row[1]) / 10;
        row[2] = round(10 * (row[0] + row[1])) / 10; /* their sum as decimals, not as doubles */
        row[3] = 0.1;
        row[4] = i % 2 ? 0.3 : 0.1 + 0.2;
        row[5] = row[0] + 1e-9 * row[5]; /* close, but not the same */
    }
    logit_model_t *model = problem_fit(&problem, NULL);
    for (int j = 0; j <= problem.p; j++) {
        ck_assert_int_eq(!!isnan(coefficient(model, j)), j >= 3 && j <= 5);
        ck_assert_int_eq(!!isnan(logit_model_std_errors(model)[j]), j >= 3 && j <= 5);
    }
    logit_result_t *summary;
    assert_ok(logit_model_summary(model, &summary));
    ck_assert_ptr_nonnull(strstr(logit_result_note(summary, 0), "x3, x4 and x5"));
    assert_close(logit_result_number(summary, "df_residual", NULL), 200.0 - (double)(problem.p - 2),
                 0);
    logit_result_free(summary);
    logit_model_free(model);
    problem_free(&problem);
}
END_TEST

START_TEST(an_outlier_on_its_own_side_changes_nothing)
{
    const double sizes[] = {1e4, 1e9, 1e30, 1e100};
    problem_t problem = problem_new(201, 2, 0, 4);
    problem.n = 200;
    logit_model_t *without = problem_fit(&problem, NULL), *with;
    problem.n = 201;
    problem.y[200] = 1;
    problem.x[400] = sizes[_i];
    with = problem_fit(&problem, NULL);
    assert_same_fit(with, without, 1e-8);
    logit_model_free(with);

    /* In two columns it can be too much for doubles, but it must not make one look aliased. */
    problem.x[401] = sizes[_i];
    if (sizes[_i] < 1e13) {
        with = problem_fit(&problem, NULL);
        assert_same_fit(with, without, 1e-8);
        logit_model_free(with);
    } else {
        assert_fails(problem_try(&problem, NULL, &with), LOGIT_ERR_NOT_CONVERGED,
                     "double precision");
    }
    logit_model_free(without);
    problem_free(&problem);
}
END_TEST

START_TEST(an_outlier_changes_nothing_with_any_link)
{
    const char *link = _i % 2 ? "probit" : "cloglog", *lambda = _i / 2 ? "1e-13" : "0";
    problem_t problem = problem_new(201, 2, 0, 4);
    logit_model_t *models[2];
    problem.y[200] = 1;
    problem.x[400] = 1e25;
    for (int with = 0; with < 2; with++) {
        problem.n = 200 + with;
        models[with] = problem_fit(
            &problem, options_of("link", link, "lambda", lambda, "standardize", "false", NULL));
    }
    for (int j = 0; j < 3; j++)
        assert_close(coefficient(models[1], j), coefficient(models[0], j), 1e-7);
    logit_model_free(models[0]);
    logit_model_free(models[1]);
    problem_free(&problem);
}
END_TEST

/* One step would carry the outlier from far on its own side to far on the other. The answer is R's
 * for the other rows. */
START_TEST(an_outlier_that_would_cross_over_does_not_stall_the_fit)
{
    const double expected[] = {0.3762878647318, 0.0956543082175,  2.9908610476415,
                               1.1754017548438, -2.2698773341330, 1.1241840154826};
    logit_dataset_t *data;
    logit_model_t *model;
    assert_ok(logit_dataset_from_csv(SOURCE_DIR "/tests/data/outlier.csv", "y ~ .", NULL, &data));
    assert_ok(logit_fit(data, NULL, &model));
    for (int j = 0; j < 6; j++) assert_close(coefficient(model, j), expected[j], 1e-9);
    logit_model_free(model);
    logit_dataset_free(data);
}
END_TEST

/* Two rows have the rare indicator, one of each class, so the loss along it is a V. */
START_TEST(steps_do_not_bounce_across_a_valley)
{
    /* R's glm with epsilon = 1e-14. */
    const double expected[] = {-2.083236354456, -0.6112818126125, -0.5605857708176,
                               0.02445323227381, 2.553502078776};
    logit_options_t *options = options_of("lambda", _i ? "1e-14" : "0", NULL);
    logit_dataset_t *data;
    logit_model_t *model;
    assert_ok(logit_dataset_from_csv(SOURCE_DIR "/tests/data/valley.csv", "y ~ .", NULL, &data));
    assert_ok(logit_fit(data, options, &model));
    for (int j = 0; j < 5; j++) assert_close(coefficient(model, j), expected[j], 1e-7);
    logit_model_free(model);
    logit_dataset_free(data);
    logit_options_free(options);
}
END_TEST

START_TEST(an_overlap_of_a_hair_is_finite)
{
    /* By symmetry the intercept is 0, and the slope b solves sigmoid(-b) = gap * sigmoid(b gap). */
    const double gap = 1e-9;
    const problem_t problem = {4, 1, (double[]){-1, gap, -gap, 1}, (double[]){0, 0, 1, 1}};
    logit_model_t *model = problem_fit(&problem, NULL);
    const double slope = coefficient(model, 1);
    assert_close(1 / (1 + exp(slope)), gap / (1 + exp(-slope * gap)), 1e-6);
    logit_model_free(model);
}
END_TEST

START_TEST(separation_names_its_terms)
{
    problem_t problem = problem_new(_i ? 30000 : 300, 6, 0, 5);
    logit_model_t *model;
    for (int64_t i = 0; i < problem.n; i++) {
        double *row = problem.x + 6 * i;
        row[1] = (double)lg_random_below(&problem.random, 9) / 10 + 120;
        row[4] = (double)lg_random_below(&problem.random, 9) / 10 + 80;
        const double gap = round(10 * (row[1] - row[4])) - 400;
        if (gap != 0) problem.y[i] = gap > 0;
    }
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_SEPARATION, ": x2 and x5 together");
    for (int64_t i = 0; i < problem.n; i++) {
        problem.x[6 * i] = i % 50 == 0 && problem.y[i] == 1;
        problem.x[6 * i + 2] = i % 70 == 1 && problem.y[i] == 0;
    }
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_SEPARATION, "Also, x1 = 1 has");
    ck_assert_ptr_nonnull(strstr(logit_last_error(), " and x3 = 1 has 0 events in"));
    problem_free(&problem);
}
END_TEST

START_TEST(more_columns_than_rows_is_separation)
{
    problem_t problem = problem_new(40, 20000, 0, 6);
    logit_model_t *model;
    assert_fails(problem_try(&problem, NULL, &model), LOGIT_ERR_SEPARATION, "penalty");
    problem_free(&problem);
}
END_TEST

/* If a line separates points in the plane, so does one through two of them. Exact for integers. */
static bool some_line_separates(const problem_t *problem, bool *collinear)
{
    const double *x = problem->x;
    *collinear = true;
    for (int64_t a = 0; a < 2 * problem->n; a += 2)
        for (int64_t b = 0; b < 2 * problem->n; b += 2) {
            int64_t in_favour = 0, against = 0;
            for (int64_t i = 0; i < problem->n; i++) {
                const double side = (x[b] - x[a]) * (x[2 * i + 1] - x[a + 1]) -
                                    (x[b + 1] - x[a + 1]) * (x[2 * i] - x[a]);
                in_favour += side * (problem->y[i] - 0.5) > 0;
                against += side * (problem->y[i] - 0.5) < 0;
            }
            *collinear &= !in_favour && !against;
            if (in_favour && !against) return true;
        }
    return false;
}

START_TEST(the_verdict_on_separation_is_exact)
{
    int counts[2] = {0};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        problem_t problem = problem_new(6 + (int64_t)seed % 9, 2, 0, seed);
        for (int64_t i = 0; i < 2 * problem.n; i++) problem.x[i] = round(problem.x[i] * 1.5);
        problem.y[0] = !problem.y[1];
        bool collinear;
        const bool separated = some_line_separates(&problem, &collinear);
        logit_model_t *model;
        const logit_status_t status = problem_try(&problem, NULL, &model);
        if (!collinear && status != (separated ? LOGIT_ERR_SEPARATION : LOGIT_OK))
            ck_abort_msg("seed %d gave %s", (int)seed, logit_status_name(status));
        counts[separated]++;
        logit_model_free(model);
        problem_free(&problem);
    }
    ck_assert(counts[0] > 300 && counts[1] > 300);
}
END_TEST

/* At the null model most of the events have no curvature. The optimum is by mpmath. */
START_TEST(offsets_may_flatten_the_start)
{
    double x[] = {3, 1, 1.78, 2, 0, 5.54, 3, 2, 2.78, 0, 0, 0.68,
                  1, 1, 3.71, 1, 3, 3.18, 3, 1, 0.83, 1, 0, 1.43};
    double y[] = {0, 1, 1, 0, 1, 1, 1, 1}, offset[] = {-5.5, 3.3, 0.2, -5.7, 5.9, 10.9, 5.4, 8.9};
    const double best[] = {-5.54963646071, -0.58110273729, 3.32566401952, 1.06296325045};
    logit_model_t *model = problem_fit(&(problem_t){8, 3, x, y, .offset = offset},
                                       options_of("link", "cloglog", NULL));
    for (int j = 0; j < 4; j++) assert_close(logit_model_coefficients(model)[j], best[j], 1e-7);
    logit_model_free(model);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, offsets_may_flatten_the_start);
    tcase_add_test(tests, units_and_origins_do_not_matter);
    tcase_add_loop_test(tests, raw_powers_of_a_year_keep_the_leading_coefficient, 0, 2);
    tcase_add_loop_test(tests, later_columns_that_add_nothing_are_aliased, 0, 2);
    tcase_add_loop_test(tests, an_outlier_on_its_own_side_changes_nothing, 0, 4);
    tcase_add_loop_test(tests, an_outlier_changes_nothing_with_any_link, 0, 4);
    tcase_add_test(tests, an_outlier_that_would_cross_over_does_not_stall_the_fit);
    tcase_add_test(tests, an_overlap_of_a_hair_is_finite);
    tcase_add_loop_test(tests, separation_names_its_terms, 0, 2);
    tcase_add_loop_test(tests, steps_do_not_bounce_across_a_valley, 0, 2);
    tcase_add_test(tests, more_columns_than_rows_is_separation);
    tcase_add_test(tests, the_verdict_on_separation_is_exact);
}
