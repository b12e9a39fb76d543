#include "command.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

static logit_status_t say_written(const arguments_t *arguments, const char *output)
{
    if (!arguments->json) return LOGIT_OK;
    json_t *document = json_pack("{s:s?}", "output", output);
    if (!document) document = json_pack("{s:n}", "output"); /* the name is not UTF-8 */
    const bool failed = json_dumpf(document, stdout, JSON_ENSURE_ASCII) != 0 || puts("") < 0;
    json_decref(document);
    return failed ? fail(LOGIT_ERR_WRITE, "cannot write the output") : LOGIT_OK;
}

#define OF_FORMULA "read design fit path folds tuning size report describe effects label page"
#define OF_MODEL "read holdout external report describe label page"

static logit_status_t check_sources(const arguments_t *arguments)
{
    const char *saved = flag_value(arguments, "model"), *test = flag_value(arguments, "test"),
               *formula = arguments->operands[1];
    if (formula && saved)
        return fail(LOGIT_ERR_BAD_OPTION,
                    "give a FORMULA to develop a model, or --model to validate one, but not both");
    if (!formula && test) return fail(LOGIT_ERR_BAD_OPTION, "--test needs a FORMULA");
    return LOGIT_OK;
}

static logit_status_t make_page(const arguments_t *arguments, const char *table, char **out)
{
    const char *saved = flag_value(arguments, "model"), *test = flag_value(arguments, "test");
    const char *path = arguments->operands[0], *formula = arguments->operands[1];
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    TRY(logit_options_share(arguments->options, formula ? OF_FORMULA : OF_MODEL));
    if (table) TRY(logit_options_set(arguments->options, "table", table));
    if (formula) return logit_report_csv(path, formula, test, arguments->options, out);
    if (saved) TRY(logit_model_load(saved, &model));
    TRY(logit_model_report_csv(model, path, arguments->options, out));
done:
    logit_model_free(model);
    return status;
}

static logit_status_t check_output(const arguments_t *arguments, const char *output,
                                   const char *table)
{
    if (!strcmp(output, "-") && arguments->json)
        return fail(LOGIT_ERR_BAD_OPTION, "--output - writes %s, so it cannot go with --json",
                    table ? "CSV" : "HTML");
    return !table && has_other_ending(output, ".html") && has_other_ending(output, ".htm")
               ? fail(LOGIT_ERR_BAD_OPTION,
                      "the report is a web page, so name a file that ends in .html, not %s", output)
               : LOGIT_OK;
}

static logit_status_t run(const arguments_t *arguments)
{
    const char *table = flag_value(arguments, "table"), *output = flag_value(arguments, "output");
    logit_status_t status = LOGIT_OK;
    char *page = NULL;
    if (table && !output) output = "-";
    if (!output) return fail(LOGIT_ERR_BAD_OPTION, "name the page, as in --output report.html");
    TRY(check_output(arguments, output, table));
    TRY(check_sources(arguments));
    TRY(make_page(arguments, table, &page));
    erase_progress();
    if (!strcmp(output, "-"))
        print_text(stdout, page);
    else
        TRY(logit_write_file(output, page, (int64_t)strlen(page)));
    TRY(say_written(arguments, output));
done:
    logit_free(page);
    return status;
}

const command_t report_command = {
    .name = "report",
    .operands = "FILE [FORMULA]",
    .summary = "write up a model, its validation or an exposure study as a web page",
    .min_operands = 1,
    .max_operands = 2,
    .n_inputs = 1,
    .steps =
        "read design fit path folds tuning size report describe effects label holdout external",
    .flags = {{"output", "PAGE", "the HTML file to write, or - for standard output", PIPED},
              {"test", "FILE", "held-out rows to test the model on", INPUT},
              {"model", "MODEL", "in place of a formula, a saved model to validate on FILE", INPUT},
              {"table", "NAME", "write only this table of the page, as CSV"}},
    .examples =
        "  logit report melanoma.csv 'dead ~ sex + age + ulcer' --shrink --output model.html\n"
        "  logit report --model model.json cohort.csv --compare old_risk --output valid.html\n"
        "  logit report melanoma.csv 'dead ~ ulcer + sex + age' --exposure ulcer \\\n"
        "      --modifiers sex --output study.html\n",
    .details = "FILE and FORMULA are as for 'logit fit'. With --alpha but no strength, or a grid,\n"
               "the penalty is chosen by cross-validation. A published score needs --score and\n"
               "--outcome in place of --model.\n",
    .writes_page = true,
    .run = run,
};
