/*
 * Long vectors of doubles. Most of an evaluation's curves, or of a model frame, is never read, so a
 * view copies its values only when R first asks where they are.
 */
#include "glue.h"

#include <R_ext/Altrep.h>
#include <math.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

enum { HUGE_PAGE = 2 << 20, BYTES_BETWEEN_COLLECTIONS = 400 << 20 };

SEXP new_doubles(R_xlen_t n)
{
    SEXP out = Rf_allocVector(REALSXP, n);
#ifdef MADV_HUGEPAGE
    /* Faulting in small pages takes longer than most of what fills them. */
    const size_t size = (size_t)n * sizeof(double), skip = -(uintptr_t)REAL(out) % HUGE_PAGE;
    if (size >= skip + HUGE_PAGE)
        madvise((char *)REAL(out) + skip, (size - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return out;
}

static double or_na(double value)
{
    return isnan(value) ? NA_REAL : value;
}

static SEXP fill(SEXP out, const double *values, const int *rows)
{
    const R_xlen_t n = XLENGTH(out);
    double *cells = REAL(out);
    for (R_xlen_t i = 0; i < n; i++) cells[i] = or_na(values[rows ? rows[i] - 1 : i]);
    return out;
}

SEXP from_doubles(int64_t n, const double *values)
{
    return values ? fill(new_doubles(n), values, NULL) : R_NilValue;
}

/*
 * A view's first datum is its source until that is copied: a vector, or a pointer that protects its
 * owner and is tagged with the length. The second is a pair of the copy and any rows to take.
 */
static R_altrep_class_t view_class;

static SEXP new_view(SEXP source, SEXP rows)
{
    SEXP view = R_new_altrep(view_class, source, PROTECT(Rf_cons(R_NilValue, rows)));
    UNPROTECT(1);
    return view;
}

static SEXP copy_of(SEXP view)
{
    return CAR(R_altrep_data2(view));
}

static SEXP rows_of(SEXP view)
{
    return CDR(R_altrep_data2(view));
}

static R_xlen_t length_of(SEXP view)
{
    if (!Rf_isNull(copy_of(view))) return XLENGTH(copy_of(view));
    if (!Rf_isNull(rows_of(view))) return XLENGTH(rows_of(view));
    return (R_xlen_t)REAL(R_ExternalPtrTag(R_altrep_data1(view)))[0];
}

static const double *values_of(SEXP source)
{
    return TYPEOF(source) == EXTPTRSXP ? R_ExternalPtrAddr(source) : REAL_RO(source);
}

static void *start_of(SEXP view, Rboolean writeable)
{
    (void)writeable;
    SEXP source = R_altrep_data1(view), rows = rows_of(view);
    if (!Rf_isNull(source)) {
        PROTECT(view);
        SETCAR(R_altrep_data2(view), new_doubles(length_of(view)));
        fill(copy_of(view), values_of(source), Rf_isNull(rows) ? NULL : INTEGER_RO(rows));
        R_set_altrep_data1(view, R_NilValue);
        UNPROTECT(1);
    }
    return REAL(copy_of(view));
}

static const void *start_to_read(SEXP view)
{
    return start_of(view, FALSE);
}

static double element_of(SEXP view, R_xlen_t i)
{
    SEXP source = R_altrep_data1(view), rows = rows_of(view);
    if (Rf_isNull(source)) return REAL(copy_of(view))[i];
    return or_na(values_of(source)[Rf_isNull(rows) ? i : INTEGER_ELT(rows, i) - 1]);
}

void register_views(DllInfo *library)
{
    view_class = R_make_altreal_class("view", "liblogit", library);
    R_set_altrep_Length_method(view_class, length_of);
    R_set_altvec_Dataptr_method(view_class, start_of);
    R_set_altvec_Dataptr_or_null_method(view_class, start_to_read);
    R_set_altreal_Elt_method(view_class, element_of);
}

/* The collector cannot see what owners weigh, so it is called each time that they have grown by
 * so much. A collection takes about as long as making 100 MB of curves. */
SEXP view_doubles(int64_t n, const double *values, SEXP owner)
{
    static size_t unseen_bytes;
    SEXP length = PROTECT(Rf_ScalarReal((double)n));
    SEXP view =
        PROTECT(new_view(PROTECT(R_MakeExternalPtr((void *)values, length, owner)), R_NilValue));
    if ((unseen_bytes += (size_t)n * sizeof *values) > BYTES_BETWEEN_COLLECTIONS) {
        unseen_bytes = 0;
        R_gc();
    }
    UNPROTECT(3);
    return view;
}

/* x[rows], where x is doubles with no attributes, and the rows are within it and miss no value. */
SEXP r_view_rows(SEXP x, SEXP rows)
{
    const R_xlen_t n = Rf_xlength(rows);
    const double *values = doubles(x, Rf_xlength(x));
    const int *positions = integers(rows, n);
    if (n < LONG_VECTOR) return fill(new_doubles(n), values, positions);
    MARK_NOT_MUTABLE(x);
    return new_view(x, rows);
}

SEXP r_deep_copy(SEXP object)
{
    return Rf_duplicate(object);
}
