#include "command.h"

#include <stdlib.h>

static logit_status_t take_point(const logit_path_t *path, const char *text, logit_model_t **out)
{
    char *end;
    const long long point = strtoll(text, &end, 10), count = logit_path_n_points(path);
    if (*end || point < 1 || point > count)
        return fail(LOGIT_ERR_BAD_OPTION, "--point must be from 1 to %lld, not '%s'", count, text);
    return logit_path_model(path, point - 1, out);
}

static logit_status_t run(const arguments_t *arguments)
{
    const char *output = flag_value(arguments, "output"), *point = flag_value(arguments, "point"),
               *save = flag_value(arguments, "save");
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *data = NULL;
    logit_path_t *path = NULL;
    logit_model_t *model = NULL;
    logit_result_t *summary = NULL, *model_summary = NULL;
    if (save && !point) return fail(LOGIT_ERR_BAD_OPTION, "--save needs --point");
    TRY(logit_dataset_from_csv(arguments->operands[0], arguments->operands[1], arguments->options,
                               &data));
    TRY(logit_path(data, arguments->options, &path));
    const bool drawn = flag_value(arguments, "plot");
    TRY(logit_path_summary(
        path, output || drawn || ((arguments->json || flag_value(arguments, "table")) && !point),
        &summary));
    if (point) TRY(take_point(path, point, &model));
    if (point) TRY(logit_model_summary(model, &model_summary));
    if (output)
        TRY(logit_table_save(logit_result_table(summary, "coefficients"), output, LOGIT_FORMAT_CSV,
                             arguments->options));
    if (save) TRY(logit_model_save(model, save));
    TRY(write_plot(arguments, summary));
    TRY(print_result(arguments, point ? model_summary : summary));
done:
    logit_result_free(model_summary);
    logit_result_free(summary);
    logit_model_free(model);
    logit_path_free(path);
    logit_dataset_free(data);
    return status;
}

const command_t path_command = {
    .name = "path",
    .operands = "FILE FORMULA",
    .summary = "fit ridge, the lasso or the elastic net over a grid of penalties",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read stream design path",
    .flags = {{"output", "FILE", "write every point's non-zero coefficients to this CSV file",
               OUTPUT},
              {"point", "N", "print the model at this point of the path, counting from 1"},
              {"save", "MODEL", "write that model to this file, for 'logit predict'", OUTPUT},
              TABLE_FLAG,
              PLOT_FLAGS("the coefficients against the penalty")},
    .examples = "  logit path melanoma.csv 'dead ~ sex + age + thickness + ulcer' --alpha 1\n",
    .details = "FILE and FORMULA are as for 'logit fit'.\n",
    .run = run,
};
