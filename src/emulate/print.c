/* Device printf. A format is the user's text, so only a conversion that is rebuilt here reaches the C library. */
#include <stdlib.h>

#include "emulate/machine.h"
#include "emulate/scalar.h"

enum { LONGEST_CONVERSION = 1024, MOST_OUTPUT = 64 << 20 };

static void append(Arena *arena, Characters *text, const char *more, size_t length)
{
    for (size_t i = 0; i < length; i++)
        VEC_PUSH(arena, *text, more[i]);
}

static unsigned printed_bits(const char *modifiers, size_t length, Type type)
{
    if (length == 2 && modifiers[0] == 'h')
        return modifiers[1] == 'h' ? 8 : 32;
    return length == 1 && *modifiers == 'h' ? 16 : type_bits(type);
}

static int read_count(const char **format)
{
    long count = 0;
    for (; **format >= '0' && **format <= '9'; ++*format)
        count = count < LONGEST_CONVERSION / 4 ? count * 10 + (**format - '0') : count;
    return count < LONGEST_CONVERSION / 4 ? (int)count : LONGEST_CONVERSION / 4;
}

/* Prints one value by the conversion that starts after a `%`, and returns what follows it. */
static const char *convert(const char *format, Type type, uint64_t bits, char text[LONGEST_CONVERSION])
{
    const char *flags = format;
    int flag_count = (int)strspn(format, "-+ #0");
    format += flag_count;
    int width = read_count(&format), precision = -1;
    if (*format == '.') {
        format++;
        precision = read_count(&format);
    }
    size_t modifiers = strspn(format, "hlzjt");
    unsigned size = printed_bits(format, modifiers, type);
    char letter = format[modifiers], rebuilt[24];
    bool is_integer = letter && strchr("diouxX", letter);
    snprintf(rebuilt, sizeof rebuilt, "%%%.*s*.*%s%c", flag_count < 8 ? flag_count : 8, flags, is_integer ? "ll" : "",
             letter);
    if (letter == 'd' || letter == 'i')
        snprintf(text, LONGEST_CONVERSION, rebuilt, width, precision, (long long)sign_extended(bits, size));
    else if (is_integer)
        snprintf(text, LONGEST_CONVERSION, rebuilt, width, precision, (unsigned long long)(bits & low_bits(size)));
    else if (letter && strchr("aAeEfFgG", letter))
        snprintf(text, LONGEST_CONVERSION, rebuilt, width, precision,
                 float_value(type_is_float(type) ? type : TYPE_F64, bits));
    else if (letter == 'c')
        snprintf(text, LONGEST_CONVERSION, "%*c", memchr(flags, '-', (size_t)flag_count) ? -width : width, (char)bits);
    else
        snprintf(text, LONGEST_CONVERSION, "0x%llx", (unsigned long long)bits);
    return format + modifiers + (letter != 0);
}

static void format_piece(Machine *machine, const Inst *inst, uint64_t bits, Characters *printed)
{
    Type type = inst->arg_count ? machine_inst(machine, inst->args[0])->type : TYPE_I32;
    for (const char *format = inst->name; *format;) {
        char text[LONGEST_CONVERSION];
        if (format[0] == '%' && format[1] != '%') {
            format = convert(format + 1, type, bits, text);
            append(machine->arena, printed, text, strlen(text));
        } else {
            append(machine->arena, printed, format, 1);
            format += 1 + (*format == '%');
        }
    }
}

static bool ends_call(const Machine *machine, ValueId value)
{
    const Inst *inst = machine_inst(machine, value);
    for (ValueId next = value + 1; next < machine->kernel->blocks.items[inst->block].last; next++)
        if (machine_inst(machine, next)->op == OP_PRINT)
            return machine_inst(machine, next)->loc != inst->loc;
    return true;
}

void print_values(Group *group, ValueId value, const Lanes *lanes)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    bool wanted = machine->options->want_output, ends = ends_call(machine, value);
    if (wanted && !group->printed)
        group->printed = ARENA_ARRAY(machine->arena, Characters, machine->lane_count);
    EACH_LANE (lane, lanes) {
        Value operand = inst->arg_count ? group_operand(group, inst, 0, lane) : (Value){};
        group_use(group, lane, operand.tag);
        if (!wanted)
            continue;
        if (operand.tag & TAG_MADE_UP)
            machine->run.made_up_result = inst->loc;
        Characters *printed = &group->printed[lane];
        format_piece(machine, inst, operand.bits, printed);
        if (ends) {
            append(machine->arena, &machine->output, printed->items, printed->count);
            printed->count = 0;
        }
    }
    if (machine->output.count > MOST_OUTPUT)
        machine_give_up(machine, inst->loc, "the kernel has printed more than %d MiB", MOST_OUTPUT >> 20);
}
