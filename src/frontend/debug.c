/* Names, types and locations, from debug information. */
#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/lower.h"

/* DWARF tags. */
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCTURE = 0x13,
    TAG_SUBROUTINE = 0x15,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_RVALUE_REFERENCE = 0x42,
    TAG_ATOMIC = 0x47,
};

/* The C API has no getter for these operands. Their positions are those of DebugInfoMetadata.h in LLVM 22. */
enum {
    SUBRANGE_COUNT = 0,
    VARIABLE_NAME = 1,
    SUBPROGRAM_NAME = 2,
    VARIABLE_TYPE = 3,
    TYPE_BASE = 5,
    TYPE_ELEMENTS = 6
};

typedef struct {
    LLVMValueRef *items;
    uint32_t count;
} Operands;

static Operands operands_of(Module *module, LLVMMetadataRef node)
{
    if (!node)
        return (Operands){};
    LLVMValueRef wrapper = LLVMMetadataAsValue(module->context, node);
    uint32_t count = LLVMGetMDNodeNumOperands(wrapper);
    Operands operands = {ARENA_ARRAY(&module->scratch, LLVMValueRef, count), count};
    LLVMGetMDNodeOperands(wrapper, operands.items);
    return operands;
}

static LLVMMetadataRef node_at(Operands operands, uint32_t index)
{
    return index < operands.count && operands.items[index] ? LLVMValueAsMetadata(operands.items[index]) : nullptr;
}

static const char *text_at(Module *module, Operands operands, uint32_t index)
{
    unsigned length = 0;
    const char *text = node_at(operands, index) ? LLVMGetMDString(operands.items[index], &length) : nullptr;
    return length ? arena_strndup(module->arena, text, length) : nullptr;
}

static const char *type_name(Module *module, LLVMMetadataRef type)
{
    size_t length;
    const char *name = LLVMDITypeGetName(type, &length);
    return length ? arena_strndup(module->arena, name, length) : nullptr;
}

static void describe_basic(DebugType *type)
{
    const char *name = type->name ? type->name : "";
    Shape *shape = &type->shape;
    shape->is_unsigned = words_match("unsigned* bool _Bool char8_t char16_t char32_t", name);
    if (words_match("float double half _Float16 __fp16", name))
        shape->scalar = shape->bytes == 2 ? TYPE_F16 : shape->bytes == 4 ? TYPE_F32 : TYPE_F64;
    else
        shape->scalar = strcmp(name, "__bf16") == 0 ? TYPE_BF16 : integer_type(8 * shape->bytes);
}

static void describe_vector(Module *module, DebugType *type, const DebugType *element, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        const char *name =
            count <= 4 ? arena_printf(module->arena, "%c", "xyzw"[i]) : arena_printf(module->arena, "s%x", (unsigned)i);
        VEC_PUSH(module->arena, type->shape.fields, (Field){name, i * element->shape.bytes, &element->shape});
    }
}

static void describe_array(Module *module, DebugType *type, LLVMMetadataRef node, Operands operands)
{
    const DebugType *element = debug_type(module, node_at(operands, TYPE_BASE));
    Operands ranges = operands_of(module, node_at(operands, TYPE_ELEMENTS));
    for (uint32_t i = ranges.count; element && i-- > 0;) {
        Operands range = operands_of(module, node_at(ranges, i));
        LLVMValueRef length = range.items[SUBRANGE_COUNT];
        int64_t count = length && LLVMIsAConstantInt(length) ? LLVMConstIntGetSExtValue(length) : 0;
        DebugType *array = i ? ARENA_NEW(module->arena, DebugType) : type;
        array->is_const = element->is_const;
        if (LLVMDITypeGetFlags(node) & LLVMDIFlagVector)
            describe_vector(module, array, element, count);
        else
            array->shape = (Shape){.bytes = count > 0 ? count * element->shape.bytes : 0, .element = &element->shape};
        element = array;
    }
}

/* The members of base classes and of nameless structs and unions count as the struct's own. */
static void describe_struct(Module *module, DebugType *type, Operands operands)
{
    Operands members = operands_of(module, node_at(operands, TYPE_ELEMENTS));
    for (uint32_t i = 0; i < members.count; i++) {
        LLVMMetadataRef member = node_at(members, i);
        unsigned tag = LLVMGetDINodeTag(member);
        if ((tag != TAG_MEMBER && tag != TAG_INHERITANCE) ||
            LLVMDITypeGetFlags(member) & (LLVMDIFlagStaticMember | LLVMDIFlagBitField | LLVMDIFlagVirtual))
            continue;
        const DebugType *inner = debug_type(module, node_at(operands_of(module, member), TYPE_BASE));
        if (!inner)
            continue;
        Field field = {type_name(module, member), LLVMDITypeGetOffsetInBits(member) / 8, &inner->shape};
        if (field.name)
            VEC_PUSH(module->arena, type->shape.fields, field);
        else
            VEC_EACH (part, inner->shape.fields)
                VEC_PUSH(module->arena, type->shape.fields,
                         (Field){part->name, field.offset + part->offset, part->shape});
    }
}

