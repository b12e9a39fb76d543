/* Opening a CSV file, and finding its columns by name. */
#include "base/options.h"
#include "base/text.h"
#include "data/frame/names.h"
#include "io/csv/layout.h"

/* `source` is empty, or else borrows the bytes and there is no path. */
static logit_status_t open_source(const char *path, lg_source_t source,
                                  const logit_options_t *options, const lg_dialect_t *known,
                                  lg_csv_t **out)
{
    logit_status_t status = LOGIT_OK;
    const char *encoding = lg_option_text(options, LG_OPT_encoding);
    lg_csv_t *csv;
    *out = NULL;
    LG_CHECK(LG_NEW(csv, 1));
    *csv = (lg_csv_t){options, known, source};
    const lg_given_file_t *given = path ? lg_options_file(options, path) : NULL;
    if (given) csv->is_plain = given->is_plain, csv->declared_codes = given->codes;
    if (given)
        csv->source.bytes = given->bytes, csv->source.size = given->size;
    else if (path)
        LG_TRY(lg_source_open(path, source.most_held, &csv->source));
    if (encoding && !csv->is_plain) LG_TRY(lg_source_decode(&csv->source, encoding));
    LG_TRY(lg_csv_find_layout(csv));
    *out = csv;
    csv = NULL;
done:
    lg_csv_close(csv);
    return status;
}

logit_status_t lg_csv_open(const char *path, const logit_options_t *options,
                           const lg_dialect_t *known, lg_csv_t **out)
{
    return open_source(path, lg_source_empty(path, LG_HOLD_ALL), options, known, out);
}

logit_status_t lg_csv_open_large(const char *path, const logit_options_t *options,
                                 const lg_dialect_t *known, lg_csv_t **out)
{
    return open_source(path, lg_source_empty(path, LG_HOLD_LITTLE), options, known, out);
}

logit_status_t lg_csv_open_bytes(const char *bytes, int64_t size, const logit_options_t *options,
                                 lg_csv_t **out)
{
    return open_source(
        NULL,
        (lg_source_t){"the file", size, size ? bytes : "", .file = -1, .most_held = LG_HOLD_ALL},
        options, NULL, out);
}

void lg_csv_keep_empty_rows(lg_csv_t *csv)
{
    csv->keeps_empty_rows = true;
}

void lg_csv_close(lg_csv_t *csv)
{
    if (!csv) return;
    lg_window_free(&csv->sample);
    lg_source_close(&csv->source);
    lg_names_free(&csv->header);
    lg_arena_free(&csv->arena);
    lg_free(csv);
}

const lg_names_t *lg_csv_names(const lg_csv_t *csv)
{
    return &csv->header;
}

bool lg_csv_has_row_names(const lg_csv_t *csv)
{
    return csv->fields[0] > 0 && csv->sample.n_rows && lg_window_cell(&csv->sample, 0, 0).length;
}

const lg_dialect_t *lg_csv_dialect(const lg_csv_t *csv)
{
    return &csv->dialect;
}

static logit_status_t explain_unknown(const lg_csv_t *csv)
{
    bool utf8 = true;
    for (int64_t k = 0; k < csv->header.count; k++) utf8 &= lg_is_utf8(csv->header.names[k]);
    if (!csv->has_header || (utf8 && strstr(logit_last_error(), "did you mean")))
        return LOGIT_ERR_UNKNOWN_COLUMN;
    const char *message = logit_last_error();
    return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN, "%s%s The names are from line %lld%s", message,
                   message[strlen(message) - 1] == '?' ? "" : ".", (long long)csv->header_line,
                   utf8 ? "; if that is wrong, set option 'header_line' or 'separator', or turn "
                          "off option 'header'"
                        : ", which is not UTF-8; name the file's encoding with option 'encoding'");
}

logit_status_t lg_csv_find(const lg_csv_t *csv, const char *name, int64_t *out)
{
    const logit_status_t status = lg_names_find(&csv->header, name, out);
    if (status != LOGIT_OK)
        return status == LOGIT_ERR_UNKNOWN_COLUMN ? explain_unknown(csv) : status;
    const char *found = csv->header.names[*out];
    if (!lg_is_utf8(found))
        return lg_fail(LOGIT_ERR_BAD_FILE,
                       "line %lld, column %d: '%.100s' is not UTF-8 text; name the file's encoding "
                       "with option 'encoding', such as windows-1252",
                       (long long)csv->header_line, csv->fields[*out] + 1, found);
    const int64_t second = lg_hash_map_find_text(&csv->header.seconds, found);
    if (second >= 0)
        return lg_fail(
            LOGIT_ERR_BAD_FILE, "line %lld: columns %d and %d are both named '%.100s'; rename one",
            (long long)csv->header_line, csv->fields[*out] + 1, csv->fields[second] + 1, found);
    return LOGIT_OK;
}

logit_status_t lg_csv_read_file(const char *path, const logit_options_t *options,
                                const lg_dialect_t *known, int64_t n_columns,
                                const char *const *names, const lg_reading_t *readings,
                                lg_thread_pool_t *pool, logit_frame_t **out)
{
    lg_csv_t *csv;
    LG_CHECK(lg_csv_open(path, options, known, &csv));
    const logit_status_t status = lg_csv_read(csv, n_columns, names, readings, pool, out);
    lg_csv_close(csv);
    return status;
}

logit_status_t logit_frame_from_csv(const char *path, int64_t n_columns, const char *const *columns,
                                    const logit_options_t *options, logit_frame_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(path);
    if (columns && (n_columns < 0 || n_columns > LG_MAX_LENGTH))
        return lg_fail(LOGIT_ERR_ARGUMENT, "n_columns is %lld", (long long)n_columns);
    for (int64_t k = 0; columns && k < n_columns; k++) LG_REQUIRE(columns[k]);
    LG_CHECK(lg_options_check(options, "read"));

    LG_SCOPED_POOL(pool, options);
    return lg_csv_read_file(path, options, NULL, n_columns, columns, NULL, &pool, out);
}
