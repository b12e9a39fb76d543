#include "command.h"

#include <string.h>

static logit_status_t run(const arguments_t *arguments)
{
    const char *output = flag_value(arguments, "output");
    if (output && !strcmp(output, "-")) output = NULL;
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    logit_table_t *table = NULL;
    char *text = NULL;
    TRY(spare_inputs(arguments, 2, output));
    TRY(logit_model_load(arguments->operands[0], &model));
    TRY(logit_predict_csv(model, arguments->operands[1], arguments->options, &table));
    TRY(arguments->json ? logit_table_format(table, LOGIT_FORMAT_JSON, &text)
                        : logit_table_to_csv(table, arguments->options, &text));
    erase_progress(); /* the file may be the terminal */
    if (output)
        TRY(logit_write_file(output, text, (int64_t)strlen(text)));
    else
        print_text(text);
done:
    logit_free(text);
    logit_table_free(table);
    logit_model_free(model);
    return status;
}

const command_t predict_command = {
    .name = "predict",
    .operands = "MODEL FILE",
    .summary = "write a saved model's risk for each row of a file, as CSV",
    .min_operands = 2,
    .max_operands = 2,
    .steps = "read predict tabulate apply",
    .flags = {{"output", "FILE", "write to this file, not to standard output"}},
    .details = "The columns are risk, log_odds and class, empty where a predictor is missing.\n\n"
               "Example:\n  logit fit old.csv 'dead ~ sex + age' --save model.json\n"
               "  logit predict model.json new.csv --keep id --interval\n",
    .run = run,
};
