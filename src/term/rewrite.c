/* Maps keyed by terms, substitution and searches. */
#include "term/term.h"

struct TermMapEntry {
    Term key;
    const void *value;
};

static struct TermMapEntry *entry_of(const TermMap *map, Term key)
{
    uint32_t at = key->hash & (map->capacity - 1);
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

const void *term_map_get(const TermMap *map, Term key)
{
    return map->count ? entry_of(map, key)->value : nullptr;
}

void term_map_put(Arena *arena, TermMap *map, Term key, const void *value)
{
    if (map->count >= map->capacity / 2) {
        TermMap old = *map;
        map->capacity = old.capacity ? old.capacity * 4 : 16;
        map->entries = ARENA_ARRAY(arena, struct TermMapEntry, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *entry_of(map, old.entries[i].key) = old.entries[i];
    }
    struct TermMapEntry *entry = entry_of(map, key);
    map->count += !entry->key;
    *entry = (struct TermMapEntry){key, value};
}

void substitution_add(Terms *terms, Substitution *substitution, Term from, Term to)
{
    if (from == to || term_is_const(from))
        return;
    if (!substitution->started || from->youngest < substitution->oldest)
        substitution->oldest = from->youngest;
    substitution->started = true;
    substitution->symbols |= from->symbols;
    term_map_put(terms->arena, &substitution->done, from, to);
}

static Term rebuilt(Terms *terms, Term term, const Term *args)
{
    Term result = term->kind == TERM_SUM ? term_const(terms, term->value) : terms->one;
    switch (term->kind) {
    case TERM_SUM:
        for (uint32_t i = 0; i < term->count; i++)
            result = term_add_scaled(terms, result, term->coefs[i], args[i]);
        return result;
    case TERM_PRODUCT:
        for (uint32_t i = 0; i < term->count; i++)
            result = term_mul(terms, result, args[i]);
        return result;
    case TERM_APPLY: return term_apply(terms, term->symbol, args, term->count);
    case TERM_DIV: return term_div(terms, args[0], args[1]);
    case TERM_MOD: return term_mod(terms, args[0], args[1]);
    case TERM_ITE: return term_ite(terms, args[0], args[1], args[2]);
    case TERM_POW2: return term_pow2(terms, args[0]);
    case TERM_BITAND: return term_bitand(terms, args[0], args[1]);
    case TERM_BITXOR: return term_bitxor(terms, args[0], args[1]);
    case TERM_GE: return term_nonnegative(terms, args[0]);
    case TERM_EQ: return term_is_zero(terms, args[0]);
    case TERM_NE: return term_not(terms, term_is_zero(terms, args[0]));
    case TERM_AND: return term_all(terms, args, term->count);
    case TERM_OR: return term_any(terms, args, term->count);
    default: return term;
    }
}

Term term_substitute(Terms *terms, Substitution *substitution, Term term)
{
    if (!(term->symbols & substitution->symbols) || term->youngest < substitution->oldest)
        return term;
    Term result = term_map_get(&substitution->done, term);
    if (result || !term->count)
        return result ? result : term;
    Term args[term->count];
    bool changed = false;
    for (uint32_t i = 0; i < term->count; i++) {
        args[i] = term_substitute(terms, substitution, term->args[i]);
        changed |= args[i] != term->args[i];
    }
    result = changed ? rebuilt(terms, term, args) : term;
    term_map_put(terms->arena, &substitution->done, term, result);
    return result;
}

Term term_replace(Terms *terms, Term term, Term from, Term to)
{
    Substitution substitution = {};
    substitution_add(terms, &substitution, from, to);
    return term_substitute(terms, &substitution, term);
}

Term term_copy(Terms *terms, Term foreign, Term (*leaf)(void *context, Terms *terms, Term application), void *context)
{
    if (foreign->kind == TERM_APPLY)
        return leaf(context, terms, foreign);
    if (!foreign->count)
        return term_is_const(foreign) ? term_const(terms, foreign->value)
                                      : term_bool(terms, foreign->kind == TERM_TRUE);
    Term args[foreign->count];
    for (uint32_t i = 0; i < foreign->count; i++)
        args[i] = term_copy(terms, foreign->args[i], leaf, context);
    return rebuilt(terms, foreign, args);
}

void term_find_applications(Arena *arena, Applications *applications, Term term)
{
    if (term_is_const(term) || term_map_get(&applications->seen, term))
        return;
    term_map_put(arena, &applications->seen, term, term);
    for (uint32_t i = 0; i < term->count; i++)
        term_find_applications(arena, applications, term->args[i]);
    if (term->kind == TERM_APPLY)
        VEC_PUSH(arena, applications->found, term);
}

static bool mentions(Arena *arena, TermMap *seen, Term term, Term part, bool in_arguments)
{
    if (term == part)
        return true;
    if ((part->symbols & ~term->symbols) || term->id < part->id || term->youngest < part->youngest || !term->count ||
        (term->kind == TERM_APPLY && !in_arguments) || term_map_get(seen, term))
        return false;
    for (uint32_t i = 0; i < term->count; i++)
        if (mentions(arena, seen, term->args[i], part, in_arguments))
            return true;
    if (term->count > 1)
        term_map_put(arena, seen, term, term);
    return false;
}

static bool find_mention(Term term, Term part, bool in_arguments)
{
    Arena arena = {};
    TermMap seen = {};
    bool found = mentions(&arena, &seen, term, part, in_arguments);
    arena_free(&arena);
    return found;
}

bool term_mentions(Term term, Term part)
{
    return find_mention(term, part, true);
}

bool term_speaks_of(Term term, Term part)
{
    return find_mention(term, part, false);
}
