/* Saving, loading and predicting from named columns. */
#include "support/testing.h"

#include "base/random.h"
#include "base/status.h"

#include <stdio.h>

#define MELANOMA SOURCE_DIR "/examples/data/melanoma.csv"

static logit_model_t *fit_melanoma(const char *formula)
{
    logit_dataset_t *data;
    logit_model_t *model;
    assert_ok(logit_dataset_from_csv(MELANOMA, formula, NULL, &data));
    assert_ok(logit_fit(data, NULL, &model));
    logit_dataset_free(data);
    return model;
}

static logit_model_t *model_of(const char *json)
{
    logit_model_t *model;
    assert_ok(logit_model_from_json(json, (int64_t)strlen(json), &model));
    return model;
}

/* Takes over the model, and gives back what a file of it holds. */
static logit_model_t *reloaded(logit_model_t *model)
{
    char *first, *second;
    assert_ok(logit_model_to_json(model, &first));
    logit_model_t *copy = model_of(first);
    assert_ok(logit_model_to_json(copy, &second));
    ck_assert(!strcmp(first, second));
    logit_free(first);
    logit_free(second);
    logit_model_free(model);
    return copy;
}

/* The summary as JSON, and the predictions for every patient, with intervals. */
static void describe(const logit_model_t *model, char *texts[2])
{
    logit_result_t *summary;
    logit_table_t *table;
    logit_options_t *options = options_of("interval", "true", NULL);
    assert_ok(logit_model_summary(model, &summary));
    assert_ok(logit_result_format(summary, LOGIT_FORMAT_JSON, &texts[0]));
    assert_ok(logit_predict_csv(model, MELANOMA, options, &table));
    assert_ok(logit_table_format(table, LOGIT_FORMAT_CSV, &texts[1]));
    logit_table_free(table);
    logit_result_free(summary);
    logit_options_free(options);
}

static const char *const formulas[] = {
    "dead ~ 1",
    "dead ~ . - time - status",
    "dead ~ rcs(scale(age), 4) * factor(sex) + I(thickness > 2) + offset(ulcer / 2) - 1",
    "status == 1 ~ year + I(year^2) + I(year^3)",
    "dead ~ age + I(2 * age) + ulcer",
    "dead ~ I(age * 1e-200) + I(year * 1e200)",
};

START_TEST(a_loaded_model_gives_the_same_bits)
{
    char *before[2], *after[2];
    logit_model_t *model = fit_melanoma(formulas[_i]);
    describe(model, before);
    model = reloaded(model);
    describe(model, after);
    for (int k = 0; k < 2; k++) {
        ck_assert(!strcmp(before[k], after[k]));
        logit_free(before[k]);
        logit_free(after[k]);
    }
    logit_model_free(model);
}
END_TEST

START_TEST(any_coefficient_survives)
{
    enum { P = 500 };
    double values[P + 1] = {-0.0, 5e-324, 0x1p53, 0x1p63, -0x1p64};
    lg_random_t random = lg_random_new(4, 0);
    for (int j = 5; j <= P; j++) values[j] = ldexp(lg_random_uniform(&random) - 0.5, 4 * j - 1000);
    logit_model_t *model;
    assert_ok(logit_model_from_coefficients(P, values, NULL, &model));
    model = reloaded(model);
    ck_assert_mem_eq(logit_model_coefficients(model), values, sizeof values);
    logit_model_free(model);
}
END_TEST

static logit_frame_t *new_patients(void)
{
    static const double age[] = {20, NAN, 95}, thickness[] = {1, 3, 7}, ulcer[] = {0, 5, 1},
                        year[] = {1965, 1970, 1980};
    logit_frame_t *frame;
    assert_ok(logit_frame_new(3, &frame));
    assert_ok(logit_frame_add_numbers(frame, "year", year));
    assert_ok(logit_frame_add_numbers(frame, "AGE", age));
    assert_ok(logit_frame_add_numbers(frame, "ulcer", ulcer));
    assert_ok(logit_frame_add_numbers(frame, "thickness", thickness));
    return frame;
}

/* Expected values are from predict.glm(se.fit = TRUE) in R 4.5. The middle row has a gap. */
START_TEST(fitted_and_stored_models_predict_as_r_does)
{
    const double log_odds[] = {-1.47674427460, NAN, -1.18079690265},
                 se[] = {0.582566002296, NAN, 1.003050712871};
    logit_model_t *model;
    if (_i)
        assert_ok(logit_model_load(SOURCE_DIR "/tests/data/model-format-1.json", &model));
    else
        model = fit_melanoma(
            "dead ~ rcs(age, c(30, 50, 70)) + log(thickness) + factor(ulcer) + scale(year)");
    logit_frame_t *frame = new_patients();
    logit_options_t *options =
        options_of("interval", "true", "level", "0.9", "threshold", "0.2", "keep", "year", NULL);
    logit_table_t *table;
    assert_ok(logit_predict_frame(model, frame, options, &table));
    for (int i = 0; i < 3; i += 2) {
        const double reach = 1.6448536269514722 * se[i];
        assert_close(logit_table_doubles(table, "log_odds")[i], log_odds[i], 1e-9);
        assert_close(logit_table_doubles(table, "log_odds_se")[i], se[i], 1e-9);
        assert_close(logit_table_doubles(table, "risk")[i], 1 / (1 + exp(-log_odds[i])), 1e-9);
        assert_close(logit_table_doubles(table, "risk_low")[i], 1 / (1 + exp(reach - log_odds[i])),
                     1e-9);
        assert_close(logit_table_doubles(table, "risk_high")[i],
                     1 / (1 + exp(-reach - log_odds[i])), 1e-9);
        ck_assert_double_eq(logit_table_doubles(table, "class")[i], i == 2);
    }
    ck_assert_double_eq(logit_table_doubles(table, "year")[1], 1970);
    for (int64_t c = 1; c < logit_table_n_columns(table); c++)
        if (logit_table_type(table, c) == LOGIT_DOUBLE)
            ck_assert_double_nan(logit_table_doubles(table, logit_table_name(table, c))[1]);
    logit_table_free(table);
    logit_options_free(options);
    logit_frame_free(frame);
    logit_model_free(model);
}
END_TEST

