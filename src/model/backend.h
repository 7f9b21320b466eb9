/* The GPU APIs. In code an API is an Api; a "backend" is its record in an inventory. */
#ifndef GPUTARGET_MODEL_BACKEND_H
#define GPUTARGET_MODEL_BACKEND_H

#include <stdint.h>

typedef enum {
    API_CUDA,
    API_HIP,
    API_VULKAN,
    API_COUNT,
    API_OTHER = API_COUNT /* one from a newer release */
} Api;

typedef uint32_t ApiSet;

#define API_BIT(api) (1U << (api))
#define API_ALL (API_BIT(API_OTHER + 1) - 1)
#define API_COMPUTE (API_BIT(API_CUDA) | API_BIT(API_HIP))

extern const char *const api_names[API_COUNT + 1];

Api api_find(const char *name);

/* Also takes what people and TVM call them: rocm, nvptx, and any case. */
Api api_find_alias(const char *name);

/* The one vendor whose GPUs the API serves, or 0 if it serves all. */
uint32_t api_vendor(Api api);

/* The vendor's own compute API, or API_OTHER. */
Api api_of_vendor(uint32_t vendor_id);

#endif
