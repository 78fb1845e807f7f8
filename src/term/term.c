#include "term/node.h"

#include <string.h>

enum { FIRST_CAPACITY = 1024 };

/* With the hash at hand, a probe need not touch the terms that it passes. */
typedef struct TermSlot {
    Term term;
    uint32_t hash;
} Slot;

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

static uint32_t mix_wide(uint32_t hash, Wide value)
{
    return mix(mix(hash, (uint64_t)value), (uint64_t)(value >> 64));
}

static uint32_t likeness_of(const struct Node *node)
{
    /* These have their parts in the order of their ids. */
    bool is_unordered = node->kind == TERM_SUM || node->kind == TERM_PRODUCT || node->kind >= TERM_AND;
    uint32_t parts = node->symbol ? node->symbol->likeness : 0;
    for (uint32_t i = 0; i < node->count; i++)
        parts += mix_wide(node->args[i]->likeness, node->coefs ? node->coefs[i] : is_unordered ? 1 : i);
    return mix_wide(mix(node->kind, parts), node->value);
}

static bool same_shape(Term a, Term b)
{
    if (a->kind != b->kind || a->count != b->count || a->value != b->value || a->symbol != b->symbol)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->args[i] != b->args[i] || (a->coefs && a->coefs[i] != b->coefs[i]))
            return false;
    return true;
}

/* `hash` is that of `shape`, passed apart so that growing the table touches no term. */
static Slot *slot_of(const Terms *terms, Term shape, uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        Slot *slot = &terms->table[at & (terms->capacity - 1)];
        if (!slot->term || (slot->hash == hash && same_shape(slot->term, shape)))
            return slot;
    }
}

static void grow(Terms *terms)
{
    const Slot *old = terms->table;
    uint32_t old_capacity = terms->capacity;
    terms->capacity = old_capacity ? old_capacity * 4 : FIRST_CAPACITY;
    terms->table = ARENA_ARRAY(terms->arena, Slot, terms->capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].term)
            *slot_of(terms, old[i].term, old[i].hash) = old[i];
}

static Range sum_range(Term sum)
{
    Range range = {sum->value, sum->value};
    for (uint32_t i = 0; i < sum->count; i++)
        range = range_add(range, range_scale(sum->args[i]->range, sum->coefs[i]));
    return range;
}

static Range product_range(Term product)
{
    Range range = {1, 1};
    for (uint32_t i = 0; i < product->count; i++) {
        Range factor = product->args[i]->range;
        if (i + 1 < product->count && product->args[i] == product->args[i + 1]) {
            factor = range_mul(factor, product->args[++i]->range);
            factor.lo = wide_max(factor.lo, 0);
        }
        range = range_mul(range, factor);
    }
    return range;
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
    Slot *slot = slot_of(terms, &shape, shape.hash);
    if (slot->term)
        return slot->term;
    if (shape.kind == TERM_SUM || shape.kind == TERM_PRODUCT)
        shape.range = shape.kind == TERM_SUM ? sum_range(&shape) : product_range(&shape);
    shape.id = ++terms->count;
    shape.weight = 1;
    shape.likeness = likeness_of(&shape);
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
    *slot = (Slot){arena_copy(terms->arena, &shape, sizeof shape), shape.hash};
    return slot->term;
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
    symbol.likeness = mix_wide(mix_wide(mix(symbol.traits, symbol.index), symbol.range.lo), symbol.range.hi);
    for (const char *letter = symbol.name; letter && *letter; letter++)
        symbol.likeness = mix(symbol.likeness, (uint8_t)*letter);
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
    return term_apply(terms, terms_symbol(terms, symbol), nullptr, 0);
}
