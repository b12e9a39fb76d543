#include "data/formula/unsupported.h"

#include "base/text.h"

static const struct {
    const char *functions, *meaning, *advice;
} specials[] = {
    {"strat", "a stratified model", "for matched sets, write strata(set)"},
    {"cluster", "clustered errors", "name the column in option 'cluster'"},
    {"frailty frailty.gamma frailty.gaussian frailty.t Error re", "a random effect",
     "for a random intercept, write (1 | id)"},
    {"Surv Hist Event tt", "a survival model",
     "if everyone was followed for the same time, make the event by then the outcome"},
    {"s te ti t2 lo pspline", "a penalised smooth", "for a spline, write rcs(x, 4)"},
    {"ridge", "a penalty on some terms", "see options 'lambda' and 'unpenalized'"},
};

/* Mostly patsy's and numpy's. */
static const struct {
    const char *functions, *equivalent;
} synonyms[] = {
    {"Treatment", "relevel(x, ref = \"a\")"},
    {"Q", "the name in backquotes, as in `heart rate`"},
    {"center", "scale(x, scale = FALSE)"},
    {"standardize", "scale(x)"},
    {"bs cr", "ns(x, df = 3) or rcs(x, 4)"},
    {"np.power np.square pow", "I(x^2)"},
    {"np.where if_else", "ifelse(test, yes, no)"},
    {"np.minimum min", "pmin(x, 80)"},
    {"np.maximum max", "pmax(x, 0)"},
    {"np.isnan pd.isna pd.isnull", "is.na(x)"},
    {"pd.cut", "cut(x, c(0, 50, Inf))"},
};

logit_status_t lg_refuse_special(const char *function)
{
    for (int k = 0; k < LG_COUNT(synonyms); k++)
        if (lg_words_meet(function, synonyms[k].functions))
            return lg_fail(LOGIT_ERR_BAD_FORMULA, "a formula here has no %s(); write %s", function,
                           synonyms[k].equivalent);
    for (int k = 0; k < LG_COUNT(specials); k++)
        if (lg_words_meet(function, specials[k].functions))
            return lg_fail(LOGIT_ERR_BAD_FORMULA,
                           "%s() asks for %s, which a formula here does not give; %s", function,
                           specials[k].meaning, specials[k].advice);
    return LOGIT_OK;
}

logit_status_t lg_refuse_double_bar(void)
{
    return lg_fail(LOGIT_ERR_BAD_FORMULA,
                   "random slopes, as in (x || id), are not supported, only a random intercept, as "
                   "in (1 | id). For 'or', write I(a | b)");
}
