/* Printing results and failures. */
#include "command.h"

#include <jansson.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static char own_message[1024];

logit_status_t fail(logit_status_t status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(own_message, sizeof own_message, format, arguments);
    va_end(arguments);
    /* It quotes the command line, which may hold anything; JSON must be UTF-8. */
    json_t *as_utf8 = json_string(own_message);
    for (unsigned char *c = (unsigned char *)own_message; *c; c++)
        if (*c < ' ' || *c == 0x7F || (*c > 0x7F && !as_utf8)) *c = '?';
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
    if (json_dumpf(document, stdout, 0) != 0 || puts("") < 0 || fflush(stdout) != 0)
        fprintf(stderr, "logit: %s\n", message);
    json_decref(document);
    return exit_status(status);
}

static bool same_inode(const char *a, const char *b, mode_t type)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && (one.st_mode & S_IFMT) == type &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* Returns the file's own name, which follows its folder's. */
static const char *split_path(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
    return name;
}

bool same_file(const char *a, const char *b)
{
    char one[PATH_MAX], other[PATH_MAX];
    return !strcmp(a, b) || same_inode(a, b, S_IFREG) ||
           (!strcmp(split_path(a, one), split_path(b, other)) && same_inode(one, other, S_IFDIR));
}

logit_status_t spare_input(const char *path, const char *output)
{
    struct stat target, input;
    if (!path || !output || stat(output, &target) != 0 || !S_ISREG(target.st_mode)) return LOGIT_OK;
    if ((strcmp(path, "-") != 0 ? stat(path, &input) : fstat(0, &input)) == 0 &&
        input.st_dev == target.st_dev && input.st_ino == target.st_ino)
        return fail(LOGIT_ERR_BAD_OPTION, "%s is an input; give the output another name", output);
    return LOGIT_OK;
}

logit_status_t spare_inputs(const arguments_t *arguments, int n_inputs, const char *output)
{
    logit_status_t status = LOGIT_OK;
    for (int k = 0; k < n_inputs && status == LOGIT_OK; k++)
        status = spare_input(arguments->operands[k], output);
    return status;
}

void print_text(const char *text)
{
    erase_progress();
    fputs(text, stdout);
}

logit_status_t print_result(const arguments_t *arguments, const logit_result_t *result)
{
    char *text;
    const logit_status_t status =
        logit_result_format(result, arguments->json ? LOGIT_FORMAT_JSON : LOGIT_FORMAT_TEXT, &text);
    if (status == LOGIT_OK) print_text(text);
    logit_free(text);
    return status;
}

logit_status_t check_table_flag(const arguments_t *arguments)
{
    if (!flag_value(arguments, "table") || !arguments->json) return LOGIT_OK;
    return fail(LOGIT_ERR_BAD_OPTION, "--table writes CSV, so it cannot go with --json");
}

logit_status_t print_result_or_table(const arguments_t *arguments, const logit_result_t *result)
{
    const char *name = flag_value(arguments, "table");
    if (!name) return print_result(arguments, result);
    const logit_table_t *table = logit_result_table(result, name);
    if (!table)
        return fail(LOGIT_ERR_BAD_OPTION,
                    "this result has no table '%s'; 'logit %s --help' lists the tables and "
                    "the options that make them",
                    name, arguments->command->name);
    return logit_table_save(table, "-", LOGIT_FORMAT_CSV, arguments->options);
}
