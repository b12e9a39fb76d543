#include "model/score/equation.h"

#include "model/limit.h"
#include "model/mixed.h"
#include "model/predict/frame.h"
#include "model/predict/mixed.h"

typedef const lg_tree_t *tree_t;

/* Unless all are numbers as we would write them, or FALSE and TRUE. */
static bool are_texts(const lg_levels_t *levels)
{
    for (int64_t k = 0; k < levels->count; k++)
        if (isnan(lg_level_number(levels->names[k]))) return true;
    return lg_levels_need_spelling(levels->count, levels->names);
}

static tree_t without_codes(lg_tree_builder_t *builder, const lg_input_t *input, tree_t x)
{
    tree_t result = x;
    for (int64_t k = 0; k < input->codes.count; k++) {
        const lg_code_t *code = &input->codes.items[k];
        if (code->is_missing && !isnan(code->number))
            result =
                lg_tree_switch(builder, x, 1, &code->number, (tree_t[]){lg_tree_missing(), result});
    }
    return result;
}

/* `levels` are those of the factor that it is, or NULL. A column that is there already is shared.
 */
static logit_status_t add_input(lg_equation_t *equation, const char *name,
                                const lg_levels_t *levels, int *place)
{
    const lg_design_t *design = equation->design;
    lg_tree_builder_t *builder = &equation->builder;
    for (*place = 0; *place < equation->n_inputs; ++*place)
        if (!strcmp(equation->inputs[*place].name, name)) return LOGIT_OK;
    if (equation->n_inputs == LG_MAX_INPUTS)
        return lg_fail(LOGIT_ERR_LIMIT, "the model reads more than %d columns", LG_MAX_INPUTS);
    const lg_column_type_t *type = lg_dialect_type(&design->dialect, name);
    lg_input_t *input = &equation->inputs[equation->n_inputs++];
    *input = (lg_input_t){name, .is_text = (type && type->is_text) || (levels && are_texts(levels)),
                          .range = lg_find_marginal(&design->case_mix, name),
                          .is_single = type && type->is_single};
    if (levels || type)
        input->allowed = levels ? *levels : (lg_levels_t){type->n_values, type->values};
    LG_CHECK(LG_GOT(input->name = lg_arena_copy(&builder->arena, name)));
    LG_CHECK(lg_dialect_codes(&design->dialect, name, &builder->arena, &input->codes));
    input->tree = lg_tree_input(builder, *place);
    if (!input->is_text) input->tree = without_codes(builder, input, input->tree);
    return LOGIT_OK;
}

static tree_t polynomial(lg_tree_builder_t *builder, const lg_piecewise_t *curve, int piece,
                         tree_t x)
{
    tree_t distance = lg_tree_add(builder, x, lg_tree_constant(builder, -curve->origins[piece]));
    const double *coefficients = curve->pieces[piece];
    int m = curve->degree;
    while (m > 1 && coefficients[m] == 0) m--;
    tree_t value = lg_tree_constant(builder, coefficients[m]);
    while (m--)
        value = lg_tree_add(builder, lg_tree_constant(builder, coefficients[m]),
                            lg_tree_apply(builder, LG_PRODUCT, value, distance));
    return value;
}

static tree_t piecewise(lg_tree_builder_t *builder, const lg_piecewise_t *curve, tree_t x)
{
    tree_t pieces[LG_MAX_KNOTS + 1];
    for (int k = 0; k <= curve->knots.count; k++) pieces[k] = polynomial(builder, curve, k, x);
    return curve->knots.count
               ? lg_tree_steps(builder, x, curve->knots.count, curve->knots.at, false, pieces)
               : *pieces;
}

/* A term's weighted columns are summed one variable at a time: a factor chooses among the sums over
 * the variables within it, and the innermost curve becomes one piecewise polynomial. */
typedef struct {
    lg_equation_t *equation;
    int64_t term;
    int nesting[LG_MAX_INTERACTION];     /* its variables, from the innermost */
    int64_t strides[LG_MAX_INTERACTION]; /* between the columns of each */
    tree_t numbers[LG_MAX_INTERACTION];  /* the values of those that are no factors */
} term_sum_t;

static tree_t sum_within(const term_sum_t *sum, int depth, const double *weights);

