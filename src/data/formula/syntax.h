/* The syntax of formulas, which is that of R's expressions: reading it, and writing it as R does.
 */
#ifndef LG_DATA_FORMULA_SYNTAX_H
#define LG_DATA_FORMULA_SYNTAX_H

#include "base/memory.h"
#include "base/text.h"

enum { LG_MAX_FORMULA_BYTES = 1000000, LG_MAX_NESTING = 100, LG_MAX_ARGUMENTS = 5 };

typedef enum {
    LG_NO_OPERATOR,
    LG_OR,
    LG_AND,
    LG_NOT,
    LG_EQUAL,
    LG_UNEQUAL,
    LG_AT_MOST,
    LG_AT_LEAST,
    LG_BELOW,
    LG_ABOVE,
    LG_PLUS,
    LG_MINUS,
    LG_TIMES,
    LG_OVER,
    LG_IN,
    LG_COLON,
    LG_POWER
} lg_operator_t;

typedef enum {
    LG_NODE_NAME,
    LG_NODE_DOT,
    LG_NODE_NUMBER,
    LG_NODE_TRUTH, /* TRUE or FALSE */
    LG_NODE_STRING,
    LG_NODE_CALL,
    LG_NODE_GROUP,  /* parentheses */
    LG_NODE_PREFIX, /* - + or ! before its one child */
    LG_NODE_CHAIN   /* operands of one precedence, side by side, so a long sum is not a deep tree */
} lg_node_kind_t;

typedef enum {
    LG_TYPE_NUMBER,
    LG_TYPE_TRUTH,
    LG_TYPE_FACTOR,
    LG_TYPE_COLUMN, /* numbers or a factor: the data decides */
    LG_TYPE_STRING
} lg_value_type_t;

typedef struct lg_node {
    lg_node_kind_t kind;
    const char *text;             /* of a name or string, or a call's function */
    double number;                /* of a number or truth value */
    struct lg_node *first, *next; /* its first child, and its next sibling */
    lg_operator_t joint;          /* the operator before it, in a chain or after a prefix */
    const char *keyword;          /* its name as an argument, or NULL */

    /* Set by lg_check_expression(). */
    lg_value_type_t type;
    const struct lg_function *function;
    const struct lg_node *arguments[LG_MAX_ARGUMENTS]; /* in the function's order; NULL if absent */
    int64_t slot; /* a name's place among the formula's names; a call's among its transforms */
} lg_node_t;

/* Reads "outcome ~ terms". `*outcome` is NULL if there is nothing before the tilde. */
logit_status_t lg_parse(const char *text, lg_arena_t *arena, lg_node_t **outcome,
                        lg_node_t **terms);

const char *lg_operator_symbol(lg_operator_t op);

static inline bool lg_is_comparison(lg_operator_t op)
{
    return op >= LG_EQUAL && op <= LG_ABOVE;
}

/* The expression in R's standard spelling, which is how terms are named. */
logit_status_t lg_node_label(const lg_node_t *node, lg_arena_t *arena, const char **out);

/* The same for a message, cut short if it is long. */
enum { LG_BRIEF_SIZE = 200 };
const char *lg_node_brief(const lg_node_t *node, char buffer[LG_BRIEF_SIZE]);

#endif
