#include "tables/variables.h"

#include "base/readable.h"

bool lg_is_curved(const lg_design_t *design, int64_t name)
{
    int uses = 0;
    bool numeric = false;
    for (int64_t v = 0; v < design->formula.n_variables; v++) {
        const lg_node_t *node = design->formula.variables[v].node;
        if (!lg_mentions(node, name)) continue;
        uses += lg_is_call(node, LG_CALL_CURVE) ? 2 : 1;
        numeric |= !design->levels[v].count;
    }
    return numeric && uses > 1;
}

static int64_t curved_name(const lg_design_t *design, const lg_node_t *node)
{
    if (node->kind == LG_NODE_NAME) return lg_is_curved(design, node->slot) ? node->slot : -1;
    int64_t name = -1;
    for (node = node->first; node && name < 0; node = node->next) name = curved_name(design, node);
    return name;
}

int64_t lg_curved_name(const lg_design_t *design, int64_t term)
{
    const lg_term_t *own = &design->formula.terms[term];
    int64_t name = -1;
    for (int k = 0; k < own->order && name < 0; k++)
        name = curved_name(design, design->formula.variables[own->variables[k]].node);
    return name;
}

bool lg_is_indicator(const logit_dataset_t *data, const lg_series_t *series)
{
    for (int64_t i = 0; series->numbers && i < data->x.n; i++) {
        const double value = series->numbers[lg_row_in_frame(data, i)];
        if (value != 0 && value != 1 && !isnan(value)) return false;
    }
    return series->numbers;
}

static bool is_logarithm(const lg_node_t *node)
{
    double (*const f)(double) = node->function ? node->function->of_one : NULL;
    return (f == log || f == log2 || f == log10) && !node->arguments[1];
}

const lg_node_t *lg_column_of(const lg_node_t *variable)
{
    const lg_node_t *node = lg_node_unordered(variable);
    if (is_logarithm(node) || lg_is_call(node, LG_CALL_SCALE)) node = node->arguments[0];
    return node->kind == LG_NODE_NAME ? node : NULL;
}

const char *lg_variable_label(const lg_codebook_t *codebook, const lg_variable_t *variable)
{
    const lg_node_t *column = lg_column_of(variable->node);
    return column ? lg_label_of(codebook, column->text) : variable->label;
}

static void word_difference(double size, const char *unit, char words[LG_STEP_WORDS])
{
    const bool is_time =
        unit && lg_words_meet("years months weeks days hours minutes", unit) && !strchr(unit, ' ');
    if (size == 1)
        lg_format(words, LG_STEP_WORDS, "%.*s", is_time ? (int)strlen(unit) - 1 : 100,
                  unit ? unit : "unit");
    else
        lg_format(words, LG_STEP_WORDS, "%.6g %.100s", size, unit ? unit : "units");
}

lg_step_t lg_step_of(const lg_codebook_t *codebook, const lg_design_t *design, int64_t variable)
{
    const lg_node_t *node = design->formula.variables[variable].node, *column = lg_column_of(node);
    const double given = column ? lg_given_step(codebook, column->text) : NAN;
    const char *unit = column ? lg_unit_of(codebook, column->text) : NULL;
    lg_step_t step = {isnan(given) ? 1 : given, column && is_logarithm(node)};
    if (step.is_factor) {
        if (step.size == 1) step.size = 2;
        step.change = node->function->of_one(step.size);
        if (step.size == 2)
            lg_format(step.words, sizeof step.words, "doubling");
        else
            lg_format(step.words, sizeof step.words, "%.6g-fold rise", step.size);
        return step;
    }
    const bool scaled = column && lg_is_call(node, LG_CALL_SCALE);
    const double scale = scaled ? design->transforms[node->slot].scale : 1;
    if (isnan(given)) step.size = scale;
    step.change = step.size / scale;
    word_difference(step.size, unit, step.words);
    if (scaled && isnan(given))
        lg_format(step.words, sizeof step.words, "%s %.100s", lg_significant(scale, 3).text,
                  unit ? unit : "units");
    return step;
}
