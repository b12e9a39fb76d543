/* Failing with a message, and unwinding to a function's one exit label. */
#ifndef LG_BASE_STATUS_H
#define LG_BASE_STATUS_H

#include <liblogit/status.h>

#include <stdbool.h>
#include <stddef.h>

enum { LG_MESSAGE_SIZE = 1024 };

#define LG_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define LG_COUNT(array) ((int64_t)(sizeof(array) / sizeof *(array)))
#define LG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LG_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Sets this thread's message, with control characters and bad UTF-8 replaced, since messages quote
 * users' text. The arguments may include logit_last_error(). */
void lg_set_error(const char *format, ...) LG_PRINTF(1);

void lg_clear_error(void);

/* A macro, so that static analysis sees which status comes back. */
#define lg_fail(status, ...) (lg_set_error(__VA_ARGS__), (status))

/* For functions with a local `status` and a label `done`. */
#define LG_TRY(call)                                                                               \
    do {                                                                                           \
        if ((status = (call)) != LOGIT_OK) goto done;                                              \
    } while (0)
#define LG_FAIL(code, ...) LG_TRY(lg_fail(code, __VA_ARGS__))

/* For functions with nothing to release. */
#define LG_CHECK(call)                                                                             \
    do {                                                                                           \
        const logit_status_t checked_ = (call);                                                    \
        if (checked_ != LOGIT_OK) return checked_;                                                 \
    } while (0)

/* The opening checks of a public function. */
#define LG_REQUIRE(pointer)                                                                        \
    do {                                                                                           \
        if (!(pointer)) return lg_fail(LOGIT_ERR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);  \
    } while (0)
#define LG_REQUIRE_OUT(out)                                                                        \
    do {                                                                                           \
        LG_REQUIRE(out);                                                                           \
        *(out) = NULL;                                                                             \
    } while (0)

/* No array is longer, so a count up to this can be rounded up, or turned into bytes, unchecked. */
#define LG_MAX_LENGTH (INT64_C(1) << 58)

/* A failure that says nothing about the rows, and so ends work that would go on after others. */
static inline bool lg_stops_all(logit_status_t status)
{
    return status == LOGIT_ERR_MEMORY || status == LOGIT_ERR_CANCELLED;
}

#endif
