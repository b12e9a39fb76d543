#include "io/write.h"

#include "base/options.h"
#include "io/csv_source.h"

#include <liblogit/save.h>

#include <string.h>

static logit_status_t write_table(const logit_table_t *table, logit_format_t format,
                                  lg_team_t *team, lg_text_t *text)
{
    switch (format) {
    case LOGIT_FORMAT_TEXT: lg_write_table_text(table, text); return LOGIT_OK;
    case LOGIT_FORMAT_JSON: lg_write_table_json(table, text); return LOGIT_OK;
    case LOGIT_FORMAT_CSV: return lg_write_csv_rows(table, true, team, text);
    }
    return lg_fail(LOGIT_ERR_ARGUMENT, "a table can be written as text, JSON or CSV");
}

logit_status_t logit_table_format(const logit_table_t *table, logit_format_t format, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(table);
    LG_SCOPED_TEAM(team, NULL);
    team.size = 1; /* the caller has no way to limit the threads */
    logit_status_t status = LOGIT_OK;
    lg_text_t text = {0};
    LG_TRY(write_table(table, format, &team, &text));
    LG_TRY(lg_text_finish(&text, out));
done:
    lg_text_free(&text);
    return status;
}

logit_status_t logit_table_save(const logit_table_t *table, const char *path, logit_format_t format,
                                const logit_options_t *options)
{
    LG_REQUIRE(table);
    LG_REQUIRE(path);
    LG_CHECK(lg_options_check(options, ""));
    LG_SCOPED_TEAM(team, options);
    logit_status_t status = LOGIT_OK;
    lg_text_t text = {0};
    LG_TRY(write_table(table, format, &team, &text));
    LG_TRY(LG_GOT(!text.failed));
    LG_TRY(lg_team_report_end(&team));
    LG_TRY(lg_source_save(&(lg_source_t){path, text.length, text.bytes},
                          strcmp(path, "-") ? path : NULL));
done:
    lg_text_free(&text);
    return status;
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
