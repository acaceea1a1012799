#include "io/mjcf/attributes.h"

#include <limits.h>

#include "base/number.h"

static const char SPACES[] = " \t\r\n";

/* Step *cursor to the next word, and return its length: 0 at the end. */
static size_t next_word(const char **cursor) {
    *cursor += strspn(*cursor, SPACES);
    return strcspn(*cursor, SPACES);
}

int tn_word_count(const char *words) {
    int count = 0;
    for (size_t length; (length = next_word(&words)) > 0; words += length) count++;
    return count;
}

int tn_word_position(const char *words, const char *word) {
    int position = 0;
    for (size_t length; (length = next_word(&words)) > 0; words += length, position++)
        if (strncmp(words, word, length) == 0 && word[length] == '\0') return position;
    return -1;
}

void tn_words_offer(const char *words, tn_suggestion *suggestion) {
    for (size_t length; (length = next_word(&words)) > 0; words += length)
        if (*words != '|') tn_suggestion_offer(suggestion, words, length);
}

/* Read the word at *cursor as a number, and step past it. */
static tn_status take_number(const char **cursor, double *value, tn_error *err) {
    const size_t length = next_word(cursor);
    const char *word = *cursor, *end;
    *cursor += length;
    if (tn_number_parse(word, value, &end) && end == *cursor && isfinite(*value)) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "'%.*s' is not a finite number%s", length < 60 ? (int)length : 60, word,
                   memchr(word, ',', length) ? "; use decimal points, and spaces between numbers" : "");
}

static tn_status read_numbers(const tn_attribute *row, const char *text, void *field, tn_error *err) {
    const int count = tn_word_count(text);
    if (count < row->least || count > row->most) {
        if (row->least < row->most)
            return tn_fail(err, TN_BAD_INPUT, "give %d to %d numbers, not %d", row->least, row->most, count);
        return tn_fail(err, TN_BAD_INPUT, "give %d number%s, not %d", row->most, row->most == 1 ? "" : "s",
                       count);
    }
    for (int i = 0; i < count; i++) {
        double value;
        TN_TRY(take_number(&text, &value, err));
        if (row->type != TN_READ_INTEGERS)
            ((double *)field)[i] = value;
        else if (value == floor(value) && value >= INT_MIN && value <= INT_MAX)
            ((int *)field)[i] = (int)value;
        else
            return tn_fail(err, TN_BAD_INPUT, "%g is not a 32-bit integer", value);
    }
    return TN_OK;
}

static tn_status read_list(const char *text, tn_numbers *list, tn_arena *arena, tn_error *err) {
    const int count = tn_word_count(text);
    double *values = tn_arena_array(arena, double, count);
    if (arena->failed) return tn_out_of_memory(err);
    for (int i = 0; i < count; i++) TN_TRY(take_number(&text, &values[i], err));
    *list = (tn_numbers){values, count};
    return TN_OK;
}

static tn_status read_zeros(const char *text, bool *supported, tn_error *err) {
    while (next_word(&text) > 0) {
        double value;
        TN_TRY(take_number(&text, &value, err));
        if (value != 0) *supported = false;
    }
    return TN_OK;
}

static tn_status read_keyword(const tn_attribute *row, const char *text, void *field, bool *supported,
                              tn_error *err) {
    const int position = tn_word_position(row->words, text), bar = tn_word_position(row->words, "|");
    if (position < 0 || position == bar) {
        tn_suggestion suggestion = {.wanted = text};
        tn_words_offer(row->words, &suggestion);
        tn_error_write(err, "'%s' is unknown", text);
        tn_suggestion_append(&suggestion, err);
        return TN_BAD_INPUT;
    }
    *supported = bar < 0 || position < bar;
    if (*supported && row->type == TN_READ_KEYWORD) *(int *)field = position;
    if (*supported && row->type == TN_READ_FLAG) *(bool *)field = position > 0;
    return TN_OK;
}

