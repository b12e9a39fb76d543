/* A screen's tables, with false-discovery rates. */
#include "math/sort.h"
#include "tables/screen.h"

#include <stdlib.h>

enum { MOST_SHOWN = 50, N_TOP = 20, MOST_NAMED = 5 };

static const char *const verdicts[LG_N_VERDICTS] = {"ok",        "constant",      "aliased",
                                                    "separated", "not converged", "refused"};

typedef struct {
    double p_value;
    lg_candidate_t *candidate;
} ranked_t;

static int compare_ranked(const void *a, const void *b)
{
    const int order = lg_compare_doubles(a, b);
    return order                                                                 ? order
           : ((const ranked_t *)a)->candidate < ((const ranked_t *)b)->candidate ? -1
                                                                                 : 1;
}

/* Benjamini and Hochberg (1995), among the candidates that have a p-value. */
static logit_status_t find_q_values(lg_screen_t *screen, int64_t *count, ranked_t **out)
{
    LG_CHECK(LG_TAKE(&screen->arena, *out, screen->n_candidates));
    for (lg_candidate_t *c = screen->candidates; c < screen->candidates + screen->n_candidates; c++)
        if (!isnan(c->p_value)) (*out)[(*count)++] = (ranked_t){c->p_value, c};
    qsort(*out, (size_t)*count, sizeof **out, compare_ranked);
    double least = 1;
    for (int64_t rank = *count; rank > 0; rank--) {
        least = fmin(least, (*out)[rank - 1].p_value * (double)*count / (double)rank);
        (*out)[rank - 1].candidate->q_value = least;
    }
    return LOGIT_OK;
}

static logit_table_t *new_coefficients(const lg_screen_t *screen, const char *name,
                                       logit_result_t *result)
{
    const bool of_risks = !screen->spec.family->binomial;
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    lg_limit_labels(screen->spec.level, low, high);
    const lg_column_t columns[] = {{"term", LOGIT_TEXT, ""},
                                   {"n", LOGIT_DOUBLE},
                                   {"estimate", LOGIT_DOUBLE, "Estimate"},
                                   {"std_error", LOGIT_DOUBLE, "Std. Error"},
                                   {"ci_low", LOGIT_DOUBLE, low},
                                   {"ci_high", LOGIT_DOUBLE, high},
                                   {of_risks ? "risk_ratio" : "odds_ratio", LOGIT_DOUBLE,
                                    of_risks ? "Risk ratio" : "Odds ratio"},
                                   {of_risks ? "rr_low" : "or_low", LOGIT_DOUBLE, low},
                                   {of_risks ? "rr_high" : "or_high", LOGIT_DOUBLE, high},
                                   {"p_value", LOGIT_DOUBLE, "p"},
                                   {"q_value", LOGIT_DOUBLE, "q"},
                                   {"odds_ratio", LOGIT_DOUBLE}};
    /* As in a model's summary, there is always a column of odds ratios. */
    return lg_result_new_table(result, name, LOGIT_KEYED, LG_COUNT(columns) - !of_risks, columns,
                               0);
}

/* One that failed has a row too, so that the rows of numeric columns stay in step with them. */
static logit_status_t add_terms(const lg_screen_t *screen, const lg_candidate_t *candidate,
                                logit_table_t *table)
{
    const lg_screened_term_t none = {candidate->text, {NAN, NAN, NAN, NAN, NAN}};
    const bool is_spline = !candidate->series && strstr(candidate->text, "rcs(");
    for (int64_t k = 0; k < LG_MAX(candidate->n_terms, 1); k++) {
        const lg_screened_term_t *term = candidate->n_terms ? &candidate->terms[k] : &none;
        const lg_inference_t own = term->inference;
        const double known =
            !is_spline && (lg_is_logit(screen->spec.family) || !screen->spec.family->binomial)
                ? 1
                : NAN;
        LG_CHECK(lg_table_append(table, &term->name,
                                 (double[]){candidate->n, own.estimate, own.std_error, own.low,
                                            own.high, known * exp(own.estimate),
                                            known * exp(own.low), known * exp(own.high),
                                            own.p_value, candidate->q_value, NAN}));
    }
    return LOGIT_OK;
}

static void show_terms(const lg_screen_t *screen, const char *title, logit_result_t *result)
{
    lg_result_show(
        result, title,
        lg_is_logit(screen->spec.family) ? "term n odds_ratio or_low or_high p_value q_value"
        : screen->spec.family->binomial  ? "term n estimate ci_low ci_high p_value q_value"
                                         : "term n risk_ratio rr_low rr_high p_value q_value");
}

