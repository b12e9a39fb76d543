#include "io/write.h"

logit_status_t logit_table_format(const logit_table_t *table, logit_format_t format, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(table);
    lg_text_t text = {0};
    switch (format) {
    case LOGIT_FORMAT_TEXT: lg_write_table_text(table, &text); break;
    case LOGIT_FORMAT_JSON: lg_write_table_json(table, &text); break;
    case LOGIT_FORMAT_CSV: lg_write_table_csv(table, &text); break;
    default: return lg_fail(LOGIT_ERR_ARGUMENT, "a table can be written as text, JSON or CSV");
    }
    return lg_text_finish(&text, out);
}

logit_status_t logit_result_format(const logit_result_t *result, logit_format_t format, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(result);
    lg_text_t text = {0};
    switch (format) {
    case LOGIT_FORMAT_TEXT: lg_write_result_text(result, &text); break;
    case LOGIT_FORMAT_JSON: lg_write_result_json(result, &text); break;
    default: return lg_fail(LOGIT_ERR_ARGUMENT, "a result can be written as text or JSON");
    }
    return lg_text_finish(&text, out);
}
