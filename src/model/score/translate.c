/* A formula's expressions as trees. They mean what data/formula/evaluate.c gives. */
#include "model/score/equation.h"

#include "data/formula/cut.h"
#include "data/formula/literals.h"
#include "math/distributions.h"

typedef const lg_tree_t *tree_t;

/* A switch in the making. */
typedef struct {
    int64_t count;
    double *keys;
    tree_t *branches;
} cases_t;

static void add_case(lg_tree_builder_t *builder, cases_t *cases, double key, tree_t branch)
{
    if (builder->status != LOGIT_OK ||
        !lg_tree_note(builder, LG_GROW(&builder->arena, cases->keys, cases->count)) ||
        !lg_tree_note(builder, LG_GROW(&builder->arena, cases->branches, cases->count)))
        return;
    cases->keys[cases->count] = key;
    cases->branches[cases->count++] = branch;
}

static tree_t finish_switch(lg_tree_builder_t *builder, tree_t x, cases_t *cases, tree_t otherwise)
{
    add_case(builder, cases, NAN, otherwise);
    return lg_tree_switch(builder, x, cases->count - 1, cases->keys, cases->branches);
}

static tree_t if_equal(lg_tree_builder_t *builder, tree_t x, double key, tree_t yes, tree_t no)
{
    return lg_tree_switch(builder, x, 1, &key, (tree_t[]){yes, no});
}

static lg_input_t *input_of(lg_equation_t *equation, const lg_node_t *node)
{
    node = lg_node_unordered(node);
    return node->kind == LG_NODE_NAME ? &equation->inputs[equation->input_of[node->slot]] : NULL;
}

static bool is_single(lg_equation_t *equation, const lg_node_t *node)
{
    return input_of(equation, node) && input_of(equation, node)->is_single;
}

/* A column of floats may give a level as the float, or as the decimal that names it. */
static tree_t switch_on_number(lg_tree_builder_t *builder, tree_t x, bool single,
                               lg_levels_t levels, tree_t *branches)
{
    cases_t cases = {0};
    LG_SCOPED_MAP(seen);
    double *keys;
    if (!lg_tree_note(builder, LG_TAKE(&builder->arena, keys, levels.count))) return x;
    for (int64_t k = 0, place; k < levels.count; k++) {
        const int64_t fresh = seen.count;
        if (isnan(keys[k] = lg_level_number(levels.names[k])) ||
            !lg_tree_note(builder, lg_hash_map_add(&seen, &keys[k], sizeof *keys, &place)) ||
            place != fresh)
            continue;
        add_case(builder, &cases, keys[k], branches[k]);
        if (single && (float)keys[k] != keys[k])
            add_case(builder, &cases, (float)keys[k], branches[k]);
    }
    return finish_switch(builder, x, &cases, branches[levels.count]);
}

static logit_status_t place_of_text(lg_arena_t *arena, lg_input_t *input, const char *text,
                                    int64_t *out)
{
    if ((*out = lg_hash_map_find_text(&input->places, text)) >= 0) return LOGIT_OK;
    LG_CHECK(LG_GROW(arena, input->texts.names, input->texts.count));
    LG_CHECK(LG_GOT(text = input->texts.names[input->texts.count++] = lg_arena_copy(arena, text)));
    return lg_hash_map_add_text(&input->places, text, out);
}

/* The first branch that is given for a text stands. */
static void add_text(lg_tree_builder_t *builder, lg_input_t *input, cases_t *cases,
                     const char *text, tree_t branch)
{
    const int64_t known = input->texts.count;
    int64_t place;
    if (builder->status != LOGIT_OK ||
        !lg_tree_note(builder, place_of_text(&builder->arena, input, text, &place)))
        return;
    for (int64_t k = 0; place < known && k < cases->count; k++)
        if (cases->keys[k] == (double)place) return;
    add_case(builder, cases, (double)place, branch);
}

const lg_tree_t *lg_switch_on_input(lg_equation_t *equation, lg_input_t *input, lg_levels_t levels,
                                    const lg_tree_t **branches)
{
    lg_tree_builder_t *builder = &equation->builder;
    if (!input->is_text)
        return switch_on_number(builder, input->tree, input->is_single, levels, branches);
    tree_t otherwise = branches[levels.count];
    cases_t cases = {0};
    for (int64_t k = 0; k < levels.count; k++)
        add_text(builder, input, &cases, levels.names[k], branches[k]);
    if (lg_tree_is(otherwise, NAN)) return finish_switch(builder, input->tree, &cases, otherwise);
    for (int64_t k = 0; k < input->allowed.count; k++)
        add_text(builder, input, &cases, input->allowed.names[k], otherwise);
    if (input->allowed.count) return finish_switch(builder, input->tree, &cases, lg_tree_missing());
    for (const lg_code_t *code = input->codes.items; code < input->codes.items + input->codes.count;
         code++)
        add_text(builder, input, &cases, code->text,
                 code->is_missing ? lg_tree_missing() : otherwise);
    add_text(builder, input, &cases, "", lg_tree_missing());
    add_text(builder, input, &cases, "NA", lg_tree_missing());
    return finish_switch(builder, input->tree, &cases, otherwise);
}

