/* Is a breast mass benign? Shows what collinearity does to coefficients; then chooses a penalty on
 * validation rows, judges the model as a clinician would, and tests it once. */
#include "example.h"

#include <string.h>

enum { PATH_SIZE = 4096 };

/* Radius, perimeter and area all measure size. Beside the perimeter, the radius's coefficient
 * changes sign and its spread triples; and the area's has no steady sign at all. */
static void show_collinearity(const char *path)
{
    static const char *const formulas[] = {"benign ~ mean_radius",
                                           "benign ~ mean_radius + mean_perimeter",
                                           "benign ~ mean_radius + mean_perimeter + mean_area"};
    logit_options_t *options = OPTIONS("C", "10", "replicates", "200", "seed", "1");
    puts("1. Collinear coefficients, with their spread over 200 bootstrap replicates");
    for (int k = 0; k < 3; k++) {
        logit_dataset_t *data;
        logit_result_t *bootstrap;
        check(logit_dataset_from_csv(path, formulas[k], NULL, &data));
        check(logit_validate(data, options, &bootstrap, NULL));
        const logit_table_t *table = logit_result_table(bootstrap, "coefficients");
        printf("\n   %s (corrected AUC %.3f)\n", formulas[k],
               logit_result_number(bootstrap, "auc", "corrected"));
        for (int64_t j = 1; j < logit_table_n_rows(table); j++) {
            const char *term = logit_table_texts(table, "term")[j];
            printf("   %-16s %+.4f, SD %.2f, same sign in %.0f%%\n", term,
                   logit_table_number(table, term, "estimate"),
                   logit_table_number(table, term, "std_error"),
                   100 * logit_table_number(table, term, "sign_stability"));
        }
        logit_result_free(bootstrap);
        logit_dataset_free(data);
    }
    logit_options_free(options);
}

static logit_model_t *fit_with(const logit_dataset_t *data, double c)
{
    logit_options_t *options;
    logit_model_t *model;
    check(logit_options_new(&options));
    check(logit_options_set_number(options, "C", c));
    check(logit_fit(data, options, &model));
    logit_options_free(options);
    return model;
}

static logit_result_t *evaluate(const logit_model_t *model, const char *path)
{
    logit_options_t *options = OPTIONS("curves", "true");
    logit_result_t *evaluation;
    check(logit_model_evaluate_csv(model, path, NULL, options, &evaluation));
    logit_options_free(options);
    return evaluation;
}

/* By the validation AUC. logit_cross_validate() can do this, and use folds, in one call. */
static double choose_c(const logit_dataset_t *training, const char *validation)
{
    static const double grid[] = {0.001, 0.01, 0.1, 1, 10, 100};
    double best = grid[0], best_auc = 0;
    puts("\n2. Choosing C on the validation rows\n");
    for (size_t k = 0; k < sizeof grid / sizeof *grid; k++) {
        logit_model_t *model = fit_with(training, grid[k]);
        logit_result_t *evaluation = evaluate(model, validation);
        const double auc = logit_result_number(evaluation, "auc", "estimate");
        printf("   C = %-6g AUC %.4f, log loss %.4f\n", grid[k], auc,
               logit_result_number(evaluation, "log_loss", NULL));
        if (auc > best_auc) {
            best = grid[k];
            best_auc = auc;
        }
        logit_result_free(evaluation);
        logit_model_free(model);
    }
    printf("   Chosen: C = %g\n", best);
    return best;
}

static void show_metrics(const logit_result_t *evaluation)
{
    static const char *const measures[] = {"auc", "sensitivity", "specificity", "ppv", "npv"};
    const logit_table_t *counts = logit_result_table(evaluation, "confusion");
    printf("   At a threshold of 0.5: TP %g, FP %g, FN %g, TN %g\n",
           logit_table_number(counts, NULL, "tp"), logit_table_number(counts, NULL, "fp"),
           logit_table_number(counts, NULL, "fn"), logit_table_number(counts, NULL, "tn"));
    for (int k = 0; k < 5; k++)
        printf("   %-12s %.3f (%.3f to %.3f)\n", measures[k],
               logit_result_number(evaluation, measures[k], "estimate"),
               logit_result_number(evaluation, measures[k], "ci_low"),
               logit_result_number(evaluation, measures[k], "ci_high"));
}

static void show_net_benefit(const logit_result_t *evaluation)
{
    const logit_table_t *curve = logit_result_table(evaluation, "net_benefit");
    for (int64_t row = 9; row < logit_table_n_rows(curve); row += 20)
        printf("   Net benefit at %.1f: %+.3f for the model, %+.3f for calling all benign\n",
               logit_table_doubles(curve, "threshold")[row],
               logit_table_doubles(curve, "model")[row],
               logit_table_doubles(curve, "treat_all")[row]);
}

static void save_picture(const logit_result_t *evaluation, const char *path)
{
    char *svg;
    check(logit_plot(evaluation, "roc,calibration,decision", NULL, &svg));
    check(logit_write_file(path, svg, (int64_t)strlen(svg)));
    logit_free(svg);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3) {
        fputs("usage: breast_cancer examples/data [PICTURE.svg]\n", stderr);
        return 2;
    }
    char sizes[PATH_SIZE], train[PATH_SIZE], validation[PATH_SIZE], test[PATH_SIZE];
    snprintf(sizes, PATH_SIZE, "%s/wdbc-sizes.csv", argv[1]);
    snprintf(train, PATH_SIZE, "%s/wdbc-hard-train.csv", argv[1]);
    snprintf(validation, PATH_SIZE, "%s/wdbc-hard-val.csv", argv[1]);
    snprintf(test, PATH_SIZE, "%s/wdbc-hard-test.csv", argv[1]);
    show_collinearity(sizes);

    logit_dataset_t *training, *both;
    check(logit_dataset_from_csv(train, "benign ~ .", NULL, &training));
    const double c = choose_c(training, validation);

    puts("\n3. Clinical metrics and the decision curve, on the validation rows\n");
    logit_model_t *model = fit_with(training, c);
    logit_result_t *evaluation = evaluate(model, validation);
    show_metrics(evaluation);
    show_net_benefit(evaluation);
    logit_result_free(evaluation);
    logit_model_free(model);

    /* Every choice is made, so the validation rows can join the fit, and the test rows be opened.
     */
    puts("\n4. One final test\n");
    check(logit_dataset_stack_csv(training, validation, NULL, &both));
    model = fit_with(both, c);
    evaluation = evaluate(model, test);
    show_metrics(evaluation);
    if (argc == 3) save_picture(evaluation, argv[2]);
    logit_result_free(evaluation);
    logit_model_free(model);
    logit_dataset_free(both);
    logit_dataset_free(training);
    return 0;
}
