#include "command.h"

#include <string.h>

static logit_status_t run(const arguments_t *arguments)
{
    const char *output = flag_value(arguments, "output");
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    char *code = NULL;
    int64_t size;
    TRY(logit_model_load(arguments->operands[0], &model));
    TRY(logit_model_export(model, arguments->options, &code, &size));
    const bool is_text = (int64_t)strlen(code) == size,
               to_file = output && strcmp(output, "-") != 0;
    if (!is_text && (!to_file || has_other_ending(output, ".xlsx")))
        TRY(fail(LOGIT_ERR_BAD_OPTION, "a workbook needs a file, as in --output risk.xlsx"));
    if (to_file)
        TRY(logit_write_file(output, code, size));
    else
        print_text(stdout, code);
done:
    logit_free(code);
    logit_model_free(model);
    return status;
}

const command_t export_command = {
    .name = "export",
    .operands = "MODEL",
    .summary = "write a saved model as C, SQL, JavaScript or an Excel workbook",
    .min_operands = 1,
    .max_operands = 1,
    .n_inputs = 1,
    .steps = "export",
    .flags = {{"output", "FILE", "write to this file, not to standard output", PIPED}},
    .examples = "  logit export model.json --to sql\n"
                "  logit export model.json --to excel --output risk.xlsx\n",
    .details = "The code needs no library. It gives the risks that 'logit predict' gives, and\n"
               "none for a missing value or an unknown level.\n",
    .writes_page = true,
    .run = run,
};
