/* Versions: numbers joined by dots, kept as text and compared part by part. */
#ifndef GPUTARGET_BASE_VERSION_H
#define GPUTARGET_BASE_VERSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool version_valid(const char *text);

/* 0 for a part that is not written. */
uint32_t version_part(const char *version, size_t position);

/* Compares only as far as `wanted` is written, so 1.3.230 equals 1.3. */
int version_compare(const char *version, const char *wanted);

#endif
