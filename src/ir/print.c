/* The kernel IR as text, for people. */
#include <ctype.h>
#include <inttypes.h>

#include "ir/bits.h"

#define NAME(name, ...) #name,
static const char *const ATOMIC_OPS[] = {IR_ATOMIC_OPS(NAME)};
static const char *const MATH_FUNCTIONS[] = {IR_MATH_FUNCTIONS(NAME)};
#undef NAME
static const char *const TYPES[] = {"void", "i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64", "ptr"};
static const char *const SPACES[] = {"private", "shared", "global", "image", "constant"};
static const char *const SCOPES[] = {"thread", "warp", "group", "device"};
static const char *const ORDERS[] = {"relaxed", "acquire", "release", "acq_rel"};
static const char *const COLLECTS[] = {"reduce", "inclusive", "exclusive", "broadcast"};
static const char *const FLAGS[] = {"specification", "volatile",   "precondition", "unmasked",
                                    "implied",       "definition", "axiom",        "incidental"};
static const char *const SPECIALS[] = {"local_id",      "group_id", "local_size", "num_groups",
                                       "global_offset", "work_dim", "warp_size"};

static void print_word(FILE *out, const char *word)
{
    fputc(' ', out);
    for (; *word; word++)
        fputc(tolower((unsigned char)*word), out);
}

static void print_set(FILE *out, unsigned set, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (set >> i & 1)
            print_word(out, names[i]);
}

static void print_quoted(FILE *out, const char *text)
{
    fputs(" \"", out);
    for (; *text; text++)
        fprintf(out, iscntrl((unsigned char)*text) || *text == '"' ? "\\x%02x" : "%c", *text);
    fputc('"', out);
}

static void print_operand(FILE *out, const Kernel *kernel, ValueId value)
{
    const Inst *inst = &kernel->insts.items[value];
    if (inst->op != OP_CONST)
        fprintf(out, " %%%u", value);
    else if (type_is_float(inst->type) || inst->type == TYPE_I1)
        fprintf(out, " %#" PRIx64, inst->imm);
    else
        fprintf(out, " %" PRId64, sign_extended(inst->imm, type_bits(inst->type)));
}

static void print_details(FILE *out, const Kernel *kernel, const Inst *inst)
{
    switch ((Op)inst->op) {
    case OP_PARAM: fprintf(out, " %s", kernel->params.items[inst->imm].name); break;
    case OP_OBJECT: fprintf(out, " %s", kernel->objects.items[inst->imm].name); break;
    case OP_SPECIAL: fprintf(out, " %s.%c", SPECIALS[inst->sub], "xyz"[inst->imm]); break;
    case OP_MATH: print_word(out, MATH_FUNCTIONS[inst->sub]); break;
    case OP_FCMP: print_set(out, inst->sub, (const char *const[]){"equal", "greater", "less", "unordered"}, 4); break;
    case OP_WARP_REDUCE: print_word(out, ATOMIC_OPS[inst->sub]); break;
    case OP_COLLECT: fprintf(out, " %s %s %s", SCOPES[inst->scope], COLLECTS[inst->imm], ATOMIC_OPS[inst->sub]); break;
    case OP_ATOMIC: print_word(out, ATOMIC_OPS[inst->sub]); [[fallthrough]];
    case OP_FENCE: print_word(out, ORDERS[inst->order]); [[fallthrough]];
    case OP_BARRIER: print_word(out, SCOPES[inst->scope]); break;
    default:
        if ((inst->op == OP_LOAD || inst->op == OP_STORE) && inst->scope)
            fprintf(out, " incoherent-in-%s", SCOPES[inst->scope]);
        if (inst->sub)
            fprintf(out, " sub=%u", inst->sub);
        if (inst->imm)
            fprintf(out, " imm=%" PRIu64, inst->imm);
    }
    print_set(out, inst->spaces, SPACES, COUNT_OF(SPACES));
    print_set(out, inst->flags, FLAGS, COUNT_OF(FLAGS));
    if (inst->vector_bytes)
        fprintf(out, " vector=%u/%u", inst->vector_offset, inst->vector_bytes);
    if (inst->name)
        print_quoted(out, inst->name);
}

static void end_line(FILE *out, const Kernel *kernel, LocId loc)
{
    for (const char *lead = "  ;"; loc; loc = kernel->locs.items[loc].caller, lead = " <")
        fprintf(out, "%s %u:%u", lead, kernel->locs.items[loc].line, kernel->locs.items[loc].column);
    fputc('\n', out);
}

static void print_inst(FILE *out, const Kernel *kernel, ValueId value)
{
    const Inst *inst = &kernel->insts.items[value];
    const Block *block = &kernel->blocks.items[inst->block];
    fputs("   ", out);
    if (inst->type != TYPE_VOID)
        fprintf(out, " %%%u: %s =", value, TYPES[inst->type]);
    print_word(out, op_name(inst->op));
    print_details(out, kernel, inst);
    for (unsigned i = 0; i < inst->arg_count; i++)
        print_operand(out, kernel, inst->args[i]);
    for (uint32_t i = 0; inst->op == OP_PHI && i < block->preds.count; i++) {
        fprintf(out, " b%u:", block->preds.items[i]);
        print_operand(out, kernel, inst->incoming[i]);
    }
    end_line(out, kernel, inst->loc);
}

static void print_block(FILE *out, const Kernel *kernel, BlockId id)
{
    const Block *block = &kernel->blocks.items[id];
    const Loop *loop = &kernel->loops.items[block->loop];
    fprintf(out, "b%u:", id);
    if (block->loop && loop->header == id)
        fprintf(out, " loop %u, to b%u, in loop %u", block->loop, loop->latch, loop->parent);
    fputc('\n', out);
    for (ValueId value = block->first; value < block->last; value++)
        if (kernel->insts.items[value].op != OP_CONST)
            print_inst(out, kernel, value);
    fputs((const char *const[]){"    return", "    jump", "    branch", "    stop"}[block->end], out);
    if (block->end == END_BRANCH)
        print_operand(out, kernel, block->condition);
    for (unsigned i = 0; i < block_successor_count(block); i++)
        fprintf(out, " b%u", block->successors[i]);
    end_line(out, kernel, block->loc);
}

static void print_object(FILE *out, const Object *object)
{
    fprintf(out, "object %s: %s", object->name, SPACES[object->space]);
    if (object->sized)
        fprintf(out, ", %" PRIu64 " bytes", object->bytes);
    fprintf(out, "%s%s%s%s\n", object->dynamic ? ", dynamic" : "", object->read_only ? ", read-only" : "",
            object->write_only ? ", write-only" : "", object->initial ? ", initialised" : "");
}

void ir_print(FILE *out, const Kernel *kernel)
{
    fprintf(out, "kernel %s\n", kernel->instance);
    VEC_EACH (param, kernel->params)
        fprintf(out, "param %s: %s%s\n", param->name, param->is_unsigned ? "unsigned " : "", TYPES[param->type]);
    VEC_EACH (object, kernel->objects)
        print_object(out, object);
    VEC_EACH (text, kernel->assumptions)
        fprintf(out, "assumption: %s\n", *text);
    VEC_EACH (text, kernel->notes)
        fprintf(out, "note: %s\n", *text);
    for (BlockId id = 0; id < kernel->blocks.count; id++)
        print_block(out, kernel, id);
}
