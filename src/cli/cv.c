#include "command.h"

#include <stddef.h>

logit_status_t run_resampling(const arguments_t *arguments, resampler_t *resample)
{
    const char *save = flag_value(arguments, "save");
    const char *validation = flag_value(arguments, "validation");
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *data = NULL, *both = NULL;
    logit_model_t *model = NULL;
    logit_result_t *result = NULL;
    TRY(logit_dataset_from_csv(arguments->operands[0], arguments->operands[1], arguments->options,
                               &data));
    if (validation) TRY(logit_dataset_stack_csv(data, validation, arguments->options, &both));
    TRY(resample(both ? both : data, arguments->options, &result, &model));
    if (save) TRY(logit_model_save(model, save));
    TRY(write_plot(arguments, result));
    TRY(print_result(arguments, result));
done:
    logit_result_free(result);
    logit_model_free(model);
    logit_dataset_free(both);
    logit_dataset_free(data);
    return status;
}

static logit_status_t run(const arguments_t *arguments)
{
    return run_resampling(arguments, logit_cross_validate);
}

const command_t cv_command = {
    .name = "cv",
    .operands = "FILE FORMULA",
    .summary = "cross-validate a model, or choose its penalty",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read design fit path folds tuning cv",
    .flags = {{"validation", "FILE", "hold out this file's rows, in place of folds", INPUT},
              {"save", "MODEL", "write the model, fitted to all the rows, to this file", OUTPUT},
              TABLE_FLAG,
              PLOT_FLAGS("the held-out loss against the penalty")},
    .examples =
        "  logit cv visits.csv 'dead ~ .' --alpha 1 --cluster patient --save model.json\n"
        "  logit cv train.csv 'dead ~ .' --Cs 0.01,0.1,1 --validation val.csv --measure auc\n",
    .details = "A penalty is chosen if you give --alpha without a strength, or a grid.\n"
               "Tables: curve, choices, out_of_fold (--out-of-fold)\n",
    .run = run,
};
