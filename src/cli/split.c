#include "command.h"

#include <stddef.h>

static logit_status_t run(const arguments_t *arguments)
{
    logit_result_t *result = NULL;
    logit_status_t status =
        logit_split_csv(arguments->operands[0], arguments->operands[1],
                        flag_value(arguments, "prefix"), arguments->options, &result);
    if (status == LOGIT_OK) status = print_result(arguments, result);
    logit_result_free(result);
    return status;
}

const command_t split_command = {
    .name = "split",
    .operands = "FILE OUTCOME",
    .summary = "split a file into train, validation and test parts",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read split split_file",
    .flags = {{"prefix", "PREFIX", "write PREFIX-train.csv and so on; else FILE's own name"},
              TABLE_FLAG},
    .examples = "  logit split visits.csv dead --cluster patient --shares 0.8,0.2\n",
    .details =
        "Each part gets its share of each value of the column OUTCOME. Rows are copied byte\n"
        "for byte, and FILE is never changed.\n",
    .run = run,
};
