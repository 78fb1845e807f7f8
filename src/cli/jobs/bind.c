/* Binds the values and sizes that the user states to one kernel's params and objects. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/jobs/job.h"
#include "ir/bits.h"

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    Problem *problem;
} Binder;

/* The digits after `0x`, or nullptr if this is no hexadecimal number. */
static const char *hex_digits(const char *text)
{
    bool prefixed = text[0] == '0' && (text[1] | 32) == 'x' && text[2];
    return prefixed && !text[2 + strspn(text + 2, "0123456789abcdefABCDEF")] ? text + 2 : nullptr;
}

/* Some bytes of a number of any length, counted from its low end. */
static uint64_t hex_bytes(const char *digits, size_t offset, size_t count)
{
    size_t length = strlen(digits);
    uint64_t bits = 0;
    for (size_t i = 0; i < 2 * count && 2 * offset + i < length; i++) {
        int digit = digits[length - 1 - 2 * offset - i] | 32;
        bits |= (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10) << (4 * i);
    }
    return bits;
}

static bool parse_real(Type type, const char *text, uint64_t *bits)
{
    char *end;
    *bits = type == TYPE_F32 ? f32_bits(strtof(text, &end)) : f64_bits(strtod(text, &end));
    return (type == TYPE_F32 || type == TYPE_F64) && end != text && (!*end || strcmp(end, "f") == 0);
}

/* Hexadecimal gives the bits, of a float too; anything else is the value. */
static bool parse_scalar(const Param *param, const char *text, uint64_t *bits)
{
    uint64_t mask = low_bits(type_bits(param->type));
    if (hex_digits(text)) {
        errno = 0;
        *bits = strtoull(text, nullptr, 16);
        return !errno && *bits <= mask;
    }
    if (type_is_float(param->type))
        return parse_real(param->type, text, bits);
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        *bits = *text == 't';
        return true;
    }
    bool negative = *text == '-', is_unsigned = param->is_unsigned || param->type == TYPE_I1;
    uint64_t size, most = is_unsigned ? mask : mask / 2 + negative;
    if (!parse_decimal(text + negative, &size) || size > most || (negative && is_unsigned))
        return false;
    *bits = (negative ? -size : size) & mask;
    return true;
}

static const char *state_value(Binder *binder, uint32_t param, uint64_t bits)
{
    VEC_EACH (stated, binder->problem->values)
        if (stated->param == param)
            return stated->bits == bits ? nullptr
                                        : arena_printf(binder->arena, "`%s` is given two different values",
                                                       binder->kernel->params.items[param].name);
    VEC_PUSH(binder->arena, binder->problem->values, (StatedValue){param, bits});
    return nullptr;
}

static const char *bind_value(Binder *binder, uint32_t index, const char *text, bool as_aggregate)
{
    const Param *param = &binder->kernel->params.items[index];
    uint64_t bits;
    if (as_aggregate && !hex_digits(text))
        return arena_printf(binder->arena,
                            "a struct or a vector takes one hexadecimal number, not `%s`; or write %s=VALUE", text,
                            param->name);
    if (as_aggregate)
        bits = hex_bytes(hex_digits(text), param->offset, kernel_type_bytes(binder->kernel, param->type));
    else if (!parse_scalar(param, text, &bits))
        return arena_printf(binder->arena, "`%s` is no value for `%s`, which is a%s %u-bit %s", text, param->name,
                            param->is_unsigned ? "n unsigned" : "", type_bits(param->type),
                            type_is_float(param->type) ? "float" : "integer");
    return state_value(binder, index, bits);
}

static const char *bind_size(Binder *binder, ObjectId object, const char *text)
{
    const char *name = binder->kernel->objects.items[object].name;
    uint64_t bytes;
    if (!parse_decimal(text, &bytes) || bytes == 0 || bytes > INT64_MAX)
        return arena_printf(binder->arena, "`%s` is no size for `%s`: expected a number of bytes, at least 1", text,
                            name);
    VEC_EACH (stated, binder->problem->sizes)
        if (stated->object == object)
            return stated->bytes == bytes ? nullptr
                                          : arena_printf(binder->arena, "`%s` is given two different sizes", name);
    VEC_PUSH(binder->arena, binder->problem->sizes, (StatedSize){object, bytes});
    for (uint32_t i = 0; i < binder->kernel->params.count; i++)
        if (binder->kernel->params.items[i].measure == MEASURE_BYTES &&
            binder->kernel->params.items[i].object == object)
            return bind_value(binder, i, text, false);
    return nullptr;
}

