/* Who dies of melanoma? Fits a model, prints its odds ratios, and gives four patients their risks.
 */
#include <liblogit/logit.h>

#include <stdio.h>

enum { N_PATIENTS = 4 };
static const double patients[N_PATIENTS][4] = {
    /* sex, age, thickness, ulcer */
    {1, 75, 2.9, 1},
    {1, 75, 2.9, 0},
    {0, 75, 2.9, 1},
    {0, 55, 2.9, 1},
};

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: melanoma examples/data/melanoma.csv\n", stderr);
        return 2;
    }
    logit_dataset_t *cohort = NULL, *new_patients = NULL;
    logit_model_t *model = NULL;
    logit_result_t *summary = NULL;
    char *text = NULL;
    double risks[N_PATIENTS];

    /* LOGIT_OK is 0, so the first failure ends the chain. */
    const int failed =
        logit_dataset_from_csv(argv[1], "dead ~ sex + age + thickness + ulcer", NULL, &cohort) ||
        logit_fit(cohort, NULL, &model) || logit_model_summary(model, &summary) ||
        logit_result_format(summary, LOGIT_FORMAT_TEXT, &text) ||
        logit_dataset_from_dense(N_PATIENTS, 4, (const double *)patients, LOGIT_ROW_MAJOR, NULL,
                                 &new_patients) ||
        logit_predict(model, new_patients, LOGIT_RISK, NULL, risks);
    if (failed) {
        fprintf(stderr, "melanoma: %s\n", logit_last_error());
    } else {
        printf("%s\nRisk of death from melanoma:\n", text);
        for (int i = 0; i < N_PATIENTS; i++)
            printf("  %.7f for a %s of %.0f with a %.1f mm tumour, %s\n", risks[i],
                   patients[i][0] ? "man" : "woman", patients[i][1], patients[i][2],
                   patients[i][3] ? "ulcerated" : "not ulcerated");
    }
    logit_free(text);
    logit_result_free(summary);
    logit_model_free(model);
    logit_dataset_free(new_patients);
    logit_dataset_free(cohort);
    return failed;
}
