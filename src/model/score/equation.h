/* A model's equation: the values that it reads, and its linear predictors as trees of them. */
#ifndef LG_MODEL_SCORE_EQUATION_H
#define LG_MODEL_SCORE_EQUATION_H

#include "data/formula/design.h"
#include "model/model.h"
#include "model/score/tree.h"

typedef struct lg_input {
    const char *name;
    const lg_tree_t *tree; /* its value, which a code for none makes missing unless it is text */
    bool is_text, is_date;
    lg_levels_t texts;    /* that the trees tell apart */
    lg_hash_map_t places; /* of those */
    lg_levels_t allowed;  /* the only values that it may have; or none */
    lg_codes_t codes;
    const lg_marginal_summary_t *range; /* or NULL */
    const char *date_format;            /* or NULL */
    bool whole_days, is_single;
    bool is_group; /* of a random intercept, so it may be missing or new */
} lg_input_t;

typedef struct lg_equation {
    const logit_model_t *model;
    const lg_design_t *design;
    lg_tree_builder_t builder;
    int n_inputs;
    lg_input_t *inputs;
    int *input_of;       /* each of the formula's names */
    bool is_conditional; /* the variable that is being translated: see lg_is_conditional() */

    const lg_tree_t **eta;         /* of each equation, in a group whose effect is 0 */
    const lg_tree_t **terms;       /* of the last of those, in the formula's order */
    const lg_tree_t *undetermined; /* 0, or missing where a row breaks an aliased term's relation */
    const lg_tree_t *group_effect; /* NULL if the model uses none; missing in a new group */
} lg_equation_t;

enum { LG_MAX_INPUTS = 2000 };

/* It borrows the model, and reads the option "offset". `what` starts a refusal. Release it even
 * after a failure. */
logit_status_t lg_equation_start(const logit_model_t *model, const logit_options_t *options,
                                 const char *what, lg_equation_t *out);
void lg_equation_stop(lg_equation_t *equation);

/* From translate.c. */

/* The value of a formula's expression. A curve is its x. */
const lg_tree_t *lg_translate_number(lg_equation_t *equation, const lg_node_t *node);

/* The branch of the level that an expression has, or else the one after those. */
const lg_tree_t *lg_translate_levels(lg_equation_t *equation, const lg_node_t *node,
                                     lg_levels_t levels, const lg_tree_t **branches);

/* The same for an input. */
const lg_tree_t *lg_switch_on_input(lg_equation_t *equation, lg_input_t *input, lg_levels_t levels,
                                    const lg_tree_t **branches);

#endif
