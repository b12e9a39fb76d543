/* What was done. */
#include "plot/plots.h"
#include "report/page.h"

static void write_penalty(lg_page_t *page)
{
    const lg_model_penalty_t *penalty = &page->model->penalty;
    const logit_result_t *cv = lg_result_child(page->validation, "cv");
    lg_html(page, "with %s penalty (α = %.6g, λ = %.6g) on %s.",
            penalty->alpha == 0   ? "a ridge"
            : penalty->alpha == 1 ? "a lasso"
                                  : "an elastic-net",
            penalty->alpha, penalty->lambda,
            penalty->standardize ? "standardised columns" : "the columns as they are");
    if (cv)
        lg_html(page, " λ was chosen by %g-fold cross-validation, as %s held-out %s.",
                lg_result_number(cv, "n_folds", NULL),
                lg_option_is(page->options, LG_OPT_rule, "best")
                    ? "that with the best"
                    : "the largest within one standard error of the best",
                lg_result_text(cv, "measure", ""));
}

void lg_write_sampling(lg_page_t *page)
{
    const lg_design_t *design = page->design;
    if (design->subset)
        lg_html(page, " Only the rows where <code>%s</code> are used.", design->subset);
    if (design->weights) lg_html(page, " Rows are weighted by " LG_NAME ".", design->weights);
    if (design->strata)
        lg_html(page, " The %s were sampled within the strata of " LG_NAME ".", lg_least_unit(page),
                design->strata);
    if (design->lonely_psu)
        lg_html(page, " Any stratum with only one of them gets the remedy called %s.",
                design->lonely_psu);
    if (design->fpc)
        lg_html(page, " The finite-population correction%s from " LG_NAME ".",
                design->weights ? " is" : " and the weights are", design->fpc);
    if (design->domain)
        lg_html(page,
                " The analysis is of the domain " LG_NAME "; the other rows stay in the design.",
                design->domain);
}

void lg_write_estimation(lg_page_t *page)
{
    const logit_model_t *model = page->model;
    const lg_method_t *method = &model->method;
    lg_html(page, "<p>The model is a%s %s%s regression, fitted to %s ",
            model->n_thresholds ? "n" : "", model->conditional ? "conditional " : "",
            lg_wording(page)->model, lg_imputes(page) ? "each imputed copy" : "the complete rows");
    if (model->history)
        lg_html(page, "by a fixed number of gradient steps, which need not reach the optimum, ");
    if (model->penalty.present)
        write_penalty(page);
    else if (method->firth)
        lg_html(page, "by Firth's penalised likelihood%s.",
                method->flic ? ", with the intercept then refitted" : "");
    else if (method->working)
        lg_html(page,
                "by generalised estimating equations (Liang and Zeger 1986), with an %s working "
                "correlation within each value of " LG_NAME
                ". Its effects are population-averaged.",
                method->working == LG_AR1 ? "AR(1)" : "exchangeable", page->design->cluster);
    else if (!model->family->binomial)
        lg_html(page, "by the Poisson score equations, with the log link (Zou 2004).");
    else
        lg_html(page, "%s", model->history ? "with no penalty." : "by maximum likelihood.");
    if (lg_has_reference_level(model))
        lg_html(page, " The reference class is " LG_NAME ".", *model->levels.names);
    if (model->n_thresholds)
        lg_html(page, " It has a threshold between each two adjacent values of the outcome, and so "
                      "assumes nothing of their spacing (McCullagh 1980).");
    if (model->conditional)
        lg_html(page,
                " Its likelihood is the exact one, given the number of cases in each matched set.");
    if (model->mixed)
        lg_html(page,
                " It has a normal random intercept for each value of " LG_NAME
                ", which adaptive quadrature integrates out.",
                lg_group_name(model));
    if (lg_is_selected(model))
        lg_html(page, " Its terms were chosen by backward selection on the AIC.");
    lg_write_sampling(page);
    if (lg_has_covariance(model))
        lg_html(page, " Intervals for the %ss are %s%s", lg_wording(page)->effect,
                method->profile ? "from the profile likelihood" : "Wald's",
                lg_is_sampled(model)                 ? ", from design-based standard errors"
                : method->covariance == LG_JACKKNIFE ? ", from a jackknife of the clusters"
                : !isnan(method->n_clusters)         ? ", from cluster-robust standard errors"
                : method->covariance != LG_FISHER    ? ", from robust standard errors"
                                                     : "");
    if (lg_has_covariance(model) && isfinite(model->df) && !lg_imputes(page))
        lg_html(page, ", with t limits on %s degrees of freedom", lg_count(model->df).text);
    lg_html(page, "%s%s</p>\n", lg_has_covariance(model) ? "." : "",
            page->purpose == LG_DEVELOPMENT ? " Nothing was done about class imbalance." : "");
}

