/* A measure's optimism over the replicates, and the interval of its corrected value. */
#include "base/options.h"
#include "math/distributions.h"
#include "resample/bootstrap.h"

lg_optimism_t lg_optimism(const lg_validation_t *validation, int64_t measure)
{
    const lg_bootstrap_estimates_t *first = validation->estimates,
                                   *end = first + validation->loop.count;
    double count = 0, training = 0, test = 0, squares = 0;
    for (const lg_bootstrap_estimates_t *r = first; r < end; r++) {
        if (isnan(r->training[measure] - r->test[measure])) continue;
        count++;
        training += r->training[measure];
        test += r->test[measure];
    }
    const double apparent = validation->apparent[measure], optimism = (training - test) / count;
    for (const lg_bootstrap_estimates_t *r = first; r < end; r++) {
        const double gap = r->training[measure] - r->test[measure] - optimism;
        if (!isnan(gap)) squares += gap * gap;
    }
    const double mc_error = count > 1 ? sqrt(squares / (count * (count - 1))) : NAN;
    return (lg_optimism_t){
        apparent, training / count, test / count, optimism, apparent - optimism, mc_error, count};
}

/* The replicates' variance has the divisor G, where G units call for t limits and the divisor G - 1
 * (Hesterberg 2015). A survey's replicates have the right divisor, and lose a degree of freedom to
 * each stratum. */
double lg_widening_for_units(const lg_validation_t *validation)
{
    const double level = lg_option_number(validation->options, LG_OPT_level);
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    const bool survey = subjects->data->survey;
    const double units = (double)subjects->n_drawn;
    const double df = units - (survey ? validation->procedure.model->method.n_strata : 1);
    if (!subjects->units.of) return 1;
    return lg_t_critical(level, df) / lg_normal_critical(level) * (survey ? 1 : sqrt(units / df));
}

/*
 * A replicate's optimism is to its model what the unknown error of the apparent value is to ours,
 * so their spread is that of the corrected value. The mean optimism is itself wrong by a share of
 * its size, since the replicates come from a population with the sample's chance associations. That
 * share is taken as a half, which keeps the level in simulations of overfitted models.
 */
static lg_interval_t interval_on_scale(const lg_validation_t *validation, int64_t measure,
                                       double (*scale)(double), double (*inverse)(double))
{
    static const double SHARE = 0.5;
    const double corrected = lg_optimism(validation, measure).corrected;
    double count = 0, mean = 0, squares = 0;
    for (int64_t b = 0; b < validation->loop.count; b++) {
        const lg_bootstrap_estimates_t *own = &validation->estimates[b];
        const double gap = scale(own->training[measure]) - scale(own->test[measure]);
        if (!isfinite(gap)) continue;
        const double step = gap - mean;
        mean += step / ++count;
        squares += step * (gap - mean);
    }
    const double level = lg_option_number(validation->options, LG_OPT_level);
    const double margin = lg_t_critical(level, count - 1) * lg_widening_for_units(validation) *
                          hypot(sqrt(squares / (count - 1)), SHARE * mean);
    return (lg_interval_t){corrected, inverse(scale(corrected) - margin),
                           inverse(scale(corrected) + margin)};
}

lg_interval_t lg_corrected_interval(const lg_validation_t *validation, int64_t measure)
{
    const logit_model_t *model = validation->procedure.model;
    const lg_interval_t none = {lg_optimism(validation, measure).corrected, NAN, NAN};
    if (model->conditional || model->outcome_kind) return none;
    if (measure == LG_BOOT_AUC) return interval_on_scale(validation, measure, lg_logit, lg_sigmoid);
    if (measure == LG_BOOT_BRIER) return interval_on_scale(validation, measure, log, exp);
    if (measure != LG_BOOT_SLOPE) return none;
    lg_interval_t slope = interval_on_scale(validation, measure, lg_identity, lg_identity);
    /* Risks that may be no better than chance may have a slope of 0. */
    if (lg_corrected_interval(validation, LG_BOOT_AUC).low <= 0.5 && slope.low > 0) slope.low = 0;
    return slope;
}
