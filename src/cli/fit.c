#include "command.h"

#include <string.h>

static logit_status_t run(const arguments_t *arguments)
{
    const char *save = flag_value(arguments, "save");
    if (save && !strcmp(save, "-"))
        return fail(LOGIT_ERR_BAD_OPTION,
                    "--save needs a file, as the summary goes to standard output");
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *data = NULL;
    logit_model_t *model = NULL;
    logit_result_t *summary = NULL;
    TRY(spare_inputs(arguments, 1, save));
    TRY(logit_dataset_from_csv(arguments->operands[0], arguments->operands[1], arguments->options,
                               &data));
    TRY(logit_fit(data, arguments->options, &model));
    TRY(logit_model_summary(model, &summary));
    if (save) TRY(logit_model_save(model, save));
    TRY(print_result(arguments, summary));
done:
    logit_result_free(summary);
    logit_model_free(model);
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
    .flags = {{"save", "MODEL", "write the model to this file, for 'logit predict'"}},
    .details =
        "FILE is CSV or TSV, or - for standard input. FORMULA is as in R:\n"
        "  a + b    a:b    a * b    (a + b + c)^2    . - id    - 1    `heart rate`\n"
        "  factor(x)    I(x^2)    I(x > 5)    log(x)    scale(x)    rcs(x, 4)    offset(x)\n\n"
        "Example:\n  logit fit melanoma.csv 'dead ~ sex + age + thickness + ulcer'\n",
    .run = run,
};
