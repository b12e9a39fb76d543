/* What the expressions in a formula mean: their functions, arguments and types. */
#ifndef LG_DATA_FORMULA_EXPRESSION_H
#define LG_DATA_FORMULA_EXPRESSION_H

#include "data/formula/syntax.h"

typedef enum {
    LG_CALL_AS_IS,
    LG_CALL_ARITHMETIC,
    LG_CALL_SCALE,
    LG_CALL_FACTOR,
    LG_CALL_RELEVEL,
    LG_CALL_CUT,
    LG_CALL_IF_ELSE,
    LG_CALL_IS_NA,
    LG_CALL_DATE,
    LG_CALL_DIFFTIME,
    /* These three are never inside another expression. */
    LG_CALL_CURVE, /* several columns of one number: see curve.h */
    LG_CALL_OFFSET,
    LG_CALL_COUNTS
} lg_call_t;

typedef enum { LG_RCS = 1, LG_NS, LG_POLY } lg_curve_kind_t;

typedef struct lg_function {
    const char *name;
    lg_call_t call;
    int n_required;
    const char *parameters[LG_MAX_ARGUMENTS];
    double (*of_one)(double), (*of_two)(double, double); /* for arithmetic */
    lg_curve_kind_t curve;
} lg_function_t;

static inline bool lg_is_call(const lg_node_t *node, lg_call_t call)
{
    return node->function && node->function->call == call;
}

/* The argument of that name, or NULL if the call does not give it. */
const lg_node_t *lg_argument(const lg_node_t *call, const char *parameter);

/* The same for TRUE or FALSE. */
bool lg_argument_flag(const lg_node_t *call, const char *parameter, bool if_absent);

/* Whether the expression has such a call anywhere. */
bool lg_has_call(const lg_node_t *node, lg_call_t call);

/* Whether it can have a value though one of its columns has none. */
static inline bool lg_is_conditional(const lg_node_t *node)
{
    return lg_has_call(node, LG_CALL_IF_ELSE) || lg_has_call(node, LG_CALL_IS_NA);
}

/* Checks a whole variable or outcome, and fills in its nodes' types, functions and arguments. */
logit_status_t lg_check_expression(lg_node_t *node);

/* A literal number, perhaps with a sign; NaN for anything else. */
double lg_node_constant(const lg_node_t *node);

/* A literal as the name of a level, or NULL. */
const char *lg_node_level(const lg_node_t *node, char buffer[LG_NUMBER_SIZE]);

/* The first literal of c(...), or a lone literal; lg_next_item() gives the others. */
static inline const lg_node_t *lg_first_item(const lg_node_t *list)
{
    return list->kind == LG_NODE_CALL ? list->first : list;
}

static inline const lg_node_t *lg_next_item(const lg_node_t *list, const lg_node_t *item)
{
    return item == list ? NULL : item->next;
}

static inline int64_t lg_count_items(const lg_node_t *list)
{
    int64_t count = 0;
    for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item))
        count++;
    return count;
}

/* The number that a literal stands for in a test; NaN for a word. */
double lg_item_number(const lg_node_t *item);

/* The first column that the expression reads, or NULL. */
const lg_node_t *lg_first_name(const lg_node_t *node);

/* Fails with "in EXPRESSION: " and the message. */
#define lg_fail_in(node, status, ...) (lg_set_error(__VA_ARGS__), lg_blame_node(node), (status))
void lg_blame_node(const lg_node_t *node);

#endif
