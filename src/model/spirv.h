/* Whether a Vulkan target takes a SPIR-V capability or extension. */
#ifndef GPUTARGET_MODEL_SPIRV_H
#define GPUTARGET_MODEL_SPIRV_H

#include "model/record.h"

typedef struct {
    uint32_t number; /* of a capability */
    const char *name;
    const char *enablers;
} SpirvRule;

/* NULL for one that the registry does not list for Vulkan. */
const SpirvRule *spirv_capability(uint32_t number);

/* A capability or an extension. */
const SpirvRule *spirv_named(const char *name);

/* As in a module's header: 1.5 is 0x10500. */
uint32_t spirv_pack_version(const char *version);

/* The enablers are written as in spirv_rules.def. */
Answer spirv_enabled(const Record *target, const char *enablers);

#endif
