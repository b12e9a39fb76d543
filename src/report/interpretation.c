/* A plain sentence for each coefficient. */
#include "report/page.h"

/* One variable's part in a column. Either it changes, and the effect is of that change; or it
 * is a factor with a column for every level, and then it only says whom the effect is for. */
typedef struct {
    int32_t variable;
    int64_t level;
    bool changes;
} part_t;

static bool is_numeric(const lg_design_t *design, int64_t variable)
{
    return !design->levels[variable].count;
}

static bool is_indicator(lg_page_t *page, const lg_node_t *node)
{
    const lg_series_t *series;
    if (node->kind != LG_NODE_NAME) return false;
    const logit_status_t found = lg_frame_find(page->samples->frame, node->text, &series);
    page->body.failed |= lg_stops_all(found);
    return found == LOGIT_OK && lg_is_indicator(page->samples->data, series);
}

static const char *level_label(const lg_page_t *page, const lg_variable_t *variable,
                               const char *level)
{
    const lg_node_t *column = lg_column_of(variable->node);
    return column ? lg_level_label(&page->codebook, column->text, level) : level;
}

/* Such as "for each rise of 1 in age", or "with sex = male rather than female". */
static void write_change(lg_page_t *page, part_t part)
{
    const lg_design_t *design = page->model->design;
    const lg_variable_t *variable = &design->formula.variables[part.variable];
    const lg_levels_t *levels = &design->levels[part.variable];
    const char *label = lg_variable_label(&page->codebook, variable);
    const lg_step_t step = lg_step_of(&page->codebook, design, part.variable);
    const char *unit = lg_column_of(variable->node)
                           ? lg_unit_of(&page->codebook, lg_column_of(variable->node)->text)
                           : NULL;
    if (levels->count || (step.change == 1 && is_indicator(page, variable->node)))
        lg_html(page, "with " LG_NAME " = " LG_NAME " rather than " LG_NAME, label,
                level_label(page, variable, levels->count ? levels->names[part.level] : "1"),
                level_label(page, variable, levels->count ? *levels->names : "0"));
    else if (step.is_factor)
        lg_html(page, "for each %s %s " LG_NAME, step.words, step.size == 2 ? "of" : "in", label);
    else if (!unit)
        lg_html(page, "for each rise of %s in " LG_NAME,
                step.change == 1 && step.size != 1 ? lg_significant(step.size, 3).text
                                                   : lg_plain(page, "%.6g", step.size),
                label);
    else
        lg_html(page, "for each rise of %s" LG_NAME " in " LG_NAME, step.size == 1 ? "1 " : "",
                step.words, label);
}

static bool has_variable(const lg_term_t *term, int32_t variable)
{
    for (int k = 0; k < term->order; k++)
        if (term->variables[k] == variable) return true;
    return false;
}

/* Whether a term with this variable too would alter the effect of the parts that change. */
static bool modifies(const lg_formula_t *formula, const lg_term_t *own, const part_t *parts,
                     int32_t variable)
{
    if (has_variable(own, variable)) return false;
    for (const lg_term_t *term = formula->terms; term < formula->terms + formula->n_terms; term++) {
        bool contains = term->order > 1 && has_variable(term, variable);
        for (int k = 0; contains && k < own->order; k++)
            contains = !parts[k].changes || has_variable(term, parts[k].variable);
        if (contains) return true;
    }
    return false;
}

/* A variable at a level, or where its columns are 0. Returns whether nobody need be near that. */
static bool write_condition(lg_page_t *page, int32_t variable, int64_t level, int *count)
{
    const lg_variable_t *own = &page->model->design->formula.variables[variable];
    const lg_levels_t *levels = &page->model->design->levels[variable];
    char inner[LG_BRIEF_SIZE];
    lg_html(page, "%s ", (*count)++ ? " and" : ", when");
    if (lg_is_call(own->node, LG_CALL_SCALE)) {
        lg_html(page, LG_NAME " = %s", lg_node_brief(own->node->arguments[0], inner),
                lg_significant(page->model->design->transforms[own->node->slot].center, 3).text);
        return false;
    }
    lg_html(page, "%s" LG_NAME " = " LG_NAME,
            lg_is_call(own->node, LG_CALL_CURVE) ? "each piece of " : "",
            lg_node_unordered(own->node)->kind == LG_NODE_NAME
                ? lg_variable_label(&page->codebook, own)
                : own->label,
            levels->count ? level_label(page, own, levels->names[level]) : "0");
    return !levels->count && !is_indicator(page, own->node);
}

static void write_conditions(lg_page_t *page, const lg_term_t *term, const part_t *parts,
                             bool with_modifiers)
{
    const lg_formula_t *formula = &page->model->design->formula;
    int count = 0;
    bool extrapolates = false;
    for (int k = 0; k < term->order; k++)
        if (!parts[k].changes) write_condition(page, parts[k].variable, parts[k].level, &count);
    for (int32_t v = 0; with_modifiers && v < formula->n_variables; v++)
        if (modifies(formula, term, parts, v)) extrapolates |= write_condition(page, v, 0, &count);
    if (extrapolates) lg_html(page, ", which may be far from any real person");
}

