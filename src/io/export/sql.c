/* Standard SQL: one expression over the columns, so a shared node is repeated. */
#include "io/export/export.h"

static void print_quoted(lg_printer_t *printer, const char *prefix, const char *text, char quote)
{
    for (const char *at = text; *at;)
        if (lg_is_control(lg_next_character(&at)))
            printer->refusal =
                lg_fail(LOGIT_ERR_BAD_VALUE,
                        "'%.100s' has a control character, which SQL cannot spell", text);
    lg_text_printf(&printer->text, "%c%s", quote, prefix);
    for (; *text; text++) lg_text_repeat(&printer->text, *text, 1 + (*text == quote));
    lg_text_add_byte(&printer->text, quote);
}

static void print_column(lg_printer_t *printer, int input)
{
    print_quoted(printer, "", printer->equation->inputs[input].name, '"');
}

/* Integers would be divided as such. */
static void print_input(lg_printer_t *printer, int input)
{
    const bool is_text = printer->equation->inputs[input].is_text;
    if (!is_text) lg_text_add(&printer->text, "CAST(");
    print_column(printer, input);
    if (!is_text) lg_text_add(&printer->text, " AS DOUBLE PRECISION)");
}

static void print_condition(lg_printer_t *printer, const lg_tree_t *choice, int k)
{
    const lg_input_t *input = lg_switched_text(printer, choice);
    const bool is_last = k == choice->count - 2;
    lg_print_operand(printer, choice->operands[0]);
    if (is_last) {
        lg_text_add(&printer->text, " IS NOT NULL");
        return;
    }
    lg_text_add(&printer->text, choice->operation == LG_SWITCH ? " = "
                                : choice->right                ? " <= "
                                                               : " < ");
    if (input)
        print_quoted(printer, "", input->texts.names[(int)choice->keys[k]], '\'');
    else
        lg_print_number(printer, choice->keys[k]);
}

static void print_choice(lg_printer_t *printer, const lg_tree_t *choice)
{
    const int n_branches =
        choice->count - 1 -
        (choice->count > 2 && lg_tree_is(choice->operands[choice->count - 1], NAN));
    lg_text_add(&printer->text, "CASE");
    printer->depth++;
    for (int k = 0; k < n_branches; k++) {
        lg_print_line(printer);
        lg_text_add(&printer->text, "WHEN ");
        print_condition(printer, choice, k);
        lg_text_add(&printer->text, " THEN ");
        lg_print(printer, choice->operands[k + 1]);
    }
    printer->depth--;
    lg_text_add(&printer->text, " END");
}

static const lg_language_t sql = {
    "NULL",
    {[LG_QUOTIENT] = "#1 / NULLIF($2, 0)",
     "POWER($1, $2)",
     "COALESCE($1, $2)",
     "$1",
     "LN($1)",
     "(LN($1) / LN(2.0))",
     "LOG10($1)",
     "EXP($1)",
     "SQRT($1)",
     "ABS($1)",
     "(ERFC(-#1 / SQRT(2.0)) / 2)"},
    ".0",
    print_input,
    print_choice,
};

/* SQLite keeps an empty cell of a CSV file as text, which it would cast to 0. */
static bool print_guards(lg_printer_t *printer)
{
    bool any = false;
    for (int k = 0; k < printer->equation->n_inputs; k++) {
        if (printer->equation->inputs[k].is_text) continue;
        lg_text_add(&printer->text, any ? "\n    WHEN " : "CASE\n    WHEN ");
        print_column(printer, k);
        lg_text_add(&printer->text, " <> ");
        print_input(printer, k);
        lg_text_add(&printer->text, " THEN NULL");
        any = true;
    }
    if (any) lg_text_add(&printer->text, "\n    ELSE ");
    return any;
}

logit_status_t lg_export_sql(lg_printer_t *printer)
{
    const lg_levels_t *levels = &printer->equation->model->levels;
    printer->language = &sql, printer->depth = 2;
    for (int64_t k = 0; k < printer->n_risks; k++) {
        const bool guarded = print_guards(printer);
        lg_print(printer, printer->risks[k]);
        if (guarded) lg_text_add(&printer->text, "\nEND");
        if (levels->count) {
            lg_text_add(&printer->text, " AS ");
            print_quoted(printer, "risk:", levels->names[k], '"');
        }
        lg_text_add(&printer->text, k < printer->n_risks - 1 ? ",\n" : "\n");
    }
    return LOGIT_OK;
}
