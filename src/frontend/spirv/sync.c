/* Barriers and atomics. */
#include "frontend/spirv/shader.h"

typedef struct {
    Order order;
    unsigned spaces;
} Ordering;

static uint64_t constant_of(Shader *shader, SpirvId id)
{
    uint64_t bits;
    if (!build_is_const(shader->builder, datum_of(shader, id).parts.items[0], &bits))
        lower_unsupported(&shader->lowering, nullptr, "a scope or memory semantics that is not a constant");
    return bits;
}

/* A dispatch runs on one queue, so the queue family holds all of it. */
Scope scope_of(Shader *shader, SpirvId id)
{
    switch (constant_of(shader, id)) {
    case SpvScopeCrossDevice:
    case SpvScopeDevice:
    case SpvScopeQueueFamily: return SCOPE_DEVICE;
    case SpvScopeWorkgroup: return SCOPE_GROUP;
    case SpvScopeSubgroup: return SCOPE_WARP;
    default: return SCOPE_THREAD;
    }
}

/* Vulkan treats sequential consistency as acquire and release. */
static Ordering ordering_of(Shader *shader, SpirvId id)
{
    const uint64_t both = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask;
    uint64_t semantics = constant_of(shader, id);
    Ordering ordering = {
        .order = (semantics & (both | SpvMemorySemanticsAcquireMask) ? ORDER_ACQUIRE : 0) |
                 (semantics & (both | SpvMemorySemanticsReleaseMask) ? ORDER_RELEASE : 0),
        .spaces = (semantics & SpvMemorySemanticsUniformMemoryMask ? SPACE_BIT(SPACE_GLOBAL) : 0) |
                  (semantics & SpvMemorySemanticsWorkgroupMemoryMask ? SPACE_BIT(SPACE_SHARED) : 0) |
                  (semantics & SpvMemorySemanticsImageMemoryMask ? SPACE_BIT(SPACE_IMAGE) : 0),
    };
    return ordering.order && ordering.spaces ? ordering : (Ordering){};
}

static void emit_fence(Shader *shader, Scope scope, Order order, unsigned spaces)
{
    if (order && spaces && scope != SCOPE_THREAD)
        build_inst(shader->builder, (Inst){.op = OP_FENCE, .scope = scope, .order = order, .spaces = spaces});
}

/* Whether a fence beside a barrier of scope `met` may order more than the barrier does, through atomics. */
static bool reaches_beyond(const Shader *shader, Scope scope, unsigned spaces, Scope met)
{
    return shader->module->has_atomics && scope > met && (met < SCOPE_GROUP || (spaces & ~SPACE_BIT(SPACE_SHARED)));
}

/* Makes the coming barrier of scope `met` order `spaces`, as far as `scope`. */
static void join_barrier(Shader *shader, Scope scope, unsigned spaces, Scope met)
{
    if (scope >= met) {
        shader->fenced |= spaces;
    } else if (scope == SCOPE_WARP) {
        subgroup_lane(shader);
        build_inst(shader->builder, (Inst){.op = OP_BARRIER, .scope = scope, .flags = INST_UNMASKED, .spaces = spaces});
    }
}

/* The control barrier that follows with nothing but memory barriers between, or nullptr. */
static const Instruction *barrier_after(const Instruction *instruction)
{
    do
        instruction++;
    while (instruction->op == SpvOpLine || instruction->op == SpvOpNoLine || instruction->op == SpvOpMemoryBarrier);
    return instruction->op == SpvOpControlBarrier ? instruction : nullptr;
}

/* A memory barrier orders no invocations by itself. Just before a control barrier it becomes part of that. */
static void memory_barrier(Shader *shader, const Instruction *instruction)
{
    Scope scope = scope_of(shader, instruction->args[0]);
    Ordering ordering = ordering_of(shader, instruction->args[1]);
    const Instruction *barrier = barrier_after(instruction);
    Scope met = barrier ? scope_of(shader, barrier->args[0]) : SCOPE_THREAD;
    bool joins = barrier && ordering.order == ORDER_ACQ_REL;
    if (joins)
        join_barrier(shader, scope, ordering.spaces, met);
    if (!joins || reaches_beyond(shader, scope, ordering.spaces, met))
        emit_fence(shader, scope, ordering.order, ordering.spaces);
}

