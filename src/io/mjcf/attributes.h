/* Reading an element's attributes into a record, by table. A "word list" is words between spaces. */
#ifndef TN_IO_MJCF_ATTRIBUTES_H
#define TN_IO_MJCF_ATTRIBUTES_H

#include "io/mjcf/document.h"
#include "model/suggestion.h"

typedef enum {
    TN_READ_NUMBERS, /* From `least` to `most` doubles; those left out keep their values. */
    TN_READ_INTEGERS,
    TN_READ_LIST,    /* Any count of doubles, as a tn_numbers. */
    TN_READ_TEXT,    /* A pointer into the document. */
    TN_READ_KEYWORD, /* Its position in `words`, as an int. Words after a "|" are unsupported. */
    TN_READ_FLAG,    /* As a keyword, but stored as a bool: false for the first word. */
    TN_READ_NEUTRAL, /* As a keyword, but nothing is stored. */
    TN_READ_ZEROS,   /* Unsupported unless every number is 0. */
    TN_READ_REFUSED, /* Unsupported whatever its value. */
} tn_attribute_type;

typedef struct {
    const char *name;
    tn_attribute_type type;
    size_t offset;
    int least, most;
    const char *words;
} tn_attribute;

/* Rows for the struct that the macro RECORD names where they are used. */
#define TN_NUMBERS(name, member, least, most)                                                                \
    { name, TN_READ_NUMBERS, offsetof(RECORD, member), least, most, NULL }
#define TN_NUMBER(name, member) TN_NUMBERS(name, member, 1, 1)
#define TN_INTEGERS(name, member, count)                                                                     \
    { name, TN_READ_INTEGERS, offsetof(RECORD, member), count, count, NULL }
#define TN_NUMBER_LIST(name, member)                                                                         \
    { name, TN_READ_LIST, offsetof(RECORD, member), 0, 0, NULL }
#define TN_TEXT(name, member)                                                                                \
    { name, TN_READ_TEXT, offsetof(RECORD, member), 0, 0, NULL }
#define TN_KEYWORD(name, member, words)                                                                      \
    { name, TN_READ_KEYWORD, offsetof(RECORD, member), 0, 0, words }
#define TN_FLAG(name, member, words)                                                                         \
    { name, TN_READ_FLAG, offsetof(RECORD, member), 0, 0, words }
#define TN_ONLY(name, words)                                                                                 \
    { name, TN_READ_NEUTRAL, 0, 0, 0, words }
#define TN_ONLY_ZERO(name)                                                                                   \
    { name, TN_READ_ZEROS, 0, 0, 0, NULL }
#define TN_REFUSED(name)                                                                                     \
    { name, TN_READ_REFUSED, 0, 0, 0, NULL }

typedef struct {
    const tn_attribute *rows;
    int count;
    const char *passed_over; /* A word list of attributes that change no physics, or are read elsewhere. */
    bool open;               /* Any other attribute is passed over too. */
} tn_schema;

enum { TN_MOST_ATTRIBUTES = 40 };

/* For each row, the attribute that last asked for something unsupported. A default class may ask for it, as
 * long as every element of that class takes it back. */
typedef struct {
    const xmlAttr *by_row[TN_MOST_ATTRIBUTES];
} tn_unsupported;

#define TN_SCHEMA(name, rows, passed_over)                                                                   \
    _Static_assert(TN_COUNT_OF(rows) <= TN_MOST_ATTRIBUTES, "too many rows");                                \
    static const tn_schema name = {rows, TN_COUNT_OF(rows), passed_over, false}

/* If `unsupported` is NULL, what is unsupported is refused at once. Lists are kept in the arena. */
tn_status tn_attributes_read(const xmlNode *node, const tn_schema *schema, void *record,
                             tn_unsupported *unsupported, tn_arena *arena, tn_error *err);
/* Refuse the element if it, or its class, asks for anything unsupported. */
tn_status tn_attributes_refuse(const xmlNode *node, const tn_unsupported *unsupported, tn_error *err);

int tn_word_count(const char *words);
/* A word's position in a word list, or -1. */
int tn_word_position(const char *words, const char *word);
void tn_words_offer(const char *words, tn_suggestion *suggestion);

#endif
