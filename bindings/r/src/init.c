#include "glue.h"

#include <R_ext/Visibility.h>

/* The cast goes through void (*)(void), which compilers take as meant. */
static const R_CallMethodDef routines[] = {
#define ROUTINE(name, n) {"C_" #name, (DL_FUNC)(void (*)(void))r_##name, n},
#include "routines.h"
    {NULL, NULL, 0}};

attribute_visible void R_init_liblogit(DllInfo *library)
{
    R_registerRoutines(library, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
    R_forceSymbols(library, TRUE);
    register_model_bytes(library);
    register_views(library);
}
