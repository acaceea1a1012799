/* MuJoCo's parser takes some text that is not XML, and published models rely on that. */
#ifndef TN_IO_MJCF_LOOSE_XML_H
#define TN_IO_MJCF_LOOSE_XML_H

/* The same text, line for line, with those liberties undone: "--" in a comment, attributes without a space
 * between them, a bare "&", a "<" in a value, and a declaration that does not come first, which is dropped.
 * Nothing is closed that was left open. The caller frees the result; it is NULL if memory runs out. */
char *tn_xml_tightened(const char *text);

#endif
