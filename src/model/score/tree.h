/* Expression trees of one row's values, which the scorer evaluates and the exports print. A missing
 * operand makes a missing result, as NaN does in C, NULL in SQL and #N/A in a spreadsheet. */
#ifndef LG_MODEL_SCORE_TREE_H
#define LG_MODEL_SCORE_TREE_H

#include "base/memory.h"

#include <math.h>

typedef enum {
    LG_CONSTANT,
    LG_INPUT, /* a text's value is its place among the input's texts, or -1 */
    LG_SUM,
    LG_PRODUCT,
    /* The first operand chooses one of the others by the keys, of which there is one fewer. */
    LG_SWITCH, /* the one whose key it equals, or else the last */
    LG_STEPS,  /* the first whose key it is below, or else the last */
    LG_QUOTIENT,
    LG_RAISE,
    LG_COALESCE, /* the first operand or, if that is missing, the second */
    LG_FINITE,   /* missing if it is infinite */
    LG_LOG,
    LG_LOG2,
    LG_LOG10,
    LG_EXP,
    LG_SQRT,
    LG_ABS,
    LG_NORMAL_CDF,
    LG_N_OPERATIONS
} lg_operation_t;

/* Nodes may be shared. */
typedef struct lg_tree {
    lg_operation_t operation;
    int count;
    const struct lg_tree **operands;
    double value; /* of a constant */
    int input;
    bool right; /* LG_STEPS: a value that equals a key counts as below it */
    const double *keys;
    int id;      /* greater than those of its operands */
    double size; /* in nodes, with each use of a shared one counted */
} lg_tree_t;

/* Start from {0}. A failure is remembered, and gives a missing constant in place of the node, so
 * that expressions can nest unchecked. */
typedef struct lg_tree_builder {
    logit_status_t status;
    int n_nodes;
    lg_arena_t arena;
} lg_tree_builder_t;

const lg_tree_t *lg_tree_missing(void);
const lg_tree_t *lg_tree_constant(lg_tree_builder_t *builder, double value);
const lg_tree_t *lg_tree_input(lg_tree_builder_t *builder, int input);

/* Keeps a failure, if it is the first. Returns whether all is still well. */
bool lg_tree_note(lg_tree_builder_t *builder, logit_status_t status);

/* Of one operand, if `b` is NULL, or of two. */
const lg_tree_t *lg_tree_apply(lg_tree_builder_t *builder, lg_operation_t operation,
                               const lg_tree_t *a, const lg_tree_t *b);

/* These copy their arrays. There are n_keys + 1 branches, and the keys of steps rise. */
const lg_tree_t *lg_tree_sum(lg_tree_builder_t *builder, int64_t count, const lg_tree_t **terms);
const lg_tree_t *lg_tree_switch(lg_tree_builder_t *builder, const lg_tree_t *x, int64_t n_keys,
                                const double *keys, const lg_tree_t **branches);
const lg_tree_t *lg_tree_steps(lg_tree_builder_t *builder, const lg_tree_t *x, int64_t n_keys,
                               const double *keys, bool right, const lg_tree_t **branches);

static inline const lg_tree_t *lg_tree_add(lg_tree_builder_t *builder, const lg_tree_t *a,
                                           const lg_tree_t *b)
{
    return lg_tree_sum(builder, 2, (const lg_tree_t *[]){a, b});
}

/* constant + factor * x */
const lg_tree_t *lg_tree_affine(lg_tree_builder_t *builder, double constant, double factor,
                                const lg_tree_t *x);

static inline const lg_tree_t *lg_tree_subtract(lg_tree_builder_t *builder, const lg_tree_t *a,
                                                const lg_tree_t *b)
{
    return lg_tree_add(builder, a, lg_tree_affine(builder, 0, -1, b));
}

const lg_tree_t *lg_tree_sigmoid(lg_tree_builder_t *builder, const lg_tree_t *x);

static inline bool lg_tree_is(const lg_tree_t *tree, double value)
{
    return tree->operation == LG_CONSTANT &&
           (isnan(value) ? isnan(tree->value) : tree->value == value);
}

double lg_tree_value(const lg_tree_t *tree, const double *inputs);

#endif
