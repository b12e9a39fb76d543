/* C and JavaScript, which differ in little but their declarations. */
#include "io/export/export.h"

#include <limits.h>

static const lg_language_t c, js;

/* Only plain ASCII stays as it is, and nothing that could end a comment or a script, or start a
 * trigraph. So the same spelling serves in strings and in comments. */
static void print_escaped(lg_printer_t *printer, const char *text)
{
    for (const char *at = text, *start; *(start = at);) {
        const int32_t code =
            printer->language == &js ? lg_next_character(&at) : (unsigned char)*at++;
        const bool marks_comment =
            code == '/' && (*at == '*' || (start > text && strchr("*<", start[-1])));
        if (code == '"' || code == '\\')
            lg_text_printf(&printer->text, "\\%c", code);
        else if (code >= ' ' && code <= '~' && !marks_comment && !(code == '?' && *at == '?') &&
                 !(code == '<' && *at == '!'))
            lg_text_add_byte(&printer->text, (char)code);
        else if (printer->language == &c)
            lg_text_printf(&printer->text, "\\%03o", (unsigned)code);
        else if (code > 0xFFFF)
            lg_text_printf(&printer->text, "\\u%04x\\u%04x", 0xD7C0U + ((unsigned)code >> 10),
                           0xDC00U + (code & 0x3FF));
        else
            lg_text_printf(&printer->text, "\\u%04x", (unsigned)code & 0xFFFF);
    }
}

static void print_string(lg_printer_t *printer, const char *text)
{
    lg_text_add(&printer->text, "\"");
    print_escaped(printer, text);
    lg_text_add(&printer->text, "\"");
}

/* The prefix keeps it from being a keyword, a macro or a temporary. */
static void print_input(lg_printer_t *printer, int input)
{
    const char *name = printer->equation->inputs[input].name;
    if (lg_is_identifier(name))
        lg_text_printf(&printer->text, "x_%s", name);
    else
        lg_text_printf(&printer->text, "x%d", input + 1);
}

static void print_temporary(lg_printer_t *printer, int number)
{
    lg_text_printf(&printer->text, "t%d", number);
}

static void print_test(lg_printer_t *printer, const lg_tree_t *choice, int k)
{
    const lg_input_t *input = lg_switched_text(printer, choice);
    const bool by_call = input && printer->language == &c;
    if (by_call) lg_text_add(&printer->text, "!strcmp(");
    lg_print_operand(printer, choice->operands[0]);
    lg_text_add(&printer->text, by_call                         ? ", "
                                : choice->operation == LG_STEPS ? (choice->right ? " <= " : " < ")
                                : printer->language == &c       ? " == "
                                                                : " === ");
    if (input)
        print_string(printer, input->texts.names[(int)choice->keys[k]]);
    else
        lg_print_number(printer, choice->keys[k]);
    if (by_call) lg_text_add(&printer->text, ")");
}

static void print_choice(lg_printer_t *printer, const lg_tree_t *choice)
{
    lg_text_t *text = &printer->text;
    lg_text_add(text, lg_switched_text(printer, choice) ? "(!("
                      : printer->language == &c         ? "(isnan("
                                                        : "(isNaN(");
    lg_print(printer, choice->operands[0]);
    lg_text_printf(text, ") ? %s", printer->language->missing);
    printer->depth++;
    for (int k = 1; k < choice->count; k++) {
        lg_print_line(printer);
        lg_text_add(text, ": ");
        if (k < choice->count - 1) {
            print_test(printer, choice, k - 1);
            lg_text_add(text, " ? ");
        }
        lg_print(printer, choice->operands[k]);
    }
    printer->depth--;
    lg_text_add(text, ")");
}

static const lg_language_t c = {
    "NAN",
    {[LG_QUOTIENT] = "#1 / #2",
     "@_power($1, $2)",
     "@_coalesce($1, $2)",
     "@_finite($1)",
     "log($1)",
     "log2($1)",
     "log10($1)",
     "exp($1)",
     "sqrt($1)",
     "fabs($1)",
     "(erfc(-#1 / sqrt(2.0)) / 2)"},
    ".0",
    print_input,
    print_choice,
    print_temporary,
};

