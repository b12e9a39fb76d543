#include "command.h"

static logit_status_t run(const arguments_t *arguments)
{
    return run_table(arguments, logit_effects_csv);
}

const command_t effects_command = {
    .name = "effects",
    .operands = "FILE FORMULA",
    .summary = "tabulate crude and adjusted odds ratios, and effects in subgroups",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read design fit effects label",
    .flags = {TABLE_FLAG, PLOT_FLAGS("the forest plots")},
    .examples = "  logit effects melanoma.csv 'dead ~ sex + age + log(thickness)' --step age=10\n"
                "  logit effects melanoma.csv 'dead ~ ulcer + sex + age' --exposure ulcer \\\n"
                "      --modifiers 'sex,age >= 60' --plot forest.svg\n",
    .details = "FILE and FORMULA are as for 'logit fit'.\n"
               "Tables: table2, effects; and with --modifiers, subgroup_table and subgroups\n",
    .run = run,
};
