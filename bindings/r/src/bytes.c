/*
 * In R a model is a raw vector of its JSON, so it survives saveRDS() and mclapply(). Writing that
 * would take longer than many fits, so the vector is lazy: it holds the model's handle, and writes
 * the bytes when something first reads them.
 */
#include "glue.h"

#include <R_ext/Altrep.h>
#include <string.h>

static R_altrep_class_t lazy_bytes;

static SEXP written(SEXP bytes)
{
    if (!Rf_isNull(R_altrep_data2(bytes))) return R_altrep_data2(bytes);
    SEXP json = begin(A_TEXT, R_NilValue);
    check(logit_model_to_json(get(R_altrep_data1(bytes), A_MODEL), slot(json)), R_NilValue);
    const size_t size = strlen(get(json, A_TEXT));
    R_set_altrep_data2(bytes, Rf_allocVector(RAWSXP, (R_xlen_t)size));
    memcpy(RAW(R_altrep_data2(bytes)), get(json, A_TEXT), size);
    r_release(json);
    UNPROTECT(1);
    return R_altrep_data2(bytes);
}

static R_xlen_t length_of(SEXP bytes)
{
    return XLENGTH(written(bytes));
}

/* R forbids collection in this method, but not allocation. */
static void *start_of(SEXP bytes, Rboolean writeable)
{
    (void)writeable;
    return RAW(written(bytes));
}

void register_model_bytes(DllInfo *library)
{
    lazy_bytes = R_make_altraw_class("model_bytes", "liblogit", library);
    R_set_altrep_Length_method(lazy_bytes, length_of);
    R_set_altvec_Dataptr_method(lazy_bytes, start_of);
}

SEXP r_model_to_bytes(SEXP model)
{
    SEXP bytes = R_new_altrep(lazy_bytes, model, R_NilValue);
    MARK_NOT_MUTABLE(bytes);
    return bytes;
}

SEXP r_model_from_bytes(SEXP bytes)
{
    if (R_altrep_inherits(bytes, lazy_bytes)) return R_altrep_data1(bytes);
    if (TYPEOF(bytes) != RAWSXP) Rf_error("this is not a model from liblogit");
    SEXP out = begin(A_MODEL, R_NilValue);
    return finish(logit_model_from_json((const char *)RAW(bytes), XLENGTH(bytes), slot(out)),
                  R_NilValue, out);
}
