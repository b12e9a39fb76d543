/* What the languages share: arithmetic, and naming the nodes that are used twice. */
#include "io/export/export.h"

enum { SMALL = 3 }; /* nodes, as in x - 50, which is plainer than a name */

static void count_uses(lg_printer_t *printer, const lg_tree_t *tree, int *uses,
                       const lg_tree_t **nodes)
{
    printer->uses[tree->operation] = true;
    nodes[tree->id] = tree;
    if (uses[tree->id]++) return;
    for (int k = 0; k < tree->count; k++) count_uses(printer, tree->operands[k], uses, nodes);
    if (tree->operation != LG_SWITCH && tree->operation != LG_STEPS) return;
    uses[tree->operands[0]->id]++; /* which each key is compared with */
}

logit_status_t lg_find_temporaries(lg_printer_t *printer, int most)
{
    const int count = printer->equation->builder.n_nodes + 1;
    const lg_tree_t **nodes;
    int *uses, *sizes;
    LG_CHECK(LG_TAKE_ZEROED(&printer->arena, nodes, count));
    LG_CHECK(LG_TAKE_ZEROED(&printer->arena, uses, count));
    LG_CHECK(LG_TAKE_ZEROED(&printer->arena, sizes, count));
    LG_CHECK(LG_TAKE_ZEROED(&printer->arena, printer->number_of, count));
    for (int64_t k = 0; k < printer->n_risks; k++)
        count_uses(printer, printer->risks[k], uses, nodes);
    printer->temporaries = nodes; /* which are moved to its start */
    for (int id = 0; id < count; id++) {
        const lg_tree_t *tree = nodes[id];
        if (!tree) continue;
        for (int k = 0; k < tree->count; k++) sizes[id] += sizes[tree->operands[k]->id];
        const bool is_shared = uses[id] > 1 && ++sizes[id] > SMALL;
        if (!is_shared && sizes[id] < most && tree->operation != LG_FINITE) {
            sizes[id] += uses[id] == 1;
            continue;
        }
        nodes[printer->n_temporaries] = tree;
        printer->number_of[id] = ++printer->n_temporaries;
        sizes[id] = 1;
    }
    return LOGIT_OK;
}

void lg_print_number(lg_printer_t *printer, double value)
{
    char digits[LG_NUMBER_SIZE];
    lg_format_exact(value + 0.0, digits);
    lg_text_add(&printer->text, isfinite(value) ? digits : printer->language->missing);
    if (isfinite(value) && !strpbrk(digits, ".e"))
        lg_text_add(&printer->text, printer->language->point);
}

void lg_print_line(lg_printer_t *printer)
{
    if (printer->depth < 0) return;
    lg_text_add(&printer->text, "\n");
    lg_text_repeat(&printer->text, ' ', 4 * (int64_t)printer->depth);
}

static int number_of(const lg_printer_t *printer, const lg_tree_t *tree)
{
    return printer->number_of ? printer->number_of[tree->id] : 0;
}

static bool is_bare(const lg_printer_t *printer, const lg_tree_t *tree, lg_operation_t operation)
{
    return tree->operation == operation && !number_of(printer, tree);
}

void lg_print_operand(lg_printer_t *printer, const lg_tree_t *tree)
{
    if (is_bare(printer, tree, LG_FINITE)) tree = tree->operands[0];
    const bool enclosed = is_bare(printer, tree, LG_SUM) || is_bare(printer, tree, LG_PRODUCT) ||
                          is_bare(printer, tree, LG_QUOTIENT) || tree->value < 0;
    if (enclosed) lg_text_add(&printer->text, "(");
    lg_print(printer, tree);
    if (enclosed) lg_text_add(&printer->text, ")");
}

/* A constant or a product, times a sign. */
static void print_signed(lg_printer_t *printer, const lg_tree_t *tree, double sign)
{
    if (tree->operation == LG_CONSTANT) {
        lg_print_number(printer, sign * tree->value);
        return;
    }
    const lg_tree_t *factor = tree->operands[0];
    if (factor->operation != LG_CONSTANT)
        lg_print_operand(printer, factor);
    else if (fabs(factor->value) != 1)
        print_signed(printer, factor, sign);
    lg_text_add(&printer->text, fabs(factor->value) != 1   ? " * "
                                : sign * factor->value < 0 ? "-"
                                                           : "");
    lg_print_operand(printer, tree->operands[1]);
}

static void print_sum(lg_printer_t *printer, const lg_tree_t *sum)
{
    for (int k = 0; k < sum->count; k++) {
        const lg_tree_t *term = sum->operands[k];
        const bool is_product = is_bare(printer, term, LG_PRODUCT);
        const bool subtracted = k && (is_product ? term->operands[0] : term)->value < 0;
        const bool on_own_line = k && sum->count > 2 && printer->depth >= 0;
        if (on_own_line) lg_print_line(printer);
        if (k)
            lg_text_printf(&printer->text, "%s%c ", on_own_line ? "" : " ", subtracted ? '-' : '+');
        if (is_product || term->operation == LG_CONSTANT)
            print_signed(printer, term, subtracted ? -1 : 1);
        else
            lg_print_operand(printer, term);
    }
}

static void print_template(lg_printer_t *printer, const lg_tree_t *tree)
{
    for (const char *c = printer->language->operations[tree->operation]; *c; c++)
        if (*c == '$')
            lg_print(printer, tree->operands[*++c - '1']);
        else if (*c == '#')
            lg_print_operand(printer, tree->operands[*++c - '1']);
        else if (*c == '@')
            lg_text_add(&printer->text, printer->name);
        else
            lg_text_add_byte(&printer->text, *c);
}

void lg_print_definition(lg_printer_t *printer, const lg_tree_t *tree)
{
    enum { MOST_BYTES = 50000000 };
    if (printer->text.length > MOST_BYTES)
        printer->refusal =
            lg_fail(LOGIT_ERR_LIMIT, "the code would take more than %d bytes", MOST_BYTES);
    if (printer->refusal) return;
    switch (tree->operation) {
    case LG_CONSTANT:
    case LG_PRODUCT: print_signed(printer, tree, 1); break;
    case LG_INPUT: printer->language->input(printer, tree->input); break;
    case LG_SUM: print_sum(printer, tree); break;
    case LG_SWITCH:
    case LG_STEPS: printer->language->choice(printer, tree); break;
    default: print_template(printer, tree);
    }
}

void lg_print(lg_printer_t *printer, const lg_tree_t *tree)
{
    if (number_of(printer, tree))
        printer->language->temporary(printer, number_of(printer, tree));
    else
        lg_print_definition(printer, tree);
}

const lg_input_t *lg_switched_text(const lg_printer_t *printer, const lg_tree_t *choice)
{
    const lg_tree_t *x = choice->operands[0];
    const lg_input_t *input =
        x->operation == LG_INPUT ? &printer->equation->inputs[x->input] : NULL;
    return input && input->is_text ? input : NULL;
}
