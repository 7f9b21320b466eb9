/*
 * For LD_PRELOAD beside Mesa's drm-shim. AddressSanitizer's start-up wakes the shim before libc
 * has the environment, and the shim would then not see which GPU it is meant to be.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* No string function of libc can be called this early. */
static char *value_of(char *entry, const char *name)
{
    for (; *name && *entry == *name; entry++)
        name++;
    return !*name && *entry == '=' ? entry + 1 : NULL;
}

char *getenv(const char *name)
{
    static char block[1 << 18];

    for (char **entry = environ; entry && *entry; entry++) {
        if (value_of(*entry, name))
            return value_of(*entry, name);
    }
    if (environ)
        return NULL;

    const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/environ", O_RDONLY);
    const long size = syscall(SYS_read, file, block, sizeof block - 1);
    syscall(SYS_close, file);
    for (long at = 0; at < size; at++) {
        if ((at == 0 || !block[at - 1]) && value_of(block + at, name))
            return value_of(block + at, name);
    }
    return NULL;
}
