#include "tables/baseline.h"

#include "base/markup.h"

enum { MOST_LEVELS = 30, MOST_RARE_LEVELS = 3, N_CELLS = 1 + LG_N_GROUPS + 2 };

/* Beyond this, a mean no longer says what is typical. */
static const double MOST_SKEWNESS = 1;
static const double NS_PER_ROW = 12;

#define DASH "–"

/* The rows of one variable. */
typedef struct {
    lg_baseline_t *baseline;
    const char *name;
    bool by_level;
    lg_description_t of[LG_N_GROUPS];
    bool blank[LG_N_GROUPS]; /* its observed values rest on too few */
    bool withheld;           /* some figure is, and so its differences are too */
    lg_text_t failure;
    lg_arena_t arena;
} variable_t;

#define phrase(v, ...) lg_phrase(&(v)->failure, &(v)->arena, __VA_ARGS__)

static bool has_outside(const lg_baseline_t *baseline)
{
    return lg_group_exists(&baseline->groups[LG_WHOLE]) &&
           lg_group_exists(&baseline->groups[LG_OUTSIDE]);
}

/* `cells` go by group, and then the two differences. NULL is blank. */
static logit_status_t add_row(lg_baseline_t *baseline, const char *label, const char *const *cells)
{
    const char *texts[N_CELLS] = {label};
    int count = 1;
    for (int c = 0; c < LG_N_GROUPS + 2; c++)
        if (c < LG_N_GROUPS    ? lg_group_exists(&baseline->groups[c])
            : c == LG_N_GROUPS ? baseline->n_parts > 1
                               : has_outside(baseline))
            texts[count++] = cells && cells[c] ? cells[c] : "";
    return lg_table_append(baseline->shown, texts, NULL);
}

/* Beside the whole, the other parts' figures would give away that of a part with few people. So one
 * more is withheld with it: the smallest that has enough, or failing that, those that have none. */
static bool is_withheld(const lg_baseline_t *baseline, const lg_headcount_t *counts, int g)
{
    if (lg_is_under(baseline->min_count, counts[g])) return true;
    if (g >= LG_WHOLE) return false;
    bool any_few = false;
    int smallest = -1;
    for (int h = 0; h < LG_WHOLE; h++) {
        if (counts[h].people == 0) continue;
        if (lg_is_under(baseline->min_count, counts[h]))
            any_few = true;
        else if (smallest < 0 || counts[h].people < counts[smallest].people)
            smallest = h;
    }
    return any_few && (smallest < 0 || smallest == g);
}

/* What stands for a count that is withheld. If the whole has few, a mark on just one of its parts
 * would say where they are. */
static const char *mark_for(variable_t *v, const lg_headcount_t *counts, int g)
{
    const double least = v->baseline->min_count;
    const bool tiny = g < LG_WHOLE && lg_is_under(least, counts[LG_WHOLE]);
    v->baseline->withheld = true;
    return !tiny && counts[g].people > 0 && counts[g].people < least
               ? phrase(v, "<%s", lg_count(least).text)
               : DASH;
}

enum { OBSERVED, COUNT, SHARE, MEAN, SD, QUARTILES, N_NUMBERS = QUARTILES + 3 };

static logit_status_t record(const variable_t *v, const char *level, int g, const double *numbers)
{
    const char *texts[] = {v->name, level, v->baseline->groups[g].heading};
    return lg_table_append(v->baseline->statistics, texts, numbers);
}

/* Of a level; or, if that is NULL, of the missing values. `withheld` goes by group. */
static logit_status_t add_counts(variable_t *v, const char *level, const lg_headcount_t *counts,
                                 const bool *withheld)
{
    const lg_baseline_t *baseline = v->baseline;
    const char *cells[N_CELLS] = {0};
    for (int g = 0; g < LG_N_GROUPS; g++) {
        const lg_group_t *group = &baseline->groups[g];
        const bool blank = level ? v->blank[g] : group->hidden || group->record;
        const double share = counts[g].weight / (level ? v->of[g].observed : group->count).weight;
        if (!lg_group_exists(group)) continue;
        cells[g] = !level && group->record ? ""
                   : blank                 ? DASH
                   : withheld[g]           ? mark_for(v, counts, g)
                                           : phrase(v, "%s (%s)", lg_count(counts[g].people).text,
                                                    lg_percent(share).text);
        if (!blank && !withheld[g])
            LG_CHECK(
                record(v, level ? level : "(missing)", g,
                       (double[N_NUMBERS]){NAN, counts[g].people, share, NAN, NAN, NAN, NAN, NAN}));
    }
    return add_row(
        v->baseline,
        phrase(v, "  %s", level ? lg_level_label(baseline->codebook, v->name, level) : "Missing"),
        cells);
}

