/* Whole evaluations of the breast cancer validation set, against R 4.5 (glm, pROC, rms and Hmisc).
 */
#include "support/testing.h"

static const char *const path = SOURCE_DIR "/tests/data/wdbc-hard-val-scored.csv";

/* Takes over the options. */
static logit_result_t *evaluate(logit_options_t *options)
{
    logit_result_t *result;
    assert_ok(logit_evaluate_csv(path, "benign", "score", options, &result));
    logit_options_free(options);
    return result;
}

#define assert_member(member, field, want)                                                         \
    assert_close(logit_result_number(result, member, field), want, 1e-8)

static const double *column(const logit_result_t *result, const char *table, const char *name)
{
    const double *values = logit_table_doubles(logit_result_table(result, table), name);
    ck_assert_ptr_nonnull(values);
    return values;
}

START_TEST(measures_at_a_threshold)
{
    logit_result_t *result = evaluate(options_of("prevalence", "0.1", NULL));
    assert_member("sensitivity", "count", 60);
    assert_member("sensitivity", "total", 72);
    assert_member("sensitivity", "ci_low", 0.73089293069465); /* prop.test, uncorrected */
    assert_member("specificity", "ci_high", 0.80928897141205);
    assert_member("f1", NULL, 120.0 / 145);
    assert_member("mcc", NULL, 0.526515214599); /* cor(y, score >= 0.5) */

    const double sensitivity = 60.0 / 72, fpr = 13.0 / 42, ratio = sensitivity / fpr;
    const double error = sqrt(1.0 / 60 - 1.0 / 72 + 1.0 / 13 - 1.0 / 42);
    assert_member("lr_positive", "estimate", ratio);
    assert_member("lr_positive", "ci_low", ratio * exp(-1.959963984540054 * error));
    assert_member("lr_negative", "estimate", (1 - sensitivity) / (1 - fpr));
    assert_member("at_prevalence", "ppv", 0.1 * sensitivity / (0.1 * sensitivity + 0.9 * fpr));
    assert_member("at_prevalence", "npv", 0.9 * (1 - fpr) / (0.9 * (1 - fpr) + 0.1 * 12 / 72));
    logit_result_free(result);
}
END_TEST

START_TEST(paired_delong_test_matches_proc)
{
    logit_result_t *result = evaluate(options_of("compare", "score_c001,logit", NULL));
    assert_member("auc", "std_error", 0.038690216464498);
    assert_member("comparison", "z", -0.13946164339153);
    assert_member("comparison", "ci_low", -0.05475913940769);
    /* The log odds rank the rows as the risks do. */
    const logit_table_t *all = logit_result_table(result, "comparisons");
    assert_close(logit_table_number(all, "logit", "auc_difference"), 0, 0);
    ck_assert(isnan(logit_table_number(all, "logit", "p_value")));
    logit_result_free(result);
}
END_TEST

START_TEST(partial_auc_matches_proc)
{
    static const struct {
        const char *focus, *bounds, *field;
        double want;
    } cases[] = {
        {"specificity", "0.8,1", "estimate", 0.1242063492063},
        {"specificity", "1,0.8", "standardized", 0.7894620811287},
        {"specificity", "0.41,0.93", "estimate", 0.4235912698413},
        {"sensitivity", "0.8,1", "standardized", 0.65608465608466},
        {"sensitivity", "0.41,0.93", "estimate", 0.42993386243386},
        {"sensitivity", "0,1", "estimate", 0.83862433862434},
    };
    logit_result_t *result = evaluate(
        options_of("partial_auc", cases[_i].bounds, "partial_focus", cases[_i].focus, NULL));
    assert_member("partial_auc", cases[_i].field, cases[_i].want);
    logit_result_free(result);
}
END_TEST

START_TEST(chosen_thresholds_match_proc_coords)
{
    static const struct {
        const char *rule, *value;
        double tp, fp;
    } cases[] = {{"youden", "true", 51, 3},
                 {"cost_ratio", "4", 72, 41},
                 {"target_specificity", "0.9", 52, 4},
                 {"target_sensitivity", "0.875", 63, 20}};
    logit_result_t *result = evaluate(options_of(cases[_i].rule, cases[_i].value, NULL));
    assert_member("confusion", "tp", cases[_i].tp);
    assert_member("confusion", "fp", cases[_i].fp);
    logit_result_free(result);
}
END_TEST

