#include "data/sampling_design.h"

#include "data/frame/weights.h"
#include "data/groups.h"
#include "math/linalg.h"

#include <string.h>

/* A stratum is whole if less than this share of it was left, as in R's survey package. */
static const double WHOLE = 1e-7;

static bool is_lonely(const lg_stratum_t *stratum)
{
    return stratum->n_units == 1 && stratum->fraction < 1;
}

logit_status_t lg_check_sampling_options(const logit_options_t *options)
{
    const char *const *names;
    if (lg_option_names(options, LG_OPT_strata, &names) > 1)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "a survey's option 'strata' names one column");
    if (lg_states_design(options) && lg_option_is(options, LG_OPT_weight_kind, "frequency"))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "strata, a population correction or a domain make the weights sampling "
                       "weights; drop option 'weight_kind'");
    if (lg_states_design(options) && lg_option_is_set(options, LG_OPT_subset))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "a survey's other rows must stay in its design, so give the test as option "
                       "'domain', in place of option 'subset'");
    return lg_option_needs(options, LG_OPT_lonely_psu, lg_option_is_set(options, LG_OPT_strata),
                           "option 'strata'");
}

typedef struct {
    const logit_frame_t *frame;
    const logit_options_t *options;
    lg_sampled_rows_t rows;
    lg_arena_t *arena, *scratch;
    const char *const *names; /* of the strata, or NULL */
    lg_stratum_t *strata;
    lg_sampling_design_t *design;
} reader_t;

/* No codes if the option is not set. */
static logit_status_t read_factor(const reader_t *reader, lg_option_t option, lg_factor_t *out)
{
    const char *name = lg_option_text(reader->options, option);
    const lg_series_t *series;
    *out = (lg_factor_t){.n_levels = 1};
    if (!name) return LOGIT_OK;
    LG_CHECK(lg_frame_find(reader->frame, name, &series));
    return lg_series_factor(reader->frame, series, reader->scratch, out);
}

static logit_status_t place_rows(reader_t *reader)
{
    const int64_t n = reader->frame->n_rows;
    lg_sampling_design_t *design = reader->design;
    lg_factor_t strata, clusters;
    int32_t *stratum_of, *cluster_of;
    int64_t *pairs, n_pairs;
    LG_CHECK(read_factor(reader, LG_OPT_strata, &strata));
    LG_CHECK(read_factor(reader, LG_OPT_cluster, &clusters));
    LG_CHECK(LG_TAKE(reader->arena, stratum_of, n));
    for (int64_t i = 0; i < n; i++) {
        stratum_of[i] = strata.codes ? strata.codes[i] : 0;
        if (clusters.codes && clusters.codes[i] < 0) stratum_of[i] = -1;
    }
    design->n_strata = strata.n_levels, design->stratum_of = stratum_of;
    reader->names = strata.levels;
    if (!clusters.codes) return LOGIT_OK;
    LG_CHECK(LG_TAKE(reader->scratch, pairs, n));
    LG_CHECK(LG_TAKE(reader->arena, cluster_of, n));
    for (int64_t i = 0; i < n; i++)
        pairs[i] = stratum_of[i] < 0 ? -1 : stratum_of[i] * clusters.n_levels + clusters.codes[i];
    LG_CHECK(lg_number_labels(n, pairs, cluster_of, &n_pairs));
    for (int64_t i = 0; i < n; i++)
        if (stratum_of[i] < 0) cluster_of[i] = -1;
    design->cluster_of = cluster_of;
    return LOGIT_OK;
}

static bool was_drawn(const reader_t *reader, int64_t i)
{
    return reader->design->stratum_of[i] >= 0 && (!reader->rows.drawn || reader->rows.drawn[i]);
}

static logit_status_t count_units(reader_t *reader)
{
    lg_sampling_design_t *design = reader->design;
    bool *seen;
    LG_CHECK(LG_TAKE_ZEROED(reader->arena, reader->strata, design->n_strata));
    LG_CHECK(LG_TAKE_ZEROED(reader->scratch, seen, reader->frame->n_rows));
    for (int64_t i = 0; i < reader->frame->n_rows; i++) {
        if (!was_drawn(reader, i)) continue;
        const int64_t unit = design->cluster_of ? design->cluster_of[i] : i;
        reader->strata[design->stratum_of[i]].n_units += !seen[unit];
        seen[unit] = true;
    }
    design->strata = reader->strata;
    return LOGIT_OK;
}

/* As in R's survey package, the values are population sizes if any is above 1. */
static logit_status_t read_fractions(const reader_t *reader, const lg_series_t *series)
{
    const lg_sampling_design_t *design = reader->design;
    const logit_frame_t *frame = reader->frame;
    const double *values;
    double *given;
    bool are_sizes = false;
    LG_CHECK(lg_series_numbers(frame, series, &values));
    LG_CHECK(LG_TAKE_ZEROED(reader->scratch, given, design->n_strata));
    for (int64_t i = 0; i < frame->n_rows; i++) are_sizes |= was_drawn(reader, i) && values[i] > 1;
    for (int64_t i = 0; i < frame->n_rows; i++) {
        if (!was_drawn(reader, i)) continue;
        const int32_t h = design->stratum_of[i];
        const double n_units = (double)reader->strata[h].n_units;
        if (!(values[i] > 0))
            return lg_fail_at(frame, series, i,
                              "option 'fpc' needs a population size or a sampling fraction above 0 "
                              "in every row");
        if (given[h] != 0 && values[i] != given[h])
            return lg_fail_at(frame, series, i,
                              "it is %.15g, but %.15g in an earlier row; option 'fpc' needs one "
                              "value for each stratum",
                              values[i], given[h]);
        const double fraction = are_sizes ? n_units / values[i] : values[i];
        if (fraction > 1 + WHOLE)
            return lg_fail_at(frame, series, i,
                              "a population of %.15g is smaller than its sample of %.0f %s",
                              values[i], n_units, design->cluster_of ? "clusters" : "rows");
        given[h] = values[i];
        reader->strata[h].fraction = fraction > 1 - WHOLE ? 1 : fraction;
    }
    return LOGIT_OK;
}

