/* Finds and opens a driver's library. */
#ifndef GPUTARGET_PROBE_LIBRARY_H
#define GPUTARGET_PROBE_LIBRARY_H

#include "probe/report.h"

typedef struct {
    void *handle;
    Error problem; /* why a library that exists did not load */
} Library;

/* Tries one name or path, unless one is open already. */
void library_try(Library *library, const char *name);

/* Tries the name in the folders that match a pattern, highest version first. */
void library_try_in(Library *library, const char *pattern, const char *name);

/* Reports which file is open, or why none is, and returns whether one is. */
bool library_report(const Library *library, const char *name, const char *symbol, Report *report);

/* Stores the symbol, or NULL, in the function pointer at `slot`. */
bool library_bind(const Library *library, const char *symbol, void *slot);

#endif