/* Each pair spans the same terms, so it has the same intervals. */
static const char *const equivalent[][2] = {
    {"dead ~ year + I(year^2) + I(year^3)",
     "dead ~ I(year - 1970) + I((year - 1970)^2) + I((year - 1970)^3)"},
    {"dead ~ age + I(2 * age) + ulcer", "dead ~ age + ulcer"},
    {"dead ~ factor(ulcer) - 1", "dead ~ ulcer"},
};

START_TEST(intervals_do_not_depend_on_how_terms_are_written)
{
    logit_options_t *options = options_of("interval", "true", NULL);
    logit_table_t *tables[2];
    for (int k = 0; k < 2; k++) {
        logit_model_t *model = reloaded(fit_melanoma(equivalent[_i][k]));
        assert_ok(logit_predict_csv(model, MELANOMA, options, &tables[k]));
        logit_model_free(model);
    }
    for (int i = 0; i < 205; i++)
        assert_close(logit_table_doubles(tables[0], "risk_high")[i],
                     logit_table_doubles(tables[1], "risk_high")[i], 1e-6);
    for (int k = 0; k < 2; k++) logit_table_free(tables[k]);
    logit_options_free(options);
}
END_TEST

START_TEST(a_model_can_be_written_by_hand_in_any_order)
{
    logit_model_t *model = model_of(
        "{\"formula\": \"~ I(age > 60) + thickness\","
        " \"coefficients\": {\"thickness\": 0.5, \"(Intercept)\": -3, \"I(age > 60)TRUE\": 2},"
        " \"covariance\": {\"terms\": [\"I(age > 60)TRUE\", \"thickness\", \"(Intercept)\"],"
        "                  \"matrix\": [[4, 0, 0], [0, 0.25, -0.5], [0, -0.5, 9]]}}");
    logit_frame_t *frame = new_patients();
    logit_options_t *options = options_of("interval", "true", NULL);
    logit_table_t *table;
    assert_ok(logit_predict_frame(model, frame, options, &table));
    assert_close(logit_table_doubles(table, "log_odds")[2], -3 + 2 + 0.5 * 7, 0);
    assert_close(logit_table_doubles(table, "log_odds_se")[2], sqrt(9 + 4 + 0.25 * 49 - 7), 1e-15);
    ck_assert_double_eq(logit_model_std_errors(model)[2], 0.5);
    logit_table_free(table);
    logit_options_free(options);
    logit_frame_free(frame);
    logit_model_free(model);
}
END_TEST

/* With ' for ". */
#define X_MODEL "'formula': 'y ~ x', 'coefficients': {'(Intercept)': 1, 'x': 2}"
#define WITH_MATRIX(rest)                                                                          \
    "{" X_MODEL ", 'covariance': {'terms': ['(Intercept)', 'x'], 'matrix': " rest "}}"
static const char *const damaged[][2] = {
    {"", "not JSON"},
    {"{" X_MODEL, "line 1"},
    {"[1]", "not a model"},
    {"{'format': 3, 'novel': 1}", "newer"},
    {"{" X_MODEL ", 'ofset': 'a'}", "ofset"},
    {"{" X_MODEL ", 'formula': 'y ~ z'}", "duplicate"},
    {"{" X_MODEL ", 'levels': {'z': ['a', 'b']}}", "does not use"},
    {"{" X_MODEL ", 'levels': {'x': ['a', 'a']}}", "twice"},
    {"{" X_MODEL ", 'fit': {'level': 95}}", "level"},
    {"{'formula': 'y ~ x', 'coefficients': {'x': 2}}", "'(Intercept)' has no coefficient"},
    {"{'formula': 'y ~ x - 1', 'coefficients': {'x': '2'}}", "must be a number"},
    {"{'formula': 'y ~ sex - 1', 'coefficients': {'sexmale': 2}}", "levels"},
    {"{'formula': 'y ~ x +', 'coefficients': {}}", "formula ends"},
    {"{'formula': 'y ~ .', 'coefficients': {}}", "columns"},
    {"{'named': false, 'coefficients': {'(Intercept)': 0, 'age': 1}}", "x1, x2"},
    {"{'formula': 'y ~ factor(x)', 'coefficients': {}}", "two or more"},
    {"{'formula': 'y ~ scale(x)', 'coefficients': {}}", "center"},
    {"{'formula': 'y ~ rcs(x)', 'knots': {'rcs(x)': [1, 3, 2]}, 'coefficients': {}}", "increasing"},
    {WITH_MATRIX("[[1, 0]]"), "2 lists"},
    {WITH_MATRIX("[[1, 0], [0, null]]"), "not a number"},
    {WITH_MATRIX("[[1, 2], [2, 1]]"), "semidefinite"},
    {WITH_MATRIX("[[1, 0.5], [0, 1]]"), "symmetric"},
    {WITH_MATRIX("[[1, 0], [0, 4]], 'root': [[1, 0], [0, 1]]"), "root"},
};

