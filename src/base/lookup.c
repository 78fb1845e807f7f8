#include "base/lookup.h"

#include <string.h>

/* A length of 0 says that the key is an address. */
static Entry *probe(const Lookup *lookup, const char *key, size_t length)
{
    uint64_t hash = length ? 0 : (uintptr_t)key;
    for (size_t i = 0; i < length; i++)
        hash = hash * 131 + (unsigned char)key[i];
    for (uint32_t i = (uint32_t)(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32);; i++) {
        Entry *entry = &lookup->entries[i & (lookup->capacity - 1)];
        const char *other = entry->key;
        if (!other || (length ? strncmp(other, key, length) == 0 && !other[length] : other == key))
            return entry;
    }
}

static Entry *insert(Arena *arena, Lookup *lookup, const char *key, size_t length)
{
    if (2 * lookup->count >= lookup->capacity) {
        Lookup old = *lookup;
        lookup->capacity = old.capacity ? 4 * old.capacity : 64;
        lookup->entries = ARENA_ARRAY(arena, Entry, lookup->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *probe(lookup, old.entries[i].key, length ? strlen(old.entries[i].key) : 0) = old.entries[i];
    }
    Entry *entry = probe(lookup, key, length);
    if (!entry->key) {
        entry->key = length ? arena_strndup(arena, key, length) : key;
        lookup->count++;
    }
    return entry;
}

Entry *lookup_address(Arena *arena, Lookup *lookup, const void *key)
{
    return insert(arena, lookup, key, 0);
}

Entry *lookup_word(Arena *arena, Lookup *lookup, const char *word, size_t length)
{
    return insert(arena, lookup, word, length);
}

void *lookup_find_address(const Lookup *lookup, const void *key)
{
    return lookup->count ? probe(lookup, key, 0)->value : nullptr;
}

void *lookup_find_word(const Lookup *lookup, const char *word, size_t length)
{
    return lookup->count && length ? probe(lookup, word, length)->value : nullptr;
}
