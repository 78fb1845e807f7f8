/* The kernels of a module: their attributes and their parameters. */
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/lower.h"

static ValueId pointer_param(Lowering *lowering, Param param, Object object)
{
    object.name = param.name;
    object.loc = lowering->loc;
    param.type = TYPE_PTR;
    param.object = build_object(lowering->builder, object, nullptr);
    return build_param(lowering->builder, param);
}

static ValueId leaf_param(Lowering *lowering, Param param, const DebugType *type, Space space)
{
    Type wanted = param.type;
    ValueId value;
    if (type && type->is_surface) {
        value = pointer_param(lowering, param, (Object){.space = SPACE_IMAGE});
    } else if (wanted == TYPE_PTR && !(type && type->is_function_pointer)) {
        const DebugType *element = type ? debug_type(lowering->module, type->pointee) : nullptr;
        value = pointer_param(lowering, param,
                              (Object){.space = space,
                                       .shape = buffer_shape(lowering->module, element ? &element->shape : nullptr),
                                       .read_only = space == SPACE_CONSTANT,
                                       .dynamic = space == SPACE_SHARED});
    } else {
        param.type = wanted == TYPE_PTR ? TYPE_I64 : wanted;
        param.is_unsigned = wanted == TYPE_PTR || (type && type->shape.is_unsigned);
        value = build_param(lowering->builder, param);
    }
    return build_extract(lowering->builder, value, 0, wanted);
}

static Values aggregate_params(Lowering *lowering, Param whole, const DebugType *type, const Layout *layout)
{
    Values values = values_new(lowering, layout->leaves.count);
    for (uint32_t i = 0; i < values.count; i++) {
        Param param = whole;
        param.type = layout->leaves.items[i].type;
        param.offset = layout->leaves.items[i].offset;
        const DebugType *member = debug_member(lowering->module->arena, type, param.offset, &param.name);
        values.items[i] = leaf_param(lowering, param, member, SPACE_GLOBAL);
    }
    return values;
}

/* Clang stores an argument in its variable, unless the argument is that variable's address. */
static DebugName debug_argument(Module *module, const Plan *plan, unsigned index)
{
    LLVMMetadataRef variable = plan->variables[index];
    LLVMValueRef value = LLVMGetParam(plan->function, index);
    while (!variable && LLVMGetFirstUse(value)) {
        value = LLVMGetUser(LLVMGetFirstUse(value));
        if (LLVMIsAStoreInst(value) && LLVMIsAAllocaInst(LLVMGetOperand(value, 1)))
            variable = plan->variables[plan_number(plan, LLVMGetOperand(value, 1))];
        else if (!LLVMIsACastInst(value) && !LLVMIsAShuffleVectorInst(value))
            break;
    }
    DebugName debug = debug_variable(module, variable);
    if (!debug.name)
        debug.name = arena_printf(module->arena, "(argument %u)", index + 1);
    return debug;
}

static ArgumentKind argument_kind(LLVMTypeRef type, const DebugType *debug)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMTargetExtTypeKind:
        return strcmp(LLVMGetTargetExtTypeName(type), "spirv.Image") == 0 ? ARGUMENT_IMAGE : ARGUMENT_SAMPLER;
    case LLVMPointerTypeKind: return debug && debug->is_function_pointer ? ARGUMENT_SCALAR : ARGUMENT_POINTER;
    case LLVMStructTypeKind:
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind: return ARGUMENT_AGGREGATE;
    default: return debug && debug->is_surface ? ARGUMENT_IMAGE : ARGUMENT_SCALAR;
    }
}

static Values lower_argument(Lowering *lowering, const Plan *plan, unsigned index)
{
    Module *module = lowering->module;
    LLVMValueRef argument = LLVMGetParam(plan->function, index);
    LLVMTypeRef by_value = parameter_pointee(plan->function, index, "byval");
    LLVMTypeRef type = by_value ? by_value : LLVMTypeOf(argument);
    DebugName debug = debug_argument(module, plan, index);
    ArgumentKind kind = argument_kind(type, debug.type);
    VEC_PUSH(module->arena, lowering->kernel->arguments, kind);
    const Layout *layout = layout_of(module, type);
    if (layout->unsupported)
        return lower_unsupported(lowering, LLVMTypeOf(argument), "the type of the parameter `%s`", debug.name);
    lowering->loc = debug_declaration(lowering, debug);
    Param param = {.name = debug.name, .type = scalar_type(module, type), .argument = index};
    if (kind == ARGUMENT_IMAGE && LLVMGetTypeKind(type) == LLVMTargetExtTypeKind) {
        Object image = {.space = SPACE_IMAGE,
                        .read_only = image_is(type, IMAGE_READ_ONLY),
                        .write_only = image_is(type, IMAGE_WRITE_ONLY)};
        return values_one(lowering, pointer_param(lowering, param, image));
    }
    if (kind != ARGUMENT_AGGREGATE) {
        Space space = kind == ARGUMENT_POINTER ? address_space(module, argument) : SPACE_GLOBAL;
        return values_one(lowering, leaf_param(lowering, param, debug.type, space));
    }
    Values values = aggregate_params(lowering, param, debug.type, layout);
    if (!by_value)
        return values;
    ValueId copy = lower_private(lowering, type, debug);
    lower_store(lowering, layout, copy, values, 0);
    return values_one(lowering, copy);
}

