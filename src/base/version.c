#include "base/version.h"

#include "base/number.h"

bool version_valid(const char *text)
{
    uint32_t part = 0;

    while (number_take(&text, 10, &part)) {
        if (*text != '.')
            return *text == '\0';
        text++;
    }
    return false;
}

static uint32_t next_part(const char **version)
{
    uint32_t part = 0;

    if (!number_take(version, 10, &part))
        *version = "";
    else if (**version == '.')
        (*version)++;
    return part;
}

uint32_t version_part(const char *version, size_t position)
{
    for (; position > 0; position--)
        next_part(&version);
    return next_part(&version);
}

int version_compare(const char *version, const char *wanted)
{
    while (*wanted) {
        const uint32_t a = next_part(&version);
        const uint32_t b = next_part(&wanted);

        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}
