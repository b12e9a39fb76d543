#include "command.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* "T", or "GROUP=T". JSON has null for no threshold, and a string for an infinite one. */
static json_t *threshold_entry(const char *group, const json_t *report)
{
    const json_t *value = json_object_get(report, "threshold");
    const char *prefix = group ? group : "", *equals = group ? "=" : "";
    if (json_is_number(value))
        return json_sprintf("%s%s%.17g", prefix, equals, json_number_value(value));
    if (json_is_string(value))
        return json_sprintf("%s%s%s", prefix, equals, json_string_value(value));
    return json_is_null(value) ? json_sprintf("%s%sNaN", prefix, equals) : NULL;
}

static json_t *threshold_entries(json_t *report)
{
    json_t *entries = json_array(), *groups = json_object_get(report, "groups"), *member;
    const char *name;
    int failed = 0;
    if (groups && json_is_null(json_object_get(report, "threshold"))) {
        json_object_foreach(groups, name, member) failed |=
            json_array_append_new(entries, threshold_entry(name, member));
    } else {
        failed = json_array_append_new(entries, threshold_entry(NULL, report));
    }
    if (failed) json_array_clear(entries);
    return entries;
}

static logit_status_t apply_saved_thresholds(const char *path, logit_options_t *options)
{
    logit_status_t status = LOGIT_OK;
    FILE *file = open_to_read(path);
    if (!file)
        return fail(LOGIT_ERR_BAD_FILE, "cannot take thresholds from %s: %s", path,
                    strerror(errno));
    json_error_t error;
    json_t *report = json_loadf(file, 0, &error), *entries = threshold_entries(report);
    fclose(file);
    const size_t n = json_array_size(entries);
    const char **names = calloc(n + 1, sizeof *names);
    if (!names) {
        status = fail(LOGIT_ERR_MEMORY, "out of memory");
        goto done;
    }
    if (!n)
        TRY(fail(LOGIT_ERR_BAD_FILE,
                 "cannot take thresholds from %s (%s); give the output of 'logit eval --json'",
                 path, report ? "it has none" : error.text));
    for (size_t k = 0; k < n; k++) names[k] = json_string_value(json_array_get(entries, k));
    TRY(logit_options_set_names(options, "apply_thresholds", (int64_t)n, names));
done:
    free(names);
    json_decref(entries);
    json_decref(report);
    return status;
}

static logit_status_t print_group(const arguments_t *arguments, const logit_result_t *result,
                                  const char *group)
{
    if (group) result = logit_result_child(logit_result_child(result, "groups"), group);
    if (!result) return fail(LOGIT_ERR_BAD_OPTION, "there is no subgroup '%s'; see --by", group);
    const char *level = flag_value(arguments, "class");
    if (level) result = logit_result_child(logit_result_child(result, "dichotomies"), level);
    if (!result)
        return fail(LOGIT_ERR_BAD_OPTION,
                    "there is no class or cut '%s'; see the table "
                    "level_calibration",
                    level);
    const logit_status_t status = write_plot(arguments, result);
    if (status != LOGIT_OK) return status;
    return print_result(arguments, result);
}

static logit_status_t evaluate(const arguments_t *arguments, logit_result_t **out)
{
    const char *outcome = flag_value(arguments, "outcome"), *score = flag_value(arguments, "score");
    const char *path = arguments->operands[0], *saved = flag_value(arguments, "model");
    if (saved ? score != NULL : !outcome)
        return fail(LOGIT_ERR_BAD_OPTION,
                    "give both --outcome and --score (or --risks), or else a --model");
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    if (saved) {
        TRY(logit_model_load(saved, &model));
        TRY(logit_model_evaluate_csv(model, path, outcome, arguments->options, out));
    } else {
        TRY(logit_options_share(arguments->options, "read eval"));
        TRY(logit_evaluate_csv(path, outcome, score, arguments->options, out));
    }
done:
    logit_model_free(model);
    return status;
}

static logit_status_t run(const arguments_t *arguments)
{
    const char *saved = flag_value(arguments, "thresholds-from");
    const char *table = flag_value(arguments, "table"), *group = flag_value(arguments, "group");
    const char *plot = flag_value(arguments, "plot");
    if (group && !table && !plot)
        return fail(LOGIT_ERR_BAD_OPTION, "--group has no effect without --table or --plot");
    logit_status_t status = LOGIT_OK;
    logit_result_t *result = NULL;
    if (saved) TRY(apply_saved_thresholds(saved, arguments->options));
    if (plot) TRY(logit_options_set(arguments->options, "curves", "true"));
    TRY(evaluate(arguments, &result));
    TRY(print_group(arguments, result, group));
done:
    logit_result_free(result);
    return status;
}

const command_t eval_command = {
    .name = "eval",
    .operands = "FILE",
    .summary = "evaluate scores or a model: discrimination, calibration, net benefit",
    .min_operands = 1,
    .max_operands = 1,
    .n_inputs = 1,
    .steps = "read holdout eval",
    .flags = {{"outcome", "COLUMN", "the observed outcomes"},
              {"score", "COLUMN", "the risks or scores; a higher one means the event"},
              {"model", "FILE", "a saved model, whose risks are the scores", INPUT},
              {"thresholds-from", "JSON", "apply the thresholds of an earlier 'logit eval --json'",
               INPUT},
              TABLE_FLAG,
              {"group", "VALUE", "the subgroup whose table or plot to write"},
              {"class", "LEVEL",
               "report just this class against the rest, or this level or higher"},
              PLOT_FLAGS("the curves and the confusion matrix"),
              {"plot-min-count", "N", "the fewest people, and clusters, behind a point or a bar"}},
    .examples = "  logit eval scored.csv --outcome dead --score risk --net-benefit 0.1,0.2,0.3\n"
                "  logit eval test.csv --model model.json --by sex --target-sensitivity 0.8\n"
                "  logit eval visits.csv --outcome dead --score risk --cluster patient\n"
                "  logit eval scored.csv --outcome grade --family ordinal --risks p_1,p_2,p_3\n",
    .details =
        "Tables:\n"
        "  proportions, calibration_table, useful_thresholds, thresholds (--thresholds),\n"
        "  roc, precision_recall and calibration_curve (--curves), comparisons (--compare),\n"
        "  net_benefit (--net-benefit), group_summary and gaps (--by), rows and errors\n"
        "  (--errors)\n"
        "  With several levels: confusion_matrix, classes, pairs and level_calibration\n",
    .run = run,
};