/* A barrier for the subgroup waits only for the invocations that are active. */
static void control_barrier(Shader *shader, const Instruction *instruction)
{
    Scope met = scope_of(shader, instruction->args[0]), scope = scope_of(shader, instruction->args[1]);
    Ordering ordering = ordering_of(shader, instruction->args[2]);
    bool is_whole = ordering.order == ORDER_ACQ_REL;
    bool has_fences = !is_whole || reaches_beyond(shader, scope, ordering.spaces, met);
    if (met == SCOPE_DEVICE)
        lower_unsupported(&shader->lowering, nullptr, "a control barrier for more than a workgroup");
    if (met == SCOPE_WARP)
        subgroup_lane(shader);
    if (is_whole)
        join_barrier(shader, scope, ordering.spaces, met);
    if (has_fences)
        emit_fence(shader, scope, ordering.order & ORDER_RELEASE, ordering.spaces);
    build_inst(shader->builder, (Inst){.op = OP_BARRIER,
                                       .scope = met,
                                       .flags = met == SCOPE_WARP ? INST_UNMASKED : 0,
                                       .spaces = shader->fenced});
    if (has_fences)
        emit_fence(shader, scope, ordering.order & ORDER_ACQUIRE, ordering.spaces);
    shader->fenced = 0;
}

static int atomic_op(SpvOp op)
{
    switch (op) {
    case SpvOpAtomicLoad: return ATOMIC_LOAD;
    case SpvOpAtomicStore: return ATOMIC_STORE;
    case SpvOpAtomicExchange: return ATOMIC_EXCHANGE;
    case SpvOpAtomicCompareExchange: return ATOMIC_CAS;
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIAdd:
    case SpvOpAtomicFAddEXT: return ATOMIC_ADD;
    case SpvOpAtomicIDecrement:
    case SpvOpAtomicISub: return ATOMIC_SUB;
    case SpvOpAtomicSMin:
    case SpvOpAtomicFMinEXT: return ATOMIC_SMIN;
    case SpvOpAtomicSMax:
    case SpvOpAtomicFMaxEXT: return ATOMIC_SMAX;
    case SpvOpAtomicUMin: return ATOMIC_UMIN;
    case SpvOpAtomicUMax: return ATOMIC_UMAX;
    case SpvOpAtomicAnd: return ATOMIC_AND;
    case SpvOpAtomicOr: return ATOMIC_OR;
    case SpvOpAtomicXor: return ATOMIC_XOR;
    default: return -1;
    }
}

/* An atomic on a texel that is outside its image does nothing, and gives any value. */
static ValueId emit_atomic(Shader *shader, Inst atomic, ValueId exists)
{
    if (!exists)
        return build_inst(shader->builder, atomic);
    ValueId home = build_variable(shader->builder, atomic.type);
    build_store(shader->builder, home, build_inst(shader->builder, (Inst){.op = OP_ANY, .type = atomic.type}));
    BlockId after = enter_if(shader, exists);
    build_store(shader->builder, home, build_inst(shader->builder, atomic));
    leave_if(shader, after);
    return build_load(shader->builder, atomic.type, home);
}

static Datum lower_atomic(Shader *shader, const Instruction *instruction, AtomicOp op)
{
    Datum pointer = datum_of(shader, instruction->args[0]);
    const SpirvType *type = type_pointee(shader, pointer.type);
    if (!type->scalar)
        return shader_unsupported(shader, instruction, "an atomic on a vector");
    Ordering ordering = ordering_of(shader, instruction->args[2]);
    Inst atomic = {.op = OP_ATOMIC,
                   .sub = op,
                   .type = type->scalar,
                   .scope = scope_of(shader, instruction->args[1]),
                   .order = ordering.order,
                   .spaces = ALL_SPACES,
                   .args = {pointer.parts.items[0]}};
    if (op == ATOMIC_CAS) {
        atomic.args[1] = scalar_at(shader, instruction, 5);
        atomic.args[2] = scalar_at(shader, instruction, 4);
    } else if (op != ATOMIC_LOAD) {
        atomic.args[1] =
            instruction->count > 3 ? scalar_at(shader, instruction, 3) : build_const(shader->builder, atomic.type, 1);
    }
    return datum_one(shader, type, emit_atomic(shader, atomic, pointer.origin.exists));
}

bool lower_synchronisation(Shader *shader, const Instruction *instruction, Datum *result)
{
    int op = atomic_op(instruction->op);
    if (op >= 0)
        *result = lower_atomic(shader, instruction, op);
    else if (instruction->op == SpvOpMemoryBarrier)
        memory_barrier(shader, instruction);
    else if (instruction->op == SpvOpControlBarrier)
        control_barrier(shader, instruction);
    else
        return false;
    return true;
}