static tree_t branch_named(lg_levels_t levels, tree_t *branches, const char *name)
{
    const int64_t k = lg_find_level(&levels, name);
    return branches[k < 0 ? levels.count : k];
}

/* So that a float which was typed as the key is neither above nor below it. */
static double widened(double key, bool single, bool right)
{
    return !single ? key : right ? fmax(key, (float)key) : fmin(key, (float)key);
}

static tree_t translate_cut(lg_equation_t *equation, const lg_node_t *call, lg_levels_t levels,
                            tree_t *branches)
{
    lg_tree_builder_t *builder = &equation->builder;
    const lg_cut_t cut = lg_cut_of(call);
    const bool single = is_single(equation, call->arguments[0]);
    tree_t x = lg_translate_number(equation, call->arguments[0]), each[LG_MAX_INTERVALS + 2];
    double keys[LG_MAX_INTERVALS + 1] = {0};
    lg_levels_t labels;
    if (!lg_tree_note(builder, lg_cut_labels(call, &builder->arena, &labels))) return x;
    each[0] = each[cut.count + 1] = lg_tree_missing();
    for (int k = 0; k < cut.count; k++)
        each[k + 1] = branch_named(levels, branches, labels.names[k]);
    for (int k = 0; k <= cut.count; k++) keys[k] = widened(cut.breaks[k], single, cut.right);
    const int first = isinf(keys[0]) != 0,
              n_keys = cut.count + 1 - first - (isinf(keys[cut.count]) != 0);
    tree_t steps = lg_tree_steps(builder, x, n_keys, keys + first, cut.right, each + first);
    const double end = cut.breaks[cut.right ? 0 : cut.count];
    if (!cut.closed || isinf(end)) return steps;
    tree_t outermost = each[cut.right ? 1 : cut.count];
    if (single) steps = if_equal(builder, x, (float)end, outermost, steps);
    return if_equal(builder, x, end, outermost, steps);
}

static tree_t choose(lg_equation_t *equation, const lg_node_t *test, tree_t yes, tree_t no);

const lg_tree_t *lg_translate_levels(lg_equation_t *equation, const lg_node_t *node,
                                     lg_levels_t levels, const lg_tree_t **branches)
{
    char buffer[LG_NUMBER_SIZE];
    const char *literal = lg_node_level(node = lg_node_unordered(node), buffer);
    if (literal) return branch_named(levels, branches, literal);
    if (node->kind == LG_NODE_NAME)
        return lg_switch_on_input(equation, input_of(equation, node), levels, branches);
    if (lg_is_call(node, LG_CALL_CUT)) return translate_cut(equation, node, levels, branches);
    if (lg_node_is_labelled(node))
        return choose(equation, node->arguments[0],
                      lg_translate_levels(equation, node->arguments[1], levels, branches),
                      lg_translate_levels(equation, node->arguments[2], levels, branches));
    if (node->type == LG_TYPE_TRUTH)
        return choose(equation, node, branch_named(levels, branches, "TRUE"),
                      branch_named(levels, branches, "FALSE"));
    return switch_on_number(&equation->builder, lg_translate_number(equation, node), false, levels,
                            branches);
}

/* x == "a", x != "a" and x %in% c(...). */
static tree_t choose_by_match(lg_equation_t *equation, const lg_node_t *test, tree_t yes, tree_t no)
{
    lg_tree_builder_t *builder = &equation->builder;
    const lg_node_t *list = test->arguments[1];
    const bool negated = test->first->next->joint == LG_UNEQUAL;
    const int64_t count = lg_count_items(list);
    lg_levels_t listed = {0};
    tree_t *branches;
    char(*buffers)[LG_NUMBER_SIZE];
    if (!lg_tree_note(builder, LG_TAKE(&builder->arena, listed.names, count)) ||
        !lg_tree_note(builder, LG_TAKE(&builder->arena, buffers, count)) ||
        !lg_tree_note(builder, LG_TAKE(&builder->arena, branches, count + 1)))
        return yes;
    for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item)) {
        listed.names[listed.count] = lg_node_level(item, buffers[listed.count]);
        branches[listed.count++] = negated ? no : yes;
    }
    branches[count] = negated ? yes : no;
    return lg_translate_levels(equation, test->arguments[0], listed, branches);
}