static LLVMMetadataRef strip_aliases(Module *module, LLVMMetadataRef node)
{
    while (node && LLVMGetDINodeTag(node) == TAG_TYPEDEF)
        node = node_at(operands_of(module, node), TYPE_BASE);
    return node;
}

static void describe_type(Module *module, DebugType *type, LLVMMetadataRef node)
{
    Operands operands = operands_of(module, node);
    unsigned tag = LLVMGetDINodeTag(node);
    *type = (DebugType){.shape.bytes = LLVMDITypeGetSizeInBits(node) / 8, .name = type_name(module, node)};
    switch (tag) {
    case TAG_BASE: describe_basic(type); break;
    case TAG_ARRAY: describe_array(module, type, node, operands); break;
    case TAG_CLASS:
    case TAG_STRUCTURE:
    case TAG_UNION: describe_struct(module, type, operands); break;
    case TAG_POINTER:
    case TAG_REFERENCE:
    case TAG_RVALUE_REFERENCE:
        type->shape = (Shape){.bytes = module->source->pointer_bits / 8, .scalar = TYPE_PTR};
        type->pointee = node_at(operands, TYPE_BASE);
        node = strip_aliases(module, type->pointee);
        type->is_function_pointer = node && LLVMGetDINodeTag(node) == TAG_SUBROUTINE;
        break;
    case TAG_ENUMERATION: type->shape.scalar = integer_type(8 * type->shape.bytes); [[fallthrough]];
    case TAG_TYPEDEF:
    case TAG_CONST:
    case TAG_VOLATILE:
    case TAG_RESTRICT:
    case TAG_ATOMIC: {
        bool is_surface = type->name && strcmp(type->name, "cudaSurfaceObject_t") == 0;
        const DebugType *base = debug_type(module, node_at(operands, TYPE_BASE));
        if (base)
            *type = *base;
        type->is_const |= tag == TAG_CONST;
        type->is_surface |= is_surface;
        break;
    }
    default: break;
    }
}

const DebugType *debug_type(Module *module, LLVMMetadataRef type)
{
    if (!type)
        return nullptr;
    Entry *entry = lookup_address(&module->scratch, &module->debug_types, type);
    DebugType *described = entry->value;
    if (!described) {
        described = entry->value = ARENA_NEW(module->arena, DebugType);
        describe_type(module, described, type);
    }
    return described;
}

const DebugType *debug_member(Arena *arena, const DebugType *type, uint64_t offset, const char **path)
{
    const Shape *shape = type ? &type->shape : nullptr;
    while (shape && !shape->scalar) {
        const Shape *inner = nullptr;
        if (shape->element && shape->element->bytes) {
            inner = shape->element;
            *path = arena_printf(arena, "%s[%llu]", *path, (unsigned long long)(offset / inner->bytes));
            offset %= inner->bytes;
        }
        VEC_EACH (field, shape->fields)
            if (!inner && offset - field->offset < field->shape->bytes) {
                inner = field->shape;
                *path = arena_printf(arena, "%s.%s", *path, field->name);
                offset -= field->offset;
            }
        shape = inner;
    }
    if (type && (!shape || offset))
        *path = arena_printf(arena, "%s+%llu", *path, (unsigned long long)offset);
    return offset ? nullptr : (const DebugType *)shape;
}

const Shape *buffer_shape(Module *module, const Shape *element)
{
    return element && element->bytes ? arena_copy(module->arena, &(Shape){.element = element}, sizeof(Shape)) : nullptr;
}

const Shape *plain_shape(Module *module, LLVMTypeRef array)
{
    if (LLVMGetTypeKind(array) != LLVMArrayTypeKind)
        return nullptr;
    LLVMTypeRef type = LLVMGetElementType(array);
    Shape shape = {.bytes = size_of(module, type), .scalar = scalar_type(module, type)};
    return shape.scalar ? arena_copy(module->arena, &shape, sizeof shape) : nullptr;
}

