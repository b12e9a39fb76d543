/* How a table shows a formula's variables: by level, along a curve, or by a step. */
#ifndef LG_TABLES_VARIABLES_H
#define LG_TABLES_VARIABLES_H

#include "data/dataset.h"
#include "data/formula/design.h"
#include "tables/codebook.h"

/* Whether a column of the formula enters through a spline, or through several numeric variables as
 * in age + I(age^2), so that no one coefficient is its effect. */
bool lg_is_curved(const lg_design_t *design, int64_t name);

/* The first such column that a term reads, or -1. */
int64_t lg_curved_name(const lg_design_t *design, int64_t term);

static inline bool lg_is_piece_of_curve(const lg_design_t *design, int64_t column)
{
    return lg_curved_name(design, design->term_of[column]) >= 0;
}

/* Text, and what the formula makes a factor of. */
static inline bool lg_is_factor(const lg_design_t *design, int64_t name, const lg_series_t *series)
{
    return !series->numbers || lg_levels_of_name(design, name);
}

/* Whether the dataset's rows have no value but 0 and 1 in a series. */
bool lg_is_indicator(const logit_dataset_t *data, const lg_series_t *series);

/* The column that a variable is, or is the scale() or logarithm of; otherwise NULL. */
const lg_node_t *lg_column_of(const lg_node_t *variable);

enum { LG_STEP_WORDS = 160 };

/* The rise in a numeric variable that its effect is given for. */
typedef struct lg_step {
    double size; /* in the column's own values: a difference, or else a factor */
    bool is_factor;
    double change;             /* in the variable, and so the multiple of its coefficient */
    char words[LG_STEP_WORDS]; /* what follows "per", such as "10 years" or "doubling" */
} lg_step_t;

lg_step_t lg_step_of(const lg_codebook_t *codebook, const lg_design_t *design, int64_t variable);

/* What to call a variable: its column's label, or else the expression. */
const char *lg_variable_label(const lg_codebook_t *codebook, const lg_variable_t *variable);

#endif