static logit_status_t add_candidates(const lg_screen_t *screen, logit_result_t *result)
{
    static const lg_column_t columns[] = {
        {"candidate", LOGIT_TEXT, ""},  {"n", LOGIT_DOUBLE},
        {"df", LOGIT_DOUBLE},           {"p_value", LOGIT_DOUBLE, "p"},
        {"q_value", LOGIT_DOUBLE, "q"}, {"status", LOGIT_TEXT},
        {"reason", LOGIT_TEXT}};
    logit_table_t *table =
        lg_result_new_table(result, "candidates", LOGIT_KEYED, LG_COUNT(columns), columns, 0);
    bool any_joint = false;
    LG_CHECK(LG_GOT(table));
    for (const lg_candidate_t *c = screen->candidates;
         c < screen->candidates + screen->n_candidates; c++) {
        LG_CHECK(lg_table_append(table, (const char *[]){c->text, verdicts[c->verdict], c->reason},
                                 (double[]){c->n, c->df, c->p_value, c->q_value}));
        any_joint |= c->df > 1;
    }
    if (any_joint && screen->n_candidates <= MOST_SHOWN)
        lg_result_show(result, "Each candidate as a whole:", "candidate n df p_value q_value");
    return LOGIT_OK;
}

static void note_failures(const lg_screen_t *screen, logit_result_t *result)
{
    static const char *const meanings[LG_N_VERDICTS] = {
        NULL,
        "is constant",
        "adds nothing to the covariates",
        "separates the outcomes, so that its effect is infinite",
        "gives a fit that does not converge",
        "is refused: "};
    int64_t count = 0;
    for (const lg_candidate_t *c = screen->candidates;
         c < screen->candidates + screen->n_candidates; c++)
        if (c->verdict && ++count <= MOST_NAMED)
            lg_result_note(result, "%.200s %s%s.", c->text, meanings[c->verdict],
                           c->reason ? c->reason : "");
    if (count > MOST_NAMED)
        lg_result_note(result,
                       "In all, %lld candidates were not tested; the table candidates says why.",
                       (long long)count);
}

logit_status_t lg_summarize_screen(lg_screen_t *screen, logit_result_t *result)
{
    ranked_t *ranked;
    int64_t n_tested = 0, n_found = 0;
    LG_CHECK(find_q_values(screen, &n_tested, &ranked));
    const lg_field_t fields[] = {{{"formula", LOGIT_TEXT}, .text = screen->formula},
                                 {{"level", LOGIT_DOUBLE}, screen->spec.level},
                                 {{"link", LOGIT_TEXT}, .text = screen->spec.family->link_name},
                                 {{"n_candidates", LOGIT_DOUBLE}, (double)screen->n_candidates},
                                 {{"n_tested", LOGIT_DOUBLE}, (double)n_tested}};
    lg_result_add_fields(result, "statistics", LOGIT_FIELDS, LG_COUNT(fields), fields);
    lg_result_heading(result, "One model for each of %lld candidates, added to %.300s",
                      (long long)screen->n_candidates, screen->formula);
    logit_table_t *table = new_coefficients(screen, "coefficients", result);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < screen->n_candidates; k++)
        LG_CHECK(add_terms(screen, &screen->candidates[k], table));
    if (screen->n_candidates > MOST_SHOWN) {
        LG_CHECK(LG_GOT(table = new_coefficients(screen, "top", result)));
        for (int64_t k = 0; k < LG_MIN(n_tested, N_TOP); k++)
            LG_CHECK(add_terms(screen, ranked[k].candidate, table));
    }
    show_terms(screen,
               screen->n_candidates > MOST_SHOWN
                   ? "The smallest p-values; the table coefficients has them all:"
                   : NULL,
               result);
    LG_CHECK(add_candidates(screen, result));
    while (n_found < n_tested && ranked[n_found].candidate->q_value <= 0.05) n_found++;
    lg_result_say(result,
                  "q is a candidate's false-discovery rate (Benjamini-Hochberg). It is at most "
                  "0.05 for %lld of %lld.",
                  (long long)n_found, (long long)n_tested);
    if (screen->base->weights || screen->base->trials)
        lg_result_say(result, "n counts rows, whatever their weights or trials.");
    note_failures(screen, result);
    return LOGIT_OK;
}
