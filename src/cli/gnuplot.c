#include "gnuplot.h"

#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memory.h"
#include "message.h"
#include "paths.h"

extern char **environ;

/* gnuplot warns of harmless things, such as a flat curve; only a failure's last line is worth telling. */
static tn_status gnuplot_failed(FILE *remarks, tn_error *err) {
    char line[256], last[sizeof line] = "it gave no reason";
    rewind(remarks);
    while (fgets(line, sizeof line, remarks)) sscanf(line, " %255[^\n]", last);
    return fail(err, TN_CANNOT_WRITE, "gnuplot failed: %s", last);
}

static tn_status spawn_and_wait(FILE *script, FILE *picture, FILE *remarks, tn_error *err) {
    if (ferror(script) || fseek(script, 0, SEEK_SET) != 0) return cannot_write("a temporary file", err);
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, fileno(picture), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, fileno(remarks), STDERR_FILENO);
    char *words[] = {"gnuplot", "--default-settings", NULL};
    pid_t child = 0;
    const int cause = posix_spawnp(&child, words[0], &streams, NULL, words, environ);
    posix_spawn_file_actions_destroy(&streams);
    if (cause != 0) return refuse(err, "cannot start gnuplot: %s; `make deps` installs it", strerror(cause));
    int outcome = 0;
    return waitpid(child, &outcome, 0) == child && outcome == 0 ? TN_OK : gnuplot_failed(remarks, err);
}

/* An earlier file's permissions, or those of any new file. */
static mode_t permissions_for(const char *path) {
    struct stat old;
    if (stat(path, &old) == 0) return old.st_mode & 0777;
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool copy_and_close(FILE *from, FILE *to) {
    if (!to) return false;
    rewind(from);
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, from)) > 0;) fwrite(block, 1, size, to);
    const bool copied = !ferror(from) && !ferror(to);
    return fclose(to) == 0 && copied;
}

/* Copied by us, because gnuplot does not notice a full disk. */
static tn_status move_into_place(FILE *picture, const char *path, tn_error *err) {
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return copy_and_close(picture, fopen(path, "wb")) ? TN_OK : cannot_write(path, err);
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path;
    char *temporary = new_text("%s/.tenon-XXXXXX", folder_of(target));
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0) return cannot_write(path, err);
    fchmod(descriptor, permissions_for(target));
    if (copy_and_close(picture, fdopen(descriptor, "wb")) && rename(temporary, target) == 0) return TN_OK;
    const tn_status status = cannot_write(path, err);
    unlink(temporary);
    return status;
}

tn_status gnuplot_run(FILE *script, const char *path, tn_error *err) {
    FILE *picture = tmpfile(), *remarks = tmpfile();
    tn_status status = picture && remarks ? spawn_and_wait(script, picture, remarks, err)
                                          : cannot_write("a temporary file", err);
    if (status == TN_OK && path) status = move_into_place(picture, path, err);
    if (picture) fclose(picture);
    if (remarks) fclose(remarks);
    return status;
}
