/* Cuts private objects into scalar slots, where every access is at a known place inside the object. */
#include "ir/draft.h"

enum { MAX_PROMOTED_BYTES = 4096, MAX_SELECT_DEPTH = 4, MAX_VECTOR_BYTES = 16 };

typedef struct {
    bool cut;      /* a slot starts here */
    bool inside;   /* a load or store covers this byte and the one before */
    bool padding;  /* no load, store or declared scalar has this slot */
    uint8_t type;  /* of a load, a store or a declared scalar that starts here */
    uint8_t delta; /* from the start of this byte's slot */
    uint32_t slot;
} Byte;

typedef struct {
    bool used, escapes, copied;
    Byte *bytes; /* nullptr unless it is promoted */
} Candidate;

typedef struct {
    Builder *builder;
    Arena arena;
    Candidate *candidates; /* by object */
    VEC(Type) slot_types;
} Promoter;

static bool private_place(const Builder *builder, ValueId address, ObjectId *object, uint64_t *offset)
{
    return draft_place(builder, address, object, offset) &&
           builder->objects.items[*object].object.space == SPACE_PRIVATE;
}

static bool fits(const Builder *builder, ObjectId id, uint64_t offset, uint64_t bytes)
{
    uint64_t size = builder->objects.items[id].object.bytes;
    return bytes && size <= MAX_PROMOTED_BYTES && offset <= size && bytes <= size - offset;
}

/* How many bytes `inst` touches through one operand; 0 if that is not an address, or the number is not known. */
static uint64_t extent(const Builder *builder, const Inst *inst, uint32_t operand)
{
    uint64_t bytes;
    if (inst->op == OP_LOAD)
        return kernel_type_bytes(builder->kernel, inst->type);
    if (inst->op == OP_STORE && operand == 0)
        return kernel_type_bytes(builder->kernel, build_type(builder, inst->args[1]));
    bool ranged = (inst->op == OP_COPY && operand < 2) || (inst->op == OP_FILL && operand == 0);
    return ranged && build_is_const(builder, inst->args[2], &bytes) ? bytes : 0;
}

static bool chooses_private(const Builder *builder, ValueId address, unsigned bytes, unsigned depth)
{
    const Inst *inst = draft_inst(builder, address);
    ObjectId object;
    uint64_t offset;
    if (inst->op != OP_SELECT)
        return private_place(builder, address, &object, &offset) && fits(builder, object, offset, bytes);
    return depth < MAX_SELECT_DEPTH && chooses_private(builder, inst->args[1], bytes, depth + 1) &&
           chooses_private(builder, inst->args[2], bytes, depth + 1);
}

static ValueId load_choice(Builder *builder, Type type, ValueId address)
{
    Inst inst = *draft_inst(builder, address);
    if (inst.op != OP_SELECT)
        return build_load(builder, type, address);
    ValueId if_true = load_choice(builder, type, inst.args[1]), if_false = load_choice(builder, type, inst.args[2]);
    return build_select(builder, inst.args[0], if_true, if_false);
}

/* Empties a block, for its instructions to be put back or replaced one by one. */
static Ids reopen(Builder *builder, BlockId id)
{
    Ids insts = draft_node(builder, id)->insts;
    draft_node(builder, id)->insts = (Ids){};
    build_enter(builder, id);
    return insts;
}

static void put_back(Builder *builder, ValueId value)
{
    VEC_PUSH(builder->scratch, draft_node(builder, builder->current)->insts, value);
}

static bool is_chosen_load(const Builder *builder, const Inst *inst)
{
    return inst->op == OP_LOAD && draft_inst(builder, inst->args[0])->op == OP_SELECT &&
           chooses_private(builder, inst->args[0], kernel_type_bytes(builder->kernel, inst->type), 0);
}

/* `*(c ? &x : &y)`, as in std::min, becomes `c ? x : y`. */
static bool split_chosen_loads(Builder *builder)
{
    bool changed = false;
    VEC_EACH (id, builder->order) {
        bool any = false;
        VEC_EACH (value, draft_node(builder, *id)->insts)
            any |= is_chosen_load(builder, draft_inst(builder, *value));
        if (!any)
            continue;
        changed = true;
        Ids insts = reopen(builder, *id);
        VEC_EACH (value, insts) {
            Inst inst = *draft_inst(builder, *value);
            build_at(builder, inst.loc);
            if (is_chosen_load(builder, &inst))
                draft_replace(builder, *value, load_choice(builder, inst.type, inst.args[0]));
            else
                put_back(builder, *value);
        }
    }
    return changed;
}

