/* Reads any bytes as a model file. One that loads must summarise, predict and export or refuse to,
 * and save as a file that loads to the same model. */
#include "patients.h"

#include <string.h>

static void use(const logit_model_t *model)
{
    logit_result_t *summary;
    char *text;
    require(logit_model_summary(model, &summary) == LOGIT_OK);
    for (logit_format_t format = LOGIT_FORMAT_TEXT; format <= LOGIT_FORMAT_JSON; format++) {
        require(logit_result_format(summary, format, &text) == LOGIT_OK);
        logit_free(text);
    }
    logit_result_free(summary);

    logit_frame_t *frame = new_patients();
    logit_options_t *options;
    logit_table_t *table;
    require(logit_options_new(&options) == LOGIT_OK);
    require(logit_options_set_number(options, "interval", !!logit_model_covariance(model)) ==
            LOGIT_OK);
    if (logit_predict_frame(model, frame, options, &table) == LOGIT_OK)
        require(logit_table_n_rows(table) == N_PATIENTS);
    logit_table_free(table);
    logit_options_free(options);
    logit_frame_free(frame);
}

static void deploy(const logit_model_t *model)
{
    static const char *const languages[] = {"c", "sql", "js", "excel"};
    logit_options_t *options;
    require(logit_options_new(&options) == LOGIT_OK);
    for (int k = 0; k < 4; k++) {
        char *code;
        int64_t size;
        require(logit_options_set(options, "to", languages[k]) == LOGIT_OK);
        if (logit_model_export(model, options, &code, &size) == LOGIT_OK) require(!code[size]);
        logit_free(code);
    }
    logit_options_free(options);

    logit_scorer_t *scorer;
    double risk;
    if (logit_scorer_new(model, LOGIT_RISK, NULL, &scorer) != LOGIT_OK) return;
    if (logit_score(scorer, 5, (const char *[]){"x", "z", "k", "g", "t t"}, NULL,
                    (const char *[]){"1.5", "4", "2", "b", "TRUE"}, &risk, NULL) == LOGIT_OK)
        require(!(risk < 0));
    logit_scorer_free(scorer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    logit_model_t *model, *copy;
    char *first, *second;
    const logit_status_t status =
        logit_model_from_json(size ? (const char *)data : "", (int64_t)size, &model);
    require(status == LOGIT_OK || status == LOGIT_ERR_BAD_FILE);
    if (!model) return 0;
    use(model);
    deploy(model);
    require(logit_model_to_json(model, &first) == LOGIT_OK);
    require(logit_model_from_json(first, (int64_t)strlen(first), &copy) == LOGIT_OK);
    require(logit_model_to_json(copy, &second) == LOGIT_OK);
    require(!strcmp(first, second));
    logit_free(first);
    logit_free(second);
    logit_model_free(copy);
    logit_model_free(model);
    return 0;
}
