#include "command.h"

#include <string.h>

static logit_status_t write_history(const logit_model_t *model, const char *path)
{
    const logit_table_t *history = logit_model_history(model);
    if (!history) return fail(LOGIT_ERR_BAD_OPTION, "--history needs --solver gd or sgd");
    logit_status_t status = LOGIT_OK;
    char *text = NULL;
    TRY(logit_table_format(history, LOGIT_FORMAT_CSV, &text));
    TRY(logit_write_file(path, text, (int64_t)strlen(text)));
done:
    logit_free(text);
    return status;
}

static logit_status_t run(const arguments_t *arguments)
{
    const char *save = flag_value(arguments, "save"),
               *held_out = flag_value(arguments, "validation");
    const char *history = flag_value(arguments, "history");
    if ((save && !strcmp(save, "-")) || (history && !strcmp(history, "-")))
        return fail(LOGIT_ERR_BAD_OPTION,
                    "--save and --history need a file, as the summary goes to standard output");
    if (save && history && !strcmp(save, history))
        return fail(LOGIT_ERR_BAD_OPTION, "--save and --history need different files");
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *data = NULL, *validation = NULL;
    logit_model_t *model = NULL;
    logit_result_t *summary = NULL;
    TRY(spare_inputs(arguments, 1, save));
    TRY(spare_input(held_out, save));
    TRY(spare_inputs(arguments, 1, history));
    TRY(spare_input(held_out, history));
    TRY(logit_dataset_from_csv(arguments->operands[0], arguments->operands[1], arguments->options,
                               &data));
    if (held_out) TRY(logit_dataset_like_csv(data, held_out, arguments->options, &validation));
    TRY(logit_fit_monitored(data, validation, arguments->options, &model));
    TRY(logit_model_summary(model, &summary));
    if (history) TRY(write_history(model, history));
    if (save) TRY(logit_model_save(model, save));
    TRY(print_result(arguments, summary));
done:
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
    .steps = "read design fit",
    .flags = {{"save", "MODEL", "write the model to this file, for 'logit predict'"},
              {"validation", "FILE", "rows that gd or sgd scores after each epoch"},
              {"history", "FILE", "write each epoch's loss and accuracy to this file, as CSV"}},
    .details =
        "FILE is CSV or TSV, or - for standard input. FORMULA is as in R:\n"
        "  a + b    a:b    a * b    (a + b + c)^2    . - id    - 1    `heart rate`\n"
        "  factor(x)    I(x^2)    I(x > 5)    log(x)    scale(x)    rcs(x, 4)    offset(x)\n\n"
        "Example:\n  logit fit melanoma.csv 'dead ~ sex + age + thickness + ulcer'\n",
    .run = run,
};
