/* A design with some of another's terms, and all that the other learnt of them. */
#include "data/formula/design.h"

#include <stddef.h>

void lg_write_formula(const lg_formula_t *formula, const bool *kept, lg_text_t *text)
{
    const char *joint = " ~ ", *grouping = NULL;
    LG_SCOPED_ARENA(arena);
    lg_text_add(text, formula->outcome.label);
    for (int64_t t = 0; t < formula->n_terms; t++) {
        if (kept && !kept[t]) continue;
        for (int k = 0; k < formula->terms[t].order; k++, joint = " + ")
            lg_text_printf(text, "%s%s", k ? ":" : joint,
                           formula->variables[formula->terms[t].variables[k]].label);
    }
    if (strcmp(joint, " + ") != 0) lg_text_add(text, " ~ 1");
    for (int64_t k = 0; k < formula->n_offsets; k++)
        lg_text_printf(text, " + %s", formula->offsets[k].label);
    if (formula->grouping.node)
        text->failed |= lg_node_label(formula->grouping.node, &arena, &grouping) != LOGIT_OK;
    if (grouping) lg_text_printf(text, " + %s", grouping);
    if (!formula->intercept && formula->grouping.kind != LOGIT_MATCHED_SETS)
        lg_text_add(text, " - 1");
}

static int64_t place_of(const lg_variable_t *wanted, const lg_variable_t *among)
{
    int64_t k = 0;
    while (strcmp(among[k].label, wanted->label) != 0) k++;
    return k;
}

logit_status_t lg_design_with_terms(const lg_design_t *whole, const bool *kept, lg_design_t **out)
{
    lg_text_t text = {0};
    char *spelt;
    lg_write_formula(&whole->formula, kept, &text);
    LG_CHECK(lg_text_finish(&text, &spelt));
    const logit_status_t status = lg_design_new(spelt, out);
    lg_free(spelt);
    LG_CHECK(status);

    lg_design_t *design = *out;
    const lg_formula_t *formula = &design->formula;
    const size_t start = offsetof(lg_design_t, event), end = offsetof(lg_design_t, base);
    memcpy((char *)design + start, (const char *)whole + start, end - start);
    design->whole = lg_design_retain(whole);
    design->offset = whole->offset;
    design->outcome_kind = whole->outcome_kind, design->outcome_levels = whole->outcome_levels;
    LG_CHECK(lg_design_expand(design, 0, NULL));
    for (int64_t v = 0; v < formula->n_variables; v++)
        design->levels[v] =
            whole->levels[place_of(&formula->variables[v], whole->formula.variables)];
    for (int64_t s = 0; s < formula->n_transforms; s++)
        design->transforms[s] =
            whole->transforms[place_of(&formula->transforms[s], whole->formula.transforms)];
    return lg_design_lay_out(design);
}
