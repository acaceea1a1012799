/* Running the tenon that lies beside the tests, as a user would. */
#ifndef TN_TESTS_CLI_SHELL_H
#define TN_TESTS_CLI_SHELL_H

#include <jansson.h>

#include "support/scratch.h"

/* A scratch folder with these files, and with a link to the repository's experiments:
 *   slider.xml  2 kg on a slide joint, driven through a gear of 4, with a step of 0.01 s
 *   stack.xml   three boxes on a floor */
#define IN_SHELL .init = open_shell, .fini = close_shell

void open_shell(void);
void close_shell(void);

/* All of it lasts until the next run. */
typedef struct {
    const char *out, *errors;
    json_t *json; /* NULL unless the output is one JSON value. */
} printed;

/* Run a shell command that must end with this exit status. */
printed run_shell(const char *command, int exit_status);

/* Take values out of the JSON that was printed, as json_unpack does. */
#define assert_unpacks(result, ...)                                                                          \
    do {                                                                                                     \
        json_error_t problem;                                                                                \
        cr_assert_eq(json_unpack_ex((result).json, &problem, 0, __VA_ARGS__), 0, "%s: %s", problem.text,     \
                     (result).out);                                                                          \
    } while (0)

#endif
