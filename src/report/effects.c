/* Odds ratios, risk ratios or else coefficients, as a table with sentences and as a picture. */
#include "report/page.h"

enum { MOST_IN_FOREST = 40, MOST_EQUATIONS = 20 };

double lg_cell(const logit_table_t *table, const char *column, int64_t row)
{
    const double *values = lg_column_doubles(table, column);
    return values ? values[row] : NAN;
}

static void write_coefficient(lg_page_t *page, int64_t equation, int64_t column)
{
    const logit_table_t *table = lg_result_table(page->summary, "coefficients");
    const logit_table_t *spread = lg_result_table(page->validation, "coefficients");
    const int64_t row = lg_coefficient_at(page->model, equation, column + 1);
    const char *name = lg_column_label(page, column), *term = page->model->names[row];
    const lg_wording_t *words = lg_wording(page);
    const double step = lg_column_step(page, column);
    double own[3];
    lg_stepped_effect(page, page->summary, term, column, own);
    const lg_formatted_t estimate = lg_significant(step * lg_cell(table, "estimate", row), 3);
    const lg_formatted_t effect = lg_is_piece_of_curve(page->model->design, column)
                                      ? lg_fixed(NAN, 0)
                                      : lg_effect_text(page, *own, own[1], own[2]);
    if (lg_has_covariance(page->model))
        lg_add_row(
            page, name,
            LG_TEXTS(lg_plain(page, "%s (%s)", estimate.text,
                              lg_significant(step * lg_cell(table, "std_error", row), 3).text),
                     effect.text, lg_p_value_text(lg_cell(table, "p_value", row)).text));
    else
        lg_add_row(page, name,
                   LG_TEXTS(estimate.text, words->ratio_of ? effect.text : NULL,
                            lg_percent(lg_table_number(spread, term, "sign_stability")).text));
    lg_html(page, "<tr><td colspan=\"4\">");
    lg_write_interpretation(page, equation, column, own[1], own[2]);
    lg_html(page, "</td></tr>\n");
}

/* Of the columns whose effects mean something alone. */
static logit_status_t add_forest(lg_page_t *page, int64_t equation)
{
    const lg_wording_t *words = lg_wording(page);
    static const lg_column_t columns[] = {
        {"term", LOGIT_TEXT},      {"estimate", LOGIT_DOUBLE},   {"ci_low", LOGIT_DOUBLE},
        {"ci_high", LOGIT_DOUBLE}, {"odds_ratio", LOGIT_DOUBLE}, {"or_low", LOGIT_DOUBLE},
        {"or_high", LOGIT_DOUBLE}, {"risk_ratio", LOGIT_DOUBLE}, {"rr_low", LOGIT_DOUBLE},
        {"rr_high", LOGIT_DOUBLE}};
    const logit_model_t *model = page->model;
    const logit_table_t *all = lg_result_table(page->summary, "coefficients");
    const bool of_scores = lg_is_logit(model->family) && !words->ratio_of;
    const lg_field_t fields[] = {
        {{"level", LOGIT_DOUBLE}, model->level},
        {{"link", LOGIT_TEXT}, .text = of_scores ? words->eta : model->family->link_name}};
    logit_status_t status = LOGIT_OK;
    logit_result_t *chosen = NULL;
    LG_TRY(lg_result_new(&chosen));
    lg_result_add_fields(chosen, "statistics", LOGIT_FIELDS, LG_COUNT(fields), fields);
    logit_table_t *table = lg_result_new_table(chosen, "coefficients", LOGIT_KEYED,
                                               LG_COUNT(columns), columns, model->p);
    LG_TRY(LG_GOT(table));
    table->n_rows = 0;
    for (int64_t j = 0; j < model->p && table->n_rows <= MOST_IN_FOREST; j++) {
        const int64_t row = lg_coefficient_at(model, equation, j + 1);
        if (!(fabs(model->coefficients[row]) > 0) || lg_is_piece_of_curve(page->model->design, j))
            continue;
        lg_table_texts(table, 0)[table->n_rows] = lg_column_label(page, j);
        for (int c = 1; c < LG_COUNT(columns); c++) {
            const double value = lg_cell(all, columns[c].name, row), step = lg_column_step(page, j);
            lg_table_doubles(table, c)[table->n_rows] =
                c <= 3         ? step * value
                : isnan(value) ? NAN
                               : exp(step * lg_cell(all, columns[1 + (c - 1) % 3].name, row));
        }
        table->n_rows++;
    }
    if (table->n_rows && table->n_rows <= MOST_IN_FOREST)
        LG_TRY(
            lg_add_figure(page, chosen, "forest",
                          lg_plain(page,
                                   "Each %s is for its own units, so a longer reach from %d need "
                                   "not mean a stronger predictor.",
                                   words->ratio_of ? "ratio" : words->effect, !!words->ratio_of)));
done:
    logit_result_free(chosen);
    return status;
}

