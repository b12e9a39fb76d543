/* What is missing, who misses it, and what was imputed. */
#include "data/dropped.h"
#include "data/formula/free_expression.h"
#include "data/sampling_design.h"
#include "impute/summary/summary.h"
#include "report/page.h"

enum { MOST_FIGURES = 12 };
enum { OUTSIDE_DOMAIN = LG_N_GROUPS }; /* the place of a row that is in no group */

/* Of every row that was read. Those that miss their cluster may all be of one. */
static logit_status_t start_privacy(lg_page_t *page, lg_privacy_t *out)
{
    const logit_frame_t *frame = page->samples->frame;
    const lg_series_t *series;
    lg_factor_t factor;
    int32_t *codes;
    *out = (lg_privacy_t){page->min_count};
    if (!lg_cluster_column(page->design)) return LOGIT_OK;
    LG_CHECK(lg_frame_find(frame, lg_cluster_column(page->design), &series));
    LG_CHECK(lg_series_factor(frame, series, &page->arena, &factor));
    const lg_sampling_design_t *survey = page->samples->data->survey;
    if (survey) factor = (lg_factor_t){survey->cluster_of, frame->n_rows};
    LG_CHECK(LG_TAKE(&page->arena, codes, frame->n_rows));
    for (int64_t row = 0; row < frame->n_rows; row++)
        codes[row] = factor.codes[row] < 0 ? (int32_t)factor.n_levels : factor.codes[row];
    out->clusters = codes;
    return LG_TAKE_ZEROED(&page->arena, out->latest, factor.n_levels + 1);
}

/* The comparison is of who was sampled, so only frequency weights count in it. An excluded row may
 * lack its weight, and is then one person. */
static logit_status_t read_frequencies(lg_page_t *page, const double **out)
{
    const logit_frame_t *frame = page->samples->frame;
    const lg_series_t *series;
    const double *values;
    double *weights;
    if (page->samples->rows.weight_kind != LG_FREQUENCY) return LOGIT_OK;
    LG_CHECK(lg_frame_find(frame, page->design->weights, &series));
    LG_CHECK(lg_series_values(frame, series, &page->arena, &values));
    LG_CHECK(LG_TAKE(&page->arena, weights, frame->n_rows));
    for (int64_t row = 0; row < frame->n_rows; row++)
        weights[row] = values[row] >= 0 ? values[row] : 1;
    *out = weights;
    return LOGIT_OK;
}

/* Where each row of the frame belongs: the first or second of the pair, or outside. */
static logit_status_t place_rows(lg_page_t *page, uint8_t **out)
{
    const logit_dataset_t *data = page->samples->data;
    const lg_imputation_t *imputation = &data->imputation;
    LG_CHECK(LG_TAKE(&page->arena, *out, data->frame->n_rows));
    memset(*out, LG_OUTSIDE, (size_t)data->frame->n_rows);
    const double *in_subset = NULL;
    const bool *in_domain = data->survey ? data->survey->in_domain : NULL;
    if (page->design->subset)
        LG_CHECK(lg_expression_values(data->frame, page->design->subset, &page->arena, &in_subset));
    for (int64_t row = 0; in_subset && row < data->frame->n_rows; row++)
        if (!(in_subset[row] > 0)) (*out)[row] = OUTSIDE_DOMAIN;
    for (int64_t row = 0; in_domain && row < data->frame->n_rows; row++)
        if (!in_domain[row]) (*out)[row] = OUTSIDE_DOMAIN;
    for (int64_t i = 0; i < data->x.n; i++) (*out)[lg_row_in_frame(data, i)] = LG_FIRST_PART;
    for (int64_t c = 0; c < imputation->n_columns; c++) {
        const lg_source_column_t *column = &imputation->columns[c];
        for (int64_t k = 0; column->is_predictor && k < column->n_missing; k++)
            (*out)[lg_row_in_frame(data, column->rows[k])] = LG_SECOND_PART;
    }
    return LOGIT_OK;
}

