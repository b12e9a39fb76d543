/* The model's columns as readers see them: with labels, and for a step in place of one unit. */
#include "report/page.h"

static bool takes_step(const lg_design_t *design, int64_t column, int64_t variable)
{
    return !design->levels[variable].count && !lg_is_piece_of_curve(design, column);
}

double lg_column_step(const lg_page_t *page, int64_t column)
{
    const lg_design_t *design = page->model->design;
    const lg_term_t *term = &design->formula.terms[design->term_of[column]];
    double product = 1;
    for (int k = 0; k < term->order; k++)
        if (takes_step(design, column, term->variables[k]))
            product *= lg_step_of(&page->codebook, design, term->variables[k]).change;
    return product;
}

static const char *label_of_part(lg_page_t *page, int64_t v, int64_t level)
{
    const lg_design_t *design = page->model->design;
    const lg_node_t *node = lg_column_of(design->formula.variables[v].node);
    const char *label = lg_variable_label(&page->codebook, &design->formula.variables[v]);
    if (design->levels[v].count) {
        const char *name = design->levels[v].names[level];
        return lg_plain(page, "%s: %s", label,
                        node ? lg_level_label(&page->codebook, node->text, name) : name);
    }
    const lg_step_t step = lg_step_of(&page->codebook, design, v);
    return strcmp(step.words, "unit") ? lg_plain(page, "%s, per %s", label, step.words) : label;
}

const char *lg_column_label(lg_page_t *page, int64_t column)
{
    const lg_design_t *design = page->model->design;
    const lg_term_t *term = &design->formula.terms[design->term_of[column]];
    const char *label = "";
    int64_t levels[LG_MAX_INTERACTION];
    if (lg_is_piece_of_curve(design, column)) return page->model->predictors[column];
    lg_design_parts(design, column, levels);
    for (int k = 0; k < term->order; k++)
        label = lg_plain(page, "%s%s%s", label, k ? " × " : "",
                         label_of_part(page, term->variables[k], levels[k]));
    return label;
}

void lg_stepped_effect(const lg_page_t *page, const logit_result_t *summary, const char *term,
                       int64_t column, double out[3])
{
    static const char *const columns[] = {"estimate", "ci_low", "ci_high"};
    const logit_table_t *table = lg_result_table(summary, "coefficients");
    for (int k = 0; k < 3; k++) {
        out[k] = lg_column_step(page, column) * lg_table_number(table, term, columns[k]);
        if (lg_wording(page)->ratio_of) out[k] = exp(out[k]);
    }
}

void lg_name_axis(lg_page_t *page, const logit_result_t *result, const char *table,
                  const char *name)
{
    const logit_table_t *curve = lg_result_table(result, table);
    const char *label = lg_label_of(&page->codebook, name),
               *unit = lg_unit_of(&page->codebook, name);
    curve->columns[lg_table_find_column(curve, "value")].label =
        unit ? lg_plain(page, "%s (%s)", label, unit) : label;
}
