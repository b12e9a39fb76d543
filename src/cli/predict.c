#include "command.h"

#include <stddef.h>

static logit_status_t run(const arguments_t *arguments)
{
    const char *output = flag_value(arguments, "output");
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    TRY(logit_model_load(arguments->operands[0], &model));
    TRY(logit_predict_file(model, arguments->operands[1], output ? output : "-",
                           chosen_format(arguments, LOGIT_FORMAT_CSV), arguments->options));
done:
    logit_model_free(model);
    return status;
}

const command_t predict_command = {
    .name = "predict",
    .operands = "MODEL FILE",
    .summary = "write a saved model's risk for each row of a file, as CSV",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 2,
    .steps = "read predict tabulate apply",
    .flags = {{"output", "FILE", "write to this file, not to standard output", PIPED}},
    .examples = "  logit fit old.csv 'dead ~ sex + age' --save model.json\n"
                "  logit predict model.json new.csv --keep id --interval\n",
    .details = "The columns are risk, log_odds and class, empty where a predictor is missing.\n"
               "The column outside names any values far outside those that were fitted.\n"
               "A model that was fitted with --impute scores such rows with --fill-missing.\n"
               "Unless the link is the logit, linear_predictor takes the place of log_odds.\n"
               "A multinomial or ordinal model gives risk:LEVEL for each level, and the\n"
               "likeliest class; an ordinal one also at_least:LEVEL and the median.\n",
    .run = run,
};