static tree_t sum_curve(const term_sum_t *sum, int depth, const lg_node_t *call,
                        const double *weights)
{
    lg_tree_builder_t *builder = &sum->equation->builder;
    const lg_transform_t *learnt = &sum->equation->design->transforms[call->slot];
    const int k = sum->nesting[depth], width = lg_curve_width(call, learnt);
    lg_piecewise_t curve;
    double own[LG_MAX_KNOTS];
    tree_t terms[LG_MAX_KNOTS];
    if (!depth) {
        for (int j = 0; j < width; j++) own[j] = weights[j * sum->strides[k]];
        lg_curve_sum(call, learnt, own, &curve);
        return piecewise(builder, &curve, sum->numbers[k]);
    }
    for (int j = 0; j < width; j++) {
        lg_curve_of_column(call, learnt, j, &curve);
        terms[j] = lg_tree_apply(builder, LG_PRODUCT, piecewise(builder, &curve, sum->numbers[k]),
                                 sum_within(sum, depth - 1, weights + j * sum->strides[k]));
    }
    return lg_tree_sum(builder, width, terms);
}

static tree_t sum_within(const term_sum_t *sum, int depth, const double *weights)
{
    lg_equation_t *equation = sum->equation;
    lg_tree_builder_t *builder = &equation->builder;
    if (depth < 0) return lg_tree_constant(builder, *weights);
    const lg_design_t *design = equation->design;
    const int k = sum->nesting[depth], v = design->formula.terms[sum->term].variables[k];
    const lg_node_t *node = design->formula.variables[v].node;
    const lg_levels_t levels = design->levels[v];
    if (lg_is_call(node, LG_CALL_CURVE)) return sum_curve(sum, depth, node, weights);
    if (!levels.count)
        return lg_tree_apply(builder, LG_PRODUCT, sum_within(sum, depth - 1, weights),
                             sum->numbers[k]);
    const int64_t omitted = design->spans[sum->term].omits_reference >> k & 1;
    tree_t *branches;
    if (!lg_tree_note(builder, LG_TAKE(&builder->arena, branches, levels.count + 1)))
        return lg_tree_missing();
    for (int64_t l = 0; l < levels.count; l++)
        branches[l] = l < omitted
                          ? lg_tree_constant(builder, 0)
                          : sum_within(sum, depth - 1, weights + (l - omitted) * sum->strides[k]);
    branches[levels.count] = lg_tree_missing();
    equation->is_conditional = lg_is_conditional(node);
    return lg_translate_levels(equation, node, levels, branches);
}

static tree_t value_of(lg_equation_t *equation, const lg_node_t *node)
{
    equation->is_conditional = lg_is_conditional(node);
    return lg_translate_number(equation, node);
}

/* `slots` has a weight for the intercept, and then for each column. */
static tree_t sum_term(lg_equation_t *equation, int64_t t, const double *slots)
{
    const lg_design_t *design = equation->design;
    const lg_term_t *term = &design->formula.terms[t];
    term_sum_t sum = {equation, t};
    for (int k = 0; k < term->order; k++) {
        const lg_node_t *node = design->formula.variables[term->variables[k]].node;
        sum.strides[k] = k ? sum.strides[k - 1] * lg_design_width(design, t, k - 1) : 1;
        sum.nesting[k] = k;
        if (lg_is_call(node, LG_CALL_CURVE)) sum.nesting[k] = *sum.nesting, *sum.nesting = k;
        if (!design->levels[term->variables[k]].count) sum.numbers[k] = value_of(equation, node);
    }
    return sum_within(&sum, term->order - 1, slots + 1 + design->spans[t].first);
}

/* A term whose coefficients are 0 stays, so that a row which misses its value has no risk. */
static logit_status_t add_linear_predictors(lg_equation_t *equation, tree_t offset)
{
    const logit_model_t *model = equation->model;
    const lg_formula_t *formula = &equation->design->formula;
    lg_tree_builder_t *builder = &equation->builder;
    tree_t *terms;
    LG_CHECK(LG_TAKE(&builder->arena, equation->eta, model->n_equations));
    LG_CHECK(LG_TAKE(&builder->arena, terms, formula->n_terms + formula->n_offsets + 3));
    for (int64_t e = 0; e < model->n_equations; e++) {
        const double *slots = model->slots + e * lg_basis_width(model->p);
        int64_t count = 0;
        terms[count++] = lg_tree_constant(builder, *slots);
        for (int64_t t = 0; t < formula->n_terms; t++)
            terms[count++] = sum_term(equation, t, slots);
        for (int64_t k = 0; k < formula->n_offsets; k++)
            terms[count++] = value_of(equation, formula->offsets[k].node);
        if (offset) terms[count++] = offset;
        terms[count++] = equation->undetermined;
        equation->eta[e] = lg_tree_sum(builder, count, terms);
    }
    equation->terms = terms + 1;
    return builder->status;
}

