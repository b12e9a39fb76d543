/* Writing a file by rename, so that a failure or a crash leaves the earlier one whole. */
#include "base/memory.h"
#include "base/text.h"
#include "io/csv_source.h"
#include "io/interrupt.h"

#include <liblogit/save.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The functions here return 0 or an errno. */

static int write_and_close(int file, const lg_source_t *source, bool sync)
{
    int error = lg_source_send(source, file);
    if (!error && sync && fsync(file) != 0 && errno != EINVAL) error = errno;
    return close(file) != 0 && !error ? errno : error;
}

static int append_to(const char *path, const lg_source_t *source)
{
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return file < 0 ? errno : write_and_close(file, source, false);
}

/* `old` describes the file to be replaced, or is NULL. */
static int replace(const char *path, const struct stat *old, const lg_source_t *source)
{
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    char temporary[PATH_MAX];
    int file;
    do {
        if (lg_format(temporary, sizeof temporary, "%.*s.logit-%ld-%u",
                      slash ? (int)(slash + 1 - path) : 0, path, (long)getpid(),
                      serial++) >= PATH_MAX)
            return ENAMETOOLONG;
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    } while (file < 0 && errno == EEXIST);
    if (file < 0) return errno;
    if (old) {
        /* What the old group was allowed must not pass to another. */
        const bool same_group = fchown(file, old->st_uid, old->st_gid) == 0 ||
                                fchown(file, (uid_t)-1, old->st_gid) == 0;
        fchmod(file, old->st_mode & (same_group ? 0777 : 0707));
    }
    int error = write_and_close(file, source, true);
    if (!error && rename(temporary, path) != 0) error = errno;
    if (error) unlink(temporary);
    return error;
}

static int replace_whole(const char *path, const struct stat *old, const lg_source_t *source)
{
    const sigset_t before = lg_hold_interrupt();
    const int error = replace(path, old, source);
    lg_release_interrupt(&before);
    return error;
}

/* /dev/stdout may lead to a regular file, which the shell has open. */
static bool is_standard_output(const struct stat *target)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == target->st_dev &&
           output.st_ino == target->st_ino;
}

static int write_file(const char *path, const lg_source_t *source)
{
    struct stat old;
    char target[PATH_MAX];
    if (stat(path, &old) != 0) return errno == ENOENT ? replace_whole(path, NULL, source) : errno;
    if (!S_ISREG(old.st_mode) || is_standard_output(&old)) return append_to(path, source);
    if (access(path, W_OK) != 0 || !realpath(path, target)) return errno;
    return replace_whole(target, &old, source);
}

logit_status_t lg_source_save(const lg_source_t *source, const char *path)
{
    const int error = path ? write_file(path, source) : lg_source_send(source, STDOUT_FILENO);
    if (!error) return LOGIT_OK;
    return path ? lg_fail(LOGIT_ERR_WRITE, "cannot write '%.500s': %s", path, strerror(error))
                : lg_fail(LOGIT_ERR_WRITE, "cannot write the output: %s", strerror(error));
}

logit_status_t logit_write_file(const char *path, const char *bytes, int64_t size)
{
    LG_REQUIRE(path);
    LG_REQUIRE(bytes);
    if (size < 0) return lg_fail(LOGIT_ERR_ARGUMENT, "the size is %lld", (long long)size);
    return lg_source_save(&(lg_source_t){path, size, bytes}, path);
}
