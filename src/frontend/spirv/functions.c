/* Control flow, calls, and the place in the source of each instruction. */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

#include "frontend/spirv/shader.h"
#include "frontend/switch.h"
#include "ir/bits.h"

/* One inlined call. */
typedef struct {
    Shader *shader;
    const char *name;
    LocId call;
    Line declaration, line;
    VEC(const Instruction *) reached; /* labels, each after those that dominate it */
    BlockId exit;
    Datum result; /* its parts are variables */
} Activation;

/* Places */

static const char *file_named(Shader *shader, SpirvId string)
{
    const char *name = instruction_string(definition_of(shader, string), 0), *own = shader->provenance->compiled_path;
    if (shader->slots[string].file)
        return shader->slots[string].file;
    if (own && strcmp(name, own) == 0)
        name = shader->provenance->source->path;
    else if (starts_with(name, "./"))
        name += strlen("./");
    return shader->slots[string].file = arena_strdup(shader->arena, name);
}

/* The file is nullptr unless the instruction gives a line. Columns are left out, as glslang's are unreliable. */
static Line line_of(Shader *shader, const Instruction *instruction)
{
    const uint32_t *args = instruction->args;
    if (instruction->op == SpvOpLine)
        return (Line){file_named(shader, args[0]), args[1]};
    if (instruction->op != SpvOpExtInst || args[1] != NonSemanticShaderDebugInfo100DebugLine ||
        instruction->count < 7 ||
        strcmp(instruction_string(definition_of(shader, args[0]), 0), "NonSemantic.Shader.DebugInfo.100") != 0)
        return (Line){};
    const Instruction *source = definition_of(shader, args[2]), *number = definition_of(shader, args[3]);
    if (source->op != SpvOpExtInst || source->count < 3 || number->op != SpvOpConstant ||
        definition_of(shader, source->args[2])->op != SpvOpString)
        return (Line){};
    return (Line){file_named(shader, source->args[2]), number->args[0]};
}

Line function_line(Shader *shader, const Instruction *function)
{
    Line line = line_of(shader, function - 1);
    for (const Instruction *next = function; !line.file && next->op != SpvOpFunctionEnd; next++)
        line = line_of(shader, next);
    return line.file ? line : (Line){arena_strdup(shader->arena, shader->provenance->source->path), 0};
}

/* glslang appends the parameters' types to a name, and marks the body of an HLSL entry point with `@`. */
static const char *function_name(Shader *shader, SpirvId function)
{
    const char *name = module_name(shader->module, function, WHOLE);
    name += *name == '@';
    return *name ? arena_strndup(shader->arena, name, strcspn(name, "("))
                 : arena_printf(shader->arena, "_%u", function);
}

/* glslang gives the line of a specialisation constant's declaration to what follows a use of it. */
static void move_to(Activation *activation, Line line)
{
    Shader *shader = activation->shader;
    const Line *start = &activation->declaration;
    if (!line.file || (line.file == start->file && line.line < start->line) ||
        (line.file == activation->line.file && line.line == activation->line.line))
        return;
    shader->line = activation->line = line;
    shader->loc = build_loc(shader->builder, (Loc){line.file, activation->name, line.line, 0, activation->call});
    build_at(shader->builder, shader->loc);
}

/* Edges */

static bool may_precede_phi(SpvOp op)
{
    return op == SpvOpPhi || op == SpvOpLine || op == SpvOpNoLine || op == SpvOpExtInst;
}