static const char *bind_named(Binder *binder, bool is_size, const char *name, const char *text)
{
    const Kernel *kernel = binder->kernel;
    const char *known = nullptr;
    for (uint32_t i = 0; i < (is_size ? kernel->objects.count : kernel->params.count); i++) {
        if (is_size ? kernel->objects.items[i].sized : kernel->params.items[i].type == TYPE_PTR)
            continue;
        const char *candidate = is_size ? kernel->objects.items[i].name : kernel->params.items[i].name;
        if (strcmp(candidate, kernel_member_name(kernel, name)) == 0)
            return is_size ? bind_size(binder, i, text) : bind_value(binder, i, text, false);
        known = text_join(binder->arena, known, ", ", candidate);
    }
    return arena_printf(binder->arena, "it has no %s `%s`; it has %s", is_size ? "buffer" : "scalar argument", name,
                        known ? known : "none");
}

static const char *bind_argument(Binder *binder, uint32_t argument, const char *text)
{
    const Kernel *kernel = binder->kernel;
    ArgumentKind kind = kernel->arguments.items[argument];
    const char *error = nullptr;
    for (uint32_t i = 0; i < kernel->params.count && !error; i++) {
        const Param *param = &kernel->params.items[i];
        if (param->argument != argument || kind == ARGUMENT_IMAGE)
            continue;
        if (kind == ARGUMENT_POINTER && !param->measure)
            error = bind_size(binder, param->object, text);
        else if (param->type != TYPE_PTR && !param->measure)
            error = bind_value(binder, i, text, kind == ARGUMENT_AGGREGATE);
    }
    return error;
}

static const char *bind_statement(Binder *binder, const Statement *statement, bool is_size)
{
    const Kernel *kernel = binder->kernel;
    VEC(uint32_t) positions = {};
    for (uint32_t i = 0; i < kernel->arguments.count; i++)
        if (is_size == (kernel->arguments.items[i] == ARGUMENT_POINTER || kernel->arguments.items[i] == ARGUMENT_IMAGE))
            VEC_PUSH(binder->arena, positions, i);
    uint32_t in_order = 0;
    VEC_EACH (item, statement->items)
        in_order += !strchr(*item, '=');
    if (in_order != positions.count && (in_order || !statement->items.count))
        return arena_printf(binder->arena, "it has %s, but %u %s given",
                            text_plural(binder->arena, positions.count, is_size ? "buffer" : "scalar argument"),
                            in_order, in_order == 1 ? "is" : "are");
    const uint32_t *position = positions.items;
    VEC_EACH (item, statement->items) {
        const char *equals = strchr(*item, '='), *error = nullptr;
        if (equals)
            error =
                bind_named(binder, is_size, arena_strndup(binder->arena, *item, (size_t)(equals - *item)), equals + 1);
        else if (strcmp(*item, "*") != 0)
            error = bind_argument(binder, *position, *item);
        if (error)
            return error;
        position += !equals;
    }
    return nullptr;
}

Failure job_bind(Arena *arena, const Job *job, const Kernel *kernel, Problem *problem)
{
    *problem = job->problem;
    Binder binder = {arena, kernel, problem};
    for (int is_size = 0; is_size <= 1; is_size++) {
        const Statements *statements = is_size ? &job->arrays : &job->arguments;
        VEC_EACH (statement, *statements) {
            if (!kernel_is_named(statement->kernel, kernel->name, kernel->instance))
                continue;
            const char *error = bind_statement(&binder, statement, is_size);
            if (error && job->launch)
                return failure_of(arena, STATUS_LAUNCH_FILE, "launch %u does not fit `%s`: %s", job->launch_index,
                                  kernel->instance, error);
            if (error)
                return failure_of(arena, STATUS_USAGE, "--kernel-%s does not fit `%s`: %s", is_size ? "arrays" : "args",
                                  kernel->instance, error);
        }
    }
    return (Failure){};
}