static logit_status_t read_correction(const reader_t *reader)
{
    lg_sampling_design_t *design = reader->design;
    const char *name = lg_option_text(reader->options, LG_OPT_fpc);
    const lg_series_t *series;
    double *weights;
    if (!name) return LOGIT_OK;
    LG_CHECK(lg_frame_find(reader->frame, name, &series));
    LG_CHECK(read_fractions(reader, series));
    if (lg_option_is_set(reader->options, LG_OPT_weights)) return LOGIT_OK;
    LG_CHECK(LG_TAKE_ZEROED(reader->arena, weights, reader->frame->n_rows));
    for (int64_t i = 0; i < reader->frame->n_rows; i++)
        if (design->stratum_of[i] >= 0)
            weights[i] = 1 / design->strata[design->stratum_of[i]].fraction;
    design->weights = weights;
    return LOGIT_OK;
}

/* A stratum that has one unit only within a domain is not lonely: its others have totals of 0. */
static logit_status_t check_lonely(const reader_t *reader)
{
    const lg_sampling_design_t *design = reader->design;
    const char *unit = design->cluster_of ? "cluster" : "row";
    int32_t lonely = -1;
    bool has_others = false;
    for (int64_t i = 0; i < reader->frame->n_rows; i++) {
        const int32_t h = design->stratum_of[i];
        if (h < 0 || (reader->rows.used && !reader->rows.used[i])) continue;
        has_others |= !is_lonely(&design->strata[h]);
        if (lonely < 0 && is_lonely(&design->strata[h])) lonely = h;
    }
    if (lonely < 0) return LOGIT_OK;
    if (!reader->names)
        return lg_fail(LOGIT_ERR_BAD_VALUE, "the sample is one %s, which gives no variance", unit);
    if (!has_others && design->lonely != LG_LONELY_ADJUST)
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       "every stratum has only one %s, which gives no variance; merge the strata "
                       "in pairs",
                       unit);
    if (design->lonely) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "stratum '%.100s' has only one %s, which gives no variance; merge it with a "
                   "similar one, or set option 'lonely_psu' to certainty, adjust or average",
                   reader->names[lonely], unit);
}

logit_status_t lg_read_sampling_design(const logit_frame_t *frame, const logit_options_t *options,
                                       lg_sampled_rows_t rows, lg_arena_t *arena,
                                       const lg_sampling_design_t **out)
{
    static const char *const remedies[] = {NULL, "certainty", "adjust", "average"};
    LG_SCOPED_ARENA(scratch);
    reader_t reader = {frame, options, rows, arena, &scratch};
    LG_CHECK(LG_TAKE_ZEROED(arena, reader.design, 1));
    for (lg_lonely_t remedy = LG_LONELY_CERTAINTY; remedy <= LG_LONELY_AVERAGE; remedy++)
        if (lg_option_is(options, LG_OPT_lonely_psu, remedies[remedy]))
            reader.design->lonely = remedy;
    if (rows.in_domain)
        LG_CHECK(LG_TAKE_COPY(arena, reader.design->in_domain, rows.in_domain, frame->n_rows));
    LG_CHECK(place_rows(&reader));
    LG_CHECK(count_units(&reader));
    LG_CHECK(read_correction(&reader));
    *out = reader.design;
    return check_lonely(&reader);
}

/* A stratum of n units adds (1 - f) n / (n - 1) times the sum of (z - mean)(z - mean)' (Cochran
 * 1977, section 5.3). Only m of them are listed, with the sum S. Taking a S from each of those,
 * where 2 a - m a^2 = 1 / n, gives the same sum of products without visiting the others. */
int64_t lg_center_totals(const lg_sampling_design_t *design, lg_unit_totals_t totals, double *room)
{
    const int64_t width = totals.width;
    double *multipliers = room, *listed = room + design->n_strata,
           *sums = listed + design->n_strata;
    int64_t n_present = 0, n_lonely = 0;
    memset(room, 0, (size_t)lg_centering_room(design, width) * sizeof *room);
    for (int64_t u = 0; u < totals.count; u++) {
        const int32_t h = totals.strata[u];
        if (h < 0) continue;
        if (listed[h]++ == 0) n_present++, n_lonely += is_lonely(&design->strata[h]);
        lg_add_scaled(width, 1, totals.values + u * width, sums + h * width);
    }
    const double inflation = design->lonely == LG_LONELY_AVERAGE
                                 ? (double)n_present / (double)(n_present - n_lonely)
                                 : 1;
    for (int64_t u = 0; u < totals.count; u++) {
        const int32_t h = totals.strata[u];
        if (h < 0) continue;
        const double n = (double)design->strata[h].n_units;
        const double a = n > 1 ? 1 / (n + sqrt(n * (n - listed[h]))) : 0;
        const double spread = n > 1 ? n / (n - 1) : design->lonely == LG_LONELY_ADJUST;
        multipliers[h] = inflation * spread * (1 - design->strata[h].fraction);
        const double scale = sqrt(multipliers[h]);
        double *z = totals.values + u * width;
        for (int64_t j = 0; j < width; j++) z[j] = scale * (z[j] - a * sums[h * width + j]);
    }
    return n_present;
}
