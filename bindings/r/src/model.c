/* Making, reading and applying models and paths. A `source` is a frame or the path of a file. */
#include "glue.h"

#include <string.h>

SEXP r_fit(SEXP data, SEXP validation, SEXP options)
{
    SEXP out = begin(A_MODEL, R_NilValue);
    return finish(logit_fit_monitored(get(data, A_DATASET), get(validation, A_DATASET),
                                      get(options, OPTIONS), slot(out)),
                  options, out);
}

SEXP r_model_from_coefficients(SEXP coefficients, SEXP names)
{
    const R_xlen_t p = Rf_xlength(coefficients) - 1;
    SEXP out = begin(A_MODEL, R_NilValue);
    return finish(
        logit_model_from_coefficients(p, doubles(coefficients, p + 1), texts(names, p), slot(out)),
        R_NilValue, out);
}

SEXP r_model_load(SEXP path)
{
    SEXP out = begin(A_MODEL, R_NilValue);
    return finish(logit_model_load(file_name(path), slot(out)), R_NilValue, out);
}

SEXP r_model_set_codes(SEXP model, SEXP options)
{
    check(logit_model_set_codes(get(model, A_MODEL), get(options, OPTIONS)), options);
    return R_NilValue;
}

SEXP r_model_save(SEXP model, SEXP path)
{
    check(logit_model_save(get(model, A_MODEL), file_name(path)), R_NilValue);
    return R_NilValue;
}

SEXP r_write_file(SEXP path, SEXP contents)
{
    const bool is_raw = TYPEOF(contents) == RAWSXP;
    const char *bytes = is_raw ? (const char *)RAW(contents) : text(contents);
    const int64_t size = is_raw ? XLENGTH(contents) : bytes ? (int64_t)strlen(bytes) : 0;
    check(logit_write_file(file_name(path), bytes, size), R_NilValue);
    return R_NilValue;
}

SEXP r_model_export(SEXP model, SEXP options)
{
    int64_t size;
    SEXP handle = begin(A_TEXT, R_NilValue);
    check(logit_model_export(get(model, A_MODEL), get(options, OPTIONS), slot(handle), &size),
          options);
    SEXP out = Rf_allocVector(RAWSXP, size);
    memcpy(RAW(out), get(handle, A_TEXT), (size_t)size);
    r_release(handle);
    UNPROTECT(1);
    return out;
}

/* `data` is NULL, or a dataset that carries the terms. */
SEXP r_model_summary(SEXP model, SEXP data)
{
    SEXP out = begin(A_RESULT, R_NilValue);
    return finish(logit_infer_summary(get(model, A_MODEL), get(data, A_DATASET), NULL, slot(out)),
                  R_NilValue, out);
}

SEXP r_model_covariance(SEXP model)
{
    const int64_t k = logit_model_n_coefficients(get(model, A_MODEL));
    return from_doubles(k * k, logit_model_covariance(get(model, A_MODEL)));
}

SEXP r_model_predictors(SEXP model)
{
    const logit_model_t *fitted = get(model, A_MODEL);
    return from_texts(logit_model_n_predictors(fitted), logit_model_predictors(fitted));
}

SEXP r_model_df(SEXP model)
{
    return Rf_ScalarReal(logit_model_df(get(model, A_MODEL)));
}

SEXP r_model_wald_limits(SEXP model, SEXP level)
{
    const int64_t size = 2 * logit_model_n_coefficients(get(model, A_MODEL));
    double *limits = (double *)R_alloc((size_t)size + 1, sizeof *limits);
    check(logit_model_wald_limits(get(model, A_MODEL), Rf_asReal(level), limits), R_NilValue);
    return from_doubles(size, limits);
}

SEXP r_model_working_values(SEXP model, SEXP eta)
{
    const R_xlen_t n = Rf_xlength(eta);
    SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"slopes", "weights", ""}));
    double *slopes = REAL(SET_VECTOR_ELT(out, 0, new_doubles(n)));
    double *weights = REAL(SET_VECTOR_ELT(out, 1, new_doubles(n)));
    return finish(
        logit_model_working_values(get(model, A_MODEL), n, doubles(eta, n), slopes, weights),
        R_NilValue, out);
}

SEXP r_model_history(SEXP model)
{
    return from_table(logit_model_history(get(model, A_MODEL)), R_NilValue);
}

SEXP r_predict_values(SEXP model, SEXP data, SEXP scale, SEXP options)
{
    const logit_dataset_t *rows = get(data, A_DATASET);
    SEXP out = PROTECT(new_doubles(logit_dataset_n_rows(rows)));
    return finish(logit_predict(get(model, A_MODEL), rows, (logit_scale_t)Rf_asInteger(scale),
                                get(options, OPTIONS), REAL(out)),
                  options, out);
}

