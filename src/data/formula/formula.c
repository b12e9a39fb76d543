#include "data/formula/formula.h"

#include "data/formula/evaluate.h"

logit_status_t lg_formula_add_names(lg_formula_t *formula, lg_node_t *node)
{
    for (lg_node_t *child = node->first; child; child = child->next)
        LG_CHECK(lg_formula_add_names(formula, child));
    if (node->kind != LG_NODE_NAME) return LOGIT_OK;
    LG_CHECK(lg_hash_map_add_text(&formula->name_numbers, node->text, &node->slot));
    if (node->slot < formula->n_names) return LOGIT_OK;
    LG_CHECK(LG_GROW(&formula->arena, formula->names, formula->n_names));
    formula->names[formula->n_names++] = (lg_name_t){node->text};
    return LOGIT_OK;
}

static void mark_names(lg_formula_t *formula, const lg_node_t *node, bool is_outcome)
{
    if (node->kind == LG_NODE_NAME) {
        formula->names[node->slot].in_outcome |= is_outcome;
        formula->names[node->slot].in_predictors |= !is_outcome;
    }
    for (node = node->first; node; node = node->next) mark_names(formula, node, is_outcome);
}

static logit_status_t check_terms(lg_formula_t *formula, lg_node_t *node)
{
    if (node == formula->grouping.node) return LOGIT_OK;
    formula->has_dot |= node->kind == LG_NODE_DOT;
    if (node->kind == LG_NODE_DOT || node->kind == LG_NODE_NUMBER) return LOGIT_OK;
    if (!lg_joins_terms(node)) {
        LG_CHECK(lg_check_expression(node));
        if (!lg_is_call(node, LG_CALL_COUNTS)) return LOGIT_OK;
        return lg_fail_in(node, LOGIT_ERR_BAD_FORMULA, "cbind() belongs before the ~");
    }
    for (lg_node_t *child = node->first; child; child = child->next) {
        if (child->joint && child->joint < LG_PLUS)
            return lg_fail_in(node, LOGIT_ERR_BAD_FORMULA,
                              "a test goes inside I(), as in I(age > 65)");
        LG_CHECK(check_terms(formula, child));
    }
    return LOGIT_OK;
}

static bool is_transform(const lg_node_t *node)
{
    return lg_is_call(node, LG_CALL_SCALE) || lg_is_call(node, LG_CALL_CURVE);
}

static bool suits_outcome(const lg_node_t *node)
{
    bool suits = !is_transform(node) && !lg_is_call(node, LG_CALL_OFFSET);
    for (node = node->first; node && suits; node = node->next) suits = suits_outcome(node);
    return suits;
}

static logit_status_t set_outcome(lg_formula_t *formula, lg_node_t *node)
{
    LG_CHECK(lg_check_expression(node));
    if (!suits_outcome(node))
        return lg_fail_in(node, LOGIT_ERR_BAD_FORMULA,
                          "scale(), offset() and curves such as rcs() belong after the ~");
    if (lg_node_is_labelled(node))
        return lg_fail_in(node, LOGIT_ERR_BAD_FORMULA,
                          "an outcome that is worked out must be a test or numbers, not texts");
    if (lg_is_call(node, LG_CALL_RELEVEL) ||
        (lg_is_call(node, LG_CALL_FACTOR) && node->arguments[1]))
        return lg_fail_in(node, LOGIT_ERR_BAD_FORMULA,
                          "the order of levels does not choose the event; the option 'event' does");
    LG_CHECK(lg_formula_add_names(formula, node));
    mark_names(formula, node, true);
    formula->outcome.node = node;
    return lg_node_label(node, &formula->arena, &formula->outcome.label);
}

logit_status_t lg_formula_parse(const char *text, lg_formula_t *formula)
{
    lg_node_t *outcome;
    LG_CHECK(lg_parse(text, &formula->arena, &outcome, &formula->right_side));
    LG_CHECK(LG_GOT(formula->text = lg_arena_copy(&formula->arena, text)));
    if (outcome) LG_CHECK(set_outcome(formula, outcome));
    LG_CHECK(lg_find_grouping(formula->right_side, &formula->grouping));
    LG_CHECK(check_terms(formula, formula->right_side));
    LG_CHECK(lg_formula_add_names(formula, formula->right_side));
    for (const lg_node_t *name = formula->grouping.columns; name; name = name->next)
        formula->names[name->slot].in_grouping = true;
    return LOGIT_OK;
}

/* Offsets are expanded as terms, and leave the terms here. */
static logit_status_t take_offsets(lg_formula_t *formula)
{
    int64_t kept = 0, mentioned = 0;
    for (int64_t t = 0; t < formula->n_terms; t++) {
        const lg_term_t term = formula->terms[t];
        for (int k = 0; k < term.order; k++) {
            const lg_variable_t *variable = &formula->variables[term.variables[k]];
            if (term.order > 1 && lg_is_call(variable->node, LG_CALL_OFFSET))
                return lg_fail_in(variable->node, LOGIT_ERR_BAD_FORMULA,
                                  "an offset cannot be part of an interaction");
        }
        const lg_variable_t first = formula->variables[term.variables[0]];
        if (lg_is_call(first.node, LG_CALL_OFFSET)) {
            LG_CHECK(LG_GROW(&formula->arena, formula->offsets, formula->n_offsets));
            formula->offsets[formula->n_offsets++] = first;
        } else {
            formula->terms[kept++] = term;
        }
    }
    formula->n_terms = kept;
    for (int64_t v = 0; v < formula->n_variables; v++)
        mentioned += lg_is_call(formula->variables[v].node, LG_CALL_OFFSET);
    if (mentioned == formula->n_offsets) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_FORMULA,
                   "an offset can only be added; to subtract x, write + offset(-x)");
}

