/* Splits the text form into words, and undoes their quoting. */
#ifndef GPUTARGET_FORMAT_TEXT_LEXER_H
#define GPUTARGET_FORMAT_TEXT_LEXER_H

#include "base/error.h"

typedef struct {
    const char *text;
    size_t at;
} Lexer;

typedef struct {
    /* Without quotes and escapes. A comma outside quotes is a NUL, as no text can hold one. */
    Buf text;
    size_t offset;
    bool quoted;
} Word;

/* Skips white space and comments, and returns the next character, or 0 at the end. */
char lexer_peek(Lexer *lexer);
bool lexer_read(Lexer *lexer, Word *word, Error *error);

/* Turns the separators back into commas, and returns the whole text. */
const char *word_flatten(Word *word);

#endif
