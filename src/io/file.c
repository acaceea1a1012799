#define _GNU_SOURCE /* For O_TMPFILE. NOLINT(bugprone-reserved-identifier) */
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tenon/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/list.h"

enum { READ_BLOCK = 1 << 16, MAX_LINKS = 40, MAX_TEMPORARY_NAMES = 1000 };

typedef bool (*content_writer)(FILE *file, const void *content);

/* Turn errno into a message. */
static tn_status system_failure(tn_status status, const char *path, tn_error *err) {
    const int code = errno ? errno : EIO;
    char room[128];
    const char *reason = strerror_r(code, room, sizeof room);
    return tn_fail(err, code == ENOMEM ? TN_NO_SPACE : status, "%s: cannot %s: %s", path,
                   status == TN_CANNOT_WRITE ? "write" : "read", reason);
}

typedef TN_LIST(char) byte_list;

static tn_status past_size(const char *path, int most_mib, tn_error *err) {
    const tn_status status = tn_past_limit(err, most_mib, "MiB in the file");
    tn_error_prefix(err, "%s: ", path);
    return status;
}

/* In blocks, because a pipe does not know its length, and may never end. */
static tn_status read_blocks(FILE *file, const char *path, int most_mib, byte_list *text, tn_error *err) {
    for (int unbroken = 0; !text->items || !feof(file);) {
        if (!tn_list_reserve(text, (size_t)text->count + READ_BLOCK + 1))
            return tn_fail(err, TN_NO_SPACE, "%s: too large to hold in memory", path);
        char *block = text->items + text->count;
        const size_t size = fread(block, 1, READ_BLOCK, file);
        if (ferror(file)) return system_failure(TN_BAD_INPUT, path, err);
        block[size] = '\0';
        text->count += (int)size;
        unbroken = memchr(block, '\n', size) || memchr(block, '\r', size) ? 0 : unbroken + (int)size;
        if (text->count > most_mib << 20) return past_size(path, most_mib, err);
        if (unbroken <= TN_MAX_LINE_MIB << 20) continue;
        const tn_status status = tn_past_limit(err, TN_MAX_LINE_MIB, "MiB in one line");
        tn_error_prefix(err, "%s:%d: ", path, tn_line_at(text->items, block));
        return status;
    }
    return TN_OK;
}

tn_status tn_file_read_within(const char *path, int most_mib, char **bytes, size_t *size, tn_error *err) {
    *bytes = NULL;
    *size = 0;
    FILE *file = fopen(path, "rbe");
    if (!file) return system_failure(TN_BAD_INPUT, path, err);
    struct stat about;
    byte_list text = {0};
    const tn_status status = fstat(fileno(file), &about) == 0 && about.st_size > (off_t)most_mib << 20
                                 ? past_size(path, most_mib, err)
                                 : read_blocks(file, path, most_mib, &text, err);
    fclose(file);
    if (status != TN_OK) {
        free(text.items);
        return status;
    }
    *bytes = text.items;
    *size = (size_t)text.count;
    return TN_OK;
}

const char *tn_past_byte_order_mark(const char *text) {
    static const char MARK[] = "\xef\xbb\xbf";
    return strncmp(text, MARK, strlen(MARK)) == 0 ? text + strlen(MARK) : text;
}

int tn_line_at(const char *text, const char *place) {
    int line = 1;
    for (; (text = memchr(text, '\n', (size_t)(place - text))); text++) line++;
    return line;
}

/* The helpers below return false or -1 with the cause in errno. */

static bool fill_and_close(int descriptor, content_writer write, const void *content) {
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        close(descriptor);
        return false;
    }
    errno = 0;
    /* Without fsync, a power cut could leave the new name on an empty file. Pipes and devices refuse it. */
    const bool filled = write(file, content) && fflush(file) == 0 && !ferror(file) &&
                        (fsync(descriptor) == 0 || errno == EINVAL || errno == EROFS || errno == ENOTSUP);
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

/* What is to be written, and where. */
typedef struct {
    content_writer write;
    const void *content;
    const struct stat *old; /* Of the file that it replaces, or NULL. */
    char target[PATH_MAX];
} replacement;

