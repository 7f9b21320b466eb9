/* The command line. Only this folder prints or decides an exit status. */
#ifndef GPUTARGET_CLI_CLI_H
#define GPUTARGET_CLI_CLI_H

#include "base/answer.h"
#include "base/error.h"

typedef enum {
    STATUS_YES = 0,
    STATUS_NO = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_UNKNOWN = 3
} Status;

Status cli_run(int argc, char **argv);

/* One line on standard error, escaped for the terminal. */
PRINTF_LIKE(1) void say(const char *format, ...);
Status refuse(const Error *error);
Status status_of(Answer answer);

#endif
