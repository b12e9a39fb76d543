#include "command.h"

#include <string.h>

/* Standard output has the copies, so only the notes are printed. */
static void print_notes(const arguments_t *arguments, const logit_result_t *result)
{
    char line[2048];
    for (int64_t k = 0; logit_result_note(result, k); k++) {
        snprintf(line, sizeof line, "logit: %s\n", logit_result_note(result, k));
        spell_options_as_flags(arguments->command, line);
        print_text(stderr, line);
    }
}

static logit_status_t run(const arguments_t *arguments)
{
    const char *output = flag_value(arguments, "output");
    const bool piped = output && !strcmp(output, "-");
    if (piped && (arguments->json || arguments->html || flag_value(arguments, "table")))
        return fail(LOGIT_ERR_BAD_OPTION, "--output - writes the copies, so it cannot go with %s",
                    arguments->json   ? "--json"
                    : arguments->html ? "--html"
                                      : "--table");
    logit_status_t status = LOGIT_OK;
    logit_result_t *result = NULL;
    TRY(logit_impute_csv(arguments->operands[0], arguments->operands[1], output, arguments->options,
                         &result));
    TRY(write_plot(arguments, result));
    if (piped)
        print_notes(arguments, result);
    else
        TRY(print_result(arguments, result));
done:
    logit_result_free(result);
    return status;
}

const command_t impute_command = {
    .name = "impute",
    .operands = "FILE [FORMULA]",
    .summary = "describe the missing values, check their imputation, and write the copies",
    .min_operands = 1,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read design impute_file",
    .flags = {{"output", "FILE", "write the stacked copies here, or to - for standard output",
               PIPED},
              TABLE_FLAG,
              PLOT_FLAGS("the patterns, the imputed values and the chains")},
    .examples =
        "  logit impute flchain.csv 'dead ~ age + creatinine' --impute 20 --output copies.csv\n",
    .details = "Without --impute it only counts what is missing: in FORMULA's columns, or in all.\n"
               "With it, the copies are those that 'logit fit --impute' pools. Their cells and\n"
               "separator are FILE's own, after the columns .imp (the copy) and .id (the row).\n"
               "Tables: columns, patterns; with --impute, imputed, levels, distributions, traces\n"
               "Plots: missing; with --impute, imputed, trace\n",
    .run = run,
};
