#include "command.h"

#include <stddef.h>

#define STEPS "read stream design fit infer"

static logit_status_t run(const arguments_t *arguments)
{
    const char *save = flag_value(arguments, "save"),
               *held_out = flag_value(arguments, "validation");
    const char *history = flag_value(arguments, "history");
    const char *diagnostics = flag_value(arguments, "diagnostics");
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *data = NULL, *validation = NULL;
    logit_model_t *model = NULL;
    logit_result_t *summary = NULL;
    logit_table_t *rows = NULL;
    if (!diagnostics && logit_options_share(arguments->options, STEPS) != LOGIT_OK)
        TRY(fail(LOGIT_ERR_BAD_OPTION, "--no-dfbetas needs --diagnostics"));
    TRY(logit_dataset_from_csv(arguments->operands[0], arguments->operands[1], arguments->options,
                               &data));
    if (held_out) TRY(logit_dataset_like_csv(data, held_out, arguments->options, &validation));
    TRY(logit_fit_monitored(data, validation, arguments->options, &model));
    if (history && !logit_model_history(model))
        TRY(fail(LOGIT_ERR_BAD_OPTION, "--history needs --solver gd or sgd"));
    TRY(logit_infer_summary(model, data, arguments->options, &summary));
    if (diagnostics) TRY(logit_diagnostics(model, data, arguments->options, &rows));
    if (diagnostics) TRY(logit_table_save(rows, diagnostics, LOGIT_FORMAT_CSV, arguments->options));
    if (history)
        TRY(logit_table_save(logit_model_history(model), history, LOGIT_FORMAT_CSV,
                             arguments->options));
    if (save) TRY(logit_model_save(model, save));
    TRY(write_plot(arguments, summary));
    TRY(print_result(arguments, summary));
done:
    logit_table_free(rows);
    logit_result_free(summary);
    logit_model_free(model);
    logit_dataset_free(validation);
    logit_dataset_free(data);
    return status;
}

const command_t fit_command = {
    .name = "fit",
    .operands = "FILE FORMULA",
    .summary = "fit a model and print its coefficients and odds ratios",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = STEPS " influence",
    .flags = {{"save", "MODEL", "write the model to this file, for 'logit predict'", OUTPUT},
              {"validation", "FILE", "rows that gd or sgd scores after each epoch", INPUT},
              {"history", "FILE", "write each epoch's loss and accuracy to this file, as CSV",
               OUTPUT},
              {"diagnostics", "FILE",
               "write each row's residuals and influence to this file, as CSV", OUTPUT},
              TABLE_FLAG,
              PLOT_FLAGS("the odds ratios, and any groups, history or risk curve")},
    .examples = "  logit fit melanoma.csv 'dead ~ sex + age + thickness + ulcer'\n"
                "  logit fit nhanes.csv 'HI_CHOL ~ age' --weights WTMEC2YR --strata SDMVSTRA \\\n"
                "      --cluster SDMVPSU --domain 'age > 1'\n"
                "  logit fit melanoma.csv 'dead ~ sex + ulcer' --family poisson\n"
                "  logit fit pbc.csv 'stage ~ age + log(bili)' --family ordinal\n",
    .details = "FILE is CSV or TSV, or - for standard input. FORMULA is as in R:\n"
               "  a + b    a:b    a * b    (a + b + c)^2    . - id    - 1    `heart rate`\n"
               "  factor(x)    I(x^2)    I(x > 5)    log(x)    scale(x)    rcs(x, 4)    offset(x)\n"
               "  strata(set)    for matched sets: conditional logistic regression\n"
               "  (1 | centre)   a random intercept for each centre or patient\n"
               "\n"
               "For GEE, add --correlation to --cluster. An outcome with more than two levels\n"
               "needs --family ordinal or --family multinomial.\n",
    .run = run,
};
