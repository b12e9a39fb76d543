#include "command.h"

static logit_status_t run(const arguments_t *arguments)
{
    return fail(LOGIT_ERR_BAD_FILE, "cannot read %s yet", arguments->operands[0]);
}

const command_t fit_command = {
    .name = "fit",
    .operands = "FILE FORMULA",
    .summary = "fit a model and print its coefficients and odds ratios",
    .min_operands = 2,
    .max_operands = 2,
    .steps = "read design fit",
    .details = "Example:\n  logit fit melanoma.csv 'dead ~ sex + age + thickness + ulcer'\n",
    .run = run,
};
