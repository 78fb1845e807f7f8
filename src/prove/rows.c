#include "prove/rows.h"

#include "prove/race.h"

enum { MOST_DEPTH = 8, LARGEST_ELEMENT = 16 };

static void find_widest(Walker *walker, ValueId value, Wide scale, unsigned depth, ArrayRow *widest)
{
    const Inst *inst = &walker->kernel->insts.items[value];
    if (depth > MOST_DEPTH || !walker->values[value])
        return;
    if (inst->op == OP_PTRADD || inst->op == OP_ADD || inst->op == OP_SUB)
        find_widest(walker, inst->args[1], inst->op == OP_SUB ? -scale : scale, depth + 1, widest);
    if (inst->op == OP_PTRADD || inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_SEXT || inst->op == OP_ZEXT)
        find_widest(walker, inst->args[0], scale, depth + 1, widest);
    for (int side = 0; side < 2 && inst->op == OP_MUL; side++) {
        Term factor = walker_value(walker, inst->args[side]), row = walker_value(walker, inst->args[!side]);
        if (!term_is_const(factor) || factor->value <= 0 || factor->value > INT32_MAX)
            continue;
        if (scale == 1 && factor->value <= LARGEST_ELEMENT)
            find_widest(walker, inst->args[!side], factor->value, depth + 1, widest);
        else if (scale * factor->value > widest->stride)
            *widest = (ArrayRow){row, scale * factor->value};
    }
}

ArrayRow rows_of_address(Walker *walker, ValueId pointer)
{
    ArrayRow widest = {};
    find_widest(walker, pointer, 1, 0, &widest);
    return widest;
}

/* Sums of plain variables come apart by their ranges alone. */
static bool is_intricate(Term sum)
{
    for (uint32_t i = 0; i < term_size(sum); i++)
        if (term_monomial(sum, i)->kind == TERM_ITE || term_monomial(sum, i)->kind == TERM_DIV)
            return true;
    return false;
}

Term overlap_by_rows(Terms *terms, Term overlaps, Term gap, ArrayRow apart, Term first_bytes, Term second_bytes)
{
    if ((gap->traits & TRAIT_NONLINEAR) || !is_intricate(gap))
        return overlaps;
    Term columns = term_add_scaled(terms, gap, -apart.stride, apart.row);
    Term in_one_row =
        term_and(terms, term_is_zero(terms, apart.row), bytes_overlap(terms, columns, first_bytes, second_bytes));
    Term cases[] = {in_one_row,
                    term_lt(terms, term_plus(terms, term_scale(terms, first_bytes, -1), apart.stride), columns),
                    term_lt(terms, columns, term_plus(terms, second_bytes, -apart.stride))};
    Term follows = term_any(terms, cases, COUNT_OF(cases));
    /* As a case of a disjunction, the whole test is put off until the others have failed to settle the matter. */
    return term_and(terms, follows, term_any(terms, (Term[]){in_one_row, overlaps}, 2));
}
