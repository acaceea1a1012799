#include "support/scratch.h"

#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/list.h"
#include "io/file.h"

static char folder[] = P_tmpdir "/tenon-test-XXXXXX";
static TN_LIST(char *) texts;

void enter_scratch_folder(void) {
    cr_assert(mkdtemp(folder) != NULL && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_scratch_folder(void) {
    for (int i = 0; i < texts.count; i++) free(texts.items[i]);
    free(texts.items);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    cr_assert(file != NULL && fputs(text, file) != EOF && fclose(file) == 0, "cannot write %s", path);
}

const char *file_text(const char *path) {
    char *text = NULL;
    size_t size;
    assert_ok(tn_file_read(path, &text, &size, &err));
    cr_assert(tn_list_push(&texts, text));
    return text;
}
