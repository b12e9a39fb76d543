#include "command.h"

static logit_status_t run(const arguments_t *arguments)
{
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    logit_result_t *result = NULL;
    TRY(logit_model_load(arguments->operands[0], &model));
    TRY(logit_nomogram(model, arguments->options, &result));
    TRY(write_plot(arguments, result));
    TRY(print_result(arguments, result));
done:
    logit_result_free(result);
    logit_model_free(model);
    return status;
}

const command_t nomogram_command = {
    .name = "nomogram",
    .operands = "MODEL",
    .summary = "turn a saved model into points, and draw its nomogram",
    .min_operands = 1,
    .max_operands = 1,
    .n_inputs = 1,
    .steps = "nomogram label",
    .flags = {TABLE_FLAG, PLOT_FLAGS("the nomogram")},
    .examples = "  logit nomogram model.json --range age=40:90 --plot nomogram.svg\n",
    .details = "Tables: points, risks\n",
    .run = run,
};
