/* What `fits` is asked about: files, the GPU code in folders, and architecture lists. */
#ifndef GPUTARGET_FIT_SUBJECT_H
#define GPUTARGET_FIT_SUBJECT_H

#include "fit/contents.h"

typedef struct {
    Strings names;
    Contents *contents; /* one for each name */
} Subjects;

/* An argument without any GPU code gives a subject with empty contents. */
bool subjects_add(Subjects *subjects, const char *argument, Error *error);
void subjects_free(Subjects *subjects);

#endif