static logit_status_t add_missing(variable_t *v)
{
    lg_headcount_t counts[LG_N_GROUPS];
    bool withheld[LG_N_GROUPS], any = false;
    for (int g = 0; g < LG_N_GROUPS; g++) {
        counts[g] = v->of[g].missing;
        any |= counts[g].people > 0 && !v->baseline->groups[g].hidden;
    }
    for (int g = 0; g < LG_N_GROUPS; g++) withheld[g] = is_withheld(v->baseline, counts, g);
    return any ? add_counts(v, NULL, counts, withheld) : LOGIT_OK;
}

/* With several parts it is the mean over their pairs, as in R's tableone. */
static logit_status_t find_differences(variable_t *v, const char *cells[N_CELLS])
{
    const lg_group_t *groups = v->baseline->groups;
    double sum = 0, n_pairs = 0;
    for (int a = 0; a < LG_WHOLE; a++)
        for (int b = 0; b < a && groups[a].frame; b++) {
            if (!groups[b].frame) continue;
            sum +=
                v->blank[a] || v->blank[b] ? NAN : lg_standardised_difference(&v->of[a], &v->of[b]);
            n_pairs++;
        }
    const bool outside = !v->blank[LG_WHOLE] && !v->blank[LG_OUTSIDE] && !v->withheld;
    const double differences[] = {
        v->withheld ? NAN : sum / n_pairs,
        outside ? lg_standardised_difference(&v->of[LG_WHOLE], &v->of[LG_OUTSIDE]) : NAN};
    for (int k = 0; k < 2; k++)
        cells[LG_N_GROUPS + k] = phrase(v, "%s", lg_fixed(differences[k], 2).text);
    return lg_table_append(v->baseline->differences, &v->name, differences);
}

static bool is_named_in(const variable_t *v, lg_option_t option)
{
    const char *const *names;
    for (int64_t k = lg_option_names(v->baseline->options, option, &names); k > 0; k--)
        if (lg_same_but_for_case(names[k - 1], v->name, SIZE_MAX)) return true;
    return false;
}

/* A record has no quartiles to compare with. */
static bool suits_median(const variable_t *v, const lg_description_t *all)
{
    if (v->baseline->groups[LG_OUTSIDE].record || is_named_in(v, LG_OPT_mean)) return false;
    return is_named_in(v, LG_OPT_median) || fabs(all->skewness) > MOST_SKEWNESS;
}

/* For two digits of a spread, and at least one decimal below 100. */
static int decimals_for(double spread)
{
    return spread > 0 ? (int)fmin(fmax(1 - floor(log10(spread)), spread < 100), 12) : 1;
}

/* A quantile is near one person's value, so it needs `min_count` people on each side. */
static const char *describe_median(variable_t *v, int g, int decimals, double *quartiles)
{
    const double least = v->baseline->min_count, people = lg_fewest(v->of[g].observed);
    if (least > 1 && people < 4 * least) quartiles[0] = quartiles[2] = NAN;
    if (least > 1 && people < 2 * least) quartiles[1] = NAN;
    if (isnan(quartiles[0])) return phrase(v, "%s", lg_fixed(quartiles[1], decimals).text);
    return phrase(v, "%s (%s to %s)", lg_fixed(quartiles[1], decimals).text,
                  lg_fixed(quartiles[0], decimals).text, lg_fixed(quartiles[2], decimals).text);
}

