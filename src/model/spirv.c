#include "model/spirv.h"

#include "base/text.h"
#include "base/version.h"
#include "model/vulkan.h"

#define CAPABILITY(number, name, enablers) {number, name, enablers},
#define EXTENSION(name, enablers) {UINT32_MAX, name, enablers},

static const SpirvRule rules[] = {
#include "model/spirv_rules.def"
};

const SpirvRule *spirv_capability(uint32_t number)
{
    for (size_t i = 0; number != UINT32_MAX && i < COUNT_OF(rules); i++) {
        if (rules[i].number == number)
            return &rules[i];
    }
    return NULL;
}

const SpirvRule *spirv_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (text_equal(rules[i].name, name))
            return &rules[i];
    }
    return NULL;
}

uint32_t spirv_pack_version(const char *version)
{
    return (version_part(version, 0) & 0xff) << 16 | (version_part(version, 1) & 0xff) << 8;
}

static Answer enabler_holds(const Record *target, const char *enabler)
{
    if (*enabler == '?')
        return enabler[1] ? answer_and(ANSWER_UNKNOWN, vulkan_extension(target, enabler + 1))
                          : ANSWER_UNKNOWN;
    if (*enabler == '+')
        return vulkan_subgroup_operation(target, enabler + 1);
    if (is_digit(*enabler))
        return vulkan_offers(target, version_part(enabler, 1), NULL);
    return text_starts(enabler, "VK_") ? vulkan_extension(target, enabler)
                                       : vulkan_feature(target, enabler);
}

Answer spirv_enabled(const Record *target, const char *enablers)
{
    Answer answer = ANSWER_NO;
    Strings each = {0};

    strings_words(&each, enablers, " ");
    for (size_t i = 0; i < each.count; i++)
        answer = answer_or(answer, enabler_holds(target, each.items[i]));
    strings_free(&each);
    return answer;
}
