#include "io/export/export.h"

#include <liblogit/score.h>

bool lg_is_identifier(const char *name)
{
    const char *c = name;
    while (lg_is_letter(*c) || *c == '_' || (c > name && lg_is_digit(*c))) c++;
    return c > name && !*c;
}

static logit_status_t print(lg_equation_t *equation, const logit_options_t *options,
                            lg_printer_t *printer)
{
    const char *to = lg_option_text(options, LG_OPT_to);
    if (!to) return lg_fail(LOGIT_ERR_BAD_OPTION, "set option 'to' to c, sql, js or excel");
    LG_CHECK(lg_option_needs(options, LG_OPT_function_name, lg_words_meet(to, "c js"),
                             "C or JavaScript"));
    printer->name = lg_option_is_set(options, LG_OPT_function_name)
                        ? lg_option_text(options, LG_OPT_function_name)
                        : "risk";
    if (!lg_is_identifier(printer->name))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "option 'function_name' takes letters, digits and underscores");
    for (int k = 0; k < equation->n_inputs; k++)
        if (equation->inputs[k].is_date)
            return lg_fail(LOGIT_ERR_BAD_FORMULA,
                           "%.100s is a date, which each language counts in its own way; to export "
                           "the model, fit it to a column of days",
                           equation->inputs[k].name);
    LG_CHECK(lg_build_risks(equation, printer));
    LG_CHECK((*to == 'c'   ? lg_export_c
              : *to == 'j' ? lg_export_js
              : *to == 's' ? lg_export_sql
                           : lg_export_excel)(printer));
    return printer->refusal;
}

logit_status_t logit_model_export(const logit_model_t *model, const logit_options_t *options,
                                  char **out, int64_t *size)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE(size);
    LG_CHECK(lg_options_check(options, "export"));
    logit_status_t status = LOGIT_OK;
    lg_equation_t equation;
    lg_printer_t printer = {.equation = &equation};
    LG_TRY(lg_equation_start(model, options, "an export", &equation));
    LG_TRY(print(&equation, options, &printer));
    *size = printer.text.length;
    LG_TRY(lg_text_finish(&printer.text, out));
done:
    lg_text_free(&printer.text);
    lg_arena_free(&printer.arena);
    lg_equation_stop(&equation);
    return status;
}
