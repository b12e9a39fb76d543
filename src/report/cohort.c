/* The predictors by outcome. There are no medians or ranges, which are single people's values. */
#include "report/page.h"

enum { MOST_LEVELS = 30, FEWEST_IDS = 10 };
enum { NO_EVENT, EVENT, ALL, TEST, N_GROUPS };

typedef struct {
    const lg_sample_t *sample; /* NULL if there is no such group */
    double people;
    bool hidden; /* too few, or the rest of the sample is */
} group_t;

static double share_in(int group, const logit_dataset_t *data, int64_t i)
{
    if (group == EVENT) return lg_events_in(data, i);
    return lg_people_in(data, i) - (group == NO_EVENT ? lg_events_in(data, i) : 0);
}

static const char *mean_and_sd(lg_page_t *page, const group_t *groups, int g, const double *values,
                               int *decimals)
{
    const logit_dataset_t *data = groups[g].sample->data;
    double mean = 0, squares = 0;
    for (int64_t i = 0; i < data->x.n; i++)
        mean += share_in(g, data, i) / groups[g].people * values[lg_row_in_frame(data, i)];
    for (int64_t i = 0; i < data->x.n; i++) {
        const double gap = values[lg_row_in_frame(data, i)] - mean;
        squares += share_in(g, data, i) * gap * gap;
    }
    const double sd = sqrt(squares / (groups[g].people - 1));
    if (*decimals < 0) *decimals = sd > 0 ? (int)fmin(fmax(2 - floor(log10(sd)), 0), 12) : 1;
    return lg_plain(page, "%s (%s)", lg_fixed(mean, *decimals).text, lg_fixed(sd, *decimals).text);
}

static logit_status_t write_numbers(lg_page_t *page, const group_t *groups, const char *name)
{
    const char *cells[N_GROUPS] = {0};
    int decimals = -1; /* the whole sample's spread decides them */
    for (int turn = 0; turn < N_GROUPS; turn++) {
        const int g = (ALL + turn) % N_GROUPS;
        const lg_series_t *series;
        const double *values;
        if (!groups[g].sample) continue;
        LG_CHECK(lg_frame_find(groups[g].sample->frame, name, &series));
        LG_CHECK(lg_series_numbers(groups[g].sample->frame, series, &values));
        cells[g] = groups[g].hidden ? "–" : mean_and_sd(page, groups, g, values, &decimals);
    }
    lg_add_row(page, lg_plain(page, "%s, mean (SD)", name), N_GROUPS, cells);
    return LOGIT_OK;
}

typedef struct {
    lg_factor_t factor;
    double *people; /* at each level */
} tally_t;

static logit_status_t tally_levels(const group_t *groups, int g, const char *name,
                                   lg_arena_t *arena, tally_t *out)
{
    const lg_sample_t *sample = groups[g].sample;
    const lg_series_t *series;
    LG_CHECK(lg_frame_find(sample->frame, name, &series));
    LG_CHECK(lg_series_factor(sample->frame, series, arena, &out->factor));
    LG_CHECK(LG_TAKE_ZEROED(arena, out->people, out->factor.n_levels));
    for (int64_t i = 0; i < sample->data->x.n; i++)
        out->people[out->factor.codes[lg_row_in_frame(sample->data, i)]] +=
            share_in(g, sample->data, i);
    return LOGIT_OK;
}

static double people_at(const tally_t *tally, const char *level)
{
    for (int64_t k = 0; k < tally->factor.n_levels; k++)
        if (!strcmp(tally->factor.levels[k], level)) return tally->people[k];
    return 0;
}

static void write_level(lg_page_t *page, const group_t *groups, const tally_t *tallies,
                        const char *name, const char *level)
{
    const char *cells[N_GROUPS] = {0};
    for (int g = 0; g < N_GROUPS; g++) {
        if (!groups[g].sample) continue;
        const double people = people_at(&tallies[g], level);
        /* Beside the whole, one outcome's count would give away the other's. */
        const bool telling = g < ALL && lg_is_few(page, people_at(&tallies[EVENT - g], level));
        if (groups[g].hidden || (telling && !lg_is_few(page, people)))
            cells[g] = "–";
        else if (lg_is_few(page, people))
            cells[g] = lg_plain(page, "<%s", lg_count(page->min_count).text);
        else
            cells[g] = lg_plain(page, "%s (%s)", lg_count(people).text,
                                lg_percent(people / groups[g].people).text);
    }
    lg_add_row(page, lg_plain(page, "%s = %s", name, level), N_GROUPS, cells);
}

