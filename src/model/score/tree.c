#include "model/score/tree.h"

#include <string.h>

/* Longer sums are nested, as SQL engines limit the depth of an expression. */
enum { MOST_TERMS = 32, MOST_NODES = 5000000 };

const lg_tree_t *lg_tree_missing(void)
{
    static const lg_tree_t missing = {LG_CONSTANT, .value = NAN, .size = 1};
    return &missing;
}

bool lg_tree_note(lg_tree_builder_t *builder, logit_status_t status)
{
    if (builder->status == LOGIT_OK) builder->status = status;
    return builder->status == LOGIT_OK;
}

/* The operands are `first`, unless it is NULL, and then `node.count` others. */
static logit_status_t keep(lg_tree_builder_t *builder, lg_tree_t node, const lg_tree_t *first,
                           lg_tree_t **out)
{
    const lg_tree_t **others = node.operands;
    const int skip = first != NULL;
    if (node.keys) LG_CHECK(LG_TAKE_COPY(&builder->arena, node.keys, node.keys, node.count - 1));
    LG_CHECK(LG_TAKE(&builder->arena, node.operands, node.count += skip));
    node.id = ++builder->n_nodes, node.size = 1;
    for (int k = 0; k < node.count; k++) {
        node.operands[k] = k < skip ? first : others[k - skip];
        node.size += node.operands[k]->size;
    }
    if (node.size > MOST_NODES || node.id > MOST_NODES)
        return lg_fail(LOGIT_ERR_LIMIT, "written out, the model has over %d operations",
                       MOST_NODES);
    return LG_TAKE_COPY(&builder->arena, *out, &node, 1);
}

static const lg_tree_t *make(lg_tree_builder_t *builder, lg_tree_t node, const lg_tree_t *first)
{
    lg_tree_t *made = NULL;
    if (builder->status == LOGIT_OK) builder->status = keep(builder, node, first, &made);
    return made ? made : lg_tree_missing();
}

const lg_tree_t *lg_tree_constant(lg_tree_builder_t *builder, double value)
{
    return make(builder, (lg_tree_t){LG_CONSTANT, .value = value}, NULL);
}

const lg_tree_t *lg_tree_input(lg_tree_builder_t *builder, int input)
{
    return make(builder, (lg_tree_t){LG_INPUT, .input = input}, NULL);
}

const lg_tree_t *lg_tree_apply(lg_tree_builder_t *builder, lg_operation_t operation,
                               const lg_tree_t *a, const lg_tree_t *b)
{
    if (operation == LG_PRODUCT && lg_tree_is(a, 1)) return b;
    lg_tree_t node = {operation, b ? 2 : 1, (const lg_tree_t *[]){a, b ? b : a}};
    if (a->operation == LG_CONSTANT && (!b || b->operation == LG_CONSTANT))
        return lg_tree_constant(builder, lg_tree_value(&node, NULL));
    return make(builder, node, NULL);
}

const lg_tree_t *lg_tree_sum(lg_tree_builder_t *builder, int64_t count, const lg_tree_t **terms)
{
    const lg_tree_t *kept[MOST_TERMS] = {0};
    const int64_t group = lg_divide_up(count, MOST_TERMS);
    int n_kept = 0;
    for (int64_t k = 0; k < count; k += group) {
        kept[n_kept] =
            group == 1 ? terms[k] : lg_tree_sum(builder, LG_MIN(group, count - k), terms + k);
        n_kept += !lg_tree_is(kept[n_kept], 0);
    }
    if (n_kept < 2) return n_kept ? *kept : lg_tree_constant(builder, 0);
    if (n_kept == 2) return lg_tree_apply(builder, LG_SUM, kept[0], kept[1]);
    return make(builder, (lg_tree_t){LG_SUM, n_kept, kept}, NULL);
}

const lg_tree_t *lg_tree_affine(lg_tree_builder_t *builder, double constant, double factor,
                                const lg_tree_t *x)
{
    return lg_tree_add(builder, lg_tree_constant(builder, constant),
                       lg_tree_apply(builder, LG_PRODUCT, lg_tree_constant(builder, factor), x));
}

const lg_tree_t *lg_tree_sigmoid(lg_tree_builder_t *builder, const lg_tree_t *x)
{
    const lg_tree_t *odds_against =
        lg_tree_apply(builder, LG_EXP, lg_tree_affine(builder, 0, -1, x), NULL);
    return lg_tree_apply(builder, LG_QUOTIENT, lg_tree_constant(builder, 1),
                         lg_tree_affine(builder, 1, 1, odds_against));
}

const lg_tree_t *lg_tree_switch(lg_tree_builder_t *builder, const lg_tree_t *x, int64_t n_keys,
                                const double *keys, const lg_tree_t **branches)
{
    return make(builder, (lg_tree_t){LG_SWITCH, (int)n_keys + 1, branches, .keys = keys}, x);
}

const lg_tree_t *lg_tree_steps(lg_tree_builder_t *builder, const lg_tree_t *x, int64_t n_keys,
                               const double *keys, bool right, const lg_tree_t **branches)
{
    return make(builder, (lg_tree_t){LG_STEPS, (int)n_keys + 1, branches, .right = right, keys}, x);
}

/* Most operands are leaves, which need no call. */
static inline double operand(const lg_tree_t *tree, int k, const double *inputs)
{
    tree = tree->operands[k];
    return tree->operation == LG_CONSTANT ? tree->value
           : tree->operation == LG_INPUT  ? inputs[tree->input]
                                          : lg_tree_value(tree, inputs);
}

static int branch_of(const lg_tree_t *tree, double x)
{
    const int n_keys = tree->count - 2;
    int k = 0;
    if (tree->operation == LG_STEPS) {
        for (int m = 0; m < n_keys; m++) k += tree->right ? x > tree->keys[m] : x >= tree->keys[m];
        return k;
    }
    if (x >= 0 && x < n_keys && tree->keys[(int)x] == x) return (int)x; /* as a factor's are */
    while (k < n_keys && tree->keys[k] != x) k++;
    return k;
}

double lg_tree_value(const lg_tree_t *tree, const double *inputs)
{
    if (!tree->count) return tree->operation == LG_INPUT ? inputs[tree->input] : tree->value;
    double x = operand(tree, 0, inputs);
    switch (tree->operation) {
    case LG_SUM:
        for (int k = 1; k < tree->count; k++) x += operand(tree, k, inputs);
        return x;
    case LG_PRODUCT: return x * operand(tree, 1, inputs);
    case LG_SWITCH:
    case LG_STEPS: return isnan(x) ? x : operand(tree, 1 + branch_of(tree, x), inputs);
    case LG_QUOTIENT: return x / operand(tree, 1, inputs);
    case LG_RAISE: {
        const double power = operand(tree, 1, inputs);
        return isnan(x) || isnan(power) ? NAN : power == 2 ? x * x : pow(x, power);
    }
    case LG_COALESCE: return isnan(x) ? operand(tree, 1, inputs) : x;
    case LG_FINITE: return isfinite(x) ? x : NAN;
    case LG_LOG: return log(x);
    case LG_LOG2: return log2(x);
    case LG_LOG10: return log10(x);
    case LG_EXP: return exp(x);
    case LG_SQRT: return sqrt(x);
    case LG_ABS: return fabs(x);
    default: return erfc(-x * M_SQRT1_2) / 2;
    }
}
