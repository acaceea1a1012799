/* Files for a test to write and read. Each test runs in a process of its own. */
#ifndef TN_TESTS_SCRATCH_H
#define TN_TESTS_SCRATCH_H

#include <string.h>

#include "support/check.h"

/* TestSuite(name, IN_SCRATCH_FOLDER) runs each test in a new, empty working directory. */
#define IN_SCRATCH_FOLDER .init = enter_scratch_folder, .fini = remove_scratch_folder

void enter_scratch_folder(void);
void remove_scratch_folder(void);

void write_file(const char *path, const char *text);
/* The text lasts until the scratch folder is removed. */
const char *file_text(const char *path);

#define assert_contains(text, part) cr_assert(strstr(text, part) != NULL, "\"%s\" is not in: %s", part, text)

/* The call passes `&err` as its tn_error, and must refuse its input with a message that holds `cause`. */
#define assert_refused(call, cause)                                                                          \
    do {                                                                                                     \
        tn_error err = {{0}};                                                                                \
        cr_assert_eq(call, TN_BAD_INPUT, "not refused: %s", cause);                                          \
        assert_contains(err.message, cause);                                                                 \
    } while (0)

#endif
