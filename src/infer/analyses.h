/* Each analysis adds its parts, as liblogit/infer.h lists them, to a result. */
#ifndef LG_INFER_ANALYSES_H
#define LG_INFER_ANALYSES_H

#include "infer/context.h"

typedef logit_status_t lg_analysis_t(lg_infer_context_t *context, logit_result_t *result);

lg_analysis_t lg_add_anova, lg_add_against, lg_add_wald, lg_add_joint, lg_add_contrasts,
    lg_add_risk_differences, lg_add_risk_curve, lg_add_margins, lg_add_vif, lg_add_importance,
    lg_add_proportional_odds, lg_add_ratio_curve, lg_add_reri;

logit_status_t lg_add_nested(lg_infer_context_t *context, const logit_dataset_t *smaller,
                             logit_result_t *result);

logit_status_t lg_diagnose(lg_infer_context_t *context, logit_table_t **out);

#endif
