/* The parts of libstdc++ that make a std::vector of integers. As written, they choose between null and new memory, and
 * walk a pointer through it, which would lose track of the array. */
#include <string.h>

#include "frontend/host/host.h"

/* By their letters in a mangled name. */
static const struct {
    const char *letters;
    uint64_t bytes;
} INTEGERS[] = {{"ach", 1}, {"st", 2}, {"ij", 4}, {"lmxy", 8}};

/* The size of the element, if `symbol` begins with `form` where each `?` is its letter. Else 0. */
static uint64_t element_bytes(const char *symbol, const char *form)
{
    char letter = 0;
    for (; *form; form++, symbol++) {
        if (*form == '?' && !letter)
            letter = *symbol;
        if (!*symbol || *symbol != (*form == '?' ? letter : *form))
            return 0;
    }
    for (size_t i = 0; i < COUNT_OF(INTEGERS); i++)
        if (strchr(INTEGERS[i].letters, letter))
            return INTEGERS[i].bytes;
    return 0;
}

const Expr *host_vector_call(Host *host, State *state, const char *symbol, const Expr *const *arguments)
{
    Exprs *exprs = &host->exprs;
    /* Heap memory is never known not to be null, so this covers an empty vector too. */
    if (element_bytes(symbol, "_ZNSt12_Vector_baseI?SaI?EE11_M_allocateEm"))
        return host_region(host, (Region){.kind = REGION_HEAP});
    /* These set a number of elements, and give the end of them. */
    uint64_t bytes = element_bytes(symbol, "_ZSt27__uninitialized_default_n_aIP?m?E") +
                     element_bytes(symbol, "_ZSt24__uninitialized_fill_n_aIP?m??E");
    if (!bytes || arguments[1]->type != TYPE_I64)
        return nullptr;
    host_scramble(host, state, arguments[0]);
    const Expr *length = expr_binary(exprs, OP_MUL, arguments[1], expr_const(exprs, TYPE_I64, bytes));
    return expr_binary(exprs, OP_PTRADD, arguments[0], length);
}
