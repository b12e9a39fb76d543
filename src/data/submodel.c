#include "data/submodel.h"

#include "data/model_matrix.h"

static logit_status_t is_predictor(const logit_dataset_t *data, const lg_series_t *wanted,
                                   bool *out)
{
    const lg_formula_t *formula = &data->design->formula;
    const lg_series_t *series;
    *out = false;
    for (int64_t k = 0; k < formula->n_names; k++) {
        LG_CHECK(lg_frame_find(data->frame, formula->names[k].text, &series));
        *out |= formula->names[k].in_predictors && series == wanted;
    }
    return LOGIT_OK;
}

/* The predictors that were left out now only help to impute. */
static logit_status_t make_auxiliary(lg_submodel_t *submodel)
{
    lg_imputation_t *imputation = &submodel->data.imputation;
    lg_source_column_t *columns;
    LG_CHECK(LG_TAKE_COPY(&submodel->columns->arena, columns, imputation->columns,
                          imputation->n_columns));
    for (lg_source_column_t *c = columns; c < columns + imputation->n_columns; c++) {
        if (!c->is_predictor) continue;
        LG_CHECK(is_predictor(&submodel->data, c->series, &c->is_predictor));
        c->is_auxiliary = !c->is_predictor;
    }
    imputation->columns = columns;
    imputation->built = NULL;
    imputation->n_incomplete_rows = 0;
    for (int64_t i = 0; i < submodel->data.x.n; i++)
        imputation->n_incomplete_rows += lg_misses_predictor(imputation, i);
    return LOGIT_OK;
}

logit_status_t lg_submodel_new(const logit_dataset_t *whole, const bool *kept,
                               lg_thread_pool_t *pool, lg_submodel_t *out)
{
    logit_status_t status = LOGIT_OK;
    lg_design_t *design = NULL;
    lg_complete_cases_t cases = {0};
    LG_TRY(lg_design_with_terms(whole->design, kept, &design));
    LG_TRY(lg_cases_start(design, whole->frame, false, &cases));
    cases.n = whole->x.n;
    cases.index = (int64_t *)whole->frame_rows;
    LG_TRY((whole->imputation.count ? lg_design_blank_matrix
                                    : lg_design_matrix)(design, &cases, NULL, pool, &out->columns));
    out->data = *whole;
    out->data.x = out->columns->x;
    out->data.names = out->columns->names;
    out->data.design = out->columns->design;
    if (whole->imputation.count) LG_TRY(make_auxiliary(out));
done:
    lg_arena_free(&cases.arena);
    lg_design_release(design);
    return status;
}
