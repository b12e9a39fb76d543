/* The paragraph of the methods on missing values, with what Sterne and others (2009) ask for. */
#include "impute/chain.h"
#include "report/page.h"

typedef bool column_test_t(const lg_source_column_t *column);

static bool is_incomplete(const lg_source_column_t *column)
{
    return column->n_missing;
}

static bool is_auxiliary(const lg_source_column_t *column)
{
    return column->is_auxiliary;
}

/* Writes `opening` and the chosen columns, unless there is none. */
static void list_columns(lg_page_t *page, const char *opening, column_test_t *chosen)
{
    const lg_imputation_t *imputation = &page->samples->data->imputation;
    int64_t count = 0, k = 0;
    for (int64_t c = 0; c < imputation->n_columns; c++) count += chosen(&imputation->columns[c]);
    for (int64_t c = 0; c < imputation->n_columns; c++) {
        if (!chosen(&imputation->columns[c])) continue;
        lg_html(page, "%s" LG_NAME,
                !k              ? opening
                : k < count - 1 ? ", "
                                : " and ",
                imputation->columns[c].series->name);
        k++;
    }
}

static void write_imputation(lg_page_t *page)
{
    const logit_dataset_t *data = page->samples->data;
    const lg_imputation_t *imputation = &data->imputation;
    const long long rounds = lg_chain_length(imputation);
    lg_html(page, "Of the %s rows used, %s (%s) missed a predictor.",
            lg_count((double)data->x.n).text, lg_count((double)imputation->n_incomplete_rows).text,
            lg_percent((double)imputation->n_incomplete_rows / (double)data->x.n).text);
    list_columns(page, " Missing values of ", is_incomplete);
    lg_html(page,
            " were assumed to be missing at random, and were imputed %lld times by chained "
            "equations (van Buuren 2007), with %lld iteration%s and the seed %lld. Each imputation "
            "model had the other predictors, with any splines and interactions, and the outcome",
            (long long)imputation->count, rounds,
            rounds > 1                    ? "s"
            : imputation->iterations == 1 ? ""
                                          : ", as only one column was incomplete,",
            (long long)imputation->seed);
    if (data->offset) lg_html(page, ", the offset");
    if (imputation->sampling_weights) lg_html(page, ", the sampling weight");
    if (imputation->strata) lg_html(page, ", a random intercept for the stratum");
    if (imputation->clusters) lg_html(page, ", a random intercept for the cluster");
    list_columns(page, "; as auxiliary variables it had ", is_auxiliary);
    lg_html(page,
            ". Values were drawn by predictive mean matching, for a factor one level at a time, "
            "after refitting that model to a bootstrap sample of the %s. The terms were computed "
            "from the imputed values, with any knots the same in every copy. ",
            imputation->clusters ? "clusters" : "rows");
    if (imputation->clusters)
        lg_html(page, "Any variable that was constant within clusters was imputed once for each, "
                      "from the cluster's means. ");
    lg_html(page, lg_has_covariance(page->model)
                      ? "The copies' coefficients and covariances were pooled by Rubin's rules, "
                        "with the degrees of freedom of Barnard and Rubin (1999)."
                      : "The model's coefficients are the means of the copies'.");
}

void lg_write_imputation_methods(lg_page_t *page)
{
    lg_html(page, "<p>");
    if (page->samples->data->imputation.n_cells)
        write_imputation(page);
    else
        lg_html(page, "No predictor was missing in the rows used, so nothing was imputed.");
    if (page->design->n_dropped)
        lg_html(page, " Rows that missed the outcome, or a weight, offset or cluster, were "
                      "excluded.");
    lg_html(page, "</p>\n");
    if (page->purpose != LG_DEVELOPMENT) return;
    lg_html(page, "<p>Performance is that of the model as it would be used. Someone who "
                  "misses a predictor gets the risk averaged over its likely values, given their "
                  "other predictors and never their outcome. So even the apparent calibration need "
                  "not be perfect.");
    if (page->validation)
        lg_html(page,
                " Each bootstrap replicate was drawn from the rows as they were observed, and then "
                "imputed %lld times and pooled afresh.",
                (long long)page->samples->data->imputation.count);
    if (page->n_samples > 1) lg_html(page, " Nothing was learnt from the test rows.");
    lg_html(page, "</p>\n");
}
