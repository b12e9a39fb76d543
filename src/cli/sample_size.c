#include "command.h"

static logit_status_t run(const arguments_t *arguments)
{
    logit_result_t *result;
    logit_status_t status = logit_sample_size(arguments->options, &result);
    if (status == LOGIT_OK) status = print_result(arguments, result);
    logit_result_free(result);
    return status;
}

const command_t sample_size_command = {
    .name = "sample-size",
    .operands = "",
    .summary = "the least sample on which to develop a model, by Riley's criteria",
    .steps = "plan size",
    .flags = {TABLE_FLAG},
    .examples = "  logit sample-size --parameters 24 --prevalence 0.174 --expected-auc 0.8\n",
    .run = run,
};