static const lg_language_t js = {
    "NaN",
    {[LG_QUOTIENT] = "#1 / #2",
     "power($1, $2)",
     "coalesce($1, $2)",
     "finite($1)",
     "Math.log($1)",
     "Math.log2($1)",
     "Math.log10($1)",
     "Math.exp($1)",
     "Math.sqrt($1)",
     "Math.abs($1)",
     "normal($1)"},
    "",
    print_input,
    print_choice,
    print_temporary,
};

/* The functions that operations call. pow() alone would give 1 for a missing value to the power 0.
 * The normal's is the series of Abramowitz and Stegun 26.2.11. */
static const struct {
    lg_operation_t operation;
    const char *c, *js;
} helpers[] = {
    {LG_RAISE, "_power(double x, double y) { return isnan(x) || isnan(y) ? NAN : pow(x, y); }",
     "power(x, y) { return isNaN(x) ? NaN : Math.pow(x, y); }"},
    {LG_COALESCE, "_coalesce(double x, double y) { return isnan(x) ? y : x; }",
     "coalesce(x, y) { return isNaN(x) ? y : x; }"},
    {LG_FINITE, "_finite(double x) { return isfinite(x) ? x : NAN; }",
     "finite(x) { return isFinite(x) ? x : NaN; }"},
    {LG_NORMAL_CDF, NULL,
     "normal(x) {\n"
     "        if (Math.abs(x) > 8) return x > 0 ? 1 : 0;\n"
     "        for (var sum = x, term = x, k = 3; k < 400; k += 2) sum += term *= x * x / k;\n"
     "        return Math.max(0, Math.min(1, 0.5 + sum * Math.exp(-x * x / 2) / Math.sqrt(2 * "
     "Math.PI)));\n"
     "    }"},
};

static void describe_input(lg_printer_t *printer, int k)
{
    const lg_input_t *input = &printer->equation->inputs[k];
    lg_text_add(&printer->text, "\n *   ");
    if (printer->language == &c) {
        print_input(printer, k);
        lg_text_add(&printer->text, " is ");
    }
    print_string(printer, input->name);
    lg_text_add(&printer->text, input->is_text ? ": text" : ": a number");
    if (input->range && !isnan(input->range->low))
        lg_text_printf(&printer->text, ", fitted from %g to %g", input->range->low,
                       input->range->high);
}

static void describe(lg_printer_t *printer)
{
    const logit_model_t *model = printer->equation->model;
    lg_text_t *text = &printer->text;
    lg_text_add(text, "/*\n * Exported by liblogit " LOGIT_VERSION);
    if (model->design) {
        lg_text_add(text, " from ");
        print_string(printer, model->design->formula.text);
    }
    lg_text_add(text,
                model->levels.count ? ".\n * Gives the risks of " : ".\n * Gives the risk of ");
    for (int64_t k = 0; k < model->levels.count; k++) {
        lg_text_add(text, k ? ", " : "");
        print_string(printer, model->levels.names[k]);
    }
    if (!model->levels.count)
        print_string(printer, logit_model_event(model) ? logit_model_event(model) : "1");
    lg_text_printf(text, "; %s for a missing value (%s) or an unknown level.\n *",
                   printer->language->missing,
                   printer->language == &c ? "NAN or NULL" : "null or NaN");
    for (int k = 0; k < printer->equation->n_inputs; k++) describe_input(printer, k);
    lg_text_add(text, "\n */\n");
}

static void print_body(lg_printer_t *printer, const char *declaration, bool has_array)
{
    lg_text_t *text = &printer->text;
    printer->depth = 2;
    for (int k = 0; k < printer->n_temporaries; k++) {
        lg_text_printf(text, "    %s t%d = ", declaration, k + 1);
        lg_print_definition(printer, printer->temporaries[k]);
        lg_text_add(text, ";\n");
    }
    for (int64_t k = 0; k < printer->n_risks; k++) {
        if (has_array)
            lg_text_printf(text, "    risks[%lld] = ", (long long)k);
        else
            lg_text_add(text, "    return ");
        lg_print(printer, printer->risks[k]);
        lg_text_add(text, ";\n");
    }
}

