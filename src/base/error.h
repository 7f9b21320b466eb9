/* An error is one line of unescaped text, which cli/ escapes and prints. */
#ifndef GPUTARGET_BASE_ERROR_H
#define GPUTARGET_BASE_ERROR_H

#include "base/buf.h"

#include <stdbool.h>

typedef struct {
    char text[1024];
} Error;

__attribute__((cold)) PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);
__attribute__((cold)) PRINTF_LIKE(2) void error_prefix(Error *error, const char *format, ...);

/* Both are false, so that `return FAIL(...)` reads well and analysers see the result. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_AT(...) (error_prefix(__VA_ARGS__), false)

#endif