static void note_uses(Promoter *promoter, ValueId value)
{
    const Builder *builder = promoter->builder;
    const Inst *inst = draft_inst(builder, value);
    ObjectId object;
    uint64_t offset;
    if (private_place(builder, value, &object, &offset))
        return;
    uint32_t count;
    const ValueId *operands = draft_operands(builder, value, &count);
    for (uint32_t i = 0; i < count; i++)
        if (private_place(builder, operands[i], &object, &offset)) {
            Candidate *candidate = &promoter->candidates[object];
            candidate->used = true;
            candidate->escapes |= !fits(builder, object, offset, extent(builder, inst, i));
            candidate->copied |= inst->op == OP_COPY || inst->op == OP_FILL;
        }
}

/* The bytes at `address`, if they belong to a promoted object. */
static Byte *bytes_at(const Promoter *promoter, ValueId address)
{
    ObjectId object;
    uint64_t offset;
    if (!draft_place(promoter->builder, address, &object, &offset) || !promoter->candidates[object].bytes)
        return nullptr;
    return promoter->candidates[object].bytes + offset;
}

static void cut_at_access(Promoter *promoter, const Inst *inst)
{
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        uint64_t size = extent(promoter->builder, inst, i);
        Byte *bytes = size ? bytes_at(promoter, inst->args[i]) : nullptr;
        if (!bytes)
            continue;
        bytes[0].cut = bytes[size].cut = true;
        if (inst->op != OP_LOAD && inst->op != OP_STORE)
            continue;
        if (bytes->type != TYPE_PTR)
            bytes->type = inst->op == OP_LOAD ? inst->type : build_type(promoter->builder, inst->args[1]);
        for (uint64_t j = 1; j < size; j++)
            bytes[j].inside = true;
    }
}

static void cut_at_layout(Byte *bytes, uint64_t room, const Shape *shape)
{
    if (shape->bytes > room)
        return;
    if (shape->element && shape->element->bytes)
        for (uint64_t at = 0; at < shape->bytes; at += shape->element->bytes)
            cut_at_layout(bytes + at, room - at, shape->element);
    VEC_EACH (field, shape->fields)
        cut_at_layout(bytes + field->offset, room - field->offset, field->shape);
    if (shape->scalar == TYPE_VOID)
        return;
    bytes[0].cut |= !bytes[0].inside;
    bytes[shape->bytes].cut |= !bytes[shape->bytes].inside;
    if (!bytes->type)
        bytes->type = shape->scalar;
}

static void assign_slots(Promoter *promoter, Byte *bytes, uint64_t size)
{
    for (uint64_t at = 0, length; at < size; at += length) {
        uint64_t room = 1;
        while (room < 8 && at + room < size && !bytes[at + room].cut)
            room++;
        Type type = bytes[at].type;
        length = type ? kernel_type_bytes(promoter->builder->kernel, type) : 0;
        bool padding = !length && !bytes[at].inside;
        if (!length || length > room) {
            length = room >= 4 && at % 4 == 0 ? 4 : room >= 2 && at % 2 == 0 ? 2 : 1;
            type = integer_type(8 * length);
        }
        for (uint64_t i = 0; i < length; i++)
            bytes[at + i] = (Byte){.padding = padding, .type = type, .delta = i, .slot = promoter->slot_types.count};
        VEC_PUSH(&promoter->arena, promoter->slot_types, type);
    }
}

static unsigned slot_bytes(const Promoter *promoter, const Byte *byte)
{
    return kernel_type_bytes(promoter->builder->kernel, byte->type);
}

static ValueId read_slots(Promoter *promoter, const Byte *bytes, Type type)
{
    Builder *builder = promoter->builder;
    ValueId parts[8];
    uint32_t count = 0;
    const Byte *end = bytes + kernel_type_bytes(builder->kernel, type);
    for (const Byte *at = bytes - bytes->delta; at < end; at += slot_bytes(promoter, at))
        parts[count++] =
            build_inst(builder, (Inst){.op = OP_LOAD, .type = at->type, .sub = SLOT_ACCESS, .imm = at->slot});
    return build_reinterpret(builder, parts, count, bytes->delta, type);
}

static void set_slot(Builder *builder, const Byte *at, ValueId value)
{
    build_inst(builder, (Inst){.op = OP_STORE, .sub = SLOT_ACCESS, .imm = at->slot, .args = {value}});
}

static void write_slots(Promoter *promoter, const Byte *bytes, ValueId value)
{
    Builder *builder = promoter->builder;
    unsigned size = kernel_type_bytes(builder->kernel, build_type(builder, value));
    for (unsigned at = 0; at < size; at += slot_bytes(promoter, bytes + at))
        set_slot(builder, bytes + at, build_reinterpret(builder, &value, 1, at, bytes[at].type));
}

