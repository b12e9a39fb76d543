/* A formula's meaning, before any row is seen: its variables, terms and the columns it names. */
#ifndef LG_DATA_FORMULA_FORMULA_H
#define LG_DATA_FORMULA_FORMULA_H

#include "base/hash_map.h"
#include "data/formula/expression.h"
#include "data/formula/grouping.h"

enum { LG_MAX_INTERACTION = 16 };

/* A column that the formula names. It may be none of these, as id is in "y ~ . - id". */
typedef struct lg_name {
    const char *text;
    bool in_outcome, in_predictors, in_grouping;
} lg_name_t;

/* An expression that terms are made of, such as age or log(dose), or one that is learnt. */
typedef struct lg_variable {
    const char *label;
    const lg_node_t *node;
} lg_variable_t;

/* A variable, or an interaction of several. */
typedef struct lg_term {
    int order;
    int32_t *variables; /* increasing */
    /* Bit k is set if the term without its variable k is part of an earlier term, or is empty. If
     * that variable is a factor, it then needs no column for its first level. */
    uint32_t has_margin;
} lg_term_t;

/* Whether `outer` has every variable of `inner`, which is then it or one of its margins. */
static inline bool lg_term_contains(const lg_term_t *outer, const lg_term_t *inner)
{
    int found = 0;
    for (int k = 0; k < outer->order && found < inner->order; k++)
        found += outer->variables[k] == inner->variables[found];
    return found == inner->order;
}

typedef struct lg_formula {
    const char *text;
    lg_variable_t outcome; /* all NULL if there is none */
    lg_node_t *right_side;
    lg_grouping_term_t grouping;
    bool has_dot;
    int64_t n_names;
    lg_name_t *names;
    lg_hash_map_t name_numbers;

    /* Set by lg_formula_expand(). Terms are in R's order, and every variable is in a term. */
    bool intercept;
    int64_t n_dot, n_variables, n_terms, n_offsets, n_transforms;
    const char **dot;
    lg_variable_t *variables, *offsets;
    lg_variable_t *transforms; /* the calls of scale() and of curves, inner ones first */
    lg_term_t *terms;

    lg_arena_t arena;
} lg_formula_t;

/* Reads and checks the text. Start from {0}, and release the formula even after a failure. */
logit_status_t lg_formula_parse(const char *text, lg_formula_t *formula);

/* Works out the terms, given the columns that '.' stands for. */
logit_status_t lg_formula_expand(lg_formula_t *formula, int64_t n_dot, const char *const *dot);

void lg_formula_free(lg_formula_t *formula);

/* Numbers the columns that an expression names, adding any new ones to `names`. */
logit_status_t lg_formula_add_names(lg_formula_t *formula, lg_node_t *node);

/* Whether the expression reads the formula's column `name`. */
bool lg_mentions(const lg_node_t *node, int64_t name);

/* Whether the node joins terms, as + does, rather than being a variable, a number or '.'. */
static inline bool lg_joins_terms(const lg_node_t *node)
{
    return node->kind == LG_NODE_GROUP || node->kind == LG_NODE_PREFIX ||
           node->kind == LG_NODE_CHAIN;
}

/* The terms of the right side, in order of appearance, with every variable that it mentions. */
logit_status_t lg_expand_terms(lg_formula_t *formula);

#endif