/* Owners and permissions are kept as far as this user and this file system allow. */
static bool fill_replacement(int descriptor, const replacement *r) {
    if (descriptor < 0) return false;
    if (r->old && fchown(descriptor, r->old->st_uid, r->old->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, r->old->st_gid);
    if (r->old) fchmod(descriptor, r->old->st_mode & 0777);
    return fill_and_close(descriptor, r->write, r->content);
}

/* Give a free name beside the target to the file at `unnamed` and return 0, or if that is NULL create a file
 * and return its descriptor. mkstemp would ignore the umask, which a library cannot read without changing it.
 */
static int name_beside(char temporary[PATH_MAX], const char *target, const char *unnamed) {
    for (int attempt = 0; attempt < MAX_TEMPORARY_NAMES; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%.*s.tenon-%ld-%d", folder_length(target), target, (long)getpid(),
                     attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        const int result = unnamed ? linkat(AT_FDCWD, unnamed, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW)
                                   : open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (result >= 0 || errno != EEXIST) return result;
    }
    return -1;
}

/* Rename a temporary file to the target: the finished one at `unnamed`, or if that is NULL a new one. Signals
 * wait for as long as the temporary name exists. */
static bool move_into_place(const replacement *r, const char *unnamed) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    char temporary[PATH_MAX];
    const int named = name_beside(temporary, r->target, unnamed);
    const bool moved =
        named >= 0 && (unnamed || fill_replacement(named, r)) && rename(temporary, r->target) == 0;
    const int cause = errno;
    if (named >= 0 && !moved) unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return moved;
}

/* A file without a name vanishes with its process, however that ends. Some file systems, such as NFS, have
 * none. */
static bool replace(const replacement *r) {
    char folder[PATH_MAX + 1], unnamed[32];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(r->target), r->target);
    const int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) return move_into_place(r, NULL);
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", descriptor);
    const bool replaced = fill_replacement(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), r) &&
                          (move_into_place(r, unnamed) || move_into_place(r, NULL));
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return replaced;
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

    replacement r = {.write = write, .content = content, .old = exists ? &old : NULL};
    return follow_links(r.target, path) && replace(&r) ? TN_OK : system_failure(TN_CANNOT_WRITE, path, err);
}

typedef struct {
    const void *bytes;
    size_t size;
} byte_span;

static bool write_bytes(FILE *file, const void *content) {
    const byte_span *span = content;
    return fwrite(span->bytes, 1, span->size, file) == span->size;
}

tn_status tn_file_save(const void *bytes, size_t size, const char *path, tn_error *err) {
    if (!bytes || !path) return tn_fail(err, TN_BAD_INPUT, "the bytes or the path are NULL");
    return tn_file_replace(path, write_bytes, &(byte_span){bytes, size}, err);
}

const char *tn_path_beside(const char *neighbour, const char *name, tn_arena *arena) {
    const size_t folder = name[0] == '/' ? 0 : (size_t)folder_length(neighbour), size = strlen(name) + 1;
    char *path = tn_arena_take(arena, folder + size);
    if (arena->failed) return NULL;
    memcpy(path, neighbour, folder);
    memcpy(path + folder, name, size);
    return path;
}

const char *tn_path_shortened(const char *path, tn_arena *arena) {
    if (!path || !strstr(path, "/..")) return path;
    char *shorter = tn_arena_take(arena, strlen(path) + 2), *end = shorter;
    if (arena->failed) return NULL;
    if (*path == '/') *end++ = '/';
    char *floor = end; /* What lies before this cannot be struck out. */
    for (const char *word = path; *word; word += strspn(word, "/")) {
        const size_t length = strcspn(word, "/");
        const bool is_dots = length <= 2 && strspn(word, ".") == length;
        if (is_dots && length == 2 && end > floor) {
            for (end--; end > floor && end[-1] != '/';) end--;
        } else if (!is_dots || length == 2) {
            end = stpcpy((char *)memcpy(end, word, length) + length, "/");
            if (is_dots) floor = end;
        }
        word += length;
    }
    end[end > shorter + 1 ? -1 : 0] = '\0';
    return access(shorter, F_OK) == 0 ? shorter : path;
}