static logit_status_t write_levels(lg_page_t *page, const group_t *groups, const char *name)
{
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    tally_t tallies[N_GROUPS] = {0};
    int64_t n_present = 0;
    for (int g = 0; g < N_GROUPS; g++)
        if (groups[g].sample) LG_TRY(tally_levels(groups, g, name, &arena, &tallies[g]));
    for (int64_t k = 0; k < tallies[ALL].factor.n_levels; k++)
        if (tallies[ALL].people[k] > 0 && ++n_present <= MOST_LEVELS)
            write_level(page, groups, tallies, name, tallies[ALL].factor.levels[k]);
    if (n_present > MOST_LEVELS)
        lg_add_row(page,
                   lg_plain(page, "%s: %lld more levels", name, (long long)n_present - MOST_LEVELS),
                   0, NULL);
done:
    lg_arena_free(&arena);
    return status;
}

/* Text, what the formula makes a factor of, and indicators. */
static bool has_levels(const lg_page_t *page, int64_t name, const lg_series_t *series)
{
    const lg_formula_t *formula = &page->design->formula;
    const logit_dataset_t *data = page->samples->data;
    if (!series->numbers) return true;
    for (int64_t v = 0; v < formula->n_variables; v++) {
        const lg_node_t *node = lg_node_unordered(formula->variables[v].node);
        if (page->design->levels[v].count && node->kind == LG_NODE_NAME && node->slot == name)
            return true;
    }
    return lg_is_indicator(data, series);
}

bool lg_is_indicator(const logit_dataset_t *data, const lg_series_t *series)
{
    for (int64_t i = 0; series->numbers && i < data->x.n; i++) {
        const double value = series->numbers[lg_row_in_frame(data, i)];
        if (value != 0 && value != 1) return false;
    }
    return series->numbers;
}

/* A long tail of rare codes is usual. Levels that leave most people nearly alone are their ids. */
static logit_status_t check_is_no_id(lg_page_t *page, const char *name)
{
    const group_t all[N_GROUPS] = {[ALL] = {page->samples}};
    tally_t tally;
    int64_t n_rare = 0;
    double people = 0;
    LG_CHECK(tally_levels(all, ALL, name, &page->arena, &tally));
    for (int64_t k = 0; k < tally.factor.n_levels; k++) {
        if (!lg_is_few(page, tally.people[k])) continue;
        n_rare++;
        people += tally.people[k];
    }
    if (n_rare < FEWEST_IDS || people <= page->samples->people / 2) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "column '%.200s' looks like ids: %lld of its values have fewer than %.6g people "
                   "each, and the page would name them with their risks. Leave the column out, or "
                   "lower option 'min_count'",
                   name, (long long)n_rare, page->min_count);
}

logit_status_t lg_check_names_nobody(lg_page_t *page)
{
    const lg_formula_t *formula = &page->design->formula;
    for (int64_t k = 0; k < formula->n_names; k++) {
        const lg_series_t *series;
        if (!formula->names[k].in_predictors) continue;
        LG_CHECK(lg_frame_find(page->samples->frame, formula->names[k].text, &series));
        if (has_levels(page, k, series) && !lg_is_indicator(page->samples->data, series))
            LG_CHECK(check_is_no_id(page, series->name));
    }
    return LOGIT_OK;
}

logit_status_t lg_write_cohort(lg_page_t *page)
{
    const lg_formula_t *formula = &page->design->formula;
    const lg_sample_t *own = page->samples, *test = page->n_samples > 1 ? own + 1 : NULL;
    const bool few = fmin(own->events, own->people - own->events) < page->min_count;
    const group_t groups[N_GROUPS] = {{own, own->people - own->events, few},
                                      {own, own->events, few},
                                      {own, own->people, own->people < page->min_count},
                                      {test, own[1].people, own[1].people < page->min_count}};
    lg_start_table(page, LG_TEXTS("Predictor", "No event", "Event", test ? "Development" : "All",
                                  test ? "Test" : NULL));
    lg_add_row(page, "People",
               LG_TEXTS(lg_count(groups[NO_EVENT].people).text, lg_count(own->events).text,
                        lg_count(own->people).text, test ? lg_count(test->people).text : NULL));
    int64_t n = 0;
    for (int64_t k = 0; k < formula->n_names; k++) {
        const lg_series_t *series;
        if (!formula->names[k].in_predictors || ++n > LG_MOST_LISTED) continue;
        LG_CHECK(lg_frame_find(own->frame, formula->names[k].text, &series));
        LG_CHECK((has_levels(page, k, series) ? write_levels : write_numbers)(page, groups,
                                                                              series->name));
    }
    lg_end_table(page);
    lg_say_unlisted(page, n, "predictors");
    if (page->min_count > 1)
        lg_html(
            page,
            "<p class=\"note\">%sA dash withholds what would tell of fewer than %s people.</p>\n",
            test ? "The columns by outcome are of the development data. " : "",
            lg_count(page->min_count).text);
    return LOGIT_OK;
}
