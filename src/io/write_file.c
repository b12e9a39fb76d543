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

/* A whole file that waits under a temporary name. That is empty if there is no such file. */
typedef struct {
    char path[PATH_MAX], temporary[PATH_MAX];
    bool direct; /* it needs no draft */
} draft_t;

/* `old` describes the file to be replaced, or is NULL. */
static int write_draft(draft_t *draft, const struct stat *old, const lg_source_t *source)
{
    static atomic_uint serial;
    const char *path = draft->path, *slash = strrchr(path, '/');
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
    memcpy(draft->temporary, temporary, strlen(temporary) + 1);
    if (old) {
        /* What the old group was allowed must not pass to another. */
        const bool same_group = fchown(file, old->st_uid, old->st_gid) == 0 ||
                                fchown(file, (uid_t)-1, old->st_gid) == 0;
        fchmod(file, old->st_mode & (same_group ? 0777 : 0707));
    }
    return write_and_close(file, source, true);
}

/* /dev/stdout may lead to a regular file, which the shell has open. */
static bool is_standard_output(const struct stat *target)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == target->st_dev &&
           output.st_ino == target->st_ino;
}

/* A device or a pipe cannot be replaced. It may block for ever, so Ctrl-C must still work. */
static bool is_written_directly(const char *path)
{
    struct stat old;
    return stat(path, &old) == 0 && (!S_ISREG(old.st_mode) || is_standard_output(&old));
}

static int start_draft(draft_t *draft, const lg_source_t *source)
{
    const char *path = source->name;
    struct stat old;
    if (stat(path, &old) == 0) {
        if (access(path, W_OK) != 0 || !realpath(path, draft->path)) return errno;
        return write_draft(draft, &old, source);
    }
    if (errno != ENOENT) return errno;
    lg_format(draft->path, PATH_MAX, "%s", path); /* or stat() would have found it too long */
    return write_draft(draft, NULL, source);
}

static logit_status_t check_written(const char *path, int error)
{
    if (!error) return LOGIT_OK;
    return path ? lg_fail(LOGIT_ERR_WRITE, "cannot write '%.500s': %s", path, strerror(error))
                : lg_fail(LOGIT_ERR_WRITE, "cannot write the output: %s", strerror(error));
}

logit_status_t lg_sources_save(int count, const lg_source_t *sources)
{
    draft_t *drafts;
    LG_CHECK(LG_NEW_ZEROED(drafts, count));
    logit_status_t status = LOGIT_OK;
    for (int k = 0; k < count && status == LOGIT_OK; k++) {
        const char *path = sources[k].name;
        drafts[k].direct = is_written_directly(path);
        if (drafts[k].direct) status = check_written(path, append_to(path, &sources[k]));
    }
    const sigset_t before = lg_hold_interrupt();
    for (int k = 0; k < count && status == LOGIT_OK; k++)
        if (!drafts[k].direct)
            status = check_written(sources[k].name, start_draft(&drafts[k], &sources[k]));
    for (int k = 0; k < count; k++) {
        const draft_t *draft = &drafts[k];
        if (!*draft->temporary) continue;
        if (status == LOGIT_OK && rename(draft->temporary, draft->path) != 0) {
            status = check_written(sources[k].name, errno);
            if (k) lg_set_error("%s; use none of the files that go with it", logit_last_error());
        }
        if (status != LOGIT_OK) unlink(draft->temporary);
    }
    lg_release_interrupt(&before);
    lg_free(drafts);
    return status;
}

logit_status_t lg_source_save(const lg_source_t *source, const char *path)
{
    if (!path) return check_written(NULL, lg_source_send(source, STDOUT_FILENO));
    lg_source_t named = *source;
    named.name = path;
    return lg_sources_save(1, &named);
}

logit_status_t logit_write_file(const char *path, const char *bytes, int64_t size)
{
    LG_REQUIRE(path);
    LG_REQUIRE(bytes);
    if (size < 0) return lg_fail(LOGIT_ERR_ARGUMENT, "the size is %lld", (long long)size);
    return lg_source_save(&(lg_source_t){path, size, bytes}, path);
}
