/* Printing results and failures. */
#include "command.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char own_message[1024];

/* Whether UTF-8 text starts with a character that commands a terminal, or reorders text. */
static bool starts_with_control(const unsigned char *c)
{
    if (*c == 0xE2)
        return (c[1] == 0x80 && c[2] >= 0xAA && c[2] <= 0xAE) ||
               (c[1] == 0x81 && c[2] >= 0xA6 && c[2] <= 0xA9);
    return *c < ' ' || *c == 0x7F || (*c == 0xC2 && c[1] < 0xA0);
}

logit_status_t fail(logit_status_t status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(own_message, sizeof own_message, format, arguments);
    va_end(arguments);
    /* It quotes the command line, which may hold anything; JSON must be UTF-8. */
    json_t *as_utf8 = json_string(own_message);
    unsigned char *const message = (unsigned char *)own_message;
    bool is_safe = as_utf8 != NULL;
    for (const unsigned char *c = message; *c && is_safe; c++) is_safe = !starts_with_control(c);
    for (unsigned char *c = message; *c && !is_safe; c++)
        if (*c < ' ' || *c >= 0x7F) *c = '?';
    json_decref(as_utf8);
    return status;
}

void adopt_failure(const command_t *command)
{
    if (*own_message) return;
    snprintf(own_message, sizeof own_message, "%s", logit_last_error());
    spell_options_as_flags(command, own_message);
}

static int exit_status(logit_status_t status)
{
    switch (status) {
    case LOGIT_ERR_BAD_OPTION:
    case LOGIT_ERR_BAD_FORMULA: return 2;
    case LOGIT_ERR_MEMORY:
    case LOGIT_ERR_WRITE: return 3;
    case LOGIT_ERR_CANCELLED: return 130;
    default: return 1;
    }
}

int report_failure(logit_status_t status, bool json)
{
    const char *message = *own_message ? own_message : logit_last_error();
    json_t *document = json ? json_pack("{s:{s:s,s:s}}", "error", "code", logit_status_name(status),
                                        "message", message)
                            : NULL;
    char line[8 * sizeof own_message] = ""; /* an escape takes 6 bytes */
    json_dumpb(document, line, sizeof line - 1, 0);
    if (*line) print_text(stdout, line);
    if (!*line || puts("") < 0 || fflush(stdout) != 0) {
        snprintf(line, sizeof line, "logit: %s\n", message);
        print_text(stderr, line);
    }
    json_decref(document);
    return exit_status(status);
}

logit_format_t chosen_format(const arguments_t *arguments, logit_format_t usual)
{
    return arguments->json ? LOGIT_FORMAT_JSON : arguments->html ? LOGIT_FORMAT_HTML : usual;
}

/* The tables of a result's children are called as in model/coefficients. */
static const logit_table_t *find_table(const logit_result_t *result, const char *name)
{
    const logit_table_t *table = logit_result_table(result, name);
    for (int64_t k = 0; !table && k < logit_result_n_parts(result); k++) {
        const char *part = logit_result_name(result, k);
        const size_t length = strlen(part);
        if (!strncmp(name, part, length) && name[length] == '/')
            table = find_table(logit_result_child(result, part), name + length + 1);
    }
    return table;
}

static logit_status_t print_table(const arguments_t *arguments, const logit_result_t *result,
                                  const char *name)
{
    const logit_table_t *table = find_table(result, name);
    if (table)
        return logit_table_save(table, "-", chosen_format(arguments, LOGIT_FORMAT_CSV),
                                arguments->options);
    char list[sizeof own_message] = "";
    for (int64_t k = 0; k < logit_result_n_parts(result); k++) {
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s%s", k ? ", " : "",
                 logit_result_name(result, k),
                 logit_result_shape(result, k) == LOGIT_CHILD ? "/..." : "");
    }
    return fail(LOGIT_ERR_BAD_OPTION,
                "this result has no table '%s'. It has %s; 'logit %s --help' lists the options "
                "that make others",
                name, list, arguments->command->name);
}

logit_status_t print_result(const arguments_t *arguments, const logit_result_t *result)
{
    const char *table = flag_value(arguments, "table");
    if (table) return print_table(arguments, result, table);
    char *text;
    const logit_status_t status =
        logit_result_format(result, chosen_format(arguments, LOGIT_FORMAT_TEXT), &text);
    erase_progress();
    if (status == LOGIT_OK && !arguments->json) spell_options_as_flags(arguments->command, text);
    if (status == LOGIT_OK) print_text(stdout, text);
    logit_free(text);
    return status;
}
