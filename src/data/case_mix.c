#include "data/build.h"

#include "data/dataset.h"

enum { MOST_LEVELS = 100, MOST_COLUMNS = 1000, DIGITS = 6 };

const lg_marginal_summary_t *lg_find_marginal(const lg_case_mix_t *mix, const char *name)
{
    for (int64_t k = 0; k < mix->count; k++)
        if (mix->each[k].people > 0 && !strcmp(mix->each[k].name, name)) return &mix->each[k];
    return NULL;
}

/* So that the order of a sum leaves no trace in a model file. */
static double shortened(double value)
{
    char digits[LG_NUMBER_SIZE];
    lg_format(digits, sizeof digits, "%.*e", DIGITS - 1, value);
    return lg_strtod(digits, NULL);
}

/* The unit is 1, 2 or 5 times a power of ten, and from 1/25 to 1/10 of the range. Positive values
 * keep a positive end, as a logarithm needs. */
static void round_outward(lg_range_t range, lg_marginal_summary_t *out)
{
    const double span = range.high > range.low ? range.high - range.low : fmax(fabs(range.low), 1);
    const double decade = pow(10, floor(log10(span / 10))), ratio = span / 10 / decade;
    const double unit = decade * (ratio >= 5 ? 5 : ratio >= 2 ? 2 : 1);
    const double low = unit * floor(range.low / unit + 1e-9);
    out->low = low <= 0 && range.low > 0 ? pow(10, floor(log10(range.low))) : low;
    out->high = unit * ceil(range.high / unit - 1e-9);
    if (fabs(low) > 1e5 * unit) return;
    out->low = shortened(out->low), out->high = shortened(out->high);
}

/* The share of from 1 to 4 people is recorded as that of 2.5. The smallest larger one makes up the
 * difference, so that neither gives the count. */
static void blur_small_shares(int64_t count, double *shares, double people)
{
    static const double FEW = 4.5, RECORDED = 2.5;
    double *partner = NULL;
    for (double *share = shares; share < shares + count; share++)
        if (*share * people >= FEW && (!partner || *share < *partner)) partner = share;
    for (double *share = shares; partner && share < shares + count; share++) {
        if (share == partner || *share == 0 || *share * people >= FEW) continue;
        const double change = fmin(RECORDED / people - *share, *partner);
        *share += change, *partner -= change;
    }
}

typedef struct {
    const lg_design_t *design;
    const logit_dataset_t *data;
    const double *people, *weights; /* of each row; NULL for 1 */
} job_t;

static logit_status_t summarize_numbers(const job_t *job, const double *x, lg_arena_t *arena,
                                        lg_marginal_summary_t *out)
{
    const int64_t n = job->data->x.n;
    if (job->data->frame_rows) LG_CHECK(lg_gather_numbers(n, job->data->frame_rows, arena, &x));
    const lg_range_t range = lg_column()->range(n, x);
    const double centre = range.low / 2 + range.high / 2;
    const lg_power_sums_t sums = lg_column()->power_sums(n, x, job->weights, centre);
    double mean = sums.sum / sums.weight, variance = sums.squares / sums.weight - mean * mean;
    const double people = job->people == job->weights
                              ? sums.weight
                              : lg_column()->power_sums(n, x, job->people, centre).weight;
    if (!isfinite(variance) || !(people > 1)) return LOGIT_OK;
    const double half = range.high - centre;
    if (half > 0 && variance >= (1 - 1e-9) * (half * half - mean * mean)) { /* only two values */
        double shares[] = {0.5 - mean / half / 2, 0.5 + mean / half / 2};
        blur_small_shares(2, shares, people);
        mean = half * (shares[1] - *shares), variance = half * half - mean * mean;
    }
    out->people = people;
    out->mean = shortened(centre + mean);
    out->sd = shortened(sqrt(fmax(variance, 0) * people / (people - 1)));
    round_outward(range, out);
    return LOGIT_OK;
}

static logit_status_t summarize_levels(const job_t *job, const lg_series_t *series,
                                       const lg_levels_t *levels, lg_arena_t *arena,
                                       lg_marginal_summary_t *out)
{
    lg_factor_t factor;
    double *weights, *shares = (double *)out->shares, total = 0;
    LG_CHECK(lg_series_factor(job->data->frame, series, arena, &factor));
    LG_CHECK(LG_TAKE_ZEROED(arena, weights, factor.n_levels));
    for (int64_t i = 0; i < job->data->x.n; i++) {
        const int32_t code = factor.codes[lg_row_in_frame(job->data, i)];
        if (code < 0) continue;
        weights[code] += job->weights ? job->weights[i] : 1;
        out->people += job->people ? job->people[i] : 1;
    }
    for (int64_t k = 0; k < factor.n_levels; k++) total += weights[k];
    for (int64_t k = 0; k < levels->count; k++) {
        const int64_t code = lg_level_find(factor.n_levels, factor.levels, levels->names[k]);
        shares[k] = code < 0 ? 0 : weights[code] / total;
    }
    blur_small_shares(levels->count, shares, out->people);
    for (int64_t k = 0; k < levels->count; k++) shares[k] = shortened(shares[k]);
    return LOGIT_OK;
}

static logit_status_t summarize(void *context, int64_t name, int worker)
{
    (void)worker;
    const job_t *job = context;
    lg_marginal_summary_t *out = &job->design->case_mix.each[name];
    const lg_levels_t *levels = lg_levels_of_name(job->design, name);
    const lg_series_t *series;
    LG_SCOPED_ARENA(arena);
    if (!job->design->formula.names[name].in_predictors) return LOGIT_OK;
    LG_CHECK(lg_frame_find(job->data->frame, out->name, &series));
    if (out->shares) return summarize_levels(job, series, levels, &arena, out);
    return series->numbers && !levels ? summarize_numbers(job, series->numbers, &arena, out)
                                      : LOGIT_OK;
}

/* A row with a sampling weight is one person, or one for each trial. */
static logit_status_t count_people(job_t *job, lg_arena_t *arena)
{
    const logit_dataset_t *data = job->data;
    double *products;
    job->weights = data->weights ? data->weights : data->trials;
    if (data->weights && data->trials) {
        LG_CHECK(LG_TAKE(arena, products, data->x.n));
        for (int64_t i = 0; i < data->x.n; i++) products[i] = data->weights[i] * data->trials[i];
        job->weights = products;
    }
    job->people = job->design->weight_kind == LG_FREQUENCY ? job->weights : data->trials;
    return LOGIT_OK;
}

logit_status_t lg_learn_case_mix(lg_design_t *design, const logit_dataset_t *data,
                                 lg_thread_pool_t *pool)
{
    const int64_t count = design->formula.n_names;
    job_t job = {design, data};
    LG_SCOPED_ARENA(arena);
    if (count > MOST_COLUMNS) return LOGIT_OK;
    LG_CHECK(count_people(&job, &arena));
    LG_CHECK(LG_TAKE(&design->arena, design->case_mix.each, count));
    design->case_mix.count = count;
    for (int64_t k = 0; k < count; k++) {
        const lg_levels_t *levels = lg_levels_of_name(design, k);
        double *shares = NULL;
        if (levels && levels->count <= MOST_LEVELS)
            LG_CHECK(LG_TAKE(&design->arena, shares, levels->count));
        design->case_mix.each[k] =
            (lg_marginal_summary_t){design->formula.names[k].text, 0, NAN, NAN, NAN, NAN, shares};
    }
    const int workers = lg_pool_workers(pool, (double)count * (double)data->x.n);
    return lg_parallel_for(pool, workers, count, summarize, &job);
}
