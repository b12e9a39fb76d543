/* A worksheet with a patient in each row. Its columns are the inputs and the risks, and then hidden
 * ones: each input as a number, and the temporaries. */
#include "io/export/export.h"

#include "base/markup.h"
#include "io/export/workbook.h"

enum { N_PATIENTS = 100, NODES_IN_A_CELL = 100 };
/* Excel's limits. */
enum { MOST_COLUMNS = 16384, LONGEST_FORMULA = 8192, MOST_CHOICES = 254, LONGEST_STRING = 255 };

static void refuse(lg_printer_t *printer, const char *what)
{
    printer->refusal = lg_fail(
        LOGIT_ERR_LIMIT,
        "the model has %s than a formula in Excel can hold; export it to another language", what);
}

static int first_hidden(const lg_printer_t *printer)
{
    return printer->equation->n_inputs + (int)printer->n_risks;
}

static void add_letters(lg_text_t *text, int column)
{
    if (column >= 26) add_letters(text, column / 26 - 1);
    lg_text_add_byte(text, (char)('A' + column % 26));
}

static void add_address(lg_text_t *text, int column, int row)
{
    add_letters(text, column);
    lg_text_add_integer(text, row);
}

static void print_input(lg_printer_t *printer, int input)
{
    add_address(&printer->text, first_hidden(printer) + input, 2);
}

static void print_temporary(lg_printer_t *printer, int number)
{
    print_input(printer, printer->equation->n_inputs + number - 1);
}

/* 1 for the first key, and so on. */
static void print_places(lg_printer_t *printer, int64_t count)
{
    for (int64_t k = 1; k <= count; k++)
        lg_text_printf(&printer->text, "%s%lld", k > 1 ? "," : "{", (long long)k);
    lg_text_add(&printer->text, "}");
}

/* CHOOSE() and not IF(), which nests only so deep. A switch's last branch comes first. */
static void print_choice(lg_printer_t *printer, const lg_tree_t *choice)
{
    lg_text_t *text = &printer->text;
    const int n_keys = choice->count - 2, is_switch = choice->operation == LG_SWITCH;
    if (n_keys >= MOST_CHOICES) refuse(printer, "a factor with more levels");
    lg_text_add(text, n_keys ? "CHOOSE(1+SUMPRODUCT((" : "CHOOSE(1+0*(");
    lg_print_operand(printer, choice->operands[0]);
    for (int k = 0; k < n_keys; k++) {
        lg_text_add(text, k ? "," : is_switch ? "={" : choice->right ? ">{" : ">={");
        lg_print_number(printer, choice->keys[k]);
    }
    if (n_keys) lg_text_add(text, is_switch ? "})*" : "})*1");
    if (n_keys && is_switch) print_places(printer, n_keys);
    lg_text_add(text, ")");
    for (int k = 0; k <= n_keys; k++) {
        lg_text_add(text, ",");
        lg_print(printer, choice->operands[1 + (k + is_switch * n_keys) % (n_keys + 1)]);
    }
    lg_text_add(text, ")");
}

static const lg_language_t excel = {
    "NA()",
    {[LG_QUOTIENT] = "#1/#2",
     "POWER($1,$2)",
     "IF(ISNA($1),$2,$1)",
     "$1",
     "LN($1)",
     "LOG($1,2)",
     "LOG10($1)",
     "EXP($1)",
     "SQRT($1)",
     "ABS($1)",
     "NORMSDIST($1)"},
    "",
    print_input,
    print_choice,
    print_temporary,
};

static void print_string(lg_printer_t *printer, const char *text)
{
    if (strlen(text) > LONGEST_STRING) refuse(printer, "a level that is longer");
    lg_text_add(&printer->text, "\"");
    for (; *text; text++) lg_text_repeat(&printer->text, *text, 1 + (*text == '"'));
    lg_text_add(&printer->text, "\"");
}

