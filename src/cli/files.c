/* Checking the files that a command line names, before any work is done. */
#include "command.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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

/* Whether two paths lead to one file, which need not exist yet. */
static bool same_file(const char *a, const char *b)
{
    char one[PATH_MAX], other[PATH_MAX];
    return !strcmp(a, b) || same_inode(a, b, S_IFREG) ||
           (!strcmp(split_path(a, one), split_path(b, other)) && same_inode(one, other, S_IFDIR));
}

static bool would_replace(const char *output, const char *input)
{
    struct stat target, source;
    return stat(output, &target) == 0 && S_ISREG(target.st_mode) &&
           (strcmp(input, "-") != 0 ? stat(input, &source) : fstat(0, &source)) == 0 &&
           source.st_dev == target.st_dev && source.st_ino == target.st_ino;
}

static logit_status_t check_output(const arguments_t *arguments, int own)
{
    const flag_t *flags = arguments->command->flags;
    const char *output = arguments->flag_values[own];
    if (!strcmp(output, "-"))
        return flags[own].role == PIPED
                   ? LOGIT_OK
                   : fail(LOGIT_ERR_BAD_OPTION,
                          "--%s needs a file, as the summary goes to standard output",
                          flags[own].name);
    bool is_input = false;
    for (int k = 0; k < arguments->n_operands && k < arguments->command->n_inputs; k++)
        is_input |= would_replace(output, arguments->operands[k]);
    for (int k = 0; k < MAX_FLAGS; k++) {
        const char *other = arguments->flag_values[k];
        is_input |= other && flags[k].role == INPUT && would_replace(output, other);
        if (other && k < own && flags[k].role >= OUTPUT && same_file(other, output))
            return fail(LOGIT_ERR_BAD_OPTION, "--%s and --%s need different files", flags[k].name,
                        flags[own].name);
    }
    return is_input
               ? fail(LOGIT_ERR_BAD_OPTION, "%s is an input; give the output another name", output)
               : LOGIT_OK;
}

logit_status_t check_files(const arguments_t *arguments)
{
    logit_status_t status = LOGIT_OK;
    for (int k = 0; k < MAX_FLAGS && status == LOGIT_OK; k++)
        if (arguments->flag_values[k] && arguments->command->flags[k].role >= OUTPUT)
            status = check_output(arguments, k);
    return status;
}
