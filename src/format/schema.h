/* The JSON Schema of a document, made from the attribute table. */
#ifndef GPUTARGET_FORMAT_SCHEMA_H
#define GPUTARGET_FORMAT_SCHEMA_H

#include "base/buf.h"

void schema_write(Buf *out);

#endif