static logit_status_t add_numbers(variable_t *v)
{
    const lg_description_t *all = &v->of[LG_WHOLE];
    const char *cells[N_CELLS] = {0}, *unit = lg_unit_of(v->baseline->codebook, v->name);
    const bool by_median = suits_median(v, all);
    const double range = all->quartiles[2] - all->quartiles[0];
    const int decimals = !by_median           ? decimals_for(all->sd)
                         : all->whole_numbers ? 0
                                              : decimals_for(range > 0 ? range : all->sd);
    for (int g = 0; g < LG_N_GROUPS; g++) {
        const lg_description_t *own = &v->of[g];
        double numbers[N_NUMBERS] = {own->observed.people, NAN, NAN, own->mean, own->sd};
        cells[g] = DASH;
        if (v->blank[g]) continue;
        memcpy(numbers + QUARTILES, own->quartiles, sizeof own->quartiles);
        const char *median = describe_median(v, g, decimals, numbers + QUARTILES);
        v->baseline->withheld |= by_median && isnan(numbers[QUARTILES]);
        cells[g] = by_median ? median
                             : phrase(v, "%s (%s)", lg_fixed(own->mean, decimals).text,
                                      lg_fixed(own->sd, decimals).text);
        if (lg_is_under(v->baseline->min_count, own->missing)) numbers[OBSERVED] = NAN;
        LG_CHECK(record(v, NULL, g, numbers));
    }
    LG_CHECK(find_differences(v, cells));
    return add_row(v->baseline,
                   phrase(v, "%s%s%s%s, %s", lg_label_of(v->baseline->codebook, v->name),
                          unit ? " (" : "", unit ? unit : "", unit ? ")" : "",
                          by_median ? "median (quartiles)" : "mean (SD)"),
                   cells);
}

typedef struct {
    const char *name;
    lg_headcount_t counts[LG_N_GROUPS];
    bool withheld[LG_N_GROUPS];
} level_t;

/* Many rare levels are likely to be people, so they go unnamed. So does one that only a few of
 * those outside have. Returns how many are listed. */
static int64_t list_levels(const variable_t *v, level_t *listed, int64_t *n_others)
{
    const lg_description_t *all = &v->of[LG_WHOLE];
    const double least = v->baseline->min_count;
    int64_t count = 0, n_rare = 0;
    for (int64_t k = 0; k < all->n_levels; k++) n_rare += lg_is_under(least, all->counts[k]);
    for (int64_t k = 0; k < all->n_levels; k++) {
        const bool present = all->counts[k].people > 0;
        if (count == MOST_LEVELS ||
            (n_rare > MOST_RARE_LEVELS && lg_is_under(least, all->counts[k]))) {
            *n_others += present;
            continue;
        }
        level_t *level = &listed[count];
        level->name = all->levels[k];
        for (int g = 0; g < LG_N_GROUPS; g++)
            level->counts[g] = lg_count_at(&v->of[g], level->name);
        const lg_headcount_t outside = level->counts[LG_OUTSIDE];
        count += present || (outside.people > 0 && !lg_is_under(least, outside));
    }
    return count;
}

/* Of a row or column of counts with just one withheld, withholds another: a level or group that has
 * some withheld already if it can, and otherwise the smallest. Returns whether it did. */
static bool withhold_partner(int count, bool *const *withheld, const double *people,
                             const bool *preferred)
{
    int n_withheld = 0, best = -1;
    for (int k = 0; k < count; k++) {
        n_withheld += *withheld[k];
        if (*withheld[k] || people[k] == 0) continue;
        if (best < 0 || preferred[k] > preferred[best] ||
            (preferred[k] == preferred[best] && people[k] < people[best]))
            best = k;
    }
    if (n_withheld != 1 || best < 0) return false;
    return *withheld[best] = true;
}

