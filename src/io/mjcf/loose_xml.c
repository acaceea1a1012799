#include "io/mjcf/loose_xml.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"

/* Each copy_ function writes one construct to `out`, and returns what follows it. */

static bool opens(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *past(const char *text, const char *ending) {
    const char *found = strstr(text, ending);
    return found ? found + strlen(ending) : strchr(text, '\0');
}

static const char *copy_through(const char *text, const char *ending, FILE *out) {
    const char *end = past(text, ending);
    (void)fwrite(text, 1, (size_t)(end - text), out);
    return end;
}

static const char *copy_character(const char *text, FILE *out) {
    static const char *const REFERENCES[] = {"&#", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    bool is_markup = *text == '&' || *text == '<';
    for (int i = 0; is_markup && i < TN_COUNT_OF(REFERENCES); i++) is_markup = !opens(text, REFERENCES[i]);
    (void)(is_markup ? fprintf(out, "&#%d;", *text) : fputc(*text, out));
    return text + 1;
}

static const char *copy_comment(const char *text, FILE *out) {
    for (text = copy_through(text, "<!--", out); *text && !opens(text, "-->"); text++) {
        (void)fputc(*text, out);
        if (opens(text, "--")) (void)fputc(' ', out);
    }
    return copy_through(text, "-->", out);
}

static const char *copy_value(const char *text, FILE *out) {
    const char quote[2] = {*text};
    for (text = copy_through(text, quote, out); *text && *text != *quote;) text = copy_character(text, out);
    text = copy_through(text, quote, out);
    if (isalpha((unsigned char)*text)) (void)fputc(' ', out);
    return text;
}

static const char *copy_tag(const char *text, FILE *out) {
    while (*text && *text != '>') {
        if (*text == '"' || *text == '\'')
            text = copy_value(text, out);
        else
            (void)fputc(*text++, out);
    }
    return text;
}

/* Of a byte-order mark, blank lines and the declaration, only the line breaks stay. */
static const char *copy_opening(const char *text, FILE *out) {
    const char *end = text + strspn(text, "\xef\xbb\xbf \t\r\n");
    if (opens(end, "<?xml")) end = past(end, "?>");
    for (; text < end; text++)
        if (*text == '\n') (void)fputc('\n', out);
    return end;
}

char *tn_xml_tightened(const char *text) {
    char *tight = NULL;
    size_t size;
    FILE *out = open_memstream(&tight, &size);
    if (!out) return NULL;
    for (text = copy_opening(text, out); *text;) {
        if (opens(text, "<!--"))
            text = copy_comment(text, out);
        else if (opens(text, "<![CDATA["))
            text = copy_through(text, "]]>", out);
        else
            text = (*text == '<' ? copy_tag : copy_character)(text, out);
    }
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed) return tight;
    free(tight);
    return NULL;
}