/* An empty cell would count as 0, and = would ignore letter case. */
static void print_reading(lg_printer_t *printer, int k)
{
    const lg_input_t *input = &printer->equation->inputs[k];
    lg_text_t *text = &printer->text;
    char cell[2 * LG_NUMBER_SIZE];
    add_address(&(lg_text_t){cell, .capacity = sizeof cell, .fixed = true}, k, 2);
    if (!input->is_text) {
        lg_text_printf(text, "IF(OR(%s=\"\",%s=\"NA\"),NA(),IF(ISTEXT(%s),SQRT(-1),%s*1))", cell,
                       cell, cell, cell);
        return;
    }
    lg_text_printf(text, "IF(%s=\"\",NA(),SUMPRODUCT(EXACT(%s,", cell, cell);
    for (int64_t m = 0; m < input->texts.count; m++) {
        lg_text_add(text, m ? "," : "{");
        print_string(printer, input->texts.names[m]);
    }
    lg_text_add(text, "})*");
    print_places(printer, input->texts.count);
    lg_text_add(text, ")-1)");
}

static void print_formula(lg_printer_t *printer, int column)
{
    const int n_inputs = printer->equation->n_inputs, hidden = column - first_hidden(printer);
    printer->text.length = 0;
    if (hidden < 0) {
        lg_text_add(&printer->text, "IFERROR(");
        lg_print(printer, printer->risks[column - n_inputs]);
        lg_text_add(&printer->text, ",\"\")");
    } else if (hidden < n_inputs) {
        print_reading(printer, hidden);
    } else {
        lg_print_definition(printer, printer->temporaries[hidden - n_inputs]);
    }
    if (printer->text.length > LONGEST_FORMULA) refuse(printer, "more levels or terms");
}

static void add_header(const lg_printer_t *printer, lg_text_t *sheet)
{
    const lg_equation_t *equation = printer->equation;
    const lg_levels_t *levels = &equation->model->levels;
    lg_text_add(sheet, "<row r=\"1\">");
    for (int c = 0; c < first_hidden(printer); c++) {
        const int k = c - equation->n_inputs;
        lg_markup(sheet, "<c t=\"inlineStr\"><is><t>%s%s</t></is></c>",
                  k < 0           ? ""
                  : levels->count ? "risk:"
                                  : "risk",
                  k < 0           ? equation->inputs[c].name
                  : levels->count ? levels->names[k]
                                  : "");
    }
    lg_text_add(sheet, "</row>");
}

/* The first patient's formulas are shared with the rows below. */
static void add_patient(lg_printer_t *printer, int row, int n_columns, lg_text_t *sheet)
{
    lg_text_printf(sheet, "<row r=\"%d\">", row);
    for (int c = printer->equation->n_inputs, index = 0; c < n_columns && !printer->refusal;
         c++, index++) {
        lg_text_add(sheet, "<c r=\"");
        add_address(sheet, c, row);
        lg_text_printf(sheet, "\"><f t=\"shared\" si=\"%d\"", index);
        if (row > 2) {
            lg_text_add(sheet, "/></c>");
            continue;
        }
        print_formula(printer, c);
        lg_text_add(sheet, " ref=\"");
        add_address(sheet, c, row);
        lg_text_add(sheet, ":");
        add_address(sheet, c, N_PATIENTS + 1);
        lg_markup(sheet, "\">%s</f></c>", printer->text.failed ? "" : printer->text.bytes);
    }
    lg_text_add(sheet, "</row>");
}

logit_status_t lg_export_excel(lg_printer_t *printer)
{
    printer->language = &excel, printer->depth = -1;
    LG_CHECK(lg_find_temporaries(printer, NODES_IN_A_CELL));
    const int n_shown = first_hidden(printer),
              n_columns = n_shown + printer->equation->n_inputs + printer->n_temporaries;
    if (n_columns > MOST_COLUMNS) refuse(printer, "more terms");
    lg_text_t sheet = {0};
    lg_text_printf(&sheet, "<cols><col min=\"1\" max=\"%d\" width=\"16\" customWidth=\"1\"/>",
                   n_shown);
    if (n_columns > n_shown)
        lg_text_printf(&sheet, "<col min=\"%d\" max=\"%d\" width=\"9\" hidden=\"1\"/>", n_shown + 1,
                       n_columns);
    lg_text_add(&sheet, "</cols><sheetData>");
    add_header(printer, &sheet);
    for (int row = 2; row <= N_PATIENTS + 1; row++) add_patient(printer, row, n_columns, &sheet);
    lg_text_add(&sheet, "</sheetData>");
    printer->text.length = 0;
    lg_write_workbook(&sheet, &printer->text);
    lg_text_free(&sheet);
    return LOGIT_OK;
}
