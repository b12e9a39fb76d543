/* The member "selection": the steps by which the terms were chosen. */
#include "io/model/model_file.h"

void lg_write_selection(lg_json_t *json, const logit_model_t *model)
{
    const lg_selection_t *selection = &model->selection;
    if (!lg_is_selected(model)) return;
    lg_json_open(json, "selection", '{');
    lg_json_integer(json, "candidates", selection->n_candidates);
    lg_json_texts(json, "dropped", selection->n_dropped, selection->dropped);
    lg_json_numbers(json, "aic", selection->n_dropped + 1, selection->aic);
    lg_json_close(json, '}');
}

logit_status_t lg_read_selection(const json_t *file, logit_model_t *model)
{
    lg_selection_t *out = &model->selection;
    const json_t *record = NULL, *dropped = NULL, *aic = NULL;
    LG_CHECK(lg_member(file, "selection", JSON_OBJECT, &record));
    if (!record) return LOGIT_OK;
    LG_CHECK(lg_check_members(record, "candidates dropped aic"));
    LG_CHECK(lg_member_count(record, "candidates", LG_MAX_COLUMNS, &out->n_candidates));
    LG_CHECK(lg_member(record, "dropped", JSON_ARRAY, &dropped));
    LG_CHECK(lg_member(record, "aic", JSON_ARRAY, &aic));
    LG_CHECK(lg_read_names(dropped, "dropped", &model->arena, &out->n_dropped, &out->dropped));
    if ((int64_t)json_array_size(aic) != out->n_dropped + 1)
        return lg_damaged(
            "\"selection\" must give an AIC for the start, and for each dropped term");
    LG_CHECK(LG_TAKE(&model->arena, out->aic, out->n_dropped + 1));
    for (int64_t k = 0; k <= out->n_dropped; k++)
        out->aic[k] = lg_json_value(json_array_get(aic, (size_t)k));
    return LOGIT_OK;
}