/* The only count withheld in a row or column would be its total less the others. */
static void withhold_levels(variable_t *v, int count, level_t *levels)
{
    bool *cells[MOST_LEVELS], in_level[MOST_LEVELS] = {0}, in_group[LG_N_GROUPS] = {0};
    double people[MOST_LEVELS];
    for (int k = 0; k < count; k++)
        for (int g = 0; g < LG_N_GROUPS; g++)
            levels[k].withheld[g] = lg_group_exists(&v->baseline->groups[g]) &&
                                    is_withheld(v->baseline, levels[k].counts, g);
    for (bool more = true; more;) {
        more = false;
        for (int k = 0; k < count; k++)
            for (int g = 0; g < LG_N_GROUPS; g++)
                in_level[k] |= levels[k].withheld[g], in_group[g] |= levels[k].withheld[g];
        for (int g = 0; g < LG_N_GROUPS && !more; g++) {
            for (int k = 0; k < count; k++)
                cells[k] = &levels[k].withheld[g], people[k] = levels[k].counts[g].people;
            more = withhold_partner(count, cells, people, in_level);
        }
        for (int k = 0; k < count && !more && v->baseline->n_parts; k++) {
            for (int g = 0; g <= LG_WHOLE; g++)
                cells[g] = &levels[k].withheld[g], people[g] = levels[k].counts[g].people;
            more = withhold_partner(LG_WHOLE + 1, cells, people, in_group);
        }
    }
    for (int g = 0; g < LG_N_GROUPS; g++)
        v->withheld |= in_group[g] && !v->blank[g] && count <= MOST_RARE_LEVELS;
}

static logit_status_t add_levels(variable_t *v)
{
    const char *cells[N_CELLS] = {0};
    level_t *levels;
    int64_t n_others = 0;
    LG_CHECK(LG_TAKE(&v->arena, levels, MOST_LEVELS));
    const int64_t count = list_levels(v, levels, &n_others);
    withhold_levels(v, (int)count, levels);
    LG_CHECK(find_differences(v, cells));
    LG_CHECK(add_row(v->baseline,
                     phrase(v, "%s, n (%%)", lg_label_of(v->baseline->codebook, v->name)), cells));
    for (const level_t *level = levels; level < levels + count; level++)
        LG_CHECK(add_counts(v, level->name, level->counts, level->withheld));
    if (!n_others) return LOGIT_OK;
    return add_row(v->baseline, phrase(v, "  %lld more levels", (long long)n_others), NULL);
}

/* The whole comes first, as it takes longest. */
static logit_status_t describe_in_group(void *context, int64_t task, int worker)
{
    (void)worker;
    variable_t *v = context;
    const int64_t g = (LG_WHOLE + task) % LG_N_GROUPS;
    return lg_describe_column(&v->baseline->groups[g], v->name, v->by_level, &v->arena, &v->of[g]);
}

logit_status_t lg_baseline_add(lg_baseline_t *baseline, const char *name, bool by_level)
{
    logit_status_t status = LOGIT_OK;
    variable_t v = {baseline, name, by_level};
    lg_headcount_t observed[LG_N_GROUPS];
    const double cost = NS_PER_ROW * (double)baseline->groups[LG_WHOLE].rows.data->x.n;
    const int workers = by_level || !baseline->pool ? 1 : lg_pool_workers(baseline->pool, cost);
    LG_TRY(lg_parallel_for(baseline->pool, workers, LG_N_GROUPS, describe_in_group, &v));
    for (int g = 0; g < LG_N_GROUPS; g++) observed[g] = v.of[g].observed;
    for (int g = 0; g < LG_N_GROUPS; g++) {
        v.blank[g] =
            baseline->groups[g].hidden || !observed[g].people || is_withheld(baseline, observed, g);
        baseline->withheld |= v.blank[g] && observed[g].people > 0;
    }
    LG_TRY(by_level ? add_levels(&v) : add_numbers(&v));
    LG_TRY(add_missing(&v));
    status = LG_GOT(!v.failure.failed);
done:
    lg_arena_free(&v.arena);
    return status;
}

