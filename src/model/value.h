/* Values: a scalar or a flat list, known or absent. The attribute says which type it holds. */
#ifndef GPUTARGET_MODEL_VALUE_H
#define GPUTARGET_MODEL_VALUE_H

#include "base/mem.h"
#include "base/strings.h"
#include "model/attr.h"

typedef union {
    uint64_t number; /* also a bool */
    const char *text;
} Item;

/* A scalar is a list of one. Items never change once set, so values may share them. */
typedef struct {
    const Item *items; /* NULL when absent */
    size_t count;
} Value;

/* How to take an enum value or a fixed form that this release does not know. */
typedef enum {
    PARSE_STRICT, /* a person typed it: it is a mistake */
    PARSE_OPEN    /* gputarget wrote it: it comes from a newer release */
} ParseMode;

/* Room for `count` items in the arena, for the caller to fill. */
Item *value_make(Arena *arena, size_t count, Value *value);
Value value_copy(Arena *arena, const Attr *attr, Value value);

bool item_parse(Arena *arena, const Attr *attr, const char *text, ParseMode mode, Item *item,
                Error *error);

/* Whether a list of this length suits the attribute. */
bool value_check_length(const Attr *attr, size_t count, Error *error);

/* Reads a value as typed on a command line, where commas separate the items of a list. */
bool value_parse(Arena *arena, const Attr *attr, const char *text, Value *value, Error *error);

/* Numbers and versions by size, other text by bytes. */
int item_compare(const Attr *attr, Item a, Item b);
bool value_equal(const Attr *attr, Value a, Value b);

/* Unescaped, with commas between the items of a list. */
void item_format(Buf *out, const Attr *attr, Item item);
void value_format(Buf *out, const Attr *attr, Value value);

/* The same for people: sizes in binary units and identifiers in hexadecimal. */
void value_format_human(Buf *out, const Attr *attr, Value value);

/* Adds each item's text. */
void value_to_strings(Strings *out, const Attr *attr, Value value);

#endif