/* Prepares the edge from the block `from`. A phi's variables are read only in its block, so any edge may set them. */
static BlockId edge_to(Activation *activation, SpirvId from, SpirvId target)
{
    Shader *shader = activation->shader;
    const Instruction *label = definition_of(shader, target);
    bool is_new = !shader->slots[target].block;
    if (is_new) {
        shader->slots[target].block = build_block(shader->builder);
        VEC_PUSH(shader->scratch, activation->reached, label);
    }
    for (const Instruction *phi = label + 1; may_precede_phi(phi->op); phi++) {
        if (phi->op != SpvOpPhi)
            continue;
        if (is_new)
            shader->slots[phi->result].homes = homes_new(shader, type_of(shader, phi->type));
        if (!type_of(shader, phi->type)->scalars)
            lower_unsupported(&shader->lowering, nullptr, "a choice between large arrays");
        for (uint32_t i = 0; i + 1 < phi->count; i += 2)
            if (phi->args[i + 1] == from)
                homes_set(shader, shader->slots[phi->result].homes, datum_of(shader, phi->args[i]));
    }
    return shader->slots[target].block;
}

typedef struct {
    Activation *activation;
    SpirvId from;
} Departure;

static BlockId edge_from(void *context, uint32_t target)
{
    const Departure *departure = context;
    return edge_to(departure->activation, departure->from, target);
}

static void lower_switch(Activation *activation, SpirvId from, const Instruction *instruction)
{
    Builder *builder = activation->shader->builder;
    ValueId selector = scalar_at(activation->shader, instruction, 0);
    Type type = build_type(builder, selector);
    uint32_t words = type == TYPE_I64 ? 2 : 1;
    Arena scratch = {};
    VEC(Case) cases = {};
    for (uint32_t i = 2; i + words < instruction->count; i += words + 1) {
        uint64_t value = instruction->args[i] | (words == 2 ? (uint64_t)instruction->args[i + 1] << 32 : 0);
        VEC_PUSH(&scratch, cases, (Case){value & low_bits(type_bits(type)), instruction->args[i + words]});
    }
    switch_lower(&(Switch){builder, selector, instruction->args[1], edge_from, &(Departure){activation, from}},
                 cases.items, cases.count);
    arena_free(&scratch);
}

/* False if the instruction does not end its block. */
static bool lower_terminator(Activation *activation, SpirvId from, const Instruction *instruction)
{
    Shader *shader = activation->shader;
    const uint32_t *args = instruction->args;
    switch (instruction->op) {
    case SpvOpBranch: build_jump(shader->builder, edge_to(activation, from, args[0])); break;
    case SpvOpBranchConditional: {
        BlockId if_true = edge_to(activation, from, args[1]), if_false = edge_to(activation, from, args[2]);
        build_branch(shader->builder, scalar_at(shader, instruction, 0), if_true, if_false);
        break;
    }
    case SpvOpSwitch: lower_switch(activation, from, instruction); break;
    case SpvOpReturnValue: homes_set(shader, activation->result.parts, datum_of(shader, args[0])); /* fall through */
    case SpvOpReturn: build_jump(shader->builder, activation->exit); break;
    case SpvOpUnreachable:
    case SpvOpLabel: /* these two follow a terminator that has no model */
    case SpvOpFunctionEnd: build_end(shader->builder, END_STOP); break;
    default: return false;
    }
    return true;
}

/* Instructions */

static Datum lower_call_to(Shader *shader, const Instruction *call)
{
    Datum *arguments = ARENA_ARRAY(shader->scratch, Datum, call->count);
    for (uint32_t i = 1; i < call->count; i++)
        arguments[i - 1] = datum_of(shader, call->args[i]);
    if (shader->slots[call->args[0]].is_active)
        return shader_unsupported(shader, call, "recursion");
    if (shader->depth >= MAX_CALL_DEPTH ||
        build_size(shader->builder) + ++shader->lowering.calls > (uint32_t)MAX_LOWERED_SIZE)
        return shader_unsupported(shader, call, "a shader that is this large once its calls are inlined");
    return lower_function(shader, call->args[0], arguments);
}