static logit_status_t add_sizes(variable_t *v, bool of_clusters)
{
    lg_baseline_t *baseline = v->baseline;
    const bool clustered = baseline->groups[LG_WHOLE].rows.data->clusters;
    const char *cells[N_CELLS] = {0};
    if (of_clusters && !clustered) return LOGIT_OK;
    lg_headcount_t counts[LG_N_GROUPS];
    for (int g = 0; g < LG_N_GROUPS; g++) counts[g] = baseline->groups[g].count;
    for (int g = 0; g < LG_N_GROUPS; g++) {
        if (!lg_group_exists(&baseline->groups[g])) continue;
        cells[g] = is_withheld(baseline, counts, g)
                       ? mark_for(v, counts, g)
                       : phrase(v, "%s",
                                lg_count(of_clusters ? counts[g].clusters : counts[g].people).text);
    }
    return add_row(baseline,
                   of_clusters ? "Clusters"
                   : clustered ? "Observations"
                               : "People",
                   cells);
}

logit_status_t lg_baseline_start(lg_baseline_t *baseline)
{
    static const lg_column_t statistics[] = {
        {"variable", LOGIT_TEXT}, {"level", LOGIT_TEXT},   {"group", LOGIT_TEXT},
        {"n", LOGIT_DOUBLE},      {"count", LOGIT_DOUBLE}, {"share", LOGIT_DOUBLE},
        {"mean", LOGIT_DOUBLE},   {"sd", LOGIT_DOUBLE},    {"q1", LOGIT_DOUBLE},
        {"median", LOGIT_DOUBLE}, {"q3", LOGIT_DOUBLE}};
    static const lg_column_t differences[] = {
        {"variable", LOGIT_TEXT}, {"smd", LOGIT_DOUBLE}, {"smd_outside", LOGIT_DOUBLE}};
    lg_column_t columns[N_CELLS] = {{"Characteristic", LOGIT_TEXT}};
    logit_status_t status = LOGIT_OK;
    variable_t v = {baseline};
    int count = 1;
    for (int g = 0; g < LG_N_GROUPS; g++) {
        if (!lg_group_exists(&baseline->groups[g])) continue;
        columns[count++] =
            (lg_column_t){baseline->groups[g].heading, LOGIT_TEXT, .style = LG_FIGURES};
        baseline->n_parts += g < LG_WHOLE;
    }
    const bool both = baseline->n_parts > 1 && has_outside(baseline);
    if (baseline->n_parts > 1)
        columns[count++] = (lg_column_t){"SMD", LOGIT_TEXT, .style = LG_FIGURES};
    if (has_outside(baseline))
        columns[count++] = (lg_column_t){
            both ? phrase(&v, "SMD, %s", baseline->groups[LG_OUTSIDE].heading) : "SMD", LOGIT_TEXT,
            .style = LG_FIGURES};
    LG_TRY(lg_result_new(&baseline->result));
    baseline->statistics = lg_result_new_table(baseline->result, "statistics", LOGIT_ROWS,
                                               LG_COUNT(statistics), statistics, 0);
    baseline->differences =
        lg_result_new_table(baseline->result, "differences", LOGIT_KEYED,
                            LG_COUNT(differences) - !has_outside(baseline), differences, 0);
    baseline->shown =
        lg_result_new_table(baseline->result, "table1", LOGIT_ROWS, count, columns, 0);
    LG_TRY(baseline->result->status);
    LG_TRY(add_sizes(&v, false));
    LG_TRY(add_sizes(&v, true));
    status = LG_GOT(!v.failure.failed);
done:
    lg_arena_free(&v.arena);
    return status;
}

void lg_baseline_finish(const lg_baseline_t *baseline)
{
    const lg_counted_rows_t *rows = &baseline->groups[LG_WHOLE].rows;
    logit_result_t *result = baseline->result;
    lg_result_show(result, NULL, NULL);
    lg_result_say(result, "Percentages of levels are of those who have a value.");
    if (baseline->n_parts > 1 || has_outside(baseline))
        lg_result_say(result, "SMD is the standardised mean difference%s; under 0.1 is slight.",
                      baseline->n_parts > 2 ? ", averaged over the pairs of groups" : "");
    if (rows->weight_kind == LG_SAMPLING && rows->data->weights)
        lg_result_say(result, "Counts are of the sample. All other figures are weighted.");
    if (baseline->withheld)
        lg_result_note(
            result, "A dash, or a median alone, withholds what would tell of fewer than %s %s.",
            lg_count(baseline->min_count).text, rows->data->clusters ? "clusters" : "people");
}