/* `all` has the weights and clusters of every row of the frame. */
static logit_status_t make_group(lg_page_t *page, const logit_dataset_t *all, const uint8_t *places,
                                 int g, lg_group_t *out)
{
    static const char *const headings[LG_N_GROUPS] = {
        "No gap", "With a gap", [LG_WHOLE] = "Included", "Excluded"};
    lg_arena_t *arena = &page->arena;
    logit_dataset_t *view;
    int64_t *rows, n = 0;
    LG_CHECK(LG_TAKE(arena, rows, all->x.n));
    for (int64_t row = 0; row < all->x.n; row++)
        if (g == LG_WHOLE ? places[row] == LG_FIRST_PART || places[row] == LG_SECOND_PART
                          : places[row] == g)
            rows[n++] = row;
    if (!n) return LOGIT_OK;
    LG_CHECK(LG_TAKE_COPY(arena, view, all, 1));
    view->x.n = n, view->frame_rows = rows;
    LG_CHECK(lg_gather_numbers(n, rows, arena, &view->weights));
    LG_CHECK(lg_gather_codes(n, rows, arena, &view->clusters));
    *out = (lg_group_t){page->samples->frame, .class = LG_EVERYONE, .heading = headings[g]};
    LG_CHECK(lg_counted_rows_start(view, view->weights ? LG_FREQUENCY : LG_UNWEIGHTED, arena,
                                   &out->rows));
    LG_CHECK(lg_count_heads(&out->rows, LG_EVERYONE, NULL, 1, &out->count));
    out->hidden = lg_fewest(out->count) < page->min_count;
    return LOGIT_OK;
}

/* The outcome becomes a column of its own, since the formula may compute it. */
static logit_status_t write_table(lg_page_t *page, lg_baseline_t *baseline)
{
    const logit_dataset_t *used = page->samples->data;
    const int64_t n_rows = used->frame->n_rows;
    const lg_levels_t *shown = &page->shown.levels;
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *wider = NULL;
    logit_frame_t *frame = NULL;
    int32_t *codes;
    LG_TRY(lg_dataset_of_term(used, -1, &wider));
    if (used->trials || (!wider && page->design->n_dropped)) goto done;
    const logit_dataset_t *known = wider ? wider : used;
    LG_TRY(LG_TAKE(&page->arena, codes, n_rows));
    for (int64_t row = 0; row < n_rows; row++) codes[row] = -1;
    for (int64_t i = 0; i < known->x.n; i++)
        codes[lg_row_in_frame(known, i)] =
            shown->count ? lg_shown_level_named(page, known->levels.names[(int64_t)known->y[i]])
                         : known->y[i] > 0;
    LG_TRY(logit_frame_new(n_rows, &frame));
    LG_TRY(shown->count
               ? logit_frame_add_factor(frame, "Outcome", codes, shown->count, shown->names)
               : logit_frame_add_factor(frame, "Outcome", codes, LG_TEXTS("no event", "event")));
done:
    if (status == LOGIT_OK) status = lg_write_baseline(page, baseline, frame);
    logit_frame_free(frame);
    logit_dataset_free(wider);
    return status;
}

static logit_status_t write_comparison(lg_page_t *page, const lg_privacy_t *privacy)
{
    logit_dataset_t all = {.x.n = page->samples->frame->n_rows, .clusters = privacy->clusters};
    lg_baseline_t baseline = lg_page_baseline(page);
    lg_group_t *groups = baseline.groups;
    uint8_t *places;
    LG_CHECK(read_frequencies(page, &all.weights));
    LG_CHECK(place_rows(page, &places));
    for (int g = 0; g < LG_N_GROUPS; g++) LG_CHECK(make_group(page, &all, places, g, &groups[g]));
    /* Beside the whole, one part would give away the other. */
    const bool has_pair = groups[LG_FIRST_PART].frame && groups[LG_SECOND_PART].frame;
    const bool parted = has_pair && !groups[LG_FIRST_PART].hidden && !groups[LG_SECOND_PART].hidden;
    const bool excludes = groups[LG_OUTSIDE].frame && !groups[LG_OUTSIDE].hidden;
    if (has_pair && !parted)
        lg_html(page, "<p>Too few %s have %s to compare them with the rest.</p>\n",
                lg_least_unit(page), groups[LG_SECOND_PART].hidden ? "a gap" : "no gap");
    if (groups[LG_OUTSIDE].hidden)
        lg_html(page, "<p>Too few %s were excluded to compare them with the rest.</p>\n",
                lg_least_unit(page));
    if (!parted) groups[LG_FIRST_PART].frame = groups[LG_SECOND_PART].frame = NULL;
    if (!excludes) groups[LG_OUTSIDE].frame = NULL;
    if (!parted && !excludes) return LOGIT_OK;
    lg_html(
        page,
        "<h3>Who misses a value</h3>\n<p>Figures are of observed values. Where the "
        "groups differ by more than chance, values are not missing completely at random.</p>\n");
    LG_CHECK(write_table(page, &baseline));
    if (lg_has_sampling_weights(page->samples))
        lg_html(page, "<p class=\"note\">This table is of the sample, and is not weighted.</p>\n");
    if (page->samples->data->trials)
        lg_html(page, "<p class=\"note\">A row counts once here, whatever its trials.</p>\n");
    return LOGIT_OK;
}

