#include "term/node.h"

#include <string.h>

enum { FIRST_CAPACITY = 1024 };

static uint32_t mix(uint32_t hash, uint64_t value)
{
    uint64_t mixed = (value ^ hash) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(mixed >> 32) + hash * 31;
}

static uint32_t hash_of(const struct Node *node)
{
    uint32_t hash = mix(mix(node->kind, (uint64_t)node->value), node->symbol ? node->symbol->id : 0);
    for (uint32_t i = 0; i < node->count; i++) {
        hash = mix(hash, node->args[i]->id);
        if (node->coefs)
            hash = mix(hash, (uint64_t)node->coefs[i]);
    }
    return hash;
}

static bool same_shape(Term a, Term b)
{
    if (a->hash != b->hash || a->kind != b->kind || a->count != b->count || a->value != b->value ||
        a->symbol != b->symbol)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->args[i] != b->args[i] || (a->coefs && a->coefs[i] != b->coefs[i]))
            return false;
    return true;
}

static Term *slot_of(const Terms *terms, Term shape)
{
    uint32_t at = shape->hash & (terms->capacity - 1);
    while (terms->table[at] && !same_shape(terms->table[at], shape))
        at = (at + 1) & (terms->capacity - 1);
    return &terms->table[at];
}

static void grow(Terms *terms)
{
    Term *old = terms->table;
    uint32_t old_capacity = terms->capacity;
    terms->capacity = old_capacity ? old_capacity * 4 : FIRST_CAPACITY;
    terms->table = ARENA_ARRAY(terms->arena, Term, terms->capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i])
            *slot_of(terms, old[i]) = old[i];
}

static uint32_t own_traits(const struct Node *node)
{
    switch (node->kind) {
    case TERM_APPLY: return node->symbol->traits;
    case TERM_PRODUCT: return TRAIT_NONLINEAR;
    case TERM_DIV:
    case TERM_MOD: return term_is_const(node->args[1]) ? 0 : TRAIT_NONLINEAR;
    case TERM_POW2:
    case TERM_BITAND:
    case TERM_BITXOR: return TRAIT_BITWISE;
    default: return 0;
    }
}

Term term_intern(Terms *terms, struct Node shape)
{
    if (terms->count >= terms->capacity / 2)
        grow(terms);
    shape.hash = hash_of(&shape);
    Term *slot = slot_of(terms, &shape);
    if (*slot)
        return *slot;
    shape.id = ++terms->count;
    shape.weight = 1;
    shape.symbols = shape.symbol ? UINT64_C(1) << (shape.symbol->id % 64) : 0;
    shape.traits = own_traits(&shape);
    shape.youngest = shape.symbol ? shape.symbol->birth : 0;
    for (uint32_t i = 0; i < shape.count; i++) {
        shape.traits |= shape.args[i]->traits;
        shape.depth = (uint32_t)wide_max(shape.depth, shape.args[i]->depth + 1);
        shape.symbols |= shape.args[i]->symbols;
        shape.weight = (uint32_t)wide_min((Wide)shape.weight + shape.args[i]->weight, UINT32_MAX);
        if (shape.youngest < shape.args[i]->youngest)
            shape.youngest = shape.args[i]->youngest;
    }
    shape.args = (const Term *)arena_copy(terms->arena, (const void *)shape.args, shape.count * sizeof(Term));
    if (shape.coefs)
        shape.coefs = arena_copy(terms->arena, shape.coefs, shape.count * sizeof(Wide));
    return *slot = arena_copy(terms->arena, &shape, sizeof shape);
}

void terms_init(Terms *terms, Arena *arena)
{
    *terms = (Terms){.arena = arena};
    terms->truth = term_intern(terms, (struct Node){.kind = TERM_TRUE});
    terms->falsity = term_intern(terms, (struct Node){.kind = TERM_FALSE});
    terms->zero = term_const(terms, 0);
    terms->one = term_const(terms, 1);
}

const Symbol *terms_symbol(Terms *terms, Symbol symbol)
{
    symbol.id = ++terms->symbols;
    return arena_copy(terms->arena, &symbol, sizeof symbol);
}

Term term_const(Terms *terms, Wide value)
{
    terms->overflowed |= wide_is_huge(value);
    value = wide_clamp(value);
    return term_intern(terms, (struct Node){.kind = TERM_CONST, .value = value, .range = {value, value}});
}

Term term_apply(Terms *terms, const Symbol *symbol, const Term *args, uint32_t count)
{
    if (symbol->range.lo == symbol->range.hi)
        return term_const(terms, symbol->range.lo);
    return term_intern(
        terms,
        (struct Node){.kind = TERM_APPLY, .symbol = symbol, .args = args, .count = count, .range = symbol->range});
}

Term term_variable(Terms *terms, Symbol symbol)
{
    return term_apply(terms, terms_symbol(terms, symbol), NULL, 0);
}