static logit_status_t drop_unused_variables(lg_formula_t *formula)
{
    int32_t *numbers, kept = 0;
    LG_CHECK(LG_TAKE_ZEROED(&formula->arena, numbers, formula->n_variables));
    const lg_term_t *const end = formula->terms + formula->n_terms;
    for (const lg_term_t *term = formula->terms; term < end; term++)
        for (int k = 0; k < term->order; k++) numbers[term->variables[k]] = 1;
    for (int64_t v = 0; v < formula->n_variables; v++)
        if (numbers[v]) formula->variables[numbers[v] = kept++] = formula->variables[v];
    for (const lg_term_t *term = formula->terms; term < end; term++)
        for (int k = 0; k < term->order; k++) term->variables[k] = numbers[term->variables[k]];
    formula->n_variables = kept;
    return LOGIT_OK;
}

/* Main effects first, then pairs, and so on, each in their order of appearance. */
static logit_status_t sort_terms(lg_formula_t *formula)
{
    lg_term_t *sorted;
    LG_CHECK(LG_TAKE(&formula->arena, sorted, formula->n_terms));
    for (int64_t order = 1, count = 0; count < formula->n_terms; order++)
        for (int64_t t = 0; t < formula->n_terms; t++)
            if (formula->terms[t].order == order) sorted[count++] = formula->terms[t];
    formula->terms = sorted;
    return LOGIT_OK;
}

/* The rule of Chambers and Hastie (1992, section 2.4), as R applies it. No earlier term is of a
 * higher order, so one that holds a margin is that margin, or has one more variable. */
static logit_status_t find_margins(lg_formula_t *formula)
{
    LG_SCOPED_ARENA(arena);
    LG_SCOPED_MAP(covered);
    for (lg_term_t *term = formula->terms; term < formula->terms + formula->n_terms; term++) {
        const int size = term->order - 1;
        int32_t *margins;
        int64_t number;
        term->has_margin = size == 0;
        if (size) LG_CHECK(LG_TAKE(&arena, margins, (int64_t)size * term->order));
        for (int k = 0; size && k < term->order; k++, margins += size) {
            for (int m = 0; m < size; m++) margins[m] = term->variables[m + (m >= k)];
            const int64_t known = covered.count;
            LG_CHECK(lg_hash_map_add(&covered, margins, size * sizeof *margins, &number));
            term->has_margin |= (uint32_t)(number < known) << k;
        }
        LG_CHECK(
            lg_hash_map_add(&covered, term->variables, term->order * sizeof *margins, &number));
    }
    return LOGIT_OK;
}

static logit_status_t add_transforms(lg_formula_t *formula, lg_hash_map_t *labels, lg_node_t *node)
{
    for (lg_node_t *child = node->first; child; child = child->next)
        LG_CHECK(add_transforms(formula, labels, child));
    if (!is_transform(node)) return LOGIT_OK;
    lg_variable_t transform = {.node = node};
    LG_CHECK(lg_node_label(node, &formula->arena, &transform.label));
    LG_CHECK(lg_hash_map_add_text(labels, transform.label, &node->slot));
    if (node->slot < formula->n_transforms) return LOGIT_OK;
    LG_CHECK(LG_GROW(&formula->arena, formula->transforms, formula->n_transforms));
    formula->transforms[formula->n_transforms++] = transform;
    return LOGIT_OK;
}

static logit_status_t note_what_is_used(lg_formula_t *formula)
{
    LG_SCOPED_MAP(labels);
    for (int64_t v = -formula->n_offsets; v < formula->n_variables; v++) {
        const lg_node_t *node = (v < 0 ? formula->offsets[~v] : formula->variables[v]).node;
        mark_names(formula, node, false);
        LG_CHECK(add_transforms(formula, &labels, (lg_node_t *)node));
    }
    return LOGIT_OK;
}

logit_status_t lg_formula_expand(lg_formula_t *formula, int64_t n_dot, const char *const *dot)
{
    LG_CHECK(LG_TAKE(&formula->arena, formula->dot, n_dot));
    for (int64_t j = 0; j < n_dot; j++)
        LG_CHECK(LG_GOT(formula->dot[j] = lg_arena_copy(&formula->arena, dot[j])));
    formula->n_dot = n_dot;
    LG_CHECK(lg_expand_terms(formula));
    /* Each matched set has a constant of its own, so factors are coded as with an intercept. */
    formula->intercept |= formula->grouping.kind == LOGIT_MATCHED_SETS;
    LG_CHECK(take_offsets(formula));
    LG_CHECK(drop_unused_variables(formula));
    LG_CHECK(sort_terms(formula));
    LG_CHECK(find_margins(formula));
    return note_what_is_used(formula);
}

void lg_formula_free(lg_formula_t *formula)
{
    lg_hash_map_free(&formula->name_numbers);
    lg_arena_free(&formula->arena);
}

bool lg_mentions(const lg_node_t *node, int64_t name)
{
    if (node->kind == LG_NODE_NAME) return node->slot == name;
    for (node = node->first; node; node = node->next)
        if (lg_mentions(node, name)) return true;
    return false;
}
