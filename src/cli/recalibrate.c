#include "command.h"

#include <stddef.h>

static logit_status_t recalibrate(const arguments_t *arguments, const logit_model_t *model,
                                  logit_model_t **out)
{
    const char *outcome = flag_value(arguments, "outcome");
    if (arguments->n_operands == 2)
        return logit_model_recalibrate_csv(model, arguments->operands[1], outcome,
                                           arguments->options, out);
    if (outcome) return fail(LOGIT_ERR_BAD_OPTION, "--outcome has no effect without a FILE");
    const logit_status_t status = logit_options_share(arguments->options, "recalibrate");
    if (status != LOGIT_OK) return status;
    return logit_model_recalibrate(model, NULL, arguments->options, out);
}

static logit_status_t run(const arguments_t *arguments)
{
    const char *path = flag_value(arguments, "save");
    logit_status_t status = LOGIT_OK;
    logit_model_t *old = NULL, *model = NULL;
    logit_result_t *summary = NULL;
    TRY(logit_model_load(arguments->operands[0], &old));
    TRY(recalibrate(arguments, old, &model));
    TRY(logit_model_summary(model, &summary));
    if (path) TRY(logit_model_save(model, path));
    TRY(print_result(arguments, summary));
done:
    logit_result_free(summary);
    logit_model_free(model);
    logit_model_free(old);
    return status;
}

const command_t recalibrate_command = {
    .name = "recalibrate",
    .operands = "MODEL [FILE]",
    .summary = "adjust a saved model to new rows, or to a known prevalence",
    .min_operands = 1,
    .max_operands = 2,
    .n_inputs = 2,
    .steps = "read holdout recalibrate",
    .flags = {{"save", "FILE", "write the new model to this file", OUTPUT},
              {"outcome", "COLUMN", "the observed outcomes, if not the formula's"},
              TABLE_FLAG},
    .examples = "  logit recalibrate model.json local.csv --slope --save local.json\n"
                "  logit recalibrate balanced.json --prevalence 0.02 --save population.json\n",
    .run = run,
};
