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

static logit_status_t run(const arguments_t *arguments)
{
    const char *output = flag_value(arguments, "output"), *test = flag_value(arguments, "test");
    if (!output) return fail(LOGIT_ERR_BAD_OPTION, "name the page, as in --output report.html");
    const bool piped = !strcmp(output, "-");
    if (piped && arguments->json)
        return fail(LOGIT_ERR_BAD_OPTION, "--output - writes HTML, so it cannot go with --json");
    logit_status_t status = LOGIT_OK;
    char *page = NULL;
    if (has_other_ending(output, ".html") && has_other_ending(output, ".htm"))
        TRY(fail(LOGIT_ERR_BAD_OPTION,
                 "the report is a web page, so name a file that ends in .html, not %s", output));
    TRY(logit_report_csv(arguments->operands[0], arguments->operands[1], test, arguments->options,
                         &page));
    erase_progress();
    if (piped)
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
    .operands = "FILE FORMULA",
    .summary = "fit, validate and write up a prediction study as one web page",
    .min_operands = 2,
    .max_operands = 2,
    .n_inputs = 1,
    .steps = "read design fit path folds tuning size report",
    .flags = {{"output", "PAGE", "the HTML file to write, or - for standard output", PIPED},
              {"test", "FILE", "held-out rows to test the model on", INPUT}},
    .examples =
        "  logit report melanoma.csv 'dead ~ sex + age + ulcer' --by sex --output report.html\n",
    .details = "FILE and FORMULA are as for 'logit fit'. With --alpha but no strength, or a grid,\n"
               "the penalty is chosen by cross-validation.\n",
    .writes_page = true,
    .run = run,
};
