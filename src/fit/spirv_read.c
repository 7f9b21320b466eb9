/* Reads what a SPIR-V module declares, and works out its workgroup's size and memory. */
#include "fit/readers.h"

#include "base/mem.h"
#include "model/spirv.h"

#include <stdio.h>
#include <stdlib.h>

#define MAGIC 0x07230203U

enum {
    HEADER_WORDS = 5,
    MAX_DECLARATIONS = 1024,
    MAX_DEFINITIONS = 1 << 18,

    OP_EXTENSION = 10,
    OP_MEMORY_MODEL = 14,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_MATRIX = 24,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_CONSTANT = 43,
    OP_CONSTANT_COMPOSITE = 44,
    OP_SPEC_CONSTANT = 50,
    OP_SPEC_CONSTANT_COMPOSITE = 51,
    OP_FUNCTION = 54,
    OP_FUNCTION_END = 56,
    OP_VARIABLE = 59,
    OP_DECORATE = 71,
    OP_EXECUTION_MODE_ID = 331,

    MODEL_COMPUTE = 5,
    MODE_LOCAL_SIZE = 17,
    MODE_LOCAL_SIZE_ID = 38,
    DECORATION_BUILT_IN = 11,
    BUILT_IN_WORKGROUP_SIZE = 25,
    STORAGE_WORKGROUP = 4
};

/* A constant's value, or a type's size: `least` without padding and `most` with it. */
typedef struct {
    uint32_t id;
    uint32_t alignment;
    Demand amount;
} Definition;

typedef struct {
    Shader *shader;
    Span words;
    Definition *definitions; /* a hash table by id */
    size_t slot_count;
    size_t entry_points;
    uint32_t size_built_in; /* the constant that overrides the execution modes, or 0 */
    Demand shared_memory;
} Module;

static uint32_t word(Span instruction, size_t position)
{
    return span_u32(instruction, 4 * position);
}

static uint32_t opcode(Span instruction)
{
    return span_u16(instruction, 0);
}

/* Empty at the end, or where an instruction is cut. */
static Span take_instruction(Span *words)
{
    const Span instruction = span_at(*words, 0, 4 * (uint64_t)span_u16(*words, 2));

    *words = span_from(*words, instruction.size);
    return instruction;
}

static uint64_t capped_product(uint64_t a, uint64_t b)
{
    return b && a > UINT32_MAX / b ? UINT32_MAX + UINT64_C(1) : a * b;
}

static Demand multiply(Demand a, Demand b)
{
    return (Demand){capped_product(a.least, b.least), capped_product(a.most, b.most)};
}

static void raise_to(Demand *demand, Demand other)
{
    demand->least = other.least > demand->least ? other.least : demand->least;
    demand->most = other.most > demand->most ? other.most : demand->most;
}

static Definition *slot_of(const Module *module, uint32_t id)
{
    size_t at = (id * 2654435761U) % module->slot_count;

    while (module->definitions[at].id && module->definitions[at].id != id)
        at = (at + 1) % module->slot_count;
    return &module->definitions[at];
}

/* What we cannot work out, such as an expression of specialization constants, may be anything. */
static Definition lookup(const Module *module, uint32_t id)
{
    const Definition *found = slot_of(module, id);

    return found->id ? *found : (Definition){id, 1, {1, UINT32_MAX}};
}

static void append_member(Definition *whole, Definition member)
{
    const uint64_t padded =
        (whole->amount.most + member.alignment - 1) / member.alignment * member.alignment;

    whole->amount =
        (Demand){whole->amount.least + member.amount.least, padded + member.amount.most};
    whole->alignment = member.alignment > whole->alignment ? member.alignment : whole->alignment;
}

static Definition repeated(Definition element, Demand count)
{
    Definition padded = element;

    append_member(&padded, (Definition){0, element.alignment, {0, 0}});
    return (Definition){0, element.alignment, multiply(padded.amount, count)};
}

/* Sizes follow the layout that Vulkan gives as the upper bound for workgroup memory. */
static Definition define_type(const Module *module, Span instruction)
{
    const uint32_t count = word(instruction, 3);
    const uint32_t bytes =
        opcode(instruction) == OP_TYPE_BOOL ? 4 : (word(instruction, 2) / 8 & 15);
    Definition type = {0, 1, {0, 0}};

    switch (opcode(instruction)) {
    case OP_TYPE_VECTOR:
        type = repeated(lookup(module, word(instruction, 2)), (Demand){count, count});
        type.alignment =
            type.alignment <= 16 ? type.alignment * (count == 2 ? 2 : 4) : type.alignment;
        return type;
    case OP_TYPE_MATRIX:
        return repeated(lookup(module, word(instruction, 2)), (Demand){count, count});
    case OP_TYPE_ARRAY:
        return repeated(lookup(module, word(instruction, 2)), lookup(module, count).amount);
    case OP_TYPE_STRUCT:
        for (size_t i = 2; i < instruction.size / 4; i++)
            append_member(&type, lookup(module, word(instruction, i)));
        return repeated(type, (Demand){1, 1});
    case OP_TYPE_POINTER:
        /* A pointer to workgroup memory stands for what its variable holds. */
        return word(instruction, 2) == STORAGE_WORKGROUP ? lookup(module, count)
                                                         : (Definition){0, 8, {8, 8}};
    default:
        return (Definition){0, bytes ? bytes : 1, {bytes, bytes}};
    }
}

static bool is_type(uint32_t op)
{
    return (op >= OP_TYPE_BOOL && op <= OP_TYPE_MATRIX) || op == OP_TYPE_ARRAY ||
           op == OP_TYPE_STRUCT || op == OP_TYPE_POINTER;
}