/* One scalar of a COPY between a promoted object and memory. An aligned copy is what hardware does as vectors. */
static Inst part_of_copy(Promoter *promoter, const Inst *copy, Op op, uint64_t at, Type type)
{
    Builder *builder = promoter->builder;
    Inst part = {
        .op = op, .flags = copy->flags, .args = {build_offset(builder, copy->args[op == OP_LOAD], (int64_t)at)}};
    uint64_t width = copy->imm < MAX_VECTOR_BYTES ? copy->imm : MAX_VECTOR_BYTES;
    unsigned size = kernel_type_bytes(builder->kernel, type);
    if (size < width && extent(builder, copy, 0) % width == 0 && at % width + size <= width) {
        part.vector_bytes = width;
        part.vector_offset = at % width;
    }
    if (op == OP_LOAD)
        part.type = type;
    else
        part.flags &= ~INST_SPECIFICATION;
    return part;
}

static void expand_copy(Promoter *promoter, const Inst *copy, const Byte *to, const Byte *from)
{
    Builder *builder = promoter->builder;
    const Byte *guide = to ? to : from;
    uint64_t size = extent(builder, copy, 0);
    Ids values = {};
    for (uint64_t at = 0; at < size; at += slot_bytes(promoter, guide + at)) {
        Type type = guide[at].type;
        if (from) {
            VEC_PUSH(&promoter->arena, values, read_slots(promoter, from + at, type));
            continue;
        }
        Inst load = part_of_copy(promoter, copy, OP_LOAD, at, type);
        load.flags |= guide[at].padding ? INST_INCIDENTAL : 0;
        VEC_PUSH(&promoter->arena, values, build_inst(builder, load));
    }
    uint64_t at = 0;
    VEC_EACH (value, values) {
        if (to) {
            set_slot(builder, to + at, *value);
        } else {
            Inst store = part_of_copy(promoter, copy, OP_STORE, at, guide[at].type);
            store.args[1] = *value;
            build_inst(builder, store);
        }
        at += slot_bytes(promoter, guide + at);
    }
}

static void expand_fill(Promoter *promoter, const Inst *fill, const Byte *to)
{
    ValueId byte = fill->args[1], repeated[8] = {byte, byte, byte, byte, byte, byte, byte, byte};
    for (uint64_t at = 0; at < extent(promoter->builder, fill, 0); at += slot_bytes(promoter, to + at))
        set_slot(promoter->builder, to + at, build_reinterpret(promoter->builder, repeated, 8, 0, to[at].type));
}

static void rewrite(Promoter *promoter, ValueId value)
{
    Builder *builder = promoter->builder;
    Inst inst = *draft_inst(builder, value);
    const Byte *first = extent(builder, &inst, 0) ? bytes_at(promoter, inst.args[0]) : nullptr;
    const Byte *source = inst.op == OP_COPY ? bytes_at(promoter, inst.args[1]) : nullptr;
    build_at(builder, inst.loc);
    if (!first && !source)
        put_back(builder, value);
    else if (inst.op == OP_COPY)
        expand_copy(promoter, &inst, first, source);
    else if (inst.op == OP_LOAD)
        draft_replace(builder, value, read_slots(promoter, first, inst.type));
    else if (inst.op == OP_STORE)
        write_slots(promoter, first, inst.args[1]);
    else
        expand_fill(promoter, &inst, first);
}

static void choose_slots(Promoter *promoter)
{
    const Builder *builder = promoter->builder;
    VEC_EACH (id, builder->order) {
        VEC_EACH (phi, draft_node(builder, *id)->phis)
            note_uses(promoter, *phi);
        VEC_EACH (value, draft_node(builder, *id)->insts)
            note_uses(promoter, *value);
    }
    for (ObjectId id = 0; id < builder->objects.count; id++)
        if (promoter->candidates[id].used && !promoter->candidates[id].escapes)
            promoter->candidates[id].bytes =
                ARENA_ARRAY(&promoter->arena, Byte, builder->objects.items[id].object.bytes + 1);
    VEC_EACH (id, builder->order)
        VEC_EACH (value, draft_node(builder, *id)->insts)
            cut_at_access(promoter, draft_inst(builder, *value));
    for (ObjectId id = 0; id < builder->objects.count; id++) {
        const Candidate *candidate = &promoter->candidates[id];
        const DraftObject *draft = &builder->objects.items[id];
        if (!candidate->bytes)
            continue;
        if (candidate->copied && draft->layout)
            cut_at_layout(candidate->bytes, draft->object.bytes, draft->layout);
        assign_slots(promoter, candidate->bytes, draft->object.bytes);
    }
}

bool draft_promote(Builder *builder)
{
    if (split_chosen_loads(builder))
        return true;
    Promoter promoter = {.builder = builder};
    promoter.candidates = ARENA_ARRAY(&promoter.arena, Candidate, builder->objects.count);
    choose_slots(&promoter);
    if (promoter.slot_types.count) {
        VEC_EACH (id, builder->order) {
            Ids insts = reopen(builder, *id);
            VEC_EACH (value, insts)
                rewrite(&promoter, *value);
        }
        draft_build_ssa(builder, promoter.slot_types.items, promoter.slot_types.count);
    }
    arena_free(&promoter.arena);
    return promoter.slot_types.count > 0;
}
