/* Making and releasing a design, and the layout and names of its columns, which are those of R's
 * model.matrix. */
#include "data/formula/design.h"

#include <stddef.h>
#include <string.h>

enum { MAX_NAME_BYTES = 100000000 };

logit_status_t lg_design_new(const char *formula, lg_design_t **out)
{
    lg_design_t *design;
    LG_CHECK(LG_NEW_ZEROED(design, 1));
    atomic_init(&design->owners, 1);
    const logit_status_t status = lg_formula_parse(formula, &design->formula);
    if (status == LOGIT_OK)
        *out = design;
    else
        lg_design_release(design);
    return status;
}

logit_status_t lg_design_expand(lg_design_t *design, int64_t n_dot, const char *const *dot)
{
    design->n_written = design->formula.n_names;
    LG_CHECK(lg_formula_expand(&design->formula, n_dot, dot));
    LG_CHECK(LG_TAKE_ZEROED(&design->arena, design->levels, design->formula.n_variables));
    return LG_TAKE_ZEROED(&design->arena, design->transforms, design->formula.n_transforms);
}

logit_status_t lg_design_blank(const lg_design_t *old, lg_design_t **out)
{
    LG_CHECK(lg_design_new(old->formula.text, out));
    return lg_design_expand(*out, old->formula.n_dot, old->formula.dot);
}

logit_status_t lg_design_with_dialect(const lg_design_t *old, const lg_dialect_t *later,
                                      lg_design_t **out)
{
    lg_design_t *design;
    LG_CHECK(LG_NEW(design, 1));
    /* Not the count of owners, which other threads may be changing. */
    const size_t start = offsetof(lg_design_t, formula);
    memcpy((char *)design + start, (const char *)old + start, sizeof *design - start);
    atomic_init(&design->owners, 1);
    design->base = lg_design_retain(old);
    design->whole = NULL;
    design->arena = (lg_arena_t){0};
    design->dialect = (lg_dialect_t){0};
    *out = design;
    LG_CHECK(lg_dialect_add(&design->dialect, &old->dialect, &design->arena));
    return lg_dialect_add(&design->dialect, later, &design->arena);
}

const lg_design_t *lg_design_retain(const lg_design_t *design)
{
    if (design) atomic_fetch_add(&((lg_design_t *)design)->owners, 1);
    return design;
}

void lg_design_release(const lg_design_t *design)
{
    lg_design_t *own = (lg_design_t *)design;
    if (!own || atomic_fetch_sub(&own->owners, 1) > 1) return;
    if (!own->base) lg_formula_free(&own->formula);
    lg_design_release(own->base);
    lg_design_release(own->whole);
    lg_arena_free(&own->arena);
    lg_free(own);
}

int64_t lg_design_width(const lg_design_t *design, int64_t t, int k)
{
    const int32_t v = design->formula.terms[t].variables[k];
    const lg_node_t *node = design->formula.variables[v].node;
    if (design->levels[v].count)
        return design->levels[v].count - (design->spans[t].omits_reference >> k & 1);
    return lg_is_call(node, LG_CALL_CURVE) ? lg_curve_width(node, &design->transforms[node->slot])
                                           : 1;
}

void lg_design_parts(const lg_design_t *design, int64_t column, int64_t parts[LG_MAX_INTERACTION])
{
    const int32_t t = design->term_of[column];
    int64_t rest = column - design->spans[t].first;
    for (int k = 0; k < design->formula.terms[t].order; k++) {
        const int64_t width = lg_design_width(design, t, k);
        parts[k] = rest % width + (design->spans[t].omits_reference >> k & 1);
        rest /= width;
    }
}

static logit_status_t set_spans(lg_design_t *design)
{
    const lg_formula_t *formula = &design->formula;
    /* With no intercept, the first factor stands in for it and keeps all its levels. */
    bool has_constant = formula->intercept;
    LG_CHECK(LG_TAKE(&design->arena, design->spans, formula->n_terms));
    for (int64_t t = 0; t < formula->n_terms; t++) {
        const lg_term_t *term = &formula->terms[t];
        lg_span_t *span = &design->spans[t];
        *span = (lg_span_t){design->p, 1};
        for (int k = 0; k < term->order; k++) {
            if (design->levels[term->variables[k]].count) {
                if (has_constant) span->omits_reference |= term->has_margin & 1U << k;
                has_constant = true;
            }
            span->count *= lg_design_width(design, t, k);
            if (design->p + span->count > LG_MAX_COLUMNS)
                return lg_fail(LOGIT_ERR_LIMIT, "the formula makes more than %d columns",
                               LG_MAX_COLUMNS);
        }
        design->p += span->count;
    }
    return LOGIT_OK;
}

