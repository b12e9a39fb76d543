/* Reading an evaluation's measures with no names to mistype. */
#include "base/result.h"
#include "base/status.h"

#include <liblogit/eval.h>

#include <math.h>

logit_status_t logit_result_measure(const logit_result_t *evaluation, logit_measure_t measure,
                                    double *estimate, double *ci_low, double *ci_high)
{
    static const char *const members[] = {"sensitivity", "specificity", "ppv", "npv", "auc"};
    static const char *const fields[] = {"estimate", "ci_low", "ci_high"};
    double *const out[] = {estimate, ci_low, ci_high};
    LG_REQUIRE(evaluation);
    if ((unsigned)measure > LOGIT_AUC)
        return lg_fail(LOGIT_ERR_ARGUMENT,
                       "the measure must be a logit_measure_t, such as LOGIT_PPV");
    for (int k = 0; k < LG_COUNT(fields); k++) {
        const double value = lg_result_number(evaluation, members[measure], fields[k]);
        if (isnan(value) && *logit_last_error())
            return lg_fail(LOGIT_ERR_ARGUMENT,
                           "the result is not the evaluation of a binary outcome");
        if (out[k]) *out[k] = value;
    }
    return LOGIT_OK;
}
