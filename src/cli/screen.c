#include "command.h"

static logit_status_t run(const arguments_t *arguments)
{
    return run_table(arguments, logit_screen_csv);
}

const command_t screen_command = {
    .name = "screen",
    .operands = "FILE FORMULA",
    .summary = "fit one model for each candidate, with false-discovery rates",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read design fit screen",
    .flags = {TABLE_FLAG, PLOT_FLAGS("the odds ratios")},
    .examples = "  logit screen melanoma.csv 'dead ~ 1' --each 'sex,age,log(thickness),ulcer'\n"
                "  logit screen genes.csv 'case ~ age + sex - id' --table coefficients > all.csv\n",
    .details =
        "Each candidate is added to the formula's terms, and keeps all the rows that it can.\n"
        "Tables: coefficients, candidates; and past 50 candidates, top\n",
    .run = run,
};
