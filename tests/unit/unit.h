/* What the unit tests share. */
#ifndef GPUTARGET_TESTS_UNIT_UNIT_H
#define GPUTARGET_TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/inventory.h"

/* The one inventory in the text, which must be readable. */
Inventory *inventory_of(const char *text);

int run_parser_tests(void);
int run_join_tests(void);
int run_round_trip_tests(void);

#endif