START_TEST(calibration_matches_glm_and_rms)
{
    use_instruction_set(_i);
    logit_result_t *result = evaluate(options_of("curves", "true", NULL));
    assert_member("brier", NULL, 0.1646919119614);
    assert_member("scaled_brier", NULL, 0.2922169021657);
    assert_member("calibration", "intercept_low", -0.1999896986464);
    assert_member("calibration", "intercept_high", 0.6867656080754);
    assert_member("calibration", "slope", 1.0060500632887);
    assert_member("calibration", "slope_low", 0.5724669419606);

    /* glm(y ~ rcspline.eval(qlogis(score), nk = 4, inclx = TRUE)) */
    assert_member("calibration", "ici", 0.09990460212719);
    assert_member("calibration", "e_max", 0.61582280286580);
    assert_close(column(result, "calibration_curve", "predicted")[50], 0.49883307202784, 1e-12);
    assert_close(column(result, "calibration_curve", "observed")[50], 0.41211418012210, 1e-8);
    assert_close(column(result, "calibration_curve", "ci_low")[0], 0.11521079718278, 1e-7);
    assert_close(column(result, "calibration_curve", "ci_high")[50], 0.55663279488261, 1e-8);

    /* cut(score, quantile(score, 0:10 / 10), include.lowest = TRUE) */
    const double totals[] = {12, 11, 11, 12, 11, 11, 12, 11, 11, 12};
    const double events[] = {5, 1, 5, 4, 5, 9, 10, 11, 11, 11};
    for (int k = 0; k < 10; k++) {
        assert_close(column(result, "calibration_table", "total")[k], totals[k], 0);
        assert_close(column(result, "calibration_table", "events")[k], events[k], 0);
    }
    assert_member("hosmer_lemeshow", "chi2", 17.96727543008941);
    assert_member("hosmer_lemeshow", "p_value", 0.02147316975015);
    assert_member("hosmer_lemeshow", "p_value_external", 0.05551817379645);
    logit_result_free(result);
}
END_TEST

START_TEST(log_loss_keeps_its_digits_for_minute_risks)
{
    use_instruction_set(_i);
    const double y[] = {0, 0, 1}, risk[] = {1e-20, 3e-13, 1};
    logit_result_t *result;
    assert_ok(logit_evaluate(3, y, risk, NULL, NULL, NULL, &result));
    assert_close(logit_result_number(result, "log_loss", NULL),
                 -(log1p(-1e-20) + log1p(-3e-13)) / 3, 1e-14);
    logit_result_free(result);
}
END_TEST

/* Newcombe (1998), table II, example (a): 56/70 - 48/80 is 0.2, from 0.0524 to 0.3339. */
START_TEST(a_gap_has_newcombes_interval)
{
    const double y[] = {1, 1, 0, 1, 1, 0}, score[] = {0.9, 0.1, 0.2, 0.9, 0.1, 0.2};
    const double weights[] = {48, 32, 5, 56, 14, 5};
    logit_frame_t *frame;
    logit_result_t *result;
    logit_options_t *options = options_of("by", "ward", NULL);
    assert_ok(logit_frame_new(6, &frame));
    assert_ok(logit_frame_add_texts(frame, "ward", (const char *[]){"a", "a", "a", "b", "b", "b"}));
    assert_ok(logit_evaluate(6, y, score, weights, frame, options, &result));
    ck_assert_str_eq(logit_table_texts(logit_result_table(result, "gaps"), "measure")[0],
                     "sensitivity");
    assert_close(column(result, "gaps", "difference")[0], 0.2, 1e-14);
    assert_close(column(result, "gaps", "ci_low")[0], 0.0524, 1e-3);
    assert_close(column(result, "gaps", "ci_high")[0], 0.3339, 2e-4);
    logit_result_free(result);
    logit_options_free(options);
    logit_frame_free(frame);
}
END_TEST

START_TEST(options_without_effect_are_refused)
{
    static const char *const cases[][3] = {
        {"seed", "3", "bands"},
        {"bands", "100", "net_benefit"},
        {"reference_group", "a", "'by'"},
        {"partial_focus", "sensitivity", "partial_auc"},
        {"partial_auc", "0.8", "two"},
        {"predictors", "logit", "errors"},
        {"apply_thresholds", "a=1", "by"},
        {"apply_thresholds", "high", "GROUP=T"},
    };
    logit_options_t *options = options_of(cases[_i][0], cases[_i][1], NULL);
    logit_result_t *result;
    assert_fails(logit_evaluate_csv(path, "benign", "score", options, &result),
                 LOGIT_ERR_BAD_OPTION, cases[_i][2]);
    ck_assert_ptr_null(result);
    logit_options_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, measures_at_a_threshold);
    tcase_add_test(tests, paired_delong_test_matches_proc);
    tcase_add_loop_test(tests, partial_auc_matches_proc, 0, 6);
    tcase_add_loop_test(tests, chosen_thresholds_match_proc_coords, 0, 4);
    tcase_add_loop_test(tests, calibration_matches_glm_and_rms, 0, n_instruction_sets());
    tcase_add_loop_test(tests, log_loss_keeps_its_digits_for_minute_risks, 0, n_instruction_sets());
    tcase_add_test(tests, a_gap_has_newcombes_interval);
    tcase_add_loop_test(tests, options_without_effect_are_refused, 0, 8);
}
