#include "model/backend.h"

#include "base/text.h"
#include "model/enums.h"

#include <strings.h>

const char *const api_names[API_COUNT + 1] = {
    [API_CUDA] = "cuda", [API_HIP] = "hip", [API_VULKAN] = "vulkan"};

static const struct {
    const char *alias;
    uint32_t vendor;
} details[API_COUNT + 1] = {
    [API_CUDA] = {"nvptx", VENDOR_NVIDIA},
    [API_HIP] = {"rocm", VENDOR_AMD},
    [API_VULKAN] = {"vulkan", 0},
};

Api api_find(const char *name)
{
    const int found = text_find(api_names, name);

    return found < 0 ? API_OTHER : (Api)found;
}

Api api_find_alias(const char *name)
{
    for (Api api = 0; api < API_COUNT; api++) {
        if (strcasecmp(name, api_names[api]) == 0 || strcasecmp(name, details[api].alias) == 0)
            return api;
    }
    return API_OTHER;
}

uint32_t api_vendor(Api api)
{
    return details[api].vendor;
}

Api api_of_vendor(uint32_t vendor_id)
{
    for (Api api = 0; vendor_id && api < API_COUNT; api++) {
        if (details[api].vendor == vendor_id)
            return api;
    }
    return API_OTHER;
}
