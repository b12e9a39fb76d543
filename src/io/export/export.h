/* Printing a model's risks, which are trees, in another language. */
#ifndef LG_IO_EXPORT_EXPORT_H
#define LG_IO_EXPORT_EXPORT_H

#include "model/score/equation.h"

typedef struct lg_printer lg_printer_t;

/* How a language spells the nodes. */
typedef struct lg_language {
    const char *missing;
    /* Of the operations from LG_QUOTIENT on. $1 and $2 are the operands, which are bare arguments,
     * and #1 and #2 the same in any parentheses that they need; @ is the function's name. */
    const char *operations[LG_N_OPERATIONS];
    const char *point; /* follows a whole number */
    void (*input)(lg_printer_t *printer, int input);
    void (*choice)(lg_printer_t *printer, const lg_tree_t *tree); /* LG_SWITCH and LG_STEPS */
    void (*temporary)(lg_printer_t *printer, int number);
} lg_language_t;

struct lg_printer {
    const lg_language_t *language;
    const lg_equation_t *equation;
    const char *name; /* of the function */
    int64_t n_risks;
    const lg_tree_t **risks; /* one, or that of each level */

    /* The nodes that have a name of their own, each after those that it uses. */
    int n_temporaries;
    const lg_tree_t **temporaries;
    int *number_of; /* by a node's id: its place among those from 1, or 0 */
    bool uses[LG_N_OPERATIONS];

    int depth; /* of choices, for indenting */
    lg_text_t text;
    logit_status_t refusal; /* of a model that the language cannot hold */
    lg_arena_t arena;
};

/* Fills in `risks`. */
logit_status_t lg_build_risks(lg_equation_t *equation, lg_printer_t *printer);

/* Names the nodes that are used twice, and enough others that no expression has many more than
 * `most` nodes. */
logit_status_t lg_find_temporaries(lg_printer_t *printer, int most);

/* A node or its name; the same in any parentheses that an operand needs; and a named node itself.
 */
void lg_print(lg_printer_t *printer, const lg_tree_t *tree);
void lg_print_operand(lg_printer_t *printer, const lg_tree_t *tree);
void lg_print_definition(lg_printer_t *printer, const lg_tree_t *tree);

void lg_print_number(lg_printer_t *printer, double value);

/* Starts a line at the present depth. */
void lg_print_line(lg_printer_t *printer);

/* The input that a switch tests, if that is text; otherwise NULL. */
const lg_input_t *lg_switched_text(const lg_printer_t *printer, const lg_tree_t *choice);

/* Whether it is ASCII letters, digits and underscores, and starts with no digit. */
bool lg_is_identifier(const char *name);

logit_status_t lg_export_c(lg_printer_t *printer);
logit_status_t lg_export_js(lg_printer_t *printer);
logit_status_t lg_export_sql(lg_printer_t *printer);
logit_status_t lg_export_excel(lg_printer_t *printer);

#endif
