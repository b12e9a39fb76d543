#include "io/json.h"

#include <errno.h>
#include <langinfo.h>
#include <math.h>
#include <string.h>

json_t *lg_json_number(double value)
{
    if (isnan(value)) return json_null();
    if (isinf(value)) return json_string(value > 0 ? "Inf" : "-Inf");
    const bool is_count = value == floor(value) && fabs(value) < 0x1p53 && !signbit(value);
    return is_count ? json_integer((json_int_t)value) : json_real(value);
}

json_t *lg_json_numbers(int64_t count, const double *numbers)
{
    json_t *list = json_array();
    for (int64_t k = 0; k < count; k++) list = lg_json_append(list, lg_json_number(numbers[k]));
    return list;
}

double lg_json_value(const json_t *cell)
{
    const char *text = json_string_value(cell);
    if (text) return !strcmp(text, "Inf") ? INFINITY : !strcmp(text, "-Inf") ? -INFINITY : NAN;
    return json_is_real(cell) ? json_real_value(cell) : NAN;
}

json_t *lg_json_text(const char *text)
{
    return text ? json_string(text) : json_null();
}

static json_t *unless_failed(int failed, json_t *container)
{
    if (failed) json_decref(container);
    return failed ? NULL : container;
}

json_t *lg_json_set(json_t *object, const char *key, json_t *value)
{
    return unless_failed(json_object_set_new(object, key, value), object);
}

json_t *lg_json_append(json_t *array, json_t *value)
{
    return unless_failed(json_array_append_new(array, value), array);
}

/* Jansson 2.14 aborts under a decimal mark of several bytes. The C locale cures that, but then it
 * races with other threads' localeconv(), so the switch is made only where it is needed. */
static locale_t enter_locale(void)
{
    return uselocale(strlen(nl_langinfo(RADIXCHAR)) > 1 ? lg_c_locale() : (locale_t)0);
}

locale_t lg_json_start_parsing(void)
{
    errno = 0;
    return enter_locale();
}

logit_status_t lg_json_stop_parsing(locale_t host, const json_t *document)
{
    const bool exhausted = !document && errno == ENOMEM;
    uselocale(host);
    return exhausted ? lg_fail(LOGIT_ERR_MEMORY, "out of memory while reading JSON") : LOGIT_OK;
}

static int append_bytes(const char *bytes, size_t length, void *text)
{
    lg_text_append(text, bytes, (int64_t)length);
    return 0;
}

void lg_json_write(json_t *document, lg_text_t *text)
{
    locale_t host = enter_locale();
    if (!document || json_dump_callback(document, append_bytes, text, JSON_INDENT(2))) {
        lg_set_error("out of memory while writing JSON");
        text->failed = true;
    }
    uselocale(host);
    lg_text_add(text, "\n");
    json_decref(document);
}
