/* Every binary format: ELF, archives, fat binaries, cubins, PTX, bundles, SPIR-V and .tcm. */
#include "fuzz.h"

#include "fit/judge.h"
#include "fit/readers.h"

static void judge_on_each_backend(const Contents *contents)
{
    static const char *const chips[API_COUNT] = {[API_CUDA] = "sm_103", [API_HIP] = "gfx90a"};
    Inventory *inventory = inventory_new();

    for (Api api = 0; api < API_COUNT; api++) {
        Record *target = inventory_add(inventory, KIND_TARGET);
        Judgement judgement = {0};

        record_set_text(target, KEY_BACKEND, api_names[api]);
        record_set_text(target, KEY_ARCH, chips[api]);
        record_set_text(target, KEY_CUDA_VERSION, "12.8");
        if (contents->apis & API_BIT(api))
            judge(contents, inventory, target, &judgement);
        judgement_free(&judgement);
    }
    inventory_free(inventory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Span file = {data, size};
    Contents contents = {0};
    Error error;

    if (span_starts(file, "PK") ? read_zip(&contents, file, &error)
                                : read_binary(&contents, file, &error))
        judge_on_each_backend(&contents);
    contents_free(&contents);
    return 0;
}