const char *readable_name(Arena *arena, const char *symbol)
{
    if (!starts_with(symbol, "_Z"))
        return arena_strdup(arena, symbol[0] == '.' ? "(constant)" : symbol);
    bool nested = symbol[2] == 'N';
    const char *name = symbol, *at = symbol + 2 + strspn(symbol + 2, "NKLVZSt");
    size_t length = strlen(symbol);
    for (char *start; isdigit((unsigned char)*at); at = nested ? name + length : "") {
        length = strtoul(at, &start, 10);
        name = start;
        length = strnlen(name, length);
    }
    return arena_strndup(arena, name, length);
}

/* The name under which the user knows a file; nullptr if it is ours or the system's. */
static const char *user_file(Module *module, LLVMMetadataRef file)
{
    if (!file)
        return nullptr;
    Entry *entry = lookup_address(&module->scratch, &module->files, file);
    if (!entry->value) {
        unsigned length;
        const char *text = LLVMDIFileGetFilename(file, &length);
        const char *path = arena_strndup(module->arena, text, length), *name = path;
        while (starts_with(name, "./"))
            name += 2;
        VEC_EACH (folder, module->library_folders)
            if (starts_with(path, *folder))
                name = "";
        if (strcmp(path, module->compiled_path) == 0 || strcmp(name, module->compiled_path) == 0)
            name = arena_strdup(module->arena, module->source->path);
        entry->value = (void *)name;
    }
    return *(const char *)entry->value ? entry->value : nullptr;
}

DebugName debug_function(Module *module, LLVMValueRef function)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    DebugName debug = {.name = text_at(module, operands_of(module, subprogram), SUBPROGRAM_NAME)};
    if (!debug.name)
        debug.name = readable_name(module->arena, value_name(function));
    if (subprogram) {
        debug.file = user_file(module, LLVMDIScopeGetFile(subprogram));
        debug.line = LLVMDISubprogramGetLine(subprogram);
    }
    return debug;
}

DebugName debug_variable(Module *module, LLVMMetadataRef variable)
{
    if (!variable)
        return (DebugName){};
    const DebugName *known = lookup_find_address(&module->debug_names, variable);
    if (known)
        return *known;
    Operands operands = operands_of(module, variable);
    DebugName debug = {text_at(module, operands, VARIABLE_NAME), debug_type(module, node_at(operands, VARIABLE_TYPE)),
                       user_file(module, LLVMDIVariableGetFile(variable)), LLVMDIVariableGetLine(variable)};
    lookup_address(&module->scratch, &module->debug_names, variable)->value =
        arena_copy(&module->scratch, &debug, sizeof debug);
    return debug;
}

static LLVMMetadataRef attached_metadata(const Module *module, LLVMValueRef global, const char *kind)
{
    unsigned wanted = LLVMGetMDKindIDInContext(module->context, kind, strlen(kind));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef found = nullptr;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == wanted)
            found = LLVMValueMetadataEntriesGetMetadata(entries, i);
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

uint32_t attached_number(Module *module, LLVMValueRef function, const char *kind, uint32_t index)
{
    Operands operands = operands_of(module, attached_metadata(module, function, kind));
    return index < operands.count ? LLVMConstIntGetZExtValue(operands.items[index]) : 0;
}

DebugName debug_global(Module *module, LLVMValueRef global)
{
    LLVMMetadataRef expression = attached_metadata(module, global, "dbg");
    return debug_variable(module, expression ? LLVMDIGlobalVariableExpressionGetVariable(expression) : nullptr);
}

LocId debug_declaration(Lowering *lowering, DebugName name)
{
    if (!name.file)
        return lowering->loc;
    const char *function = lowering->frame ? lowering->frame->plan->debug.name : lowering->kernel->instance;
    return build_loc(lowering->builder, (Loc){.file = name.file, .function = function, .line = name.line, .column = 1});
}

void debug_locate(Lowering *lowering, LLVMValueRef inst)
{
    Frame *frame = lowering->frame;
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(inst);
    if (!place || place == frame->place || !LLVMDILocationGetLine(place))
        return;
    frame->place = place;
    Loc loc = {
        .file = user_file(lowering->module, LLVMDIScopeGetFile(LLVMDILocationGetScope(place))),
        .function = frame->plan->debug.name,
        .line = LLVMDILocationGetLine(place),
        .column = LLVMDILocationGetColumn(place),
        .caller = frame->call,
    };
    lowering->loc = loc.file ? build_loc(lowering->builder, loc) : frame->call;
    build_at(lowering->builder, lowering->loc);
}