static uint32_t launch_bound(LLVMValueRef function)
{
    static const char name[] = "nvvm.maxntid";
    LLVMAttributeRef bound = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, sizeof name - 1);
    unsigned length = 0;
    const char *digits = bound ? LLVMGetStringAttributeValue(bound, &length) : "";
    char text[16];
    snprintf(text, sizeof text, "%.*s", (int)length, digits);
    return strtoul(text, nullptr, 10);
}

static void describe_kernel(Module *module, Kernel *kernel, LLVMValueRef function, const char *instance)
{
    *kernel = (Kernel){
        .name = arena_strndup(module->arena, instance, strcspn(instance, "<")),
        .instance = instance,
        .language = module->source->language,
        .pointer_bytes = module->source->pointer_bits / 8,
        .symbol = LLVMGetFirstUse(function) ? nullptr : arena_strdup(module->arena, value_name(function)),
        .max_threads = launch_bound(function),
        .required_warp_size = attached_number(module, function, "intel_reqd_sub_group_size", 0),
    };
    for (unsigned i = 0; i < 3; i++)
        kernel->required_local_size[i] = attached_number(module, function, "reqd_work_group_size", i);
}

/* An OpenCL kernel is a stub that passes its arguments on to its body. */
static LLVMValueRef body_of(Module *module, LLVMValueRef kernel)
{
    const char *name = arena_printf(&module->scratch, "__clang_ocl_kern_imp_%s", value_name(kernel));
    LLVMValueRef body = LLVMGetNamedFunction(module->llvm, name);
    return body && !LLVMIsDeclaration(body) ? body : kernel;
}

/* nullptr if its body is too large. */
static Kernel *try_lowering(Module *module, LLVMValueRef function, bool with_body)
{
    const Plan *plan = plan_of(module, body_of(module, function));
    Lowering lowering = {.module = module, .kernel = ARENA_NEW(module->arena, Kernel)};
    describe_kernel(module, lowering.kernel, function, plan->debug.name);
    Loc declaration = {.file = plan->debug.file, .function = plan->debug.name, .line = plan->debug.line, .column = 1};
    if (!declaration.file)
        declaration.file = arena_strdup(module->arena, module->source->path);
    lowering.builder = build_start(module->arena, &lowering.scratch, lowering.kernel, declaration);
    Values *arguments = ARENA_ARRAY(&lowering.scratch, Values, LLVMCountParams(plan->function));
    for (unsigned i = 0; i < LLVMCountParams(plan->function); i++)
        arguments[i] = lower_argument(&lowering, plan, i);
    lowering.loc = 0;
    define_coordinates(&lowering);
    if (with_body)
        lower_inline(&lowering, plan->function, arguments);
    else
        lower_unsupported(&lowering, nullptr, "a kernel this large, once its calls are inlined");
    build_end(lowering.builder, END_RETURN);
    if (!lowering.too_large)
        build_finish(lowering.builder);
    arena_free(&lowering.scratch);
    return lowering.too_large ? nullptr : lowering.kernel;
}

/* The part of a body that fits the limit could not be proved, and would take long to search. */
static Kernel *lower_kernel(Module *module, LLVMValueRef function)
{
    Kernel *kernel = try_lowering(module, function, true);
    return kernel ? kernel : try_lowering(module, function, false);
}

static bool is_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsACallInst(user) || LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) != use)
            return true;
    }
    return false;
}

static bool is_from_library(Module *module, LLVMValueRef function)
{
    const char *file = debug_function(module, function).file;
    VEC_EACH (folder, module->system_folders)
        if (file && strcmp(file, module->source->path) != 0 && starts_with(file, *folder) &&
            (file[strlen(*folder)] == '/' || file[strlen(*folder) - 1] == '/'))
            return true;
    return (!file && LLVMGetSubprogram(function)) || words_match("_ZN3cub* _ZN6thrust*", value_name(function));
}

/* One that was instantiated for a type that we made up is not the user's either. */
bool is_wanted_kernel(Module *module, LLVMValueRef function)
{
    unsigned convention = LLVMGetFunctionCallConv(function);
    return (convention == LLVMSPIRKERNELCallConv || convention == LLVMPTXKernelCallConv) &&
           !LLVMIsDeclaration(function) && !strstr(debug_function(module, function).name, "__gp_unknown") &&
           (module->library_kernels || !is_from_library(module, function));
}

static bool comes_before(const Kernel *a, const Kernel *b)
{
    const Loc *first = a->locs.items, *second = b->locs.items;
    int files = strcmp(first->file, second->file);
    return files ? files < 0 : first->line < second->line;
}

void unit_add_kernel(Arena *arena, Unit *unit, Kernel *kernel)
{
    VEC_PUSH(arena, unit->kernels, kernel);
    Kernel **place = &unit->kernels.items[unit->kernels.count - 1];
    for (; place > unit->kernels.items && comes_before(kernel, place[-1]); place--)
        *place = place[-1];
    *place = kernel;
}

void lower_module(Module *module, Unit *unit)
{
    module->data_layout = LLVMGetModuleDataLayout(module->llvm);
    for (LLVMValueRef function = LLVMGetFirstFunction(module->llvm); function; function = LLVMGetNextFunction(function))
        if (is_address_taken(function))
            VEC_PUSH(&module->scratch, module->address_taken, function);
    for (LLVMValueRef function = LLVMGetFirstFunction(module->llvm); function; function = LLVMGetNextFunction(function))
        if (is_wanted_kernel(module, function))
            unit_add_kernel(module->arena, unit, lower_kernel(module, function));
}
