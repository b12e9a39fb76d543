/* Jansson, with its traps covered. As in Jansson, a NULL value stands for a failure. */
#ifndef LG_IO_JSON_H
#define LG_IO_JSON_H

#include "base/text.h"

#include <jansson.h>

/* NaN becomes null, and infinities "Inf" and "-Inf", since JSON has no such numbers. */
json_t *lg_json_number(double value);
json_t *lg_json_numbers(int64_t count, const double *numbers);

/* The reverse, where integers were parsed as reals. Anything else is NaN. */
double lg_json_value(const json_t *cell);

/* NULL becomes null. */
json_t *lg_json_text(const char *text);

/* These take over both arguments, and return the container, or NULL if anything failed. So a
 * document is built with no checks: object = lg_json_set(object, key, value). */
json_t *lg_json_set(json_t *object, const char *key, json_t *value);
json_t *lg_json_append(json_t *array, json_t *value);

/* Appends the document and a line end, and releases the document. */
void lg_json_write(json_t *document, lg_text_t *text);

/* Bracket each call that parses. The second gives LOGIT_ERR_MEMORY if that is why the document is
 * NULL: Jansson reports it as a fault in the text, or not at all. */
locale_t lg_json_start_parsing(void);
logit_status_t lg_json_stop_parsing(locale_t host, const json_t *document);

#endif