static tn_status read_value(const tn_attribute *row, const char *text, void *field, bool *supported,
                            tn_arena *arena, tn_error *err) {
    *supported = row->type != TN_READ_REFUSED;
    switch (row->type) {
    case TN_READ_NUMBERS:
    case TN_READ_INTEGERS: return read_numbers(row, text, field, err);
    case TN_READ_LIST: return read_list(text, field, arena, err);
    case TN_READ_KEYWORD:
    case TN_READ_FLAG:
    case TN_READ_NEUTRAL: return read_keyword(row, text, field, supported, err);
    case TN_READ_ZEROS: return read_zeros(text, supported, err);
    case TN_READ_TEXT: *(const char **)field = text; break;
    case TN_READ_REFUSED: break;
    }
    return TN_OK;
}

static tn_status fail_unknown(const xmlNode *node, const tn_schema *schema, const char *name, tn_error *err) {
    tn_suggestion suggestion = {.wanted = name};
    for (int r = 0; r < schema->count; r++) tn_words_offer(schema->rows[r].name, &suggestion);
    tn_words_offer(schema->passed_over, &suggestion);
    tn_error_write(err, "<%s> has no attribute '%s'", tn_mjcf_tag(node), name);
    tn_suggestion_append(&suggestion, err);
    tn_origin_prefix(err, tn_mjcf_origin(node));
    return TN_BAD_INPUT;
}

static tn_status refuse(const xmlNode *node, const xmlAttr *attribute, tn_error *err) {
    const char *tag = tn_mjcf_tag(node), *name = (const char *)attribute->name,
               *value = tn_mjcf_value(attribute);
    if (attribute->parent == node)
        return tn_fail_at(err, tn_mjcf_origin(node), "<%s> %s=\"%s\" is not supported", tag, name, value);
    const tn_origin inherited = tn_mjcf_origin(attribute->parent);
    return tn_fail_at(err, tn_mjcf_origin(node),
                      "<%s> %s=\"%s\", from the default at %s:%d, is not supported", tag, name, value,
                      inherited.file, inherited.line);
}

static bool takes_words(const tn_attribute *row) {
    return row->type == TN_READ_TEXT || row->type == TN_READ_KEYWORD || row->type == TN_READ_FLAG ||
           row->type == TN_READ_NEUTRAL;
}

/* Such as xsi:noNamespaceSchemaLocation, whether or not the file declares the prefix. */
static bool is_for_editors(const xmlAttr *attribute) {
    return attribute->ns ? xmlStrEqual(attribute->ns->prefix, BAD_CAST "xsi")
                         : xmlStrncmp(attribute->name, BAD_CAST "xsi:", 4) == 0;
}

tn_status tn_attributes_read(const xmlNode *node, const tn_schema *schema, void *record,
                             tn_unsupported *unsupported, tn_arena *arena, tn_error *err) {
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        if (is_for_editors(attribute)) continue;
        int r = 0;
        while (r < schema->count && strcmp(schema->rows[r].name, name) != 0) r++;
        if (r == schema->count) {
            if (schema->open || tn_word_position(schema->passed_over, name) >= 0) continue;
            return fail_unknown(node, schema, name, err);
        }
        bool supported;
        const tn_attribute *row = &schema->rows[r];
        /* As in MuJoCo, an attribute without numbers is as good as absent. */
        if (!takes_words(row) && !tn_mjcf_get(node, name)) continue;
        const tn_status status =
            read_value(row, tn_mjcf_value(attribute), (char *)record + row->offset, &supported, arena, err);
        if (status != TN_OK) {
            tn_error_prefix(err, "<%s> %s: ", tn_mjcf_tag(node), name);
            tn_origin_prefix(err, tn_mjcf_origin(node));
            return status;
        }
        if (unsupported)
            unsupported->by_row[r] = supported ? NULL : attribute;
        else if (!supported)
            return refuse(node, attribute, err);
    }
    return TN_OK;
}

tn_status tn_attributes_refuse(const xmlNode *node, const tn_unsupported *unsupported, tn_error *err) {
    for (int r = 0; r < TN_MOST_ATTRIBUTES; r++)
        if (unsupported->by_row[r]) return refuse(node, unsupported->by_row[r], err);
    return TN_OK;
}
