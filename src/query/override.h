/* --set and --unset. */
#ifndef GPUTARGET_QUERY_OVERRIDE_H
#define GPUTARGET_QUERY_OVERRIDE_H

#include "model/inventory.h"

typedef struct {
    Key key;
    Value value;           /* absent for --unset */
    const char *target_id; /* AMD's, when arch is given with its features */
} Override;

typedef struct {
    Override *items;
    size_t count;
} Overrides;

/* The text is KEY=VALUE to set and KEY to unset. It must outlive the overrides. */
bool overrides_add(Overrides *overrides, Arena *arena, const char *text, bool set, Error *error);
void overrides_apply(const Overrides *overrides, Inventory *inventory);
void overrides_free(Overrides *overrides);

#endif
