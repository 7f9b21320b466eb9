/* The nearest spelling of a word that is not known. */
#ifndef GPUTARGET_BASE_SUGGEST_H
#define GPUTARGET_BASE_SUGGEST_H

#include "base/error.h"

typedef struct {
    const char *word;
    const char *best;
    size_t distance;
} Suggestion;

/* Start with `Suggestion s = {.word = ...}` and offer each candidate. */
void suggest_offer(Suggestion *suggestion, const char *candidate);
void suggest_offer_all(Suggestion *suggestion, const char *const *candidates);

/* Sets "unknown WHAT 'word'; did you mean ...?", with the hint when nothing is near. */
void suggest_error(const Suggestion *suggestion, const char *what, const char *hint, Error *error);

#endif
