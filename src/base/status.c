#include "base/status.h"

#include "base/text.h"

static _Thread_local char message[LG_MESSAGE_SIZE];

void lg_set_error(const char *format, ...)
{
    char raw[LG_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    lg_vformat(raw, sizeof raw, format, arguments);
    va_end(arguments);
    lg_printable(raw, message, sizeof message);
}

void lg_clear_error(void)
{
    *message = 0;
}

const char *logit_last_error(void)
{
    return message;
}

const char *logit_status_name(logit_status_t status)
{
    static const char *const names[] = {
        [LOGIT_OK] = "ok",
        [LOGIT_ERR_ARGUMENT] = "bad_argument",
        [LOGIT_ERR_MEMORY] = "out_of_memory",
        [LOGIT_ERR_BAD_OPTION] = "bad_option",
        [LOGIT_ERR_BAD_FORMULA] = "bad_formula",
        [LOGIT_ERR_UNKNOWN_COLUMN] = "unknown_column",
        [LOGIT_ERR_BAD_FILE] = "bad_file",
        [LOGIT_ERR_BAD_VALUE] = "bad_value",
        [LOGIT_ERR_NO_ROWS] = "no_rows",
        [LOGIT_ERR_SINGLE_CLASS] = "single_class",
        [LOGIT_ERR_NOT_BINARY] = "not_binary",
        [LOGIT_ERR_SEPARATION] = "separation",
        [LOGIT_ERR_NOT_CONVERGED] = "not_converged",
        [LOGIT_ERR_LIMIT] = "limit",
        [LOGIT_ERR_CANCELLED] = "cancelled",
        [LOGIT_ERR_WRITE] = "write_failed",
    };
    return (unsigned)status < LG_COUNT(names) ? names[status] : "unknown";
}

const char *logit_version(void)
{
    return LOGIT_VERSION;
}
