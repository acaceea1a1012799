/* A model's text, and the hash table that finds elements by name. */
#ifndef TN_MODEL_NAMES_H
#define TN_MODEL_NAMES_H

#include "base/list.h"
#include "model/model.h"

/* Grows the text and the table of a model that is not packed yet. Set `model` and leave the rest zero.
 * Give many names, then test `failed` once before reading any. */
typedef struct {
    tn_model *model;
    TN_LIST(char) text;
    int name_count;
    bool failed;
} tn_namer;

/* Keep some text, and return its offset. */
int tn_namer_keep(tn_namer *namer, const char *text);
/* Name an element "stem.number", or by the one of them that is not NULL or negative. False if another of
 * its kind has that name. */
bool tn_namer_give(tn_namer *namer, tn_kind kind, int index, const char *stem, int number);
/* Name a parameter or a signal "OWNER_KIND.OWNER_NAME.suffix", with ".number" unless that is negative. */
void tn_namer_give_dotted(tn_namer *namer, tn_kind kind, int index, tn_kind owner_kind, int owner,
                          const char *suffix, int number);
/* The same with another first word. */
void tn_namer_give_under(tn_namer *namer, tn_kind kind, int index, const char *word, tn_kind owner_kind,
                         int owner, const char *suffix, int number);
void tn_namer_free(tn_namer *namer);

/* "body", "geom" and so on. */
const char *tn_kind_word(tn_kind kind);

#endif
