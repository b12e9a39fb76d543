/* The model in full, so that a reader can compute a risk with nothing else. */
#include "model/limit.h"
#include "report/page.h"

/* Knots and scaling are exact. Coefficients have digits to spare, even where a spline's cancel. */
#define COEFFICIENT "%.10g"

static void write_exact(lg_page_t *page, double value)
{
    char digits[LG_NUMBER_SIZE];
    lg_format_exact(value, digits);
    lg_html(page, "%s", digits);
}

static void write_column(lg_page_t *page, int64_t column)
{
    const lg_design_t *design = page->model->design;
    const lg_term_t *term = &design->formula.terms[design->term_of[column]];
    int64_t parts[LG_MAX_INTERACTION];
    lg_design_parts(design, column, parts);
    for (int k = 0; k < term->order; k++) {
        const lg_variable_t *variable = &design->formula.variables[term->variables[k]];
        const lg_levels_t *levels = &design->levels[term->variables[k]];
        if (levels->count)
            lg_html(page, " × [" LG_NAME " = " LG_NAME "]", variable->label,
                    levels->names[parts[k]]);
        else if (lg_is_call(variable->node, LG_CALL_CURVE))
            lg_html(page, " × " LG_NAME "<sub>%lld</sub>", variable->label,
                    (long long)parts[k] + !lg_is_curve(variable->node, LG_RCS));
        else
            lg_html(page, " × " LG_NAME, variable->label);
    }
}

static void write_sum(lg_page_t *page, int64_t equation)
{
    const logit_model_t *model = lg_finite_model(lg_final_model(page));
    const lg_design_t *design = page->model->design;
    const double *slopes = model->coefficients + lg_coefficient_at(model, equation, 1);
    lg_html(page, " = " COEFFICIENT, model->intercept ? slopes[-1] : 0);
    for (int64_t j = 0; j < model->p; j++) {
        const double beta = slopes[j];
        if (isnan(beta) || beta == 0) continue;
        lg_html(page, "\n  %s " COEFFICIENT, beta < 0 ? "-" : "+", fabs(beta));
        write_column(page, j);
    }
    for (int64_t k = 0; k < design->formula.n_offsets; k++)
        lg_html(page, "\n  + " LG_NAME, design->formula.offsets[k].label);
    if (design->offset) lg_html(page, "\n  + " LG_NAME, design->offset);
    if (model->mixed) lg_html(page, "\n  + " COEFFICIENT " × u", model->mixed->sd);
}

static void write_sums(lg_page_t *page)
{
    const logit_model_t *model = page->model;
    const char *eta = lg_wording(page)->eta;
    lg_html(page, "<pre id=\"log-odds\">");
    if (lg_has_reference_level(model))
        lg_html(page, "%s of " LG_NAME " = 0\n\n", eta, *model->levels.names);
    for (int64_t e = 0; e < model->n_equations; e++) {
        lg_html(page, "%s%s", e ? "\n\n" : "", eta);
        if (model->outcome_kind == LG_MULTINOMIAL)
            lg_html(page, " of " LG_NAME, model->levels.names[lg_level_of_equation(model, e)]);
        write_sum(page, e);
    }
    lg_html(page, "</pre>\n<pre>risk = %s%s</pre>\n", lg_wording(page)->inverse_link,
            model->mixed ? ", averaged over a standard normal u" : "");
}

static void write_thresholds(lg_page_t *page)
{
    lg_start_table(page, LG_TEXTS("For the risk of", "Threshold"));
    for (int64_t k = 1; k < page->shown.levels.count; k++)
        lg_add_row(page, lg_cut_name(page, k),
                   LG_TEXTS(lg_plain(page, COEFFICIENT, lg_shown_threshold(page, k))));
    lg_end_table(page);
    if (page->shown.banded)
        lg_html(page,
                "<p>The thresholds at other values are left out. <code>logit fit</code> gives "
                "them all.</p>\n");
    else
        lg_html(page,
                "<p>The risk of one level is the difference between two of these risks.</p>\n");
}

static void write_separated_levels(lg_page_t *page)
{
    const lg_limit_t *limit = page->model->limit;
    lg_html(page, "<p>The risk of " LG_NAME " is:</p>\n<ul>\n", page->event);
    for (int64_t s = 0; s < limit->n_levels; s++)
        lg_html(page, "<li>%d for " LG_NAME "</li>\n", limit->levels[s].events > 0,
                limit->levels[s].label);
    lg_html(page, "</ul>\n<p>For everyone else it is as follows. Where a reference level is listed "
                  "above, another stands in for it here.</p>\n");
}

