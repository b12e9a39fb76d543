/* R's vectors as arrays, and the library's tables and results as data frames and lists. */
#include "glue.h"

#include <limits.h>

static bool is_given(SEXP vector, int type, R_xlen_t n)
{
    if (Rf_isNull(vector)) return false;
    if (TYPEOF(vector) != type || XLENGTH(vector) != n)
        Rf_error("expected a %s vector of length %.0f", Rf_type2char(type), (double)n);
    return true;
}

const double *doubles(SEXP vector, R_xlen_t n)
{
    return is_given(vector, REALSXP, n) ? REAL_RO(vector) : NULL;
}

const int *integers(SEXP vector, R_xlen_t n)
{
    return is_given(vector, INTSXP, n) ? INTEGER_RO(vector) : NULL;
}

const char *text(SEXP string)
{
    return is_given(string, STRSXP, 1) ? Rf_translateCharUTF8(STRING_ELT(string, 0)) : NULL;
}

const char *file_name(SEXP string)
{
    return is_given(string, STRSXP, 1) ? Rf_translateChar(STRING_ELT(string, 0)) : NULL;
}

const char *const *texts(SEXP strings, R_xlen_t n)
{
    if (!is_given(strings, STRSXP, n)) return NULL;
    const char **out = (const char **)R_alloc((size_t)n + 1, sizeof *out);
    for (R_xlen_t i = 0; i < n; i++) out[i] = Rf_translateCharUTF8(STRING_ELT(strings, i));
    return out;
}

SEXP from_texts(int64_t n, const char *const *values)
{
    if (!values) return R_NilValue;
    SEXP out = PROTECT(Rf_allocVector(STRSXP, n));
    for (int64_t i = 0; i < n; i++)
        SET_STRING_ELT(out, i, values[i] ? Rf_mkCharCE(values[i], CE_UTF8) : NA_STRING);
    UNPROTECT(1);
    return out;
}

/* Doubles, if R's 32 bits are too few. */
static SEXP from_integers(int64_t n, const int64_t *values)
{
    bool fit = true;
    for (int64_t i = 0; i < n; i++) fit &= values[i] >= -INT_MAX && values[i] <= INT_MAX;
    SEXP out = Rf_allocVector(fit ? INTSXP : REALSXP, n);
    int *narrow = fit ? INTEGER(out) : NULL;
    for (int64_t i = 0; i < n; i++) {
        if (fit)
            narrow[i] = (int)values[i];
        else
            REAL(out)[i] = (double)values[i];
    }
    return out;
}

static bool is_long(const logit_table_t *table)
{
    return logit_table_n_rows(table) >= LONG_VECTOR;
}

static SEXP from_column(const logit_table_t *table, int64_t column, SEXP owner)
{
    const int64_t n = logit_table_n_rows(table);
    const char *name = logit_table_name(table, column);
    switch (logit_table_type(table, column)) {
    case LOGIT_DOUBLE:
        return is_long(table) && !Rf_isNull(owner)
                   ? view_doubles(n, logit_table_doubles(table, name), owner)
                   : from_doubles(n, logit_table_doubles(table, name));
    case LOGIT_INTEGER: return from_integers(n, logit_table_integers(table, name));
    default: return from_texts(n, logit_table_texts(table, name));
    }
}

SEXP from_table(const logit_table_t *table, SEXP owner)
{
    if (!table) return R_NilValue;
    const int64_t n = logit_table_n_rows(table), p = logit_table_n_columns(table);
    if (n > INT_MAX) Rf_error("a data frame cannot have %.0f rows", (double)n);
    SEXP out = PROTECT(Rf_allocVector(VECSXP, p)), names = PROTECT(Rf_allocVector(STRSXP, p));
    for (int64_t j = 0; j < p; j++) {
        SET_STRING_ELT(names, j, Rf_mkCharCE(logit_table_name(table, j), CE_UTF8));
        SET_VECTOR_ELT(out, j, from_column(table, j, owner));
    }
    SEXP compact_row_names = PROTECT(Rf_allocVector(INTSXP, 2));
    INTEGER(compact_row_names)[0] = NA_INTEGER;
    INTEGER(compact_row_names)[1] = -(int)n;
    Rf_setAttrib(out, R_NamesSymbol, names);
    Rf_setAttrib(out, R_RowNamesSymbol, compact_row_names);
    Rf_setAttrib(out, R_ClassSymbol, PROTECT(Rf_mkString("data.frame")));
    UNPROTECT(4);
    return out;
}

static SEXP from_notes(const logit_result_t *result)
{
    int64_t n = 0;
    while (logit_result_note(result, n)) n++;
    const char **notes = (const char **)R_alloc((size_t)n + 1, sizeof *notes);
    for (int64_t k = 0; k < n; k++) notes[k] = logit_result_note(result, k);
    return from_texts(n, notes);
}

/* The parts as they are; R/result.R lays them out by their shapes. A result that has an
 * `owner` is one for the user, and so also has its text. */
static SEXP from_result(const logit_result_t *result, SEXP owner)
{
    enum { PARTS, NAMES, SHAPES, NOTES, PRINTED };
    const int64_t n = logit_result_n_parts(result);
    SEXP out = PROTECT(
        Rf_mkNamed(VECSXP, (const char *[]){"parts", "names", "shapes", "notes", "text", ""}));
    SEXP parts = SET_VECTOR_ELT(out, PARTS, Rf_allocVector(VECSXP, n));
    SEXP names = SET_VECTOR_ELT(out, NAMES, Rf_allocVector(STRSXP, n));
    SEXP shapes = SET_VECTOR_ELT(out, SHAPES, Rf_allocVector(INTSXP, n));
    for (int64_t k = 0; k < n; k++) {
        const char *name = logit_result_name(result, k);
        const logit_shape_t shape = logit_result_shape(result, k);
        INTEGER(shapes)[k] = (int)shape;
        SET_STRING_ELT(names, k, Rf_mkCharCE(name, CE_UTF8));
        SET_VECTOR_ELT(parts, k,
                       shape == LOGIT_CHILD ? from_result(logit_result_child(result, name), owner)
                                            : from_table(logit_result_table(result, name), owner));
    }
    SET_VECTOR_ELT(out, NOTES, from_notes(result));
    if (!Rf_isNull(owner)) {
        SEXP printed = begin(A_TEXT, R_NilValue);
        const logit_status_t status = logit_result_format(result, LOGIT_FORMAT_TEXT, slot(printed));
        SET_VECTOR_ELT(out, PRINTED, finish_text(status, R_NilValue, printed));
    }
    UNPROTECT(1);
    return out;
}

SEXP r_result_parts(SEXP result, SEXP is_kept)
{
    return from_result(get(result, A_RESULT), Rf_asLogical(is_kept) == TRUE ? result : R_NilValue);
}

SEXP finish_table(logit_status_t status, SEXP options, SEXP table)
{
    check(status, options);
    SEXP out = from_table(get(table, A_TABLE), table);
    if (!is_long(get(table, A_TABLE))) r_release(table);
    UNPROTECT(1);
    return out;
}

SEXP finish_text(logit_status_t status, SEXP options, SEXP string)
{
    check(status, options);
    SEXP out = Rf_ScalarString(Rf_mkCharCE(get(string, A_TEXT), CE_UTF8));
    r_release(string);
    UNPROTECT(1);
    return out;
}