static void introduce_levels(lg_page_t *page)
{
    const logit_model_t *model = page->model;
    const bool ratio = lg_wording(page)->ratio_of;
    if (model->outcome_kind == LG_MULTINOMIAL && ratio)
        lg_html(
            page,
            "<p>Each class of " LG_NAME " is set against the reference, " LG_NAME ". A ratio is of "
            "the odds of that class among those in either of the two, so one above 1 need not mean "
            "that its risk rises. Some call it a relative risk ratio.",
            page->event, *model->levels.names);
    else if (model->outcome_kind == LG_MULTINOMIAL)
        lg_html(page,
                "<p>Each class of " LG_NAME " has a score. The difference between two classes' "
                "coefficients is a log odds ratio between them.",
                page->event);
    else if (ratio)
        lg_html(page,
                "<p>Each is a common odds ratio: that of being above any cut of " LG_NAME
                ", rather than "
                "below it. One above 1 favours higher levels.",
                page->event);
    else
        lg_html(
            page,
            "<p>Each coefficient shifts the score in the equation, by the same amount at every cut "
            "of " LG_NAME ". One above 0 favours higher levels. It is no log odds ratio.",
            page->event);
    lg_html(page,
            " It compares people who are alike in the other predictors, and is an association, "
            "not a cause.");
}

static void introduce_event(lg_page_t *page)
{
    const lg_wording_t *words = lg_wording(page);
    const char *noun = words->ratio_of ? "ratio" : words->effect;
    lg_html(page,
            "<p>The event is " LG_NAME ". Each %s compares people%s who are alike in the other "
            "predictors. It is an association, not a cause, and ",
            page->event, noun,
            page->model->conditional ? " of one matched set"
            : page->model->mixed     ? " of one group"
                                     : "");
    if (words->ratio_of)
        lg_html(page, "a ratio of %s.",
                lg_is_logit(page->model->family) ? "odds, not of risks" : "risks, not of odds");
    else
        lg_html(page, "a difference in the %s of the risk, not a ratio of odds or risks.",
                words->eta);
}

static void introduce_effects(lg_page_t *page)
{
    const lg_wording_t *words = lg_wording(page);
    const char *noun = words->ratio_of ? "ratio" : words->effect;
    (page->model->outcome_kind ? introduce_levels : introduce_event)(page);
    if (page->model->penalty.present)
        lg_html(page,
                " The penalty pulls the %ss towards %d, and leaves no valid interval or p-value.",
                noun, !!words->ratio_of);
    if (lg_is_selected(page->model))
        lg_html(page,
                " Selection favours %ss that chance has made large, and leaves no valid interval "
                "or p-value.",
                noun);
    if (page->shrunk) lg_html(page, " These are from before the shrinkage.");
    if (!lg_has_covariance(page->model))
        lg_html(page,
                " “Same sign” is the share of bootstrap replicates that agree on the direction.");
    lg_html(page, "</p>\n");
}

static void head_equation(lg_page_t *page, int64_t equation)
{
    const logit_model_t *model = page->model;
    lg_html(page, "<h3>" LG_NAME, model->levels.names[lg_level_of_equation(model, equation)]);
    if (lg_has_reference_level(model)) lg_html(page, " against " LG_NAME, *model->levels.names);
    lg_html(page, "</h3>\n");
}

static logit_status_t write_equation(lg_page_t *page, int64_t equation)
{
    const logit_model_t *model = page->model;
    const lg_wording_t *words = lg_wording(page);
    if (lg_has_covariance(model))
        lg_start_table(page,
                       LG_TEXTS("Term", "Coefficient (SE)",
                                lg_plain(page, "%s (%s)", words->heading, page->interval), "p"));
    else
        lg_start_table(page, LG_TEXTS("Term", "Coefficient",
                                      words->ratio_of ? words->heading : NULL, "Same sign"));
    /* In a long sparse model, the terms that were kept are the ones to see. */
    const bool kept_only = model->penalty.present && model->p > LG_MOST_LISTED;
    const double *slopes = model->coefficients + lg_coefficient_at(model, equation, 1);
    int64_t n = 0;
    for (int64_t j = 0; j < model->p; j++)
        if ((!kept_only || slopes[j] != 0) && ++n <= LG_MOST_LISTED)
            write_coefficient(page, equation, j);
    lg_end_table(page);
    lg_say_unlisted(page, n, "terms");
    if (kept_only)
        lg_html(page, "<p class=\"note\">Terms that the penalty removed are left out.</p>\n");
    return add_forest(page, equation);
}

void lg_warn_of_notes(lg_page_t *page)
{
    for (int64_t k = 0; logit_result_note(page->summary, k); k++)
        if (!strstr(logit_result_note(page->summary, k), "saved model")) /* the page is none */
            lg_caution(page, "%s", logit_result_note(page->summary, k));
}

logit_status_t lg_write_effects(lg_page_t *page)
{
    const logit_model_t *model = page->model;
    lg_warn_of_notes(page);
    if (!model->p) {
        lg_html(page, "<p>The model has no predictor.</p>\n");
        return LOGIT_OK;
    }
    introduce_effects(page);
    for (int64_t e = 0; e < LG_MIN(model->n_equations, MOST_EQUATIONS); e++) {
        if (model->outcome_kind == LG_MULTINOMIAL) head_equation(page, e);
        LG_CHECK(write_equation(page, e));
    }
    if (model->n_equations > MOST_EQUATIONS)
        lg_html(page, "<p class=\"note\">The first %d classes are shown.</p>\n", MOST_EQUATIONS);
    return LOGIT_OK;
}
