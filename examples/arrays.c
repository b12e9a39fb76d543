/* A first program: fit two arrays, and print the coefficients with their standard errors. */
#include <liblogit/logit.h>

#include <stdio.h>

int main(void)
{
    /* Ten patients: a dose, and whether they responded. */
    const double x[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    const double y[] = {0, 0, 1, 0, 0, 1, 0, 1, 1, 1};

    logit_dataset_t *data = NULL;
    logit_model_t *model = NULL;
    if (logit_dataset_from_dense(10, 1, x, LOGIT_ROW_MAJOR, y, &data) != LOGIT_OK ||
        logit_fit(data, NULL, &model) != LOGIT_OK) {
        fprintf(stderr, "%s\n", logit_last_error());
        logit_dataset_free(data);
        return 1;
    }
    const double *beta = logit_model_coefficients(model), *se = logit_model_std_errors(model);
    for (int64_t j = 0; j < logit_model_n_coefficients(model); j++)
        printf("%-12s %8.5f (%.5f)\n", logit_model_names(model)[j], beta[j], se[j]);
    logit_model_free(model);
    logit_dataset_free(data);
    return 0;
}