/* As lg_relation_holds(). `weights` is room for the slots, which is 0 before and after. */
static tree_t check_relation(lg_equation_t *equation, const lg_relation_t *relation,
                             double *weights)
{
    const lg_design_t *design = equation->design;
    lg_tree_builder_t *builder = &equation->builder;
    weights[relation->slot] = -1;
    for (int64_t m = 0; m < relation->count; m++)
        weights[relation->slots[m]] += relation->weights[m];
    tree_t gap = lg_tree_constant(builder, *weights),
           size = lg_tree_constant(builder, fabs(*weights));
    for (int64_t t = 0; t < design->formula.n_terms; t++) {
        bool is_involved = false;
        for (int64_t j = 1; j <= design->spans[t].count; j++)
            is_involved |= weights[design->spans[t].first + j] != 0;
        if (!is_involved) continue;
        tree_t part = sum_term(equation, t, weights);
        gap = lg_tree_add(builder, gap, part);
        size = lg_tree_add(builder, size, lg_tree_apply(builder, LG_ABS, part, NULL));
    }
    memset(weights, 0, (size_t)(design->p + 1) * sizeof *weights);
    tree_t excess = lg_tree_add(builder, lg_tree_apply(builder, LG_ABS, gap, NULL),
                                lg_tree_affine(builder, 0, -LG_RELATION_ROUNDING, size));
    return lg_tree_steps(builder, excess, 1, &relation->tolerance, true,
                         (tree_t[]){lg_tree_constant(builder, 0), lg_tree_missing()});
}

static logit_status_t add_relations(lg_equation_t *equation)
{
    const lg_relations_t *relations = &equation->model->relations;
    lg_tree_builder_t *builder = &equation->builder;
    double *weights;
    tree_t *checks;
    LG_CHECK(LG_TAKE_ZEROED(&builder->arena, weights, equation->design->p + 1));
    LG_CHECK(LG_TAKE(&builder->arena, checks, relations->count));
    for (int64_t r = 0; r < relations->count && builder->status == LOGIT_OK; r++)
        checks[r] = check_relation(equation, &relations->each[r], weights);
    LG_CHECK(builder->status);
    equation->undetermined = lg_tree_sum(builder, relations->count, checks);
    return LOGIT_OK;
}

static logit_status_t add_group_effect(lg_equation_t *equation)
{
    const lg_mixed_t *mixed = equation->model->mixed;
    lg_tree_builder_t *builder = &equation->builder;
    lg_levels_t groups = {mixed->n_effects};
    tree_t *effects;
    const int n_before = equation->n_inputs;
    int place;
    LG_CHECK(LG_TAKE(&builder->arena, groups.names, groups.count));
    LG_CHECK(LG_TAKE(&builder->arena, effects, groups.count + 1));
    for (int64_t g = 0; g < groups.count; g++) {
        groups.names[g] = mixed->effects[g].label;
        effects[g] = lg_tree_constant(builder, mixed->effects[g].estimate);
    }
    effects[groups.count] = lg_tree_missing();
    LG_CHECK(add_input(equation, lg_group_name(equation->model), &groups, &place));
    if (place == n_before)
        equation->inputs[place].allowed.count = 0, equation->inputs[place].is_group = true;
    equation->group_effect =
        lg_switch_on_input(equation, &equation->inputs[place], groups, effects);
    return LOGIT_OK;
}

logit_status_t lg_equation_start(const logit_model_t *model, const logit_options_t *options,
                                 const char *what, lg_equation_t *out)
{
    *out = (lg_equation_t){model};
    const char *offset;
    int place;
    LG_CHECK(lg_need_risks(model, what));
    LG_CHECK(lg_refuse_limit(model, what));
    LG_CHECK(lg_model_design(model, &out->design));
    LG_CHECK(lg_offset_column(model, out->design, options, &offset));
    const lg_formula_t *formula = &out->design->formula;
    LG_CHECK(
        LG_TAKE(&out->builder.arena, out->inputs, LG_MIN(formula->n_names + 2, LG_MAX_INPUTS)));
    LG_CHECK(LG_TAKE(&out->builder.arena, out->input_of, formula->n_names));
    for (int64_t k = 0; k < formula->n_names; k++)
        if (formula->names[k].in_predictors)
            LG_CHECK(add_input(out, formula->names[k].text, lg_levels_of_name(out->design, k),
                               &out->input_of[k]));
    if (lg_uses_group_effects(model)) LG_CHECK(add_group_effect(out));
    if (offset) LG_CHECK(add_input(out, offset, NULL, &place));
    LG_CHECK(add_relations(out));
    return add_linear_predictors(out, offset ? out->inputs[place].tree : NULL);
}

void lg_equation_stop(lg_equation_t *equation)
{
    for (int k = 0; k < equation->n_inputs; k++) lg_hash_map_free(&equation->inputs[k].places);
    lg_arena_free(&equation->builder.arena);
    lg_design_release(equation->design);
}
