/* Three-valued logic: a question that the facts do not settle is never a yes. */
#ifndef GPUTARGET_BASE_ANSWER_H
#define GPUTARGET_BASE_ANSWER_H

#include <stdbool.h>

typedef enum {
    ANSWER_NO,
    ANSWER_UNKNOWN,
    ANSWER_YES
} Answer;

static inline Answer answer_of(bool yes)
{
    return yes ? ANSWER_YES : ANSWER_NO;
}

static inline Answer answer_and(Answer a, Answer b)
{
    return a < b ? a : b;
}

static inline Answer answer_or(Answer a, Answer b)
{
    return a > b ? a : b;
}

static inline const char *answer_name(Answer answer)
{
    if (answer == ANSWER_UNKNOWN)
        return "cannot tell";
    return answer == ANSWER_YES ? "yes" : "no";
}

#endif
