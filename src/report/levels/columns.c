/* The columns of Table 1 for an outcome with several levels. Levels are merged until the columns
 * fit the page, and each has enough people to describe. */
#include "report/page.h"

enum { MERGED_PARTS = 5 };

typedef struct {
    lg_page_t *page;
    int64_t n_levels, count;
    int32_t *column_of; /* each shown level's */
    lg_headcount_t *counts;
} columns_t;

static logit_status_t count_columns(const columns_t *columns)
{
    const lg_sample_t *sample = columns->page->samples;
    LG_SCOPED_ARENA(arena);
    int32_t *codes;
    LG_CHECK(LG_TAKE(&arena, codes, sample->data->frame->n_rows));
    for (int64_t i = 0; i < sample->data->x.n; i++)
        codes[lg_row_in_frame(sample->data, i)] = columns->column_of[(int64_t)sample->shown[i]];
    return lg_count_heads(&sample->rows, LG_EVERYONE, codes, columns->count, columns->counts);
}

/* The smallest column but `other`, or if that is given and the levels have an order, beside it. */
static int32_t smallest(const columns_t *columns, int32_t other)
{
    const bool adjacent = other >= 0 && columns->page->design->outcome_kind == LG_ORDINAL;
    int32_t found = -1;
    for (int32_t c = 0; c < columns->count; c++)
        if (c != other && (!adjacent || c == other - 1 || c == other + 1) &&
            (found < 0 || lg_fewest(columns->counts[c]) < lg_fewest(columns->counts[found])))
            found = c;
    return found;
}

static logit_status_t merge_columns(columns_t *columns)
{
    const int64_t most =
        columns->n_levels > LG_MOST_LEVEL_COLUMNS ? MERGED_PARTS : LG_MOST_LEVEL_COLUMNS;
    LG_CHECK(count_columns(columns));
    while (columns->count > 2) {
        const int32_t a = smallest(columns, -1), b = smallest(columns, a);
        if (columns->count <= most && !lg_is_few(columns->page, columns->counts[a])) break;
        for (int32_t *c = columns->column_of; c < columns->column_of + columns->n_levels; c++)
            *c = *c == LG_MAX(a, b) ? LG_MIN(a, b) : *c - (*c > LG_MAX(a, b));
        columns->count--;
        LG_CHECK(count_columns(columns));
    }
    return LOGIT_OK;
}

static const char *heading_of(const columns_t *columns, int32_t column)
{
    lg_page_t *page = columns->page;
    const char *first = NULL, *last = NULL;
    int64_t count = 0;
    for (int64_t k = 0; k < columns->n_levels; k++) {
        if (columns->column_of[k] != column) continue;
        last = page->shown.levels.names[k];
        if (!count++) first = last;
    }
    if (count == 1) return first;
    if (page->design->outcome_kind == LG_ORDINAL) return lg_plain(page, "%s to %s", first, last);
    return count == 2 ? lg_plain(page, "%s or %s", first, last)
                      : lg_plain(page, "%s and %lld others", first, (long long)count - 1);
}

/* Its people are the events of a view. */
static logit_status_t make_part(const columns_t *columns, int32_t column, lg_group_t *out)
{
    lg_page_t *page = columns->page;
    const lg_sample_t *sample = page->samples;
    logit_dataset_t *view;
    double *inside;
    LG_CHECK(LG_TAKE_COPY(&page->arena, view, sample->data, 1));
    LG_CHECK(LG_TAKE(&page->arena, inside, view->x.n));
    for (int64_t i = 0; i < view->x.n; i++)
        inside[i] = columns->column_of[(int64_t)sample->shown[i]] == column;
    view->y = inside;
    *out = (lg_group_t){sample->frame,
                        sample->rows,
                        LG_EVENTS,
                        columns->counts[column],
                        lg_is_few(page, columns->counts[smallest(columns, -1)]),
                        heading_of(columns, column)};
    out->rows.data = view;
    return LOGIT_OK;
}

logit_status_t lg_part_by_level(lg_page_t *page, lg_group_t *parts)
{
    const int64_t n_levels = page->shown.levels.count;
    columns_t columns = {page, n_levels, n_levels};
    LG_CHECK(LG_TAKE(&page->arena, columns.column_of, n_levels));
    LG_CHECK(LG_TAKE(&page->arena, columns.counts, n_levels));
    for (int32_t k = 0; k < n_levels; k++) columns.column_of[k] = k;
    LG_CHECK(merge_columns(&columns));
    for (int32_t c = 0; c < columns.count; c++) LG_CHECK(make_part(&columns, c, &parts[c]));
    return LOGIT_OK;
}
