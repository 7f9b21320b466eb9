/* UTF-8: checking, repairing, measuring, and turning a saved file into it. */
#ifndef GPUTARGET_BASE_UTF8_H
#define GPUTARGET_BASE_UTF8_H

#include "base/buf.h"
#include "base/error.h"

#include <stdint.h>

/* Bytes in the character at the start of a terminated string, or 0 if they are invalid. */
size_t utf8_decode(const char *text, uint32_t *code);
void utf8_encode(Buf *out, uint32_t code);

/* Copies the text with U+FFFD for each invalid byte. */
void utf8_repair(Buf *out, const char *text);
size_t utf8_valid_length(const char *text);

/* Terminal columns. */
size_t utf8_width(const char *text);

/* Drops byte-order marks, converts UTF-16, and refuses NUL and invalid bytes by line. */
bool utf8_from_file(Buf *bytes, const char *name, Error *error);
size_t line_number(const char *text, size_t offset);

#endif