logit_status_t lg_export_c(lg_printer_t *printer)
{
    const lg_equation_t *equation = printer->equation;
    const bool has_levels = equation->model->levels.count;
    lg_text_t *text = &printer->text;
    printer->language = &c;
    LG_CHECK(lg_find_temporaries(printer, INT_MAX));
    describe(printer);
    lg_text_add(text, "#include <math.h>\n#include <string.h>\n\n"
                      "#ifdef __FAST_MATH__\n#error \"-ffast-math would give risks for missing "
                      "values\"\n#endif\n\n");
    for (int k = 0; k < LG_COUNT(helpers); k++)
        if (printer->uses[helpers[k].operation] && helpers[k].c)
            lg_text_printf(text, "static double %s%s\n\n", printer->name, helpers[k].c);
    lg_text_printf(text, "%s %s(", has_levels ? "void" : "double", printer->name);
    for (int k = 0; k < equation->n_inputs; k++) {
        lg_text_printf(text, "%s%s", k ? ", " : "",
                       equation->inputs[k].is_text ? "const char *" : "double ");
        print_input(printer, k);
    }
    if (has_levels)
        lg_text_printf(text, "%sdouble risks[%lld]", equation->n_inputs ? ", " : "",
                       (long long)printer->n_risks);
    lg_text_printf(text, "%s)\n{\n", has_levels || equation->n_inputs ? "" : "void");
    for (int k = 0; k < equation->n_inputs; k++) {
        if (equation->inputs[k].is_text) continue;
        lg_text_add(text, "    if (isinf(");
        print_input(printer, k);
        lg_text_add(text, ")) ");
        print_input(printer, k);
        lg_text_add(text, " = NAN;\n");
    }
    print_body(printer, "const double", has_levels);
    lg_text_add(text, "}\n");
    return LOGIT_OK;
}

logit_status_t lg_export_js(lg_printer_t *printer)
{
    const lg_equation_t *equation = printer->equation;
    const bool has_levels = equation->model->levels.count;
    lg_text_t *text = &printer->text;
    printer->language = &js;
    LG_CHECK(lg_find_temporaries(printer, INT_MAX));
    describe(printer);
    lg_text_printf(text, "function %s(patient) {\n", printer->name);
    lg_text_add(text, "    var unreadable = false;\n"
                      "    function text(x) { return x === undefined || x === null || x !== x ? "
                      "\"\" : String(x).trim(); }\n"
                      "    function number(x) {\n"
                      "        if (text(x) === \"\" || x === \"NA\") return NaN;\n"
                      "        unreadable = unreadable || !isFinite(x);\n"
                      "        return Number(x);\n"
                      "    }\n");
    for (int k = 0; k < LG_COUNT(helpers); k++)
        if (printer->uses[helpers[k].operation])
            lg_text_printf(text, "    function %s\n", helpers[k].js);
    for (int k = 0; k < equation->n_inputs; k++) {
        lg_text_add(text, "    var ");
        print_input(printer, k);
        lg_text_add(text, equation->inputs[k].is_text ? " = text(patient[" : " = number(patient[");
        print_string(printer, equation->inputs[k].name);
        lg_text_add(text, "]);\n");
    }
    if (has_levels) lg_text_add(text, "    var risks = [");
    for (int64_t k = 0; has_levels && k < printer->n_risks; k++)
        lg_text_add(text, k < printer->n_risks - 1 ? "NaN, " : "NaN];\n");
    lg_text_printf(text, "    if (unreadable) return %s;\n", has_levels ? "risks" : "NaN");
    print_body(printer, "var", has_levels);
    if (has_levels) lg_text_add(text, "    return risks;\n");
    lg_text_printf(text, "}\n\nif (typeof module === \"object\") module.exports = %s;\n",
                   printer->name);
    return LOGIT_OK;
}