void lg_write_measures_of_risks(lg_page_t *page)
{
    if (page->samples->data->survey)
        lg_html(page,
                "Intervals of performance are design-based, by linearisation, with t limits.");
    else if (page->samples->data->clusters || lg_has_sampling_weights(page->samples))
        lg_html(page, "Intervals of performance are from a jackknife of the %s, with t limits.",
                lg_least_unit(page));
    else
        lg_html(page,
                "Intervals are DeLong's on the log odds for the AUC%s, Wilson's for "
                "proportions and Wald's for calibration.",
                page->model->outcome_kind ? ", extended to several levels" : "");
    lg_html(page, " The smooth calibration curve is a restricted cubic spline of the log odds.");
    if (page->model->outcome_kind)
        lg_html(page,
                " The overall calibration slope is the one multiple of the scores that fits best, "
                "with the %s fitted afresh.",
                page->model->n_thresholds ? "thresholds" : "intercepts");
    else if (!lg_is_logit(page->model->family))
        lg_html(page, " The calibration intercept and slope are also on the log odds of the risks, "
                      "so they need not be 0 and 1 in the development data.");
    if (!page->model->family->binomial) lg_html(page, " Performance takes a risk above 1 as 1.");
}

void lg_write_privacy(lg_page_t *page)
{
    if (page->min_count > 1)
        lg_html(page,
                " The page holds no row: each mean, each bar and each step of a curve stands for "
                "at least %s %s.",
                lg_count(page->min_count).text, lg_least_unit(page));
}

logit_status_t lg_write_methods(lg_page_t *page)
{
    const logit_result_t *cv = lg_result_child(page->validation, "cv");
    lg_write_estimation(page);
    if (lg_imputes(page)) lg_write_imputation_methods(page);
    if (cv) {
        lg_html(page, "<div class=\"figures\">\n");
        LG_CHECK(lg_add_figure(page, cv, "cv", "The choice of the penalty."));
        lg_html(page, "</div>\n");
    }
    lg_html(page, "<p>");
    if (page->validation)
        lg_html(
            page,
            "Optimism is from Harrell's bootstrap, with %s replicates that draw %s. Each repeats "
            "the fit, with any knots, scaling, selection and choice of penalty. It cannot allow "
            "for choices "
            "that were made before this command, such as which predictors to use. ",
            lg_count(lg_result_number(page->validation, "replicates", NULL)).text,
            lg_dependent_rows(page->samples->data)
                ? lg_plain(page, "whole %ss", lg_dependent_rows_name(page->samples->data))
                : "people");
    if (!isnan(lg_result_number(page->validation, "auc", "ci_low")))
        lg_html(page,
                "A corrected measure's interval is from the spread of the replicates' optimism. ");
    if (page->validation && page->design->strata)
        lg_html(page, "Replicates are drawn within strata, with Rao and Wu's rescaling. ");
    if (!page->model->conditional) lg_write_measures_of_risks(page);
    lg_write_privacy(page);
    lg_html(page,
            "</p>\n<p>TRIPOD+AI also asks for what only the authors know: the source, setting "
            "and dates of the data; who was eligible; how and when the outcome and predictors "
            "were measured, and whether blind; why these predictors; the intended use and users; "
            "and ethics, funding, registration and patient involvement.</p>\n");
    return LOGIT_OK;
}