SEXP r_predict_dataset(SEXP model, SEXP data, SEXP options)
{
    SEXP out = begin(A_TABLE, R_NilValue);
    return finish_table(logit_predict_table(get(model, A_MODEL), get(data, A_DATASET),
                                            get(options, OPTIONS), slot(out)),
                        options, out);
}

/* The table, or only the values of a `column` if that is not NULL. */
SEXP r_predict(SEXP model, SEXP source, SEXP column, SEXP options)
{
    const logit_model_t *fitted = get(model, A_MODEL);
    const logit_options_t *settings = get(options, OPTIONS);
    SEXP handle = begin(A_TABLE, R_NilValue);
    const logit_status_t status =
        Rf_isString(source)
            ? logit_predict_csv(fitted, file_name(source), settings, slot(handle))
            : logit_predict_frame(fitted, get(source, A_FRAME), settings, slot(handle));
    if (Rf_isNull(column)) return finish_table(status, options, handle);
    check(status, options);
    const logit_table_t *table = get(handle, A_TABLE);
    const int64_t n = logit_table_n_rows(table);
    SEXP out = PROTECT(from_doubles(n, logit_table_doubles(table, text(column))));
    const char *const *outside = logit_table_texts(table, "outside");
    int64_t first = 0;
    while (outside && first < n && !outside[first]) first++;
    if (outside && first < n) {
        SEXP marks = PROTECT(from_texts(n, outside));
        Rf_setAttrib(out, Rf_install("outside"), marks);
        UNPROTECT(1);
    }
    r_release(handle);
    UNPROTECT(2);
    return out;
}

SEXP r_predict_needs(SEXP model, SEXP options)
{
    SEXP out = begin(A_TABLE, R_NilValue);
    return finish_table(logit_predict_needs(get(model, A_MODEL), get(options, OPTIONS), slot(out)),
                        options, out);
}

SEXP r_holdout_needs(SEXP model, SEXP outcome, SEXP options)
{
    SEXP out = begin(A_TABLE, R_NilValue);
    return finish_table(
        logit_holdout_needs(get(model, A_MODEL), text(outcome), get(options, OPTIONS), slot(out)),
        options, out);
}

SEXP r_recalibrate_prevalence(SEXP model, SEXP options)
{
    SEXP out = begin(A_MODEL, R_NilValue);
    return finish(
        logit_model_recalibrate(get(model, A_MODEL), NULL, get(options, OPTIONS), slot(out)),
        options, out);
}

SEXP r_recalibrate(SEXP model, SEXP source, SEXP outcome, SEXP options)
{
    const logit_model_t *old = get(model, A_MODEL);
    const logit_options_t *settings = get(options, OPTIONS);
    const char *y = text(outcome);
    SEXP out = begin(A_MODEL, R_NilValue);
    return finish(
        Rf_isString(source)
            ? logit_model_recalibrate_csv(old, file_name(source), y, settings, slot(out))
            : logit_model_recalibrate_frame(old, get(source, A_FRAME), y, settings, slot(out)),
        options, out);
}

SEXP r_path(SEXP data, SEXP options)
{
    SEXP out = begin(A_PATH, R_NilValue);
    return finish(logit_path(get(data, A_DATASET), get(options, OPTIONS), slot(out)), options, out);
}

SEXP r_path_summary(SEXP path, SEXP with_coefficients)
{
    SEXP out = begin(A_RESULT, R_NilValue);
    return finish(
        logit_path_summary(get(path, A_PATH), Rf_asLogical(with_coefficients) == TRUE, slot(out)),
        R_NilValue, out);
}

/* A row for each coefficient, and a column for each point. */
SEXP r_path_coefficients(SEXP path)
{
    const logit_path_t *points = get(path, A_PATH);
    SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)logit_path_n_coefficients(points),
                                      (int)logit_path_n_points(points)));
    return finish(logit_path_coefficients(points, REAL(out)), R_NilValue, out);
}

SEXP r_path_names(SEXP path)
{
    const logit_path_t *points = get(path, A_PATH);
    return from_texts(logit_path_n_coefficients(points), logit_path_names(points));
}

SEXP r_path_model(SEXP path, SEXP point)
{
    SEXP out = begin(A_MODEL, R_NilValue);
    return finish(logit_path_model(get(path, A_PATH), (int64_t)Rf_asInteger(point) - 1, slot(out)),
                  R_NilValue, out);
}

/* A row for each of the data's, and a column for each point. */
SEXP r_path_predict(SEXP path, SEXP data, SEXP scale, SEXP options)
{
    const logit_path_t *points = get(path, A_PATH);
    const logit_dataset_t *rows = get(data, A_DATASET);
    SEXP out = PROTECT(
        Rf_allocMatrix(REALSXP, (int)logit_dataset_n_rows(rows), (int)logit_path_n_points(points)));
    return finish(logit_path_predict(points, rows, (logit_scale_t)Rf_asInteger(scale),
                                     get(options, OPTIONS), REAL(out)),
                  options, out);
}