/* A figure for each column, so that they can flow across the page. */
static logit_status_t add_distributions(lg_page_t *page, const logit_table_t *all)
{
    const char *const *names = lg_column_texts(all, "column");
    int64_t count = 0;
    lg_html(page, "<div class=\"figures\">\n");
    for (int64_t first = 0, end = 0; first < all->n_rows; first = end) {
        while (end < all->n_rows && !strcmp(names[end], names[first])) end++;
        if (++count > MOST_FIGURES) continue;
        logit_table_t own;
        LG_CHECK(lg_table_slice(all, first, end - first, &page->arena, &own));
        const logit_result_t result = {1, .parts = &(lg_part_t){"distributions", LOGIT_ROWS, &own}};
        LG_CHECK(lg_add_figure(page, &result, "imputed",
                               "Observed values, and those imputed in all the copies."));
    }
    lg_html(page, "</div>\n");
    if (count > MOST_FIGURES)
        lg_html(page, "<p class=\"note\">The first %d of %lld columns are shown.</p>\n",
                MOST_FIGURES, (long long)count);
    return LOGIT_OK;
}

static logit_status_t write_imputed(lg_page_t *page, lg_privacy_t *privacy, logit_result_t *result)
{
    lg_draws_t draws;
    LG_SCOPED_ARENA(arena);
    LG_SCOPED_POOL(pool, page->options);
    const logit_dataset_t data = lg_as_fitted(page->samples->data);
    LG_CHECK(lg_draw_copies(&data, &pool, &arena, &draws));
    LG_CHECK(lg_add_imputations(&draws, privacy, result));
    LG_CHECK(result->status);
    const double *rhats = lg_column_doubles(lg_result_table(result, "imputed"), "rhat");
    double rhat = NAN;
    for (int64_t c = 0; c < draws.n_incomplete; c++) rhat = fmax(rhat, rhats[c]);
    lg_html(page, "<h3>What was imputed</h3>\n<p>Imputed values may rightly differ from observed "
                  "ones, as far as the people do.");
    if (!isnan(rhat))
        lg_html(page, " The chains' largest R-hat is %s; near 1, they have mixed.",
                lg_fixed(rhat, 2).text);
    lg_html(page, "</p>\n");
    if (lg_result_number(result, "n_unmixed", NULL))
        lg_caution(page, "<b>The imputation's chains have not mixed</b>, so the results may depend "
                         "on where they began. Raise <code>--impute-iterations</code>, and look at "
                         "the traces with <code>logit impute</code>.");
    return add_distributions(page, lg_result_table(result, "distributions"));
}

logit_status_t lg_write_missing_values(lg_page_t *page)
{
    const logit_dataset_t *data = page->samples->data;
    logit_status_t status = LOGIT_OK;
    logit_result_t *result = NULL;
    lg_privacy_t privacy;
    LG_TRY(start_privacy(page, &privacy));
    LG_TRY(lg_result_new(&result));
    LG_TRY(lg_add_missing_sources(data, &privacy, result));
    LG_TRY(result->status);
    LG_TRY(
        lg_add_figure(page, result, "missing",
                      lg_plain(page, "Each column is a pattern of missing values in the %s data.",
                               page->samples->name)));
    LG_TRY(write_comparison(page, &privacy));
    if (data->imputation.n_cells) LG_TRY(write_imputed(page, &privacy, result));
    if (page->min_count > 1)
        lg_html(page,
                "<p class=\"note\">A pattern, count, level or column of fewer than %s %s is "
                "withheld, and so small a bar is merged with the next.</p>\n",
                lg_count(page->min_count).text, lg_least_unit(page));
done:
    logit_result_free(result);
    return status;
}
