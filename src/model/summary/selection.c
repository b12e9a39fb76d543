#include "model/summary/sections.h"

logit_status_t lg_say_selection(const logit_model_t *model, logit_result_t *result)
{
    static const lg_column_t columns[] = {{"dropped", LOGIT_TEXT, "Dropped"},
                                          {"aic", LOGIT_DOUBLE, "AIC"}};
    const lg_selection_t *selection = &model->selection;
    logit_table_t *table = lg_result_new_table(result, "selection", LOGIT_KEYED, LG_COUNT(columns),
                                               columns, selection->n_dropped + 1);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < table->n_rows; k++) {
        LG_CHECK(lg_table_set_text(table, 0, k, k ? selection->dropped[k - 1] : "(none)"));
        lg_table_doubles(table, 1)[k] = selection->aic[k];
    }
    lg_result_show(result,
                   lg_is_pooled(model) ? "Backward selection, by the copies' mean AIC:"
                                       : "Backward selection:",
                   NULL);
    lg_result_note(result,
                   "The terms were chosen from these rows, so their coefficients are too far from "
                   "0, and no interval or p-value would be valid. A validation repeats the "
                   "selection, and shows how often each term is kept.");
    return LOGIT_OK;
}
