/* --redact: removes what identifies a machine or a person. */
#ifndef GPUTARGET_QUERY_REDACT_H
#define GPUTARGET_QUERY_REDACT_H

#include "model/inventory.h"

/* The label stands in for the host's name in messages and tables. */
void redact_inventory(Inventory *inventory, const char *label);

#endif
