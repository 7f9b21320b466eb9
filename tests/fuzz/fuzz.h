/* libFuzzer's entry point. Each fuzz_ file is one program. */
#ifndef GPUTARGET_TESTS_FUZZ_FUZZ_H
#define GPUTARGET_TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