Datum lower_one(Shader *shader, const Instruction *instruction)
{
    Datum result = {};
    switch (instruction->op) {
    case SpvOpNop:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge: return result;
    case SpvOpUndef: return datum_undefined(shader, type_of(shader, instruction->type));
    case SpvOpPhi:
        return homes_get(shader, shader->slots[instruction->result].homes, type_of(shader, instruction->type));
    case SpvOpVariable: return private_variable(shader, instruction);
    case SpvOpLoad: return lower_lazy_load(shader, instruction);
    case SpvOpStore:
    case SpvOpCopyMemory: return lower_transfer(shader, instruction);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: return lower_access_chain(shader, instruction);
    case SpvOpArrayLength: return lower_array_length(shader, instruction);
    case SpvOpFunctionCall: return lower_call_to(shader, instruction);
    case SpvOpExtInst: return lower_extended(shader, instruction);
    case SpvOpReadClockKHR: return lower_lanewise(shader, instruction, 1, 0, "any");
    default: break;
    }
    if (lower_arithmetic(shader, instruction, &result) || lower_composite(shader, instruction, &result) ||
        lower_image(shader, instruction, &result) || lower_synchronisation(shader, instruction, &result) ||
        lower_subgroup(shader, instruction, &result))
        return result;
    return shader_unsupported(shader, instruction,
                              arena_printf(shader->scratch, "`Op%s`", instruction_name(instruction)));
}

/* A block without a line of its own goes on at the line of the text before it. */
static void lower_block(Activation *activation, const Instruction *label)
{
    Shader *shader = activation->shader;
    build_enter(shader->builder, shader->slots[label->result].block);
    move_to(activation, shader->slots[label->result].line);
    for (const Instruction *instruction = label + 1;; instruction++) {
        move_to(activation, line_of(shader, instruction));
        if (lower_terminator(activation, label->result, instruction))
            return;
        Datum result = lower_one(shader, instruction);
        if (instruction->result)
            shader->slots[instruction->result].datum = result;
        if (instruction->op == SpvOpVariable)
            initialise_variable(shader, instruction);
    }
}

/* Binds the parameters and clears the labels. Gives the first of those, or nullptr for a function without a body. */
static const Instruction *prepare(Activation *activation, const Instruction *function, const Datum *arguments)
{
    Shader *shader = activation->shader;
    const Instruction *entry = nullptr;
    Line line = activation->declaration;
    for (const Instruction *instruction = function; instruction->op != SpvOpFunctionEnd; instruction++) {
        Line given = line_of(shader, instruction);
        line = given.file ? given : line;
        if (instruction->op == SpvOpFunctionParameter && arguments)
            shader->slots[instruction->result].datum = *arguments++;
        if (instruction->op != SpvOpLabel)
            continue;
        shader->slots[instruction->result].block = 0;
        shader->slots[instruction->result].line = line;
        entry = entry ? entry : instruction;
    }
    return entry;
}

Datum lower_function(Shader *shader, SpirvId function, const Datum *arguments)
{
    const Instruction *definition = definition_of(shader, function);
    const SpirvType *type = type_of(shader, definition->type);
    bool is_void = type->definition->op == SpvOpTypeVoid;
    bool is_entry = !arguments || *module_name(shader->module, function, WHOLE) == '@';
    LocId call = shader->loc;
    Activation activation = {.shader = shader,
                             .name = function_name(shader, function),
                             .call = is_entry ? 0 : call,
                             .declaration = function_line(shader, definition),
                             .exit = build_block(shader->builder),
                             .result.parts = is_void ? (Values){} : homes_new(shader, type)};
    const Instruction *entry = prepare(&activation, definition, arguments);
    if (!entry)
        return shader_unsupported(shader, definition, "a function without a body");
    Line line = shader->line;
    bool in_callee = shader->in_callee;
    shader->in_callee = !is_entry;
    shader->slots[function].is_active = true;
    shader->depth++;
    build_jump(shader->builder, edge_to(&activation, 0, entry->result));
    for (uint32_t i = 0; i < activation.reached.count; i++)
        lower_block(&activation, activation.reached.items[i]);
    shader->depth--;
    shader->slots[function].is_active = false;
    shader->in_callee = in_callee;
    shader->line = line;
    build_enter(shader->builder, activation.exit);
    build_at(shader->builder, shader->loc = call);
    return is_void ? (Datum){} : homes_get(shader, activation.result.parts, type);
}