static tree_t choose_by_comparison(lg_equation_t *equation, const lg_node_t *test, tree_t yes,
                                   tree_t no)
{
    lg_tree_builder_t *builder = &equation->builder;
    const lg_operator_t op = test->first->next->joint;
    tree_t x = lg_translate_number(equation, test->first),
           y = lg_translate_number(equation, test->first->next);
    const bool fixed = y->operation == LG_CONSTANT, right = op == LG_AT_MOST || op == LG_ABOVE;
    if (!fixed) x = lg_tree_subtract(builder, x, y);
    if (op == LG_EQUAL || op == LG_UNEQUAL)
        return if_equal(builder, x, fixed ? y->value : 0, op == LG_EQUAL ? yes : no,
                        op == LG_EQUAL ? no : yes);
    const double key = fixed ? widened(y->value, is_single(equation, test->first), right) : 0;
    const bool below = op == LG_AT_MOST || op == LG_BELOW;
    return lg_tree_steps(builder, x, 1, &key, right,
                         (tree_t[]){below ? yes : no, below ? no : yes});
}

/* "And" is decided by one FALSE, and "or" by one TRUE, even if another operand is missing. That is
 * needed only where a missing value does not drop the row anyway. */
static tree_t choose_by_logic(lg_equation_t *equation, const lg_node_t *chain, tree_t yes,
                              tree_t no)
{
    lg_tree_builder_t *builder = &equation->builder;
    const bool is_or = chain->first->next->joint == LG_OR;
    tree_t zero = lg_tree_constant(builder, 0), one = lg_tree_constant(builder, 1);
    tree_t undecided = one, undecided_so_far = one;
    for (const lg_node_t *node = chain->first; node; node = node->next) {
        tree_t own = choose(equation, node, is_or ? zero : one, is_or ? one : zero);
        undecided = lg_tree_apply(builder, LG_PRODUCT, undecided, own);
        undecided_so_far = lg_tree_apply(builder, LG_PRODUCT, undecided_so_far,
                                         lg_tree_apply(builder, LG_COALESCE, own, one));
    }
    if (equation->is_conditional)
        undecided = if_equal(builder, undecided_so_far, 0, zero, undecided);
    return if_equal(builder, undecided, 0, is_or ? yes : no, is_or ? no : yes);
}

static tree_t choose(lg_equation_t *equation, const lg_node_t *test, tree_t yes, tree_t no)
{
    lg_tree_builder_t *builder = &equation->builder;
    test = lg_node_unwrapped(test);
    if (test->type == LG_TYPE_TRUTH && test->kind == LG_NODE_PREFIX)
        return choose(equation, test->first, no, yes);
    if (test->type == LG_TYPE_TRUTH && test->kind == LG_NODE_CHAIN)
        return (test->arguments[0] ? choose_by_match
                : lg_is_comparison(test->first->next->joint)
                    ? choose_by_comparison
                    : choose_by_logic)(equation, test, yes, no);
    if (!lg_is_call(test, LG_CALL_IS_NA))
        return if_equal(builder, lg_translate_number(equation, test), 0, no, yes);
    tree_t zero = lg_tree_constant(builder, 0);
    tree_t present = lg_translate_levels(equation, test->arguments[0], (lg_levels_t){0}, &zero);
    return if_equal(builder,
                    lg_tree_apply(builder, LG_COALESCE, present, lg_tree_constant(builder, 1)), 0,
                    no, yes);
}

/* The scorer reads a date, in the one way that the formula does. */
static tree_t translate_date(lg_equation_t *equation, const lg_node_t *node, const char *format,
                             bool whole_days)
{
    lg_input_t *input = input_of(equation, node);
    if (!input) return lg_translate_number(equation, node);
    if (input->is_date &&
        (input->whole_days != whole_days ||
         strcmp(format ? format : "", input->date_format ? input->date_format : "") != 0))
        lg_tree_note(&equation->builder,
                     lg_fail(LOGIT_ERR_BAD_FORMULA, "the formula reads the date %.100s in two ways",
                             input->name));
    input->is_date = true, input->is_text = false;
    input->date_format = format, input->whole_days = whole_days;
    return input->tree;
}

