#include "command.h"

static logit_status_t run(const arguments_t *arguments)
{
    if (flag_value(arguments, "plot")) {
        const logit_status_t status = logit_options_set(arguments->options, "curves", "true");
        if (status != LOGIT_OK) return status;
    }
    return run_resampling(arguments, logit_validate);
}

const command_t validate_command = {
    .name = "validate",
    .operands = "FILE FORMULA",
    .summary = "correct a model's performance for optimism, by the bootstrap",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read design fit path folds tuning validate size",
    .flags = {{"save", "MODEL", "write the model to this file; with --shrink, the shrunk one",
               OUTPUT},
              TABLE_FLAG,
              PLOT_FLAGS("the corrected calibration and decision curves")},
    .examples = "  logit validate melanoma.csv 'dead ~ sex + age + ulcer' --shrink --save m.json\n",
    .details = "With --alpha but no strength, or a grid, each replicate chooses its own penalty.\n"
               "Tables: performance, coefficients, failures, net_benefit (--net-benefit),\n"
               "  calibration_curve (--curves)\n",
    .run = run,
};
