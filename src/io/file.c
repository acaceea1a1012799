#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/list.h"

enum { READ_BLOCK = 1 << 16, MAX_LINKS = 40, MAX_TEMPORARY_NAMES = 1000 };

typedef bool (*content_writer)(FILE *file, const void *content);

/* Turn errno into a message. */
static tn_status system_failure(tn_status status, const char *path, tn_error *err) {
    const int code = errno ? errno : EIO;
    char reason[128];
    strerror_r(code, reason, sizeof reason);
    return tn_fail(err, code == ENOMEM ? TN_NO_SPACE : status, "%s: cannot %s: %s", path,
                   status == TN_CANNOT_WRITE ? "write" : "read", reason);
}

tn_status tn_file_read(const char *path, char **bytes, size_t *size, tn_error *err) {
    *bytes = NULL;
    *size = 0;
    FILE *file = fopen(path, "rb");
    if (!file) return system_failure(TN_BAD_INPUT, path, err);

    /* In blocks, because a pipe does not know its length. */
    TN_LIST(char) text = {0};
    tn_status status = TN_OK;
    do {
        if (!tn_list_reserve(&text, (size_t)text.count + READ_BLOCK + 1)) {
            status = tn_fail(err, TN_NO_SPACE, "%s: too large to hold in memory", path);
            break;
        }
        text.count += (int)fread(text.items + text.count, 1, READ_BLOCK, file);
        if (ferror(file)) status = system_failure(TN_BAD_INPUT, path, err);
    } while (status == TN_OK && !feof(file));
    fclose(file);
    if (status != TN_OK) {
        free(text.items);
        return status;
    }
    text.items[text.count] = '\0';
    *bytes = text.items;
    *size = (size_t)text.count;
    return TN_OK;
}

/* The helpers below return false or -1 with the cause in errno. */

static bool fill_and_close(int descriptor, content_writer write, const void *content) {
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        close(descriptor);
        return false;
    }
    errno = 0;
    const bool filled = write(file, content) && !ferror(file);
    return fclose(file) == 0 && filled;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* The name at the end of a chain of symbolic links. Unlike realpath, that name need not exist yet. */
static bool follow_links(char target[PATH_MAX], const char *path) {
    char link[PATH_MAX];
    int length = snprintf(target, PATH_MAX, "%s", path);
    for (int hops = 0; hops < MAX_LINKS && length < PATH_MAX; hops++) {
        const int link_length = (int)readlink(target, link, sizeof link);
        if (link_length <= 0) return true;
        const int kept = link[0] == '/' ? 0 : folder_length(target);
        length = kept + snprintf(target + kept, (size_t)(PATH_MAX - kept), "%.*s", link_length, link);
    }
    errno = length < PATH_MAX ? ELOOP : ENAMETOOLONG;
    return false;
}

/* mkstemp would ignore the umask, which a library cannot read without changing it. */
static int create_beside(char temporary[PATH_MAX], const char *target) {
    for (int attempt = 0; attempt < MAX_TEMPORARY_NAMES; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%.*s.tenon-%ld-%d", folder_length(target), target, (long)getpid(),
                     attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        const int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
    return -1;
}

/* The standard stream that already writes to this file, as when /dev/stdout is redirected; or -1. */
static int standard_stream_of(const struct stat *file) {
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat open_file;
        if (fstat(stream, &open_file) == 0 && open_file.st_dev == file->st_dev &&
            open_file.st_ino == file->st_ino)
            return stream;
    }
    return -1;
}

tn_status tn_file_replace(const char *path, content_writer write, const void *content, tn_error *err) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const int stream = exists ? standard_stream_of(&old) : -1;
    if (stream >= 0 || (exists && !S_ISREG(old.st_mode))) {
        const int descriptor = stream >= 0 ? dup(stream) : open(path, O_WRONLY | O_CLOEXEC);
        if (descriptor >= 0 && fill_and_close(descriptor, write, content)) return TN_OK;
        return system_failure(TN_CANNOT_WRITE, path, err);
    }
    /* A rename would get past a read-only file. */
    if (exists && access(path, W_OK) != 0) return system_failure(TN_CANNOT_WRITE, path, err);

    char target[PATH_MAX], temporary[PATH_MAX];
    const int descriptor = follow_links(target, path) ? create_beside(temporary, target) : -1;
    if (descriptor < 0) return system_failure(TN_CANNOT_WRITE, path, err);
    if (exists) fchmod(descriptor, old.st_mode & 0777); /* Refused only where files have no modes. */
    if (fill_and_close(descriptor, write, content) && rename(temporary, target) == 0) return TN_OK;
    const tn_status status = system_failure(TN_CANNOT_WRITE, path, err);
    unlink(temporary);
    return status;
}

const char *tn_path_beside(const char *neighbour, const char *name, tn_arena *arena) {
    const size_t folder = name[0] == '/' ? 0 : (size_t)folder_length(neighbour), size = strlen(name) + 1;
    char *path = tn_arena_take(arena, folder + size);
    if (arena->failed) return NULL;
    memcpy(path, neighbour, folder);
    memcpy(path + folder, name, size);
    return path;
}