static tree_t translate_arithmetic(lg_equation_t *equation, const lg_node_t *call)
{
    lg_tree_builder_t *builder = &equation->builder;
    double (*const f)(double) = call->function->of_one;
    tree_t x = lg_translate_number(equation, call->arguments[0]);
    tree_t y = call->arguments[1] ? lg_translate_number(equation, call->arguments[1]) : NULL;
    if (y && f != log) {
        const bool is_min = call->function->of_two(0, 1) == 0, fixed = y->operation == LG_CONSTANT;
        return lg_tree_steps(builder, fixed ? x : lg_tree_subtract(builder, x, y), 1,
                             &(double){fixed ? y->value : 0}, false,
                             (tree_t[]){is_min ? x : y, is_min ? y : x});
    }
    if (f == log2 || (y && lg_tree_is(y, 2))) return lg_tree_apply(builder, LG_LOG2, x, NULL);
    if (f == log10 || (y && lg_tree_is(y, 10))) return lg_tree_apply(builder, LG_LOG10, x, NULL);
    if (y)
        return lg_tree_apply(builder, LG_QUOTIENT, lg_tree_apply(builder, LG_LOG, x, NULL),
                             lg_tree_apply(builder, LG_LOG, y, NULL));
    if (f == log1p) return lg_tree_apply(builder, LG_LOG, lg_tree_affine(builder, 1, 1, x), NULL);
    if (f == lg_sigmoid) return lg_tree_sigmoid(builder, x);
    if (f == lg_identity) return x;
    return lg_tree_apply(builder,
                         f == log    ? LG_LOG
                         : f == exp  ? LG_EXP
                         : f == sqrt ? LG_SQRT
                                     : LG_ABS,
                         x, NULL);
}

static tree_t translate_call(lg_equation_t *equation, const lg_node_t *call)
{
    lg_tree_builder_t *builder = &equation->builder;
    const lg_node_t *const *arguments = call->arguments;
    switch (call->function->call) {
    case LG_CALL_ARITHMETIC: return translate_arithmetic(equation, call);
    case LG_CALL_IF_ELSE:
        return choose(equation, arguments[0], lg_translate_number(equation, arguments[1]),
                      lg_translate_number(equation, arguments[2]));
    case LG_CALL_DATE:
        return translate_date(equation, arguments[0], arguments[1] ? arguments[1]->text : NULL,
                              true);
    case LG_CALL_DIFFTIME:
        return lg_tree_affine(
            builder, 0, lg_difftime_scale(call),
            lg_tree_subtract(builder, translate_date(equation, arguments[0], NULL, false),
                             translate_date(equation, arguments[1], NULL, false)));
    case LG_CALL_SCALE: {
        const lg_transform_t *learnt = &equation->design->transforms[call->slot];
        tree_t x = lg_tree_add(builder, lg_translate_number(equation, arguments[0]),
                               lg_tree_constant(builder, -learnt->center));
        return lg_tree_apply(builder, LG_QUOTIENT, x, lg_tree_constant(builder, learnt->scale));
    }
    default: return lg_translate_number(equation, arguments[0]);
    }
}

/* Text that is also used as a number has levels such as 01. */
static tree_t translate_column(lg_equation_t *equation, const lg_node_t *name)
{
    lg_tree_builder_t *builder = &equation->builder;
    lg_input_t *input = input_of(equation, name);
    const lg_column_type_t *type = lg_dialect_type(&equation->design->dialect, name->text);
    tree_t *numbers;
    if (type && type->is_date) return translate_date(equation, name, NULL, false);
    if (!input->is_text ||
        !lg_tree_note(builder, LG_TAKE(&builder->arena, numbers, input->allowed.count + 1)))
        return input->tree;
    for (int64_t k = 0; k < input->allowed.count; k++)
        numbers[k] = lg_tree_constant(builder, lg_level_number(input->allowed.names[k]));
    numbers[input->allowed.count] = lg_tree_missing();
    return lg_switch_on_input(equation, input, input->allowed, numbers);
}

const lg_tree_t *lg_translate_number(lg_equation_t *equation, const lg_node_t *node)
{
    lg_tree_builder_t *builder = &equation->builder;
    node = lg_node_unwrapped(node);
    if (node->kind == LG_NODE_NAME) return translate_column(equation, node);
    if (!node->first) return lg_tree_constant(builder, node->number);
    if (node->type == LG_TYPE_TRUTH && !lg_is_call(node, LG_CALL_IF_ELSE))
        return choose(equation, node, lg_tree_constant(builder, 1), lg_tree_constant(builder, 0));
    if (node->kind == LG_NODE_CALL) return translate_call(equation, node);
    tree_t result = lg_tree_constant(builder, 0);
    for (node = node->first; node; node = node->next) {
        tree_t x = lg_translate_number(equation, node);
        switch (node->joint) {
        case LG_MINUS: result = lg_tree_subtract(builder, result, x); break;
        case LG_TIMES: result = lg_tree_apply(builder, LG_PRODUCT, result, x); break;
        case LG_OVER: result = lg_tree_apply(builder, LG_QUOTIENT, result, x); break;
        case LG_POWER: result = lg_tree_apply(builder, LG_RAISE, result, x); break;
        default: result = lg_tree_add(builder, result, x);
        }
    }
    return result;
}