/* Returns whether the coefficient has no effect to put into words. */
static bool write_exception(lg_page_t *page, const lg_term_t *term, double beta)
{
    const lg_formula_t *formula = &page->model->design->formula;
    if (isnan(beta)) {
        lg_html(page, "Not estimated: it adds nothing to the %sterms before it%s.",
                page->model->conditional ? "matching and the " : "",
                page->model->limit ? ", once the levels with one outcome are set aside" : "");
        return true;
    }
    if (isinf(beta)) {
        lg_html(page, "It compares a level that had only one outcome, so the data bound it on one "
                      "side only.");
        return true;
    }
    if (beta == 0 && page->model->penalty.present) {
        lg_html(page, "The penalty removed it from %s.",
                page->model->outcome_kind ? "this class's score" : "the model");
        return true;
    }
    const int64_t name = lg_curved_name(page->model->design, term - formula->terms);
    if (name >= 0)
        lg_html(page,
                "One piece of the curve for " LG_NAME "%s. It has no meaning alone; see below.",
                formula->names[name].text, term->order > 1 ? ", in an interaction" : "");
    return name >= 0;
}

/* What the odds, or the linear predictor, are of. */
static void write_subject(lg_page_t *page, int64_t equation)
{
    const logit_model_t *model = page->model;
    const bool ratio = lg_wording(page)->ratio_of;
    if (model->outcome_kind == LG_BINARY) lg_html(page, " of the %s", ratio ? "event" : "risk");
    if (model->outcome_kind == LG_ORDINAL && ratio)
        lg_html(page, " of a higher " LG_NAME, page->event);
    if (model->outcome_kind != LG_MULTINOMIAL) return;
    lg_html(page, " of " LG_NAME, model->levels.names[lg_level_of_equation(model, equation)]);
    if (ratio) lg_html(page, " against " LG_NAME, *model->levels.names);
}

/* The start of a sentence about one change; or with several, about an interaction. */
static void write_effect(lg_page_t *page, int64_t equation, double beta, double low, double high,
                         int n_changes, const part_t *changes)
{
    const lg_wording_t *words = lg_wording(page);
    /* As many digits as in the table, without the interval. */
    lg_formatted_t size = lg_effect_text(page, words->ratio_of ? exp(beta) : fabs(beta), low, high);
    size.text[strcspn(size.text, " ")] = '\0';
    const char *direction = beta < 0 ? "lower" : "higher";
    if (n_changes > 1) {
        lg_html(page, "An interaction: the %s ", words->ratio_of ? words->effect : "difference");
        write_change(page, changes[0]);
        if (words->ratio_of)
            lg_html(page, " is itself multiplied by %s", size.text);
        else
            lg_html(page, " is itself %s %s", size.text, direction);
    } else {
        lg_html(page, "%s %s", n_changes ? "The" : "Not a comparison of two groups: the",
                words->ratio_of ? words->ratio_of : words->eta);
        write_subject(page, equation);
        if (!words->ratio_of)
            lg_html(page, " is %s %s", size.text, direction);
        else
            lg_html(page, n_changes ? " %s %s times as high" : " %s multiplied by %s", words->verb,
                    size.text);
    }
    const int first = n_changes > 1;
    for (int k = first; k < n_changes; k++) {
        lg_html(page, "%s ", k > first ? ", jointly" : "");
        write_change(page, changes[k]);
    }
}

/* The name of an aliased column that is made partly of this one, or NULL. The coefficient is then
 * what it is only because that column's was set to 0. */
static const char *aliased_partner(const logit_model_t *model, int64_t column)
{
    for (int64_t r = 0; r < model->relations.count; r++) {
        const lg_relation_t *relation = &model->relations.each[r];
        for (int64_t m = 0; m < relation->count; m++)
            if (relation->slots[m] == column + 1 && relation->weights[m] != 0)
                return relation->slot ? model->predictors[relation->slot - 1] : *model->names;
    }
    return NULL;
}

void lg_write_interpretation(lg_page_t *page, int64_t equation, int64_t column, double low,
                             double high)
{
    const lg_design_t *design = page->model->design;
    const lg_term_t *term = &design->formula.terms[design->term_of[column]];
    const double beta =
        page->model->coefficients[lg_coefficient_at(page->model, equation, column + 1)];
    if (write_exception(page, term, beta)) return;
    const char *partner = aliased_partner(page->model, column);
    if (partner) {
        lg_html(page,
                "It has no meaning alone, as it includes the effect of " LG_NAME
                ", which the data cannot tell apart from it.",
                partner);
        return;
    }
    int64_t levels[LG_MAX_INTERACTION];
    part_t parts[LG_MAX_INTERACTION], changes[LG_MAX_INTERACTION];
    int n_changes = 0;
    lg_design_parts(design, column, levels);
    for (int k = 0; k < term->order; k++) {
        const bool contrasted = design->spans[design->term_of[column]].omits_reference >> k & 1;
        parts[k] = (part_t){term->variables[k], levels[k],
                            contrasted || is_numeric(design, term->variables[k])};
        if (parts[k].changes) changes[n_changes++] = parts[k];
    }
    write_effect(page, equation, beta * lg_column_step(page, column), low, high, n_changes,
                 changes);
    write_conditions(page, term, parts, n_changes);
    lg_html(page, ".");
    const int no_effect = !!lg_wording(page)->ratio_of;
    if (n_changes && low <= no_effect && high >= no_effect)
        lg_html(page, " The interval includes %d, so the direction is uncertain.", no_effect);
}
