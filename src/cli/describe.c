#include "command.h"

logit_status_t run_table(const arguments_t *arguments, tabulator_t *tabulate)
{
    logit_status_t status = LOGIT_OK;
    logit_result_t *result = NULL;
    TRY(tabulate(arguments->operands[0], arguments->operands[1], arguments->options, &result));
    TRY(write_plot(arguments, result));
    TRY(print_result(arguments, result));
done:
    logit_result_free(result);
    return status;
}

static logit_status_t run(const arguments_t *arguments)
{
    return run_table(arguments, logit_describe_csv);
}

const command_t describe_command = {
    .name = "describe",
    .operands = "FILE [FORMULA]",
    .summary = "make Table 1, overall and by outcome, arm or cohort",
    .min_operands = 1,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read describe label",
    .flags = {TABLE_FLAG},
    .examples = "  logit describe melanoma.csv 'dead ~ sex + age + thickness + ulcer'\n"
                "  logit describe trial.csv --by arm --labels labels.csv --html > table1.html\n",
    .details = "The groups are left of the ~, or in --by. With no FORMULA, it takes every column.\n"
               "Tables: table1, statistics, differences\n",
    .run = run,
};
