#include "io/csv/value_labels.h"

/* Of an item COLUMN=CODE=LABEL: where its code starts, or NULL if it is of another column. */
static const char *code_of(const char *item, const char *column)
{
    const size_t length = strlen(column);
    const bool fits = lg_same_but_for_case(item, column, length) && item[length] == '=' &&
                      strchr(item + length + 1, '=');
    return fits ? item + length + 1 : NULL;
}

bool lg_has_value_labels(const logit_options_t *options, const char *column)
{
    const char *const *items;
    for (int64_t k = 0, n = lg_option_names(options, LG_OPT_value_labels, &items); k < n; k++)
        if (code_of(items[k], column)) return true;
    return false;
}

typedef struct {
    int64_t n_codes;
    const char **codes, **levels;
    int32_t *level_of;    /* each code's */
    lg_hash_map_t places; /* of the levels */
} labels_t;

static logit_status_t list_labels(const logit_options_t *options, const char *column,
                                  lg_arena_t *arena, labels_t *out)
{
    const char *const *items;
    for (int64_t k = 0, place, n = lg_option_names(options, LG_OPT_value_labels, &items); k < n;
         k++) {
        const char *start = code_of(items[k], column), *equals = start ? strchr(start, '=') : NULL;
        char *code, *label;
        if (!start) continue;
        LG_CHECK(lg_name_compose(lg_cell_trim((lg_cell_t){start, equals - start}), arena, &code));
        LG_CHECK(lg_name_compose(lg_cell_trim(lg_cell_of(equals + 1)), arena, &label));
        LG_CHECK(LG_GROW(arena, out->levels, out->n_codes));
        LG_CHECK(LG_GROW(arena, out->codes, out->n_codes));
        LG_CHECK(LG_GROW(arena, out->level_of, out->n_codes));
        LG_CHECK(lg_hash_map_add_text(&out->places, label, &place));
        out->levels[place] = label;
        out->codes[out->n_codes] = code;
        out->level_of[out->n_codes++] = (int32_t)place;
    }
    return LOGIT_OK;
}

static logit_status_t recode(const labels_t *labels, logit_frame_t *frame, lg_series_t *series)
{
    const lg_factor_t cells = series->factor;
    int32_t *level_of, *codes = (int32_t *)cells.codes;
    LG_CHECK(LG_TAKE(&frame->arena, level_of, cells.n_levels));
    for (int64_t k = 0; k < cells.n_levels; k++) {
        level_of[k] = (int32_t)lg_hash_map_find_text(&labels->places, cells.levels[k]);
        const int64_t code =
            level_of[k] < 0 ? lg_level_find(labels->n_codes, labels->codes, cells.levels[k]) : -1;
        if (labels->n_codes && code >= 0) level_of[k] = labels->level_of[code];
    }
    for (int64_t i = 0; i < frame->n_rows; i++) {
        if (codes[i] < 0) continue;
        if (level_of[codes[i]] < 0)
            return lg_fail_at(
                frame, series, i,
                "'%.60s' has no label; add it to option 'value_labels', or to option 'missing'",
                cells.levels[codes[i]]);
        codes[i] = level_of[codes[i]];
    }
    *series = (lg_series_t){series->name, .factor = {codes, labels->places.count, labels->levels},
                            .declared = true, .ordered = true};
    const int64_t zero = lg_level_find(labels->n_codes, labels->codes, "0"),
                  one = lg_level_find(labels->n_codes, labels->codes, "1");
    if (labels->n_codes == 2 && zero >= 0 && one >= 0)
        series->event = labels->levels[labels->level_of[one]];
    return LOGIT_OK;
}

logit_status_t lg_apply_value_labels(const logit_options_t *options, const char *column,
                                     logit_frame_t *frame, lg_series_t *series)
{
    labels_t labels = {0};
    logit_status_t status = list_labels(options, column, &frame->arena, &labels);
    if (status == LOGIT_OK) status = recode(&labels, frame, series);
    lg_hash_map_free(&labels.places);
    return status;
}
