/* Handles, and failures as R's conditions. */
#include "glue.h"

/* A handle is an external pointer to a cell, and protects these. */
enum { CELL, BORROWED, N_PROTECTED };

typedef struct cell {
    void *object;
    kind_t kind;
} cell_t;

static void release(SEXP handle)
{
    const cell_t *cell = R_ExternalPtrAddr(handle);
    if (!cell) return;
    switch (cell->kind) {
    case OPTIONS: logit_options_free(cell->object); break;
    case A_FRAME: logit_frame_free(cell->object); break;
    case A_DATASET: logit_dataset_free(cell->object); break;
    case A_MODEL: logit_model_free(cell->object); break;
    case A_PATH: logit_path_free(cell->object); break;
    case A_RESULT: logit_result_free(cell->object); break;
    case A_TABLE: logit_table_free(cell->object); break;
    case A_TEXT: logit_free(cell->object); break;
    }
    R_ClearExternalPtr(handle);
    R_SetExternalPtrProtected(handle, R_NilValue);
}

SEXP begin(kind_t kind, SEXP borrowed)
{
    SEXP kept = PROTECT(Rf_allocVector(VECSXP, N_PROTECTED));
    SET_VECTOR_ELT(kept, BORROWED, borrowed);
    SET_VECTOR_ELT(kept, CELL, Rf_allocVector(RAWSXP, sizeof(cell_t)));
    cell_t *cell = (cell_t *)RAW(VECTOR_ELT(kept, CELL));
    *cell = (cell_t){NULL, kind};
    SEXP handle = R_MakeExternalPtr(cell, R_NilValue, kept);
    UNPROTECT(1);
    R_RegisterCFinalizer(PROTECT(handle), release);
    return handle;
}

void *slot(SEXP handle)
{
    return &((cell_t *)R_ExternalPtrAddr(handle))->object;
}

SEXP finish(logit_status_t status, SEXP options, SEXP value)
{
    check(status, options);
    UNPROTECT(1);
    return value;
}

static const cell_t *cell_of(SEXP handle)
{
    return TYPEOF(handle) == EXTPTRSXP ? R_ExternalPtrAddr(handle) : NULL;
}

void *get(SEXP handle, kind_t kind)
{
    if (Rf_isNull(handle)) return NULL;
    const cell_t *cell = cell_of(handle);
    if (!cell || cell->kind != kind) Rf_error("this is not an object that liblogit can use here");
    return cell->object;
}

SEXP borrowed_by(SEXP handle)
{
    return VECTOR_ELT(R_ExternalPtrProtected(handle), BORROWED);
}

/* The collector cannot see how large an object is, so large ones are released when done with. */
SEXP r_release(SEXP handle)
{
    if (cell_of(handle)) release(handle);
    return R_NilValue;
}

/* False once it has been released, or saved and read back. */
SEXP r_is_live(SEXP handle)
{
    return Rf_ScalarLogical(cell_of(handle) != NULL);
}

void check(logit_status_t status, SEXP options)
{
    resume_jump(options);
    if (status == LOGIT_OK) return;
    SEXP message = PROTECT(Rf_ScalarString(Rf_mkCharCE(logit_last_error(), CE_UTF8)));
    SEXP kind = PROTECT(Rf_mkString(logit_status_name(status)));
    SEXP call = PROTECT(Rf_lang3(Rf_install("fail"), kind, message));
    SEXP package = PROTECT(Rf_mkString("liblogit"));
    Rf_eval(call, PROTECT(R_FindNamespace(package)));
    UNPROTECT(5);
}

SEXP r_about(void)
{
    return from_texts(3, (const char *[]){logit_version(), logit_kernels(), logit_blas()});
}
