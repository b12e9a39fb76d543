/* How one person's risk varies among the replicates' models. */
#include "base/options.h"
#include "eval/order.h"
#include "resample/bootstrap.h"

enum { MOST_PROBES = 200 };

/* At evenly spaced quantiles of the risks, and each from a unit of its own. */
logit_status_t lg_choose_probes(lg_validation_t *validation)
{
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    const lg_cell_predictions_t *whole = &validation->predictions;
    LG_SCOPED_ARENA(arena);
    lg_groups_t order;
    bool *taken;
    double below = 0;
    if (!lg_option_flag(validation->options, LG_OPT_curves)) return LOGIT_OK;
    LG_CHECK(LG_TAKE(&validation->arena, validation->probes, MOST_PROBES));
    LG_CHECK(LG_TAKE_ZEROED(&arena, taken, subjects->units.count));
    LG_CHECK(lg_order_rows(&whole->ranking, subjects->n_cells, whole->steps, &arena, &order));
    for (int64_t at = subjects->n_cells - 1, next = 0; at >= 0 && next < MOST_PROBES; at--) {
        const int32_t cell = order.items[at];
        const double reached = (below += subjects->weights[cell]) / subjects->total * MOST_PROBES;
        if (reached < (double)next + 0.5 || subjects->weights[cell] == 0) continue;
        if (subjects->units.of && taken[subjects->units.of[cell]]) continue;
        if (subjects->units.of) taken[subjects->units.of[cell]] = true;
        validation->probes[validation->n_probes++] = cell;
        next = (int64_t)(reached + 0.5);
    }
    return LOGIT_OK;
}

void lg_keep_probes(const lg_validation_t *validation, const double *risks,
                    lg_bootstrap_estimates_t *kept)
{
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    double sum = 0;
    for (int64_t k = 0; k < validation->n_probes; k++)
        kept->probe_risks[k] = risks[validation->probes[k]];
    for (int64_t c = 0; c < subjects->n_cells; c++)
        if (subjects->weights[c] > 0)
            sum += subjects->weights[c] * fabs(risks[c] - validation->predictions.risks[c]);
    kept->mean_shift = sum / subjects->total;
}

logit_status_t lg_add_instability(const lg_validation_t *validation, logit_result_t *result)
{
    static const lg_column_t columns[] = {
        {"predicted", LOGIT_DOUBLE}, {"low", LOGIT_DOUBLE}, {"high", LOGIT_DOUBLE}};
    const int64_t count = validation->loop.count;
    const double level = lg_option_number(validation->options, LG_OPT_level);
    lg_field_t shift = {{"mean_risk_shift", LOGIT_DOUBLE}};
    LG_SCOPED_ARENA(arena);
    double *risks;
    if (!validation->n_probes) return LOGIT_OK;
    LG_CHECK(LG_TAKE(&arena, risks, count));
    logit_table_t *table = lg_result_new_table(result, "instability", LOGIT_ROWS, LG_COUNT(columns),
                                               columns, validation->n_probes);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < validation->n_probes; k++) {
        double row[3] = {validation->predictions.risks[validation->probes[k]]};
        for (int64_t b = 0; b < count; b++) risks[b] = validation->estimates[b].probe_risks[k];
        LG_CHECK(lg_percentiles(count, risks, level, &row[1], &row[2]));
        lg_set_cells(table, k, 0, LG_COUNT(row), row);
    }
    for (int64_t b = 0; b < count; b++)
        if (!isnan(validation->estimates[b].mean_shift))
            shift.number +=
                validation->estimates[b].mean_shift / (double)(count - validation->loop.n_failed);
    lg_result_add_fields(result, "stability", LOGIT_FIELDS, 1, &shift);
    lg_result_say(result,
                  "A replicate's model moves a person's risk by %.1f percentage points on average.",
                  100 * shift.number);
    return LOGIT_OK;
}
