/* Columns of the summary's table of coefficients, as arrays. */
#include "base/result.h"
#include "base/status.h"

#include <liblogit/model.h>

#include <string.h>

static logit_status_t copy_columns(const logit_model_t *model, int count, const char *const *names,
                                   double *const *out)
{
    logit_result_t *summary;
    LG_CHECK(logit_model_summary(model, &summary));
    const logit_table_t *table = lg_result_table(summary, "coefficients");
    for (int k = 0; k < count; k++)
        memcpy(out[k], lg_column_doubles(table, names[k]),
               (size_t)logit_table_n_rows(table) * sizeof **out);
    logit_result_free(summary);
    return LOGIT_OK;
}

logit_status_t logit_model_intervals(const logit_model_t *model, double *low, double *high)
{
    LG_REQUIRE(model);
    LG_REQUIRE(low);
    LG_REQUIRE(high);
    return copy_columns(model, 2, (const char *[]){"ci_low", "ci_high"}, (double *[]){low, high});
}

logit_status_t logit_model_p_values(const logit_model_t *model, double *out)
{
    LG_REQUIRE(model);
    LG_REQUIRE(out);
    return copy_columns(model, 1, (const char *[]){"p_value"}, &out);
}
