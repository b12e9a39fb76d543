#include "infer/grid.h"

#include "infer/copies.h"
#include "infer/settings.h"
#include "math/linalg.h"
#include "math/sort.h"

/* The default grid leaves out this share of the rows at each end. */
static const double TAIL = 0.01;

/* The value that has this much weight before it, going from `start` by `step`. */
static double value_after(const lg_sorted_t *sorted, double weight, int64_t start, int64_t step)
{
    double seen = 0;
    while ((seen += sorted->weights ? sorted->weights[start] : 1) <= weight) start += step;
    return sorted->values[start];
}

/* Every value that occurs, if they are few; otherwise equal steps. */
static logit_status_t make_grid(lg_infer_context_t *context, const double *values,
                                lg_grid_t *points)
{
    const lg_rows_t *rows = &context->rows;
    lg_sorted_t sorted;
    double *grid = points->grid;
    if (!lg_all_finite(rows->n, values))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "the variable misses values, so give option 'grid'");
    LG_CHECK(lg_sort_values(rows->n, values, rows->outcomes.weights, &context->arena, &sorted));
    points->numbers = grid;
    points->median = value_after(&sorted, rows->tally.observations / 2, 0, 1);
    for (int64_t i = 0; i < sorted.n && points->count <= LG_GRID_POINTS; i++)
        if (!i || sorted.values[i] != sorted.values[i - 1])
            grid[points->count++] = sorted.values[i];
    if (points->count <= LG_GRID_POINTS) return LOGIT_OK;
    const double low = value_after(&sorted, TAIL * rows->tally.observations, 0, 1);
    const double high = value_after(&sorted, TAIL * rows->tally.observations, sorted.n - 1, -1);
    points->count = low < high ? LG_GRID_POINTS : 1;
    for (int m = 0; m < LG_GRID_POINTS; m++)
        grid[m] = low + (high - low) * m / (LG_GRID_POINTS - 1);
    return LOGIT_OK;
}

logit_status_t lg_observed_series(lg_counterfactual_t *counterfactual, int64_t name,
                                  logit_frame_t *frame, const lg_series_t **out)
{
    const lg_node_t node = {LG_NODE_NAME, .slot = name};
    lg_scope_t scope;
    LG_CHECK(lg_counterfactual_bind(counterfactual, &node, frame, &scope));
    *out = scope.series[name];
    return LOGIT_OK;
}

static logit_status_t take_observed_points(lg_infer_context_t *context, int64_t name,
                                           lg_grid_t *points)
{
    LG_SCOPED_COUNTERFACTUAL(counterfactual);
    logit_frame_t frame;
    const lg_series_t *series;
    LG_CHECK(lg_counterfactual_start(context, context->rows.n, 0, NULL, &counterfactual));
    LG_CHECK(lg_observed_series(&counterfactual, name, &frame, &series));
    points->texts = series->factor.levels;
    points->count = series->factor.n_levels;
    if (series->numbers) LG_CHECK(make_grid(context, series->numbers, points));
    return LOGIT_OK;
}

static logit_status_t choose_points(lg_infer_context_t *context, void *arg)
{
    lg_grid_t *points = arg;
    lg_setting_pair_t pair;
    LG_CHECK(lg_need_rows(context, "a curve"));
    LG_CHECK(lg_read_pair(context, points->option, points->name, &pair));
    const lg_levels_t *levels = lg_levels_of_name(context->design, pair.to->name);
    if (!levels) return take_observed_points(context, pair.to->name, points);
    points->texts = levels->names;
    points->count = levels->count;
    return LOGIT_OK;
}

logit_status_t lg_observe_grid(lg_infer_context_t *context, lg_option_t option, lg_grid_t *out)
{
    *out = (lg_grid_t){option, lg_option_text(context->options, option), .median = NAN};
    return lg_in_first_copy(context, "a curve", choose_points, out);
}

logit_status_t lg_choose_grid(lg_infer_context_t *context, lg_option_t option, lg_grid_t *out)
{
    *out = (lg_grid_t){option, lg_option_text(context->options, option), .median = NAN};
    out->count = lg_option_numbers(context->options, LG_OPT_grid, &out->numbers);
    return out->count ? LOGIT_OK : lg_observe_grid(context, option, out);
}
