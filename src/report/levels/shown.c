#include "data/outcome_levels.h"
#include "report/page.h"

/* So many numbers that only a few people have are no scale's grades. */
enum { MOST_RARE_GRADES = 2 };

/* Counts a sample's people at each of `count` places, which `of_row` gives for its dataset's rows.
 */
static logit_status_t count_places(lg_page_t *page, const lg_sample_t *sample, const double *of_row,
                                   int64_t count, lg_headcount_t **out)
{
    LG_SCOPED_ARENA(arena);
    int32_t *codes;
    LG_CHECK(LG_TAKE(&arena, codes, sample->data->frame->n_rows));
    LG_CHECK(LG_TAKE(&page->arena, *out, count));
    for (int64_t i = 0; i < sample->data->x.n; i++)
        codes[lg_row_in_frame(sample->data, i)] = (int32_t)of_row[i];
    return lg_count_heads(&sample->rows, LG_EVERYONE, codes, count, *out);
}

logit_status_t lg_count_levels(lg_page_t *page, lg_sample_t *sample)
{
    const logit_dataset_t *data = sample->data;
    double *y;
    LG_CHECK(LG_TAKE(&page->arena, y, data->x.n));
    /* The complete rows alone have learnt levels of their own. */
    for (int64_t i = 0; i < data->x.n; i++)
        y[i] = data->design == page->design
                   ? lg_shown_level(&page->shown, data->y[i])
                   : lg_shown_level_named(page, data->levels.names[(int64_t)data->y[i]]);
    sample->shown = y;
    return count_places(page, sample, y, page->shown.levels.count, &sample->at_level);
}

int32_t lg_shown_level_named(const lg_page_t *page, const char *name)
{
    const lg_levels_t *own = &page->design->outcome_levels;
    const double value = lg_level_number(name);
    if (page->shown.banded && page->shown.values && !isnan(value))
        return lg_shown_level(&page->shown,
                              lg_place_of_value(own->count, page->shown.values, value));
    const int64_t place = lg_find_level(own, name);
    return place < 0 ? -1 : lg_shown_level(&page->shown, (double)place);
}

/* The first level that has that share of the people below it; or the last. */
static int64_t level_above(const lg_page_t *page, const lg_headcount_t *counts, double share)
{
    double left = share * page->samples->everyone.people;
    int64_t k = 0;
    while (k < page->design->outcome_levels.count - 1 && left > 0) left -= counts[k++].people;
    return k;
}

static void choose_start(lg_page_t *page, const lg_headcount_t *counts, double share, int64_t band)
{
    lg_shown_outcome_t *shown = &page->shown;
    const lg_levels_t *own = &page->design->outcome_levels;
    const int64_t level = level_above(page, counts, share);
    shown->starts[band] = (double)level, shown->start_names[band] = own->names[level];
    if (!shown->values) return;
    const double *values = shown->values;
    const double spread =
        values[level_above(page, counts, 0.9)] - values[level_above(page, counts, 0.1) - 1];
    const double unit = pow(10, floor(log10(spread / 5)));
    const char *name = lg_plain(page, "%.12g", unit * round(values[level] / unit) + 0.0);
    shown->starts[band] = lg_place_of_value(own->count, values, lg_level_number(name));
    shown->start_names[band] = name;
}

static void name_bands(lg_page_t *page)
{
    const lg_shown_outcome_t *shown = &page->shown;
    const char *const *starts = shown->start_names, **names = shown->levels.names;
    const int64_t last = shown->levels.count - 1;
    names[0] = lg_plain(page, "<%s", starts[1]);
    for (int64_t k = 1; k < last; k++)
        names[k] = lg_plain(page, "%s to <%s", starts[k], starts[k + 1]);
    names[last] = lg_plain(page, "≥%s", starts[last]);
}

/* Near the quartiles. A start that would leave too few people on either side is passed over. */
static logit_status_t choose_bands(lg_page_t *page, const lg_headcount_t *counts)
{
    lg_shown_outcome_t *shown = &page->shown;
    lg_sample_t trial = *page->samples;
    shown->banded = true;
    shown->levels.count = 1;
    for (int q = 1; q < LG_MOST_BANDS; q++) {
        const int64_t band = shown->levels.count++;
        choose_start(page, counts, (double)q / LG_MOST_BANDS, band);
        LG_CHECK(lg_count_levels(page, &trial));
        const double fewest =
            fmin(lg_fewest(trial.at_level[band - 1]), lg_fewest(trial.at_level[band]));
        shown->levels.count -= fewest == 0 || fewest < page->min_count;
    }
    if (shown->levels.count < 2)
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       "the outcome's values are single people's, and there are too few %s to show "
                       "it in bands; lower option 'min_count'",
                       lg_least_unit(page));
    LG_CHECK(LG_TAKE(&page->arena, shown->levels.names, shown->levels.count));
    name_bands(page);
    return LOGIT_OK;
}

logit_status_t lg_choose_shown_levels(lg_page_t *page)
{
    const lg_levels_t *own = &page->design->outcome_levels;
    lg_shown_outcome_t *shown = &page->shown;
    lg_headcount_t *counts;
    int64_t n_rare = 0;
    shown->levels = *own;
    LG_CHECK(count_places(page, page->samples, page->samples->data->y, own->count, &counts));
    for (int64_t k = 0; k < own->count; k++) n_rare += lg_is_few(page, counts[k]);
    if (page->design->outcome_kind == LG_ORDINAL) {
        LG_CHECK(lg_level_values(own, &page->arena, &shown->values));
        if (own->count > LG_FEW_LEVELS ||
            (shown->values && n_rare > MOST_RARE_GRADES && own->count > LG_MOST_LEVEL_COLUMNS))
            LG_CHECK(choose_bands(page, counts));
    }
    for (int s = 0; s < page->n_samples; s++) LG_CHECK(lg_count_levels(page, &page->samples[s]));
    return LOGIT_OK;
}

const char *lg_cut_name(lg_page_t *page, int64_t level)
{
    const lg_shown_outcome_t *shown = &page->shown;
    return lg_plain(page, "%s ≥ %s", page->event,
                    shown->banded ? shown->start_names[level] : shown->levels.names[level]);
}

const char *lg_count_or_few(lg_page_t *page, lg_headcount_t count)
{
    if (!lg_is_few(page, count)) return lg_plain(page, "%s", lg_count(count.people).text);
    return count.people < page->min_count ? lg_plain(page, "<%s", lg_count(page->min_count).text)
                                          : "–";
}