START_TEST(damaged_files_are_refused)
{
    char json[400];
    const int size = snprintf(json, sizeof json, "%s", damaged[_i][0]);
    for (char *quote; (quote = strchr(json, '\''));) *quote = '"';
    logit_model_t *model;
    assert_fails(logit_model_from_json(json, size, &model), LOGIT_ERR_BAD_FILE, damaged[_i][1]);
    ck_assert_ptr_null(model);
}
END_TEST

START_TEST(a_dataset_with_its_own_scaling_is_not_predicted_from)
{
    static const double dead[] = {0, 1, 1};
    logit_model_t *model = fit_melanoma("dead ~ scale(year)");
    logit_frame_t *frame = new_patients();
    logit_dataset_t *data;
    double risks[3];
    assert_ok(logit_frame_add_numbers(frame, "dead", dead));
    assert_ok(logit_dataset_from_frame(frame, "dead ~ scale(year)", NULL, &data));
    assert_fails(logit_predict(model, data, LOGIT_RISK, NULL, risks), LOGIT_ERR_ARGUMENT,
                 "logit_predict_frame");
    logit_dataset_free(data);
    logit_frame_free(frame);
    logit_model_free(model);
}
END_TEST

/* The frame is predicted in many slabs; the dataset whole. The first case drops no row. */
START_TEST(a_long_frame_predicts_as_its_dataset_does)
{
    enum { N = 40000, GAP = 1001 };
    static double y[N], x[N], z[N], whole[N];
    static int32_t codes[N];
    lg_random_t random = lg_random_new(6, 0);
    for (int i = 0; i < N; i++) {
        y[i] = lg_random_uniform(&random) < 0.4;
        x[i] = lg_random_uniform(&random);
        z[i] = _i && i % GAP == 0 ? NAN : lg_random_uniform(&random);
        codes[i] = (int32_t)lg_random_below(&random, 3);
    }
    logit_options_t *options = options_of("threads", "3", NULL);
    logit_frame_t *frame;
    logit_dataset_t *data;
    logit_model_t *model;
    logit_table_t *table;
    assert_ok(logit_frame_new(N, &frame));
    assert_ok(logit_frame_add_numbers(frame, "y", y));
    assert_ok(logit_frame_add_numbers(frame, "x", x));
    assert_ok(logit_frame_add_numbers(frame, "z", z));
    assert_ok(logit_frame_add_factor(frame, "g", codes, 3, (const char *[]){"a", "b", "c"}));
    assert_ok(
        logit_dataset_from_frame(frame, "y ~ z + rcs(x, 4) * g + offset(x / 2)", NULL, &data));
    assert_ok(logit_fit(data, NULL, &model));
    assert_ok(logit_predict(model, data, LOGIT_RISK, NULL, whole));
    assert_ok(logit_predict_frame(model, frame, options, &table));
    const double *risks = logit_table_doubles(table, "risk");
    for (int i = 0, kept = 0; i < N; i++)
        if (isnan(z[i]) ? !isnan(risks[i]) : risks[i] != whole[kept++])
            ck_abort_msg("row %d is wrong", i);

    assert_ok(logit_options_set(options, "level", "0.9"));
    assert_fails(logit_predict(model, data, LOGIT_RISK, options, whole), LOGIT_ERR_BAD_OPTION,
                 "'level' does not apply");
    logit_table_free(table);
    logit_model_free(model);
    logit_dataset_free(data);
    logit_frame_free(frame);
    logit_options_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_long_frame_predicts_as_its_dataset_does, 0, 2);
    tcase_add_loop_test(tests, a_loaded_model_gives_the_same_bits, 0, LG_COUNT(formulas));
    tcase_add_test(tests, any_coefficient_survives);
    tcase_add_loop_test(tests, fitted_and_stored_models_predict_as_r_does, 0, 2);
    tcase_add_loop_test(tests, intervals_do_not_depend_on_how_terms_are_written, 0,
                        LG_COUNT(equivalent));
    tcase_add_test(tests, a_model_can_be_written_by_hand_in_any_order);
    tcase_add_loop_test(tests, damaged_files_are_refused, 0, LG_COUNT(damaged));
    tcase_add_test(tests, a_dataset_with_its_own_scaling_is_not_predicted_from);
}