static bool is_scalar_constant(uint32_t op)
{
    return op == OP_CONSTANT || op == OP_SPEC_CONSTANT;
}

static void define(Module *module, Span instruction)
{
    const uint32_t op = opcode(instruction);
    const uint32_t value = word(instruction, 3);

    if (is_type(op)) {
        Definition type = define_type(module, instruction);

        type.id = word(instruction, 1);
        *slot_of(module, type.id) = type;
    } else if (is_scalar_constant(op)) {
        /* An application may lower a specialization constant, so its default is not certain. */
        *slot_of(module, word(instruction, 2)) =
            (Definition){word(instruction, 2), 1, {op == OP_CONSTANT ? value : 1, value}};
    } else if (op == OP_VARIABLE && value == STORAGE_WORKGROUP) {
        Definition all = {0, 1, module->shared_memory};

        append_member(&all, lookup(module, word(instruction, 1)));
        module->shared_memory = multiply(all.amount, (Demand){1, 1});
    }
}

static void declare(Module *module, Span instruction)
{
    Shader *shader = module->shader;
    const SpirvRule *rule =
        opcode(instruction) == OP_CAPABILITY ? spirv_capability(word(instruction, 1)) : NULL;
    char text[128];

    if (opcode(instruction) == OP_CAPABILITY) {
        snprintf(text, sizeof text, "%u", word(instruction, 1));
        strings_add_new(&shader->capabilities, rule ? rule->name : text);
    } else if (opcode(instruction) == OP_EXTENSION) {
        strings_add_new(&shader->extensions,
                        span_text(span_from(instruction, 4), text, sizeof text));
    } else if (opcode(instruction) == OP_ENTRY_POINT) {
        module->entry_points++;
        shader->other_stages |= word(instruction, 1) != MODEL_COMPUTE;
    } else if (opcode(instruction) == OP_DECORATE && word(instruction, 2) == DECORATION_BUILT_IN &&
               word(instruction, 3) == BUILT_IN_WORKGROUP_SIZE) {
        module->size_built_in = word(instruction, 1);
    }
}

/* In all three forms the sides are words 3 to 5. */
static void measure_workgroup(const Module *module, Span instruction)
{
    const uint32_t op = opcode(instruction);
    const bool literal = op == OP_EXECUTION_MODE && word(instruction, 2) == MODE_LOCAL_SIZE;
    const bool by_id = op == OP_EXECUTION_MODE_ID && word(instruction, 2) == MODE_LOCAL_SIZE_ID;
    const bool built_in = (op == OP_CONSTANT_COMPOSITE || op == OP_SPEC_CONSTANT_COMPOSITE) &&
                          word(instruction, 2) == module->size_built_in;
    Demand invocations = {1, 1};

    module->shader->local_size_id |= by_id;
    if (module->size_built_in ? !built_in : !literal && !by_id)
        return;
    for (size_t side = 0; side < 3; side++) {
        const uint32_t operand = word(instruction, 3 + side);
        const Demand size = literal ? (Demand){operand, operand} : lookup(module, operand).amount;

        raise_to(&module->shader->workgroup_size[side], size);
        invocations = multiply(invocations, size);
    }
    raise_to(&module->shader->invocations, invocations);
}

/* Checks the framing, and counts the types and constants. */
static bool check_module(Span words, size_t *definitions, Error *error)
{
    size_t declarations = 0;
    bool has_model = false;
    uint32_t last = 0;

    while (words.size > 0) {
        const Span instruction = take_instruction(&words);

        last = opcode(instruction);
        if (instruction.size == 0)
            return FAIL(error, "the SPIR-V is cut short or damaged, %zu bytes before its end",
                        words.size);
        *definitions += is_type(last) || is_scalar_constant(last);
        declarations += last == OP_CAPABILITY || last == OP_EXTENSION;
        has_model |= last == OP_MEMORY_MODEL;
    }
    if (*definitions > MAX_DEFINITIONS || declarations > MAX_DECLARATIONS)
        return FAIL(error,
                    "the SPIR-V is over the limit of %d types and constants or %d capabilities",
                    MAX_DEFINITIONS, MAX_DECLARATIONS);
    return (has_model && last == OP_FUNCTION_END) ||
           FAIL(error, "the SPIR-V does not end with a whole function: it is cut short");
}

bool is_spirv(Span file)
{
    return span_u32(file, 0) == MAGIC || span_u32(file, 0) == __builtin_bswap32(MAGIC);
}

bool read_spirv(Contents *contents, Span file, Error *error)
{
    Module module = {.words = span_from(file, 4 * (size_t)HEADER_WORDS)};
    size_t definitions = 0;

    if (span_u32(file, 0) != MAGIC)
        return FAIL(error, "this is not little-endian SPIR-V, which is all that Vulkan takes here");
    if (!check_module(module.words, &definitions, error))
        return false;
    module.shader = contents_shader(contents);
    module.slot_count = 2 * definitions + 1;
    module.definitions = mem_zeroed(module.slot_count, sizeof(Definition));
    for (Span rest = module.words; rest.size > 0;) {
        const Span instruction = take_instruction(&rest);

        declare(&module, instruction);
        define(&module, instruction);
    }
    for (Span rest = module.words; rest.size > 0;)
        measure_workgroup(&module, take_instruction(&rest));

    /* The variables may belong to different entry points, or share their bytes. */
    if (module.entry_points != 1 ||
        strings_has(&module.shader->capabilities, "WorkgroupMemoryExplicitLayoutKHR"))
        module.shared_memory.least = 0;
    raise_to(&module.shader->shared_memory, module.shared_memory);
    if (word(file, 1) > module.shader->version)
        module.shader->version = word(file, 1);
    module.shader->module_count++;
    free(module.definitions);
    return true;
}
