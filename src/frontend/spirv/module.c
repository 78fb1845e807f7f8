#include "frontend/spirv/module.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

enum { HEADER_BYTES = 20, MOST_IDS = 1 << 22 };

typedef struct {
    Arena *arena;
    SpirvModule *module;
    bool in_functions;
} Reader;

bool module_has_magic(Text bytes)
{
    uint32_t word = 0;
    if (bytes.length >= sizeof word)
        memcpy(&word, bytes.bytes, sizeof word);
    return word == SpvMagicNumber || __builtin_bswap32(word) == SpvMagicNumber;
}

const char *instruction_string(const Instruction *instruction, uint32_t argument)
{
    return (const char *)(instruction->args + argument);
}

const char *instruction_name(const Instruction *instruction)
{
    return spvOpcodeString(instruction->op);
}

bool module_decoration(const SpirvModule *module, SpirvId id, uint32_t member, SpvDecoration wanted, uint32_t *value)
{
    for (const Remark *remark = module->ids[id].remarks; remark; remark = remark->next)
        if (!remark->name && remark->member == member && remark->decoration == wanted) {
            if (value)
                *value = remark->value;
            return true;
        }
    return false;
}

const char *module_name(const SpirvModule *module, SpirvId id, uint32_t member)
{
    for (const Remark *remark = module->ids[id].remarks; remark; remark = remark->next)
        if (remark->name && remark->member == member)
            return remark->name;
    return "";
}

static void note_uses(SpirvModule *module, const spv_parsed_instruction_t *parsed)
{
    for (uint16_t i = 0; i < parsed->num_operands; i++) {
        SpirvId id = parsed->words[parsed->operands[i].offset];
        if (parsed->operands[i].type != SPV_OPERAND_TYPE_ID || id >= module->bound)
            continue;
        SpirvId *user = &module->ids[id].user;
        *user = parsed->result_id && (!*user || *user == parsed->result_id) ? parsed->result_id : MANY;
    }
}

static spv_result_t keep_instruction(void *context, const spv_parsed_instruction_t *parsed)
{
    Reader *reader = context;
    reader->in_functions |= parsed->opcode == SpvOpFunction;
    if (reader->in_functions)
        note_uses(reader->module, parsed);
    uint32_t skipped = 1U + (parsed->type_id != 0) + (parsed->result_id != 0);
    VEC_PUSH(reader->arena, reader->module->instructions,
             (Instruction){parsed->opcode, parsed->type_id, parsed->result_id, parsed->words + skipped,
                           parsed->num_words - skipped});
    return SPV_SUCCESS;
}

static void add_remark(const Reader *reader, SpirvId id, Remark remark)
{
    remark.next = reader->module->ids[id].remarks;
    reader->module->ids[id].remarks = arena_copy(reader->arena, &remark, sizeof remark);
}

static void note_remark(const Reader *reader, const Instruction *instruction, bool is_name, bool of_member)
{
    uint32_t at = 1 + of_member;
    Remark remark = {.member = of_member ? instruction->args[1] : WHOLE};
    if (is_name) {
        const char *name = instruction_string(instruction, at);
        remark.name = text_to_utf8(reader->arena, name, strlen(name));
    } else {
        remark.decoration = instruction->args[at];
        remark.value = at + 1 < instruction->count ? instruction->args[at + 1] : 0;
    }
    add_remark(reader, instruction->args[0], remark);
}

static void note_group(const Reader *reader, const Instruction *instruction, bool of_members)
{
    const Remark *first = reader->module->ids[instruction->args[0]].remarks;
    for (uint32_t i = 1; i < instruction->count; i += 1 + of_members)
        for (const Remark *remark = first; remark; remark = remark->next) {
            Remark copy = *remark;
            copy.member = of_members ? instruction->args[i + 1] : WHOLE;
            if (!copy.name)
                add_remark(reader, instruction->args[i], copy);
        }
}

