/* Status codes, error messages and the library's version. */
#ifndef LIBLOGIT_STATUS_H
#define LIBLOGIT_STATUS_H

#include <stdint.h>

/* On Windows, define LOGIT_STATIC to link the static library and not logit.dll. */
#if defined(_WIN32) && !defined(LOGIT_STATIC)
#define LOGIT_LINKAGE __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define LOGIT_LINKAGE __attribute__((visibility("default")))
#else
#define LOGIT_LINKAGE
#endif

/* So that a status which is ignored draws a warning. Define it as nothing to have none. */
#ifndef LOGIT_CHECKED
#ifdef __GNUC__
#define LOGIT_CHECKED __attribute__((warn_unused_result))
#else
#define LOGIT_CHECKED
#endif
#endif

#ifdef __cplusplus
#define LOGIT_API extern "C" LOGIT_LINKAGE
#else
#define LOGIT_API extern LOGIT_LINKAGE
#endif

/** The version of these headers. logit_version() gives that of the library in use. */
#define LOGIT_VERSION "1.0.0"

/**
 * What every fallible call returns. After a failure, logit_last_error() says why, and any handle
 * that the call would have made is NULL. The values never change; later versions may add more.
 */
typedef enum logit_status {
    LOGIT_OK = 0,
    LOGIT_ERR_ARGUMENT = 1,       /**< A NULL pointer, or sizes that do not match. */
    LOGIT_ERR_MEMORY = 2,         /**< An allocation failed. */
    LOGIT_ERR_BAD_OPTION = 3,     /**< An unknown, inapplicable or out-of-range option. */
    LOGIT_ERR_BAD_FORMULA = 4,    /**< A formula that cannot be read. */
    LOGIT_ERR_UNKNOWN_COLUMN = 5, /**< A name that the data does not have. */
    LOGIT_ERR_BAD_FILE = 6,       /**< A file that is missing, damaged or ambiguous. */
    LOGIT_ERR_BAD_VALUE = 7,      /**< A value that cannot be used, such as Inf. */
    LOGIT_ERR_NO_ROWS = 8,        /**< No row is left to work on. */
    LOGIT_ERR_SINGLE_CLASS = 9,   /**< The outcome has only one value. */
    LOGIT_ERR_NOT_BINARY = 10,    /**< The outcome has more than two values. */
    LOGIT_ERR_SEPARATION = 11,    /**< The maximum-likelihood estimate does not exist. */
    LOGIT_ERR_NOT_CONVERGED = 12, /**< The optimum could not be reached. */
    LOGIT_ERR_LIMIT = 13,         /**< The input is past a documented limit. */
    LOGIT_ERR_CANCELLED = 14,     /**< The progress callback asked to stop. */
    LOGIT_ERR_WRITE = 15          /**< Output could not be written. */
} logit_status_t;

/** The status as a fixed word, such as "separation". Never NULL. */
LOGIT_API const char *logit_status_name(logit_status_t status);

/** Why this thread's latest call failed, in UTF-8. Never NULL. Any later call on this thread may
 * overwrite the text, so read or copy it first. */
LOGIT_API const char *logit_last_error(void);

/** The library's version, as "major.minor.patch". */
LOGIT_API const char *logit_version(void);

/**
 * The instruction set of the kernels in use: "avx512", "avx512-no-vnni", "avx2", "neon" or
 * "baseline". It is the best that the processor has, unless the environment variable LOGIT_KERNELS
 * names a lesser one.
 */
LOGIT_API const char *logit_kernels(void);

/** The BLAS in use, as it describes itself, or "unknown". */
LOGIT_API const char *logit_blas(void);

/** Releases text or bytes that the library allocated. Accepts NULL, as every *_free does. */
LOGIT_API void logit_free(void *memory);

#endif