void lg_design_write_part(const lg_design_t *design, int64_t v, int64_t part, lg_text_t *text)
{
    const lg_variable_t *variable = &design->formula.variables[v];
    lg_text_add(text, variable->label);
    if (design->levels[v].count) lg_text_add(text, design->levels[v].names[part]);
    const lg_node_t *node = variable->node;
    if (lg_is_curve(node, LG_RCS)) {
        lg_text_add(text, lg_first_name(node)->text);
        lg_text_repeat(text, '\'', part);
    } else if (lg_is_call(node, LG_CALL_CURVE) &&
               lg_curve_width(node, &design->transforms[node->slot]) > 1) {
        lg_text_add_integer(text, part + 1);
    }
}

static void write_name(const lg_design_t *design, int64_t column, lg_text_t *text)
{
    const lg_term_t *term = &design->formula.terms[design->term_of[column]];
    int64_t parts[LG_MAX_INTERACTION];
    lg_design_parts(design, column, parts);
    for (int k = 0; k < term->order; k++) {
        if (k) lg_text_add(text, ":");
        lg_design_write_part(design, term->variables[k], parts[k], text);
    }
}

static logit_status_t set_names(lg_design_t *design)
{
    logit_status_t status = LOGIT_OK;
    lg_text_t text = {0};
    lg_hash_map_t seen = {0};
    LG_TRY(LG_TAKE(&design->arena, design->names, design->p));
    for (int64_t j = 0, bytes = 0; j < design->p; j++, text.length = 0) {
        write_name(design, j, &text);
        LG_TRY(
            LG_GOT(!text.failed && (design->names[j] = lg_arena_copy(&design->arena, text.bytes))));
        if ((bytes += text.length) > MAX_NAME_BYTES)
            LG_FAIL(LOGIT_ERR_LIMIT, "the terms' names take more than %d bytes", MAX_NAME_BYTES);
    }
    LG_TRY(lg_hash_map_fill(&seen, design->p, design->names));
    if (seen.count < design->p)
        LG_FAIL(LOGIT_ERR_BAD_FORMULA,
                "two terms are named '%.200s'; rename a column, or wrap one in factor() or I()",
                design->names[seen.count]);
done:
    lg_hash_map_free(&seen);
    lg_text_free(&text);
    return status;
}

logit_status_t lg_design_lay_out(lg_design_t *design)
{
    LG_CHECK(set_spans(design));
    LG_CHECK(LG_TAKE(&design->arena, design->term_of, design->p));
    for (int32_t t = 0; t < design->formula.n_terms; t++)
        for (int64_t j = 0; j < design->spans[t].count; j++)
            design->term_of[design->spans[t].first + j] = t;
    return set_names(design);
}

static bool transforms_agree(const lg_transform_t *a, const lg_transform_t *b)
{
    bool agree = a->center == b->center && a->scale == b->scale && a->knots.count == b->knots.count;
    for (int k = 0; k < a->knots.count; k++) agree &= a->knots.at[k] == b->knots.at[k];
    for (int k = 0; k < LG_MAX_DEGREE; k++)
        agree &= a->polynomials.alpha[k] == b->polynomials.alpha[k] &&
                 a->polynomials.norm2[k + 1] == b->polynomials.norm2[k + 1];
    return agree;
}

bool lg_designs_agree(const lg_design_t *a, const lg_design_t *b)
{
    if (a == b) return true;
    bool agree = a->p == b->p && a->formula.n_transforms == b->formula.n_transforms &&
                 a->formula.n_variables == b->formula.n_variables;
    for (int64_t j = 0; agree && j < a->p; j++) agree = !strcmp(a->names[j], b->names[j]);
    for (int64_t k = 0; agree && k < a->formula.n_transforms; k++)
        agree = transforms_agree(&a->transforms[k], &b->transforms[k]);
    for (int64_t v = 0; agree && v < a->formula.n_variables; v++)
        agree = a->levels[v].count == b->levels[v].count &&
                (!a->levels[v].count || !strcmp(*a->levels[v].names, *b->levels[v].names));
    return agree;
}