/* Any operand that looks like a pointer counts, unless the instruction is known only to read through it. */
static void note_pointers(SpirvModule *module, const Instruction *instruction)
{
    Identity *ids = module->ids;
    switch (instruction->op) {
    case SpvOpVariable: ids[instruction->result].variable = instruction->result; return;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: ids[instruction->result].variable = ids[instruction->args[0]].variable; return;
    case SpvOpLoad: ids[ids[instruction->args[0]].variable].is_read = true; return;
    case SpvOpConstant:
    case SpvOpCompositeExtract:
    case SpvOpLine: return;
    case SpvOpStore: ids[instruction->args[0]].stored = instruction->args[1]; break;
    default: break;
    }
    for (uint32_t i = 0; i < instruction->count; i++)
        if (instruction->args[i] < module->bound)
            ids[ids[instruction->args[i]].variable].writes++;
}

static void index_instruction(const Reader *reader, const Instruction *instruction)
{
    SpirvModule *module = reader->module;
    SpvOp op = instruction->op;
    if (instruction->result)
        module->ids[instruction->result].definition = instruction;
    if (op == SpvOpName || op == SpvOpMemberName)
        note_remark(reader, instruction, true, op == SpvOpMemberName);
    else if (op == SpvOpDecorate || op == SpvOpMemberDecorate)
        note_remark(reader, instruction, false, op == SpvOpMemberDecorate);
    else if (op == SpvOpGroupDecorate || op == SpvOpGroupMemberDecorate)
        note_group(reader, instruction, op == SpvOpGroupMemberDecorate);
    else
        note_pointers(module, instruction);
    module->is_hlsl |= op == SpvOpSource && instruction->args[0] == SpvSourceLanguageHLSL;
    module->has_vulkan_model |= op == SpvOpMemoryModel && instruction->args[1] == SpvMemoryModelVulkan;
    module->has_atomics |= (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
                           op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
    module->queries_image_size |= op == SpvOpImageQuerySize;
}

/* Layouts are taken as declared, and HLSL that no optimiser has legalised is welcome. */
static spv_result_t validate_words(spv_context context, const uint32_t *words, size_t count, spv_diagnostic *diagnostic)
{
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetSkipBlockLayout(options, true);
    spvValidatorOptionsSetBeforeHlslLegalization(options, true);
    spv_result_t result = spvValidateWithOptions(context, options, &(spv_const_binary_t){words, count}, diagnostic);
    spvValidatorOptionsDestroy(options);
    return result;
}

const char *module_read(Arena *arena, Text bytes, bool validate, SpirvModule *module)
{
    if (!module_has_magic(bytes))
        return "it does not start with SPIR-V's magic number";
    if (bytes.length < HEADER_BYTES || bytes.length % sizeof(uint32_t))
        return "it is truncated";
    uint32_t *words = arena_copy(arena, bytes.bytes, bytes.length);
    size_t count = bytes.length / sizeof(uint32_t);
    for (size_t i = count; words[0] != SpvMagicNumber && i-- > 0;)
        words[i] = __builtin_bswap32(words[i]);
    *module = (SpirvModule){.bound = words[3]};
    if (module->bound > MOST_IDS)
        return "it has more ids than SPIR-V allows";
    module->ids = ARENA_ARRAY(arena, Identity, module->bound);
    Reader reader = {.arena = arena, .module = module};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = nullptr;
    bool is_valid =
        spvBinaryParse(context, &reader, words, count, nullptr, keep_instruction, &diagnostic) == SPV_SUCCESS &&
        (!validate || validate_words(context, words, count, &diagnostic) == SPV_SUCCESS);
    const char *fault = diagnostic ? text_to_utf8(arena, diagnostic->error, strlen(diagnostic->error)) : "no reason";
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    if (!is_valid)
        return strstr(fault, "End of input") || strstr(fault, "at end of module")
                   ? arena_printf(arena, "it is truncated (%s)", fault)
                   : fault;
    VEC_EACH (instruction, module->instructions)
        index_instruction(&reader, instruction);
    return nullptr;
}