/* As a polynomial between each two knots, since no short formula gives it. */
static void write_piece(lg_page_t *page, const lg_piecewise_t *curve, int piece)
{
    const lg_knots_t *knots = &curve->knots;
    if (knots->count) {
        lg_html(page, "%s %s ", piece ? ";" : "", piece ? "from" : "below");
        write_exact(page, curve->origins[piece]);
        lg_html(page, ",");
    }
    lg_html(page, " " COEFFICIENT, *curve->pieces[piece]);
    for (int m = 1; m <= curve->degree; m++) {
        const double coefficient = curve->pieces[piece][m];
        if (coefficient == 0) continue;
        lg_html(page, " %s " COEFFICIENT " × (x − ", coefficient < 0 ? "-" : "+",
                fabs(coefficient));
        write_exact(page, curve->origins[piece]);
        lg_html(page, ")<sup>%d</sup>", m);
    }
}

static void write_transform(lg_page_t *page, int64_t slot)
{
    const lg_variable_t *call = &page->model->design->formula.transforms[slot];
    const lg_transform_t *transform = &page->model->design->transforms[slot];
    char inner[LG_BRIEF_SIZE];
    lg_html(page, "<li>In " LG_NAME ", x is " LG_NAME, call->label,
            lg_node_brief(call->node->arguments[0], inner));
    if (lg_is_curve(call->node, LG_RCS)) {
        lg_html(page, ", and the knots are ");
        for (int k = 0; k < transform->knots.count; k++) {
            lg_html(page, "%s", k ? ", " : "");
            write_exact(page, transform->knots.at[k]);
        }
    } else if (lg_is_call(call->node, LG_CALL_SCALE)) {
        lg_html(page, ", and the value is (x − m) / s, with m = ");
        write_exact(page, transform->center);
        lg_html(page, " and s = ");
        write_exact(page, transform->scale);
    } else {
        for (int column = 0; column < lg_curve_width(call->node, transform); column++) {
            lg_piecewise_t curve;
            lg_curve_of_column(call->node, transform, column, &curve);
            lg_html(page, ".<br>Piece %d is", column + 1);
            for (int k = 0; k <= curve.knots.count; k++) write_piece(page, &curve, k);
        }
    }
    lg_html(page, ".</li>\n");
}

logit_status_t lg_write_equation(lg_page_t *page)
{
    const lg_formula_t *formula = &page->model->design->formula;
    bool factors = false, splines = false;
    if (page->shrunk)
        lg_html(page,
                "<p>This is the shrunk model, which is the one to use for new people: its "
                "coefficients are the fitted "
                "ones times %s, the corrected calibration slope.</p>\n",
                lg_fixed(page->shrunk->recalibration.slope, 3).text);
    if (page->model->limit)
        write_separated_levels(page);
    else
        lg_html(page, "<p>The risk %s" LG_NAME "%s is:</p>\n",
                page->model->n_thresholds   ? "that "
                : page->model->outcome_kind ? "of a class of "
                                            : "of ",
                page->event, page->model->n_thresholds ? " reaches a given level" : "");
    write_sums(page);
    if (page->model->n_thresholds) write_thresholds(page);
    if (lg_imputes(page))
        lg_html(page,
                "<p>It needs every predictor. For someone who misses one, save the model with "
                "<code>logit %s</code>, and use <code>logit predict "
                "--fill-missing</code>.</p>\n",
                page->shrunk ? "validate --shrink" : "fit");
    for (int64_t v = 0; v < formula->n_variables; v++)
        factors |= page->model->design->levels[v].count > 0;
    if (!factors && !formula->n_transforms) return LOGIT_OK;
    lg_html(page, "<ul>\n");
    if (factors)
        lg_html(page, "<li>A statement in [brackets] is 1 if it is true, and 0 if not.</li>\n");
    for (int64_t slot = 0; slot < formula->n_transforms; slot++) {
        write_transform(page, slot);
        splines |= lg_is_curve(formula->transforms[slot].node, LG_RCS);
    }
    if (splines)
        lg_html(page, "<li>An rcs() spline with knots t<sub>1</sub> … t<sub>k</sub> has x as its "
                      "piece 0. Piece j "
                      "is (c<sub>j</sub> − c<sub>k−1</sub> (t<sub>k</sub> − t<sub>j</sub>) / d + "
                      "c<sub>k</sub> (t<sub>k−1</sub> − t<sub>j</sub>) / d) / (t<sub>k</sub> − "
                      "t<sub>1</sub>)², where c<sub>i</sub> = max(x − t<sub>i</sub>, 0)³ and d = "
                      "t<sub>k</sub> − t<sub>k−1</sub>.</li>\n");
    lg_html(page, "</ul>\n");
    return LOGIT_OK;
}
